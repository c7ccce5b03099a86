"""The briefing's part on what is due: dates in notes, the hosts' reminders, and overdue tasks."""

from __future__ import annotations

import time
from collections.abc import Sequence

from .. import hosts
from ..agenda import days
from ..agenda import due as agenda
from ..agenda import tasks as task_lists
from ..agenda.due import Due
from ..core import clock, walls
from ..core.entry import Entry, timing
from ..core.source import Source
from ..core.text import clip, count
from ..core.walls import Caller
from ..core.workspace import Workspace
from ..formats import markdown
from ..formats.blocks import ECHO
from ..hosts.projects import label
from ..layers import daily, working
from ..ledger.standing import Ledger
from . import outline
from .outline import Section

_DAYS = 7
_CHARS = 200
_UNDECLARED, _UNDECLARED_SECONDS = 30, 5


def due(ws: Workspace, sources: list[Source], known: Ledger) -> tuple[list[Due], list[Source]]:
    """List what is due soon or overdue, and the files left unread. Put corrections in `known`."""
    found, unread = agenda.upcoming(ws, sources, clock.shift(ws.today, _DAYS), known)
    return list({(each.entry.place, each.entry.identity): each for each in found}.values()), unread


def sections(
    ws: Workspace, caller: Caller, listed: list[Due], unread: list[Source]
) -> list[Section]:
    last = clock.shift(ws.today, _DAYS)
    under: dict[object, list[Due]] = {}
    for each in listed:
        under.setdefault(_item(ws, each), []).append(each)
    lines = [(same[0].day, _line(same)) for same in under.values()] + _reminders(ws, caller, last)
    lines.sort(key=lambda line: line[0])
    coming = [text for day, text in lines if day >= ws.today]
    search = f"memory_search --since today --until {last}"
    if unread:
        files = f"{count(len(unread), 'file')} of {unread[0].date or ws.today} and before"
        coming.insert(0, f"Not yet read for dates: {files}. For all of it: {search}")
    return [
        Section("Overdue", "mem-bridge task list", [t for d, t in lines[::-1] if d < ws.today]),
        Section(f"Due in the next {_DAYS} days", search, coming, is_standing=True),
    ]


def _item(ws: Workspace, due: Due) -> object:
    """A dated heading is one item, however much stands under it. So is a note of paragraphs."""
    entry = due.entry
    if entry.subject and days.told(entry) and not entry.is_open_task and entry.layer.prose:
        return entry.path, entry.subject, entry.when, entry.marks
    named = days.named(entry, ws.today)
    is_heading = bool(named) and all(day.is_heading for day in named)
    return (due.day, entry.path, entry.headings) if is_heading else entry


def _reminders(ws: Workspace, caller: Caller, last: str) -> list[tuple[str, str]]:
    found = []
    for host in (each for each in hosts.readable(ws) if not each.why_unowned):
        with ws.trying("the host's reminders were left out"):
            for job in host.jobs():
                day = f"{job.fires:%Y-%m-%d}" if job.enabled and job.fires else ""
                personal = Entry(Source(ws, "", working.LAYER), 0, 0, job.text)
                if ws.today <= day <= last and walls.allows(caller, personal, walls.BRIEFING):
                    said = clip(f"{job.name}: {job.text}", _CHARS)
                    found.append(
                        (day, f"{days.with_weekday(day)} {job.fires:%H:%M} reminder: {said}")
                    )
    return found


def _line(same: list[Due]) -> str:
    """The place lets the reader check a date that was worked out from words."""
    day, entry, later = min(same, key=lambda each: each.entry.line)
    said = f"{entry.subject} — {entry.shown}" if entry.subject else entry.shown
    if same[1:]:
        said = f"{clip(said, 80) if days.told(entry) else entry.subject} ({len(same)} entries)"
    when = ", ".join(map(days.with_weekday, (day, *later)))
    return f"{when}: {outline.shortened(entry, said, _CHARS)} ({entry.address})"


def undeclared(ws: Workspace, caller: Caller) -> list[str]:
    """List the standing logged notes whose words seem to repeat or end, for a model to declare."""
    deadline = time.monotonic() + _UNDECLARED_SECONDS
    notes: list[Entry] = []
    unread: list[str] = []
    for log in filter(daily.is_diary, daily.sources(ws)):
        if time.monotonic() < deadline:
            notes += [e for e in reversed(markdown.read(ws, log)) if _seems_timed(e, ws.today)]
        elif not unread:
            unread = [f"  The logs of {log.date} and before were not looked at."]
    known = Ledger.load(ws) if notes else Ledger(ws)
    lines = [
        f"  {note.address} ({note.date}) {clip(note.shown, _CHARS)}"
        for note, copies, chain in known.statements(walls.visible(caller, notes))
        if chain is None and not any(timing(each.marks) for each in (note, *copies))
    ]
    more = [f"  {len(lines) - _UNDECLARED} older ones are not shown."] * bool(lines[_UNDECLARED:])
    title = (
        "These notes seem to repeat or end, which is not read from their words. For one that does, "
        "give the flags that apply: auto_log 'THE SAME WORDS' --replaces PATH:LINE "
        f"--due DAY --every {days.STEPS} --until DAY"
    )
    return [title, *lines[:_UNDECLARED], *more, *unread] if lines else []


def _seems_timed(note: Entry, today: str) -> bool:
    if ECHO in note.marks:
        return False
    return days.seems_to_repeat(note) or days.seems_to_end(note, today)


def task_sections(
    ws: Workspace, caller: Caller, known: Ledger, listed: Sequence[Due] = ()
) -> list[Section]:
    """Lay out the open tasks that are not `listed` as due already, this project's list first."""
    places = {each.entry.address for each in listed}
    found = []
    for source in sorted(
        task_lists.every_list(ws, caller.folder), key=lambda each: each.project != caller.project
    ):
        items = walls.visible(caller, task_lists.open_in(ws, [source]), walls.BRIEFING)
        items = [item for item in items if item.address not in places and known.stands(item)]
        pending = [outline.line(ws, caller, item, "") for item in items if item.state == "pending"]
        current = [outline.line(ws, caller, item, "") for item in items if item.state != "pending"]
        if source.layer is working.LAYER:
            found.append(Section("In progress", source.path, current))
            found.append(Section("Pending", source.path, pending))
        else:
            project = clip(label(ws, source.project), 60)
            title = f"Open tasks of {project}" if source.project else "Open tasks"
            found.append(Section(title, source.path, current + pending))
    return found
