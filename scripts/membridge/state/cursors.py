"""How far each host's sessions have been captured. Cursors only save time."""

from __future__ import annotations

from ..core import jsonfile
from ..core.text import digest
from ..core.typed import Json
from ..core.workspace import Workspace
from ..hosts.host import Host
from ..hosts.turns import Cursor, short_name

PREFIX = "capture"


def load(ws: Workspace, host: Host) -> dict[str, Cursor]:
    return {name: Cursor(each) for name, each in _stored(ws, host).items()}


def save(ws: Workspace, host: Host, cursors: dict[str, Cursor]) -> None:
    sessions = {name: {k: v for k, v in vars(c).items() if v} for name, c in cursors.items()}
    jsonfile.save_cache(_path(ws, host), {"scope": _scope(host), "sessions": sessions})


def in_context(ws: Workspace, host: Host, key: str) -> tuple[str, int]:
    """Return a session's short name, and since when the model has its turns before it."""
    return short_name(key), latest(ws, host, key).context_ms


def latest(ws: Workspace, host: Host, key: str, conversation: str = "") -> Cursor:
    """Return the cursor of the file in which a session goes on."""
    own = (
        Cursor(each)
        for name, each in _stored(ws, host).items()
        if jsonfile.dig(each, "key", "") == key and name.startswith(conversation)
    )
    return max(own, key=lambda cursor: cursor.active_ms, default=Cursor())


def _stored(ws: Workspace, host: Host) -> dict[str, Json]:
    stored = jsonfile.load_cache(_path(ws, host))
    return jsonfile.dig(stored, "sessions", {}) if stored.get("scope") == _scope(host) else {}


def _path(ws: Workspace, host: Host) -> str:
    folder = f"-{digest(host.moved_to)}" if host.moved_to else ""  # people keep several profiles
    return ws.cache(f"{PREFIX}-{host.name}{folder}.json")


def _scope(host: Host) -> str:
    return f"{host.scope} {host.ws.settings['capture']}"
