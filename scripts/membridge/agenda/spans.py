"""When a note applies: the days on which it falls, once or again and again, and its end."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from datetime import date

from ..core import clock
from ..core.entry import Entry
from ..core.text import sentences
from ..language import dates, folding, words
from ..language.dates import Period, repeats
from . import days
from .days import Named, is_led_by, named

# Of a longer period, only the start is searched for a day that repeats.
_DAYS_TRIED = 62


def day_within(entry: Entry, periods: Sequence[Period], today: str) -> str:
    """Return the first day of some periods on which an entry falls."""
    found = [day for each in named(entry, today) for day in falls(each, periods)]
    return min(
        [*found, *planned(entry, periods, today), *repeated(entry, periods, today)], default=""
    )


def planned(entry: Entry, periods: Sequence[Period], today: str) -> list[str]:
    """Only a plan can be dated in the future."""
    return [
        entry.date for first, last in periods if today < entry.date and first <= entry.date <= last
    ]


def falls(day: Named, periods: Sequence[Period]) -> Iterator[str]:
    """Yield the first day of each period that a date takes in. "Next week" names no one day."""
    for first, last in periods:
        if day.is_yearly:
            for year in range(max(int(first[:4]), int(day.first[:4]) - 1), int(last[:4]) + 1)[:2]:
                again = clock.leading_day(f"{year}{day.first[4:]}") or f"{year}-02-28"
                if first <= again <= last:
                    yield again
        elif first <= day.first and day.last <= last:
            yield day.first
        elif day.first <= last and first <= day.last:
            is_weekend = clock.days_between(day.first, day.last) == 1
            if day.is_range or is_weekend:
                yield max(day.first, first)


def repeated(entry: Entry, periods: Sequence[Period], today: str) -> list[str]:
    """Return the days of some periods on which a series falls."""
    found = []
    for repeat, first, last in _series(entry, today):
        for start, end in periods:
            tried = (clock.shift(max(start, first), n) for n in range(_DAYS_TRIED))
            for day in (date.fromisoformat(day) for day in tried if day <= min(end, last)):
                if repeat.falls_on(day, date.fromisoformat(first)):
                    found.append(day.isoformat())
    return sorted(found)


def _series(entry: Entry, today: str) -> Iterator[tuple[repeats.Repeat, str, str]]:
    """Yield each repetition that a note states, with its first and last days."""
    text = days.words_of(entry)
    languages = words.possible(folding.fold(text))
    for sentence in repeats.candidates(text, languages):
        dated = dates.mentions(sentence, date.fromisoformat(entry.date or today), dates.NOTE)
        repeat = repeats.find(sentence, languages, dated)
        before = sentence[: repeat.start] if repeat else ""
        if (
            not repeat
            or days.is_past(before)
            or words.has_any(before, words.field(words.detect(text), "negations"))
        ):
            continue
        bounds = named(entry, today)
        starts = [each.first for each in bounds if is_led_by(each, "onwards") or each.is_range]
        ends = [each.last for each in bounds if is_led_by(each, "until") or each.is_range]
        if repeat.weeks > 1 and not starts:  # any day that it names shows which weeks are meant
            starts = [each.first for each in bounds if each.first == each.last not in ends]
            if not (starts or entry.date):
                continue
        yield repeat, min(starts, default=entry.date or "1900-01-01"), max(ends, default="9999")


def passed(entry: Entry, today: str) -> str:
    """Return the last day that a note looked ahead to, if all of them are over."""
    if not "" < entry.date < today or entry.is_open_task:
        return ""
    found = named(entry, today)
    ends = [last for _, _, last in _series(entry, today)]
    last = max([*(each.last for each in found), *ends], default="")
    return last if entry.date < last < today and not any(e.is_yearly for e in found) else ""


def ended(entry: Entry, today: str) -> str:
    """Return the last day of a note that held until then, if that day is over.

    Only its first sentence can end a note: "Allergic to nuts. On pills until Friday" still holds.
    """
    text = days.words_of(entry)
    languages = words.possible(folding.fold(text))
    if not words.has_any(text, words.field(languages, "until")):
        return ""
    last = passed(entry, today)
    for each in named(entry, today) if last else ():
        is_first = each.written in sentences(entry.text)[0] or entry.text.startswith(each.before)
        goes_on = words.has_any(each.after, words.field(languages, "then"))
        if each.last == last and is_first and is_led_by(each, "until") and not goes_on:
            return last
    return ""
