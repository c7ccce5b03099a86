"""The days that notes name, each resolved against the day on which its note was written."""

from __future__ import annotations

import re
from datetime import date

from ..core import clock
from ..core.entry import SOURCE, Entry
from ..core.text import sentences
from ..core.typed import NamedTuple
from ..formats import fences
from ..language import dates, english_forms, folding, words
from ..language.dates import Mention, Period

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
    is_range: bool
    is_heading: bool  # the heading above the entry names it
    before: str  # the words of its sentence
    after: str


def named(entry: Entry, today: str) -> list[Named]:
    """Return the dates in an entry. One with no date of its own cannot say "tomorrow"."""
    written_on = date.fromisoformat(entry.date or today)
    text = words_of(entry)
    heading = f"{entry.headings[-1]}\n" if text and entry.subject and entry.headings else ""
    text = heading + text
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
            kind = is_explicit, is_yearly, mention.is_range, mention.start < len(heading)
            found.append(Named(written, first, last, *kind, before, after[len(written) :]))
    return found


def is_led_by(day: Named, field: str) -> bool:
    """Tell whether one of a table's words governs a date: "by the 3rd", "until Friday"."""
    languages = words.possible(folding.fold(day.before + day.written))
    cues, stop = words.field(languages, field), words.field(languages, "stop")
    if day.written[-1] > "\u3000":  # with no spaces, and in Japanese the word follows
        return day.before.endswith(tuple(cues)) or day.after.startswith(tuple(cues))
    before = reversed(folding.words(day.before)[-3:])
    return next((word for word in before if word in cues or word not in stop), "") in cues


def may_name_a_day(entry: Entry) -> bool:
    return dates.may_name_a_day(entry.text[:_LONGEST])


def words_of(entry: Entry) -> str:
    """Leave out a citation, what is struck through, and fenced code and logs."""
    text = entry.text[:_LONGEST].rpartition(SOURCE)[0] or entry.text[:_LONGEST]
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
    if not since and not _looks_ahead(before):  # "Tue 04:00", in Tuesday's log
        return last
    if is_past(before):
        return following if is_yearless and until < _AHEAD_OF_TENSE else last
    return last if is_yearless and since < _BEHIND_TENSE else following


def _looks_ahead(before: str) -> bool:
    languages = words.detect(before) or words.possible(folding.fold(before))
    cues = words.field(languages, "future") | words.field(languages, "prepositions")
    return words.has_any(before, cues)


def is_past(before: str) -> bool:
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
