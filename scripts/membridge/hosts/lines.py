"""Transcripts in JSON Lines, read from a byte position while the host goes on writing."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from ..core import encoding, files, limits
from ..core.errors import HostError
from ..core.jsonfile import record
from ..core.text import digest
from ..core.typed import Json

# Each event and the position after it. An event is None when it cannot be read.
Events = Iterator[tuple[Json, int]]


def events(path: str, position: int) -> Events:
    if not os.path.isfile(path):
        return
    if path.endswith(".zst"):
        yield from _compressed(path)
        return
    with open(path, "rb") as file:
        if encoding.form(file.read(4))[1].startswith("utf-16"):  # saved by an editor
            lines = files.read_text(path).split("\n")
            yield from ((record(line), 0) for line in lines if line.strip())
            yield {}, os.path.getsize(path)
            return
        file.seek(position)
        for data in file:
            event = {} if data.isspace() else record(encoding.decode(_bounded(data)))
            if event is None and not data.endswith(b"\n"):
                return  # still being written
            if not position and event and "type" not in event:
                raise unknown(path)
            position += len(data)
            yield event, position


def tail(path: str, position: int) -> str:
    """Name the bytes before a position. They change if the file is cut short and grows again."""
    try:
        with open(path, "rb") as file:
            file.seek(max(position - 256, 0))
            return digest(file.read(min(position, 256)).hex())
    except OSError:  # reading its events reports that
        return ""


def _bounded(line: bytes) -> bytes:
    """Leave out the middle of each enormous string, before decoding makes copies of it."""
    if len(line) <= limits.ENTRY_BYTES:
        return line
    parts, done, start, half = [], 0, 0, limits.ENTRY_BYTES // 2
    for end in (quote.start() for quote in re.finditer(rb'"(?<!\\")', line)):
        if end - start > limits.ENTRY_BYTES:
            # A space is in no escape and in no longer character.
            first = max(line.rfind(b" ", start, start + half), start + 1)
            last = line.find(b" ", end - half, end)
            if last < 0 or re.compile(rb"(?i)private\s?>").search(line, first, last + 9):
                last = end  # what follows may be private
            parts += [line[done:first], f" [{last - first:,} bytes left out] ".encode()]
            done = last
        start = end
    return b"".join([*parts, line[done:]])


def _compressed(path: str) -> Events:
    from ..formats import zstd

    if (data := zstd.decompress(files.read_bytes(path))) is None:
        yield None, 0
    yield from ((record(line), 0) for line in (data or b"").split(b"\n") if line.strip())
    yield {}, os.path.getsize(path)


def unknown(path: str) -> HostError:
    return HostError(f"{path} has a schema that this mem-bridge does not know; upgrade it")
