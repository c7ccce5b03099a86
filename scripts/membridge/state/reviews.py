"""memory/reviews/: which of the person's messages were reviewed, as digests of their ids.

Each review is a file of its own, so two machines never conflict.
"""

from __future__ import annotations

import os

from ..core import clock, files, jsonfile
from ..core.entry import Entry
from ..core.text import digest
from ..core.workspace import Workspace

FOLDER = "memory/reviews"
# Older messages are no longer offered, so older marks can go.
DAYS = 30


def key(turn: Entry) -> str:
    return digest("".join(turn.marked("turn")) or f"{turn.when} {turn.text}")


def read(ws: Workspace) -> set[str]:
    found: set[str] = set()
    for name in files.names(ws.path(FOLDER)):
        stored = jsonfile.load_cache(ws.path(f"{FOLDER}/{name}"))
        found.update(map(str, jsonfile.dig(stored, "messages", [])))
    return found


def mark_read(ws: Workspace, keys: list[str]) -> None:
    name = f"{ws.now:%Y-%m-%d_%H%M%S}-{os.urandom(3).hex()}.json"
    oldest = clock.shift(ws.today, -DAYS - 1)
    with ws.writing():
        files.create(ws.path(f"{FOLDER}/{name}"), jsonfile.dumps({"messages": keys}))
        for old in files.names(ws.path(FOLDER)):
            if old.endswith(".json") and "" < clock.leading_day(old) < oldest:
                files.remove(ws.path(f"{FOLDER}/{old}"))
