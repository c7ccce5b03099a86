"""Runs of days, such as 23-25 May: where two dates are joined, and which days they take in."""

from __future__ import annotations

from datetime import date, timedelta

from ...core.text import sentences
from .. import words
from ..tables import Language
from . import LONGEST_RANGE, shapes
from .parts import DIGITS, MONTH, NUMBER, THROUGH, WEEKDAY, YEAR, Part
from .shapes import Days

_ENDS = MONTH + NUMBER + YEAR + DIGITS + WEEKDAY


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
        days = [(last - length, last) for last, _ in shapes.readings("W", parts[-1:], today)]
    elif DIGITS in start:
        firsts, lasts = (shapes.readings(DIGITS, [part], today) for part in parts[::2])
        days = [(first, last) for first, _ in firsts for _, last in lasts]
    else:
        days = []
        for last, _ in shapes.with_month(start | end, today):
            month = start.get(MONTH, last.month)
            year = start.get(YEAR, last.year - (month > last.month))
            days.append((date(year, month, start[NUMBER]), last))
    return [(first, last) for first, last in days if 0 < (last - first).days <= LONGEST_RANGE]
