"""The permanent log, a file for each day and place, and LATEST.md, a copy of its last entries."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache

from ..core import clock, files, workspace
from ..core.entry import PINNED, PRIVATE, Entry, Layer, Source, file_of, place_marks, place_of
from ..core.text import digest, one_line
from ..core.workspace import Workspace
from ..formats import markdown
from ..language import date_parts

LAYER = Layer("daily", appended=True, log=True, prose=True, named=True)
# The subfolders of memory/ that hold other layers, or a host's drafts.
OTHER_FOLDERS = (
    "fresh",
    "checkpoints",
    "decisions",
    "quarters",
    "dreaming",
    "project-pins",
    "project-tasks",
)
LATEST = "memory/LATEST.md"
LATEST_TITLE = "Latest entries"
_SEAL, _EDITED = "kind:id@", "kind:edited"
_LATEST_COUNT = 50
_LATEST_CHARS = 2000
# A log's name may say what it is before its day.
_KINDS = ("journal", "diary", "daily", "log")
_DIARIES = ("journal", "diary", "daily", "days", "notes", "archive")


def sources(ws: Workspace) -> list[Source]:
    """List the logs, newest first, under any usual name and in any subfolder."""
    memory, found = ws.path("memory"), []
    for name in ws.names("memory", ""):
        path = f"{memory}/{name}"
        is_folder = name[-3:] != ".md" and name not in (*OTHER_FOLDERS, files.SECRETS)
        for each in files.walk(path, is_unread, ws.skip) if is_folder else ():
            found += _sources_at(ws, each, is_top=False)
        found += _sources_at(ws, path, is_top=True)
    return sorted(found, key=lambda source: source.date, reverse=True)


@cache  # the notes on topics are told from the logs by the same question
def dated(path: str, is_top: bool) -> tuple[str, str]:
    """Return the day of which a file is the log, or nothing, and the words after it in its name.

    In a subfolder of memory/, a date with words after it names a note on some topic.
    """
    folders, _, name = workspace.bare_name(path).rpartition("/")
    if name[10:] == ".md" and clock.leading_day(name):  # the usual case, fast
        return name[:10], ""
    if name.lower().startswith(_KINDS):
        name = re.sub(rf"(?i)^(?:{'|'.join(_KINDS)})[-_ ]", "", name)
    elif len(name) < 9 and name[0].isdigit():  # 2025/12/23.md, 2025-12/23.md, 2025/12-23.md
        above = re.search(r"/(\d{4}(?:[-/]\d\d?)?)$", folders)
        name = f"{above[1]}-{name}".replace("/", "-") if above else name
    day, rest = date_parts.split_day(name)
    if not day and name[-7:-3].isdigit():
        day, rest = date_parts.spelled_day(name[:-3]), name[-3:]
    has_words = rest[:1] in "-_ " and rest[1:2].isalpha()  # as in 2026-05-11-lease-call.md
    about = rest[1:-3].replace("-", " ") if has_words else ""
    is_log = day and rest.lower().endswith(".md") and (is_top or not about)
    return (day, about) if is_log else ("", "")


def in_folder(
    ws: Workspace, folder: str, layer: Layer, parse: Callable[[Source, str], list[Entry]] | None
) -> list[Source]:
    """List another layer's files, whose names start with their day, newest first."""
    top, listed = ws.path(folder), ws.names(folder, ".md")
    return [Source(ws, f"{top}/{name}", layer, parse, clock.leading_day(name)) for name in listed]


def is_diary(log: Source) -> bool:
    """Tell the log of a person's day from a job's output, which has a folder named for the job."""
    folders = log.path.lower().split("/")[1:-1]
    return all(name[0].isdigit() or name.startswith(_DIARIES) for name in folders)


def is_unread(path: str) -> bool:
    name = path.rpartition("/")[2]
    return name[0] == "." or name == "node_modules"


def source(ws: Workspace, day: str, place: str = PRIVATE) -> Source:
    return Source(ws, ws.path("memory/" + file_of(day, place)), LAYER, date=day)


def since(ws: Workspace, day: str) -> list[Source]:
    """Return our logs from a day on. Some are after today if the clock has gone back."""
    later = (name for name in files.names(ws.path("memory")) if day <= name[:10] < "3")
    return [log for name in later for log in _sources_at(ws, ws.path("memory/" + name), True)]


def entries(ws: Workspace, listed: list[Source], day: str) -> list[Entry]:
    """Return what was noted on a day, oldest first, without start entries."""
    found = [e for each in listed if each.date == day for e in markdown.read(ws, each)]
    return sorted((e for e in found if markdown.START not in e.marks), key=lambda e: e.order)


def log(ws: Workspace, text: str, marks: tuple[str, ...] = ()) -> Entry:
    """Append one entry to today's log of its place."""
    with ws.writing():
        today = source(ws, ws.today, place_of(marks))
        # Of two machines' last lines that are the same, git keeps one.
        if (marks and ws.is_in_git) or PINNED in marks or markdown.ECHO in marks:
            marks += (seal(ws.time, one_line(text)),)
        item = markdown.item(text, ws.time, marks)
        end = append(today.file, ws.today, item)
        entry = Entry(today, end + 1 - item.count("\n"), end, text, ws.today, ws.time, (), marks)
        if markdown.START not in marks and not entry.project:
            _copy_to_latest(ws, entry)
    return entry


def append(path: str, day: str, items: str) -> int:
    """Add to a day's file, and return the number of its last line."""
    return files.append(path, lambda old: markdown.separator(old, day) + items)


def seal(time: str, text: str) -> str:
    """Return the mark by which an entry's words are known to be the ones that were logged."""
    return _SEAL + digest(time + text)[:4]


def is_sealed(entry: Entry) -> bool:
    return any(mark.startswith(_SEAL) for mark in entry.marks)


def fits(entry: Entry, text: str) -> bool:
    """Tell whether a text is what was logged as a sealed entry. The release sealed it unjoined."""
    return any(seal(entry.time, form) in entry.marks for form in (one_line(text), text))


def is_edited(entry: Entry) -> bool:
    return _EDITED in entry.marks or (is_sealed(entry) and not fits(entry, entry.text))


def reseal(ws: Workspace, entry: Entry) -> None:
    """Take an entry's words as they are now for what was logged."""

    def change(text: str) -> str:
        lines = text.split("\n")
        mark = seal(entry.time, one_line(entry.text))
        if markdown.ECHO in entry.marks and _EDITED not in entry.marks:
            mark += f" {_EDITED}"  # or its record's older words would hold again
        lines[entry.end_line - 1] = re.sub(_SEAL + r"\w+", mark, lines[entry.end_line - 1])
        return "\n".join(lines)

    files.rewrite(ws.path(entry.path), change)


def adopt(ws: Workspace, notes: list[Entry]) -> None:
    """Move notes from a file that is about to drop them into their days' logs. Safe to repeat."""
    for day, place in {(note.date, note.place) for note in notes}:
        logs = source(ws, day, place), source(ws, day)  # the second once held every place
        logged = (e for log in logs for e in markdown.parse(log, files.read_text(log.file)))
        known, items = {(entry.project, entry.gist) for entry in logged}, ""
        for note in notes:
            if (note.date, note.place) == (day, place) and (note.project, note.gist) not in known:
                known.add((note.project, note.gist))
                marks = dict.fromkeys(note.marks + place_marks(place))
                items += markdown.item(note.text, note.time, tuple(marks))
        if items:
            append(logs[0].file, day, items)


def _sources_at(ws: Workspace, path: str, is_top: bool) -> list[Source]:
    day, words = dated(path, is_top)
    return [Source(ws, path, LAYER, None, day, words)] if day else []


def _copy_to_latest(ws: Workspace, entry: Entry) -> None:
    short = entry.text if len(entry.text) <= _LATEST_CHARS else entry.text[:_LATEST_CHARS] + "…"
    added = markdown.item(short, entry.when, place_marks(entry.place))

    def change(old: str) -> str:
        new = old + markdown.separator(old, LATEST_TITLE) + added
        ours = list(re.finditer(r"(?m)^- \*\*\d{4}-.*\n(?:\r?\n)*(?:  .*\n(?:\r?\n)*)*", new))
        for match in reversed(ours[:-_LATEST_COUNT]):
            new = new[: match.start()] + new[match.end() :]
        return new

    with ws.trying("saved, but not in LATEST.md"):
        files.rewrite(ws.path(LATEST), change)
