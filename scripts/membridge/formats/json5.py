"""JSON5, the syntax of the host's config."""

from __future__ import annotations

import json
import re

from ..core import limits
from ..core.hints import Json

_TOKEN = r"""(?s)\s+|//[^\n]*|/\*.*?\*/|("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[][{}:,]|[\w$.+-]+)"""
_ESCAPES = dict(zip("bfnrtv0", "\b\f\n\r\t\v\0")) | {"\n": "", "\r\n": ""}
_CONSTANTS = {"true": True, "false": False, "null": None}

Token = tuple[str, int]
Keys = tuple[str, ...]


def loads(text: str) -> Json:
    """Raise ValueError, naming the place, if the text is not JSON5."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return _document(text, {})


def insert(text: str, keys: Keys, value: Json) -> tuple[str, str]:
    """Add a missing member, leaving all else as it is. Return the text and what was added."""
    openings: dict[Keys, int] = {}
    parent = _document(text, openings)
    depth = max(n for n in range(len(keys)) if keys[:n] in openings)
    for key in keys[:depth]:
        parent = parent[key]
    for key in reversed(keys[depth + 1 :]):
        value = {key: value}
    member = f"{json.dumps(keys[depth])}: {json.dumps(value)}{',' if parent else ''}"
    added = "\n" + "  " * (depth + 1) + member
    position = openings[keys[:depth]] + 1
    return text[:position] + added + text[position:], added


def _document(text: str, openings: dict[Keys, int]) -> Json:
    tokens = _tokens(text)
    value = _value(tokens, (), openings)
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


def _value(tokens: list[Token], keys: Keys, openings: dict[Keys, int]) -> Json:
    token = tokens.pop()
    if len(keys) > limits.JSON_DEPTH:
        raise ValueError(f"nested deeper than {limits.JSON_DEPTH} levels")
    if token[0] not in ("{", "["):
        return _scalar(token)
    closing = "}" if token[0] == "{" else "]"
    if closing == "}":
        openings[keys] = token[1]
    members: dict[str, Json] = {}
    while tokens[-1][0] != closing:
        key = _key(tokens) if closing == "}" else str(len(members))
        members[key] = _value(tokens, (*keys, key), openings)
        if tokens[-1][0] == ",":
            tokens.pop()
        elif tokens[-1][0] != closing:
            raise _unexpected(tokens[-1])
    tokens.pop()
    return members if closing == "}" else list(members.values())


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
