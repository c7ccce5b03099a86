"""A period's entries in order, for a date with no words."""

from __future__ import annotations

from collections.abc import Sequence

from ..core.entry import Entry
from ..core.source import Source
from ..core.workspace import Workspace
from ..formats import blocks, markdown
from ..language.dates import Period
from ..ledger.standing import Ledger
from . import settle
from .query import Query
from .results import Hit, Results, Scope

_MOST_KEPT = 5000


def listing(ws: Workspace, sources: list[Source], query: Query, scope: Scope) -> Results:
    """List the latest entries of a period, or its turns if it has no notes, then what is due."""
    asked = Scope(scope.limit, query.periods)
    written, left_out = _written(ws, sources, [scope, asked], bool(scope.layers))
    hits = [Hit(entry, 0, {}, {}, confidence=1) for entry in written]
    known = Ledger(ws)
    if ahead := _overlap(asked.reaches(ws.today), scope.reaches(ws.today), query, scope):
        from ..agenda import days

        due = days.due(ws, sources, ahead, known)
        hits += [Hit(entry, 1, {}, {}, confidence=1, due=day) for day, entry in due]
    if hits and (not ahead or scope.layers):  # else every log has just been read
        known = Ledger.load(ws)
    distinct = [h._replace(chain=known.chain([h.entry, *h.copies])) for h in settle.collapse(hits)]
    shown = [hit for hit in distinct if hit.chain is None or scope.history]
    coming = sorted((hit for hit in shown if hit.due), key=lambda hit: (hit.due, hit.entry.order))
    coming, past = (
        coming[: scope.limit],
        sorted((h for h in shown if not h.due), key=lambda h: h.entry.order),
    )
    past = past[max(len(past) + len(coming) - scope.limit, 0) :]
    # "What do I have this week?" asks for what is to come. A flag asks for the period in order.
    listed = coming + past if query.periods else past + coming
    return Results(
        query,
        listed,
        "found" if listed else "none",
        [each for each in sources if not each.date or ahead or scope.has_day(each.date)],
        hidden=len(distinct) - len(shown),
        more=left_out + len(shown) - len(listed),
        is_listing=True,
    )


def _overlap(
    a: Sequence[Period], b: Sequence[Period], query: Query, scope: Scope
) -> Sequence[Period]:
    if not query.periods or not scope.periods:
        return a or b
    both = ((max(x[0], y[0]), min(x[1], y[1])) for x in a for y in b)
    return [(first, last) for first, last in both if first <= last]


def _written(
    ws: Workspace, sources: list[Source], scopes: list[Scope], with_turns: bool
) -> tuple[list[Entry], int]:
    """Return the entries written within some scopes, and how many of the oldest were let go."""
    listed: list[Entry] = []
    left_out = 0
    for source in sources:
        if (
            source.layer.conversation
            and listed
            and not with_turns
            and not listed[-1].layer.conversation
        ):
            break
        if not source.date or all(scope.has_day(source.date) for scope in scopes):
            listed += (
                entry
                for entry in markdown.read(ws, source)
                if all(scope.has_day(entry.date) for scope in scopes)
                if blocks.START not in entry.marks and not entry.is_forgotten
            )
        if len(listed) > _MOST_KEPT * 2:
            left_out += len(listed) - _MOST_KEPT
            listed = sorted(listed, key=lambda entry: entry.order)[-_MOST_KEPT:]
    return listed, left_out
