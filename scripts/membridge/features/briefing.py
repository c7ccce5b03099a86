"""What an agent needs to carry on after a restart, in a fixed number of characters."""

from __future__ import annotations

import os

from .. import hosts
from ..core import clock
from ..core.entry import Entry
from ..core.source import Source
from ..core.text import clip, quote
from ..core.workspace import Workspace
from ..formats import markdown
from ..layers import checkpoints, daily, decisions, longterm, transcripts, working
from ..search import corrections
from ..search.corrections import Corrections
from ..state import cursors
from . import packet
from .packet import Section

_ITEM_CHARS = 240
_DECISIONS = 5
_ENTRIES = 12
# A message younger than this may be the very one that the agent is answering.
_IN_PROGRESS_MS = 5 * 60_000


def compose(ws: Workspace, in_turn: bool = False) -> str:
    """`in_turn` says that the host is answering its latest message right now."""
    logs = daily.sources(ws)
    today, before = daily.entries(ws, logs, ws.today), daily.last_active(ws, logs)
    decided = [
        found[0] for s in decisions.sources(ws)[: 4 * _DECISIONS] if (found := markdown.read(ws, s))
    ]
    since = min((entry.date for entry in (*decided, *before)), default=ws.today)
    known = corrections.since(ws, since)
    board = working.board(ws)
    sections = [
        _checkpoint(ws),
        *_conversation(ws, in_turn),
        _section("In progress", board.source.path, board.items("in_progress"), known),
        _section("Pending", board.source.path, board.items("pending"), known),
        _decisions(decided, board.items("decisions"), known),
        _day("Today", today, known),
        _day("Last active day", before, known),
        *_files(ws),
    ]
    title = f"Briefing for {ws.now:%A} {ws.today} {ws.time}"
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
    text = clip(record["context"] + node, 3 * _ITEM_CHARS)
    return Section(f"Checkpoint, {record['age']}", record["path"], [text])


def _conversation(ws: Workspace, in_turn: bool) -> list[Section]:
    turns: list[Entry] = []
    for source in transcripts.sources(ws)[:7]:
        found = [entry for entry in markdown.read(ws, source) if not transcripts.is_outside(entry)]
        turns = sorted(found, key=lambda entry: entry.order) + turns
        if len(turns) >= 8:
            break
    waiting, current = _waiting(ws, in_turn)
    turns = [turn for turn in turns[-8:] if current not in turn.marked("turn")]
    lost = [turn for turn in turns if waiting.intersection(turn.marked("turn"))]
    answered = [turn for turn in turns if turn not in lost]
    asked = [i for i, turn in enumerate(answered) if not turn.text.startswith("Agent: ")]
    exchange = answered[asked[-1] if asked else 0 :]
    exchange = exchange[:1] + exchange[1:][-1:]
    where = "mem-bridge recover"
    return [
        Section(
            "Left without a reply, perhaps by a crash", where, [_line(t, t.when) for t in lost]
        ),
        Section("Last exchange", where, [_line(turn, turn.when) for turn in exchange]),
    ]


def _waiting(ws: Workspace, in_turn: bool) -> tuple[set[str], str]:
    """Return the marks of the messages that have no reply, and of the one being answered now."""
    found = hosts.readable(ws)
    read = [cursor for host in found for cursor in cursors.load(ws, host).values()]
    if not read:
        return set(), ""
    last = max(reversed(read), key=lambda cursor: cursor.active_ms)
    idle = ws.now.timestamp() * 1000 - last.active_ms
    # Inside a turn, a long silence is more likely a slow tool than a crash.
    patience = _IN_PROGRESS_MS * (3 if in_turn or any(host.in_turn for host in found) else 1)
    busy = last.waiting and not last.restarted and idle < patience
    return {mark for cursor in read for mark in cursor.waiting}, last.waiting[-1] if busy else ""


def _section(title: str, path: str, entries: list[Entry], known: Corrections) -> Section:
    return Section(title, path, [_line(entry, "") for entry in entries if known.stands(entry)])


def _decisions(records: list[Entry], pinned: list[Entry], known: Corrections) -> Section:
    standing = [entry for entry in (*records, *pinned) if known.stands(entry)]
    # MeshMorize marked no decision as replaced, but its later one on a topic is the one in force.
    latest = {decisions.topic_of(record): record.date for record in reversed(records)}
    standing = [
        e for e in standing if e not in records or e.time or e.date == latest[decisions.topic_of(e)]
    ]
    distinct = {entry.identity: entry for entry in reversed(standing)}
    newest = sorted(distinct.values(), key=lambda entry: entry.order)[::-1][:_DECISIONS]
    lines = [_line(e, "" if clock.leading_day(e.text) else e.date) for e in newest]
    return Section("Recent decisions", decisions.FOLDER + "/" if records else "CONTEXT.md", lines)


def _day(title: str, entries: list[Entry], known: Corrections) -> Section:
    """Open tasks and decisions have their own sections, so their echoes stay out."""
    shown = ("Decision: ", "Task added: ", "Task waiting: ")
    lines: list[str] = []
    seen = set()
    looked = 0
    for entry in reversed(entries):
        if len(lines) == _ENTRIES:
            break
        looked += 1
        repeats = markdown.ECHO in entry.marks and entry.text.startswith(shown)
        identity = entry.identity
        if identity not in seen and not (repeats or entry.is_forgotten) and known.stands(entry):
            lines.append(_line(entry, entry.time))
        seen.add(identity)
    path = entries[-1].path if entries else ""
    return Section(f"{title}, newest first", path, lines, len(entries) - looked)


def _files(ws: Workspace) -> list[Section]:
    core = [source for source in longterm.sources(ws) if source.path == "CORE.md"]
    current = [source for source in working.sources(ws) if source.path.endswith("CURRENT.md")]
    if not core and not current:
        return []
    known = corrections.since(ws)  # their lines have no dates, so any log may correct one
    return [_file(ws, source, known) for source in (*core, *current)]


def _file(ws: Workspace, source: Source, known: Corrections) -> Section:
    entries = [entry for entry in markdown.read(ws, source) if known.stands(entry)]
    lines = [
        _line(entry, f"{entry.headings[-1]}:" if entry.headings[1:] else "") for entry in entries
    ]
    return Section(os.path.basename(source.path), source.path, lines)


def _line(entry: Entry, prefix: str) -> str:
    return clip(f"{prefix} {entry.text}", _ITEM_CHARS)
