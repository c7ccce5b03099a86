"""What a person's message does: only steer, state something lasting, or name a project."""

from __future__ import annotations

import re

from . import folding, words
from .tables import Language

# A command of the host, such as `/review-pr 12`. A path has a second slash.
_COMMAND = r"/[\w:.-]+(?:\s+|$)"
# A message this long says something, whatever its words.
_STEERING_CHARS = 80
# How many words may stand between "I" and "prefer", as in "I have a strong preference".
_REACH = 5


def without_command(text: str) -> str:
    command = re.match(_COMMAND, text) if text.startswith("/") else None
    return text[command.end() :] if command else text


def telling(text: str) -> list[str]:
    """Return a text's words, without those that any message may have."""
    folded = folding.fold(text)
    languages = words.detect(text) or words.possible(folded)
    common: set[str] = set()
    for name in ("stop", "everyday", "steering"):
        common |= words.field(languages, name)
    if not folded.isascii():
        for word in sorted(common, key=len, reverse=True):
            if folding.is_unspaced(word[0]):
                folded = folded.replace(word, " ")
    return [
        word
        for word in folding.runs(folded)
        if word not in common and not (word.isdigit() and len(word) < 3)
        if not words.is_everyday(word, words.of_word(word, languages))
    ]


def only_steers(text: str) -> bool:
    """Tell "yes, commit and push", "thanks" or `/review-pr 12` from a message about something."""
    said = without_command(text.strip())
    if said != text.strip() and len(said.split()) < 3:
        return True
    return len(said) < _STEERING_CHARS and not telling(said)


def is_lasting(sentence: str) -> bool:
    """Tell whether a sentence states a rule, a preference, a correction or a decision."""
    if sentence.rstrip().endswith(("?", "？")):
        return False
    languages = words.detect(sentence, with_ties=True) or words.possible(folding.fold(sentence))
    if words.has_any(sentence, words.field(languages, "lasting")):
        return True
    for clause in re.split(r"[,;:，、] ?| [-–—]+ ", sentence):
        said = folding.runs(folding.fold(clause))
        if _is_order(said, languages) or _is_taste(said, languages):
            return True
    return False


def _is_order(said: list[str], languages: list[Language]) -> bool:
    """ "Never push to main" is one, also after "and please". "Never mind" has nothing to obey."""
    orders, stop = words.field(languages, "orders"), words.field(languages, "stop")
    for i, word in enumerate(said[:3]):
        if ("_".join(said[i:]) + "_").startswith(tuple(order + "_" for order in orders)):
            return len(said) - i > 2
        if word not in stop:
            break
    return False


def _is_taste(said: list[str], languages: list[Language]) -> bool:
    """ "I avoid dairy" is one, and so is "I do not eat meat". "I do not like that" is not."""
    own, negations, tastes, enjoys = (
        words.field(languages, name) for name in ("own", "negations", "tastes", "enjoys")
    )
    for i in (i for i, word in enumerate(said) if word in own):
        following = said[i + 1 : i + 1 + _REACH]
        is_stated = not tastes.isdisjoint(following)
        is_denied = not (enjoys.isdisjoint(following) or negations.isdisjoint(following))
        if (is_stated or is_denied) and len(telling(" ".join(said[i:]))) > is_stated:
            return True
    return False
