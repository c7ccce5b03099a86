"""How far each host's sessions have been captured. Cursors only save time."""

from __future__ import annotations

from ..core import jsonfile
from ..core.text import digest
from ..core.typed import Json
from ..core.workspace import Workspace
from ..hosts.host import Host
from ..hosts.turns import Cursor

PREFIX = "capture"
_LIVE_SESSIONS = 10


def load(ws: Workspace, host: Host) -> dict[str, Cursor]:
    return {name: Cursor(each) for name, each in _stored(ws, host).items()}


def save(ws: Workspace, host: Host, cursors: dict[str, Cursor]) -> None:
    for cursor in _latest_first(cursors)[_LIVE_SESSIONS:]:
        cursor.in_context = []  # every hook reads this file
    sessions = {name: {k: v for k, v in vars(c).items() if v} for name, c in cursors.items()}
    jsonfile.save_cache(_path(ws, host), {"scope": _scope(host), "sessions": sessions})


def in_context(ws: Workspace, host: Host, key: str) -> frozenset[str]:
    stored = _stored(ws, host).items()
    own = {name: Cursor(each) for name, each in stored if jsonfile.dig(each, "key", "") == key}
    return frozenset(next((cursor.in_context for cursor in _latest_first(own)), ()))


def _stored(ws: Workspace, host: Host) -> dict[str, Json]:
    stored = jsonfile.load_cache(_path(ws, host))
    return jsonfile.dig(stored, "sessions", {}) if stored.get("scope") == _scope(host) else {}


def _latest_first(cursors: dict[str, Cursor]) -> list[Cursor]:
    return sorted(cursors.values(), key=lambda cursor: -cursor.active_ms)


def _path(ws: Workspace, host: Host) -> str:
    folder = f"-{digest(host.moved_to)}" if host.moved_to else ""  # people keep several profiles
    return ws.cache(f"{PREFIX}-{host.name}{folder}.json")


def _scope(host: Host) -> str:
    return f"{host.scope} {host.ws.settings['capture']}"
