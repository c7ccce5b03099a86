"""The notes that a message calls for, as opposed to those that share a word with it by chance.

Evidence is counted in unique words: a word that only one entry has counts about 1.
"""

from __future__ import annotations

import time
from itertools import islice
from math import log10

from ..agenda import days
from ..core import walls
from ..core.entry import Entry
from ..core.text import count
from ..core.walls import Caller
from ..core.workspace import Workspace
from ..hosts.projects import label
from ..language import folding, words
from ..layers import catalog
from . import choose, message, rank
from .query import Query
from .results import Hit, Scope
from .scan import MANY_NOTES, NEAR, PASSAGE, Scan

MOST = 3
# One telling word will do. A question with no "I" or "we" is likely about the world.
LEAST, GENERAL = 0.95, 2.4
# More entries, a longer message and a longer note all share more words by chance. This is what
# each tenfold adds to the evidence that is needed.
CROWD, WORDY, LONG = 0.25, 1.0, 0.8
# A name points at this life, as other words do not.
NAME = 0.5
# What a preference's occasions need, times the root of a message's terms. Since the occasions say
# when it applies, one of its other words is not enough.
OCCASION, OFF_OCCASION = 0.3, 0.4
# What a word gains for each letter past the sixth. Short words have many senses.
LETTER = 0.08
# What nearness in meaning adds to a note's evidence. Some note is always a little near, so less
# than that counts a little against it.
MEANING, CHANCE = 2.0, 0.2


def find(ws: Workspace, caller: Caller, query: Query, text: str, deadline: float) -> list[Hit]:
    """Return the notes with enough evidence, best first. A score of 1 is just enough."""
    sources = [
        source for source in catalog.sources(ws, caller.folder) if not source.layer.conversation
    ]
    if not all(source.date or source.parse for source in sources):
        from . import aliases

        query = aliases.widen(caller, query, sources)
    scan = Scan(ws, caller, sources, query, walls.RECALL).run(deadline)
    if scan.unread:
        unread = count(len(scan.unread), "file")
        ws.notice(f"recall ran out of time with {unread} unread; raise recall_seconds")
    hits = next(rank.batches(scan), [])
    scan.ledger.follow_deletions([hit.entry for hit in hits])
    hits = _weighed(scan, hits)
    if ws.embedding_url:
        hits = _with_meaning(scan, hits, deadline)
    if not any(hit.score >= 1 for hit in hits):
        return []

    scan.ledger.read([source for source in scan.unread if source.layer.log])
    # A weaker hit may yet prove to be the newer form of a strong one.
    hits = sorted((hit for hit in hits if hit.score > NEAR), key=lambda hit: -hit.score)
    hits = list(islice(choose.distinct(scan, [hits], Scope(MOST)), 2 * MOST))
    found = []
    for hit in choose.newer_first(hits, query):
        # A second allergy does not end the first, but a second door code does.
        is_superseded = hit.outdated_by and choose.gives_new_number(hit.outdated_by, hit.entry)
        if hit.score >= max(1, NEAR * hits[0].score) and not (
            is_superseded or days.ended(hit.entry, ws.today)
        ):
            found.append(hit._replace(confidence=1))
    return found[:MOST]


def _weighed(scan: Scan, hits: list[Hit]) -> list[Hit]:
    """Score each hit by its evidence, as a part of what it needs."""
    query = scan.query
    names = _names(query, hits)
    worths = []
    for t, (term, weight) in enumerate(zip(query.terms, scan.notes.weights())):
        # A word in a handful of notes is a subject of this life, and nearly as good as unique.
        worth = (term.boost * weight) ** 0.5 + NAME * (t in names)
        if term.label.isdigit():
            worth *= 1 if term.label[3:] else 0.3
        elif len(term.label) == 1 and term.label >= "㐀":  # a Han character is a word by itself
            worth *= 1.5
        elif any(hit.entry.text.startswith(f"{term.label.title()} ") for hit in hits):
            pass  # it may be a name, however short
        elif not folding.is_unspaced(term.label[0]):
            worth *= 1 + LETTER * (min(len(term.label), 10) - 6)
        worths.append(worth)

    opening = folding.words(query.text[:40])[:1]
    is_question = words.field(query.languages, "questions").intersection(opening)
    least = GENERAL if is_question and not message.is_personal(query) else LEAST
    least += WORDY * log10(max(len(query.terms) / 8, 1))
    crowd = CROWD * log10(max(scan.notes.entries / MANY_NOTES, 1))
    questions = message.questions(query)
    found = []
    for hit in hits:
        entry = hit.entry
        shares = hit.shares
        if entry.occasions:
            own = query.counts(f"{entry.text} {entry.also}")
            shares = {t: share for t, share in shares.items() if t in own}
        evidence = sum(worths[t] * share for t, share in shares.items())
        evidence += 0.3 * sum(
            worths[t] * share for t, share in hit.near.items() if t not in hit.shares
        )
        evidence -= LONG * log10(max(len(entry.text) / PASSAGE, 1))
        bar = least + crowd + OFF_OCCASION * bool(entry.occasions)
        # An entry with every word of a question needs little more.
        held = {t for t, share in shares.items() if share == 1}
        project = entry.project and label(scan.ws, entry.project).lower()
        held.update(t for t, term in enumerate(query.terms) if term.label == project)
        if any(held.issuperset(each) for each in questions):
            bar = NEAR + crowd
        score = evidence / bar
        if entry.occasions:
            arisen = sum(worths[t] for t in _arisen(query, entry))
            score = max(score, arisen / (OCCASION * len(query.terms) ** 0.5 + crowd))
        found.append(hit._replace(score=score))
    return found


def _arisen(query: Query, note: Entry) -> set[int]:
    """Return the terms that name a note's occasions. One of several words counts only whole."""
    said = set(words.stems(query.text))
    listed = ",".join(note.marked("when")).split(",")
    whole = [each for each in listed if "-" not in each or set(words.stems(each)) <= said]
    return {t for t, count in query.counts(" ".join(whole)).items() if count >= 1}


def _names(query: Query, hits: list[Hit]) -> set[int]:
    """Return the terms that the notes write only with a capital. People type them in small too."""
    if any(each.capital_nouns for each in query.languages):
        return set()
    written = " ".join(hit.entry.text[:PASSAGE] for hit in hits)
    spellings = set(folding.runs(written))
    names = set()
    for t, term in enumerate(query.terms):
        name = term.label.title()
        is_capitalised = name in spellings and name.lower() not in spellings
        # A capital proves nothing at the start of a sentence.
        inside = (b == name and a[-1].isalpha() for a, b in _pairs(written))
        if is_capitalised and (term.is_name or any(inside)):
            names.add(t)
    return names


def _pairs(text: str) -> list[tuple[str, str]]:
    chunks = text.split()
    return [(a, (folding.runs(b) or [""])[0]) for a, b in zip(chunks, chunks[1:])]


def _with_meaning(scan: Scan, hits: list[Hit], deadline: float) -> list[Hit]:
    from .semantic import fusion, server

    ws = scan.ws
    with ws.trying("keywords only"):
        if not server.Embedder(ws, ws.embedding_url).may_have_turns:  # the message is a turn too
            return hits
    found = []
    for hit, near in fusion.nearest(scan, scan.query.text, hits, deadline - time.monotonic()):
        gain = MEANING * max(near.absolute - CHANCE, -CHANCE / 2)
        found.append(hit._replace(score=hit.score + gain))
    return found or hits
