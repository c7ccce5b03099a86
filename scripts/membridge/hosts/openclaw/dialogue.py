"""The turns of one agent, from whichever stores its host has."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager

from ...core.hints import Json
from ..session import Session
from . import audience, jsonl_store, speech
from .config import Host
from .speech import Turn


@contextmanager
def sessions(host: Host) -> Iterator[list[Session]]:
    """Open the stores, and list the sessions in which people speak."""
    found = jsonl_store.sessions(host)
    if not os.path.exists(host.database):
        yield _spoken(found)
        return
    from . import sqlite_store
    from .database import Database

    with Database(host.database) as db:
        yield _spoken(found + sqlite_store.sessions(db, host))


def turns(host: Host, session: Session, cursor: dict[str, Json]) -> Iterator[Turn | None]:
    """Yield each event after a cursor as a turn, or None, and move the cursor along."""
    for event, position in session.read(cursor.get("position", 0)):
        cursor["position"] = position
        if event is None:
            cursor["unread"] = cursor.get("unread", 0) + 1
        turn = speech.turn(event, session.key, cursor, host)
        if turn and session.group:
            turn.group = True
        yield turn


def signature(host: Host) -> list[tuple[str, int, int]]:
    """Return something that changes whenever a store does, without opening one."""
    found = []
    for path in (host.database, host.database + "-wal", *jsonl_store.paths(host)):
        try:
            info = os.stat(path)
        except FileNotFoundError:
            continue
        found.append((path, info.st_size, info.st_mtime_ns))
    return found


def _spoken(found: list[Session]) -> list[Session]:
    return [s for s in found if not s.machine and audience.session_kind(s.key) != audience.MACHINE]
