"""Promote the daily notes that are really used to MEMORY.md."""

from __future__ import annotations

import math
import os
import re

from ..core import clock, jsonfile
from ..core.entry import Entry
from ..core.text import count
from ..core.typed import Json
from ..core.workspace import Workspace
from ..formats import markdown
from ..language import folding
from ..language.words import stems
from ..layers import daily, facts, longterm
from ..ledger import replacing
from ..ledger.standing import Ledger
from ..state import recalls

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
    r"|^Task (?:added|waiting|done|dropped): "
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
            "richness": min(len(set(stems(entry.statement))) / _FULL_WORDS, 1),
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


def candidates(ws: Workspace, known: Ledger | None = None) -> list[Candidate]:
    """Stage the recalled notes worth keeping (light phase), and score them (deep phase)."""
    uses = recalls.by_entry(ws)
    logs = daily.sources(ws)
    days = sorted({use["date"] for each in uses.values() for use in each})
    known = known or Ledger.load(ws)
    statements: dict[str, list[Entry]] = {}
    for day in days:
        for entry in daily.entries(ws, logs, day):
            statements.setdefault(entry.identity, []).append(entry)
    memory, dreams = longterm.lines(ws), ws.read(longterm.DREAMS)
    found = []
    for copies in statements.values():
        used = [
            use for name in set().union(*(e.digests for e in copies)) for use in uses.get(name, [])
        ]
        if used and len(copies) <= _REPEATS and _is_note(copies[-1]) and not known.chain(copies):
            found.append(Candidate(copies[-1], used, ws))
            if any(_says(line, copy) for line in memory for copy in copies):
                found[-1].failures.append("already in MEMORY.md")
            elif any(longterm.was_promoted(dreams, copy) for copy in copies):
                found[-1].failures.append("was in MEMORY.md, and was edited or taken out")
    return sorted(found, key=lambda candidate: (bool(candidate.failures), -candidate.score))


def apply(ws: Workspace) -> list[Candidate]:
    known = Ledger.load(ws)
    found = candidates(ws, known)
    with ws.writing():
        known.read([s for s in [daily.source(ws, ws.today)] if os.path.exists(s.file)])  # meanwhile
        heirs = refresh(ws, known)
        found = [each for each in found if _is_still_there(ws, each, known)]
        for candidate in (each for each in found if not each.failures):
            candidate.promoted = longterm.promote(ws, candidate.entry)
            candidate.failures += [] if candidate.promoted else [longterm.FULL]
        said = [f"{longterm.report(e.statement)} (in place of an outdated line)" for e in heirs]
        said += [
            f"{longterm.report(each.entry.statement)} (score {each.score:.2f})"
            for each in found
            if each.promoted
        ]
        if said:
            longterm.report_dream(ws, [f"Looked at {count(len(found), 'candidate')}", *said])
    _credit_facts(ws)
    return found


def refresh(ws: Workspace, known: Ledger) -> list[Entry]:
    """Follow the corrections that MEMORY.md missed, such as another machine's. Return them."""
    heirs = []
    for line in filter(longterm.citation, longterm.lines(ws)):
        notes = replacing.original(ws, line)
        if (chain := known.chain(notes or [line])) is not None:
            last = [entry for entry in chain[-1:] if not entry.is_forgotten]
            longterm.replace(ws, notes, last)
            heirs += last if notes else []
        elif notes and notes[0].place != longterm.citation(line):  # a merge has moved its lines
            longterm.replace(ws, notes, notes)
    return heirs


def _is_still_there(ws: Workspace, candidate: Candidate, known: Ledger) -> bool:
    """A note may have been corrected or forgotten while the lock was not ours."""
    note = candidate.entry
    if candidate.failures:
        return True
    return known.stands(note) and note.text.partition("\n")[0][:40] in ws.read(note.path)


def _says(line: Entry, note: Entry) -> bool:
    """Someone may have written the same by hand, in a longer line or under a heading."""
    if longterm.is_copy(line, note) or longterm.citation(line) == note.place:
        return True
    said = f" {' '.join(folding.words(line.statement))} "
    parts = (note.gist, note.subject.rpartition(" / ")[2])
    return all(f" {' '.join(folding.words(part)[:40])} " in said for part in parts if part)


def _is_note(entry: Entry) -> bool:
    text = entry.text
    is_short = len(text) <= _MOST_CHARS
    return is_short and len(set(stems(entry.statement))) >= 3 and not re.search(_JUNK, text)


def _credit_facts(ws: Workspace) -> None:
    """Count the searches since the last dream as uses of the facts that they returned."""
    uses = recalls.by_entry(ws)
    latest = max((use["at"] for each in uses.values() for use in each), default=0)
    with ws.writing():
        state = jsonfile.load_cache(ws.cache(_STATE))
        counted = state["counted"] if isinstance(state.get("counted"), (int, float)) else 0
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
