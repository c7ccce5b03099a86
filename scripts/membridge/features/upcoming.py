"""The briefing's part on what is due: dates in notes, the hosts' reminders, and overdue tasks."""

from __future__ import annotations

import os
from datetime import date

from .. import hosts
from ..agenda import days
from ..agenda.days import Due
from ..core import clock
from ..core.entry import Entry
from ..core.source import Source
from ..core.text import clip
from ..core.workspace import Workspace
from ..formats import markdown, windows
from ..language import folding, words
from ..layers import projects, working
from ..ledger.standing import Ledger
from ..search import settle
from ..search.results import Hit
from . import outline
from .outline import Section

_DAYS = 7
OPEN = days.OPEN
_CHARS = 200
_BOX_DAYS = 30
_BOXES = ("[ ]", "[x]", "[X]")


def due(ws: Workspace, sources: list[Source], known: Ledger) -> list[Due]:
    """List the notes that are due soon, and the open tasks that are or were.

    This reads every log, and so also puts their corrections in `known`.
    """
    last = clock.shift(ws.today, _DAYS)
    found = days.due(ws, [s for s in sources if s.file], [(ws.today, last)], known)
    hits = settle.collapse([Hit(e, 1, {}, {}, due=day) for day, e in found if _is_plan(ws, e, day)])
    notes = [Due(h.due, h.entry) for h in hits if known.chain([h.entry, *h.copies]) is None]
    tasks = list(filter(known.stands, days.open_tasks(ws)))
    added = _days_added(ws, sources, tasks)
    for task in tasks:
        task.date = task.date or added.get(task.gist, "")
    dated = [Due(day, task) for task in tasks if "" < (day := _day_of(ws, task, task.date)) <= last]
    late = [each for each in _unticked(ws, sources) if known.stands(each.entry)]
    return list({each.entry.identity: each for each in (*late, *notes, *dated)}.values())


def sections(ws: Workspace, listed: list[Due]) -> list[Section]:
    last = clock.shift(ws.today, _DAYS)
    lines = [(day, _line(day, entry)) for day, entry in listed] + _reminders(ws, last)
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


def _is_plan(ws: Workspace, entry: Entry, day: str) -> bool:
    """What was noted on the day itself is shown with that day's notes, and is mostly over."""
    is_noted_then = entry.date == day and (day == ws.today or bool(entry.time))
    is_same_day = is_noted_then and (entry.layer.log or entry.layer is working.LAYER)
    return not is_same_day and not entry.text.startswith(days.TASK_ECHOES)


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
            echoes = (e for e in entries if e.text.startswith(days.TASK_ECHOES))
            found = {e.gist: e.date for e in echoes if e.gist in wanted} | found
    return found


def _day_of(ws: Workspace, task: Entry, first: str) -> str:
    """Return the last day that a task names. One before `first` counts only as a deadline."""
    named = days.named(task, ws.today)
    lasts = [each.last for each in named if each.last >= first or _is_deadline(task, each.written)]
    return max(lasts, default="")


def _is_deadline(task: Entry, written: str) -> bool:
    """Tell "pay by 3 May" from "write up the outage of 3 May"."""
    languages = words.possible(folding.fold(task.text))
    cues, stop = words.field(languages, "deadlines"), words.field(languages, "stop")
    before = reversed(folding.words(task.text.partition(written)[0]))
    return next((word for word in before if word in cues or word not in stop), "") in cues


def _reminders(ws: Workspace, last: str) -> list[tuple[str, str]]:
    found = []
    for host in (each for each in hosts.readable(ws) if not each.why_unowned):
        with ws.trying("the host's reminders were left out"):
            for job in host.jobs():
                day = f"{job.fires:%Y-%m-%d}" if job.enabled and job.fires else ""
                if ws.today <= day <= last:
                    said = clip(f"{job.name}: {job.text}", _CHARS)
                    found.append((day, f"{_name(day)} {job.fires:%H:%M} reminder: {said}"))
    return found


def _line(day: str, entry: Entry) -> str:
    """The place lets the reader check a date that was worked out from words."""
    said = f"{entry.subject} — {entry.shown}" if entry.subject else entry.shown
    return f"{_name(day)}: {clip(said, _CHARS)} ({entry.place})"


def _name(day: str) -> str:
    return f"{date.fromisoformat(day):%a} {day}"


def task_sections(ws: Workspace, known: Ledger) -> list[Section]:
    board = working.board(ws)
    return [
        _tasks(ws, "In progress", board.source, board.items("in_progress"), known),
        _tasks(ws, "Pending", board.source, board.items("pending"), known),
        *_projects(ws, known),
    ]


def _tasks(ws: Workspace, title: str, source: Source, items: list[Entry], known: Ledger) -> Section:
    standing = sorted(filter(known.stands, items), key=lambda e: e.is_elsewhere(ws.project))
    return Section(title, source.path, [outline.line(ws, entry, "") for entry in standing])


def _projects(ws: Workspace, known: Ledger) -> list[Section]:
    """The current project's list comes first, whether or not it is registered."""
    folders = [ws.project_folder, *map(ws.path, ws.settings["projects"])]
    folders += [source.file.removesuffix("/" + projects.TASKS) for source in projects.lists(ws)]
    found = []
    for folder in dict.fromkeys(filter(None, folders)):
        if os.path.exists(f"{folder}/{projects.TASKS}"):
            with ws.trying("a project's tasks were left out"):
                board = projects.board(ws, folder)
                title = f"Open tasks of {clip(os.path.basename(folder), 60)}"
                items = [item for state in OPEN for item in board.items(state)]
                found.append(_tasks(ws, title, board.source, items, known))
    return found
