"""Choose the workspace, and its time zone."""

from __future__ import annotations

import os

from .. import hosts
from ..core import bundle, clock, settings
from ..core.errors import UsageError
from ..core.workspace import Workspace


def open_workspace(chosen: str) -> Workspace:
    named = os.path.expanduser(chosen or os.environ.get(settings.WORKSPACE_VARIABLE, ""))
    ws = Workspace(
        named or _enclosing() or _installed_in() or hosts.package(hosts.USUAL).default_workspace()
    )
    if os.path.lexists(ws.root) and not os.path.isdir(ws.root):
        raise UsageError(f"the workspace {ws.root} is not a folder")
    found = hosts.readable(ws)
    ws.project = next((host.project for host in found if host.project), "")
    for name in (ws.settings["timezone"], *(host.zone for host in found)):
        if name:
            if clock.use_zone(name):
                ws.read_clock()
                break
            ws.notice(
                f"{settings.PATH}: unknown time zone {name!r}; use a name such as Europe/Lisbon"
            )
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


def _installed_in() -> str:
    skills = os.path.dirname(bundle.root())
    owner = os.path.dirname(skills).removesuffix("/.agents")
    # The state folder and the home folder hold skills for every agent, and are nobody's workspace.
    shared = map(os.path.realpath, (hosts.package(hosts.USUAL).home(), os.path.expanduser("~")))
    return owner if os.path.basename(skills) == "skills" and owner not in shared else ""
