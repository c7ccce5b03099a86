"""A phrase to forget: the texts that hold it, and those that hold something like it."""

from __future__ import annotations

import re
from collections.abc import Iterable

from ..core import lines
from ..core.errors import UsageError
from ..core.text import one_line
from ..language import folding
from ..state import forgotten

# The letters in which the forms of a name differ: Kowalska, Анны.
_ENDINGS = "aeiouyаеиийоуыьэюяіαεηιοςσ"
_LONGEST_ENDING = 3
# A word this long is seldom inside another by chance.
_DISTINCT = 5
_EXTRACT_CHARS = 40
_LEAD_IN_CHARS = 200
_FEW = 20


class Phrase:
    def __init__(self, text: str) -> None:
        self.words = forgotten.words(text)
        runs = folding.runs(folding.fold(text))
        if not runs:
            raise UsageError("give a phrase with at least one letter or digit")
        self._joined = f" {' '.join(self.words)} "
        self._forms = [re.compile(_forms(run)) for run in runs]
        longest = max(runs, key=len)
        # Every form of the phrase has this in one line, even where it runs on to the next.
        self.root = longest[0] if folding.is_unspaced(longest[0]) else _root(longest)
        self._is_signed = self.words != folding.words(text)
        self.holders: dict[str, set[str]] = {}  # by how they start

    def note_holders(self, texts: Iterable[str]) -> None:
        """Learn the texts that hold the phrase, of which a copy may be cut short."""
        for text in map(one_line, texts):
            self.holders.setdefault(text[:_EXTRACT_CHARS], set()).add(text)

    def holds(self, text: str) -> bool:
        """Tell whether a text has the phrase as whole words, in any case, accent or punctuation."""
        if self.root in folding.fold(text) and self._is_in(text):
            return True
        return bool(self.holders) and is_cut(text) and self._is_extract(text)

    def is_near(self, text: str) -> bool:
        """Tell whether a text has a form of each of its words, in any order."""
        if self._is_signed:
            return self._is_in(text)
        folded = folding.fold(text)
        return all(form.search(folded) for form in self._forms)

    def suspects(self, text: str) -> list[int]:
        """Return the numbers of the lines that are worth a closer look."""
        folded = _folded(text)
        cues = [self.root.encode(), *[rb"\.\.\."] * bool(self.holders), *[rb"\\u"] * ("\\" in text)]
        return lines.numbers(folded, lines.having(folded, cues))

    def _is_in(self, text: str) -> bool:
        return self._joined in f" {' '.join(forgotten.words(text))} "

    def _is_extract(self, text: str) -> bool:
        """A copy that was cut short may hold only the start of the phrase."""
        start = text[:-3] if text.endswith("...") else text.rpartition("…")[0]
        start = one_line(start).rstrip(".…")
        # A time or a subject may stand before it.
        return any(
            whole.startswith(start[i:])
            for i in range(min(len(start) - _EXTRACT_CHARS + 1, _LEAD_IN_CHARS))
            for whole in self.holders.get(start[i : i + _EXTRACT_CHARS], ())
        )


def is_cut(text: str) -> bool:
    return "…" in text or "..." in text


def _folded(text: str) -> bytes:
    """Fold a whole file. Most have few letters beyond ASCII, and those are replaced in bulk."""
    data = text.encode()
    rare = lines.beyond_ascii(data)
    changed = {ord(char): plain for char in set(rare) if (plain := folding.plain(char)) != char}
    if len(changed) > _FEW or folding.plain(rare) != rare.translate(changed):
        return folding.fold(text).encode()
    for code, plain in changed.items():
        data = data.replace(chr(code).encode(), plain.encode())
    return data.lower()


def _root(word: str) -> str:
    return word[: max(len(word.rstrip(_ENDINGS)), len(word) - 2, 3)]


def _forms(word: str) -> str:
    """Return the pattern of a word with another ending, or inside an address or a compound."""
    if folding.is_unspaced(word[0]):
        return re.escape(word)
    ending = _LONGEST_ENDING if word[2:] and not word.isdigit() else 0
    inflected = rf"(?<![^\W_]){re.escape(_root(word))}[^\W\d_]{{0,{ending}}}(?![^\W\d_])"
    if word.isdigit():
        inflected = rf"(?<!\d){word}(?!\d)"
    return f"{re.escape(word)}|{inflected}" if len(word) >= _DISTINCT else inflected
