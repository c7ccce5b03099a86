"""Whether a message calls for a note, as opposed to sharing a word with it by chance.

Evidence is counted in unique words: a word that only one entry has counts about 1.
"""

from __future__ import annotations

from math import log10

from ..language import dates, folding, words
from . import confidence, message
from .query import Query
from .results import Hit
from .scan import Pool
from .scoring import Scored

# One telling word will do. A question with no "I" or "we" is likely about the world.
LEAST, GENERAL = 0.95, 2.4
# The more entries there are, the more of them share words by chance. This is for each tenfold.
CROWD, _FEW_ENTRIES = 0.25, 300
# So does a message of many words.
WORDY, _FEW_TERMS = 1.0, 8
# Small numbers meet by chance, as do the parts of 1,000.
NUMBER = 0.3
# Most of what was said in passing is not worth bringing up.
TURN = 0.3
# A name points at this life, as other words do not.
NAME = 0.5
# A few notes cannot show which words are rare in the language, but long ones tend to be.
LETTER, _USUAL_LETTERS, _MOST_LETTERS = 0.08, 6, 10
# For a word in a bullet beside it.
NEAR = 0.3
# A long entry holds more words by chance. This too is for each tenfold.
LONG, _SHORT_CHARS = 0.8, 250
# For a note that names the same day as the message.
SAME_DAY = 0.4
# An entry with every word of a question needs little more.
WHOLE = 0.5


_AFTER_A_NAME = (b"'s ", b" is ", b" has ", b" can", b" does")


def weigh(scored: Scored, hits: list[Hit]) -> list[Hit]:
    """Score each hit by its evidence, as a part of what it needs: 1 is just enough."""
    query, pools = scored.query, (scored.scan.notes, scored.scan.turns)
    names = _names(query, hits)
    worths = [_worths(pool, names) for pool in pools]
    least = _least(query) + WORDY * log10(max(len(query.terms) / _FEW_TERMS, 1))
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
    opening = folding.words(query.text[:40])[:1]
    is_question = words.field(query.languages, "questions").intersection(opening)
    return GENERAL if is_question and not message.is_personal(query) else LEAST


def _worths(pool: Pool, names: set[int]) -> list[float]:
    found = []
    for t, (term, weight) in enumerate(zip(pool.query.terms, pool.weights())):
        # A word in a handful of notes is a subject of this life, and nearly as good as unique.
        worth = (term.boost * weight) ** 0.5 + NAME * (t in names)
        if term.label.isdigit():
            worth *= 1 if term.label[3:] else NUMBER
        elif len(term.label) == 1 and term.label >= "㐀":  # a Han character is a word by itself
            worth *= 1.5
        elif not folding.is_unspaced(term.label[0]):
            worth *= 1 + LETTER * (min(len(term.label), _MOST_LETTERS) - _USUAL_LETTERS)
        found.append(worth)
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
            typed = folding.fold(query.terms[t].label).encode()
            for offset in (at for at, _ in matches if cased[at : at + len(typed)].lower() == typed):
                (small if cased[offset : offset + 1].islower() else capitalised).add(t)
                # A capital proves nothing at the start of a sentence, unless as in "Tom is".
                before = cased[max(offset - 2, 0) : offset]
                is_inside = before.endswith(b" ") and before[:1].isalpha()
                is_subject = cased.startswith(_AFTER_A_NAME, offset + len(typed))
                if (is_inside or is_subject) and 64 < cased[offset] < 91:
                    proven.add(t)
    calendar = dates.telling(words.ENGLISH)
    names = (proven & capitalised) - small
    return {t for t in names if query.terms[t].label.lower() not in calendar}
