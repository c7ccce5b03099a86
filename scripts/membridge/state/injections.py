"""What the hooks put before the model, in one file for each day of each session.

It keeps recall from repeating itself and a briefing from changing, and shows the owner both.
"""

from __future__ import annotations

import json
import os

from ..core import clock, files
from ..core.jsonfile import dig, record
from ..core.text import digest
from ..core.typed import NamedTuple
from ..core.walls import Caller
from ..core.workspace import Workspace
from ..hosts.turns import short_name
from . import forgotten

FOLDER = "injections"
DAYS_KEPT = 7
RESET = "reset"


class Injection(NamedTuple):
    kind: str  # briefing, recall or reminder; or RESET, when the context starts afresh
    text: str = ""
    why: str = ""  # a line for each recalled entry
    period: str = ""  # a briefing stays the same for this long
    at: str = ""
    project: str = ""
    tokens: int = 0
    ignored: str = ""  # names the `ignored_projects` and the forgets of that time


def tokens(text: str) -> int:
    """Models take about four bytes to a token, in most scripts."""
    return -(-len(text.encode("utf-8", "replace")) // 4)


def add(ws: Workspace, caller: Caller, session: str, injection: Injection) -> None:
    """One short append needs no lock."""
    if not injection.text and injection.kind != RESET:
        return
    row = injection._replace(at=f"{ws.today} {ws.now:%H:%M:%S}", project=caller.project)
    row = row._replace(tokens=tokens(row.text), ignored=_ignored(ws))
    files.make_folder(ws.cache(FOLDER))
    path = ws.cache(f"{FOLDER}/{ws.today}-{short_name(session)}.jsonl")
    with open(os.open(path, files.APPEND, 0o600), "wb") as log:
        log.write(_line(row))
    first = clock.shift(ws.today, -DAYS_KEPT)
    for name in files.names(ws.cache(FOLDER)):
        if name < first:
            files.remove(ws.cache(f"{FOLDER}/{name}"))


def in_context(ws: Workspace, session: str) -> list[Injection]:
    """Return what a session was given since its context last started afresh."""
    found: list[Injection] = []
    for path in _paths(ws, f"-{short_name(session)}.jsonl"):
        for row in _rows(ws, path):
            found = [] if row.kind == RESET else [*found, row]
    return found


def recent(ws: Workspace) -> list[Injection]:
    """Return what all sessions were given in the last week, oldest first."""
    first = clock.shift(ws.today, 1 - DAYS_KEPT)
    rows = [row for path in _paths(ws) for row in _rows(ws, path)]
    return sorted((row for row in rows if row.tokens and row.at >= first), key=lambda row: row.at)


def drop(ws: Workspace) -> None:
    """Remove the words, since some of them are to be forgotten. The counts stay."""
    for path in _paths(ws):
        files.write(path, b"".join(_line(_wordless(row)) for row in _rows(ws, path)), durable=False)
    files.remove(ws.cache("briefings.json"))  # where earlier releases kept briefings


def _paths(ws: Workspace, suffix: str = ".jsonl") -> list[str]:
    names = files.names(ws.cache(FOLDER))
    return [ws.cache(f"{FOLDER}/{name}") for name in names if name.endswith(suffix)]


def _rows(ws: Workspace, path: str) -> list[Injection]:
    """A torn line costs only itself. Older words may have been forgotten or ignored since."""
    blank = Injection("")._asdict()
    rows = [
        Injection(**{name: dig(row, name, default) for name, default in blank.items()})
        for row in filter(None, map(record, ws.read(path).split("\n")))
    ]
    current = _ignored(ws)
    return [row if row.ignored == current else _wordless(row) for row in rows]


def _wordless(row: Injection) -> Injection:
    return row._replace(text="", why="", period="")


def _ignored(ws: Workspace) -> str:
    return digest(str(ws.settings["ignored_projects"]) + "".join(forgotten.names(ws)))


def _line(row: Injection) -> bytes:
    return json.dumps(row._asdict(), ensure_ascii=False).encode("utf-8", "replace") + b"\n"
