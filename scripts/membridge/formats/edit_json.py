"""Edit JSON or JSON5 in place: what does not change keeps its text and comments."""

from __future__ import annotations

import json
import re
from collections.abc import Callable

from ..core import Json, NamedTuple, errors, files
from ..core.entry import SHARED
from ..core.jsonfile import dig, dumps, load, parse
from ..core.text import newline
from . import markdown

_SPACE = r"(?s)(?:\s+|//[^\n]*|/\*.*?\*/)*"
_WORD = r"""(?s)"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[\w$.+-]+"""
_ESCAPES = dict(zip("bfnrtv0", "\b\f\n\r\t\v\0")) | {"\n": "", "\r\n": ""}
_CONSTANTS = {"true": True, "false": False, "null": None}
_DECODER = json.JSONDecoder()

# The members that stand for a note's marks. In Markdown, those of `_KINDS` are `kind:NAME@VALUE`.
_WORDS, _KINDS = ("also", "when", "project"), ("due", "every", "until")
MARKS = (*_WORDS, *_KINDS, "everywhere")


class Member(NamedTuple):
    """A member of an object or an item of a list, with its offsets in the text."""

    key: str | None  # None in a list
    start: int
    value_start: int
    end: int
    value: Json


def loads(text: str) -> Json:
    """Raise ValueError, naming the offset, if the text is not JSON5."""
    return _document(text).value


def update(path: str, default: Json, change: Callable[[Json], Json]) -> Json:
    """Let `change` edit a file's value in place, then write what differs. Return its answer."""
    answers = []

    def edit(text: str) -> str:
        value = parse(text, path) if text else load(path, json.loads(json.dumps(default)))
        answers.append(change(value))
        return patched(text, value) if text else dumps(value)

    files.rewrite(path, edit)
    return answers[-1]


def patched(text: str, value: Json) -> str:
    """Return a value as JSON, in the layout of a valid text."""
    whole = _document(text)
    return text[: whole.start] + _patch(text, whole, value) + text[whole.end :]


def without(text: str, goes: Callable[[Member], bool]) -> str:
    """Remove some members, at any depth. `goes` is asked in the text's order."""

    def cleaned(parent: Member) -> str:
        if not parent.value or not isinstance(parent.value, (dict, list)):
            return text[parent.value_start : parent.end]
        members = _members_at(text, parent.value_start)[0]
        kept = {i: cleaned(member) for i, member in enumerate(members) if not goes(member)}
        return _rebuilt(text, parent, members, kept, [])

    whole = _document(text)
    return text[: whole.start] + cleaned(whole) + text[whole.end :]


def records(text: str, key: str | None) -> list[tuple[int, int, Json]]:
    """Return (first line, last line, record) for a valid file's list, at the top or under a key."""
    start = len(text) - len(text.lstrip())
    if key is not None:
        start = {member.key: member.value_start for member in _members_at(text, start)[0]}[key]
    found = []
    line, counted = 1, 0
    for _, begin, _, end, value in _members_at(text, start)[0]:
        line += text.count("\n", counted, begin)
        counted = begin
        found.append((line, line + text.count("\n", begin, end), value))
    return found


def as_members(marks: tuple[str, ...]) -> dict[str, Json]:
    """Turn a note's marks into members of its record."""
    members: dict[str, Json] = {}
    for name, _, value in (mark.partition(":") for mark in marks):
        if name == "kind":
            name, _, value = value.partition("@")
        members[name] = value or True
    return members


def as_marks(record: Json) -> tuple[str, ...]:
    marks = [mark for name in _WORDS for mark in markdown.mark(name, dig(record, name, ""))]
    for name in _KINDS:
        if value := dig(record, name, ""):
            marks += markdown.mark("kind", f"{name}@{value}")
    return (*marks, *[SHARED] * dig(record, "everywhere", False))


def _patch(text: str, parent: Member, new: Json) -> str:
    """Return the text for a member's new value, reusing that of every part that is unchanged."""
    old, start = parent.value, parent.value_start
    if old == new:
        return text[start : parent.end]
    if type(old) is not type(new) or not isinstance(new, (dict, list)):
        return _fresh(text, start, new, spread="\n" in text.strip() or not old)
    members = _members_at(text, start)[0]
    if not members:
        comments = text[start + 1 : parent.end - 1]
        fresh = _fresh(text, start, new, spread=True)
        return fresh[:-1] + comments + fresh[-1] if comments.strip() else fresh
    continued, added = _match(members, new)
    kept = {i: _patch(text, members[i], value) for i, value in continued.items()}
    # A new record is laid out like the one before it.
    last = members[-1]
    is_record = isinstance(last.value, dict)
    spread = "\n" in (text[last.start : last.end] if is_record else text[start : members[0].start])
    written = []
    for key, value in added:
        name = "" if key is None else json.dumps(key, ensure_ascii=False) + ": "
        written.append(name + _fresh(text, last.start, value, spread))
    return _rebuilt(text, parent, members, kept, written)


def _match(members: list[Member], new: Json) -> tuple[dict[int, Json], list[tuple[Json, Json]]]:
    """Return the new value of each member that stays, by index, and the keys and values to add."""
    if isinstance(new, dict):
        last = {member.key: i for i, member in enumerate(members)}
        # A key that is repeated hides its earlier values from us, but they stay in the file.
        continued = {i: member.value for i, member in enumerate(members) if member.key in new}
        continued |= {i: new[key] for key, i in last.items() if key in new}
        return continued, [(key, value) for key, value in new.items() if key not in last]
    continued, spare = {}, len(members) - len(new)
    for i, member in enumerate(members):
        following = new[len(continued) : len(continued) + 1]
        if spare > 0 and following != [member.value]:  # the list is shorter by this item
            spare -= 1
        else:
            continued[i] = following[0]
    return continued, [(None, value) for value in new[len(members) :]]


def _rebuilt(
    text: str, parent: Member, members: list[Member], kept: dict[int, str], added: list[str]
) -> str:
    """Write an object or list with the values that are `kept`, and then the `added` members.

    Every comment stays. A member that goes takes the space before it and one comma along.
    """
    inside, closing = parent.value_start + 1, parent.end - 1
    starts = [member.start for member in members] + [closing]
    gaps = [text[end:start] for end, start in zip([inside, *(m.end for m in members)], starts)]
    spaces = [gap[len(gap.rstrip()) :] for gap in gaps]
    rows, gap = [], gaps[0]  # the gap that comes before the next row
    for i, member in enumerate(members):
        after, at = gaps[i + 1], _skip(gaps[i + 1], 0)
        comma = after[at : at + 1]
        before, after = (after[:at], after[at + 1 :]) if comma else ("", after)
        if i in kept:
            rows.append(gap + text[member.start : member.value_start] + kept[i] + before)
            gap = after
        elif rows or (gap + before + after).strip():  # else the next takes its place as the first
            gap = _closed_up(gap, before + after)
    between = spaces[-2] if members[1:] else spaces[0] or " "
    for row in added:
        rows.append((_closed_up(gap, between) if rows or gap.strip() else gap) + row)
        gap = spaces[-1]
    body = ",".join(rows) + comma * bool(rows) + gap
    return text[inside - 1] + (body if body.strip() else "") + text[closing]


def _closed_up(gap: str, following: str) -> str:
    """Drop the space between two gaps. But what follows a `//` comment must start a new line."""
    is_needed = "//" in gap.rstrip().rpartition("\n")[2] and not re.match(r"\s*\n", following)
    return (gap if is_needed else gap.rstrip()) + following


def _fresh(text: str, position: int, value: Json, spread: bool) -> str:
    """Write a new value with the file's indentation, as it is on the line of `position`."""
    unit = re.search(r"\n([ \t]+)", text)
    indent = (unit[1] if unit else "  ") if spread else None
    line = text[text.rfind("\n", 0, position) + 1 : position]
    margin = line[: len(line) - len(line.lstrip())]
    dumped = json.dumps(value, indent=indent, ensure_ascii=False)
    return dumped.replace("\n", newline(text) + margin)


def _document(text: str) -> Member:
    """Return the one value of a text, and its offsets among the space and comments around it."""
    start = _skip(text, 0)
    value, end = _value(text, start, 0)
    _past(r"\Z", text, _skip(text, end))
    return Member(None, start, start, end, value)


def _members_at(text: str, start: int, depth: int = 0) -> tuple[list[Member], int]:
    """Read the object or list that opens at `start`. Return its members and where it ends."""
    if depth > errors.JSON_DEPTH:
        raise ValueError(f"nested deeper than {errors.JSON_DEPTH} levels")
    closing = "}" if text[start] == "{" else "]"
    found = []
    position = _skip(text, start + 1)
    while not text.startswith(closing, position):
        key, value_start = None, position
        if closing == "}":
            word = text[position : _past(_WORD, text, position)]
            key = _string(word) if word[0] in "\"'" else word
            value_start = _skip(text, _past(":", text, _skip(text, position + len(word))))
        value, end = _value(text, value_start, depth + 1)
        found.append(Member(key, position, value_start, end, value))
        position = _skip(text, end)
        if not text.startswith(closing, position):
            position = _skip(text, _past(",", text, position))
    return found, position + 1


def _skip(text: str, position: int) -> int:
    """Return the position after any space and comments."""
    return _past(_SPACE, text, position)


def _value(text: str, start: int, depth: int) -> tuple[Json, int]:
    if text.startswith(("{", "[", '"'), start):
        try:
            return _DECODER.raw_decode(text, start)  # plain JSON, at the speed of C
        except (ValueError, RecursionError):
            pass
    if text.startswith(("{", "["), start):
        found, end = _members_at(text, start, depth)
        if text[start] == "[":
            return [member.value for member in found], end
        return {member.key: member.value for member in found}, end
    end = _past(_WORD, text, start)
    word = text[start:end]
    if word in _CONSTANTS:
        return _CONSTANTS[word], end
    if word[0] in "\"'":
        return _string(word), end
    try:
        return int(word, 0) if re.fullmatch(r"[+-]?(\d+|0[xX]\w+)", word) else float(word), end
    except ValueError:
        raise _unexpected(text, start) from None


def _past(pattern: str, text: str, position: int) -> int:
    if not (match := re.compile(pattern).match(text, position)):
        raise _unexpected(text, position)
    return match.end()


def _string(quoted: str) -> str:
    def unescape(match: re.Match[str]) -> str:
        code = match[1]
        return chr(int(code[1:], 16)) if len(code) > 2 else _ESCAPES.get(code, code)

    text = re.sub(r"(?s)\\(u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|\r\n|.)", unescape, quoted[1:-1])
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")


def _unexpected(text: str, position: int) -> ValueError:
    # The text itself is not shown: the config holds credentials.
    what = "text" if position < len(text) else "end"
    return ValueError(f"unexpected {what} at character {position + 1}")
