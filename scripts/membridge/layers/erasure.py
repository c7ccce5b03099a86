"""Take every trace of a phrase out of one file's text, whatever layer or copy it is."""

from __future__ import annotations

import json
import re
from collections.abc import Callable

from ..core import encoding
from ..core.entry import FORGOTTEN, Entry
from ..core.hints import Json
from . import markdown, rules
from .source import Source

Test = Callable[[str], bool]


def traces(source: Source, text: str, holds: Test) -> list[Entry]:
    """Return the entries that hold the phrase, and any other lines that do, such as headings."""
    is_markdown = ".md" in source.path.lower().rpartition("/")[2]
    entries = markdown.parse(source, text) if is_markdown else []
    covered = {n for entry in entries for n in range(entry.line, entry.end_line + 1)}
    entries += [
        Entry(source.path, source.layer, number, number, _unescaped(line), source.date)
        for number, line in enumerate(text.split("\n"), 1)
        if number not in covered and line.strip()
    ]
    ours = rules.block_lines(text)
    found = [entry for entry in entries if entry.line not in ours and holds(entry.text)]
    return sorted(found, key=lambda entry: entry.line)


def erase(source: Source, text: str, holds: Test) -> str:
    lines = text.split("\n")
    for entry in reversed(traces(source, text, holds)):
        lines[entry.line - 1 : entry.end_line] = _stand_in(entry, encoding.newline(text))
    return "\n".join(lines)


def erase_json(value: Json, holds: Test) -> list[str]:
    """Remove, in place, the records and members that hold the phrase. Return what they said."""
    removed = []
    if isinstance(value, list):
        for record in list(value):
            if said := [text for text in _strings(record) if holds(text)]:
                removed.append(max(said, key=len))
                value.remove(record)
    elif isinstance(value, dict):
        for key, member in list(value.items()):
            if isinstance(member, str) and holds(member):
                removed.append(value.pop(key))
            else:
                removed += erase_json(member, holds)
    return removed


def _stand_in(entry: Entry, newline: str) -> list[str]:
    """Keep what other entries depend on: a section's boundary, and a correction's mark."""
    if corrections := tuple(mark for mark in entry.marks if mark.startswith("replaces:")):
        text = markdown.item(FORGOTTEN, entry.time, corrections)
    elif heading := markdown.heading(entry.text):
        text = f"{'#' * heading[0]} {FORGOTTEN}\n"
    else:
        return []
    return text.replace("\n", newline).split("\n")[:-1]


def _strings(value: Json) -> list[str]:
    if isinstance(value, (dict, list)):
        children = value.values() if isinstance(value, dict) else value
        return [text for child in children for text in _strings(child)]
    return [] if value is None or isinstance(value, bool) else [str(value)]


def _unescaped(line: str) -> str:
    """In damaged JSON and in JSON Lines, escapes would hide words."""
    return re.sub(
        r'(?:\\u[0-9a-fA-F]{4}|\\[nrt"])+', lambda run: json.loads(f'"{run[0]}"'), line
    ).strip()
