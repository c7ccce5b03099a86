"""An entry that a search found."""

from __future__ import annotations

from ..core.entry import Entry


class Hit:
    def __init__(self, entry: Entry, score: float, shares: dict[int, float]) -> None:
        self.entry, self.score = entry, score
        # How far its words match each term, by the term's index; the same for the question that
        # it replies to; and the terms that its neighbours have.
        self.shares = shares
        self.asked: dict[int, float] | None = None
        self.near: set[int] = set()
        self.is_turn = self.has_phrases = self.by_meaning = False
        # For an entry with none of the words, the neighbour that has them all.
        self.lender: Hit | None = None
        self.confidence = 0.0
        # Other entries with its statement, older ones that it stands in for, and newer ones that
        # replaced it.
        self.copies: list[Entry] = []
        self.replaces: list[Entry] = []
        self.chain: list[Entry] | None = None
