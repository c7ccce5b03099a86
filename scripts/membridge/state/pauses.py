"""memory/bridge-pauses.jsonl: the times in which capture was off. They are never made up for."""

from __future__ import annotations

import json
import math

from ..core import files, twins
from ..core.jsonfile import dig, record
from ..core.workspace import Workspace

_NAME = "bridge-pauses.jsonl"
EVERY_HOST = ""


def spans(ws: Workspace, host: str) -> list[tuple[float, float]]:
    """Return the first and last millisecond of each. One that goes on has no end."""
    paths = twins.family(ws.path("memory"), _NAME)
    rows = [record(line) for path in paths for line in ws.read(path).split("\n")]
    found: dict[float, float] = {}
    for row in (row for row in rows if row and dig(row, "host", "") == host):
        first = dig(row, "first_ms", 0)
        found[first] = min(found.get(first, math.inf), dig(row, "last_ms", 0) or math.inf)
    return list(found.items())


def is_open(ws: Workspace, host: str) -> bool:
    return any(last == math.inf for _, last in spans(ws, host))


def switch(ws: Workspace, host: str, ms: float) -> None:
    """End the pause that goes on, or else begin one."""
    begun = [first for first, last in spans(ws, host) if last == math.inf]
    rows = [{"host": host, "first_ms": first, "last_ms": round(ms)} for first in begun]
    lines = "".join(
        json.dumps(row) + "\n" for row in rows or [{"host": host, "first_ms": round(ms)}]
    )
    with ws.writing():
        files.append(ws.path(f"memory/{_NAME}"), lambda _: lines)
