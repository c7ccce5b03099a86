"""Dates as people write them, in a flag, a query or a note."""

from __future__ import annotations

import re
from datetime import date, datetime, time, timedelta
from functools import cache

from ...core import clock
from ...core.errors import UsageError
from ...core.typed import NamedTuple
from .. import folding, words
from ..tables import Language

WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
_UNIT_MINUTES = {"m": 1, "h": 60, "d": 1440, "w": 10080}
_TIME = r"(?i)(?:^| )(?:at )?(\d\d?)(?=:| ?[ap]m)(?::([0-5]\d))? ?([ap]m)?"
# A date with digits and no word of `telling`: 22.5, the 17th, in 2026 or 5月.
_NUMERIC = r"\d(?:[-./]\d|st|nd|rd|th|\d{3}|月)"
# How readily a lone month, weekday or year is taken for a date.
QUERY, NOTE, FLAG = range(3)

# In days. Of a longer one, such as a term or a lease, only the ends are of note.
LONGEST_RANGE = 31

# A first and a last day.
Period = tuple[str, str]


class Mention(NamedTuple):
    """A date in running text. It may have several readings, and the first looks back."""

    readings: list[Period]
    start: int
    end: int
    relative: bool
    is_range: bool  # it names each of its days, which "next week" does not

    @property
    def first(self) -> str:
        return self.readings[0][0]

    @property
    def last(self) -> str:
        return self.readings[0][1]


def mentions(
    text: str, today: date, where: int = QUERY, languages: list[Language] | None = None
) -> list[Mention]:
    if where != FLAG and not languages and not may_name_a_day(text):
        return []
    from . import grammar

    return grammar.find(text, today, languages or _languages(text, where), where)


def periods(text: str, today: date) -> list[Period]:
    """Read a text that is one date or period. Without a year it is the last one and the next."""
    text = re.sub(r"(?i)^(?:on|in|the|am|im|el|la|le|в|на) ", "", text.strip()).rstrip(".")
    text = _in_full(text, today)
    found = mentions(text, today, FLAG)
    if len(found) != 1 or (found[0].start, found[0].end) != (0, len(text)):
        raise UsageError(
            f"cannot read the date {text[:40]!r}; "
            "try 2026-03-01, yesterday, last tuesday, 3 days ago or march 2026"
        )
    readings = found[0].readings
    if text[0].isdigit() and len({first[5:7] for first, _ in readings}) > 1 and not text.isalnum():
        raise UsageError(
            f"the date {text!r} is ambiguous; write {readings[0][0]} or {readings[-1][0]}"
        )
    return readings


def _in_full(text: str, today: date) -> str:
    """Rewrite the forms that are dates only where nothing else can be meant."""
    if ":" in text and (exact := clock.parse(text)):
        return exact.date().isoformat()
    if short := re.fullmatch(r"(\d\d?([./])\d\d?\2)(\d\d)", text):
        return f"{short[1]}{19 if 2000 + int(short[3]) > today.year + 20 else 20}{short[3]}"
    text = re.sub(r"^((?:19|20)\d\d)(\d\d)(\d\d)$", r"\1-\2-\3", text)
    return re.sub(r"(?<=\d{4}) ?г(?:ода?|оду)?$", "", text)


def span(text: str, today: date) -> Period:
    """Read one date or period, looking back."""
    return periods(text, today)[0]


def coming(text: str, today: date, start: str) -> Period:
    """Read one date or period, looking ahead from `start`. A time of day after it is dropped."""
    readings = sorted(periods(re.sub(f"{_TIME}$", "", text.strip()).rstrip(",") or text, today))
    return next((each for each in readings if each[1] >= start), readings[-1])


def has_time(text: str) -> bool:
    return bool(re.search(r"(?i)\d(?::\d\d|h\d*\b| ?[ap]\.?m\b| uhr|[点時])|\bat \d", text))


def seems_to_repeat(text: str) -> bool:
    """Tell whether a text has words like "every Thursday". That is fit for a hint, and no more."""
    languages = words.possible(folding.fold(text))
    if words.has_any(text, words.field(languages, "routines")):
        return True
    cues = words.field(languages, "repeats")
    if not words.has_any(text, cues):
        return False
    from .parts import UNIT, WEEKDAY, parts

    found = parts(text, languages)
    following = (found[i + 1 : i + 3] for i, part in enumerate(found) if part.word in cues)
    return any(part.kind in (UNIT, WEEKDAY) for near in following for part in near)


def moment(text: str, now: datetime, end: bool = False) -> datetime:
    """Read a point in time. A whole day stands for its start, or with `end` for its end."""
    text = text.strip()
    if text.lower() == "now":
        return now
    units = "m|mins?|minutes?|h|hrs?|hours?|d|w"
    if back := re.fullmatch(rf"(?i)-?(\d{{1,4}}|an?) ?({units})(?: ago)?", text):
        return now - timedelta(
            minutes=(int(back[1]) if back[1].isdigit() else 1) * _UNIT_MINUTES[back[2][0].lower()]
        )
    if ":" in text and (exact := clock.parse(text)):
        return exact
    timed = re.search(f"{_TIME}$", text)
    if timed and int(timed[1]) < 24:
        hour = int(timed[1])
        if timed[3]:
            hour = hour % 12 + 12 * (timed[3].lower() == "pm")
        day = span(text[: timed.start()] or "today", now.date())[0]
        return datetime.combine(
            date.fromisoformat(day), time(hour, int(timed[2] or 0))
        ).astimezone()
    day = span(text, now.date())[end]
    return datetime.combine(date.fromisoformat(day), time.max if end else time.min).astimezone()


def may_name_a_day(text: str, digits: bool = True) -> bool:
    """Most texts have no date, and are spared the grammar."""
    if digits and re.search(_NUMERIC, text):
        return True
    said = set(folding.words(text))
    return any(not said.isdisjoint(telling(each)) for each in _languages(text, QUERY))


@cache
def telling(language: Language) -> frozenset[str]:
    """Return the words of which every date without digits has one."""
    groups = f"{language.months} {language.weekdays} {language.near_days} {language.units}"
    phrases = groups.replace(",", " ").replace("-", "_").split()
    lasts = [phrase.rpartition("_")[2] for phrase in phrases]
    return frozenset(word[-1] if word > "\u3000" else word for word in lasts)


def _languages(text: str, where: int) -> list[Language]:
    """A word or two seldom show their language, and then any may do."""
    found = words.detect(text, with_ties=True) if where != FLAG and " " in text else []
    is_known = any(each.stop.isascii() for each in found)
    return found if is_known else words.possible(folding.fold(text))
