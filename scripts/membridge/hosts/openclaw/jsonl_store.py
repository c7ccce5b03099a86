"""Transcripts as OpenClaw 2026.4 keeps them: one JSON Lines file for each session."""

from __future__ import annotations

import os
from functools import partial

from ...core import encoding, files, jsonfile
from ...core.errors import HostError
from ...core.jsonfile import dig, record
from ..turns import Session
from . import audience, speech
from .config import Config
from .speech import Events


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
    index = jsonfile.load(config.sessions + "/sessions.json", {})
    if not isinstance(index, dict):
        raise _unknown(config.sessions + "/sessions.json")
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
        group = dig(about, "chatType", "") in ("group", "channel")
        turns = partial(speech.turns, config, key, group, partial(_events, path))
        session = Session(name + ending, key, str(info.st_ino), info.st_size, turns, group=group)
        updated, deleted = info.st_mtime * 1000, ending.startswith(".deleted")
        found.append(session._replace(updated_ms=updated, deleted=deleted))
    return found


def _events(path: str, position: int) -> Events:
    if not os.path.isfile(path):
        return
    with open(path, "rb") as file:
        if encoding.form(file.read(4))[1].startswith("utf-16"):  # saved by an editor
            lines = files.read_text(path).split("\n")
            yield from ((record(line), 0) for line in lines if line.strip())
            yield {}, os.path.getsize(path)
            return
        file.seek(position)
        for data in file:
            event = record(encoding.decode(data)) if data.strip() else {}
            if event is None and not data.endswith(b"\n"):
                return  # still being written
            if not position and event and "type" not in event:
                raise _unknown(path)
            position += len(data)
            yield event, position


def _unknown(path: str) -> HostError:
    return HostError(f"{path} has a schema that this mem-bridge does not know; upgrade it")
