"""The sessions that ran with the variable set, or that turned private.

Not in the cache: capture must still know of them when that has been deleted.
"""

from __future__ import annotations

import json
import os

from ...core import files, twins
from ...core.errors import Fault
from ...core.jsonfile import dig, record
from ...core.workspace import Workspace

OFF, FULL, PRIVATE = "off", "full", "private"
_PATH = "memory/bridge-sessions.jsonl"
# In the host's folder, for when the workspace takes no write. An empty file fits on a full disk.
_SPARE = "mem-bridge-sessions"

# For each session and mode, the time from which the session's turns are its own. Those before it
# were copied from another session, which the mode does not concern.
Modes = dict[tuple[str, str], int]


def load(ws: Workspace, folder: str) -> Modes:
    found: Modes = {}
    for name in files.names(f"{folder}/{_SPARE}"):
        session, _, mode = name.rpartition(".")
        found[session, mode] = 0
    for path in twins.family(*os.path.split(ws.path(_PATH))):
        for row in map(record, ws.read(path).split("\n")):
            found[dig(row, "session", ""), dig(row, "mode", "")] = dig(row, "ms", 0)
    return found


def add(ws: Workspace, folder: str, session: str, mode: str, ms: int) -> None:
    line = json.dumps({"session": session, "mode": mode, "ms": ms}) + "\n"
    try:
        files.append(ws.path(_PATH), lambda old: line if old[-1:] in ("", "\n") else "\n" + line)
    except (Fault, OSError):
        os.makedirs(f"{folder}/{_SPARE}", 0o700, exist_ok=True)
        name = os.path.basename(f"{session}.{mode}")
        os.close(os.open(f"{folder}/{_SPARE}/{name}", files.APPEND, 0o600))
