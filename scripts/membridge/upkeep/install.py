"""Copy the skill into a workspace, link its commands and wire its hosts, or undo that."""

from __future__ import annotations

import contextlib
import json
import os
import shlex
import shutil
import sys

from .. import hosts
from ..core import Json, files, jsonfile, workspace
from ..core.entry import PINNED, Entry
from ..core.errors import Fault, HostError
from ..core.jsonfile import dig
from ..core.workspace import Workspace
from ..features import start
from ..formats import edit_json, markdown
from ..hosts import Host
from ..memory import daily, journals, prose, records
from ..memory.ledger import Ledger

_MANIFEST = ".installed.json"
_EARLIER = ".earlier.json"  # the workspaces that the commands were linked to before this one
# The host loads skills from here too, but does not take one for a sign that its first run is over.
_ASIDE = ".agents/" + workspace.SKILL
# In the cache, while MCP clients run this machine's copy. They are wired in no file that we know.
MCP_CLIENTS = "mcp.json"
# A command on PATH. The python3 there may be a shim that takes longer than the command does. The
# Python's path is true of one machine, so it is kept out of the workspace, which may be synced.
# The script is run through a link, by which it knows that nobody chose this workspace's copy.
_COMMAND = """#!/bin/sh
# Written by mem-bridge setup, which will overwrite changes.
python={}
[ -x "$python" ] || python=python3
exec "$python" -S {} "$@"
"""


def install(ws: Workspace, wanted: list[str], permitted: list[str]) -> list[str]:
    """Return what to tell the user. Hosts that were wired before are upgraded."""
    asked = [_host(ws, name) for name in dict.fromkeys(wanted)]
    found = asked + [host for host in hosts.readable(ws) if host not in asked]
    waits = is_waiting(ws) and set(wanted) <= {hosts.OPENCLAW}
    awaits_rules = any(host.will_write_rules() for host in found)
    if waits:
        _copy_skill(ws, aside=True)
    else:
        with ws.writing():
            _copy_skill(ws, aside=False)
            start.prepare(ws)
            files.create(ws.path(records.MESH_PATH), jsonfile.dumps(records.EMPTY_MESH))
            files.create(ws.path(daily.LATEST), f"# {daily.LATEST_TITLE}\n")
    prose.put_block(ws, later=awaits_rules)
    skill, links = ws.path(workspace.SKILL), workspace.bin_folder()
    lines = [f"Installed in {skill}; commands are linked in {links}."]
    lines += [f"{path} is another program's, and was left alone." for path in _link_commands(ws)]
    if waits:
        lines.append("Memory starts when the host's first-run questions are over, or at a note.")
    for host in found:
        lines += host.setup().install(host in asked, permitted)
        journals.clear_outcomes(ws, host)
        if host.moved_to:
            _note_folder(ws, host.name, host.moved_to)
    return [*lines, _capture_state(ws, found), *_other_hosts(ws, found)]


def mcp_settings(ws: Workspace) -> list[str]:
    """Return what to paste into each client. A desktop app has neither our PATH nor our folder."""
    words = ["-S", ws.path(workspace.SKILL + "/scripts/mem-bridge"), "mcp", "--workspace", ws.root]
    server = {"command": sys.executable, "args": words}
    copilot = server | {"type": "local", "tools": ["*"]}
    private = server | {"args": [*words, "--private"]}
    desktop = "Claude Desktop (claude_desktop_config.json), which will see your private memory"
    clients = {
        "Cursor (~/.cursor/mcp.json), Gemini CLI, Cline and most others": ("mcpServers", server),
        "VS Code (mcp.json)": ("servers", server),
        "Zed (settings.json)": ("context_servers", server),
        "Copilot CLI (~/.copilot/mcp-config.json)": ("mcpServers", copilot),
        "OpenCode (opencode.json)": ("mcp", {"type": "local", "command": [sys.executable, *words]}),
        desktop: ("mcpServers", private),
    }
    return [
        f"For {name}:\n{json.dumps({key: {'mem-bridge': settings}}, ensure_ascii=False)}"
        for name, (key, settings) in clients.items()
    ]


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
        lines += host.setup().uninstall()
        if host.moved_to:
            _note_folder(ws, host.name, "")
    users = [host for host in found if host not in leaving and not host.why_unowned]
    for host in users:
        host.setup().install(False, [])  # people link one file of instructions into two hosts
    has_clients = bool(wanted) and os.path.exists(ws.cache(MCP_CLIENTS))
    if names := [host.name for host in users] + [hosts.MCP] * has_clients:
        return [*lines, f"The skill stays in {ws.root} for {', '.join(names)}."]
    files.remove(ws.cache(MCP_CLIENTS))
    linked = _linked_workspace("mem-bridge")
    if not os.path.lexists(ws.path(workspace.SKILL)) and linked not in ("", ws.root):
        advice = f"to remove the one in {linked} and its hooks, give it as --workspace"
        done = f"No skill is installed in {ws.root}; {advice}."
    else:
        done = f"Removed the skill, its links, hook and AGENTS.md block. Memory stays in {ws.root}."
    others = [folder for host in found for folder in host.other_workspaces().values()]
    _remove_skill(ws, heirs=[*others, *_wired_workspaces().values()])
    return [*lines, done]


def is_ours(command: str) -> bool:
    """True of our launchers, of links to them, and of those that pip and pipx make for us."""
    return b"from membridge." in _head(_followed(os.path.realpath(command)))


def private_preferences(ws: Workspace) -> list[Entry]:
    """List those that stand, oldest first. Every write has its words in a log."""
    known, found = Ledger(ws), []
    for log in reversed(daily.sources(ws)):
        known.note(log, data := ws.read_utf8(log.file))
        if b" when:" in data or PINNED.encode() in data:
            found += [e for e in markdown.read(ws, log) if e.occasions or PINNED in e.marks]
    private = [note for note in found if not note.place and known.stands(note)]
    return [note for note in known.standing(private) if not prose.is_taken_out(ws, note)]


def _host(ws: Workspace, name: str) -> Host:
    if not (host := hosts.named(ws, name)):
        raise HostError(f"{name} is not on this machine; run setup without it")
    if name == hosts.OPENCLAW and host.why_unowned:
        raise hosts.Unowned(host.why_unowned)
    host.setup().vet()
    return host


def _note_folder(ws: Workspace, name: str, folder: str) -> None:
    """Other hosts' hooks lack the variable that moved this one's folder."""
    folders = {k: v for k, v in (ws.settings["host_folders"] | {name: folder}).items() if v}

    def change(stored: Json) -> None:
        stored["host_folders"] = ws.settings["host_folders"] = folders
        if not folders:
            del stored["host_folders"]

    with ws.writing():
        edit_json.update(ws.path(workspace.SETTINGS), {}, change)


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
            where = f" --workspace {shlex.quote(ws.root)}" * (name != hosts.OPENCLAW)
            said = f"Found {name}. To wire it"
            if name in elsewhere:
                said = f"{name} keeps its memory in {elsewhere[name]}. To share this one"
            lines.append(f"{said}: mem-bridge setup --host {name}{where}")
    return lines


def _wired_workspaces() -> dict[str, str]:
    found = {name: program.default_workspace() for name, program in hosts.CODING.items()}
    return {name: folder for name, folder in found.items() if os.path.isdir(folder)}


def _copy_skill(ws: Workspace, aside: bool) -> None:
    """A copy, because the host refuses a linked skill. Files that the user added there stay."""
    if aside and not os.path.lexists(ws.path(workspace.SKILL)):
        files.make_folder(os.path.dirname(ws.path(workspace.SKILL)))
        os.symlink("../" + _ASIDE, ws.path(workspace.SKILL))
    target = _target(ws)
    ours = any(os.path.exists(f"{target}/{name}") for name in ("scripts/membridge", _MANIFEST))
    if files.names(target) and not ours:
        raise Fault(f"{target} holds another skill; move it away and run setup again")
    if os.path.islink(target):
        os.unlink(target)
    if os.path.realpath(target) != workspace.skill_root():
        wanted, before = _bundle_files(), _installed(target)
        jsonfile.save_cache(f"{target}/{_MANIFEST}", {"files": sorted({*wanted, *before})})
        for name, source in wanted.items():
            files.write(f"{target}/{name}", files.read_bytes(source), durable=False)
        _remove(target, [name for name in before if name not in wanted])
        jsonfile.save_cache(f"{target}/{_MANIFEST}", {"files": sorted(wanted)})
    for command in workspace.COMMANDS:
        os.chmod(f"{target}/scripts/{command}", 0o700)
    import compileall

    # Compiled now, the commands start fast even where they cannot write.
    compileall.compile_dir(target + "/scripts/membridge", quiet=2, force=True)


def _link_commands(ws: Workspace) -> list[str]:
    """Return the paths that some other program has taken."""
    files.make_folder(workspace.bin_folder())
    if (before := _linked_workspace("mem-bridge")) not in ("", ws.root):
        earlier = list(dict.fromkeys([before, *_earlier(before)]))
        jsonfile.save_cache(f"{_target(ws)}/{_EARLIER}", {"workspaces": earlier})
    taken = []
    for command in workspace.COMMANDS:
        link = f"{workspace.bin_folder()}/{command}"
        if _linked_workspace(command) or not os.path.lexists(link):
            _link(command, ws.root)
        elif not is_ours(link):
            taken.append(link)
    return taken


def _link(command: str, root: str) -> None:
    """Point a command at a workspace's copy of the skill, or with no root remove it."""
    file = f"{workspace.bin_folder()}/{command}"
    files.remove(file)
    files.remove(link := _link_of(file))
    if root:
        os.symlink(f"{root}/{workspace.SKILL}/scripts/{command}", link)
        files.write(file, os.fsencode(_COMMAND.format(*map(shlex.quote, (sys.executable, link)))))
        os.chmod(file, 0o700)


def _link_of(file: str) -> str:
    return "{}/.{}".format(*os.path.split(file))


def _linked_workspace(command: str) -> str:
    """Return the workspace to whose copy a command is linked. Empty if there is none."""
    link = _followed(f"{workspace.bin_folder()}/{command}")
    script = os.readlink(link) if os.path.islink(link) else ""
    root = script.removesuffix(f"/{workspace.SKILL}/scripts/{command}")
    return "" if root == script else root


def _followed(command: str) -> str:
    """Return the link that our `_COMMAND` runs. Any other command stands for itself."""
    is_ours = _head(command).startswith(_COMMAND.partition("{")[0].encode())
    return _link_of(command) if is_ours else command


def _head(path: str) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read(4096)
    except OSError:
        return b""


def _remove_skill(ws: Workspace, heirs: list[str]) -> None:
    """The links pass to a workspace with the skill: one of `heirs`, or one that had them."""
    others = (root for root in [*heirs, *_earlier(ws.root)] if root != ws.root)
    heir = next((root for root in others if os.path.isdir(f"{root}/{workspace.SKILL}")), "")
    for command in workspace.COMMANDS:
        if _linked_workspace(command) == ws.root:
            _link(command, heir)
    prose.remove_block(ws)
    target = _target(ws)
    if installed := _installed(target):
        _remove(target, [*installed, _EARLIER, _MANIFEST])
        if target != ws.path(workspace.SKILL):
            os.unlink(ws.path(workspace.SKILL))
        for folder in ("skills", ".agents/skills", ".agents"):
            with contextlib.suppress(OSError):  # other skills are in it
                os.rmdir(ws.path(folder))


def _earlier(root: str) -> list[str]:
    stored = jsonfile.load_cache(f"{root}/{workspace.SKILL}/{_EARLIER}")
    return [str(each) for each in dig(stored, "workspaces", [])]


def _target(ws: Workspace) -> str:
    usual = ws.path(workspace.SKILL)
    is_aside = os.path.islink(usual) and os.readlink(usual) == "../" + _ASIDE
    return ws.path(_ASIDE) if is_aside else usual


def _bundle_files() -> dict[str, str]:
    """Map each path in an installed skill to the file that it is copied from."""
    root = workspace.skill_root()
    found = {name: f"{root}/{name}" for name in ("SKILL.md", "LICENSE", "install.sh")}
    found |= {f"scripts/{name}": f"{root}/scripts/{name}" for name in workspace.COMMANDS}

    def skip(path: str) -> bool:
        is_bundle = path == workspace.PACKAGE + "/bundle"
        return is_bundle or os.path.basename(path).startswith((".", "__pycache__"))

    def failed(_: str, error: OSError) -> None:
        raise error

    tops = {name: f"{root}/{name}" for name in ("docs", "templates")}
    for name, top in (tops | {"scripts/membridge": workspace.PACKAGE}).items():
        found |= {name + path[len(top) :]: path for path in files.walk(top, skip, failed)}
    return found | {".gitignore": root + "/templates/gitignore"}


def _installed(target: str) -> list[str]:
    listed: list[Json] = dig(jsonfile.load_cache(f"{target}/{_MANIFEST}"), "files", [])
    return [name for name in map(str, listed) if ".." not in name.split("/")]


def _remove(target: str, names: list[str]) -> None:
    for name in names:
        files.remove(f"{target}/{name}")
    for folder, _, _ in os.walk(target, topdown=False):
        if os.path.basename(folder) == "__pycache__":
            shutil.rmtree(folder)
        elif not os.listdir(folder):
            os.rmdir(folder)
