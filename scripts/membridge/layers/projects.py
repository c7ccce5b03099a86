"""A project's .claude/tasks.md and IDEA.md."""

from __future__ import annotations

import os
from collections.abc import Callable

from ..core import files, settings, twins
from ..core.entry import Entry
from ..core.errors import UnreadableFile, UsageError
from ..core.source import Layer, Source
from ..core.typed import Json
from ..core.workspace import Workspace
from ..formats import json_layout
from ..formats.board import Board, Column
from . import topics

LAYER = Layer("task", tasks=True)
TASKS = ".claude/tasks.md"
LAYOUT = {
    "in_progress": Column("Current", "current|in.progress|active"),
    "pending": Column("Backlog", "backlog|pending|waiting"),
    "done": Column("Completed", "(?:recently )?completed|done"),
}
_NOT_PROJECTS = {"memory", "memory-transcripts", "skills", "node_modules", files.SECRETS}


def sources(ws: Workspace) -> list[Source]:
    near = _subfolders(ws.root)
    folders = [ws.root, *near, *(sub for folder in near for sub in _subfolders(folder))]
    found = []
    for folder in dict.fromkeys([*folders, *map(ws.path, ws.settings["projects"])]):
        if os.path.isdir(f"{folder}/.claude"):
            paths = twins.family(*os.path.split(f"{folder}/{TASKS}"))
            found += [Source(ws, path, LAYER, _entries, name=_name(ws, folder)) for path in paths]
        if os.path.lexists(idea := folder + "/IDEA.md"):
            found.append(Source(ws, idea, topics.LAYER, name=_name(ws, folder)))
    return found


def lists(ws: Workspace) -> list[Source]:
    """Return every project's task list."""
    return [source for source in sources(ws) if source.path.endswith(TASKS)]


def board(ws: Workspace, project: str) -> Board:
    source = _list(ws, _folder(ws, project))
    return Board(source, LAYOUT, files.read_text(source.file))


def edit(ws: Workspace, project: str, change: Callable[[Board], object]) -> None:
    """Change a project's task list, and register the project for search."""
    source = board(ws, project).source

    def changed(text: str) -> str:
        empty = "# Tasks\n" + "".join(f"\n## {title}\n" for title, _ in LAYOUT.values())
        tasks = Board(source, LAYOUT, text or empty)
        change(tasks)
        return tasks.text

    with ws.writing():
        folder = _folder(ws, project)
        if folder not in map(ws.path, ws.settings["projects"]):
            name = ws.relative(folder)
            json_layout.update(ws.path(settings.PATH), {}, lambda stored: _register(stored, name))
        files.rewrite(source.file, changed)


def _list(ws: Workspace, folder: str) -> Source:
    return Source(ws, f"{folder}/{TASKS}", LAYER, _entries, name=_name(ws, folder))


def _entries(source: Source, text: str) -> list[Entry]:
    return Board(source, LAYOUT, text).entries()


def _name(ws: Workspace, folder: str) -> str:
    return "" if folder == ws.root else os.path.basename(folder)


def _register(stored: Json, name: str) -> None:
    listed = stored.get("projects") or [] if isinstance(stored, dict) else None
    if not isinstance(listed, list):
        raise UnreadableFile(settings.PATH, "projects must be a list; mend it")
    stored["projects"] = [*listed, name]


def _folder(ws: Workspace, project: str) -> str:
    """A relative path counts from the current folder, or else from the workspace."""
    for folder in (os.path.abspath(os.path.expanduser(project)), ws.path(project)):
        if os.path.isdir(folder):
            return folder
    raise UsageError(f"no project folder {project}; create it first")


def _subfolders(folder: str) -> list[str]:
    try:
        with os.scandir(folder) as children:
            visible = (c for c in children if c.name[0] != "." and c.name not in _NOT_PROJECTS)
            return sorted(child.path for child in visible if child.is_dir())
    except OSError:  # not a place where we keep anything
        return []
