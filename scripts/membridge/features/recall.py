"""The notes that a message needs, though it does not ask for them."""

from __future__ import annotations

import time

from ..core.text import quote
from ..core.workspace import Workspace
from ..search import finder, message, related, show
from ..search.results import Results, Scope
from . import lookup

MOST = 3
# Only a hit with this much evidence counts as a use, and so towards MEMORY.md.
USED = 1.5
_CHARS = 1500
# The rest of the time is for ranking what was read.
_READING = 0.8


def recall(ws: Workspace, text: str, catch_up: bool = False) -> Results:
    """Give what is on a day that the message asks about, then what its words call for.

    With `catch_up`, a miss is tried again once the hosts' latest turns are captured.
    """
    deadline = time.monotonic() + _READING * ws.settings["recall_seconds"]
    text = message.said(text)
    query = message.parse(text, ws.now.date())
    day = message.day_asked_about(query, ws.now.date())
    listing = finder.search(ws, day, Scope(MOST)) if day else Results(query, [], "none")
    hits = [hit for hit in listing.hits if not hit.entry.layer.conversation]
    more = listing.more if hits else 0
    if query.terms and len(hits) < MOST:
        hits += related.find(ws, query, text, deadline)
        if catch_up and not hits and lookup.catch_up(ws, deadline - time.monotonic()):
            hits = related.find(ws, query, text, deadline)
    hits = list({hit.entry.place: hit for hit in hits}.values())[:MOST]
    lookup.record_use(ws, query, [hit for hit in hits if hit.shares and hit.score >= USED])
    return Results(query, hits, "found" if hits else "none", more=more)


def quoted(ws: Workspace, results: Results) -> str:
    shown = show.sections(ws, results.query, results.hits, _CHARS)
    if results.more:
        shown.append(f"That time has {results.more} more: see memory_search --on.")
    return quote("recall", "\n".join(shown)) if shown else ""


def block(ws: Workspace, text: str) -> str:
    """Return the quoted text to put before the model. Empty if nothing is relevant."""
    return quoted(ws, recall(ws, text))
