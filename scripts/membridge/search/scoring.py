"""From a query to scored entries: scan, parse what was kept, and rank it."""

from __future__ import annotations

from math import inf

from ..core.entry import Entry
from ..core.source import Source
from ..core.typed import NamedTuple
from ..core.workspace import Workspace
from ..language import folding
from . import passages, rank
from .query import Query
from .results import Hit
from .scan import Scan, scan

# A turn gains about two thirds from the talk around it. This takes that back and a little more,
# since a note was worth someone's writing down.
TURN = 0.55
# Folding makes bán and bàn meet; the spelling that was typed still comes first.
SPELLING = 0.15
# What being of a day that the query names adds: to the score's share, and in unique words.
DATE, DATE_WORDS = 0.6, 0.5
# An agent that is working in a project most likely means that one.
PROJECT = 0.25


class Scored(NamedTuple):
    query: Query
    hits: list[Hit]  # best first
    scan: Scan

    def weights(self, hit: Hit) -> list[float]:
        return (self.scan.turns if hit.entry.layer.conversation else self.scan.notes).weights()


def score(
    ws: Workspace, sources: list[Source], query: Query, keep: int, deadline: float = inf
) -> Scored:
    return ranked(ws, query, scan(ws, sources, query, keep, deadline))


def ranked(ws: Workspace, query: Query, found: Scan) -> Scored:
    hits, weights = [], found.notes.weights()
    for passage in passages.around(ws, found, query, found.notes.best()):
        hits += rank.notes(passage.entries, query, weights)
    if places := found.turns.best():
        from . import conversation

        weights = [TURN * weight for weight in found.turns.weights()]
        for passage in passages.around(ws, found, query, places):
            hits += conversation.turns(passage, query, weights)
    typed = (word for word in folding.runs(query.text.lower()) if not word.isascii())
    spellings = [word for word in typed if not folding.is_unspaced(word[0])]
    if spellings or query.periods or ws.project:
        hits = [hit._replace(score=_in_context(ws, hit, query, spellings)) for hit in hits]
    return Scored(query, sorted(hits, key=lambda hit: -hit.score), found)


def project_factor(ws: Workspace, entry: Entry) -> float:
    if not ws.project or not entry.project:
        return 1
    return 1 + (-PROJECT if entry.is_elsewhere(ws.project) else PROJECT)


def _in_context(ws: Workspace, hit: Hit, query: Query, spellings: list[str]) -> float:
    entry, score = hit.entry, hit.score
    if spellings:
        spelt = folding.compose(entry.text).lower()
        score *= 1 + SPELLING * sum(word in spelt for word in spellings) / len(spellings)
    if query.periods:
        score += _is_of_the_day(ws, hit.entry, query) * (DATE * score + DATE_WORDS)
    return score * project_factor(ws, entry)


def _is_of_the_day(ws: Workspace, entry: Entry, query: Query) -> bool:
    is_written_then = bool(entry.date) and query.names(entry.date)
    if is_written_then or entry.layer.conversation:
        return is_written_then
    from ..agenda import days

    return bool(days.day_within(entry, query.periods, ws.today))
