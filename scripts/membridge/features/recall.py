"""What a message needs from memory, though it does not ask for it: notes, then exchanges."""

from __future__ import annotations

import time

from .. import hosts
from ..core import walls
from ..core.entry import Entry
from ..core.text import clip, one_line, quote, sentences
from ..core.walls import Caller
from ..core.workspace import Workspace
from ..hosts.turns import without_private
from ..language import cues
from ..layers.exchanges import said
from ..ledger.standing import Ledger
from ..search import exchanges, finder, message, related, show
from ..search.exchanges import Context
from ..search.query import Query
from ..search.results import Hit, Results, Scope
from . import lookup

__all__ = ["Context", "for_failure", "quoted", "reasons", "recall"]

MOST = 3
# A hit with this many times the evidence that it needs is a sure one. Only that counts as a use,
# and so towards MEMORY.md. And tool calls fail often, so only that is given for a failure.
SURE = 1.5
_NOTES_CHARS, _ASKED_CHARS, _REPLY_CHARS = 1500, 160, 480
# The rest of the time is for ranking what was read.
_READING = 0.8
_NOTHING = Context()


def recall(
    ws: Workspace, caller: Caller, text: str, context: Context = _NOTHING, catch_up: bool = False
) -> Results:
    """Give what is on a day that the message asks about, then what its words call for.

    With `catch_up`, a miss is tried again once the hosts' latest turns are captured.
    """
    deadline = time.monotonic() + _READING * ws.settings["recall_seconds"]
    text = message.said(without_private(text))
    query = message.parse(cues.without_command(text), ws.now.date())
    day = message.day_asked_about(query, ws.now.date())
    listing = finder.search(ws, caller, day, Scope(MOST)) if day else Results(query, [], "none")
    hits = [hit for hit in listing.hits if not hit.entry.layer.conversation]
    hits = [hit for hit in hits if walls.allows(caller, hit.entry, walls.RECALL)]
    more = listing.more if hits else 0
    if query.terms and len(hits) < MOST and not cues.only_steers(text):
        hits += _related(ws, caller, query, text, context, deadline)
        if catch_up and not hits and lookup.catch_up(ws, deadline - time.monotonic()):
            hits = _related(ws, caller, query, text, context, deadline)
    hits = _unseen(hits, context)
    lookup.record_use(ws, query, [h for h in hits if h.confidence and h.score >= SURE])
    return Results(query, hits, "found" if hits else "none", more=more)


def for_failure(ws: Workspace, caller: Caller, error: str, context: Context) -> Results:
    """Give what is known of the error with which a tool call failed."""
    deadline = time.monotonic() + _READING * ws.settings["recall_seconds"]
    query = message.parse(error, ws.now.date())
    hits = _related(ws, caller, query, error, context, deadline) if query.terms else []
    hits = _unseen([hit for hit in hits if hit.score >= SURE][:1], context)
    return Results(query, hits, "found" if hits else "none")


def quoted(ws: Workspace, caller: Caller, results: Results) -> str:
    """Return the text to put before the model. Empty if there is nothing to say."""
    notes = [hit for hit in results.hits if not hit.entry.layer.conversation]
    shown = show.sections(ws, caller, results.query, notes, _NOTES_CHARS)
    for hit in (each for each in results.hits if each not in notes):
        shown.append(f"{hit.entry.address} ({hit.entry.when}, an earlier conversation)")
        shown += [f"  {line}" for line in told(results.query, hit)]
    if results.more:
        shown.append(f"That time has {results.more} more: see memory_search --on.")
    shown += [notice for notice in ws.notices if notice.startswith("recall ran out of time")]
    return quote("recall", "\n".join(shown)) if shown else ""


def told(query: Query, hit: Hit) -> list[str]:
    """Tell an exchange by the parts that have to do with the message."""
    lines = []
    for turn in (hit.entry, *hit.around):
        room = (
            _ASKED_CHARS if turn is hit.entry and len(said(turn)) > _REPLY_CHARS else _REPLY_CHARS
        )
        lines.append(f"{turn.speaker}: {_passage(query, hit.shares, said(turn), room)}")
    return lines


def reasons(results: Results) -> str:
    """Say for the owner why each hit was chosen."""
    lines = []
    for hit in results.hits:
        shared = sorted(hit.shares, key=lambda t: -hit.shares[t])[:8]
        words = ", ".join(results.query.terms[t].label for t in shared)
        why = f"shares {words}; evidence {hit.score:.1f}, of 1 needed"
        lines.append(f"{hit.entry.address}: {why if words else 'its day or meaning was asked for'}")
    return "\n".join(lines)


def _related(
    ws: Workspace, caller: Caller, query: Query, text: str, context: Context, deadline: float
) -> list[Hit]:
    notes = related.find(ws, caller, query, text, deadline)
    # A host puts its own notes before its model.
    own = [folder for h in hosts.readable(ws) if h.in_turn for folder, _ in h.memory_folders()]
    notes = [hit for hit in notes if not ws.path(hit.entry.path).startswith(tuple(own))]
    talks = exchanges.find(ws, caller, query, text, context, deadline)
    known = Ledger.load(ws) if talks else Ledger(ws)
    return notes + [
        talk
        for talk in talks
        if all(map(known.stands, (talk.entry, *talk.around)))
        if not any(_outdates(note, talk) for note in notes)
    ]


def _outdates(note: Hit, talk: Hit) -> bool:
    """A note on the same words knows what was said up to its day, and may know better."""
    is_later = not note.entry.date or note.entry.date >= talk.entry.date
    return is_later and 2 * len(note.shares.keys() & talk.shares) >= len(talk.shares)


def _unseen(hits: list[Hit], context: Context) -> list[Hit]:
    """Take the best few, without those that the model was given before."""
    injected = one_line(context.injected)

    def is_seen(entry: Entry) -> bool:
        words = "" if entry.layer.conversation else clip(entry.shown, 80).rstrip("…")
        return f"{entry.address} (" in injected or (bool(words) and words in injected)

    best = list({hit.entry.address: hit for hit in hits}.values())[:MOST]
    return [hit for hit in best if not (injected and is_seen(hit.entry))]


def _passage(query: Query, weights: dict[int, float], text: str, room: int) -> str:
    """Return the run of sentences that has most of a hit's words. Of equals, the first."""
    parts = [one_line(each) for each in sentences(text[:20_000].replace("**", "")) if each.strip()]
    found = [query.counts(part) for part in parts]
    best, start = 0.0, 0
    for i in (i for i, own in enumerate(found) if own or not i):
        terms: set[int] = set()
        size = 0
        for part, own in zip(parts[i:], found[i:]):
            size += len(part) + 1
            if size > room and terms:
                break
            terms.update(own)
        if (weight := sum(weights.get(t, 0.0) for t in terms)) > best:
            best, start = weight, i
    return ("… " if start else "") + clip(" ".join(parts[start:]), room)
