"""The briefing's part on the conversation: the last exchange, and what got no reply."""

from __future__ import annotations

from .. import hosts
from ..core.entry import Entry
from ..core.text import clip
from ..core.workspace import Workspace
from ..formats import markdown
from ..layers import transcripts
from ..state import cursors
from .outline import ITEM_CHARS, Section

_TURNS, _DAYS = 8, 7
# A message younger than this may be the very one that the agent is answering.
_IN_PROGRESS_MS = 5 * 60_000


def sections(ws: Workspace, in_turn: bool) -> list[Section]:
    turns: list[Entry] = []
    for source in transcripts.sources(ws)[:_DAYS]:
        found = [e for e in markdown.read(ws, source) if not transcripts.is_outside(e)]
        # Sessions in several projects run at once, and each carries on with its own.
        here = [entry for entry in found if not entry.is_elsewhere(ws.project)]
        turns = sorted(here, key=lambda entry: entry.order) + turns
        if len(turns) >= _TURNS:
            break
    waiting, current = _waiting(ws, in_turn)
    turns = [turn for turn in turns[-_TURNS:] if current not in turn.marked("turn")]
    lost = [turn for turn in turns if waiting.intersection(turn.marked("turn"))]
    answered = [turn for turn in turns if turn not in lost]
    asked = [i for i, turn in enumerate(answered) if turn.speaker != "Agent"]
    last = answered[asked[-1] if asked else 0 :]
    where = "mem-bridge recover"
    return [
        Section("Left without a reply, perhaps by a crash", where, list(map(_line, lost))),
        Section("Last exchange", where, list(map(_line, last[:1] + last[1:][-1:]))),
    ]


def _waiting(ws: Workspace, in_turn: bool) -> tuple[set[str], str]:
    """Return the marks of the messages that have no reply, and of the one being answered now."""
    found = hosts.readable(ws)
    read = [cursor for host in found for cursor in cursors.load(ws, host).values()]
    if not read:
        return set(), ""
    last = max(reversed(read), key=lambda cursor: cursor.active_ms)
    idle = ws.now.timestamp() * 1000 - last.active_ms
    # Inside a turn, a long silence is more likely a slow tool than a crash.
    patience = _IN_PROGRESS_MS * (3 if in_turn or any(host.in_turn for host in found) else 1)
    busy = last.waiting and not last.restarted and idle < patience
    waiting = {mark for cursor in read for mark in cursor.waiting}
    if busy and any(host.is_starting for host in found):  # another session may be answering it
        return waiting - {last.waiting[-1]}, ""
    return waiting, last.waiting[-1] if busy else ""


def _line(turn: Entry) -> str:
    project = f"[{turn.project}]" * bool(turn.project)
    return clip(f"{turn.when} {project} {turn.text}", ITEM_CHARS)
