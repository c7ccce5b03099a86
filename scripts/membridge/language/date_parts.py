"""The parts that dates are made of, in whichever language, and the shapes that they make."""

from __future__ import annotations

import re
from datetime import date, timedelta
from functools import cache

from ..core import NamedTuple, clock
from ..core.text import sentences
from . import folding, words
from .tables import Language

_NUMERIC = (
    r"(?P<y>\d{4})([-_./ ]?)(?P<m>\d\d)\2(?P<d>\d\d)(?!\d)",
    r"(?P<y>\d{4})[-_./年](?P<m>\d\d?)[-_./月](?P<d>\d\d?)(?:日|(?!\d))",
    r"(?P<d>\d\d?)\.(?P<m>\d\d?)\.(?P<y>\d{4})(?!\d)",
    # Either may be the day here, so one of them must rule itself out as a month.
    r"(?P<d>1[3-9]|[23]\d)[-_/](?P<m>\d\d?)[-_/](?P<y>\d{4})(?!\d)",
    r"(?P<m>\d\d?)[-_/](?P<d>1[3-9]|[23]\d)[-_/](?P<y>\d{4})(?!\d)",
)

# Each kind of part has a letter, so that the shape of a date is a short string.
MONTH, WEEKDAY, NEAR_DAY, STEP, UNIT, NUMBER, YEAR, DIGITS = "MWDSUNY#"
AGO, HENCE, END, EDGE, EVERY, OTHER = "AHEL*."
ORDINAL, THROUGH = "OT"
_LINK = " "
_ENDS = MONTH + NUMBER + YEAR + DIGITS + WEEKDAY  # of a range
_DAY_NAME = r"(?:Mon|Tues?|Wed(?:nes)?|Thu(?:rs?)?|Fri|Sat(?:ur)?|Sun)(?:day)?"
_TOKEN = (
    r"[a-z]+(?= )"  # most words, and none of the forms below
    r"|\d{4}-\d\d(?:-\d\d)?(?![\d-])"
    # Hyphens part the words of 23-25 May and of 22-May-2026.
    r"|\d\d?(?:st|nd|rd|th)?(?=-\d\d?(?:st|nd|rd|th)?\b(?![-./:]\w)|-[A-Za-z]{3,9}-\d\d)"
    r"|(?<=\d-)[A-Za-z]{3,9}(?=-\d\d)"
    r"|\d\d?(?=-[A-Z][a-z]+ \d)|(?<=\d )[A-Z][a-z]+(?=-\d\d? [A-Z])"  # May 28-June 4
    r"|\d\d?/\d\d?(?=-\d\d?/\d\d?\b(?![-/]))"  # 5/22-5/25
    rf"|{_DAY_NAME}(?=-{_DAY_NAME}\b)"  # Sat-Sun
    r"|\w+(?:[-./:]\w+)*"
)
# 2026年3月13日 is 13.3.2026, in Chinese and in Japanese.
_HAN_DATE = r"(?:(\d{4})年)?(\d\d?)月(?:(\d\d?)[日号號])?"
_HAN_DIGITS = "一二三四五六七八九十"
_HAN_SPELLED = f"[{_HAN_DIGITS}]{{1,2}}月[{_HAN_DIGITS}]{{1,3}}[日号號]"
_ORDINALS = ("", "st", "nd", "rd", "th", "er", "o", "-го", "-е")

Days = tuple[date, date]
DAY, WEEK, WEEKEND, WHOLE_MONTH, WHOLE_YEAR = range(5)  # and last, a fortnight
_UNIT_DAYS = (1, 7, 7, 30, 365, 14)
# In days. Of a longer one, such as a term or a lease, only the ends are of note.
_LONGEST_RANGE = 31

# By the letters of their parts, longest first. A weekday may stand before an absolute date.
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


class Part(NamedTuple):
    kind: str
    value: int
    word: str  # folded
    start: int
    end: int


def split_day(text: str) -> tuple[str, str]:
    """Return the day as YYYY-MM-DD, or nothing, and the rest of the text."""
    if day := clock.leading_day(text):
        return day, text[10:]
    if text[:1].isdigit() and sum(map(str.isdigit, text[:10])) > 5:
        for found in filter(None, (re.match(form, text) for form in _NUMERIC)):
            day = clock.leading_day(f"{found['y']}-{found['m']:0>2}-{found['d']:0>2}")
            if "1900" < day < "2100":
                return day, text[found.end() :]
    return "", text


def spelled_day(text: str) -> str:
    """Return the day that a whole name such as "Dec 17, 2025" or "17 December 2025" is, if any."""
    parts = re.split(r"[-_ ,.]+", re.sub(r"(?<=\d)(?:st|nd|rd|th)", "", text.lower()))
    if len(parts) != 3:
        return ""
    day, name = sorted(parts[:2])
    spellings = words.ENGLISH.months.split()
    months = (n for n, each in enumerate(spellings, 1) if name in each.split(","))
    return clock.leading_day(f"{parts[2]}-{next(months, 0):02}-{day:0>2}") if len(day) < 3 else ""


def parts(text: str, languages: list[Language]) -> list[Part]:
    """Return a part for each word or phrase. Words that only link the others are left out."""
    known, openings = _vocabulary(tuple(languages))
    tokens = list(re.finditer(_pattern(tuple(languages)), text))
    fold = str.lower if text.isascii() else folding.fold
    said = [fold(token[0]) for token in tokens]
    found: list[Part] = []
    i = 0
    while i < len(said):
        size = 1
        if said[i] in openings:
            size = next((n for n in (3, 2) if "_".join(said[i : i + n]) in known), 1)
            size = min(size, len(said) - i)
        word = "_".join(said[i : i + size])
        span = tokens[i].start(), tokens[i + size - 1].end()
        kind, value = known.get(word) or (_number(word) if word[:1].isdigit() else (OTHER, 0))
        if "月" in word and re.fullmatch(_HAN_SPELLED, word):
            word = re.sub(f"[{_HAN_DIGITS}]+", _han_number, word)
        if "月" in word and (han := re.fullmatch(_HAN_DATE, word)):
            named = zip((NUMBER, MONTH, YEAR), han.groups()[::-1])
            found += [Part(kind, int(digits), word, *span) for kind, digits in named if digits]
        elif kind != _LINK or not found or found[-1].kind == OTHER:
            found.append(Part(OTHER if kind == _LINK else kind, value, word, *span))
        i += size
    return found


def with_ranges(text: str, parts: list[Part], languages: list[Language]) -> list[Part]:
    """Put a part of its own for each dash or word that joins what may be two dates."""
    through = words.field(languages, "through")
    found: list[Part] = []
    for part, following in zip(parts, [*parts[1:], None]):
        last = found[-1] if found else None
        if last and last.kind == THROUGH and part.kind == WEEKDAY and found[-2].kind != WEEKDAY:
            if following and following.kind in MONTH + NUMBER:  # Fri 22 to Sun 24 May
                continue
        elif last and last.kind in _ENDS:
            if part.kind in _ENDS and text[last.end : part.start].strip(" .") in ("-", "–", "—"):
                # The dash follows a whole date in 19 May - 4 June, but not in 22-May-2026.
                is_whole = {each.kind for each in found[-2:]} == {MONTH, NUMBER}
                if MONTH not in (last.kind, part.kind) or (is_whole and part.kind != YEAR):
                    found.append(Part(THROUGH, 0, "-", last.end, part.start))
            elif part.word in through and following and following.kind in _ENDS:
                said = sentences(text[max(part.start - 80, 0) : part.start])[-1]
                said += sentences(text[part.start : part.start + 60])[0]
                if not words.has_any(said, words.field(languages, "moves")):
                    part = part._replace(kind=THROUGH)
        found.append(part)
    return found


def readings(shape: str, parts: list[Part], today: date) -> list[tuple[str, str]]:
    """Return the first and last day of each thing that some parts may mean, the past first."""
    try:
        days = (_ranges if THROUGH in shape else _days)(shape, parts, today)
    except (ValueError, OverflowError):  # such as 30 February
        return []
    return [(first.isoformat(), last.isoformat()) for first, last in days]


def _han_number(spelled: re.Match[str]) -> str:
    tens, ten, ones = spelled[0].rpartition("十")
    high, low = (_HAN_DIGITS.find(digit) + 1 if digit else 0 for digit in (tens, ones))
    return str((high or len(ten)) * 10 + low)


def _number(word: str) -> tuple[str, int]:
    digits = word[: len(word) - len(word.lstrip("0123456789"))]
    if word == digits and len(word) == 4 and word[:2] in ("19", "20"):
        return YEAR, int(word)
    if 0 < len(digits) < 5 and word[len(digits) :] in _ORDINALS:
        return NUMBER, int(digits)
    return DIGITS, 0


@cache
def _vocabulary(languages: tuple[Language, ...]) -> tuple[dict[str, tuple[str, int]], set[str]]:
    """Return each word's kind and value, and the words that open a phrase."""
    known = {}
    for each in reversed(languages):
        for kind, groups, first in (
            (_LINK, each.links, 0),
            (OTHER, each.lookalikes, 0),
            (ORDINAL, each.ordinals, 1),
            (EVERY, each.every, 0),
            (AGO, each.ago, 0),
            (HENCE, each.hence, 0),
            (END, each.end, 0),
            (EDGE, each.edges, 0),
            (NUMBER, each.counts, 1),
            (UNIT, each.units, 0),
            (STEP, each.steps, -1),
            (NEAR_DAY, each.near_days, -2),
            (WEEKDAY, each.weekdays, 0),
            (MONTH, each.months, 1),
        ):
            for value, group in enumerate(groups.split(), first):
                known.update(dict.fromkeys(group.split(","), (kind, value)))
    return known, {word.partition("_")[0] for word in known if "_" in word}


@cache
def _pattern(languages: tuple[Language, ...]) -> str:
    """Without spaces to go by, the words that we know are what is looked for."""
    unspaced = [word for word in _vocabulary(languages)[0] if folding.is_unspaced(word[0])]
    if not unspaced:
        return _TOKEN
    known = "|".join(sorted(unspaced, key=len, reverse=True))
    return f"{_HAN_DATE}|{_HAN_SPELLED}|{known}|(?a:{_TOKEN})|\\w"


def _days(shape: str, parts: list[Part], today: date) -> list[Days]:
    by_kind = {part.kind: part.value for part in parts}
    count, step, unit = by_kind.get("N", 1), by_kind.get("S", 0), by_kind.get("U", 0)
    if shape == "#":
        return _digits(parts[0].word, today)
    if shape in COUNTED:
        months = _with_month({"M": by_kind["M"]}, today)
        return [_counted(each, by_kind["W"], by_kind.get("O", step or count)) for each in months]
    if "M" in shape:
        return _with_month(by_kind, today)
    if shape == "WN":  # "Friday 29th"
        near = (_period(DAY, n, today) for n in range(-31, 62))
        both = [days for days in near if (days[0].weekday(), days[0].day) == (by_kind["W"], count)]
        return both or _days("N", parts, today)
    if shape in ("NU.W", "NU.D", "WU"):  # "a week on Friday", "two weeks from today", "Friday week"
        if "D" in shape:
            start = _period(DAY, by_kind["D"], today)[0]
        else:
            start = _weekday(by_kind["W"], None, False, today)[1][0]
        return [_period(DAY, count * _UNIT_DAYS[unit], start)]
    if "W" in shape:
        # In Chinese, "next" and a weekday is that day of next week.
        by_week = "U" in shape or parts[0].word > "\u3000"
        return _weekday(by_kind["W"], by_kind.get("S"), by_week, today)
    if shape == "D":
        return [_period(DAY, by_kind["D"], today)]
    if shape == "Y":
        return [_period(WHOLE_YEAR, by_kind["Y"] - today.year, today)]
    if shape in ("N", "UN"):
        return _around([_period(WHOLE_MONTH, n, today)[0] for n in range(-2, 3)], count, today)
    if shape in ("E", "SE"):  # one word for the end of the month
        return [(_period(WHOLE_MONTH, step, today)[1],) * 2]
    if "E" in shape:
        friday = timedelta(2 * (unit == WEEK))
        return [(_period(unit, step, today)[1] - friday,) * 2]
    if shape == "SNU":
        reach = today + timedelta((step or 1) * count * _UNIT_DAYS[unit])
        return [(min(today, reach), max(today, reach))]
    if "H" in shape:
        days = _period(DAY, count * _UNIT_DAYS[unit], today)
        return [_period(unit, count, today) if unit in (WHOLE_MONTH, WHOLE_YEAR) else days]
    return [_period(unit, -count if "A" in shape else step, today)]


def _ranges(shape: str, parts: list[Part], today: date) -> list[Days]:
    """Read the last day, and count back to the first. Each lends the other its month."""
    at = shape.index(THROUGH)
    start = {part.kind: part.value for part in parts[:at]}
    end = {part.kind: part.value for part in parts[at + 1 :]}
    if WEEKDAY in start:
        length = timedelta((end[WEEKDAY] - start[WEEKDAY]) % 7)
        days = [(last - length, last) for last, _ in _days("W", parts[-1:], today)]
    elif DIGITS in start:
        firsts, lasts = (_days(DIGITS, [part], today) for part in parts[::2])
        days = [(first, last) for first, _ in firsts for _, last in lasts]
    else:
        days = []
        for last, _ in _with_month(start | end, today):
            month = start.get(MONTH, last.month)
            year = start.get(YEAR, last.year - (month > last.month))
            days.append((date(year, month, start[NUMBER]), last))
    return [(first, last) for first, last in days if 0 < (last - first).days <= _LONGEST_RANGE]


def _period(unit: int, steps: int, today: date) -> Days:
    if unit == DAY:
        return (today + timedelta(steps),) * 2
    if unit == WHOLE_MONTH:
        year, month = divmod(today.year * 12 + today.month - 1 + steps, 12)
        return _month(year, month + 1)
    if unit == WHOLE_YEAR:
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


def _with_month(by_kind: dict[str, int], today: date) -> list[Days]:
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
    return [_period(DAY, offset, today) for offset in offsets]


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
    real = [(month, day) for month, day in orders if 0 < month <= 12]
    return [days for month, day in real for days in _day(int(found[4] or 0), month, day, today)]


def _month(year: int, month: int) -> Days:
    return date(year, month, 1), date(year + month // 12, month % 12 + 1, 1) - timedelta(1)
