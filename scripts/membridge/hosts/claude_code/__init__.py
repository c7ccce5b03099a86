"""Claude Code."""

from __future__ import annotations

import os
import re
from contextlib import AbstractContextManager, nullcontext

from ...core import bundle, files, jsonfile
from ...core.jsonfile import dig
from ...core.typed import TYPE_CHECKING, Json
from .. import projects
from ..coding import Program
from ..coding.host import CodingHost
from ..host import Event

if TYPE_CHECKING:
    from ..coding.wiring import Wiring
    from ..turns import Session


class ClaudeCode(CodingHost):
    program = Program(
        name="claude-code",
        title="Claude Code",
        command="claude",
        session_variable="CLAUDE_CODE_SESSION_ID",
    )

    def stores(self) -> list[str]:
        """A subagent's transcript lies deeper, in a folder named for its session."""
        top = self.folder + "/projects"
        paths = (
            f"{top}/{slug}/{n}" for slug in files.names(top) for n in files.names(f"{top}/{slug}")
        )
        return [path for path in paths if path.endswith(".jsonl")]

    def sessions(self) -> AbstractContextManager[list[Session]]:
        from ..coding import store
        from . import speech

        paths = {path: os.path.basename(path).removesuffix(".jsonl") for path in self.stores()}
        return nullcontext(store.sessions(self, paths, speech.read))

    def memory_folders(self) -> list[tuple[str, str]]:
        """It names a project's folder for the path of the main checkout."""
        top = self.folder + "/projects"
        named = {
            re.sub(r"[^a-zA-Z0-9]", "-", folder): project.mark
            for project in reversed(projects.load(self.ws))
            if not project.is_disputed
            for folder in project.folders
        }
        found = ((f"{top}/{slug}/memory", name) for slug, name in named.items())
        return [(folder, name) for folder, name in found if os.path.isdir(folder)]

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

    def typed(self, prompt: str) -> str:
        from . import prompts

        return prompts.typed(prompt)

    def wiring(self) -> Wiring:
        from .wiring import ClaudeWiring

        return ClaudeWiring(self)

    def _extend_path(self, path: str) -> None:
        """Its shell runs this file first. The permission covers only a command's bare name."""
        import shlex

        line = f'export PATH="$PATH":{shlex.quote(self.ws.path(bundle.SKILL))}/scripts\n'
        with self.ws.trying("the commands were not put on PATH"):
            files.append(path, lambda old: "" if line in old else "\n" + line)


find, _program = ClaudeCode, ClaudeCode.program
home, is_here, why_refused = _program.home, _program.is_here, _program.why_refused
default_workspace, turn_workspace = _program.default_workspace, _program.turn_workspace
