"""A search from start to end: query, scan, rank, choose. `show` prints what it returns."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain

from ..core import walls
from ..core.entry import Entry, Source
from ..core.walls import Caller
from ..core.workspace import Workspace
from ..formats import markdown
from ..memory import catalog, journals
from ..memory.ledger import Ledger, is_copy
from . import choose, rank
from .query import Query, widen
from .rank import Hit, Results, Scope, is_content
from .scan import BATCH, Scan
from .spelling import respelt

# The usual number of hits. Only these are put in order of age, so that no limit changes the order.
PAGE = 8


def search(ws: Workspace, caller: Caller, query: Query, scope: Scope) -> Results:
    everything = catalog.sources(ws, caller.folder)
    sources = [source for source in everything if scope.has_layer(source.layer)]
    if query.is_bare or not query.terms:
        listed = _listing(ws, caller, sources, query, scope)
        if listed.hits or not query.terms:
            return listed
    if scope.periods:
        from ..agenda import due

        named = set(due.reaching(ws, sources, scope.periods))
        sources = [s for s in sources if s in named or not s.date or scope.has_day(s.date)]

    scan = Scan(ws, caller, sources, widen(caller, query, everything)).run(
        is_exhaustive=scope.timeline
    )
    if scan.absent() and (amended := respelt(scan)):
        scan = Scan(ws, caller, sources, amended).run(is_exhaustive=scope.timeline)
    # A correction counts even when a filter hides the log that holds it.
    scanned = set(sources)
    for log in (each for each in everything if each.layer.log and each not in scanned):
        scan.ledger.note(log, log.held or ws.read_utf8(log.file))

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
        rank.status_of(shown),
        sources,
        rank.unmatched(scan),
        hidden=0 if scope.history else choose.count_replaced(scan, first, scope),
        more=len(hits) - len(shown),
        is_counted=scope.timeline or max(len(scan.notes.spots), len(scan.turns.spots)) <= BATCH,
        weaker=weaker,
        elsewhere=_elsewhere(scan, scope, hits),
    )


def record_use(ws: Workspace, query: Query, shown: list[Hit]) -> None:
    """Only a hit that answered, and stood near the top, counts as a use."""
    used = [
        (hit.entry, hit.confidence * hit.score / (shown[0].score or 1))
        for hit in shown[: rank.TOP]
        if hit.confidence >= rank.FOUND and hit.chain is None and not hit.outdated_by
    ]
    journals.note_recall(ws, [term.key.hex() for term in query.terms if not term.is_lent], used)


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
    return rank.judged(scan, page + hits[PAGE:most]) + hits[most:]


def _with_meaning(scan: Scan, hits: list[Hit], scope: Scope) -> list[Hit]:
    """Score the hits afresh, with those that are near in meaning, unless the words will do."""
    by_words = _best(scan, iter([hits]), scope._replace(limit=PAGE))
    if rank.status_of(by_words) == "found" and not scope.semantic:
        return hits
    from . import meaning

    return meaning.rescored(scan, hits, by_words)


def _elsewhere(scan: Scan, scope: Scope, shown: list[Hit]) -> int:
    """Count the hits that `--everywhere` would add, up to a batch of them."""
    if scan.caller.is_scripted or not walls.hide_anything(scan.caller):
        return 0
    hits = next(rank.batches(scan, walled=True), [])
    hits = [hit for hit in hits if walls.is_counted(scan.caller, hit.entry) and hit.has_words]
    floor = choose.PADDING * max([hit.score for hit in (*shown, *hits)], default=0)
    hits = choose.wanted(scan, [hit for hit in hits if hit.score >= floor], scope)
    hits = [hit for hit in hits if not any(is_copy(hit.entry, each.entry) for each in shown[:PAGE])]
    return min(len(scan.ledger.standing([hit.entry for hit in hits])), BATCH)


def _listing(
    ws: Workspace, caller: Caller, sources: list[Source], query: Query, scope: Scope
) -> Results:
    """List what is due in a period, its latest notes, and what the person said on each day."""
    from ..agenda import due

    both = [(max(a, c), min(b, d)) for a, b in query.periods for c, d in scope.periods]
    periods = [(a, b) for a, b in both if a <= b] if both else query.periods or scope.periods
    scope = scope._replace(periods=periods)
    if not scope.periods:
        return Results(query, [], "none", is_listing=True)
    within = [each for each in sources if not each.date or scope.has_day(each.date)]
    entries = [entry for source in within for entry in markdown.read(ws, source)]
    entries = [entry for entry in entries if scope.has_day(entry.date) and is_content(entry)]

    ledger = Ledger.load(ws)
    days: dict[str, str] = {}
    for each in due.mentioning(ws, sources, periods):
        days.setdefault(each.entry.address, each.day)
        entries.append(each.entry)
    entries = list({(e.address, e.text): e for e in entries if scope.has_speaker(e)}.values())

    hits, replaced = [], 0
    for entry, copies, later in ledger.statements(walls.visible(caller, entries)):
        day = next((days[each.address] for each in (entry, *copies) if each.address in days), "")
        if later is None or scope.history:
            hits.append(Hit(entry, 1, {}, {}, confidence=1, copies=copies, chain=later, due=day))
        else:
            replaced += 1
    hits.sort(key=lambda hit: (hit.due, hit.entry.order))
    coming = [hit for hit in hits if hit.due][: scope.limit]
    past = _latest([hit for hit in hits if not hit.due], scope.limit - len(coming))
    # "What do I have this week?" asks for what is to come. A flag asks for the period in order.
    listed = coming + past if query.periods else past + coming
    elsewhere = ledger.standing([entry for entry in entries if walls.is_counted(caller, entry)])
    status = "found" if listed else "none"
    results = Results(query, listed, status, sources, hidden=replaced)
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
