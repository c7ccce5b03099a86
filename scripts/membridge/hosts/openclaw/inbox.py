"""Messages that the host has accepted but not yet put in a transcript. It will replay them."""

from __future__ import annotations

import os

from ...core.jsonfile import dig, record
from ...core.text import tidy
from ...core.typed import Json
from ..turns import Turn
from . import audience, speech
from .config import Config, agent_id, agent_of
from .database import Database

_PENDING = """SELECT session_key, input_id, accepted_at, message_json FROM session_pending_inputs
              WHERE state != 'cancelled' AND consumed_event_id IS NULL"""
_INGRESS = """SELECT coalesce(lane_key, channel_id), event_id, received_at, payload_json
              FROM channel_ingress_events WHERE status IN ('pending', 'claimed')"""


def queued(config: Config) -> list[Turn]:
    found = []
    for key, name, ms, message in _rows(config.database, "session_pending_inputs", _PENDING):
        is_own = agent_of(key) in (config.agent, "")
        if is_own and audience.session_kind(key) != audience.MACHINE:
            text, group = (
                speech.content(record(message)),
                audience.session_kind(key) == audience.GROUP,
            )
            found.append(Turn(key, name, ms, "user", tidy(text), ms, group))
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
