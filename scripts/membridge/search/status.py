"""Whether a hit answers the query, as opposed to merely sharing words with it."""

from __future__ import annotations

from ..core.text import sentences
from ..language import folding, words
from .query import Query
from .results import Hit
from .scan import PASSAGE, Scan

# People seldom ask in a note's words, so a little over half of them is an answer.
FOUND = 0.53
# A name is in most notes about its bearer, so it shows little of whether this one answers.
NAME = 0.4
# How much of what is missing each lent word makes up for.
LENT = 0.3
ABSENT = 1.3
# An answer further down than this is too easily overlooked to count as found.
TOP = 3


def of(hits: list[Hit]) -> str:
    if any(hit.confidence >= FOUND for hit in hits[:TOP]):
        return "found"
    return "weak" if hits else "none"


def judged(scan: Scan, hits: list[Hit]) -> list[Hit]:
    return [hit._replace(confidence=_confidence(scan, hit)) for hit in hits]


def _confidence(scan: Scan, hit: Hit) -> float:
    """Return the part of what is distinctive in the query that a hit states."""
    query, absent = scan.query, scan.absent()
    held = stated(hit, query)
    weights = (scan.turns if hit.entry.layer.conversation else scan.notes).weights()
    nowhere = unmatched(scan)
    asked = covered = lent = 0.0
    for t, term in enumerate(query.terms):
        need = weights[t] ** 0.5 * term.need * (NAME if term.is_name else 1)
        if t in absent:
            need *= ABSENT if term.label in nowhere else 0.3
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


def unmatched(scan: Scan) -> list[str]:
    """Return the words that are nowhere. One in an unspaced script is several terms."""
    terms, absent = scan.query.terms, scan.absent()
    met = {term.label for t, term in enumerate(terms) if term.need and t not in absent}
    return list(dict.fromkeys(terms[t].label for t in absent if terms[t].label not in met))


def lacking(hit: Hit, query: Query) -> list[str]:
    """Return the words that were asked for, and that are nowhere in or around a hit."""
    held = {query.terms[t].label for t in (*hit.shares, *hit.near)}
    return list(dict.fromkeys(t.label for t in query.terms if t.need and t.label not in held))


def stated(hit: Hit, query: Query) -> dict[int, float]:
    """Return how far a hit states each term. To ask about something is not to state it."""
    entry = hit.entry
    if not entry.speaker and not any(
        sign in entry.text for sign in ("?", "？", "User: ", "Agent: ")
    ):
        return hit.near | hit.shares
    said = _statements(entry.text)
    # In a long turn, words that are far apart have met by chance.
    best: dict[int, float] = {}
    for start in range(0, len(said), PASSAGE // 2):
        found = query.counts(
            " ".join((*entry.headings, entry.speaker, said[start : start + PASSAGE], entry.also))
        )
        if sum(query.terms[t].need for t in found) > sum(query.terms[t].need for t in best):
            best = {t: min(count, 1) for t, count in found.items()}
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
