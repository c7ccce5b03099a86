"""Choose the workspace, and its time zone."""

from __future__ import annotations

import os
import sys

from .. import hosts
from ..core import bundle, clock, settings
from ..core.errors import UsageError
from ..core.workspace import Workspace, is_in_git


def open_workspace(chosen: str, wiring: list[str] | None = None) -> Workspace:
    """`wiring` names the hosts that are about to be wired, which bear on the default."""
    named = os.path.expanduser(chosen or os.environ.get(settings.WORKSPACE_VARIABLE, ""))
    given = named or hosts.turn_workspace()
    around = "" if given else _enclosing()
    is_clone = bool(around) and _is_clone(around)
    root = given or ("" if is_clone else around) or _of_this_copy()
    ws = Workspace(root or hosts.default_workspace(wiring or []))
    if is_clone and os.path.realpath(ws.root) != around:
        ws.notice(f"no host has its memory in {around}; to use that, give --workspace")
    if os.path.lexists(ws.root) and not os.path.isdir(ws.root):
        raise UsageError(f"the workspace {ws.root} is not a folder")
    found = hosts.readable(ws)
    if not named and hosts.USUAL in (wiring or []):
        # That host chooses its own workspace, and cannot join the one that the others began.
        owners = {host.name for host in found if not host.why_unowned}
        if owners and hosts.USUAL not in owners:
            return open_workspace(hosts.package(hosts.USUAL).default_workspace())
    for name in filter(None, (ws.settings["timezone"], *(host.zone for host in found))):
        if clock.use_zone(name):
            break
        ws.notice(f"{settings.PATH}: unknown time zone {name!r}; use a name such as Europe/Lisbon")
    else:
        clock.use_system_zone()  # a watcher may have had another until now
    ws.read_clock()
    return ws


def _enclosing() -> str:
    try:
        folder = os.getcwd()
    except OSError:  # deleted under the shell
        return ""
    while not os.path.exists(f"{folder}/{settings.PATH}"):
        if folder == os.path.dirname(folder):
            return ""
        folder = os.path.dirname(folder)
    return folder


def _is_clone(folder: str) -> bool:
    """Anyone's repository can hold our settings. With a coding host wired, they prove nothing."""
    wired = [hosts.package(name).default_workspace() for name in hosts.FOLDERS]
    if not any(wired) or not is_in_git(folder):
        return False
    known = filter(None, [*wired, hosts.package(hosts.USUAL).default_workspace()])
    return folder not in map(os.path.realpath, known)


def _of_this_copy() -> str:
    """A link on PATH leads to the copy installed last, which says nothing of its caller."""
    root = _installed_in()
    if not root or not os.path.islink(sys.argv[0]):
        return root
    for host in hosts.readable(Workspace(root)):
        others = host.other_workspaces().values() if not host.why_unowned else ()
        if any(os.path.isdir(f"{folder}/{bundle.SKILL}") for folder in others):
            if host.in_turn:
                raise UsageError(
                    "several agents have memory, and this folder is none of theirs; "
                    f"give --workspace, or run mem-bridge setup --host {host.name}"
                )
            return hosts.package(host.name).default_workspace()
    return root


def _installed_in() -> str:
    skills = os.path.dirname(bundle.root())
    owner = os.path.dirname(skills).removesuffix("/.agents")
    if os.path.basename(skills) != "skills":
        return ""
    if os.path.exists(f"{owner}/{settings.PATH}") and owner != os.path.expanduser("~"):
        return owner
    # A host's folder and the home folder hold skills for every agent, and are nobody's workspace.
    shared = (os.path.expanduser("~"), *(hosts.package(name).home() for name in hosts.NAMES))
    return "" if owner in map(os.path.realpath, shared) else owner
