"""Checks on what surrounds the workspace: PATH, the host and the embedding cache. None writes."""

from __future__ import annotations

import os
import shutil

from .. import hosts
from ..core import bundle, settings
from ..core.finding import Finding, passed, some, warned, worst
from ..core.jsonfile import dig
from ..core.text import count
from ..core.workspace import Workspace
from ..features import capture
from ..hosts.host import Host
from ..setup import skill
from ..state import cursors, outcomes


def commands(ws: Workspace) -> Finding:
    found_hosts = hosts.readable(ws)
    prepended = [folder for host in found_hosts for folder in host.path]
    remedies = ["add ~/.local/bin to PATH", *filter(None, (h.path_remedy for h in found_hosts))]
    path = os.pathsep.join([*prepended, os.environ.get("PATH", "")])
    found = {name: shutil.which(name, path=path) for name in bundle.COMMANDS}
    if missing := [name for name, place in found.items() if not place]:
        linked = os.path.exists(f"{bundle.bin_folder()}/{missing[0]}")
        return warned(
            f"not on PATH: {some(missing)}",
            "; ".join(remedies) if linked else "run mem-bridge setup",
        )
    if foreign := [place for place in found.values() if place and not skill.is_ours(place)]:
        return warned(
            f"another program comes first: {some(foreign)}", "remove it, and run mem-bridge setup"
        )
    return passed("all four are on PATH")


def heartbeat(ws: Workspace) -> Finding:
    return worst(_offered(hosts.readable(ws), "heartbeat") or [passed("no host here has one")])


def workspace(ws: Workspace) -> Finding:
    """One variable for a whole gateway sends every agent's memory to one place."""
    variable = settings.WORKSPACE_VARIABLE
    if not (named := os.environ.get(variable)):
        return passed(ws.root)
    named = os.path.realpath(os.path.expanduser(named))
    owners = [host for host in hosts.readable(ws) if not host.why_unowned]
    agents = (pair for host in owners for pair in host.other_workspaces().items())
    others = [agent for agent, folder in agents if os.path.realpath(folder) != named]
    here = os.path.realpath(".") != named and os.path.isfile(settings.PATH)
    if here or others or os.path.realpath(ws.root) != named:
        whose = f"agent {some(others)}" if others else "any other agent"
        return warned(
            f"{variable} is {named}, so {whose} would use that memory instead of its own",
            f"unset {variable}; each agent's folder is found without it",
        )
    return passed(ws.root)


def capturing(ws: Workspace) -> Finding:
    try:
        found = hosts.owning(ws)
    except hosts.Unowned as error:
        cause, _, remedy = str(error).partition("; ")
        is_off = ws.settings["capture"] == "off"
        return passed("off") if is_off else warned(f"nothing is captured: {cause}", remedy)
    if ws.settings["capture"] == "off" or not found:
        return passed("off" if found else "no host here, so there is nothing to capture")
    return worst([*(_captured(ws, host) for host in found), *_offered(found, "capture")])


def hooked(ws: Workspace) -> Finding:
    found = hosts.readable(ws)
    findings = [*_offered(found, "hook"), *(f for host in found for f in _outcomes(ws, host))]
    return worst(findings or [passed("no host is wired")])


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
    return passed(detail) if done == total else warned(detail, "run mem-bridge embed")


def _outcomes(ws: Workspace, host: Host) -> list[Finding]:
    found = []
    for event, outcome in outcomes.load(ws, host).items():
        ran = f"{host.name} {event} at {dig(outcome, 'at', '')}"
        if error := dig(outcome, "error", ""):
            found.append(warned(f"{ran}: {error}", "mend that, or run mem-bridge setup again"))
        elif why := dig(outcome, "withheld", ""):
            found.append(passed(f"{ran} withheld memory, because {why}"))
        else:
            found.append(passed(ran))
    return found


def _captured(ws: Workspace, host: Host) -> Finding:
    with host.sessions() as sessions:
        stored = count(len(sessions), "session")
    if unread := sum(cursor.unread for cursor in cursors.load(ws, host).values()):
        return warned(capture.unread_notice(unread), "then run mem-bridge capture")
    return passed(f"{ws.settings['capture']} turns of {host.name}, {stored}")


def _offered(found: list[Host], name: str) -> list[Finding]:
    return [check() for host in found if (check := host.checks().get(name))]
