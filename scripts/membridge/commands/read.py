"""The commands that look things up: memory_search, get and recall."""

from __future__ import annotations

import os
import re
from itertools import accumulate, takewhile

from ..core import walls
from ..core.entry import Entry, Source
from ..core.errors import NoRecord, UsageError
from ..core.masking import mask
from ..core.text import count, ends, indent
from ..core.walls import Caller
from ..core.workspace import Workspace
from ..features.recall import capture_latest, for_message, quoted, reminder
from ..formats import markdown, passages
from ..formats.passages import Row
from ..language import dates
from ..memory import catalog
from ..memory.turns import around, reply_to
from ..search import find, show
from ..search.query import Query, parse
from ..search.rank import Results, Scope
from .main import Call, Result, number

_LIMIT, _LISTING_LIMIT, _TIMELINE_LIMIT = 8, 20, 50
_EARLIEST, _LATEST = "0001-01-01", "9999-12-31"

_CHARS, _CONVERSATION_CHARS, _REPLY_CHARS = 8000, 14_000, 480
# How many entries come on each side of one that is asked for, unless they are longer than this.
_BESIDE, _BESIDE_CHARS = 3, 600
_WALLED = "nothing there can be seen from here; it may be"


def memory_search(call: Call) -> Result:
    ws, text, periods = call.ws, call.text(0), _periods(call)
    if not text and not periods:
        raise UsageError("give words to look for, or a day such as --on yesterday")
    query = parse(text, ws.now.date(), " ".join(call.values("also")) if text else "")
    timeline, by = call.has("timeline"), call.option("by")
    usual = _TIMELINE_LIMIT if timeline else _LISTING_LIMIT if query.is_bare or not text else _LIMIT
    limit = number(call.option("limit"), "--limit", usual, most=1000)
    layers = [catalog.layer(name) for each in call.values("layer") for name in each.split(",")]
    if call.has("by") and by not in ("user", "agent"):
        raise UsageError("--by takes user or agent")
    scope = Scope(limit, periods, layers, call.has("history"), timeline, call.has("semantic"), by)
    context = number(call.option("context"), "--context", 0, least=0, most=50)
    results = look_up(ws, call.caller, query, scope)
    code = int(not results.hits)
    if call.has("json"):
        return Result("", show.as_json(ws, call.caller, results, context), code)
    return Result(show.as_text(ws, call.caller, results, context, timeline), {}, code)


def get(call: Call) -> Result:
    address = re.fullmatch(r"(?s)(.*?)(?::(\d{1,9})(?:-(\d{1,9}))?)?", call.words[0])
    assert address
    source = catalog.locate(call.ws, address[1], call.caller.folder)
    if call.has("conversation"):
        return _conversation(call, source, int(address[2] or 0))
    lines = passages.visible_lines(call.ws, call.caller, source)
    first = int(address[2] or 1)
    last = int(address[3] or address[2] or len(lines))
    entries = markdown.read(call.ws, source) if address[2] and not address[3] else []
    if entry := next((each for each in entries if each.line <= first <= each.end_line), None):
        last = entry.end_line
    if not 1 <= first <= last:
        raise UsageError("lines count from 1, and a range runs upwards, as in PATH:10-20")
    if first > len(lines):
        raise NoRecord(f"{source.path} has only {len(lines)} lines")
    last = min(last, len(lines))
    if walls.hide_anything(call.caller) and not any(lines[first - 1 : last]):
        raise NoRecord(walls.elsewhere(call.caller, _WALLED))
    wanted = lines[first - 1 : last]
    fitting = sum(size <= _CHARS for size in accumulate(len(line) + 7 for line in wanted))
    shown = [line[:_CHARS] for line in wanted[: max(fitting, 1)]]
    end = first + len(shown) - 1
    numbered = [f"{n}: {line}".rstrip() for n, line in enumerate(shown, first)]
    cut = len(lines[first - 1]) > _CHARS
    if cut:
        numbered.append(f"Line {first} is cut at {_CHARS:,} characters; the rest is in the file.")
    if end < last:
        numbered.append(f"More: mem-bridge get {source.path}:{end + 1}-{last}")
    elif entry and not source.parse and (entry.headings or entry.lead_in):
        above = [*entry.headings, *filter(None, [entry.lead_in])]
        beside = [n for n in _beside(entry, entries) if lines[n - 1]]
        before = [f"{n}- {lines[n - 1]}" for n in beside if n < first]
        after = [f"{n}- {lines[n - 1]}" for n in beside if n > last]
        numbered = [f"Under: {' / '.join(above)}", *before, *numbered, *after]
    data = {"path": source.path, "line": first, "end_line": end, "lines": len(lines)}
    data |= {"text": "\n".join(shown), "truncated": cut or end < last}
    return Result("\n".join([f"{source.path}:{first}-{end} of {len(lines)}", *numbered]), data)


def recall(call: Call) -> Result:
    ws, caller = call.ws, call.caller
    _require_workspace(ws)
    message = call.text(0)
    results = for_message(ws, caller, message, catch_up=True)
    code = int(not results.hits)
    if not call.has("json"):
        return Result(quoted(ws, caller, results) if results.hits else "NONE", {}, code)
    hits = [show.hit_json(ws, caller, results.query, hit) for hit in results.hits]
    for data, entry in zip(hits, (hit.entry for hit in results.hits)):
        if entry.layer.conversation:
            reply = reply_to(entry, around(ws, caller, entry))
            data["reply"] = reply and ends(reply.text, _REPLY_CHARS)
    asked = reminder(ws, caller, message) or None
    return Result("", {"status": results.status, "hits": hits, "reminder": asked}, code)


def look_up(ws: Workspace, caller: Caller, query: Query, scope: Scope) -> Results:
    """Search. On a miss, see whether the answer was said but has not been captured yet."""
    _require_workspace(ws)
    results = find.search(ws, caller, query, scope)
    if results.status != "found" and capture_latest(ws):
        results = find.search(ws, caller, query, scope)
    if scope.semantic and not ws.embedding_url:
        ws.notice("keywords only: no embedding server is set (EMBEDDING_URL)")
    if not results.is_listing and not scope.timeline:
        find.record_use(ws, results.query, results.hits)
    return results


def _periods(call: Call) -> list[dates.Period]:
    today = call.ws.now.date()
    day = call.option("on") if call.has("on") else "today" if call.has("today") else None
    if day is None and not call.has("since") and not call.has("until"):
        return []
    first = dates.span(call.option("since"), today)[0] if call.has("since") else _EARLIEST
    ends = dates.periods(call.option("until"), today) if call.has("until") else [("", _LATEST)]
    # "--since today --until friday" means the coming one.
    last = next((end for _, end in ends if end >= first), ends[0][1])
    days = [(_EARLIEST, _LATEST)] if day is None else dates.periods(day, today)
    periods = [(max(first, a), min(last, b)) for a, b in days]
    if all(a > b for a, b in periods):
        raise UsageError(f"the period starts on {periods[0][0]}, after it ends on {periods[0][1]}")
    return [(a, b) for a, b in periods if a <= b]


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
    said = markdown.read(call.ws, source) if source.layer.conversation else []
    turn = next((each for each in said if each.line <= line <= each.end_line), None)
    if not turn:
        raise UsageError("--conversation takes the PATH:LINE of a turn in memory-transcripts/")
    turns = around(call.ws, call.caller, turn)
    if not turns:
        raise NoRecord(walls.elsewhere(call.caller, _WALLED))
    blocks = list(map(_block, turns))
    start, end = _window(blocks, turns.index(turn))
    shown = []
    for i in range(start, end):
        if i == start or turns[i].date != turns[i - 1].date:
            shown.append(f"# {turns[i].date}")
        shown.append(blocks[i].text)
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


def _block(turn: Entry) -> Row:
    text = mask(turn.text)
    if len(text) > _CHARS:
        text = f"{text[:_CHARS]}… (all of it: mem-bridge get {turn.address})"
    return Row(turn, turn.line, f"{turn.time} {indent(text)}")


def _window(blocks: list[Row], at: int) -> tuple[int, int]:
    """Return the range on both sides of a turn that fits."""
    near = [at, *passages.nearest(blocks, at, _CONVERSATION_CHARS - len(blocks[at].text))]
    return min(near), max(near) + 1


def _more(number: int, side: str, turn: Entry) -> str:
    return f"{count(number, f'{side} turn')}: mem-bridge get {turn.address} --conversation"


def _require_workspace(ws: Workspace) -> None:
    if not os.path.isdir(ws.root):
        raise UsageError(f"no workspace at {ws.root}; give --workspace, or run mem-bridge setup")
