"""The earlier notes that a new one may outdate. The model judges; this only finds them."""

from __future__ import annotations

import time
from math import log10

from ..core.entry import Entry
from ..core.walls import Caller
from ..core.workspace import Workspace
from ..formats import markdown
from ..language import words
from ..layers import catalog, daily
from ..ledger.standing import Ledger
from . import message, rank
from .scan import MANY_NOTES, Scan

MOST = 3
# How much of the new note an earlier one must share, by the weight of the words.
SHARE, MOST_SHARE = 0.25, 0.55
# Two notes on one thing share at least this many unique words' worth, and more among many notes.
LEAST, CROWD = 1.5, 0.5
# A note that says "now" or "moved" needs only this part of that. And one that is this far below
# the likeliest is not worth the model's reading.
CHANGE = 0.7


def earlier(ws: Workspace, caller: Caller, note: Entry) -> list[Entry]:
    """Return at most three that still stand, the likeliest first."""
    query = message.parse(note.statement, ws.now.date(), note.also)._replace(periods=[])
    if not query.terms:
        return []
    sources = [s for s in catalog.sources(ws, caller.folder) if s.file and not s.layer.conversation]
    scan = Scan(ws, caller, sources, query).run(time.monotonic() + 2)
    weights = scan.notes.weights()
    least = LEAST + CROWD * log10(max(scan.notes.entries / MANY_NOTES, 1))
    bar = max(SHARE * sum(weights), min(least, MOST_SHARE * sum(weights)))
    if words.has_any(query.text, words.field(query.languages, "changes")):
        bar *= CHANGE

    shared: dict[Entry, float] = {}
    for hit in next(rank.batches(scan), []):
        score = sum(weights[t] * share for t, share in hit.shares.items())
        if score >= bar and hit.entry.gist not in (note.gist, note.identity):
            shared.setdefault(hit.entry, score)
    standing, best = [], 0.0
    for entry, _, chain in scan.ledger.statements(list(shared)):
        if chain is None:
            standing.append(entry)
        # Beside the note that this one has replaced, only a paraphrase of it is worth naming.
        if chain is None or (chain and chain[-1].gist in note.identity):
            best = max(best, shared[entry])
    standing.sort(key=lambda entry: (shared[entry], entry.order), reverse=True)
    return [entry for entry in standing[:MOST] if shared[entry] >= CHANGE * best]


def choices(ws: Workspace, caller: Caller, stated: str) -> list[Entry]:
    """Return this place's latest notes of what is used, if a sentence changes to something else.

    "Switch to pnpm" shares no word with "We use npm".
    """
    languages = words.detect(stated)
    if not words.has_any(stated, words.field(languages, "changes")):
        return []
    uses = words.field(languages, "uses")
    found = [
        note
        for log in daily.sources(ws)
        if words.has_any(ws.read(log.file), uses)
        for note in reversed(markdown.read(ws, log))
        if caller.is_in(note.place) and not uses.isdisjoint(note.gist.split()[:3])
    ]
    return Ledger.load(ws).standing(found)[:MOST]
