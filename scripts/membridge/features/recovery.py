"""Read dialogue straight from the host, whether or not it was captured."""

from __future__ import annotations

from ..core.errors import HostError, UsageError
from ..core.hints import Json
from ..core.workspace import Workspace
from ..hosts.openclaw import dialogue, inbox
from ..hosts.openclaw.config import Host
from ..hosts.openclaw.speech import Turn
from . import capture


def turns(ws: Workspace, host: Host, first_ms: float, last_ms: float, named: str) -> list[Turn]:
    """Return the turns of a time window. Deleted sessions, and groups, come only when named."""
    found: dict[str, Turn] = {}
    unread = 0
    groups = bool(named) or ws.settings["capture"] == "all"
    with dialogue.sessions(host) as sessions:
        if named:
            chosen = [s for s in sessions if named in (s.key, s.name.partition(".")[0])]
            if not chosen:
                known = list(
                    dict.fromkeys(s.key for s in sorted(sessions, key=lambda s: -s.updated_ms))
                )
                raise UsageError(
                    f"no session {named!r}; the latest are {', '.join(known[:8]) or 'none'}"
                )
        else:
            chosen = [s for s in sessions if not s.deleted and (groups or not s.group)]
        for session in chosen:
            cursor: dict[str, Json] = {}
            for turn in dialogue.turns(host, session, cursor):
                if turn and first_ms <= turn.ms <= last_ms and (groups or not turn.group):
                    found.setdefault(turn.mark, turn)
            unread += cursor.get("unread", 0)
    if unread:
        ws.notice(capture.unread_notice(unread))
    return capture.unforgotten(ws, sorted(found.values(), key=lambda turn: turn.ms))


def queued(ws: Workspace, host: Host, stored: list[Turn]) -> list[Turn]:
    """Return the messages still in the host's queue. One being answered is in both places."""
    try:
        waiting = inbox.queued(host)
    except HostError as error:
        ws.notice(f"queued messages are unknown: {error}")
        return []
    waiting = [
        message
        for message in waiting
        if not message.group or ws.settings["capture"] == "all"
        if not any(turn.text == message.text and turn.ms >= message.ms for turn in stored)
    ]
    return capture.unforgotten(ws, waiting)
