"""Rank: parse the entries at the scan's best places, and score them by BM25.

A note is scored as a passage: with its headings, and the lines beside it. A turn is scored whole,
with its question or its reply. docs/benchmarks.md shows what each weight gains.
"""

from __future__ import annotations

from collections.abc import Iterator

from ..core.entry import SOURCE, WITHDRAWN, Entry
from ..formats import blocks, rows
from ..language import folding
from .query import Query
from .results import Hit, is_agents
from .scan import AGENT, BATCH, K1, LONG, NEAR, PASSAGE, B, Scan, relative_length

# A heading says what a terse bullet is about, so its words count twice.
HEADING = 2.0
# What a turn counts for beside a note.
TURN = 0.6
# How much of a short question's words its answer takes.
ASKED = 0.65
# Where turns are short, how much of the best score in the talk around it a turn gains.
TOPIC = 0.5
# How much of the score of the agent's reply a request gains.
REPLY = 0.3
# What an entry gains for its project, and for the accents that were typed.
FAVOUR = 0.25
# What a turn gains for its speaker being named.
SPEAKER = 0.25
# What it gains for being of a day that the query names.
DAY = 1.0

Counts = dict[int, float]


def batches(scan: Scan, walled: bool = False) -> Iterator[list[Hit]]:
    """Yield the hits of the best places, then of the next best, and so on. Each is best first.

    So a longer list of hits starts with the shorter one. With `walled`, yield those behind a wall.
    """
    pools = scan.notes, scan.turns
    ranked = [pool.ranked(pool.walled if walled else pool.places) for pool in pools]
    seen: set[tuple[str, int, str]] = set()
    start, size = 0, BATCH
    while any(start < len(each) for each in ranked):
        hits = []
        for pool, places in zip(pools, ranked):
            weights = pool.weights()
            for passage in scan.passages([place for _, place in places[start : start + size]]):
                entries = [e for e in passage if scan.allows(e) != walled and is_content(e)]
                if pool is scan.turns:
                    for session in dict.fromkeys(entry.session for entry in entries):
                        talk = [entry for entry in entries if entry.session == session]
                        hits += _turns(talk, scan.query, weights, pool.usual)
                else:
                    for section in _sections(entries):
                        hits += _notes(section, scan.query, weights)
        fresh = {(hit.entry.path, hit.line, hit.entry.text): hit for hit in hits}
        hits = [_favoured(scan, hit) for key, hit in fresh.items() if key not in seen]
        seen.update(fresh)
        yield sorted(hits, key=lambda hit: -hit.score)
        start, size = start + size, size * 2


def is_content(entry: Entry) -> bool:
    """A session's start says nothing, nor does what was forgotten or taken back."""
    return not (entry.is_forgotten or blocks.START in entry.marks or WITHDRAWN in entry.marks)


def _bm25(counts: Counts, weights: list[float], length: float) -> float:
    """`length` is a multiple of the usual."""
    norm = K1 * (1 - B + B * length)
    return sum([weights[t] * count * (K1 + 1) / (count + norm) for t, count in counts.items()])


def _add(counts: Counts, more: Counts, part: float) -> None:
    for t, count in more.items():
        counts[t] = counts.get(t, 0) + part * count


def _shares(counts: Counts) -> Counts:
    return {t: min(count, 1) for t, count in counts.items()}


def _sections(entries: list[Entry]) -> list[list[Entry]]:
    """Gather what was written together. A logged note or a record stands alone."""
    sections: list[list[Entry]] = []
    last = None
    for entry in entries:
        is_alone = entry.layer.records or (entry.time and not entry.subject)
        key = None if is_alone else (entry.headings, entry.lead_in, entry.date, entry.time)
        if key is None or key != last:
            sections.append([])
        sections[-1].append(entry)
        last = key
    return sections


def _notes(section: list[Entry], query: Query, weights: list[float]) -> list[Hit]:
    """Score each row of a section: a short entry, or one line of a long one."""
    first = section[0]
    above = query.counts(" ".join((*first.headings, first.lead_in, first.labels)))
    split = [row for entry in section for row in rows.split(entry, entry.text, LONG)]
    # A pin's source has its place's name in it, which says nothing of the pin.
    said = [row.text.partition(SOURCE + "memory/")[0] for row in split]
    found = [query.counts(f"{t} {r.entry.also} {r.entry.occasions}") for t, r in zip(said, split)]
    hits = []
    for i, row in enumerate(split):
        labels = " ".join([row.entry.columns, *(parent.text for parent in row.parents)])
        headed = above | query.counts(labels)
        if not found[i] and not headed:
            continue
        counts = dict(found[i])
        _add(counts, headed, HEADING)
        shares = _shares(counts)
        near: Counts = {}
        length = float(len(row.text))
        # The rows of a table are about different things.
        for j in [] if row.entry.columns else rows.nearest(split, i, PASSAGE):
            near.update(_shares(found[j]))
            length += NEAR * len(split[j].text)
        _add(counts, {t: share for t, share in near.items() if t not in shares}, NEAR)
        score = _bm25(counts, weights, relative_length(length))
        has_words = bool(found[i]) or headed != above
        hits.append(Hit(row.entry, score, shares, near, section, row.line, has_words))
    return hits


def _turns(turns: list[Entry], query: Query, weights: list[float], usual: float) -> list[Hit]:
    """Score the turns of one stretch of a conversation."""
    found = [query.counts(turn.text) for turn in turns]
    asked = [
        _shares(found[i - 1]) if i and _is_answer(turns[i - 1], turn) else {}
        for i, turn in enumerate(turns)
    ]
    scores = []
    for turn, own, question in zip(turns, found, asked):
        counts = dict(own)
        _add(counts, question, ASKED)
        scores.append(_bm25(counts, weights, relative_length(len(turn.text), usual)))
    # The sense of a short turn lies in those around it. Long ones stand alone.
    topic = TOPIC if usual <= PASSAGE else 0
    best, hits = max(scores, default=0), []
    for i, turn in enumerate(turns):
        if not scores[i]:
            continue
        score = (scores[i] + topic * best) / (1 + topic)
        if is_agents(turn):
            score *= AGENT
        elif i + 1 < len(turns) and is_agents(turns[i + 1]):
            score += REPLY * scores[i + 1]
        if query.counts(turn.speaker):
            score *= 1 + SPEAKER
        hits.append(
            Hit(turn, TURN * score, _shares(found[i]), asked[i], (), turn.line, bool(found[i]))
        )
    return hits


def _is_answer(before: Entry, turn: Entry) -> bool:
    """A long reply that ends with a question has its other words by chance."""
    is_question = len(before.text) <= LONG and ("?" in before.text or "？" in before.text)
    return is_question and before.speaker != turn.speaker


def _favoured(scan: Scan, hit: Hit) -> Hit:
    """Add what is known of an entry besides its words."""
    ws, query, entry = scan.ws, scan.query, hit.entry
    factor = 1.0
    if query.periods and _is_of_the_day(entry, query, ws.today):
        factor += DAY
    if entry.project and scan.caller.is_in(entry.project):
        factor += FAVOUR
    # Folding makes bán and bàn meet, but the spelling that was typed comes first.
    if not query.text.isascii():
        typed = {word for word in folding.runs(query.text.lower()) if folding.fold(word) != word}
        if typed and typed <= set(folding.runs(folding.compose(entry.text).lower())):
            factor += FAVOUR
    return hit._replace(score=hit.score * factor)


def _is_of_the_day(entry: Entry, query: Query, today: str) -> bool:
    if query.names(entry.date) or entry.layer.conversation:
        return query.names(entry.date)
    from ..agenda import days

    return bool(days.day_within(entry, query.periods, today))
