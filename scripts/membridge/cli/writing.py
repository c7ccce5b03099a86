"""auto_log and log. They run on every turn, so they import little."""

from __future__ import annotations

from ..core.entry import Entry
from ..core.errors import UsageError
from ..core.text import clip
from ..layers import daily
from .call import Call, Result


def auto_log(call: Call) -> Result:
    text, reply = call.note(0, 1), call.note(1, required=False)
    if reply:
        text = f"User: {text}\nAgent: {reply}"
    if call.has("replaces"):
        return _correct(call, text)
    return saved(daily.log(call.ws, text))


def log(call: Call) -> Result:
    return saved(daily.log(call.ws, call.note(0)))


def saved(entry: Entry, replaced: list[Entry] | None = None) -> Result:
    """Say where a write went, and what it replaced."""
    old = replaced or []
    lines = [entry.place, *(f"Replaces {each.place}: {clip(each.text, 200)}" for each in old)]
    data = {"path": entry.path, "line": entry.line, "replaced": [each.as_json() for each in old]}
    return Result("\n".join(lines), data)


def _correct(call: Call, text: str) -> Result:
    from ..layers import catalog, facts
    from ..search import corrections

    path, _, lines = call.option("replaces").rpartition(":")
    line = lines.partition("-")[0]
    if not path or not line.isdecimal():
        raise UsageError("--replaces takes PATH:LINE, as memory_search prints it")
    ws = call.ws
    with ws.writing():
        old = catalog.entry_at(ws, catalog.locate(ws, path), int(line[:9]))
        if old is None or not old.layer.searched:
            raise UsageError(
                f"no entry to replace at {path}:{line}; use a place from memory_search"
            )
        # Correcting what was already corrected must also retire that correction.
        replaced = [old, *(corrections.since(ws, old.date).chain([old]) or [])[-1:]]
        entry = daily.log(ws, text, daily.replacing(replaced))
        for fact in (each for each in replaced if each.marked("id")):
            facts.retire(ws, fact)
    if old.layer.in_view:
        ws.notice(f"the host still loads {old.place} on every turn; edit that line too")
    return saved(entry, replaced)
