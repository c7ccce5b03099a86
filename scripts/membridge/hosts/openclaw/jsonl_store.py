"""Transcripts as OpenClaw 2026.4 keeps them: one JSON Lines file for each session."""

from __future__ import annotations

import os
from functools import partial

from ...core import files, jsonfile
from ...core.jsonfile import dig
from .. import lines
from ..turns import Session
from . import audience, speech
from .config import Config, agent_of


def paths(config: Config) -> list[str]:
    """List the session files, without locks and the copies that compaction leaves."""
    return [
        f"{config.sessions}/{name}"
        for name in files.names(config.sessions)
        if name.endswith(".jsonl") or ".jsonl.reset." in name or ".jsonl.deleted." in name
        if ".checkpoint." not in name and ".trajectory" not in name and not name.endswith(".zst")
    ]


def sessions(config: Config) -> list[Session]:
    if not (listed := paths(config)):
        return []
    known = {}
    index = jsonfile.load(config.store, {})
    if not isinstance(index, dict):
        raise lines.unknown(config.store)
    for key, about in index.items():
        # The stored path goes stale when the state folder moves; its base name does not.
        file = os.path.basename(dig(about, "sessionFile", "")) or dig(about, "sessionId", "")
        known[file.partition(".jsonl")[0]] = key, about
    found = []
    for path in listed:
        name, _, ending = os.path.basename(path).partition(".jsonl")
        key, about = known.get(name, (name, {}))
        try:
            info = os.stat(path)
        except FileNotFoundError:  # renamed by /new just now
            continue
        if dig(about, "spawnedBy", "") or audience.session_kind(key) == audience.MACHINE:
            continue
        if config.shares_store and agent_of(key) != config.agent:
            continue
        group = dig(about, "chatType", "") in ("group", "channel")
        turns = partial(speech.turns, config, key, group, partial(lines.events, path))
        session = Session(name + ending, key, str(info.st_ino), info.st_size, turns, group=group)
        updated, deleted = info.st_mtime * 1000, ending.startswith(".deleted")
        found.append(session._replace(updated_ms=updated, deleted=deleted, file=path))
    return found
