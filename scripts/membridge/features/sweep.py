"""Remove what a sync has brought back, and count what else has a phrase forgotten elsewhere.

Both go in steps, and the cache keeps how far they have come.
"""

from __future__ import annotations

import math
import time
from collections import Counter
from collections.abc import Iterator
from functools import partial

from ..core import jsonfile
from ..core.entry import Entry
from ..core.jsonfile import dig
from ..core.source import COPY, Source
from ..core.typed import Json
from ..core.workspace import Workspace
from ..formats import markdown, merge
from ..layers import catalog
from ..state import forgotten
from . import forget, holdings, removed
from .removed import Removed

_CLEAN = "sweep.json"
_STEP = 200


def run(ws: Workspace, seconds: float = math.inf) -> list[str]:
    """Return the files that were cleaned. With no time limit, every file is looked at again."""
    deadline, gone, names = time.monotonic() + seconds, Removed(ws), forgotten.names(ws)
    state = jsonfile.load_cache(ws.cache(_CLEAN))
    is_step = bool(names) and seconds < math.inf
    done = dig(state, "files", {}) if is_step and state.get("records") == names else {}
    cleaned, sources = [], holdings.ours(ws) if names else []
    originals = {holdings.flat(each.path): each for each in sources if each.layer is not COPY}
    for source in sources:
        if source.date and not gone.has(source.date):
            continue
        if done.get(source.path) == (version := holdings.version(source.file)):
            continue
        # An earlier version of a file is read as that file is.
        original = originals.get(holdings.flat(source.path)) if source.layer is COPY else None
        change, text = partial(_without, gone, original), ws.read(source.file)
        if change(source, text) != text:
            with ws.writing():
                forget.drop_traces(ws, [e for e in markdown.read(ws, source) if e in gone])
                forget.edit(ws, source, change)
            cleaned.append(source.path)
        done[source.path] = version
        if time.monotonic() > deadline:
            break
    if is_step:
        ws.writing()
        jsonfile.save_cache(ws.cache(_CLEAN), {"records": names, "files": done})
    _count(ws, deadline)
    return cleaned


def _without(gone: Removed, original: Source | None, source: Source, text: str) -> str | None:
    source = original or source
    is_json, sides = source.path.endswith(".json"), merge.sides(text)
    if sides[1:] and (is_json or source.layer.one_per_file):  # each side is a whole
        ours, theirs = (_without(gone, original, source, side) for side in sides)
        if [ours, theirs] == sides:
            return text
        return merge.conflict(ours, theirs) if ours and theirs else ours or theirs
    if source.layer.recaps:
        text = forget.erase(source, text, lambda x: gone.has(removed.extract_of(x))).text or ""
    parsed = holdings.entries(source, text)
    found = [e for e in parsed if e in gone or (original and gone.has(removed.key(e)))]
    return forget.without(source, text, parsed, found) if found else text


def _count(ws: Workspace, deadline: float) -> None:
    """Only hashing each run of words finds a phrase, so a step may end inside a file."""
    records = forgotten.untold(ws)
    names = [record["name"] for record in records]
    state: Json = jsonfile.load_cache(ws.cache(forgotten.COUNTS))
    state = state if state.get("records") == names else {}
    if not records or state.get("is_whole"):
        return
    reached = dig(state, "reached", {})  # how many of a file's entries, or -1 for all
    found: Counter[str] = Counter(dig(state, "found", {}))
    is_whole = True
    for entries in _steps(ws, reached):
        for entry in entries:
            holding = forgotten.with_phrase(records, entry.place, entry.statement)
            found.update(record["name"] for record in holding)
        if not (is_whole := time.monotonic() <= deadline):
            break
    state = {"records": names, "reached": reached, "found": found, "is_whole": is_whole}
    ws.writing()
    jsonfile.save_cache(ws.cache(forgotten.COUNTS), state)


def _steps(ws: Workspace, reached: dict[str, int]) -> Iterator[list[Entry]]:
    """Yield the entries that are not counted yet, each batch when `reached` stands after it."""
    gone = Removed(ws)
    for source in filter(holdings.is_ours, catalog.sources(ws)):
        if (first := reached.get(source.path, 0)) < 0:
            continue
        entries = [e for e in markdown.read(ws, source) if not (e.is_forgotten or e in gone)]
        for start in range(first, len(entries), _STEP):
            reached[source.path] = start + _STEP if start + _STEP < len(entries) else -1
            yield entries[start : start + _STEP]
