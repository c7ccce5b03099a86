"""Case and accent folding that is right for each script."""

from __future__ import annotations

import unicodedata
from itertools import groupby

# Letters that Unicode does not decompose, but that people type without their stroke or ligature.
_PLAIN = dict(zip("łøđðħıŧ’‘ʼ‐", "loddhit'''-")) | {"æ": "ae", "œ": "oe", "þ": "th", "\xad": ""}
# In Cyrillic these are letters of their own, not accented ones.
_DISTINCT = "йїўѓќ"
# Accents of Latin, Greek and Cyrillic, and the optional points of Hebrew and Arabic. Other marks
# (Devanagari vowels, Thai tones, kana voicing) change the word, so they stay.
_OPTIONAL = ((0x300, 0x36F), (0x591, 0x5C7), (0x64B, 0x65F), (0x670, 0x670), (0xFE00, 0xFE0F))
_UNSPACED = (
    (0xE00, 0xEFF),  # Thai, Lao
    (0x1000, 0x109F),  # Myanmar
    (0x1780, 0x17FF),  # Khmer
    (0x3005, 0x3007),
    (0x3040, 0x30FF),  # kana
    (0x3400, 0x9FFF),  # Han
    (0xAC00, 0xD7AF),  # Hangul: spaced, but particles cling to the word
    (0x20000, 0x323AF),
)


class _Folds(dict[int, str]):
    """A table for str.translate that fills itself as characters turn up."""

    def __missing__(self, code: int) -> str:
        char = chr(code)
        if code > 127:
            char = char.casefold()
            if char not in _DISTINCT:
                parts = unicodedata.normalize("NFD", char)
                kept = "".join(_PLAIN.get(c, c) for c in parts if not _is_optional(c))
                char = unicodedata.normalize("NFC", kept)
        self[code] = char
        return char


_FOLDS = _Folds()
_WORDS = "".join(chr(code) if chr(code).isalnum() else " " for code in range(128))


def compose(text: str) -> str:
    if text.isascii():
        return text
    # NFKC splits one Thai and one Lao vowel that everybody types whole.
    composed = unicodedata.normalize("NFKC", text)
    return composed.replace("\u0e4d\u0e32", "\u0e33").replace("\u0ecd\u0eb2", "\u0eb3")


def plain(text: str) -> str:
    """Fold all but ASCII case, which still shows where camelCase words start."""
    is_plain = text.isascii() or text.replace("—", "").isascii()  # each logged line has a dash
    return text if is_plain else compose(text).translate(_FOLDS)


def fold(text: str) -> str:
    return plain(text).lower()


def is_unspaced(char: str) -> bool:
    return not char.isascii() and any(low <= ord(char) <= high for low, high in _UNSPACED)


def is_letter(char: str) -> bool:
    """Unlike \\w, keep combining marks with their word."""
    return char.isalnum() or unicodedata.category(char)[0] == "M"


def runs(text: str) -> list[str]:
    """Split into runs of letters and digits. A run also ends where an unspaced script begins."""
    if text.isascii():
        return text.translate(_WORDS).split()
    kinds = {char: is_letter(char) and 1 + is_unspaced(char) for char in set(text)}
    return ["".join(run) for kind, run in groupby(text, kinds.get) if kind]


def words(text: str) -> list[str]:
    """Return the folded words. In a script without spaces, each character is one."""
    found = runs(fold(text))
    if text.isascii():
        return found
    return [word for run in found for word in (run if is_unspaced(run[0]) else [run])]


def spelt_out(text: str) -> str:
    """Lower the case, and keep C, C++ and C# apart where punctuation is about to be dropped."""
    return text.lower().replace("++", "pp").replace("c#", "csharp")


def slug(text: str, fallback: str) -> str:
    """Make a safe file name that is the same however the text was typed or normalised."""
    name = "-".join(runs(spelt_out(compose(text))))
    return name.encode()[:80].decode(errors="ignore").strip("-") or fallback


def _is_optional(char: str) -> bool:
    code = ord(char)
    return (
        any(low <= code <= high for low, high in _OPTIONAL) and unicodedata.category(char) == "Mn"
    )
