"""Parse only the entries around the places that the scan kept."""

from __future__ import annotations

from collections.abc import Iterator

from ..core import encoding
from ..core.entry import Entry
from ..core.hints import NamedTuple
from ..core.source import Source
from ..core.workspace import Workspace
from ..formats import fences, front_matter, markdown
from .query import Query
from .scan import Place, Scan, searchable

# How many list items on each side can lend an entry their words.
_TURNS, _BULLETS = 2, 8
_SCENE_BYTES = 1500


class Passage(NamedTuple):
    """Entries that follow one another. For turns, `scene` counts each term in the talk around."""

    entries: list[Entry]
    scene: dict[int, int]


class _Window(NamedTuple):
    start: int  # lines
    end: int
    first: int  # offsets of the places in it
    last: int


def around(ws: Workspace, scan: Scan, query: Query, places: list[Place]) -> Iterator[Passage]:
    offsets: dict[int, list[int]] = {}
    for place in sorted(places):
        offsets.setdefault(place.source, []).append(place.offset)
    for index, each in offsets.items():
        if index in scan.parsed:
            yield Passage(scan.parsed[index], {})
        else:
            yield from _in_file(ws, scan.sources[index], query, each)


def _in_file(ws: Workspace, source: Source, query: Query, offsets: list[int]) -> Iterator[Passage]:
    data = searchable(ws, source)
    cased = query.alphabet.plain(data)
    text = encoding.from_utf8(data)
    lines = text.split("\n")[: -1 if source.name else None]
    is_flat = "\n#" not in text and "\n<!--" not in text and not text.startswith("---")
    prose = set(fences.outside(lines)) if "```" in text or "~~~" in text else range(len(lines))
    windows: list[_Window] = []
    number = counted = 0
    for offset in offsets:
        number += cased.count(b"\n", counted, offset)
        counted = offset
        if windows and windows[-1].end == len(lines):
            windows[-1] = windows[-1]._replace(last=offset)
            continue
        new = _Window(*_extent(source, lines, prose, number), offset, offset)
        while windows and new.start <= windows[-1].end:
            old = windows.pop()
            new = _Window(min(old.start, new.start), max(old.end, new.end), old.first, offset)
        windows.append(new)
    entries = [] if is_flat else markdown.parse_lines(source, _only(lines, prose, windows), 1)
    position = 0
    for start, end, first, last in windows:
        if is_flat:
            title = (
                markdown.heading(lines[0]) and start and not lines[start].startswith(markdown.STAMP)
            )
            inside = markdown.parse_lines(
                source, lines[:1] * bool(title) + lines[start:end], start + 1 - bool(title)
            )
        else:
            inside = []
            while position < len(entries) and entries[position].line <= end:
                inside += [entries[position]] * (entries[position].line > start)
                position += 1
        scene = {}
        if source.layer.conversation:
            low = query.alphabet.lower(cased[max(first - _SCENE_BYTES, 0) : last + _SCENE_BYTES])
            scene = {t: sum(map(low.count, term.needles)) for t, term in enumerate(query.terms)}
        yield Passage(inside, scene)


def _extent(
    source: Source, lines: list[str], prose: range | set[int], number: int
) -> tuple[int, int]:
    """Return the lines to parse for a match. A name or a heading speaks for all under it."""
    if number >= len(lines) or number < front_matter.length(lines):
        return 0, len(lines)
    if number in prose and (own := markdown.heading(lines[number])):
        below = (
            (i, markdown.heading(lines[i])) for i in range(number + 1, len(lines)) if i in prose
        )
        return number, next((i for i, it in below if it and it[0] <= own[0]), len(lines))
    items = _TURNS if source.layer.conversation else 0 if _is_logged(lines[number]) else _BULLETS
    return _edge(lines, prose, number, -1, items), _edge(lines, prose, number + 1, 1, items)


def _edge(lines: list[str], prose: range | set[int], number: int, step: int, items: int) -> int:
    """Walk past some items to a line where parsing can safely start or stop."""
    while 0 < number < len(lines):
        line = lines[number]
        if line[:2] in ("- ", "* ", "# ", "##") and number in prose:
            items -= 1
            if items < 0 or markdown.heading(line):
                break
        number += step
    return number


def _only(lines: list[str], prose: range | set[int], windows: list[_Window]) -> list[str]:
    """Blank what is outside the windows, except for what tells where they stand."""
    kept = [""] * len(lines)
    top = front_matter.length(lines)
    kept[:top] = lines[:top]
    is_first = False
    for i, line in enumerate(lines):
        if line.startswith(("#", "<!--")) and i in prose and i >= top:
            kept[i], is_first = line, True
        elif is_first and line.strip():  # whether a section was logged, or written by hand
            kept[i], is_first = line if _is_logged(line) else "| by hand", False
    for window in windows:
        kept[window.start : window.end] = lines[window.start : window.end]
    return kept


def _is_logged(line: str) -> bool:
    return line.startswith(markdown.STAMP) and line[6:7] == ":" and line[4:6].isdigit()
