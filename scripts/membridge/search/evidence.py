"""Whether a message calls for a note, as opposed to sharing a word with it by chance.

Evidence is counted in unique words: a word that only one entry has counts about 1.
"""

from __future__ import annotations

from math import log10

from ..language import folding, words
from . import confidence, message
from .query import Query
from .results import Hit
from .scan import Pool
from .scoring import Scored

# A message about oneself needs one telling word. A question about the world needs two.
PERSONAL, PLAIN, GENERAL = 1.0, 1.2, 2.4
# The more entries there are, the more of them share words by chance. This is for each tenfold.
CROWD, _FEW_ENTRIES = 0.25, 300
# Most of what was said in passing is not worth bringing up.
TURN = 0.3
NAME = 0.5
# A word in a handful of notes is a subject of this life, and worth nearly as much as a unique one.
FLAT = 0.5
# A few notes cannot show which words are rare in the language, but long ones tend to be.
LETTER, _USUAL_LETTERS, _MOST_LETTERS = 0.08, 6, 10
NEAR = 0.3
# A long entry holds more words by chance. This too is for each tenfold.
LONG, _SHORT_CHARS = 0.8, 250
# For a note that names the same day as the message.
SAME_DAY = 0.4
# An entry with every word of a question needs little more.
WHOLE = 0.5


def weigh(scored: Scored, hits: list[Hit]) -> list[Hit]:
    """Score each hit by its evidence, as a part of what it needs: 1 is just enough."""
    query, pools = scored.query, (scored.scan.notes, scored.scan.turns)
    names = _names(query, hits)
    worths = [_worths(pool, names) for pool in pools]
    least = _least(query)
    asked = message.questions(query)
    found = []
    for hit in hits:
        entry, is_turn = hit.entry, hit.entry.layer.conversation
        shares = confidence.covered(hit, query) if is_turn else hit.shares
        worth = worths[is_turn]
        evidence = sum(worth[t] * share for t, share in shares.items())
        if not is_turn:
            evidence += NEAR * sum(worth[t] * share for t, share in hit.near.items())
        evidence -= LONG * log10(max(len(entry.text) / _SHORT_CHARS, 1))
        evidence += SAME_DAY * bool(hit.due)
        crowd = CROWD * log10(max(pools[is_turn].entries / _FEW_ENTRIES, 1))
        bar = least + crowd + TURN * is_turn
        if any(all(shares.get(t, 0) == 1 for t in each) for each in asked):
            bar = min(bar, WHOLE + crowd + TURN * is_turn)
        found.append(hit._replace(score=evidence / bar))
    return found


def _least(query: Query) -> float:
    if message.is_personal(query):
        return PERSONAL
    opening = folding.words(query.text[:40])[:1]
    return GENERAL if words.field(query.languages, "questions").intersection(opening) else PLAIN


def _worths(pool: Pool, names: set[int]) -> list[float]:
    found = []
    for t, (term, weight) in enumerate(zip(pool.query.terms, pool.weights())):
        is_spelt = not folding.is_unspaced(term.label[0])
        letters = min(len(term.label), _MOST_LETTERS) - _USUAL_LETTERS if is_spelt else 0
        found.append(
            (term.boost * (weight / term.boost) ** FLAT + NAME * (t in names))
            * (1 + LETTER * letters)
        )
    return found


def _names(query: Query, hits: list[Hit]) -> set[int]:
    """Return the terms that the notes write as names. People type them in small letters too."""
    if any(each.capital_nouns for each in query.languages):
        return set()
    proven = {t for t, term in enumerate(query.terms) if term.is_name}
    capitalised: set[int] = set()
    small: set[int] = set()
    for hit in hits:
        text = hit.entry.text[:2000]
        cased = folding.plain(text).encode("utf-8", "replace")
        for t, matches in query.matches(text).items():
            for offset in (offset for offset, strength in matches if strength == 1):
                (small if cased[offset : offset + 1].islower() else capitalised).add(t)
                # A capital proves nothing at the start of a sentence or a label.
                before = cased[max(offset - 2, 0) : offset]
                if before.endswith(b" ") and before[:1].isalpha() and 64 < cased[offset] < 91:
                    proven.add(t)
    return (proven & capitalised) - small
