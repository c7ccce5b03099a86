"""From scored entries to distinct, current statements in their final order."""

from __future__ import annotations

from ..core.entry import Entry
from ..ledger import copies
from ..ledger.standing import Ledger
from .results import Hit

# Of hits this close the newest comes first, so age never buries a better answer.
NEAR_EQUAL = 0.96


def collapse(hits: list[Hit]) -> list[Hit]:
    """Merge the repeats and copies of a statement into one hit, which shows the original."""
    by_entry: dict[Entry, list[Hit]] = {}
    for hit in sorted(hits, key=lambda hit: -hit.score):
        by_entry.setdefault(hit.entry, []).append(hit)
    groups = copies.gather(list(by_entry))
    return [_merged([hit for entry in each for hit in by_entry[entry]]) for each in groups]


def correct(hits: list[Hit], corrections: Ledger, history: bool) -> tuple[list[Hit], int]:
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


def _merged(group: list[Hit]) -> Hit:
    best = max(group, key=lambda hit: hit.score)
    if not group[1:]:
        return best
    entries = {e.place: e for hit in group for e in (hit.entry, *hit.copies)}
    entry = max(entries.values(), key=copies.originality)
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
