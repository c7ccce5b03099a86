"""Claude Code."""

from __future__ import annotations

import os
import re
from contextlib import AbstractContextManager, nullcontext

from ...core import bundle, files, jsonfile
from ...core.jsonfile import dig
from ...core.typed import TYPE_CHECKING, Json
from ...core.walls import Caller
from .. import lines, projects
from ..coding import Program
from ..coding.host import CodingHost
from ..host import Event

if TYPE_CHECKING:
    from ..coding.wiring import Wiring
    from ..turns import Session

_ENTRYPOINT = "CLAUDE_CODE_ENTRYPOINT"
_UNSURE = (
    "mem-bridge: with no sign of a person yet, this counts as a scripted run, "
    "and has only its project's memory."
)
# A longer name of a project's folder is cut, and gets a hash.
_SLUG_CHARS = 200


class ClaudeCode(CodingHost):
    program = Program(name="claude-code", title="Claude Code", command="claude")

    def stores(self) -> list[str]:
        """A subagent's transcript lies deeper, in a folder named for its session."""
        top = self.folder + "/projects"
        paths = (
            f"{top}/{slug}/{n}" for slug in files.names(top) for n in files.names(f"{top}/{slug}")
        )
        return [path for path in paths if path.endswith(".jsonl")]

    def sessions(self) -> AbstractContextManager[list[Session]]:
        from ..coding.store import Store
        from . import speech

        paths = {path: os.path.basename(path).removesuffix(".jsonl") for path in self.stores()}
        return nullcontext(Store(self, paths, speech.read).sessions())

    def memory_folders(self) -> list[tuple[str, str]]:
        """Each project has one, unless a setting names another. A shared one is private."""
        top = self.folder + "/projects"
        known = [each for each in projects.load(self.ws) if not each.is_disputed]
        owners: dict[str, str] = {}
        marks = {folder: each.mark for each in reversed(known) for folder in each.folders}
        for folder, mark in marks.items():
            # It counts in UTF-16, where an emoji is two characters.
            slug = re.sub(r"[^a-zA-Z0-9]", lambda c: "--" if c[0] > "\uffff" else "-", folder)
            cut = slug[:_SLUG_CHARS] + "-"
            names = (
                [n for n in files.names(top) if n.startswith(cut)] if slug[_SLUG_CHARS:] else [slug]
            )
            chosen = self._memory_setting(f"{folder}/.claude/settings.local.json")
            for path in (chosen, *(f"{top}/{name}/memory" for name in names)):
                owners[path] = mark if owners.get(path, mark) == mark else ""
        owners[self._memory_setting(self.folder + "/settings.json")] = ""
        return [(path, mark) for path, mark in owners.items() if os.path.isdir(path)]

    def days_kept(self) -> int:
        days: int = dig(
            jsonfile.load_cache(self.folder + "/settings.json"), "cleanupPeriodDays", 30
        )
        return days

    def event(self, payload: Json) -> Event:
        event = super().event(payload)
        if event.briefs and (path := os.environ.get("CLAUDE_ENV_FILE")):
            self._extend_path(path)
        return event

    def folder_of(self, transcript: str) -> str:
        moved = dig(next(lines.latest(transcript, "relocatedCwd"), None), "relocatedCwd", "")
        return str(moved or dig(lines.first(transcript, "cwd"), "cwd", ""))

    def is_scripted(self, transcript: str | None) -> bool:
        """Editors and background sessions look headless too. Only their stored messages tell."""
        entrypoint = os.environ.get(_ENTRYPOINT, "")
        is_unattended = os.environ.get("CLAUDE_CODE_SESSION_ATTENDED") == "0"
        if entrypoint and not (is_headless(entrypoint) or is_unattended):
            return False
        for event in lines.latest(transcript or "", "user"):
            from . import speech

            if (sign := speech.read("", event).is_scripted) is not None:
                return sign or entrypoint not in ("", event.get("entrypoint"))
        return bool(entrypoint)

    def warning(self, caller: Caller) -> str:
        is_unsure = caller.is_scripted and os.environ.get(_ENTRYPOINT) != "sdk-cli"
        return _UNSURE if is_unsure else super().warning(caller)

    def why_machine(self, payload: Json, folder: str) -> str:
        """Codex can import our hooks, and has its own."""
        transcript = payload.get("transcript_path", "")
        if transcript is None or os.path.basename(str(transcript)).startswith("rollout-"):
            return "another program ran Claude Code's hook"
        return super().why_machine(payload, folder)

    def typed(self, prompt: str) -> str:
        from . import prompts

        return prompts.typed(prompt)

    def wiring(self) -> Wiring:
        from .wiring import ClaudeWiring

        return ClaudeWiring(self)

    def _memory_setting(self, path: str) -> str:
        """A folder that overlaps the workspace would give our own files another place."""
        folder = os.path.expanduser(dig(jsonfile.load_cache(path), "autoMemoryDirectory", ""))
        if not os.path.isabs(folder):
            return ""
        both = [os.path.realpath(folder), os.path.realpath(self.ws.root)]
        return "" if os.path.commonpath(both) in both else os.path.normpath(folder)

    def _extend_path(self, path: str) -> None:
        """Its shell runs this file first. The permission covers only a command's bare name."""
        import shlex

        line = f'export PATH="$PATH":{shlex.quote(self.ws.path(bundle.SKILL))}/scripts\n'
        with self.ws.trying("the commands were not put on PATH"):
            files.append(path, lambda old: "" if line in old else "\n" + line)


def is_headless(entrypoint: str) -> bool:
    """A terminal is `cli`, and its own editors and app have names such as `claude-vscode`."""
    return entrypoint.startswith("sdk-") or entrypoint.endswith("github-action")


find, _program = ClaudeCode, ClaudeCode.program
home, is_here, why_refused = _program.home, _program.is_here, _program.why_refused
default_workspace, turn_workspace = _program.default_workspace, _program.turn_workspace
