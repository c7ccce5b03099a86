"""GitHub Copilot CLI: its hooks, its transcripts, and the file that wires it."""

from __future__ import annotations

import json
import os
import re
from functools import lru_cache

from ..core import Json, clock, files, jsonfile
from ..core.errors import Finding, warned
from ..core.jsonfile import dig
from ..core.walls import Caller
from . import turns
from .coding import CodingHost
from .turns import ANSWER, NOTHING, PLAN, Record

# No event says whether a person is there, so our hook is given Copilot's terminal and arguments.
_PARENT = "MEM_BRIDGE_PARENT"
_DESCRIBE_PARENT = f'export {_PARENT}="$(ps -ww -o tty= -o args= -p $PPID)"; '
_HEADLESS = r"\s(?:-[a-z]*p|--prompt|--acp|--server|--headless|--stdio)\b"
_HEADLESS_PROMPT = "You are running in non-interactive mode"
_UNSURE = "mem-bridge: this counts as a scripted run, and has only its project's memory."


class Copilot(CodingHost):
    name = "copilot"
    output, plain_events = {"line": "message", "text": "additionalContext"}, ()
    instruction_files = ("copilot-instructions.md",)
    hook_follows_shell, hook_names_seat = False, True

    def stores(self) -> list[str]:
        paths = map(self._transcript, files.names(self.folder + "/session-state"))
        return [path for path in paths if os.path.isfile(path)]

    def session_of(self, path: str) -> str:
        return os.path.basename(os.path.dirname(path))

    def read(self, path: str, event: Json) -> Record:
        kind, data, name = dig(event, "type", ""), dig(event, "data", {}), dig(event, "id", "")
        if dig(event, "agentId", ""):  # a subagent's
            return NOTHING
        if kind in ("session.start", "session.resume", "session.context_changed"):
            folder = dig(data, "context.cwd", "") or dig(data, "cwd", "")
            return Record(folder=folder, moves=bool(folder))
        if kind == "user.message":
            if dig(data, "source", "user") != "user" or data.get("isAutopilotContinuation"):
                return NOTHING
            sign = _scripted_turns(path, os.path.getsize(path)).get(dig(data, "interactionId", ""))
            return Record("user", dig(data, "content", ""), name, is_scripted=sign)
        if kind == "assistant.message":
            is_reply = not data.get("toolRequests")
            return Record("assistant", dig(data, "content", ""), name, settles=is_reply)
        if kind == "session.task_complete":
            return Record("assistant", dig(data, "summary", ""), name, settles=True)
        if kind == "human_response.recorded" and data.get("actor") == "human_response":
            return _response(dig(data, "response", {}))._replace(id=name)
        if data.get("infoType") == "rewind":  # it has cut the file, after this record's parent
            last = dig(event, "parentId", "")
            kept = next((e for e in turns.latest(path, last) if dig(e, "id", "") == last), None)
            ms = clock.ms(dig(kept, "timestamp", ""))
            # A message is stored as soon as its hook ends, at times within the millisecond.
            return Record(rewinds_ms=ms + (dig(kept, "type", "") != "hook.end") if ms else 0)
        compacts = kind == "session.compaction_complete" and bool(data.get("success"))
        return Record(compacts=compacts, settles=kind in ("abort", "session.error"))

    def folder_of(self, transcript: str) -> str:
        folders = (self.read(transcript, event).folder for event in turns.latest(transcript, "cwd"))
        return next(filter(None, folders), "")

    def last_compaction(self, session: str) -> str:
        found = turns.latest(self._transcript(session), "session.compaction_complete")
        return str(dig(next(found, None), "id", ""))

    def is_scripted(self, transcript: str | None) -> bool:
        if _PARENT not in os.environ:
            return self.was_scripted(os.environ.get(self.program.sign, ""))
        terminal, _, arguments = os.environ[_PARENT].strip().partition(" ")
        return bool(re.search(_HEADLESS, arguments)) or not _reads_keys(f"/dev/{terminal}")

    def warning(self, caller: Caller) -> str:
        is_unsure = caller.is_scripted and not re.search(_HEADLESS, os.environ.get(_PARENT, ""))
        return _UNSURE if is_unsure else super().warning(caller)

    def to_json(self, event: str = "", text: str = "", line: str = "") -> str:
        """The person's line goes apart, before the output proper."""
        progress = json.dumps({"type": "progress", "message": line}) + "\n"
        return progress * bool(line) + super().to_json(event, text)

    def hook_files(self) -> dict[str, str]:
        from .coding_setup import hook_command

        hooks = {}
        for event in self.events.values():
            # The reply reaches the transcript up to a tenth of a second after its hook starts.
            wait = "sleep 0.2; " * (event == self.events["reply"])
            command = wait + _DESCRIBE_PARENT + hook_command(self, event)
            hooks[event] = [{"hooks": [{"type": "command", "command": command, "timeout": 10}]}]
        return {"hooks/mem-bridge.json": jsonfile.dumps({"version": 1, "hooks": hooks})}

    def findings(self, stored: Json) -> list[Finding]:
        path = self.folder + "/settings.json"
        is_off = re.search(r'(?m)^[^/\n]*"disableAllHooks"\s*:\s*true', files.read_text(path))
        found = [warned(f"disableAllHooks is set in {path}", "unset it")] if is_off else []
        if not any(os.path.isfile(folder + "/ps") for folder in os.get_exec_path()):
            found.append(warned("without ps, each run of Copilot counts as scripted", "install it"))
        return found

    def next_steps(self, faults: list[Finding], stored: Json, hooks_changed: bool) -> list[str]:
        """A hook could give that permission, but it would overrule the user's own denials."""
        asks = "Start a new session. In each repository, Copilot asks before it runs our commands."
        return super().next_steps(faults, stored, False) + [asks] * hooks_changed

    def _transcript(self, session: str) -> str:
        return f"{self.folder}/session-state/{session}/events.jsonl"


find = Copilot


def _reads_keys(terminal: str) -> bool:
    """Its screen takes each key as it comes. With a piped prompt, the terminal waits for lines."""
    import termios

    try:
        with open(os.open(terminal, os.O_RDONLY | os.O_NOCTTY | os.O_NONBLOCK), "rb") as device:
            return not termios.tcgetattr(device)[3] & termios.ICANON
    except (OSError, termios.error):  # it has none
        return False


@lru_cache(maxsize=1)
def _scripted_turns(path: str, size: int) -> dict[str, bool]:
    """Only the system prompt tells. It is stored when it changes, after that turn's message."""
    return {
        dig(event, "data.interactionId", ""): _HEADLESS_PROMPT in dig(event, "data.content", "")
        for event in turns.latest(path, "system.message")
    }


def _response(given: Json) -> Record:
    """Read what the person chose in a question dialog, or the plan that they approved."""
    if given.get("approved"):
        return Record("assistant", dig(given, "planContent", ""), kinds=(PLAN,))
    chosen = "; ".join(map(str, dig(given, "content", {}).values())) or dig(given, "answer", "")
    question = dig(given, "message", "") or dig(given, "question", "")
    return Record("user", kinds=(ANSWER,), answers=((question, chosen),)) if chosen else NOTHING
