"""Read dialogue straight from the hosts, whether or not it was captured."""

from __future__ import annotations

from ..core import clock, walls
from ..core.errors import HostError, UsageError
from ..core.walls import Caller
from ..core.workspace import Workspace
from ..hosts.host import Host
from ..hosts.turns import Cursor, Session, Turn, without_private
from ..layers import transcripts
from ..state import cursors, pauses
from . import capture


def turns(
    ws: Workspace, caller: Caller, hosts: list[Host], first_ms: float, last_ms: float, named: str
) -> list[Turn]:
    """Return the turns of a time window. Deleted sessions, and groups, come only when named."""
    found: dict[str, Turn] = {}
    seen: list[Session] = []
    withdrawn: dict[str, list[list[int]]] = {}
    unread = 0
    for host in hosts:
        switched_off = pauses.spans(ws, host.name)
        with host.sessions() as sessions:
            seen += sessions
            recent = capture.changed_since(sessions, first_ms if host.since_ms else 0)
            for session in (each for each in recent if _is_chosen(ws, each, named)):
                cursor = Cursor()
                for turn in filter(None, session.kept(cursor)):
                    if capture.is_within(turn.asked_ms, switched_off):
                        continue
                    if first_ms <= turn.ms <= last_ms and (
                        named or capture.is_wanted(ws, turn.group)
                    ):
                        found.setdefault(turn.mark, turn)
                unread += cursor.unread
                withdrawn.setdefault(session.key, []).extend(cursor.withdrawn)
    if named and not any(_is_chosen(ws, session, named) for session in seen):
        known = list(dict.fromkeys(s.key for s in sorted(seen, key=lambda s: -s.updated_ms)))
        raise UsageError(f"no session {named!r}; the latest are {', '.join(known[:8]) or 'none'}")
    if unread:
        ws.notice(capture.unread_notice(unread))
    for mark in transcripts.forgotten_marks(ws, clock.day_and_time(max(first_ms - 864e5, 0))[0]):
        found.pop(mark, None)
    said = [t for t in found.values() if not capture.is_within(t.ms, withdrawn.get(t.session, ()))]
    return _shown(ws, caller, sorted(said, key=lambda turn: turn.ms))


def save(ws: Workspace, turns: list[Turn]) -> int:
    """A model saves after any crash, so that must not fill a gap that the person chose."""
    paused = pauses.spans(ws, pauses.EVERY_HOST)
    return capture.save(ws, [t for t in turns if not capture.is_within(t.asked_ms, paused)])


def queued(ws: Workspace, caller: Caller, hosts: list[Host], stored: list[Turn]) -> list[Turn]:
    """Return the messages still in a host's queue. One being answered is in both places."""
    try:
        waiting = [
            turn
            for host in hosts
            for turn in host.queued()
            if not cursors.latest(ws, host, turn.session).is_private
        ]
    except HostError as error:
        ws.notice(f"queued messages are unknown: {error}")
        return []
    waiting = [
        message._replace(text=without_private(message.text))
        for message in waiting
        if capture.is_wanted(ws, message.group)
        if not any(turn.text == message.text and turn.ms >= message.ms for turn in stored)
    ]
    return _shown(ws, caller, waiting)


def _shown(ws: Workspace, caller: Caller, turns: list[Turn]) -> list[Turn]:
    entries = {transcripts.entry(ws, turn): turn for turn in capture.unforgotten(ws, turns)}
    return [entries[entry] for entry in walls.shown(ws, caller, entries)]


def _is_chosen(ws: Workspace, session: Session, named: str) -> bool:
    if named:
        return named in (session.key, session.name.partition(".")[0])
    return not session.deleted and capture.is_wanted(ws, session.group)
