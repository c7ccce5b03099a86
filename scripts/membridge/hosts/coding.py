"""A coding host, as its module describes it, and what its hooks and shell get from that."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from functools import cached_property

from ..core import Json, files, jsonfile, masking
from ..core.errors import Fault, Finding, UsageError, Withheld
from ..core.jsonfile import dig
from ..core.text import printable
from ..core.walls import Caller
from ..core.workspace import Workspace
from . import CODING, MODE_VARIABLE, RECORD, WHY_OFF, Event, Host, mode, projects, turns
from .caller import check_open, here, is_driven, is_ignored, standing_in
from .repository import Repository
from .turns import FULL, OFF, PRIVATE, Events, Listing, Modes, Record, Session

# The sessions that ran with the variable set, or that turned private. Not in the cache: capture
# must still know of them when that has been deleted.
_MODES = "memory/bridge-sessions.jsonl"
# In the host's folder, for when the workspace takes no write. An empty file fits on a full disk.
_SPARE = "mem-bridge-sessions"

_SESSIONS_KEPT = 100
_CLOSED = "mem-bridge: memory is off until its settings are mended. %s"
_OFF = f"mem-bridge: this session has no memory and is not kept, since {WHY_OFF}."
_ONCE_OFF = f"mem-bridge: this session once ran with {MODE_VARIABLE}=off, and is not captured."


class CodingHost(Host):
    """A host sets `name` and whatever differs from these defaults, which most hosts share."""

    # Its names for the events that we hook. "failure", of a tool call, may be added.
    events: Mapping[str, str] = {
        "start": "SessionStart",
        "message": "UserPromptSubmit",
        "reply": "Stop",
        "end": "SessionEnd",
    }
    # The keys of a hook's input. A start's `source` may be "compact" or "fork".
    keys: Mapping[str, str] = {
        "event": "hook_event_name",
        "session": "session_id",
        "folder": "cwd",
        "transcript": "transcript_path",
        "source": "source",
        "subagent": "agent_id",
        "message": "prompt",
        "failure": "error",
        "interrupted": "is_interrupt",
    }
    # The keys of its output, for the model's text, the event's name and the person's line.
    output: Mapping[str, str] = {
        "line": "systemMessage",
        "event": "hookSpecificOutput.hookEventName",
        "text": "hookSpecificOutput.additionalContext",
    }
    # The events from which plain text reaches the model.
    plain_events: tuple[str, ...] = ("start", "message")
    # Output is cut at 10,000, and masking can still lengthen it a little.
    hook_bytes = 9_500
    keeps_injected = True
    # Whether a hook is told of the folder that the model's shell has moved to.
    hook_follows_shell = True
    # Whether the folder that a hook is told of is always the session's own.
    hook_names_seat = False
    # The variable that names the session to its shell, where its sign does not.
    session_variable = ""
    # How to be rid of our variable, if the host may have kept it from an earlier session.
    off_remedy = ""

    wiring = "coding_setup"
    # In its folder: the user's JSON file that our hooks are added to, unless `hook_files` has them.
    hooks_file = ""
    # The lists in that file that `rules` may add to.
    rule_lists: tuple[str, ...] = ()
    # Where it looks for the user's instructions. It reads only the first that has any.
    instruction_files: tuple[str, ...] = ("AGENTS.md",)

    def read(self, path: str, event: Json) -> Record:
        """Say what a line of one of its `stores` means."""
        raise NotImplementedError

    def session_of(self, path: str) -> str:
        return os.path.basename(path).removesuffix(".jsonl")

    def listing(self) -> Listing:
        return turns.listing(self.stores())

    def events_in(self, path: str, position: int) -> Events:
        return turns.events(path, position)

    def last_compaction(self, session: str) -> str:
        """Name it, if the host has no start after one."""
        return ""

    def folder_of(self, transcript: str) -> str:
        """Return the folder that a transcript gives as its session's, if any."""
        return ""

    def is_scripted(self, transcript: str | None) -> bool:
        """Tell whether a program, and not a person, began the turn that started this process."""
        raise NotImplementedError

    def why_machine(self, payload: Json, folder: str) -> str:
        """Say why an event is not part of a person's conversation. Empty if it is."""
        if is_driven(self.ws, self.name, folder):
            return "another host runs it in that folder"
        return "it was a subagent's" if payload.get(self.keys["subagent"]) else ""

    def typed(self, prompt: str) -> str:
        """Return the person's own words in a prompt."""
        return prompt

    def hook_files(self) -> dict[str, str]:
        """Map our own files that run the hooks, by path in its folder, to their text."""
        return {}

    def rule_files(self, commands: list[str]) -> dict[str, str]:
        """The same, for files that let the model run our commands, such as "mem-bridge get"."""
        return {}

    def rules(self, commands: list[str], stored: Json) -> list[tuple[str, str]]:
        """List what `hooks_file` needs for that, each after the list that it belongs in."""
        return []

    def findings(self, stored: Json) -> list[Finding]:
        """List what keeps our hooks from running. `stored` is what `hooks_file` holds."""
        return []

    def next_steps(self, faults: list[Finding], stored: Json, hooks_changed: bool) -> list[str]:
        warnings = [f"Warning: {each.detail}. To do: {each.remedy}." for each in faults]
        return warnings + ["There is nothing to approve. Start a new session."] * hooks_changed

    def parting_steps(self, stored: Json) -> list[str]:
        """Say what the person must do once our hooks are out of `stored`."""
        return []

    # The rest is the same for every host.

    def __init__(self, ws: Workspace) -> None:
        super().__init__(ws)
        self.program = CODING[self.name]
        self.title, self.folder = self.program.title, self.program.home()
        # What set-up left there: `workspace`, `python`, `since_ms`, `commands`, `made`, `added`.
        self.record = jsonfile.load_cache(f"{self.folder}/{RECORD}")
        moved = dig(ws.settings["host_folders"], self.name, "")
        if moved and not (os.environ.get(self.program.folder_variable) or self.is_wired()):
            self.folder = ws.path(moved)
            self.record = jsonfile.load_cache(f"{self.folder}/{RECORD}")
        if self.folder != os.path.expanduser(self.program.folder):
            self.moved_to = self.folder
        self.keeps = f"{self.title}'s own transcripts, history and memory in {self.folder}"
        self.since_ms = dig(self.record, "since_ms", 0) or ws.now.timestamp() * 1000
        self.scope = self.folder
        self.in_turn = self.program.is_calling()
        self.has_line = "line" in self.output

    def sessions(self) -> list[Session]:
        from .coding_turns import Store

        found = {path: (self.session_of(path), *about) for path, about in self.listing().items()}
        return Store(found, self.modes, self.events_in, self.read, self._project_of).sessions()

    def is_wired(self) -> bool:
        root: str = dig(self.record, "workspace", "")
        return bool(root) and os.path.realpath(root) == os.path.realpath(self.ws.root)

    def caller(self) -> Caller:
        session = os.environ.get(self.session_variable) or os.environ[self.program.sign]
        stored: Json = self._starts().get(session)
        start = stored
        if not isinstance(start, dict):  # its hooks do not run, or the cache was deleted
            own = (path for path in self.stores() if session in path.removeprefix(self.folder))
            start = self._start({}, next(own, ""), here())
        if is_driven(self.ws, self.name, start["folder"]):
            return Caller()
        if why := self.why_machine({}, start["folder"]):
            raise Withheld(why)
        caller = self._caller(session, start, here())
        if start is stored and not self.hook_follows_shell:
            self._note_start(session, start | {"working": here()})
        return caller

    def event(self, payload: Json) -> Event:
        keys, events = self.keys, self.events
        name, session = dig(payload, keys["event"], ""), dig(payload, keys["session"], "")
        if not name:
            raise UsageError("the hook's input is not an event in JSON")
        is_start, source = name == events["start"], payload.get(keys["source"])
        self.is_starting = is_start and source != "compact"
        folder, stored = dig(payload, keys["folder"], "") or here(), self._starts().get(session)
        start = self._start(stored, payload.get(keys["transcript"], ""), folder)
        if self.hook_names_seat and start["folder"] != folder:
            start |= {"folder": folder, "working": folder}
        if why := self.why_machine(payload, start["folder"]):
            return Event(name, session, why_withheld=why)
        if folder == start["folder"] and not self.is_starting:
            folder = start.get("working", folder)
        try:
            caller = self._caller(session, start, folder, is_fork=source == "fork")
        except Withheld as refusal:
            self._note_start(session, start)
            told = {WHY_OFF: _OFF + self.off_remedy, self.ws.why_closed: _CLOSED % refusal.why}
            warning = told.get(refusal.why, "") * is_start
            return Event(name, session, why_withheld=refusal.why, warning=warning)
        # No start comes when a session is moved, or when it proves to be a person's.
        seat = [start["folder"], caller.is_scripted, *filter(None, [self.last_compaction(session)])]
        briefed = start.setdefault("briefed", seat)
        is_new = name == events["message"] and briefed != seat
        self._note_start(session, start | ({"briefed": seat} if is_start or is_new else {}))
        event = Event(name, session, caller=caller, is_private=(session, PRIVATE) in self.modes)
        if name == events["message"]:  # the person is waiting, so capture is left for later
            message = self.typed(dig(payload, keys["message"], ""))
            return event._replace(message=message, briefs=is_new, compacted=briefed[2:] != seat[2:])
        if name == events.get("failure"):
            error = "" if payload.get(keys["interrupted"]) else dig(payload, keys["failure"], "")
            return event._replace(failure=error)
        if not is_start:
            return event._replace(captures=True)
        compacted, warning = not self.is_starting, self.warning(caller)
        return event._replace(briefs=True, compacted=compacted, captures=True, warning=warning)

    def keep_private(self, event: Event) -> None:
        self._note_mode(event.session, PRIVATE, from_now=True)

    def reply(self, event: Event, text: str, line: str) -> str:
        is_watched = self.ws.settings["status_line"] and not event.caller.is_scripted
        line = " ".join(filter(None, (line if is_watched else "", event.warning)))
        is_plain = not text or event.name in map(self.events.get, self.plain_events)
        if is_plain and not (line and self.has_line):
            return text
        return self.to_json(event.name, printable(masking.mask(text)), masking.mask(line))

    def off_reply(self, payload: Json, line: str) -> str:
        is_start = dig(payload, self.keys["event"], "") == self.events["start"]
        return self.to_json(line=line) if is_start else ""

    def to_json(self, event: str = "", text: str = "", line: str = "") -> str:
        values = {"line": line, "event": text and event, "text": text}
        found: Json = {}
        for part, keys in self.output.items():
            if values[part]:
                outer, _, key = keys.rpartition(".")
                (found.setdefault(outer, {}) if outer else found)[key] = values[part]
        return json.dumps(found, ensure_ascii=False)

    @cached_property
    def modes(self) -> Modes:
        found: Modes = {}
        for name in files.names(f"{self.folder}/{_SPARE}"):
            session, _, mode = name.rpartition(".")
            found[session, mode] = 0
        for row in self.ws.rows(self.ws.twins(_MODES)):
            found[dig(row, "session", ""), dig(row, "mode", "")] = dig(row, "ms", 0)
        return found

    def warning(self, caller: Caller) -> str:
        """Say, at a start, what the person would not expect."""
        if caller.is_scripted:
            return ""
        if (caller.session, OFF) in self.modes:
            return _ONCE_OFF
        notice = projects.notice(self.ws, caller)
        return notice and f"mem-bridge: {notice}"

    def _project_of(self, started: str, current: str) -> str | None:
        """Return the project of a session that `started` in one folder and is now in `current`.

        It is empty if that is private, and None if it is left out.
        """
        ws = self.ws
        if is_ignored(ws, started) or is_ignored(ws, current) or is_driven(ws, self.name, started):
            return None
        # A folder that is gone, and that no hook saw, may have been an ignored project's worktree.
        repo = projects.locate(ws, started) if ws.settings["ignored_projects"] else None
        is_gone = repo and not (repo.git or os.path.isdir(started))
        if is_gone and not projects.claims_of(ws, Repository(os.path.realpath(started))):
            return None
        return standing_in(ws, started, started).project

    def was_scripted(self, session: str) -> bool:
        """Tell what a session's hooks last found, for a shell that cannot see it. Doubt is yes."""
        return False not in dig(self._starts().get(session), "briefed", [])

    def _caller(self, session: str, start: Json, working: str, is_fork: bool = False) -> Caller:
        # A host may keep the variable from its shell, so what the hook saw counts too.
        if asked := mode() or start["mode"]:
            self._note_mode(session, asked, from_now=is_fork)
        if asked == OFF:
            raise Withheld(WHY_OFF)
        check_open(self.ws, start["folder"], working)
        caller = standing_in(self.ws, start["folder"], working)
        is_scripted = asked != FULL and self.is_scripted(start["transcript"])
        return caller._replace(session=session, is_scripted=is_scripted)

    def _starts(self) -> dict[str, Json]:
        """Map sessions to where they began, which their shell is not told and may have left."""
        return jsonfile.load_cache(self.ws.cache(f"starts-{self.name}.json"))

    def _start(self, stored: Json, transcript: str | None, folder: str) -> dict[str, Json]:
        """A session stays where it began, through `cd` and a resume, unless its file is moved."""
        start = dict(stored) if isinstance(stored, dict) else {}
        earlier = dig(start, "transcript", "")
        is_moved = earlier and earlier != transcript and not os.path.exists(earlier)
        if is_moved or not start.get("folder"):
            start["folder"] = self.folder_of(transcript or "") or folder
        return start | {"transcript": transcript, "mode": mode()}

    def _note_start(self, session: str, start: Json) -> None:
        others = self._starts()
        if others.pop(session, None) != start:
            latest = dict([*list(others.items())[-_SESSIONS_KEPT:], (session, start)])
            with self.ws.trying("where the session began was not noted"):
                jsonfile.save_cache(self.ws.cache(f"starts-{self.name}.json"), latest)

    def _note_mode(self, session: str, mode: str, from_now: bool) -> None:
        if not session or (session, mode) in self.modes:
            return
        self.modes[session, mode] = ms = round(self.ws.now.timestamp() * 1000) if from_now else 0
        row = {"session": session, "mode": mode, "ms": ms}
        with self.ws.trying(f"it was not recorded that this session is {mode}"):
            try:
                jsonfile.append(self.ws.path(_MODES), [row])
            except (Fault, OSError):
                os.makedirs(f"{self.folder}/{_SPARE}", 0o700, exist_ok=True)
                name = os.path.basename(f"{session}.{mode}")
                os.close(os.open(f"{self.folder}/{_SPARE}/{name}", files.APPEND, 0o600))
