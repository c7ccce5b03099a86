"""An edit made by hand wins over the copies that we made of those words.

A log's entry that has copies is sealed. Whichever side no longer fits the seal was edited.
"""

from __future__ import annotations

import os
import re

from ..core.entry import PINNED, Entry, carried, place_marks
from ..core.source import Source
from ..core.workspace import Workspace
from ..formats import markdown
from ..layers import daily, longterm

_LINE = rb"(?m)^- (.*) \(source: (memory/[^:\n]+):\d+\)[ \t\r]*$"


def follow(ws: Workspace) -> None:
    """Bring a pin and its note to one wording. Hosts load pins themselves, so this is written."""
    for home in longterm.sources(ws):
        cited = re.findall(_LINE, ws.read_utf8(home.file))
        if not all(_is_logged(ws, words, os.fsdecode(path)) for words, path in cited):
            with ws.trying("an edit to a pin was not followed"):
                for _ in cited:  # each one that is settled moves the lines
                    if not (_edited(ws, home) and _settle(ws, home)):
                        break


def _is_logged(ws: Workspace, words: bytes, path: str) -> bool:
    """Every command asks this of every pin, so nothing is parsed."""
    log = ws.path(path)
    return not os.path.isfile(log) or b"** %b %b\n" % ("—".encode(), words) in ws.read_utf8(log)


def _edited(ws: Workspace, home: Source) -> tuple[Entry, Entry] | None:
    """Find a line of ours, and the standing note from which it now differs."""
    from . import copies, pins
    from .standing import Ledger

    lines = markdown.read(ws, home)
    for line in lines:
        note = longterm.cited_note(ws, line)
        if not note or copies.is_copy(line, note) or pins.lines_of(lines, [note]):
            continue
        # An agent may cite a log under a summary of its own, which corrects nothing.
        is_promotion = pins.is_in_our_section(line) and copies.shared_words(line, note) >= 0.5
        is_at_home = home.file in (each.file for each in longterm.homes(ws, note.place))
        is_ours = is_at_home and (PINNED in note.marks or is_promotion)
        if is_ours and Ledger(ws).read(daily.since(ws, note.date)).stands(note):
            return line, note
    return None


def _settle(ws: Workspace, home: Source) -> bool:
    from . import pins, replacing

    with ws.writing():
        if not (pair := _edited(ws, home)):  # another process was first
            return False
        line, note = pair
        words = pins.said(line)
        if _is_logs_edit(ws, note, line, words):
            daily.reseal(ws, note)
            stale = [e for h in longterm.homes(ws, note.place) for e in markdown.read(ws, h)]
            pins.replace(ws, [e for e in stale if e.text == line.text], [note])
        else:
            marks = (*carried(note.marks), *place_marks(note.place), PINNED)
            new = daily.log(ws, words, marks + replacing.marks_for(ws, [note]))
            pins.replace(ws, [note, line], [new])
    return True


def _is_logs_edit(ws: Workspace, note: Entry, line: Entry, words: str) -> bool:
    if daily.is_sealed(note):
        forms = (words, words.partition(" — ")[2])  # a line may start with its subject
        return any(daily.fits(note, form) for form in forms)
    # Earlier releases sealed few entries, so the file that was saved last has the edit.
    return os.path.getmtime(ws.path(note.path)) > os.path.getmtime(ws.path(line.path))
