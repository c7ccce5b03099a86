"""memory/forgotten.json: salted digests of forgotten phrases, so that capture can keep them out."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence

from ..core import jsonfile
from ..core.errors import UnreadableFile
from ..core.typed import Json
from ..core.workspace import Workspace
from ..formats import json_layout
from ..language import folding

PATH = "memory/forgotten.json"
# The host may stamp the request to forget a little after the command has run.
_GRACE_MS = 60_000
_SIGN = r"(?<=[A-Za-z])(?:\+\+|#)(?![A-Za-z#+])"
_FIELDS = {"salt": str, "digest": str, "words": int, "until_ms": int}


def load(ws: Workspace) -> list[Json]:
    return _checked(jsonfile.load(ws.path(PATH), {"phrases": []}))


def words(text: str) -> list[str]:
    """Return the words by which a phrase is matched. C, C++ and C# are three."""
    if "+" in text or "#" in text:
        text = re.sub(_SIGN, lambda sign: "sharp" if sign[0] == "#" else "plusplus", text)
    return folding.words(text)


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
    # Older records were made without the signs.
    wordings = {tuple(words(text)), tuple(folding.words(text))} if active else set()
    return any(
        _digest(record["salt"], said[i : i + record["words"]]) == record["digest"]
        for record in active
        for said in wordings
        for i in range(len(said) - record["words"] + 1)
    )


def _digest(salt: str, said: Sequence[str]) -> str:
    import hashlib

    return hashlib.sha256(f"{salt} {' '.join(said)}".encode()).hexdigest()


def _checked(stored: Json) -> list[Json]:
    records = stored.get("phrases") if isinstance(stored, dict) else None
    if not isinstance(records, list) or not all(
        isinstance(record, dict) and isinstance(record.get(key), kind)
        for record in records
        for key, kind in _FIELDS.items()
    ):
        raise UnreadableFile(PATH, "not a list of forgotten phrases; restore it from a backup")
    return records
