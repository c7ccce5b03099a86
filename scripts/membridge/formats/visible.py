"""A file's own lines, as far as the walls let them be seen."""

from __future__ import annotations

from ..core import files, redaction, twins, walls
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
    is_doubtful = source.path.endswith(".json") and (not entries or twins.original(source.path))
    is_walled = walls.hide_anything(caller._replace(forgotten=()))
    if not (is_walled or is_doubtful or any(entry in caller.forgotten for entry in entries)):
        # Only a recap can still repeat what was forgotten. Its lines are in no entry.
        copy = Source(ws, source.file, COPY)
        return ["" if Entry(copy, 0, 0, line) in caller.forgotten else line for line in found]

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
