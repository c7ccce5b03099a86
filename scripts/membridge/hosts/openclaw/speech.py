"""Tell what people and the agent said from the machine traffic around it."""

from __future__ import annotations

import json
import re

from ...core import clock
from ...core.hints import Json
from ...core.jsonfile import dig
from ...core.text import tidy, unquoted
from . import audience
from .config import Host

_SYSTEM_LINES = re.compile(r"(?:System(?: \(untrusted\))?: \[\d{4}-.*\n(?:System\b.*\n)*\s*)+")
_METADATA = re.compile(r"[A-Z][\w ]{0,60}\(untrusted[^)\n]*\):\n```json\n(.*?)\n```\s*", re.S)
_WEBCHAT_STAMP = re.compile(r"\[[A-Z][a-z]{2} \d{4}-\d\d-\d\d \d\d:\d\d[^]\n]{0,20}\] ")
_REPLY_TAG = re.compile(r"\[\[ ?(?:reply_to_current|reply_to:[^]\n]{0,100}|audio_as_voice) ?\]\]")
_HOST_PROMPTS = (
    "[OpenClaw ",
    "[cron:",
    "[Subagent Context]",
    "<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>",
    "A new session was started via /new",
    "Pre-compaction memory flush",
    "Read HEARTBEAT.md if it exists",
)
_SILENCE = ("NO_REPLY", "HEARTBEAT_OK", "ANNOUNCE_SKIP", "REPLY_SKIP")
_RESTART = "main_session_restart_recovery"


class Turn:
    """One message. `sender` names whoever other than the owner began the exchange."""

    def __init__(self, session: str, event: str, ms: int, role: str, text: str) -> None:
        self.session, self.ms, self.role, self.text = session, ms, role, text
        self.mark = f"{re.sub(r'[^A-Za-z0-9_.]+', '-', event)}@{ms}"
        self.asked_ms = ms
        self.group = False
        self.sender = ""


def turn(event: Json, session: str, state: dict[str, Json], host: Host) -> Turn | None:
    """Return the speech in an event, if any.

    A reply is judged by the prompt before it, so `state` carries that from event to event. Its
    `waiting` holds the marks of the user's messages that have had no reply.
    """
    message = dig(event, "message", {})
    moment = clock.parse(dig(event, "timestamp", None) or message.get("timestamp"))
    if dig(event, "type", "") != "message" or moment is None:
        return None
    ms = state["active"] = round(moment.timestamp() * 1000)
    role = message.get("role")
    said = Turn(session, str(event.get("id")), ms, str(role), content(message))
    if role == "user":
        _prompt(said, message, state, host)
    elif role != "assistant" or not _reply(said, message, state):
        return None
    said.asked_ms, said.sender = state.get("asked", ms), state.get("sender", "")
    said.group = state.get("group", False) or audience.session_kind(session) == audience.GROUP
    said.text = tidy(unquoted(said.text))
    return said if said.text and not state.get("machine") else None


def content(message: Json) -> str:
    if text := dig(message, "content", ""):
        return str(text)
    blocks = [block for block in dig(message, "content", []) if dig(block, "type", "") == "text"]
    return "\n".join(dig(block, "text", "") for block in blocks)


def _prompt(said: Turn, message: Json, state: dict[str, Json], host: Host) -> None:
    if dig(message, "provenance.sourceTool", "") == _RESTART:
        said.text = ""  # the reply to this answers the interrupted message
        state["restarted"] = True
        return
    said.text, wrapper = _unwrap(said.text)
    details = dig(message, "__openclaw", {})
    origin = dig(message, "provenance.kind", "external_user")
    # 2026.4 labels no prompt, but it wraps what people say and signs its own with the time.
    signed = said.text.rstrip().rpartition("\n")[2].startswith("Current time: ")
    unwrapped = not wrapper and "transport" not in details
    state["machine"] = origin != "external_user" or (
        unwrapped and (signed or said.text.startswith(_HOST_PROMPTS))
    )
    if state["machine"]:
        return
    if state.pop("restarted", False):  # a message that was queued in a crash keeps its own time
        said.ms = min(said.ms, dig(message, "timestamp", said.ms))
    sender = str(wrapper.get("sender_id", ""))
    stranger = details.get("senderIsOwner") is False or (
        sender and audience.is_stranger(host, sender)
    )
    state["group"] = bool(wrapper.get("is_group_chat") or details.get("group"))
    grouped = state["group"] or audience.session_kind(said.session) == audience.GROUP
    name = details.get("senderName") or wrapper.get("sender") or "someone"
    if not details.get("undecoded") or grouped:  # else the last sender is the best guess
        state["sender"] = str(name) if stranger or grouped else ""
    state["asked"] = said.ms
    state["waiting"] = [*state.get("waiting", [])[-4:], said.mark]


def _reply(said: Turn, message: Json, state: dict[str, Json]) -> bool:
    announced = dig(message, "__openclaw.runId", "").startswith("announce:")
    if announced or message.get("model") == "delivery-mirror":
        return False
    if not state.get("machine") and message.get("stopReason") not in (
        "toolUse",
        "error",
        "aborted",
    ):
        state["waiting"] = []
    said.text = _REPLY_TAG.sub("", said.text).strip()
    return any(word.strip("*`.") not in _SILENCE for word in said.text.split(maxsplit=5))


def _unwrap(text: str) -> tuple[str, dict[str, Json]]:
    """Peel off what 2026.4 puts before a user's words. Return the words and that metadata."""
    metadata: dict[str, Json] = {}
    system = _SYSTEM_LINES.match(text)
    position = system.end() if system else 0
    while block := _METADATA.match(text, position):
        position = block.end()
        try:
            fields = json.loads(block[1])
        except (ValueError, RecursionError):
            continue
        # The first block is the host's. A later one could have been typed by the sender.
        metadata = metadata or (fields if isinstance(fields, dict) else {})
    stamp = _WEBCHAT_STAMP.match(text, position)
    return text[stamp.end() if stamp else position :], metadata
