"""memory/forgotten.json: salted digests of forgotten phrases, so that capture can keep them out."""

from __future__ import annotations

import os

from ..core import jsonfile
from ..core.errors import UnreadableFile
from ..core.hints import Json
from ..core.workspace import Workspace
from ..formats import json_layout
from ..language import folding

PATH = "memory/forgotten.json"
# The host may stamp the request to forget a little after the command has run.
_GRACE_MS = 60_000
_FIELDS = {"salt": str, "digest": str, "words": int, "until_ms": int}


def load(ws: Workspace) -> list[Json]:
    return _checked(jsonfile.load(ws.path(PATH), {"phrases": []}))


def add(ws: Workspace, phrase: list[str]) -> None:
    salt = os.urandom(16).hex()
    until = round(ws.now.timestamp() * 1000) + _GRACE_MS
    record = {
        "salt": salt,
        "digest": _digest(salt, phrase),
        "words": len(phrase),
        "until_ms": until,
    }
    with ws.writing():
        json_layout.update(
            ws.path(PATH), {"phrases": []}, lambda stored: _checked(stored).append(record)
        )


def blocks(records: list[Json], text: str, asked_ms: int) -> bool:
    """Tell whether a turn holds a phrase that was forgotten after its exchange began."""
    active = [record for record in records if asked_ms <= record["until_ms"]]
    words = folding.words(text) if active else []
    return any(
        _digest(record["salt"], words[i : i + record["words"]]) == record["digest"]
        for record in active
        for i in range(len(words) - record["words"] + 1)
    )


def _digest(salt: str, words: list[str]) -> str:
    import hashlib

    return hashlib.sha256(f"{salt} {' '.join(words)}".encode()).hexdigest()


def _checked(stored: Json) -> list[Json]:
    records = stored.get("phrases") if isinstance(stored, dict) else None
    if not isinstance(records, list) or not all(
        isinstance(record, dict) and isinstance(record.get(key), kind)
        for record in records
        for key, kind in _FIELDS.items()
    ):
        raise UnreadableFile(PATH, "not a list of forgotten phrases; restore it from a backup")
    return records
