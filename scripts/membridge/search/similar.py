"""The earlier notes that a new one may outdate. The model judges; this only finds them."""

from __future__ import annotations

import time
from math import log10

from ..core.entry import Entry
from ..core.workspace import Workspace
from ..language import words
from ..layers import catalog
from . import message, scoring, settle
from .results import Hit

MOST = 3
# How much of the new note an earlier one must share, by the weight of the words.
SHARE, MOST_SHARE = 0.25, 0.55
# Two notes on one thing share at least this many unique words' worth, and more among many notes.
LEAST, CROWD, _FEW_ENTRIES = 1.5, 0.5, 300
# A note that says "now" or "moved" needs only this part of that.
CHANGE = 0.7
# A note this far below the likeliest is not worth the model's reading.
BESIDE_BEST = 0.7
_KEEP = 12
_SECONDS = 2.0


def earlier(ws: Workspace, note: Entry) -> list[Entry]:
    """Return at most three that still stand, the likeliest first."""
    query = message.parse(note.statement, ws.now.date(), note.also)._replace(periods=[])
    if not query.terms:
        return []
    sources = [s for s in catalog.sources(ws) if s.file and not s.layer.conversation]
    scored = scoring.score(ws, sources, query, _KEEP, time.monotonic() + _SECONDS)
    pool, corrections = scored.scan.notes, scored.scan.corrections
    weights = pool.weights()

    def shared(hit: Hit) -> float:
        return sum(weights[t] * share for t, share in hit.shares.items())

    least = LEAST + CROWD * log10(max(pool.entries / _FEW_ENTRIES, 1))
    bar = max(SHARE * sum(weights), min(least, MOST_SHARE * sum(weights)))
    if words.has_any(query.text, words.field(query.languages, "changes")):
        bar *= CHANGE
    others = (hit for hit in scored.hits if hit.entry.gist not in (note.gist, note.identity))
    others = (hit for hit in others if not hit.entry.is_elsewhere(ws.project))
    hits = [hit._replace(score=shared(hit)) for hit in others if not hit.entry.is_forgotten]
    hits = settle.collapse([hit for hit in hits if hit.score >= bar][: 2 * _KEEP])
    chains = [(hit, corrections.chain([hit.entry, *hit.copies])) for hit in hits]
    standing = settle.order([hit for hit, chain in chains if chain is None])
    # Beside the note that this one has replaced, only a paraphrase of it is worth naming.
    replaced = [hit for hit, chain in chains if chain and chain[-1].gist in note.identity]
    best = max((hit.score for hit in (*standing, *replaced)), default=0)
    return [hit.entry for hit in standing[:MOST] if hit.score >= BESIDE_BEST * best]
