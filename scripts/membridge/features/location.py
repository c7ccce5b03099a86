"""Choose the workspace, and its time zone."""

from __future__ import annotations

import os

from ..core import bundle, clock, settings
from ..core.errors import UsageError
from ..core.workspace import Workspace
from ..hosts.openclaw import config


def open_workspace(chosen: str) -> Workspace:
    named = os.path.expanduser(chosen or os.environ.get("OPENCLAW_WORKSPACE", ""))
    ws = Workspace(named or _enclosing() or _installed_in() or _hosts_default())
    if os.path.lexists(ws.root) and not os.path.isdir(ws.root):
        raise UsageError(f"the workspace {ws.root} is not a folder")
    for zone in (lambda: ws.settings["timezone"], lambda: _hosts_zone(ws)):
        if name := zone():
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
    shared = map(os.path.realpath, (config.state_folder(), os.path.expanduser("~")))
    return owner if os.path.basename(skills) == "skills" and owner not in shared else ""


def _hosts_default() -> str:
    host = config.load(config.state_folder())
    # The host runs commands in the agent's own workspace, even before its first write.
    agent = host.owner(".") if os.path.isdir(".") else ""
    return host.workspace(agent or host.default_agent)


def _hosts_zone(ws: Workspace) -> str:
    host = config.find_if_readable(ws)
    return str(host.get("agents.defaults.userTimezone", "")) if host else ""
