"""What an agent needs to carry on after a restart, in a fixed number of characters."""

from __future__ import annotations

import os
from collections.abc import Callable
from math import inf

from .. import hosts
from ..agenda import days
from ..core import clock, walls
from ..core.entry import SOURCE, Entry
from ..core.source import EVERYWHERE, PRIVATE, Source
from ..core.text import clip, quote
from ..core.walls import Caller
from ..core.workspace import Workspace
from ..formats import blocks, markdown
from ..hosts.projects import label
from ..layers import catalog, conversations, decisions, longterm, working
from ..ledger import pins
from ..ledger.standing import Ledger
from . import activity, handover, outline, pending, upcoming
from .outline import Section

_DECISIONS = 5

Filter = Callable[[Entry], bool]


def compose(
    ws: Workspace, caller: Caller, session: str = "", in_turn: bool = False, most_bytes: float = inf
) -> str:
    """`session` will read it. `in_turn` says that its latest message is being answered now."""
    if caller.is_scripted and not caller.project:
        return ""
    sources = catalog.sources(ws, caller.folder)
    known = Ledger(ws)
    coming, unread = upcoming.due(ws, sources, known)
    due = [each for each in coming if walls.allows(caller, each.entry, walls.BRIEFING)]
    pinned = [line for line in _pins(ws, caller, known) if not days.ended(line, ws.today)]
    listed = {entry.identity for entry in (*pinned, *(each.entry for each in due))}

    def is_wanted(entry: Entry) -> bool:
        is_over = (
            entry.is_forgotten or days.ended(entry, ws.today) or longterm.is_taken_out(ws, entry)
        )
        is_new = not is_over and entry.identity not in listed
        return is_new and walls.allows(caller, entry, walls.BRIEFING) and known.stands(entry)

    latest = conversations.latest(ws, caller, pending.ENOUGH)
    review = pending.request(ws, caller, latest)
    sections = [
        *_rules(pinned),
        *handover.sections(ws, caller, latest, session, in_turn),
        *upcoming.sections(ws, caller, due, unread),
        *upcoming.task_sections(ws, caller, known, due),
        _decisions(ws, caller, is_wanted),
        *activity.sections(ws, caller, sources, is_wanted),
        *_files(ws, is_wanted),
        *review,
    ]
    title = f"Briefing for {ws.now:%A} {ws.today} {ws.time}"
    if caller.project:
        title += f", in project {clip(label(ws, caller.project), 60)}"
    if not any(section.items for section in sections):
        title += (
            f"\n{_why_empty(ws, sources)} Log with auto_log; look things up with memory_search."
        )
    if withheld := _withheld(ws, caller, [each.entry for each in coming]):
        title += f"\n{withheld} pinned or due in private; --in private, only if the user asks."
    room = int(ws.settings["briefing_chars"]) - len(quote("briefing", "")) - 1
    text = quote("briefing", outline.fit(title, sections, room))
    # Less room shortens every section, where a cut would lose the last.
    while room > 0 and (size := len(text.encode("utf-8", "replace"))) > most_bytes:
        room = int(min(room, len(text)) * 0.95 * most_bytes / size)
        text = quote("briefing", outline.fit(title, sections, room))
    if review and review[0].items[0] in text:
        pending.note_request(ws, caller, latest)
    return text


def _withheld(ws: Workspace, caller: Caller, due: list[Entry]) -> int:
    """Count the private notes that a briefing in no project would have led with."""
    if not caller.project:
        return 0
    homes = longterm.homes(ws, EVERYWHERE)
    shared, memory = (markdown.parse(home, ws.read(home.file)) for home in homes)
    lines, copied = filter(longterm.citation, memory), {line.identity for line in shared}
    private = (entry for entry in (*due, *lines) if not entry.place)
    return len({entry.identity for entry in private if walls.is_counted(caller, entry)} - copied)


def _pins(ws: Workspace, caller: Caller, known: Ledger) -> list[Entry]:
    """In private, the pins for everywhere that MEMORY.md has come with that file."""
    places = (*caller.only,) or (caller.project, *caller.aliases, EVERYWHERE)
    lines = walls.visible(caller, pins.of_places(ws, places, known), walls.BRIEFING)
    is_private = walls.opens(caller, PRIVATE, walls.BRIEFING)
    return [e for e in lines if e.project or not (is_private and longterm.citation(e))]


def _rules(pinned: list[Entry]) -> list[Section]:
    found = []
    for path in dict.fromkeys(line.path for line in sorted(pinned, key=lambda e: not e.project)):
        lines = [line for line in pinned if line.path == path]
        title = "Rules of this project" if lines[0].project else "Rules for all work"
        found.append(Section(title, path, list(map(pins.said, lines)), is_binding=True))
    return found


def _why_empty(ws: Workspace, sources: list[Source]) -> str:
    """Memory may hold much that a briefing leaves out: notes on topics, or other projects'."""
    entries = (entry for source in sources if source.file for entry in markdown.read(ws, source))
    if any(blocks.START not in entry.marks for entry in entries):
        return "Nothing is recent or due here, but memory has other notes."
    return "Nothing is remembered yet."


def _decisions(ws: Workspace, caller: Caller, is_wanted: Filter) -> Section:
    """Of the records on one topic, the latest is in force. MeshMorize marked none as replaced."""
    records: list[Entry] = []
    latest: dict[tuple[str, str], str] = {}
    for source in decisions.sources(ws):
        for record in markdown.read(ws, source)[:1]:
            day = latest.setdefault((record.project, decisions.topic_of(record)), record.date)
            if (record.time or record.date == day) and is_wanted(record):
                records.append(record)
        if len(records) >= _DECISIONS:
            break
    listed = filter(is_wanted, working.board(ws).items("decisions"))
    distinct = {entry.identity: entry for entry in (*listed, *records)}
    newest = sorted(distinct.values(), key=lambda entry: entry.order, reverse=True)[:_DECISIONS]
    lines = [
        outline.line(ws, caller, e, "" if clock.leading_day(e.text) else e.date) for e in newest
    ]
    return Section("Recent decisions", decisions.FOLDER + "/" if records else "CONTEXT.md", lines)


def _files(ws: Workspace, is_wanted: Filter) -> list[Section]:
    """Show what must always be in view, unless the host that will read this has loaded it."""
    found = hosts.readable(ws)
    readers = [host for host in found if host.in_turn] or [h for h in found if not h.why_unowned]
    loaded = {name for host in readers for name in host.loads}
    kept = [s for s in longterm.sources(ws) if s.path in longterm.NAMES and s.path not in loaded]
    current = [source for source in working.sources(ws) if source.path.endswith("CURRENT.md")]
    return [_file(ws, source, is_wanted) for source in (*kept, *current)]


def _file(ws: Workspace, source: Source, is_wanted: Filter) -> Section:
    """What was pinned stands last in its file, but must not be the first to be left out."""
    entries = list(filter(is_wanted, markdown.read(ws, source)))
    pinned = [entry for entry in reversed(entries) if SOURCE in entry.text]
    entries = pinned + [entry for entry in entries if SOURCE not in entry.text]
    return Section(
        os.path.basename(source.path),
        source.path,
        [outline.shortened(e, e.text.rpartition(SOURCE)[0] or e.shown) for e in entries],
        spots=[
            outline.Spot((e.path, e.line), clip(e.headings[-1], 80) if e.headings[1:] else "")
            for e in entries
        ],
        is_standing=True,
    )
