"""What a note replaces, and all that must follow when it does."""

from __future__ import annotations

from ..core.entry import Entry, groups
from ..core.errors import UsageError
from ..core.workspace import Workspace
from ..formats import markdown
from ..layers import catalog, daily, facts, longterm, working
from ..search import corrections


def entry_at(ws: Workspace, place: str) -> Entry:
    """Return the entry at PATH:LINE."""
    path, _, lines = place.rpartition(":")
    line = lines.partition("-")[0]
    if not path or not line.isdecimal():
        raise UsageError(f"{place[:60]!r} is not PATH:LINE, as memory_search prints it")
    entry = catalog.entry_at(ws, catalog.locate(ws, path), int(line[:9]))
    if entry is None or not entry.layer.searched:
        raise UsageError(f"no entry at {path}:{line}; use a place from memory_search")
    return entry


def targets(ws: Workspace, places: list[str]) -> list[Entry]:
    """Return the entries at some places. What has already corrected one is replaced with it."""
    named = [entry_at(ws, place) for place in places]
    known = corrections.since(ws)
    latest = [last for entry in named for last in (known.chain([entry]) or [])[-1:]]
    return list({entry.place: entry for entry in named + latest}.values())


def marks(ws: Workspace, replaced: list[Entry]) -> tuple[str, ...]:
    """Name each statement, and those of its copies that the name alone would not reach."""
    # The clock has gone back if a log is dated later than today.
    ahead = [e for s in daily.sources(ws) if s.date > ws.today for e in markdown.read(ws, s)]
    ahead = [entry for entry in ahead if entry.identity in {old.identity for old in replaced}]
    names = [entry.digest for entry in ahead]
    for entry in replaced + _in_view(ws, replaced):
        names += [name for name in (entry.digest, corrections.any_day(entry)) if name not in names]
    return tuple(f"replaces:{name}" for name in names)


def follow(ws: Workspace, replaced: list[Entry]) -> None:
    """Bring the files that state only what holds into line with a correction."""
    facts.retire(ws, replaced)
    with ws.trying("saved, but CONTEXT.md is as it was"):
        working.drop_decisions(ws, replaced)
    for entry in _in_view(ws, replaced):
        ws.notice(f"the host still loads {entry.place} on every turn; edit that line too")


def _in_view(ws: Workspace, replaced: list[Entry]) -> list[Entry]:
    """Return the lines of the long-term files that say the same, under whatever heading."""
    lines = [entry for source in longterm.sources(ws) for entry in markdown.read(ws, source)]
    same = [group for group in groups(replaced + lines) if set(group) & set(replaced)]
    return [entry for group in same for entry in group if entry not in replaced]
