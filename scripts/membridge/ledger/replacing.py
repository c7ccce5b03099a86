"""What a note replaces, and all that must follow when it does."""

from __future__ import annotations

from ..core.entry import PINNED, Entry
from ..core.errors import UsageError
from ..core.source import Source
from ..core.workspace import Workspace
from ..formats import markdown
from ..layers import catalog, daily, facts, longterm, working
from .copies import any_day, groups
from .standing import Ledger


def entry_at(ws: Workspace, place: str) -> Entry:
    """Return the entry at PATH:LINE."""
    path, _, lines = place.rpartition(":")
    line = lines.partition("-")[0]
    if not path or not line.isdecimal():
        raise UsageError(f"{place[:60]!r} is not PATH:LINE, as memory_search prints it")
    entries = markdown.read(ws, catalog.locate(ws, path))
    found = [entry for entry in entries if entry.line <= int(line[:9]) <= entry.end_line]
    found = [entry for entry in found if entry.line == int(line[:9])] or found
    if not found or not found[0].layer.searched or found[0].is_forgotten:
        raise UsageError(f"no entry at {path}:{line}; use a place from memory_search")
    if found[1:]:
        raise UsageError(f"several records share {path}:{line}; give each a line of its own")
    return found[0]


def original(ws: Workspace, line: Entry) -> list[Entry]:
    """Return the note that a line of MEMORY.md copies, if it still says the same."""
    place = longterm.citation(line)
    if not (place and line.date):
        return []
    cited = Source(ws, ws.path(place.rpartition(":")[0]), daily.LAYER, date=line.date)
    logs = {source.file: source for source in (cited, daily.source(ws, line.date))}.values()
    found = [e for log in logs for e in markdown.read(ws, log) if longterm.is_copy(line, e)]
    return sorted(found, key=lambda entry: entry.place != place)[:1]


def targets(ws: Workspace, places: list[str]) -> list[Entry]:
    """Return the entries at some places. What has already corrected one is replaced with it."""
    named = [entry_at(ws, place) for place in places]
    named += [e for line in named for e in original(ws, line)]
    known = Ledger.load(ws)
    latest = [last for entry in named for last in (known.chain([entry]) or [])[-1:]]
    return list({e.place: e for e in named + latest if not e.is_forgotten}.values())


def marks(ws: Workspace, replaced: list[Entry]) -> tuple[str, ...]:
    """Name each statement, and those of its copies that the name alone would not reach."""
    ahead = [entry for source in daily.ahead(ws) for entry in markdown.read(ws, source)]
    identities = {entry.identity for entry in replaced}
    names = [entry.digest for entry in ahead if entry.identity in identities]
    copies = _in_view(ws, replaced)
    for entry in replaced + copies:
        names += [name for name in (entry.digest, any_day(entry)) if name not in names]
    is_heir = any(longterm.is_copy(line, old) for line in copies for old in replaced)
    return (*(f"replaces:{name}" for name in names), *[PINNED] * is_heir)


def follow(ws: Workspace, replaced: list[Entry], new: Entry) -> None:
    """Bring the files that state only what holds into line with a correction."""
    facts.retire(ws, replaced)
    with ws.trying("saved, but CONTEXT.md is as it was"):
        working.drop_decisions(ws, replaced)
    with ws.trying(f"saved, but {longterm.MEMORY} is as it was"):
        longterm.replace(ws, replaced, [new])
    places = {entry.place for entry in replaced}
    reworded = [line for line in longterm.lines(ws) if longterm.citation(line) in places]
    loaded = [e for e in replaced if e.layer.in_view and e.layer is not longterm.LAYER]
    for entry in loaded + _in_view(ws, replaced) + reworded:
        ws.notice(f"the host still loads {entry.place} on every turn; edit that line too")


def _in_view(ws: Workspace, replaced: list[Entry]) -> list[Entry]:
    """Return the lines of the long-term files that say the same, under whatever heading."""
    loaded = [source for source in longterm.sources(ws) if source.path in longterm.NAMES]
    lines = [entry for source in loaded for entry in markdown.read(ws, source)]
    # A line with no subject may be about something else than a note that has one.
    same = {
        entry
        for group in groups(replaced + lines)
        for old in set(group) & set(replaced)
        for entry in group
        if entry.identity == old.identity or not old.subject
    }
    return [e for e in lines if e in same or any(longterm.is_copy(e, old) for old in replaced)]
