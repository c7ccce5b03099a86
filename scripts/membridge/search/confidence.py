"""Whether a hit answers the query, as opposed to merely sharing words with it."""

from __future__ import annotations

import re

from ..core.text import sentences
from .query import Query
from .results import Hit
from .terms import PREFIX

# People seldom ask in a note's words, so a little over half of them is an answer.
FOUND = 0.53
# A name is in most notes about its bearer, so it shows little of whether this one answers.
NAME = 0.4
# A word that is nowhere suggests that the answer is nowhere either.
ABSENT = 1.3
# Three words of six are less likely to meet by chance than one of two.
MASS, _USUAL_MASS, _MOST_MASS = 0.12, 1.5, 3
# How much of what is missing these make up for: a lent word or the day that was asked about, and
# the label of an answer, such as "Cause:" for "why".
LENT, LABEL, _MOST_MADE_UP = 0.3, 0.6, 0.75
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

    An absent character pair counts for less: most straddle two words.
    """
    met = {term.label for term, count in zip(query.terms, counts) if count}
    return [
        weight**0.5
        * term.need
        * (NAME if term.is_name else 1)
        * (1 if count else 0.3 if term.label in met else ABSENT)
        for term, weight, count in zip(query.terms, weights, counts)
    ]


def of(hit: Hit, query: Query, needed: list[float]) -> float:
    """Return the part of what is distinctive in the query that a hit's statements cover."""
    held = covered(hit, query)
    mass = sum(needed[t] * share for t, share in held.items())
    part = mass / (sum(needed) or 1)
    lent = [(query.terms[t], share) for t, share in held.items() if query.terms[t].is_lent]
    made_up = sum(share * (LABEL if term.is_label else LENT) for term, share in lent)
    made_up += LENT * bool(hit.entry.date and query.names(hit.entry.date))
    # With none of the asked words, lent ones are only a guess.
    part += (1 - part) * min(made_up, _MOST_MADE_UP if mass else FOUND * 0.9)
    part += MASS * (min(mass, _MOST_MASS) - _USUAL_MASS) * bool(mass and part < 1)
    names = [t for t, term in enumerate(query.terms) if term.is_name]
    is_about_another = (names and not any(t in held for t in names)) or any(
        term.is_exact and t not in held for t, term in enumerate(query.terms)
    )
    return min(max(part, 0), FOUND * 0.9 if is_about_another else 1)


def lacking(hit: Hit, query: Query) -> list[str]:
    """Return the words that were asked for, and that are nowhere in or around a hit."""
    held = {query.terms[t].label for t in (*hit.shares, *hit.near)}
    return list(dict.fromkeys(t.label for t in query.terms if t.need and t.label not in held))


def covered(hit: Hit, query: Query) -> dict[int, float]:
    """Return how far a hit states each term. To ask about something is not to state it."""
    entry = hit.entry
    stated, asked = statements(entry.text)
    own = query.shares(" ".join((*entry.headings, stated, entry.also))) if asked else hit.shares
    # A reply takes the words of its question. But an agent's reply, or a statement beside a
    # question, must touch on it at least.
    answers = own or not (asked or "Agent: " in entry.text)
    near = (hit.shares if asked else hit.near) if answers else {}
    found = {}
    for t in {*own, *near} if stated else ():
        term, share = query.terms[t], max(own.get(t, 0), near.get(t, 0))
        is_whole = share >= PREFIX and len(term.key) > 4 and t in own
        found[t] = (1 if is_whole else share) * (_CORRECTED if term.corrected else 1)
    return found


def statements(text: str) -> tuple[str, bool]:
    """Return what a text states, and whether it also asks or disclaims something."""
    if not any(sign in text for sign in ("?", "？", "User: ", "Owner: ", "Agent: ")):
        return text, False
    stated = []
    asked = is_agent = is_user = False
    for sentence in sentences(text):
        if label := re.match(r"\W*(User|Owner|Agent): ", sentence):
            is_agent, is_user = label[1] == "Agent", label[1] != "Agent"
        said = sentence[label.end() if label else 0 :].strip().lower().replace("’", "'")
        if (
            said.endswith(("?", "？"))
            or (is_user and re.match(_REQUEST, said))
            or (is_agent and re.search(_NO_ANSWER, said))
        ):
            asked = True
        elif said:
            stated.append(sentence)
    return " ".join(stated), asked
