"""Tell what people and the agent said from the machine traffic around it."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator

from ...core import clock
from ...core.jsonfile import dig
from ...core.text import tidy, unquoted
from ...core.typed import Json, NamedTuple
from ..lines import Events
from ..turns import Cursor, Turn
from . import audience
from .config import Config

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
_UNFINISHED = ("toolUse", "error", "aborted")
_RESTART = "main_session_restart_recovery"


class Exchange(NamedTuple):
    """Who began an exchange, and when. A reply is judged by this, since it has no sender."""

    asked_ms: int = 0
    sender: str = ""
    group: bool = False
    machine: bool = False


def turns(
    config: Config, key: str, group: bool, read: Callable[[int], Events], cursor: Cursor
) -> Iterator[Turn | None]:
    """Turn a session's events into speech, and move its cursor along."""
    for event, position in read(cursor.position):
        cursor.position = position
        cursor.unread += event is None
        said = turn(event, key, cursor, config)
        yield said and said._replace(group=said.group or group)


def turn(event: Json, key: str, cursor: Cursor, config: Config) -> Turn | None:
    """Return the speech in an event, if any."""
    message = dig(event, "message", {})
    moment = clock.parse(dig(event, "timestamp", None) or message.get("timestamp"))
    if dig(event, "type", "") in ("reset", "compaction"):
        cursor.context_ms = cursor.active_ms + 1
        cursor.is_private &= event["type"] != "reset"
    if dig(event, "type", "") != "message" or moment is None:
        return None
    ms = cursor.active_ms = round(moment.timestamp() * 1000)
    role, text = message.get("role"), content(message)
    exchange = Exchange(**(cursor.exchange or {}))
    if role == "user" and dig(message, "provenance.sourceTool", "") == _RESTART:
        cursor.restarted = True  # the reply to this answers the interrupted message
        return None
    if role == "user":
        text, wrapper = _unwrap(text)
        if _is_machine(message, text, wrapper):
            exchange = exchange._replace(machine=True)
        else:
            if cursor.restarted:  # a message that was queued in a crash keeps its own time
                ms, cursor.restarted = min(ms, dig(message, "timestamp", ms)), False
            exchange = _opened(message, wrapper, key, exchange, config)._replace(asked_ms=ms)
        cursor.exchange = exchange._asdict()
    elif role == "assistant" and not _is_relayed(message):
        if not exchange.machine and message.get("stopReason") not in _UNFINISHED:
            cursor.waiting = []
        text = _spoken(text)
    else:
        return None
    if exchange.machine:
        return None
    group = exchange.group or audience.session_kind(key) == audience.GROUP
    text, asked = tidy(unquoted(text)), exchange.asked_ms or ms
    is_owners = not exchange.sender or dig(message, "__openclaw.senderIsOwner", False)
    text = cursor.public(text, role == "user" and is_owners)
    said = Turn(key, str(event.get("id")), ms, role, text, asked, group, exchange.sender)
    cursor.note(said)
    return said if text else None


def content(message: Json) -> str:
    if text := dig(message, "content", ""):
        return str(text)
    blocks = [block for block in dig(message, "content", []) if dig(block, "type", "") == "text"]
    return "\n".join(dig(block, "text", "") for block in blocks)


def _is_machine(message: Json, text: str, wrapper: dict[str, Json]) -> bool:
    if dig(message, "provenance.kind", "external_user") != "external_user":
        return True
    # 2026.4 labels no prompt, but it wraps what people say and signs its own with the time.
    signed = text.rstrip().rpartition("\n")[2].startswith("Current time: ")
    unwrapped = not wrapper and "transport" not in dig(message, "__openclaw", {})
    return unwrapped and (signed or text.startswith(_HOST_PROMPTS))


def _opened(
    message: Json, wrapper: dict[str, Json], key: str, last: Exchange, config: Config
) -> Exchange:
    """Decide whose exchange a person's message opens."""
    details = dig(message, "__openclaw", {})
    name = str(details.get("senderName") or wrapper.get("sender") or "someone")
    group = bool(wrapper.get("is_group_chat") or details.get("group"))
    if group or audience.session_kind(key) == audience.GROUP:
        return Exchange(sender=name, group=group)
    if audience.is_call(key):
        return Exchange(sender="caller")
    if details.get("undecoded"):  # the last sender is the best guess
        return Exchange(sender=last.sender)
    if details.get("senderIsOwner") is False:  # as it is for everyone while no owner is named
        channel, sender = dig(details, "transport.channel", ""), str(details.get("senderId", ""))
        return Exchange(sender="" if audience.is_owner(config, channel, sender) else name)
    if dig(details, "transport.clients", []) and not details.get("senderIsOwner"):
        return Exchange(sender=name)  # in webchat, only an owner's message has a verdict
    sender = str(wrapper.get("sender_id", ""))  # 2026.4 gives an id, but no verdict
    is_stranger = sender and not audience.is_owner(config, "", sender)
    return Exchange(sender=name if is_stranger and audience.why_strangers(config) else "")


def _is_relayed(message: Json) -> bool:
    announced = dig(message, "__openclaw.runId", "").startswith("announce:")
    return bool(announced or message.get("model") == "delivery-mirror")


def _spoken(reply: str) -> str:
    reply = _REPLY_TAG.sub("", reply).strip()
    is_silent = all(word.strip("*`.") in _SILENCE for word in reply.split(maxsplit=5))
    return "" if is_silent else reply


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
