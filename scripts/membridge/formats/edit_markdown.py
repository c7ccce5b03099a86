"""Edits to Markdown that people keep: a section, our own block, a board, two machines' versions."""

from __future__ import annotations

import json
import os
import re
from collections import Counter
from collections.abc import Callable
from functools import partial

from ..core import Json, NamedTuple, files
from ..core.entry import Entry, Source
from ..core.errors import Fault
from ..core.text import gap, newline, one_line
from . import markdown

BEGIN, END = "<!-- mem-bridge:begin -->", "<!-- mem-bridge:end -->"
OPEN = ("in_progress", "pending")
UNTICKED, TICKED = "[ ] ", ("[x]", "[X]", "[-]")

_OURS, _BASE, _THEIRS, _END = "<" * 7, "|" * 7, "=" * 7, ">" * 7


def add_item(
    text: str, is_section: Callable[[str], bool], title: str, item: str, top: bool = False
) -> str:
    """Put an item into the first section whose heading fits, or into a new one called `title`."""
    lines = text.split("\n")
    headings = {i: h for i in markdown.outside_fences(lines) if (h := markdown.heading(lines[i]))}
    fitting = [(level == 1, i) for i, (level, name) in headings.items() if is_section(name)]
    if not fitting:
        return text + f"{gap(text)}## {title}\n{item}".replace("\n", newline(text))
    start = min(fitting)[1]  # the file's title is the last resort
    end = next((i for i in headings if i > start), len(lines))
    end = next((i for i in range(start + 2, end) if lines[i].rstrip() == "---"), end)
    # An indented comment is part of the item above it.
    section = enumerate(lines[start + 1 : end], start + 1)
    said = [i for i, line in section if not markdown.is_filler(line) or line.startswith("  <!--")]
    if said:
        position = said[0] if top else said[-1] + 1
    else:
        below = range(start + 1, end)
        position = next((i for i in below if not lines[i].lstrip().startswith("<!--")), end)
    at = sum(len(line) + 1 for line in lines[:position])  # past the end, if no break ends the text
    return text[:at] + ("\n" * (at > len(text)) + item).replace("\n", newline(text)) + text[at:]


def remove_items(text: str, entries: list[Entry]) -> str:
    doomed = {n for entry in entries for n in range(entry.line, entry.end_line + 1)}
    lines = enumerate(re.findall(r".*\n?", text), 1)
    return "".join(line for number, line in lines if number not in doomed)


def block_span(text: str) -> tuple[int, int]:
    """Return the block's offsets, or two zeros."""
    end = text.find(END)
    start = text.rfind(BEGIN, 0, max(end, 0))
    return (start, end + len(END)) if start >= 0 else (0, 0)


def put_block(path: str, body: str) -> bool:
    """Add the block or renew it. Return whether the file changed."""

    def change(text: str) -> str:
        ending = newline(text)
        block = f"{BEGIN}\n{body}{END}".replace("\n", ending)
        start, end = block_span(text)
        if end:
            return text[:start] + block + text[end:]
        if BEGIN in text:
            raise Fault(f"{path} has {BEGIN} without {END}; mend it and run setup again")
        return text + ending * bool(text) + block + ending

    return files.rewrite(path, change)


def remove_block(path: str, keep_empty: bool = False) -> None:
    """Take the block out, and the file too if that was all it held."""

    def change(text: str) -> str:
        start, end = block_span(text)
        if not end:
            return text
        ending = newline(text)
        before, after = text[:start].removesuffix(ending), text[end:].removeprefix(ending)
        return before + ending * bool(before and after and not before.endswith("\n")) + after

    is_emptied = files.rewrite(path, change) and not files.read_text(path)
    if is_emptied and not (keep_empty or os.path.islink(path)):
        files.remove(path)


class Column(NamedTuple):
    title: str  # the heading to create
    known: str  # the pattern by which an existing heading is known


class Board:
    def __init__(self, source: Source, layout: dict[str, Column], text: str) -> None:
        self.source, self.layout, self.text = source, layout, text

    def entries(self) -> list[Entry]:
        """An item is the same one in whichever state it is, so a state is not its subject."""
        found = markdown.parse(self.source, self.text)
        lines = self.text.split("\n")
        for entry in found:
            if self._column(entry):
                entry.subject = self.source.name
            if markdown.is_item(lines[entry.line - 1]):
                entry.state = self.state(entry)
        return found

    def items(self, *states: str) -> list[Entry]:
        return [entry for entry in self.entries() if entry.state in states]

    def state(self, entry: Entry) -> str:
        """An open box is a task wherever it stands, unless its heading says otherwise."""
        if entry.text.startswith(TICKED):
            return "done"
        return self._column(entry) or ("in_progress" if entry.text.startswith(UNTICKED) else "")

    def add(self, state: str, text: str, marks: tuple[str, ...] = (), top: bool = False) -> None:
        title, item = self.layout[state].title, markdown.item(text, "", marks)
        self.text = add_item(self.text, lambda name: self._named(name) == state, title, item, top)

    def remove(self, entries: list[Entry]) -> None:
        self.text = remove_items(self.text, entries)

    def _column(self, entry: Entry) -> str:
        """The nearest heading that names a state decides."""
        return next(filter(None, map(self._named, reversed(entry.headings))), "")

    def _named(self, heading: str) -> str:
        patterns = ((state, rf"(?i)\W*(?:{known})\b") for state, (_, known) in self.layout.items())
        title = one_line(heading)
        return next((state for state, pattern in patterns if re.match(pattern, title)), "")


class Checklist(Board):
    """A list that a person keeps in their own way. Only its boxes are tasks, nested ones too."""

    def entries(self) -> list[Entry]:
        unnested = re.sub(r"(?m)^[ \t]+(?=[-*+] \[[ xX-]\] )", "", self.text)
        found = markdown.parse(self.source, unnested)
        for entry in found:
            if entry.text.startswith((UNTICKED, *TICKED)):
                entry.state = self.state(entry)
        return found

    def tick(self, entry: Entry, box: str) -> None:
        lines = self.text.split("\n")
        lines[entry.line - 1] = lines[entry.line - 1].replace(entry.text[:3], box, 1)
        self.text = "\n".join(lines)


def sides(text: str) -> list[str]:
    """Return the two texts that git's conflict markers stand for, or the one that has none."""
    if _OURS not in text:
        return [text]
    lines = text.split("\n")
    prose = set(markdown.outside_fences(lines))  # in code, markers are an example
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


def merged_texts(ours: str, theirs: str) -> str:
    """Add to our Markdown each block that only theirs has, after our own additions there."""
    mine, other = _blocks(ours), _blocks(theirs)
    indexes, shared = {block: i for i, block in enumerate(mine)}, set(other)
    added: dict[int, list[str]] = {}
    at, gap = 0, ""
    for block in other:
        if block in indexes:
            at, gap = indexes[block] + 1, "" if block.text.strip() else block.text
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


def merged_values(ours: Json, theirs: Json, name: Callable[[Json], str]) -> Json:
    """Join JSON values. List items with one `name` are one, and where two differ ours counts."""
    if isinstance(ours, dict) and isinstance(theirs, dict):
        return ours | {
            key: merged_values(ours.get(key), value, name) for key, value in theirs.items()
        }
    if isinstance(ours, list) and isinstance(theirs, list):
        joined, indexes = list(ours), {name(item): i for i, item in enumerate(ours)}
        for item in theirs:
            if (i := indexes.pop(name(item), None)) is None:
                joined.append(item)
            else:
                joined[i] = merged_values(joined[i], item, name)
        return joined
    return theirs if ours is None or ours == "" else ours


class _Block(NamedTuple):
    """A line with its marks and what is indented under it, or fenced code."""

    heading: str  # under another one, the same words say something else
    text: str
    nth: int  # among those that are the same


def _blocks(text: str) -> list[_Block]:
    lines = text.replace("\r\n", "\n").removesuffix("\n").split("\n") if text else []
    found, heading, i = [], "", 0
    seen: Counter[tuple[str, str]] = Counter()
    while i < len(lines):
        end = markdown.fence_end(lines, i) if markdown.fence_opening(lines[i]) else i + 1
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
