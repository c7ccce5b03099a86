"""Checks on what surrounds the workspace: PATH, the host and the embedding cache. None writes."""

from __future__ import annotations

import os
import shutil

from ..core import bundle, jsonfile
from ..core.finding import FAIL, WARN, Finding, passed, some
from ..core.jsonfile import dig
from ..core.text import count
from ..core.workspace import Workspace
from ..features import capture, hook
from ..hosts.openclaw import config, dialogue, wiring
from ..setup import skill

PATH_REMEDY = (
    'add ~/.local/bin to PATH; for the agent, set tools.exec.pathPrepend to ["~/.local/bin"] in '
    "openclaw.json"
)


def commands(ws: Workspace) -> Finding:
    host = config.find_if_readable(ws)
    prepended = (
        [config.expand(str(p)) for p in host.get("tools.exec.pathPrepend", [])] if host else []
    )
    path = os.pathsep.join([*prepended, os.environ.get("PATH", "")])
    found = {name: shutil.which(name, path=path) for name in bundle.COMMANDS}
    if missing := [name for name, place in found.items() if not place]:
        linked = os.path.exists(f"{skill.bin_folder()}/{missing[0]}")
        return (
            WARN,
            f"not on PATH: {some(missing)}",
            PATH_REMEDY if linked else "run mem-bridge setup",
        )
    if foreign := [place for place in found.values() if place and not skill.is_ours(place)]:
        return (
            WARN,
            f"another program comes first: {some(foreign)}",
            "remove it, and run mem-bridge setup",
        )
    return passed("all four are on PATH")


def heartbeat(ws: Workspace) -> Finding:
    host = config.find_if_readable(ws)
    if not host or os.path.exists(host.state_database) or not os.path.isdir(host.sessions):
        return passed("no host here uses HEARTBEAT.md")
    if os.path.isfile(ws.path("HEARTBEAT.md")):
        return passed("HEARTBEAT.md is there")
    return WARN, "this host reads HEARTBEAT.md, which is missing", "create it"


def workspace(ws: Workspace) -> Finding:
    """One OPENCLAW_WORKSPACE for the whole gateway sends every agent's memory to one place."""
    named, host = os.environ.get("OPENCLAW_WORKSPACE"), config.find_if_readable(ws)
    if not named:
        return passed(ws.root)
    named = os.path.realpath(os.path.expanduser(named))
    others = (
        [a for a in host.agents if os.path.realpath(host.workspace(a)) != named] if host else []
    )
    here = os.path.realpath(".") != named and os.path.isfile("memory/bridge.json")
    if here or os.path.realpath(ws.root) != named or (host and host.owner(named) and others):
        whose = f"agent {some(others)}" if others else "any other agent"
        detail = (
            f"OPENCLAW_WORKSPACE is {named}, so {whose} would use that memory instead of its own"
        )
        return WARN, detail, "unset OPENCLAW_WORKSPACE; each agent's folder is found without it"
    return passed(ws.root)


def capturing(ws: Workspace) -> Finding:
    host = config.find(ws)
    if ws.settings["capture"] == "off" or not host:
        return passed("off" if host else "no OpenClaw here, so there is nothing to capture")
    if not host.agent:
        cause, _, remedy = capture.UNOWNED.partition("; ")
        return WARN, f"nothing is captured: {cause}", remedy
    if host.agent not in host.agents and not os.path.isdir(f"{host.state}/agents/{host.agent}"):
        return WARN, f"the host has no agent {host.agent!r}", 'mend "agent" in memory/bridge.json'
    with dialogue.sessions(host) as sessions:
        stored = count(len(sessions), "session")
    if unread := sum(cursor.get("unread", 0) for cursor in capture.cursors(ws).values()):
        return WARN, capture.unread_notice(unread), "then run mem-bridge capture"
    return passed(f"{ws.settings['capture']} turns of agent {host.agent}, {stored}")


def hooked(ws: Workspace) -> Finding:
    host = config.find_if_readable(ws)
    registered = host and wiring.registration(host)
    if not host or not registered:
        return passed("not installed; mem-bridge setup --hook adds it")
    status = jsonfile.load_cache(ws.cache(hook.STATUS))
    again = "run mem-bridge setup --hook"
    if not os.access(dig(registered, "python", ""), os.X_OK):
        return FAIL, "the Python that it runs is gone", again
    if not wiring.is_enabled(host):
        return (
            WARN,
            "installed, but switched off in the host's config",
            "run openclaw hooks enable mem-bridge",
        )
    if status.get("error"):
        return WARN, f"at {status.get('at')}: {status['error']}", f"mend that, or {again}"
    if why := hook.why_withheld(ws, f"agent:{host.agent}:main"):
        return (
            WARN,
            f"it injects nothing, because {why}",
            "change that in openclaw.json to get briefings",
        )
    return passed(f"last ran at {status['at']}" if status.get("at") else "on; it has not run yet")


def embeddings(ws: Workspace) -> Finding:
    if not ws.embedding_url:
        return passed("no server is set, so search is by keywords")
    from ..search.semantic.cache import Cache
    from ..search.semantic.server import Embedder

    cache = Cache(ws, Embedder(ws, ws.embedding_url))
    done, total = cache.coverage()
    detail = (
        f"{done:,} of {count(total, 'piece')} embedded ({100 * done // total if total else 100}%)"
    )
    return passed(detail) if done == total else (WARN, detail, "run mem-bridge embed")
