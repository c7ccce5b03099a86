"""How far each host's sessions have been captured. Cursors only save time."""

from __future__ import annotations

from ..core import jsonfile
from ..core.workspace import Workspace
from ..hosts.host import Host
from ..hosts.turns import Cursor

PREFIX = "capture"
_LIVE_SESSIONS = 10


def load(ws: Workspace, host: Host) -> dict[str, Cursor]:
    stored = jsonfile.load_cache(_path(ws, host))
    sessions = jsonfile.dig(stored, "sessions", {}) if stored.get("scope") == _scope(host) else {}
    return {name: Cursor(each) for name, each in sessions.items()}


def save(ws: Workspace, host: Host, cursors: dict[str, Cursor]) -> None:
    for cursor in _latest_first(cursors)[_LIVE_SESSIONS:]:
        cursor.in_context = []  # every hook reads this file
    sessions = {name: vars(cursor) for name, cursor in cursors.items()}
    jsonfile.save_cache(_path(ws, host), {"scope": _scope(host), "sessions": sessions})


def in_context(ws: Workspace, host: Host, key: str) -> frozenset[str]:
    found = (cursor.in_context for cursor in _latest_first(load(ws, host)) if cursor.key == key)
    return frozenset(next(found, ()))


def _latest_first(cursors: dict[str, Cursor]) -> list[Cursor]:
    return sorted(cursors.values(), key=lambda cursor: -cursor.active_ms)


def _path(ws: Workspace, host: Host) -> str:
    return ws.cache(f"{PREFIX}-{host.name}.json")


def _scope(host: Host) -> str:
    return f"{host.scope} {host.ws.settings['capture']}"
