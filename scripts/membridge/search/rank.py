"""The second stage: BM25 on whole entries, with help from their surroundings."""

from __future__ import annotations

from ..core.entry import Entry
from ..formats import markdown
from . import priors
from .hit import Hit
from .passages import Passage
from .query import Query
from .terms import Matches

K1 = 1.2
B = 0.4
HEADING = 0.7
# How much of a neighbour's match an entry borrows, by its distance.
BORROWED = {-2: 0.3, -1: 0.25, 1: 0.2, 2: 0.12}
REPLY = 0.45
SCENE = 0.15
BEST = 0.5
SPEAKER = 0.2
PAIR = 0.1
WORDLESS = 0.85
_NOTE_MINUTES, _TALK_MINUTES = 10, 120


class _Reading:
    """Where a query's terms stand in one entry. Terms that are absent have no key."""

    __slots__ = ("entry", "heading", "matches", "minute", "shares", "speaker")

    def __init__(self, entry: Entry, query: Query, heading: dict[int, float]) -> None:
        self.entry, self.speaker, self.heading = entry, speaker(entry), heading
        self.matches = query.matches(entry.text)
        self.shares = heading | _shares(self.matches)
        self.minute = int(entry.time[:2]) * 60 + int(entry.time[3:]) if entry.time else None


def score(passages: list[Passage], query: Query, weights: list[float], most: int) -> list[Hit]:
    """Return the hits, best first. Only the `most` best are worth the closer look of `priors`."""
    hits = [hit for passage in passages for hit in _hits(passage, query, weights)]
    for hit in hits:
        priors.weigh_date(hit, query)
    hits.sort(key=lambda hit: -hit.score)
    for hit in hits[:most]:
        hit.score *= priors.of(hit, query)
    for hit in hits[most:]:
        hit.score *= priors.LOWEST
    for hit in hits:
        if hit.lender:
            hit.score = min(hit.score, hit.lender.score * WORDLESS)
    hits.sort(key=lambda hit: -hit.score)
    # Where a note is the best answer, turns that are merely near a match are noise.
    return hits if hits and hits[0].is_turn else [hit for hit in hits if hit.shares]


def shares(text: str, query: Query) -> dict[int, float]:
    """Say how far a text matches each term that it has."""
    return _shares(query.matches(text))


def _shares(matches: dict[int, Matches]) -> dict[int, float]:
    return {t: max([strength for _, strength in found]) for t, found in matches.items()}


def _hits(passage: Passage, query: Query, weights: list[float]) -> list[Hit]:
    entries, scene = passage
    headings: dict[tuple[str, ...], dict[int, float]] = {(): {}}
    readings = []
    for entry in entries:
        if markdown.START not in entry.marks:
            if entry.headings not in headings:
                headings[entry.headings] = shares(" ".join(entry.headings), query)
            readings.append(_Reading(entry, query, headings[entry.headings]))
    speakers = [reading.speaker for reading in readings if reading.speaker]
    if len(set(speakers)) == len(speakers) and entries and not entries[0].layer.conversation:
        for reading in readings:  # labels that never recur are not a conversation
            reading.speaker = ""
    found = {i: hit for i in range(len(readings)) if (hit := _hit(readings, i, query, weights))}
    # In a conversation, what is being talked about counts for every turn.
    topic = SCENE * sum(weights[t] * _saturated(count) for t, count in scene.items())
    topic += BEST * max([hit.score for hit in found.values()], default=0)
    needed = [t for t, term in enumerate(query.terms) if term.need]
    for i, hit in found.items():
        own = readings[i]
        if own.speaker:
            speaks = any(each[0][0] < len(own.speaker) for each in own.matches.values())
            hit.score = (hit.score + topic) * (1 + SPEAKER * speaks)
        if not own.shares:
            near = (found[i + distance] for distance in BORROWED if i + distance in found)
            hit.lender = next((h for h in near if all(t in h.shares for t in needed)), None)
    # A turn with none of the words adds nothing to one with them all, unless it answers it.
    return [hit for hit in found.values() if not hit.lender or hit.asked is hit.lender.shares]


def _hit(readings: list[_Reading], i: int, query: Query, weights: list[float]) -> Hit | None:
    own = readings[i]
    if not own.speaker and not own.shares:
        return None
    hit = Hit(own.entry, 0, own.shares)
    hit.is_turn = bool(own.speaker)
    # Short notes are all of a size, so that the newest of them wins rather than the tersest.
    size = min(max(len(own.entry.text) / priors.USUAL_CHARS, 0 if own.speaker else 1), 8)
    norm = 1 - B + B * size
    counts = {
        t: sum([strength for _, strength in found]) / norm for t, found in own.matches.items()
    }
    for t, share in own.heading.items():
        counts[t] = counts.get(t, 0) + HEADING * share
    for distance, part in BORROWED.items():
        other = readings[i + distance] if 0 <= i + distance < len(readings) else None
        if other and (other.shares or distance == -1) and _linked(own, other):
            if distance == -1 and own.speaker != other.speaker and "?" in other.entry.text:
                hit.asked, part = other.shares, part + REPLY
            for t, share in other.shares.items():
                # Notes borrow only what they lack, or a repeat would outrank its correction.
                if own.speaker or t not in own.shares:
                    counts[t] = counts.get(t, 0) + part * share
                    hit.near.add(t)
    if not counts:
        return None
    hit.score = sum([weights[t] * _saturated(count) for t, count in counts.items()])
    hit.score += PAIR * _pairs(own.matches, weights)
    held = counts if own.speaker else own.shares
    hit.has_phrases = all(t in held for t in range(len(query.phrases)))
    return hit


def _saturated(count: float) -> float:
    return count * (K1 + 1) / (count + K1)


def _linked(a: _Reading, b: _Reading) -> bool:
    """Unrelated notes have no thread to follow, so only close entries lend to each other."""
    if a.entry.headings != b.entry.headings or a.entry.layer.records:
        return False
    if a.minute is None or b.minute is None:
        return bool(a.entry.headings) or bool(a.speaker and b.speaker)
    return abs(a.minute - b.minute) <= (_TALK_MINUTES if a.speaker and b.speaker else _NOTE_MINUTES)


def _pairs(matches: dict[int, Matches], weights: list[float]) -> float:
    """Reward words that follow each other in both the query and the entry."""
    total = 0.0
    for t, first in matches.items():
        second = matches.get(t + 1)
        if second and any(0 < b - a < 24 for a, _ in first[:8] for b, _ in second[:8]):
            total += min(weights[t], weights[t + 1])
    return total


def speaker(entry: Entry) -> str:
    """Return the label of one turn in a conversation, as in `Sam: …`."""
    label, colon, _ = entry.text[:60].partition(": ")
    if entry.layer.conversation:
        return entry.speaker
    is_turn = colon and entry.layer.prose and label[:1].isalpha() and not entry.marks
    return label if is_turn and label.count(" ") < 3 and "\nAgent: " not in entry.text else ""
