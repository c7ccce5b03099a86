"""The embedding cache: for each model a folder, and in it one JSON Lines file for each source.

A file's first line says what it holds. Each further line is one vector as base64 signed bytes,
all of one length, so a search can seek to the few that it needs. No text is stored.
"""

from __future__ import annotations

import json
import os
from array import array
from binascii import a2b_base64, b2a_base64

from ..core import files, jsonfile
from ..core.text import digest
from ..core.typed import Json
from ..core.workspace import Workspace

FOLDER = "vectors"
_PROBE = "probe.json"

Vector = bytes
# A piece of an entry: the entry's first line, the digest of the piece's text, and its vector.
Row = tuple[int, str, Vector]


class Shard:
    """One source's vectors. `version` names the content that they cover in full, if any."""

    def __init__(self, file: str) -> None:
        self.file = file
        self.version = self.signs_text = ""
        self.lines: list[int] = []
        self.keys: list[str] = []
        self._start = self._width = 0
        self._read_header()

    def signs(self) -> bytes:
        """Return one bit for each number of each vector."""
        return a2b_base64(self.signs_text)

    def vector(self, row: int) -> Vector:
        with open(self.file, "rb", buffering=0) as file:
            file.seek(self._start + row * self._width)
            return a2b_base64(file.read(self._width)[1:-2])

    def save(self, version: str, rows: list[Row]) -> None:
        body = "".join(f'"{_text(row[2])}"\n' for row in rows)
        header = {
            "bytes": len(body),
            "version": version,
            "lines": [row[0] for row in rows],
            "keys": [row[1] for row in rows],
            "signs": _text(b"".join(signs(row[2]) for row in rows)),
        }
        files.write(self.file, (json.dumps(header) + "\n" + body).encode(), durable=False)
        self._read_header()

    def _read_header(self) -> None:
        """A missing, torn or foreign file is simply empty."""
        try:
            if not os.path.isfile(self.file):
                return
            with open(self.file, "rb") as file:
                first, size = file.readline(), os.fstat(file.fileno()).st_size
            header = json.loads(first)
            if len(first) + header["bytes"] == size:
                self._start, self._width = (
                    len(first),
                    header["bytes"] // max(len(header["keys"]), 1),
                )
                self.lines, self.keys = header["lines"], header["keys"]
                self.version, self.signs_text = header["version"], header["signs"]
        except (OSError, ValueError, KeyError, TypeError):
            return


def folder(ws: Workspace, model: str) -> str:
    return ws.cache(f"{FOLDER}/{digest(model)}")


def shard_file(folder: str, path: str) -> str:
    return f"{folder}/{digest(path)}.jsonl"


def probe(folder: str) -> Vector:
    """Return the vector of a fixed text, by which a model swapped under its name is known."""
    stored: Json = jsonfile.load_cache(f"{folder}/{_PROBE}").get("vector")
    return a2b_base64(stored) if isinstance(stored, str) and not len(stored) % 4 else b""


def reset(folder: str, new_probe: Vector) -> None:
    for name in files.names(folder):
        files.remove(f"{folder}/{name}")
    jsonfile.save_cache(f"{folder}/{_PROBE}", {"vector": _text(new_probe)})


def prune(ws: Workspace, kept_folder: str, kept: list[Shard]) -> None:
    """Delete what other models made, and what belongs to files that are gone."""
    wanted = {shard.file for shard in kept} | {f"{kept_folder}/{_PROBE}"}
    for path in files.walk(ws.cache(FOLDER), lambda _: False, ws.skip):
        if path not in wanted:
            files.remove(path)


def drop(ws: Workspace, paths: list[str]) -> None:
    """Delete every model's vectors for some sources."""
    for name in files.names(ws.cache(FOLDER)):
        for path in paths:
            files.remove(shard_file(ws.cache(f"{FOLDER}/{name}"), path))


def quantise(numbers: list[float]) -> Vector:
    scale = 127 / max(map(abs, numbers))
    return array("b", [round(number * scale) for number in numbers]).tobytes()


def signs(vector: Vector) -> bytes:
    bits = vector.translate(b"0" * 128 + b"1" * 128)
    return int(bits, 2).to_bytes((len(vector) + 7) // 8, "big")


def _text(data: bytes) -> str:
    return b2a_base64(data, newline=False).decode()
