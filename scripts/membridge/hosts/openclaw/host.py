"""OpenClaw as a host. Every command makes one, so its methods import what they need."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from ...core.hints import TYPE_CHECKING
from ...core.workspace import Workspace
from ..host import Host, Job, Run
from . import config, expand

if TYPE_CHECKING:
    from ...core.finding import Finding
    from ..turns import Session, Turn


class OpenClaw(Host):
    name = "openclaw"
    loads = tuple(
        f"{stem}.md"
        for stem in "AGENTS SOUL IDENTITY USER TOOLS HEARTBEAT BOOTSTRAP MEMORY".split()
    )
    path_remedy = 'for the agent, set tools.exec.pathPrepend to ["~/.local/bin"] in openclaw.json'

    def __init__(self, ws: Workspace, state: str) -> None:
        super().__init__(ws)
        self.config = config.load(state)
        self.config.agent = ws.settings["agent"] or self.config.owner(ws.root)
        if not self.config.agent:
            self.why_unowned = (
                'no agent of the host has this workspace; set "agent" in memory/bridge.json'
            )
        self.zone = self.config.get("agents.defaults.userTimezone", "")
        self.scope = f"{state} {self.config.agent}"
        self.path = tuple(expand(str(p)) for p in self.config.get("tools.exec.pathPrepend", []))
        self.in_turn = os.environ.get("OPENCLAW_SHELL") == "exec"

    @contextmanager
    def sessions(self) -> Iterator[list[Session]]:
        from . import jsonl_store

        found = jsonl_store.sessions(self.config)
        if not os.path.exists(self.config.database):
            yield found
            return
        from . import sqlite_store
        from .database import Database

        with Database(self.config.database) as db:
            yield found + sqlite_store.sessions(db, self.config)

    def stores(self) -> list[str]:
        from . import jsonl_store

        database = self.config.database
        return [database, database + "-wal", *jsonl_store.paths(self.config)]

    def queued(self) -> list[Turn]:
        from . import inbox

        return inbox.queued(self.config)

    def why_withheld(self, session: str) -> str:
        from . import audience

        return audience.why_withheld(self.config, session)

    def jobs(self) -> list[Job]:
        from . import cron

        return cron.jobs(self.config)

    def runs(self, day: str) -> list[Run]:
        from . import cron

        return cron.runs(self.config, day)

    def reword(self, job: Job, text: str) -> None:
        from . import cron

        cron.edit(self.config, job, text)

    def wire(self, asked: bool) -> list[str]:
        from . import wiring

        if not asked and not wiring.registration(self.config):
            return []
        wiring.install(self.ws, self.config, switch_on=asked)
        why = self.why_withheld(f"agent:{self.config.agent}:main")
        withheld = f" It will inject nothing: {why}." * bool(why)
        return ["The hook is installed; restart the gateway." + withheld]

    def unwire(self) -> list[str]:
        from . import wiring

        wiring.uninstall(self.config)
        return []

    def checks(self) -> dict[str, Callable[[], Finding]]:
        from . import checks

        return {
            "heartbeat": lambda: checks.heartbeat(self.ws, self.config),
            "capture": lambda: checks.agent(self.config),
            "hook": lambda: checks.hook(self.config),
        }

    def other_workspaces(self) -> dict[str, str]:
        agents = (agent for agent in self.config.agents if agent != self.config.agent)
        return {agent: self.config.workspace(agent) for agent in agents}
