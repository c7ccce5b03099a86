"""Find, by bytes alone, the places in a file that may name a day of some periods.

Reading dates is slow, and most notes have none. A date with digits can stand in a note of any
age. One in words, such as "on Friday", only reaches a little way from the day it was written.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cache

from ..core import clock, encoding
from ..core.hints import NamedTuple
from ..language import folding, words
from ..language.dates import Period
from ..language.tables import Language
from .alphabet import Alphabet

# How many days ahead these reach: "tomorrow", "Friday next week", "on the 17th", "in ten weeks".
_NEAR, _WEEKS, _MONTH, _FAR = 2, 14, 31, 92
_NUMBERS = bytes.maketrans(b"123456789(*[|_\t\n~", b"0" * 9 + b" " * 8)
# A number that starts a word, and is no time of day. The digit comes first, for speed.
_NUMBER = rb"0(?<= 0)(?!0?:)"
_HAN_MONTH = "月".encode()
_REACH = 36
# A word this short must stand whole: fri is not in friend.
_WHOLE = 3
# One letter of each script that has a table.
_SCRIPTS = {"a": (), "а": (0xD0,), "ぁ": (0xE3,), "月": (0xE6,)}


class Spot(NamedTuple):
    line: int
    text: str  # a few words on each side


class Wanted(NamedTuple):
    """The months and the days of the month that some periods have."""

    months: frozenset[int]
    days: frozenset[int]
    is_long: bool  # a whole month fits in one


class _Cues(NamedTuple):
    alphabet: Alphabet
    months: list[bytes]
    # By their reach, the words to look for, each with those of which one must stand beside it.
    wordy: list[tuple[int, bytes, list[bytes]]]


def wanted(periods: Sequence[Period]) -> Wanted:
    sizes = [min(clock.days_between(*period) + 1, 366) for period in periods]
    days = [clock.shift(first, n) for (first, _), size in zip(periods, sizes) for n in range(size)]
    months, numbers = (frozenset(int(day[at : at + 2]) for day in days) for at in (5, 8))
    return Wanted(months, numbers, max(sizes) >= 28)


def spots(data: bytes, age: int, want: Wanted) -> Iterator[Spot]:
    """`age` is how many days before the periods the file was written."""
    # A long file in another language than English has accents somewhere.
    is_english = len(data) > 4096 and 0xC3 not in data
    scripts = "".join(s for s, leads in _SCRIPTS.items() if all(lead in data for lead in leads))
    cues = _cues(scripts, is_english, want)
    found = [(data, at) for at in _with_digits(data, cues, want, age)]
    if age <= _FAR or want.is_long:
        cased = cues.alphabet.plain(data)
        found += [(cased, at) for at in _in_words(cues.alphabet.lower(cased), cues, age)]
    line, counted, last = 1, 0, data
    for text, at in found:
        if text is not last or at < counted:
            line, counted, last = 1, 0, text
        line, counted = line + text.count(b"\n", counted, at), at
        yield Spot(line, _around(text, at).decode("utf-8", "ignore"))


def _with_digits(data: bytes, cues: _Cues, want: Wanted, age: int) -> Iterator[int]:
    for number in re.finditer(_NUMBER, (b" " + data).translate(_NUMBERS)):
        at = number.start() - 1
        written = re.compile(rb"[\d./-]{1,10}").match(data, at)
        parts = {int(part) for part in re.split(rb"\D", written[0]) if part} if written else set()
        if want.is_long or not want.days.isdisjoint(parts):
            if age <= _MONTH or (written and written[0][3:] and want.months & parts):
                yield at
            else:
                near = folding.fold(encoding.from_utf8(_around(data, at, 24))).encode()
                if any(month in cues.alphabet.lower(near) for month in cues.months):
                    yield at
    if 0xE6 in data:
        yield from (each.start() for each in re.finditer(rb"\d" + _HAN_MONTH, data))


def _in_words(low: bytes, cues: _Cues, age: int) -> list[int]:
    found = []
    for reach, needle, company in cues.wordy:
        at = low.find(needle) if age <= reach else -1
        while at >= 0:
            after = low[at + len(needle) : at + len(needle) + 1] * (len(needle) <= _WHOLE)
            is_word = not (needle.isascii() and (low[at - 1 : at].isalpha() or after.isalpha()))
            if is_word and (not company or any(map(_around(low, at, 24).__contains__, company))):
                found.append(at)
            at = low.find(needle, at + 1)
    return sorted(found)


def _around(data: bytes, at: int, reach: int = _REACH) -> bytes:
    """Return the nearby bytes of the same line. Letters of other scripts take more."""
    reach *= 1 if data[at : at + 8].isascii() else 2
    before, after = data[max(at - reach, 0) : at], data[at : at + reach]
    return before.rpartition(b"\n")[2] + after.partition(b"\n")[0]


@cache
def _cues(scripts: str, is_english: bool, want: Wanted) -> _Cues:
    languages = words.possible(scripts[is_english:])
    languages += [words.ENGLISH] * is_english
    alphabet = Alphabet(" ".join(f"{each.months} {each.weekdays}" for each in languages))

    def needles(groups: str, only: Sequence[int] = ()) -> list[bytes]:
        chosen = [group for n, group in enumerate(groups.split()) if n in only or not only]
        forms = {form.replace("_", " ") for group in chosen for form in group.split(",")}
        starts = [form for form in forms if len(form) > _WHOLE]
        shortest = (f for f in forms if not any(f != g and f.startswith(g) for g in starts))
        return [alphabet.lower(form.encode()) for form in sorted(shortest)]

    def in_words(it: Language) -> Iterator[tuple[int, bytes, list[bytes]]]:
        months = needles(it.months, [month - 1 for month in want.months])
        counted = [b" %s " % each if each.isascii() else each for each in needles(it.hence)]
        for reach, looked_for, company in (
            (_NEAR, needles(it.near_days, [3, 4]), []),
            (0, needles(it.near_days, [2]), []),
            (_WEEKS, needles(it.weekdays) + needles(it.units, [2]), []),
            (_FAR, needles(it.units, [0, 1, 5]), [*counted, b" from ", b" on "]),
            (_FAR, needles(it.end), needles(it.units) + months),
            (_FAR, needles(it.units, [1, 3]) * (len(want.days) > 6), needles(it.steps, [1, 2])),
            (10_000, months * want.is_long, []),
        ):
            yield from ((reach, needle, company) for needle in looked_for)

    chosen = [month - 1 for month in want.months]
    return _Cues(
        alphabet,
        [needle for each in languages for needle in needles(each.months, chosen)],
        [cue for each in languages for cue in in_words(each)],
    )
