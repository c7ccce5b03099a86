"""The hints that writes gave, for `review` to follow up. It holds digests, never text."""

from __future__ import annotations

import os

from ..core import files
from ..core.entry import Entry
from ..core.text import digest
from ..core.workspace import Workspace

FOLDER = "hints"
_DAYS_KEPT = 30


def file_key(path: str) -> str:
    return digest(path)


def key(entry: Entry) -> str:
    """Name an entry and its file."""
    return f"{file_key(entry.path)}:{entry.digest}"


def record(ws: Workspace, note: Entry, earlier: list[Entry]) -> None:
    if not earlier:
        return
    folder = ws.cache(FOLDER)
    files.make_folder(folder)
    with open(os.open(f"{folder}/{ws.today}.txt", files.APPEND, 0o600), "w") as log:
        log.write("".join(f"{key(note)} {key(old)}\n" for old in earlier))
    for name in files.names(folder)[:-_DAYS_KEPT]:
        files.remove(f"{folder}/{name}")


def given(ws: Workspace, day: str) -> list[tuple[str, str]]:
    """Return the keys of each note of a day, and of what it resembled."""
    lines = dict.fromkeys(ws.read(ws.cache(f"{FOLDER}/{day}.txt")).splitlines())
    return [(note, old) for note, _, old in (line.partition(" ") for line in lines)]


def drop(ws: Workspace, digests: set[str]) -> None:
    def without(text: str) -> str:
        lines = text.splitlines(keepends=True)
        return "".join(x for x in lines if digests.isdisjoint(x.replace(":", " ").split()))

    for name in files.names(ws.cache(FOLDER)):
        files.rewrite(ws.cache(f"{FOLDER}/{name}"), without)
