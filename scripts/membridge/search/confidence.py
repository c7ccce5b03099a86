"""Whether a hit answers the query, as opposed to merely sharing words with it."""

from __future__ import annotations

import re

from ..core.text import sentences
from . import rank
from .hit import Hit
from .query import Query
from .terms import PREFIX

FOUND = 0.6
STRONG = 0.7
_NAME = 1.5
_NEAR = 0.5
_CORRECTED = 0.8
_REQUEST = (
    r"(?:what|which|who|where|when|why|how)(?:'s| is| are| was| were| do| does| did| many| much)\b"
    r"|(?:do|did|can|could|would) (?:you|i|we)\b|(?:tell|show) me\b|remind me (?:wh|how|of)"
)
# An agent that searched in vain repeats the question's words without answering it.
_NO_ANSWER = (
    r"\b(?:no (?:record|note|mention|information|memory)|nothing (?:on|about|in my)|not sure"
    r"|(?:n't|not|never|unable to) (?:yet )?(?:have|know|find|see|recall|remember|told|mention"
    r"|shar|record)|(?:let me|i'll|i will) (?:check|search|look|see)"
    r"|(?:if|once) you (?:tell|share))"
)


def needs(query: Query, weights: list[float], counts: list[int]) -> list[float]:
    """Weigh the terms for `of`, more evenly than for ranking: one rare word is not an answer.

    A name counts for more. An absent character pair counts for less: most straddle two words.
    """
    met = {term.label for term, count in zip(query.terms, counts) if count}
    return [
        weight**0.5
        * term.need
        * (_NAME if term.label.istitle() and not query.text.startswith(term.label) else 1)
        * (0.3 if not count and term.label in met else 1)
        for term, weight, count in zip(query.terms, weights, counts)
    ]


def of(hit: Hit, query: Query, weights: list[float]) -> float:
    """Return the part of what is distinctive in the query that a hit's statements cover."""
    entry = hit.entry
    stated, asked = _statements(entry.text)
    own = rank.shares(" ".join((*entry.headings, stated)), query) if asked else hit.shares
    # A reply takes the words of its question. But an agent's reply, or a statement beside a
    # question, must touch on it at least.
    answers = own or not (asked or "Agent: " in entry.text)
    question = (hit.shares if asked else hit.asked or {}) if answers else {}
    covered = 0.0
    for t, (term, weight) in enumerate(zip(query.terms, weights)):
        share = max(
            own.get(t, 0), question.get(t, 0), _NEAR * (hit.is_turn and t in hit.near and bool(own))
        )
        if own.get(t, 0) >= PREFIX and len(term.key) > 4:
            share = 1
        covered += weight * share * (_CORRECTED if term.corrected else 1)
    return covered / sum(weights) if stated and covered else 0


def _statements(text: str) -> tuple[str, bool]:
    """Return what a text states, and whether it also asks or disclaims something."""
    if not any(sign in text for sign in ("?", "？", "User: ", "Owner: ", "Agent: ")):
        return text, False
    stated = []
    asked = is_agent = is_user = False
    for sentence in sentences(text):
        if label := re.match(r"\W*(User|Owner|Agent): ", sentence):
            is_agent, is_user = label[1] == "Agent", label[1] != "Agent"
        words = sentence[label.end() if label else 0 :].strip().lower().replace("’", "'")
        if (
            words.endswith(("?", "？"))
            or (is_user and re.match(_REQUEST, words))
            or (is_agent and re.search(_NO_ANSWER, words))
        ):
            asked = True
        elif words:
            stated.append(sentence)
    return " ".join(stated), asked
