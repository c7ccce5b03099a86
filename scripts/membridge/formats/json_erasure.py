"""Take records and members out of JSON, and leave every other character as it was."""

from __future__ import annotations

import re

from ..core import jsonfile
from ..core.entry import Entry, place_of
from ..core.errors import UnreadableFile
from ..core.source import Source
from ..core.typed import Json
from . import erasure, json_layout, merge
from .erasure import Erased, Leave, Test
from .json5 import Member

# A phrase here costs the label, not the record.
_LABELS = ("category", "type", "relation", "also", "when")
# With such a value, these members are not a note's own words.
_BOOKKEEPING = (
    "status timestamp lastAccessed accessCount createdAt updatedAt lastSeen touched last_updated"
).split()
_STATE_OR_TIME = r"(?i)active|superseded|[\d :.+TZ-]*"


def erase(source: Source, text: str, holds: Test, may: Leave) -> Erased:
    """Remove each item of a list, and each other member, that holds the phrase."""
    if (sides := merge.sides(text))[1:]:  # each is JSON, and its records have their places
        ours, theirs = (erase(source, side, holds, may) for side in sides)
        both = ours.entries + theirs.entries
        return Erased(merge.conflict(ours.text or "", theirs.text or "") if both else text, both)
    own = source.layer.members.split()
    own += json_layout.MARKS if own else ()
    is_subject = bool(source.name) and holds(source.name)

    def has_phrase(member: Member) -> bool:
        if member.key is None:
            return is_subject or any(map(holds, _words(member.value)))
        if member.key not in own and holds(member.key):
            return True
        if isinstance(member.value, (dict, list)) or _is_bookkeeping(member.key, member.value):
            return False
        return any(map(holds, _words(member.value)))

    try:
        whole = jsonfile.parse(text, source.path)
    except UnreadableFile:  # damaged, so it is cleaned line by line
        return erasure.erase(source, text, holds, may)
    gone: list[Entry] = []
    record_end, record_place, spared_end, line, counted = 0, "", 0, 1, 0

    def goes(member: Member) -> bool:
        """Members come in the text's order, each record before its own."""
        nonlocal record_end, record_place, spared_end, line, counted
        if member.start >= record_end and member.key is None:
            record_end, record_place = member.end, _place(member.value)
        if member.start < spared_end or not has_phrase(member):
            return False
        line, counted = line + text.count("\n", counted, member.start), member.start
        said = max(_words(member.value), key=lambda s: (" " in s, len(s)), default="")
        last = line + text.count("\n", member.start, member.end)
        entry = Entry(source, line, last, f"{member.key}: {said}" if member.key else said)
        entry.owner = (record_place if member.start < record_end else _place(whole)) or entry.owner
        if may(entry):
            gone.append(entry)
        else:
            spared_end = member.end
        return spared_end != member.end

    return Erased(json_layout.without(text, goes)[0], gone)


def without_records(source: Source, text: str, gone: list[Entry]) -> str | None:
    """Remove the records that some entries were read from. Several may share a line."""
    describe = source.layer.describe

    def goes(member: Member) -> bool:
        is_record = member.key is None and isinstance(member.value, dict)
        lines = [e.line for e in gone if is_record and describe(member.value) == e.text]
        return bool(lines) and text.count("\n", 0, member.start) + 1 in lines

    return json_layout.without(text, goes)[0]


def _place(record: Json) -> str:
    return place_of(json_layout.as_marks(record))


def _is_bookkeeping(key: str, value: Json) -> bool:
    return key in _BOOKKEEPING and bool(re.fullmatch(_STATE_OR_TIME, str(value)))


def _words(value: Json) -> list[str]:
    if isinstance(value, dict):
        keys = (k for k in value if k not in _LABELS and not _is_bookkeeping(k, value[k]))
        return _words([value[key] for key in keys])
    if isinstance(value, list):
        return [text for child in value for text in _words(child)]
    return [] if value is None or isinstance(value, bool) else [str(value)]
