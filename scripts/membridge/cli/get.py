"""get."""

from __future__ import annotations

import re

from ..core import walls
from ..core.errors import NoRecord, UsageError
from ..formats import visible
from ..layers import catalog
from .call import Call, Result

_CHARS = 8000


def get(call: Call) -> Result:
    place = re.fullmatch(r"(?s)(.*?)(?::(\d{1,9})(?:-(\d{1,9}))?)?", call.words[0])
    assert place
    source = catalog.locate(call.ws, place[1], call.caller.folder)
    lines = visible.lines(call.ws, call.caller, source)
    first = int(place[2] or 1)
    last = int(place[3] or place[2] or len(lines))
    if place[2] and not place[3] and (entry := catalog.entry_at(call.ws, source, first)):
        last = entry.end_line
    if not 1 <= first <= last:
        raise UsageError("lines count from 1, and a range runs upwards, as in PATH:10-20")
    if first > len(lines):
        raise NoRecord(f"{source.path} has only {len(lines)} lines")
    last = min(last, len(lines))
    if walls.hide_anything(call.caller) and not any(lines[first - 1 : last]):
        raise NoRecord("nothing there can be seen from here; --everywhere crosses the walls")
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
    data = {"path": source.path, "line": first, "end_line": end, "lines": len(lines)}
    data |= {"text": "\n".join(shown), "truncated": cut or end < last}
    return Result("\n".join([f"{source.path}:{first}-{end} of {len(lines)}", *numbered]), data)
