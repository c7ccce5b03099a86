"""The agent programs that can share a workspace, and what each offers. No other room names one."""

from __future__ import annotations

import os
from collections.abc import Callable
from datetime import datetime
from functools import lru_cache

from ..core import TYPE_CHECKING, Json, NamedTuple
from ..core.errors import HostError, UsageError
from ..core.walls import Caller
from ..core.workspace import Workspace

if TYPE_CHECKING:
    from ..core.errors import Finding
    from .turns import Session, Turn


# Each host, and the variable that it sets for the commands of a turn. It may be the session.
SIGNS = {
    "openclaw": "OPENCLAW_SHELL",
    "claude-code": "CLAUDE_CODE_SESSION_ID",
    "codex": "CODEX_THREAD_ID",
}
NAMES = tuple(SIGNS)
# The one host that is read without being wired.
OPENCLAW = "openclaw"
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

if TYPE_CHECKING:
    from contextlib import AbstractContextManager
    from typing import Protocol

    from ..core.errors import Finding
    from .turns import Session, Turn

    class Package(Protocol):
        """What a host's `__init__.py` defines. It imports little, since every command asks it."""

        def find(self, ws: Workspace) -> Host | None:
            """Return the host as it concerns this workspace, or None if it is not here."""

        def is_here(self) -> bool:
            """Tell whether the host is on this machine, without reading its files."""

        def default_workspace(self) -> str:
            """Return the workspace that it uses when nothing names one, if it has one."""

        def turn_workspace(self) -> str:
            """Return the workspace of the turn that started this command, if that is known."""

        def why_refused(self, ws: Workspace) -> str:
            """Say why the turn that started this command may not use memory. Empty if it may."""

        def home(self) -> str:
            """Return the host's own folder, which is nobody's workspace."""


class Job(NamedTuple):
    """A reminder or scheduled prompt. `fires` is set for a one-off."""

    id: str
    name: str
    text: str
    schedule: str
    enabled: bool
    created: datetime | None
    fires: datetime | None
    is_event: bool = False


class Run(NamedTuple):
    time: str
    job: Job
    outcome: str


class Limits(NamedTuple):
    """How many characters it loads of one file, of USER.md and of all. It cuts off the rest."""

    file: int = 20_000
    user: int = 4_000
    total: int = 60_000


class Event(NamedTuple):
    """What one run of a hook calls for."""

    name: str
    session: str = ""
    briefs: bool = False
    period: str = ""  # if set, the session's briefing stays the same until this changes
    resets: bool = False  # the period ends now
    compacted: bool = False  # the session goes on, from a summary
    message: str = ""  # to recall for
    failure: str = ""  # what a tool call failed with
    margin: str = ""  # goes before each recalled line
    captures: bool = False
    why_withheld: str = ""
    caller: Caller = Caller()
    is_private: bool = False  # the conversation is known to be, and the person has been told
    conversation: str = ""  # names the stored session, where one key has had several
    warning: str = ""  # what the person must be told, whatever the settings say


class Host:
    name = title = ""
    # Why none of its agents has the workspace, and what to set. Empty if one has.
    why_unowned = ""
    zone = ""
    # The workspace's files that it puts in the model's context by itself.
    loads: tuple[str, ...] = ()
    limits = Limits()
    # Whether what a hook injects stays in the context, until a compaction.
    keeps_injected = False
    # Whether a hook can show the person a line.
    has_line = False
    # The most that it takes from a hook.
    hook_bytes = float("inf")
    # What it keeps that `forget` cannot clean.
    keeps = ""
    # Its folder, if a variable that other programs may lack has moved it.
    moved_to = ""
    # Capture leaves out what was said before this.
    since_ms = 0.0
    # Names its stores. Cursors hold only while this stays the same.
    scope = ""
    # Folders that it puts before PATH, and how to add ours.
    path: tuple[str, ...] = ()
    path_remedy = ""
    # Whether this process was started by one of its turns.
    in_turn = False
    # In a hook, whether the session has yet to get its next message.
    is_starting = False

    def __init__(self, ws: Workspace) -> None:
        self.ws = ws

    def sessions(self) -> AbstractContextManager[list[Session]]:
        """Open its stores, and list the sessions in which people speak."""
        raise NotImplementedError

    def stores(self) -> list[str]:
        """List the files that change when something is said."""
        raise NotImplementedError

    def queued(self) -> list[Turn]:
        """List the messages that it has accepted but not yet stored."""
        return []

    def caller(self) -> Caller:
        """Work out who runs a command of its turn. Raise Withheld if they have no memory."""
        return Caller()

    def memory_folders(self) -> list[tuple[str, str]]:
        """List the folders in which it keeps notes of its own, each with its project."""
        return []

    def days_kept(self) -> int:
        """Return the days after which it deletes a conversation, or 0 if it never does."""
        return 0

    def event(self, payload: Json) -> Event:
        """Read what its hook sent, and decide what this turn may have."""
        raise NotImplementedError

    def reply(self, event: Event, text: str, line: str) -> str:
        """Return a hook's output: `text` for the model, and maybe a `line` for the person."""
        return text

    def keep_private(self, event: Event) -> None:
        """Record that a conversation has turned private, if copies of it could hide that."""

    def drives(self, name: str) -> list[str]:
        """List the folders in which it runs another host on behalf of its own callers."""
        return []

    def jobs(self) -> list[Job]:
        return []

    def runs(self, day: str) -> list[Run]:
        return []

    def reword(self, job: Job, text: str) -> None:
        raise HostError(f"{self.name} has no jobs")

    def is_onboarding(self) -> bool:
        """Tell whether it has first-run questions to ask, which memory or a skill would cancel."""
        return False

    def will_write_rules(self) -> bool:
        """Tell whether it has yet to write its own AGENTS.md, which ours would displace."""
        return False

    def is_wired(self) -> bool:
        raise NotImplementedError

    def vet(self) -> None:
        """Raise a fault if it cannot be wired, before anything is changed."""

    def wire(self, asked: bool) -> list[str]:
        """Install its hooks, or unless `asked` only upgrade them. Return what to tell the user."""
        raise NotImplementedError

    def unwire(self) -> list[str]:
        raise NotImplementedError

    def checks(self) -> dict[str, Callable[[], Finding]]:
        """Offer health checks, by name. None of them writes."""
        return {}

    def other_workspaces(self) -> dict[str, str]:
        """Map its other agents to their workspaces."""
        return {}


# The agent programs that can share a workspace. No other room names one. A host's package is
# imported only if it has been wired, or if it needs no wiring.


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
    return next((host.limits for host in readable(ws) if host.loads), Host.limits)


def mode() -> str:
    """Return "off", "full" or "", as the environment asks. A word that we do not know is "off"."""
    asked = os.environ.get(MODE_VARIABLE, "").strip().lower()
    return "" if asked in ("", "on", "1", "true", "yes") else "full" if asked == "full" else "off"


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
    usual = package(OPENCLAW)
    others = [name for name in (*asked, *NAMES) if name != OPENCLAW]
    wired = next(filter(None, (package(name).default_workspace() for name in others)), "")
    if OPENCLAW in asked or (not asked and (usual.is_here() or not wired)):
        return usual.default_workspace()
    if wired or not os.path.isdir(usual.home()):
        return wired or os.path.expanduser(_OWN_WORKSPACE)
    return usual.default_workspace()


def home_of(name: str) -> str:
    variable, usual = FOLDERS[name]
    return os.path.abspath(os.path.expanduser(os.environ.get(variable) or usual))


def reading(ws: Workspace, name: str) -> Host | None:
    """Return a host if this workspace may read it."""
    if name == OPENCLAW:
        return named(ws, name)
    if name not in ws.settings["host_folders"] and not os.path.exists(f"{home_of(name)}/{RECORD}"):
        return None
    host = named(ws, name)
    return host if host and host.is_wired() else None
