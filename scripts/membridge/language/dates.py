"""Dates as people write them: ISO and plain English."""

from __future__ import annotations

import re
from datetime import date, datetime, time, timedelta

from ..core import clock
from ..core.errors import UsageError

MONTHS = "january february march april may june july august september october november december"
WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
_MONTH = {n: i for i, name in enumerate(MONTHS.split(), 1) for n in (name, name[:3])} | {"sept": 9}
_WEEKDAY = {name: i for i, name in enumerate(WEEKDAYS.split())}
_COUNT = {n: i for i, n in enumerate("one two three four five six seven eight nine ten".split(), 1)}
_COUNT |= {"a": 1, "an": 1}
_NEAR = {"today": 0, "tonight": 0, "yesterday": -1, "tomorrow": 1}
_STEP = {"last": -1, "this": 0, "next": 1}
_UNIT_DAYS = {"day": 1, "week": 7, "month": 30, "year": 365}
_UNIT_MINUTES = {"m": 1, "h": 60, "d": 1440, "w": 10080}
# Without one of these before it, "may", "friday" or "2000" is just a word.
_PREPOSITIONS = frozenset("in on during since until of by before after around from".split())
_WORD = re.compile(r"\d{4}-\d\d(?:-\d\d)?(?![\w-])|\w+(?:[-./]\w+)*")

Days = tuple[date, date]


class Mention:
    """A date in running text: the days that it names, and where it stands."""

    def __init__(self, days: Days, start: int, end: int, relative: bool) -> None:
        self.first, self.last = days[0].isoformat(), days[1].isoformat()
        self.start, self.end, self.relative = start, end, relative


def mentions(text: str, today: date, expected: bool = False) -> list[Mention]:
    """Find the dates in a text. With `expected`, a bare month, weekday or year counts too."""
    tokens = list(_WORD.finditer(text))
    words = [token[0].lower() for token in tokens]
    found = []
    i = 0
    while i < len(words):
        ahead = [*words[i : i + 4], "", "", ""]
        bare = expected or (i > 0 and words[i - 1] in _PREPOSITIONS)
        try:
            relative = _relative(ahead, today)
            match = (
                relative or _absolute(ahead, today) or (_bare(ahead[0], today) if bare else None)
            )
        except (ValueError, OverflowError):  # such as 30 February
            match = None
        if match:
            days, length = match
            end = tokens[i + length - 1].end()
            found.append(Mention(days, tokens[i].start(), end, bool(relative)))
        i += match[1] if match else 1
    return found


def span(text: str, today: date) -> tuple[str, str]:
    """Read a text that is one date or period. Return its first and last day."""
    text = re.sub(r"(?i)^(?:on|in|the) ", "", text.strip())
    found = mentions(text, today, expected=True)
    if len(found) != 1 or (found[0].start, found[0].end) != (0, len(text)):
        raise UsageError(
            f"cannot read the date {text[:40]!r}; "
            "try 2026-03-01, yesterday, last tuesday, 3 days ago or march 2026"
        )
    return found[0].first, found[0].last


def moment(text: str, now: datetime, end: bool = False) -> datetime:
    """Read a point in time. A whole day stands for its start, or with `end` for its end."""
    text = text.strip()
    if text.lower() == "now":
        return now
    units = "m|mins?|minutes?|h|hrs?|hours?|d|w"
    if back := re.fullmatch(rf"(?i)-?(\d{{1,4}}|an?) ?({units})(?: ago)?", text):
        return now - timedelta(minutes=_count(back[1].lower()) * _UNIT_MINUTES[back[2][0].lower()])
    if ":" in text and (exact := clock.parse(text)):
        return exact
    timed = re.search(r"(?i)(?:^| )(?:at )?(\d\d?)(?=:| ?[ap]m)(?::([0-5]\d))? ?([ap]m)?$", text)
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


def _relative(words: list[str], today: date) -> tuple[Days, int] | None:
    a, b, c = words[:3]
    if (a, b, c) in (("day", "before", "yesterday"), ("day", "after", "tomorrow")):
        return _period("day", 2 * _NEAR[c], today), 3
    if a in _NEAR:
        return _period("day", _NEAR[a], today), 1
    if (a, b) == ("last", "night") or (a == "this" and b in ("morning", "afternoon", "evening")):
        return _period("day", _STEP[a], today), 2
    if a in _STEP and b in ("week", "weekend", "month", "year"):
        return _period(b, _STEP[a], today), 2
    if a in _STEP and b in _WEEKDAY:
        ahead = _WEEKDAY[b] - today.weekday()
        days = {"last": -(-ahead % 7 or 7), "this": ahead, "next": ahead % 7 or 7}[a]
        return _period("day", days, today), 2
    if a == "last" and b in _MONTH:
        return _month(today.year - (_MONTH[b] >= today.month), _MONTH[b]), 2
    if _count(a) and b.rstrip("s") in _UNIT_DAYS and c == "ago":
        return _period(b.rstrip("s"), -_count(a), today), 3
    if _count(b) and c.rstrip("s") in _UNIT_DAYS:
        distance = timedelta(_count(b) * _UNIT_DAYS[c.rstrip("s")])
        if a in ("last", "past"):
            return (today - distance, today), 3
        if a == "in" and c.rstrip("s") in ("day", "week"):
            return (today + distance, today + distance), 3
    return None


def _absolute(words: list[str], today: date) -> tuple[Days, int] | None:
    if words[0][4:5] == "-" and (iso := re.fullmatch(r"(\d{4})-(\d\d)(?:-(\d\d))?", words[0])):
        if not iso[3]:
            return _month(int(iso[1]), int(iso[2])), 1
        return (date.fromisoformat(iso[0]),) * 2, 1
    of = words[1] == "of"
    a, b, c = words[0], words[1 + of], words[2 + of]
    if a in _MONTH and _year(b):
        return _month(_year(b), _MONTH[a]), 2 + of
    month, number = (a, b) if a in _MONTH else (b, a)
    if month in _MONTH and (nth := re.fullmatch(r"(\d\d?)(?:st|nd|rd|th)?", number)):
        day = date(_year(c) or today.year, _MONTH[month], int(nth[1]))
        if not _year(c) and day > today:
            day = day.replace(year=day.year - 1)
        return (day, day), 2 + of + bool(_year(c))
    return None


def _bare(word: str, today: date) -> tuple[Days, int] | None:
    """Memory looks back, so a month or weekday alone is the latest one."""
    if word in _MONTH:
        return _month(today.year - (_MONTH[word] > today.month), _MONTH[word]), 1
    if word in _WEEKDAY:
        return _period("day", -((today.weekday() - _WEEKDAY[word]) % 7), today), 1
    if _year(word):
        return _period("year", _year(word) - today.year, today), 1
    return None


def _period(unit: str, steps: int, today: date) -> Days:
    if unit == "day":
        return (today + timedelta(steps),) * 2
    if unit == "month":
        year, month = divmod(today.year * 12 + today.month - 1 + steps, 12)
        return _month(year, month + 1)
    if unit == "year":
        return date(today.year + steps, 1, 1), date(today.year + steps, 12, 31)
    monday = today + timedelta(7 * steps - today.weekday())
    return monday + timedelta(5 if unit == "weekend" else 0), monday + timedelta(6)


def _month(year: int, month: int) -> Days:
    return date(year, month, 1), date(year + month // 12, month % 12 + 1, 1) - timedelta(1)


def _count(word: str) -> int:
    return int(word) if word.isdecimal() and len(word) < 5 else _COUNT.get(word, 0)


def _year(word: str) -> int:
    return int(word) if len(word) == 4 and word.isdecimal() and word[:2] in ("19", "20") else 0
