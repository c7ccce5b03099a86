"""A project's .claude/tasks.md and IDEA.md."""

from __future__ import annotations

import os
from collections.abc import Callable

from ..core import files, jsonfile, settings
from ..core.errors import UnreadableFile, UsageError
from ..core.hints import Json
from ..core.source import Source
from ..core.workspace import Workspace
from ..formats.board import Board

TASKS = ".claude/tasks.md"
LAYOUT = {
    "in_progress": ("Current", "current|in.progress|active"),
    "pending": ("Backlog", "backlog|pending|waiting"),
    "done": ("Completed", "(?:recently )?completed|done"),
}
_NOT_PROJECTS = {"memory", "memory-transcripts", "skills", "node_modules", files.SECRETS}


def sources(ws: Workspace) -> list[Source]:
    near = _subfolders(ws.root)
    folders = [ws.root, *near, *(sub for folder in near for sub in _subfolders(folder))]
    folders += [ws.path(project) for project in ws.settings["projects"]]
    return [
        Source(
            ws,
            f"{folder}/{file}",
            layer,
            name="" if folder == ws.root else os.path.basename(folder),
        )
        for folder in dict.fromkeys(folders)
        for file, layer in ((TASKS, "task"), ("IDEA.md", "topic"))
        if os.path.lexists(f"{folder}/{file}")
    ]


def board(ws: Workspace, project: str) -> Board:
    source = Source(ws, f"{_folder(ws, project)}/{TASKS}", "task")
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
            jsonfile.update(ws.path(settings.PATH), {}, lambda stored: _register(stored, name))
        files.rewrite(source.file, changed)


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
