"""Move a task through CONTEXT.md, or through a project's list, and log the step."""

from __future__ import annotations

from ..core.entry import Entry
from ..core.errors import NoRecord, UsageError
from ..core.text import clip, one_line
from ..core.workspace import Workspace
from ..formats.board import Board
from ..language import folding
from ..layers import daily, projects, working
from .likeness import stems

OPEN = ("in_progress", "pending")
STEPS = {"add": ("in_progress", "added"), "wait": ("pending", "waiting"), "done": ("done", "done")}


def board(ws: Workspace, project: str) -> Board:
    return projects.board(ws, project) if project else working.board(ws)


def move(ws: Workspace, action: str, words: str, project: str) -> tuple[str, bool, Entry]:
    """Return the task's text, whether it is a new one, and its entry in the log."""
    state, label = STEPS[action]
    with ws.writing():
        old = _choose(board(ws, project), action, words)
        text = _bare(old) if old else words
        replaced = []
        # Words that add to a task's own, such as what it waits for, become its new first line.
        if old and action == "wait" and not _stems(words) <= _stems(text):
            text, replaced = words + text[len(_title(old)) :], _echoes(ws, old)

        def change(tasks: Board) -> None:
            listed = [item for item in tasks.items(*OPEN) if old and item.text == old.text]
            if listed and (tasks.state(listed[0]), _bare(listed[0])) == (state, text):
                return
            tasks.remove(listed[:1])
            if action != "done":
                tasks.add(state, f"[ ] {text}" if project else text)
            elif project:
                tasks.add(state, f"[x] {text} ({ws.today})", top=True)

        # The log first: after a crash between the two, a finished task is still on record.
        name = board(ws, project).source.name
        logged = daily.echo(ws, f"Task {label}", f"{name} — {text}" if name else text, replaced)
        if project:
            projects.edit(ws, project, change)
        else:
            working.edit(ws, change)
    return text, old is None, logged


def _choose(tasks: Board, action: str, words: str) -> Entry | None:
    """Find the task that some words mean. `add` and `wait` may also mean a new one."""
    items = tasks.items(*OPEN)
    name = _plain(words)
    exact = [item for item in items if name in (_plain(_title(item)), _plain(_bare(item)))]
    # What follows a colon is what the task waits for, which need not be repeated to resume it.
    headed = [item for item in items if _plain(_title(item).partition(":")[0]) == name]
    if exact or len(headed) == 1:
        return (exact or headed)[0]
    if action == "add":
        return None
    wanted = _stems(words)
    found = [item for item in items if wanted and wanted <= _stems(_bare(item))]
    found = found or [item for item in items if set() < _stems(_title(item)) <= wanted]
    if not found and action == "done":
        found = [
            item
            for item in items
            if wanted and all(any(w.startswith(p) for w in _stems(item.text)) for p in wanted)
        ]
    if found[1:]:
        raise UsageError(
            f"{clip(words, 60)!r} fits several tasks; add words to choose: {_list(found)}"
        )
    if not found and action == "done":
        raise NoRecord(
            f"no open task has the words {clip(words, 60)!r}; open: {_list(items) or 'none'}"
        )
    return found[0] if found else None


def _echoes(ws: Workspace, item: Entry) -> list[Entry]:
    """Find where the log has a task's old wording."""
    logs = daily.sources(ws)
    for day in list(dict.fromkeys(source.date for source in logs))[:90]:
        if found := [
            entry
            for entry in daily.entries(ws, logs, day)
            if entry.gist in (item.identity, item.gist)
        ]:
            return found
    return []


def _bare(item: Entry) -> str:
    return item.text.removeprefix("[ ] ")


def _title(item: Entry) -> str:
    return _bare(item).partition("\n")[0]


def _plain(text: str) -> str:
    return one_line(folding.fold(text)).rstrip(".")


def _stems(text: str) -> set[str]:
    text = folding.spelt_out(text)
    return set(stems(text) or folding.words(text))


def _list(items: list[Entry]) -> str:
    return " | ".join(clip(_title(item), 80) for item in items[:10])
