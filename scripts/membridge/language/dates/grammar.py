"""Find the dates in a text, and tell them from prices, scores, versions and habits."""

from __future__ import annotations

import re
from datetime import date
from functools import cache

from ...core.text import sentences
from ...core.typed import NamedTuple
from .. import words
from ..tables import Language
from . import FLAG, NOTE, QUERY, Mention, ranges, shapes
from . import parts as date_parts
from .parts import EVERY, ORDINAL, OTHER, THROUGH, WEEKDAY, Part

_SHAPES = shapes.ABSOLUTE + shapes.RELATIVE + shapes.BARE
_NTH = r"(?i)\d(?:st|nd|rd|th)\b"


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
    parts = ranges.marked(text, date_parts.parts(text, languages), languages)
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
        starts = [i + 1, i] if kind == WEEKDAY and kinds.startswith(shapes.ABSOLUTE, i + 1) else [i]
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
                is_relative, is_range = shape in shapes.RELATIVE, THROUGH in shape
                found.append(Mention(readings, parts[i].start, end, is_relative, is_range))
                break
    return found


@cache
def _shapes_of(kinds: str) -> list[str]:
    return [shape for shape in _SHAPES if kinds.startswith(shape)]


def _readings(candidate: _Candidate, today: date) -> list[tuple[str, str]]:
    read = ranges.readings if THROUGH in candidate.shape else shapes.readings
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
    if it.shape in shapes.COUNTED:  # not "last Friday, March 13"
        return bool(re.search(r" (?:of|in) ", it.written))
    if it.shape == "UN":  # "dia 22", but not "day 22"
        return first.word == "dia" and last.word.isdigit() and it.kind_after not in ("M", "T")
    if it.shape in ("E", "SE"):
        return last.word[0] == "月"
    return it.shape != "U" or first.value == shapes.WEEKEND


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
    if shape in shapes.RANGES:
        return _is_range(it)
    if shape == "U":  # in a note, "for the weekend" may be any
        return where == QUERY and it.before == ["for", "the"]
    if shape == "UA":  # "неделю назад", but also "пару недель назад"
        return False
    if shape in ("NU.W", "NU.D", "WU"):
        is_linked = shape == "WU" or it.parts[2].word in ("on", "from")
        return it.is_english and is_linked and it.parts[1].value in (shapes.WEEK, shapes.DAY)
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
        return it.parts[1].value != shapes.DAY and not (it.is_english and it.written[-1] == "s")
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
