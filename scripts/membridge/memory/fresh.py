"""memory/fresh/: five calendar days of recap and scratch notes, each dated by its heading."""

from __future__ import annotations

import os
import re
from datetime import date

from ..core import clock, files
from ..core.entry import Entry, Layer, Source
from ..core.text import gap, newline
from ..core.workspace import Workspace
from ..formats import markdown
from . import daily

LAYER = Layer("fresh", recaps=True)
FOLDER = "memory/fresh"
SLOTS = ("today", "yesterday", "2-days-ago", "3-days-ago", "4-days-ago")
_OPEN, _CLOSE = "<!-- mem-bridge:{} -->", "<!-- /mem-bridge:{} -->"
_DAY_NAME = r"(?i)\b(?:(?:to|yester|mon|tues|wednes|thurs|fri|satur|sun)day|\d days ago)\b"
_RECAP = ("> Recap", "> - ", _OPEN[:-6], _CLOSE[:-6])  # how the lines that we wrote start


def sources(ws: Workspace) -> list[Source]:
    listed = ws.names(FOLDER, ".md")
    return [Source(ws, ws.path(f"{FOLDER}/{name}"), LAYER, _notes) for name in listed]


def path(ws: Workspace, slot: int) -> str:
    return ws.path(f"{FOLDER}/{SLOTS[slot]}.md")


def heading_day(text: str) -> str:
    """Return the date that a page's first heading starts with, in our form or MeshMorize's."""
    return _read_title(text.split("\n", 120)[:120])[1]


def rotate(ws: Workspace) -> bool:
    """Put each page in the slot for its date. Return whether anything changed.

    Every step is one rename or one repeatable append, so the next run finishes an interrupted one.
    """
    with ws.writing():
        pages = {n: _day(ws, n) for n in range(len(SLOTS)) if os.path.exists(path(ws, n))}
        changed = False
        while wanted := {
            slot: age
            for slot, day in pages.items()
            if (age := clock.days_between(day, ws.today)) != slot
        }:
            movable = [s for s, age in wanted.items() if 0 <= age < len(SLOTS) and age not in pages]
            # With no free slot to move to, the oldest page leaves. That also breaks any cycle.
            outside = [s for s, age in wanted.items() if not 0 <= age < len(SLOTS)]
            slot = max(movable or outside or wanted)
            day = pages.pop(slot)
            if movable:
                files.move(path(ws, slot), path(ws, wanted[slot]))
                pages[wanted[slot]] = day
            else:
                _retire(ws, slot, day)
            changed = True
        for slot in range(len(SLOTS)):
            if slot not in pages:
                changed |= files.create(path(ws, slot), _title(clock.shift(ws.today, -slot)))
        return changed


def put_recap(ws: Workspace, kind: str, title: str, extracts: list[str]) -> bool:
    """Write a recap into today.md, in place of the last one of its kind."""
    opening, closing = _OPEN.format(kind), _CLOSE.format(kind)
    block = [opening, f"> Recap of {title}", *(f"> - {line}" for line in extracts), closing]

    def change(text: str) -> str:
        ending = newline(text)
        before, _, rest = text.partition(opening)
        inside, is_closed, after = rest.partition(closing)
        if not is_closed:
            return text + gap(text).replace("\n", ending) + ending.join(block) + ending
        notes = [row for row in inside.split(ending) if row.strip() and not row.startswith(_RECAP)]
        return before + ending.join(block + notes) + after

    with ws.writing():
        return files.rewrite(path(ws, 0), change)


def _title(day: str) -> str:
    return f"# {day} ({date.fromisoformat(day):%A})\n"


def _day(ws: Workspace, slot: int) -> str:
    """Return a page's date. One without a dated heading gets one, going by its last change."""
    file = path(ws, slot)
    if day := heading_day(files.read_text(file)):
        return day
    day = clock.shift(min(clock.day_and_time(os.path.getmtime(file))[0], ws.today), -slot)

    def titled(text: str) -> str:
        lines = text.split("\n")
        lines.insert(markdown.front_matter_length(lines), _title(day).replace("\n", newline(text)))
        return "\n".join(lines)

    files.rewrite(file, titled)
    return day


def _retire(ws: Workspace, slot: int, day: str) -> None:
    source = Source(ws, path(ws, slot), LAYER)
    text = None
    while text != (text := files.read_text(source.file)):  # an editor may save meanwhile
        notes = _notes(source, text)
        # The words of a heading with nothing under it, or of a comment, are notes as well.
        notes += _remarks(source, text, notes)
        for note in notes:
            note.date, note.text = day, ": ".join([*note.headings, note.text])
        daily.adopt(ws, notes)
    files.remove(source.file)


def _notes(source: Source, text: str) -> list[Entry]:
    """Return what someone wrote on a page, without what was generated."""
    notes = markdown.parse(source, "\n".join(_written(text)))
    day = heading_day(text)
    for note in notes:
        note.date = day
    return notes


def _remarks(source: Source, text: str, notes: list[Entry]) -> list[Entry]:
    covered = {n for note in notes for n in range(note.line, note.end_line + 1)}
    titles = " ".join(title for note in notes for title in note.headings)
    found = []
    for number, line in enumerate(_written(text), 1):
        words = line.strip("#<!->=*_|: \t\r")
        if words and number not in covered and words not in titles:
            found.append(Entry(source, number, number, words))
    return found


def _read_title(lines: list[str]) -> tuple[int, str, str]:
    """Return the first heading's index, its date if it has one, and its other words."""
    body = range(markdown.front_matter_length(lines), len(lines))
    index = next((i for i in body if markdown.heading(lines[i])), -1)
    title = lines[index][:200] if index >= 0 else ""
    if (day := clock.leading_day(title[2:])) and title.strip() == _title(day).strip():
        return index, day, ""  # our own, which spares every search the grammar of dates
    from ..language import dates

    for found in dates.mentions(title, date(2000, 1, 1)):
        before = re.sub(_DAY_NAME, "", title[: found.start])
        after = re.sub(_DAY_NAME, "", title[found.end :])
        is_day = found.first == found.last and re.search(r"\d{4}", title[found.start : found.end])
        if is_day and not re.search(r"\w", before):
            return index, found.first, (after + lines[index][200:]).strip(" \r()—–-:,")
    return index, "", ""


def _written(text: str) -> list[str]:
    """Blank out a page's date, our recaps, and MeshMorize's template and session blocks."""
    lines = text.split("\n")
    title, day, other_words = _read_title(lines)
    template = bool(day) and "🆕" in lines[title]
    if day:
        lines[title] = other_words and f"# {other_words}"
    generated: tuple[str, ...] = ()  # how such lines start, in the block that we are in
    preamble, last_heading = template, title
    for i, line in enumerate([each.strip() for each in lines]):
        if line.startswith(_OPEN[:-6]):
            generated = _RECAP
        elif re.fullmatch(r"## \W*Session (Resumed|Wrap — \d\d:\d\d \w+)", line):
            generated = ("",) if "Wrap" in line else (line, "**")
        preamble = preamble and (not line or line.startswith(">") or i <= title)
        is_first_line = i - last_heading <= 2 and not any(lines[last_heading + 1 : i])
        last_heading = i if line.startswith("#") else last_heading
        if template and is_first_line and re.fullmatch(r"[_*]?\(.*\)[_*]?", line):
            lines[i] = lines[last_heading] = ""  # a placeholder, and its heading
        elif i != title and re.fullmatch(r"# \d{4}-\d\d-\d\d \(\w+day\)", line):
            lines[i] = ""  # the other machine's title, after a merge
        elif (preamble and i != title) or line.startswith(generated):
            lines[i] = ""
        if line.startswith(_CLOSE[:-6]) or (line == "---" and generated != _RECAP):
            generated = ()
    return lines
