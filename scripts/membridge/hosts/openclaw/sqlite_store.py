"""Transcripts as OpenClaw 2026.9 keeps them: one SQLite file for each agent."""

from __future__ import annotations

import math
import os
from functools import partial

from ...core import files
from ...core.jsonfile import dig, record
from ...core.text import tidy
from ...core.typed import Json
from ...formats import zstd
from ..lines import Events
from ..turns import Session, Turn
from . import audience, speech
from .config import Config, agent_id, agent_of
from .database import Database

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
_GROUPS = "SELECT conversation_id FROM conversations WHERE kind != 'direct'"
_PENDING = """SELECT session_key, input_id, accepted_at, message_json FROM session_pending_inputs
              WHERE state != 'cancelled' AND consumed_event_id IS NULL"""
_INGRESS = """SELECT coalesce(lane_key, channel_id), event_id, received_at, payload_json
              FROM channel_ingress_events WHERE status IN ('pending', 'claimed')"""
_COLD = "session_transcript_cold_archives"
_ARCHIVES = "session_transcript_archives"


def sessions(db: Database, config: Config) -> list[Session]:
    rows = db.rows(_SESSIONS)
    successors = {row[5]: row[0] for row in rows}
    cold = dict(db.rows_if_present(_COLD, f"SELECT session_id, last_seq FROM {_COLD}"))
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
        turns = partial(speech.turns, config, key, group, read)
        found.append(Session(name, key, generation, end, turns, updated or math.inf, group))
    archives = f"SELECT session_id, session_key, generation, reason FROM {_ARCHIVES}"
    for name, key, generation, why in db.rows_if_present(_ARCHIVES, archives):
        read = partial(_archive, db, config, _ARCHIVES, name, generation)
        turns = partial(speech.turns, config, key, False, read)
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
    groups = {row[0] for row in db.rows_if_present("conversations", _GROUPS)}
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
    if message.get("role") == "user" and (whole := zstd.decompress(blob)):
        return record(whole)
    text = db.rows_if_present("session_transcript_fts_rows", _TEXT_BY_INDEX, name, event.get("id"))
    if not text and message.get("stopReason") == "toolUse" and _is_indexed(db, name):
        return event | {"message": message}  # a tool call with no words has no row of text
    if text := text or db.rows(_TEXT_BY_SCAN, name, event.get("id")):
        details = dig(message, "__openclaw", {}) | {"undecoded": True}
        return event | {"message": message | {"content": text[0][0], "__openclaw": details}}
    return record(zstd.decompress(blob) or "")


def _is_indexed(db: Database, name: str) -> bool:
    sql = "SELECT 1 FROM session_transcript_index_state WHERE session_id = ? AND NOT needs_rebuild"
    return bool(db.rows(sql, name))


def _archive(
    db: Database, config: Config, table: str, name: str, generation: str | None, _position: int
) -> Events:
    """Read a whole archive. It has no positions within it, only 0 before and 1 after."""
    sql = f"""SELECT archive_blob, archive_name FROM {table}
              WHERE session_id = ? AND generation = coalesce(?, generation)"""
    for blob, file in db.rows(sql, name, generation):
        path = f"{config.sessions}/cold/{file}"
        data = blob or (files.read_bytes(path) if os.path.exists(path) else b"")
        data = data if data.startswith(b"{") else zstd.decompress(data)
        if data is None:
            yield None, 0
        for line in (data or b"").splitlines():
            event = record(line)
            wrapped = dig(event, "row.event_json", "")
            yield record(wrapped) if wrapped else event, 0
    yield {}, 1


def queued(config: Config) -> list[Turn]:
    """List the messages that the host has accepted but not yet put in a transcript."""
    found = []
    for key, name, ms, message in _rows(config.database, "session_pending_inputs", _PENDING):
        if _is_read(config, key):
            text = tidy(speech.content(record(message)))
            group = audience.session_kind(key) == audience.GROUP
            found.append(Turn(key, name, ms, "user", text, ms, group))
    for lane, name, ms, payload in _rows(config.state_database, "channel_ingress_events", _INGRESS):
        if _route(config, lane) == config.agent:
            update = record(payload)
            group = dig(update, "update.message.chat.type", "private") != "private"
            found.append(Turn(lane, str(name), ms, "user", tidy(_text(update)), ms, group))
    return [turn for turn in found if turn.text]


def _rows(path: str, table: str, sql: str) -> list[Json]:
    if not os.path.exists(path):
        return []
    with Database(path) as db:
        return db.rows_if_present(table, sql)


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
