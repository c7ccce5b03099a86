"""The material for an agent's nightly reflection. The thinking is left to the agent."""

from __future__ import annotations

from itertools import combinations

from .. import hosts
from ..core import clock
from ..core.entry import Entry
from ..core.errors import Fault, describe
from ..core.source import Source
from ..core.text import clip
from ..core.workspace import Workspace
from ..formats import markdown
from ..formats.board import Board
from ..language.words import stems
from ..layers import catalog, daily, facts, longterm, projects, transcripts, working
from ..ledger.standing import Ledger
from ..state import resemblances
from . import budgets, dream, fact_topics, tasks
from .outline import Section, Spot

STALLED_DAYS = 7
_NOTED = 0.5
_CHARS = 220
_MOST_COMPARED = 200


def sections(ws: Workspace, day: str) -> dict[str, Section]:
    known, logs = Ledger.load(ws), daily.sources(ws)
    notes = daily.entries(ws, logs, day)
    durable = [entry for source in longterm.sources(ws) for entry in markdown.read(ws, source)]
    promotable = [each for each in dream.candidates(ws, known) if not each.failures]
    return {
        "entries": _entries(day, [e for e in notes if known.stands(e) and not e.is_forgotten]),
        "unconfirmed": Section(
            "May outdate an earlier note",
            "if so, auto_log it with --replaces",
            _unconfirmed(ws, day, notes, known),
        ),
        "unlogged": _section(
            "Said but not noted", f"{transcripts.FOLDER}/{day}.md", _unlogged(ws, day, notes)
        ),
        "runs": _section("Automation runs", "mem-bridge automations", _runs(ws, day)),
        "tasks": _section("Open tasks", "mem-bridge task list", _tasks(ws, day, logs)),
        "conflicts": Section("Facts that may conflict", "mem-bridge fact list", _conflicts(ws)),
        "prune": _section(
            "Over budget, or to prune", "memcheck", budgets.over(ws) + _prunable(durable, known)
        ),
        "dreams": _section(
            f"Ready for {longterm.MEMORY}",
            "mem-bridge dream --apply",
            [f"{each.entry.place} {each.entry.statement}" for each in promotable],
        ),
    }


def _section(title: str, where: str, items: list[str]) -> Section:
    return Section(title, where, [clip(item, _CHARS) for item in items])


def _entries(day: str, notes: list[Entry]) -> Section:
    once = {(note.identity, note.text): note for note in notes}  # a hint is confirmed by a repeat
    notes = sorted(once.values(), key=lambda note: (note.path, note.line))
    said = [f"{note.time} {note.shown}" for note in notes]
    spots = [Spot((note.path, note.line), clip(note.subject, 80)) for note in notes]
    return _section("Entries", f"memory_search --on {day}", said)._replace(spots=spots)


def _unconfirmed(ws: Workspace, day: str, notes: list[Entry], known: Ledger) -> list[str]:
    """List each note of a day with what it resembled, if both still stand."""
    pairs = resemblances.given(ws, day)
    named = {key.partition(":")[0] for pair in pairs for key in pair}
    sources = (
        [s for s in catalog.sources(ws) if resemblances.file_key(s.path) in named] if pairs else []
    )
    by_key = {resemblances.key(e): e for source in sources for e in markdown.read(ws, source)}
    echoes = {note.digest: note for note in notes}  # a long note is whole only in the log
    found = []
    for new_key, old_key in pairs:
        new, old = by_key.get(new_key) or echoes.get(new_key.partition(":")[2]), by_key.get(old_key)
        if new and old and known.stands(new) and known.stands(old):
            found.append(
                f"{new.place} {clip(new.statement, 120)} / earlier: "
                f"{old.place} {clip(old.statement, 120)}"
            )
    return found


def _unlogged(ws: Workspace, day: str, notes: list[Entry]) -> list[str]:
    """List the exchanges whose words no note of that day shares."""
    turns = [e for s in transcripts.sources(ws) if s.date == day for e in markdown.read(ws, s)]
    turns = [turn for turn in turns if not transcripts.is_outside(turn)]
    noted = [set(stems(note.statement)) for note in notes] if turns else []
    found = []
    for turn, following in zip(turns, [*turns[1:], None]):
        said = set(stems(turn.gist))
        if not turn.text.startswith("User: ") or len(said) < 2:
            continue
        if not any(len(said & note) >= _NOTED * min(len(said), len(note)) > 0 for note in noted):
            reply = following.text if following and following.text.startswith("Agent: ") else ""
            found.append(f"{turn.time} {clip(turn.text, 140)} {reply}")
    return found


def _runs(ws: Workspace, day: str) -> list[str]:
    try:
        runs = [run for host in hosts.find(ws) if not host.why_unowned for run in host.runs(day)]
    except (Fault, OSError) as error:
        return [f"unknown: {describe(error)}"]
    return [f"{time} {job.name}: {status}" for time, job, status in runs]


def _tasks(ws: Workspace, day: str, logs: list[Source]) -> list[str]:
    """A task has stalled when the last week's notes hardly mention it. Those come first."""
    lists = [(each, working.LAYOUT) for each in working.sources(ws) if "CONTEXT" in each.path]
    lists += [(source, projects.LAYOUT) for source in projects.lists(ws)]
    boards = [Board(source, layout, ws.read(source.file)) for source, layout in lists]
    states = {item: board.state(item) for board in boards for item in board.items(*tasks.OPEN)}
    days = [clock.shift(day, -n) for n in range(STALLED_DAYS)] if states else []
    noted = [set(stems(e.statement)) for each in days for e in daily.entries(ws, logs, each)]
    found = []
    for item, state in states.items():
        words = set(stems(item.text.partition("\n")[0]))
        is_backlog = item.layer is projects.LAYER and state == "pending"  # it is meant to wait
        stalled = not (is_backlog or any(len(words & note) > _NOTED * len(words) for note in noted))
        about = state.replace("_", " ") + f", stalled for {STALLED_DAYS}+ days" * stalled
        found.append((not stalled, is_backlog, f"{item.place} ({about}) {item.statement}"))
    return [line for *_, line in sorted(found, key=lambda task: task[:2])]


def _conflicts(ws: Workspace) -> list[str]:
    found: list[str] = []
    for source in (each for each in facts.sources(ws) if each.parse):
        active = [entry for entry in markdown.read(ws, source) if not entry.replaced]
        topics = {fact: fact_topics.topic(fact) for fact in active[-_MOST_COMPARED:]}
        said = {fact: f"{facts.name_of(fact)} {clip(fact.text, 90)}" for fact in topics}
        pairs = combinations(topics, 2)
        found += (
            f"{said[a]} / {said[b]}" for a, b in pairs if fact_topics.resemble(topics[a], topics[b])
        )
    return found


def _prunable(entries: list[Entry], known: Ledger) -> list[str]:
    found = []
    first: dict[str, Entry] = {}
    for entry in entries:
        if not known.stands(entry):
            found.append(f"{entry.place} was replaced: {entry.statement}")
        elif first.setdefault(entry.identity, entry) is not entry:
            found.append(f"{entry.place} repeats {first[entry.identity].place}: {entry.text}")
    return found
