"""A second try for terms that occur nowhere: a typo, a camelCase name, or Han characters apart."""

from __future__ import annotations

import re

from ..core import encoding
from ..core.source import Source
from ..core.workspace import Workspace
from ..language import folding
from .query import Query
from .scan import searchable
from .terms import Stem, Term, Word

# Shorter words have too many real neighbours: blood, flood, brood.
_SHORTEST = 6
_SHORTEST_FIRST_LETTER = 8
_MOST_WORDS = 4


def parts(query: Query, absent: list[Term]) -> list[Term]:
    """Return the smaller terms that absent ones can be split into."""
    present = {term.label for term in query.terms if term not in absent}
    found: list[Term] = []
    for label in dict.fromkeys(term.label for term in absent if term.label not in present):
        if label.isascii():
            words = re.findall(r"[A-Z]?[a-z]{3,}|[A-Z]{2,}(?![a-z])|\d{2,}", label)
            found += [
                query.word(word, word.lower()) for word in words if words[1:] and label.isalnum()
            ]
        elif len(label) > 2:
            found += [query.anywhere(label, char, 0.3) for char in label if "㐀" <= char <= "鿿"]
    return found


def corrections(
    ws: Workspace, sources: list[Source], query: Query, absent: list[Term]
) -> dict[Term, Term]:
    """Pair each mistyped term with the commonest word that is one edit away."""
    typed = {
        term: folding.fold(term.label)
        for term in absent
        if isinstance(term, (Word, Stem)) and term.need
    }
    typed = {
        term: word for term, word in typed.items() if len(word) >= _SHORTEST and word.isalpha()
    }
    if not typed or len(typed) > _MOST_WORDS:
        return {}
    seen: dict[Term, dict[str, int]] = {term: {} for term in typed}
    is_ascii = all(word.isascii() for word in typed.values())
    for source in sources:
        data = searchable(ws, source)
        if is_ascii:
            text = query.alphabet.plain(data).lower().decode("latin-1")
        else:
            text = folding.fold(encoding.from_utf8(data))
        for term, word in typed.items():
            for other in _similar(word, text, "[a-z]" if is_ascii else r"[^\W\d_]"):
                seen[term][other] = seen[term].get(other, 0) + 1
    found: dict[Term, Term] = {}
    for term, word in typed.items():
        close = [
            other for other in seen[term] if _one_edit(word, other) or _one_edit(word + "s", other)
        ]
        if close and word not in seen[term]:  # a filter may have hidden the word itself
            best = max(close, key=lambda other: (seen[term][other], other))
            found[term] = query.word(term.label, best)
            found[term].corrected = best
    return found


def _similar(word: str, text: str, letter: str) -> set[str]:
    """Collect words of about the right length that start the same, or differ only at the start."""
    size = len(word)
    found = set(
        re.findall(f"{word[0]}(?<!{letter}.){letter}{{{size - 2},{size + 1}}}(?!{letter})", text)
    )
    if size >= _SHORTEST_FIRST_LETTER and word[2:] in text:
        found.update(re.findall(f"(?<!{letter}){letter}{{1,3}}{word[2:]}(?!{letter})", text))
    return found


def _one_edit(a: str, b: str) -> bool:
    """Tell whether one letter was changed, added, dropped or swapped with the next."""
    i = next((i for i, (x, y) in enumerate(zip(a, b)) if x != y), min(len(a), len(b)))
    a, b = a[i:], b[i:]
    return a != b and (a[1:] in (b[1:], b) or a == b[1:] or (a[:2] == b[1::-1] and a[2:] == b[2:]))
