"""The first stage: read every file once, and keep the lines most likely to answer.

Each term costs a pass over the bytes. Once the lines kept are better than any that only the
commonest terms could make, those terms are looked for only beside the rarer ones.
"""

from __future__ import annotations

from math import log

from ..core import encoding, files
from ..core.entry import Entry
from ..core.errors import Fault
from ..core.source import Source
from ..core.workspace import Workspace
from ..formats import markdown
from .corrections import Corrections
from .query import Query

_ENTRY_BYTES = 150
_REACH = 300
# The part of the kept lines that a line with only unscanned terms must be unable to beat.
_GUARDED = 3
_NEAR = 0.5
_DATE_WEIGHT = 4.0
_FIRST_REVIEW = 128 * 1024
_STAMP = markdown.STAMP.encode()

# Bit masks of the terms in a line and of those near it, and whether its day is named.
Kind = tuple[int, int, bool]


class Scan:
    """Holds how common each term is, and the `keep` best lines as (source's index, offset)."""

    def __init__(self, ws: Workspace, sources: list[Source], query: Query, keep: int) -> None:
        self.ws, self.sources, self.query, self._keep = ws, sources, query, keep
        self.corrections = Corrections(ws)
        self.parsed: dict[int, list[Entry]] = {}
        self.counts = [0] * len(query.terms)
        self.is_complete = True
        self._read = [0] * len(query.terms)
        self._scanned = list(range(len(query.terms)))
        self._lines: dict[Kind, list[tuple[int, int]]] = {}
        self._size = 0
        self._needles = [
            (1 << t, n, term) for t, term in enumerate(query.terms) for n in term.needles
        ]
        review = _FIRST_REVIEW
        for index in range(len(sources)):
            self._scan(index)
            if self._size > review:
                self._review()
                review = self._size * 3 // 2
        self.lines = [line for _, lines in self._best(keep) for line in lines][:keep]
        self.is_complete &= len(self.lines) == sum(map(len, self._lines.values()))

    def weights(self) -> list[float]:
        """Return each term's inverse document frequency, times its boost."""
        entries = self._size / _ENTRY_BYTES + 20
        found = []
        for term, count, read in zip(self.query.terms, self.counts, self._read):
            holding = min(count * self._size / max(read, 1), entries)
            found.append(term.boost * log(1.2 + (entries - holding) / (holding + 0.5)))
        return found

    def _scan(self, index: int) -> None:
        source = self.sources[index]
        if source.parse:
            self.parsed[index] = markdown.read(self.ws, source)
        data = searchable(self.ws, source, self.parsed.get(index))
        self.corrections.note(source, data)
        cased = self.query.alphabet.plain(data)
        low = self.query.alphabet.lower(cased)
        self._size += len(low)
        lines: dict[int, int] = {}
        terms = self.query.terms
        for t in self._scanned:
            self._read[t] += len(low)
            counted = -1
            for offset, strength in terms[t].matches(low, cased, 0, len(low)):
                start = low.rfind(b"\n", 0, offset) + 1
                if offset - start < 12 and _is_stamp(low, start, offset):
                    continue
                self.counts[t] += start != counted
                counted = start
                lines[start] = lines.get(start, 0) | (strength == 1) << t
        named = bool(lines and self.query.periods) and self.query.names(source.date)
        for start in sorted(lines, reverse=True):  # of equal lines the newest are kept
            kept = self._lines.setdefault(
                (*self._masks(low, cased, start, lines[start]), named), []
            )
            if len(kept) <= self._keep:
                kept.append((index, start))

    def _masks(self, low: bytes, cased: bytes, start: int, own: int) -> tuple[int, int]:
        """This runs for thousands of lines, so a nearby term is taken on its letters alone."""
        end = low.find(b"\n", start)
        end = len(low) if end < 0 else end
        before, after = start - _REACH if start > _REACH else 0, end + _REACH
        near = 0
        for bit, needle, term in self._needles:
            if not own & bit and (first := low.find(needle, before, after)) >= 0:
                near |= bit
                if first < end and (first >= start or low.find(needle, start, end) >= 0):
                    own |= bit * term.is_in(low, cased, start, end)
        return own, near & ~own

    def _best(self, most: int) -> list[tuple[float, list[tuple[int, int]]]]:
        """Return the best kinds of line, with their scores, until they hold `most` lines."""
        weights = self.weights()

        sums = {0: 0.0}

        def weight(mask: int) -> float:
            if mask not in sums:
                top = mask.bit_length() - 1
                sums[mask] = weights[top] + weight(mask ^ 1 << top)
            return sums[mask]

        def score(kind: Kind) -> float:
            return weight(kind[0]) + _NEAR * weight(kind[1]) + _DATE_WEIGHT * kind[2]

        found, held = [], 0
        for value, kind in sorted(((score(kind), kind) for kind in self._lines), reverse=True):
            if held >= 4 * self._keep:
                del self._lines[kind]
            elif held < most:
                found.append((value, self._lines[kind]))
            held += len(self._lines.get(kind, ()))
        return found

    def _review(self) -> None:
        shown = self._keep // _GUARDED
        best, weights = self._best(shown), self.weights()
        room = best[-1][0] if sum(len(lines) for _, lines in best) >= shown else 0.0
        self._scanned = sorted(range(len(weights)), key=weights.__getitem__)
        while self._scanned[1:] and self.counts[self._scanned[0]]:
            room -= weights[self._scanned[0]]
            if room < 0:
                break
            del self._scanned[0]
            self.is_complete = False


def searchable(ws: Workspace, source: Source, entries: list[Entry] | None = None) -> bytes:
    """Return a file's words as UTF-8. A plain file keeps its lines, and its name comes last."""
    if source.parse:
        entries = markdown.read(ws, source) if entries is None else entries
        text = "\n".join(" ".join((*entry.headings, entry.text)) for entry in entries)
        return text.encode("utf-8", "replace")
    try:
        data = encoding.to_utf8(files.read_bytes(source.file))
    except (Fault, OSError) as error:
        ws.skip(source.file, error)
        return b""
    return data + b"\n" + source.name.encode("utf-8", "replace") if source.name else data


def _is_stamp(low: bytes, start: int, offset: int) -> bool:
    """The time before an entry, a log's title and our marks are not its words."""
    if low.startswith(_STAMP, start):
        return low[offset : offset + 1].isdigit() and low[start + 6 : start + 7] == b":"
    return low.startswith(b"  <!--", start) or (start == 0 and low.startswith(b"# 20"))
