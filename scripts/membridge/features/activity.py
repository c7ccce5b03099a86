"""The briefing's part on what was noted lately."""

from __future__ import annotations

from collections.abc import Callable

from ..core import walls
from ..core.entry import Entry
from ..core.source import Source
from ..core.text import clip
from ..core.workspace import Workspace
from ..formats import blocks
from ..layers import daily
from . import outline
from .outline import Section

_ENTRIES = 12

Filter = Callable[[Entry], bool]


def sections(ws: Workspace, sources: list[Source], is_wanted: Filter) -> list[Section]:
    logs = [source for source in sources if source.layer is daily.LAYER]
    today = walls.visible(ws, daily.entries(ws, logs, ws.today), walls.BRIEFING)
    earlier = next(daily.earlier_days(ws, logs, walls.BRIEFING), [])
    return [_day(ws, "Today", today, is_wanted), _day(ws, "Last active day", earlier, is_wanted)]


def _day(ws: Workspace, title: str, entries: list[Entry], is_wanted: Filter) -> Section:
    """Keep the latest notes. Open tasks and decisions have their own sections."""
    shown = ("Decision: ", "Task added: ", "Task waiting: ")
    chosen: list[Entry] = []
    seen = set()
    looked = 0
    for entry in reversed(entries):
        if len(chosen) == _ENTRIES:
            break
        looked += 1
        repeats = blocks.ECHO in entry.marks and entry.text.startswith(shown)
        identity = entry.identity
        if identity not in seen and not repeats and is_wanted(entry):
            chosen.append(entry)
        seen.add(identity)
    return Section(
        title,
        entries[-1].path if entries else "",
        [outline.line(ws, entry, "" if entry.subject else entry.time) for entry in chosen],
        len(entries) - looked,
        [outline.Spot((entry.path, entry.line), clip(entry.subject, 80)) for entry in chosen],
    )
