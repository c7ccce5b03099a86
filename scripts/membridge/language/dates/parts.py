"""Read a text as the parts that dates are made of, in whichever language."""

from __future__ import annotations

import re
from functools import cache

from ...core.typed import NamedTuple
from .. import folding
from ..tables import Language

# Each kind of part has a letter, so that the shape of a date is a short string.
MONTH, WEEKDAY, NEAR_DAY, STEP, UNIT, NUMBER, YEAR, DIGITS = "MWDSUNY#"
AGO, HENCE, END, EDGE, EVERY, OTHER = "AHEL*."
ORDINAL, THROUGH = "OT"
_LINK = " "
_DAY_NAME = r"(?:Mon|Tues?|Wed(?:nes)?|Thu(?:rs?)?|Fri|Sat(?:ur)?|Sun)(?:day)?"
_TOKEN = (
    r"\d{4}-\d\d(?:-\d\d)?(?![\d-])"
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
HAN_DIGITS = "一二三四五六七八九十"
_HAN_SPELLED = f"[{HAN_DIGITS}]{{1,2}}月[{HAN_DIGITS}]{{1,3}}[日号號]"
_ORDINALS = ("", "st", "nd", "rd", "th", "er", "o", "-го", "-е")


class Part(NamedTuple):
    kind: str
    value: int
    word: str  # folded
    start: int
    end: int


def parts(text: str, languages: list[Language]) -> list[Part]:
    """Return a part for each word or phrase. Words that only link the others are left out."""
    known, openings = _vocabulary(tuple(languages))
    tokens = list(re.finditer(_pattern(tuple(languages)), text))
    words = [folding.fold(token[0]) for token in tokens]
    found: list[Part] = []
    i = 0
    while i < len(words):
        size = 1
        if words[i] in openings:
            size = next((n for n in (3, 2) if "_".join(words[i : i + n]) in known), 1)
            size = min(size, len(words) - i)
        word = "_".join(words[i : i + size])
        span = tokens[i].start(), tokens[i + size - 1].end()
        kind, value = known.get(word) or (_number(word) if word[:1].isdigit() else (OTHER, 0))
        if "月" in word and re.fullmatch(_HAN_SPELLED, word):
            word = re.sub(f"[{HAN_DIGITS}]+", _han_number, word)
        if "月" in word and (han := re.fullmatch(_HAN_DATE, word)):
            named = zip((NUMBER, MONTH, YEAR), han.groups()[::-1])
            found += [Part(kind, int(digits), word, *span) for kind, digits in named if digits]
        elif kind != _LINK or not found or found[-1].kind == OTHER:
            found.append(Part(OTHER if kind == _LINK else kind, value, word, *span))
        i += size
    return found


def _han_number(spelled: re.Match[str]) -> str:
    tens, ten, ones = spelled[0].rpartition("十")
    high, low = (HAN_DIGITS.find(digit) + 1 if digit else 0 for digit in (tens, ones))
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
