"""Find, mostly by bytes alone, the lines of a file that may name a day of some periods.

Reading dates is slow, and most notes have none. A date with digits can stand in a note of any
age. One in words, such as "on Friday", only reaches a little way from the day it was written.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from datetime import date
from functools import cache

from ..core import clock, encoding
from ..core.typed import NamedTuple
from ..language import dates, folding, words
from ..language.alphabet import Alphabet
from ..language.dates import Period
from ..language.tables import Language

# How many days ahead these reach: tomorrow, Friday, Friday next week, Friday 17th, in ten weeks.
_NEAR, _WEEK, _WEEKS, _MONTHS, _FAR = 2, 7, 14, 62, 92
_NUMBERS = bytes.maketrans(b"123456789(*[|_\t\n~", b"0" * 9 + b" " * 8)
# A number that starts a word, and is no time of day. The digit comes first, for speed.
_NUMBER = re.compile(rb"0(?<= 0)(?!0?:)(?:[./-]?0){0,7}")
_SEPARATORS = bytes.maketrans(b"./-", b"   ")
_HAN_MONTH = "月".encode()
_HAN_NUMBERS = tuple(each.encode() for each in "0123456789０１２３４５６７８９一二三四五六七八九十")
_PLURALS = (rb"days(?<=[nsri]days)", b"tags ")  # Mondays, montags
_REACH = 44
_WHOLE = 3
_SPACES = bytes(32 if code < 128 and not chr(code).isalnum() else code for code in range(256))
# A letter of each script that has tables, and a byte that its text has.
_SCRIPTS = {"a": 0xC3, "а": 0xD0, "ぁ": 0xE3, "天": 0xE5, "月": 0xE6}


class _Wanted(NamedTuple):
    """The months and the days of the month that some periods have."""

    months: frozenset[int]
    days: frozenset[int]
    is_long: bool  # a whole month fits in one
    length: int  # in days, from the first to the last


class _Cue(NamedTuple):
    reach: int  # in days
    needle: bytes
    company: list[bytes]  # one of these must stand beside it


class _Cues(NamedTuple):
    alphabet: Alphabet
    months: list[bytes]
    nearby_months: list[bytes]  # in which a range may start or end
    through: re.Pattern[bytes]  # what joins a second date to a first
    wordy: list[_Cue]
    repeats: list[re.Pattern[bytes]]
    repeated: list[bytes]


def lines(data: bytes, day: str, periods: tuple[Period, ...]) -> list[int]:
    """Return the lines in order, counted from 0. `day` is when the file was written, if known."""
    want, age = _wanted(periods), clock.days_between(day, min(periods)[0]) if day else 0
    # Only a short text can be in another language and have none of its letters.
    scripts = "".join(s for s, lead in _SCRIPTS.items() if lead in data) + "a" * (len(data) < 4096)
    cues = _cues(scripts, want)
    found = set()
    views = [(data, _with_digits(data, cues, want, age))]
    # "Friday" needs a day to count from. An undated file may have one in a heading.
    if want.is_long or (age <= _FAR if day else re.search(rb"20\d\d(?<![\w.]20..)", data)):
        cased = cues.alphabet.plain(data)
        views.append((cased, _in_words(cased, cues, age)))
    for text, offsets in views:
        line = counted = 0
        for at in offsets:
            if not day or _may_name(_around(text, at), day, periods, is_english=not scripts):
                line, counted = line + text.count(b"\n", counted, at), at
                found.add(line)
    for pattern in cues.repeats:
        for cue in pattern.finditer(data):
            if _may_repeat(_around(data, cue.start()), cues):
                found.add(data.count(b"\n", 0, cue.start()))
    # "Today is Ivy's birthday" comes round in the same weeks of each later year.
    if age + want.length > 350 and (age + want.length + 7) % 365.25 <= want.length + 9 + _WEEKS:
        low = data.lower()
        for word in filter(low.__contains__, words.ENGLISH.yearly.encode().split()):
            found.update(n for n, text in enumerate(low.split(b"\n")) if word in text)
    return sorted(found)


def _cue(word: str) -> re.Pattern[bytes]:
    """Find a whole word by all but its first letter, which may be a capital."""
    rest = (word[1:] or word).replace("_", " ").encode()
    return re.compile(rest + (rb"(?<![a-z].%s)(?![a-z])" % rest) * word.isascii())


def _may_repeat(near: bytes, cues: _Cues) -> bool:
    """A series names a weekday, or a day of the month."""
    return _has_word(b" %s " % near.translate(_SPACES), cues, cues.repeated)


def _offsets(data: bytes, needle: bytes) -> Iterator[int]:
    at = -1
    while (at := data.find(needle, at + 1)) >= 0:
        yield at


def _with_digits(data: bytes, cues: _Cues, want: _Wanted, age: int) -> list[int]:
    months = (m.start() for m in re.finditer(_HAN_MONTH, data)) if 0xE6 in data else ()
    found = [at for at in months if data.endswith(_HAN_NUMBERS, 0, at)]
    # Most digits in a log are its entries' times, and the pattern would stop at each.
    for number in _NUMBER.finditer(data.translate(_NUMBERS).replace(b"00:00", b":::::")):
        at = number.start()
        is_joined = cues.through.search(data, at, number.end() + 24)  # seldom, and quick to tell
        if is_joined and _may_open_range(data, at, number.end(), cues):
            found.append(at)
            continue
        parts = list(map(int, data[at : number.end()].translate(_SEPARATORS).split()))
        if not want.is_long and want.days.isdisjoint(parts):
            continue
        is_numeric = parts[1:] and not want.months.isdisjoint(parts)
        is_ordinal = age <= _MONTHS and (
            data[number.end() : number.end() + 1].isalpha() or data.endswith(b"a ", 0, at)  # dia 22
        )
        if is_numeric or is_ordinal or _has_word(_around(data, at, 20), cues, cues.months):
            found.append(at)
    # A log's title is its own day.
    return sorted(at for at in found + [0] * data[:1].isdigit() if at != 2 or data[:1] != b"#")


def _may_open_range(data: bytes, at: int, end: int, cues: _Cues) -> bool:
    """A range takes in days that it does not spell out."""
    if b"/" in data[at:end]:  # 5/22-5/25
        return True
    is_whole = end - at > 7  # 2026-05-19
    rest = data[end if is_whole else at : end + 24].partition(b"\n")[0]
    if not cues.through.search(rest):
        return False
    return is_whole or _has_word(_around(data, at, 32), cues, cues.nearby_months)


def _in_words(cased: bytes, cues: _Cues, age: int) -> list[int]:
    lower = cues.alphabet.lower
    spaced = cased.translate(lower(_SPACES)) + b" "  # one pass folds case too
    found = []
    for reach, needle, company in cues.wordy:
        for at in _offsets(spaced, needle) if age <= reach else ():
            if not company or _has_any(lower(_around(cased, at + 1, 20)), company):
                found.append(at + 1)
    return sorted(found + [0] * cased[:1].isalpha())


def _as_word(needle: bytes) -> bytes:
    """A short word must stand whole: fri is not in friend."""
    whole = b" %s%s" % (needle.translate(_SPACES), b" " * (len(needle) <= _WHOLE))
    return whole if needle.isascii() else needle


def _may_name(written: bytes, day: str, periods: Sequence[Period], is_english: bool) -> bool:
    """Tell whether some words can be read as a day of the periods, in this year or another."""
    text, want = written.decode("utf-8", "ignore"), _wanted(periods)
    found = dates.mentions(text, date.fromisoformat(day), dates.NOTE, [words.ENGLISH] * is_english)
    return any(
        any(start <= first <= end or start <= last <= end for start, end in periods)
        or (mention.is_range and any(first <= start <= last for start, _ in periods))
        or (not mention.relative and int(first[5:7]) in want.months and int(first[8:]) in want.days)
        for mention in found
        for first, last in mention.readings
    )


def _plural(language: Language, unit: int) -> str:
    """Return the forms of a unit that follow a large count."""
    forms = "".join(language.units.split()[unit : unit + 1])
    return forms.partition(",")[2] if "," in forms and forms.isascii() else forms


def _has_word(data: bytes, cues: _Cues, needles: list[bytes]) -> bool:
    plain = data if data.isascii() else folding.plain(encoding.from_utf8(data)).encode()
    return _has_any(cues.alphabet.lower(plain), needles)


def _has_any(data: bytes, needles: list[bytes]) -> bool:
    return any(map(data.__contains__, needles))


def _around(data: bytes, at: int, reach: int = _REACH) -> bytes:
    """Return the nearby bytes of the same line. Letters of other scripts take more."""
    reach *= 1 if data[at : at + 8].isascii() else 2
    before, after = data[max(at - reach, 0) : at], data[at : at + reach]
    return before.rpartition(b"\n")[2] + after.partition(b"\n")[0]


@cache
def _wanted(periods: tuple[Period, ...]) -> _Wanted:
    sizes = [min(clock.days_between(*period) + 1, 366) for period in periods]
    days = [clock.shift(first, n) for (first, _), size in zip(periods, sizes) for n in range(size)]
    months, numbers = (frozenset(int(day[at : at + 2]) for day in days) for at in (5, 8))
    length = clock.days_between(min(periods)[0], max(last for _, last in periods))
    return _Wanted(months, numbers, max(sizes) >= 28, length)


@cache
def _cues(scripts: str, want: _Wanted) -> _Cues:
    languages = list(dict.fromkeys([words.ENGLISH, *words.possible(scripts)]))
    alphabet = Alphabet(" ".join(f"{each.months} {each.weekdays}" for each in languages))

    @cache
    def needles(groups: str, *only: int) -> list[bytes]:
        chosen = [group for n, group in enumerate(groups.split()) if n in only or not only]
        forms = {form.replace("_", " ") for group in chosen for form in group.split(",")}
        starts = tuple(form for form in forms if len(form) > _WHOLE)
        shortest = (form for form in forms if not form[:-1].startswith(starts))
        return [alphabet.lower(form.encode()) for form in sorted(shortest)]

    def months(it: Language) -> list[bytes]:
        return needles(it.months, *(month - 1 for month in want.months))

    def in_words(it: Language) -> Iterator[_Cue]:
        hence = [b"%s " % each if each.isascii() else each for each in needles(it.hence)]
        if it is words.ENGLISH:  # where "in" is too common to tell anything
            hence = [b"in %s " % each for each in needles(it.counts)]
            hence += [b"in %d" % n for n in range(10)] + [b"week on", b"s from", b"week from"]
            # "The first Monday of June"
            yield from (_Cue(_FAR, each, months(it)) for each in (b"day of", b"day in"))
        with_week = needles(it.steps, 1, 2) + needles(it.weekdays)  # "next week", "Friday week"
        for reach, looked_for, company in (
            (0, needles(it.near_days, 2), []),
            (_NEAR, needles(it.near_days, 3, 4), []),
            (_WEEK if it is words.ENGLISH else _WEEKS, needles(it.weekdays), []),
            (_WEEKS, needles(it.units, 2) + needles(it.units, 1), with_week),
            (_WEEKS, needles(it.units, 0, 1, 5), hence),
            (_FAR, [needle for n in (0, 1) for needle in needles(_plural(it, n))], hence),
            (
                _FAR if max(want.days) >= 28 else _WEEKS,
                needles(it.end),
                needles(it.units) + months(it),
            ),
            (_FAR, needles(it.units, 3) * want.is_long, needles(it.steps, 1, 2)),
            (10_000, months(it) * want.is_long, []),
        ):
            yield from (_Cue(reach, _as_word(needle), company) for needle in looked_for)

    wordy = [cue for each in languages for cue in in_words(each)]
    near = {(month + step) % 12 for month in want.months for step in (-2, -1, 0)}
    through = [f" {word} " for each in languages for word in each.through.split()]
    return _Cues(
        alphabet,
        [needle for each in languages for needle in months(each)],
        [needle for each in languages for needle in needles(each.months, *near)],
        re.compile(rf"(?:-(?<!\n-)|–|—(?<!\* —)|{'|'.join(through)})[^\d]{{0,21}}\d".encode()),
        wordy,
        [
            *map(re.compile, _PLURALS[: len(languages)]),
            *(_cue(w) for it in languages for w in it.repeats.split()),
        ],
        [_as_word(needle) for it in languages for needle in needles(it.weekdays)]
        + [n for it in languages for n in needles(it.units, 3)],
    )
