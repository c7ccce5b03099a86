"""Search by meaning, fused with the keyword scores."""

from __future__ import annotations

import re
import time
import zlib
from heapq import nsmallest
from itertools import chain

from ..core import redaction
from ..core.errors import Fault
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
MEANING = 0.25
WEAK_MEANING = 0.8
RANK_OFFSET = 3
_SCALE = 10
_BACKLOG = 4 * embedding.BATCH
_BITS_SET = bytes(bin(byte).count("1") for byte in range(256))

Place = tuple[str, int]


def widen(search: Search) -> None:
    """Add the hits that are near in meaning. On any fault the keyword hits stand, with a notice."""
    ws = search.ws
    ws.lock.seconds = 0.2
    with ws.trying("keywords only"):
        cache = embedding.Cache(ws, Embedder(ws, ws.embedding_url))
        deadline = time.monotonic() + SECONDS
        text = cache.server.query_prefix + redaction.mask(search.query.text)[:1000]
        query = cache.connect([text], deadline)[0]
        with ws.trying("new notes were not searched by meaning"):
            if left := cache.update(deadline, _BACKLOG):
                ws.notice(
                    f"{count(left, 'file')} not yet searchable by meaning; run mem-bridge embed"
                )
        try:
            search.settle(_fuse(search, cache, query))
        except (ValueError, OverflowError):
            raise Fault("the embedding cache is damaged; delete memory/.bridge/vectors") from None


def _fuse(search: Search, cache: embedding.Cache, query: Vector) -> list[Hit]:
    shards = {s.path: cache.shards[s.path] for s in search.sources if s.path in cache.shards}
    hits = {(hit.entry.path, hit.entry.line): hit for hit in search.scored}
    rows = _shortlist(shards, query)
    for path, line in list(hits)[: 2 * NEAREST]:
        if path in shards and line in shards[path].lines:
            rows.add((path, shards[path].lines.index(line)))
    cosines = _cosines(shards, rows, query)
    ranked = sorted(cosines, key=lambda place: -cosines[place][0])
    nearest = ranked[: max(NEAREST, 2 * search.scope.limit)]
    by_words = _shares({place: hit.score for place, hit in hits.items()}, floor=0)
    # Models differ in scale, so a cosine counts by where it lies between the best and the usual.
    usual = cosines[ranked[:SHORTLIST][-1]][0] if ranked[1:] else -1
    by_meaning = _shares({place: cosine for place, (cosine, _) in cosines.items()}, floor=usual)
    weight = MEANING
    if search.status != "found":  # weak keyword scores say little, so the two lists take turns
        by_words, by_meaning, weight = _by_rank(list(hits)), _by_rank(ranked), WEAK_MEANING
    hits |= _entries(search, {place: cosines[place][1] for place in nearest if place not in hits})
    for place, hit in hits.items():
        hit.score = _SCALE * (by_words.get(place, 0) + weight * by_meaning.get(place, 0))
        hit.by_meaning = place in nearest
    return list(hits.values())


def _shares(scores: dict[Place, float], floor: float) -> dict[Place, float]:
    span = max(scores.values(), default=0) - floor
    return {
        place: max(score - floor, 0) / span if span > 0 else 0 for place, score in scores.items()
    }


def _by_rank(places: list[Place]) -> dict[Place, float]:
    return {place: RANK_OFFSET / (RANK_OFFSET + rank) for rank, place in enumerate(places)}


def _entries(search: Search, keys: dict[Place, str]) -> dict[Place, Hit]:
    """Read the entries at some places. A key proves that the vector is of the text there now."""
    paths = {path for path, _ in keys}
    return {
        place: Hit(entry, 0, {})
        for source in search.sources
        if source.path in paths
        for entry in markdown.read(search.ws, source)
        if (place := (entry.path, entry.line)) in keys
        if keys[place] in map(digest, embedding.pieces(entry))
    }


def _shortlist(shards: dict[str, Shard], query: Vector) -> set[Place]:
    """Pick the rows whose signs differ least from the query's. Exact cosine for all is too slow."""
    wanted = vectors.signs(query)
    width = len(wanted)
    distances = {}
    for path, shard in shards.items():
        signs = shard.signs()
        differing = int.from_bytes(signs, "big") ^ int.from_bytes(wanted * len(shard.keys), "big")
        counts = differing.to_bytes(width * len(shard.keys), "big").translate(_BITS_SET)
        # The low half of an Adler checksum is the sum of the bytes, taken at C speed.
        checksums = map(zlib.adler32, re.findall(b"(?s).{%d}" % width, counts))
        distances[path] = [checksum & 0xFFFF for checksum in checksums]
    worst = max(nsmallest(SHORTLIST, chain.from_iterable(distances.values())), default=0)
    near = (
        (distance, path, row)
        for path, each in distances.items()
        if min(each, default=worst) <= worst
        for row, distance in enumerate(each)
        if distance <= worst
    )
    return {(path, row) for _, path, row in nsmallest(SHORTLIST, near)}


def _cosines(
    shards: dict[str, Shard], rows: set[Place], query: Vector
) -> dict[Place, tuple[float, str]]:
    """Return, for each entry's path and line, the cosine and key of its nearest piece."""
    found: dict[Place, tuple[float, str]] = {}
    cosine = embedding.cosine_with(query)
    for path, row in rows:
        shard = shards[path]
        piece = cosine(shard.vector(row)), shard.keys[row]
        place = path, shard.lines[row]
        found[place] = max(piece, found.get(place, piece))
    return found
