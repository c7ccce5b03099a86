"""Install the skill and wire its hosts, or undo that."""

from __future__ import annotations

import os
import shlex

from .. import hosts
from ..core import bundle, settings
from ..core.errors import HostError
from ..core.typed import Json
from ..core.workspace import Workspace
from ..formats import json_layout
from ..hosts.host import Host
from ..layers import rules
from ..state import outcomes
from . import skill


def install(ws: Workspace, wanted: list[str]) -> list[str]:
    """Return what to tell the user. Hosts that were wired before are upgraded."""
    asked = [_host(ws, name) for name in dict.fromkeys(wanted)]
    found = asked + [host for host in hosts.readable(ws) if host not in asked]
    lines = _place(ws, found, waits=is_waiting(ws) and set(wanted) <= {hosts.USUAL})
    for host in found:
        lines += host.wire(asked=host in asked)
        outcomes.clear(ws, host)
        if host.moved_to:
            _note_folder(ws, host.name, host.moved_to)
    return [*lines, _capture_state(ws, found), *_other_hosts(ws, found)]


def is_waiting(ws: Workspace) -> bool:
    """Tell whether a host has its first run ahead, which memory in the workspace would cancel."""
    return any(host.is_onboarding() for host in hosts.readable(ws))


def uninstall(ws: Workspace, wanted: list[str]) -> list[str]:
    """With hosts named, the skill stays if another host still uses it."""
    found = hosts.readable(ws)
    for name in wanted:
        hosts.package(name)  # an unknown name is an error
    leaving = [host for host in found if host.name in wanted or not wanted]
    lines = []
    for host in leaving:
        lines += host.unwire()
        if host.moved_to:
            _note_folder(ws, host.name, "")
    if users := [host for host in found if host not in leaving and not host.why_unowned]:
        for host in users:
            host.wire(asked=False)  # people link one file of instructions into two hosts
        return [*lines, f"The skill stays in {ws.root} for {', '.join(h.name for h in users)}."]
    linked = skill.linked_workspace()
    if not os.path.lexists(ws.path(bundle.SKILL)) and linked not in ("", ws.root):
        advice = f"to remove the one in {linked} and its hooks, give it as --workspace"
        done = f"No skill is installed in {ws.root}; {advice}."
    else:
        done = f"Removed the skill, its links, hook and AGENTS.md block. Memory stays in {ws.root}."
    others = [folder for host in found for folder in host.other_workspaces().values()]
    skill.uninstall(ws, heirs=[*others, *_wired_workspaces().values()])
    return [*lines, done]


def _place(ws: Workspace, found: list[Host], waits: bool) -> list[str]:
    awaits_rules = any(host.will_write_rules() for host in found)
    if waits:
        skill.copy_skill(ws, aside=True)
    else:
        with ws.writing():
            skill.copy_skill(ws)
            skill.create_files(ws)
    rules.put_block(ws, later=awaits_rules)
    lines = [f"Installed in {ws.path(bundle.SKILL)}; commands are linked in {bundle.bin_folder()}."]
    lines += [
        f"{path} is another program's, and was left alone." for path in skill.link_commands(ws)
    ]
    if waits:
        lines.append("Memory starts when the host's first-run questions are over, or at a note.")
    return lines


def _host(ws: Workspace, name: str) -> Host:
    if not (host := hosts.named(ws, name)):
        raise HostError(f"{name} is not on this machine; run setup without it")
    if name == hosts.USUAL and host.why_unowned:
        raise hosts.Unowned(host.why_unowned)
    host.vet()
    return host


def _note_folder(ws: Workspace, name: str, folder: str) -> None:
    """Other hosts' hooks lack the variable that moved this one's folder."""
    folders = {k: v for k, v in (ws.settings["host_folders"] | {name: folder}).items() if v}

    def change(stored: Json) -> None:
        stored["host_folders"] = ws.settings["host_folders"] = folders
        if not folders:
            del stored["host_folders"]

    with ws.writing():
        json_layout.update(ws.path(settings.PATH), {}, change)


def _capture_state(ws: Workspace, found: list[Host]) -> str:
    if ws.settings["capture"] == "off":
        return "Capture is off."
    if found and all(host.why_unowned for host in found):
        return f"Nothing is captured: {found[0].why_unowned}."
    return (
        "Capture is on: private chats are copied to memory-transcripts/. "
        'To switch it off, set "capture": "off" in memory/bridge.json.'
    )


def _other_hosts(ws: Workspace, found: list[Host]) -> list[str]:
    """Name the hosts that are on this machine but not wired here, and how to wire each."""
    wired, elsewhere = [host.name for host in found if host.is_wired()], _wired_workspaces()
    lines = []
    for name in hosts.NAMES:
        if name not in wired and hosts.package(name).is_here():
            command = f"mem-bridge setup --host {name}"
            lines.append(
                f"{name} keeps its memory in {elsewhere[name]}. To share this one: {command}"
                if name in elsewhere
                else f"Found {name}. To wire it: {command}"
            )
            lines[-1] += f" --workspace {shlex.quote(ws.root)}" * (name != hosts.USUAL)
    return lines


def _wired_workspaces() -> dict[str, str]:
    found = {name: hosts.package(name).default_workspace() for name in hosts.FOLDERS}
    return {name: folder for name, folder in found.items() if os.path.isdir(folder)}
