"""memory/forgotten.json: salted digests of forgotten phrases, so that capture can keep them out."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence

from ..core import files, jsonfile, twins
from ..core.errors import UnreadableFile
from ..core.typed import Json
from ..core.workspace import Workspace
from ..formats import json_layout, merge
from ..language import folding

STEM = "memory/forgotten"
PATH = STEM + ".json"
# The host may stamp the request to forget a little after the command has run.
GRACE_MS = 60_000
_SWEPT = "swept.json"
_SIGN = r"(?<=[A-Za-z])(?:\+\+|#)(?![A-Za-z#+])"
_FIELDS = {"salt": str, "digest": str, "words": int, "until_ms": int}


def load(ws: Workspace) -> list[Json]:
    """Each version that two machines left counts, before they are joined too."""
    paths = twins.family(*os.path.split(ws.path(PATH)))
    texts = [text for path in paths for text in merge.sides(files.read_text(path))]
    return [record for text in texts for record in _checked(jsonfile.parse(text, ws.path(PATH)))]


def words(text: str) -> list[str]:
    """Return the words by which a phrase is matched. C, C++ and C# are three."""
    if "+" in text or "#" in text:
        text = re.sub(_SIGN, lambda sign: "sharp" if sign[0] == "#" else "plusplus", text)
    return folding.words(text)


def add(ws: Workspace, phrase: list[str]) -> None:
    salt = os.urandom(16).hex()
    until = round(ws.now.timestamp() * 1000) + GRACE_MS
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
        mark_swept(ws, [record])


def unswept(ws: Workspace) -> list[Json]:
    """Return the records that came from another machine, and have had no effect here yet."""
    swept = jsonfile.load_cache(ws.cache(_SWEPT))
    return [record for record in load(ws) if record["salt"] not in swept]


def mark_swept(ws: Workspace, records: list[Json]) -> None:
    if records:
        salts = dict.fromkeys((record["salt"] for record in records), True)
        jsonfile.save_cache(ws.cache(_SWEPT), jsonfile.load_cache(ws.cache(_SWEPT)) | salts)


def found_in(records: list[Json], text: str) -> Iterator[tuple[str, int]]:
    """Yield each forgotten phrase that a text holds, with the time until which it is forgotten."""
    # Older records were made without the signs.
    wordings = {tuple(words(text)), tuple(folding.words(text))} if records else set()
    for record in records:
        size = record["words"]
        for run in {said[i : i + size] for said in wordings for i in range(len(said) - size + 1)}:
            if _digest(record["salt"], run) == record["digest"]:
                yield " ".join(run), record["until_ms"]


def blocks(records: list[Json], text: str, asked_ms: int) -> bool:
    """Tell whether a turn holds a phrase that was forgotten after its exchange began."""
    return any(found_in([record for record in records if asked_ms <= record["until_ms"]], text))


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
