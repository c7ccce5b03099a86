"""Health checks on OpenClaw's side. None of them writes."""

from __future__ import annotations

import os

from ...core.finding import Finding, failed, passed, warned
from ...core.jsonfile import dig
from ...core.workspace import Workspace
from . import audience, wiring
from .config import Config


def heartbeat(ws: Workspace, config: Config) -> Finding:
    if os.path.exists(config.state_database) or not os.path.isdir(config.sessions):
        return passed("no host here uses HEARTBEAT.md")
    if os.path.isfile(ws.path("HEARTBEAT.md")):
        return passed("HEARTBEAT.md is there")
    return warned("this host reads HEARTBEAT.md, which is missing", "create it")


def agent(config: Config) -> Finding:
    name = config.agent
    if name and name not in config.agents and not os.path.isdir(f"{config.state}/agents/{name}"):
        return warned(f"the host has no agent {name!r}", 'mend "agent" in memory/bridge.json')
    return passed(f"agent {name}")


def hook(config: Config) -> Finding:
    if not (registered := wiring.registration(config)):
        return passed("not installed; mem-bridge setup --hook adds it")
    if not os.access(dig(registered, "python", ""), os.X_OK):
        return failed("the Python that it runs is gone", "run mem-bridge setup --hook")
    if not wiring.is_enabled(config):
        return warned(
            "installed, but switched off in the host's config",
            "run openclaw hooks enable mem-bridge",
        )
    if why := audience.why_withheld(config, f"agent:{config.agent}:main"):
        return warned(
            f"it injects nothing, because {why}", "change that in openclaw.json to get briefings"
        )
    return passed("on")
