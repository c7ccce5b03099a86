"""Search by meaning, fused with the keyword scores."""

from __future__ import annotations

import math
import re
import time
import zlib
from heapq import nsmallest
from itertools import chain

from ...core import redaction
from ...core.errors import Fault
from ...core.text import count, digest
from ...state import vectors
from ...state.vectors import Shard, Vector
from .. import confidence, rank
from ..finder import Search
from ..hit import Hit
from . import pieces
from .cache import BATCH, Cache, cosine_with
from .server import Embedder

SECONDS = 2.0
SHORTLIST = 200
NEAREST = 30
RARE_WORDS = 1.5
_BACKLOG = 4 * BATCH
_BITS_SET = bytes(bin(byte).count("1") for byte in range(256))

Place = tuple[str, int]


def widen(search: Search) -> None:
    """Add the hits that are near in meaning. On any fault the keyword hits stand, with a notice."""
    ws = search.ws
    ws.lock.seconds = 0.2
    with ws.trying("keywords only"):
        cache = Cache(ws, Embedder(ws, ws.embedding_url))
        deadline = time.monotonic() + SECONDS
        text = cache.server.query_prefix + _topic(search)[:1000]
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


def _topic(search: Search) -> str:
    """Drop speakers' names, which would draw the query to all that they say. Keywords see them."""
    text = redaction.mask(search.query.text)
    speakers = {rank.speaker(hit.entry) for hit in search.scored if hit.is_turn}
    if not speakers or all(term.label in speakers for term in search.query.terms if term.need):
        return text
    names = "|".join(map(re.escape, sorted(speakers, reverse=True)))
    return re.sub(rf"\b(?:{names})(?:['’]s)?\b ?", "", text).strip() or text


def _fuse(search: Search, cache: Cache, query: Vector) -> list[Hit]:
    shards = {s.path: cache.shards[s.path] for s in search.sources if s.path in cache.shards}
    hits = {(hit.entry.path, hit.entry.line): hit for hit in search.scored}
    cosines = _cosines(shards, _shortlist(shards, query), query)
    nearness = _nearness({place: cosine for place, (cosine, _) in cosines.items()})
    nearest = list(nearness)[: max(NEAREST, 2 * search.scope.limit)]
    hits |= _entries(search, {place: cosines[place][1] for place in nearest if place not in hits})
    weight = _weight(search, sum(len(shard.keys) for shard in shards.values()))
    for place, hit in hits.items():
        hit.score += weight * nearness.get(place, 0)
        hit.by_meaning = place in nearest
    return list(hits.values())


def _nearness(cosines: dict[Place, float]) -> dict[Place, float]:
    """Rank the places, best first. Models differ in scale, so the best is 1 and the usual 0."""
    ranked = sorted(cosines, key=lambda place: (-cosines[place], place))
    # The shortlist's second half is there largely by chance.
    usual = cosines[ranked[: SHORTLIST // 2][-1]] if ranked[1:] else -1
    span = max(cosines.values(), default=0) - usual
    return {place: max(cosines[place] - usual, 0) / (span or 1) for place in ranked}


def _weight(search: Search, entries: int) -> float:
    """Price the nearest entry in rare words, so it beats one chance word but not several.

    Meaning alone never outranks an answer that the words found.
    """
    answers = [hit.score for hit in search.hits if hit.confidence >= confidence.FOUND]
    return min(RARE_WORDS * math.log(entries + 20), rank.WORDLESS * max(answers, default=math.inf))


def _entries(search: Search, keys: dict[Place, str]) -> dict[Place, Hit]:
    """Read the entries at some places. A key proves that the vector is of the text there now."""
    lines: dict[str, set[int]] = {}
    for path, line in keys:
        lines.setdefault(path, set()).add(line)
    return {
        place: Hit(entry, 0, {})
        for source in search.sources
        if source.path in lines
        for entry, text in pieces.read(search.ws, source, lines[source.path])
        if keys[(place := (entry.path, entry.line))] == digest(text)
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
    cosine = cosine_with(query)
    for path, row in rows:
        shard = shards[path]
        piece = cosine(shard.vector(row)), shard.keys[row]
        place = path, shard.lines[row]
        found[place] = max(piece, found.get(place, piece))
    return found
