"""task add, wait, done, drop and list."""

from __future__ import annotations

from ..agenda import tasks as task_lists
from ..core import walls
from ..core.errors import UsageError
from ..core.text import clip
from ..features import outline, tasks
from ..formats.board import OPEN
from ..layers import projects, working
from .call import Call, Result
from .notes import hinted, note

_STATES = {"add": "In progress", "wait": "Pending", "done": "Done", "drop": "Dropped"}
_CHARS = 4000


def task(call: Call) -> Result:
    action, project = call.words[0], call.option("project")
    if action == "list":
        return _list(call, project)
    if not call.words[1:]:
        raise UsageError(f"TEXT is missing; usage: mem-bridge task {action} TEXT")
    is_open = tasks.STEPS[action][0] in OPEN
    if call.has("replaces") and not is_open:
        raise UsageError("--replaces goes with task add and task wait")
    text, source, is_new, saved = tasks.move(
        call.ws, call.caller, action, note(call, call.note(1)), project
    )
    data = {
        "text": text,
        "state": tasks.STEPS[action][0],
        "path": source.path,
        "logged": saved.entry.address,
    }
    new = ", as a new task" if is_new else ""
    said = f"{_STATES[action]}{new}: {clip(text, 200)} ({source.path})"
    if is_open:
        return hinted(call, Result(said, data), saved)
    return Result(said, data | {"resembles": []})


def _list(call: Call, project: str) -> Result:
    ws, sources = call.ws, tasks.lists(call.ws, call.caller, project)
    sections, data = [], []
    for source in sources:
        items = walls.shown(ws, call.caller, task_lists.open_in(ws, [source]))
        layout = working.LAYOUT if source.layer is working.LAYER else projects.LAYOUT
        for state in OPEN:
            shown = [item for item in items if item.state == state]
            lines = [outline.line(ws, call.caller, item, "") for item in shown]
            sections.append(outline.Section(layout[state].title, source.path, lines))
            data += [item.as_json() | {"state": state} for item in shown]

    title = "Open tasks" if data else "No open tasks."
    folders = []
    for source in [] if project else projects.lists(ws):
        is_listed = any(source.file == each.file for each in sources)
        if not is_listed and walls.visible(call.caller, task_lists.open_in(ws, [source])):
            folders.append(source.path.removesuffix("/" + projects.TASKS))
    if folders:
        title += f"\nFor a project's own list, add --project: {clip(', '.join(folders), 300)}"
    return Result(outline.fit(title, sections, _CHARS), {"tasks": data})
