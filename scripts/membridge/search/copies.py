"""From scored entries to distinct, current statements in their final order."""

from __future__ import annotations

from ..core.entry import Entry, groups
from ..formats import markdown
from ..layers import catalog
from .corrections import Corrections
from .hit import Hit

NEAR_EQUAL = 0.96
_LAYER_ORDER = {layer: n for n, layer in enumerate(catalog.LAYERS)}


def collapse(hits: list[Hit]) -> list[Hit]:
    """Merge the repeats and copies of a statement into one hit, which shows the original."""
    by_entry = {hit.entry: hit for hit in sorted(hits, key=lambda hit: hit.score)}
    found = [[by_entry[entry] for entry in copies] for copies in groups(list(by_entry)[::-1])]
    records = [group for group in found if any(hit.entry.layer.echoed for hit in group)]
    for group in found:
        if all(markdown.ECHO in hit.entry.marks for hit in group):
            record = next((each for each in records if _echoes(group[0].entry, each[0].entry)), [])
            if record:
                record += group
                group.clear()
    return [_merged(group) for group in found if group]


def correct(hits: list[Hit], corrections: Corrections, history: bool) -> list[Hit]:
    """Put the current statement in the place of each replaced one, or with `history` beside it."""
    found = []
    for hit in hits:
        hit.chain = corrections.chain([hit.entry, *hit.copies])
        if hit.chain is None or history:
            found.append(hit)
        for successor in (hit.chain or [])[0 if history else -1 :]:
            if history or not successor.replaced:
                found.append(_stand_in(hit, successor, corrections))
    return collapse(found) if any(hit.chain for hit in hits) else found


def order(hits: list[Hit], limit: int) -> list[Hit]:
    """Sort by score. Of near-equal hits the newest comes first, and an undated one is current."""
    _put_notes_above_chatter(hits)
    rest = sorted(hits, key=lambda hit: -hit.score)
    found: list[Hit] = []
    while rest and len(found) < limit:
        best = rest[0].score
        equals = [hit for hit in rest[:200] if hit.score >= best * NEAR_EQUAL]
        winner = max(equals, key=lambda h: (h.chain is None, not h.entry.date, h.entry.order))
        rest.remove(winner)
        winner.score = best
        found.append(winner)
    return found


def _echoes(echo: Entry, record: Entry) -> bool:
    """An echo may be cut short, or hold several paragraphs of its record."""
    times = {echo.time, record.time} - {""}
    if echo.date != record.date or len(times) > 1:
        return False
    return echo.gist in record.identity or (
        record.gist in echo.gist and record.subject.rpartition(" / ")[2].lower() in echo.gist
    )


def _merged(group: list[Hit]) -> Hit:
    def originality(entry: Entry) -> tuple[bool, int, tuple[bool, bool], tuple[str, str, int]]:
        usual = "conflict" not in entry.path, entry.path.endswith("/latest.json")
        return not entry.replaced, -_LAYER_ORDER[entry.layer], usual, entry.order

    best = max(group, key=lambda hit: hit.score)
    if group[1:]:
        entries = {e.place: e for hit in group for e in (hit.entry, *hit.copies)}
        best.entry = max(entries.values(), key=originality)
        best.copies = [entry for entry in entries.values() if entry is not best.entry]
        best.confidence = max(hit.confidence for hit in group)
        best.replaces = list({e.place: e for hit in group for e in hit.replaces}.values())
        best.has_phrases = any(hit.has_phrases for hit in group)
    return best


def _stand_in(old: Hit, entry: Entry, corrections: Corrections) -> Hit:
    hit = Hit(entry, old.score, old.shares)
    hit.confidence, hit.has_phrases, hit.by_meaning = (
        old.confidence,
        old.has_phrases,
        old.by_meaning,
    )
    hit.replaces, hit.chain = [old.entry], corrections.chain([entry])
    return hit


def _put_notes_above_chatter(hits: list[Hit]) -> None:
    """A note that covers as much as a captured turn, and is no older, sums it up."""
    notes = [hit for hit in hits if not hit.entry.layer.conversation and hit.confidence]
    for hit in hits:
        if hit.entry.layer.conversation:
            scores = [
                note.score
                for note in notes
                if note.confidence >= hit.confidence and (note.entry.date or "9") >= hit.entry.date
            ]
            if scores:
                hit.score = min(hit.score, max(scores) * NEAR_EQUAL * 0.99)
