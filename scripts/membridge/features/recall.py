"""What comes beside a message: the notes and conversations that it needs, and the reminder."""

from __future__ import annotations

import json
import re
import time

from .. import hosts
from ..core import walls
from ..core.entry import SOURCE, Entry, Source
from ..core.text import clip, inert, one_line, quote, sentences
from ..core.walls import Caller
from ..core.workspace import Workspace
from ..hosts.turns import without_private
from ..language import words
from ..memory import daily
from ..memory.ledger import Ledger
from ..memory.turns import words_of
from ..search import find, pointers, show, unasked
from ..search.pointers import Context
from ..search.query import Query
from ..search.rank import Hit, Results, Scope
from ..search.unasked import MOST

_CATCH_UP_SECONDS = 1.0
# A hit with this many times the evidence that it needs is a sure one. Only that counts as a use,
# and so towards MEMORY.md. And tool calls fail often, so only that is given for a failure.
SURE = 1.5
_NOTES_CHARS, _POINTER_CHARS = 1500, 60
# A longer message, such as a pasted plan, shares words with every conversation.
_MESSAGE_CHARS = 1200
_POINTERS = (
    "Earlier conversations; the later holds. If one is on this subject, read it before you act: "
    "mem-bridge get PATH:LINE --conversation"
)
# The rest of the time is for ranking what was read.
_READING = 0.8
_NOTHING = Context()
# A longer message is a document or a specification, whose "never" is about its own task.
_RULE_CHARS = 1200


def capture_latest(ws: Workspace, seconds: float = _CATCH_UP_SECONDS) -> int:
    if seconds <= 0 or not hosts.readable(ws):
        return 0
    from . import capture

    ws.lock.seconds = seconds
    return capture.catch_up(ws, seconds)


def for_message(
    ws: Workspace, caller: Caller, text: str, context: Context = _NOTHING, catch_up: bool = False
) -> Results:
    """Give what is on a day that the message asks about, then what its words call for.

    With `catch_up`, a miss is tried again once the hosts' latest turns are captured.
    """
    deadline = time.monotonic() + _READING * ws.settings["recall_seconds"]
    text = unasked.said(without_private(text))
    query = unasked.query_of(words.without_command(text), ws.now.date())
    day = unasked.day_asked_about(query, ws.now.date())
    listing = find.search(ws, caller, day, Scope(MOST)) if day else Results(query, [], "none")
    hits = [hit for hit in listing.hits if not hit.entry.layer.conversation]
    hits = [hit for hit in hits if walls.allows(caller, hit.entry, walls.RECALL)]
    more = listing.more if hits else 0
    if query.terms and len(hits) < MOST and not words.only_steers(text):
        hits += _notes_and_talks(ws, caller, query, text, context, deadline)
        if catch_up and not hits and capture_latest(ws, deadline - time.monotonic()):
            hits = _notes_and_talks(ws, caller, query, text, context, deadline)
    hits = _unseen(hits, context)
    find.record_use(ws, query, [h for h in hits if h.confidence and h.score >= SURE])
    return Results(query, hits, "found" if hits else "none", more=more)


def for_failure(ws: Workspace, caller: Caller, error: str, context: Context) -> Results:
    """Give the note on the error with which a tool call failed."""
    deadline = time.monotonic() + _READING * ws.settings["recall_seconds"]
    query = unasked.query_of(error, ws.now.date())
    hits = _notes(ws, caller, query, deadline) if query.terms else []
    hits = _unseen([hit for hit in hits if hit.score >= SURE][:1], context)
    return Results(query, hits, "found" if hits else "none")


def quoted(ws: Workspace, caller: Caller, results: Results) -> str:
    """Return the text to put before the model. Empty if there is nothing to say."""
    notes = [hit for hit in results.hits if not hit.entry.layer.conversation]
    shown = show.sections(ws, caller, results.query, notes, _NOTES_CHARS)
    if talks := [hit for hit in results.hits if hit.entry.layer.conversation]:
        shown += [_POINTERS, *(_pointer(results.query, hit) for hit in talks)]
    if results.more:
        shown.append(f"That time has {results.more} more: see memory_search --on.")
    shown += [notice for notice in ws.notices if notice.startswith("recall ran out of time")]
    return quote("recall", "\n".join(shown)) if shown else ""


def reasons(results: Results) -> str:
    """Say for the owner why each hit was chosen."""
    lines = []
    for hit in results.hits:
        shared = sorted(hit.shares, key=lambda t: -hit.shares[t])[:8]
        words = ", ".join(results.query.terms[t].label for t in shared)
        why = f"shares {words}; evidence {hit.score:.1f}, of 1 needed"
        lines.append(f"{hit.entry.address}: {why if words else 'its day or meaning was asked for'}")
    return "\n".join(lines)


def reminder(ws: Workspace, caller: Caller, text: str) -> str:
    """Return the reminder that a message calls for, or nothing."""
    prose, _ = unasked.split_pastes(unasked.said(text))
    if caller.is_scripted or prose[_RULE_CHARS:] or without_private(text) != text:
        return ""
    stated = " ".join(filter(words.is_lasting, sentences(prose)))
    if not stated:
        return ""
    scope = "; --everywhere if it is how they like work done in every project"
    said = (
        "If the user has just stated a lasting rule, preference or decision, log it now: "
        "auto_log 'TEXT' --when 'words of the requests that it applies to' "
        f"(--pin for a rule{scope if caller.project else ''})."
    )
    note = Entry(Source(ws, "", daily.LAYER), 0, 0, stated)
    hints = unasked.hints(ws, caller, note) or unasked.hints_of_use(ws, caller, stated)
    if earlier := walls.visible(caller, hints, walls.RECALL):
        quoted = (json.dumps(clip(each.shown, 120), ensure_ascii=False) for each in earlier)
        listed = ", ".join(f"{each.address} {words}" for each, words in zip(earlier, quoted))
        said += f" Add --replaces PATH:LINE if it outdates one of these quoted notes: {listed}"
    return said


def reminder_block(reminder: str) -> str:
    return f"<mem-bridge-reminder>\n{inert(reminder)}\n</mem-bridge-reminder>" if reminder else ""


def _notes(ws: Workspace, caller: Caller, query: Query, deadline: float) -> list[Hit]:
    notes = unasked.recalled_notes(ws, caller, query, deadline)
    # A host puts its own notes before its model.
    own = [folder for h in hosts.readable(ws) if h.in_turn for folder, _ in h.memory_folders()]
    return [hit for hit in notes if not ws.path(hit.entry.path).startswith(tuple(own))]


def _notes_and_talks(
    ws: Workspace, caller: Caller, query: Query, text: str, context: Context, deadline: float
) -> list[Hit]:
    notes = _notes(ws, caller, query, deadline)
    if len(text) > _MESSAGE_CHARS:
        return notes
    talks = pointers.find(ws, caller, query, text, context, deadline)
    known = Ledger.load(ws) if talks else Ledger(ws)
    return notes + [
        talk
        for talk in talks
        if known.stands(talk.entry) and not any(_outdates(note, talk) for note in notes)
    ]


def _outdates(note: Hit, talk: Hit) -> bool:
    """A note on the same words knows what was said up to its day, and may know better."""
    is_later = not note.entry.date or note.entry.date >= talk.entry.date
    return is_later and 2 * len(note.shares.keys() & talk.shares) >= len(talk.shares)


def _unseen(hits: list[Hit], context: Context) -> list[Hit]:
    """Take the best few, without those that the model was given before, and given whole."""
    injected = one_line(context.injected).replace("**", "")
    pointed = set(re.findall(r"(\S+) \(conversation", injected))

    def is_seen(hit: Hit) -> bool:
        entry = hit.entry
        said = words_of(entry) if entry.speaker else entry.text.rpartition(SOURCE)[0] or entry.shown
        if clip(said, len(injected)).replace("**", "") in injected:
            return True
        if entry.layer.conversation and any(turn.address in pointed for turn in hit.around):
            return True
        return f"{entry.address} (" in injected

    best = list({hit.entry.address: hit for hit in hits}.values())[:MOST]
    return [hit for hit in best if not (injected and is_seen(hit))]


def _pointer(query: Query, hit: Hit) -> str:
    """Name a conversation by the sentence that has most of the message's words."""
    parts = sentences(clip(words_of(hit.entry), 20_000).replace("**", ""))
    best = max(parts, key=lambda part: sum(hit.shares.get(t, 0) for t in query.counts(part)))
    return f"{hit.entry.address} (conversation, {hit.entry.date}) {clip(best, _POINTER_CHARS)}"
