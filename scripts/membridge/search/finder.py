"""A search: from a query to its hits, and how far to trust them."""

from __future__ import annotations

from collections.abc import Callable

from ..core.entry import Entry
from ..core.source import Source
from ..core.workspace import Workspace
from ..layers import catalog
from ..ledger.standing import Ledger
from . import confidence, likeness, scoring, settle
from .query import Query
from .results import Hit, Results, Scope
from .scan import scan
from .scoring import Scored

KEEP = 32
_MOST_KEPT = 5000
# A hit this far below the best only shares a common word with the query.
PADDING = 0.3
# An answer further down than this is too easily overlooked to count as found.
TOP = 3

# Given what the keywords found, a second opinion returns the entries scored afresh, or None.
Opinion = Callable[[Scored, Results], "list[Hit] | None"]


def search(ws: Workspace, query: Query, scope: Scope, opinion: Opinion | None = None) -> Results:
    everything = catalog.sources(ws)
    sources = [source for source in everything if scope.has_layer(source.layer)]
    if query.is_bare or not query.terms:
        from .listing import listing

        listed = listing(ws, sources, query, scope)
        if listed.hits or not query.terms:
            return listed
    if not scope.reaches(ws.today):  # else an older note may name one of the days
        sources = [source for source in sources if not source.date or scope.has_day(source.date)]
    keep = _MOST_KEPT if scope.timeline else max(KEEP, 3 * scope.limit)
    scored = _scored(ws, everything, sources, with_aliases(query, everything), keep)
    while True:
        # A correction counts even when a filter hides the log that holds it.
        if len(sources) < len(everything):
            scanned = set(sources)
            scored.scan.corrections.read(
                [s for s in everything if s.layer.log and s not in scanned]
            )
        results, distinct = _settled(ws, scored, scored.hits, scope)
        pools = scored.scan.notes, scored.scan.turns
        # Copies, replaced entries and filters may have used up the places that were kept.
        is_all = all(pool.is_complete for pool in pools) or _has_every_phrase(scored, keep)
        if distinct >= scope.limit or keep >= _MOST_KEPT or is_all:
            break
        keep = min(keep * 10, _MOST_KEPT)
        scored = scoring.score(ws, sources, scored.query, keep)
    rescored = opinion(scored, results) if opinion else None
    return results if rescored is None else _settled(ws, scored, rescored, scope)[0]


def with_aliases(query: Query, sources: list[Source]) -> Query:
    if all(source.date or source.parse for source in sources):
        return query
    from . import aliases

    return aliases.widen(query, sources)


def with_standing_context(hit: Hit, corrections: Ledger) -> Hit:
    """Keep, of the entries around a hit, those that are near and still hold."""
    near = (entry for entry in hit.around if abs(entry.line - hit.entry.line) < 40)
    return hit._replace(around=[e for e in near if not e.is_forgotten and corrections.stands(e)])


def _scored(
    ws: Workspace, everything: list[Source], sources: list[Source], query: Query, keep: int
) -> Scored:
    found = scan(ws, sources, query, keep)
    if absent := [
        t
        for t, count in zip(query.terms, found.counts)
        if not count and t.is_scanned and not t.is_lent
    ]:
        from . import spelling

        if amended := spelling.amended(ws, everything, query, absent):
            return scoring.score(ws, sources, amended, keep)
    return scoring.ranked(ws, query, found)


def _settled(ws: Workspace, scored: Scored, hits: list[Hit], scope: Scope) -> tuple[Results, int]:
    """Choose what to show: each statement once, as it stands now, within the filters.

    Also return how many distinct statements there were to choose from.
    """
    query, found = scored.query, scored.scan
    counts = found.counts
    needs = [confidence.needs(query, pool.weights(), counts) for pool in (found.notes, found.turns)]
    hits = sorted(
        (hit for hit in _with_phrases(hits, query) if _is_wanted(ws, hit.entry, scope)),
        key=lambda hit: -hit.score,
    )
    most = len(hits) if scope.timeline else 2 * scope.limit + 8
    while True:
        judged = [
            hit._replace(confidence=confidence.of(hit, query, needs[hit.entry.layer.conversation]))
            for hit in hits[:most]
        ]
        current, hidden = settle.correct(_distinct(judged, scope), found.corrections, scope.history)
        current = [hit for hit in current if _is_wanted(ws, hit.entry, scope)]
        if len(current) > scope.limit or most >= len(hits):
            break
        most *= 8
    if scope.timeline:
        worthy = sorted(_on_subject(current), key=lambda hit: hit.entry.order)
        shown = worthy[-scope.limit :]
    else:
        worthy = likeness.without_restatements(_unpadded(settle.order(current)), scope.limit)
        shown = likeness.newer_first(worthy[: scope.limit], query)
    shown = [with_standing_context(hit, found.corrections) for hit in shown]
    met = {term.label for term, count in zip(query.terms, counts) if count}
    unmatched = dict.fromkeys(
        t.label for t in query.terms if t.need and t.is_scanned and t.label not in met
    )
    answers = any(hit.confidence >= confidence.FOUND for hit in shown[:TOP])
    status = "found" if answers else "weak" if shown else "none"
    more = len(worthy) - len(shown)
    return Results(query, shown, status, found.sources, list(unmatched), hidden, more), len(current)


def _distinct(hits: list[Hit], scope: Scope) -> list[Hit]:
    """On a timeline, the same words on another day are another time that it happened."""
    days: dict[str, list[Hit]] = {}
    for hit in hits:
        days.setdefault(hit.entry.date if scope.timeline else "", []).append(hit)
    return [hit for each in days.values() for hit in settle.collapse(each)]


def _with_phrases(hits: list[Hit], query: Query) -> list[Hit]:
    """Beside other words, a phrase that is nowhere leaves a weak answer rather than none."""
    if not query.phrases:
        return hits
    exact = [
        h
        for h in hits
        if all(t in h.shares or (h.entry.speaker and t in h.near) for t in range(query.phrases))
    ]
    quoted = " ".join(term.label for term in query.terms[: query.phrases])
    return exact if exact or all(t.label in quoted for t in query.terms if t.need) else hits


def _has_every_phrase(scored: Scored, keep: int) -> bool:
    """The entries with a phrase are kept first, and if there are any, no others are shown."""
    return 0 < min(scored.scan.counts[: scored.query.phrases], default=0) < keep // 2


def _is_wanted(ws: Workspace, entry: Entry, scope: Scope) -> bool:
    if entry.is_forgotten or not scope.has_layer(entry.layer):
        return False
    if scope.has_day(entry.date):
        return True
    from ..agenda import days

    ahead = scope.reaches(ws.today)
    return bool(ahead and not entry.speaker and days.day_within(entry, ahead, ws.today))


def _on_subject(hits: list[Hit]) -> list[Hit]:
    """Keep the entries that have about as much of the query as the best, in their own words."""
    own = [hit for hit in hits if hit.shares]
    best = max((hit.confidence for hit in own), default=0)
    return [hit for hit in own if hit.confidence >= min(best, 1) * 0.75]


def _unpadded(hits: list[Hit]) -> list[Hit]:
    """Drop what only shares a common word, and turns that are merely near a match for a note."""
    floor, is_talk = PADDING * hits[0].score if hits else 0, any(h.entry.speaker for h in hits[:1])
    return [
        hit
        for hit in hits
        if hit.by_meaning or (hit.score >= floor and (is_talk or hit.shares or hit.near))
    ]
