"""The agent programs that can share a workspace. No other room names one.

A host's package is imported only if it has been wired, or if it needs no wiring.
"""

from __future__ import annotations

import os
from functools import lru_cache

from ..core.errors import HostError, UsageError
from ..core.typed import TYPE_CHECKING, Json
from ..core.workspace import Workspace

if TYPE_CHECKING:
    from .host import Event, Host, Limits, Package

# Each host, and the variable that it sets for the commands of a turn. It may be the session.
SIGNS = {
    "openclaw": "OPENCLAW_SHELL",
    "claude-code": "CLAUDE_CODE_SESSION_ID",
    "codex": "CODEX_THREAD_ID",
}
NAMES = tuple(SIGNS)
# The host that is read without being wired.
USUAL = "openclaw"
# What the plugin of that host tells a command about its turn.
TURN_VARIABLE = "MEM_BRIDGE_TURN"
# "off" keeps a run out of memory, and "full" makes a scripted run count as the person's own.
MODE_VARIABLE = "MEM_BRIDGE"
WHY_OFF = f"{MODE_VARIABLE} is off"
# The other hosts' folders: the variable that moves each, and its usual place.
FOLDERS = {"claude-code": ("CLAUDE_CONFIG_DIR", "~/.claude"), "codex": ("CODEX_HOME", "~/.codex")}
# What set-up leaves there. Not in the workspace: that may be synced to a machine that nobody wired.
RECORD = "mem-bridge.json"
_OWN_WORKSPACE = "~/.mem-bridge"


class Unowned(HostError):
    """There is a host, but none of its agents has this workspace."""


def package(name: str) -> Package:
    if name not in NAMES:
        raise UsageError(f"no host {name[:30]!r}; the hosts are {', '.join(NAMES)}")
    found: Package = __import__(name.replace("-", "_"), globals(), level=1)
    return found


@lru_cache(maxsize=len(NAMES))
def named(ws: Workspace, name: str) -> Host | None:
    """Return one host, wired or not. A command gets the same object each time it asks."""
    return package(name).find(ws)


def find(ws: Workspace) -> list[Host]:
    """Return a workspace's hosts. Raise HostError if one's config cannot be read."""
    return [host for name in NAMES if (host := reading(ws, name))]


def readable(ws: Workspace) -> list[Host]:
    """For work that can do without a host: a fault is a notice."""
    found: list[Host] = []
    for name in NAMES:
        try:
            found += filter(None, [reading(ws, name)])
        except HostError as error:
            ws.notice(str(error))
    return found


def owning(ws: Workspace) -> list[Host]:
    """Return the hosts that have an agent here. Raise Unowned if there are hosts, but none has."""
    found = find(ws)
    if found and all(host.why_unowned for host in found):
        raise Unowned(found[0].why_unowned)
    return [host for host in found if not host.why_unowned]


def limits(ws: Workspace) -> Limits:
    """Return how much of the workspace's files a host will load."""
    from .host import Host

    return next((host.limits for host in readable(ws) if host.loads), Host.limits)


def mode() -> str:
    """Return "off", "full" or "", as the environment asks. A word that we do not know is "off"."""
    asked = os.environ.get(MODE_VARIABLE, "").strip().lower()
    return "" if asked in ("", "on", "1", "true", "yes") else "full" if asked == "full" else "off"


def event(ws: Workspace, host: Host, payload: Json) -> Event:
    """Read what a host's hook sent, and who sent it."""
    from . import callers

    for each in readable(ws):
        each.in_turn = each is host
    found = host.event(payload)
    if mode() == "off":
        return type(found)(found.name, found.session, why_withheld=WHY_OFF, warning=found.warning)
    return found._replace(caller=callers.walled(ws, found.caller))


def sandbox_remedy() -> str:
    """Say how a command gets out of the sandbox of the host that started it, if that has one."""
    if not any(os.environ.get(SIGNS[name]) for name in FOLDERS):
        return ""
    return "run it alone, by its bare name, with no heredoc, pipe or backslash, or see memcheck"


def turn_workspace() -> str:
    """Return the workspace of the agent whose turn started this command, if that is known."""
    calling = (name for name, sign in SIGNS.items() if os.environ.get(sign))
    return next(filter(None, (package(name).turn_workspace() for name in calling)), "")


def default_workspace(asked: list[str]) -> str:
    """Return the workspace to use when nothing names one. `asked` are hosts about to be wired."""
    usual = package(USUAL)
    others = [name for name in (*asked, *NAMES) if name != USUAL]
    wired = next(filter(None, (package(name).default_workspace() for name in others)), "")
    if USUAL in asked or (not asked and (usual.is_here() or not wired)):
        return usual.default_workspace()
    if wired or not os.path.isdir(usual.home()):
        return wired or os.path.expanduser(_OWN_WORKSPACE)
    return usual.default_workspace()


def home_of(name: str) -> str:
    variable, usual = FOLDERS[name]
    return os.path.abspath(os.path.expanduser(os.environ.get(variable) or usual))


def reading(ws: Workspace, name: str) -> Host | None:
    """Return a host if this workspace may read it."""
    if name == USUAL:
        return named(ws, name)
    if name not in ws.settings["host_folders"] and not os.path.exists(f"{home_of(name)}/{RECORD}"):
        return None
    host = named(ws, name)
    return host if host and host.is_wired() else None
