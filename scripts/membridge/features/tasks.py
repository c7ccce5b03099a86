"""Move a task through its list, and log the step."""

from __future__ import annotations

import os
from collections.abc import Iterator

from ..agenda import days
from ..core import files, walls
from ..core.entry import (
    DUE,
    EVERY,
    Entry,
    Source,
    carried,
    mark_name,
    place_marks,
    retimed,
    timing,
    untimed,
)
from ..core.errors import NoRecord, UsageError
from ..core.text import clip, one_line
from ..core.walls import Caller
from ..core.workspace import Workspace
from ..formats import markdown
from ..formats.edit_markdown import OPEN, UNTICKED, Board, Checklist
from ..hosts import projects
from ..hosts.caller import check_reach
from ..language import folding
from ..language.words import stems
from ..memory import boards, daily
from ..memory.boards import CLOSED, FOLDER_TASKS, OPENED, TASK, WORKING, is_step
from . import notes
from .notes import Note, Saved

_DAYS_READ = 90
# An action's state, and its word in the log.
STEPS = {
    "add": ("in_progress", "added"),
    "wait": ("pending", "waiting"),
    "done": ("done", "done"),
    "drop": ("dropped", "dropped"),
}


def lists(ws: Workspace, caller: Caller, folder: str) -> list[Source]:
    """Return the lists that a command works on."""
    if folder:
        source = boards.folder_list(ws, folder)
        check_reach(ws, caller, source.file.removesuffix("/" + FOLDER_TASKS))
        return [source]
    found = [*boards.task_lists(boards.working_sources(ws)), *boards.checklists(ws)]
    if caller.folder and os.path.exists(f"{caller.folder}/{FOLDER_TASKS}"):
        found.append(boards.folder_list(ws, caller.folder))
    return found


def move(
    ws: Workspace, caller: Caller, action: str, note: Note, folder: str, is_private: bool
) -> tuple[str, Source, bool, Saved]:
    """Return the task's text, its list, whether it is a new one, and its entry in the log."""
    named, (state, label) = list(note.replaces), STEPS[action]
    logs = daily.sources(ws) if state in OPEN else []

    def is_here(item: Entry) -> bool:
        return item.place == note.place or (caller.is_in(note.place) and caller.is_in(item.place))

    def is_named(item: Entry) -> bool:
        """A write opens no wall, but whoever gives a task's place and all its words knows it."""
        return item.place == note.place and _plain(_bare(item)) == _plain(note.text)

    with ws.writing():
        sources = lists(ws, caller, folder)
        if folder and (repo := projects.locate(ws, sources[0].file.removesuffix(FOLDER_TASKS))):
            projects.claim(ws, repo)  # until then it has only a name, which another may share
            sources = lists(ws, caller, folder)
        home = sources[0] if folder else boards.place_list(ws, note.place)
        files.read_text(home.file)  # a list that cannot be read is not an empty one
        listed = boards.open_in(ws, sources)
        items = walls.visible(caller, listed)
        items += [item for item in listed if is_named(item) and walls.is_counted(caller, item)]
        if action == "add" or is_private:  # another place's task of the same name is another task
            items = [
                item for item in items if is_here(item) or (item.layer is TASK and not is_private)
            ]
        old = _choose(items, action, note.text)
        source = next((each for each in sources if old and each.path == old.path), home)
        text = _reworded(old, action, note.text) if old else note.text
        if old and text != _bare(old):
            # The log's latest steps with the old wording are outdated too.
            steps = ([e for e in day if is_step(e, old)] for day in _recent_days(ws, logs))
            named += next(filter(None, steps), [])
        marks = _marks(source, old, note)
        if old and source.layer is WORKING and state in OPEN:
            source = _rehoused(ws, source, old)
        coming = []
        if old and action == "done" and (coming := days.next_round(old, ws.today)):
            state = old.state
            ws.notice(f"the task is open again, for {coming[0][:10]}; task drop ends it")
        elif any(mark.startswith(EVERY) for mark in note.marks):  # no earlier day was missed
            coming = days.round_from(Entry(source, 0, 0, text, marks=marks), ws.today)
        marks = tuple(DUE + ",".join(coming) if coming and m.startswith(DUE) else m for m in marks)
        logged = notes.step(ws, caller, source, old, (state, label), Note(text, marks, named))
    return text, source, old is None, logged


def reopen(ws: Workspace, caller: Caller, step: Entry) -> None:
    """Put back the task that a step of the log closed. It logs nothing, and is safe to repeat."""
    if not step.text.startswith(CLOSED):
        return
    text = step.text.partition(": ")[2]
    source = boards.place_list(ws, step.place)
    for each in boards.every_list(ws, caller.folder):
        if any(item.state and is_step(step, item) for item in markdown.read(ws, each)) or (
            each.project and each.project == step.project and text.startswith(each.name + " — ")
        ):
            source = each
    if source.layer is not WORKING:
        text = UNTICKED + text.removeprefix(source.name + " — ")
    marks = carried(step.marks) + place_marks("" if boards.step_marks(source) else step.place)
    repeats = any(mark.startswith(EVERY) for mark in marks)

    def change(board: Board) -> None:
        listed = [item for item in board.entries() if item.state and is_step(step, item)]
        if task := next((item for item in listed if item.is_open_task), None):
            if repeats and timing(task.marks) != timing(marks):  # it had moved on to its next day
                board.remove([task])
                board.add(task.state, task.text, untimed(task.marks) + timing(marks))
        elif isinstance(board, Checklist) and listed:
            board.tick(listed[0], "[ ]")
        else:
            board.remove(listed[:1])
            board.add("in_progress", text, marks)

    boards.edit(ws, source, change)


def settled(ws: Workspace, source: Source, text: str, versions: list[str]) -> str:
    """Where joined versions of a list disagree on a task, go by its last step in the log."""
    layout = boards.board(source, "").layout
    sides = (Board(source, layout, version).items(*OPEN) for version in versions)
    agreed = set.intersection(*({(item.state, item.identity) for item in side} for side in sides))
    labels = {f"Task {label}": state for state, label in STEPS.values()}
    recent = (entry for day in _recent_days(ws, daily.sources(ws)) for entry in reversed(day))
    steps = [entry for entry in recent if entry.text.startswith(OPENED + CLOSED)]
    joined = Board(source, layout, boards.stamped_once(text) if source.layer is WORKING else text)
    items = joined.items(*OPEN)
    present = {(item.state, item.identity) for item in items}
    seen, stale = set(), []
    for item in items:
        task = item.identity
        last = next((step for step in steps if is_step(step, item)), None)
        now = labels[last.text.partition(":")[0]] if last else item.state
        has_moved = now != item.state and (now not in OPEN or (now, task) in present)
        if (item.state, task) not in agreed and (has_moved or task in seen):
            stale.append(item)
        else:
            seen.add(task)
    joined.remove(stale)
    return joined.text


def _rehoused(ws: Workspace, source: Source, task: Entry) -> Source:
    """Earlier releases kept a project's tasks in CONTEXT.md. One that changes moves out."""
    if not task.project or source.project:
        return source
    home = boards.place_list(ws, task.place)

    def listed(board: Board) -> list[Entry]:
        return [item for item in board.items(*OPEN) if item.identity == task.identity]

    if not listed(boards.board(home, ws.read(home.file))):
        boards.edit(ws, home, lambda new: new.add(task.state, task.text, task.marks))
    boards.edit(ws, source, lambda old: old.remove(listed(old)))
    return home


def _marks(source: Source, old: Entry | None, note: Note) -> tuple[str, ...]:
    """A task stays in the place where it began, and keeps its other marks unless given new."""
    marks = carried(note.marks) if old or boards.step_marks(source) else note.marks
    if old:  # a line that a person added to a place's list has no mark
        place = place_marks(old.place if source.layer is WORKING else "")
        marks = untimed(old.marks) + place + retimed(old.marks, marks)
    return tuple({mark_name(mark): mark for mark in marks}.values())


def _reworded(old: Entry, action: str, words: str) -> str:
    """What a task waits for joins its first line, and leaves it when the wait is over."""
    rest = _bare(old)[len(_title(old)) :]
    if action == "wait" and not _stems(words) <= _stems(_bare(old)):
        return words + rest
    name = _title(old).partition(":")[0]
    is_resumed = action == "add" and old.state == "pending" and _plain(name) == _plain(words)
    return name + rest if is_resumed else _bare(old)


def _choose(items: list[Entry], action: str, words: str) -> Entry | None:
    """Find the task that some words mean. `add` and `wait` may also mean a new one."""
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
    asked = repr(clip(words, 60))
    if found[1:]:
        raise UsageError(f"{asked} fits several tasks; add words to choose: {_titles(found)}")
    if not found and action != "wait":
        raise NoRecord(f"no open task has the words {asked}; open: {_titles(items) or 'none'}")
    return found[0] if found else None


def _recent_days(ws: Workspace, logs: list[Source]) -> Iterator[list[Entry]]:
    for day in list(dict.fromkeys(source.date for source in logs))[:_DAYS_READ]:
        yield daily.entries(ws, logs, day)


def _bare(item: Entry) -> str:
    return item.text.removeprefix(UNTICKED)


def _title(item: Entry) -> str:
    return _bare(item).partition("\n")[0]


def _plain(text: str) -> str:
    return one_line(folding.fold(text)).rstrip(".")


def _stems(text: str) -> set[str]:
    text = folding.spelt_out(text)
    return set(stems(text) or folding.words(text))


def _titles(items: list[Entry]) -> str:
    return " | ".join(clip(_title(item), 80) for item in items[:10])
