"""A coding agent as a host. Every command makes one, so its methods import what they need."""

from __future__ import annotations

import os
from collections.abc import Callable

from ...core import jsonfile, settings
from ...core.errors import UsageError
from ...core.jsonfile import dig
from ...core.typed import TYPE_CHECKING, Json
from ...core.workspace import Workspace
from .. import FOLDERS, SIGNS
from ..host import Event, Host
from . import Program, here, project, record

if TYPE_CHECKING:
    from ...core.finding import Finding
    from .wiring import Wiring

_SESSIONS_KEPT = 100


class CodingHost(Host):
    program: Program
    # Both cut a hook's output at 10,000, and masking can still lengthen it a little.
    hook_bytes = 9_500
    keeps_injected = True
    # Why this turn's project has no memory. Empty if it has.
    why_left_out = ""

    def __init__(self, ws: Workspace) -> None:
        super().__init__(ws)
        self.name, self.title = self.program.name, self.program.title
        self.folder = self.program.home()
        self.record = record(self.folder)
        variable, usual = FOLDERS[self.name]
        moved = dig(ws.settings["host_folders"], self.name, "")
        if moved and not (os.environ.get(variable) or self.is_wired()):
            self.folder = ws.path(moved)
            self.record = record(self.folder)
        if self.folder != os.path.expanduser(usual):
            self.moved_to = self.folder
        self.keeps = f"{self.title}'s own transcripts, history and memory in {self.folder}"
        self.since_ms = dig(self.record, "since_ms", 0) or ws.now.timestamp() * 1000
        self.scope = self.folder
        self.in_turn = SIGNS[self.name] in os.environ
        if self.in_turn:
            session = os.environ.get(self.program.session_variable, "")
            self._work_in(here(), str(self._starts().get(session, "")))

    def is_wired(self) -> bool:
        root: str = dig(self.record, "workspace", "")
        if root == self.ws.root or not root:
            return bool(root)
        return os.path.realpath(root) == os.path.realpath(self.ws.root)

    def event(self, payload: Json) -> Event:
        name, session = dig(payload, "hook_event_name", ""), dig(payload, "session_id", "")
        if not name:
            raise UsageError("the hook's input is not an event in JSON")
        folder = dig(payload, "cwd", "") or here()
        if why := self.why_machine(payload, folder):
            return Event(name, session, why_withheld=why)
        is_start = name == "SessionStart"
        self.is_starting = is_start and payload.get("source") != "compact"
        started = str(self._starts().get(session, ""))
        if not started or self.is_starting:
            self._note_start(session, started := folder)
        self._work_in(folder, started)
        if self.why_left_out:
            return Event(name, session, why_withheld=self.why_left_out)
        if name == "UserPromptSubmit":  # the person is waiting, so capture is left for later
            return Event(name, session, message=self.typed(dig(payload, "prompt", "")))
        return Event(
            name,
            session,
            briefs=is_start,
            compacted=is_start and not self.is_starting,
            captures=True,
        )

    def why_machine(self, payload: Json, folder: str) -> str:
        """Say why an event is not part of a person's conversation. Empty if it is."""
        if self.program.is_driven(self.ws, folder):
            return "another host runs it in that folder"
        return "it was a subagent's" if payload.get("agent_id") else ""

    def typed(self, prompt: str) -> str:
        """Return the person's own words in a prompt."""
        raise NotImplementedError

    def wiring(self) -> Wiring:
        raise NotImplementedError

    def vet(self) -> None:
        self.wiring().vet()

    def wire(self, asked: bool) -> list[str]:
        if asked:
            return self.wiring().install()
        return self.wiring().put_block()

    def unwire(self) -> list[str]:
        return self.wiring().uninstall() if self.is_wired() else []

    def checks(self) -> dict[str, Callable[[], Finding]]:
        return {"hook": lambda: self.wiring().check()}

    def _work_in(self, current: str, started: str) -> None:
        self.project, self.project_folder, is_ignored = project.find(self.ws, current, started)
        self.why_left_out = f"the project is in ignored_projects of {settings.PATH}" * is_ignored

    def _starts(self) -> dict[str, Json]:
        """Map sessions to where they began, which their shell is not told and may have left."""
        return jsonfile.load_cache(self.ws.cache(f"starts-{self.name}.json"))

    def _note_start(self, session: str, folder: str) -> None:
        others = [pair for pair in self._starts().items() if pair[0] != session]
        latest = dict([*others[-_SESSIONS_KEPT:], (session, folder)])
        jsonfile.save_cache(self.ws.cache(f"starts-{self.name}.json"), latest)
