"""Entries as rows: a short entry is one, and a long one has a row for each of its lines."""

from __future__ import annotations

from ..core.entry import Entry
from ..core.typed import NamedTuple
from . import blocks


class Row(NamedTuple):
    entry: Entry
    line: int
    text: str
    parents: tuple[Row, ...] = ()  # the items that a nested item is under, outermost first


def split(entry: Entry, text: str, longest: int) -> list[Row]:
    """Return the rows of an entry's text, or of a masked copy that has the same lines."""
    if len(entry.text) <= longest or entry.layer.conversation or entry.layer.records:
        return [Row(entry, entry.line, text)]
    lines = text.split("\n")
    rows = [Row(entry, entry.line, lines[0])]
    # The text has lost the first item's own bullet, so it is above any depth.
    open_items = [(-1, rows[0])]
    for number, line in enumerate(lines[1:], entry.line + 1):
        if not line.strip():
            continue
        row = Row(entry, number, line)
        if blocks.is_item(line.lstrip()):
            depth = len(line) - len(line.lstrip())
            while open_items[-1][0] >= depth:
                open_items.pop()
            row = row._replace(parents=tuple(parent for _, parent in open_items))
            open_items.append((depth, row))
        rows.append(row)
    return rows


def nearest(rows: list[Row], i: int, room: int) -> list[int]:
    """Return the indexes of the rows beside one, nearest first, that fit in `room` characters.

    What follows a match more often holds the answer than what comes before it.
    """
    found = []
    is_open = {1: True, -1: True}
    for distance in range(1, len(rows)):
        for step in (1, -1):
            j = i + step * distance
            is_open[step] = is_open[step] and 0 <= j < len(rows) and len(rows[j].text) < room
            if is_open[step]:
                found.append(j)
                room -= len(rows[j].text) + 1
        if not is_open[1] and not is_open[-1]:
            break
    return found
