"""The recall log: which entries searches returned. It holds digests, never text."""

from __future__ import annotations

import json
import os

from ..core import files, settings
from ..core.entry import Entry
from ..core.errors import Fault
from ..core.text import digest
from ..core.typed import Json
from ..core.workspace import CACHE, Workspace

# When the first file is full it becomes the second, which bounds the log.
FILES = ("recalls.jsonl", "recalls-older.jsonl")
_FILE_BYTES = 512 * 1024


def record(ws: Workspace, terms: list[str], hits: list[tuple[Entry, float]]) -> None:
    """Note a search's hits and their relevance. Best effort: it takes no lock and never fails."""
    if not hits or ws.settings["format"] > settings.FORMAT:
        return
    row = {
        "at": round(ws.now.timestamp(), 3),
        "query": digest(" ".join(sorted(terms))),
        "hits": [[entry.digest, entry.date, round(relevance, 2)] for entry, relevance in hits],
    }
    try:
        files.make_ignored_folder(ws.path(CACHE))
        with open(os.open(ws.cache(FILES[0]), files.APPEND, 0o600), "wb") as log:
            log.write(json.dumps(row, separators=(",", ":")).encode() + b"\n")
            if log.tell() > _FILE_BYTES:
                os.replace(ws.cache(FILES[0]), ws.cache(FILES[1]))
    except OSError:
        return


def by_entry(ws: Workspace) -> dict[str, list[Json]]:
    """Return each entry's recalls, by digest: their time, query, relevance and the entry's date."""
    found: dict[str, list[Json]] = {}
    for name in reversed(FILES):
        for row in _rows(ws.cache(name)):
            for entry, date, relevance in row["hits"]:
                recall = {
                    "at": row["at"],
                    "query": row["query"],
                    "relevance": relevance,
                    "date": date,
                }
                found.setdefault(entry, []).append(recall)
    return found


def drop(ws: Workspace, digests: set[str]) -> None:
    for path in map(ws.cache, FILES):
        rows = _rows(path)
        kept = [row for row in rows if not any(hit[0] in digests for hit in row["hits"])]
        if len(kept) < len(rows):
            files.write(path, "".join(json.dumps(row) + "\n" for row in kept).encode())


def _rows(path: str) -> list[Json]:
    """A torn or unreadable line costs only itself."""
    try:
        lines = files.read_text(path).split("\n")
    except (Fault, OSError):
        return []
    rows = []
    for line in lines:
        try:
            row = json.loads(line)
            hits = [[str(entry), str(date), float(score)] for entry, date, score in row["hits"]]
            rows.append({"at": float(row["at"]), "query": str(row["query"]), "hits": hits})
        except (ValueError, KeyError, TypeError, RecursionError):
            continue
    return rows
