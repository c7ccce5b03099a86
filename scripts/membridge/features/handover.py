"""The briefing's hand-over: how the last conversation ended, and what those before were about."""

from __future__ import annotations

from itertools import groupby

from .. import hosts
from ..agenda import tasks
from ..core import clock, walls
from ..core.text import clip, count, ends
from ..core.typed import Json
from ..core.walls import Caller
from ..core.workspace import Workspace
from ..hosts.turns import short_name
from ..language import cues, words
from ..layers import checkpoints, conversations, daily
from ..layers.conversations import PAUSE_SECONDS, Conversation, said, seconds
from ..state import cursors
from .outline import ITEM_CHARS, Section

_SHOWN, _TURNS = 4, 8
_OPENING_CHARS, _REPLY_CHARS = 120, 800
# A message younger than this may be the very one that the agent is answering.
_IN_PROGRESS_MS = 5 * 60_000


def sections(
    ws: Workspace, caller: Caller, latest: list[Conversation], own: str, in_turn: bool
) -> list[Section]:
    """`own` is the session that is briefed. After a compaction, its conversation comes first."""
    waiting, current = _waiting(ws, in_turn)
    lost, shown = [], []
    for conversation in latest:
        unanswered = [turn for turn in conversation if waiting.intersection(turn.marked("turn"))]
        lost += [turn for turn in unanswered[-2:] if current not in turn.marked("turn")]
        turns = [turn for turn in conversation if turn not in unanswered]
        if not all(cues.only_steers(said(turn)) for turn in turns):  # as a greeting does
            shown.append(turns)
    shown.sort(key=lambda turns: not own or turns[0].session != short_name(own))
    del shown[_SHOWN:]

    saved, others = _checkpoints(ws, caller, shown)
    items = []
    for i, turns in enumerate(shown):
        first, ending = conversations.opening(turns), [] if i else _ending(turns)
        began = "" if first in ending else f" Began: {clip(said(first), _OPENING_CHARS)}"
        lines = [f"{(ending or [first])[0].address} (until {turns[-1].when}){began}"]
        lines += _quoted(ending)
        if i in saved:
            lines.append(f"Checkpoint, {saved[i]['age']}: {_context(ws, caller, saved[i])}")
        items.append(("\n  " if ending else " | ").join(lines))
    return [
        *(Section(f"Checkpoint, {r['age']}", r["path"], [_context(ws, caller, r)]) for r in others),
        Section(
            "So far without a reply: still at work, or cut off",
            "mem-bridge recover",
            [clip(f"{turn.when} {turn.text}", ITEM_CHARS) for turn in lost],
        ),
        Section(
            "Latest conversations",
            "mem-bridge get PATH:LINE --conversation",
            items,
            is_list=False,
            is_standing=True,
        ),
    ]


def closed_since(ws: Workspace, caller: Caller, checkpoint: Json) -> str:
    """Name a task like the checkpoint that was closed after it, since its step may be done."""
    saved = clock.day_and_time(checkpoint.get("timestamp"))
    step = words.stems(f"{checkpoint['context']} {checkpoint.get('active_node') or ''}")
    for log in (each for each in daily.sources(ws) if each.date >= saved[0]):
        has_any = any(label.encode() in ws.read_utf8(log.file) for label in tasks.CLOSED)
        for note in walls.visible(caller, daily.entries(ws, [log], log.date) if has_any else []):
            is_closed = note.text.startswith(tasks.CLOSED) and (note.date, note.time) >= saved
            if is_closed and words.overlap(step, words.stems(note.gist)) >= 0.5:
                return f" (may be out of date; {note.date} {clip(note.text, _OPENING_CHARS)})"
    return ""


def _ending(turns: Conversation) -> Conversation:
    """Go back to the request that drew the last reply of substance."""
    reply, spoken = conversations.last_of_substance(turns), conversations.spoken(turns)
    before = spoken[: spoken.index(reply)] if reply else spoken
    requests = [i for i, turn in enumerate(before) if conversations.is_request(turn)]
    return spoken[requests[-1] if requests else 0 :]


def _quoted(ending: Conversation) -> list[str]:
    """Of a long ending, keep the request, the reply of substance and the last words."""
    reply = conversations.last_of_substance(ending)
    kept = {*ending[:1], reply, *ending[2 - _TURNS :]}
    lines = []
    for is_kept, run in groupby(ending, kept.__contains__):
        turns = [ends(turn.text, _REPLY_CHARS if turn is reply else ITEM_CHARS) for turn in run]
        lines += turns if is_kept else [f"({count(len(turns), 'turn')} left out)"]
    return lines


def _checkpoints(
    ws: Workspace, caller: Caller, shown: list[Conversation]
) -> tuple[dict[int, Json], list[Json]]:
    """Map each conversation's number to its last checkpoint. List the newest, if it has none."""
    saved: dict[int, Json] = {}
    others: list[Json] = []
    began = min((seconds(each[0]) for each in shown), default=float("inf"))
    for record in checkpoints.newest_first(ws, caller, walls.BRIEFING):
        moment = clock.parse(record.get("timestamp"))
        at = moment.timestamp() if moment else 0
        gaps = {
            i: max(seconds(each[0]) - at, at - seconds(each[-1]), 0)
            for i, each in enumerate(shown)
            if record.get("session") in (None, each[0].session)
        }
        nearest = min(gaps, key=gaps.__getitem__, default=-1)
        if gaps and gaps[nearest] < PAUSE_SECONDS:
            saved.setdefault(nearest, record)
        elif not saved and not others:
            others.append(record)
        if at < began - PAUSE_SECONDS:
            break
    return saved, others


def _context(ws: Workspace, caller: Caller, record: Json) -> str:
    node = f" [{record['active_node']}]" if record.get("active_node") else ""
    return clip(record["context"] + node, 3 * ITEM_CHARS) + closed_since(ws, caller, record)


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
