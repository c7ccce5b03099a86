"""auto_log, log, decision and remember, and what every command that writes a note shares."""

from __future__ import annotations

import re

from ..agenda import days
from ..agenda import due as agenda
from ..core import redaction, walls
from ..core.entry import Entry, carried, mark_name, place_marks
from ..core.errors import UsageError
from ..core.text import clip, count, tidy
from ..features import notes
from ..features.notes import Note, Saved
from ..formats import markdown
from ..hosts import projects
from ..language import dates
from ..layers import facts
from ..ledger.replacing import targets
from .call import Call, Result

_WORDS_CHARS = 500
_NEXT_DAYS = 5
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


def note(call: Call, text: str, entity: str = "", topic: str = "") -> Note:
    """Gather a text and the options that go with it. A fact's `--replaces` is of its `entity`."""
    marks = markdown.mark("also", _words(call, "also"))
    marks += markdown.mark("when", _occasions(_words(call, "when")))
    every, until = (
        call.values(flag)[-1] if call.has(flag) else None for flag in ("every", "until")
    )
    marks += days.marks(call.values("due"), every, until, call.ws.now.date())
    if any(map(dates.has_time, (*call.values("due"), until or ""))):
        call.ws.notice("--due and --until keep only the day; say the time in the text")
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
        given, is_same = set(map(mark_name, marks)), moved.text.endswith(text)
        kept = (mark for mark in carried(moved.marks) if is_same or mark.startswith("when:"))
        marks += tuple(mark for mark in kept if mark_name(mark) not in given)
    marks += place_marks(place)
    return Note(text, notes.resent(call.ws, f"{topic} — {text}" if topic else text, marks), old)


def replacing(call: Call, result: Result, saved: Saved) -> Result:
    """Add a write's days, what it replaced, and its place if that is not the caller's."""
    old, place = walls.visible(call.caller, saved.replaced), saved.entry.place
    lines = [f"Replaces {each.address}: {clip(each.statement, 200)}" for each in old]
    if hidden := len(saved.replaced) - len(old):
        lines.append(f"Replaces {count(hidden, 'entry', 'entries')} in another place.")
    for line in walls.visible(call.caller, saved.unpinned):
        lines.append(f"It takes the line of an earlier pin in the same words: {line.address}")
    if old and not call.caller.is_in(place):
        lines.append(f"Its place is {projects.label(call.ws, place)}.")
    due, understood = _days(saved.entry, call.ws.today)
    data = result.data | {"due": due, "replaced": [each.as_json() for each in old]}
    return Result("\n".join([result.text, *understood, *lines]), data)


def _days(note: Entry, today: str) -> tuple[list[str], list[str]]:
    """Return a note's next days, and the lines by which its writer can put them right."""
    series, terms = agenda.commitments(note, today), days.terms(note)
    due = days.falling(series, today, days.FOREVER, _NEXT_DAYS + 1)
    listed = ", ".join(map(days.with_weekday, due[:_NEXT_DAYS])) + ", …" * bool(due[_NEXT_DAYS:])
    lines = []
    if days.told(note):
        lines.append(f"Due: {listed or 'no day to come'} ({terms}).")
    elif due:
        lines.append(f"Due, by its text: {listed}. If that is wrong, send it again with --due DAY.")
    if (last := days.until(note)) and not days.told(note):
        lines.append(f"It ends after {days.with_weekday(last)}.")
    if all(each.first == each.last for each in series) and days.seems_to_repeat(note):
        lines.append(f"To make it repeat, send it again with --due DAY --every {days.STEPS}.")
    return due[:_NEXT_DAYS], lines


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
    return topic, note(call, whole.partition(f"{topic} — ")[2] or text, topic=topic)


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
