"""The briefing's part on what is due: dates in notes, the hosts' reminders, and overdue tasks."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date

from .. import hosts
from ..agenda import days
from ..agenda import tasks as task_lists
from ..agenda.days import Due
from ..core import clock, walls
from ..core.entry import Entry
from ..core.source import Source
from ..core.text import clip
from ..core.workspace import Workspace
from ..formats import markdown, windows
from ..language import folding, words
from ..layers import working
from ..ledger.standing import Ledger
from . import outline
from .outline import Section

_DAYS = 7
_CHARS = 200
_BOX_DAYS = 30
_BOXES = ("[ ]", "[x]", "[X]")


def due(ws: Workspace, sources: list[Source], known: Ledger) -> list[Due]:
    """List the notes that are due soon, and the open tasks that are or were.

    This reads every log, and so also puts their corrections in `known`.
    """
    last = clock.shift(ws.today, _DAYS)
    found = days.due(ws, [s for s in sources if s.file], [(ws.today, last)], known)
    on = {entry: day for day, entry in found[::-1] if _is_plan(ws, entry, day)}
    notes = [Due(on[e], e) for e, _, chain in known.statements(list(on)[::-1]) if chain is None]
    tasks = list(filter(known.stands, task_lists.open_in(ws, task_lists.lists(sources))))
    added = _days_added(ws, sources, tasks)
    for task in tasks:
        task.date = task.date or added.get(task.gist, "")
    dated = [Due(day, task) for task in tasks if "" < (day := _day_of(ws, task, task.date)) <= last]
    late = [each for each in _unticked(ws, sources) if known.stands(each.entry)]
    found = list({each.entry.identity: each for each in (*late, *notes, *dated)}.values())
    return [each for each in found if walls.allows(ws, each.entry, walls.BRIEFING, due=each.day)]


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
                personal = Entry(Source(ws, "", working.LAYER), 0, 0, job.text)
                if ws.today <= day <= last and walls.allows(ws, personal, walls.BRIEFING, due=day):
                    said = clip(f"{job.name}: {job.text}", _CHARS)
                    found.append((day, f"{_name(day)} {job.fires:%H:%M} reminder: {said}"))
    return found


def _line(day: str, entry: Entry) -> str:
    """The place lets the reader check a date that was worked out from words."""
    said = f"{entry.subject} — {entry.shown}" if entry.subject else entry.shown
    return f"{_name(day)}: {clip(said, _CHARS)} ({entry.place})"


def _name(day: str) -> str:
    return f"{date.fromisoformat(day):%a} {day}"


def task_sections(ws: Workspace, known: Ledger, listed: Sequence[Due] = ()) -> list[Section]:
    """Lay out the open tasks that are not `listed` as due already, this project's list first."""
    places = {each.entry.place for each in listed}
    found = []
    for source in sorted(task_lists.every_list(ws), key=lambda each: each.project != ws.project):
        items = walls.visible(ws, task_lists.open_in(ws, [source]), walls.BRIEFING)
        items = [item for item in items if item.place not in places and known.stands(item)]
        pending = [outline.line(ws, item, "") for item in items if item.state == "pending"]
        current = [outline.line(ws, item, "") for item in items if item.state != "pending"]
        if source.layer is working.LAYER:
            found.append(Section("In progress", source.path, current))
            found.append(Section("Pending", source.path, pending))
        else:
            title = f"Open tasks of {clip(source.project, 60)}" if source.project else "Open tasks"
            found.append(Section(title, source.path, current + pending))
    return found
