"""The days that notes name, each resolved against the day on which its note was written."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Sequence
from datetime import date

from ..core import clock
from ..core.entry import SOURCE, Entry
from ..core.source import Source
from ..core.text import sentences
from ..core.typed import NamedTuple
from ..core.workspace import Workspace
from ..formats import blocks, fences, markdown, windows
from ..language import dates, english_forms, folding, words
from ..language.dates import Mention, Period
from ..ledger.standing import Ledger
from . import tasks

# Against the tense of its sentence, a day without a year is taken only if it is this near.
# "Booked it for 20 March" looks far ahead, but "is on 20 March" does not look far back.
_AHEAD_OF_TENSE, _BEHIND_TENSE = 120, 21
_LONGEST = 4000
_OPENED, _CLOSED = ("Task added: ", "Task waiting: "), ("Task done: ", "Task dropped: ")
TASK_ECHOES = _OPENED + _CLOSED


class Named(NamedTuple):
    written: str
    first: str
    last: str
    is_explicit: bool  # a reader needs no help with it
    is_yearly: bool
    is_range: bool
    before: str  # the words of its sentence
    after: str


class Due(NamedTuple):
    day: str
    entry: Entry


def named(entry: Entry, today: str) -> list[Named]:
    """Return the dates in an entry. One with no date of its own cannot say "tomorrow"."""
    written_on = date.fromisoformat(entry.date or today)
    text = entry.text[:_LONGEST].rpartition(SOURCE)[0] or entry.text[:_LONGEST]
    text = _in_force(text)
    if text and entry.subject and entry.headings:
        text = f"{entry.headings[-1]}\n{text}"
    found = []
    for mention in dates.mentions(text, written_on, dates.NOTE):
        written = text[mention.start : mention.end]
        is_explicit = not mention.relative and any(map(str.isnumeric, written))
        if is_explicit or entry.date:
            before = sentences(text[max(mention.start - 200, 0) : mention.start + 1])[-1][:-1]
            first, last = _reading(mention, before, written_on.isoformat())
            after = sentences(text[mention.start :])[0]
            around = " ".join((*entry.headings[-1:], entry.columns, before, after))
            if not is_explicit:
                around = _said_to_be(before, after[len(written) :])
            is_yearly = first == last and bool(around) and _is_yearly(around)
            kind = is_explicit, is_yearly, mention.is_range
            found.append(Named(written, first, last, *kind, before, after[len(written) :]))
    return found


def passed(entry: Entry, today: str) -> str:
    """Return the last day that a note looked ahead to, if all of them are over."""
    if not "" < entry.date < today or entry.is_open_task:
        return ""
    found = named(entry, today)
    last = max((each.last for each in found), default="")
    return last if entry.date < last < today and not any(e.is_yearly for e in found) else ""


def ended(entry: Entry, today: str) -> str:
    """Return the last day of a note that held until then, if that day is over.

    Only its first sentence can end a note: "Allergic to nuts. On pills until Friday" still holds.
    """
    languages = words.possible(folding.fold(entry.text[:_LONGEST]))
    if not words.has_any(entry.text[:_LONGEST], words.field(languages, "until")):
        return ""
    last = passed(entry, today)
    for each in named(entry, today) if last else ():
        is_first = each.written in sentences(entry.text)[0] or entry.text.startswith(each.before)
        goes_on = words.has_any(each.after, words.field(languages, "then"))
        if each.last == last and is_first and is_led_by(each, "until") and not goes_on:
            return last
    return ""


def is_led_by(day: Named, field: str) -> bool:
    """Tell whether one of a table's words governs a date: "by the 3rd", "until Friday"."""
    languages = words.possible(folding.fold(day.before + day.written))
    cues, stop = words.field(languages, field), words.field(languages, "stop")
    if day.written[-1] > "\u3000":  # with no spaces, and in Japanese the word follows
        return day.before.endswith(tuple(cues)) or day.after.startswith(tuple(cues))
    before = reversed(folding.words(day.before)[-3:])
    return next((word for word in before if word in cues or word not in stop), "") in cues


def day_within(entry: Entry, periods: Sequence[Period], today: str) -> str:
    """Return the first day of some periods that an entry names. "Next week" names no one day."""
    # Only a plan can be dated in the future.
    days = [
        entry.date for first, last in periods if today < entry.date and first <= entry.date <= last
    ]
    for each in named(entry, today):
        for first, last in periods:
            if each.is_yearly:
                years = range(max(int(first[:4]), int(each.first[:4]) - 1), int(last[:4]) + 1)[:2]
                yearly = (f"{year}{each.first[4:]}" for year in years)
                days += [
                    d
                    for day in yearly
                    if first <= (d := clock.leading_day(day) or day[:8] + "28") <= last
                ]
            elif first <= each.first and each.last <= last:
                days.append(each.first)
            elif each.first <= last and first <= each.last:
                is_weekend = clock.days_between(each.first, each.last) == 1
                days += [max(each.first, first)] * (each.is_range or is_weekend)
    return min(days, default="")


def may_name_a_day(entry: Entry) -> bool:
    return dates.may_name_a_day(entry.text[:_LONGEST])


def due(
    ws: Workspace, sources: list[Source], periods: Sequence[Period], known: Ledger
) -> list[Due]:
    """Return the notes that name a day in some periods, the soonest first.

    The corrections that it comes across go into `known`.
    """
    found = []
    for source in (each for each in sources if not each.layer.conversation):
        for entry in _candidates(ws, source, periods, known):
            is_over = entry.text.startswith(("[x]", "[X]", "[-]", *_CLOSED))
            is_open = not is_over and blocks.START not in entry.marks and _in_force(entry.text)
            if is_open and (day := day_within(entry, periods, ws.today)):
                found.append(Due(day, entry))
    # Only its echo says when a task's "Friday" was written, but that outlives the task.
    if any(entry.text.startswith(_OPENED) for _, entry in found):
        gists = {tasks.wording(task) for task in tasks.open_in(ws, tasks.every_list(ws))}
        found = [d for d in found if not d.entry.text.startswith(_OPENED) or d.entry.gist in gists]
    return sorted(found, key=lambda each: (each.day, each.entry.order))


def _candidates(
    ws: Workspace, source: Source, periods: Sequence[Period], known: Ledger
) -> list[Entry]:
    from . import date_scan

    data = b"" if source.parse else windows.searchable(ws, source)
    known.note(source, data)
    if source.parse or source.date > ws.today:
        return markdown.read(ws, source)
    numbers = date_scan.lines(data, source.date, tuple(periods))
    if not numbers:
        return []
    lines = data.split(b"\n")
    # A heading speaks for all that is under it.
    has_heading = any(line[:1] == b"#" for n in numbers for line in lines[n : n + 1])
    return [
        entry
        for entries in windows.near(source, data, numbers)
        for entry in entries
        if has_heading
        or bisect_left(numbers, entry.line - 1) < bisect_left(numbers, entry.end_line)
    ]


def _in_force(text: str) -> str:
    """Leave out what is struck through, and fenced code and logs."""
    if "```" in text or "~~~" in text:
        lines = text.split("\n")
        text = "\n".join(lines[i] for i in fences.outside(lines))
    return re.sub(r"~~[^~]+~~", "", text).strip() if "~~" in text else text


def _said_to_be(before: str, after: str) -> str:
    """Return what a day is said to be: "today is Ivy's birthday", not "shopped today for it"."""
    if not after.startswith((" is ", " was ")) and not before.endswith((" is ", " was ", "s on ")):
        return ""
    found = re.search(r"(\w+) (?:is|was) (?:on )?$", before) or re.match(
        r" (?:is|was) ((?:(?:my|our) )?(?:\S+['’]s? )?(?:\d+\w\w |wedding )?\w+(?: \w+)?)", after
    )
    return found[1] if found else ""


def _reading(mention: Mention, before: str, day: str) -> Period:
    """Choose between the last such day and the next, by the tense of the words before it."""
    past = [each for each in mention.readings if each[1] <= day]
    coming = [each for each in mention.readings if each[1] > day]
    if not past or not coming:
        return min(mention.readings, key=lambda each: abs(clock.days_between(day, each[0])))
    last, following = max(past), min(coming)
    since, until = clock.days_between(last[1], day), clock.days_between(day, following[0])
    is_yearless = since + until > 60
    if _is_past(before):
        return following if is_yearless and until < _AHEAD_OF_TENSE else last
    return last if is_yearless and since < _BEHIND_TENSE else following


def _is_past(before: str) -> bool:
    """The nearest word that has a tense decides."""
    languages = words.detect(before) or words.possible(folding.fold(before))
    past, future = words.field(languages, "past"), words.field(languages, "future")
    for word in reversed(folding.words(before)):
        if word in future or word in past:
            return word in past
        if words.ENGLISH in languages[:1] and english_forms.is_past(word):
            return True
    return False


def _is_yearly(text: str) -> bool:
    """A birthday comes round each year. A birthday party does not."""
    folded = folding.fold(text)
    cues = "|".join(words.field(words.possible(folded), "yearly")).replace("_", " ")
    return bool(
        re.search(
            rf"(?<![a-z])(?:{cues})(?![a-z]| (?:party|dinner|lunch|cake|present|gift|drinks))",
            folded,
        )
    )
