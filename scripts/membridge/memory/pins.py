"""The lines that we keep in view: private ones in MEMORY.md, and other places' in their own files.

Such a line ends with its source, and follows that note.
"""

from __future__ import annotations

import os
from collections.abc import Container
from functools import partial

from ..core import errors, files, walls, workspace
from ..core.entry import EVERYWHERE, PINNED, PRIVATE, SOURCE, Entry, Source, timing
from ..core.errors import Fault
from ..core.text import gap, newline, one_line
from ..core.walls import Caller
from ..core.workspace import Workspace
from ..formats import edit_markdown, erase, markdown
from ..language import folding
from . import daily, ledger, prose
from .ledger import Ledger

_SECTION = "Promoted from daily notes"
_CITATION_CHARS = 120  # at most, with the heading above a first line


def of_places(ws: Workspace, places: Container[str], known: Ledger) -> list[Entry]:
    """Return the lines of some places that still stand: the newest pin first, promotions last."""
    listed = [each for each in prose.longterm_sources(ws) if each.parse and each.place in places]
    standing = known.standing([line for source in listed for line in markdown.read(ws, source)])
    notes = {line: original(ws, line) for line in reversed(standing)}
    pinned = {e: note for e, note in notes.items() if not (note and prose.is_taken_out(ws, note))}
    promoted = {line for line, note in pinned.items() if note and PINNED not in note.marks}
    return sorted(pinned, key=promoted.__contains__)


def is_in_our_section(line: Entry) -> bool:
    return prose.is_projects(line) or _SECTION in line.headings


def said(line: Entry) -> str:
    """Return a line's words, without its source."""
    return line.text.rpartition(SOURCE)[0] if prose.citation(line) else line.shown


def add(ws: Workspace, note: Entry) -> list[Entry]:
    """Give a note its line, once. Return the lines that it took, which had the same words."""
    taken = []
    with ws.writing():
        for home in prose.homes(ws, note.place):
            lines = markdown.read(ws, home)
            if held := lines_of(lines, [note]):
                if timing(note.marks) not in ((), timing(held[0].marks)):
                    _swap(ws, home, [note], [note])
            else:
                alike = [line for line in lines if _is_reworded(ws, line, note)]
                files.rewrite(home.file, partial(_with_line, home, note, alike))
                taken += alike
    return taken[:1]


def check_room(ws: Workspace, place: str, text: str) -> None:
    """Raise a fault if a line for some text would not fit."""
    for home in prose.homes(ws, place):
        _check_length(home, prose.host_length(ws.read(home.file) + text) + _CITATION_CHARS)


def replace(ws: Workspace, old: list[Entry], new: list[Entry]) -> None:
    """Take out the lines of some notes, and give lines to others, where those stood if it can."""
    places = {PRIVATE, *(note.place for note in old)}
    with ws.writing():
        for home in (prose.home(ws, place) for place in places):
            if lines_of(markdown.read(ws, home), old):
                here = [n for n in new if home.file in (h.file for h in prose.homes(ws, n.place))]
                _swap(ws, home, old, here)
        for note in new:
            with ws.trying("the outdated line is gone, but the new one is left out"):
                add(ws, note)


def refresh(ws: Workspace, caller: Caller, known: Ledger) -> list[Entry]:
    """Follow the corrections that the lines missed, such as another machine's. Return them."""
    move_home(ws)
    heirs = []
    for place in {PRIVATE, *(each.place for each in prose.longterm_sources(ws) if each.parse)}:
        for line in markdown.read(ws, prose.home(ws, place)):
            note = original(ws, line)
            if not note:
                continue
            steps = known.successors([note])
            if steps is not None:
                current = [step for step in steps[-1:] if not step.is_forgotten]
                replace(ws, [note], current)
                heirs += current
            elif _is_left_behind(ws, note):
                replace(ws, [note], [])
            elif note.address != prose.citation(line):  # a merge has moved its lines
                replace(ws, [note], [note])
    return walls.visible(caller, heirs)


def follow_records(ws: Workspace) -> None:
    """Reword the lines that were promoted from a record, if someone has edited that since."""
    known = Ledger(ws)
    for home in prose.longterm_sources(ws):
        for line in filter(prose.citation, markdown.read(ws, home)):
            note = original(ws, line) if line.text.startswith(ledger.ECHOES) else None
            if note and (newer := known.edited([note])):
                replace(ws, [note], [newer])


def move_home(ws: Workspace) -> None:
    """Move the projects' lines that earlier releases put in MEMORY.md to their own files."""
    memory = prose.home(ws)

    def without_them(text: str) -> str:
        lines = _strays(ws, memory, text)
        for line in lines:  # first, so that a crash leaves two lines rather than none
            _rehouse(ws, line)
        return edit_markdown.remove_items(text, lines)

    if _strays(ws, memory, ws.read(memory.file)):
        with ws.writing():
            files.rewrite(memory.file, without_them)


def original(ws: Workspace, line: Entry) -> Entry | None:
    """Return the note that a line copies, if it still says the same."""
    note = prose.cited_note(ws, line)
    return note if note and ledger.is_copy(line, note) else None


def lines_of(lines: list[Entry], notes: list[Entry]) -> list[Entry]:
    """Return those lines that we wrote for any of some notes."""
    ours = filter(prose.citation, lines)
    return [line for line in ours if any(ledger.same(line, note) for note in notes)]


def _is_left_behind(ws: Workspace, note: Entry) -> bool:
    """Tell whether a pin was deleted from the file for everywhere. MEMORY.md has its copy."""
    home = prose.home(ws, note.place)
    is_shared = note.place == EVERYWHERE and PINNED in note.marks and os.path.exists(home.file)
    return is_shared and not lines_of(markdown.read(ws, home), [note])


def _is_reworded(ws: Workspace, line: Entry, note: Entry) -> bool:
    if set(folding.words(said(line))) != set(folding.words(note.statement)):
        return False
    earlier = original(ws, line)
    return earlier is not None and earlier.place == note.place


def _with_line(home: Source, note: Entry, alike: list[Entry], text: str) -> str:
    item = _item(note, "")
    taken = {line.text for line in alike}
    if outdated := [line for line in markdown.parse(home, text) if line.text in taken]:
        new = _spliced(text, outdated, item)
    elif home.parse:  # at the end of a project's file, so that addresses a model has seen hold
        new = text + (gap(text, 1) + item).replace("\n", newline(text))
    else:
        old = text or workspace.template(prose.MEMORY)
        new = edit_markdown.add_item(old, lambda title: title == _SECTION, _SECTION, item)
    _check_length(home, prose.host_length(new))
    return new


def _swap(ws: Workspace, home: Source, old: list[Entry], new: list[Entry]) -> None:
    """Within one file, put the lines of some notes where those of others are."""

    def change(text: str) -> str:
        lines = (home.parse or markdown.parse)(home, text)
        outdated = lines_of(lines, old)
        kept = [line for line in lines if line not in outdated]
        subject = _subject(outdated, old)
        items = "".join(_item(note, subject) for note in new if not lines_of(kept, [note]))
        changed = _spliced(text, outdated, items)
        if prose.host_length(changed) <= max(errors.HOST_FILE_CHARS, prose.host_length(text)):
            return changed
        return _spliced(text, outdated, "")

    files.rewrite(home.file, change)


def _rehouse(ws: Workspace, line: Entry) -> None:
    home = prose.home(ws, line.place)
    words = line.text.removeprefix(f"{line.project} — ")
    item = markdown.item(words, "", markdown.mark("project", line.project))
    if all(each.text != words for each in markdown.read(ws, home)):
        files.append(home.file, lambda text: gap(text, 1) + item)


def _subject(lines: list[Entry], notes: list[Entry]) -> str:
    """Return what some notes were about, as they or the start of their lines say it."""
    found = []
    for note in notes:
        # An earlier release's line in MEMORY.md starts with its project, which is no subject.
        for line in lines_of([each for each in lines if each.project == note.project], [note]):
            found += [note.subject, said(line).rpartition(f" — {one_line(note.text)}")[0]]
    return max(found, key=len, default="")


def _item(note: Entry, subject: str) -> str:
    """A correction is about whatever the note that it replaces was about: `subject`."""
    words = note.statement
    if not note.subject and subject.lower() not in words.lower():
        words = f"{subject} — {words}"
    marks = markdown.mark("project", note.project) + timing(note.marks)
    return markdown.item(f"{one_line(words)}{SOURCE}{note.address})", "", marks)


def _spliced(text: str, lines: list[Entry], items: str) -> str:
    """Put some items where the first line is, and take out the others."""
    return erase.rewritten(text, {line: items * (line is lines[0]) for line in lines})


def _check_length(home: Source, length: int) -> None:
    if length > errors.HOST_FILE_CHARS:
        raise Fault(f"{home.path} would pass the 20,000 characters that stay in view; prune it")


def _strays(ws: Workspace, memory: Source, text: str) -> list[Entry]:
    """Return the lines of MEMORY.md that are a project's, such as `shop — Never push`."""
    lines = markdown.parse(memory, text) if SOURCE in text else []
    for line in (each for each in lines if " — " in each.text and prose.citation(each)):
        start = line.text.partition(" — ")[0]
        if note := prose.cited_note(ws, line):
            line.owner = note.project
        elif " " not in start:  # its log was moved or deleted
            mark = f" project:{start} ".encode()
            if any(mark in ws.read_utf8(log.file) for log in daily.sources(ws)):
                line.owner = start
    return [line for line in lines if line.project]
