"""The shapes that a date can have, and the days that each may mean."""

from __future__ import annotations

import re
from datetime import date, timedelta

from .parts import Part

Days = tuple[date, date]
DAY, WEEK, WEEKEND, MONTH, YEAR, FORTNIGHT = range(6)
_UNIT_DAYS = (1, 7, 7, 30, 365, 14)

# By the letters of parts.py, longest first. A weekday may stand before an absolute date.
RANGES = (
    *("NMYTNMY", "MNYTMNY", "NMTNMY", "MNTMNY", "NMTNM", "MNTMN", "NTNMY", "MNTNY"),
    *("NTNM", "MNTN", "#T#"),
)
ABSOLUTE = (*RANGES, "NMY", "MNY", "NM", "MN", "MY", "#")
# "The first Monday of June", "the last Friday in May"
COUNTED = ("OWHM", "SWHM", "NWHM", "OWM", "SWM", "NWM")
RELATIVE = (
    *COUNTED,
    *("WTW", "NU.W", "NU.D", "ESU", "EUS", "WSU", "SUW", "NUA", "ANU", "HNU", "NUH", "SNU"),
    *("EU", "SU", "US", "SW", "WS", "WU", "SM", "HU", "WN", "UN", "UA", "SE", "D", "E", "U"),
)
# These are dates only where one is expected.
BARE = ("EM", "LM", "ML", "M", "W", "Y", "N")


def readings(shape: str, parts: list[Part], today: date) -> list[Days]:
    """Return what some parts may mean, the past first. Raise ValueError for 30 February."""
    by_kind = {part.kind: part.value for part in parts}
    count, step, unit = by_kind.get("N", 1), by_kind.get("S", 0), by_kind.get("U", 0)
    if shape == "#":
        return _digits(parts[0].word, today)
    if shape in COUNTED:
        months = with_month({"M": by_kind["M"]}, today)
        return [_counted(each, by_kind["W"], by_kind.get("O", step or count)) for each in months]
    if "M" in shape:
        return with_month(by_kind, today)
    if shape == "WN":  # "Friday 29th"
        near = (period(DAY, n, today) for n in range(-31, 62))
        both = [days for days in near if (days[0].weekday(), days[0].day) == (by_kind["W"], count)]
        return both or readings("N", parts, today)
    if shape in ("NU.W", "NU.D", "WU"):  # "a week on Friday", "two weeks from today", "Friday week"
        if "D" in shape:
            start = period(DAY, by_kind["D"], today)[0]
        else:
            start = _weekday(by_kind["W"], None, False, today)[1][0]
        return [period(DAY, count * _UNIT_DAYS[unit], start)]
    if "W" in shape:
        # In Chinese, "next" and a weekday is that day of next week.
        by_week = "U" in shape or parts[0].word > "\u3000"
        return _weekday(by_kind["W"], by_kind.get("S"), by_week, today)
    if shape == "D":
        return [period(DAY, by_kind["D"], today)]
    if shape == "Y":
        return [period(YEAR, by_kind["Y"] - today.year, today)]
    if shape in ("N", "UN"):
        return _around([period(MONTH, n, today)[0] for n in range(-2, 3)], count, today)
    if shape in ("E", "SE"):  # one word for the end of the month
        return [(period(MONTH, step, today)[1],) * 2]
    if "E" in shape:
        friday = timedelta(2 * (unit == WEEK))
        return [(period(unit, step, today)[1] - friday,) * 2]
    if shape == "SNU":
        reach = today + timedelta((step or 1) * count * _UNIT_DAYS[unit])
        return [(min(today, reach), max(today, reach))]
    if "H" in shape:
        days = period(DAY, count * _UNIT_DAYS[unit], today)
        return [period(unit, count, today) if unit in (MONTH, YEAR) else days]
    return [period(unit, -count if "A" in shape else step, today)]


def period(unit: int, steps: int, today: date) -> Days:
    if unit == DAY:
        return (today + timedelta(steps),) * 2
    if unit == MONTH:
        year, month = divmod(today.year * 12 + today.month - 1 + steps, 12)
        return _month(year, month + 1)
    if unit == YEAR:
        return date(today.year + steps, 1, 1), date(today.year + steps, 12, 31)
    size = _UNIT_DAYS[unit]
    monday = today + timedelta(size * steps - today.weekday())
    return monday + timedelta(5 if unit == WEEKEND else 0), monday + timedelta(size - 1)


def _counted(month: Days, weekday: int, count: int) -> Days:
    """Return a month's first such weekday for 1, and its last for -1."""
    days = (month[0] + timedelta(n) for n in range(month[1].day))
    such = [day for day in days if day.weekday() == weekday]
    if count != -1 and not 0 < count <= len(such):
        raise ValueError(count)
    return (such[count - (count > 0)],) * 2


def with_month(by_kind: dict[str, int], today: date) -> list[Days]:
    month, year = by_kind["M"], by_kind.get("Y")
    if "N" in by_kind:
        return _day(year, month, by_kind["N"], today)
    past = today.year - (month > today.month)
    if "S" in by_kind:
        last, coming = today.year - (month >= today.month), today.year + (month <= today.month)
        year = (last, today.year, coming)[by_kind["S"] + 1]
    years = [year] if year else [past] if month == today.month else [past, past + 1]
    months = [_month(each, month) for each in years]
    return [(last, last) for _, last in months] if "E" in by_kind else months


def _day(year: int | None, month: int, day: int, today: date) -> list[Days]:
    if year:
        return [(date(year, month, day),) * 2]
    return _around([date(today.year + n, month, 1) for n in range(-4, 5)], day, today)


def _around(months: list[date], day: int, today: date) -> list[Days]:
    """Return the last and the next time that one of these months has a day."""
    real = [m.replace(day=day) for m in months if day <= _month(m.year, m.month)[1].day]
    past, coming = [d for d in real if d <= today], [d for d in real if d > today]
    return [(each, each) for each in past[-1:] + coming[: today not in past]]


def _weekday(weekday: int, step: int | None, by_week: bool, today: date) -> list[Days]:
    ahead = weekday - today.weekday()
    if step is None:
        offsets = [-(-ahead % 7), ahead % 7 or 7]
    elif by_week:
        offsets = [ahead + 7 * step]
    elif step:
        offsets = [step * (step * ahead % 7 or 7)]
    else:
        offsets = [ahead, ahead + 7][: 1 + (ahead < 0)]
    return [period(DAY, offset, today) for offset in offsets]


def _digits(word: str, today: date) -> list[Days]:
    """With dots the day comes first. With slashes or dashes, either may."""
    if iso := re.fullmatch(r"(\d{4})(?:-(\d\d)|([-/])(\d\d?)\3(\d\d?)|\.(\d\d)\.(\d\d))", word):
        year, *rest = (int(n) for n in iso.groups() if n and n.isdigit())
        return _day(year, rest[0], rest[1], today) if rest[1:] else [_month(year, rest[0])]
    found = re.fullmatch(r"(\d\d?)([-./])(\d\d?)(?:\2((?:19|20)\d\d))?", word)
    if not found or (found[2] == "-" and not found[4]):
        return []
    a, b = int(found[1]), int(found[3])
    orders = dict.fromkeys([(b, a), (a, b)][: 1 + (found[2] != ".")])
    return [
        days
        for month, day in orders
        if 0 < month <= 12
        for days in _day(int(found[4] or 0), month, day, today)
    ]


def _month(year: int, month: int) -> Days:
    return date(year, month, 1), date(year + month // 12, month % 12 + 1, 1) - timedelta(1)
