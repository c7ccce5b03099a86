"""Look through a file as bytes, then parse only the entries around some of its lines."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator

from ..core import encoding, files
from ..core.entry import Entry
from ..core.errors import Fault
from ..core.source import Source
from ..core.workspace import Workspace
from . import blocks, fences, front_matter, markdown

# How many list items on each side can lend an entry their words.
_TURNS, _BULLETS = 2, 8


def searchable(ws: Workspace, source: Source, entries: list[Entry] | None = None) -> bytes:
    """Return a file's words as UTF-8. A plain file keeps its lines, and its name comes last."""
    if source.parse:
        entries = markdown.read(ws, source) if entries is None else entries
        text = "\n".join(" ".join((*e.headings, e.text, e.also)).strip() for e in entries)
        return text.encode("utf-8", "replace")
    try:
        data = encoding.to_utf8(files.read_bytes(source.file))
    except (Fault, OSError) as error:
        ws.skip(source.file, error)
        return b""
    return data + b"\n" + source.name.encode("utf-8", "replace") if source.name else data


def near(source: Source, data: bytes, numbers: list[int]) -> Iterator[list[Entry]]:
    """Yield each stretch of entries around some lines, which count from 0 and are in order."""
    text = encoding.from_utf8(data)
    lines = text.split("\n")[: -1 if source.name else None]
    has_fence = ("`" in text and "```" in text) or ("~" in text and "~~~" in text)
    prose = set(fences.outside(lines)) if has_fence else range(len(lines))
    windows = _windows(source, lines, prose, numbers)
    if _is_flat(text):
        for window in windows:
            first = lines[window.start] if window else ""
            has_title = window.start and blocks.heading(lines[0]) and not _is_logged(first)
            title = lines[:1] if has_title else []
            chosen = title + lines[window.start : window.stop]
            yield markdown.parse_lines(source, chosen, window.start + 1 - len(title))
        return
    entries = markdown.parse_lines(source, _only(lines, prose, windows), 1)
    starts = [entry.line - 1 for entry in entries]
    for window in windows:
        yield entries[bisect_left(starts, window.start) : bisect_left(starts, window.stop)]


def _is_flat(text: str) -> bool:
    """Tell whether nothing but its title says where an entry stands."""
    # One letter is found far faster than two.
    has_headings = text.find("#", 2) > 0 and "\n#" in text
    return not (has_headings or ("<" in text and "\n<!--" in text) or text.startswith("---"))


def _windows(
    source: Source, lines: list[str], prose: range | set[int], numbers: list[int]
) -> list[range]:
    found: list[range] = []
    for number in numbers:
        if found and found[-1].stop == len(lines) and number < len(lines):
            continue
        start, stop = _extent(source, lines, prose, number)
        while found and start <= found[-1].stop:
            old = found.pop()
            start, stop = min(old.start, start), max(old.stop, stop)
        found.append(range(start, stop))
    return found


def _extent(
    source: Source, lines: list[str], prose: range | set[int], number: int
) -> tuple[int, int]:
    """Return the lines to parse for a match. A name or a heading speaks for all under it."""
    if number >= len(lines) or number < front_matter.length(lines):
        return 0, len(lines)
    if number in prose and (own := blocks.heading(lines[number])):
        below = ((i, blocks.heading(lines[i])) for i in range(number + 1, len(lines)) if i in prose)
        return number, next((i for i, it in below if it and it[0] <= own[0]), len(lines))
    items = _TURNS if source.layer.conversation else 0 if _is_logged(lines[number]) else _BULLETS
    return _edge(lines, prose, number, -1, items), _edge(lines, prose, number + 1, 1, items)


def _edge(lines: list[str], prose: range | set[int], number: int, step: int, items: int) -> int:
    """Walk past some items to a line where parsing can safely start or stop."""
    while 0 < number < len(lines):
        line = lines[number]
        if line[:2] in ("- ", "* ", "# ", "##") and number in prose:
            items -= 1
            if items < 0 or blocks.heading(line):
                break
        number += step
    return number


def _only(lines: list[str], prose: range | set[int], windows: list[range]) -> list[str]:
    """Blank what is outside the windows, except for what tells where they stand."""
    kept = [""] * len(lines)
    top = front_matter.length(lines)
    kept[:top] = lines[:top]
    is_first = False
    for i, line in enumerate(lines):
        if line.startswith(("#", "<!--")) and i in prose and i >= top:
            kept[i], is_first = line, True
        elif is_first and line.strip():  # the parser must see whether the section was logged
            kept[i], is_first = line if _is_logged(line) else "| by hand", False
    for window in windows:
        kept[window.start : window.stop] = lines[window.start : window.stop]
    return kept


def _is_logged(line: str) -> bool:
    return line.startswith(blocks.STAMP) and line[6:7] == ":" and line[4:6].isdigit()
