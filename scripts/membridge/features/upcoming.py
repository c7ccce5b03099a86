"""The briefing's part on what is due: dates in notes, the hosts' reminders, and overdue tasks."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Sequence
from datetime import date

from .. import hosts
from ..agenda import days, spans
from ..agenda import due as agenda
from ..agenda import tasks as task_lists
from ..agenda.due import Due
from ..core import clock, walls
from ..core.entry import Entry
from ..core.source import Source
from ..core.text import clip
from ..core.walls import Caller
from ..core.workspace import Workspace
from ..formats import markdown, windows
from ..layers import daily, working
from ..ledger.standing import Ledger
from . import outline
from .outline import Section

_DAYS = 7
_CHARS = 200
_RUNS = 5
_BOX_DAYS = 30
_BOXES = ("[ ]", "[x]", "[X]")


def due(ws: Workspace, caller: Caller, sources: list[Source], known: Ledger) -> list[Due]:
    """List the notes that are due soon, and the open tasks that are or were.

    This reads every log, and so also puts their corrections in `known`.
    """
    last = clock.shift(ws.today, _DAYS)
    periods = [(ws.today, last)]
    read = _without_reports(ws, [source for source in sources if source.file])
    named = agenda.mentioning(ws, read, periods, known)
    notes = [each.entry for each in named if not each.entry.text.startswith(task_lists.OPENED)]
    standing = [entry for entry, _, chain in known.statements(notes) if chain is None]
    planned = filter(None, (agenda.commitment(entry, periods, ws.today) for entry in standing))
    tasks = list(filter(known.stands, task_lists.open_in(ws, task_lists.lists(sources))))
    added = _days_added(ws, sources, tasks)
    for task in tasks:
        task.date = task.date or added.get(task.gist, "")
    dated = [Due(day, task) for task in tasks if "" < (day := _day_of(ws, task, task.date)) <= last]
    late = [each for each in _unticked(ws, sources) if known.stands(each.entry)]
    found = list({each.entry.identity: each for each in (*late, *planned, *dated)}.values())
    return [each for each in found if walls.allows(caller, each.entry, walls.BRIEFING)]


def _without_reports(ws: Workspace, sources: list[Source]) -> list[Source]:
    """A job writes a file of one name into its folder day after day. That plans nothing."""
    jobs = {
        source: (os.path.dirname(source.path), source.name)
        for source in sources
        if source.layer.prose and "" < source.date <= ws.today and not daily.is_diary(source)
    }
    runs = Counter(jobs.values())
    return [source for source in sources if source not in jobs or runs[jobs[source]] < _RUNS]


def sections(ws: Workspace, caller: Caller, listed: list[Due]) -> list[Section]:
    last = clock.shift(ws.today, _DAYS)
    under: dict[object, list[Due]] = {}
    for each in listed:  # a dated heading is one item, however much stands under it
        key = (each.day, each.entry.path, each.entry.headings) if each.is_heading else each
        under.setdefault(key, []).append(each)
    lines = [(same[0].day, _line(ws, same, last)) for same in under.values()] + _reminders(
        ws, caller, last
    )
    lines.sort(key=lambda line: line[0])
    return [
        Section("Overdue", "mem-bridge task list", [t for d, t in lines[::-1] if d < ws.today]),
        Section(
            f"Due in the next {_DAYS} days",
            f"memory_search --since today --until {last}",
            [text for day, text in lines if day >= ws.today],
            is_standing=True,
        ),
    ]


def _unticked(ws: Workspace, sources: list[Source]) -> list[Due]:
    """List the open checkboxes of recent logs whose day has passed. A box's last copy counts."""
    first = clock.shift(ws.today, -_BOX_DAYS)
    boxes: dict[str, Entry] = {}
    for source in (each for each in sources if each.layer.log and each.date >= first):
        data = windows.searchable(ws, source)
        if b"- [" in data or b"* [" in data:
            for entry in reversed(markdown.read(ws, source)):
                if entry.text.startswith(_BOXES):
                    boxes.setdefault(entry.gist, entry)
    unticked = (box for box in boxes.values() if box.text[1] == " ")
    dated = (Due(_day_of(ws, box, clock.shift(box.date, 1)), box) for box in unticked)
    return [each for each in dated if "" < each.day < ws.today]


def _days_added(ws: Workspace, sources: list[Source], tasks: list[Entry]) -> dict[str, str]:
    """A task has no date, but its echo says when its "Friday" was written. Map gists to days."""
    wanted = {task.gist for task in tasks if days.may_name_a_day(task)}
    found: dict[str, str] = {}
    for source in (each for each in sources if each.layer.log):
        if len(found) == len(wanted) or clock.days_between(source.date, ws.today) > 92:
            break
        if "Task " in (text := ws.read(source.file)):
            entries = markdown.parse(source, text)
            echoes = (e for e in entries if e.text.startswith(task_lists.OPENED))
            found = {e.gist: e.date for e in echoes if e.gist in wanted} | found
    return found


def _day_of(ws: Workspace, task: Entry, first: str) -> str:
    """Return the last day that a task names. One before `first` counts only as a deadline."""
    named = days.named(task, ws.today)
    lasts = [each.last for each in named if each.last >= first or days.is_led_by(each, "deadlines")]
    return max(lasts, default="")


def _reminders(ws: Workspace, caller: Caller, last: str) -> list[tuple[str, str]]:
    found = []
    for host in (each for each in hosts.readable(ws) if not each.why_unowned):
        with ws.trying("the host's reminders were left out"):
            for job in host.jobs():
                day = f"{job.fires:%Y-%m-%d}" if job.enabled and job.fires else ""
                personal = Entry(Source(ws, "", working.LAYER), 0, 0, job.text)
                if ws.today <= day <= last and walls.allows(caller, personal, walls.BRIEFING):
                    said = clip(f"{job.name}: {job.text}", _CHARS)
                    found.append((day, f"{_name(day)} {job.fires:%H:%M} reminder: {said}"))
    return found


def _line(ws: Workspace, same: list[Due], last: str) -> str:
    """The place lets the reader check a date that was worked out from words."""
    day, entry, _ = min(same, key=lambda each: each.entry.line)
    said = f"{entry.subject} — {entry.shown}" if entry.subject else entry.shown
    if same[1:]:
        said = f"{entry.subject or clip(entry.shown, 80)} ({len(same)} entries)"
    when = ", ".join(map(_name, spans.repeated(entry, [(day, last)], ws.today) or [day]))
    return f"{when}: {clip(said, _CHARS)} ({entry.address})"


def _name(day: str) -> str:
    return f"{date.fromisoformat(day):%a} {day}"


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
            title = f"Open tasks of {clip(source.project, 60)}" if source.project else "Open tasks"
            found.append(Section(title, source.path, current + pending))
    return found
