"""task add, wait, done, drop and list."""

from __future__ import annotations

from ..core.errors import UsageError
from ..core.text import clip
from ..features import outline, tasks
from ..layers import projects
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
    is_open = tasks.STEPS[action][0] in tasks.OPEN
    if call.has("replaces") and not is_open:
        raise UsageError("--replaces goes with task add and task wait")
    text, is_new, saved = tasks.move(call.ws, action, note(call, call.note(1)), project)
    path = tasks.board(call.ws, project).source.path
    data = {
        "text": text,
        "state": tasks.STEPS[action][0],
        "path": path,
        "logged": saved.entry.place,
    }
    said = f"{_STATES[action]}{', as a new task' * is_new}: {clip(text, 200)} ({path})"
    return (
        hinted(call, Result(said, data), saved)
        if is_open
        else Result(said, data | {"resembles": []})
    )


def _list(call: Call, project: str) -> Result:
    board = tasks.board(call.ws, project)
    by_state = {state: board.items(state) for state in tasks.OPEN}
    sections = [
        outline.Section(
            board.layout[state].title, board.source.path, [clip(i.text, 300) for i in items]
        )
        for state, items in by_state.items()
    ]
    data = [
        item.as_json() | {"state": state} for state, items in by_state.items() for item in items
    ]
    title = "Open tasks" if data else "No open tasks."
    lists = [] if project else [source.path for source in projects.lists(call.ws)]
    if lists:
        folders = ", ".join(path.removesuffix("/" + projects.TASKS) for path in lists)
        title += f"\nFor a project's own list, add --project: {clip(folders, 300)}"
    return Result(outline.fit(title, sections, _CHARS), {"tasks": data})
