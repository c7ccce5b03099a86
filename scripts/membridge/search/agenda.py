"""The days that notes name, each resolved against the day on which its note was written."""

from __future__ import annotations

import re
from collections.abc import Sequence
from datetime import date

from ..core import clock
from ..core.entry import SOURCE, Entry
from ..core.hints import NamedTuple
from ..core.source import Source
from ..core.text import sentences
from ..core.workspace import Workspace
from ..formats import markdown
from ..language import dates, english_forms, folding, words
from ..language.dates import Mention, Period

# Against the tense of its sentence, a day without a year is taken only if it is this near.
_AGAINST_TENSE_DAYS = 21
_LONGEST = 4000
# How long before a period a note can name it with no digit, as in "by the end of next month".
_WORDY_DAYS = 62
_DIGITS = bytes.maketrans(b"123456789(*[|:_\t\n", b"0" * 9 + b" " * 8)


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
    days = []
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


def due(ws: Workspace, sources: list[Source], periods: Sequence[Period]) -> list[Due]:
    """Return the notes that name a day in some periods, the soonest first."""
    recent = clock.shift(min(first for first, _ in periods), -_WORDY_DAYS)
    found = []
    for source in (each for each in sources if not each.layer.conversation):
        for entry in _candidates(ws, source, not source.date or source.date >= recent):
            is_open = not entry.text.lower().startswith("[x]") and markdown.START not in entry.marks
            if is_open and (day := day_within(entry, periods, ws.today)):
                found.append(Due(day, entry))
    return sorted(found, key=lambda each: (each.day, each.entry.order))


def _candidates(ws: Workspace, source: Source, is_recent: bool) -> list[Entry]:
    return markdown.read(ws, source)


def _reading(mention: Mention, before: str, day: str) -> Period:
    """Choose between the last such day and the next, by the tense of the words before it."""
    past = [each for each in mention.readings if each[1] <= day]
    coming = [each for each in mention.readings if each[1] > day]
    if not past or not coming:
        return min(mention.readings, key=lambda each: abs(clock.days_between(day, each[0])))
    last, following = max(past), min(coming)
    since, until = clock.days_between(last[1], day), clock.days_between(day, following[0])
    reach = _AGAINST_TENSE_DAYS if since + until > 60 else 0
    if _is_past(before):
        return following if until < reach else last
    return last if since < reach else following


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
