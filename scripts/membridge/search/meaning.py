"""Search by meaning: keep the entries' vectors in step with the files, and fuse their scores."""

from __future__ import annotations

import math
import re
import time
import zlib
from array import array
from binascii import a2b_base64
from collections.abc import Callable
from heapq import nsmallest

from ..core import NamedTuple, files, jsonfile, masking
from ..core.entry import Entry, Source
from ..core.errors import Fault, ServerError
from ..core.text import count, digest, one_line, sentences, tidy
from ..core.workspace import Workspace
from ..formats import markdown, passages
from ..memory import catalog
from . import rank, vectors
from .rank import TURN, Hit, is_content
from .scan import Scan
from .vectors import Embedder, RejectedInput, Shard, Vector

# Raise this when the texts change, so that files which did not change are looked at again.
VERSION = 3
_BYTES = 1000
_QUESTION_CHARS = 300

BATCH = 32
_PROBE = "probe.json"
_PROBE_TEXT = "A fixed sentence, by which one model is told from another."
_SAME_MODEL = 0.98
_SAVE_SECONDS = 2.0
_REQUEST_SECONDS = 120.0

SECONDS = 2.0
SHORTLIST = 200
NEAREST = 30
# The nearest entry is worth this many unique words, so it beats one chance word but not several.
RARE_WORDS = 2.0
BELOW_ANSWER = 0.85
_BACKLOG = 4 * BATCH
_BITS_SET = bytes(bin(byte).count("1") for byte in range(256))

Piece = tuple[Entry, str]
# A source, the version of its content, and the pieces of its entries.
Work = tuple[Source, str, list[Piece]]
Address = tuple[str, int]


class Nearness(NamedTuple):
    rank: float  # the nearest entry is 1
    absolute: float  # the same meaning would be 1


class Cache:
    """One model's vectors for a workspace. `rejected` names what the server would not embed."""

    def __init__(self, ws: Workspace) -> None:
        self.ws, self.server = ws, Embedder(ws)
        self.folder = ws.cache(f"{vectors.FOLDER}/{digest(self.server.identity)}")
        private = not self.server.may_have_turns
        self.sources = [s for s in catalog.sources(ws) if not (private and s.layer.conversation)]
        self.shards = self._open_shards()
        self.embedded = self._width = 0
        self.rejected: list[str] = []
        self._known: dict[str, Vector] = {}
        self._rows: dict[str, tuple[Shard, int]] = {}

    def backlog(self) -> list[tuple[Source, str]]:
        """List the sources that have changed, each with the version of its content."""
        versions = ((source, _version(self.ws, source)) for source in self.sources)
        return [(s, version) for s, version in versions if self.shards[s.path].version != version]

    def coverage(self) -> tuple[int, int]:
        """Return how many pieces have a vector, and how many there are."""
        done = total = 0
        for source in self.sources:
            keys = [digest(text) for _, text in _pieces(self.ws, source)]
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
        text = jsonfile.load_cache(f"{self.folder}/{_PROBE}").get("vector")
        stored = a2b_base64(text) if isinstance(text, str) and not len(text) % 4 else b""
        if len(stored) != len(probe) or _cosine_with(probe)(stored) < _SAME_MODEL:
            with self.ws.writing():
                for name in files.names(self.folder):
                    files.remove(f"{self.folder}/{name}")
                jsonfile.save_cache(f"{self.folder}/{_PROBE}", {"vector": vectors.base64(probe)})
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
        known = {shard.file: shard for shard in self.shards.values()}
        # Those of files that are gone count too: their text may only have moved.
        for file in (f"{self.folder}/{name}" for name in files.names(self.folder) if backlog):
            shard = known.get(file) or Shard(file)
            self._rows.update((key, (shard, row)) for row, key in enumerate(shard.keys))
        waiting: list[Work] = []
        for done, (source, version) in enumerate(backlog, 1):
            waiting.append((source, version, _pieces(self.ws, source)))
            # Small files share a request.
            if done == len(backlog) or sum(len(each[2]) for each in waiting) >= BATCH:
                if not self._fill(waiting, deadline, most):
                    return len(backlog) - done + len(waiting)
                waiting = []
                progress(done, len(backlog))
        return 0

    def prune(self) -> None:
        """Delete what other models made, and what belongs to files that are gone."""
        wanted = {shard.file for shard in self.shards.values()} | {f"{self.folder}/{_PROBE}"}
        with self.ws.writing():
            for path in files.walk(self.ws.cache(vectors.FOLDER), lambda _: False, self.ws.skip):
                if path not in wanted:
                    files.remove(path)

    def _open_shards(self) -> dict[str, Shard]:
        return {s.path: Shard(vectors.shard_file(self.folder, s.path)) for s in self.sources}

    def _fill(self, waiting: list[Work], deadline: float, most: float) -> bool:
        """Embed what some sources lack, and save as it goes. Return whether they are complete."""
        wanted = {digest(text): (entry, text) for _, _, each in waiting for entry, text in each}
        self._known = {}
        for key in wanted.keys() & self._rows.keys():
            shard, row = self._rows[key]
            if shard.keys[row : row + 1] == [key]:  # it may have been rewritten since it was listed
                self._known[key] = shard.vector(row)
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

    def _embed(self, batch: list[Piece], deadline: float, shortened: bool = False) -> None:
        texts = [text[: len(text) // 3 + 1] if shortened else text for _, text in batch]
        prefix = self.server.document_prefix
        try:
            found = self.server.embed([prefix + text for text in texts], deadline)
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
                    rows = [(n, key, self._known[key]) for n, key in keyed if key in self._known]
                    self.shards[source.path].save(version if complete else "", rows)


def rescored(scan: Scan, hits: list[Hit], shown: list[Hit]) -> list[Hit]:
    """Add nearness in meaning to the scores. On any fault the keywords stand, with a notice."""
    # Meaning alone never outranks an answer that the words found.
    answers = [hit.score for hit in shown if hit.confidence >= rank.FOUND]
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
        cache = Cache(ws)
        asked = cache.server.query_prefix + masking.mask(text)[:1000]
        query = cache.connect([asked], deadline)[0]
        with ws.trying("new notes were not searched by meaning"):
            if left := cache.update(deadline, _BACKLOG):
                behind = count(left, "file")
                ws.notice(f"{behind} not yet searchable by meaning; run mem-bridge embed")
        shards = {s.path: cache.shards[s.path] for s in sources if s.path in cache.shards}
        try:
            cosines = _cosines(shards, query)
        except (ValueError, OverflowError):
            raise Fault("the embedding cache is damaged; delete memory/.bridge/vectors") from None
        nearness = _nearness({address: cosine for address, (cosine, _) in cosines.items()})
        best = set(list(nearness)[:NEAREST])
        new = best - {(hit.entry.path, hit.entry.line) for hit in hits}
        found = []
        for hit in hits + _entries(scan, {address: cosines[address][1] for address in new}):
            address = hit.entry.path, hit.entry.line
            near = nearness.get(address, Nearness(0, 0))
            found.append((hit._replace(by_meaning=address in best), near))
        return found
    return []


def _pieces(ws: Workspace, source: Source, lines: set[int] | None = None) -> list[Piece]:
    """Return a source's pieces, or those at some lines: masked, and well under 512 tokens each."""
    entries = markdown.read(ws, source)
    entries = [each for each in entries if not (markdown.START in each.marks or each.is_forgotten)]
    return [
        (entry, piece)
        for before, entry in zip(entries[:1] + entries, entries)
        if lines is None or entry.line in lines
        for piece in _cut(_embedded_text(before, entry))
    ]


def _embedded_text(before: Entry, entry: Entry) -> str:
    """Put an entry's heading before it, and its question: "Yes, on Friday" means nothing alone."""
    heading = entry.headings[-1] if entry.headings else ""
    text = entry.shown if heading.lower() in entry.text.lower() else f"{heading}: {entry.shown}"
    is_reply = before.speaker and entry.speaker not in ("", before.speaker)
    said = _safe(before.text) if is_reply and before.headings == entry.headings else ""
    asked = " ".join(it for it in sentences(said.partition(": ")[2]) if it.endswith(("?", "？")))
    text = _safe(f"{text} ({entry.also})" if entry.also else text)
    return f"{asked[-_QUESTION_CHARS:]} {text}".strip()


def _safe(text: str) -> str:
    return one_line(masking.mask(tidy(text)))


def _cut(text: str) -> list[str]:
    size = max(_BYTES * len(text) // max(len(text.encode()), 1), 1)
    found, start = [], 0
    while start < len(text):
        end = start + size
        if end < len(text):
            end = text.rfind(" ", start + size // 2, end) + 1 or end
        found.append(text[start:end].strip())
        start = end
    return [piece for piece in found if piece]


def _version(ws: Workspace, source: Source) -> str:
    """Names a file's content. Size and time would miss some edits."""
    entries = markdown.read(ws, source) if source.parse else []
    data = passages.flattened(entries) if source.parse else passages.searchable(ws, source)
    data += repr([entry.line for entry in entries]).encode()
    return f"{VERSION}-{len(data)}-{zlib.crc32(data):08x}"


def _cosine_with(vector: Vector) -> Callable[[Vector], float]:
    """Return the cosine with one vector as a function. Lengths and distance give it in C."""
    x = list(map(float, array("b", vector)))
    length = math.hypot(*x)

    def cosine(other: Vector) -> float:
        y = array("b", other).tolist()
        other_length = math.hypot(*y)
        twice_dot = length**2 + other_length**2 - math.dist(x, y) ** 2
        return twice_dot / (2 * length * other_length or 1)

    return cosine


def _topic(scan: Scan, hits: list[Hit]) -> str:
    """Drop speakers' names, which would draw the query to all that they say. Keywords see them."""
    text, speakers = scan.query.text, {hit.entry.speaker for hit in hits} - {""}
    if not speakers or all(term.label in speakers for term in scan.query.terms if term.need):
        return text
    names = "|".join(map(re.escape, sorted(speakers, reverse=True)))
    return re.sub(rf"\b(?:{names})(?:['’]s)?\b ?", "", text).strip() or text


def _nearness(cosines: dict[Address, float]) -> dict[Address, Nearness]:
    """Rank the addresses, best first. Models differ in scale, so the usual cosine counts as 0."""
    ranked = sorted(cosines, key=lambda address: (-cosines[address], address))
    # The shortlist's second half is there largely by chance.
    usual = cosines[ranked[: SHORTLIST // 2][-1]] if ranked[1:] else -1
    best = max(cosines.values(), default=0)
    above = {address: max(cosines[address] - usual, 0) for address in ranked}
    return {
        p: Nearness(gap / (best - usual or 1), gap / (1 - usual or 1)) for p, gap in above.items()
    }


def _entries(scan: Scan, keys: dict[Address, str]) -> list[Hit]:
    """Read the entries at some addresses. A key proves that the vector is of the text there now."""
    lines: dict[str, set[int]] = {}
    for path, line in keys:
        lines.setdefault(path, set()).add(line)
    found = []
    for source in (each for each in scan.sources if each.path in lines):
        for entry, text in _pieces(scan.ws, source, lines[source.path]):
            is_current = keys[entry.path, entry.line] == digest(text)
            if is_current and scan.allows(entry) and is_content(entry):
                found.append(Hit(entry, 0, {}, {}))
    return found


def _cosines(shards: dict[str, Shard], query: Vector) -> dict[Address, tuple[float, str]]:
    """Return, for the entries that may be near a vector, the cosine and key of the nearest piece.

    The exact cosine for all is too slow, so only rows whose signs differ least get one.
    """
    wanted = vectors.signs(query)
    rows: list[tuple[int, str, int]] = []
    for path, shard in shards.items():
        same = wanted * len(shard.keys)
        differing = int.from_bytes(a2b_base64(shard.signs), "big") ^ int.from_bytes(same, "big")
        counts = differing.to_bytes(len(same), "big").translate(_BITS_SET)
        # The low half of an Adler checksum is the sum of the bytes, taken at C speed.
        checksums = map(zlib.adler32, re.findall(b"(?s).{%d}" % len(wanted), counts))
        rows += [(checksum & 0xFFFF, path, row) for row, checksum in enumerate(checksums)]
    found: dict[Address, tuple[float, str]] = {}
    cosine = _cosine_with(query)
    for _, path, row in nsmallest(SHORTLIST, rows):
        shard = shards[path]
        piece = cosine(shard.vector(row)), shard.keys[row]
        address = path, shard.lines[row]
        found[address] = max(piece, found.get(address, piece))
    return found
