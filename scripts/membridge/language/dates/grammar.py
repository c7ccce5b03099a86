"""Find the dates in a text, and tell them from prices, scores, versions and habits."""

from __future__ import annotations

import re
from datetime import date
from functools import cache

from ...core.hints import NamedTuple
from .. import words
from ..tables import Language
from . import FLAG, NOTE, Mention, shapes
from . import parts as date_parts
from .parts import EVERY, OTHER, WEEKDAY, Part

_SHAPES = shapes.ABSOLUTE + shapes.RELATIVE + shapes.BARE


class _Candidate(NamedTuple):
    """Some parts that have a date's shape, and what stands around them."""

    shape: str
    parts: list[Part]
    written: str
    before: list[str]  # two words
    after: str
    is_led: bool  # by a preposition
    is_english: bool


def find(text: str, today: date, languages: list[Language], where: int) -> list[Mention]:
    parts = date_parts.parts(text, languages)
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
        for at, shape in ((n, s) for n in starts for s in _shapes_of(kinds[n : n + 4])):
            chosen = parts[at : at + len(shape)]
            start, end = chosen[0].start, chosen[-1].end
            around = text[start:end], before, text[end : end + 12], before[1] in prepositions
            candidate = _Candidate(shape, chosen, *around, is_english)
            is_habit = EVERY in kinds[max(i - 1 - (shape == "W"), 0) : i] and shape in ("W", "D")
            is_date = where == FLAG or (not is_habit and _is_date(candidate, where))
            if is_date and (readings := _readings(candidate, today)):
                found.append(Mention(readings, parts[i].start, end, shape in shapes.RELATIVE))
                break
    return found


@cache
def _shapes_of(kinds: str) -> list[str]:
    return [shape for shape in _SHAPES if kinds.startswith(shape)]


def _readings(candidate: _Candidate, today: date) -> list[tuple[str, str]]:
    if candidate.shape == "N" and not re.fullmatch(r"(?i)\d+(?:st|nd|rd|th)", candidate.written):
        return []
    try:
        days = shapes.readings(candidate.shape, candidate.parts, today)
    except (ValueError, OverflowError):  # such as 30 February
        return []
    return [(first.isoformat(), last.isoformat()) for first, last in days]


def _is_date(it: _Candidate, where: int) -> bool:
    shape, first = it.shape, it.parts[0]
    if any(mark in it.written for mark in ";()!?\n") or (", " in it.written and "Y" not in shape):
        return False
    if any(p.kind == WEEKDAY and len(p.word) == 3 for p in it.parts if it.is_english):
        return it.written.split()[-1].istitle() and (it.is_led or shape == "SW")  # not "the sun"
    if shape in ("NU.W", "NU.D", "WU"):
        is_linked = shape == "WU" or it.parts[2].word in ("on", "from")
        return it.is_english and is_linked and it.parts[1].value in (shapes.WEEK, shapes.DAY)
    if shape == "#":
        return _is_numeric_date(it)
    if shape == "N":  # "on the 17th", but not "on the 3rd floor"
        is_last = re.match(r"\s*(?:[.,;!?)]|$|(?:at|and|so|but|for|with)\b)", it.after)
        return bool(is_last) and it.before[0] in ("on", "by", "until", "to")
    if shape in ("NM", "MN"):
        number = next(part.word for part in it.parts if part.kind == "N")
        is_verb = number.isdigit() and not it.is_led and re.search(r"\bma(?:y|r|rch)\b", it.written)
        return number[0].isdigit() and not is_verb and not re.match(r"\s?[%$€£]", it.after)
    if shape == "W":
        is_plain = first.word > "\u3000" or (
            where == NOTE and (it.written.istitle() or not it.is_english)
        )
        is_habit = re.match(r" (?:to [A-Z]|through |\w+ings\b|nights\b)", it.after)
        return (it.is_led or is_plain) and not is_habit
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
        return not it.is_english and len(it.written) == 5 and (it.is_led or it.after[:1] == ".")
    return it.is_led and it.before[1] not in ("of", "in", "after", "around")
