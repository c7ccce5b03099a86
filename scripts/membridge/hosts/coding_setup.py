"""Put the skill, hooks, instructions and permission into a coding agent's folder, or take them out.

Each step leaves what is the user's as it was, in its order and layout.
"""

from __future__ import annotations

import contextlib
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable

from ..core import Json, files, jsonfile, workspace
from ..core.errors import PASS, Finding, HostError, failed, passed, warned, worst
from ..core.jsonfile import dig
from ..core.workspace import Workspace
from ..formats import edit_json, edit_markdown
from . import RECORD
from .coding import CodingHost

# The seconds after which a host goes on without us. Codex allows 3 at the end of a session.
_SECONDS, _END_SECONDS = 10, 3
# What the model may run unasked. `setup` edits the host's own settings, so it is not here.
PROGRAMS = ("auto_log", "memory_search", "memcheck")
SUBCOMMANDS = """
    init-auto search get recall log decision remember task fact checkpoint resume review dream
    forget recover capture init daily summarize wrap quarter quarters mesh touch add-node link
    embed automations projects
""".split()
_OURS = r"/scripts/mem-bridge'? hook --host "


class Wiring:
    """A host names its files, and adds its own kind of permission."""

    hooks_file = ""
    events: tuple[str, ...] = ("SessionStart", "UserPromptSubmit", "Stop", "SessionEnd")
    # Where it looks for the user's instructions. It reads only the first that has any.
    instruction_files: tuple[str, ...] = ()

    def __init__(self, host: CodingHost) -> None:
        self.host, self.ws, self.folder = host, host.ws, host.folder
        self.hooks_path = f"{self.folder}/{self.hooks_file}"
        self.skill_link = f"{self.folder}/{workspace.SKILL}"
        paths = [f"{self.folder}/{name}" for name in self.instruction_files]
        self.instructions = next((p for p in paths if files.read_text(p).strip()), paths[-1])
        self.remedy = f"run mem-bridge setup --host {host.name}"

    def lists(self) -> list[str]:
        """Name the lists in the hooks' file that set-up may add to."""
        return [f"hooks.{event}" for event in self.events]

    def permit(self) -> list[str]:
        """Let our commands write to the workspace. Return what changed."""
        raise NotImplementedError

    def revoke(self) -> None:
        raise NotImplementedError

    def next_steps(self, hooks_changed: bool) -> list[str]:
        raise NotImplementedError

    def findings(self) -> list[Finding]:
        """List what is wrong with the host's own part."""
        raise NotImplementedError

    def vet(self) -> None:
        stored = self.stored()
        for keys in self.lists():
            *parents, last = keys.split(".")
            value = stored
            for key in parents:
                value = value.get(key, {}) if isinstance(value, dict) else None
            if not isinstance(value, dict) or not isinstance(value.get(last, []), list):
                raise HostError(f"{self.hooks_path}: cannot add to {keys}; mend the file")

    def install(self) -> list[str]:
        host, before = self.host, dig(self.host.record, "workspace", "")
        self.vet()
        lines = []
        if before and not host.is_wired():
            self.revoke()
            lines.append(f"It used the memory in {before}, which stays there.")
        self._save_record()
        lines += self._link_skill()
        if hooks_changed := self.edit(self._put_hooks):
            lines.append(f"Hooks for {', '.join(self.events)}: {self.hooks_path}")
        lines += self.put_block() + self.permit()
        title = f"Wired {host.title}:" if lines else f"{host.title} is wired; nothing changed."
        return [title, *(f"  {line}" for line in lines), *self.next_steps(hooks_changed)]

    def renew(self) -> list[str]:
        """Bring our hooks up to date, unless the person took them out."""
        if places(self.stored()):
            self._save_record()
            if self.edit(self._put_hooks):
                renewed = f"Renewed the hooks in {self.hooks_path}"
                return [renewed, *self.put_block(), *self.next_steps(True)]
        return self.put_block()

    def put_block(self) -> list[str]:
        text = workspace.template("coding-block.md").replace("{workspace}", self.ws.root)
        is_new = edit_markdown.put_block(self.instructions, text)
        return [f"A block of instructions: {self.instructions}"] * is_new

    def uninstall(self) -> list[str]:
        self.vet()
        self.revoke()
        self.edit(_drop_hooks)
        self.edit(self._drop_empty)
        made = self._made()
        for name in self.instruction_files:
            edit_markdown.remove_block(f"{self.folder}/{name}", keep_empty=name not in made)
        if self._is_linked():
            os.unlink(self.skill_link)
        if self.hooks_file in made and not self.stored():
            files.remove(self.hooks_path)
        files.remove(f"{self.folder}/{RECORD}")
        for name in ("skills", "rules", ""):
            with contextlib.suppress(OSError):  # something else is in it
                if f"{name}/" in made:
                    os.rmdir(f"{self.folder}/{name}")
        what = "skill, hooks, instructions and permission"
        return [f"Unwired {self.host.title}: our {what} are out of {self.folder}."]

    def check(self) -> Finding:
        host = self.host
        if absent := [event for event in self.events if event not in places(self.stored())]:
            return failed(f"{self.hooks_path} lacks our hook for {', '.join(absent)}", self.remedy)
        starts = check_launcher(self.ws, dig(host.record, "python", ""), self.remedy)
        found = [starts._replace(detail=f"{host.title}: {starts.detail}"), *self.findings()]
        if not os.path.exists(self.skill_link + "/SKILL.md"):
            found.append(warned(f"there is no skill at {self.skill_link}", self.remedy))
        if edit_markdown.BEGIN not in files.read_text(self.instructions):
            found.append(warned(f"{self.instructions} lacks our block", self.remedy))
        return worst(found)

    def stored(self) -> Json:
        """Return what the hooks' file holds."""
        return jsonfile.parse(files.read_text(self.hooks_path).strip() or "{}", self.hooks_path)

    def edit(self, change: Callable[[Json], object]) -> bool:
        """Change the hooks' file in place. Return whether that made a difference."""
        changed = self.stored()
        change(changed)
        if changed == self.stored():
            return False
        if os.path.exists(self.hooks_path):
            files.rewrite(self.hooks_path, lambda text: text if text.strip() else "{}\n")
        edit_json.update(self.hooks_path, {}, change)
        return True

    def _save_record(self) -> None:
        """Note what is not there yet before anything is added, so that all of it can go again."""
        host, stored = self.host, self.stored()
        paths = ("/", "skills/", "rules/", self.hooks_file, *self.instruction_files)
        made = [path for path in paths if not os.path.lexists(f"{self.folder}/{path}")]
        made += [keys for keys in self._containers() if dig(stored, keys, None) is None]
        # Another Python would change the hooks' command, and Codex would ask for approval again.
        python = dig(host.record, "python", "")
        if not os.path.exists(python) or check_launcher(self.ws, python, "").status != PASS:
            python = sys.executable
        if not host.is_wired():
            host.since_ms = round(self.ws.now.timestamp() * 1000)
        made = sorted({*self._made(), *made})
        self.remember(workspace=self.ws.root, python=python, since_ms=host.since_ms, made=made)

    def remember(self, **more: Json) -> None:
        self.host.record |= more
        files.write(f"{self.folder}/{RECORD}", jsonfile.dumps(self.host.record).encode())

    def _made(self) -> list[str]:
        return list(map(str, dig(self.host.record, "made", [])))

    def _containers(self) -> list[str]:
        """Name each of our lists and the objects around it, the innermost first."""
        split = [keys.split(".") for keys in self.lists()]
        found = {".".join(keys[: n + 1]) for keys in split for n in range(len(keys))}
        return sorted(found, reverse=True)

    def _drop_empty(self, stored: Json) -> None:
        for keys in self._containers():
            if keys in self._made() and dig(stored, keys, None) in ([], {}):
                parent, _, last = keys.rpartition(".")
                del (dig(stored, parent, {}) if parent else stored)[last]

    def _put_hooks(self, stored: Json) -> None:
        """A hook of ours is renewed where it stands, and a new one goes last."""
        python = self.host.record["python"]
        found = places(stored)
        for event in self.events:
            command = hook_command(self.ws, python, self.host.name, event == "SessionStart")
            seconds = _END_SECONDS if event == "SessionEnd" else _SECONDS
            groups = list_at(stored, f"hooks.{event}")
            if event in found:
                group, index = found[event]
                groups[group]["hooks"][index]["command"] = command
            else:
                hook = {"type": "command", "command": command, "timeout": seconds}
                groups.append({"hooks": [hook]})

    def _link_skill(self) -> list[str]:
        target = self.ws.path(workspace.SKILL)
        if os.path.realpath(self.skill_link) == os.path.realpath(target):
            return []
        if self._is_linked():
            os.unlink(self.skill_link)
        if os.path.lexists(self.skill_link):
            return [f"{self.skill_link} was there already, and was left alone."]
        files.make_folder(os.path.dirname(self.skill_link))
        os.symlink(target, self.skill_link)
        return [f"The skill, as a link: {self.skill_link}"]

    def _is_linked(self) -> bool:
        link = self.skill_link
        return os.path.islink(link) and os.readlink(link).endswith("/" + workspace.SKILL)


def places(stored: Json) -> dict[str, tuple[int, int]]:
    """Map each event to the number of the group that has our hook, and its number in there."""
    return {
        event: (number, index)
        for event in dig(stored, "hooks", {})
        for number, group in enumerate(dig(stored["hooks"], event, []))
        for index, hook in enumerate(dig(group, "hooks", []))
        if re.search(_OURS, dig(hook, "command", ""))
    }


def list_at(stored: Json, keys: str) -> list[Json]:
    """Return the list under dotted keys, making it if need be."""
    *parents, last = keys.split(".")
    for key in parents:
        stored = stored.setdefault(key, {})
    found: list[Json] = stored.setdefault(last, [])
    return found


def _drop_hooks(stored: Json) -> None:
    while found := places(stored):
        for event, (group, index) in found.items():
            groups = stored["hooks"][event]
            del groups[group]["hooks"][index]
            if not groups[group]["hooks"]:
                del groups[group]


def script(ws: Workspace) -> str:
    return ws.path(workspace.SKILL + "/scripts/mem-bridge")


def hook_command(ws: Workspace, python: str, host: str, is_start: bool) -> str:
    """Return a shell line that outlives its Python, and works on a machine with another home."""
    run = shlex.quote('exec "$(command -v "$0" || command -v python3)" -S "$@"')
    words = f"{_quoted(python)} {_quoted(script(ws))} hook --host {host}"
    # A hook that exits with 2, as Python does if the script is gone, would block every prompt.
    told = f"mem-bridge is off on this machine: run its install.sh --host {host}"
    otherwise = "echo " + shlex.quote(json.dumps({"systemMessage": told})) if is_start else "true"
    return f"sh -c {run} {words} --workspace {_quoted(ws.root)} || {otherwise}"


def _quoted(path: str) -> str:
    home = os.path.expanduser("~") + "/"
    return "~/" + shlex.quote(path[len(home) :]) if path.startswith(home) else shlex.quote(path)


def check_launcher(ws: Workspace, python: str, remedy: str) -> Finding:
    """A hook that cannot start leaves no trace of its own, so try it."""
    command = [shutil.which(python) or "python3", "-S", script(ws), "--version"]
    try:
        done = subprocess.run(command, capture_output=True, timeout=30)
    except (OSError, subprocess.TimeoutExpired):
        return failed(f"the Python that the hooks run, {python}, does not start", remedy)
    if not done.stdout.startswith(b"mem-bridge "):
        return failed(f"the hooks cannot run {ws.path(workspace.SKILL)}", remedy)
    return passed("on")
