"""OpenClaw as a host. Every command makes one, so its methods import what they need."""

from __future__ import annotations

import os

from ...core import TYPE_CHECKING, Json
from ...core.errors import HostError, UsageError
from ...core.jsonfile import dig, record
from ...core.workspace import Workspace
from .. import OPENCLAW, OPENCLAW_SIGN, TURN_VARIABLE, Event, Host, Job, Limits, named
from ..turns import without_private
from .config import Config, agent_id, config_path, expand, load, user_home

if TYPE_CHECKING:
    from ..turns import Session, Turn


# With any of these in a workspace, or a skill, the host takes its first run to be over.
_SETTLED = ("memory", "MEMORY.md")


class OpenClaw(Host):
    name, wiring = OPENCLAW, "openclaw.wiring"
    loads = tuple(
        f"{stem}.md"
        for stem in "AGENTS SOUL IDENTITY USER TOOLS HEARTBEAT BOOTSTRAP MEMORY".split()
    )
    keeps = "OpenClaw's own stores (transcripts, queue, search index, jobs)"
    path_remedy = 'for the agent, set tools.exec.pathPrepend to ["~/.local/bin"] in openclaw.json'

    def __init__(self, ws: Workspace, state: str) -> None:
        super().__init__(ws)
        self.config = load(state)
        chosen = ws.settings["agent"]
        agent = self.config.agent = agent_id(chosen) if chosen else self.config.owner(ws.root)
        if not self.config.agent:
            self.why_unowned = (
                'no agent of the host has this workspace; set "agent" in memory/bridge.json'
            )
        self.zone = self.config.get("agents.defaults.userTimezone", "")
        most = self.config.setting(agent, "bootstrapMaxChars", Host.limits.file)
        total = self.config.setting(agent, "bootstrapTotalMaxChars", Host.limits.total)
        self.limits = Limits(most, min(most, Host.limits.user), total)
        self.scope = f"{state} {self.config.agent}"
        self.path = tuple(expand(str(p)) for p in self.config.get("tools.exec.pathPrepend", []))
        self.in_turn = os.environ.get(OPENCLAW_SIGN) == "exec"

    def sessions(self) -> list[Session]:
        from . import turns

        return turns.sessions(self.config)

    def stores(self) -> list[str]:
        from . import turns

        database = self.config.database
        return [database, database + "-wal", *turns.paths(self.config)]

    def queued(self) -> list[Turn]:
        from . import turns

        return turns.queued(self.config)

    def event(self, payload: Json) -> Event:
        from . import audience

        name, key = dig(payload, "event", ""), dig(payload, "key", "")
        usual = Event(name, key, conversation=dig(payload, "session", ""))
        if name in ("capture", "reset"):
            return usual._replace(captures=True, resets=name == "reset")
        if name not in ("bootstrap", "dispatch"):
            raise UsageError(f"unknown event {name[:30]!r}")
        everyone = audience.parties(payload)
        if why := audience.why_withheld(self.config, everyone):
            return Event(name, key, captures=name == "bootstrap", why_withheld=why)
        is_typed = not (everyone[0].is_scheduled or everyone[0].is_relayed)
        message = dig(payload, "message", "") if is_typed else ""
        if name == "bootstrap":
            period = f"{usual.conversation} {self.ws.today}"
            return usual._replace(briefs=True, period=period, message=message, captures=True)
        # What is found now waits in the session's queue for whichever turn comes next. So a shared
        # session, and a command that starts no turn, leave recall to the prompt. So does webchat,
        # whose sender is not known yet, and a private tag, whose conversation is not.
        is_unknown = everyone[0].channel == audience.OPERATOR or without_private(message) != message
        if message.startswith("/") or is_unknown or audience.why_shared(self.config, key):
            return Event(name, key)
        # The host puts "System:" before each line, and that must not lend a note its voice.
        return Event(name, key, message=message, margin="> ")

    def drives(self, name: str) -> list[str]:
        # Its own Codex has another home, where our hooks are not, unless it is told otherwise.
        sign = "claude-cli" if name == "claude-code" else "'homeScope': 'user'"
        if sign not in str(self.config.values):
            return []
        agents = self.config.agents
        chosen = (self.config.setting(agent, "cwd", "") for agent in agents)
        return [*map(self.config.workspace, agents), *map(expand, filter(None, chosen))]

    def jobs(self) -> list[Job]:
        from . import cron

        return cron.jobs(self.config)

    def runs(self, day: str) -> list[tuple[str, Job, str]]:
        from . import cron

        return cron.runs(self.config, day)

    def reword(self, job: Job, text: str) -> None:
        from . import cron

        cron.edit(self.config, job, text)

    def is_onboarding(self) -> bool:
        if self.why_unowned or any(os.path.exists(self.ws.path(name)) for name in _SETTLED):
            return False
        return self.will_write_rules() or os.path.exists(self.ws.path("BOOTSTRAP.md"))

    def will_write_rules(self) -> bool:
        used = (self.ws.path("AGENTS.md"), self.config.sessions, self.config.database)
        skips = self.config.get("agents.defaults.skipBootstrap", False)
        return not (self.why_unowned or skips or any(map(os.path.lexists, used)))

    def is_wired(self) -> bool:
        return self.config.agent in dig(self.config.registry(), "agents", {})

    def other_workspaces(self) -> dict[str, str]:
        agents = (agent for agent in self.config.agents if agent != self.config.agent)
        return {agent: self.config.workspace(agent) for agent in agents}


def find(ws: Workspace) -> OpenClaw | None:
    chosen = ws.settings["state_dir"]
    if chosen and not os.path.isdir(ws.path(chosen)):
        raise HostError(f"state_dir {chosen} is not a folder; mend it in memory/bridge.json")
    state = ws.path(chosen) if chosen else home()
    return OpenClaw(ws, state) if is_here(state) else None


def is_here(state: str = "") -> bool:
    state = state or home()
    marks = (config_path(state), state + "/agents", state + "/cron", state + "/state")
    return any(map(os.path.exists, marks))


def default_workspace() -> str:
    config = load(home())
    folder = config.workspace(config.working_here() or config.default_agent)
    if "${" in folder and not os.path.isdir(folder):  # perhaps only the gateway has the variable
        unset = folder[folder.index("${") :].partition("/")[0]
        raise HostError(f"{unset} in {config.path} is not set here; set it, or give --workspace")
    return folder


def turn_workspace() -> str:
    if told := dig(_turn(), "workspace", ""):
        return str(told)
    try:
        config = load(home())
    except HostError:  # it is reported later, and stops no command
        return ""
    return config.workspace(agent) if (agent := config.working_here()) else ""


def why_refused(ws: Workspace) -> str:
    """Without a config to read, as in a sandbox, only the host's own word makes an owner."""
    from . import audience

    try:
        config = getattr(named(ws, "openclaw"), "config", None)
    except HostError:
        config = None
    return audience.why_refused(config or Config(home(), "", {}), audience.parties(_turn()))


def home() -> str:
    if chosen := os.environ.get("OPENCLAW_STATE_DIR"):
        return expand(chosen)
    usual, former = user_home() + "/.openclaw", user_home() + "/.clawdbot"
    return former if os.path.isdir(former) and not os.path.isdir(usual) else usual


def _turn() -> Json:
    return record(os.environ.get(TURN_VARIABLE, ""))
