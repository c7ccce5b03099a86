"""auto_log, log, decision and remember, and what every command that writes a note shares."""

from __future__ import annotations

import re

from ..core import redaction, walls
from ..core.entry import mark_name, place_marks
from ..core.errors import UsageError
from ..core.text import clip, count, tidy
from ..features import notes
from ..features.notes import Note, Saved
from ..formats import markdown
from ..hosts import projects
from ..layers import facts
from ..ledger.replacing import targets
from .call import Call, Result

_WORDS_CHARS = 500
_AGAIN = "send the same command again with --replaces PATH:LINE"


def auto_log(call: Call) -> Result:
    text, reply = call.note(0, 1), call.note(1, required=False)
    return _log(call, f"User: {text}\nAgent: {reply}" if reply else text)


def log(call: Call) -> Result:
    return _log(call, call.note(0))


def decision(call: Call) -> Result:
    saved = notes.decide(call.ws, call.caller, *_on_topic(call), call.has("keep"))
    return hinted(call, place(saved), saved)


def remember(call: Call) -> Result:
    saved = notes.remember(call.ws, call.caller, *_on_topic(call))
    return hinted(call, place(saved), saved)


def note(call: Call, text: str, entity: str = "") -> Note:
    """Gather a text and the options that go with it. A fact's `--replaces` is of its `entity`."""
    marks = markdown.mark("also", _words(call, "also"))
    marks += markdown.mark("when", _occasions(_words(call, "when")))
    is_told = call.has("everywhere") or call.has("private")
    reach = call.caller._replace(crosses=is_told)
    if entity:
        old = latest = facts.named(call.ws, entity, call.values("replaces"))
        if walls.visible(reach, old) != old:
            raise UsageError("that fact is behind a wall; change it from where it was written")
    else:
        old, latest = targets(call.ws, reach, call.values("replaces"))
    place, *others = {e.place for e in latest} if latest and not is_told else {call.place}
    if others:
        raise UsageError("those entries are in different places; correct each by itself")
    # A note that moves takes its occasions along, and with its words, all else that it had.
    for moved in (entry for entry in latest if entry.place != place):
        kept = notes.MOVING if moved.text.endswith(text) else ("when",)
        given = set(map(mark_name, marks))
        marks += tuple(m for m in moved.marks if mark_name(m) in kept and mark_name(m) not in given)
    return Note(text, marks + place_marks(place), old)


def replacing(call: Call, result: Result, saved: Saved) -> Result:
    """Add what a write replaced, and its place if that is not the caller's."""
    old, place = walls.visible(call.caller, saved.replaced), saved.entry.place
    lines = [f"Replaces {each.address}: {clip(each.statement, 200)}" for each in old]
    if hidden := len(saved.replaced) - len(old):
        lines.append(f"Replaces {count(hidden, 'entry', 'entries')} in another place.")
    for line in walls.visible(call.caller, saved.unpinned):
        lines.append(f"It takes the line of an earlier pin in the same words: {line.address}")
    if old and not call.caller.is_in(place):
        lines.append(f"Its place is {projects.label(call.ws, place)}.")
    data = result.data | {"replaced": [each.as_json() for each in old]}
    return Result("\n".join([result.text, *lines]), data)


def hinted(call: Call, result: Result, saved: Saved) -> Result:
    """Add what a note replaced, the earlier entries that it may outdate, and how to confirm."""
    result, alike = (
        replacing(call, result, saved),
        notes.resembles(call.ws, call.caller, saved.entry),
    )
    lines = [f"  {e.address} ({e.date or 'undated'}) {clip(e.statement, 160)}" for e in alike]
    if lines:
        advice = f"If one is no longer true, {_AGAIN}. If all still hold, do nothing."
        result.text = "\n".join([result.text, "Saved. It resembles:", *lines, advice])
    listed = [e.as_json() | {"text": clip(e.shown, 2000)} for e in alike]
    result.data = result.data | {"resembles": listed}
    return result


def place(saved: Saved) -> Result:
    return Result(saved.entry.address, {"path": saved.entry.path, "line": saved.entry.line})


def _on_topic(call: Call) -> tuple[str, Note]:
    """A topic such as `NAS password` labels its text."""
    topic, text = call.name(0), call.note(1)
    whole = call.masked(f"{topic} — {text}")
    return topic, note(call, whole.partition(f"{topic} — ")[2] or text)


def _log(call: Call, text: str) -> Result:
    saved = notes.log(call.ws, call.caller, note(call, text), call.has("pin"))
    return hinted(call, place(saved), saved)


def _words(call: Call, flag: str) -> str:
    said = " ".join(call.masked(tidy(words)) for words in call.values(flag))
    said = said.replace(redaction.MASK, "")
    if len(said) > _WORDS_CHARS:
        call.ws.notice(f"only the first {_WORDS_CHARS} characters of --{flag} were kept")
        said = said[:_WORDS_CHARS].rsplit(" ", 1)[0]
    return said


def _occasions(listed: str) -> str:
    """Between commas, several words are one occasion."""
    parts = re.split("[,;]", listed)
    return " ".join("-".join(part.split()) for part in parts) if parts[1:] else listed
