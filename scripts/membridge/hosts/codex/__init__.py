"""Codex."""

from __future__ import annotations

import os
import re
from contextlib import AbstractContextManager, nullcontext
from functools import partial

from ...core.jsonfile import dig
from ...core.typed import TYPE_CHECKING, Json
from .. import lines
from ..coding import Program
from ..coding.host import CodingHost

if TYPE_CHECKING:
    from ..coding.wiring import Wiring
    from ..turns import Session

_ID_CHARS = 36
# Its editor and app put open files, a selection or annotations before the person's words.
_CONTEXTS = (
    "# Context from my IDE setup:",
    "# Files mentioned by the user:",
    "# Response annotations:",
    "<in-app-browser-context",
    "## My request",
)
_REQUEST = r"## My request(?: for Codex)?:"


class Codex(CodingHost):
    program = Program(name="codex", title="Codex", command="codex")
    off_remedy = " Codex's daemon keeps the variable until you run: codex app-server daemon stop"
    hook_follows_shell = False

    def stores(self) -> list[str]:
        return sorted(
            f"{folder}/{name}"
            for top in ("sessions", "archived_sessions")
            for folder, _, names in os.walk(f"{self.folder}/{top}")
            for name in names
            if name.startswith("rollout-") and name.endswith((".jsonl", ".jsonl.zst"))
        )

    def sessions(self) -> AbstractContextManager[list[Session]]:
        from ..coding.store import Store
        from . import speech

        paths = {path: session_of(path) for path in self.stores()}
        return nullcontext(Store(self, paths, partial(speech.read, self)).sessions())

    def session_of_turn(self) -> str:
        """A subagent has a thread of its own, within the person's session."""
        return os.environ.get("CODEX_SESSION_ID") or super().session_of_turn()

    def folder_of(self, transcript: str) -> str:
        return str(dig(lines.first(transcript, "cwd"), "payload.cwd", ""))

    def is_scripted(self, transcript: str | None) -> bool:
        """An ephemeral run has no transcript: its hooks are told so, and its shell finds none."""
        if not transcript:
            return transcript is None or "CODEX_VERSION" in os.environ
        turn = next(filter(trigger, lines.latest(transcript, "turn_trigger")), None)
        return is_scripted(lines.first(transcript, "session_meta"), turn)

    def why_machine(self, payload: Json, folder: str) -> str:
        if self.is_own_memory(folder):
            return "it was Codex's own memory agent"
        return super().why_machine(payload, folder)

    def is_own_memory(self, folder: str) -> bool:
        own = (f"{self.folder}/{name}" for name in ("memories", "memories_v2"))
        return os.path.realpath(folder) in map(os.path.realpath, own)

    def typed(self, prompt: str) -> str:
        return re.split(_REQUEST, prompt)[-1] if prompt.lstrip().startswith(_CONTEXTS) else prompt

    def wiring(self) -> Wiring:
        from .wiring import CodexWiring

        return CodexWiring(self)


def session_of(path: str) -> str:
    """The file in which a session goes on after a rewind has a second id, after a "_"."""
    return os.path.basename(path).partition(".jsonl")[0].partition("_")[0][-_ID_CHARS:]


def is_scripted(opening: Json, turn: Json = None) -> bool:
    """A person and a script can resume each other's session, so a turn's own sign comes first."""
    about = dig(opening, "payload", {})
    if about.get("thread_source") == "automation" or about.get("source") == "mcp":
        return True
    if trigger(turn):
        return trigger(turn) == "exec"
    return bool(about.get("source") == "exec" or about.get("originator") == "codex_exec")


def trigger(turn: Json) -> str:
    """Return who began a turn. The other triggers only carry on with what those began."""
    found: str = dig(turn, "payload.turn_attribution.turn_trigger", "")
    return found if found in ("user", "exec") else ""


find, _program = Codex, Codex.program
home, is_here, why_refused = _program.home, _program.is_here, _program.why_refused
default_workspace, turn_workspace = _program.default_workspace, _program.turn_workspace
