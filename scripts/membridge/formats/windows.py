"""Look through a file as bytes, then parse only the entries around some of its lines."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator

from ..core import encoding, files
from ..core.entry import SHARED, Entry, place_marks
from ..core.errors import Fault
from ..core.source import Source
from ..core.workspace import Workspace
from . import blocks, fences, front_matter, markdown

# How many list items on each side can lend an entry their words.
_TURNS, _BULLETS = 2, 8
_STAMP = blocks.STAMP.encode()
_PLACES = b" project:", b" " + SHARED.encode()
# The line break before a line that is neither indented nor blank.
_MARGIN = re.compile(rb"\n[^ \r\n]")


def searchable(ws: Workspace, source: Source, entries: list[Entry] | None = None) -> bytes:
    """Return a file's words as UTF-8. A plain file keeps its lines, and its name comes last."""
    if source.parse:
        return flattened(markdown.read(ws, source) if entries is None else entries)
    try:
        data = files.read_utf8(source.file)
    except (Fault, OSError) as error:
        ws.skip(source.file, error)
        return b""
    return data + b"\n" + source.name.encode("utf-8", "replace") if source.name else data


def flattened(entries: list[Entry]) -> bytes:
    """Write parsed entries as a line each, with all that counts as their words."""
    lines = []
    for entry in entries:
        words = (*entry.headings, entry.labels, entry.text, entry.also, entry.occasions)
        mark = "".join(f" <!-- {mark} -->" for mark in place_marks(entry.place))
        lines.append("- " + " ".join(words).replace("\n", " ").replace("<!--", "") + mark)
    return "\n".join(lines).encode("utf-8", "replace")


def span(data: bytes, offset: int) -> tuple[int, int]:
    """Return where a line starts and ends, with the lines that are indented under it."""
    if data[data.rfind(b"\n", 0, offset) + 1] == 32:
        offset = _last_margin(data, offset)
    end = _MARGIN.search(data, offset)
    return data.rfind(b"\n", 0, offset) + 1, end.start() if end else len(data)


def line(data: bytes, offset: int) -> tuple[int, int]:
    end = data.find(b"\n", offset)
    return data.rfind(b"\n", 0, offset) + 1, len(data) if end < 0 else end


def _last_margin(data: bytes, offset: int) -> int:
    """Return the start of the last line before an offset that is neither indented nor blank."""
    start = data.rfind(b"\n", 0, offset) + 1
    while start and data[start] in b" \r\n":
        start = data.rfind(b"\n", 0, start - 1) + 1
    return start


def is_logged(data: bytes, start: int) -> bool:
    return data.startswith(_STAMP, start) and data[start + 6 : start + 7] == b":"


def is_bookkeeping(low: bytes, start: int, offset: int) -> bool:
    """The time before an entry, a log's title and our marks are not its words."""
    if offset - start < 12 and low[offset] < 58:
        return low.startswith((_STAMP, b"# 20"), start) and low[start + 6 : start + 7] in b":-"
    comment = low.rfind(b"<!-- ", max(start, offset - 400), offset)
    if comment < 0 or low.find(b"\n", comment, offset) >= 0:
        return False
    return not low.startswith((b"also:", b"when:"), low.rfind(b" ", comment, offset) + 1, offset)


def has_places(data: bytes) -> bool:
    return ord("<") in data and any(mark in data for mark in _PLACES)


def place_mark(data: bytes, start: int, end: int) -> tuple[int, bytes]:
    """Return the offset and text of the mark that gives an entry its place, if it has one."""
    comment = data.rfind(b"<!-- ", start, end)
    at = max(data.find(mark, comment, end) for mark in _PLACES) if comment >= 0 else -1
    return (at, data[at:end].split()[0]) if at >= 0 else (0, b"")


def titles(
    source: Source, low: bytes, spans: dict[int, tuple[int, int]]
) -> list[tuple[int, int, int]]:
    """Of some spans, each with its end and a value, find those that speak for other lines.

    Return the start and end of those lines, with the value. A heading speaks for its section, and
    a file's name or front matter for all of it.
    """
    found = []
    front = low.find(b"\n---", 0, 4096) if low.startswith(b"---") else -1
    for start, (end, value) in spans.items():
        if start < front or (source.name and end == len(low)):
            found.append((0, len(low), value))
        elif low.startswith(b"#", start):
            level = len(low[start : start + 6]) - len(low[start : start + 6].lstrip(b"#"))
            end = low.find(b"\n#", end)
            while end >= 0 and low.startswith(b"#" * (level + 1), end + 1):
                end = low.find(b"\n#", end + 1)
            found.append((start, len(low) if end < 0 else end, value))
    return found


def near(source: Source, data: bytes, numbers: list[int]) -> Iterator[list[Entry]]:
    """Yield each stretch of entries around some lines, which count from 0 and are in order."""
    text = encoding.from_utf8(data)
    lines = text.split("\n")[: -1 if source.name else None]
    # In a conversation, all that was said is indented or escaped.
    is_plain = source.layer.conversation
    if not is_plain and "<" in text:
        lines = blocks.without_comments(lines)
    has_fence = not is_plain and (
        ("`" in text and "```" in text) or ("~" in text and "~~~" in text)
    )
    prose = set(fences.outside(lines)) if has_fence else range(len(lines))
    windows = _windows(source, lines, prose, numbers)
    if is_plain or _is_flat(text):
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
