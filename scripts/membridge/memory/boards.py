"""The lists of tasks: CONTEXT.md, each place's own, and those that people keep by hand."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable

from ..core import Json, clock, files, workspace
from ..core.entry import LISTED, PRIVATE, Entry, Layer, Source, file_of, names, place_named
from ..core.errors import UnreadableFile, UsageError
from ..core.workspace import Workspace
from ..formats import edit_json, markdown
from ..formats.edit_markdown import Board, Checklist, Column
from ..hosts.projects import name_of, plain_name
from . import daily, prose

WORKING = Layer("working", tasks=True)
# Items age out of these sections, so "Decisions needed" must not pass for one.
_ALONE = r"(?= ?\(|\W*$)"
WORKING_LAYOUT = {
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
TASK_LAYOUT = {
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
    listed = [_tasks(ws, name) for name in names(ws, PLACE_TASKS, ".md")]
    return [Source(ws, path, WORKING, _working_entries) for path in found] + listed


def place_list(ws: Workspace, place: str) -> Source:
    """Return the file that a place's new tasks go to."""
    return _tasks(ws, file_of("", place)) if place else working_file(ws, "CONTEXT.md")


def working_file(ws: Workspace, name: str) -> Source:
    """Return the file that people keep, in memory/ or the root, or else the one to create."""
    kept = (source for source in working_sources(ws) if source.path.endswith(name))
    return next(kept, Source(ws, ws.path("memory/" + name), WORKING, _working_entries))


def context_board(ws: Workspace) -> Board:
    source = working_file(ws, "CONTEXT.md")
    return Board(source, WORKING_LAYOUT, ws.read(source.file))


def edit_working(ws: Workspace, source: Source, change: Callable[[Board], object]) -> None:
    """Past discussions leave first, because the new stamp would redate them."""
    empty = "# Tasks\n" if source.path.startswith(PLACE_TASKS) else workspace.template("CONTEXT.md")

    def changed(text: str) -> str:
        context = Board(source, WORKING_LAYOUT, text or empty)
        _age_out(ws, context, _past_discussions(ws, context))
        change(context)
        if context.text == text:
            return text
        return re.sub(_UPDATED, lambda old: f"{old[1]}{ws.today} {ws.time}", context.text, count=1)

    with ws.writing():
        files.rewrite(source.file, changed)


def tidy_context(ws: Workspace) -> None:
    """Create CONTEXT.md if it is missing, and move what is old to the log."""
    edit_working(
        ws,
        place_list(ws, PRIVATE),
        lambda context: _age_out(ws, context, _old_decisions(ws, context)),
    )


def add_decision(ws: Workspace, decision: Entry) -> None:
    """List a private decision as recent, once."""

    def change(context: Board) -> None:
        context.remove(_listed(context, [decision]))
        context.add("decisions", f"{decision.date}: {decision.text}", top=True)
        _age_out(ws, context, _old_decisions(ws, context))

    if not decision.place:
        edit_working(ws, place_list(ws, PRIVATE), change)


def drop_decisions(ws: Workspace, replaced: list[Entry]) -> None:
    """Stop listing decisions whose records were replaced."""
    records = [entry for entry in replaced if entry.layer is not WORKING]
    if _listed(context_board(ws), records):
        edit_working(
            ws, place_list(ws, PRIVATE), lambda context: context.remove(_listed(context, records))
        )


def stamped_once(text: str) -> str:
    """Keep the latest of the last-updated lines that joining two versions leaves side by side."""

    def latest(pair: re.Match[str]) -> str:
        lines = pair[1], pair[4]
        return lines[pair[6].removeprefix("never") > pair[3].removeprefix("never")]

    line = f"({_UPDATED.removeprefix('(?m)')}.*\n)"
    return re.sub(rf"(?m){line}\s*{line}", latest, text, count=1)


def _tasks(ws: Workspace, name: str) -> Source:
    return Source(
        ws, ws.path(f"{PLACE_TASKS}/{name}"), WORKING, _working_entries, place=place_named(name)
    )


def _listed(context: Board, decisions: list[Entry]) -> list[Entry]:
    said = {(entry.project, entry.gist) for entry in decisions}
    return [item for item in context.items("decisions") if (item.project, item.gist) in said]


def _working_entries(source: Source, text: str) -> list[Entry]:
    entries = Board(source, WORKING_LAYOUT, text).entries()
    return [entry for entry in entries if not re.fullmatch(_UPDATED + "[*_]*", entry.text)]


def _updated(ws: Workspace, context: Board) -> str:
    stamp = re.search(_UPDATED, context.text)
    if day := clock.leading_day(stamp[2] if stamp else ""):
        return day
    file = context.source.file
    return clock.at(os.path.getmtime(file)).date().isoformat() if os.path.exists(file) else ws.today


def _past_discussions(ws: Workspace, context: Board) -> list[Entry]:
    items = context.items("discussions")
    for item in items:
        item.date = item.date or _updated(ws, context)
    return [item for item in items if item.date < ws.today]


def _old_decisions(ws: Workspace, context: Board) -> list[Entry]:
    """One without a date has no known age, so it stays until someone removes it."""
    dated = [item for item in context.items("decisions") if item.date]
    dated.sort(key=lambda item: item.date, reverse=True)
    cutoff = clock.shift(ws.today, -DECISION_DAYS)
    return [item for n, item in enumerate(dated) if n >= DECISION_COUNT or item.date < cutoff]


def _age_out(ws: Workspace, context: Board, items: list[Entry]) -> None:
    for day in {item.date for item in items}:
        daily.adopt(ws, day, [item for item in items if item.date == day])
    context.remove(items)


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
            name, project = _names(ws, folder)
            found.append(Source(ws, idea, prose.TOPIC, name=name, place=project))
    return found


def checklists(ws: Workspace) -> list[Source]:
    """Return the task files that people keep by hand, in the root or in memory/."""
    found = []
    for folder in ("", "memory"):
        for name in sorted(names(ws, folder, ".md")):
            if name.lower() in LIST_NAMES:
                path = ws.path(os.path.join(folder, name))
                found.append(Source(ws, path, TASK, _task_entries, name=name[:-3]))
    return found


def folder_lists(ws: Workspace) -> list[Source]:
    """Return every project's task list."""
    return [source for source in task_sources(ws) if source.path.endswith(FOLDER_TASKS)]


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


def _task_board(source: Source, text: str) -> Board:
    is_projects = os.path.dirname(source.file).endswith("/.claude")
    return Board(source, TASK_LAYOUT, text) if is_projects else Checklist(source, TASK_LAYOUT, text)


def edit_tasks(ws: Workspace, source: Source, change: Callable[[Board], object]) -> None:
    """Change a task list. A project's is also registered for search."""

    def changed(text: str) -> str:
        empty = "# Tasks\n" + "".join(f"\n## {title}\n" for title, _ in TASK_LAYOUT.values())
        tasks = _task_board(source, text or empty)
        change(tasks)
        return tasks.text

    with ws.writing():
        folder = source.file.removesuffix("/" + FOLDER_TASKS)
        if folder != source.file and folder not in map(ws.path, ws.settings["projects"]):
            name = ws.relative(folder)
            edit_json.update(
                ws.path(workspace.SETTINGS), {}, lambda stored: _register(stored, name)
            )
        files.rewrite(source.file, changed)


def _folder_source(ws: Workspace, folder: str, path: str) -> Source:
    name, project = _names(ws, folder)
    return Source(ws, path, TASK, _task_entries, name=name, place=project)


def _task_entries(source: Source, text: str) -> list[Entry]:
    return _task_board(source, text).entries()


def _names(ws: Workspace, folder: str) -> tuple[str, str]:
    """Return a folder's own name, and that of its project. The workspace is no project."""
    if folder == ws.root:
        return "", ""
    name = os.path.basename(folder)
    return name, name_of(ws, folder) or plain_name(folder)


def _register(stored: Json, name: str) -> None:
    listed = stored.get("projects") or [] if isinstance(stored, dict) else None
    if not isinstance(listed, list):
        raise UnreadableFile(workspace.SETTINGS, "projects must be a list; mend it")
    stored["projects"] = [*listed, name]


def _subfolders(folder: str) -> list[str]:
    try:
        with os.scandir(folder) as children:
            visible = (c for c in children if c.name[0] != "." and c.name not in _NOT_PROJECTS)
            return sorted(child.path for child in visible if child.is_dir())
    except OSError:  # not a place where we keep anything
        return []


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
