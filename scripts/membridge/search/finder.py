"""One search, from a query to its hits and how far to trust them."""

from __future__ import annotations

from ..core.entry import Entry
from ..core.source import Layer, Source
from ..core.workspace import Workspace
from ..formats import markdown
from ..layers import catalog
from . import confidence, copies, passages, rank
from .corrections import Corrections
from .hit import Hit
from .query import Query
from .scan import Scan

KEEP = 32
_MOST_KEPT = 5000


class Scope:
    """The filters and choices that come with a query."""

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self.first = self.last = ""
        self.layers: list[Layer] = []
        self.history = False
        self.corrects_typos = True

    def covers(self, layer: Layer, day: str) -> bool:
        if (self.first or self.last) and not (day and self.first <= day <= (self.last or day)):
            return False
        return not self.layers or layer in self.layers

    def may_cover(self, source: Source) -> bool:
        """The entries of an undated file may have dates of their own."""
        return self.covers(source.layer, source.date or self.first or self.last)


class Search:
    """Runs when made. `scored` is every entry that was weighed; `hits` is what to show."""

    def __init__(self, ws: Workspace, query: Query, scope: Scope) -> None:
        self.ws, self.query, self.scope = ws, query, scope
        self._everything = catalog.sources(ws)
        self.sources = [source for source in self._everything if scope.may_cover(source)]
        self.corrections = Corrections(ws)
        self.scored: list[Hit] = []
        self.hits: list[Hit] = []
        self.unmatched: list[str] = []
        self.hidden = self.left_out = 0
        self._weights: list[float] = []
        self.is_listing = query.is_bare or not query.terms
        if self.is_listing:
            self._list()
        if query.terms and not self.hits:
            self.is_listing = False
            self._find()

    @property
    def status(self) -> str:
        if any(hit.confidence >= confidence.FOUND for hit in self.hits):
            return "found"
        return "weak" if self.hits else "none"

    @property
    def searched(self) -> dict[str, int]:
        counts: dict[str, int] = {}
        for source in self.sources:
            if (source.path or source.layer.name) not in self.ws.skipped:
                counts[source.layer.name] = counts.get(source.layer.name, 0) + 1
        return counts

    def settle(self, scored: list[Hit]) -> None:
        """Choose what to show: each statement once, as it stands now, within the filters."""
        scored = sorted(filter(self._is_wanted, scored), key=lambda hit: -hit.score)
        most = 2 * self.scope.limit + 8
        while True:  # copies and replaced entries may use up the first few
            self._settle([_fresh(hit) for hit in scored[:most]])
            if len(self.hits) >= self.scope.limit or most >= len(scored):
                return
            most *= 8

    def _settle(self, scored: list[Hit]) -> None:
        for hit in scored:
            hit.confidence = hit.confidence or confidence.of(hit, self.query, self._weights)
        distinct = copies.collapse(scored)
        current = copies.correct(distinct, self.corrections, self.scope.history)
        self.hidden = 0 if self.scope.history else sum(hit.chain is not None for hit in distinct)
        self.hits = copies.order(list(filter(self._is_wanted, current)), self.scope.limit)

    def _is_wanted(self, hit: Hit) -> bool:
        return self.scope.covers(hit.entry.layer, hit.entry.date) and not hit.entry.is_forgotten

    def _find(self) -> None:
        keep = max(KEEP, 3 * self.scope.limit)
        scan = Scan(self.ws, self.sources, self.query, keep)
        if self._amend(scan):
            scan = Scan(self.ws, self.sources, self.query, keep)
        self._rank(scan)
        while len(self.hits) < self.scope.limit and not scan.is_complete and keep < _MOST_KEPT:
            keep = min(keep * 10, _MOST_KEPT)
            self._rank(scan := Scan(self.ws, self.sources, self.query, keep))
        terms = self.query.terms
        met = {term.label for term, count in zip(terms, scan.counts) if count}
        self.unmatched = list(
            dict.fromkeys(t.label for t in terms if t.need and t.label not in met)
        )

    def _amend(self, scan: Scan) -> bool:
        """Give the terms that occur nowhere a second try. Return whether the query changed."""
        absent = [term for term, count in zip(self.query.terms, scan.counts) if not count]
        if not absent:
            return False
        from . import spelling

        sources = self._everything if self.scope.corrects_typos else []
        corrected = spelling.corrections(self.ws, sources, self.query, absent)
        parts = spelling.parts(self.query, [term for term in absent if term not in corrected])
        self.query.terms = [corrected.get(term, term) for term in self.query.terms]
        self.query.add(parts)
        return bool(corrected or parts)

    def _rank(self, scan: Scan) -> None:
        weights = scan.weights()
        self._weights = confidence.needs(self.query, weights, scan.counts)
        self.corrections = scan.corrections.read(self._unscanned_logs())
        self.scored = rank.score(
            list(passages.around(scan)), self.query, weights, len(scan.lines) + 10
        )
        if self.query.phrases:
            exact = [hit for hit in self.scored if hit.has_phrases]
            # Beside other words, a phrase that is nowhere leaves a weak answer rather than none.
            self.scored = exact if exact or self.query.is_all_phrases else self.scored
        self.settle(self.scored)

    def _unscanned_logs(self) -> list[Source]:
        """A correction counts even when a filter hides the log that holds it."""
        logs = (s for s in self._everything if s.layer.log and s.date >= self.scope.first)
        return [source for source in logs if not self.scope.may_cover(source)]

    def _list(self) -> None:
        """List a period's latest entries in order, or its captured turns if it has no notes."""
        dated = [s for s in self.sources if not s.date or self._is_named(s.date)]
        listed: list[Entry] = []
        for source in dated:
            if source.layer.conversation and listed and not self.scope.layers:
                break
            listed += (e for e in markdown.read(self.ws, source) if self._is_listed(e))
            if len(listed) > _MOST_KEPT * 2:
                self.left_out += len(listed) - _MOST_KEPT
                listed = sorted(listed, key=lambda entry: entry.order)[-_MOST_KEPT:]
        since = min((entry.date for entry in listed), default="9")
        self.corrections.read([s for s in self._everything if s.layer.log and s.date >= since])
        distinct = copies.collapse([Hit(entry, 0, {}) for entry in listed])
        for hit in distinct:
            hit.confidence, hit.chain = 1, self.corrections.chain([hit.entry, *hit.copies])
        shown = [hit for hit in distinct if hit.chain is None or self.scope.history]
        self.hidden = len(distinct) - len(shown)
        self.hits = sorted(shown, key=lambda hit: hit.entry.order)[-self.scope.limit :]
        self.left_out += len(shown) - len(self.hits)

    def _is_named(self, day: str) -> bool:
        return not self.query.periods or self.query.names(day)

    def _is_listed(self, entry: Entry) -> bool:
        wanted = self.scope.covers(entry.layer, entry.date) and self._is_named(entry.date)
        return wanted and markdown.START not in entry.marks and not entry.is_forgotten


def _fresh(hit: Hit) -> Hit:
    """Settling changes a hit, and may run again."""
    copy = Hit(hit.entry, hit.score, hit.shares)
    vars(copy).update(vars(hit))
    return copy
