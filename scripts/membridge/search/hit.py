"""An entry that a search found."""

from __future__ import annotations

from ..core.entry import Entry


class Hit:
    """`shares` says, for each term, how far the entry's own words match it, from 0 to 1.

    `asked` says the same of the question that it replies to. `copies` are other entries with the
    same statement, `replaces` the older ones that it stands in for, and `chain` the newer ones
    that replaced it.
    """

    def __init__(self, entry: Entry, score: float, shares: list[float]) -> None:
        self.entry, self.score, self.shares = entry, score, shares
        self.asked: list[float] = []
        self.near: list[float] = []
        self.has_phrases = False
        self.by_meaning = False
        self.confidence = 0.0
        self.copies: list[Entry] = []
        self.replaces: list[Entry] = []
        self.chain: list[Entry] | None = None
