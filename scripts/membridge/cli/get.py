"""get."""

from __future__ import annotations

import re
from itertools import takewhile

from ..core import walls
from ..core.entry import Entry
from ..core.errors import NoRecord, UsageError
from ..core.redaction import mask
from ..core.source import Source
from ..core.text import count, indent
from ..formats import markdown, visible
from ..layers import catalog, conversations
from .call import Call, Result

_CHARS, _CONVERSATION_CHARS = 8000, 14_000
# How many entries come on each side of one that is asked for, unless they are longer than this.
_BESIDE, _BESIDE_CHARS = 3, 600
_WALLED = "nothing there can be seen from here; --everywhere crosses the walls"


def get(call: Call) -> Result:
    place = re.fullmatch(r"(?s)(.*?)(?::(\d{1,9})(?:-(\d{1,9}))?)?", call.words[0])
    assert place
    source = catalog.locate(call.ws, place[1], call.caller.folder)
    if call.has("conversation"):
        return _conversation(call, source, int(place[2] or 0))
    lines = visible.lines(call.ws, call.caller, source)
    first = int(place[2] or 1)
    last = int(place[3] or place[2] or len(lines))
    entries = markdown.read(call.ws, source) if place[2] and not place[3] else []
    if entry := next((each for each in entries if each.line <= first <= each.end_line), None):
        last = entry.end_line
    if not 1 <= first <= last:
        raise UsageError("lines count from 1, and a range runs upwards, as in PATH:10-20")
    if first > len(lines):
        raise NoRecord(f"{source.path} has only {len(lines)} lines")
    last = min(last, len(lines))
    if walls.hide_anything(call.caller) and not any(lines[first - 1 : last]):
        raise NoRecord(_WALLED)
    shown: list[str] = []
    size = 0
    for line in lines[first - 1 : last]:
        size += len(line) + 7
        if shown and size > _CHARS:
            break
        shown.append(line[:_CHARS])
    end = first + len(shown) - 1
    numbered = [f"{n}: {line}".rstrip() for n, line in enumerate(shown, first)]
    cut = len(lines[first - 1]) > _CHARS
    if cut:
        numbered.append(f"Line {first} is cut at {_CHARS:,} characters; the rest is in the file.")
    if end < last:
        numbered.append(f"More: mem-bridge get {source.path}:{end + 1}-{last}")
    elif (
        entry and not source.parse and (above := [*entry.headings, *filter(None, [entry.lead_in])])
    ):
        beside = [n for n in _beside(entry, entries) if lines[n - 1]]
        before = [f"{n}- {lines[n - 1]}" for n in beside if n < first]
        after = [f"{n}- {lines[n - 1]}" for n in beside if n > last]
        numbered = [f"Under: {' / '.join(above)}", *before, *numbered, *after]
    data = {"path": source.path, "line": first, "end_line": end, "lines": len(lines)}
    data |= {"text": "\n".join(shown), "truncated": cut or end < last}
    return Result("\n".join([f"{source.path}:{first}-{end} of {len(lines)}", *numbered]), data)


def _beside(entry: Entry, entries: list[Entry]) -> list[int]:
    """Return the lines of an entry's neighbours in its section."""
    i = entries.index(entry)
    return [
        number
        for each in entries[max(i - _BESIDE, 0) : i + _BESIDE + 1]
        if each.headings == entry.headings and len(each.text) <= _BESIDE_CHARS
        for number in range(each.line, each.end_line + 1)
    ]


def _conversation(call: Call, source: Source, line: int) -> Result:
    turn = catalog.entry_at(call.ws, source, line) if source.layer.conversation else None
    if not turn:
        raise UsageError("--conversation takes the PATH:LINE of a turn in memory-transcripts/")
    turns = conversations.around(call.ws, call.caller, turn)
    if not turns:
        raise NoRecord(_WALLED)
    blocks = list(map(_block, turns))
    start, end = _window(blocks, turns.index(turn))
    shown = []
    for i in range(start, end):
        if i == start or turns[i].date != turns[i - 1].date:
            shown.append(f"# {turns[i].date}")
        shown.append(blocks[i])
    # Name the farthest turns whose own parts leave no gap beside this one.
    if start:
        near = takewhile(lambda i: _window(blocks, i)[1] >= start, reversed(range(start)))
        shown.insert(0, _more(start, "earlier", turns[min(near)]))
    if rest := len(turns) - end:
        near = takewhile(lambda i: _window(blocks, i)[0] <= end, range(end, len(turns)))
        shown.append(_more(rest, "later", turns[max(near)]))
    title = f"Conversation of {turns[0].when} to {turns[-1].when}, {count(len(turns), 'turn')}"
    is_cut = bool(start or rest) or any(len(each.text) > _CHARS for each in turns)
    data = turn.as_json() | {"lines": call.ws.read(source.file).count("\n"), "truncated": is_cut}
    return Result("\n".join([title, *shown]), data | {"text": "\n".join(shown)})


def _block(turn: Entry) -> str:
    text = mask(turn.text)
    if len(text) > _CHARS:
        text = f"{text[:_CHARS]}… (all of it: mem-bridge get {turn.address})"
    return f"{turn.time} {indent(text)}"


def _window(blocks: list[str], at: int) -> tuple[int, int]:
    """Grow a range on both sides of a turn, for as long as it fits."""
    start, end, room = at, at + 1, _CONVERSATION_CHARS - len(blocks[at])
    while True:
        before = start, end
        if end < len(blocks) and len(blocks[end]) < room:
            end, room = end + 1, room - len(blocks[end]) - 1
        if start and len(blocks[start - 1]) < room:
            start, room = start - 1, room - len(blocks[start - 1]) - 1
        if (start, end) == before:
            return start, end


def _more(number: int, side: str, turn: Entry) -> str:
    return f"{count(number, f'{side} turn')}: mem-bridge get {turn.address} --conversation"
