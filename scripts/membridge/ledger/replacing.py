"""Write a correction: what it replaces, its marks, and all that must follow."""

from __future__ import annotations

from ..core import clock, walls
from ..core.entry import PINNED, Entry
from ..core.errors import UsageError
from ..core.walls import Caller
from ..core.workspace import Workspace
from ..formats import markdown
from ..layers import catalog, daily, facts, longterm, working
from . import copies, pins
from .standing import Ledger


def entry_at(ws: Workspace, caller: Caller, address: str) -> Entry:
    """Return the entry at PATH:LINE, if it may be seen from here."""
    path, _, lines = address.rpartition(":")
    digits = lines.partition("-")[0]
    if not path or not digits.isdecimal():
        raise UsageError(f"{address[:60]!r} is not PATH:LINE, as memory_search prints it")
    line = int(digits[:9])
    entries = markdown.read(ws, catalog.locate(ws, path, caller.folder))
    found = [entry for entry in entries if entry.line <= line <= entry.end_line]
    found = [entry for entry in found if entry.line == line] or found
    if not found or not found[0].layer.searched or found[0].is_forgotten:
        raise UsageError(f"no entry at {path}:{line}; use an address from memory_search")
    if not walls.allows(caller, found[0]):
        raise UsageError(f"{path}:{line} is behind a wall; change it from where it was written")
    if found[1:]:
        raise UsageError(f"several records share {path}:{line}; give each a line of its own")
    return found[0]


def targets(ws: Workspace, caller: Caller, addresses: list[str]) -> tuple[list[Entry], list[Entry]]:
    """Return the entries at some addresses, with what has already corrected them, and then the
    latest form of each."""
    found, latest = [], []
    known = Ledger.load(ws) if addresses else Ledger(ws)
    for entry in (entry_at(ws, caller, address) for address in addresses):
        note = pins.original(ws, entry) or entry
        forms = [entry, note, *(known.chain([note]) or [])[-1:]]
        forms = [form for form in walls.visible(caller, forms) if not form.is_forgotten]
        found += forms
        latest.append(forms[-1])
    return list({entry.address: entry for entry in found}.values()), latest


def log(
    ws: Workspace, caller: Caller, text: str, marks: tuple[str, ...], replaced: list[Entry]
) -> Entry:
    """Log a note in the place of some entries. It is pinned if one of them was."""
    with ws.writing():
        loaded = _loaded(ws, replaced)
        is_pin = bool(pins.lines_of(loaded, replaced)) or any(map(longterm.is_projects, loaded))
        marks += marks_for(ws, replaced)
        if is_pin and PINNED not in marks:
            marks += (PINNED,)
        new = daily.log(ws, text, marks)

        facts.retire(ws, replaced)
        with ws.trying("saved, but CONTEXT.md is as it was"):
            working.drop_decisions(ws, replaced)
        with ws.trying("saved, but the pins are as they were"):
            pins.replace(ws, replaced, [new] if is_pin else [])
    _name_what_is_left(ws, caller, replaced, new)
    return new


def marks_for(ws: Workspace, replaced: list[Entry]) -> tuple[str, ...]:
    """Name each statement, and those of its copies that the name alone would not reach."""
    identities = {entry.identity for entry in replaced}
    names = []
    for source in daily.since(ws, clock.shift(ws.today, 1)):  # the clock has gone back
        names += [e.digest for e in markdown.read(ws, source) if e.identity in identities]
    for entry in replaced + _loaded(ws, replaced):
        names += [name for name in (entry.digest, copies.any_day(entry)) if name not in names]
    return tuple(f"replaces:{name}" for name in names)


def _name_what_is_left(ws: Workspace, caller: Caller, replaced: list[Entry], new: Entry) -> None:
    """We rewrite no line that someone else wrote or reworded."""
    places = {entry.address for entry in replaced}
    left = [entry for entry in replaced if entry.layer.in_view and entry.layer != longterm.LAYER]
    left += [line for line in _loaded(ws, replaced) if line.path in longterm.NAMES]
    left += [e for e in markdown.read(ws, longterm.home(ws)) if longterm.citation(e) in places]
    for entry in walls.visible(caller, (e for e in left if longterm.citation(e) != new.address)):
        ws.notice(f"the host still loads {entry.address} on every turn; edit that line too")


def _loaded(ws: Workspace, replaced: list[Entry]) -> list[Entry]:
    """Return the lines of the long-term files that say the same as some entries."""
    sources = [source for source in longterm.sources(ws) if source.path in longterm.NAMES]
    sources += [longterm.home(ws, name) for name in {e.place for e in replaced} if name]
    lines = [line for source in sources for line in markdown.read(ws, source)]
    found = set(pins.lines_of(lines, replaced))
    for group in copies.gather(replaced + lines):
        for old in set(group) & set(replaced):
            # A line with no subject may be about something else than a note that has one.
            found.update(e for e in group if not old.subject or copies.same(e, old))
    return [line for line in lines if line in found]
