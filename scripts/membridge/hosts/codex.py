"""Codex: its hooks, its transcripts, and the files that wire it."""

from __future__ import annotations

import json
import os
import re

from ..core import Json, clock, files, workspace
from ..core.errors import Finding, warned
from ..core.jsonfile import dig, record
from . import turns
from .coding import CodingHost
from .turns import ANSWER, NOTHING, PLAN, Record, texts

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

# A file that an older version began keeps the second form, which has no ids.
_USER, _AGENT = ("UserMessage", "user_message"), ("AgentMessage", "agent_message")
# Another agent's sessions, which it copies under the time of the import.
_IMPORTED_TURN, _IMPORTED = "external-import-turn-", "<EXTERNAL SESSION IMPORTED>"

_APPROVE = "start codex and approve the mem-bridge hooks when it asks, or under /hooks"
_SWITCHED_OFF = (
    r"(?m)^\s*(?:\[features\][^[]*?^\s*|features\.|features\s*=\s*\{[^}]*?\b)"
    r"(?:codex_)?hooks\s*=\s*false"
)


class Codex(CodingHost):
    name = "codex"
    # A subagent has a thread of its own, within the person's session.
    session_variable = "CODEX_SESSION_ID"
    hooks_file, instruction_files = "hooks.json", ("AGENTS.override.md", "AGENTS.md")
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

    def session_of(self, path: str) -> str:
        """The file in which a session goes on after a rewind has a second id, after a "_"."""
        return os.path.basename(path).partition(".jsonl")[0].partition("_")[0][-_ID_CHARS:]

    def read(self, path: str, event: Json) -> Record:
        kind, payload = dig(event, "type", ""), dig(event, "payload", {})
        if kind == "turn_context":
            return Record(folder=dig(payload, "cwd", ""))
        if kind == "session_meta":
            folder, base = dig(payload, "cwd", ""), dig(payload, "history_base", {})
            sources = (payload.get("thread_source"), *dig(payload, "source", {}))
            return Record(
                folder=folder,
                parent=dig(payload, "forked_from_id", "") or dig(base, "thread_id", ""),
                is_scripted=_is_scripted(event),
                is_machine="subagent" in sources or self._is_own_memory(folder),
                rewinds_ms=self._rewound_to(self.session_of(path), base),
            )
        if kind == "response_item":
            return _dialog(payload)
        if kind != "event_msg":
            return Record(compacts=kind == "compacted")
        turn, session = dig(payload, "turn_id", ""), self.session_of(path)
        if payload.get("type") == "task_started":
            # A fork of an older file copies its turns under new times. A UUIDv7 tells the real one.
            is_older = turn[14:15] == session[14:15] == "7" and turn[:13] < session[:13]
            sign = (
                _is_scripted(turns.first(path, "session_meta"), event) if _trigger(event) else None
            )
            return Record(copies=is_older or turn.startswith(_IMPORTED_TURN), is_scripted=sign)
        item = dig(payload, "item", {}) if payload.get("type") == "item_completed" else payload
        kind, name = dig(item, "type", ""), dig(item, "id", "")
        if kind == "Plan":
            return Record("assistant", dig(item, "text", ""), name, (PLAN,))
        if kind not in _USER + _AGENT:
            return Record(settles=payload.get("type") == "turn_aborted")
        text = "\n".join(texts(item.get("content") or item.get("message")))
        if turn.startswith(_IMPORTED_TURN) or text == _IMPORTED:
            return Record("user" if kind in _USER else "assistant", text, copies=True)
        if kind in _USER:
            return Record("user", self.typed(text), name)
        return Record("assistant", text, name, settles=item.get("phase") != "commentary")

    def folder_of(self, transcript: str) -> str:
        return str(dig(turns.first(transcript, "cwd"), "payload.cwd", ""))

    def is_scripted(self, transcript: str | None) -> bool:
        """An ephemeral run has no transcript: its hooks are told so, and its shell finds none."""
        if not transcript:
            return transcript is None or "CODEX_VERSION" in os.environ
        turn = next(filter(_trigger, turns.latest(transcript, "turn_trigger")), None)
        return _is_scripted(turns.first(transcript, "session_meta"), turn)

    def why_machine(self, payload: Json, folder: str) -> str:
        if self._is_own_memory(folder):
            return "it was Codex's own memory agent"
        return super().why_machine(payload, folder)

    def typed(self, prompt: str) -> str:
        return re.split(_REQUEST, prompt)[-1] if prompt.lstrip().startswith(_CONTEXTS) else prompt

    def rule_files(self, commands: list[str]) -> dict[str, str]:
        """A writable root would open the workspace to every command, our own scripts included."""
        lines = ["# Written by mem-bridge setup, which will overwrite changes."]
        programs = [command for command in commands if " " not in command]
        subcommands = [command.split()[1] for command in commands if " " in command]
        for pattern in ([programs], ["mem-bridge", subcommands]):
            lines.append(f'prefix_rule(pattern={json.dumps(pattern)}, decision="allow")')
        # Without these, a rule covers any file of that name.
        for name in workspace.COMMANDS:
            folders = (workspace.bin_folder(), self.ws.path(workspace.SKILL + "/scripts"))
            paths = json.dumps([f"{folder}/{name}" for folder in folders], ensure_ascii=False)
            lines.append(f'host_executable(name="{name}", paths={paths})')
        return {"rules/mem-bridge.rules": "\n".join(lines) + "\n"}

    def findings(self, stored: Json) -> list[Finding]:
        if re.search(_SWITCHED_OFF, files.read_text(self.folder + "/config.toml")):
            remedy = f"remove hooks = false from the features in {self.folder}/config.toml"
            return [warned("Codex's hooks are switched off, so ours do not run", remedy)]
        events = ", ".join(self._unapproved(stored))
        return [warned(f"Codex skips our hooks for {events}", _APPROVE)] if events else []

    def next_steps(self, faults: list[Finding], stored: Json, hooks_changed: bool) -> list[str]:
        if hooks_changed or self._unapproved(stored):
            return [f"Still to do: {_APPROVE}. Until then, it skips them without a word."]
        return []

    def parting_steps(self, stored: Json) -> list[str]:
        """An approval is for a hook at its number in the list."""
        from .coding_setup import our_hooks

        ours = our_hooks(stored).items()
        moved = ", ".join(event for event, (n, _) in ours if stored["hooks"][event][n + 1 :])
        again = f"Your own hooks for {moved} moved up: Codex will ask you to approve them."
        return [again] if moved else []

    def _is_own_memory(self, folder: str) -> bool:
        own = (f"{self.folder}/{name}" for name in ("memories", "memories_v2"))
        return os.path.realpath(folder) in map(os.path.realpath, own)

    def _rewound_to(self, session: str, base: Json) -> int:
        """After a rewind, a session goes on in a new file that says how much of an older holds."""
        for path in self.stores() if base else ():
            if session in path and f"{dig(base, 'thread_id', '')}.jsonl" in path:
                for event, _ in turns.events(path, dig(base, "end_byte_offset", 0)):
                    ms = clock.ms(dig(event, "timestamp", ""))
                    if ms and dig(event, "ordinal", 0) >= dig(base, "end_ordinal_exclusive", 0):
                        return ms
        return 0

    def _unapproved(self, stored: Json) -> list[str]:
        from .coding_setup import our_hooks

        config = files.read_text(self.folder + "/config.toml")
        table = r"""(?m)^\s*\[hooks\.state\.["'](.*):(\w+):(\d+):(\d+)["']\]([^[]*)"""
        approvals = {
            (event, int(group), int(index)): body
            for path, event, group, index, body in re.findall(table, config)
            if os.path.realpath(path) == os.path.realpath(f"{self.folder}/{self.hooks_file}")
            if not re.search(r"enabled\s*=\s*false", body)
        }
        found = []
        for event, (number, index) in our_hooks(stored).items():
            name = re.sub(r"\B(?=[A-Z])", "_", event).lower()
            hook = stored["hooks"][event][number]["hooks"][index]
            if _hash(name, hook) not in approvals.get((name, number, index), ""):
                found.append(event)
        return found


find = Codex


def _is_scripted(opening: Json, turn: Json = None) -> bool:
    """A person and a script can resume each other's session, so a turn's own sign comes first."""
    about = dig(opening, "payload", {})
    if about.get("thread_source") == "automation" or about.get("source") == "mcp":
        return True
    if _trigger(turn):
        return _trigger(turn) == "exec"
    return bool(about.get("source") == "exec" or about.get("originator") == "codex_exec")


def _trigger(turn: Json) -> str:
    """Return who began a turn. The other triggers only carry on with what those began."""
    found: str = dig(turn, "payload.turn_attribution.turn_trigger", "")
    return found if found in ("user", "exec") else ""


def _dialog(payload: Json) -> Record:
    """The question dialog is a tool. Its call has the questions, and its output the answers."""
    if payload.get("name") == "request_user_input":
        asked = dig(record(dig(payload, "arguments", "")), "questions", [])
        pairs = ((dig(each, "id", ""), dig(each, "question", "")) for each in asked)
        return Record(questions=tuple(pairs))
    if not (output := dig(payload, "output", "")).startswith('{"answers":'):
        return NOTHING
    answers = tuple(
        (name, "; ".join(str(each).removeprefix("user_note: ") for each in chosen))
        for name, answer in dig(record(output), "answers", {}).items()
        if (chosen := dig(answer, "answers", []))
    )
    return Record("user", id=dig(payload, "call_id", ""), kinds=(ANSWER,), answers=answers)


def _hash(event: str, hook: Json) -> str:
    """Return the digest by which Codex knows that it is still the hook that was approved."""
    import hashlib

    entry = {"event_name": event, "hooks": [{"async": False} | hook]}
    text = json.dumps(entry, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return hashlib.sha256(text.encode()).hexdigest()
