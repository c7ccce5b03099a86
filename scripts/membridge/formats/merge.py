"""The versions of a file that two machines changed, and their union."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Callable
from functools import partial

from ..core.text import newline
from ..core.typed import Json, NamedTuple
from . import fences

_OURS, _BASE, _THEIRS, _END = "<" * 7, "|" * 7, "=" * 7, ">" * 7


class _Block(NamedTuple):
    """A line with its marks and what is indented under it, or fenced code."""

    heading: str  # under another one, the same words say something else
    text: str
    nth: int  # among those that are the same


def sides(text: str) -> list[str]:
    """Return the two texts that git's conflict markers stand for, or the one that has none."""
    if _OURS not in text:
        return [text]
    lines = text.split("\n")
    prose = set(fences.outside(lines))  # in code, markers are an example
    found: dict[str, list[str]] = {_OURS: [], _BASE: [], _THEIRS: []}
    part = _END
    for i, line in enumerate(lines):
        marker = line.rstrip("\r").partition(" ")[0]
        expected = {_END: [_OURS] * (i in prose), _OURS: [_BASE, _THEIRS], _BASE: [_THEIRS]}
        if marker in expected.get(part, [_END]) and not _is_underline(lines, i):
            part = marker
        else:
            for side in (_OURS, _THEIRS) if part == _END else (part,):
                found[side].append(line)
    ours, theirs = ("\n".join(found[side]) for side in (_OURS, _THEIRS))
    return [text] if part != _END or ours == theirs == text else [ours, theirs]


def conflict(ours: str, theirs: str) -> str:
    """Return a text that has two whole texts as its `sides`."""
    return f"{_OURS} ours\n{ours.rstrip()}\n{_THEIRS}\n{theirs.rstrip()}\n{_END} theirs\n"


def readings(text: str) -> list[Json]:
    """Return valid JSON's value, and one more for each time that an object repeats a key."""
    most = 1

    def pick(nth: int, pairs: list[tuple[str, Json]]) -> Json:
        nonlocal most
        values: dict[str, list[Json]] = {}
        for key, value in pairs:
            values.setdefault(key, []).append(value)
        most = max([most, *map(len, values.values())])
        return {key: each[min(nth, len(each) - 1)] for key, each in values.items()}

    found: list[Json] = []
    while len(found) < most:
        found.append(json.loads(text, object_pairs_hook=partial(pick, len(found))))
    return found


def texts(ours: str, theirs: str) -> str:
    """Add to our Markdown each block that only theirs has, after our own additions there."""
    mine, other = _blocks(ours), _blocks(theirs)
    places, shared = {block: i for i, block in enumerate(mine)}, set(other)
    added: dict[int, list[str]] = {}
    at, gap = 0, ""
    for block in other:
        if block in places:
            at, gap = places[block] + 1, "" if block.text.strip() else block.text
            continue
        start, is_heading = at, block.text.startswith("#")
        while at < len(mine) and mine[at] not in shared:
            if not is_heading and mine[at].heading != block.heading:
                break
            at += 1
        added.setdefault(at, []).append(gap * (at > start) + block.text)
        gap = ""
    found = ("".join(added.get(i, [])) + block.text for i, block in enumerate(mine))
    return "".join([*found, *added.get(len(mine), [])]).replace("\n", newline(ours or theirs))


def values(ours: Json, theirs: Json, name: Callable[[Json], str]) -> Json:
    """Join JSON values. List items with one `name` are one, and where two differ ours counts."""
    if isinstance(ours, dict) and isinstance(theirs, dict):
        return ours | {key: values(ours.get(key), value, name) for key, value in theirs.items()}
    if isinstance(ours, list) and isinstance(theirs, list):
        joined, places = list(ours), {name(item): i for i, item in enumerate(ours)}
        for item in theirs:
            if (i := places.pop(name(item), None)) is None:
                joined.append(item)
            else:
                joined[i] = values(joined[i], item, name)
        return joined
    return theirs if ours is None or ours == "" else ours


def _blocks(text: str) -> list[_Block]:
    lines = text.replace("\r\n", "\n").removesuffix("\n").split("\n") if text else []
    found, heading, i = [], "", 0
    seen: Counter[tuple[str, str]] = Counter()
    while i < len(lines):
        end = fences.end(lines, i) if fences.opening(lines[i]) else i + 1
        for j in range(end, len(lines) if lines[i] else 0):
            if re.match(r"[ \t]|<!-- \w+:\S.* -->$", lines[j]):
                end = j + 1
            elif lines[j]:
                break
        heading = lines[i] if lines[i].startswith("##") else heading
        said = heading, "\n".join(lines[i:end]) + "\n"
        seen[said] += 1
        found.append(_Block(*said, seen[said]))
        i = end
    return found


def _is_underline(lines: list[str], i: int) -> bool:
    """A row of `=` under plain words makes a heading, if another row can part the two sides."""
    if not (lines[i].startswith(_THEIRS) and lines[i - 1][:1].isalnum()):
        return False
    following = (line.rstrip("\r").partition(" ")[0] for line in lines[i + 1 :])
    return next((marker for marker in following if marker in (_THEIRS, _END)), "") == _THEIRS
