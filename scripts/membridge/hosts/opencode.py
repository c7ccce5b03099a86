"""OpenCode: the plugin that runs our hooks, and the database that has its conversations.

Reading that in place leaves no second copy to mask, to keep private or to forget.
"""

from __future__ import annotations

import json
import os
from functools import cached_property

from ..core import Json, workspace
from ..core.jsonfile import dig, record
from .coding import CodingHost
from .openclaw.config import Database
from .turns import ANSWER, NOTHING, Events, Listing, Record

_EVENTS = {"start": "SessionStart", "message": "UserPromptSubmit", "reply": "Stop"}
# The plugin tells its hooks and shell who is there, and marks each stored message with the same.
_SPEAKER, _PERSON = "MEM_BRIDGE_SPEAKER", "person"

# A message's position is its time, doubled so that a reply in the same millisecond comes after it.
_POSITION = "m.time_created * 2 + (json_extract(m.data, '$.role') = 'assistant')"
_SESSIONS = f"""
    SELECT s.id, {_POSITION}, m.time_updated FROM session s JOIN message m ON m.id = (
        SELECT id FROM message WHERE session_id = s.id ORDER BY time_created DESC, id DESC LIMIT 1
    ) WHERE s.parent_id IS NULL"""
_MESSAGES = f"SELECT {_POSITION}, id, data FROM message m WHERE session_id = ? ORDER BY 1, 2"
_PARTS = "SELECT data FROM part WHERE message_id = ? ORDER BY id"
_SESSION = "SELECT directory, permission FROM session WHERE id = ?"


class OpenCode(CodingHost):
    name = "opencode"
    events = _EVENTS
    session_variable = "MEM_BRIDGE_SESSION"
    output, plain_events = {"line": "line", "text": "text"}, ()
    # The plugin loads this. An AGENTS.md here would displace the user's ~/.claude/CLAUDE.md.
    instruction_files = ("mem-bridge.md",)
    hook_follows_shell, hook_names_seat = False, True

    def __init__(self, ws: workspace.Workspace) -> None:
        super().__init__(ws)
        shared = os.environ.get("XDG_DATA_HOME") or os.path.expanduser("~/.local/share")
        data = shared + "/opencode"
        self._path = os.path.join(data, os.environ.get("OPENCODE_DB") or "opencode.db")
        self.keeps = f"OpenCode's own conversations in {data}"

    def stores(self) -> list[str]:
        return [self._path, self._path + "-wal"]

    def listing(self) -> Listing:
        rows = self._database.rows(_SESSIONS) if os.path.isfile(self._path) else []
        return {f"{self._path}/{session}": ("", end, ms) for session, end, ms in rows}

    def events_in(self, path: str, position: int) -> Events:
        """Yield each part of each finished message, with what it needs of message and session."""
        session, rows = self.session_of(path), self._database.rows
        folder, permission = next(iter(rows(_SESSION, session)), ("", ""))
        messages, before = rows(_MESSAGES, session), 0
        last_reply = max((end for end, _, _ in messages if end % 2), default=0)
        for end, name, data in messages:
            if end > position:
                parts, info = [record(part) for (part,) in rows(_PARTS, name)], record(data)
                is_whole = dig(info, "time.completed", 0) if end % 2 else parts
                if not is_whole and end >= last_reply:  # an earlier one was cut off by a crash
                    return
                about = {"timestamp": end // 2, "info": info, "folder": folder, "follows": before}
                about["is_run"] = '"question"' in (permission or "")  # nobody could be asked
                yield from ((about | {"part": p, "n": n}, position) for n, p in enumerate(parts))
                yield about | {"ends": True}, (position := end)
            before = end

    def read(self, path: str, event: Json) -> Record:
        info, part = dig(event, "info", {}), dig(event, "part", {})
        role, text = dig(info, "role", ""), dig(part, "text", "")
        if event.get("ends"):
            is_reply = role == "assistant" and info.get("finish") != "tool-calls"
            return Record(settles=is_reply, compacts=info.get("summary") is True)
        # A fork gives its copies new ids, but keeps their times.
        said = Record(id=f"{event['timestamp']:x}.{event['n']}.{len(text)}", folder=event["folder"])
        if part.get("tool") == "question":
            asked = (dig(each, "question", "") for each in dig(part, "state.input.questions", []))
            chosen = zip(asked, dig(part, "state.metadata.answers", []))
            answers = tuple((question, "; ".join(labels)) for question, labels in chosen if labels)
            return said._replace(role="user", kinds=(ANSWER,), answers=answers)
        is_made = part.get("synthetic") or part.get("ignored") or info.get("summary") is True
        if is_made or part.get("type") != "text":
            return NOTHING
        if role != "user":
            return said._replace(role="assistant", text=text)
        speaker = dig(part, "metadata.memBridge", "")
        is_scripted = speaker != _PERSON if speaker else event["is_run"]
        said = said._replace(follows="" if event["n"] else str(event["follows"]))
        text = _unwrapped(text) if is_scripted else text
        return said._replace(role=role, text=text, is_scripted=is_scripted)

    def is_scripted(self, transcript: str | None) -> bool:
        return os.environ.get(_SPEAKER) != _PERSON

    def typed(self, prompt: str) -> str:
        return _unwrapped(prompt) if self.is_scripted("") else prompt

    def hook_files(self) -> dict[str, str]:
        from .coding_setup import hook_command

        commands = {event: hook_command(self, event) for event in self.events.values()}
        plugin = workspace.template("opencode-plugin.js")
        return {"plugins/mem-bridge.js": plugin.replace("COMMANDS", json.dumps(commands, indent=2))}

    @cached_property
    def _database(self) -> Database:
        return Database(self._path)


find = OpenCode


def _unwrapped(prompt: str) -> str:
    """`opencode run` puts an argument that has a space in quotes."""
    is_quoted = " " in prompt and prompt[0] == prompt[-1] == '"'
    return prompt[1:-1].replace('\\"', '"') if is_quoted else prompt
