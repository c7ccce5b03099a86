"""The lists of tasks: CONTEXT.md, each place's own, and those that people keep by hand."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Sequence
from functools import partial

from ..core import Json, clock, files, workspace
from ..core.entry import LISTED, PRIVATE, Entry, Layer, Source, file_of, place_named
from ..core.errors import UnreadableFile, UsageError
from ..core.workspace import Workspace
from ..formats import edit_json, markdown
from ..formats.edit_markdown import Board, Checklist, Column
from ..hosts.projects import name_of, plain_name
from . import daily, prose

WORKING = Layer("working", tasks=True)
# Items age out of these sections, so "Decisions needed" must not pass for one.
_ALONE = r"(?= ?\(|\W*$)"
_WORKING_LAYOUT = {
    "in_progress": Column("🔴 In Progress", "in.progress"),
    "pending": Column("🟡 Pending", "pending|waiting|blocked"),
    "decisions": Column("📌 Recent Decisions", "(?:recent )?decisions" + _ALONE),
    "discussions": Column("💬 Today's Discussions", "(?:today.?s )?discussions?" + _ALONE),
}
PLACE_TASKS = "memory/project-tasks"
DECISION_DAYS = 14
DECISION_COUNT = 10
_UPDATED = (
    r"(?m)^([\W_]{0,6}(?i:last.updated)[*_]{0,2}:[*_\s]{0,4})"
    r"(never|\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d(?::\d\d)?(?: ?[A-Z]{1,5}\b)?)?)"
)

TASK = Layer("task", tasks=True)
FOLDER_TASKS = ".claude/tasks.md"
_TASK_LAYOUT = {
    "in_progress": Column("Current", "current|in.progress|active"),
    "pending": Column("Backlog", "backlog|pending|waiting|blocked|someday"),
    "done": Column("Completed", "(?:recently )?completed|done"),
}
LIST_NAMES = ("tasks.md", "todo.md", "todos.md")
_NOT_PROJECTS = {"memory", "memory-transcripts", "skills", "node_modules", files.SECRETS}

# How the log's echo of each step begins.
OPENED, CLOSED = ("Task added: ", "Task waiting: "), ("Task done: ", "Task dropped: ")


def working_sources(ws: Workspace) -> list[Source]:
    own = ("CONTEXT.md", "CURRENT.md")
    found = workspace.with_twins(ws.path("memory"), *own) + workspace.with_twins(ws.root, *own)
    listed = [_place_source(ws, name) for name in ws.names(PLACE_TASKS, ".md")]
    return [Source(ws, path, WORKING, _entries) for path in found] + listed


def place_list(ws: Workspace, place: str) -> Source:
    """Return the file that a place's new tasks go to."""
    return _place_source(ws, file_of("", place)) if place else working_file(ws, "CONTEXT.md")


def working_file(ws: Workspace, name: str) -> Source:
    """Return the file that people keep, in memory/ or the root, or else the one to create."""
    kept = (source for source in working_sources(ws) if source.path.endswith(name))
    return next(kept, Source(ws, ws.path("memory/" + name), WORKING, _entries))


def board(source: Source, text: str) -> Board:
    if source.layer is WORKING:
        return Board(source, _WORKING_LAYOUT, text)
    kind = Board if os.path.dirname(source.file).endswith("/.claude") else Checklist
    return kind(source, _TASK_LAYOUT, text)


def listed_decisions(ws: Workspace) -> list[Entry]:
    source = place_list(ws, PRIVATE)
    return board(source, ws.read(source.file)).items("decisions")


def edit(ws: Workspace, source: Source, change: Callable[[Board], object]) -> None:
    """Change a list. One in a project's folder is also registered for search."""
    empty = "# Tasks\n"
    if source.layer is TASK:
        empty += "".join(f"\n## {title}\n" for title, _ in _TASK_LAYOUT.values())
    elif not source.path.startswith(PLACE_TASKS):
        empty = workspace.template("CONTEXT.md")

    def changed(text: str) -> str:
        tasks = board(source, text or empty)
        _age_out_discussions(ws, tasks)  # first, because the new stamp would redate them
        change(tasks)
        if tasks.text == text or source.layer is TASK:
            return tasks.text
        return re.sub(_UPDATED, lambda old: f"{old[1]}{ws.today} {ws.time}", tasks.text, count=1)

    with ws.writing():
        folder = source.file.removesuffix("/" + FOLDER_TASKS)
        if folder != source.file and folder not in map(ws.path, ws.settings["projects"]):
            edit_json.update(ws.path(workspace.SETTINGS), {}, partial(_register, ws, folder))
        files.rewrite(source.file, changed)


def tidy_context(ws: Workspace, gone: Sequence[Entry] = (), new: Entry | None = None) -> None:
    """Create CONTEXT.md if need be, drop or list decisions, and move what is old to the log."""

    def change(context: Board) -> None:
        context.remove(_copies(context.items("decisions"), gone))
        if new:
            context.add("decisions", f"{new.date}: {new.text}", top=True)
        # One without a date has no known age, so it stays until someone removes it.
        dated = [item for item in context.items("decisions") if item.date]
        dated.sort(key=lambda item: item.date, reverse=True)
        cutoff = clock.shift(ws.today, -DECISION_DAYS)
        old = [item for n, item in enumerate(dated) if n >= DECISION_COUNT or item.date < cutoff]
        daily.adopt(ws, old)
        context.remove(old)

    edit(ws, place_list(ws, PRIVATE), change)


def add_decision(ws: Workspace, decision: Entry) -> None:
    """List a private decision as recent, once."""
    if not decision.place:
        tidy_context(ws, [decision], decision)


def drop_decisions(ws: Workspace, replaced: list[Entry]) -> None:
    """Stop listing decisions whose records were replaced."""
    records = [entry for entry in replaced if entry.layer is not WORKING]
    if _copies(listed_decisions(ws), records):
        tidy_context(ws, records)


def stamped_once(text: str) -> str:
    """Keep the latest of the last-updated lines that joining two versions leaves side by side."""

    def latest(pair: re.Match[str]) -> str:
        lines = pair[1], pair[4]
        return lines[pair[6].removeprefix("never") > pair[3].removeprefix("never")]

    line = f"({_UPDATED.removeprefix('(?m)')}.*\n)"
    return re.sub(rf"(?m){line}\s*{line}", latest, text, count=1)


def task_sources(ws: Workspace, own: str = "") -> list[Source]:
    """`own` is the folder of the caller's project, which may be anywhere."""
    near = _subfolders(ws.root)
    folders = [ws.root, *near, *(sub for folder in near for sub in _subfolders(folder))]
    folders += [*map(ws.path, ws.settings["projects"]), own or ws.root]
    found = checklists(ws)
    for folder in dict.fromkeys(folders):
        if os.path.isdir(f"{folder}/.claude"):
            for path in workspace.with_twins(*os.path.split(f"{folder}/{FOLDER_TASKS}")):
                found.append(_folder_source(ws, folder, path))
        if os.path.lexists(idea := folder + "/IDEA.md"):
            found.append(_folder_source(ws, folder, idea, prose.TOPIC))
    return found


def checklists(ws: Workspace) -> list[Source]:
    """Return the task files that people keep by hand, in the root or in memory/."""
    found = []
    for folder in ("", "memory"):
        for name in sorted(ws.names(folder, ".md")):
            if name.lower() in LIST_NAMES:
                path = ws.path(os.path.join(folder, name))
                found.append(Source(ws, path, TASK, _entries, name=name[:-3]))
    return found


def folder_list(ws: Workspace, project: str) -> Source:
    """Return a folder's task list. A relative path counts from here, or else from the workspace."""
    for folder in (os.path.abspath(os.path.expanduser(project)), ws.path(project)):
        if os.path.isdir(folder):
            return _folder_source(ws, folder, f"{folder}/{FOLDER_TASKS}")
    raise UsageError(f"no project folder {project}; create it first")


def step_marks(source: Source) -> tuple[str, ...]:
    """Return the marks with which the log tells of a task in a list."""
    is_projects = source.project and source.layer is TASK
    return (*markdown.mark("project", source.project), LISTED) if is_projects else ()


def task_lists(sources: Iterable[Source]) -> list[Source]:
    """Pick the task lists: CONTEXT.md first, and none of a sync tool's twins."""
    found = [each for each in sources if each.layer.tasks]
    context = [each for each in found if each.path.endswith("CONTEXT.md")]
    placed = [each for each in found if each.path.startswith(PLACE_TASKS)]
    placed = [each for each in placed if not workspace.twin_of(each.path, surely=True)]
    others = [each for each in found if each.layer is TASK]
    return context[:1] + placed + [s for s in others if s.path.lower().endswith(LIST_NAMES)]


def every_list(ws: Workspace, folder: str = "") -> list[Source]:
    return task_lists([*working_sources(ws), *task_sources(ws, folder)])


def open_in(ws: Workspace, sources: Iterable[Source]) -> list[Entry]:
    """Return the open tasks of some lists, behind whatever wall."""
    return [item for source in sources for item in markdown.read(ws, source) if item.is_open_task]


def is_step(step: Entry, task: Entry) -> bool:
    """Tell whether an entry of the log is about a task. Older steps have no folder's project."""
    return wording(step) == wording(task) and (step.project == task.project or bool(task.owner))


def wording(entry: Entry) -> str:
    said = entry.gist.removeprefix("[-] ")
    return f"{entry.subject.lower()} — {said}" if entry.subject else said


def _place_source(ws: Workspace, name: str) -> Source:
    return Source(ws, ws.path(f"{PLACE_TASKS}/{name}"), WORKING, _entries, place=place_named(name))


def _copies(items: list[Entry], decisions: Sequence[Entry]) -> list[Entry]:
    said = {(entry.project, entry.gist) for entry in decisions}
    return [item for item in items if (item.project, item.gist) in said]


def _entries(source: Source, text: str) -> list[Entry]:
    found = board(source, text).entries()
    return [e for e in found if e.layer is TASK or not re.fullmatch(_UPDATED + "[*_]*", e.text)]


def _age_out_discussions(ws: Workspace, context: Board) -> None:
    """One without a date is as old as the file's stamp, or else as its last change."""
    items = context.items("discussions")
    for item in (each for each in items if not each.date):
        stamp = re.search(_UPDATED, context.text)
        saved = clock.day_and_time(os.path.getmtime(context.source.file))[0]
        item.date = clock.leading_day(stamp[2] if stamp else "") or saved
    old = [item for item in items if item.date < ws.today]
    daily.adopt(ws, old)
    context.remove(old)


def _folder_source(ws: Workspace, folder: str, path: str, layer: Layer = TASK) -> Source:
    """The workspace's own folder is no project."""
    name = "" if folder == ws.root else os.path.basename(folder)
    project = name and (name_of(ws, folder) or plain_name(folder))
    return Source(ws, path, layer, _entries if layer is TASK else None, name=name, place=project)


def _register(ws: Workspace, folder: str, stored: Json) -> None:
    listed = stored.get("projects") or [] if isinstance(stored, dict) else None
    if not isinstance(listed, list):
        raise UnreadableFile(workspace.SETTINGS, "projects must be a list; mend it")
    stored["projects"] = [*listed, ws.relative(folder)]


def _subfolders(folder: str) -> list[str]:
    try:
        with os.scandir(folder) as children:
            visible = (c for c in children if c.name[0] != "." and c.name not in _NOT_PROJECTS)
            return sorted(child.path for child in visible if child.is_dir())
    except OSError:  # we keep nothing in such a folder
        return []
