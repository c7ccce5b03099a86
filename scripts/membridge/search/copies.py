"""From scored entries to distinct, current statements in their final order."""

from __future__ import annotations

from ..core.entry import Entry
from ..formats import markdown
from ..layers import catalog
from .corrections import Corrections
from .hit import Hit

NEAR_EQUAL = 0.96
_LAYER_ORDER = {layer: n for n, layer in enumerate(catalog.LAYERS)}
_ECHOED = ("decision", "fact", "topic", "quarter")
_BY_HEADING = ("topic", "longterm", "working", "rules", "task")


def collapse(hits: list[Hit]) -> list[Hit]:
    """Merge the repeats and copies of a statement into one hit, which shows the original."""
    groups: dict[str, list[Hit]] = {}
    for hit in sorted(hits, key=lambda hit: -hit.score):
        gist = hit.entry.gist
        if gist in groups and _stands_apart(hit.entry, groups[gist][0].entry):
            gist += "\n" + hit.entry.place
        groups.setdefault(gist, []).append(hit)
    records = [(gist, g) for gist, g in groups.items() if any(h.entry.layer in _ECHOED for h in g)]
    for gist, group in list(groups.items()):
        if all(markdown.ECHO in hit.entry.marks for hit in group):
            # An echo may be cut short, or hold several paragraphs of its record.
            for said, record in records:
                if (gist in said or said in gist) and _coincide(group[0].entry, record[0].entry):
                    record += groups.pop(gist)
                    break
    return [_merged(group) for group in groups.values()]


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


def _stands_apart(a: Entry, b: Entry) -> bool:
    """`Status: paused` under two projects' headings is two statements."""
    return a.layer == b.layer in _BY_HEADING and a.headings != b.headings


def _coincide(a: Entry, b: Entry) -> bool:
    return a.date == b.date and (a.time == b.time or not a.time or not b.time)


def _merged(group: list[Hit]) -> Hit:
    def originality(entry: Entry) -> tuple[bool, int, bool, tuple[str, str, int]]:
        usual = entry.path.endswith("latest.json") if entry.layer == "checkpoint" else True
        usual = usual and "conflict" not in entry.path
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
    notes = [hit for hit in hits if hit.entry.layer != "transcript" and hit.confidence]
    for hit in hits:
        if hit.entry.layer == "transcript":
            scores = [
                note.score
                for note in notes
                if note.confidence >= hit.confidence and (note.entry.date or "9") >= hit.entry.date
            ]
            if scores:
                hit.score = min(hit.score, max(scores) * NEAR_EQUAL * 0.99)
