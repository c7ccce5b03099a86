"""The records of a Codex transcript. Only `event_msg` has speech once, and with no noise in it."""

from __future__ import annotations

from ...core.jsonfile import dig
from ...core.typed import Json
from ..coding.store import Record, texts
from . import Codex

# A file that an older version began keeps the second form, which has no ids.
_ROLES = {
    "UserMessage": "user",
    "AgentMessage": "assistant",
    "user_message": "user",
    "agent_message": "assistant",
}


def read(host: Codex, session: str, event: Json) -> Record:
    kind, payload = dig(event, "type", ""), dig(event, "payload", {})
    if kind in ("session_meta", "turn_context"):
        folder = dig(payload, "cwd", "")
        is_machine = kind == "session_meta" and (
            payload.get("thread_source") == "subagent"
            or "subagent" in dig(payload, "source", {})
            or host.is_own_memory(folder)
        )
        is_scripted = payload.get("source") == "exec" if kind == "session_meta" else None
        return Record(folder=folder, moves=True, is_scripted=is_scripted, is_machine=is_machine)
    if kind != "event_msg":
        return Record(compacts=kind == "compacted")
    if payload.get("type") == "task_started":
        # A fork of an older file copies its turns under new times. A UUIDv7 tells the real one.
        turn = dig(payload, "turn_id", "")
        return Record(copies=turn[14:15] == session[14:15] == "7" and turn[:13] < session[:13])
    item = dig(payload, "item", {}) if payload.get("type") == "item_completed" else payload
    if not (role := _ROLES.get(dig(item, "type", ""))):
        return Record(settles=payload.get("type") == "turn_aborted")
    text = "\n".join(texts(item.get("content") or item.get("message")))
    if role == "user":
        return Record(role, host.typed(text), dig(item, "id", ""))
    return Record(role, text, dig(item, "id", ""), settles=item.get("phase") != "commentary")
