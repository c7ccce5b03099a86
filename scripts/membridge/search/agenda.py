"""The days that notes name, each resolved against the day on which its note was written."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Sequence
from datetime import date

from ..core import clock
from ..core.entry import SOURCE, Entry
from ..core.hints import NamedTuple
from ..core.source import Source
from ..core.text import sentences
from ..core.workspace import Workspace
from ..formats import blocks, markdown
from ..language import dates, english_forms, folding, words
from ..language.dates import Mention, Period
from . import passages, scan
from .corrections import Corrections

# Against the tense of its sentence, a day without a year is taken only if it is this near.
# "Booked it for 20 March" looks far ahead, but "is on 20 March" does not look far back.
_AHEAD_OF_TENSE, _BEHIND_TENSE = 120, 21
_LONGEST = 4000


class Named(NamedTuple):
    written: str
    first: str
    last: str
    is_explicit: bool  # a reader needs no help with it
    is_yearly: bool


class Due(NamedTuple):
    day: str
    entry: Entry


def named(entry: Entry, today: str) -> list[Named]:
    """Return the dates in an entry. One with no date of its own cannot say "tomorrow"."""
    written_on = date.fromisoformat(entry.date or today)
    text = entry.text[:_LONGEST].rpartition(SOURCE)[0] or entry.text[:_LONGEST]
    if entry.subject and entry.headings:
        text = f"{entry.headings[-1]}\n{text}"
    found = []
    for mention in dates.mentions(text, written_on, dates.NOTE):
        written = text[mention.start : mention.end]
        is_explicit = not mention.relative and any(map(str.isdigit, written))
        if is_explicit or entry.date:
            before = sentences(text[max(mention.start - 200, 0) : mention.start + 1])[-1][:-1]
            first, last = _reading(mention, before, written_on.isoformat())
            after = sentences(text[mention.start :])[0]
            around = " ".join((*entry.headings[-1:], entry.columns, before, after))
            is_yearly = is_explicit and first == last and _is_yearly(around)
            found.append(Named(written, first, last, is_explicit, is_yearly))
    return found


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
            elif (
                clock.days_between(each.first, each.last) == 1
                and each.first <= last
                and first <= each.last
            ):
                days.append(max(each.first, first))  # a weekend
    return min(days, default="")


def may_name_a_day(entry: Entry) -> bool:
    return dates.may_name_a_day(entry.text[:_LONGEST])


def due(
    ws: Workspace, sources: list[Source], periods: Sequence[Period], known: Corrections
) -> list[Due]:
    """Return the notes that name a day in some periods, the soonest first.

    The corrections that it comes across go into `known`.
    """
    found = []
    for source in (each for each in sources if not each.layer.conversation):
        for entry in _candidates(ws, source, periods, known):
            is_open = not entry.text.lower().startswith("[x]") and blocks.START not in entry.marks
            if is_open and (day := day_within(entry, periods, ws.today)):
                found.append(Due(day, entry))
    return sorted(found, key=lambda each: (each.day, each.entry.order))


def _candidates(
    ws: Workspace, source: Source, periods: Sequence[Period], known: Corrections
) -> list[Entry]:
    from . import date_scan

    data = b"" if source.parse else scan.searchable(ws, source)
    known.note(source, data)
    if source.parse or source.date > ws.today:
        return markdown.read(ws, source)
    numbers = date_scan.lines(data, source.date, tuple(periods))
    found = []
    for entries in passages.near(source, data, numbers) if numbers else ():
        # The first entry of a section speaks for the heading above it.
        ends = [entries[0].line - 4, *(entry.end_line for entry in entries)] if entries else []
        found += [
            entry
            for entry, before in zip(entries, ends)
            if bisect_left(numbers, before) < bisect_left(numbers, entry.end_line)
        ]
    return found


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
    cues = "|".join(words.field(words.possible(folded), "yearly"))
    return bool(
        re.search(
            rf"(?<![a-z])(?:{cues})(?![a-z]| (?:party|dinner|lunch|cake|present|gift|drinks))",
            folded,
        )
    )
