"""Put the skill, hooks, instructions and permission into a coding agent's folder, or take them out.

Each step leaves what is the user's as it was, in its order and layout.
"""

from __future__ import annotations

import contextlib
import os
import re
import shlex
import shutil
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
_SCRIPT = workspace.SKILL + "/scripts/mem-bridge"
_OURS = r"/scripts/mem-bridge'? hook --host "


class Wiring:
    def __init__(self, host: CodingHost) -> None:
        self.host, self.ws, self.folder = host, host.ws, host.folder
        self.hooks_path = f"{self.folder}/{host.hooks_file}"
        self.events = list(host.events.values()) if host.hooks_file else []
        self.lists = [*(f"hooks.{event}" for event in self.events), *host.rule_lists]
        self.commands: list[str] = dig(host.record, "commands", [])
        # The files, folders and keys that set-up made, each before what holds it.
        self.made = sorted(map(str, dig(host.record, "made", [])), reverse=True)
        self.skill_link = f"{self.folder}/{workspace.SKILL}"
        self.remedy = f"run mem-bridge setup --host {host.name}"

    def vet(self) -> None:
        """Raise a fault if it cannot be wired, before anything is changed."""
        stored = self._stored()
        for keys in self.lists:
            self._list_at(stored, keys)

    def install(self, asked: bool, commands: list[str]) -> list[str]:
        """Unless `asked`, only upgrade. With no `commands`, those permitted stay as they were."""
        self.commands = commands or self.commands
        if not asked:
            return self._renew()
        host, before = self.host, dig(self.host.record, "workspace", "")
        lines = []
        if before and not host.is_wired():
            self._revoke()
            lines.append(f"It used the memory in {before}, which stays there.")
        self._save_record()
        lines += self._link_skill()
        if hooks := self._put_hooks():
            lines.append(f"Hooks for {', '.join(host.events.values())}: {hooks}")
        lines += self._put_block() + self._permit()
        title = f"Wired {host.title}:" if lines else f"{host.title} is wired; nothing changed."
        return [title, *(f"  {line}" for line in lines), *self._next_steps(bool(hooks))]

    def uninstall(self) -> list[str]:
        host, made = self.host, self.made
        self.vet()
        steps = host.parting_steps(self._stored())
        self._revoke()
        self._edit(self._drop_hooks)
        for name in host.instruction_files:
            edit_markdown.remove_block(f"{self.folder}/{name}", keep_empty=name not in made)
        self._unlink_skill()
        if host.hooks_file in made and not self._stored():
            files.remove(self.hooks_path)
        for name in (*host.hook_files(), RECORD):
            files.remove(f"{self.folder}/{name}")
        for name in (name for name in made if name.endswith("/")):
            with contextlib.suppress(OSError):  # something else is in it
                os.rmdir(f"{self.folder}/{name}")
        what = "skill, hooks, instructions and permission"
        return [f"Unwired {host.title}: our {what} are out of {self.folder}.", *steps]

    def checks(self) -> dict[str, Callable[[], Finding]]:
        return {"hook": self._check}

    def _renew(self) -> list[str]:
        """Bring our hooks and permission up to date, unless the person took them out."""
        own = (f"{self.folder}/{name}" for name in self.host.hook_files())
        rules = (f"{self.folder}/{name}" for name in self.host.rule_files(self.commands))
        added = dig(self.host.record, "added", [])
        is_kept = not any(list(rule) in added for rule in self._missing_rules())
        lines = self._put_block()
        if our_hooks(self._stored()) or any(map(os.path.exists, own)):
            self._save_record()
            if is_kept and all(map(os.path.exists, rules)):
                lines += self._permit()
            if hooks := self._put_hooks():
                return [f"Renewed the hooks in {hooks}", *lines, *self._next_steps(True)]
        return lines

    def _check(self) -> Finding:
        if absent := [event for event in self.events if event not in our_hooks(self._stored())]:
            return failed(f"{self.hooks_path} lacks our hook for {', '.join(absent)}", self.remedy)
        for path in (f"{self.folder}/{name}" for name in self.host.hook_files()):
            if not os.path.exists(path):
                return failed(f"{path}, which has our hooks, is missing", self.remedy)
        starts = check_launcher(self.ws, dig(self.host.record, "python", ""), self.remedy)
        found = [starts._replace(detail=f"{self.host.title}: {starts.detail}"), *self._faults()]
        if not os.path.exists(self.skill_link + "/SKILL.md"):
            found.append(warned(f"there is no skill at {self.skill_link}", self.remedy))
        if edit_markdown.BEGIN not in files.read_text(self._instructions()):
            found.append(warned(f"{self._instructions()} lacks our block", self.remedy))
        return worst(found)

    def _faults(self) -> list[Finding]:
        found = self.host.findings(self._stored())
        for keys, value in self._missing_rules()[:1]:
            found.append(warned(f"{keys} in {self.hooks_path} lacks {value}", self.remedy))
        for name, text in (self.host.hook_files() | self.host.rule_files(self.commands)).items():
            if files.read_text(f"{self.folder}/{name}") != text:
                found.append(warned(f"{self.folder}/{name} is missing or outdated", self.remedy))
        return found

    def _next_steps(self, hooks_changed: bool) -> list[str]:
        return self.host.next_steps(self._faults(), self._stored(), hooks_changed)

    def _instructions(self) -> str:
        paths = [f"{self.folder}/{name}" for name in self.host.instruction_files]
        return next((path for path in paths if files.read_text(path).strip()), paths[-1])

    def _put_block(self) -> list[str]:
        text = workspace.template("coding-block.md").replace("{workspace}", self.ws.root)
        is_new = edit_markdown.put_block(self._instructions(), text)
        return [f"A block of instructions: {self._instructions()}"] * is_new

    def _permit(self) -> list[str]:
        said = "Permission for our commands, all but setup"
        written = self._write(self.host.rule_files(self.commands))
        lines = [f"{said}, to leave the sandbox: {path}" for path in written]
        if not (missing := self._missing_rules()):
            return lines
        # Only what we added is ours to remove: the user may have had the same rule.
        added = dig(self.host.record, "added", [])
        self._remember(added=added + [list(pair) for pair in missing if list(pair) not in added])

        def add(stored: Json) -> None:
            for keys, value in missing:
                self._list_at(stored, keys).append(value)

        self._edit(add)
        changed = ", ".join(dict.fromkeys(keys for keys, _ in missing))
        return [*lines, f"{said} ({changed}): {self.hooks_path}"]

    def _revoke(self) -> None:
        def remove(stored: Json) -> None:
            for keys, value in dig(self.host.record, "added", []):
                if value in (listed := dig(stored, keys, [])):
                    listed.remove(value)

        self._edit(remove)
        self._remember(added=[])
        for name in self.host.rule_files(self.commands):
            files.remove(f"{self.folder}/{name}")

    def _missing_rules(self) -> list[tuple[str, str]]:
        stored = self._stored()
        wanted = self.host.rules(self.commands, stored)
        return [(keys, value) for keys, value in wanted if value not in dig(stored, keys, [])]

    def _write(self, texts: dict[str, str]) -> list[str]:
        """Write files of our own. Return the paths of those that changed."""
        paths = {f"{self.folder}/{name}": text for name, text in texts.items()}
        changed = [path for path, text in paths.items() if files.read_text(path) != text]
        for path in changed:
            files.write(path, paths[path].encode())
        return changed

    def _stored(self) -> Json:
        """Return what the hooks' file holds."""
        text = self.host.hooks_file and files.read_text(self.hooks_path).strip()
        return jsonfile.parse(text or "{}", self.hooks_path)

    def _list_at(self, stored: Json, keys: str) -> list[Json]:
        """Return the list under dotted keys, making it if need be."""
        *parents, last = keys.split(".")
        for key in parents:
            stored = stored.setdefault(key, {}) if isinstance(stored, dict) else None
        if isinstance(stored, dict) and isinstance(found := stored.setdefault(last, []), list):
            return found
        raise HostError(f"{self.hooks_path}: cannot add to {keys}; mend the file")

    def _edit(self, change: Callable[[Json], object]) -> bool:
        """Change the hooks' file in place. Return whether that made a difference."""
        changed = self._stored()
        change(changed)
        if changed == self._stored():
            return False
        if os.path.exists(self.hooks_path):
            files.rewrite(self.hooks_path, lambda text: text if text.strip() else "{}\n")
        edit_json.update(self.hooks_path, {}, change)
        return True

    def _save_record(self) -> None:
        """Note what is not there yet before anything is added, so that all of it can go again."""
        host, stored = self.host, self._stored()
        own = (workspace.SKILL, *host.hook_files(), *host.rule_files(self.commands), "")
        paths = [*(os.path.dirname(n) + "/" for n in own), host.hooks_file, *host.instruction_files]
        made = {path for path in paths if path and not os.path.lexists(f"{self.folder}/{path}")}
        split = [keys.split(".") for keys in self.lists]
        containers = (".".join(keys[: n + 1]) for keys in split for n in range(len(keys)))
        made.update(keys for keys in containers if dig(stored, keys, None) is None)
        # Another Python would change the hooks' command, and Codex would ask for approval again.
        python = dig(host.record, "python", "")
        if not os.path.exists(python) or check_launcher(self.ws, python, "").status != PASS:
            python = sys.executable
        if not host.is_wired():
            host.since_ms = round(self.ws.now.timestamp() * 1000)
        host.record |= {"commands": self.commands, "workspace": self.ws.root, "python": python}
        self._remember(since_ms=host.since_ms, made=sorted(made.union(self.made)))

    def _remember(self, **more: Json) -> None:
        self.host.record |= more
        files.write(f"{self.folder}/{RECORD}", jsonfile.dumps(self.host.record).encode())

    def _drop_hooks(self, stored: Json) -> None:
        """Take out ours, and then what we made and is now empty."""
        while found := our_hooks(stored):
            for event, (group, index) in found.items():
                groups = stored["hooks"][event]
                del groups[group]["hooks"][index]
                if not groups[group]["hooks"]:
                    del groups[group]
        for keys in self.made:
            if dig(stored, keys, None) in ([], {}):
                parent, _, last = keys.rpartition(".")
                del (dig(stored, parent, {}) if parent else stored)[last]

    def _put_hooks(self) -> str:
        """Return the files that changed, if any."""
        changed = [self.hooks_path] * self._edit(self._add_hooks)
        return ", ".join(changed + self._write(self.host.hook_files()))

    def _add_hooks(self, stored: Json) -> None:
        """A hook of ours is renewed where it stands, and a new one goes last."""
        found = our_hooks(stored)
        for event in self.events:
            command = hook_command(self.host, event)
            seconds = _END_SECONDS if event == self.host.events.get("end") else _SECONDS
            groups = self._list_at(stored, f"hooks.{event}")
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
        self._unlink_skill()
        if os.path.lexists(self.skill_link):
            return [f"{self.skill_link} was there already, and was left alone."]
        files.make_folder(os.path.dirname(self.skill_link))
        os.symlink(target, self.skill_link)
        return [f"The skill, as a link: {self.skill_link}"]

    def _unlink_skill(self) -> None:
        link = self.skill_link
        if os.path.islink(link) and os.readlink(link).endswith("/" + workspace.SKILL):
            os.unlink(link)


def our_hooks(stored: Json) -> dict[str, tuple[int, int]]:
    """Map each event to the number of the group that has our hook, and its number in there."""
    return {
        event: (number, index)
        for event in dig(stored, "hooks", {})
        for number, group in enumerate(dig(stored["hooks"], event, []))
        for index, hook in enumerate(dig(group, "hooks", []))
        if re.search(_OURS, dig(hook, "command", ""))
    }


def hook_command(host: CodingHost, event: str) -> str:
    """Return a shell line that outlives its Python, and works on a machine with another home."""
    run = shlex.quote('exec "$(command -v "$0" || command -v python3)" -S "$@"')
    python, script = dig(host.record, "python", ""), host.ws.path(_SCRIPT)
    words = f"{_quoted(python)} {_quoted(script)} hook --host {host.name}"
    # A hook that exits with 2, as Python does if the script is gone, would block every prompt.
    told = f"mem-bridge is off on this machine: run its install.sh --host {host.name}"
    is_start = event == host.events["start"]
    otherwise = "echo " + shlex.quote(host.to_json(line=told)) if is_start else "true"
    return f"sh -c {run} {words} --workspace {_quoted(host.ws.root)} || {otherwise}"


def check_launcher(ws: Workspace, python: str, remedy: str) -> Finding:
    """A hook that cannot start leaves no trace of its own, so try it."""
    command = [shutil.which(python) or "python3", "-S", ws.path(_SCRIPT), "--version"]
    code, output = files.run(command, 30)
    if code == 128:
        return failed(f"the Python that the hooks run, {python}, does not start", remedy)
    if not output.startswith(b"mem-bridge "):
        return failed(f"the hooks cannot run {ws.path(workspace.SKILL)}", remedy)
    return passed("on")


def _quoted(path: str) -> str:
    home = os.path.expanduser("~") + "/"
    return "~/" + shlex.quote(path[len(home) :]) if path.startswith(home) else shlex.quote(path)
