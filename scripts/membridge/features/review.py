"""The material for an agent's nightly reflection. The thinking is left to the agent."""

from __future__ import annotations

from itertools import combinations

from .. import hosts
from ..core import clock
from ..core.entry import Entry
from ..core.errors import Fault, describe
from ..core.text import clip
from ..core.workspace import Workspace
from ..formats import markdown
from ..formats.board import Board
from ..language.words import stems
from ..layers import daily, facts, longterm, projects, transcripts, working
from ..search import corrections
from . import budgets, dream, tasks
from .likeness import resemble
from .packet import Section

STALLED_DAYS = 7
_NOTED = 0.5
_CHARS = 220
_MOST_COMPARED = 200


def sections(ws: Workspace, day: str) -> dict[str, Section]:
    known = corrections.since(ws)
    notes = daily.entries(ws, daily.sources(ws), day)
    standing = [e for e in notes if known.stands(e) and not e.is_forgotten]
    durable = [entry for source in longterm.sources(ws) for entry in markdown.read(ws, source)]
    dreams = [
        f"{c.entry.place} {c.score:.2f} {c.verdict}: {c.entry.text}" for c in dream.candidates(ws)
    ]
    found = {
        "entries": (
            "Entries",
            f"memory_search --on {day}",
            [f"{e.time} {e.text}" for e in standing],
        ),
        "unlogged": (
            "Said but not noted",
            f"{transcripts.FOLDER}/{day}.md",
            _unlogged(ws, day, notes),
        ),
        "runs": ("Automation runs", "mem-bridge automations", _runs(ws, day)),
        "tasks": ("Open tasks", "mem-bridge task list", _tasks(ws, day)),
        "conflicts": ("Facts that may conflict", "mem-bridge fact list", _conflicts(ws)),
        "prune": (
            "Over budget, or to prune",
            "memcheck",
            budgets.over(ws) + _prunable(durable, known),
        ),
        "dreams": ("Dream candidates", "mem-bridge dream", dreams),
    }
    return {
        key: Section(title, where, [clip(item, _CHARS) for item in items])
        for key, (title, where, items) in found.items()
    }


def _unlogged(ws: Workspace, day: str, notes: list[Entry]) -> list[str]:
    """List the exchanges whose words no note of that day shares."""
    noted = [set(stems(note.text)) for note in notes]
    turns = [e for s in transcripts.sources(ws) if s.date == day for e in markdown.read(ws, s)]
    turns = [turn for turn in turns if not transcripts.is_outside(turn)]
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


def _tasks(ws: Workspace, day: str) -> list[str]:
    """A task has stalled when the last week's notes hardly mention it. Those come first."""
    logs = daily.sources(ws)
    week = [e for n in range(STALLED_DAYS) for e in daily.entries(ws, logs, clock.shift(day, -n))]
    noted = [set(stems(entry.text)) for entry in week]
    boards = [
        (source, working.LAYOUT) for source in working.sources(ws) if "CONTEXT" in source.path
    ]
    boards += [(source, projects.LAYOUT) for source in projects.lists(ws)]
    found = []
    for source, layout in boards:
        board = Board(source, layout, ws.read(source.file))
        # A project's backlog is meant to wait.
        for item in board.items(*tasks.OPEN[: 1 if layout is projects.LAYOUT else 2]):
            words = set(stems(item.text.partition("\n")[0]))
            stalled = not any(len(words & note) > _NOTED * len(words) for note in noted)
            state = (
                board.state(item).replace("_", " ")
                + f", stalled for {STALLED_DAYS}+ days" * stalled
            )
            found.append((not stalled, f"{item.place} ({state}) {item.text}"))
    return [line for _, line in sorted(found, key=lambda task: task[0])]


def _conflicts(ws: Workspace) -> list[str]:
    found = []
    for source in (each for each in facts.sources(ws) if each.parse):
        active = [entry for entry in markdown.read(ws, source) if not entry.replaced]
        for pair in combinations(active[-_MOST_COMPARED:], 2):
            if resemble(*pair):
                found.append(" / ".join(f"{facts.name_of(e)} {clip(e.text, 90)}" for e in pair))
    return found


def _prunable(entries: list[Entry], known: corrections.Corrections) -> list[str]:
    found = []
    first: dict[str, Entry] = {}
    for entry in entries:
        if not known.stands(entry):
            found.append(f"{entry.place} was replaced: {entry.text}")
        elif first.setdefault(entry.identity, entry) is not entry:
            found.append(f"{entry.place} repeats {first[entry.identity].place}: {entry.text}")
    return found
