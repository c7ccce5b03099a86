"""Look through a file as bytes: where its entries start and end, and what marks they have."""

from __future__ import annotations

import re

from ..core import files
from ..core.entry import SHARED, Entry, place_marks
from ..core.errors import Fault
from ..core.source import Source
from ..core.workspace import Workspace
from . import blocks, markdown

_STAMP = blocks.STAMP.encode()
_PLACES = b" project:", b" " + SHARED.encode()
# The line break before a line that is neither indented nor blank.
_MARGIN = re.compile(rb"\n[^ \r\n]")
_UNSTAMPED = re.compile(rb"\n(?!- \*\*\d\d:\d\d\*\* \xe2\x80\x94 |  |\n|\Z)")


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


def is_only_logged(source: Source, data: bytes) -> bool:
    """Tell whether a file has only its day and stamped entries, so that each parses alone."""
    return data.startswith(f"# {source.date}\n".encode()) and not _UNSTAMPED.search(data)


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
