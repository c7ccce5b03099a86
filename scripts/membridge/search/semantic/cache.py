"""Keep the embedding cache in step with the files."""

from __future__ import annotations

import math
import time
import zlib
from array import array
from collections.abc import Callable

from ...core import files
from ...core.errors import ServerError
from ...core.source import Source
from ...core.text import digest
from ...core.workspace import Workspace
from ...formats import markdown
from ...formats.windows import searchable
from ...layers import catalog
from ...state import vectors
from ...state.vectors import Shard, Vector
from . import pieces
from .pieces import Piece
from .server import Embedder, RejectedInput

BATCH = 32
_PROBE_TEXT = "A fixed sentence, by which one model is told from another."
_SAME_MODEL = 0.98
_SAVE_SECONDS = 2.0
_REQUEST_SECONDS = 120.0

# A source, the version of its content, and the pieces of its entries.
Work = tuple[Source, str, list[Piece]]


class Cache:
    """One model's vectors for a workspace. `rejected` names what the server would not embed."""

    def __init__(self, ws: Workspace, server: Embedder) -> None:
        self.ws, self.server = ws, server
        self.folder = vectors.folder(ws, server.identity)
        private = not server.may_have_turns
        self.sources = [s for s in catalog.sources(ws) if not (private and s.layer.conversation)]
        self.shards = self._open_shards()
        self.embedded = self._width = 0
        self.rejected: list[str] = []
        self._known: dict[str, Vector] = {}
        self._places: dict[str, tuple[Shard, int]] = {}

    def backlog(self) -> list[tuple[Source, str]]:
        """List the sources that have changed, each with the version of its content."""
        versions = ((source, _version(self.ws, source)) for source in self.sources)
        return [(s, version) for s, version in versions if self.shards[s.path].version != version]

    def coverage(self) -> tuple[int, int]:
        """Return how many pieces have a vector, and how many there are."""
        done = total = 0
        for source in self.sources:
            keys = [digest(text) for _, text in pieces.read(self.ws, source)]
            stored = set(self.shards[source.path].keys)
            done, total = done + sum(key in stored for key in keys), total + len(keys)
        return done, total

    def connect(self, texts: list[str], deadline: float) -> list[Vector]:
        """Embed some texts, and empty the cache if another model now answers to the same name."""
        try:
            *found, probe = self.server.embed([*texts, _PROBE_TEXT], deadline)
        except ServerError:
            if time.monotonic() >= deadline:
                self.server.keep_loading()
            raise
        stored = vectors.probe(self.folder)
        if len(stored) != len(probe) or cosine_with(probe)(stored) < _SAME_MODEL:
            with self.ws.writing():
                vectors.reset(self.folder, probe)
            self.shards = self._open_shards()
        self._width = len(probe)
        return found

    def update(
        self,
        deadline: float = math.inf,
        most: float = math.inf,
        progress: Callable[[int, int], None] = lambda done, total: None,
    ) -> int:
        """Embed up to `most` new pieces, after `connect`. Return how many files are left."""
        backlog = self.backlog()
        if backlog:
            # Those of files that are gone count too: their text may only have moved.
            known = {shard.file: shard for shard in self.shards.values()}
            stored = (f"{self.folder}/{name}" for name in files.names(self.folder))
            shards = [known.get(file) or Shard(file) for file in stored]
            self._places = {
                key: (shard, row) for shard in shards for row, key in enumerate(shard.keys)
            }
        waiting: list[Work] = []
        for done, (source, version) in enumerate(backlog, 1):
            waiting.append((source, version, pieces.read(self.ws, source)))
            # Small files share a request.
            if done == len(backlog) or sum(len(each[2]) for each in waiting) >= BATCH:
                if not self._fill(waiting, deadline, most):
                    return len(backlog) - done + len(waiting)
                waiting = []
                progress(done, len(backlog))
        return 0

    def prune(self) -> None:
        with self.ws.writing():
            vectors.prune(self.ws, self.folder, list(self.shards.values()))

    def _open_shards(self) -> dict[str, Shard]:
        return {s.path: Shard(vectors.shard_file(self.folder, s.path)) for s in self.sources}

    def _fill(self, waiting: list[Work], deadline: float, most: float) -> bool:
        """Embed what some sources lack, and save as it goes. Return whether they are complete."""
        wanted = {digest(text): (entry, text) for _, _, each in waiting for entry, text in each}
        self._known = {key: vector for key in wanted if (vector := self._stored(key))}
        missing = [piece for key, piece in wanted.items() if key not in self._known]
        saved = time.monotonic()
        try:
            while missing and self.embedded < most and time.monotonic() < deadline:
                self._embed(missing[:BATCH], min(deadline, time.monotonic() + _REQUEST_SECONDS))
                del missing[:BATCH]
                if missing and time.monotonic() - saved > _SAVE_SECONDS:
                    self._save(waiting, complete=False)
                    saved = time.monotonic()
        finally:
            self._save(waiting, complete=not missing)
        return not missing

    def _stored(self, key: str) -> Vector:
        shard, row = self._places.get(key, (None, 0))
        # The shard may have been rewritten since the places were listed.
        return shard.vector(row) if shard and shard.keys[row : row + 1] == [key] else b""

    def _embed(self, batch: list[Piece], deadline: float, shortened: bool = False) -> None:
        texts = [text[: len(text) // 3 + 1] if shortened else text for _, text in batch]
        try:
            found = self.server.embed(
                [self.server.document_prefix + text for text in texts], deadline
            )
        except RejectedInput as error:
            if batch[1:]:  # halve the batch to find the culprit
                self._embed(batch[: len(batch) // 2], deadline)
                self._embed(batch[len(batch) // 2 :], deadline)
            elif not shortened and len(texts[0]) > 200:
                self._embed(batch, deadline, shortened=True)
            else:
                self.rejected.append(f"{batch[0][0].address}: {error}")
            return
        if len(found[0]) != self._width:
            raise ServerError("the embedding server changed its model midway; run embed again")
        self._known.update((digest(text), vector) for (_, text), vector in zip(batch, found))
        self.embedded += len(batch)

    def _save(self, waiting: list[Work], complete: bool) -> None:
        with self.ws.writing():
            for source, version, wanted in waiting:
                # If it changed meanwhile, that may have been `forget`.
                if _version(self.ws, source) == version:
                    keyed = ((entry.line, digest(text)) for entry, text in wanted)
                    rows = [
                        (line, key, self._known[key]) for line, key in keyed if key in self._known
                    ]
                    self.shards[source.path].save(version if complete else "", rows)


def cosine_with(vector: Vector) -> Callable[[Vector], float]:
    """Return the cosine with one vector as a function. Lengths and distance give it in C."""
    x = list(map(float, array("b", vector)))
    length = math.hypot(*x)

    def cosine(other: Vector) -> float:
        y = array("b", other).tolist()
        other_length = math.hypot(*y)
        twice_dot = length**2 + other_length**2 - math.dist(x, y) ** 2
        return twice_dot / (2 * length * other_length or 1)

    return cosine


def _version(ws: Workspace, source: Source) -> str:
    """Names a file's content. Size and time would miss some edits."""
    entries = markdown.read(ws, source) if source.parse else None
    data = searchable(ws, source, entries) + repr([entry.line for entry in entries or []]).encode()
    return f"{pieces.VERSION}-{len(data)}-{zlib.crc32(data):08x}"
