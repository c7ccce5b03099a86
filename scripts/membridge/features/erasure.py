"""Take every trace of a phrase out of one file's text, whatever layer or copy it is."""

from __future__ import annotations

import json
import re
from collections.abc import Callable

from ..core.entry import FORGOTTEN, Entry
from ..core.hints import Json
from ..core.source import Source
from ..core.text import newline
from ..formats import markdown
from ..layers import rules

# With such a value, these members are not a note's own words.
_BOOKKEEPING = (
    "status timestamp lastAccessed accessCount createdAt updatedAt lastSeen touched".split()
)
_STATE_OR_TIME = r"(?i)active|superseded|[\d :.+TZ-]*"
# A phrase here costs the label, not the record.
_LABELS = ("category", "type", "relation")

Test = Callable[[str], bool]


def traces(source: Source, text: str, holds: Test) -> list[Entry]:
    """Return the entries that hold the phrase, and any other lines that do, such as headings."""
    is_markdown = ".md" in source.path.lower().rpartition("/")[2]
    lines = text.split("\n")
    whole = markdown.parse(source, text) if is_markdown else []
    entries = [part for entry in whole for part in _parts(source, entry, lines, holds)]
    covered = {n for entry in entries for n in range(entry.line, entry.end_line + 1)}
    entries += [
        Entry(source, number, number, _unescaped(line), source.date)
        for number, line in enumerate(lines, 1)
        if number not in covered and line.strip()
    ]
    ours = rules.block_lines(text)
    found = [entry for entry in entries if entry.line not in ours and _says(entry, holds)]
    return sorted(found, key=lambda entry: entry.line)


def erase(source: Source, text: str, holds: Test) -> str:
    lines = text.split("\n")
    for entry in reversed(traces(source, text, holds)):
        lines[entry.line - 1 : entry.end_line] = _stand_in(entry, newline(text))
    return "\n".join(lines)


def erase_json(value: Json, holds: Test) -> list[str]:
    """Remove, in place, the records and members that hold the phrase. Return what they said."""
    removed = []
    if isinstance(value, list):
        for record in list(value):
            if any(map(holds, said := _strings(record))):
                removed.append(max(said, key=lambda text: (" " in text, len(text))))
                value.remove(record)
            else:
                removed += erase_json(record, holds)
    elif isinstance(value, dict):
        for key, member in list(value.items()):
            if _is_bookkeeping(key, member):
                continue
            is_said = isinstance(member, str) and holds(member)
            is_named = isinstance(member, dict) and holds(key)
            if is_said or is_named:
                removed.append(f"{key}: {value.pop(key)}")
            else:
                removed += erase_json(member, holds)
    return removed


def _is_bookkeeping(key: Json, value: Json) -> bool:
    return key in _BOOKKEEPING and bool(re.fullmatch(_STATE_OR_TIME, str(value)))


def _says(entry: Entry, holds: Test) -> bool:
    """A dated note is about its topic, even if its text does not repeat the name."""
    topic = (
        entry.headings[-1]
        if entry.layer.prose and entry.subject and entry.time and entry.headings
        else ""
    )
    return holds(entry.text) or holds(topic)


def _parts(source: Source, entry: Entry, lines: list[str], holds: Test) -> list[Entry]:
    """Split a nested list or a recap, so that one item can go without its siblings."""
    first = lines[entry.line - 1]
    flat = [line.lstrip(" \t>") for line in lines[entry.line - 1 : entry.end_line]]
    if (
        entry.marks
        or first.startswith((markdown.STAMP, "#", "`"))
        or not any(map(markdown.is_item, flat[1:]))
    ):
        return [entry]
    parts = markdown.parse_lines(source, flat, entry.line)
    is_parent = first[:1] != ">" and holds(first)
    return (
        parts
        if not is_parent and (any(holds(p.text) for p in parts) or not _says(entry, holds))
        else [entry]
    )


def _stand_in(entry: Entry, ending: str) -> list[str]:
    """Keep what other entries depend on: a section's boundary, and a correction's mark."""
    if corrections := tuple(mark for mark in entry.marks if mark.startswith("replaces:")):
        text = markdown.item(FORGOTTEN, entry.time, corrections)
    elif heading := markdown.heading(entry.text):
        text = f"{'#' * heading[0]} {FORGOTTEN}\n"
    else:
        return []
    return text.replace("\n", ending).split("\n")[:-1]


def _strings(value: Json) -> list[str]:
    if isinstance(value, (dict, list)):
        named = value.items() if isinstance(value, dict) else enumerate(value)
        children = [
            child for key, child in named if key not in _LABELS and not _is_bookkeeping(key, child)
        ]
        return [text for child in children for text in _strings(child)]
    return [] if value is None or isinstance(value, bool) else [str(value)]


def _unescaped(line: str) -> str:
    """In damaged JSON and in JSON Lines, escapes would hide words."""
    return re.sub(
        r'(?:\\u[0-9a-fA-F]{4}|\\[nrt"])+', lambda run: json.loads(f'"{run[0]}"'), line
    ).strip()
