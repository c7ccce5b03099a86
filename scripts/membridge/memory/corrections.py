"""Write a correction, whether a command asks for it or someone has edited a pin by hand."""

from __future__ import annotations

import os
from functools import partial

from ..core import clock, walls
from ..core.entry import PINNED, SOURCE, Entry, Source, carried, place_marks
from ..core.errors import UsageError
from ..core.walls import Caller
from ..core.workspace import Workspace
from ..formats import markdown
from . import boards, catalog, daily, facts, ledger, pins, prose
from .ledger import Ledger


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
    """Return the entries at some addresses with their corrections, and the latest form of each."""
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
    """Log a note that replaces some entries. It is pinned if one of them was."""
    with ws.writing():
        loaded = _loaded(ws, replaced)
        is_pin = bool(pins.lines_of(loaded, replaced)) or any(map(prose.is_projects, loaded))
        marks += marks_for(ws, replaced)
        if is_pin and PINNED not in marks:
            marks += (PINNED,)
        new = daily.log(ws, text, marks)

        facts.retire(ws, replaced)
        with ws.trying("saved, but CONTEXT.md is as it was"):
            boards.drop_decisions(ws, replaced)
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
        names += [name for name in (entry.digest, ledger.any_day(entry)) if name not in names]
    return tuple(f"replaces:{name}" for name in names)


def follow(ws: Workspace, homes: list[Source]) -> None:
    """Bring a pin and its note to one wording. Hosts load pins themselves, so this is written."""
    for home in homes:
        with ws.trying("an edit to a pin was not followed"):
            for _ in range(ws.read(home.file).count(SOURCE)):  # each one settled moves the lines
                if not _edited(ws, home):
                    break
                with ws.writing():
                    if pair := _edited(ws, home):  # unless another process was first
                        _settle(ws, *pair)


def _name_what_is_left(ws: Workspace, caller: Caller, replaced: list[Entry], new: Entry) -> None:
    """We rewrite no line that someone else wrote or reworded."""
    addresses = {entry.address for entry in replaced}
    left = [entry for entry in replaced if entry.layer.in_view and entry.layer != prose.LONGTERM]
    left += [line for line in _loaded(ws, replaced) if line.path in prose.LONGTERM_NAMES]
    left += [e for e in markdown.read(ws, prose.home(ws)) if prose.citation(e) in addresses]
    for entry in walls.visible(caller, (e for e in left if prose.citation(e) != new.address)):
        ws.notice(f"the host still loads {entry.address} on every turn; edit that line too")


def _loaded(ws: Workspace, replaced: list[Entry]) -> list[Entry]:
    """Return the lines of the long-term files that say the same as some entries."""
    sources = [each for each in prose.longterm_sources(ws) if each.path in prose.LONGTERM_NAMES]
    sources += [prose.home(ws, name) for name in {e.place for e in replaced} if name]
    lines = [line for source in sources for line in markdown.read(ws, source)]
    found = set(pins.lines_of(lines, replaced))
    for group in ledger.gather(replaced + lines):
        for old in set(group) & set(replaced):
            # A line with no subject may be about something else than a note that has one.
            found.update(e for e in group if not old.subject or ledger.same(e, old))
    return [line for line in lines if line in found]


def _edited(ws: Workspace, home: Source) -> tuple[Entry, Entry] | None:
    """Find a line of ours, and the standing note from which it now differs."""
    lines = markdown.read(ws, home)
    for line in (each for each in lines if prose.citation(each) and not pins.original(ws, each)):
        cited, likeness = prose.cited_note(ws, line), partial(ledger.shared_words, line)
        # A merge may have moved the note, so any pin of that day may be the one.
        logs = [log for log in daily.since(ws, line.date or ws.today) if log.date == line.date]
        pinned = [e for log in logs for e in markdown.read(ws, log) if PINNED in e.marks]
        for note in sorted(filter(None, [cited, *pinned]), key=likeness, reverse=True):
            # An agent may cite a log under a summary of its own, which corrects nothing.
            is_alike = pins.is_in_our_section(line) and likeness(note) >= 0.5
            is_ours = is_alike or (note is cited and PINNED in note.marks)
            is_at_home = home.file in (each.file for each in prose.homes(ws, note.place))
            is_lost = is_ours and is_at_home and not pins.lines_of(lines, [note])
            if is_lost and Ledger(ws).read(daily.since(ws, note.date)).stands(note):
                return line, note
    return None


def _settle(ws: Workspace, line: Entry, note: Entry) -> None:
    """An edit made by hand wins over our copy. If the line still fits the seal, the log has it."""
    words = pins.said(line)
    if daily.is_sealed(note):
        forms = (words, words.partition(" — ")[2])  # a line may start with its subject
        is_logs_edit = any(daily.fits(note, form) for form in forms)
    else:  # earlier releases sealed few entries, so the file that was saved last has the edit
        is_logs_edit = os.path.getmtime(ws.path(note.path)) > os.path.getmtime(ws.path(line.path))
    if is_logs_edit:
        daily.reseal(ws, note)
        stale = [e for home in prose.homes(ws, note.place) for e in markdown.read(ws, home)]
        pins.replace(ws, [e for e in stale if e.text == line.text], [note])
    else:
        marks = (*carried(note.marks), *place_marks(note.place), PINNED)
        new = daily.log(ws, words, marks + marks_for(ws, [note]))
        pins.replace(ws, [note, line], [new])
