"""The earlier conversations that a message calls for, each by the turn that is most like it.

Evidence is counted in unique words: a word that only one turn has counts 1.
"""

from __future__ import annotations

import re
import time
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from math import log

from ..core import NamedTuple, files, walls
from ..core.entry import Entry, Source
from ..core.text import count
from ..core.walls import Caller
from ..core.workspace import Workspace
from ..formats import markdown
from ..memory import turns
from ..memory.turns import gather, is_own, is_reply, may_be_here, seconds, words_of
from .query import Query
from .rank import Hit
from .scan import saturated

# The evidence that one turn must have, for a message of few words. More words share more by chance.
LEAST, FEW_WORDS, WORDY = 1.2, 4, 0.25
# What a word counts for if this context has it.
KNOWN = 0.5
# With no such turn of its own, a conversation must have this much of the best one's score.
RIVAL = 0.6
# How many conversations are weighed, and how many turns of each are parsed for that.
_CANDIDATES, _TURNS = 10, 8
# A few turns cannot show which words are rare, so there are always this many more.
_UNSEEN = 20
# So many bytes of the newest turns are read for every term. An older file is read only if it has
# one of the rarest few.
_RECENT_BYTES, _RAREST, _RARE = 2 * 1024 * 1024, 2, 8
_TURN = rb"\n(?=- \*\*\d\d:\d\d\*\* \xe2\x80\x94 )"
_STAMP_BYTES = len("- **12:00** — ".encode())


class Context(NamedTuple):
    """What the model has before it: a session's turns since some time, and what was injected."""

    session: str = ""
    since_ms: int = 0
    injected: str = ""

    def has(self, turn: Entry) -> bool:
        is_own = bool(self.session) and turn.session == self.session
        return is_own and seconds(turn) >= self.since_ms / 1000


class _Skimmed(NamedTuple):
    """A turn that is not parsed yet, and the terms of which it has at least a part."""

    source: Source
    data: bytes
    terms: set[int]


class _Scale:
    """BM25 among turns, or among conversations."""

    def __init__(self, query: Query, known: set[int], units: list[tuple[Collection[int], int]]):
        holding = Counter(t for terms, _ in units for t in terms)
        total = len(units) + _UNSEEN
        self._usual = sum(size for _, size in units) / len(units)
        self._weights = [
            log(total / (holding[t] or 1), total) * term.boost * (KNOWN if t in known else 1)
            for t, term in enumerate(query.terms)
        ]

    def shares(self, counts: Mapping[int, float], size: int) -> dict[int, float]:
        length = max(size / self._usual, 1)
        return {t: self._weights[t] * saturated(n, length) for t, n in counts.items()}

    def score(self, counts: Mapping[int, float], size: int) -> float:
        return sum(self.shares(counts, size).values())


def find(
    ws: Workspace, caller: Caller, query: Query, text: str, context: Context, deadline: float
) -> list[Hit]:
    """Return conversations, best first, if one has a turn with enough evidence: a score of 1.

    A hit's `around` is its conversation, with no more of each turn's text than its first words.
    """
    skimmed, known = _survey(ws, caller, query, context, deadline)
    if not skimmed:
        return []
    talks = gather(skimmed)
    totals = [
        (Counter(t for each in turns for t in each.terms), sum(len(each.data) for each in turns))
        for turns in ([skimmed[turn] for turn in talk] for talk in talks)
    ]
    of_turns = _Scale(query, known, [(each.terms, len(each.data)) for each in skimmed.values()])
    of_talks = _Scale(query, known, list(totals))
    promise = {
        turn: of_turns.score(dict.fromkeys(each.terms, 1), len(each.data))
        for turn, each in skimmed.items()
        if len(each.terms) > 1
    }
    candidates = [
        (of_talks.score(*total), sorted(turns, key=promise.__getitem__, reverse=True), talk)
        for talk, total in zip(talks, totals)
        if (turns := [turn for turn in talk if turn in promise])
    ]
    candidates.sort(key=lambda each: each[0] + promise[each[1][0]], reverse=True)

    bar = LEAST * max(len(query.terms) / FEW_WORDS, 1) ** WORDY
    ranked = []
    for whole, turns, talk in candidates[:_CANDIDATES]:
        hits = []
        for turn in turns[:_TURNS]:
            source, data, _ = skimmed[turn]
            parsed = markdown.parse_lines(source, files.from_utf8(data).split("\n"), turn.line)[0]
            shares = of_turns.shares(query.counts(words_of(parsed)), len(data))
            is_echo = turn is talk[-1] and _only_asks(parsed, text)
            if len(shares) > 1 and not is_echo and walls.allows(caller, parsed, walls.RECALL):
                hits.append(Hit(parsed, sum(shares.values()) / bar, shares, {}, talk))
        if hit := max(hits, key=lambda each: each.score, default=None):
            ranked.append((whole / bar + hit.score, hit))
    if not any(hit.score >= 1 for _, hit in ranked):
        return []
    ranked.sort(key=lambda each: each[0], reverse=True)
    return [hit for score, hit in ranked if hit.score >= 1 or score >= RIVAL * ranked[0][0]]


def _survey(
    ws: Workspace, caller: Caller, query: Query, context: Context, deadline: float
) -> tuple[dict[Entry, _Skimmed], set[int]]:
    """Look through the files as bytes, newest first. Also return the terms that the context has."""
    skimmed: dict[Entry, _Skimmed] = {}
    known: set[int] = set()
    holding: Counter[int] = Counter()
    size = 0
    needles = [(t, needle) for t, term in enumerate(query.terms) for needle in term.needles]
    sources = turns.sources(ws)
    for i, source in enumerate(sources):
        if time.monotonic() > deadline:
            days = count(len({each.date for each in sources[i:]}), "day")
            unread = f"{days} of conversations up to {source.date}"
            ws.notice(f"recall ran out of time with {unread} unread; raise recall_seconds")
            break
        wanted = _rarest(query, holding) if size > _RECENT_BYTES else [b""]
        data = ws.read_utf8(source.file) if wanted else b""
        if not any(word in data for word in wanted):
            continue
        for turn, part in _skim(caller, source, data):
            low = query.alphabet.lower(query.alphabet.plain(part.partition(b"\n  <!-- ")[0]))
            terms = {t for t, needle in needles if low.find(needle) >= 0}
            if context.has(turn):
                known |= terms
            else:
                skimmed[turn] = _Skimmed(source, part, terms)
                holding.update(terms)
                size += len(part)
    return skimmed, known


def _skim(caller: Caller, source: Source, data: bytes) -> Iterator[tuple[Entry, bytes]]:
    """Yield the person's own turns of a file that may be recalled here, far faster than parsing."""
    if not may_be_here(caller, data, walls.RECALL):
        return
    title, *parts = re.split(_TURN, b"\n" + data)
    line = title.count(b"\n") + 1
    for part in parts:
        marks = part.partition(b"\n  <!-- ")[2].partition(b" -->")[0].decode(errors="replace")
        start = part[_STAMP_BYTES:80].partition(b"\n")[0].decode(errors="ignore")
        at = part[4:9].decode()
        turn = Entry(source, line, line, start, source.date, at, (), tuple(marks.split()))
        line += part.count(b"\n") + 1
        if is_own(turn) and walls.opens(caller, turn.place, walls.RECALL):
            yield turn, part


def _rarest(query: Query, holding: Counter[int]) -> list[bytes]:
    """Return the rarest terms as they were typed, without a capital or an ending."""
    rare = sorted((holding[t], -len(term.label), term.label) for t, term in enumerate(query.terms))
    labels = [label for n, _, label in rare[:_RAREST] if n < _RARE]
    return [(label[1:-1] if label[5:] else label).encode("utf-8", "replace") for label in labels]


def _only_asks(turn: Entry, message: str) -> bool:
    """With no reply, a question tells nothing, and nor does the very message that is answered."""
    asked = words_of(turn)
    return not is_reply(turn) and (asked == message or asked.endswith(("?", "？")) or "\n" in asked)
