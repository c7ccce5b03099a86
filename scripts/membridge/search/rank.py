"""The second stage: BM25 on whole entries. A note is read with its headings and its section."""

from __future__ import annotations

from ..core.entry import Entry
from ..formats import blocks
from .query import Query
from .results import Hit

# BM25's usual saturation. Length counts for less than usual, since a longer note says more.
K1, B = 1.2, 0.4
USUAL_CHARS = 150
# What a word counts for beside one in the text itself. A heading is what a terse bullet is about.
HEADING = 2.0
# The answer is often the bullet beside the one that matches. That fades with the text between.
SIBLING, SIBLING_CHARS = 0.5, 400


def notes(entries: list[Entry], query: Query, weights: list[float]) -> list[Hit]:
    """Score the entries of one passage."""
    return [hit for each in _sections(entries) for hit in _in_section(each, query, weights)]


def own_counts(
    entry: Entry, query: Query, shortest: float
) -> tuple[dict[int, float], dict[int, float]]:
    """Return how often each term is in an entry's text, allowing for its length, and how fully."""
    norm = 1 - B + B * min(max(len(entry.text) / USUAL_CHARS, shortest), 8)
    counts, shares = {}, {}
    for t, found in query.matches(entry.text).items():
        strengths = [strength for _, strength in found]
        counts[t], shares[t] = sum(strengths) / norm, max(strengths)
    return counts, shares


def bm25(counts: dict[int, float], weights: list[float]) -> float:
    return sum([weights[t] * count * (K1 + 1) / (count + K1) for t, count in counts.items()])


def _sections(entries: list[Entry]) -> list[list[Entry]]:
    """Gather what was written together. A logged note or a record stands alone."""
    found: list[list[Entry]] = []
    last = None
    for entry in entries:
        if blocks.START in entry.marks:
            continue
        is_alone = entry.layer.records or (entry.time and not entry.subject)
        is_alone = is_alone or not (entry.headings or entry.lead_in)
        key = None if is_alone else (entry.headings, entry.lead_in, entry.date, entry.time)
        if key is None or key != last:
            found.append([])
        found[-1].append(entry)
        last = key
    return found


def _in_section(section: list[Entry], query: Query, weights: list[float]) -> list[Hit]:
    first = section[0]
    above = query.shares(" ".join((*first.headings, first.lead_in, first.labels)).strip())
    # Short notes are all of a size, so that the newest of them wins rather than the tersest.
    read = [own_counts(entry, query, shortest=1) for entry in section]
    hits, worded = [], set()
    for i, (entry, (counts, own)) in enumerate(zip(section, read)):
        headed = above | query.shares(entry.columns) if entry.columns else above
        lent = query.shares(entry.also)
        # With none of the words, only the first entry speaks for its heading.
        if not (own or lent or (headed and (i == 0 or headed != above))):
            continue
        if own or lent or headed != above:
            worded.add(entry)
        counts, shares = dict(counts), dict(own)
        for part, found in ((HEADING, headed), (1, lent)):
            for t, share in found.items():
                counts[t] = counts.get(t, 0) + part * share
                shares[t] = max(shares.get(t, 0), share)
        near: dict[int, float] = {}
        for step in (-1, 1) if not entry.columns else ():
            j, distance = i + step, 0
            while 0 <= j < len(section) and distance < SIBLING_CHARS:
                for t, share in read[j][1].items():
                    if t not in shares:
                        near[t] = max(near.get(t, 0), share)
                        counts[t] = max(
                            counts.get(t, 0), SIBLING * share * (1 - distance / SIBLING_CHARS)
                        )
                distance += len(section[j].text) + 3
                j += step
        hits.append(Hit(entry, bm25(counts, weights), shares, near, section))
    hits.sort(key=lambda hit: -hit.score)
    return hits[:1] + [hit for hit in hits[1:] if hit.entry in worded]
