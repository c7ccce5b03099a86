"""The material for an agent's nightly reflection. The thinking is left to the agent."""

from __future__ import annotations

from .. import hosts
from ..agenda import tasks
from ..core import clock, walls
from ..core.entry import Entry
from ..core.errors import Fault, describe
from ..core.source import PRIVATE, Source
from ..core.text import clip
from ..core.walls import Caller
from ..core.workspace import Workspace
from ..formats import markdown
from ..language import cues
from ..language.words import overlap, stems
from ..layers import catalog, conversations, daily, facts, longterm, projects, transcripts
from ..ledger.standing import Ledger
from ..state import resemblances
from . import budgets, dream
from .notes import rivals
from .outline import Section, Spot

STALLED_DAYS = 7
_NOTED = 0.5
_CHARS = 220
_MOST_COMPARED = 200


def sections(ws: Workspace, caller: Caller, day: str) -> dict[str, Section]:
    known, logs = Ledger.load(ws), daily.sources(ws)
    notes = walls.shown(ws, caller, daily.entries(ws, logs, day))
    durable = _read(ws, caller, longterm.sources(ws))
    promotable = [each for each in dream.candidates(ws, caller, known) if not each.failures]
    return {
        "entries": _entries(day, [e for e in notes if known.stands(e) and not e.is_forgotten]),
        "unconfirmed": Section(
            "May outdate an earlier note",
            "if so, auto_log it with --replaces",
            _unconfirmed(ws, caller, day, notes, known),
        ),
        "unlogged": _section(
            "Said but not noted",
            f"{transcripts.FOLDER}/{day}.md",
            _unlogged(ws, caller, day, notes),
        ),
        "runs": _section("Automation runs", "mem-bridge automations", _runs(ws, caller, day)),
        "tasks": _section("Open tasks", "mem-bridge task list", _tasks(ws, caller, day, logs)),
        "conflicts": Section(
            "Facts that may conflict", "mem-bridge fact list", _conflicts(ws, caller)
        ),
        "prune": _section(
            "Over budget, or to prune", "memcheck", budgets.over(ws) + _prunable(durable, known)
        ),
        "dreams": _section(
            "Ready to be pinned",
            "mem-bridge dream --apply",
            [f"{each.entry.address} {each.entry.statement}" for each in promotable],
        ),
    }


def _read(ws: Workspace, caller: Caller, sources: list[Source]) -> list[Entry]:
    return walls.visible(
        caller, (entry for source in sources for entry in markdown.read(ws, source))
    )


def _section(title: str, where: str, items: list[str]) -> Section:
    return Section(title, where, [clip(item, _CHARS) for item in items])


def _entries(day: str, notes: list[Entry]) -> Section:
    once = {(note.identity, note.text): note for note in notes}  # a hint is confirmed by a repeat
    notes = sorted(once.values(), key=lambda note: (note.path, note.line))
    said = [f"{note.time} {note.shown}" for note in notes]
    spots = [Spot((note.path, note.line), clip(note.subject, 80)) for note in notes]
    return _section("Entries", f"memory_search --on {day}", said)._replace(spots=spots)


def _unconfirmed(
    ws: Workspace, caller: Caller, day: str, notes: list[Entry], known: Ledger
) -> list[str]:
    """List each note of a day with what it resembled, if both still stand."""
    pairs = resemblances.given(ws, day)
    named = {key.partition(":")[0] for pair in pairs for key in pair}
    sources = (
        [s for s in catalog.sources(ws, caller.folder) if resemblances.file_key(s.path) in named]
        if pairs
        else []
    )
    by_key = {resemblances.key(e): e for e in _read(ws, caller, sources)}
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
    turns = _read(ws, caller, [s for s in transcripts.sources(ws) if s.date == day])
    noted = [stems(note.statement) for note in notes] if turns else []
    found = []
    for talk in reversed(conversations.gather(filter(conversations.is_held, turns))):
        for turn in filter(conversations.is_request, talk):
            said = set(stems(turn.gist))
            is_new = len(said) > 1 and all(overlap(said, note) < _NOTED for note in noted)
            if is_new and not cues.only_steers(conversations.said(turn)):
                reply = conversations.reply_to(turn, talk)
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
    items = walls.visible(caller, tasks.open_in(ws, tasks.every_list(ws, caller.folder)))
    days = [clock.shift(day, -n) for n in range(STALLED_DAYS)] if items else []
    noted = [set(stems(e.statement)) for each in days for e in daily.entries(ws, logs, each)]
    found = []
    for item in items:
        words = set(stems(item.text.partition("\n")[0]))
        is_backlog = item.layer is projects.LAYER and item.state == "pending"  # it is meant to wait
        stalled = not (is_backlog or any(len(words & note) > _NOTED * len(words) for note in noted))
        about = item.state.replace("_", " ") + f", stalled for {STALLED_DAYS}+ days" * stalled
        found.append((not stalled, is_backlog, f"{item.address} ({about}) {item.statement}"))
    return [line for *_, line in sorted(found, key=lambda task: task[:2])]


def _conflicts(ws: Workspace, caller: Caller) -> list[str]:
    found = []
    for source in (each for each in facts.sources(ws) if each.parse):
        active = [fact for fact in _read(ws, caller, [source]) if not fact.replaced][
            -_MOST_COMPARED:
        ]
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
