"""The second stage: BM25 on whole entries, with help from their surroundings."""

from __future__ import annotations

import re
from math import log

from ..core import clock, folding
from ..core.entry import Entry
from ..layers import markdown
from .hit import Hit
from .passages import Passage
from .query import Query

K1 = 1.2
B = 0.3
USUAL_CHARS = 150
HEADING = 0.7
# How much of a neighbour's match an entry borrows, by its distance.
BORROWED = {-2: 0.2, -1: 0.4, 1: 0.2, 2: 0.1}
REPLY = 0.3
SCENE = 0.3
SPEAKER = 0.3
MENTION = 1.0
LONGER = 0.05
QUESTION = 0.1
PAIR = 0.1
WHEN = 0.2
DATE = 0.5
DATE_AFTER = 0.3
DATE_ADD = 2.0
COORD = 0.0
SELF = 0.0
SPELLING = 0.15
TRANSCRIPT = 0.85
NOTE_MINUTES, TALK_MINUTES = 10, 120

_TIME_WORDS = (
    r"\b(?:yesterday|today|tonight|tomorrow|ago|last|next|since|recently|(?:week|month|year)s?"
    r"|weekend|(?:mon|tues|wednes|thurs|fri|satur|sun)day|(?:19|20)\d\d)\b"
)


class _Reading:
    """Where a query's terms stand in one entry."""

    def __init__(self, entry: Entry, query: Query, heading: list[float]) -> None:
        cased = folding.plain(entry.text).encode("utf-8", "replace")
        low = query.alphabet.lower(cased)
        self.entry, self.speaker = entry, _speaker(entry)
        self.matches = [term.matches(low, cased, 0, len(low)) for term in query.terms]
        self.counts = [sum([m[1] for m in found]) if found else 0.0 for found in self.matches]
        self.shares = [min(count + head, 1) for count, head in zip(self.counts, heading)]
        self.heading = heading
        self.minute = int(entry.time[:2]) * 60 + int(entry.time[3:]) if entry.time else None


def hits(passage: Passage, query: Query, weights: list[float]) -> list[Hit]:
    entries, scene = passage
    headings: dict[tuple[str, ...], list[float]] = {}
    readings = []
    for entry in entries:
        if markdown.START not in entry.marks:
            if entry.headings not in headings:
                headings[entry.headings] = shares(" ".join(entry.headings), query)
            readings.append(_Reading(entry, query, headings[entry.headings]))
    speakers = [reading.speaker for reading in readings if reading.speaker]
    if len(set(speakers)) == len(speakers) and entries and entries[0].layer != "transcript":
        for reading in readings:  # labels that never recur are not a conversation
            reading.speaker = ""
    found = (_hit(readings, i, query, weights, scene) for i in range(len(readings)))
    return [hit for hit in found if hit]


def shares(text: str, query: Query) -> list[float]:
    """Say, for each term, how far a text matches it."""
    cased = folding.plain(text).encode("utf-8", "replace")
    low = query.alphabet.lower(cased)
    found = (term.matches(low, cased, 0, len(low)) if text else [] for term in query.terms)
    return [max([strength for _, strength in each], default=0.0) for each in found]


def _hit(
    readings: list[_Reading], i: int, query: Query, weights: list[float], scene: list[int]
) -> Hit | None:
    own = readings[i]
    if not own.speaker and not any(own.shares):
        return None
    hit = Hit(own.entry, 0, own.shares)
    hit.near = [0.0] * len(weights)
    borrowed = [0.0] * len(weights)
    for distance, part in BORROWED.items():
        if 0 <= i + distance < len(readings) and _linked(own, other := readings[i + distance]):
            if distance == -1 and own.speaker != other.speaker and "?" in other.entry.text:
                hit.asked, part = other.shares, part + REPLY
            for t, share in enumerate(other.shares):
                # Notes borrow only what they lack, or a repeat would outrank its correction.
                if share and (own.speaker or not own.shares[t]):
                    borrowed[t] += part * share
                    hit.near[t] = max(hit.near[t], share)
    if not any(own.shares) and not any(borrowed):
        return None
    size = max(len(own.entry.text) / USUAL_CHARS, 0 if own.speaker else 1)
    saturation = K1 * (1 - B + B * size)
    speaks = False
    for t, weight in enumerate(weights):
        count = own.counts[t] + HEADING * own.heading[t] + borrowed[t]
        hit.score += weight * count * (K1 + 1) / (count + saturation)
        if own.speaker:
            hit.score += SCENE * weight * scene[t] * (K1 + 1) / (scene[t] + K1)
        speaks = speaks or (own.counts[t] > 0 and own.matches[t][0][0] < len(own.speaker))
    hit.score += PAIR * _pairs(own, weights)
    hit.score *= (1 + SPEAKER * speaks) * _prior(own, query)
    if query.periods and own.entry.date:
        closeness = _closeness(own.entry.date, query)
        hit.score = hit.score * (1 + DATE * closeness) + DATE_ADD * closeness
    near = hit.near if own.speaker else own.shares
    hit.has_phrases = all(own.shares[t] or near[t] for t in range(len(query.phrases)))
    return hit


def _linked(a: _Reading, b: _Reading) -> bool:
    """Unrelated notes have no thread to follow, so only close entries lend to each other."""
    if a.entry.headings != b.entry.headings or a.entry.layer in ("fact", "mesh", "automation"):
        return False
    if a.minute is None or b.minute is None:
        return bool(a.entry.headings) or bool(a.speaker and b.speaker)
    return abs(a.minute - b.minute) <= (TALK_MINUTES if a.speaker and b.speaker else NOTE_MINUTES)


def _pairs(own: _Reading, weights: list[float]) -> float:
    """Reward words that follow each other in both the query and the entry."""
    return sum(
        min(weights[t], weights[t + 1])
        for t, (first, second) in enumerate(zip(own.matches, own.matches[1:]))
        if first and second and any(0 < b - a < 24 for a, _ in first[:8] for b, _ in second[:8])
    )


def _prior(own: _Reading, query: Query) -> float:
    """How likely an entry is to be an answer, whatever words it shares with the query."""
    text = own.entry.text
    prior = TRANSCRIPT if own.entry.layer == "transcript" else 1.0
    if own.speaker:
        prior *= 1 + LONGER * log(min(len(text), 4 * USUAL_CHARS) / USUAL_CHARS)
        prior *= 1 - QUESTION * text.endswith("?")
        prior *= 1 + SELF * bool(re.search(r"\b(?:I|[Mm]y|[Ww]e)\b", text))
    if query.asks_when and re.search(_TIME_WORDS, text.lower()):
        prior *= 1 + WHEN
    if query.spellings:
        spelt = folding.compose(text).lower()
        prior *= 1 + SPELLING * sum(word in spelt for word in query.spellings) / len(
            query.spellings
        )
    return prior


def _closeness(day: str, query: Query) -> float:
    """Things are often noted in the days after they happen."""
    if query.names(day):
        return 1
    return DATE_AFTER * any(0 < clock.days_between(last, day) <= 7 for _, last in query.periods)


def _speaker(entry: Entry) -> str:
    """Return the label of one turn in a conversation, as in `Sam: …`."""
    label, colon, _ = entry.text[:60].partition(": ")
    if entry.layer == "transcript":
        return label if colon else ""
    is_turn = (
        colon and entry.layer in ("daily", "topic") and label[:1].isalpha() and not entry.marks
    )
    return label if is_turn and label.count(" ") < 3 and "\nAgent: " not in entry.text else ""
