"""Install the skill and wire its hosts, or undo that."""

from __future__ import annotations

from .. import hosts
from ..core import bundle
from ..core.errors import HostError
from ..core.workspace import Workspace
from ..hosts.host import Host
from ..layers import rules
from . import skill


def install(ws: Workspace, wanted: list[str]) -> list[str]:
    """Return what to tell the user. Hosts that were wired before are upgraded."""
    asked = [_host(ws, name) for name in dict.fromkeys(wanted)]
    with ws.writing():
        skill.copy_skill(ws)
        rules.put_block(ws, bundle.template("AGENTS-block.md"))
        skill.create_files(ws)
    lines = [f"Installed in {ws.path(bundle.SKILL)}; commands are linked in {skill.bin_folder()}."]
    lines += [
        f"{path} is another program's, and was left alone." for path in skill.link_commands(ws)
    ]
    found = asked + [host for host in hosts.readable(ws) if host.name not in wanted]
    lines.append(_capture_state(ws, found))
    return lines + [line for host in found for line in host.wire(asked=host in asked)]


def uninstall(ws: Workspace) -> list[str]:
    lines = [line for host in hosts.readable(ws) for line in host.unwire()]
    skill.uninstall(ws)
    done = f"Removed the skill, its links, hook and AGENTS.md block. Memory stays in {ws.root}."
    return [*lines, done]


def _host(ws: Workspace, name: str) -> Host:
    if not (host := hosts.package(name).find(ws)):
        raise HostError(f"{name} is not on this machine; run setup without it")
    if host.why_unowned:
        raise hosts.Unowned(host.why_unowned)
    return host


def _capture_state(ws: Workspace, found: list[Host]) -> str:
    if ws.settings["capture"] == "off":
        return "Capture is off."
    if found and all(host.why_unowned for host in found):
        return f"Nothing is captured: {found[0].why_unowned}."
    return (
        "Capture is on: private chats are copied to memory-transcripts/. "
        'To switch it off, set "capture": "off" in memory/bridge.json.'
    )
