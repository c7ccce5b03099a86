"""Fold a whole file's bytes just enough for one query, at close to the speed of reading it.

Decoding and folding every character would take the whole time budget. So only the letters that
the query could match are folded, and only by operations that run in C.
"""

from __future__ import annotations

import re

from ..core import encoding
from . import folding

# First bytes of accented Latin letters. Looking for one byte costs almost nothing.
_ACCENTED = [bytes([lead]) for lead in range(0xC3, 0xC9)]
_ACCENTED_LONG = [bytes([0xE1, second]) for second in range(0xB8, 0xBC)]
# Full-width letters and digits, half-width kana, and ligatures.
_COMPATIBLE = rb"\xef(?:\xbc[\x90-\x99\xa1-\xba]|\xbd[\x81-\x9a\xa6-\xbf]|\xbe|\xac[\x80-\x86])"
_DECOMPOSED_KANA, _DECOMPOSED_HANGUL = (b"\xe3\x82\x99", b"\xe3\x82\x9a"), (b"\xe1\x84",)
_GREEK_AND_CYRILLIC = range(0x386, 0x500)
# In UTF-8, a Greek or Cyrillic capital differs from its small letter by a fixed step in the last
# byte, and at most by one in the first. So one table gives both the same bytes.
_CAPITALS = bytes([*range(0x41, 0x5B), *range(0x90, 0xB0), 0xCF, 0xD1])
_SMALL = bytes([*range(0x61, 0x7B), *range(0xB0, 0xC0), *range(0x80, 0x90), 0xCE, 0xD0])
_TWO_BYTE_LOWER = bytes.maketrans(_CAPITALS, _SMALL)


class Alphabet:
    """The scripts that a folded query uses."""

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
            return folding.plain(encoding.from_utf8(data)).encode()
        if self._needs_composing(data):
            data = folding.compose(encoding.from_utf8(data)).encode()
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
        if self._wide and 0xEF in data and re.search(_COMPATIBLE, data):
            return True
        return any(mark[0] in data and mark in data for mark in self._loose)


def _unaccented(data: bytes, lead: bytes) -> bytes:
    """Replace each distinct character with this first byte, all its copies at once."""
    position = data.find(lead)
    while position >= 0:
        char = data[position : position + len(lead) + 1]
        base = folding.plain(char.decode(errors="ignore")).encode()
        if base and base != char:
            data = data.replace(char, base)
        position = data.find(lead, position + 1)
    return data
