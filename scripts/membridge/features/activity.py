"""The briefing's part on what was noted lately. It tells a person's days from machines' logs."""

from __future__ import annotations

import re
from collections.abc import Callable
from itertools import chain, islice

from ..core import walls
from ..core.entry import Entry
from ..core.source import Source
from ..core.text import clip
from ..core.walls import Caller
from ..core.workspace import Workspace
from ..formats import blocks
from ..language import folding, words
from ..layers import daily
from . import outline
from .outline import Section

_ENTRIES = 12
# So many entries of one day that share this much of their words are a routine's.
_ROUTINE, _ALIKE = 5, 0.7
_DAYS_TRIED = 7
_SHOWN_ELSEWHERE = ("Decision: ", "Task added: ", "Task waiting: ")

Filter = Callable[[Entry], bool]


def sections(
    ws: Workspace, caller: Caller, sources: list[Source], is_wanted: Filter
) -> list[Section]:
    logs = [source for source in sources if source.layer is daily.LAYER]
    logs = [source for source in logs if daily.is_diary(source)] or logs
    today = walls.visible(caller, daily.entries(ws, logs, ws.today), walls.BRIEFING)
    earlier = list(islice(days := daily.earlier_days(ws, caller, logs, walls.BRIEFING), 1))
    lived = (day for day in chain(earlier, islice(days, _DAYS_TRIED)) if _apart(day)[0])
    last = next(chain(lived, earlier), [])
    return [
        _day(ws, caller, "Today", today, is_wanted),
        _day(ws, caller, "Last active day", last, is_wanted),
    ]


def _day(
    ws: Workspace, caller: Caller, title: str, entries: list[Entry], is_wanted: Filter
) -> Section:
    """Keep the latest notes, and one line for each routine."""
    notes, routines = _apart(entries)
    notes = [
        e for e in notes if not (blocks.ECHO in e.marks and e.text.startswith(_SHOWN_ELSEWHERE))
    ]
    distinct = {note.identity: note for note in notes}.values()
    notes = sorted(filter(is_wanted, distinct), key=lambda note: note.order, reverse=True)
    chosen = {note: "" if note.subject else note.time for note in notes[:_ENTRIES]}
    for same in (same for same in routines if is_wanted(same[-1])):
        chosen[same[-1]] = f"{len(same)} entries like:"
    return Section(
        title,
        entries[-1].path if entries else "",
        [outline.line(ws, caller, entry, prefix) for entry, prefix in chosen.items()],
        len(notes[_ENTRIES:]),
        [outline.Spot((entry.path, entry.line), clip(entry.subject, 80)) for entry in chosen],
    )


def _apart(entries: list[Entry]) -> tuple[list[Entry], list[list[Entry]]]:
    """Return a day's notes, and its groups of entries that repeat each other."""
    headings: dict[str, set[tuple[str, str]]] = {}
    for entry in entries:
        headings.setdefault(_shape(entry.subject), set()).add((entry.subject, entry.time))
    groups: dict[str, list[Entry]] = {}
    for entry in entries:
        # What stands under "09:00 Heartbeat" is a routine's, though its words vary.
        is_section = entry.subject and len(headings[_shape(entry.subject)]) >= _ROUTINE
        shape = _shape(entry.subject if is_section else entry.text[:300])
        if shape not in groups:
            opening = shape.partition(" ")[0] + " "  # a routine's entries open alike, too
            recent = [other for other in groups if other.startswith(opening)][: -4 * _ENTRIES : -1]
            shape = next((other for other in recent if _is_alike(shape, other)), shape)
        groups.setdefault(shape, []).append(entry)
    routines = [same for same in groups.values() if len(same) >= _ROUTINE]
    repeated = set(chain(*routines))
    return [entry for entry in entries if entry not in repeated], routines


def _shape(text: str) -> str:
    return " ".join(folding.words(re.sub(r"(?i)\d+(?: ?[ap]m\b)?", "", text)))


def _is_alike(shape: str, other: str) -> bool:
    first, second = shape.split(), other.split()
    return len(first) > 2 and words.overlap(first, second) >= _ALIKE
