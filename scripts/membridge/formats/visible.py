"""A file's own lines, as far as the walls let them be seen."""

from __future__ import annotations

from ..core import files, redaction, walls
from ..core.entry import Entry
from ..core.source import COPY, Source
from ..core.walls import Caller
from ..core.workspace import Workspace
from . import blocks, markdown


def lines(ws: Workspace, caller: Caller, source: Source) -> list[str]:
    """Return a file's lines, masked. Those behind a wall are blank, so the numbers still hold."""
    text = redaction.mask(files.read_text(source.file), keep_lines=True)
    found = [line.rstrip("\r") for line in text.removesuffix("\n").split("\n")]
    if not walls.hide_anything(caller):
        return found

    entries = markdown.read(ws, source)
    if not walls.hide_anything(caller._replace(forgotten=())):
        # A recap is in no entry, so each of its lines is asked for as a copy.
        copy = Source(ws, source.file, COPY)
        recaps = (Entry(copy, n, n, line) for n, line in enumerate(found, 1) if line[:1] == ">")
        for entry in (each for each in (*entries, *recaps) if each in caller.forgotten):
            found[entry.line - 1 : entry.end_line] = [""] * (entry.end_line - entry.line + 1)
        return found

    shown: set[int] = set()
    hidden: set[int] = set()
    for entry in entries:
        # In a copy such as LATEST.md, a line with no place may be anyone's.
        is_allowed = walls.allows(caller, entry) and (source.layer.searched or entry.place)
        (shown if is_allowed else hidden).update(range(entry.line, entry.end_line + 1))
    if shown and not hidden and source.layer.prose:
        return found

    # What is in no entry, such as a recap, is withheld. A heading goes with the entry below it.
    is_above_shown = False
    for number in range(len(found), 0, -1):
        if number in shown or number in hidden:
            is_above_shown = is_kept = number not in hidden
        else:
            is_kept = is_above_shown and bool(blocks.heading(found[number - 1]))
        if not is_kept:
            found[number - 1] = ""
    return found
