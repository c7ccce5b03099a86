"""Rank: parse the entries at the scan's best spots, score them, and say whether they answer.

The score is BM25. A note is scored as a passage: with its headings, and the lines beside it. A turn
is scored whole, with its question or its reply.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ..agenda import days
from ..core import NamedTuple
from ..core.entry import SOURCE, WITHDRAWN, Entry, Layer, Source
from ..core.text import sentences
from ..formats import markdown, passages
from ..language import folding, words
from ..language.dates import Period
from .query import Query
from .scan import AGENT, BATCH, LONG, NEAR, PASSAGE, Scan, relative_length, saturated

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

# People seldom ask in a note's words, so a little over half of them is an answer.
FOUND = 0.53
# A name is in most notes about its bearer, so it shows little of whether this one answers.
NAME = 0.4
# How much of what is missing each lent word makes up for.
LENT = 0.3
# What a word weighs that is nowhere, and a part of a word of which another part is found.
ABSENT, PARTLY_ABSENT = 1.3, 0.3
# An answer further down than this is too easily overlooked to count as found.
TOP = 3
_SIGNS_OF_TALK = "?", "？", "User: ", "Agent: "

Counts = dict[int, float]


class Scope(NamedTuple):
    """The filters and choices that come with a query."""

    limit: int
    periods: Sequence[Period] = ()
    layers: Sequence[Layer] = ()
    history: bool = False
    timeline: bool = False
    semantic: bool = False  # search by meaning even if the words find an answer
    by: str = ""  # only the turns of the "user", or of the "agent"

    def has_day(self, day: str) -> bool:
        return not self.periods or (bool(day) and any(a <= day <= b for a, b in self.periods))

    def has_layer(self, layer: Layer) -> bool:
        return (not self.layers or layer in self.layers) and (not self.by or layer.conversation)

    def has_speaker(self, entry: Entry) -> bool:
        """What is said in a group, or by another sender, is not the user's."""
        if self.by == "user":
            return not is_agents(entry) and not entry.text.startswith("[")
        return not self.by or is_agents(entry)


class Hit(NamedTuple):
    """An entry that a search found. Terms are known by their index in the query."""

    entry: Entry
    score: float
    shares: dict[int, float]  # how far it matches each term, with its headings and other words
    near: dict[int, float]  # the same for the bullets beside it, or the question that it answers
    around: Sequence[Entry] = ()  # its section, in order
    line: int = 0  # in a long entry, the line that matches
    has_words: bool = True  # if not, only its heading or its question matches
    confidence: float = 0
    by_meaning: bool = False
    copies: Sequence[Entry] = ()
    replaces: Sequence[Entry] = ()  # older entries that it stands in for
    chain: list[Entry] | None = None  # what replaced it, if it is shown as history
    outdated_by: Entry | None = None  # a newer hit that seems to disagree
    due: str = ""  # the day that it names, where that is why it is listed


class Results(NamedTuple):
    query: Query
    hits: list[Hit]
    status: str
    sources: Sequence[Source] = ()
    unmatched: Sequence[str] = ()
    hidden: int = 0  # replaced entries
    more: int = 0  # entries past the limit
    is_counted: bool = True  # if not, there may be more than `more`
    weaker: int = 0  # entries that a timeline leaves out, for having less of the query
    is_listing: bool = False
    elsewhere: int = 0  # hits behind a wall, which --everywhere would show


def is_agents(entry: Entry) -> bool:
    return entry.layer.conversation and entry.text.startswith(("Agent: ", "[group] Agent: "))


def batches(scan: Scan, walled: bool = False) -> Iterator[list[Hit]]:
    """Yield the hits of the best spots, then of the next best, and so on. Each is best first.

    So a longer list of hits starts with the shorter one. With `walled`, yield those behind a wall.
    """
    pools = scan.notes, scan.turns
    ranked = [pool.ranked(pool.walled if walled else pool.spots) for pool in pools]
    seen: set[tuple[str, int, str]] = set()
    start, size = 0, BATCH
    while any(start < len(each) for each in ranked):
        hits = []
        for pool, spots in zip(pools, ranked):
            weights = pool.weights()
            for passage in scan.passages(spots[start : start + size]):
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
    return not (entry.is_forgotten or markdown.START in entry.marks or WITHDRAWN in entry.marks)


def status_of(hits: list[Hit]) -> str:
    if any(hit.confidence >= FOUND for hit in hits[:TOP]):
        return "found"
    return "weak" if hits else "none"


def judged(scan: Scan, hits: list[Hit]) -> list[Hit]:
    return [hit._replace(confidence=_confidence(scan, hit)) for hit in hits]


def unmatched(scan: Scan) -> list[str]:
    """Return the words that are nowhere. One in an unspaced script is several terms."""
    terms, absent = scan.query.terms, scan.absent()
    met = {term.label for t, term in enumerate(terms) if term.need and t not in absent}
    return list(dict.fromkeys(terms[t].label for t in absent if terms[t].label not in met))


def _bm25(counts: Counts, weights: list[float], length: float) -> float:
    return sum([weights[t] * saturated(count, length) for t, count in counts.items()])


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
    split = [row for entry in section for row in passages.rows_of(entry, entry.text, LONG)]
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
        for j in [] if row.entry.columns else passages.nearest(split, i, PASSAGE):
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
    # Among many people's conversations a name is rare, but it picks out their talk, not one turn.
    present = dict.fromkeys(query.counts(" ".join({turn.speaker for turn in turns})), ASKED)
    scores = []
    for turn, own, question in zip(turns, found, asked):
        counts = dict(own)
        _add(counts, question, ASKED)
        counts = counts and present | counts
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
        shares = _shares(found[i])
        hits.append(Hit(turn, TURN * score, shares, asked[i], (), turn.line, bool(shares)))
    return hits


def _is_answer(before: Entry, turn: Entry) -> bool:
    """A long reply that ends with a question has its other words by chance."""
    is_question = len(before.text) <= LONG and ("?" in before.text or "？" in before.text)
    return is_question and before.speaker != turn.speaker


def _favoured(scan: Scan, hit: Hit) -> Hit:
    """Add what is known of an entry besides its words."""
    ws, query, entry = scan.ws, scan.query, hit.entry
    factor = 1.0
    if query.names(entry.date):
        factor += DAY
    elif query.periods and not entry.layer.conversation:
        factor += DAY * bool(days.day_within(entry, query.periods, ws.today))
    if entry.project and scan.caller.is_in(entry.project):
        factor += FAVOUR
    # Folding makes bán and bàn meet, but the spelling that was typed comes first.
    if not query.text.isascii():
        typed = {word for word in folding.runs(query.text.lower()) if folding.fold(word) != word}
        if typed and typed <= set(folding.runs(folding.compose(entry.text).lower())):
            factor += FAVOUR
    return hit._replace(score=hit.score * factor)


def _confidence(scan: Scan, hit: Hit) -> float:
    """Return the part of what is distinctive in the query that a hit states."""
    query, absent = scan.query, scan.absent()
    held = _stated(hit, query)
    weights = (scan.turns if hit.entry.layer.conversation else scan.notes).weights()
    nowhere = unmatched(scan)
    asked = covered = lent = 0.0
    for t, term in enumerate(query.terms):
        need = weights[t] ** 0.5 * term.need * (NAME if term.is_name else 1)
        if t in absent:
            need *= ABSENT if term.label in nowhere else PARTLY_ABSENT
        asked += need
        covered += need * held.get(t, 0)
        lent += term.is_lent and t in held
    part = covered / (asked or 1)
    # In "which figma plan", a word that is nowhere picks out one of the things that a hit names.
    is_other_kind = any(
        term.label in nowhere and t + 1 in hit.shares and query.terms[t + 1].need
        for t, term in enumerate(query.terms)
    )
    if covered and not is_other_kind:
        part += (1 - part) * min(LENT * lent, 0.75)
    names = [t for t, term in enumerate(query.terms) if term.is_name]
    is_about_another = (names and not any(t in held for t in names)) or any(
        term.is_exact and t not in held for t, term in enumerate(query.terms)
    )
    return part * FOUND * 0.9 if is_about_another else part


def _stated(hit: Hit, query: Query) -> dict[int, float]:
    """Return how far a hit states each term. To ask about something is not to state it."""
    entry = hit.entry
    if not entry.speaker and not any(sign in entry.text for sign in _SIGNS_OF_TALK):
        return hit.near | hit.shares
    said = _statements(entry.text)
    # In a long turn, words that are far apart have met by chance.
    best: dict[int, float] = {}
    for start in range(0, len(said), PASSAGE // 2):
        part = said[start : start + PASSAGE]
        found = query.counts(" ".join((*entry.headings, entry.speaker, part, entry.also)))
        if sum(query.terms[t].need for t in found) > sum(query.terms[t].need for t in best):
            best = _shares(found)
    # A reply takes the words of its question. But an agent's must touch on it at least.
    answers = best or (said and "Agent: " not in entry.text)
    return hit.near | best if answers else {}


def _statements(text: str) -> str:
    """Return a text without its questions, a person's requests and an agent's "I don't know"."""
    languages = words.detect(text)
    requests = tuple(f"{cue}_" for cue in words.field(languages, "requests"))
    disclaimers = words.field(languages, "disclaimers")
    found, speaker = [], ""
    for sentence in sentences(text):
        label, colon, rest = sentence.partition(": ")
        if colon and label.strip("*->[] ") in ("User", "Owner", "Agent"):
            speaker, sentence = label.strip("*->[] "), rest
        if sentence.rstrip().endswith(("?", "？")):
            continue
        if speaker == "Agent" and words.has_any(sentence, disclaimers):
            continue
        opening = "_".join([*folding.words(sentence[:40]), ""])
        if speaker in ("", "Agent") or not opening.startswith(requests):
            found.append(sentence.strip())
    return " ".join(found).strip()
