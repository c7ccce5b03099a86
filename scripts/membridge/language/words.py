"""Which language a text is in, and which of its words carry meaning."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable
from functools import cache

from . import english_forms, folding
from .tables import Language, english

ENGLISH = english.TABLE
# The tables for each range of letters. They are imported when a text has such letters.
_SCRIPTS = (
    ("a", "z", ("english", "german", "spanish", "french", "portuguese", "turkish")),
    ("а", "я", ("russian",)),
    ("ء", "ي", ("arabic",)),
    ("ぁ", "ヿ", ("japanese",)),
    ("㐀", "鿿", ("chinese", "japanese")),
)
# With this many of its function words, a plain ASCII text is English.
_SURELY_ENGLISH = 3


@cache
def listed(words: str) -> frozenset[str]:
    """Return the words of a table's field."""
    return frozenset(words.split())


def possible(text: str) -> list[Language]:
    """Return every language that is written in a folded text's letters."""
    letters = set(text)
    names = (n for low, high, ns in _SCRIPTS if any(low <= c <= high for c in letters) for n in ns)
    return list(map(_table, dict.fromkeys(names)))


def detect(text: str, with_ties: bool = False) -> list[Language]:
    """Return the languages that a text shows signs of, by its function words and its letters.

    Bare keywords show none. Text in two scripts has a language for each. Everyday words break a
    tie, and English wins the rest.
    """
    folded = folding.fold(text[:2000])
    words = set(folding.runs(folded))
    english = len(words & listed(ENGLISH.stop))
    is_plain = text.isascii() or (folded.isascii() and text.lower().replace("’", "'") == folded)
    if is_plain and english >= max(_SURELY_ENGLISH, sum(len(w) < 5 for w in words) / 2):
        return [ENGLISH]
    signs = {
        each: len(words & listed(each.stop)) + any(c in text for c in each.letters)
        for each in possible(folded)
    }
    latin = [each for each in signs if each.stop.isascii()]
    most = max((signs[each] for each in latin), default=0)
    likeliest = [each for each in latin if most and signs[each] == most]
    if likeliest[1:] and not with_ties:
        usual = {each: len(words & listed(each.everyday)) for each in likeliest}
        likeliest = [each for each in likeliest if usual[each] == max(usual.values())]
        likeliest = [ENGLISH] if ENGLISH in likeliest else likeliest
    return likeliest + [each for each in signs if each not in latin]


def field(languages: list[Language], name: str) -> frozenset[str]:
    """Return a field's words in some languages, or in English if none has Latin letters."""
    spoken = languages if any(each.stop.isascii() for each in languages) else [ENGLISH, *languages]
    sets = [listed(getattr(each, name)) for each in spoken]
    return sets[0].union(*sets[1:]) if sets[1:] else sets[0]


def of_word(word: str, languages: list[Language]) -> Language:
    """Choose the language whose endings apply to a folded word."""
    if word.isascii():
        return next((each for each in languages if each.stop.isascii()), ENGLISH)
    return next(iter(possible(word[0])), Language())


def stem(word: str, language: Language) -> str:
    """Return what the forms of a folded word have in common."""
    if language is ENGLISH:
        return english_forms.stem(word)
    if not language.endings:  # with no table, the last letters are left open
        return word[: max(len(word) - 2, min(len(word), 3 + (len(word) > 4)))]
    prefix = next((p for p in language.prefixes.split() if word.startswith(p)), "")
    word = word[len(prefix) :] if len(word) - len(prefix) > 2 else word
    word = next(
        (word[:n] for n in range(3, len(word)) if word[n:] in listed(language.endings)), word
    )
    fleeting = (each for each in language.fleeting.split() if len(word) > 5 and word.endswith(each))
    return word.removesuffix(next(fleeting, ""))


def is_everyday(word: str, language: Language) -> bool:
    """A form in -ing may be a thing of its own, such as running or reading."""
    is_inflected = language is ENGLISH and not word.endswith("ing")
    forms = (word, english_forms.base(word)) if is_inflected else (word,)
    return not listed(language.everyday).isdisjoint(forms)


def has_any(text: str, cues: Iterable[str]) -> bool:
    """Tell whether a text has one of a table's words or phrases."""
    said = "_".join(["", *folding.runs(folding.fold(text)), ""])
    return any((cue if cue > "\u3000" else f"_{cue}_") in said for cue in cues)


def pieces(run: str) -> list[str]:
    """Split a run of Chinese or Japanese at its question words and particles."""
    languages = possible(run)
    stop = sorted((w for each in languages for w in each.stop.split()), key=len, reverse=True)
    # A kana particle is known by standing between other characters.
    particles = "".join(each.endings for each in languages).replace(" ", "")
    stop += [f"(?<![ぁ-ん])[{particles}](?![ぁ-ん])"] * bool(particles)
    for cuts in (stop[:-1], stop[-1:]) if stop else ():
        run = re.sub("|".join(cuts), " ", run)
    return run.split()


def stems(text: str) -> list[str]:
    """Return the stems of the words that carry meaning, in order."""
    languages = detect(text)
    stop = field(languages, "stop")
    return [
        word if folding.is_unspaced(word[0]) else stem(word, of_word(word, languages))
        for word in folding.words(text)
        if word not in stop
    ]


def overlap(a: Collection[str], b: Collection[str]) -> float:
    """Return the part of the shorter of two lists of stems that the other has too."""
    first, second = set(a), set(b)
    return len(first & second) / (min(len(first), len(second)) or 1)


@cache
def _table(name: str) -> Language:
    table: Language = __import__(f"tables.{name}", globals(), level=1, fromlist=["TABLE"]).TABLE
    return table
