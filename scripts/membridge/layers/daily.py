"""memory/YYYY-MM-DD.md, the permanent log, and LATEST.md, a copy of its last entries."""

from __future__ import annotations

import re

from ..core import clock, files
from ..core.entry import Entry
from ..core.source import Layer, Source, names
from ..core.workspace import Workspace
from ..formats import markdown

LAYER = Layer("daily", appended=True, log=True, prose=True, named=True)
LATEST = "memory/LATEST.md"
LATEST_TITLE = "Latest entries"
_LATEST_COUNT = 50
_LATEST_CHARS = 2000


def sources(ws: Workspace) -> list[Source]:
    folder = ws.path("memory")
    return [
        Source(ws, f"{folder}/{name}", LAYER, None, day, _slug(name))
        for name in names(ws, "memory", ".md")
        if (day := clock.leading_day(name))
    ]


def source(ws: Workspace, day: str) -> Source:
    return Source(ws, ws.path(f"memory/{day}.md"), LAYER, date=day)


def entries(ws: Workspace, listed: list[Source], day: str) -> list[Entry]:
    """Return what was noted on a day, oldest first, without start entries."""
    found = [e for each in listed if each.date == day for e in markdown.read(ws, each)]
    return sorted((e for e in found if markdown.START not in e.marks), key=lambda e: e.order)


def last_active(ws: Workspace, listed: list[Source]) -> list[Entry]:
    """Return the entries of the latest day before today on which something was noted."""
    for day in dict.fromkeys(each.date for each in listed if each.date < ws.today):
        if found := entries(ws, listed, day):
            return found
    return []


def log(ws: Workspace, text: str, marks: tuple[str, ...] = ()) -> Entry:
    """Append one entry to today's log."""
    with ws.writing():
        today = source(ws, ws.today)
        added = markdown.item(text, ws.time, marks)
        lines = [0]

        def addition(old: str) -> str:
            gap = markdown.separator(old, ws.today)
            lines[0] = old.count("\n") + gap.count("\n") + 1
            return gap + added

        files.append(today.file, addition)
        if markdown.START not in marks:
            _copy_to_latest(ws, text)
    end = lines[0] + added.count("\n") - 1
    return Entry(today, lines[0], end, text, ws.today, ws.time, (), marks)


def adopt(ws: Workspace, day: str, notes: list[Entry]) -> None:
    """Move notes from a file that is about to drop them into a day's log. Safe to repeat."""
    target = source(ws, day)

    def addition(old: str) -> str:
        known = {entry.gist for entry in markdown.parse(target, old)}
        new = {note.gist: note for note in notes if note.gist not in known}
        items = "".join(markdown.item(note.text, note.time) for note in new.values())
        return items and markdown.separator(old, day) + items

    if notes:
        files.append(target.file, addition)


def _slug(name: str) -> str:
    """Return the words in a name such as 2026-05-11-lease-call.md."""
    return name[11:-3].replace("-", " ") if name[10] == "-" and name[11].isalpha() else ""


def _copy_to_latest(ws: Workspace, text: str) -> None:
    short = text if len(text) <= _LATEST_CHARS else text[:_LATEST_CHARS] + "…"
    added = markdown.item(short, f"{ws.today} {ws.time}")

    def change(old: str) -> str:
        new = old + markdown.separator(old, LATEST_TITLE) + added
        ours = list(re.finditer(r"(?m)^- \*\*\d{4}-.*\n(?:\r?\n)*(?:  .*\n(?:\r?\n)*)*", new))
        for match in reversed(ours[:-_LATEST_COUNT]):
            new = new[: match.start()] + new[match.end() :]
        return new

    with ws.trying("saved, but not in LATEST.md"):
        files.rewrite(ws.path(LATEST), change)
