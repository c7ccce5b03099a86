"""Codex."""

from __future__ import annotations

import os
from contextlib import AbstractContextManager, nullcontext
from functools import partial

from ...core.typed import TYPE_CHECKING, Json
from ..coding import Program
from ..coding.host import CodingHost

if TYPE_CHECKING:
    from ..coding.wiring import Wiring
    from ..turns import Session

_ID_CHARS = 36
# Its editor extension puts the open files and the selection before the person's words.
_CONTEXT, _REQUEST = "# Context from my IDE setup:", "## My request for Codex:"


class Codex(CodingHost):
    program = Program(
        name="codex",
        title="Codex",
        command="codex",
        session_variable="CODEX_THREAD_ID",
    )

    def stores(self) -> list[str]:
        return sorted(
            f"{folder}/{name}"
            for top in ("sessions", "archived_sessions")
            for folder, _, names in os.walk(f"{self.folder}/{top}")
            for name in names
            if name.startswith("rollout-") and name.endswith((".jsonl", ".jsonl.zst"))
        )

    def sessions(self) -> AbstractContextManager[list[Session]]:
        from ..coding import store
        from . import speech

        # The file in which a session goes on after a rewind has a second id, after a "_".
        stems = {path: os.path.basename(path).partition(".jsonl")[0] for path in self.stores()}
        paths = {path: stem.partition("_")[0][-_ID_CHARS:] for path, stem in stems.items()}
        return nullcontext(store.sessions(self, paths, partial(speech.read, self)))

    def why_machine(self, payload: Json, folder: str) -> str:
        if self.is_own_memory(folder):
            return "it was Codex's own memory agent"
        return super().why_machine(payload, folder)

    def is_own_memory(self, folder: str) -> bool:
        return os.path.realpath(folder) == os.path.realpath(self.folder + "/memories")

    def typed(self, prompt: str) -> str:
        return prompt.rpartition(_REQUEST)[2] if prompt.lstrip().startswith(_CONTEXT) else prompt

    def wiring(self) -> Wiring:
        from .wiring import CodexWiring

        return CodexWiring(self)


find, _program = Codex, Codex.program
home, is_here, why_refused = _program.home, _program.is_here, _program.why_refused
default_workspace, turn_workspace = _program.default_workspace, _program.turn_workspace
