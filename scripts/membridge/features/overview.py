"""What stands in a place, or what happened there in a period, laid out for a person."""

from __future__ import annotations

import re
from itertools import groupby

from ..agenda import days, due
from ..core import NamedTuple, walls
from ..core.entry import PINNED, Entry, Source
from ..core.text import clip, ends, indent
from ..core.walls import Caller
from ..core.workspace import Workspace
from ..formats import markdown
from ..hosts.projects import label
from ..hosts.turns import PLAN
from ..memory import boards, catalog, fresh, pins, prose, records, turns
from ..memory.ledger import Ledger
from . import outline

_RULES, _DECISIONS, _TASKS, _DUE, _UNDATED = "Rules", "Decisions", "Open tasks", "Due", "Undated"
_STEPS = boards.OPENED + boards.CLOSED  # what is due is the task, not its step in the log
# A host's instructions and jobs are not what we remember.
_UNLISTED = (prose.RULES, catalog.AUTOMATION)


class Item(NamedTuple):
    place: str  # as it is shown
    section: str  # one of those above, or a day
    entry: Entry  # of a conversation, its opening request
    due: str = ""
    conversation: turns.Conversation | None = None


def standing(ws: Workspace, caller: Caller) -> tuple[list[Item], int]:
    """Return what stands, the most useful first, and how many entries are behind a wall."""
    sources = catalog.sources(ws, caller.folder)
    agenda, unread = due.upcoming(ws, sources, days.FOREVER, Ledger(ws))
    if unread:
        ws.notice("there was no time to read every file for what is due; run this again")
    coming = {(each.entry.place, each.entry.identity): each for each in agenda}
    sources = [source for source in sources if source.layer is not records.CHECKPOINT]
    notes, withheld = _notes(ws, caller, sources, "", days.FOREVER)
    items = [_sorted_in(ws, note, coming) for note in notes if not days.ended(note, ws.today)]
    items.sort(key=lambda item: item.entry.order, reverse=True)
    order = {name: n for n, name in enumerate((_RULES, _DECISIONS, _TASKS, _DUE, "", _UNDATED))}
    items.sort(key=lambda item: (order.get(item.section, order[""]), item.due or days.FOREVER))
    return items, withheld


def period(ws: Workspace, caller: Caller, first: str, last: str) -> tuple[list[Item], int]:
    """Return the notes and conversations of some days, the latest day first."""
    sources = catalog.sources(ws, caller.folder)
    sources = [source for source in sources if not source.date or first <= source.date <= last]
    notes, withheld = _notes(ws, caller, sources, first, last)
    items = [Item(label(ws, note.place), note.date, note) for note in notes]
    for day, files in groupby((s for s in sources if s.layer.conversation), lambda s: s.date):
        said = (turn for file in files for turn in markdown.read(ws, file) if turns.is_own(turn))
        for talk in turns.gather(said) if day else ():
            if walls.allows(caller, opening := turns.opening(talk)):
                shown = walls.visible(caller, talk)
                items.append(Item(label(ws, opening.place), day, opening, conversation=shown))
            withheld += walls.is_counted(caller, opening)
    return sorted(items, key=lambda item: item.entry.when, reverse=True), withheld


def markdown_of(items: list[Item], is_period: bool, is_whole: bool) -> list[str]:
    """Lay items out by place and section. A day reads forwards, and so does a period."""
    lines = []
    for place in sorted({item.place for item in items}):
        own = [item for item in items if item.place == place]
        lines += [f"# {place}", ""]
        for section, same in groupby(own[::-1] if is_period else own, lambda item: item.section):
            listed, is_day = list(same), section[0].isdigit()
            if is_day:
                listed.sort(key=lambda item: (item.entry.time, item.entry.path, item.entry.line))
            lines += [f"## {days.with_weekday(section) if is_day else section}", ""]
            lines += [*(_line(item, is_day, is_whole) for item in listed), ""]
    return lines


def outcome(conversation: turns.Conversation) -> str:
    reply = turns.last_of_substance(conversation)
    return turns.words_of(reply) if reply else ""


def _notes(
    ws: Workspace, caller: Caller, sources: list[Source], first: str, last: str
) -> tuple[list[Entry], int]:
    """Return each statement that stands once, by the copy that is best to read and to correct."""
    read = (s for s in sources if not s.layer.conversation and s.layer not in _UNLISTED)
    entries = [e for source in read for e in markdown.read(ws, source) if first <= e.date <= last]
    entries = [e for e in entries if markdown.START not in e.marks and not e.is_forgotten]
    known, notes = Ledger.load(ws), []
    for entry, copies, later in known.statements(walls.visible(caller, entries)):
        logged = [each for each in (entry, *copies) if each.layer.log]
        is_copy = prose.citation(entry) or entry.layer is fresh.LAYER or (first and entry.state)
        note = max(logged, key=lambda each: each.order) if logged and is_copy else entry
        if later is None and not note.text.startswith("Task dropped: "):
            notes.append(note)
    withheld = known.standing([entry for entry in entries if walls.is_counted(caller, entry)])
    return notes, len(withheld)


def _sorted_in(ws: Workspace, note: Entry, coming: dict[tuple[str, str], due.Due]) -> Item:
    is_pin = PINNED in note.marks and not prose.is_taken_out(ws, note)
    found = None if note.text.startswith(_STEPS) else coming.get((note.place, note.identity))
    day = found.day if found else ""
    if note.layer is records.DECISION:
        section = _DECISIONS
    elif note.is_open_task:
        section = _TASKS
    elif is_pin or note.occasions or note.layer.in_view:
        section = _RULES
    else:
        section = _DUE if day else note.date or _UNDATED
    return Item(label(ws, note.place), section, note, day)


def _line(item: Item, is_day: bool, is_whole: bool) -> str:
    entry, talk = item.entry, item.conversation
    if talk:
        asked, reply = f"Asked: {clip(turns.words_of(entry), 200)}", ends(outcome(talk), 300)
        asked = "Continued" if turns.is_reply(entry) and PLAN not in entry.marks else asked
        line = f"- {talk[0].time}–{talk[-1].time} {asked} ({entry.address})"
        return line + f"\n  - Reply: {reply}" * bool(reply)
    words = pins.said(entry).removeprefix("[ ] ")
    subject = re.sub(r"^\w+\.md - .*?( / |$)", "", entry.subject)  # a stock file's title
    words = f"{subject} — {words}" if subject else words
    when = days.with_weekday(item.due) + ":" if item.due else entry.time if is_day else ""
    terms = f"{days.terms(entry)} ".removeprefix(f"due {item.due} ").strip()
    about = [entry.date * (item.section == _DECISIONS), terms, entry.address]
    said = indent(words) if is_whole else outline.shortened(entry, words)
    return " ".join(filter(None, ("-", when, said, f"({', '.join(filter(None, about))})")))
