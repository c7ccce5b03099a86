"""auto_log, log, decision and remember."""

from __future__ import annotations

from ..core.errors import UsageError
from ..core.text import clip
from ..features import notes
from ..features.notes import Saved
from .call import Call, Result


def auto_log(call: Call) -> Result:
    text, reply = call.note(0, 1), call.note(1, required=False)
    if reply:
        text = f"User: {text}\nAgent: {reply}"
    if call.has("replaces"):
        return report(notes.correct(call.ws, text, *_place(call.option("replaces"))))
    return report(notes.log(call.ws, text))


def log(call: Call) -> Result:
    return report(notes.log(call.ws, call.note(0)))


def decision(call: Call) -> Result:
    from ..search import similar

    saved = notes.decide(call.ws, call.name(0), call.note(1), call.has("keep"))
    result = report(saved)
    if not (saved.replaced or call.has("keep")) and (
        alike := similar.earlier(call.ws, saved.entry)
    ):
        result.text += "\nIf this outdates one of these, use auto_log --replaces PATH:LINE:"
        result.text += "".join(f"\n  {note.place}: {clip(note.text, 120)}" for note in alike)
    return result


def remember(call: Call) -> Result:
    return report(notes.remember(call.ws, call.name(0), call.note(1)))


def report(saved: Saved) -> Result:
    """Say where a write went, and what it replaced."""
    entry, old = saved
    lines = [entry.place, *(f"Replaces {each.place}: {clip(each.text, 200)}" for each in old)]
    data = {"path": entry.path, "line": entry.line, "replaced": [each.as_json() for each in old]}
    return Result("\n".join(lines), data)


def _place(text: str) -> tuple[str, int]:
    path, _, lines = text.rpartition(":")
    line = lines.partition("-")[0]
    if not path or not line.isdecimal():
        raise UsageError("--replaces takes PATH:LINE, as memory_search prints it")
    return path, int(line[:9])
