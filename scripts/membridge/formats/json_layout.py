"""JSON files that people also edit: where each record stands, and edits that keep the layout."""

from __future__ import annotations

import json
import re
from collections.abc import Callable

from ..core import files
from ..core.jsonfile import dig, dumps, load, parse
from ..core.text import newline
from ..core.typed import Json, NamedTuple
from . import markdown

MARKS = ("also", "when", "project")
_DECODER = json.JSONDecoder()
_FILLER = re.compile(r"[\s,:]*")


class Member(NamedTuple):
    key: str | None  # None in a list
    start: int
    value_start: int
    end: int
    value: Json


def update(path: str, default: Json, change: Callable[[Json], object]) -> None:
    """Let `change` edit a file's value in place, then write only what differs."""

    def edit(text: str) -> str:
        value = parse(text, path) if text else load(path, json.loads(json.dumps(default)))
        change(value)
        return patched(text, value) if text else dumps(value)

    files.rewrite(path, edit)


def patched(text: str, value: Json) -> str:
    """Return a value as JSON, in the layout of a valid text."""
    start, end = len(text) - len(text.lstrip()), len(text.rstrip())
    return text[:start] + _patch(text, start, end, json.loads(text), value) + text[end:]


def records(text: str, key: str | None) -> list[tuple[int, int, Json]]:
    """Return (first line, last line, record) for a valid file's list, at the top or under a key."""
    start = len(text) - len(text.lstrip())
    if key is not None:
        start = {member.key: member.value_start for member in members(text, start)}[key]
    found = []
    line, counted = 1, 0
    for _, begin, _, end, value in members(text, start):
        line += text.count("\n", counted, begin)
        counted = begin
        found.append((line, line + text.count("\n", begin, end), value))
    return found


def as_members(marks: tuple[str, ...]) -> dict[str, str]:
    """Turn a note's marks into members of its record."""
    return {name: value for name, _, value in (mark.partition(":") for mark in marks)}


def as_marks(record: Json) -> tuple[str, ...]:
    return tuple(mark for name in MARKS for mark in markdown.mark(name, dig(record, name, "")))


def members(text: str, start: int) -> list[Member]:
    found = []
    position = _skip(text, start + 1)
    while text[position] not in "]}":
        key, value_start = None, position
        if text[start] == "{":
            key, after_key = _DECODER.raw_decode(text, position)
            value_start = _skip(text, after_key)
        value, end = _DECODER.raw_decode(text, value_start)
        found.append(Member(key, position, value_start, end, value))
        position = _skip(text, end)
    return found


def _skip(text: str, position: int) -> int:
    filler = _FILLER.match(text, position)
    return filler.end() if filler else position


def _patch(text: str, start: int, end: int, old: Json, new: Json) -> str:
    """Return the text for `new`, reusing the text of every part of `old` that is unchanged."""
    if old == new:
        return text[start:end]
    if not (old and new and type(old) is type(new) and isinstance(new, (dict, list))):
        return _fresh(text, start, new, spread="\n" in text.strip() or not old)
    kept = members(text, start)
    opening, closing = text[start : kept[0].start], text[kept[-1].end : end]
    comma = text[kept[0].end : kept[1].start] if kept[1:] else "," + (opening[1:] or " ")
    _, last_start, _, last_end, last = kept[-1]
    # A new record is laid out like the one before it.
    spread = "\n" in (text[last_start:last_end] if isinstance(last, dict) else opening)
    parts = []
    for key, value, member in _pair(kept, new):
        if member:
            _, begin, value_start, stop, was = member
            parts.append(text[begin:value_start] + _patch(text, value_start, stop, was, value))
        else:
            name = "" if key is None else json.dumps(key, ensure_ascii=False) + ": "
            parts.append(name + _fresh(text, last_start, value, spread))
    return opening + comma.join(parts) + closing


def _pair(members: list[Member], new: Json) -> list[tuple[Json, Json, Member | None]]:
    """Match each new member with the old one that it continues."""
    if isinstance(new, dict):
        by_key = {member.key: member for member in members}
        # A key that is repeated hides its earlier values from us, but they stay in the file.
        hidden = [(m.key, m.value, m) for m in members if m.key in new and by_key[m.key] is not m]
        return [*hidden, *((key, value, by_key.get(key)) for key, value in new.items())]
    if len(new) >= len(members):
        return [(None, v, members[i] if i < len(members) else None) for i, v in enumerate(new)]
    by_value = {repr(member.value): member for member in members}
    return [(None, value, by_value.get(repr(value))) for value in new]


def _fresh(text: str, position: int, value: Json, spread: bool) -> str:
    """Write a new value with the file's indentation, as it is on the line of `position`."""
    unit = re.search(r"\n([ \t]+)", text)
    indent = (unit[1] if unit else "  ") if spread else None
    line = text[text.rfind("\n", 0, position) + 1 : position]
    margin = line[: len(line) - len(line.lstrip())]
    dumped = json.dumps(value, indent=indent, ensure_ascii=False)
    return dumped.replace("\n", newline(text) + margin)
