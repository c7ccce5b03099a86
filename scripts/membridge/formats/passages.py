"""Parts of a file: where entries start and end in its bytes, their rows, and the lines in view."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterable

from ..core import NamedTuple, files, masking, walls, workspace
from ..core.entry import COPY, SHARED, Entry, Source, place_marks
from ..core.walls import Caller
from ..core.workspace import Workspace
from . import markdown

_STAMP = markdown.STAMP.encode()
_PLACES = b" project:", b" " + SHARED.encode()
# The line break before a line that is neither indented nor blank.
_MARGIN = re.compile(rb"\n[^ \r\n]")
_UNSTAMPED = re.compile(rb"\n(?!- \*\*\d\d:\d\d\*\* \xe2\x80\x94 |  |\n|\Z)")


class Row(NamedTuple):
    entry: Entry
    line: int
    text: str
    parents: tuple[Row, ...] = ()  # the items that a nested item is under, outermost first


def searchable(ws: Workspace, source: Source) -> bytes:
    """Return a file's words as UTF-8. A plain file keeps its lines, and its name comes last."""
    if source.parse:
        return flattened(markdown.read(ws, source))
    data = source.held or ws.read_utf8(source.file)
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
    start = data.rfind(b"\n", 0, offset) + 1
    is_indented = data[start] == 32
    while is_indented and start and data[start] in b" \r\n":
        start = data.rfind(b"\n", 0, start - 1) + 1
    end = _MARGIN.search(data, offset)
    return start, end.start() if end else len(data)


def line(data: bytes, offset: int) -> tuple[int, int]:
    end = data.find(b"\n", offset)
    return data.rfind(b"\n", 0, offset) + 1, len(data) if end < 0 else end


def is_logged(data: bytes, start: int) -> bool:
    return data.startswith(_STAMP, start) and data[start + 6 : start + 7] == b":"


def is_only_logged(source: Source, data: bytes) -> bool:
    """Tell whether a file has only its day and stamped entries, so that each parses alone."""
    return data.startswith(f"# {source.date}\n".encode()) and not _UNSTAMPED.search(data)


def entries_at(source: Source, lines: list[str], numbers: Iterable[int]) -> list[Entry]:
    """In such a file, parse only the entries that have some lines."""
    tops = [n for n, line in enumerate(lines) if line[:1] == "-"] + [len(lines)]
    spans = [tops[i - 1 : i + 1] for i in sorted({bisect_left(tops, n) for n in numbers}) if i]
    return [e for top, end in spans for e in markdown.parse_lines(source, lines[top:end], top + 1)]


def is_bookkeeping(low: bytes, start: int, offset: int) -> bool:
    """The time before an entry, a log's title and our marks are not its words."""
    if offset - start < 12 and low[offset] < 58:
        return low.startswith((_STAMP, b"# 20"), start) and low[start + 6 : start + 7] in b":-"
    if low.find(60, start, offset) < 0:  # 60 is <, and one byte is found far faster
        return False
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


def rows_of(entry: Entry, text: str, longest: int) -> list[Row]:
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
        if markdown.is_item(line.lstrip()):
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


def visible_lines(ws: Workspace, caller: Caller, source: Source) -> list[str]:
    """Return a file's lines, masked. Those behind a wall are blank, so the numbers still hold."""
    text = masking.mask(files.read_text(source.file, ws.not_utf8), keep_lines=True)
    found = [line.rstrip("\r") for line in text.removesuffix("\n").split("\n")]
    if not walls.hide_anything(caller):
        return found

    entries = markdown.read(ws, source)
    is_doubtful = source.path.endswith(".json") and (not entries or workspace.twin_of(source.path))
    is_walled = walls.hide_anything(caller._replace(forgotten=()))
    if not (is_walled or is_doubtful or any(entry in caller.forgotten for entry in entries)):
        # Only a recap can still repeat what was forgotten. Its lines are in no entry.
        copy = Source(ws, source.file, COPY)
        return ["" if Entry(copy, 0, 0, line) in caller.forgotten else line for line in found]

    shown: set[int] = set()
    hidden: set[int] = set()
    for entry in entries:
        # In a copy such as LATEST.md, a line with no place may be anyone's.
        is_allowed = walls.allows(caller, entry) and (source.layer.searched or entry.place)
        (shown if is_allowed else hidden).update(range(entry.line, entry.end_line + 1))
    if shown and not hidden and source.layer.prose:
        return found

    # What is in no entry, such as a recap, is withheld. A heading goes with the entry below it.
    is_above_shown = False
    for number in range(len(found), 0, -1):
        if number in shown or number in hidden:
            is_above_shown = is_kept = number not in hidden
        else:
            is_kept = is_above_shown and bool(markdown.heading(found[number - 1]))
        if not is_kept:
            found[number - 1] = ""
    return found
