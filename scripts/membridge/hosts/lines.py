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
from .turns import PRIVATE_TAG

# Each event and the position after it. An event is None when it cannot be read.
Events = Iterator[tuple[Json, int]]
_OPENING_LINES, _BLOCK_BYTES = 50, 256 * 1024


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
            event = {} if data.isspace() else parsed(data)
            if event is None and not data.endswith(b"\n"):
                return  # still being written
            if not position and event and "type" not in event:
                raise unknown(path)
            position += len(data)
            yield event, position


def parsed(line: bytes) -> Json:
    return record(encoding.decode(_bounded(line)))


def first(path: str, key: str) -> Json:
    """Return the record near a file's start that first has a key, at any depth."""
    try:
        with open(path, "rb") as file:
            opening = (line for _, line in zip(range(_OPENING_LINES), file))
            return next((parsed(line) for line in opening if f'"{key}"'.encode() in line), None)
    except OSError:  # it is not written yet, or capture reports it
        return None


def latest(path: str, word: str) -> Iterator[Json]:
    """Yield the records that have a word as a key or a value, from the last one back."""
    wanted, size = f'"{word}"'.encode(), _BLOCK_BYTES
    try:
        with open(path, "rb") as file:
            end = file.seek(0, os.SEEK_END)
            while end:
                start = file.seek(max(end - size, 0))
                block = file.read(end - start)
                cut = block.find(b"\n", 0, -1) + 1 if start else 0
                if start and not cut:  # it is all one line
                    size *= 2
                    continue
                if wanted in block:
                    whole = block[cut:].split(b"\n")
                    yield from (parsed(line) for line in reversed(whole) if wanted in line)
                end, size = start + cut, _BLOCK_BYTES
    except OSError:
        return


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
            last = end if last < 0 else last
            has_tag = re.compile(PRIVATE_TAG.encode()).search(line, first, last + 9)
            gap = f" [{last - first:,} bytes left out] " + "<private>" * bool(has_tag)
            parts += [line[done:first], gap.encode()]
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
