"""The lines that we keep in view: personal ones in MEMORY.md, and a project's in its own file.

Such a line ends with its source, and follows that note. Once someone rewords it, it is theirs.
"""

from __future__ import annotations

from ..core import bundle, files, limits, walls
from ..core.entry import PINNED, SOURCE, Entry
from ..core.errors import Fault
from ..core.source import Source
from ..core.text import clip, count, gap, newline, one_line
from ..core.walls import Caller
from ..core.workspace import Workspace
from ..formats import markdown, sections
from ..layers import longterm
from . import copies
from .standing import Ledger

_SECTION = "Promoted from daily notes"


def of_project(ws: Workspace, name: str, known: Ledger | None = None) -> list[Entry]:
    """Return a project's lines that still stand: its newest pin first, and promotions last."""
    listed = [source for source in longterm.sources(ws) if source.project or source.parse]
    listed = [source for source in listed if source.project.lower() in ("", name.lower())]
    lines = [line for source in listed for line in markdown.read(ws, source)]
    lines = [line for line in lines if name and line.project == name]
    standing = (known or Ledger.load(ws)).standing(lines) if lines else []

    def is_promotion(line: Entry) -> bool:
        note = original(ws, line)
        return bool(note and PINNED not in note.marks)

    standing.reverse()
    return sorted(standing, key=is_promotion)


def said(line: Entry) -> str:
    """Return a line's words, without its source."""
    return line.text.rpartition(SOURCE)[0] if longterm.citation(line) else line.shown


def add(ws: Workspace, note: Entry) -> None:
    """Give a note its line, once."""
    home, item = longterm.home(ws, note.project), _item(note, "")

    def change(text: str) -> str:
        if note.project:
            new = _listed(text, item)
        else:
            old = text or bundle.template(longterm.MEMORY)
            new = sections.add(old, lambda title: title == _SECTION, _SECTION, item)
        if longterm.host_length(new) > limits.HOST_FILE_CHARS:
            raise Fault(_full(home))
        return new

    with ws.writing():
        if not lines_of(markdown.read(ws, home), [note]):
            files.rewrite(home.file, change)


def replace(ws: Workspace, old: list[Entry], new: list[Entry]) -> None:
    """Take out the lines of some notes, and give lines to others: in their place, if it can be."""
    with ws.writing():
        elsewhere = list(new)
        for project in {"", *(note.project for note in old)}:
            home = longterm.home(ws, project)
            if lines_of(markdown.read(ws, home), old):
                _swap(ws, home, old, [note for note in new if note.project == project])
                elsewhere = [note for note in elsewhere if note.project != project]
        for note in elsewhere:
            with ws.trying("the outdated line is gone, but the new one is left out"):
                add(ws, note)


def refresh(ws: Workspace, caller: Caller, known: Ledger) -> list[Entry]:
    """Follow the corrections that the lines missed, such as another machine's. Return them."""
    move_home(ws)
    heirs = []
    for project in {source.project for source in longterm.sources(ws)}:
        for line in markdown.read(ws, longterm.home(ws, project)):
            note = original(ws, line)
            if not note:
                continue
            steps = known.successors([note])
            if steps is not None:
                current = [step for step in steps[-1:] if not step.is_forgotten]
                replace(ws, [note], current)
                heirs += current
            elif note.address != longterm.citation(line):  # a merge has moved its lines
                replace(ws, [note], [note])
    return walls.visible(caller, heirs)


def move_home(ws: Workspace) -> list[Entry]:
    """Move the projects' lines that earlier releases put in MEMORY.md to their own files."""
    memory = longterm.home(ws)

    def strays(text: str) -> list[Entry]:
        return [line for line in longterm.with_projects(ws, memory, text) if line.project]

    def without_them(text: str) -> str:
        lines = strays(text)
        for line in lines:  # first, so that a crash leaves two lines rather than none
            _rehouse(ws, line)
        return sections.remove(text, lines)

    text = ws.read(memory.file)
    found = strays(text) if SOURCE in text else []
    if found:
        with ws.writing():
            files.rewrite(memory.file, without_them)
    return found


def listing(ws: Workspace, caller: Caller) -> list[str]:
    """Say which pins are a project's, and how to make one personal. Empty if there are none."""
    sources = [source for source in longterm.sources(ws) if source.project]
    lines = [line for source in sources for line in markdown.read(ws, source)]
    listed = []
    for line in walls.visible(caller, lines):
        place = (original(ws, line) or line).address  # a log's lines do not move
        listed.append(f"  {place} (in {line.project}) {clip(said(line), 200)}")
    if len(listed) < len(lines):
        listed.append(f"  {len(lines) - len(listed)} more in {longterm.PROJECTS}/")
    if not lines:
        return []
    return [
        f"{count(len(lines), 'pin')} made in a project, and in view only there:",
        *listed,
        "To make one personal: auto_log 'ITS TEXT' --replaces PLACE --everywhere",
    ]


def original(ws: Workspace, line: Entry) -> Entry | None:
    """Return the note that a line copies, if it still says the same."""
    note = longterm.cited_note(ws, line)
    return note if note and copies.is_copy(line, note) else None


def lines_of(lines: list[Entry], notes: list[Entry]) -> list[Entry]:
    """Return those lines that we wrote for any of some notes."""
    ours = filter(longterm.citation, lines)
    return [line for line in ours if any(copies.same(line, note) for note in notes)]


def _swap(ws: Workspace, home: Source, old: list[Entry], new: list[Entry]) -> None:
    """Within one file, put the lines of some notes where those of others are."""

    def change(text: str) -> str:
        lines = (home.parse or markdown.parse)(home, text)
        outdated = lines_of(lines, old)
        kept = [line for line in lines if line not in outdated]
        subject = _subject(outdated, old)
        items = "".join(_item(note, subject) for note in new if not lines_of(kept, [note]))
        changed = _spliced(text, outdated, items)
        if longterm.host_length(changed) <= max(limits.HOST_FILE_CHARS, longterm.host_length(text)):
            return changed
        ws.notice(f"the outdated line is gone, but the new one is left out: {_full(home)}")
        return _spliced(text, outdated, "")

    files.rewrite(home.file, change)


def _rehouse(ws: Workspace, line: Entry) -> None:
    home = longterm.home(ws, line.project)
    words = line.text.removeprefix(f"{line.project} — ")
    item = markdown.item(words, "", markdown.mark("project", line.project))
    if all(each.text != words for each in markdown.read(ws, home)):
        files.rewrite(home.file, lambda text: _listed(text, item))


def _listed(text: str, item: str) -> str:
    """Add an item at the end of a project's file, so that the places that a model has seen hold."""
    return text + (gap(text, 1) + item).replace("\n", newline(text))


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
    marks = markdown.mark("project", note.project)
    return markdown.item(f"{one_line(words)}{SOURCE}{note.address})", "", marks)


def _spliced(text: str, lines: list[Entry], items: str) -> str:
    """Put some items in the place of the first line, and take out the others."""
    rows = text.split("\n")
    for line in reversed(lines):
        added = items.replace("\n", newline(text)).split("\n")[:-1] if line is lines[0] else []
        rows[line.line - 1 : line.end_line] = added
    return "\n".join(rows)


def _full(home: Source) -> str:
    return f"{home.path} would pass the 20,000 characters that can be kept in view; prune it"
