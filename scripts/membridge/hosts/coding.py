"""What the coding agents have in common: a folder of their own, hooks, and JSON Lines."""

from __future__ import annotations

import json
import os
from collections.abc import Callable
from functools import cached_property

from ..core import TYPE_CHECKING, Json, NamedTuple, files, jsonfile, masking, workspace
from ..core.errors import Fault, UsageError, Withheld
from ..core.jsonfile import dig
from ..core.text import printable
from ..core.walls import Caller
from ..core.workspace import Workspace
from . import (
    FOLDERS,
    MODE_VARIABLE,
    RECORD,
    SIGNS,
    WHY_OFF,
    Event,
    Host,
    home_of,
    mode,
    projects,
    readable,
)
from .caller import check_open, here, in_place, place_of

if TYPE_CHECKING:
    from ..core.errors import Finding
    from .coding_setup import Wiring


OFF, FULL, PRIVATE = "off", "full", "private"
_PATH = "memory/bridge-sessions.jsonl"
# In the host's folder, for when the workspace takes no write. An empty file fits on a full disk.
_SPARE = "mem-bridge-sessions"

# For each session and mode, the time from which the session's turns are its own. Those before it
# were copied from another session, which the mode does not concern.
Modes = dict[tuple[str, str], int]

_SESSIONS_KEPT = 100
_CLOSED = "mem-bridge: memory is off until its settings are mended. %s"
_OFF = f"mem-bridge: this session has no memory and is not kept, since {WHY_OFF}."


class Program(NamedTuple):
    """A coding agent before any workspace is known. Its methods are those of a `Package`."""

    name: str
    title: str
    command: str

    def home(self) -> str:
        return home_of(self.name)

    def is_here(self) -> bool:
        programs = (f"{folder}/{self.command}" for folder in os.get_exec_path())
        return os.path.isdir(self.home()) or any(map(os.path.isfile, programs))

    def default_workspace(self) -> str:
        return str(jsonfile.dig(record(self.home()), "workspace", ""))

    def turn_workspace(self) -> str:
        """The wired one, so that a cloned project cannot bring a workspace of its own."""
        root = self.default_workspace()
        return root if root and not self.is_driven(Workspace(root), here()) else ""

    def why_refused(self, ws: Workspace) -> str:
        return ""

    def is_driven(self, ws: Workspace, folder: str) -> bool:
        """Tell whether another host runs this one there, for callers whom only it knows."""
        driven = [each for host in readable(ws) for each in host.drives(self.name)]
        return bool(driven and folder) and os.path.realpath(folder) in map(os.path.realpath, driven)


def record(folder: str) -> dict[str, Json]:
    """Return what set-up left in an agent's folder: `workspace`, `python`, `since_ms`, `made`."""
    return jsonfile.load_cache(f"{folder}/{RECORD}")


# The sessions that ran with the variable set, or that turned private. Not in the cache: capture
# must still know of them when that has been deleted.


def load(ws: Workspace, folder: str) -> Modes:
    found: Modes = {}
    for name in files.names(f"{folder}/{_SPARE}"):
        session, _, mode = name.rpartition(".")
        found[session, mode] = 0
    for path in workspace.with_twins(*os.path.split(ws.path(_PATH))):
        for row in map(jsonfile.record, ws.read(path).split("\n")):
            found[dig(row, "session", ""), dig(row, "mode", "")] = dig(row, "ms", 0)
    return found


def add(ws: Workspace, folder: str, session: str, mode: str, ms: int) -> None:
    line = json.dumps({"session": session, "mode": mode, "ms": ms}) + "\n"
    try:
        files.append(ws.path(_PATH), lambda old: line if old[-1:] in ("", "\n") else "\n" + line)
    except (Fault, OSError):
        os.makedirs(f"{folder}/{_SPARE}", 0o700, exist_ok=True)
        name = os.path.basename(f"{session}.{mode}")
        os.close(os.open(f"{folder}/{_SPARE}/{name}", files.APPEND, 0o600))


class CodingHost(Host):
    program: Program
    # Both cut a hook's output at 10,000, and masking can still lengthen it a little.
    hook_bytes = 9_500
    keeps_injected = has_line = True
    # How to be rid of the variable, if the host may have kept it from an earlier session.
    off_remedy = ""
    # Whether a hook is told of the folder that the model's shell has moved to.
    hook_follows_shell = True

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
        self.in_turn = bool(os.environ.get(SIGNS[self.name]))

    def is_wired(self) -> bool:
        root: str = dig(self.record, "workspace", "")
        if root == self.ws.root or not root:
            return bool(root)
        return os.path.realpath(root) == os.path.realpath(self.ws.root)

    def caller(self) -> Caller:
        session = self.session_of_turn()
        stored = self._starts().get(session)
        # With none stored, its hooks do not run, or the cache was deleted.
        start = (
            stored
            if isinstance(stored, dict)
            else self._start({}, self.transcript(session), here())
        )
        if self.program.is_driven(self.ws, start["folder"]):
            return Caller()
        if why := self.why_machine({}, start["folder"]):
            raise Withheld(why)
        caller = self._caller(session, start, here())
        if start is stored and not self.hook_follows_shell:
            self._note_start(session, start | {"working": here()})
        return caller

    def event(self, payload: Json) -> Event:
        name, session = dig(payload, "hook_event_name", ""), dig(payload, "session_id", "")
        if not name:
            raise UsageError("the hook's input is not an event in JSON")
        is_start, is_fork = name == "SessionStart", payload.get("source") == "fork"
        self.is_starting = is_start and payload.get("source") != "compact"
        folder, stored = dig(payload, "cwd", "") or here(), self._starts().get(session)
        start = self._start(stored, payload.get("transcript_path", ""), folder)
        if why := self.why_machine(payload, start["folder"]):
            return Event(name, session, why_withheld=why)
        if folder == start["folder"] and not self.is_starting:
            folder = start.get("working", folder)
        try:
            caller = self._caller(session, start, folder, is_fork)
        except Withheld as refusal:
            self._note_start(session, start)
            told = {WHY_OFF: _OFF + self.off_remedy, self.ws.why_closed: _CLOSED % refusal.why}
            warning = told.get(refusal.why, "") * is_start
            return Event(name, session, why_withheld=refusal.why, warning=warning)
        # No start comes when a session is moved, or when it proves to be a person's.
        seat = [start["folder"], caller.is_scripted]
        is_new = name == "UserPromptSubmit" and start.get("briefed", seat) != seat
        self._note_start(session, start | ({"briefed": seat} if is_start or is_new else {}))
        event = Event(name, session, caller=caller, is_private=(session, PRIVATE) in self.modes)
        if name == "UserPromptSubmit":  # the person is waiting, so capture is left for later
            return event._replace(message=self.typed(dig(payload, "prompt", "")), briefs=is_new)
        if name == "PostToolUseFailure":
            error = "" if payload.get("is_interrupt") else dig(payload, "error", "")
            return event._replace(failure=error)
        if not is_start:
            return event._replace(captures=True)
        return event._replace(
            briefs=True, compacted=not self.is_starting, captures=True, warning=self.warning(caller)
        )

    def keep_private(self, event: Event) -> None:
        self._note_mode(event.session, PRIVATE)

    def reply(self, event: Event, text: str, line: str) -> str:
        is_watched = self.ws.settings["status_line"] and not event.caller.is_scripted
        line = " ".join(filter(None, (line if is_watched else "", event.warning)))
        # Plain text reaches the model only from these two events.
        if not line and (not text or event.name in ("SessionStart", "UserPromptSubmit")):
            return text
        output: dict[str, Json] = {"systemMessage": masking.mask(line)} if line else {}
        if text:
            context = printable(masking.mask(text))
            output["hookSpecificOutput"] = {
                "hookEventName": event.name,
                "additionalContext": context,
            }
        return json.dumps(output, ensure_ascii=False)

    def project_of(self, started: str, current: str) -> str | None:
        """Return the project of what is said at `current`, which is where the session `started`.
        It is empty if that is private, and None if it is left out."""
        if projects.is_ignored(self.ws, started) or projects.is_ignored(self.ws, current):
            return None
        if self.program.is_driven(self.ws, started):
            return None
        return in_place(self.ws, place_of(self.ws, started, started)).project

    @cached_property
    def modes(self) -> Modes:
        return load(self.ws, self.folder)

    def session_of_turn(self) -> str:
        return os.environ[SIGNS[self.name]]

    def folder_of(self, transcript: str) -> str:
        """Return the folder that a transcript gives as its session's, if any."""
        raise NotImplementedError

    def is_scripted(self, transcript: str | None) -> bool:
        """Tell whether a program, and not a person, began the turn that started this process."""
        raise NotImplementedError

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

    def _caller(self, session: str, start: Json, working: str, is_fork: bool = False) -> Caller:
        # A host may keep the variable from its shell, so what the hook saw counts too.
        if asked := mode() or start["mode"]:
            self._note_mode(session, asked, round(self.ws.now.timestamp() * 1000) * is_fork)
        if asked == OFF:
            raise Withheld(WHY_OFF)
        check_open(self.ws, start["folder"], working)
        caller = in_place(self.ws, place_of(self.ws, start["folder"], working))
        is_scripted = asked != FULL and self.is_scripted(start["transcript"])
        return caller._replace(session=session, is_scripted=is_scripted)

    def warning(self, caller: Caller) -> str:
        """Say, at a start, what the person would not expect."""
        if caller.is_scripted:
            return ""
        if (caller.session, OFF) in self.modes:
            return (
                f"mem-bridge: this session once ran with {MODE_VARIABLE}=off, and is not captured."
            )
        notice = projects.notice(self.ws, caller)
        return notice and f"mem-bridge: {notice}"

    def _starts(self) -> dict[str, Json]:
        """Map sessions to where they began, which their shell is not told and may have left."""
        return jsonfile.load_cache(self.ws.cache(f"starts-{self.name}.json"))

    def _start(self, stored: Json, transcript: str | None, folder: str) -> dict[str, Json]:
        """A session stays where it began, through `cd` and a resume, unless its file is moved."""
        start = dict(stored) if isinstance(stored, dict) else {}
        earlier = dig(start, "transcript", "")
        if not start.get("folder") or (
            earlier and earlier != transcript and not os.path.exists(earlier)
        ):
            start["folder"] = self.folder_of(transcript or "") or folder
        return start | {"transcript": transcript, "mode": mode()}

    def _note_start(self, session: str, start: Json) -> None:
        others = self._starts()
        if others.pop(session, None) != start:
            latest = dict([*list(others.items())[-_SESSIONS_KEPT:], (session, start)])
            with self.ws.trying("where the session began was not noted"):
                jsonfile.save_cache(self.ws.cache(f"starts-{self.name}.json"), latest)

    def _note_mode(self, session: str, mode: str, ms: int = 0) -> None:
        if session and (session, mode) not in self.modes:
            self.modes[session, mode] = ms
            with self.ws.trying(f"it was not recorded that this session is {mode}"):
                add(self.ws, self.folder, session, mode, ms)
