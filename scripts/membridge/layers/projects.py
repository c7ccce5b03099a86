"""A project's .claude/tasks.md and IDEA.md, and the workspace's own TASKS.md or TODO.md."""

from __future__ import annotations

import os
from collections.abc import Callable

from ..core import files, settings, twins
from ..core.entry import LISTED, Entry
from ..core.errors import UnreadableFile, UsageError
from ..core.source import Layer, Source, names
from ..core.typed import Json
from ..core.workspace import Workspace
from ..formats import json_layout, markdown
from ..formats.board import Board, Checklist, Column
from ..hosts.projects import name_of, plain_name
from . import topics

LAYER = Layer("task", tasks=True)
TASKS = ".claude/tasks.md"
LAYOUT = {
    "in_progress": Column("Current", "current|in.progress|active"),
    "pending": Column("Backlog", "backlog|pending|waiting|blocked|someday"),
    "done": Column("Completed", "(?:recently )?completed|done"),
}
NAMES = ("tasks.md", "todo.md", "todos.md")
_NOT_PROJECTS = {"memory", "memory-transcripts", "skills", "node_modules", files.SECRETS}


def sources(ws: Workspace, own: str = "") -> list[Source]:
    """`own` is the folder of the caller's project, which may be anywhere."""
    near = _subfolders(ws.root)
    folders = [ws.root, *near, *(sub for folder in near for sub in _subfolders(folder))]
    folders += [*map(ws.path, ws.settings["projects"]), own or ws.root]
    found = checklists(ws)
    for folder in dict.fromkeys(folders):
        if os.path.isdir(f"{folder}/.claude"):
            for path in twins.family(*os.path.split(f"{folder}/{TASKS}")):
                found.append(_source(ws, folder, path))
        if os.path.lexists(idea := folder + "/IDEA.md"):
            name, project = _names(ws, folder)
            found.append(Source(ws, idea, topics.LAYER, name=name, place=project))
    return found


def checklists(ws: Workspace) -> list[Source]:
    """Return the task files that people keep by hand, in the root or in memory/."""
    found = []
    for folder in ("", "memory"):
        for name in sorted(names(ws, folder, ".md")):
            if name.lower() in NAMES:
                path = ws.path(os.path.join(folder, name))
                found.append(Source(ws, path, LAYER, _entries, name=name[:-3]))
    return found


def lists(ws: Workspace) -> list[Source]:
    """Return every project's task list."""
    return [source for source in sources(ws) if source.path.endswith(TASKS)]


def list_of(ws: Workspace, project: str) -> Source:
    """Return a folder's task list. A relative path counts from here, or else from the workspace."""
    for folder in (os.path.abspath(os.path.expanduser(project)), ws.path(project)):
        if os.path.isdir(folder):
            return _source(ws, folder, f"{folder}/{TASKS}")
    raise UsageError(f"no project folder {project}; create it first")


def step_marks(source: Source) -> tuple[str, ...]:
    """Return the marks with which the log tells of a task in a list."""
    is_projects = source.project and source.layer is LAYER
    return (*markdown.mark("project", source.project), LISTED) if is_projects else ()


def board(source: Source, text: str) -> Board:
    is_projects = os.path.dirname(source.file).endswith("/.claude")
    return Board(source, LAYOUT, text) if is_projects else Checklist(source, LAYOUT, text)


def edit(ws: Workspace, source: Source, change: Callable[[Board], object]) -> None:
    """Change a task list. A project's is also registered for search."""

    def changed(text: str) -> str:
        empty = "# Tasks\n" + "".join(f"\n## {title}\n" for title, _ in LAYOUT.values())
        tasks = board(source, text or empty)
        change(tasks)
        return tasks.text

    with ws.writing():
        folder = source.file.removesuffix("/" + TASKS)
        if folder != source.file and folder not in map(ws.path, ws.settings["projects"]):
            name = ws.relative(folder)
            json_layout.update(ws.path(settings.PATH), {}, lambda stored: _register(stored, name))
        files.rewrite(source.file, changed)


def _source(ws: Workspace, folder: str, path: str) -> Source:
    name, project = _names(ws, folder)
    return Source(ws, path, LAYER, _entries, name=name, place=project)


def _entries(source: Source, text: str) -> list[Entry]:
    return board(source, text).entries()


def _names(ws: Workspace, folder: str) -> tuple[str, str]:
    """Return a folder's own name, and that of its project. The workspace is no project."""
    if folder == ws.root:
        return "", ""
    name = os.path.basename(folder)
    return name, name_of(ws, folder) or plain_name(folder)


def _register(stored: Json, name: str) -> None:
    listed = stored.get("projects") or [] if isinstance(stored, dict) else None
    if not isinstance(listed, list):
        raise UnreadableFile(settings.PATH, "projects must be a list; mend it")
    stored["projects"] = [*listed, name]


def _subfolders(folder: str) -> list[str]:
    try:
        with os.scandir(folder) as children:
            visible = (c for c in children if c.name[0] != "." and c.name not in _NOT_PROJECTS)
            return sorted(child.path for child in visible if child.is_dir())
    except OSError:  # not a place where we keep anything
        return []
