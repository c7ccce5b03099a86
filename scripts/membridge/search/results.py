"""What a search is asked for, and what it gives."""

from __future__ import annotations

from collections.abc import Sequence

from ..core.entry import Entry
from ..core.source import Layer, Source
from ..core.typed import NamedTuple
from ..language.dates import Period
from .query import Query


class Scope(NamedTuple):
    """The filters and choices that come with a query."""

    limit: int
    periods: Sequence[Period] = ()
    layers: Sequence[Layer] = ()
    history: bool = False
    timeline: bool = False
    semantic: bool = False  # search by meaning even if the words find an answer
    by: str = ""  # only the turns of the "user", or of the "agent"

    def has_day(self, day: str) -> bool:
        return not self.periods or (bool(day) and any(a <= day <= b for a, b in self.periods))

    def has_layer(self, layer: Layer) -> bool:
        return (not self.layers or layer in self.layers) and (not self.by or layer.conversation)

    def has_speaker(self, entry: Entry) -> bool:
        """What is said in a group, or by another sender, is not the user's."""
        if self.by == "user":
            return not is_agents(entry) and not entry.text.startswith("[")
        return not self.by or is_agents(entry)

    def reaches(self, today: str) -> list[Period]:
        """Return the part of each period that is still to come."""
        return [(max(first, today), last) for first, last in self.periods if last >= today]


class Hit(NamedTuple):
    """An entry that a search found. Terms are known by their index in the query."""

    entry: Entry
    score: float
    shares: dict[int, float]  # how far it matches each term, with its headings and other words
    near: dict[int, float]  # the same for the bullets beside it, or the question that it answers
    around: Sequence[Entry] = ()  # its section, in order
    line: int = 0  # in a long entry, the line that matches
    has_words: bool = True  # if not, only its heading or its question matches
    confidence: float = 0
    by_meaning: bool = False
    copies: Sequence[Entry] = ()
    replaces: Sequence[Entry] = ()  # older entries that it stands in for
    chain: list[Entry] | None = None  # what replaced it, if it is shown as history
    outdated_by: Entry | None = None  # a newer hit that seems to disagree
    due: str = ""  # the day that it names, where that is why it is listed


class Results(NamedTuple):
    query: Query
    hits: list[Hit]
    status: str
    sources: Sequence[Source] = ()
    unmatched: Sequence[str] = ()
    hidden: int = 0  # replaced entries
    more: int = 0  # entries past the limit
    is_counted: bool = True  # if not, there may be more than `more`
    weaker: int = 0  # entries that a timeline leaves out, for having less of the query
    is_listing: bool = False
    elsewhere: int = 0  # hits behind a wall, which --everywhere would show


def is_agents(entry: Entry) -> bool:
    return entry.layer.conversation and entry.text.startswith(("Agent: ", "[group] Agent: "))
