"""Where a command runs: its workspace, and whether an agent, a script or a person is calling."""

from __future__ import annotations

import os
import sys

from .. import hosts
from ..core import clock, workspace
from ..core.errors import UsageError, Withheld
from ..core.walls import Caller
from ..core.workspace import Workspace, is_in_git
from . import (
    CODING,
    OPENCLAW,
    OPENCLAW_SIGN,
    TURN_VARIABLE,
    WHY_OFF,
    openclaw,
    projects,
)
from .repository import Repository

# These act on the whole workspace, so no folder keeps them from running.
_ANYWHERE = ("setup", "capture", "memcheck")
_SHOWN_NOTHING = Caller(is_scripted=True)
_OWN_WORKSPACE = "~/.mem-bridge"


class LeftOut(Withheld):
    """The folder has no memory, whoever stands in it."""


def open_workspace(chosen: str, wiring: list[str] | None = None) -> Workspace:
    """`wiring` names the hosts that are about to be wired, which bear on the default."""
    named = os.path.expanduser(chosen or os.environ.get(workspace.WORKSPACE_VARIABLE, ""))
    given = named or _of_turn()
    around = "" if given else _enclosing()
    is_clone = bool(around) and _is_clone(around)
    root = given or ("" if is_clone else around) or _of_this_copy()
    ws = Workspace(root or _by_default(wiring or []))
    if is_clone and os.path.realpath(ws.root) != around:
        ws.notice(f"no host has its memory in {around}; to use that, give --workspace")
    if os.path.lexists(ws.root) and not os.path.isdir(ws.root):
        raise UsageError(f"the workspace {ws.root} is not a folder")
    found = hosts.readable(ws)
    if not named and OPENCLAW in (wiring or []):
        # That host chooses its own workspace, and cannot join the one that the others began.
        owners = {host.name for host in found if not host.why_unowned}
        if owners and OPENCLAW not in owners:
            return open_workspace(openclaw.default_workspace())
    for name in filter(None, (ws.settings["timezone"], *(host.zone for host in found))):
        if clock.use_zone(name):
            break
        ws.notice(
            f"{workspace.SETTINGS}: unknown time zone {name!r}; use a name such as Europe/Lisbon"
        )
    else:
        clock.use_system_zone()  # a watcher may have had another until now
    ws.read_clock()
    return ws


def of_command(ws: Workspace, command: str) -> Caller:
    """Raise Withheld if whoever runs it may not use memory."""
    if TURN_VARIABLE in os.environ and (why := openclaw.why_refused(ws)):
        raise Withheld(why)
    if command == "hook":  # its event says who runs it
        return Caller()
    try:
        return walled(ws, _of_shell(ws, command))
    except LeftOut:
        if command not in _ANYWHERE:
            raise
        return _SHOWN_NOTHING


def is_driven(ws: Workspace, name: str, folder: str) -> bool:
    """Tell whether another host runs this one there, for callers whom only it knows."""
    driven = [each for host in hosts.readable(ws) for each in host.drives(name)]
    return bool(driven and folder) and os.path.realpath(folder) in map(os.path.realpath, driven)


def check_open(ws: Workspace, *folders: str) -> None:
    """While the settings cannot be read, any folder might be listed in them."""
    if ws.why_closed:
        raise LeftOut(ws.why_closed)
    if any(projects.is_ignored(ws, folder) for folder in folders):
        raise LeftOut(f"the project is in ignored_projects of {workspace.SETTINGS}")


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
    return caller._replace(ignored=projects.ignored(ws))


def here() -> str:
    try:
        return os.getcwd()
    except OSError:  # deleted under the shell
        return ""


def _of_turn() -> str:
    """Return the workspace of the agent whose turn started this command, if that is known."""
    if os.environ.get(OPENCLAW_SIGN) and (root := openclaw.turn_workspace()):
        return root
    calling = (name for name, program in CODING.items() if program.is_calling())
    return next(filter(None, map(_wired_workspace, calling)), "")


def _wired_workspace(name: str) -> str:
    """A coding host's turn gets this one, so that a cloned project cannot bring its own."""
    root = CODING[name].default_workspace()
    return root if root and not is_driven(Workspace(root), name, here()) else ""


def _by_default(asked: list[str]) -> str:
    """Return the workspace to use when nothing names one. `asked` are hosts about to be wired."""
    others = [hosts.package(name) for name in (*asked, *CODING) if name != OPENCLAW]
    wired = next(filter(None, (program.default_workspace() for program in others)), "")
    if OPENCLAW in asked or (not asked and (openclaw.is_here() or not wired)):
        return openclaw.default_workspace()
    if wired or not os.path.isdir(openclaw.home()):
        return wired or os.path.expanduser(_OWN_WORKSPACE)
    return openclaw.default_workspace()


def _enclosing() -> str:
    if not (folder := here()):
        return ""
    while not os.path.exists(f"{folder}/{workspace.SETTINGS}"):
        if folder == os.path.dirname(folder):
            return ""
        folder = os.path.dirname(folder)
    return folder


def _is_clone(folder: str) -> bool:
    """Anyone's repository can hold our settings. With a coding host wired, they prove nothing."""
    wired = [program.default_workspace() for program in CODING.values()]
    if not any(wired) or not is_in_git(folder):
        return False
    known = filter(None, [*wired, openclaw.default_workspace()])
    return folder not in map(os.path.realpath, known)


def _of_this_copy() -> str:
    """A link on PATH leads to the copy installed last, which says nothing of its caller."""
    root = _installed_in()
    if not root or not os.path.islink(sys.argv[0]):
        return root
    for host in hosts.readable(Workspace(root)):
        others = host.other_workspaces().values() if not host.why_unowned else ()
        if any(os.path.isdir(f"{folder}/{workspace.SKILL}") for folder in others):
            if host.in_turn:
                raise UsageError(
                    "several agents have memory, and this folder is none of theirs; "
                    f"give --workspace, or run mem-bridge setup --host {host.name}"
                )
            return openclaw.default_workspace()
    return root


def _installed_in() -> str:
    skills = os.path.dirname(workspace.skill_root())
    owner = os.path.dirname(skills).removesuffix("/.agents")
    if os.path.basename(skills) != "skills":
        return ""
    if os.path.exists(f"{owner}/{workspace.SETTINGS}") and owner != os.path.expanduser("~"):
        return owner
    # A host's folder and the home folder hold skills for every agent, and are nobody's workspace.
    shared = (os.path.expanduser("~"), *(hosts.package(name).home() for name in hosts.NAMES))
    return "" if owner in map(os.path.realpath, shared) else owner


def _of_shell(ws: Workspace, command: str) -> Caller:
    found: list[Caller] = []
    for name in (name for name, program in CODING.items() if program.is_calling()):
        if host := hosts.reading(ws, name):
            found.append(host.caller())
        elif command != "setup" and (wired := _wired_workspace(name)):
            raise Withheld(f"{name} is wired to {wired}, and its turns reach no other workspace")
    if hosts.mode() == "off":
        raise Withheld(WHY_OFF)
    if found:  # one host can run another; if either run is a script's, that one counts
        return max(reversed(found), key=lambda caller: caller.is_scripted)
    if os.environ.keys() & {OPENCLAW_SIGN, TURN_VARIABLE} or command in ("setup", "capture"):
        return Caller()
    if projects.locate(ws, here()):  # no setting can leave out the home folder or the workspace
        check_open(ws, here())
    place = projects.locate(ws, here(), loose=False)
    if place and command == "memcheck":  # looking at a repository makes no project of it
        return Caller(projects.name_of(ws, place.folder), folder=place.folder)
    return in_place(ws, place)
