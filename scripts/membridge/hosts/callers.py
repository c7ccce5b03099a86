"""Who runs a command: an agent's turn, a script, or someone at a shell."""

from __future__ import annotations

import os

from ..core import settings
from ..core.errors import Withheld
from ..core.walls import Caller
from ..core.workspace import Workspace
from . import FOLDERS, SIGNS, TURN_VARIABLE, USUAL, WHY_OFF, mode, package, projects, reading
from .coding import here
from .repository import Repository

# These act on the whole workspace, so no folder keeps them from running.
_ANYWHERE = ("setup", "capture", "memcheck")
_SHOWN_NOTHING = Caller(is_scripted=True)


class LeftOut(Withheld):
    """The folder has no memory, whoever stands in it."""


def of_command(ws: Workspace, command: str) -> Caller:
    """Raise Withheld if whoever runs it may not use memory."""
    if TURN_VARIABLE in os.environ and (why := package(USUAL).why_refused(ws)):
        raise Withheld(why)
    if command == "hook":  # its event says who runs it
        return Caller()
    try:
        return walled(ws, _of_shell(ws, command))
    except LeftOut:
        if command not in _ANYWHERE:
            raise
        return _SHOWN_NOTHING


def _of_shell(ws: Workspace, command: str) -> Caller:
    found: list[Caller] = []
    for name in FOLDERS:
        if not os.environ.get(SIGNS[name]):
            continue
        if host := reading(ws, name):
            found.append(host.caller())
        elif command != "setup" and (wired := package(name).turn_workspace()):
            raise Withheld(f"{name} is wired to {wired}, and its turns reach no other workspace")
    if mode() == "off":
        raise Withheld(WHY_OFF)
    if found:  # one host can run another; if either run is a script's, that one counts
        return max(reversed(found), key=lambda caller: caller.is_scripted)
    if SIGNS[USUAL] in os.environ or TURN_VARIABLE in os.environ or command in ("setup", "capture"):
        return Caller()
    if projects.locate(ws, here()):  # no setting can leave out the home folder or the workspace
        check_open(ws, here())
    place = projects.locate(ws, here(), loose=False)
    if place and command == "memcheck":  # looking at a repository makes no project of it
        return Caller(projects.name_of(ws, place.folder), folder=place.folder)
    return in_place(ws, place)


def check_open(ws: Workspace, *folders: str) -> None:
    """While the settings cannot be read, any folder might be listed in them."""
    if ws.why_closed:
        raise LeftOut(ws.why_closed)
    if any(projects.is_ignored(ws, folder) for folder in folders):
        raise LeftOut(f"the project is in ignored_projects of {settings.PATH}")


def place_of(ws: Workspace, began: str, working: str) -> Repository | None:
    """A session begun in a repository stays. Another follows the one under its folder."""
    place = projects.locate(ws, began, loose=False) or projects.locate(ws, began)
    if working == began or (place and place.git):
        return place
    inner, top = projects.locate(ws, working, loose=False), os.path.realpath(began).rstrip("/")
    return inner if inner and inner.folder.startswith(top + "/") else place


def in_place(ws: Workspace, place: Repository | None) -> Caller:
    if not place:
        return Caller()
    project, *aliases = projects.claim(ws, place)
    return Caller(project, tuple(aliases), place.folder)


def walled(ws: Workspace, caller: Caller) -> Caller:
    """Add the projects that nobody is shown."""
    if not ws.settings["ignored_projects"]:
        return caller
    from . import ignored

    return caller._replace(ignored=ignored.of(ws))
