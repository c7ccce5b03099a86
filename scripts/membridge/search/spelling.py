"""A second try for terms that occur nowhere: a typo, a camelCase name, or Han characters apart."""

from __future__ import annotations

import re

from ..core import encoding
from ..core.source import Source
from ..core.workspace import Workspace
from ..formats.windows import searchable
from ..language import folding, words
from . import query as queries
from .query import Query
from .terms import Stem, Term, Word

# Shorter words have too many real neighbours: blood, flood, brood.
_SHORTEST = 6
_SHORTEST_FIRST_LETTER = 8
_MOST_WORDS = 4
# Notes come first, so only the oldest of very many are passed over.
_MOST_BYTES = 8 * 1024 * 1024
_ENOUGH = 3


def amended(ws: Workspace, sources: list[Source], query: Query, absent: list[Term]) -> Query | None:
    """Return the query with its absent terms mended or split, if any can be."""
    corrected = _corrections(ws, sources, query, absent)
    parts = _parts(query, [term for term in absent if term not in corrected])
    terms = [corrected.get(term, term) for term in query.terms]
    return query.with_terms(terms + parts) if corrected or parts else None


def _parts(query: Query, absent: list[Term]) -> list[Term]:
    """Return the smaller terms that absent ones can be split into."""
    present = {term.label for term in query.terms if term not in absent}
    found: list[Term] = []
    for label in dict.fromkeys(term.label for term in absent if term.label not in present):
        if label.isascii() and label.isalnum() and not label[1:].islower():
            parts = re.findall(r"[A-Z]?[a-z]{3,}|[A-Z]{2,}(?![a-z])|\d{2,}", label)
            found += [queries.word(query, part, part.lower()) for part in parts if parts[1:]]
        elif len(label) > 1 and not label.isascii():
            han = [char for char in label if "㐀" <= char <= "鿿"]
            found += [queries.anywhere(query, label, char, 0.3) for char in han if query.text[2:]]
    return found


def _corrections(
    ws: Workspace, sources: list[Source], query: Query, absent: list[Term]
) -> dict[Term, Term]:
    """Pair each absent word with the commonest that is one edit away, or is another form of it."""
    typed = {t: folding.fold(t.label) for t in absent if isinstance(t, (Word, Stem)) and t.need}
    typed = {t: word for t, word in typed.items() if len(word) >= _SHORTEST and word.isalpha()}
    if len(typed) > _MOST_WORDS:
        return {}
    seen: dict[Term, dict[str, int]] = {term: {} for term in typed}
    open_terms, size = dict(typed), 0
    for source in sources:
        if not open_terms or size > _MOST_BYTES:
            break
        cased = query.alphabet.plain(searchable(ws, source))
        low, size = query.alphabet.lower(cased), size + len(cased)
        for term, word in list(open_terms.items()):
            for other in _near(query, word, low, cased):
                seen[term][other] = seen[term].get(other, 0) + 1
                if seen[term][other] == _ENOUGH:
                    open_terms.pop(term, None)
    found: dict[Term, Term] = {}
    for term, word in typed.items():
        if seen[term] and word not in seen[term]:  # a filter may have hidden the word itself
            best = max(seen[term], key=lambda other: (seen[term][other], other))
            found[term] = queries.word(query, term.label, best)
            found[term].corrected, found[term].is_name = best, term.is_name
    return found


def _near(query: Query, word: str, low: bytes, cased: bytes) -> set[str]:
    """One edit leaves either end of a word whole, so only words with such an end are looked at."""
    half = (len(word) - 1) // 2
    found = set()
    for end in (word[: half + (len(word) == _SHORTEST)], word[-max(half, 3) :]):
        needle = query.alphabet.lower(end.encode())
        reach = len(word.encode()) + 8
        at = low.find(needle)
        while at >= 0:
            found.add(cased[max(at + len(needle) - reach, 0) : at + reach])
            at = low.find(needle, at + reach // 2)
    text = folding.fold(encoding.from_utf8(b" ".join(found)))
    return {
        other
        for other in set(folding.runs(text))
        if abs(len(other) - len(word)) < 5 and _is_near(query, word, other)
    }


def _is_near(query: Query, word: str, other: str) -> bool:
    if other[0] != word[0]:
        return len(word) >= _SHORTEST_FIRST_LETTER and _one_edit(word, other)
    if word == other or _one_edit(word, other) or _one_edit(word + "s", other):
        return True
    # Bare keywords do not show their language, so any language's endings may apply.
    languages = words.possible(word) if not query.languages and word[:5] == other[:5] else []
    return any(words.stem(word, each) == words.stem(other, each) for each in languages)


def _one_edit(a: str, b: str) -> bool:
    """Tell whether one letter was changed, added, dropped or swapped with the next."""
    i = next((i for i, (x, y) in enumerate(zip(a, b)) if x != y), min(len(a), len(b)))
    a, b = a[i:], b[i:]
    return a != b and (a[1:] in (b[1:], b) or a == b[1:] or (a[:2] == b[1::-1] and a[2:] == b[2:]))
