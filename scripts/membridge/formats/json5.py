"""Reading JSON5, the syntax of OpenClaw's config, with the place of each member. JSON is JSON5."""

from __future__ import annotations

import json
import re

from ..core import limits
from ..core.typed import Json, NamedTuple

_SPACE = r"(?s)(?:\s+|//[^\n]*|/\*.*?\*/)*"
_WORD = r"""(?s)"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[\w$.+-]+"""
_ESCAPES = dict(zip("bfnrtv0", "\b\f\n\r\t\v\0")) | {"\n": "", "\r\n": ""}
_CONSTANTS = {"true": True, "false": False, "null": None}
_DECODER = json.JSONDecoder()


class Member(NamedTuple):
    """A member of an object or an item of a list, with its offsets in the text."""

    key: str | None  # None in a list
    start: int
    value_start: int
    end: int
    value: Json


def loads(text: str) -> Json:
    """Raise ValueError, naming the place, if the text is not JSON5."""
    return document(text).value


def document(text: str) -> Member:
    """Return the one value of a text, and its place among the space and comments around it."""
    start = skip(text, 0)
    value, end = _value(text, start, 0)
    if skip(text, end) < len(text):
        raise _unexpected(text, skip(text, end))
    return Member(None, start, start, end, value)


def members(text: str, start: int, depth: int = 0) -> tuple[list[Member], int]:
    """Read the object or list that opens at `start`. Return its members and where it ends."""
    if depth > limits.JSON_DEPTH:
        raise ValueError(f"nested deeper than {limits.JSON_DEPTH} levels")
    closing = "}" if text[start] == "{" else "]"
    found = []
    position = skip(text, start + 1)
    while not text.startswith(closing, position):
        key, value_start = None, position
        if closing == "}":
            word = _word(text, position)
            key = _string(word) if word[0] in "\"'" else word
            value_start = _after(":", text, skip(text, position + len(word)))
        value, end = _value(text, value_start, depth + 1)
        found.append(Member(key, position, value_start, end, value))
        position = skip(text, end)
        if not text.startswith(closing, position):
            position = _after(",", text, position)
    return found, position + 1


def skip(text: str, position: int) -> int:
    """Return the position after any space and comments."""
    space = re.compile(_SPACE).match(text, position)
    return space.end() if space else position


def _value(text: str, start: int, depth: int) -> tuple[Json, int]:
    if text.startswith(("{", "[", '"'), start):
        try:
            return _DECODER.raw_decode(text, start)  # plain JSON, at the speed of C
        except (ValueError, RecursionError):
            pass
    if text.startswith(("{", "["), start):
        found, end = members(text, start, depth)
        if text[start] == "[":
            return [member.value for member in found], end
        return {member.key: member.value for member in found}, end
    word = _word(text, start)
    end = start + len(word)
    if word in _CONSTANTS:
        return _CONSTANTS[word], end
    if word[0] in "\"'":
        return _string(word), end
    try:
        return int(word, 0) if re.fullmatch(r"[+-]?(\d+|0[xX]\w+)", word) else float(word), end
    except ValueError:
        raise _unexpected(text, start) from None


def _word(text: str, start: int) -> str:
    if not (word := re.compile(_WORD).match(text, start)):
        raise _unexpected(text, start)
    return word[0]


def _after(sign: str, text: str, position: int) -> int:
    if not text.startswith(sign, position):
        raise _unexpected(text, position)
    return skip(text, position + 1)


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


Keys = tuple[str, ...]


def insert(text: str, keys: tuple[str, ...], value: Json) -> str:
    """Add a missing member, or with a last key of "0" an item."""
    from .json_layout import patched

    root = parent = loads(text)
    for depth, key in enumerate(keys):
        if isinstance(parent, list) and keys[depth:] == ("0",):
            parent.append(value)
        elif not isinstance(parent, dict):
            raise ValueError(f"{'.'.join(keys[:depth]) or 'the file'} is not an object")
        elif depth == len(keys) - 1:
            parent[key] = value
        else:
            parent = parent.setdefault(key, [] if keys[depth + 1] == "0" else {})
    return patched(text, root)


def remove(text: str, keys: tuple[str, ...], kept: int) -> str:
    """Take a member out, or a list's item by its value, with the parents that it leaves empty.

    The first `kept` keys stay.
    """
    from .json_layout import patched

    chain = [loads(text)]
    for key in keys[:-1]:
        chain.append(chain[-1].get(key) if isinstance(chain[-1], dict) else None)
    for depth, parent in reversed(list(enumerate(chain))):
        if not isinstance(parent, (dict, list)) or keys[depth] not in parent:
            break
        parent.pop(keys[depth] if isinstance(parent, dict) else parent.index(keys[depth]))
        if parent or depth <= kept:
            break
    return patched(text, chain[0])
