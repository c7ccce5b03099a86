"""memory/forgotten/: salted digests of what each forget removed, and of its phrase.

Each forget is a file of its own, so two machines never conflict. Earlier releases kept phrases in
memory/forgotten.json and delete whatever matches one, so that file is only read.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Sequence

from ..core import clock, files, jsonfile, twins
from ..core.errors import UnreadableFile
from ..core.text import count
from ..core.typed import Json
from ..core.workspace import Workspace
from ..formats import merge
from ..language import folding

FOLDER = "memory/forgotten"
# In the cache: how many entries here have another machine's phrase, and what needs no telling.
COUNTS, _TOLD = "sweep-counts.json", "swept.json"
# The host may stamp the request to forget a little after the command has run.
_GRACE_MS = 60_000
_SIGN = r"(?<=[A-Za-z])(?:\+\+|#)(?![A-Za-z#+])"
_FIELDS = {"salt": str, "digest": str, "words": int, "until_ms": int}


def names(ws: Workspace) -> list[str]:
    return [name for name in files.names(ws.path(FOLDER)) if name.endswith(".json")]


def read(ws: Workspace, name: str) -> Json:
    path = f"{FOLDER}/{name}"
    return _checked([jsonfile.load(ws.path(path), None)], path)[0] | {"name": name}


def load(ws: Workspace) -> list[Json]:
    """Return every record. Of the old file, each version that two machines left counts."""
    found = [read(ws, name) for name in names(ws)]
    for path in twins.family(*os.path.split(ws.path(FOLDER + ".json"))):
        for text in merge.sides(files.read_text(path)):
            old = _checked(jsonfile.dig(jsonfile.parse(text, path), "phrases", None), path)
            found += (record | {"name": record["salt"]} for record in old)
    return found


def add(
    ws: Workspace, keys: Iterable[str], phrase: Sequence[str], places: Iterable[str] | None
) -> None:
    """Record a forget. With no `places`, its phrase counts in all."""
    # With one salt for all, an entry is hashed once however many forgets there were.
    salt = next((record["salt"] for record in load(ws) if "entries" in record), "")
    salt = salt or os.urandom(16).hex()
    record = {
        "salt": salt,
        "until_ms": round(ws.now.timestamp() * 1000) + _GRACE_MS,
        "digest": digest(salt, " ".join(phrase)) if phrase else "",
        "words": len(phrase),
        "places": None if places is None else sorted(digest(salt, place) for place in places),
        "entries": sorted(digest(salt, key) for key in keys),
    }
    name = f"{ws.today}-{os.urandom(6).hex()}.json"
    with ws.writing():
        files.create(ws.path(f"{FOLDER}/{name}"), jsonfile.dumps(record))
        _mark_told(ws, [name])


def untold(ws: Workspace) -> list[Json]:
    """Return the phrases that other machines forgot, and that the person has not heard of here."""
    told = jsonfile.load_cache(ws.cache(_TOLD))
    return [record for record in load(ws) if record["words"] and record["name"] not in told]


def news(ws: Workspace) -> str:
    """Say, once, how many entries here still have such a phrase."""
    state, said = jsonfile.load_cache(ws.cache(COUNTS)), ""
    with ws.trying("what another machine forgot was not counted"):
        for record in untold(ws) if state.get("is_whole") else ():
            if total := jsonfile.dig(state, "found", {}).get(record["name"]):
                day = clock.day_and_time(record["until_ms"] - _GRACE_MS)[0]
                entries = count(total, "entry", "entries")
                said += f"A phrase forgotten on {day} is still in {entries} here. "
        if state.get("is_whole"):
            _mark_told(ws, jsonfile.dig(state, "records", []))
            files.remove(ws.cache(COUNTS))
    return said and said + "To see and remove them, run mem-bridge forget with that phrase here."


def words(text: str) -> list[str]:
    """Return the words by which a phrase is matched. C, C++ and C# are three."""
    if "+" in text or "#" in text:
        text = re.sub(_SIGN, lambda sign: "sharp" if sign[0] == "#" else "plusplus", text)
    return folding.words(text)


def with_phrase(records: list[Json], place: str, text: str) -> list[Json]:
    """Return the records whose phrase counts in a place, and is in a text."""
    records = [
        record
        for record in records
        if record["words"]
        and (record.get("places") is None or digest(record["salt"], place) in record["places"])
    ]
    # Older records were made without the signs.
    wordings = {tuple(words(text)), tuple(folding.words(text))} if records else set()
    held: set[str] = set()
    for salt, size in {(record["salt"], record["words"]) for record in records}:
        runs = {said[i : i + size] for said in wordings for i in range(len(said) - size + 1)}
        held.update(digest(salt, " ".join(run)) for run in runs)
    return [record for record in records if record["digest"] in held]


def digest(salt: str, text: str) -> str:
    import hashlib

    return hashlib.sha256(f"{salt} {text}".encode("utf-8", "replace")).hexdigest()


def _mark_told(ws: Workspace, names: list[str]) -> None:
    told = jsonfile.load_cache(ws.cache(_TOLD))
    jsonfile.save_cache(ws.cache(_TOLD), told | dict.fromkeys(names, True))


def _checked(records: Json, path: str) -> list[Json]:
    if not isinstance(records, list) or not all(
        isinstance(record, dict) and isinstance(record.get(key), kind)
        for record in records
        for key, kind in _FIELDS.items()
    ):
        raise UnreadableFile(path, "not a record of what was forgotten; restore it from a backup")
    return records
