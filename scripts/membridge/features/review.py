"""The night's reflection: a day's material for the agent to judge, and the notes to promote."""

from __future__ import annotations

import math
import os
import re

from .. import hosts
from ..agenda import days
from ..core import Json, clock, files, jsonfile, walls
from ..core.entry import PINNED, PRIVATE, Entry, Source
from ..core.errors import Fault, describe
from ..core.text import clip, count, digest, gap
from ..core.walls import Caller, Sieve
from ..core.workspace import Workspace
from ..formats import markdown
from ..language import words
from ..language.words import overlap, stems
from ..memory import boards, catalog, daily, facts, journals, ledger, pins, prose, turns
from ..memory.ledger import Ledger
from .notes import rivals
from .outline import Section, Spot, with_day

STALLED_DAYS = 7
_NOTED = 0.5
_CHARS = 220
_MOST_COMPARED = 200

_LOADED = "AGENTS SOUL IDENTITY USER TOOLS HEARTBEAT BOOTSTRAP MEMORY".split()
_NEARLY = 0.95
_LINES = {"CORE.md": 50, "CURRENT.md": 100}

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


def material(ws: Workspace, caller: Caller, shown: Sieve, day: str) -> dict[str, Section]:
    logs = daily.sources(ws)
    known = Ledger(ws).read(logs)
    notes = shown(daily.entries(ws, logs, day))
    durable = _read(ws, caller, prose.longterm_sources(ws))
    promotable = [each for each in dream_candidates(ws, shown, known) if not each.failures]
    standing = [note for note in notes if known.stands(note) and not note.is_forgotten]
    unconfirmed = _unconfirmed(ws, caller, day, notes, known)
    unlogged = _unlogged(ws, caller, day, notes)
    runs, tasks = _runs(ws, caller, day), _tasks(ws, caller, day, logs)
    conflicts, prunable = _conflicts(ws, caller), over_budget(ws) + _prunable(durable, known)
    dreams = [f"{each.entry.address} {each.entry.statement}" for each in promotable]
    return {
        "entries": _entries(ws, day, standing),
        "unconfirmed": Section(
            "May outdate an earlier note", "if so, auto_log it with --replaces", unconfirmed
        ),
        "unlogged": _section("Said but not noted", f"memory_search --on {day} --by user", unlogged),
        "runs": _section("Automation runs", "mem-bridge automations", runs),
        "tasks": _section("Open tasks", "mem-bridge task list", tasks),
        "conflicts": Section("Facts that may conflict", "mem-bridge fact list", conflicts),
        "prune": _section("Over budget, or to prune", "memcheck", prunable),
        "dreams": _section("Ready to be pinned", "mem-bridge dream --apply", dreams),
    }


def over_budget(ws: Workspace) -> list[str]:
    found, total, limits = [], 0, hosts.limits(ws)
    for name in (f"{stem}.md" for stem in _LOADED):
        size = prose.host_length(ws.read(name))
        cap = limits.user if name == "USER.md" else limits.file
        total += min(size, cap)
        if size > cap * _NEARLY:
            verb = "cuts it off" if size > cap else "will cut it off"
            found.append(f"{name} has {size:,} characters and the host {verb} at {cap:,}")
    if total > limits.total:
        found.append(
            f"the files that the host loads have {total:,} characters; it stops at {limits.total:,}"
        )
    for path in (ws.path("CORE.md"), boards.working_file(ws, "CURRENT.md").file):
        lines, most = ws.read(path).count("\n"), _LINES[os.path.basename(path)]
        if lines >= most:
            found.append(f"{ws.relative(path)} has {lines} lines; keep it under {most}")
    return found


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
        self.failures = [f"{name} {n:g} < {gate:g}" for name, n, gate in measured if n < gate]
        self.promoted = False

    @property
    def verdict(self) -> str:
        passed = f"{count(self.recalls, 'recall')} by {count(self.queries, 'query', 'queries')}"
        return "fails: " + ", ".join(self.failures) if self.failures else f"passes: {passed}"


def dream_candidates(ws: Workspace, shown: Sieve, known: Ledger | None = None) -> list[Candidate]:
    """Stage the recalled notes worth keeping (light phase), and score them (deep phase)."""
    uses = journals.recalls_by_entry(ws)
    if not uses:
        return []
    logs, known = daily.sources(ws), known or Ledger.load(ws)
    notes = []
    for day in sorted({use["date"] for each in uses.values() for use in each}):
        notes += shown(daily.entries(ws, logs, day))
    dreams = ws.read(prose.DREAMS)

    found = []
    known.follow_deletions(notes)
    for note, *repeats in ledger.gather(notes):
        digests = {each.digest for each in (note, *repeats)}
        used = [use for name in digests for use in uses.get(name, [])]
        if not used or len(repeats) >= _REPEATS or not _is_note(note):
            continue
        if known.successors([note, *repeats]) is not None:
            continue
        candidate, home = Candidate(note, used, ws), prose.home(ws, note.place)
        last = days.until(note) or max((each.last for each in days.told(note)), default="")
        if "" < last < ws.today:
            candidate.failures.append(f"its day, {last}, has passed")
        elif last not in (days.FOREVER, days.until(note)):  # its line would outlast it
            candidate.failures.append(f"it is only for {last}")
        elif _is_in(markdown.read(ws, home), note):
            candidate.failures.append(f"already in {home.path}")
        elif any(was_promoted(dreams, each) for each in (note, *repeats)):
            candidate.failures.append(f"was in {home.path}, and was edited or taken out")
        found.append(candidate)
    return sorted(found, key=lambda candidate: (bool(candidate.failures), -candidate.score))


def promote(ws: Workspace, caller: Caller, shown: Sieve) -> list[Candidate]:
    known = Ledger.load(ws)
    found = dream_candidates(ws, shown, known)
    with ws.writing():
        # A note may have been corrected or forgotten while the lock was not ours.
        known.read([log for log in daily.sources(ws) if log.date == ws.today])
        found = [each for each in found if each.failures or _is_still_there(ws, each.entry, known)]

        heirs = pins.refresh(ws, caller, known)
        report = [_reported(heir, "in place of an outdated line") for heir in heirs]
        for each in (candidate for candidate in found if not candidate.failures):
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
            path = ws.path(prose.DREAMS)
            files.append(path, lambda old: (gap(old, 1) if old else "# Dreams\n") + section)
    _credit_facts(ws)
    return found


def was_promoted(dreams: str, note: Entry) -> bool:
    """Tell whether a note has been in MEMORY.md, given the text of DREAMS.md."""
    # Older reports have no subject.
    for said in (note.digest, note.statement, note.text) if dreams else ():
        if markdown.item(f"Promoted: {clip(said, _REPORTED_CHARS)} (").rstrip() in dreams:
            return True
    return PINNED in note.marks


def _read(ws: Workspace, caller: Caller, sources: list[Source]) -> list[Entry]:
    return walls.visible(caller, (e for source in sources for e in markdown.read(ws, source)))


def _section(title: str, where: str, items: list[str]) -> Section:
    return Section(title, where, [clip(item, _CHARS) for item in items])


def _entries(ws: Workspace, day: str, notes: list[Entry]) -> Section:
    once = {(note.identity, note.text): note for note in notes}  # a hint is confirmed by a repeat
    notes = sorted(once.values(), key=lambda note: (note.path, note.line))
    said = [f"{note.time} {with_day(ws, note, note.shown)}" for note in notes]
    spots = [Spot((note.path, note.line), clip(note.subject, 80)) for note in notes]
    return _section("Entries", f"memory_search --on {day}", said)._replace(spots=spots)


def _unconfirmed(
    ws: Workspace, caller: Caller, day: str, notes: list[Entry], known: Ledger
) -> list[str]:
    """List each note of a day with what it resembled, if both still stand."""
    pairs = journals.hints_of(ws, day)
    named = {key.partition(":")[0] for pair in pairs for key in pair}
    listed = catalog.sources(ws, caller.folder) if pairs else []
    sources = [source for source in listed if digest(source.path) in named]
    by_key = {journals.hint_key(e): e for e in _read(ws, caller, sources)}
    echoes = {note.digest: note for note in notes}  # a long note is whole only in the log
    found = []
    for new_key, old_key in pairs:
        new, old = by_key.get(new_key) or echoes.get(new_key.partition(":")[2]), by_key.get(old_key)
        if new and old and known.stands(new) and known.stands(old):
            found.append(
                f"{new.address} {clip(new.statement, 120)} / earlier: "
                f"{old.address} {clip(old.statement, 120)}"
            )
    return found


def _unlogged(ws: Workspace, caller: Caller, day: str, notes: list[Entry]) -> list[str]:
    """List the requests whose words no note of that day shares."""
    spoken = _read(ws, caller, [s for s in turns.sources(ws) if s.date == day])
    noted = [stems(note.statement) for note in notes] if spoken else []
    found = []
    for talk in reversed(turns.gather(filter(turns.is_held, spoken))):
        for turn in filter(turns.is_request, talk):
            said = set(stems(turn.gist))
            is_new = len(said) > 1 and all(overlap(said, note) < _NOTED for note in noted)
            if is_new and not words.only_steers(turns.words_of(turn)):
                reply = turns.reply_to(turn, talk)
                found.append(f"{turn.time} {clip(turn.text, 140)} {reply.text if reply else ''}")
    return found


def _runs(ws: Workspace, caller: Caller, day: str) -> list[str]:
    if not walls.opens(caller, PRIVATE):
        return []
    try:
        runs = [run for host in hosts.find(ws) if not host.why_unowned for run in host.runs(day)]
    except (Fault, OSError) as error:
        return [f"unknown: {describe(error)}"]
    return [f"{time} {job.name}: {status}" for time, job, status in runs]


def _tasks(ws: Workspace, caller: Caller, day: str, logs: list[Source]) -> list[str]:
    """A task has stalled when the last week's notes hardly mention it. Those come first."""
    items = walls.visible(caller, boards.open_in(ws, boards.every_list(ws, caller.folder)))
    days = [clock.shift(day, -n) for n in range(STALLED_DAYS)] if items else []
    noted = [set(stems(e.statement)) for each in days for e in daily.entries(ws, logs, each)]
    found = []
    for item in items:
        words = set(stems(item.text.partition("\n")[0]))
        is_backlog = item.layer is boards.TASK and item.state == "pending"  # it is meant to wait
        stalled = not (is_backlog or any(len(words & note) > _NOTED * len(words) for note in noted))
        about = item.state.replace("_", " ") + f", stalled for {STALLED_DAYS}+ days" * stalled
        said = with_day(ws, item, item.statement)
        found.append((not stalled, is_backlog, f"{item.address} ({about}) {said}"))
    return [line for *_, line in sorted(found, key=lambda task: task[:2])]


def _conflicts(ws: Workspace, caller: Caller) -> list[str]:
    found = []
    for source in (each for each in facts.sources(ws) if each.parse):
        active = [e for e in _read(ws, caller, [source]) if not e.replaced][-_MOST_COMPARED:]
        said = {fact: f"{facts.name_of(fact)} {clip(fact.text, 90)}" for fact in active}
        for i, fact in enumerate(active):
            found += [f"{said[fact]} / {said[other]}" for other in rivals(fact, active[i + 1 :])]
    return found


def _prunable(entries: list[Entry], known: Ledger) -> list[str]:
    found = []
    first: dict[str, Entry] = {}
    for entry in entries:
        if not known.stands(entry):
            found.append(f"{entry.address} was replaced: {entry.statement}")
        elif first.setdefault(entry.identity, entry) is not entry:
            found.append(f"{entry.address} repeats {first[entry.identity].address}: {entry.text}")
    return found


def _reported(note: Entry, why: str) -> str:
    """DREAMS.md is private, so a project's note is only named there."""
    said = note.digest if note.project else clip(note.statement, _REPORTED_CHARS)
    return markdown.item(f"Promoted: {said} ({why})")


def _is_still_there(ws: Workspace, note: Entry, known: Ledger) -> bool:
    return known.stands(note) and note.text.partition("\n")[0][:40] in ws.read(note.path)


def _is_in(lines: list[Entry], note: Entry) -> bool:
    """Someone may have reworded a note's line, or written all its words in a longer one."""
    wanted = set(stems(f"{note.subject.rpartition(' / ')[2]} {note.gist}"))
    is_cited = any(ledger.same(e, note) or prose.citation(e) == note.address for e in lines)
    return is_cited or any(wanted <= set(stems(line.statement)) for line in lines)


def _is_note(entry: Entry) -> bool:
    text = entry.text
    is_short = len(text) <= _MOST_CHARS
    return is_short and len(set(stems(entry.statement))) >= 3 and not re.search(_JUNK, text)


def _credit_facts(ws: Workspace) -> None:
    """Count the searches since the last dream as uses of the facts that they returned."""
    uses = journals.recalls_by_entry(ws)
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
