"""Whether two facts of one entity are about the same thing."""

from __future__ import annotations

from ..core.entry import Entry
from ..language.words import stems

_ALIKE = 0.4


def topic(fact: Entry) -> list[str]:
    """Return a fact's stems, without its entity's name."""
    name = stems(" ".join(fact.headings))
    return [stem for stem in stems(fact.text) if stem not in name]


def resemble(first: list[str], second: list[str]) -> bool:
    """Tell whether two topics share much, or open alike: `lives at …`."""
    if not first or not second:
        return False
    shared = len(set(first) & set(second)) / min(len(set(first)), len(set(second)))
    return shared > _ALIKE or first[0] == second[0]
