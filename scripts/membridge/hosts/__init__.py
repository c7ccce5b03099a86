"""The agent programs that can share a workspace, and what each offers. No other room names one."""

from __future__ import annotations

import os
from datetime import datetime
from functools import lru_cache

from ..core import TYPE_CHECKING, Json, NamedTuple, jsonfile
from ..core.errors import HostError, UsageError
from ..core.walls import Caller
from ..core.workspace import Workspace

if TYPE_CHECKING:
    from .turns import Session, Turn

# The one host that is read without being wired, and the variables that its commands get.
OPENCLAW, OPENCLAW_SIGN, TURN_VARIABLE = "openclaw", "OPENCLAW_SHELL", "MEM_BRIDGE_TURN"
# What set-up takes for any client of `mem-bridge mcp`, of which we read and write nothing.
MCP = "mcp"
# "off" keeps a run out of memory, and "full" makes a scripted run count as the person's own.
MODE_VARIABLE = "MEM_BRIDGE"
WHY_OFF = f"{MODE_VARIABLE} is off"
# What set-up leaves in a coding host's folder. The workspace may be synced to an unwired machine.
RECORD = "mem-bridge.json"


class Program(NamedTuple):
    """What every command must know of a coding host. Its module is loaded only if it is wired."""

    title: str
    command: str
    sign: str  # the variable that it sets for the commands of a turn
    folder: str
    folder_variable: str  # moves that folder
    subfolder: str = ""  # where it then is, under what the variable names

    def home(self) -> str:
        moved = os.environ.get(self.folder_variable)
        return os.path.abspath(os.path.expanduser(moved + self.subfolder if moved else self.folder))

    def is_here(self) -> bool:
        programs = (f"{folder}/{self.command}" for folder in os.get_exec_path())
        return os.path.isdir(self.home()) or any(map(os.path.isfile, programs))

    def is_calling(self) -> bool:
        return bool(os.environ.get(self.sign))

    def default_workspace(self) -> str:
        """Return the workspace that it is wired to, if any."""
        return str(jsonfile.dig(jsonfile.load_cache(f"{self.home()}/{RECORD}"), "workspace", ""))


# A new coding host is a row here, and a module of that name whose `find` is a `CodingHost`.
CODING = {
    "claude-code": Program(
        "Claude Code", "claude", "CLAUDE_CODE_SESSION_ID", "~/.claude", "CLAUDE_CONFIG_DIR"
    ),
    "codex": Program("Codex", "codex", "CODEX_THREAD_ID", "~/.codex", "CODEX_HOME"),
    "copilot": Program(
        "Copilot CLI", "copilot", "COPILOT_AGENT_SESSION_ID", "~/.copilot", "COPILOT_HOME"
    ),
    "opencode": Program(
        "OpenCode", "opencode", "OPENCODE", "~/.config/opencode", "XDG_CONFIG_HOME", "/opencode"
    ),
}
NAMES = (OPENCLAW, *CODING)


class Unowned(HostError):
    """There is a host, but none of its agents has this workspace."""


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
    """A host as it concerns one workspace."""

    name = title = ""
    # The module with its `Wiring`, which only set-up and checks load.
    wiring = ""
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

    def sessions(self) -> list[Session]:
        """List the sessions in which people speak."""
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

    def off_reply(self, payload: Json, line: str) -> str:
        """Return the output that tells the person why there is no memory, if this event can."""
        return ""

    def keep_private(self, event: Event) -> None:
        """Record that a conversation has turned private, if copies of it could hide that."""

    def drives(self, name: str) -> list[str]:
        """List the folders in which it runs another host on behalf of its own callers."""
        return []

    def jobs(self) -> list[Job]:
        return []

    def runs(self, day: str) -> list[tuple[str, Job, str]]:
        """List the time, job and outcome of each of a day's runs."""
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

    def setup(self) -> Json:
        """Return its `Wiring`, which can `vet`, `install`, `uninstall` and offer `checks`."""
        return _module(self.wiring).Wiring(self)

    def other_workspaces(self) -> dict[str, str]:
        """Map its other agents to their workspaces."""
        return {}


def package(name: str) -> Json:
    """Return what answers `home`, `is_here` and `default_workspace` before there is a workspace."""
    if name not in NAMES:
        raise UsageError(f"no host {name[:30]!r}; the hosts are {', '.join(NAMES)}")
    return CODING.get(name) or _module(name)


@lru_cache(maxsize=len(NAMES))
def named(ws: Workspace, name: str) -> Host | None:
    """Return one host, wired or not. A command gets the same object each time it asks."""
    package(name)
    host: Host | None = _module(name).find(ws)
    return host


def reading(ws: Workspace, name: str) -> Host | None:
    """Return a host if this workspace may read it."""
    if name not in CODING:
        return named(ws, name)
    is_known = name in ws.settings["host_folders"] or CODING[name].default_workspace()
    return host if is_known and (host := named(ws, name)) and host.is_wired() else None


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
    if not any(program.is_calling() for program in CODING.values()):
        return ""
    return "run it alone, by its bare name, with no heredoc, pipe or backslash, or see memcheck"


def _module(name: str) -> Json:
    return __import__(name.replace("-", "_"), globals(), fromlist=["__name__"], level=1)
