"""Scoring for captured turns, where the words of an answer are spread over an exchange."""

from __future__ import annotations

from ..core.entry import Entry
from . import rank
from .passages import Passage
from .query import Query
from .results import Hit

# How much of a neighbour's match a turn borrows, by its distance.
BORROWED = {-2: 0.3, -1: 0.25, 1: 0.2, 2: 0.12}
# A reply seldom repeats the words of its question.
REPLY = 0.45
# What is being talked about counts for every turn: the words around, and the best turn.
SCENE, BEST = 0.15, 0.5
# A question that names someone is answered by what they said.
SPEAKER = 0.2
# People tell news about themselves. A turn about the listener is a reaction.
ABOUT_LISTENER = 0.12
# News is seldom a question. It often answers one, and says when and who.
QUESTION = 0.06
REPLIED = 0.05
TIMED = 0.06
NAMES = 0.06
# "When" is answered by a turn that has a time.
WHEN = 0.2
# A turn with none of the words stays below the one that it borrows them from.
WORDLESS = 0.85
_TALK_MINUTES = 120
_PUNCTUATION = bytes.maketrans(b".,;:!?'\"()[]-", b" " * 13)
_SELF, _LISTENER = (b"i", b"my", b"me", b"we", b"our"), (b"you", b"your")
_WHEN = ("when ", "how long ", "what day ", "what date ", "what year ", "which day ", "which year ")
_TIME_WORDS = frozenset(
    b"yesterday today tonight tomorrow ago last next since recently week weeks weekend month "
    b"months year years monday tuesday wednesday thursday friday saturday sunday".split()
)


def turns(passage: Passage, query: Query, weights: list[float]) -> list[Hit]:
    entries = passage.entries
    read = [rank.own_counts(entry, query, shortest=0) for entry in entries]
    found: dict[int, Hit] = {}
    for i, (entry, (own, shares)) in enumerate(zip(entries, read)):
        counts, asked = dict(own), {}
        for distance, part in BORROWED.items():
            j = i + distance
            if 0 <= j < len(entries) and read[j][1] and _is_one_talk(entry, entries[j]):
                if distance == -1 and is_reply(entries[j], entry):
                    asked, part = read[j][1], part + REPLY
                for t, share in read[j][1].items():
                    counts[t] = counts.get(t, 0) + part * share
        if counts:
            found[i] = Hit(entry, rank.bm25(counts, weights), shares, asked)
    topic = SCENE * rank.bm25(dict(passage.scene), weights)
    topic += BEST * max([hit.score for hit in found.values()], default=0)
    speakers = {name: bool(query.shares(name)) for name in {entry.speaker for entry in entries}}
    for i, hit in found.items():
        score = (
            (hit.score + topic) * (1 + SPEAKER * speakers[hit.entry.speaker]) * _prior(hit, query)
        )
        found[i] = hit._replace(score=score)
    return list(filter(None, (_unless_redundant(found, i, query) for i in found)))


def is_reply(before: Entry, turn: Entry) -> bool:
    return before.speaker != turn.speaker and ("?" in before.text or "？" in before.text)


def _unless_redundant(found: dict[int, Hit], i: int, query: Query) -> Hit | None:
    """A turn with none of the words adds nothing to one with them all, unless it answers it."""
    hit = found[i]
    needed = [t for t, term in enumerate(query.terms) if term.need]
    for j in (i + distance for distance in BORROWED if not hit.shares):
        if j in found and all(t in found[j].shares for t in needed):
            answers = j == i - 1 and hit.near
            return (
                hit._replace(score=min(hit.score, found[j].score * WORDLESS)) if answers else None
            )
    return hit


def _is_one_talk(a: Entry, b: Entry) -> bool:
    if a.time == b.time or not a.time or not b.time:
        return True
    return (
        abs((int(a.time[:2]) - int(b.time[:2])) * 60 + int(a.time[3:]) - int(b.time[3:]))
        <= _TALK_MINUTES
    )


def _prior(hit: Hit, query: Query) -> float:
    text = hit.entry.text.partition(": ")[2][:1000]
    words = (
        text.lower().replace("’", " ").encode("utf-8", "replace").translate(_PUNCTUATION).split()
    )
    written = text.split()
    has_name = any(
        b[0].isupper() and b[1:2].islower() and a[-1].isalpha()
        for a, b in zip(written, written[1:])
    )
    timed = not _TIME_WORDS.isdisjoint(words)
    return (
        (1 - ABOUT_LISTENER * (sum(map(words.count, _LISTENER)) > sum(map(words.count, _SELF))))
        * (1 - QUESTION * text.endswith("?"))
        * (1 + REPLIED * bool(hit.near))
        * (1 + TIMED * timed)
        * (1 + WHEN * (timed and query.text.lower().startswith(_WHEN)))
        * (1 + NAMES * has_name)
    )
