"""Take records and members out of JSON, and leave every other character as it was."""

from __future__ import annotations

import re
from collections.abc import Callable

from ..core import jsonfile
from ..core.entry import Entry
from ..core.errors import UnreadableFile
from ..core.source import Source
from ..core.typed import Json
from . import erasure, json_layout
from .erasure import Erased, Test
from .json5 import Member

# A phrase here costs the label, not the record.
_LABELS = ("category", "type", "relation", "also", "when")
# With such a value, these members are not a note's own words.
_BOOKKEEPING = (
    "status timestamp lastAccessed accessCount createdAt updatedAt lastSeen touched last_updated"
).split()
_STATE_OR_TIME = r"(?i)active|superseded|[\d :.+TZ-]*"


def erase(source: Source, text: str, holds: Test) -> Erased:
    """Remove each item of a list, and each other member, that holds the phrase."""
    own = source.layer.members.split()
    own += json_layout.MARKS if own else ()
    is_subject = bool(source.name) and holds(source.name)

    def goes(member: Member) -> bool:
        if member.key is None:
            return is_subject or any(map(holds, _words(member.value)))
        if member.key not in own and holds(member.key):
            return True
        if isinstance(member.value, (dict, list)) or _is_bookkeeping(member.key, member.value):
            return False
        return any(map(holds, _words(member.value)))

    try:
        jsonfile.parse(text, source.path)
    except UnreadableFile:  # damaged, so it is cleaned line by line
        return erasure.erase(source, text, holds)
    return _without(source, text, goes)


def without_records(source: Source, text: str, gone: list[Entry]) -> str | None:
    """Remove the records that some entries were read from. Several may share a line."""
    describe = source.layer.describe

    def goes(member: Member) -> bool:
        is_record = member.key is None and isinstance(member.value, dict)
        lines = [e.line for e in gone if is_record and describe(member.value) == e.text]
        return bool(lines) and text.count("\n", 0, member.start) + 1 in lines

    return _without(source, text, goes).text


def _without(source: Source, text: str, goes: Callable[[Member], bool]) -> Erased:
    """Remove some members from valid JSON, and give each as an entry."""
    new, gone = json_layout.without(text, goes)
    entries, line, counted = [], 1, 0
    for member in gone:
        line, counted = line + text.count("\n", counted, member.start), member.start
        said = max(_words(member.value), key=lambda s: (" " in s, len(s)), default="")
        last = line + text.count("\n", member.start, member.end)
        entries.append(Entry(source, line, last, f"{member.key}: {said}" if member.key else said))
    return Erased(new, entries)


def _is_bookkeeping(key: str, value: Json) -> bool:
    return key in _BOOKKEEPING and bool(re.fullmatch(_STATE_OR_TIME, str(value)))


def _words(value: Json) -> list[str]:
    if isinstance(value, dict):
        keys = (k for k in value if k not in _LABELS and not _is_bookkeeping(k, value[k]))
        return _words([value[key] for key in keys])
    if isinstance(value, list):
        return [text for child in value for text in _words(child)]
    return [] if value is None or isinstance(value, bool) else [str(value)]
