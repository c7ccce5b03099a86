"""How much two short texts are about the same thing."""

from __future__ import annotations

from ..core.entry import Entry
from ..language.words import stems

_ALIKE = 0.4


def resemble(a: Entry, b: Entry) -> bool:
    """Tell whether two facts of one entity share much, or open alike: `lives at …`."""
    subject = stems(" ".join(a.headings))
    first, second = ([stem for stem in stems(e.text) if stem not in subject] for e in (a, b))
    if not first or not second:
        return False
    shared = len(set(first) & set(second)) / min(len(set(first)), len(set(second)))
    return shared > _ALIKE or first[0] == second[0]
