"""Move a task through CONTEXT.md, or through a project's list, and log the step."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from ..core.entry import Entry
from ..core.errors import NoRecord, UsageError
from ..core.source import Source
from ..core.text import clip, one_line
from ..core.workspace import Workspace
from ..formats.board import Board, Layout
from ..language import folding
from ..language.words import stems
from ..layers import daily, projects, working
from . import notes
from .notes import Note, Saved

_DAYS_READ = 90
OPEN = ("in_progress", "pending")
# An action's state, and its word in the log.
STEPS = {
    "add": ("in_progress", "added"),
    "wait": ("pending", "waiting"),
    "done": ("done", "done"),
    "drop": ("dropped", "dropped"),
}


def board(ws: Workspace, project: str) -> Board:
    return projects.board(ws, project) if project else working.board(ws)


def move(
    ws: Workspace, action: str, note: Note, project: str, old: Entry | None = None
) -> tuple[str, bool, Saved]:
    """Return the task's text, whether it is a new one, and its entry in the log."""
    state, label = STEPS[action]
    named = notes.targets(ws, note)
    logs = daily.sources(ws) if state in OPEN else []
    with ws.writing():
        tasks = board(ws, project)
        old = old or _choose(tasks, action, note.text, ws.project)
        was = tasks.state(old) if old else state
        text = _reworded(old, was, action, note.text) if old else note.text
        replaced = _echoes(ws, logs, old) if old and text != _bare(old) else []
        marks = _marks(old, note)

        # A closed task is ticked off, then logged, then removed. Wherever that is cut short, it is
        # on record, and the log never says done of a task that is still open.
        is_archived = bool(project) and action == "done"
        ticked = f"[x] {text} ({ws.today if is_archived else label})"

        def change(tasks: Board) -> None:
            same = (item for item in tasks.items(*OPEN) if old and item.text == old.text)
            listed = [item for item in same if old and item.project == old.project][:1]
            if [(tasks.state(e), _bare(e), e.marks) for e in listed] == [(state, text, marks)]:
                return
            tasks.remove(listed)
            if state in OPEN:
                tasks.add(state, f"[ ] {text}" if project else text, marks)
            else:
                tasks.add("done" if is_archived else was, ticked, marks, top=True)

        def clear(tasks: Board) -> None:
            tasks.remove([item for item in tasks.entries() if item.text == ticked][:1])

        _edit(ws, project, change)
        said = f"{tasks.source.name} — {text}" if tasks.source.name else text
        logged = notes.echo(ws, f"Task {label}", said, marks, named + replaced)
        if not (state in OPEN or is_archived):
            with ws.trying("saved, but still listed as ticked off"):
                _edit(ws, project, clear)
    return text, old is None, logged


def drop_replaced(ws: Workspace, replaced: list[Entry]) -> None:
    """Take the tasks that a note replaces off their lists, with a step in the log."""
    identities = {entry.identity for entry in replaced}
    folders = [source.file.removesuffix("/" + projects.TASKS) for source in projects.lists(ws)]
    for project in ("", *folders):
        for item in board(ws, project).items(*OPEN):
            if item.identity in identities:
                move(ws, "drop", Note(_bare(item), (), []), project, item)


def settled(ws: Workspace, source: Source, layout: Layout, text: str, versions: list[str]) -> str:
    """Where joined versions of a list disagree on a task, go by its last step in the log."""
    boards = [Board(source, layout, version) for version in versions]
    listed = [{(each.state(item), item.identity) for item in each.items(*OPEN)} for each in boards]
    agreed = set.intersection(*listed)
    labels = {f"Task {label}": state for state, label in STEPS.values()}
    last: dict[str, str] = {}
    for entry in (entry for day in _recent_days(ws, daily.sources(ws)) for entry in reversed(day)):
        if state := labels.get(entry.text.partition(":")[0]):
            last.setdefault(entry.identity, state)
    joined = Board(source, layout, text)
    items = {item: (joined.state(item), item.identity) for item in joined.items(*OPEN)}
    present, seen, stale = set(items.values()), set(), []
    for item, (state, task) in items.items():
        now = last.get(task, state)
        has_moved = now != state and (now not in OPEN or (now, task) in present)
        if (state, task) not in agreed and (has_moved or task in seen):
            stale.append(item)
        else:
            seen.add(task)
    joined.remove(stale)
    return joined.text


def _edit(ws: Workspace, project: str, change: Callable[[Board], None]) -> None:
    if project:
        projects.edit(ws, project, change)
    else:
        working.edit(ws, change)


def _marks(old: Entry | None, note: Note) -> tuple[str, ...]:
    """A task stays in the project where it began, and keeps its other words unless given new."""
    marks = old.marks + tuple(m for m in note.marks if m.startswith("also:")) if old else note.marks
    return tuple({mark.partition(":")[0]: mark for mark in marks}.values())


def _reworded(old: Entry, state: str, action: str, words: str) -> str:
    """What a task waits for joins its first line, and leaves it when the wait is over."""
    rest = _bare(old)[len(_title(old)) :]
    if action == "wait" and not _stems(words) <= _stems(_bare(old)):
        return words + rest
    name = _title(old).partition(":")[0]
    is_resumed = action == "add" and state == "pending" and _plain(name) == _plain(words)
    return name + rest if is_resumed else _bare(old)


def _choose(tasks: Board, action: str, words: str, project: str) -> Entry | None:
    """Find the task that some words mean. `add` and `wait` may also mean a new one."""
    items = [item for item in tasks.items(*OPEN) if not item.is_elsewhere(project)]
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
    if not found and action != "wait":
        found = [
            item
            for item in items
            if wanted and all(any(w.startswith(p) for w in _stems(item.text)) for p in wanted)
        ]
    said = {item: _plain(_bare(item)) for item in found}
    opening = [item for item in found if said[item].startswith(name)]
    found = opening or [item for item in found if name in said[item]] or found
    if found[1:]:
        raise UsageError(
            f"{clip(words, 60)!r} fits several tasks; add words to choose: {_list(found)}"
        )
    if not found and action != "wait":
        raise NoRecord(
            f"no open task has the words {clip(words, 60)!r}; open: {_list(items) or 'none'}"
        )
    return found[0] if found else None


def _echoes(ws: Workspace, logs: list[Source], item: Entry) -> list[Entry]:
    """Find where the log has a task's old wording."""
    for day in _recent_days(ws, logs):
        if found := [entry for entry in day if entry.identity in (item.identity, item.gist)]:
            return found
    return []


def _recent_days(ws: Workspace, logs: list[Source]) -> Iterator[list[Entry]]:
    for day in list(dict.fromkeys(source.date for source in logs))[:_DAYS_READ]:
        yield daily.entries(ws, logs, day)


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
