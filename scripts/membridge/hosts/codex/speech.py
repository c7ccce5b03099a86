"""The records of a Codex transcript. Only `event_msg` has speech once, and with no noise in it."""

from __future__ import annotations

from ...core import clock
from ...core.jsonfile import dig, record
from ...core.typed import Json
from .. import lines
from ..coding.store import NOTHING, Record, texts
from ..turns import ANSWER, PLAN
from . import Codex, is_scripted, session_of, trigger

# A file that an older version began keeps the second form, which has no ids.
_ROLES = {
    "UserMessage": "user",
    "AgentMessage": "assistant",
    "user_message": "user",
    "agent_message": "assistant",
}
# Another agent's sessions, which it copies under the time of the import.
_IMPORTED_TURN, _IMPORTED = "external-import-turn-", "<EXTERNAL SESSION IMPORTED>"


def read(host: Codex, path: str, event: Json) -> Record:
    kind, payload = dig(event, "type", ""), dig(event, "payload", {})
    if kind in ("session_meta", "turn_context"):
        folder = dig(payload, "cwd", "")
        is_machine = kind == "session_meta" and (
            payload.get("thread_source") == "subagent"
            or "subagent" in dig(payload, "source", {})
            or host.is_own_memory(folder)
        )
        if kind == "turn_context":
            return Record(folder=folder)
        base = dig(payload, "history_base", {})
        return Record(
            folder=folder,
            parent=dig(payload, "forked_from_id", "") or dig(base, "thread_id", ""),
            is_scripted=is_scripted(event),
            is_machine=is_machine,
            rewinds_ms=_rewound_to(host, session_of(path), base),
        )
    if kind == "response_item":
        return _dialog(payload)
    if kind != "event_msg":
        return Record(compacts=kind == "compacted")
    turn, session = dig(payload, "turn_id", ""), session_of(path)
    if payload.get("type") == "task_started":
        # A fork of an older file copies its turns under new times. A UUIDv7 tells the real one.
        is_older = turn[14:15] == session[14:15] == "7" and turn[:13] < session[:13]
        sign = is_scripted(lines.first(path, "session_meta"), event) if trigger(event) else None
        return Record(copies=is_older or turn.startswith(_IMPORTED_TURN), is_scripted=sign)
    item = dig(payload, "item", {}) if payload.get("type") == "item_completed" else payload
    if dig(item, "type", "") == "Plan":
        return Record("assistant", dig(item, "text", ""), dig(item, "id", ""), (PLAN,))
    if not (role := _ROLES.get(dig(item, "type", ""))):
        return Record(settles=payload.get("type") == "turn_aborted")
    text = "\n".join(texts(item.get("content") or item.get("message")))
    if turn.startswith(_IMPORTED_TURN) or text == _IMPORTED:
        return Record(role, text, copies=True)
    if role == "user":
        return Record(role, host.typed(text), dig(item, "id", ""))
    return Record(role, text, dig(item, "id", ""), settles=item.get("phase") != "commentary")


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


def _rewound_to(host: Codex, session: str, base: Json) -> int:
    """After a rewind, a session goes on in a new file that says how much of an older one holds."""
    for path in host.stores() if base else ():
        if session in path and f"{dig(base, 'thread_id', '')}.jsonl" in path:
            for event, _ in lines.events(path, dig(base, "end_byte_offset", 0)):
                moment = clock.parse(dig(event, "timestamp", ""))
                if moment and dig(event, "ordinal", 0) >= dig(base, "end_ordinal_exclusive", 0):
                    return round(moment.timestamp() * 1000)
    return 0
