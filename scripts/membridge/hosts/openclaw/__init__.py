"""OpenClaw as a host, with its jobs. Every command makes one, so methods import what they need."""

from __future__ import annotations

import os

from ...core import Json, clock, files
from ...core.errors import HostError, UsageError
from ...core.jsonfile import dig, record
from ...core.text import clip, tidy
from ...core.workspace import Workspace
from .. import OPENCLAW, OPENCLAW_SIGN, TURN_VARIABLE, Event, Host, Job, Limits, named
from ..turns import Session, Turn, without_private
from .config import Config, Database, agent_id, agent_of, config_path, expand, load, user_home

# With any of these in a workspace, or a skill, the host takes its first run to be over.
_SETTLED = ("memory", "MEMORY.md")
_RUNS = "SELECT started_at_ms, job_id, status FROM cron_run_receipts"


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
        database = self.config.database
        return [database, database + "-wal", *self.config.session_files()]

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
        """List this agent's jobs, without those that the host made for itself."""
        found = []
        for job in self.config.jobs():
            given = dig(job, "agentId", "").strip() or agent_of(dig(job, "sessionKey", ""))
            agent = agent_id(given) if given else self.config.default_agent
            if dig(job, "id", "") and agent == self.config.agent and not _is_hosts_own(job):
                found.append(_job(job))
        return found

    def runs(self, day: str) -> list[tuple[str, Job, str]]:
        config, jobs = self.config, {job.id: job for job in self.jobs()}
        if os.path.exists(config.state_database):
            rows = Database(config.state_database).rows(_RUNS)
        else:
            logs = [files.read_text(f"{config.state}/cron/runs/{name}.jsonl") for name in jobs]
            lines = [record(line) or {} for log in logs for line in log.split("\n")]
            rows = [(run.get("runAtMs"), run.get("jobId"), run.get("status")) for run in lines]
        dated = [(*clock.day_and_time(ms), jobs[n], str(how)) for ms, n, how in rows if n in jobs]
        return sorted((run[1:] for run in dated if run[0] == day), key=lambda run: run[0])

    def reword(self, job: Job, text: str) -> None:
        """Its jobs are edited only through its own command."""
        import subprocess

        flag = "--system-event" if job.is_event else "--message"
        words = ["openclaw", "cron", "edit", job.id, flag, text]
        env = os.environ | {"OPENCLAW_STATE_DIR": self.config.state}
        try:
            done = subprocess.run(words, env=env, input=b"", capture_output=True, timeout=120)
        except FileNotFoundError:
            raise HostError("the openclaw command is not on PATH; the job is unchanged") from None
        except subprocess.TimeoutExpired:
            raise HostError("openclaw cron edit did not finish; is the gateway running?") from None
        if done.returncode:
            said = (done.stderr or done.stdout).decode("utf-8", "replace")
            raise HostError(f"openclaw cron edit failed: {clip(said, 200)}")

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


def _job(stored: Json) -> Job:
    return Job(
        id=dig(stored, "id", ""),
        name=tidy(dig(stored, "name", "")),
        text=tidy(dig(stored, "payload.message", "") or dig(stored, "payload.text", "")),
        schedule=_schedule(dig(stored, "schedule", {})),
        enabled=dig(stored, "enabled", True),
        created=clock.parse(dig(stored, "createdAtMs", None)),
        fires=clock.parse(dig(stored, "schedule.at", None)),
        is_event=dig(stored, "payload.kind", "") == "systemEvent",
    )


def _is_hosts_own(job: Json) -> bool:
    # A user's script may declare a job too, so the key alone does not settle it.
    key = dig(job, "declarationKey", "")
    return bool(
        key.startswith(("memory-core:", "heartbeat", "skill-collection-review", "openclaw"))
        or dig(job, "payload.kind", "") == "heartbeat"
        or "__openclaw_" in dig(job, "payload.message", "") + dig(job, "payload.text", "")
    )


def _schedule(schedule: Json) -> str:
    kind: str = dig(schedule, "kind", "unknown")
    if kind == "cron":
        return f"cron {dig(schedule, 'expr', '')} {dig(schedule, 'tz', '')}".strip()
    if kind == "at":
        return "once at " + " ".join(clock.day_and_time(schedule.get("at")))
    if kind == "every":
        ms = dig(schedule, "everyMs", 0)
        units = (("d", 86_400_000), ("h", 3_600_000), ("m", 60_000), ("s", 1000), ("ms", 1))
        return next(f"every {ms // size}{unit}" for unit, size in units if ms % size == 0)
    return kind
