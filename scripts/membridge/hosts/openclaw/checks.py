"""Health checks on OpenClaw's side. None of them writes."""

from __future__ import annotations

import os

from ...core import clock, jsonfile
from ...core.finding import Finding, passed, warned, worst
from ...core.jsonfile import dig
from ...core.workspace import Workspace
from .. import launcher
from . import audience, jsonl_store, wiring
from .config import Config

_SETUP = "run mem-bridge setup --host openclaw"
_FAULT_SECONDS = 24 * 3600


def heartbeat(ws: Workspace, config: Config) -> Finding:
    if os.path.exists(config.state_database) or not os.path.isdir(config.sessions):
        return passed("no host here uses HEARTBEAT.md")
    if os.path.isfile(ws.path("HEARTBEAT.md")):
        return passed("HEARTBEAT.md is there")
    return warned("this host reads HEARTBEAT.md, which is missing", "create it")


def store(config: Config) -> Finding:
    name = config.agent
    if os.path.exists(config.database) or jsonl_store.paths(config):
        return passed(f"agent {name}")
    if name not in config.agents:
        return warned(f"the host has no agent {name!r}", 'mend "agent" in memory/bridge.json')
    return warned(
        f"agent {name} has no conversations at {config.database} or in {config.sessions}",
        'talk to it once, or check session.store in openclaw.json and "state_dir" in bridge.json',
    )


def hook(ws: Workspace, config: Config) -> Finding:
    registered = wiring.registration(config, wiring.PLUGIN)
    if not registered:
        return passed("not installed; mem-bridge setup --host openclaw adds it")
    if why := wiring.switched_off(config):
        return warned(f"the plugin is off, because {why}", "change that in openclaw.json")
    program = wiring.folder(config, wiring.PLUGIN) + "/index.mjs"
    if wiring.missing(config) or not os.path.isfile(program):
        return warned("the plugin is not fully installed", _SETUP)
    starts = launcher.check(ws, dig(registered, "python", ""), _SETUP)
    return worst([starts, *_faults(ws), *privacy(config)])


def _faults(ws: Workspace) -> list[Finding]:
    """The plugin notes a hook that timed out or did not start. A later success does not undo it."""
    fault = jsonfile.load_cache(ws.cache("plugin-fault.json"))
    if ws.now.timestamp() - (at := dig(fault, "at", 0.0)) > _FAULT_SECONDS:
        return []
    when = " ".join(clock.day_and_time(at))
    detail = f"a turn at {when} went without memory ({fault.get('event')}): {fault.get('error')}"
    return [warned(detail, "if the machine was not just busy, " + _SETUP)]


def privacy(config: Config) -> list[Finding]:
    """Say where the owner is not recognised, and where others share the owner's session."""
    found = [
        warned(
            f"memory is withheld from everyone on {channel}, where no sender is known as the owner",
            f'add "{channel}:<your id>" to {audience.OWNERS} in openclaw.json',
        )
        for channel in audience.ownerless(config)
    ]
    if why := audience.why_shared(config, f"agent:{config.agent}:main"):
        remedy = (
            "remove that setting from openclaw.json and its bindings"
            if why.startswith("session.")
            else 'set session.dmScope to "per-channel-peer" in openclaw.json and its bindings'
        )
        detail = f"others share the owner's session and its history, because {why}"
        found.append(warned(detail + "; a turn with no known sender gets no memory", remedy))
    return found
