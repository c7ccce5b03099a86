"""Dates as people write them, in a flag, a query or a note."""

from __future__ import annotations

import re
from datetime import date, datetime, time, timedelta
from functools import cache

from ..core import NamedTuple, clock
from ..core.errors import UsageError
from ..core.text import sentences
from . import date_parts, folding, words
from .date_parts import (
    DIGITS,
    EVERY,
    MONTH,
    NUMBER,
    ORDINAL,
    OTHER,
    THROUGH,
    UNIT,
    WEEKDAY,
    YEAR,
    Days,
    Part,
    parts,
)
from .tables import Language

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

_SHAPES = date_parts.ABSOLUTE + date_parts.RELATIVE + date_parts.BARE
_NTH = r"(?i)\d(?:st|nd|rd|th)\b"

_ENDS = MONTH + NUMBER + YEAR + DIGITS + WEEKDAY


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
    return find(text, today, languages or _languages(text, where), where)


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


class _Candidate(NamedTuple):
    """Some parts that have a date's shape, and what stands around them."""

    shape: str
    parts: list[Part]
    written: str
    before: list[str]  # two words
    after: str
    is_led: bool  # by a preposition
    is_english: bool
    kinds_before: str  # of two parts
    kind_after: str
    languages: list[Language]
    opening: str  # some of the text before it


def find(text: str, today: date, languages: list[Language], where: int) -> list[Mention]:
    parts = marked(text, date_parts.parts(text, languages), languages)
    kinds = "".join(part.kind for part in parts)
    prepositions, is_english = (
        words.field(languages, "prepositions"),
        words.ENGLISH in languages[:1],
    )
    found: list[Mention] = []
    for i, kind in enumerate(kinds):
        if kind == OTHER or (found and parts[i].start < found[-1].end):
            continue
        # The weekday in "Friday 13 March" adds nothing.
        starts = (
            [i + 1, i] if kind == WEEKDAY and kinds.startswith(date_parts.ABSOLUTE, i + 1) else [i]
        )
        before = ["", "", *(part.word for part in parts[max(i - 2, 0) : i])][-2:]
        for at, shape in ((n, s) for n in starts for s in _shapes_of(kinds[n : n + 7])):
            chosen = parts[at : at + len(shape)]
            start, end = chosen[0].start, chosen[-1].end
            around = text[start:end], before, text[end : end + 12], before[1] in prepositions
            beside = kinds[max(at - 2, 0) : at], kinds[at + len(shape) : at + len(shape) + 1]
            opening = text[max(start - 60, 0) : start]
            candidate = _Candidate(shape, chosen, *around, is_english, *beside, languages, opening)
            is_date = _has_its_words(candidate) and (
                where == FLAG or (_is_date(candidate, where) and not _is_habit(candidate))
            )
            if is_date and (readings := _readings(candidate, today)):
                is_relative, is_range = shape in date_parts.RELATIVE, THROUGH in shape
                found.append(Mention(readings, parts[i].start, end, is_relative, is_range))
                break
    return found


@cache
def _shapes_of(kinds: str) -> list[str]:
    return [shape for shape in _SHAPES if kinds.startswith(shape)]


def _readings(candidate: _Candidate, today: date) -> list[tuple[str, str]]:
    read = readings if THROUGH in candidate.shape else date_parts.readings
    try:
        days = read(candidate.shape, candidate.parts, today)
    except (ValueError, OverflowError):  # such as 30 February
        return []
    return [(first.isoformat(), last.isoformat()) for first, last in days]


def _has_its_words(it: _Candidate) -> bool:
    """Some shapes are dates only in one wording, even where a date is expected."""
    first, last = it.parts[0], it.parts[-1]
    if it.shape in ("N", "WN"):
        return bool(re.search(_NTH, it.written)) and not it.after.startswith(" floor")
    if it.shape in date_parts.COUNTED:  # not "last Friday, March 13"
        return bool(re.search(r" (?:of|in) ", it.written))
    if it.shape == "UN":  # "dia 22", but not "day 22"
        return first.word == "dia" and last.word.isdigit() and it.kind_after not in ("M", "T")
    if it.shape in ("E", "SE"):
        return last.word[0] == "月"
    return it.shape != "U" or first.value == date_parts.WEEKEND


def _is_habit(it: _Candidate) -> bool:
    """Tell whether a day stands for any such day, or is part of a name."""
    if it.shape in ("D", "E"):
        return it.kinds_before.endswith(EVERY)
    if it.shape not in ("W", "SW", "WTW"):
        return False
    if it.kinds_before.endswith(ORDINAL) or it.after.startswith(
        (" of the ", " of every ", " of each ")
    ):
        return True
    if it.shape == "SW":
        return False
    if it.shape == "WTW":
        is_working_week = it.parts[0].value == 0 and it.parts[2].value > 3
        if is_working_week or "open" in it.before:
            return True
    elif it.kinds_before == "WT" or re.match(
        r" (?:to [A-Z]|through |\w+ings\b|nights\b)", it.after
    ):
        return True
    is_name = it.before[1] == "the" and re.match(r" [A-Z][a-z]", it.after)  # the Sunday Times
    clause = sentences(it.opening)[-1].rpartition(",")[2].rpartition(";")[2]
    is_usual = words.has_any(" ".join(clause.split()[-4:]), words.field(it.languages, "habits"))
    return EVERY in it.kinds_before or is_usual or bool(is_name)


def _is_range(it: _Candidate) -> bool:
    if it.shape == "#T#":
        if all(part.word.count("/") == 1 for part in it.parts[::2]):  # but not "1/2-3/4 cup"
            return it.is_led or bool(re.search(r"\d\d", it.written))
        return all(len(part.word) > 7 for part in it.parts[::2]) and _is_numeric_date(it)
    # A dash between spaces also parts a date from a number: "Room 12 - 25 May".
    is_loose = it.shape.count("M") == 1 and re.search(r" [-–—] ", it.written)
    return _is_day_of_month(it) and (not is_loose or it.is_led)


def _is_day_of_month(it: _Candidate) -> bool:
    numbers = [part.word for part in it.parts if part.kind == "N"]
    is_verb = numbers[0].isdigit() and not it.is_led and re.search(r"\bma(?:y|r|rch)\b", it.written)
    is_amount = re.match(r"\s?[%$€£]", it.after) or (
        numbers[1:] and re.match(r" [ap]m\b", it.after)
    )
    is_score = it.shape == "NM" and re.search(r"\d-$", it.opening)
    return all(n[0].isdigit() for n in numbers) and not (is_verb or is_amount or is_score)


def _is_date(it: _Candidate, where: int) -> bool:
    shape, first = it.shape, it.parts[0]
    if any(mark in it.written for mark in ";()!?\n") or (", " in it.written and "Y" not in shape):
        return False
    if any(p.kind == WEEKDAY and len(p.word) == 3 for p in it.parts if it.is_english):
        is_label = _opens_line(it) and it.after.startswith(":")
        is_placed = it.is_led or _is_timed(it) or is_label or shape in ("SW", "WN", "WTW")
        return it.written.split()[-(shape != "WN")].istitle() and is_placed  # not "the sun"
    if shape in date_parts.RANGES:
        return _is_range(it)
    if shape == "U":  # in a note, "for the weekend" may be any
        return where == QUERY and it.before == ["for", "the"]
    if shape == "UA":  # "неделю назад", but also "пару недель назад"
        return False
    if shape in ("NU.W", "NU.D", "WU"):
        is_linked = shape == "WU" or it.parts[2].word in ("on", "from")
        return (
            it.is_english and is_linked and it.parts[1].value in (date_parts.WEEK, date_parts.DAY)
        )
    if shape == "#":
        return _is_numeric_date(it)
    if shape == "N":  # "on the 17th", but not "on the 3rd floor"
        is_last = re.match(r"\s*(?:[.,;!?)]|$|(?:at|and|so|but|for|with)\b)", it.after)
        return bool(is_last) and it.before[0] in ("on", "by", "until", "to")
    if shape in ("NM", "MN"):
        return _is_day_of_month(it)
    if shape == "W":
        is_plain = first.word > "\u3000" or (
            where == NOTE and (it.written.istitle() or not it.is_english)
        )
        return it.is_led or is_plain
    if shape in ("US", "WS") and it.parts[1].word not in re.split("[ ,]", words.ENGLISH.steps):
        return True  # "mardi prochain" shows its language by itself
    if shape in ("US", "WS", "EUS", "HU"):  # "the day this began", "in weeks"
        return not it.is_english and not (shape == "HU" and it.written.isascii())
    if shape == "SU":  # "the last day", "the last weeks"
        return it.parts[1].value != date_parts.DAY and not (it.is_english and it.written[-1] == "s")
    if shape in ("M", "Y"):
        return (it.is_led or it.written[-1] == "月") and not it.after.startswith(("'s", "’s"))
    return True


def _is_numeric_date(it: _Candidate) -> bool:
    if len(it.written) > 5:
        return it.before[1] not in ("version", "v", "release")
    if "." in it.written:  # 20.02 is a day only where prices have a comma
        is_closed = it.after[:1] == "."
        if len(it.written) < 5:
            return not it.is_english and is_closed and it.before[1] in ("am", "vom", "zum", "bis")
        return not it.is_english and (it.is_led or is_closed)
    if not words.field(it.languages, "yearly").isdisjoint(it.before):
        return it.is_led or not re.match(" [a-z]", it.after)
    if _is_timed(it) or it.kinds_before.endswith(WEEKDAY):
        return True
    return it.is_led and it.before[1] not in ("of", "in", "after", "around")


def _is_timed(it: _Candidate) -> bool:
    return bool(re.match(r",? (?:at )?\d\d?(?::\d\d| ?[ap]m\b)", it.after))


def _opens_line(it: _Candidate) -> bool:
    return not it.opening.rpartition("\n")[2].strip(" -*")


def marked(text: str, parts: list[Part], languages: list[Language]) -> list[Part]:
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
                if MONTH not in (last.kind, part.kind) or _is_range_of_months(found, part):
                    found.append(Part(THROUGH, 0, "-", last.end, part.start))
            elif part.word in through and following and following.kind in _ENDS:
                said = sentences(text[max(part.start - 80, 0) : part.start])[-1]
                said += sentences(text[part.start : part.start + 60])[0]
                if not words.has_any(said, words.field(languages, "moves")):
                    part = part._replace(kind=THROUGH)
        found.append(part)
    return found


def _is_range_of_months(found: list[Part], part: Part) -> bool:
    """The dash follows a whole date in 19 May - 4 June, but not in 22-May-2026."""
    return {each.kind for each in found[-2:]} == {MONTH, NUMBER} and part.kind != YEAR


def readings(shape: str, parts: list[Part], today: date) -> list[Days]:
    """Read the last day, and count back to the first. Each lends the other its month."""
    at = shape.index(THROUGH)
    start, end = (
        {part.kind: part.value for part in side} for side in (parts[:at], parts[at + 1 :])
    )
    if WEEKDAY in start:
        length = timedelta((end[WEEKDAY] - start[WEEKDAY]) % 7)
        days = [(last - length, last) for last, _ in date_parts.readings("W", parts[-1:], today)]
    elif DIGITS in start:
        firsts, lasts = (date_parts.readings(DIGITS, [part], today) for part in parts[::2])
        days = [(first, last) for first, _ in firsts for _, last in lasts]
    else:
        days = []
        for last, _ in date_parts.with_month(start | end, today):
            month = start.get(MONTH, last.month)
            year = start.get(YEAR, last.year - (month > last.month))
            days.append((date(year, month, start[NUMBER]), last))
    return [(first, last) for first, last in days if 0 < (last - first).days <= LONGEST_RANGE]
