"""What an agent needs to carry on after a restart, in a fixed number of characters."""

from __future__ import annotations

import os
from collections.abc import Callable

from .. import hosts
from ..core import clock
from ..core.entry import SOURCE, Entry
from ..core.source import Source
from ..core.text import clip, quote
from ..core.workspace import Workspace
from ..formats import blocks, markdown
from ..layers import catalog, checkpoints, daily, decisions, longterm, projects, working
from ..search import corrections
from ..search.corrections import Corrections
from . import exchange, packet, upcoming
from .packet import ITEM_CHARS, Section

_DECISIONS = 5
_ENTRIES = 12

Filter = Callable[[Entry], bool]


def compose(ws: Workspace, in_turn: bool = False) -> str:
    """`in_turn` says that the host is answering its latest message right now."""
    sources = catalog.sources(ws)
    logs = [source for source in sources if source.layer is daily.LAYER]
    known = corrections.Corrections(ws)
    due = upcoming.due(ws, sources, known)
    listed = {entry.identity for _, entry in due}

    def is_wanted(entry: Entry) -> bool:
        return not entry.is_forgotten and entry.identity not in listed and known.stands(entry)

    board = working.board(ws)
    sections = [
        _checkpoint(ws),
        *exchange.sections(ws, in_turn),
        *upcoming.sections(ws, due),
        _tasks(ws, "In progress", board.source, board.items("in_progress"), known),
        _tasks(ws, "Pending", board.source, board.items("pending"), known),
        *_projects(ws, known),
        _decisions(ws, board.items("decisions"), is_wanted),
        _day(ws, "Today", daily.entries(ws, logs, ws.today), is_wanted),
        _day(ws, "Last active day", daily.last_active(ws, logs), is_wanted),
        *_files(ws, known),
    ]
    title = f"Briefing for {ws.now:%A} {ws.today} {ws.time}"
    title += f", in project {clip(ws.project, 60)}" * bool(ws.project)
    if not any(section.items for section in sections):
        title += (
            "\nNothing is remembered yet. Log with auto_log; look things up with memory_search."
        )
    room = int(ws.settings["briefing_chars"]) - len(quote("briefing", "")) - 1
    return quote("briefing", packet.fit(title, sections, room))


def _checkpoint(ws: Workspace) -> Section:
    record = checkpoints.latest(ws)
    if not record:
        return Section("", "", [])
    node = f" [{record['active_node']}]" if record.get("active_node") else ""
    text = clip(record["context"] + node, 3 * ITEM_CHARS)
    return Section(f"Checkpoint, {record['age']}", record["path"], [text])


def _tasks(
    ws: Workspace, title: str, source: Source, items: list[Entry], known: Corrections
) -> Section:
    standing = sorted(filter(known.stands, items), key=lambda e: e.is_elsewhere(ws.project))
    return Section(title, source.path, [_line(ws, entry, "") for entry in standing])


def _projects(ws: Workspace, known: Corrections) -> list[Section]:
    """The current project's list comes first, whether or not it is registered."""
    folders = [ws.project_folder, *map(ws.path, ws.settings["projects"])]
    folders += [source.file.removesuffix("/" + projects.TASKS) for source in projects.lists(ws)]
    found = []
    for folder in dict.fromkeys(filter(None, folders)):
        if os.path.exists(f"{folder}/{projects.TASKS}"):
            with ws.trying("a project's tasks were left out"):
                board = projects.board(ws, folder)
                title = f"Open tasks of {clip(os.path.basename(folder), 60)}"
                items = [item for state in upcoming.OPEN for item in board.items(state)]
                found.append(_tasks(ws, title, board.source, items, known))
    return found


def _decisions(ws: Workspace, pinned: list[Entry], is_wanted: Filter) -> Section:
    latest_files = decisions.sources(ws)[: 4 * _DECISIONS]
    records = [found[0] for source in latest_files if (found := markdown.read(ws, source))]
    standing = list(filter(is_wanted, (*records, *pinned)))
    # MeshMorize marked no decision as replaced, but its later one on a topic is the one in force.
    latest = {decisions.topic_of(record): record.date for record in reversed(records)}
    standing = [
        e for e in standing if e not in records or e.time or e.date == latest[decisions.topic_of(e)]
    ]
    distinct = {entry.identity: entry for entry in reversed(standing)}
    newest = sorted(distinct.values(), key=lambda e: (not e.is_elsewhere(ws.project), e.order))
    lines = [
        _line(ws, e, "" if clock.leading_day(e.text) else e.date) for e in newest[::-1][:_DECISIONS]
    ]
    return Section("Recent decisions", decisions.FOLDER + "/" if records else "CONTEXT.md", lines)


def _day(ws: Workspace, title: str, entries: list[Entry], is_wanted: Filter) -> Section:
    """Keep the latest notes. Open tasks and decisions have their own sections."""
    shown = ("Decision: ", "Task added: ", "Task waiting: ")
    chosen: list[Entry] = []
    seen = set()
    looked = 0
    for entry in sorted(entries, key=lambda entry: not entry.is_elsewhere(ws.project))[::-1]:
        if len(chosen) == _ENTRIES:
            break
        looked += 1
        repeats = blocks.ECHO in entry.marks and entry.text.startswith(shown)
        identity = entry.identity
        if identity not in seen and not repeats and is_wanted(entry):
            chosen.append(entry)
        seen.add(identity)
    return Section(
        title,
        entries[-1].path if entries else "",
        [_line(ws, entry, "" if entry.subject else entry.time) for entry in chosen],
        len(entries) - looked,
        [packet.Spot((entry.path, entry.line), clip(entry.subject, 80)) for entry in chosen],
    )


def _files(ws: Workspace, known: Corrections) -> list[Section]:
    """Show what must always be in view, unless the host that will read this has loaded it."""
    found = hosts.readable(ws)
    readers = [host for host in found if host.in_turn] or [h for h in found if not h.why_unowned]
    loaded = {name for host in readers for name in host.loads}
    kept = [s for s in longterm.sources(ws) if s.path in longterm.NAMES and s.path not in loaded]
    current = [source for source in working.sources(ws) if source.path.endswith("CURRENT.md")]
    return [_file(ws, source, known) for source in (*kept, *current)]


def _file(ws: Workspace, source: Source, known: Corrections) -> Section:
    """What was pinned stands last in its file, but must not be the first to be left out."""
    entries = [entry for entry in markdown.read(ws, source) if known.stands(entry)]
    pinned = [entry for entry in reversed(entries) if SOURCE in entry.text]
    entries = pinned + [entry for entry in entries if SOURCE not in entry.text]
    return Section(
        os.path.basename(source.path),
        source.path,
        [clip(entry.text.rpartition(SOURCE)[0] or entry.shown, ITEM_CHARS) for entry in entries],
        spots=[
            packet.Spot((e.path, e.line), clip(e.headings[-1], 80) if e.headings[1:] else "")
            for e in entries
        ],
        is_standing=True,
    )


def _line(ws: Workspace, entry: Entry, prefix: str) -> str:
    project = f"[{entry.project}]" * (entry.project not in ("", ws.project))
    columns = f"(under {clip(entry.columns, 80)})" * bool(entry.columns)
    return clip(f"{prefix} {project} {entry.shown} {columns}", ITEM_CHARS)
