"""Know a forgotten entry wherever a sync brings it back, and tell it from the same words anew."""

from __future__ import annotations

import os
import re
from datetime import datetime
from functools import cached_property

from ..core import clock, jsonfile, twins
from ..core.entry import SOURCE, Entry
from ..core.errors import Fault
from ..core.text import one_line
from ..core.walls import Caller
from ..core.workspace import Workspace
from ..formats import markdown, merge
from ..layers import daily
from ..state import forgotten

# What LATEST.md, a recap and DREAMS.md put around the words of an entry.
_EXTRACT = r"(?s)(?:> )?(?:- )?(?:\*\*\S+ (\S+)\*\* — |(\d\d:\d\d) |Promoted: )(.*)"
_EXTRACT_CHARS = 150  # none is cut shorter


class Removed:
    """The entries that any machine has forgotten, for `in` to ask."""

    def __init__(self, ws: Workspace) -> None:
        self._ws = ws

    def __contains__(self, entry: object) -> bool:
        assert isinstance(entry, Entry)
        if not entry.text or entry.is_forgotten:
            return False
        if not entry.layer.searched and self.has(as_extract(entry)):
            return True
        if entry.time:
            return self.has(key(entry))
        # With no time, the same words may have been written anew. Only a sign of a sync decides.
        is_copy = bool(entry.date) and (SOURCE in entry.text or entry.layer.tasks)
        if is_copy and self.has(_copy_key(entry)):
            return not self._is_noted_again(entry)
        return self.has(key(entry)) and self._is_merged(entry) and not self._is_noted_again(entry)

    def has(self, name: str) -> bool:
        return any(forgotten.digest(salt, name) in known for salt, known in self._digests.items())

    @cached_property
    def _digests(self) -> dict[str, set[str]]:
        found: dict[str, set[str]] = {}
        for name in forgotten.names(self._ws):
            try:
                record = forgotten.read(self._ws, name)
                known = found.setdefault(record["salt"], set())
                known.update(map(str, jsonfile.dig(record, "entries", [])))
            except (Fault, OSError) as error:
                self._ws.skip(f"{forgotten.FOLDER}/{name}", error)
        return found

    def _is_merged(self, entry: Entry) -> bool:
        """Git keeps both sides of a log unasked. Elsewhere, some version of the file lacks it."""
        if entry.layer.appended and self._ws.is_in_git:
            return True
        paths = twins.family(*os.path.split(self._ws.path(_file(entry))))
        versions = [side for path in paths for side in merge.sides(self._ws.read(path))]
        lines = [line.strip() for line in entry.text.split("\n")]
        return len(versions) > 1 and any(line not in text for text in versions for line in lines)

    def _is_noted_again(self, entry: Entry) -> bool:
        """Our commands log what they pin or put on a list, with its time."""
        first = entry.date or clock.shift(forgotten.names(self._ws)[0][:10], -1)
        logs = (log for log in daily.since(self._ws, first) if entry.date in ("", log.date))
        return any(
            note.gist.endswith(entry.gist) and note.project == entry.project
            for log in logs
            for note in markdown.read(self._ws, log)
            if note.time and note not in self
        )


def hidden_from(ws: Workspace, caller: Caller) -> Caller:
    return caller._replace(forgotten=Removed(ws)) if forgotten.names(ws) else caller


def leave_minute(ws: Workspace, caller: Caller) -> None:
    """Stamp a write a minute on if a forgotten entry has this one, or it could pass for that."""
    seconds = 0
    while isinstance(caller.forgotten, Removed) and caller.forgotten.has(f"{ws.today} {ws.time}"):
        seconds += 60
        ws.read_clock(seconds)


def key(entry: Entry) -> str:
    """Name an entry by its place, time and words, in the same way on every machine."""
    if turn := entry.marked("turn"):
        return f"turn:{turn[0]}"
    when = entry.when
    if entry.time and twins.bare(entry.path).endswith(".json"):  # it was read in our own zone
        when = str(datetime.fromisoformat(when).timestamp())
    # A file's name is part of a subject, and its twin has another.
    named = re.findall(r"[^\W_]+", entry.path.lower()) if entry.subject else []
    subject = [word for word in re.findall(r"[^\W_]+", entry.subject.lower()) if word not in named]
    file = _file(entry) if entry.subject or not entry.date else ""
    return "\n".join([entry.layer.name, file, entry.place, when, *subject, entry.gist])


def keys(entry: Entry) -> set[str]:
    """Name an entry, and the copies that another machine may have made of it."""
    has_copies = entry.date and not entry.layer.conversation
    return {key(entry), *([_copy_key(entry), *extracts(entry)] if has_copies else ())}


def times(entry: Entry) -> set[str]:
    """Return its minute, and the days of the files that it can be in, in any zone."""
    day = clock.leading_day(entry.date)
    return {entry.when, *(clock.shift(day, n) for n in (-1, 0, 1))} if day > "1" else {entry.date}


def extracts(entry: Entry) -> set[str]:
    """Return what `as_extract` gives for the lines that repeat an entry."""
    said = one_line(entry.statement)[:_EXTRACT_CHARS]
    return {f"{entry.time} {said}", f" {said}"}


def as_extract(line: Entry) -> str:
    return extract_of(f"{line.time} {line.text}" if line.time else line.text)


def extract_of(text: str) -> str:
    if not (parts := re.fullmatch(_EXTRACT, text)):
        return ""
    time = parts[1] or parts[2] or ""
    said = parts[3] if time else parts[3].rpartition(" (")[0] or parts[3]  # without its score
    return f"{time} {one_line(said)[:_EXTRACT_CHARS]}"


def _copy_key(entry: Entry) -> str:
    return f"{entry.project}\n{entry.date}\n{entry.gist}"


def _file(entry: Entry) -> str:
    return twins.original(entry.path) or entry.path
