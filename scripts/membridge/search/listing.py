"""A period's entries in order, for a date with no words."""

from __future__ import annotations

from collections.abc import Sequence

from ..core import walls
from ..core.entry import Entry
from ..core.source import Source
from ..core.walls import Caller
from ..core.workspace import Workspace
from ..formats import markdown
from ..language.dates import Period
from ..ledger.standing import Ledger
from .query import Query
from .rank import is_content
from .results import Hit, Results, Scope


def listing(
    ws: Workspace, caller: Caller, sources: list[Source], query: Query, scope: Scope
) -> Results:
    """List what is due in a period, its latest notes, and what the person said on each day."""
    scope = scope._replace(periods=_within_both(query.periods, scope.periods))
    if not scope.periods:
        return Results(query, [], "none", is_listing=True)
    ahead = scope.reaches(ws.today)
    read = [each for each in sources if not each.date or ahead or scope.has_day(each.date)]
    entries: list[Entry] = []
    for source in sources:
        if not source.date or scope.has_day(source.date):
            entries += [
                e for e in markdown.read(ws, source) if scope.has_day(e.date) and is_content(e)
            ]

    ledger = Ledger.load(ws)
    days: dict[str, str] = {}
    if ahead:
        from ..agenda import due

        for each in due.mentioning(ws, sources, ahead):
            days.setdefault(each.entry.address, each.day)
            entries.append(each.entry)
    entries = list({(e.address, e.text): e for e in entries if scope.has_speaker(e)}.values())

    hits, replaced = [], 0
    for entry, copies, chain in ledger.statements(walls.visible(caller, entries)):
        day = next((days[each.address] for each in (entry, *copies) if each.address in days), "")
        if chain is None or scope.history:
            hits.append(Hit(entry, 1, {}, {}, confidence=1, copies=copies, chain=chain, due=day))
        else:
            replaced += 1
    hits.sort(key=lambda hit: (hit.due, hit.entry.order))
    coming = [hit for hit in hits if hit.due][: scope.limit]
    past = _latest([hit for hit in hits if not hit.due], scope.limit - len(coming))
    # "What do I have this week?" asks for what is to come. A flag asks for the period in order.
    listed = coming + past if query.periods else past + coming
    elsewhere = ledger.standing([entry for entry in entries if walls.is_counted(caller, entry)])
    results = Results(query, listed, "found" if listed else "none", read, hidden=replaced)
    return results._replace(more=len(hits) - len(listed), is_listing=True, elsewhere=len(elsewhere))


def _latest(hits: list[Hit], room: int) -> list[Hit]:
    """Keep the latest notes, then the person's first turn of each day, their second, and so on.

    However many notes there are, the turns may have a quarter of the room.
    """
    notes = [hit for hit in reversed(hits) if not hit.entry.layer.conversation]
    turns: dict[Entry, tuple[bool, int]] = {}
    said: dict[tuple[str, bool], int] = {}
    # Sorting is stable, so of equals the newest day comes first.
    newest_days_first = sorted(hits, key=lambda hit: hit.entry.date, reverse=True)
    for entry in (hit.entry for hit in newest_days_first if hit.entry.layer.conversation):
        key = entry.date, entry.speaker == "Agent"
        said[key] = said.get(key, 0) + 1
        turns[entry] = key[1], said[key]
    kept = {hit.entry for hit in notes[: room - min(len(turns), room // 4)]}
    kept.update(sorted(turns, key=turns.__getitem__)[: room - len(kept)])
    return [hit for hit in hits if hit.entry in kept]


def _within_both(a: Sequence[Period], b: Sequence[Period]) -> Sequence[Period]:
    if not a or not b:
        return a or b
    both = [(max(x[0], y[0]), min(x[1], y[1])) for x in a for y in b]
    return [(first, last) for first, last in both if first <= last]
