"""Who runs a command: an agent's turn, a script, or someone at a shell."""

from __future__ import annotations

import os

from ..core.errors import Withheld
from ..core.walls import Caller
from ..core.workspace import Workspace
from . import FOLDERS, SIGNS, TURN_VARIABLE, USUAL, WHY_OFF, mode, package, projects, reading
from .coding import here

# These act on the whole workspace, so a shell's folder means nothing to them.
_ANYWHERE = ("setup", "capture")


def of_command(ws: Workspace, command: str) -> Caller:
    """Raise Withheld if whoever runs it may not use memory."""
    if TURN_VARIABLE in os.environ and (why := package(USUAL).why_refused(ws)):
        raise Withheld(why)
    if command == "hook":  # its event says who runs it
        return Caller()
    found: list[Caller] = []
    for name in FOLDERS:
        if SIGNS[name] not in os.environ:
            continue
        if host := reading(ws, name):
            found.append(host.caller())
        elif command != "setup" and (wired := package(name).turn_workspace()):
            raise Withheld(f"{name} is wired to {wired}, and its turns reach no other workspace")
    if mode() == "off":
        raise Withheld(WHY_OFF)
    if found:  # one host can run another; if either run is a script's, that one counts
        return walled(ws, max(reversed(found), key=lambda caller: caller.is_scripted))
    is_private = command in _ANYWHERE or SIGNS[USUAL] in os.environ or TURN_VARIABLE in os.environ
    return walled(ws, Caller() if is_private else standing_in(ws, here()))


def standing_in(ws: Workspace, folder: str) -> Caller:
    """A shell that belongs to no wired host is in the repository around it."""
    if not (place := projects.locate(ws, folder, loose=False)):
        return Caller()
    project, *aliases = projects.claim(ws, place)
    return Caller(project, tuple(aliases), place.folder)


def walled(ws: Workspace, caller: Caller) -> Caller:
    """Add the projects that nobody is shown."""
    if not ws.settings["ignored_projects"]:
        return caller
    from . import ignored

    return caller._replace(ignored=ignored.of(ws))
