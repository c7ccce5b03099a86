"""Which entries are one statement."""

from __future__ import annotations

from ..core.entry import SOURCE, Entry
from ..core.text import digest
from ..formats import blocks
from ..layers import catalog

_LAYER_ORDER = {layer: n for n, layer in enumerate(catalog.LAYERS)}


def gather(entries: list[Entry]) -> list[list[Entry]]:
    """Gather the copies of each statement, with the original first."""
    found = groups(entries)
    records = [group for group in found if any(entry.layer.echoed for entry in group)]
    for group in found if records else ():
        if all(blocks.ECHO in entry.marks for entry in group):
            record = next((each for each in records if _echoes(group[0], each[0])), [])
            if record:
                record += group
                group.clear()
    return [sorted(group, key=originality, reverse=True) for group in found if group]


def originality(entry: Entry) -> tuple[bool, int, bool, bool, tuple[str, str, int]]:
    usual = "conflict" not in entry.path, entry.path.endswith("/latest.json")
    return not entry.replaced, -_LAYER_ORDER[entry.layer], *usual, entry.order


def groups(entries: list[Entry]) -> list[list[Entry]]:
    """Gather the copies of each statement.

    Words with no subject also copy the same words with one, unless that could be several.
    """
    found: dict[str, list[Entry]] = {}
    headed: dict[str, set[str]] = {}
    for entry in entries:
        found.setdefault(identity := entry.identity, []).append(entry)
        if entry.subject and not (entry.layer.records or entry.layer.tasks or entry.project):
            headed.setdefault(entry.gist, set()).add(identity)
    for gist, (identity, *others) in headed.items():
        if not others and identity in found:
            found[identity] += found.pop(gist, [])
    # A correction's line in MEMORY.md keeps the subject of the note that it replaced.
    cited = {e.text.rpartition(SOURCE)[2][:-1]: e for e in entries if SOURCE in e.text[-120:]}
    for note in entries if cited else ():
        line = cited.get(note.place)
        if line and line.gist.endswith(f" — {note.identity}") and note.identity in found:
            found[note.identity] += found.pop(line.identity, [])
    return list(found.values())


def any_day(entry: Entry) -> str:
    """Name a statement, on whatever day it was noted."""
    return digest(f"*\n{entry.identity}")


def names(entry: Entry) -> set[str]:
    """Return all by which a mark may name an entry."""
    return {any_day(entry), *entry.digests}


def _echoes(echo: Entry, record: Entry) -> bool:
    """An echo may be cut short, or hold several paragraphs of its record."""
    if echo.date != record.date or len({echo.time, record.time} - {""}) > 1:
        return False
    return echo.gist in record.identity or (
        record.gist in echo.gist and record.subject.rpartition(" / ")[2].lower() in echo.gist
    )
