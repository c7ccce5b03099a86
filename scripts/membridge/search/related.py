"""The entries that a message calls for."""

from __future__ import annotations

import time

from .. import hosts
from ..core.entry import Entry
from ..core.text import count, one_line
from ..core.workspace import Workspace
from ..layers import catalog, transcripts
from . import evidence, finder, likeness, scoring, settle
from .query import Query
from .results import Hit, Scope
from .scoring import Scored

MOST = 3
_KEEP = 16
# A hit this far below the best would only distract from it.
BESIDE_BEST = 0.55
# What nearness in meaning adds to a note's evidence. Some note is always a little near, so less
# than that counts a little against it.
MEANING, CHANCE = 2.0, 0.2


def find(ws: Workspace, query: Query, text: str, deadline: float) -> list[Hit]:
    sources = catalog.sources(ws)
    scored = scoring.score(ws, sources, finder.with_aliases(query, sources), _KEEP, deadline)
    if scored.scan.unread:
        ws.notice(
            f"recall ran out of time with {count(len(scored.scan.unread), 'file')} unread; "
            "raise recall_seconds"
        )
    hits = evidence.weigh(scored, [_with_day(ws, hit, query) for hit in scored.hits[: 3 * _KEEP]])
    if ws.embedding_url:
        hits = _with_meaning(ws, scored, hits, deadline)
    in_view = frozenset().union(*(host.in_context for host in hosts.readable(ws)))
    hits = [
        hit._replace(score=hit.score * scoring.project_factor(ws, hit.entry), confidence=1)
        for hit in hits
        if hit.score > likeness.RIVAL_SCORE and _is_news(hit.entry, text, in_view)
    ]
    if not any(hit.score >= 1 for hit in hits):
        return []
    corrections = scored.scan.corrections.read([s for s in scored.scan.unread if s.layer.log])
    hits = settle.correct(settle.collapse(hits), corrections, history=False)[0]
    hits = likeness.without_restatements(settle.order(hits)[:_KEEP], 2 * MOST)
    hits = likeness.newer_first(hits, scored.query)
    hits = [hit for hit in hits if hit.score >= 1 and not hit.entry.is_forgotten]
    hits.sort(key=lambda hit: hit.entry.layer.conversation)
    shown = [
        hit
        for hit in hits
        if hit.score >= BESIDE_BEST * hits[0].score
        if not likeness.is_superseded(hit)
    ]
    return [finder.with_standing_context(hit, corrections) for hit in shown[:MOST]]


def _with_day(ws: Workspace, hit: Hit, query: Query) -> Hit:
    if not query.periods or hit.entry.layer.conversation:
        return hit
    from ..agenda import days

    ahead = Scope(MOST, query.periods).reaches(ws.today)
    return hit._replace(due=days.day_within(hit.entry, ahead, ws.today))


def _with_meaning(ws: Workspace, scored: Scored, hits: list[Hit], deadline: float) -> list[Hit]:
    from .semantic import fusion, server

    with ws.trying("keywords only"):
        if not server.Embedder(ws, ws.embedding_url).may_have_turns:  # the message is a turn too
            return hits
    seconds = deadline - time.monotonic()
    near = fusion.nearest(ws, scored.scan.sources, scored.query.text, hits, _KEEP, seconds)
    if near is None:
        return hits
    return [
        hit._replace(score=hit.score + MEANING * max(each.absolute - CHANCE, -CHANCE / 2))
        for hit, each in near
    ]


def _is_news(entry: Entry, text: str, in_view: frozenset[str]) -> bool:
    """A turn is no news if it is the message or still in view, and no memory if a stranger's."""
    if not entry.layer.conversation:
        return True
    if transcripts.is_outside(entry) or not in_view.isdisjoint(entry.marked("turn")):
        return False
    return one_line(entry.text.partition(": ")[2])[:200] != one_line(text)[:200]
