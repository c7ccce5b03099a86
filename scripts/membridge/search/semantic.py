"""Search by meaning, fused with the keyword scores."""

from __future__ import annotations

import time
import zlib
from heapq import nsmallest

from ..core import redaction
from ..core.errors import Fault, ServerError, describe
from ..core.text import count, digest
from ..layers import markdown, vectors
from ..layers.vectors import Shard, Vector
from . import embedding
from .embedder import Embedder
from .finder import Search
from .hit import Hit

SECONDS = 2.0
SHORTLIST = 200
NEAREST = 30
MEANING = 0.5
WEAK_KEYWORDS = 0.3
_BACKLOG = 4 * embedding.BATCH
_BITS_SET = bytes(bin(byte).count("1") for byte in range(256))

Place = tuple[str, int]


def widen(search: Search) -> None:
    """Add the hits that are near in meaning. On any fault the keyword hits stand, with a notice."""
    ws = search.ws
    ws.lock.seconds = 0.2
    try:
        cache = embedding.Cache(ws, Embedder(ws, ws.embedding_url))
        deadline = time.monotonic() + SECONDS
        text = cache.server.query_prefix + redaction.mask(search.query.text)[:1000]
        query = cache.connect([text], deadline)[0]
        _catch_up(cache, deadline)
        search.settle(_fuse(search, cache, query))
    except (Fault, OSError, ValueError) as error:
        ws.notice(f"keywords only: {describe(error)}")


def _catch_up(cache: embedding.Cache, deadline: float) -> None:
    try:
        if left := cache.update(deadline, _BACKLOG):
            cache.ws.notice(
                f"{count(left, 'file')} not yet searchable by meaning; run mem-bridge embed"
            )
    except (Fault, OSError) as error:
        if isinstance(error, ServerError) and not any(s.keys for s in cache.shards.values()):
            raise
        cache.ws.notice(f"new notes were not searched by meaning: {describe(error)}")


def _fuse(search: Search, cache: embedding.Cache, query: Vector) -> list[Hit]:
    sources = {source.path: source for source in search.sources if source.path in cache.shards}
    shards = {path: cache.shards[path] for path in sources}
    by_words = {
        (h.entry.path, h.entry.line): h for h in sorted(search.scored, key=lambda h: -h.score)
    }
    rows = _shortlist(shards, query)
    for path, line in list(by_words)[: SHORTLIST // 2]:
        if path in shards and line in shards[path].lines:
            rows.add((path, shards[path].lines.index(line)))
    cosines = _cosines(shards, rows, query)
    if not cosines:
        return search.scored
    ranked = sorted(cosines, key=lambda place: -cosines[place][0])
    # Models differ in scale, so a cosine counts by where it lies between the best and the usual.
    best, usual = cosines[ranked[0]][0], cosines[ranked[min(SHORTLIST, len(ranked)) - 1]][0]
    meaning = {
        place: max((c - usual) / (best - usual), 0) if best > usual else 1
        for place, (c, _) in cosines.items()
    }
    top = max((hit.score for hit in search.scored), default=1)
    trust = 1 if search.status == "found" else WEAK_KEYWORDS
    fused = []
    for place, hit in by_words.items():
        hit.score = top * (trust * hit.score / top + MEANING * meaning.get(place, 0))
        fused.append(hit)
    wanted = [
        place for place in ranked[: max(NEAREST, 2 * search.scope.limit)] if meaning[place] > 0
    ]
    for path in {path for path, line in wanted if (path, line) not in by_words}:
        for entry in markdown.read(search.ws, sources[path]):
            place = path, entry.line
            # The key proves that the vector is of this text, and not of one that stood here before.
            if (
                place in wanted
                and place not in by_words
                and cosines[place][1] in map(digest, embedding.pieces(entry))
            ):
                fused.append(Hit(entry, top * MEANING * meaning[place], {}))
    for hit in fused:
        hit.by_meaning = (hit.entry.path, hit.entry.line) in wanted
    return fused


def _shortlist(shards: dict[str, Shard], query: Vector) -> set[Place]:
    """Pick the rows whose signs differ least from the query's. Exact cosine for all is too slow."""
    wanted = vectors.signs(query)
    width = len(wanted)
    nearest = []
    for path, shard in shards.items():
        signs = shard.signs()
        differing = int.from_bytes(signs, "big") ^ int.from_bytes(wanted * len(shard.keys), "big")
        counts = differing.to_bytes(width * len(shard.keys), "big").translate(_BITS_SET)
        # The low half of an Adler checksum is the sum of the bytes, taken at C speed.
        sums = [zlib.adler32(counts[i : i + width]) & 0xFFFF for i in range(0, len(counts), width)]
        nearest += [(distance, path, row) for row, distance in enumerate(sums)]
    return {(path, row) for _, path, row in nsmallest(SHORTLIST, nearest)}


def _cosines(
    shards: dict[str, Shard], rows: set[Place], query: Vector
) -> dict[Place, tuple[float, str]]:
    """Return, for each entry's path and line, the cosine and key of its nearest piece."""
    found: dict[Place, tuple[float, str]] = {}
    for path, row in rows:
        shard = shards[path]
        piece = embedding.cosine(query, shard.vectors([row])[0]), shard.keys[row]
        place = path, shard.lines[row]
        found[place] = max(piece, found.get(place, piece))
    return found
