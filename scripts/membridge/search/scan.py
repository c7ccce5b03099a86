"""Scan: read every file once as bytes, and note the spots most likely to answer.

Nothing is parsed here. Each term costs a pass over the bytes, so a term that is too common to
lift an entry among the best is soon looked for only beside the rarer ones.
"""

from __future__ import annotations

import time
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache
from math import inf, log
from operator import add, itemgetter

from ..core import Json, files, fork, walls
from ..core.entry import Entry, Source
from ..core.walls import Caller
from ..core.workspace import Workspace
from ..formats import markdown, passages
from ..memory.ledger import Ledger
from .query import Query

# BM25's usual saturation and length normalisation.
K1, B = 1.2, 0.75
# The characters of a passage, and what a word counts for in the text beside an entry.
PASSAGE, NEAR = 300, 0.5
# An entry longer than this is ranked, and shown, line by line.
LONG = 2 * PASSAGE
# What an agent's turn counts for beside a person's.
AGENT = 0.6
# The bytes on each side of an entry that are near it: a passage, with its stamps and marks.
BESIDE = 450
# How many spots are read at a time, and how many of the best the scan makes sure of.
BATCH, _SURE = 36, 12
# An entry seldom has more than this many of the terms that are no longer scanned.
COMPANY = 3
# So many entries with one wording count in full.
_REPEATS = 3
# The terms are first reviewed after so many bytes, and then each time that those double.
_FIRST_REVIEW = 64 * 1024
# Fewer logs than this are read in less time than a second process takes to start.
_MANY_LOGS = 150
# How many turns, or handwritten bullets, on each side of a spot are ranked with it.
_TURNS, _BULLETS = 2, 8

# An entry's source and offset; a bit for each term in it, and for each beside it; and a factor for
# its length, its day and its wording. A scan makes thousands, and a plain tuple is far quicker.
Spot = tuple[int, int, int, int, float]


class Pool:
    """How common each term is, and where. Notes and turns have a pool each."""

    def __init__(self, query: Query, is_talk: bool) -> None:
        self.query, self.is_talk = query, is_talk
        self.size = 0
        self.usual = PASSAGE / 2  # the bytes of an entry
        self.counts = [0] * len(query.terms)  # entries with each term, in the bytes `read` for it
        self.read = [0] * len(query.terms)
        self.met = 0  # a bit for each term that is in an entry which may be shown
        self.spots: list[Spot] = []
        self.walled: list[Spot] = []
        self.wordings: dict[int, int] = {}
        self.scan_only([t for t, term in enumerate(query.terms) if term.is_scanned])

    def scan_only(self, scanned: list[int]) -> None:
        """The other terms are looked for only beside these."""
        terms, self.scanned = enumerate(self.query.terms), scanned
        self.unscanned = [(1 << t, term.needles[0], term) for t, term in terms if t not in scanned]

    @property
    def entries(self) -> float:
        """A few entries cannot show which words are rare, so there is always a batch more."""
        return self.size / self.usual + BATCH

    def measure(self, low: bytes) -> None:
        """Count a file's size. The first conversations show how long a turn usually is."""
        if self.is_talk and self.size < _FIRST_REVIEW and low:
            entries = self.size / self.usual + low.count(b"\n- ")
            self.usual = (self.size + len(low)) / max(entries, 1)
        self.size += len(low)

    def factor(self, low: bytes, start: int, end: int, own: int) -> float:
        """Return what an entry's terms count for, by its length, its speaker and its wording."""
        opening = low[start : min(end, start + PASSAGE)]
        # A machine's log repeats itself but for the numbers. Each repeat counts for less.
        wording = hash((own, opening.translate(None, b"0123456789")))
        repeats = self.wordings[wording] = self.wordings.get(wording, 0) + 1
        factor = _REPEATS / repeats if repeats > _REPEATS else 1.0
        if end - start > PASSAGE or self.usual > PASSAGE:
            factor *= saturated(1, relative_length(end - start, self.usual))
        return factor * AGENT if self.is_talk and b" agent: " in opening[:32] else factor

    def tally(self) -> Json:
        return self.size, self.counts, self.read, self.met, self.spots, self.walled

    def join(
        self, size: int, counts: list[int], read: list[int], met: int, *spots: list[Spot]
    ) -> None:
        """Take in another pool's tally."""
        self.size, self.met = self.size + size, self.met | met
        self.counts, self.read = (
            list(map(add, self.counts, counts)),
            list(map(add, self.read, read)),
        )
        for own, other in zip((self.spots, self.walled), spots):
            own[:] = sorted(own + other, key=itemgetter(0))

    def weights(self) -> list[float]:
        """Return each term's inverse document frequency times its boost. A unique word is 1."""
        found = []
        for term, count, read in zip(self.query.terms, self.counts, self.read):
            holding = min(max(count * self.size / max(read, 1), 1), self.entries)
            rarity = log(1 + (self.entries - holding + 0.5) / (holding + 0.5))
            found.append(term.boost * rarity / log(1 + (self.entries - 0.5) / 1.5))
        return found

    def scores(self, spots: list[Spot]) -> list[float]:
        """Score some spots by the terms that they have."""
        weights = self.weights()

        @cache
        def total(terms: int) -> float:
            last = terms.bit_length() - 1
            return total(terms ^ 1 << last) + weights[last] if terms else 0.0

        return [factor * (total(own) + NEAR * total(near)) for _, _, own, near, factor in spots]

    def ranked(self, spots: list[Spot]) -> list[Spot]:
        """Put the best first. Of equals, the newest."""
        scores = self.scores(spots)
        return [spots[i] for i in sorted(range(len(spots)), key=scores.__getitem__, reverse=True)]

    def drop_common_terms(self, sure: int) -> None:
        """Stop scanning the terms that cannot lift an entry among the best."""
        rest = sorted(self.scores(self.spots), reverse=True)[sure:]
        floor = rest[0] if rest else 0
        weights, terms = self.weights(), self.query.terms
        # Of terms that are as rare, a long one is more telling, and is found faster.
        rarest_last = sorted(self.scanned, key=lambda t: (weights[t], len(terms[t].key)))
        dropped = [weight for t, weight in enumerate(weights) if t not in self.scanned]
        kept = []
        for t in rarest_last:
            together = sum(sorted([*dropped, weights[t]])[-COMPANY:])
            if self.met >> t & 1 and together < floor:
                dropped.append(weights[t])
            else:
                kept.append(t)
        self.scan_only(kept or rarest_last[-1:])


class Scan:
    """What one reading of some sources found."""

    def __init__(
        self,
        ws: Workspace,
        caller: Caller,
        sources: list[Source],
        query: Query,
        use: str = walls.SEARCH,
    ) -> None:
        self.ws, self.caller, self.sources, self.query = ws, caller, sources, query
        self._use = use
        self.notes, self.turns = Pool(query, is_talk=False), Pool(query, is_talk=True)
        self.ledger = Ledger(ws)
        self.unread: list[int] = []  # the sources for which time ran out
        self._parsed: dict[int, list[Entry]] = {}
        self._is_open: dict[tuple[str, str, bytes], bool] = {}
        self._written = {b"": b""}  # each place's mark, by its folded form

    def run(self, deadline: float = inf, is_exhaustive: bool = False) -> Scan:
        """Read the sources in order, until they end or the monotonic clock reaches `deadline`.

        Of many logs, a second process reads every other one.
        """
        ws, sources = self.ws, self.sources
        logs = [i for i, each in enumerate(sources) if each.layer.appended and not each.parse]
        theirs = logs[1::2] if len(logs) > _MANY_LOGS else []
        mine = sorted(set(range(len(sources))).difference(theirs))
        sure = 0 if is_exhaustive else _SURE // 2 if theirs else _SURE

        def add_theirs() -> Json:
            self._add_all(theirs, deadline, sure)
            noted = {*self.ledger.marked_files(), *ws.not_utf8, *map(ws.path, ws.skipped)}
            return self.notes.tally(), self.turns.tally(), self.unread, noted

        result = fork.start(add_theirs) if theirs else lambda: None
        self._add_all(mine, deadline, sure)
        if not (found := result()):
            self._add_all(theirs, deadline, sure)
            return self
        notes, turns, unread, noted = found
        self.notes.join(*notes)
        self.turns.join(*turns)
        self.unread += unread
        # Corrections, and files that could not be read, must be known here too.
        for index in (i for i in theirs if sources[i].file in noted):
            self._read(index, sources[index])
        return self

    def allows(self, entry: Entry) -> bool:
        return walls.allows(self.caller, entry, self._use)

    def absent(self) -> list[int]:
        """Return the terms that were asked for, and are in no entry that may be shown."""
        met = self.notes.met | self.turns.met
        terms = enumerate(self.query.terms)
        return [t for t, term in terms if term.need and term.is_scanned and not met >> t & 1]

    def passages(self, spots: list[Spot]) -> Iterator[list[Entry]]:
        """Parse the entries at and around some spots. They may be behind a wall."""
        offsets: dict[int, list[int]] = {}
        for index, offset, *_ in spots:
            offsets.setdefault(index, []).append(offset)
        for index, starts in sorted(offsets.items()):
            if index in self._parsed:
                yield self._parsed[index]
                continue
            source = self.sources[index]
            data = passages.searchable(self.ws, source)
            folded = self.query.alphabet.plain(data)
            if passages.is_only_logged(source, data):  # to parse it all is a fifth of a search
                lines = data.split(b"\n")
                tops = [n for n, line in enumerate(lines, 1) if line[:1] == b"-"]
                tops.append(len(lines) + 1)
                for first, last in _stretches(source, folded, tops, starts):
                    top, end = tops[first], tops[min(last, len(tops) - 1)]
                    text = files.from_utf8(b"\n".join(lines[top - 1 : end - 1]))
                    yield markdown.parse_lines(source, text.split("\n"), top)
                continue
            entries = markdown.read(self.ws, source)
            for first, last in _stretches(source, folded, [e.line for e in entries], starts):
                yield entries[first:last]

    def _add_all(self, indexes: list[int], deadline: float, sure: int) -> None:
        """Add some sources, so as to be sure of so many of their best spots, or with 0 of all."""
        for index in indexes:
            source = self.sources[index]
            if time.monotonic() > deadline:
                self.unread.append(index)
                continue
            pool = self.turns if source.layer.conversation else self.notes
            before = pool.size // _FIRST_REVIEW
            self._add(pool, index, source)
            if sure and (pool.size // _FIRST_REVIEW).bit_length() > before.bit_length():
                pool.drop_common_terms(sure)

    def _add(self, pool: Pool, index: int, source: Source) -> None:
        """Read a source, find its terms, weigh the entries with any, and sort them by the walls."""
        data = self._read(index, source)
        cased = self.query.alphabet.plain(data)
        low = self.query.alphabet.lower(cased)
        pool.measure(low)
        if not (spans := _spans(pool, low, cased)):
            return
        has_places, is_open = passages.has_places(data), self._opens(source, b"")
        day = 1 + NEAR if self.query.names(source.date) else 1
        for start, end, own, near in _masks(pool, source, low, cased, spans):
            spot = index, start, own, near, day * pool.factor(low, start, end, own)
            if self._may_show(source, data, cased, start) if has_places else is_open:
                pool.spots.append(spot)
                pool.met |= own
            else:
                pool.walled.append(spot)

    def _read(self, index: int, source: Source) -> bytes:
        data = b"" if source.parse else passages.searchable(self.ws, source)
        self.ledger.note(source, data)
        # Outside a log, a mark may stand for a whole section, which only the parser can tell.
        if source.parse or (not source.layer.appended and passages.has_places(data)):
            self._parsed[index] = markdown.read(self.ws, source)
            return passages.flattened(self._parsed[index])
        return data

    def _may_show(self, source: Source, data: bytes, cased: bytes, start: int) -> bool:
        """Ask the walls about an entry by the mark at its end."""
        at, mark = passages.place_mark(cased, *passages.span(cased, start))
        if mark not in self._written:
            # Folding may have changed the name, but not the line that it is on.
            line = data.split(b"\n")[cased.count(b"\n", 0, at)]
            self._written[mark] = passages.place_mark(line, 0, len(line))[1]
        return self._opens(source, self._written[mark])

    def _opens(self, source: Source, mark: bytes) -> bool:
        key = (source.layer.name, source.place, mark)
        if key not in self._is_open:
            entry = Entry(source, 0, 0, "", marks=(mark.decode(errors="replace"),))
            self._is_open[key] = self.allows(entry)
        return self._is_open[key]


def relative_length(size: float, usual: float = PASSAGE) -> float:
    """Short entries are all of a size, so that the tersest does not win for saying least."""
    return max(size, PASSAGE) / max(usual, PASSAGE)


def saturated(count: float, length: float) -> float:
    """BM25's worth of a term that an entry has so often. `length` is a multiple of the usual."""
    return count * (K1 + 1) / (count + K1 * (1 - B + B * length))


def _stretches(source: Source, data: bytes, lines: list[int], starts: list[int]) -> list[list[int]]:
    """Return the runs of entries around some offsets, as indexes into their first `lines`."""
    reaches = []
    for start in (each for each in starts if each < len(data)):  # the file may have changed
        title = passages.titles(source, data, {start: (passages.line(data, start)[1], 0)})
        ends = title[0][:2] if title else (start, start)
        first, last = (bisect_right(lines, data.count(b"\n", 0, at) + 1) for at in ends)
        is_alone = title or passages.is_logged(data, start)
        side = _TURNS if source.layer.conversation else 0 if is_alone else _BULLETS
        reaches.append([max(first - 1 - side, 0), last + side])
    found: list[list[int]] = []
    for reach in sorted(reaches):
        if found and reach[0] <= found[-1][1]:
            found[-1][1] = max(found[-1][1], reach[1])
        else:
            found.append(reach)
    return found


def _spans(pool: Pool, low: bytes, cased: bytes) -> dict[int, tuple[int, int]]:
    """Count the scanned terms. Return, by its start, the end and terms of each entry with one.

    Each line of a long note is one, since words far apart have met by chance.
    """
    spans: dict[int, tuple[int, int]] = {}
    for t in pool.scanned:
        pool.read[t] += len(low)
        start = end = first = last = counted = -1
        for offset, _ in pool.query.terms[t].matches(low, cased, 0, len(low)):
            if not start <= offset < end:
                if not first <= offset < last:
                    start, end = first, last = passages.span(low, offset)
                if not pool.is_talk and last - first > LONG:
                    start, end = passages.line(low, offset)
            if start != counted and not passages.is_bookkeeping(low, start, offset):
                pool.counts[t] += 1
                counted = start
                spans[start] = end, spans.get(start, (0, 0))[1] | 1 << t
    return spans


def _masks(
    pool: Pool, source: Source, low: bytes, cased: bytes, spans: dict[int, tuple[int, int]]
) -> Iterator[tuple[int, int, int, int]]:
    """Yield each span's start and end, the terms in it and those only beside it. Newest first."""
    titles = [] if pool.is_talk else passages.titles(source, low, spans)
    starts = sorted(spans)
    for i in reversed(range(len(starts))):
        start, near = starts[i], 0
        end, own = spans[start]
        around = low[start:end]
        if pool.is_talk or not passages.is_logged(low, start):
            near = _beside(spans, starts, i)
            around = low[max(start - PASSAGE, 0) : end + PASSAGE]
            for first, last, bits in titles:
                own |= bits if first <= start < last else 0
        for bit, needle, term in pool.unscanned:
            if around.find(needle) >= 0:  # `in` first tries the needle as a number, which is slow
                near |= bit
                own |= bit if term.matches(low, cased, start, end) else 0
        yield start, end, own, near & ~own


def _beside(spans: dict[int, tuple[int, int]], starts: list[int], i: int) -> int:
    """Return the terms of the entries that lie wholly near the one at `starts[i]`.

    A long reply has most of a query by chance. If it lent that to each short turn beside it, those
    would fill the first batch.
    """
    terms, end = 0, spans[starts[i]][0]
    before, after = i - 1, i + 1
    while before >= 0 and starts[before] > starts[i] - BESIDE:
        terms |= spans[starts[before]][1]
        before -= 1
    while after < len(starts) and spans[starts[after]][0] < end + BESIDE:
        terms |= spans[starts[after]][1]
        after += 1
    return terms
