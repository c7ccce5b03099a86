"""From scored entries to distinct, current statements in their final order."""

from __future__ import annotations

from ..core.entry import Entry, groups
from ..formats import blocks
from ..layers import catalog
from .corrections import Corrections
from .results import Hit

# Of hits this close the newest comes first, so age never buries a better answer.
NEAR_EQUAL = 0.96
_LAYER_ORDER = {layer: n for n, layer in enumerate(catalog.LAYERS)}


def collapse(hits: list[Hit]) -> list[Hit]:
    """Merge the repeats and copies of a statement into one hit, which shows the original."""
    by_entry: dict[Entry, list[Hit]] = {}
    for hit in sorted(hits, key=lambda hit: -hit.score):
        by_entry.setdefault(hit.entry, []).append(hit)
    found = [[hit for entry in each for hit in by_entry[entry]] for each in groups(list(by_entry))]
    records = [group for group in found if any(hit.entry.layer.echoed for hit in group)]
    for group in found if records else ():
        if all(blocks.ECHO in hit.entry.marks for hit in group):
            record = next((each for each in records if _echoes(group[0].entry, each[0].entry)), [])
            if record:
                record += group
                group.clear()
    return [_merged(group) for group in found if group]


def correct(hits: list[Hit], corrections: Corrections, history: bool) -> tuple[list[Hit], int]:
    """Put the current statement in the place of each replaced one, or with `history` beside it.

    Also return how many were hidden.
    """
    found, replaced = [], 0
    for hit in hits:
        chain = corrections.chain([hit.entry, *hit.copies])
        replaced += chain is not None
        if chain is None or history:
            found.append(hit._replace(chain=chain))
        for new in (chain or [])[0 if history else -1 :]:
            if history or not new.replaced:
                moved = hit._replace(entry=new, around=(), copies=(), replaces=[hit.entry])
                found.append(moved._replace(chain=corrections.chain([new])))
    return collapse(found) if replaced else found, 0 if history else replaced


def order(hits: list[Hit]) -> list[Hit]:
    """Sort by score. Of near-equal hits the newest comes first, and an undated one is current."""
    rest = sorted(_notes_above_chatter(hits), key=lambda hit: -hit.score)
    found: list[Hit] = []
    while rest:
        best = rest[0].score
        equals = [i for i, hit in enumerate(rest[:50]) if hit.score >= best * NEAR_EQUAL] or [0]
        newest = max(equals, key=lambda i: _recency(rest[i]))
        found.append(rest.pop(newest)._replace(score=best))
    return found


def _recency(hit: Hit) -> tuple[bool, bool, tuple[str, str, int]]:
    date, time, line = hit.entry.order
    # Within a section that was written at once, a later line is no newer.
    return hit.chain is None, not date, (date, time, line if time or not hit.entry.subject else 0)


def _echoes(echo: Entry, record: Entry) -> bool:
    """An echo may be cut short, or hold several paragraphs of its record."""
    if echo.date != record.date or len({echo.time, record.time} - {""}) > 1:
        return False
    return echo.gist in record.identity or (
        record.gist in echo.gist and record.subject.rpartition(" / ")[2].lower() in echo.gist
    )


def _merged(group: list[Hit]) -> Hit:
    def originality(entry: Entry) -> tuple[bool, int, bool, bool, tuple[str, str, int]]:
        usual = "conflict" not in entry.path, entry.path.endswith("/latest.json")
        return not entry.replaced, -_LAYER_ORDER[entry.layer], *usual, entry.order

    best = max(group, key=lambda hit: hit.score)
    if not group[1:]:
        return best
    entries = {e.place: e for hit in group for e in (hit.entry, *hit.copies)}
    entry = max(entries.values(), key=originality)
    return best._replace(
        entry=entry,
        around=next((hit.around for hit in group if hit.entry is entry), ()),
        copies=[each for each in entries.values() if each is not entry],
        confidence=max(hit.confidence for hit in group),
        replaces=list({e.place: e for hit in group for e in hit.replaces}.values()),
    )


def _notes_above_chatter(hits: list[Hit]) -> list[Hit]:
    """A note that covers as much as a captured turn, and is no older, sums it up.

    Any full answer also goes above a turn that only asks.
    """
    notes = [hit for hit in hits if not hit.entry.layer.conversation and hit.confidence]
    stated = [hit.score for hit in hits if hit.confidence == 1 and hit.shares]
    found = []
    for hit in hits:
        scores = [
            note.score
            for note in (notes if hit.entry.layer.conversation else ())
            if note.confidence >= hit.confidence and (note.entry.date or "9") >= hit.entry.date
        ]
        scores += stated * (hit.entry.layer.conversation and not hit.confidence)
        ceiling = max(scores) * NEAR_EQUAL * 0.99 if scores else hit.score
        found.append(hit._replace(score=ceiling) if ceiling < hit.score else hit)
    return found
