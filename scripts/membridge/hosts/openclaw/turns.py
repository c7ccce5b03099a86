"""What people and the agent said, from the host's JSON Lines (2026.4) or SQLite (2026.9) stores."""

from __future__ import annotations

import math
import os
import re
from collections.abc import Callable, Iterator
from functools import partial

from ...core import Json, NamedTuple, clock, files, jsonfile
from ...core.jsonfile import dig, record
from ...core.text import tidy, unquoted
from ..turns import Cursor, Events, Session, Turn, decompress, events, listing, texts, unknown
from . import audience
from .config import Config, Database, agent_id, agent_of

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

_PAGE = 500
_SESSIONS = """
    SELECT w.session_id, w.session_key, w.chat_type, w.spawned_by, w.transcript_updated_at,
           w.previous_session_id, r.generation, i.needs_rebuild,
           (SELECT max(seq) FROM transcript_events e WHERE e.session_id = w.session_id)
    FROM session_windows w
    LEFT JOIN transcript_rewrite_watermarks r USING (session_id)
    LEFT JOIN session_transcript_index_state i USING (session_id)"""
# The last column is true for a row that a rewind took off the live branch.
_EVENTS = """
    SELECT e.seq, e.event_json, e.event_zstd, e.navigation_json,
           e.seq <= i.indexed_seq AND NOT i.needs_rebuild AND NOT EXISTS (
               SELECT 1 FROM session_transcript_active_events a
               WHERE a.session_id = e.session_id AND a.event_seq = e.seq)
    FROM transcript_events e LEFT JOIN session_transcript_index_state i USING (session_id)
    WHERE e.session_id = ? AND e.seq >= ? ORDER BY e.seq LIMIT ?"""
_COPIED = """
    SELECT 1 FROM transcript_event_identities WHERE session_id = ? AND event_id = (
        SELECT event_id FROM transcript_event_identities
        WHERE session_id = ? AND event_type = 'message' ORDER BY seq DESC LIMIT 1)"""
_TEXT_BY_INDEX = """
    SELECT c0 FROM session_transcript_fts_rows r JOIN session_transcript_fts_content c USING (id)
    WHERE r.session_id = ?1 AND r.message_id = ?2 AND c.c2 = ?2"""
_TEXT_BY_SCAN = "SELECT c0 FROM session_transcript_fts_content WHERE c1 = ? AND c2 = ?"
_INDEXED = "SELECT 1 FROM session_transcript_index_state WHERE session_id = ? AND NOT needs_rebuild"
_GROUPS = "SELECT conversation_id FROM conversations WHERE kind != 'direct'"
_PENDING = """SELECT session_key, input_id, accepted_at, message_json FROM session_pending_inputs
              WHERE state != 'cancelled' AND consumed_event_id IS NULL"""
_INGRESS = """SELECT coalesce(lane_key, channel_id), event_id, received_at, payload_json
              FROM channel_ingress_events WHERE status IN ('pending', 'claimed')"""
_COLD = "session_transcript_cold_archives"
_ARCHIVES = "session_transcript_archives"


class Exchange(NamedTuple):
    """Who began an exchange, and when. A reply is judged by this, since it has no sender."""

    asked_ms: int = 0
    sender: str = ""
    group: bool = False
    machine: bool = False


def sessions(config: Config) -> list[Session]:
    has_database = os.path.exists(config.database)
    return _in_files(config) + (_in_database(config) if has_database else [])


def queued(config: Config) -> list[Turn]:
    """List the messages that the host has accepted but not yet put in a transcript."""
    found = []
    for key, name, ms, message in _rows(config.database, _PENDING):
        if _is_read(config, key):
            text = tidy("\n".join(texts(dig(record(message), "content", None))))
            group = audience.session_kind(key) == audience.GROUP
            found.append(Turn(key, name, ms, "user", text, ms, group))
    for lane, name, ms, payload in _rows(config.state_database, _INGRESS):
        if _route(config, lane) == config.agent:
            update = record(payload)
            group = dig(update, "update.message.chat.type", "private") != "private"
            found.append(Turn(lane, str(name), ms, "user", tidy(_text(update)), ms, group))
    return [turn for turn in found if turn.text]


def turn(event: Json, key: str, cursor: Cursor, config: Config) -> Turn | None:
    """Return the speech in an event, if any."""
    message = dig(event, "message", {})
    ms = clock.ms(dig(event, "timestamp", None) or message.get("timestamp"))
    if dig(event, "type", "") in ("reset", "compaction"):
        cursor.context_ms = cursor.active_ms + 1
        cursor.is_private &= event["type"] != "reset"
    if dig(event, "type", "") != "message" or not ms:
        return None
    cursor.active_ms = ms
    role, text = message.get("role"), "\n".join(texts(message.get("content")))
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
            exchange = _opened(message, wrapper, key, config)._replace(asked_ms=ms)
        cursor.exchange = exchange._asdict()
    elif role == "assistant" and message.get("model") != "delivery-mirror":
        if dig(message, "__openclaw.runId", "").startswith("announce:"):  # only relayed
            return None
        if not exchange.machine and message.get("stopReason") not in _UNFINISHED:
            cursor.waiting = []
        text = _spoken(text)
    else:
        return None
    if exchange.machine:
        return None
    group = exchange.group or audience.session_kind(key) == audience.GROUP
    text, asked = tidy(unquoted(text)), exchange.asked_ms or ms
    details = dig(message, "__openclaw", {})
    may_be_owners = not exchange.sender or details.get("senderIsOwner") or "undecoded" in details
    text = cursor.public(text, role == "user" and may_be_owners)
    said = Turn(key, str(event.get("id")), ms, role, text, asked, group, exchange.sender)
    cursor.note(said)
    return said if text else None


def _turns(
    config: Config, key: str, group: bool, read: Callable[[int], Events], cursor: Cursor
) -> Iterator[Turn | None]:
    """Turn a session's events into speech, and move its cursor along."""
    for event, position in read(cursor.position):
        cursor.position = position
        cursor.unread += event is None
        said = turn(event, key, cursor, config)
        yield said and said._replace(group=said.group or group)


def _is_machine(message: Json, text: str, wrapper: dict[str, Json]) -> bool:
    if dig(message, "provenance.kind", "external_user") != "external_user":
        return True
    # 2026.4 labels no prompt, but it wraps what people say and signs its own with the time.
    signed = text.rstrip().rpartition("\n")[2].startswith("Current time: ")
    unwrapped = not wrapper and "transport" not in dig(message, "__openclaw", {})
    return unwrapped and (signed or text.startswith(_HOST_PROMPTS))


def _opened(message: Json, wrapper: dict[str, Json], key: str, config: Config) -> Exchange:
    """Decide whose exchange a person's message opens."""
    details = dig(message, "__openclaw", {})
    name = str(details.get("senderName") or wrapper.get("sender") or "someone")
    group = bool(wrapper.get("is_group_chat") or details.get("group"))
    if group or audience.session_kind(key) == audience.GROUP:
        return Exchange(sender=name, group=group)
    if audience.is_call(key):
        return Exchange(sender="caller")
    if details.get("undecoded"):
        return Exchange(sender=name if audience.why_shared(config, key) else "")
    if details.get("senderIsOwner") is False:  # as it is for everyone while no owner is named
        channel, sender = dig(details, "transport.channel", ""), str(details.get("senderId", ""))
        return Exchange(sender="" if audience.is_owner(config, channel, sender) else name)
    if dig(details, "transport.clients", []) and not details.get("senderIsOwner"):
        return Exchange(sender=name)  # in webchat, only an owner's message has a verdict
    sender = str(wrapper.get("sender_id", ""))  # 2026.4 gives an id, but no verdict
    is_stranger = sender and not audience.is_owner(config, "", sender)
    return Exchange(sender=name if is_stranger and audience.why_strangers(config) else "")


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
        # The first block is the host's. A later one could have been typed by the sender.
        metadata = metadata or record(block[1]) or {}
    stamp = _WEBCHAT_STAMP.match(text, position)
    return text[stamp.end() if stamp else position :], metadata


def _in_files(config: Config) -> list[Session]:
    if not (listed := listing(config.session_files())):
        return []
    known = {}
    index = jsonfile.load(config.store, {})
    if not isinstance(index, dict):
        raise unknown(config.store)
    for key, about in index.items():
        # The stored path goes stale when the state folder moves; its base name does not.
        file = os.path.basename(dig(about, "sessionFile", "")) or dig(about, "sessionId", "")
        known[file.partition(".jsonl")[0]] = key, about
    is_own = len(config.agents) == 1 or "{agentId}" in config.get("session.store", "{agentId}")
    found = []
    for path, (inode, size, updated) in listed.items():
        name, _, ending = os.path.basename(path).partition(".jsonl")
        key, about = known.get(name, (name, {}))
        if dig(about, "spawnedBy", "") or audience.session_kind(key) == audience.MACHINE:
            continue
        if not is_own and agent_of(key) != config.agent:
            continue
        group = dig(about, "chatType", "") in ("group", "channel")
        turns = partial(_turns, config, key, group, partial(events, path))
        deleted = ending.startswith(".deleted")
        found.append(Session(name + ending, key, inode, size, turns, updated, group, deleted, path))
    return found


def _in_database(config: Config) -> list[Session]:
    db = Database(config.database)
    rows = db.rows(_SESSIONS)
    successors = {row[5]: row[0] for row in rows}
    cold = dict(db.rows(f"SELECT session_id, last_seq FROM {_COLD}", optional=True))
    found = []
    for name, key, chat, parent, updated, _, generation, stale, last in rows:
        if parent:
            continue
        if last is None and name in cold:
            read = partial(_archive, db, config, _COLD, name, None)
            generation, end = f"{generation}:cold", 1
        else:
            read = partial(_events, db, name, successors.get(name), last or 0)
            generation, end = f"{generation}:{stale}", 0 if last is None else last + 1
        group = chat in ("group", "channel")
        turns = partial(_turns, config, key, group, read)
        found.append(Session(name, key, generation, end, turns, updated or math.inf, group))
    archives = f"SELECT session_id, session_key, generation, reason FROM {_ARCHIVES}"
    for name, key, generation, why in db.rows(archives, optional=True):
        read = partial(_archive, db, config, _ARCHIVES, name, generation)
        turns = partial(_turns, config, key, False, read)
        deleted = why == "deleted"
        found.append(Session(f"{name}.{generation}", key, generation, 1, turns, deleted=deleted))
    return [each for each in found if _is_read(config, each.key)]


def _is_read(config: Config, key: str) -> bool:
    """Tell whether people speak to our agent in a session. Agents can share a store."""
    return audience.session_kind(key) != audience.MACHINE and agent_of(key) in (config.agent, "")


def _events(db: Database, name: str, successor: str | None, last: int, position: int) -> Events:
    # A rewind copies every row to a new session, and only that one knows what was undone.
    if successor and db.rows(_COPIED, successor, name):
        yield {}, last + 1
        return
    groups = {row[0] for row in db.rows(_GROUPS, optional=True)}
    while rows := db.rows(_EVENTS, name, position, _PAGE):
        for seq, plain, blob, navigation, undone in rows:
            position = seq + 1
            if undone:
                yield {}, position
                continue
            event = record(plain) if plain else _compressed(db, name, blob, navigation)
            details = dig(event, "message.__openclaw", {})
            if dig(details, "transport.conversationRef", "") in groups:
                details["group"] = True
            yield event, position


def _compressed(db: Database, name: str, blob: bytes, navigation: str | None) -> Json:
    """Rebuild a compressed row from its outline and the host's text table."""
    outline = record(navigation or "")
    event = dig(outline, "navigation", {})
    message = dig(outline, "model.message", {}) | dig(event, "message", {})
    if outline and message.get("role") not in ("user", "assistant"):
        return {}
    # Who sent a message is only in the blob.
    if message.get("role") == "user" and (whole := decompress(blob)):
        return record(whole)
    text = db.rows(_TEXT_BY_INDEX, name, event.get("id"), optional=True)
    if not text and message.get("stopReason") == "toolUse" and db.rows(_INDEXED, name):
        return event | {"message": message}  # a tool call with no words has no row of text
    if text := text or db.rows(_TEXT_BY_SCAN, name, event.get("id")):
        details = dig(message, "__openclaw", {}) | {"undecoded": True}
        return event | {"message": message | {"content": text[0][0], "__openclaw": details}}
    return record(decompress(blob) or "")


def _archive(
    db: Database, config: Config, table: str, name: str, generation: str | None, _position: int
) -> Events:
    """Read a whole archive. It has no positions within it, only 0 before and 1 after."""
    sql = f"""SELECT archive_blob, archive_name FROM {table}
              WHERE session_id = ? AND generation = coalesce(?, generation)"""
    for blob, file in db.rows(sql, name, generation):
        path = f"{config.sessions}/cold/{file}"
        data = blob or (files.read_bytes(path) if os.path.exists(path) else b"")
        data = data if data.startswith(b"{") else decompress(data)
        if data is None:
            yield None, 0
        for line in (data or b"").splitlines():
            event = record(line)
            wrapped = dig(event, "row.event_json", "")
            yield record(wrapped) if wrapped else event, 0
    yield {}, 1


def _rows(path: str, sql: str) -> list[Json]:
    return Database(path).rows(sql, optional=True) if os.path.exists(path) else []


def _route(config: Config, lane: str) -> str:
    """The queue names no agent, so follow the bindings by channel and peer."""
    channel, _, peer = lane.partition(":")
    bindings = [b for b in config.get("bindings", []) if dig(b, "match.channel", "") == channel]
    for wanted in (peer, ""):
        for binding in bindings:
            if str(dig(binding, "match.peer.id", None) or "") == wanted:
                return agent_id(dig(binding, "agentId", ""))
    return config.default_agent


def _text(payload: Json) -> str:
    """Each channel has its own payload. Take the outermost field that holds words."""
    level = [payload] if payload else []
    while level:
        for key in ("text", "caption", "content", "body"):
            for part in level:
                if text := dig(part, key, ""):
                    return str(text)
        level = [child for part in level for child in part.values() if isinstance(child, dict)]
    return ""
