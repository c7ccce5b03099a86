"""Which project a coding agent is working in."""

from __future__ import annotations

import os

from ...core import files
from ...core.errors import Fault
from ...core.text import tidy
from ...core.typed import NamedTuple
from ...core.workspace import Workspace

_NOT_IN_A_MARK = str.maketrans(",;<>", "    ")


class Project(NamedTuple):
    name: str = ""
    folder: str = ""
    is_ignored: bool = False


def find(ws: Workspace, current: str, started: str) -> Project:
    """A project is the repository around the shell, or else the folder where the session began."""
    folders = [os.path.realpath(folder) for folder in (current, started) if folder]
    neutral = {"/", os.path.realpath(os.path.expanduser("~")), os.path.realpath(ws.root)}
    roots = (_repository(folder, neutral) for folder in folders)
    folder = next(filter(None, roots), folders[-1] if folders else "/")
    main = _main_checkout(folder)
    is_ignored = any(_is_ignored(ws, each) for each in (*folders, main))
    if folder in neutral:
        return Project(is_ignored=is_ignored)
    name = "-".join(tidy(os.path.basename(main)).translate(_NOT_IN_A_MARK).split())
    return Project(name, folder, is_ignored)


def _repository(folder: str, neutral: set[str]) -> str:
    while folder not in neutral:  # people keep their home folder in git too
        if os.path.lexists(folder + "/.git"):
            return folder
        folder = os.path.dirname(folder)
    return ""


def _main_checkout(folder: str) -> str:
    """A worktree belongs to the project that it was made from."""
    try:
        pointer = files.read_text(folder + "/.git").removeprefix("gitdir: ")
    except (Fault, OSError):  # a folder, as in most repositories
        return folder
    main, found, _ = pointer.partition("/.git/worktrees/")
    return os.path.realpath(os.path.join(folder, main)) if found else folder


def _is_ignored(ws: Workspace, folder: str) -> bool:
    """Case is disregarded, as it is by the file systems of macOS and Windows."""
    path = f"{folder}/".casefold()
    for listed in filter(None, map(str.strip, ws.settings["ignored_projects"])):
        if listed.startswith(("/", "~")):
            whole = os.path.realpath(os.path.expanduser(listed)).rstrip("/")
            if path.startswith(f"{whole}/".casefold()):
                return True
        elif f"/{os.path.normpath(listed)}/".casefold() in path:
            return True
    return False
