"""JSON5, the syntax of the host's config."""

from __future__ import annotations

import json
import re

from ..core import limits
from ..core.text import newline
from ..core.typed import Json, NamedTuple

_TOKEN = r"""(?s)\s+|//[^\n]*|/\*.*?\*/|("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[][{}:,]|[\w$.+-]+)"""
_ESCAPES = dict(zip("bfnrtv0", "\b\f\n\r\t\v\0")) | {"\n": "", "\r\n": ""}
_CONSTANTS = {"true": True, "false": False, "null": None}

Token = tuple[str, int]
Keys = tuple[str, ...]


class _Place(NamedTuple):
    """Offsets in the text: of a member's key, of its value, and just after that."""

    start: int
    value: int
    end: int
    comma: int | None  # the one after it


def loads(text: str) -> Json:
    """Raise ValueError, naming the place, if the text is not JSON5."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return _document(text, {})


def insert(text: str, keys: Keys, value: Json) -> str:
    """Add a missing member, or with a last key of "0" a first item. All else stays as it is."""
    places: dict[Keys, _Place] = {}
    root = _document(text, places)
    depth = max(n for n in range(len(keys)) if keys[:n] in places)
    parent = _at(root, keys[:depth])
    for key in reversed(keys[depth + 1 :]):
        value = [value] if key == "0" else {key: value}
    if isinstance(parent, list) and keys[depth:] == ("0",):
        added = json.dumps(value)
    elif isinstance(parent, dict):
        added = f"{newline(text)}{'  ' * (depth + 1)}{json.dumps(keys[depth])}: {json.dumps(value)}"
    else:
        raise ValueError(f"{'.'.join(keys[:depth]) or 'the file'} is not an object")
    position = places[keys[:depth]].value + 1
    return text[:position] + added + "," * bool(parent) + text[position:]


def remove(text: str, keys: Keys, kept: int) -> str:
    """Take a member out, or a list's item by its value, however the text is now laid out.

    A parent that it leaves empty goes too, unless it is among the first `kept` keys.
    """
    places: dict[Keys, _Place] = {}
    root = _document(text, places)
    if keys[:-1] not in places:
        return text
    parent = _at(root, keys[:-1])
    if isinstance(parent, list) and keys[-1] in parent:
        keys = (*keys[:-1], str(parent.index(keys[-1])))
    if keys not in places:
        return text
    if len(parent) == 1 and len(keys) - 1 > kept:
        return remove(text, keys[:-1], kept)
    start, _, end, comma = places[keys]
    # The space before it goes too, unless that would join what follows to a comment.
    before = text[:start].rstrip()
    if "//" in before.rpartition("\n")[2] and text[end:].partition("\n")[0].strip(", \t\r"):
        before = text[:start]
    if comma is not None:
        return before + text[end:comma] + text[comma + 1 :]
    siblings = (place for each, place in places.items() if each and each[:-1] == keys[:-1])
    if last := max((place.comma or 0 for place in siblings), default=0):
        before = before[:last] + before[last + 1 :]
    return before + text[end:]


def _at(value: Json, keys: Keys) -> Json:
    for key in keys:
        value = value[int(key) if isinstance(value, list) else key]
    return value


def _document(text: str, places: dict[Keys, _Place]) -> Json:
    tokens = _tokens(text)
    places[()] = _Place(0, tokens[-1][1], len(text), None)
    value, _ = _value(tokens, (), places)
    if len(tokens) > 1:
        raise _unexpected(tokens[-1])
    return value


def _tokens(text: str) -> list[Token]:
    """Return the tokens and their offsets as a stack, with an empty one at the bottom."""
    pattern, found, position = re.compile(_TOKEN), [], 0
    while match := pattern.match(text, position):
        if match[1]:
            found.append((match[1], position))
        position = match.end()
    if position < len(text):
        raise _unexpected((text[position], position))
    return [("", position), *reversed(found)]


def _value(tokens: list[Token], keys: Keys, places: dict[Keys, _Place]) -> tuple[Json, int]:
    """Return the next value, and the offset just after it."""
    token = tokens.pop()
    if len(keys) > limits.JSON_DEPTH:
        raise ValueError(f"nested deeper than {limits.JSON_DEPTH} levels")
    if token[0] not in ("{", "["):
        return _scalar(token), token[1] + len(token[0])
    closing = "}" if token[0] == "{" else "]"
    members: dict[str, Json] = {}
    while tokens[-1][0] != closing:
        start = tokens[-1][1]
        key = _key(tokens) if closing == "}" else str(len(members))
        value_start = tokens[-1][1]
        members[key], end = _value(tokens, (*keys, key), places)
        if tokens[-1][0] not in (",", closing):
            raise _unexpected(tokens[-1])
        comma = tokens.pop()[1] if tokens[-1][0] == "," else None
        places[(*keys, key)] = _Place(start, value_start, end, comma)
    return members if closing == "}" else list(members.values()), tokens.pop()[1] + 1


def _key(tokens: list[Token]) -> str:
    name = tokens.pop()
    if name[0] in "[]{}:," or tokens.pop()[0] != ":":
        raise _unexpected(name)
    return _string(name[0]) if name[0][0] in "\"'" else name[0]


def _scalar(token: Token) -> Json:
    word = token[0]
    if word in _CONSTANTS:
        return _CONSTANTS[word]
    if word.startswith(('"', "'")):
        return _string(word)
    try:
        return int(word, 0) if re.fullmatch(r"[+-]?(\d+|0[xX]\w+)", word) else float(word)
    except ValueError:
        raise _unexpected(token) from None


def _string(quoted: str) -> str:
    def unescape(match: re.Match[str]) -> str:
        code = match[1]
        return chr(int(code[1:], 16)) if len(code) > 2 else _ESCAPES.get(code, code)

    text = re.sub(r"(?s)\\(u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|\r\n|.)", unescape, quoted[1:-1])
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")


def _unexpected(token: Token) -> ValueError:
    # The token itself is not shown: the config holds credentials.
    return ValueError(f"unexpected {'text' if token[0] else 'end'} at character {token[1] + 1}")
