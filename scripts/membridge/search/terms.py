"""The things that a query looks for, and what counts as a match of each.

A term searches two views of the same bytes: `low`, folded, and `cased`, which still has its
ASCII capitals.
"""

from __future__ import annotations

import re
from collections.abc import Callable

from ..core import files
from ..language import folding, words
from ..language.tables import Language

Lower = Callable[[bytes], bytes]
# The offset and strength of each match.
Matches = list[tuple[int, float]]

PREFIX = COMPOUND = 0.5
_SHORT_PREFIX = 0.25
_TAIL = re.compile(rb"(?<=[A-Z])[A-Z]{1,40}(?![a-z])|[a-z]{0,40}")
_GAP = rb"(?:[^a-z0-9\x80-\xff]|\xc2.|[\xe2\xe3]\x80.|\xef\xbc.)"

# First bytes of accented Latin letters. Looking for one byte costs almost nothing.
_ACCENTED = [bytes([lead]) for lead in range(0xC3, 0xC9)]
_ACCENTED_LONG = [bytes([0xE1, second]) for second in range(0xB8, 0xBC)]
# Full-width letters and digits, half-width kana, and ligatures.
_COMPATIBLE = rb"\xef(?:\xbc[\x90-\x99\xa1-\xba]|\xbd[\x81-\x9a\xa6-\xbf]|\xbe|\xac[\x80-\x86])"
_EMOJI_STYLE = b"\xef\xb8"  # starts as those do, and is far more common
_DECOMPOSED_KANA, _DECOMPOSED_HANGUL = (b"\xe3\x82\x99", b"\xe3\x82\x9a"), (b"\xe1\x84",)
_GREEK_AND_CYRILLIC = range(0x386, 0x500)
# In UTF-8, a Greek or Cyrillic capital differs from its small letter by a fixed step in the last
# byte, and at most by one in the first. So one table gives both the same bytes.
_CAPITALS = bytes([*range(0x41, 0x5B), *range(0x90, 0xB0), 0xCF, 0xD1])
_SMALL = bytes([*range(0x61, 0x7B), *range(0xB0, 0xC0), *range(0x80, 0x90), 0xCE, 0xD0])
_TWO_BYTE_LOWER = bytes.maketrans(_CAPITALS, _SMALL)


class Term:
    """Matches anywhere, as scripts without spaces need.

    `label` is the query's word that the term comes from. `boost` scales its score, and `need` its
    part in deciding whether a hit answers the query.
    """

    def __init__(self, label: str, needles: list[bytes], boost: float = 1, need: float = 1) -> None:
        self.label, self.needles, self.boost, self.need = label, needles, boost, need
        self.key = needles[0]
        self.corrected = ""
        self.is_name = self.is_lent = self.is_everyday = False
        # A number or a letter that tells one thing from its like: room 12, vitamin C.
        self.is_exact = False
        # If not, it is looked for only beside the other terms.
        self.is_scanned = True

    def matches(self, low: bytes, cased: bytes, start: int, end: int) -> Matches:
        found = []
        for needle in self.needles:
            i = low.find(needle, start, end)
            while i >= 0:
                stop = i + len(needle)
                if strength := self.strength(low, cased, i, stop):
                    found.append((i, strength))
                i = low.find(needle, stop, end)
        return found

    def strength(self, low: bytes, cased: bytes, start: int, stop: int) -> float:
        return 1


class Word(Term):
    """An English word: in full in any of its forms, and in part as one end of a longer word."""

    def __init__(self, label: str, word: str, boost: float = 1, need: float = 1) -> None:
        super().__init__(label, [start.encode() for start in words.beginnings(word)], boost, need)
        self._word, self._stem = word, words.english_stem(word)
        self.key = self._stem.encode()
        self._strengths = {word.encode(): 1.0}

    def strength(self, low: bytes, cased: bytes, start: int, stop: int) -> float:
        is_inside = start and 96 < low[start - 1] < 123 and not _is_hump(cased, start)
        if is_inside and not (len(self._stem) > 4 and _ends_compound(low, start)):
            return 0
        tail = _TAIL.match(cased, stop)
        word = low[start : tail.end() if tail else stop]
        if word not in self._strengths:
            self._strengths[word] = self._compare(word.decode())
        if self._strengths[word] == _SHORT_PREFIX and cased[start] > 90 and self.label.istitle():
            return 0  # Sam may be Samantha, but is not the same
        return COMPOUND * (self._strengths[word] == 1) if is_inside else self._strengths[word]

    def _compare(self, word: str) -> float:
        if words.english_stem(word) == self._stem:
            return 1
        # The stem of "party" is "parti", which is no word: "partial" does not start with it.
        if len(self._stem) > 3 and word.startswith(words.base(self._word)[: len(self._stem)]):
            return PREFIX
        return _SHORT_PREFIX if len(self._word) > 2 and word.startswith(self._word) else 0


class Stem(Term):
    """A word of another language: its stem, in full with one of its endings or any short one."""

    def __init__(self, label: str, stem: str, lower: Lower, language: Language) -> None:
        super().__init__(label, [lower(stem.encode())])
        self._width, self._is_short = len(stem[0].encode()), len(stem) < 4
        self._endings = lower(f" {' '.join(language.endings.split())} ".encode())
        self._compounds = language.compounds and not self._is_short
        # Hebrew and Arabic write articles and prepositions as part of the word.
        self._anywhere = "\u0590" <= stem[0] <= "\u06ff" and len(stem) > 2

    def strength(self, low: bytes, cased: bytes, start: int, stop: int) -> float:
        if self._anywhere:
            return 1
        if start >= self._width and self._is_letter(low, start - self._width):
            return float(self._compounds and _ends_compound(low, start))
        end = stop
        while end - stop < 24 and self._is_letter(low, end):
            end += self._width
        if end == stop or b" %s " % low[stop:end] in self._endings or not self._endings.strip():
            return 1
        if self._is_short:
            return 0
        return 1 if self._compounds or end - stop < 4 * self._width else PREFIX

    def _is_letter(self, low: bytes, i: int) -> bool:
        byte = low[i : i + 1]
        return byte.isalpha() if self._width == 1 else byte == self.key[:1]


class Name(Term):
    """A name that is also a function word, such as Will. Only its capital tells them apart."""

    def strength(self, low: bytes, cased: bytes, start: int, stop: int) -> float:
        is_whole = not _joins(low, start) and not _joins(low, stop)
        return is_whole and cased[start] < 91 and not low.startswith((b"'t", b" you", b" i "), stop)


class Either(Term):
    """A word, or another name for the same thing."""

    def __init__(self, choices: list[Term]) -> None:
        first = choices[0]
        needles = [needle for choice in choices for needle in choice.needles]
        super().__init__(first.label, needles, first.boost, first.need)
        self.key, self.is_name, self._choices = first.key, first.is_name, choices

    def matches(self, low: bytes, cased: bytes, start: int, end: int) -> Matches:
        return [match for term in self._choices for match in term.matches(low, cased, start, end)]


class Literal(Term):
    """A number or an identifier, whole: 12 is not in 1234."""

    def strength(self, low: bytes, cased: bytes, start: int, stop: int) -> float:
        return not _joins(low, start) and not _joins(low, stop)


class Phrase(Term):
    """Words in order, with nothing but space and punctuation between them."""

    def __init__(self, label: str, words: list[str], lower: Lower) -> None:
        parts = [lower(word.encode()) for word in words]
        super().__init__(f'"{label}"', [max(parts, key=len)], boost=1.5)
        self.key = b" ".join(parts) + b'"'
        self._reach = len(self.key) + 24 * (len(parts) - 1)
        gap = _GAP + (b"{0,6}" if any(folding.is_unspaced(word[0]) for word in words) else b"{1,8}")
        self._pattern = re.compile(gap.join(map(re.escape, parts)), re.S)

    def strength(self, low: bytes, cased: bytes, start: int, stop: int) -> float:
        first, last = max(start - self._reach, 0), stop + self._reach
        if not self._pattern.search(low, first, last):
            return 0
        nearby = self._pattern.finditer(low, first, last)
        return any(
            m.start() <= start < m.end() and not _joins(low, m.start()) and not _joins(low, m.end())
            for m in nearby
        )


class Alphabet:
    """Folds a whole file's bytes just enough for one query, at close to the speed of reading it.

    Decoding and folding every character would take the whole time budget. So only the letters that
    the query could match are folded, and only by operations that run in C.
    """

    def __init__(self, query: str) -> None:
        letters = {char for char in query if folding.is_letter(char)}
        foreign = {char for char in letters if not char.isascii()}
        paired = {char for char in foreign if ord(char) in _GREEK_AND_CYRILLIC}
        self._latin = letters != foreign
        self._table = _TWO_BYTE_LOWER if paired else None
        self._slow = not all(map(folding.is_unspaced, foreign - paired))
        self._loose = _DECOMPOSED_KANA * any("ぁ" <= char <= "ヿ" for char in foreign)
        self._loose += _DECOMPOSED_HANGUL * any("가" <= char <= "힣" for char in foreign)
        self._wide = self._latin or bool(self._loose)
        pairs = ((chr(code), folding.plain(chr(code))) for code in _GREEK_AND_CYRILLIC if paired)
        self._swaps = [
            (char.encode(), base.encode())
            for char, base in pairs
            if base in paired and self.lower(char.encode()) != self.lower(base.encode())
            if char not in "ЀѐЍѝ"  # stress marks, too rare to be worth a pass each
        ]

    def lower(self, data: bytes) -> bytes:
        """Fold case. Every byte keeps its offset."""
        return data.translate(self._table) if self._table else data.lower()

    def plain(self, data: bytes) -> bytes:
        """Fold accents and other forms. Every line keeps its number."""
        if self._slow:
            return folding.plain(files.from_utf8(data)).encode()
        if self._needs_composing(data):
            data = folding.compose(files.from_utf8(data)).encode()
        if self._latin:
            for lead in _ACCENTED + _ACCENTED_LONG if 0xE1 in data else _ACCENTED:
                if lead[0] in data:  # a number is found faster than a string of one byte
                    data = _unaccented(data, lead)
        for char, base in self._swaps:
            if char[0] in data and char[1] in data:
                data = data.replace(char, base)
        return data

    def _needs_composing(self, data: bytes) -> bool:
        if 0xCC in data:  # a combining accent
            return True
        at = data.find(0xEF) if self._wide else -1
        while at >= 0 and data.startswith(_EMOJI_STYLE, at):
            at = data.find(0xEF, at + 1)
        if at >= 0 and re.search(_COMPATIBLE, data[at : data.rfind(0xEF) + 3]):
            return True
        return any(mark[0] in data and mark in data for mark in self._loose)


def _is_hump(cased: bytes, i: int) -> bool:
    """Tell whether a camelCase word starts here."""
    return 64 < cased[i] < 91 and (cased[i - 1] > 96 or cased[i + 1 : i + 2].islower())


def _joins(low: bytes, i: int) -> bool:
    """Tell whether the bytes on both sides of an offset are letters, or both digits."""
    pair = low[i - 1 : i + 1] if 0 < i < len(low) else b""
    return pair.isdigit() or pair.isalpha()


def _ends_compound(low: bytes, start: int) -> bool:
    """Tell whether a word of its own could stand before this one, as in "dashboard"."""
    return start > 3 and low[start - 4 : start].isalpha()


def _unaccented(data: bytes, lead: bytes) -> bytes:
    """Replace each distinct character with this first byte, all its copies at once."""
    first, end = data.find(lead), data.rfind(lead) + len(lead) + 1
    part, at = data[first:end], 0  # to replace is slow, and most files have only one or two
    while (at := part.find(lead, at)) >= 0:
        char = part[at : at + len(lead) + 1]
        base = folding.plain(char.decode(errors="ignore")).encode()
        if base and base != char:
            part = part.replace(char, base)
        at += 1
    return b"".join((data[:first], part, data[end:])) if first >= 0 else data
