"""Days that come round: "every other Monday", "the 1st of each month"."""

from __future__ import annotations

import re
from datetime import date, timedelta
from itertools import takewhile

from ...core.text import sentences
from ...core.typed import NamedTuple
from .. import folding, words
from ..tables import Language
from . import Mention
from . import parts as date_parts
from .parts import END, NUMBER, ORDINAL, OTHER, STEP, UNIT, WEEKDAY, Part

_WEEK, _MONTH, _FORTNIGHT = 1, 3, 5  # among the units
LAST = -1
# How many parts may stand between "every" and what it is said of.
_REACH = 3
# What shows a bare number to be a day of the month: "le 5", "am 5.", "5日", "5 числа".
_DAY_WORDS, _DAY_SIGNS = ("day", "dia", "el", "le"), (".", "日", "号", "號", "ч")


class Repeat(NamedTuple):
    start: int  # where the text says that it repeats
    weekdays: tuple[int, ...] = ()
    weeks: int = 1  # from one time to the next
    nth: int = 0  # in each month: the day, or which of the weekdays

    def falls_on(self, day: date, first: date) -> bool:
        """`first` is the day from which it counts."""
        if self.weekdays and day.weekday() not in self.weekdays:
            return False
        if not self.nth:
            return (day - first).days // 7 % self.weeks == 0
        step = 7 if self.weekdays else 1
        number, is_last = (day.day - 1) // step + 1, (day + timedelta(step)).month != day.month
        # The 31st of a short month is its last day.
        return number == self.nth or (
            is_last and (self.nth == LAST or (step == 1 and number < self.nth))
        )


def find(sentence: str, languages: list[Language], dated: list[Mention]) -> Repeat | None:
    """`dated` has the sentence's dates, such as a start, whose numbers say nothing here."""
    cues = words.field(languages, "repeats")
    parts = [
        part
        for part in date_parts.parts(sentence, languages)
        if part.kind != NUMBER
        or not any(m.start <= part.start < m.end and not m.relative for m in dated)
    ]
    plurals = [_singular(part, languages) for part in parts]
    for i, part in enumerate(parts):
        if part.word in cues and (found := _after_cue(sentence, plurals, i, languages)):
            return found
        following = folding.words(sentence[part.end : part.end + 20])[:2]
        if part.kind == WEEKDAY and following[1:] and "_".join(following) in cues:
            return Repeat(part.start, (part.value,), weeks=2)  # "un jeudi sur deux"
    # "Thursdays at 19:00" is a plan, and "likes Thursdays" is not.
    named = [new for old, new in zip(parts, plurals) if new != old]
    if (
        named
        and has_time(sentence)
        and not words.has_any(sentence, words.field(languages, "habits"))
    ):
        return Repeat(named[0].start, tuple(part.value for part in named))
    return None


def candidates(text: str, languages: list[Language]) -> list[str]:
    """Return the sentences that may state a repeat. The stop in "am 21. jedes Monats" ends none."""
    text = re.sub(r"(?i)\b((?:am|zum|jeden) \d\d?\.) ", "\\1\N{NO-BREAK SPACE}", text)
    cues = words.field(languages, "repeats")
    return [each for each in sentences(text) if words.has_any(each, cues) or has_time(each)]


def has_time(text: str) -> bool:
    return bool(re.search(r"(?i)\d(?::\d\d|h\d*\b| ?[ap]\.?m\b| uhr|[点時])|\bat \d", text))


def _after_cue(
    sentence: str, parts: list[Part], i: int, languages: list[Language]
) -> Repeat | None:
    start, following = parts[i].start, parts[i + 1 : i + 1 + _REACH]
    fillers = words.field(languages, "stop") | words.field(languages, "alternate")
    told = next(
        (
            p
            for p in following
            if p.kind in (WEEKDAY, UNIT) or (p.kind == OTHER and p.word not in fillers)
        ),
        None,
    )
    is_monthly = parts[i].word.startswith(("month", "monat"))
    if not is_monthly and (told is None or told.kind == OTHER):
        return None
    between = [p for p in following if told and p.start < told.start]
    weekdays = tuple(p.value for p in parts if p.kind == WEEKDAY)
    if is_monthly or any(p.kind == UNIT and p.value == _MONTH for p in parts[i : i + 2 * _REACH]):
        is_rarer = told and told.kind == UNIT and between  # "every three months"
        nth = 0 if is_rarer else _place_in_month(sentence, parts, i)
        return Repeat(start, weekdays[:1], nth=nth) if nth else None
    assert told
    if told.kind == WEEKDAY:
        run = takewhile(
            lambda p: p.kind == WEEKDAY or p.word in fillers, parts[parts.index(told) :]
        )
        weekdays = tuple(p.value for p in run if p.kind == WEEKDAY)
    elif told.value not in (_WEEK, _FORTNIGHT) or not weekdays:
        return None
    weeks = max((p.value for p in between if p.kind in (NUMBER, ORDINAL)), default=1)
    near = sentence[start : told.end + 10]
    if (told.kind, told.value) == (UNIT, _FORTNIGHT) or words.has_any(
        near, words.field(languages, "alternate")
    ):
        weeks = 2
    elif (
        told.kind == WEEKDAY
        and between
        and between[-1].kind in (NUMBER, ORDINAL, STEP)
        and weeks != 2
    ):
        return Repeat(start, weekdays, nth=between[-1].value)  # "every first Monday"
    return Repeat(start, weekdays, max(weeks, 1))


def _place_in_month(sentence: str, parts: list[Part], i: int) -> int:
    """Return the nearest of "the 5th", "first", "last" and "end". An amount or a time is none."""
    for n in sorted(range(len(parts)), key=lambda n: abs(n - i))[: 4 * _REACH]:
        part, before = parts[n], parts[n - 1].word if n else ""
        is_day = (
            not part.word.isdigit()
            or before in _DAY_WORDS
            or sentence[part.end : part.end + 2].lstrip()[:1] in _DAY_SIGNS
        )
        if part.kind == ORDINAL or (
            part.kind == NUMBER and part.word[0].isdigit() and is_day and 0 < part.value < 32
        ):
            return part.value
        if part.kind == END or (part.kind, part.value) == (STEP, LAST):
            return LAST
    return 0


def _singular(part: Part, languages: list[Language]) -> Part:
    is_plural = part.kind == OTHER and part.word.endswith("s") and len(part.word) > 5
    found = date_parts.parts(part.word[:-1], languages) if is_plural else []
    return (
        part._replace(kind=WEEKDAY, value=found[0].value)
        if found and found[0].kind == WEEKDAY
        else part
    )
