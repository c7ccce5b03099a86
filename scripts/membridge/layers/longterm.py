"""What is always in view: MEMORY.md, CORE.md and USER.md, and each other place's file of pins."""

from __future__ import annotations

import os
import re

from ..core import files, twins
from ..core.entry import PINNED, SOURCE, Entry
from ..core.source import EVERYWHERE, PRIVATE, Layer, Source, file_of, names, place_named
from ..core.text import one_line
from ..core.workspace import Workspace
from ..formats import markdown
from . import daily

LAYER = Layer("longterm", prose=True, in_view=True)
MEMORY = "MEMORY.md"
NAMES = (MEMORY, "CORE.md", "USER.md")
DREAMS = "DREAMS.md"
# OpenClaw loads MEMORY.md itself, so what belongs to a project is kept here instead.
PROJECTS = "memory/project-pins"


def sources(ws: Workspace) -> list[Source]:
    found = [Source(ws, path, LAYER) for path in twins.family(ws.root, *NAMES)]
    for name in names(ws, PROJECTS, ".md"):
        path = ws.path(f"{PROJECTS}/{name}")
        found.append(Source(ws, path, LAYER, marked_entries, place=place_named(name)))
    return found


def home(ws: Workspace, place: str = PRIVATE) -> Source:
    """Return the file that a place's pins and promotions go to."""
    if not place:
        return Source(ws, ws.path(MEMORY), LAYER)
    path = ws.path(f"{PROJECTS}/{file_of('', place)}")
    return Source(ws, path, LAYER, marked_entries, place=place)


def homes(ws: Workspace, place: str) -> list[Source]:
    """A pin for everywhere is in MEMORY.md too, which OpenClaw loads and no project is sent to."""
    return [home(ws, place), *([home(ws)] if place == EVERYWHERE else [])]


def is_projects(line: Entry) -> bool:
    return line.path.startswith(PROJECTS + "/")


def marked_entries(source: Source, text: str) -> list[Entry]:
    """Parse a project's file. The mark keeps a correction from reaching other projects' lines."""
    entries = markdown.parse(source, text)
    for entry in entries:
        if not entry.marked("project"):
            entry.marks += markdown.mark("project", source.project)
    return entries


def with_projects(ws: Workspace, source: Source, text: str) -> list[Entry]:
    """Parse MEMORY.md, in which earlier releases put a project's pins as `shop — Never push`."""
    lines = markdown.parse(source, text)
    for line in lines:
        start, dash, _ = line.text.partition(" — ")
        if not (dash and citation(line)):
            continue
        if note := cited_note(ws, line):
            line.owner = note.project
        elif " " not in start:  # its log was moved or deleted
            mark = f" project:{start} ".encode()
            if any(mark in ws.read_utf8(log.file) for log in daily.sources(ws)):
                line.owner = start
    return lines


def is_taken_out(ws: Workspace, note: Entry) -> bool:
    """Tell whether a pinned note's line is gone. If someone deleted it, it is no longer a rule."""
    if PINNED not in note.marks or not note.layer.log:
        return False
    own, *others = (each.file for each in homes(ws, note.place))
    texts = (ws.read(file) for file in (own, *filter(os.path.exists, others)))
    return any(one_line(note.text) not in one_line(t).replace("<\\!--", "<!--") for t in texts)


def host_length(text: str) -> int:
    """The host counts UTF-16 units, so an emoji is two."""
    return len(text.encode("utf-16-le", "replace")) // 2


def citation(line: Entry) -> str:
    """Return the place that a line names as its source, if it does."""
    _, cited, place = line.text.rpartition(SOURCE)
    return place[:-1] if cited and re.fullmatch(r".+:\d+\)", place) else ""


def cited_note(ws: Workspace, line: Entry) -> Entry | None:
    """Return the log entry that a line cites. It is known by its words, since lines may move."""
    place = citation(line)
    if not place:
        return None
    logs = [Source(ws, ws.path(place.rpartition(":")[0]), daily.LAYER, date=line.date)]
    if joined := twins.original(logs[0].file):
        logs.append(Source(ws, joined, daily.LAYER, date=line.date))
    notes = [
        note for log in logs if log.path.startswith("memory/") for note in markdown.read(ws, log)
    ]
    notes.sort(key=lambda note: note.address != place)
    said = f" — {line.text.rpartition(SOURCE)[0]}"
    worded = [note for note in notes if said.endswith(f" — {one_line(note.text)}")]
    return next(iter(worded or [note for note in notes if note.address == place]), None)


def recite(ws: Workspace, path: str, before: str, after: str) -> None:
    """Keep the citations of a file's lines leading to them, when its text has changed."""

    def moved(match: re.Match[str]) -> str:
        old, new, number = before.split("\n"), after.split("\n"), int(match[2])
        said = old[number - 1] if 0 < number <= len(old) else ""
        same = [n for n, line in enumerate(new, 1) if line == said and said.strip()] or [number]
        shift = same[min(old[:number].count(said), len(same)) - 1] - number
        last = f"{match[3]}{int(match[4]) + shift}" if match[4] else ""
        return f"{match[1]}{number + shift}{last}"

    cited = rf"(?<![\w/])({re.escape(path)}(?::|#L))(\d{{1,9}})(?:(-L?)(\d{{1,9}}))?"
    for source in sources(ws):
        if path in ws.read(source.file):
            files.rewrite(source.file, lambda text: re.sub(cited, moved, text))
