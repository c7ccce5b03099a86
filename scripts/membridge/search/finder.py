"""A search from start to end: query, scan, rank, choose. `show` prints what it returns."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain

from ..core import walls
from ..core.walls import Caller
from ..core.workspace import Workspace
from ..layers import catalog
from . import choose, rank, status
from .query import Query
from .results import Hit, Results, Scope
from .scan import BATCH, Scan

# The usual number of hits. Only these are put in order of age, so that no limit changes the order.
PAGE = 8


def search(ws: Workspace, caller: Caller, query: Query, scope: Scope) -> Results:
    everything = catalog.sources(ws, caller.folder)
    sources = [source for source in everything if scope.has_layer(source.layer)]
    if query.is_bare or not query.terms:
        from .listing import listing

        listed = listing(ws, caller, sources, query, scope)
        if listed.hits or not query.terms:
            return listed
    if not scope.reaches(ws.today):  # else an older note may name one of the days
        sources = [source for source in sources if not source.date or scope.has_day(source.date)]

    if not all(source.date or source.parse for source in everything):
        from . import aliases

        query = aliases.widen(caller, query, everything)
    scan = Scan(ws, caller, sources, query).run(is_exhaustive=scope.timeline)
    if scan.absent():
        from . import spelling

        if amended := spelling.amended(scan):
            scan = Scan(ws, caller, sources, amended).run(is_exhaustive=scope.timeline)
    # A correction counts even when a filter hides the log that holds it.
    scanned = set(sources)
    scan.ledger.read([each for each in everything if each.layer.log and each not in scanned])

    batches = rank.batches(scan)
    first = next(batches, [])
    if scope.timeline:
        hits, weaker = choose.timeline(scan, list(chain(first, *batches)), scope)
        shown = hits[-scope.limit :]
    else:
        if ws.embedding_url:
            first = _with_meaning(scan, first, scope)
        hits, weaker = _best(scan, chain([first], batches), scope), 0
        shown = hits[: scope.limit]

    return Results(
        scan.query,
        shown,
        status.of(shown),
        sources,
        status.unmatched(scan),
        hidden=0 if scope.history else choose.count_replaced(scan, first, scope),
        more=len(hits) - len(shown),
        is_counted=scope.timeline or max(len(scan.notes.places), len(scan.turns.places)) <= BATCH,
        weaker=weaker,
        elsewhere=_elsewhere(scan, scope, hits),
    )


def _best(scan: Scan, batches: Iterator[list[Hit]], scope: Scope) -> list[Hit]:
    """Return the hits in their final order, to the end of the batch that fills the page."""
    hits: list[Hit] = []
    most = max(scope.limit, PAGE)

    def needed() -> Iterator[list[Hit]]:
        while len(hits) <= most and (batch := next(batches, None)) is not None:
            yield batch

    for hit in choose.distinct(scan, needed(), scope):
        hits.append(hit)
    page = choose.newer_first(hits[:PAGE], scan.query)
    return status.judged(scan, page + hits[PAGE:most]) + hits[most:]


def _with_meaning(scan: Scan, hits: list[Hit], scope: Scope) -> list[Hit]:
    """Score the hits afresh, with those that are near in meaning, unless the words will do."""
    by_words = _best(scan, iter([hits]), scope._replace(limit=PAGE))
    if status.of(by_words) == "found" and not scope.semantic:
        return hits
    from .semantic import fusion

    return fusion.rescored(scan, hits, by_words)


def _elsewhere(scan: Scan, scope: Scope, shown: list[Hit]) -> int:
    """Count the hits that `--everywhere` would add, up to a batch of them."""
    if scan.caller.is_scripted or not walls.hide_anything(scan.caller):
        return 0
    hits = next(rank.batches(scan, walled=True), [])
    hits = [hit for hit in hits if walls.is_counted(scan.caller, hit.entry) and hit.has_words]
    floor = choose.PADDING * max([hit.score for hit in (*shown, *hits)], default=0)
    hits = choose.wanted(scan, [hit for hit in hits if hit.score >= floor], scope)
    return min(len(scan.ledger.standing([hit.entry for hit in hits])), BATCH)
