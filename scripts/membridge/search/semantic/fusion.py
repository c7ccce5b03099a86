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
from ...core.typed import NamedTuple
from ...state import vectors
from ...state.vectors import Shard, Vector
from .. import status
from ..rank import TURN, is_content
from ..results import Hit
from ..scan import Scan
from . import pieces
from .cache import BATCH, Cache, cosine_with
from .server import Embedder

SECONDS = 2.0
SHORTLIST = 200
NEAREST = 30
# The nearest entry is worth this many unique words, so it beats one chance word but not several.
RARE_WORDS = 2.0
BELOW_ANSWER = 0.85
_BACKLOG = 4 * BATCH
_BITS_SET = bytes(bin(byte).count("1") for byte in range(256))

Place = tuple[str, int]


class Nearness(NamedTuple):
    rank: float  # the nearest entry is 1
    absolute: float  # the same meaning would be 1


def rescored(scan: Scan, hits: list[Hit], shown: list[Hit]) -> list[Hit]:
    """Add nearness in meaning to the scores. On any fault the keywords stand, with a notice."""
    # Meaning alone never outranks an answer that the words found.
    answers = [hit.score for hit in shown if hit.confidence >= status.FOUND]
    most = BELOW_ANSWER * max(answers, default=math.inf)
    found = []
    for hit, near in nearest(scan, _topic(scan, hits), hits, SECONDS):
        # A turn's words count for less than a note's, so its meaning does too.
        worth = RARE_WORDS * (TURN if hit.entry.layer.conversation else 1)
        found.append(hit._replace(score=hit.score + min(worth, most) * near.rank))
    return sorted(found, key=lambda hit: -hit.score) or hits


def nearest(scan: Scan, text: str, hits: list[Hit], seconds: float) -> list[tuple[Hit, Nearness]]:
    """Return some hits and the entries nearest to a text, each with its nearness."""
    ws, sources = scan.ws, scan.sources
    ws.lock.seconds = 0.2
    with ws.trying("keywords only"):
        deadline = time.monotonic() + seconds
        cache = Cache(ws, Embedder(ws, ws.embedding_url))
        asked = cache.server.query_prefix + redaction.mask(text)[:1000]
        query = cache.connect([asked], deadline)[0]
        with ws.trying("new notes were not searched by meaning"):
            if left := cache.update(deadline, _BACKLOG):
                ws.notice(
                    f"{count(left, 'file')} not yet searchable by meaning; run mem-bridge embed"
                )
        shards = {s.path: cache.shards[s.path] for s in sources if s.path in cache.shards}
        try:
            cosines = _cosines(shards, _shortlist(shards, query), query)
        except (ValueError, OverflowError):
            raise Fault("the embedding cache is damaged; delete memory/.bridge/vectors") from None
        nearness = _nearness({place: cosine for place, (cosine, _) in cosines.items()})
        best = set(list(nearness)[:NEAREST])
        new = best - {(hit.entry.path, hit.entry.line) for hit in hits}
        found = []
        for hit in hits + _entries(scan, {place: cosines[place][1] for place in new}):
            place = hit.entry.path, hit.entry.line
            near = nearness.get(place, Nearness(0, 0))
            found.append((hit._replace(by_meaning=place in best), near))
        return found
    return []


def _topic(scan: Scan, hits: list[Hit]) -> str:
    """Drop speakers' names, which would draw the query to all that they say. Keywords see them."""
    text, speakers = scan.query.text, {hit.entry.speaker for hit in hits} - {""}
    if not speakers or all(term.label in speakers for term in scan.query.terms if term.need):
        return text
    names = "|".join(map(re.escape, sorted(speakers, reverse=True)))
    return re.sub(rf"\b(?:{names})(?:['’]s)?\b ?", "", text).strip() or text


def _nearness(cosines: dict[Place, float]) -> dict[Place, Nearness]:
    """Rank the places, best first. Models differ in scale, so the usual cosine counts as 0."""
    ranked = sorted(cosines, key=lambda place: (-cosines[place], place))
    # The shortlist's second half is there largely by chance.
    usual = cosines[ranked[: SHORTLIST // 2][-1]] if ranked[1:] else -1
    best = max(cosines.values(), default=0)
    above = {place: max(cosines[place] - usual, 0) for place in ranked}
    return {
        p: Nearness(gap / (best - usual or 1), gap / (1 - usual or 1)) for p, gap in above.items()
    }


def _entries(scan: Scan, keys: dict[Place, str]) -> list[Hit]:
    """Read the entries at some places. A key proves that the vector is of the text there now."""
    lines: dict[str, set[int]] = {}
    for path, line in keys:
        lines.setdefault(path, set()).add(line)
    found = []
    for source in (each for each in scan.sources if each.path in lines):
        for entry, text in pieces.read(scan.ws, source, lines[source.path]):
            is_current = keys[entry.path, entry.line] == digest(text)
            if is_current and scan.allows(entry) and is_content(entry):
                found.append(Hit(entry, 0, {}, {}))
    return found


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
