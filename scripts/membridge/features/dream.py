"""Promote the daily notes that are really used to MEMORY.md."""

from __future__ import annotations

import math
import re

from ..agenda import days
from ..core import clock, files, jsonfile, walls
from ..core.entry import PINNED, Entry
from ..core.errors import Fault
from ..core.text import clip, count, gap
from ..core.typed import Json
from ..core.walls import Caller
from ..core.workspace import Workspace
from ..formats import markdown
from ..language.words import stems
from ..layers import daily, facts, longterm
from ..ledger import copies, pins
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
_REPORTED_CHARS = 160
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


def candidates(ws: Workspace, caller: Caller, known: Ledger | None = None) -> list[Candidate]:
    """Stage the recalled notes worth keeping (light phase), and score them (deep phase)."""
    uses = recalls.by_entry(ws)
    logs = daily.sources(ws)
    known = known or Ledger.load(ws)
    notes = []
    for day in sorted({use["date"] for each in uses.values() for use in each}):
        notes += walls.shown(ws, caller, daily.entries(ws, logs, day))
    dreams = ws.read(longterm.DREAMS)

    found = []
    for note, repeats, chain in known.statements(notes):
        digests = set().union(*(each.digests for each in (note, *repeats)))
        used = [use for name in digests for use in uses.get(name, [])]
        if not used or chain is not None or len(repeats) >= _REPEATS or not _is_note(note):
            continue
        candidate, home = Candidate(note, used, ws), longterm.home(ws, note.place)
        if "" < (last := days.last_day(note)) < ws.today:
            candidate.failures.append(f"its day, {last}, has passed")
        elif _is_in(markdown.read(ws, home), note):
            candidate.failures.append(f"already in {home.path}")
        elif any(was_promoted(dreams, each) for each in (note, *repeats)):
            candidate.failures.append(f"was in {home.path}, and was edited or taken out")
        found.append(candidate)
    return sorted(found, key=lambda candidate: (bool(candidate.failures), -candidate.score))


def apply(ws: Workspace, caller: Caller) -> list[Candidate]:
    known = Ledger.load(ws)
    found = candidates(ws, caller, known)
    with ws.writing():
        # A note may have been corrected or forgotten while the lock was not ours.
        known.read([log for log in daily.sources(ws) if log.date == ws.today])
        found = [each for each in found if each.failures or _is_still_there(ws, each.entry, known)]

        report = [
            _reported(e, "in place of an outdated line") for e in pins.refresh(ws, caller, known)
        ]
        for each in found:
            if not each.failures:
                try:
                    pins.add(ws, each.entry)
                    each.promoted = True
                    report.append(_reported(each.entry, f"score {each.score:.2f}"))
                except Fault as error:
                    each.failures.append(str(error))
        if report:
            section = f"\n## {ws.today} {ws.time} (mem-bridge)\n"
            section += markdown.item(f"Looked at {count(len(found), 'candidate')}")
            section += "".join(report)
            files.append(
                ws.path(longterm.DREAMS),
                lambda old: (gap(old, 1) if old else "# Dreams\n") + section,
            )
    _credit_facts(ws)
    return found


def was_promoted(dreams: str, note: Entry) -> bool:
    """Tell whether a note has been in MEMORY.md, given the text of DREAMS.md."""
    for said in (note.digest, note.statement, note.text):  # older reports have no subject
        if markdown.item(f"Promoted: {clip(said, _REPORTED_CHARS)} (").rstrip() in dreams:
            return True
    return PINNED in note.marks


def _reported(note: Entry, why: str) -> str:
    """DREAMS.md is private, so a project's note is only named there."""
    said = note.digest if note.project else clip(note.statement, _REPORTED_CHARS)
    return markdown.item(f"Promoted: {said} ({why})")


def _is_still_there(ws: Workspace, note: Entry, known: Ledger) -> bool:
    return known.stands(note) and note.text.partition("\n")[0][:40] in ws.read(note.path)


def _is_in(lines: list[Entry], note: Entry) -> bool:
    """Someone may have reworded a note's line, or written all its words in a longer one."""
    wanted = set(stems(f"{note.subject.rpartition(' / ')[2]} {note.gist}"))
    for line in lines:
        if copies.same(line, note) or longterm.citation(line) == note.address:
            return True
        if wanted <= set(stems(line.statement)):
            return True
    return False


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
