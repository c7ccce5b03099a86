"""Edits to a hand-kept Markdown file that touch only their own lines."""

from __future__ import annotations

from collections.abc import Callable

from ..core.entry import Entry
from ..core.text import gap, newline
from ..core.typed import NamedTuple
from . import blocks, fences


def add(
    text: str, is_section: Callable[[str], bool], title: str, item: str, top: bool = False
) -> str:
    """Put an item into the first section whose heading fits, or into a new one called `title`."""
    lines = _lines(text)
    added = _lines(item.replace("\n", newline(text)))
    headings = _headings(lines)
    fitting = [(level == 1, i) for i, level, name in headings if is_section(name)]
    if not fitting:
        return text + f"{gap(text)}## {title}\n{item}".replace("\n", newline(text))
    start = min(fitting)[1]  # the file's title is the last resort
    end = next((i for i, _, _ in headings if i > start), len(lines))
    end = next((i for i in range(start + 2, end) if lines[i].rstrip() == "---"), end)
    said = [i for i in range(start + 1, end) if _belongs(lines[i])]
    if said:
        position = said[0] if top else said[-1] + 1
    else:
        position = start + 1
        while position < end and lines[position].lstrip().startswith("<!--"):
            position += 1
    if not lines[position - 1].endswith("\n"):
        lines[position - 1] += newline(text)
    lines[position:position] = added
    return "".join(lines)


def remove(text: str, entries: list[Entry]) -> str:
    doomed = {n for entry in entries for n in range(entry.line, entry.end_line + 1)}
    return "".join(line for n, line in enumerate(_lines(text), 1) if n not in doomed)


def _belongs(line: str) -> bool:
    """An indented comment is part of the item above it."""
    return not blocks.is_filler(line) or line.startswith("  <!--")


def _lines(text: str) -> list[str]:
    *whole, last = text.split("\n")
    return [line + "\n" for line in whole] + [last] * bool(last)


class _Heading(NamedTuple):
    position: int
    level: int
    title: str


def _headings(lines: list[str]) -> list[_Heading]:
    found = ((i, blocks.heading(lines[i])) for i in fences.outside(lines))
    return [_Heading(i, *heading) for i, heading in found if heading]
