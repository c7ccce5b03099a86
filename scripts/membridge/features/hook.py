"""Our side of the host's hook: who may have the briefing, and keeping it the same between turns."""

from __future__ import annotations

from .. import hosts
from ..core import files, jsonfile
from ..core.errors import Fault, describe
from ..core.jsonfile import dig
from ..core.workspace import CACHE, Workspace
from . import briefing, capture, start

STATUS = "hook.json"
_BRIEFINGS = "briefings.json"
_SESSIONS_KEPT = 20
_SECONDS = 0.5


def handle(ws: Workspace, event: str, key: str, session: str) -> str:
    """Return the text to inject, if any. Leave the outcome for memcheck."""
    ws.lock.seconds = 0.1
    files.make_ignored_folder(ws.path(CACHE))
    known = len(ws.notices)
    text = ""
    try:
        if event == "reset":
            _store(ws, key, {})
        host = hosts.package(hosts.USUAL).find(ws)
        if event == "bootstrap" and host and not host.why_withheld(key):
            text = _briefing(ws, key, f"{session} {ws.today}")
        else:
            capture.catch_up(ws, _SECONDS)
    except (Fault, OSError) as error:
        ws.notice(describe(error))
    status = {"at": f"{ws.today} {ws.time}", "error": "; ".join(ws.notices[known:])}
    jsonfile.save_cache(ws.cache(STATUS), status)
    return text


def drop_briefings(ws: Workspace) -> None:
    files.remove(ws.cache(_BRIEFINGS))


def _briefing(ws: Workspace, key: str, period: str) -> str:
    """Any change to the text would make the provider's prompt cache miss."""
    stored = jsonfile.load_cache(ws.cache(_BRIEFINGS)).get(key)
    if dig(stored, "period", "") == period:
        capture.catch_up(ws, _SECONDS)
        return str(dig(stored, "text", ""))
    start.wake(ws, _SECONDS)
    text = briefing.compose(ws, in_turn=True)
    _store(ws, key, {"period": period, "text": text})
    return text


def _store(ws: Workspace, key: str, value: dict[str, str]) -> None:
    stored = jsonfile.load_cache(ws.cache(_BRIEFINGS))
    others = [(name, each) for name, each in stored.items() if name != key]
    jsonfile.save_cache(ws.cache(_BRIEFINGS), dict([*others[-_SESSIONS_KEPT:], (key, value)]))
