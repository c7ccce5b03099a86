"""memory/quarters/: a summary for each quarter of the day, in a file for each day and place."""

from __future__ import annotations

import re

from ..core import clock, files
from ..core.entry import Entry, place_of, timing
from ..core.source import Layer, Source, file_of, names
from ..core.text import digest
from ..core.workspace import Workspace
from ..formats import markdown, sections

LAYER = Layer("quarter", echoed=True)
FOLDER = "memory/quarters"
NAMES = ("Night", "Morning", "Afternoon", "Evening")


def sources(ws: Workspace) -> list[Source]:
    return [
        Source(ws, ws.path(f"{FOLDER}/{name}"), LAYER, _entries, clock.leading_day(name))
        for name in names(ws, FOLDER, ".md")
    ]


def save(ws: Workspace, number: int, text: str, marks: tuple[str, ...], once: bool) -> str:
    """Add to a quarter of today. An earlier summary of it stays. Return the path."""
    path = f"{FOLDER}/{file_of(ws.today, place_of(marks))}"
    title = f"Q{number} ({6 * number - 6:02}:00-{6 * number:02}:00) — {NAMES[number - 1]}"
    # Of two machines' lines of marks that are the same, git would keep one.
    own = (f"kind:id@{digest(ws.time + text)[:4]}",) if marks and ws.is_in_git else ()
    item = markdown.item(text, ws.time, marks + own)

    def change(old: str) -> str:
        earlier = _entries(Source(ws, ws.path(path), LAYER), old) if once else []
        if any((e.text, timing(e.marks)) == (text, timing(marks)) for e in earlier):
            return old
        return sections.add(
            old or f"# {ws.today}\n", lambda name: _number(name) == number, title, item
        )

    with ws.writing():
        files.rewrite(ws.path(path), change)
    return path


def number_of(entry: Entry) -> int:
    return next(filter(None, map(_number, entry.headings)), 0)


def _number(heading: str) -> int:
    match = re.search(r"(?i)\bQ([1-4])\b", heading)
    return int(match[1]) if match else 0


def _entries(source: Source, text: str) -> list[Entry]:
    """MeshMorize puts a line with the time above each summary."""
    found, time = [], ""
    for entry in markdown.parse(source, text):
        if stamp := re.match(r"\*\*\w+ at:\*\* (\d\d:\d\d).*\n?", entry.text):
            time, entry.text = stamp[1], entry.text[stamp.end() :]
        entry.time, entry.subject = entry.time or time, ""
        if entry.text:
            found.append(entry)
    return found
