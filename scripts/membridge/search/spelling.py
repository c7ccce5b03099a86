"""A second try for the words of a query that are nowhere: mend a typo, or split a compound."""

from __future__ import annotations

import re

from ..core import files, walls
from ..formats import markdown, passages
from ..language import folding, words
from ..memory import catalog
from .query import Query, anywhere, word
from .scan import Scan
from .terms import Stem, Term, Word

# No shorter word is corrected: it has too many real neighbours, as blood has flood and brood.
_SHORTEST = 6
_SHORTEST_FIRST_LETTER = 8
_MOST_WORDS = 4
# Notes come first, so only the oldest of very many are passed over.
_MOST_BYTES = 8 * 1024 * 1024
_ENOUGH = 3  # sightings of words that are near an absent one


def respelt(scan: Scan) -> Query | None:
    """Return the query with its absent terms mended or split, if any can be."""
    query = scan.query
    absent = [query.terms[t] for t in scan.absent()]
    corrected = _corrections(scan, absent)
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
            found += [word(query, part, part.lower()) for part in parts if parts[1:]]
        elif len(label) > 1 and not label.isascii():
            han = [char for char in label if "㐀" <= char <= "鿿"]
            found += [anywhere(query, label, char, 0.3) for char in han if query.text[2:]]
    return found


def _corrections(scan: Scan, absent: list[Term]) -> dict[Term, Term]:
    """Pair each absent word with the commonest that is one edit away, or is another form of it."""
    query = scan.query
    spelt = [term for term in absent if isinstance(term, (Word, Stem)) and term.label.isalpha()]
    seen: dict[Term, list[str]] = {term: [] for term in spelt if len(term.label) >= _SHORTEST}
    if not 0 < len(seen) <= _MOST_WORDS:
        return {}
    size = 0
    # All the sources, since a filter may have hidden the word itself.
    for source in catalog.sources(scan.ws, scan.caller.folder):
        unsure = [term for term, others in seen.items() if len(others) < _ENOUGH]
        if not unsure or size > _MOST_BYTES:
            break
        data = passages.searchable(scan.ws, source)
        size += len(data)
        for term in unsure:
            others = _near(query, folding.fold(term.label), data)
            if others and walls.hide_anything(scan.caller):
                visible = walls.visible(scan.caller, markdown.read(scan.ws, source))
                others = _near(query, folding.fold(term.label), passages.flattened(visible))
            seen[term] += others
    found: dict[Term, Term] = {}
    for term, others in seen.items():
        if others and folding.fold(term.label) not in others:
            best = max(sorted(others), key=others.count)
            found[term] = word(query, term.label, best)
            found[term].corrected, found[term].is_name = best, term.is_name
    return found


def _near(query: Query, word: str, data: bytes) -> list[str]:
    """One edit leaves either end of a word whole, so only words with such an end are looked at."""
    cased = query.alphabet.plain(data)
    low = query.alphabet.lower(cased)
    half = (len(word) - 1) // 2
    found = set()
    for end in (word[: half + (len(word) == _SHORTEST)], word[-max(half, 3) :]):
        needle = query.alphabet.lower(end.encode())
        reach = len(word.encode()) + 8
        at = low.find(needle)
        while at >= 0:
            found.add(cased[max(at + len(needle) - reach, 0) : at + reach])
            at = low.find(needle, at + reach // 2)
    text = folding.fold(files.from_utf8(b" ".join(found)))
    return [other for other in set(folding.runs(text)) if _is_near(query, word, other)]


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
    if abs(len(a) - len(b)) > 1:
        return False
    i = next((i for i, (x, y) in enumerate(zip(a, b)) if x != y), min(len(a), len(b)))
    a, b = a[i:], b[i:]
    return a != b and (a[1:] in (b[1:], b) or a == b[1:] or (a[:2] == b[1::-1] and a[2:] == b[2:]))
