"""The one rule for which entries are the same statement.

Two entries are the same if they have one `key`, or if we wrote one as a copy of the other.
"""

from __future__ import annotations

import re

from ..core.entry import PINNED, SOURCE, Entry
from ..core.text import digest, one_line
from ..formats.blocks import ECHO
from ..language import folding, words
from ..layers import catalog, longterm, working

_LAYER_ORDER = {layer: n for n, layer in enumerate(catalog.LAYERS)}

# What LATEST.md, a recap and DREAMS.md put around the words of an entry.
_EXTRACT = r"(?s)(?:> )?(?:- )?(?:\*\*(\S+ \S+)\*\* — |(\d\d:\d\d) |Promoted: )?(.*)"


def same(a: Entry, b: Entry) -> bool:
    return key(a) == key(b) or is_copy(a, b) or is_copy(b, a)


def key(entry: Entry) -> str:
    """Return what an entry states, and of what."""
    return entry.identity


def is_copy(copy: Entry, original: Entry) -> bool:
    """Tell whether we wrote one entry from another: as its pin, its echo or its line in a list."""
    if original.layer.conversation:
        return False
    if longterm.citation(copy):
        return copy.date in ("", original.date) and _is_pin(copy, original)
    if ECHO in copy.marks and original.layer.tasks:  # a step of a task, on any day
        return copy.identity == original.identity
    if copy.date != original.date:
        return False
    if ECHO in copy.marks:
        return (
            original.layer.echoed and original.time in ("", copy.time) and _is_echo(copy, original)
        )
    if copy.layer is working.LAYER:  # a recent decision
        return original.layer.echoed and copy.identity == original.identity
    is_checkpoint = copy.layer is original.layer and copy.layer.one_per_file  # and its history
    return is_checkpoint and copy.time == original.time and copy.identity == original.identity


def shared_words(a: Entry, b: Entry) -> float:
    """Return the part of the shorter entry's words that the other has too."""
    return words.overlap(folding.words(a.gist), folding.words(b.gist))


def gather(entries: list[Entry]) -> list[list[Entry]]:
    """Return the entries of each statement, with the one to show first."""
    groups: dict[str, list[Entry]] = {}
    by_day: dict[str, dict[Entry, str]] = {}
    under_subjects: dict[str, set[str]] = {}
    for entry in entries:
        name = key(entry)
        groups.setdefault(name, []).append(entry)
        by_day.setdefault(entry.date, {})[entry] = name
        if entry.subject and not (entry.layer.records or entry.layer.tasks or entry.project):
            under_subjects.setdefault(entry.gist, set()).add(name)

    # "Vegetarian" alone repeats "Vegetarian" under "Ana", unless it is under "Ben" as well.
    for bare, (name, *others) in under_subjects.items():
        if not others and name in groups:
            groups[name] += groups.pop(bare, [])

    # A pin or an echo may be worded differently from the entry that it was made from.
    for name, group in list(groups.items()):
        copy = max(group, key=originality)
        if ECHO in copy.marks or longterm.citation(copy):
            for original, other in by_day[copy.date].items():
                if other != name and other in groups and is_copy(copy, original):
                    groups[other] += groups.pop(name)
                    break
    return [sorted(group, key=originality, reverse=True) for group in groups.values()]


def originality(entry: Entry) -> tuple[bool, int, bool, bool, tuple[str, str, int]]:
    """Of the entries of a statement, the one for which this is greatest is shown."""
    usual = "conflict" not in entry.path, entry.path.endswith("/latest.json")
    return not entry.replaced, -_LAYER_ORDER[entry.layer], *usual, entry.order


def any_day(entry: Entry) -> str:
    """Name a statement in a mark, on whatever day it was noted."""
    return digest(f"*\n{entry.identity}")


def names(entry: Entry) -> set[str]:
    """Return all by which a mark may name an entry."""
    return {any_day(entry), *entry.digests}


def _is_pin(line: Entry, note: Entry) -> bool:
    """A correction's pin starts with the subject of the note that it replaced."""
    if line.identity == note.identity:
        return True
    if line.project not in ("", note.project):
        return False
    cited = longterm.citation(line)
    has_moved = PINNED in note.marks and cited.startswith(note.path)  # as after a merge
    said = line.text.rpartition(SOURCE)[0]
    return (cited == note.address or has_moved) and f" — {said}".endswith(
        f" — {one_line(note.text)}"
    )


def _is_echo(echo: Entry, record: Entry) -> bool:
    """The echo of a topic note holds all its paragraphs, each of which is an entry."""
    if echo.identity == record.identity:
        return True
    if echo.text.endswith("...") and record.identity.startswith(echo.identity):  # MeshMorize's
        return True
    topic = record.subject.rpartition(" / ")[2].lower()
    return record.layer.prose and record.gist in echo.gist and topic in echo.gist


def is_extract(entries: list[Entry], text: str) -> bool:
    """Tell whether a line of LATEST.md, a recap or DREAMS.md repeats one of some entries."""
    parts = re.fullmatch(_EXTRACT, text)
    assert parts
    when, said = parts[1] or parts[2] or "", one_line(parts[3])
    if text.startswith("Promoted: "):
        said = said.rpartition(" (")[0] or said  # without its score
    start = said.rpartition("…")[0]
    for entry in entries:
        for whole in (one_line(entry.text), one_line(entry.statement)):
            if entry.when.endswith(when) and (whole == said or (start and whole.startswith(start))):
                return True
    return False
