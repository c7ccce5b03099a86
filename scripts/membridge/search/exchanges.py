"""The earlier exchanges that a message calls for: a request, with how the agent closed it.

Evidence is counted in unique words: a word that only one exchange has counts 1.
"""

from __future__ import annotations

import re
import time
from math import log, sqrt

from ..core import encoding, walls
from ..core.entry import Entry
from ..core.source import Source
from ..core.text import count
from ..core.typed import NamedTuple
from ..core.walls import Caller
from ..core.workspace import Workspace
from ..formats import markdown
from ..layers import exchanges, transcripts
from ..layers.exchanges import Exchange, said
from .query import Query
from .results import Hit
from .scan import K1, B

# The evidence that is enough, for a message of few words. More words share more by chance.
LEAST, FEW_WORDS, WORDY = 1.5, 4, 0.25
# What two words add by standing together, and what a word counts for if this context has it.
PAIR, KNOWN = 0.5, 0.5
# A second exchange must be nearly as good as the first.
RIVAL = 0.8
# How many exchanges are parsed and weighed.
_CANDIDATES = 20
# So many bytes of the newest turns are read for every term. An older file is read only if it has
# one of the rarest few.
_RECENT_BYTES, _RAREST, _RARE = 2 * 1024 * 1024, 2, 8
# Where a request starts. One as short as "go ahead" belongs to the exchange before it.
_REQUEST = rb"\n(?=- \*\*\d\d:\d\d\*\* \xe2\x80\x94 User: (?:[^\n]{24}|[^\n]*\n(?!  <!--)))"
_MARKS = b"\n  <!-- "


class Context(NamedTuple):
    """What the model has before it: a session's turns since some time, and what was injected."""

    session: str = ""
    since_ms: int = 0
    injected: str = ""

    def has(self, turn: Entry) -> bool:
        ms = "".join(turn.marked("turn")).rpartition("@")[2]
        is_own = bool(self.session) and turn.session == self.session
        return is_own and ms.isdigit() and int(ms) >= self.since_ms


class _Stretch(NamedTuple):
    """A request and all that follows it, as one of a file's `parts`, with the terms that it has."""

    source: Source
    parts: list[bytes]
    number: int
    terms: list[int]


class _Survey:
    """How common each term is, which of them the context has, and where they are."""

    def __init__(self, query: Query) -> None:
        self.query = query
        self.holding = [0] * len(query.terms)
        self.exchanges = self.size = 0
        self.known: set[int] = set()
        self.stretches: list[_Stretch] = []

    def weights(self) -> list[float]:
        total = self.exchanges + _CANDIDATES  # a few cannot show which words are rare
        return [
            log(total / max(holding, 1))
            / log(total)
            * term.boost
            * (KNOWN if t in self.known else 1)
            for t, (term, holding) in enumerate(zip(self.query.terms, self.holding))
        ]

    def rarest(self) -> list[bytes]:
        """Return the rarest terms as they were typed, without a capital or an ending."""
        rare = [
            (n, -len(term.label), term.label) for n, term in zip(self.holding, self.query.terms)
        ]
        labels = [label for n, _, label in sorted(rare)[:_RAREST] if n < _RARE]
        return [
            (label[1:-1] if label[5:] else label).encode("utf-8", "replace") for label in labels
        ]


def find(
    ws: Workspace, caller: Caller, query: Query, text: str, context: Context, deadline: float
) -> list[Hit]:
    """Return the exchanges with enough evidence, best first. A score of 1 is just enough.

    A hit's entry is the request, and `around` has the turns that answer it.
    """
    survey = _survey(ws, caller, query, context, deadline)
    weights = survey.weights()
    usual = survey.size / max(survey.exchanges, 1)

    def promise(stretch: _Stretch) -> float:
        length = len(stretch.parts[stretch.number]) / usual
        return sum([weights[t] for t in stretch.terms]) / sqrt(1 + K1 * (1 - B + B * length))

    candidates = [
        exchange
        for stretch in sorted(survey.stretches, key=promise, reverse=True)[:_CANDIDATES]
        for exchange in _parsed(caller, stretch)
        if not context.has(exchange.request) and _tells_something(exchange, text)
    ]
    _, pairs = _matches(query, text)
    bar = LEAST * max(len(query.terms) / FEW_WORDS, 1) ** WORDY
    hits = []
    for exchange in candidates:
        replies = [*exchange.answers, *filter(None, [exchange.reply])]
        words = "\n".join(said(turn) for turn in (exchange.request, *replies))
        counts, shared = _matches(query, words)
        norm = K1 * (1 - B + B * max(len(words) / usual, 1))
        shares = {t: weights[t] * n * (K1 + 1) / (n + norm) for t, n in counts.items()}
        score = (
            sum(shares.values())
            + PAIR * sum(weights[a] + weights[b] for a, b in shared & pairs) / 2
        )
        if len(shares) > 1 and score >= bar:
            hits.append(Hit(exchange.request, score / bar, shares, {}, replies))
    hits.sort(key=lambda hit: (hit.score, hit.entry.order), reverse=True)
    return [hit for hit in hits if hit.score >= RIVAL * hits[0].score]


def _survey(
    ws: Workspace, caller: Caller, query: Query, context: Context, deadline: float
) -> _Survey:
    """Look through the files as bytes, newest first. A part of a word will do here."""
    survey = _Survey(query)
    needles = [(t, needle) for t, term in enumerate(query.terms) for needle in term.needles]
    sources = transcripts.sources(ws)
    for i, source in enumerate(sources):
        if time.monotonic() > deadline:
            unread = f"{count(len(sources) - i, 'day')} of conversations up to {source.date}"
            ws.notice(f"recall ran out of time with {unread} unread; raise recall_seconds")
            break
        rarest = survey.rarest() if survey.size > _RECENT_BYTES else [b""]
        data = ws.read_utf8(source.file) if rarest else b""
        if not any(word in data for word in rarest) or not exchanges.may_be_here(caller, data):
            continue
        parts = re.split(_REQUEST, data)
        for number, part in reversed(list(enumerate(parts))):
            marks = part.partition(_MARKS)[2].partition(b" -->")[0].decode(errors="replace")
            first = Entry(source, 0, 0, "", marks=tuple(marks.split()))
            if not walls.allows(caller, first, walls.RECALL):
                continue
            low = query.alphabet.lower(query.alphabet.plain(part))
            terms = list({t for t, needle in needles if needle in low})
            if context.has(first):
                survey.known.update(terms)
                continue
            survey.exchanges += 1
            survey.size += len(part)
            for t in terms:
                survey.holding[t] += 1
            if terms[1:]:
                survey.stretches.append(_Stretch(source, parts, number, terms))
    return survey


def _parsed(caller: Caller, stretch: _Stretch) -> list[Exchange]:
    """Parse a little further, since another session may have spoken before the reply came."""
    source, parts, number, _ = stretch
    first = 1 + sum(part.count(b"\n") + 1 for part in parts[:number])
    last = first + parts[number].count(b"\n")
    lines = encoding.from_utf8(b"\n".join(parts[number : number + 3])).split("\n")
    turns = walls.visible(caller, markdown.parse_lines(source, lines, first), walls.RECALL)
    return [exchange for exchange in exchanges.gather(turns) if exchange.request.line <= last]


def _tells_something(exchange: Exchange, message: str) -> bool:
    """With no reply, a question tells nothing, and nor does the very message that is answered."""
    asked = said(exchange.request)
    is_bare = not (exchange.reply or exchange.answers)
    return not (is_bare and (asked == message or asked.endswith(("?", "？")) or "\n" in asked))


def _matches(query: Query, text: str) -> tuple[dict[int, float], set[tuple[int, int]]]:
    """Count each term in a text, and find the pairs of terms that stand next to each other."""
    cased = query.alphabet.plain(text.encode("utf-8", "replace"))
    low = query.alphabet.lower(cased)
    counts: dict[int, float] = {}
    places = []
    for t, term in enumerate(query.terms):
        for offset, strength in term.matches(low, cased, 0, len(low)):
            counts[t] = counts.get(t, 0) + strength
            places.append((offset, t))
    places.sort()
    return counts, {
        (a, b)
        for (start, a), (following, b) in zip(places, places[1:])
        if a != b and low.count(b" ", start, following) < 3 and start < following < start + 40
    }
