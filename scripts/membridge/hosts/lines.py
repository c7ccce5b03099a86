"""Transcripts in JSON Lines, read from a byte position while the host goes on writing."""

from __future__ import annotations

import os
from collections.abc import Iterator

from ..core import encoding, files
from ..core.errors import HostError
from ..core.jsonfile import record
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
            event = record(encoding.decode(data)) if data.strip() else {}
            if event is None and not data.endswith(b"\n"):
                return  # still being written
            if not position and event and "type" not in event:
                raise unknown(path)
            position += len(data)
            yield event, position


def _compressed(path: str) -> Events:
    from ..formats import zstd

    if (data := zstd.decompress(files.read_bytes(path))) is None:
        yield None, 0
    yield from ((record(line), 0) for line in (data or b"").split(b"\n") if line.strip())
    yield {}, os.path.getsize(path)


def unknown(path: str) -> HostError:
    return HostError(f"{path} has a schema that this mem-bridge does not know; upgrade it")
