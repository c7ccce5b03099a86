"""The first stage: read every file once, and keep the entries most likely to answer.

Each term costs a pass over the bytes. Once the entries kept are better than any that only the
commonest terms could make, those terms are looked for only beside the rarer ones.
"""

from __future__ import annotations

import time
from math import inf, log

from ..core.entry import Entry
from ..core.source import Source
from ..core.typed import NamedTuple
from ..core.workspace import Workspace
from ..formats import blocks, markdown
from ..formats.windows import searchable
from ..ledger.standing import Ledger
from .query import Query

_ENTRY_BYTES = 150
# How far the words of a neighbouring turn or bullet count, and for how much.
_REACH, _NEAR = 300, 0.5
# An entry seldom has more than this many of the terms that are no longer scanned.
COMPANY = 3
_DATE_WEIGHT = 0.5
_FIRST_REVIEW = 128 * 1024
_STAMP = blocks.STAMP.encode()


class Kind(NamedTuple):
    """Bit masks of the terms in an entry and of those near it, and whether its day is named."""

    own: int
    near: int
    is_named: bool


class Place(NamedTuple):
    source: int
    offset: int


class Pool:
    """How common each term is, and the best places so far. Notes and turns have a pool each."""

    def __init__(self, query: Query, keep: int) -> None:
        self.query, self.keep = query, keep
        self.size = 0
        self.counts = [0] * len(query.terms)
        self.is_complete = True
        self._read = [0] * len(query.terms)
        self._scanned = [t for t, term in enumerate(query.terms) if term.is_scanned]
        self._places: dict[Kind, list[Place]] = {}
        self._review_at = _FIRST_REVIEW
        self._needles = [
            (1 << t, n, term) for t, term in enumerate(query.terms) for n in term.needles
        ]

    @property
    def entries(self) -> float:
        return self.size / _ENTRY_BYTES + 20

    def weights(self) -> list[float]:
        """Return each term's inverse document frequency times its boost. A unique word is 1."""
        entries = self.entries
        unique = log(entries / 1.5)
        found = []
        for term, count, read in zip(self.query.terms, self.counts, self._read):
            holding = min(max(count * self.size / max(read, 1), 1), entries)
            found.append(term.boost * log(1.2 + (entries - holding) / (holding + 0.5)) / unique)
        return found

    def add(self, index: int, source: Source, data: bytes) -> None:
        cased = self.query.alphabet.plain(data)
        low = self.query.alphabet.lower(cased)
        self.size += len(low)
        spans: dict[int, tuple[int, int]] = {}
        for t in self._scanned:
            self._read[t] += len(low)
            start = end = counted = -1
            for offset, strength in self.query.terms[t].matches(low, cased, 0, len(low)):
                if not start <= offset < end:
                    start, end = _entry_span(low, offset)
                if not _is_bookkeeping(low, start, offset):
                    self.counts[t] += start != counted
                    counted = start
                    spans[start] = end, spans.get(start, (0, 0))[1] | (strength == 1) << t
        is_named = bool(spans and self.query.periods) and self.query.names(source.date)
        for start in sorted(spans, reverse=True):  # of equal entries the newest are kept
            end, own = spans[start]
            is_alone = not source.layer.conversation and low.startswith(_STAMP, start)
            is_alone = is_alone and low[start + 6 : start + 7] == b":"
            masks = self._masks(low, cased, start, end, own, 0 if is_alone else _REACH)
            kept = self._places.setdefault(Kind(*masks, is_named), [])
            if len(kept) <= self.keep:
                kept.append(Place(index, start))
        if self.size > self._review_at:
            self._review()
            self._review_at = self.size * 3 // 2

    def best(self) -> list[Place]:
        found = [place for _, places in self._ranked(self.keep) for place in places][: self.keep]
        self.is_complete &= len(found) == sum(map(len, self._places.values()))
        return found

    def _masks(
        self, low: bytes, cased: bytes, start: int, end: int, own: int, reach: int
    ) -> tuple[int, int]:
        """This runs for thousands of entries, so a nearby term is taken on its letters alone."""
        before, after = start - reach if start > reach else 0, end + reach
        near = 0
        for bit, needle, term in self._needles:
            if not own & bit and (first := low.find(needle, before, after)) >= 0:
                near |= bit
                if first < end and (first >= start or low.find(needle, start, end) >= 0):
                    own |= bit * term.is_in(low, cased, start, end)
        return own, near & ~own

    def _ranked(self, most: int) -> list[tuple[float, list[Place]]]:
        """Return the best kinds of entry, with their scores, until they hold `most` places."""
        weights = self.weights()
        sums = {0: 0.0}

        def weight(mask: int) -> float:
            if mask not in sums:
                top = mask.bit_length() - 1
                sums[mask] = weights[top] + weight(mask ^ 1 << top)
            return sums[mask]

        def score(kind: Kind) -> float:
            return weight(kind.own) + _NEAR * weight(kind.near) + _DATE_WEIGHT * kind.is_named

        found, held = [], 0
        for value, kind in sorted(((score(kind), kind) for kind in self._places), reverse=True):
            if held >= 4 * self.keep:
                del self._places[kind]
            elif held < most:
                found.append((value, self._places[kind]))
            held += len(self._places.get(kind, ()))
        return found

    def _review(self) -> None:
        """Stop scanning the terms that cannot lift an entry into the best third of those kept."""
        shown = self.keep // 3
        best, weights = self._ranked(shown), self.weights()
        room = best[-1][0] if sum(len(places) for _, places in best) >= shown else 0.0
        order = sorted(range(len(weights)), key=weights.__getitem__)
        dropped: list[int] = []
        for t in order[:-1]:
            if self.counts[t] and sum(weights[d] for d in [*dropped, t][-COMPANY:]) <= room:
                dropped.append(t)
        self._scanned = [t for t in order if t not in dropped and self.query.terms[t].is_scanned]
        self.is_complete &= not dropped


class Scan(NamedTuple):
    """`parsed` has the entries of those sources that are not plain Markdown."""

    sources: list[Source]
    notes: Pool
    turns: Pool
    parsed: dict[int, list[Entry]]
    corrections: Ledger
    unread: list[Source]  # when time ran out

    @property
    def counts(self) -> list[int]:
        return [a + b for a, b in zip(self.notes.counts, self.turns.counts)]


def scan(
    ws: Workspace, sources: list[Source], query: Query, keep: int, deadline: float = inf
) -> Scan:
    """Read the sources in order, until they end or the monotonic clock reaches `deadline`."""
    found = Scan(sources, Pool(query, keep), Pool(query, keep), {}, Ledger(ws), [])
    for index, source in enumerate(sources):
        if time.monotonic() > deadline:
            return found._replace(unread=sources[index:])
        if source.parse:
            found.parsed[index] = markdown.read(ws, source)
        data = searchable(ws, source, found.parsed.get(index))
        found.corrections.note(source, data)
        (found.turns if source.layer.conversation else found.notes).add(index, source, data)
    return found


def _entry_span(low: bytes, offset: int) -> tuple[int, int]:
    """Return where a line starts and ends, with the lines that are indented under it."""
    start = low.rfind(b"\n", 0, offset) + 1
    while start and low[start] == 32:
        start = low.rfind(b"\n", 0, start - 1) + 1
    end = low.find(b"\n", offset)
    while end >= 0 and low[end + 1 : end + 2] == b" ":
        end = low.find(b"\n", end + 1)
    return start, len(low) if end < 0 else end


def _is_bookkeeping(low: bytes, start: int, offset: int) -> bool:
    """The time before an entry, a log's title and our marks are not its words."""
    if offset - start < 12 and low[offset] < 58:
        return low.startswith((_STAMP, b"# 20"), start) and low[start + 6 : start + 7] in b":-"
    comment = low.rfind(b"<!-- ", max(start, offset - 400), offset)
    if comment < 0 or low.find(b"\n", comment, offset) >= 0:
        return False
    return not low.startswith(b"also:", low.rfind(b" ", comment, offset) + 1, offset)
