"""Dates as people write them, in a flag, a query or a note."""

from __future__ import annotations

import re
from datetime import date, datetime, time, timedelta
from functools import cache

from ..core import NamedTuple, clock
from ..core.errors import UsageError
from ..core.text import sentences
from . import date_parts, folding, words
from .date_parts import EVERY, ORDINAL, OTHER, THROUGH, UNIT, WEEKDAY, Part
from .tables import Language

_UNIT_MINUTES = {"m": 1, "h": 60, "d": 1440, "w": 10080}
_TIME = r"(?i)(?:^| )(?:at )?(\d\d?)(?=:| ?[ap]m)(?::([0-5]\d))? ?([ap]m)?"
# A date with digits and none of `_date_words`: 22.5, the 17th, in 2026 or 5月.
_NUMERIC = r"\d(?:[-./]\d|st|nd|rd|th|\d{3}|月)"
# How readily a lone month, weekday or year is taken for a date.
QUERY, NOTE, FLAG = range(3)

# A first and a last day.
Period = tuple[str, str]

_SHAPES = date_parts.ABSOLUTE + date_parts.RELATIVE + date_parts.BARE
_NTH = r"(?i)\d(?:st|nd|rd|th)\b"
_ANY_SUCH_DAY = r" (?:to [A-Z]|through |\w+ings\b|nights\b)"  # Monday "mornings"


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


def mentions(text: str, today: date, where: int = QUERY) -> list[Mention]:
    """Return the dates in a text, in order."""
    if where != FLAG and not may_name_a_day(text):
        return []
    languages = _languages(text, where)
    parts = date_parts.with_ranges(text, date_parts.parts(text, languages), languages)
    kinds = "".join(part.kind for part in parts)
    prepositions = words.field(languages, "prepositions")
    is_english = words.ENGLISH in languages[:1]
    found: list[Mention] = []
    for i, kind in enumerate(kinds):
        if kind == OTHER or (found and parts[i].start < found[-1].end):
            continue
        # The weekday in "Friday 13 March" adds nothing.
        is_spare = kind == WEEKDAY and kinds.startswith(date_parts.ABSOLUTE, i + 1)
        starts = [i + 1, i] if is_spare else [i]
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
            if is_date and (readings := date_parts.readings(shape, chosen, today)):
                is_relative, is_range = shape in date_parts.RELATIVE, THROUGH in shape
                found.append(Mention(readings, parts[i].start, end, is_relative, is_range))
                break
    return found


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
    found = date_parts.parts(text, languages)
    following = (found[i + 1 : i + 3] for i, part in enumerate(found) if part.word in cues)
    return any(part.kind in (UNIT, WEEKDAY) for near in following for part in near)


def moment(text: str, now: datetime, end: bool = False) -> datetime:
    """Read a point in time. A whole day stands for its start, or with `end` for its end."""
    text = text.strip()
    if text.lower() == "now":
        return now
    units = "m|mins?|minutes?|h|hrs?|hours?|d|w"
    if back := re.fullmatch(rf"(?i)-?(\d{{1,4}}|an?) ?({units})(?: ago)?", text):
        count = int(back[1]) if back[1].isdigit() else 1
        return now - timedelta(minutes=count * _UNIT_MINUTES[back[2][0].lower()])
    if ":" in text and (exact := clock.parse(text)):
        return exact
    timed = re.search(f"{_TIME}$", text)
    if timed and int(timed[1]) < 24:
        hour = int(timed[1])
        if timed[3]:
            hour = hour % 12 + 12 * (timed[3].lower() == "pm")
        day = span(text[: timed.start()] or "today", now.date())[0]
        at = time(hour, int(timed[2] or 0))
    else:
        day, at = span(text, now.date())[end], time.max if end else time.min
    return datetime.combine(date.fromisoformat(day), at).astimezone()


def may_name_a_day(text: str, digits: bool = True) -> bool:
    """Most texts have no date, and are spared the grammar."""
    if digits and re.search(_NUMERIC, text):
        return True
    said = set(folding.words(text))
    return any(not said.isdisjoint(_date_words(each)) for each in _languages(text, QUERY))


def _in_full(text: str, today: date) -> str:
    """Rewrite the forms that are dates only where nothing else can be meant."""
    if ":" in text and (exact := clock.parse(text)):
        return exact.date().isoformat()
    if short := re.fullmatch(r"(\d\d?([./])\d\d?\2)(\d\d)", text):
        return f"{short[1]}{19 if 2000 + int(short[3]) > today.year + 20 else 20}{short[3]}"
    text = re.sub(r"^((?:19|20)\d\d)(\d\d)(\d\d)$", r"\1-\2-\3", text)
    return re.sub(r"(?<=\d{4}) ?г(?:ода?|оду)?$", "", text)


@cache
def _date_words(language: Language) -> frozenset[str]:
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


@cache
def _shapes_of(kinds: str) -> list[str]:
    return [shape for shape in _SHAPES if kinds.startswith(shape)]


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
    if it.kinds_before.endswith(ORDINAL) or re.match(" of (?:the|every|each) ", it.after):
        return True
    if it.shape == "SW":
        return False
    if it.shape == "WTW":
        is_working_week = it.parts[0].value == 0 and it.parts[2].value > 3
        if is_working_week or "open" in it.before:
            return True
    elif it.kinds_before == "WT" or re.match(_ANY_SUCH_DAY, it.after):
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
    is_amount = re.match(r"\s?[%$€£]", it.after)
    is_hour = numbers[1:] and re.match(r" [ap]m\b", it.after)
    is_score = it.shape == "NM" and re.search(r"\d-$", it.opening)
    return all(n[0].isdigit() for n in numbers) and not (
        is_verb or is_amount or is_hour or is_score
    )


def _is_date(it: _Candidate, where: int) -> bool:
    shape, first = it.shape, it.parts[0]
    if any(mark in it.written for mark in ";()!?\n") or (", " in it.written and "Y" not in shape):
        return False
    if any(p.kind == WEEKDAY and len(p.word) == 3 for p in it.parts if it.is_english):
        is_label = it.after.startswith(":") and not it.opening.rpartition("\n")[2].strip(" -*")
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
        is_short = it.parts[1].value in (date_parts.WEEK, date_parts.DAY)
        return it.is_english and is_linked and is_short
    if shape == "#":
        return _is_numeric_date(it)
    if shape == "N":  # "on the 17th", but not "on the 3rd floor"
        is_last = re.match(r"\s*(?:[.,;!?)]|$|(?:at|and|so|but|for|with)\b)", it.after)
        return bool(is_last) and it.before[0] in ("on", "by", "until", "to")
    if shape in ("NM", "MN"):
        return _is_day_of_month(it)
    if shape == "W":
        is_plain = where == NOTE and (it.written.istitle() or not it.is_english)
        return it.is_led or is_plain or first.word > "\u3000"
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
