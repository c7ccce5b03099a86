"""The earlier notes that a new one may outdate."""

from __future__ import annotations

import time

from ..core.entry import Entry
from ..core.workspace import Workspace
from ..layers import catalog
from . import query as queries
from . import scoring, settle

MOST = 3
SHARE = 0.2
LEAST = 1.5
RIVAL = 0.7
_KEEP = 12
_SECONDS = 2.0


def earlier(ws: Workspace, note: Entry) -> list[Entry]:
    """Return at most three that still stand, the likeliest first."""
    return [entry for entry, *_ in candidates(ws, note)][:MOST]


def candidates(ws: Workspace, note: Entry) -> list[tuple[Entry, float, float, object, object]]:
    text = f"{note.subject} {note.text}"[:1000]
    query = queries.parse(text.replace('"', " "), ws.now.date(), note.also[:1000])._replace(
        periods=[]
    )
    sources = [s for s in catalog.sources(ws) if not s.layer.conversation and s.file]
    scored = scoring.score(ws, sources, query, _KEEP, time.monotonic() + _SECONDS)
    whole = sum(scored.scan.notes.weights())
    hits = [
        h
        for h in scored.hits
        if h.entry.gist not in (note.gist, note.identity) and not h.entry.is_forgotten
    ][:24]
    hits = [
        h
        for h in settle.collapse(hits)
        if scored.scan.corrections.chain([h.entry, *h.copies]) is None
    ]
    hits.sort(key=lambda h: -h.score)
    return [
        (h.entry, h.score, whole, h, query)
        for h in hits
        if h.score >= max(SHARE * whole, LEAST, RIVAL * hits[0].score)
    ]
