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
from ..formats import markdown
from ..layers import catalog, checkpoints, decisions, longterm, working
from ..ledger.standing import Ledger
from . import activity, exchange, outline, upcoming
from .outline import ITEM_CHARS, Section

_DECISIONS = 5

Filter = Callable[[Entry], bool]


def compose(ws: Workspace, in_turn: bool = False) -> str:
    """`in_turn` says that the host is answering its latest message right now."""
    sources = catalog.sources(ws)
    known = Ledger(ws)
    due = upcoming.due(ws, sources, known)
    listed = {each.entry.identity for each in due}

    def is_wanted(entry: Entry) -> bool:
        return not entry.is_forgotten and entry.identity not in listed and known.stands(entry)

    board = working.board(ws)
    sections = [
        _checkpoint(ws),
        *exchange.sections(ws, in_turn),
        *upcoming.sections(ws, due),
        *upcoming.task_sections(ws, known, due),
        _decisions(ws, board.items("decisions"), is_wanted),
        *activity.sections(ws, sources, is_wanted),
        *_files(ws, known),
    ]
    title = f"Briefing for {ws.now:%A} {ws.today} {ws.time}"
    title += f", in project {clip(ws.project, 60)}" * bool(ws.project)
    if not any(section.items for section in sections):
        title += (
            "\nNothing is remembered yet. Log with auto_log; look things up with memory_search."
        )
    room = int(ws.settings["briefing_chars"]) - len(quote("briefing", "")) - 1
    return quote("briefing", outline.fit(title, sections, room))


def _checkpoint(ws: Workspace) -> Section:
    record = checkpoints.latest(ws)
    if not record:
        return Section("", "", [])
    node = f" [{record['active_node']}]" if record.get("active_node") else ""
    text = clip(record["context"] + node, 3 * ITEM_CHARS)
    return Section(f"Checkpoint, {record['age']}", record["path"], [text])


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
        outline.line(ws, e, "" if clock.leading_day(e.text) else e.date)
        for e in newest[::-1][:_DECISIONS]
    ]
    return Section("Recent decisions", decisions.FOLDER + "/" if records else "CONTEXT.md", lines)


def _files(ws: Workspace, known: Ledger) -> list[Section]:
    """Show what must always be in view, unless the host that will read this has loaded it."""
    found = hosts.readable(ws)
    readers = [host for host in found if host.in_turn] or [h for h in found if not h.why_unowned]
    loaded = {name for host in readers for name in host.loads}
    kept = [s for s in longterm.sources(ws) if s.path in longterm.NAMES and s.path not in loaded]
    current = [source for source in working.sources(ws) if source.path.endswith("CURRENT.md")]
    return [_file(ws, source, known) for source in (*kept, *current)]


def _file(ws: Workspace, source: Source, known: Ledger) -> Section:
    """What was pinned stands last in its file, but must not be the first to be left out."""
    entries = [entry for entry in markdown.read(ws, source) if known.stands(entry)]
    pinned = [entry for entry in reversed(entries) if SOURCE in entry.text]
    entries = pinned + [entry for entry in entries if SOURCE not in entry.text]
    return Section(
        os.path.basename(source.path),
        source.path,
        [clip(entry.text.rpartition(SOURCE)[0] or entry.shown, ITEM_CHARS) for entry in entries],
        spots=[
            outline.Spot((e.path, e.line), clip(e.headings[-1], 80) if e.headings[1:] else "")
            for e in entries
        ],
        is_standing=True,
    )
