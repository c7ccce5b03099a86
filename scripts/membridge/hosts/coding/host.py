"""A coding agent as a host. Every command makes one, so its methods import what they need."""

from __future__ import annotations

import json
import os
from collections.abc import Callable
from functools import cached_property

from ...core import files, jsonfile, redaction, settings, twins
from ...core.errors import UsageError, Withheld
from ...core.jsonfile import dig
from ...core.text import printable
from ...core.typed import TYPE_CHECKING, Json
from ...core.walls import Caller
from ...core.workspace import Workspace
from .. import FOLDERS, MODE_VARIABLE, SIGNS, WHY_OFF, mode, projects
from ..host import Event, Host
from . import Program, here, record, starts

if TYPE_CHECKING:
    from ...core.finding import Finding
    from .wiring import Wiring

_SESSIONS_KEPT = 100
# Not in the cache: capture must still know of these sessions when that has been deleted.
_MODES = "memory/bridge-sessions.jsonl"
_CLOSED = "mem-bridge: memory is off until its settings are mended. %s"


class CodingHost(Host):
    program: Program
    # Both cut a hook's output at 10,000, and masking can still lengthen it a little.
    hook_bytes = 9_500
    keeps_injected = True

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

    def is_wired(self) -> bool:
        root: str = dig(self.record, "workspace", "")
        if root == self.ws.root or not root:
            return bool(root)
        return os.path.realpath(root) == os.path.realpath(self.ws.root)

    def caller(self) -> Caller:
        session = self.session_of_turn()
        start = self._starts().get(session)
        if not isinstance(start, dict):  # its hooks do not run, or the cache was deleted
            start = _start(start, self.transcript(session), here())
        if self.program.is_driven(self.ws, start["folder"]):
            return Caller()
        return self._caller(session, start, here())

    def event(self, payload: Json) -> Event:
        name, session = dig(payload, "hook_event_name", ""), dig(payload, "session_id", "")
        if not name:
            raise UsageError("the hook's input is not an event in JSON")
        is_start = name == "SessionStart"
        self.is_starting = is_start and payload.get("source") != "compact"
        folder, stored = dig(payload, "cwd", "") or here(), self._starts().get(session)
        start = _start(stored, payload.get("transcript_path", ""), folder)
        if start != stored:
            self._note_start(session, start)
        try:
            if why := self.why_machine(payload, start["folder"]):
                raise Withheld(why)
            event = Event(name, session, caller=self._caller(session, start, folder))
        except Withheld as refusal:
            is_told = refusal.why == self.ws.why_closed and is_start
            warning = _CLOSED % refusal.why if is_told else ""
            return Event(name, session, why_withheld=refusal.why, warning=warning)
        if name == "UserPromptSubmit":  # the person is waiting, so capture is left for later
            return event._replace(message=self.typed(dig(payload, "prompt", "")))
        if name == "PostToolUseFailure":
            error = "" if payload.get("is_interrupt") else dig(payload, "error", "")
            return event._replace(failure=error)
        if not is_start:
            return event._replace(captures=True)
        warning = self._warning(event.caller)
        return event._replace(
            briefs=True, compacted=not self.is_starting, captures=True, warning=warning
        )

    def reply(self, event: Event, text: str, line: str) -> str:
        is_watched = self.ws.settings["status_line"] and not event.caller.is_scripted
        line = " ".join(filter(None, (line if is_watched else "", event.warning)))
        # Plain text reaches the model only from these two events.
        if not line and (not text or event.name in ("SessionStart", "UserPromptSubmit")):
            return text
        output: dict[str, Json] = {"systemMessage": redaction.mask(line)} if line else {}
        if text:
            context = printable(redaction.mask(text))
            output["hookSpecificOutput"] = {
                "hookEventName": event.name,
                "additionalContext": context,
            }
        return json.dumps(output, ensure_ascii=False)

    def project_of(self, started: str, current: str) -> str | None:
        """Return the project of what is said or written at `current`, in a session begun at
        `started`. It is empty if that is personal, and None if it is left out."""
        if projects.is_ignored(self.ws, started) or projects.is_ignored(self.ws, current):
            return None
        if self.program.is_driven(self.ws, started):
            return None
        place = projects.locate(self.ws, started) or projects.locate(self.ws, current, loose=False)
        return projects.claim(self.ws, place)[0] if place else ""

    @cached_property
    def modes(self) -> dict[str, str]:
        """Map the sessions that ever ran with the variable set to "off" or "full". Off wins."""
        found: dict[str, str] = {}
        for path in twins.family(*os.path.split(self.ws.path(_MODES))):
            for row in map(jsonfile.record, self.ws.read(path).split("\n")):
                if found.get(session := dig(row, "session", "")) != "off":
                    found[session] = dig(row, "mode", "")
        return found

    def session_of_turn(self) -> str:
        """A subagent of Codex has a thread of its own, within the person's session."""
        shared = os.environ.get("CODEX_SESSION_ID") if self.name == "codex" else ""
        return shared or os.environ.get(self.program.session_variable, "")

    def transcript(self, session: str) -> str | None:
        """Find a session's file, for a command whose hooks have left no word of it."""
        paths = self.stores() if session else []
        return next((path for path in paths if session in os.path.basename(path)), "")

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
        return self.wiring().install() if asked else self.wiring().renew()

    def unwire(self) -> list[str]:
        return self.wiring().uninstall() if self.is_wired() else []

    def checks(self) -> dict[str, Callable[[], Finding]]:
        return {"hook": lambda: self.wiring().check()}

    def _caller(self, session: str, start: Json, current: str) -> Caller:
        # A host may keep the variable from its shell, so what the hook saw counts too.
        ws, began, asked = self.ws, start["folder"], mode() or start["mode"]
        if asked and session and self.modes.get(session) not in (asked, "off"):
            self.modes[session] = asked
            line = json.dumps({"session": session, "mode": asked})
            with ws.trying(f"{MODE_VARIABLE} was not recorded for this session"):
                files.append(ws.path(_MODES), lambda _: line + "\n")
        if asked == "off":
            raise Withheld(WHY_OFF)
        if ws.why_closed:
            raise Withheld(ws.why_closed)
        if projects.is_ignored(ws, began) or projects.is_ignored(ws, current):
            raise Withheld(f"the project is in ignored_projects of {settings.PATH}")
        is_scripted = asked != "full" and starts.is_headless(self.name, start["transcript"])
        caller = Caller(session=session, is_scripted=is_scripted)
        if place := projects.locate(ws, began) or projects.locate(ws, current, loose=False):
            project, *aliases = projects.claim(ws, place)
            return caller._replace(project=project, aliases=tuple(aliases), folder=place.folder)
        return caller

    def _warning(self, caller: Caller) -> str:
        """Say, at a start, what the person would not expect."""
        if caller.is_scripted:
            return ""
        if self.modes.get(caller.session) == "off":
            return (
                f"mem-bridge: this session once ran with {MODE_VARIABLE}=off, and is not captured."
            )
        notice = projects.notice(self.ws, caller)
        return notice and f"mem-bridge: {notice}"

    def _starts(self) -> dict[str, Json]:
        """Map sessions to where they began, which their shell is not told and may have left."""
        return jsonfile.load_cache(self.ws.cache(f"starts-{self.name}.json"))

    def _note_start(self, session: str, start: Json) -> None:
        others = [pair for pair in self._starts().items() if pair[0] != session]
        latest = dict([*others[-_SESSIONS_KEPT:], (session, start)])
        jsonfile.save_cache(self.ws.cache(f"starts-{self.name}.json"), latest)


def _start(stored: Json, transcript: str | None, folder: str) -> dict[str, Json]:
    """A session stays where it began, through `cd` and a resume. The release stored only that."""
    began = stored if isinstance(stored, str) else dig(stored, "folder", "")
    began = began or starts.folder(transcript) or folder
    return {"folder": began, "transcript": transcript, "mode": mode()}
