"""How far each host's sessions have been captured. Cursors only save time."""

from __future__ import annotations

from ..core import jsonfile
from ..core.workspace import Workspace
from ..hosts.host import Host
from ..hosts.turns import Cursor

PREFIX = "capture"


def load(ws: Workspace, host: Host) -> dict[str, Cursor]:
    stored = jsonfile.load_cache(_path(ws, host))
    sessions = jsonfile.dig(stored, "sessions", {}) if stored.get("scope") == _scope(host) else {}
    return {name: Cursor(each) for name, each in sessions.items()}


def save(ws: Workspace, host: Host, cursors: dict[str, Cursor]) -> None:
    sessions = {name: vars(cursor) for name, cursor in cursors.items()}
    jsonfile.save_cache(_path(ws, host), {"scope": _scope(host), "sessions": sessions})


def _path(ws: Workspace, host: Host) -> str:
    return ws.cache(f"{PREFIX}-{host.name}.json")


def _scope(host: Host) -> str:
    return f"{host.scope} {host.ws.settings['capture']}"
