"""Promote the daily notes that are really used to MEMORY.md."""

from __future__ import annotations

import math
import re

from ..core import clock, files, jsonfile
from ..core.entry import Entry
from ..core.hints import Json
from ..core.text import clip, count
from ..core.workspace import Workspace
from ..formats import markdown
from ..language import folding
from ..layers import daily, facts, longterm
from ..search import corrections
from ..state import recalls
from .likeness import stems

WEIGHTS = {
    "relevance": 0.30,
    "frequency": 0.24,
    "diversity": 0.15,
    "recency": 0.15,
    "consolidation": 0.10,
    "richness": 0.06,
}
HALF_LIFE_DAYS = 14
# The recalls, distinct queries, days and distinct words at which a part reaches 1.
_FULL_RECALLS, _FULL_QUERIES, _FULL_DAYS, _FULL_WORDS = 6, 4, 3, 8
_MOST_CHARS = 600
_REPEATS = 3
_STATE = "dream.json"
_JUNK = (
    r"(?i)HEARTBEAT_OK|NO_REPLY|\bheartbeat\b.{0,20}\b(?:ok|nothing|no change)|^```|^`[^`]*`$|^\$ "
    r"|^[a-z][\w./-]* (?:\S+ ){0,4}--?\w\S*(?: \S+){0,4}$"
    r"|^\W*(?:dream(?:ing)? (?:report|summary)|promoted:|looked at \d+ candidates)"
    r"|^Task (?:added|waiting|done): "
)


class Candidate:
    def __init__(self, entry: Entry, uses: list[Json], ws: Workspace) -> None:
        self.entry = entry
        self.recalls, self.queries = len(uses), len({use["query"] for use in uses})
        days = {clock.day_and_time(use["at"])[0] for use in uses}
        idle = (ws.now.timestamp() - max(use["at"] for use in uses)) / 86400
        self.parts = {
            "relevance": sum(use["relevance"] for use in uses) / len(uses),
            "frequency": min(math.log1p(self.recalls) / math.log1p(_FULL_RECALLS), 1),
            "diversity": min(self.queries / _FULL_QUERIES, 1),
            "recency": 0.5 ** (max(idle, 0) / HALF_LIFE_DAYS),
            "consolidation": min(len(days) / _FULL_DAYS, 1),
            "richness": min(len(set(stems(entry.text))) / _FULL_WORDS, 1),
        }
        self.score = sum(WEIGHTS[name] * value for name, value in self.parts.items())
        gates = ws.settings["dream"]
        measured = (
            ("score", round(self.score, 3), gates["min_score"]),
            ("recalls", self.recalls, gates["min_recalls"]),
            ("distinct queries", self.queries, gates["min_queries"]),
        )
        self.failures = [
            f"{name} {value:g} < {gate:g}" for name, value, gate in measured if value < gate
        ]
        self.promoted = False

    @property
    def verdict(self) -> str:
        passed = f"{count(self.recalls, 'recall')} by {count(self.queries, 'query', 'queries')}"
        return "fails: " + ", ".join(self.failures) if self.failures else f"passes: {passed}"


def candidates(ws: Workspace) -> list[Candidate]:
    """Stage the recalled notes worth keeping (light phase), and score them (deep phase)."""
    uses = recalls.by_entry(ws)
    logs = daily.sources(ws)
    days = sorted({use["date"] for each in uses.values() for use in each})
    known = corrections.since(ws, days[0] if days else ws.today)
    statements: dict[str, list[Entry]] = {}
    for day in days:
        for entry in daily.entries(ws, logs, day):
            statements.setdefault(entry.identity, []).append(entry)
    memory = " ".join(folding.words(files.read_text(ws.path(longterm.MEMORY))))
    found = []
    for copies in statements.values():
        used = [
            use for name in set().union(*(e.digests for e in copies)) for use in uses.get(name, [])
        ]
        if (
            used
            and len(copies) <= _REPEATS
            and _is_note(copies[-1])
            and known.chain(copies) is None
        ):
            found.append(Candidate(copies[-1], used, ws))
            if f" {' '.join(folding.words(copies[0].gist)[:40])} " in f" {memory} ":
                found[-1].failures.append("already in MEMORY.md")
    return sorted(found, key=lambda candidate: (bool(candidate.failures), -candidate.score))


def apply(ws: Workspace) -> list[Candidate]:
    with ws.writing():
        found = candidates(ws)
        for candidate in (each for each in found if not each.failures):
            candidate.promoted = longterm.promote(ws, candidate.entry)
            if not candidate.promoted:
                candidate.failures.append(
                    "MEMORY.md would pass the 20,000 characters that the host loads; prune it"
                )
        promoted = [each for each in found if each.promoted]
        if promoted:
            lines = [f"Promoted: {clip(c.entry.text, 160)} (score {c.score:.2f})" for c in promoted]
            longterm.report_dream(ws, [f"Looked at {count(len(found), 'candidate')}", *lines])
        _credit_facts(ws)
    return found


def _is_note(entry: Entry) -> bool:
    text = entry.text
    return len(text) <= _MOST_CHARS and len(set(stems(text))) >= 3 and not re.search(_JUNK, text)


def _credit_facts(ws: Workspace) -> None:
    """Count the searches since the last dream as uses of the facts that they returned."""
    state = jsonfile.load_cache(ws.cache(_STATE))
    counted = state["counted"] if isinstance(state.get("counted"), (int, float)) else 0
    uses = recalls.by_entry(ws)
    latest = max((use["at"] for each in uses.values() for use in each), default=0)
    if latest <= counted:
        return
    # First, so that a crash loses a count rather than doubling it.
    jsonfile.save_cache(ws.cache(_STATE), {"counted": latest})
    for source in (each for each in facts.sources(ws) if each.parse):
        credit = {}
        for entry in markdown.read(ws, source):
            if new := [use["at"] for use in uses.get(entry.digest, []) if use["at"] > counted]:
                credit[entry.digest] = len(new), clock.day_and_time(max(new))[0]
        facts.count_uses(ws, source, credit)
