"""memory/forgotten/: salted digests of what each forget removed, and of its phrase.

Each forget is a file of its own, so two machines never conflict. Earlier releases kept phrases in
memory/forgotten.json and delete whatever matches one, so that file is only read.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import cached_property

from ..core import Json, clock, files, jsonfile, workspace
from ..core.entry import SOURCE, Entry
from ..core.errors import Fault, UnreadableFile
from ..core.text import one_line
from ..core.walls import Caller
from ..core.workspace import Workspace
from ..language import folding

FOLDER = "memory/forgotten"
_TOLD = "swept.json"  # in the cache: the forgets that need no telling
# The host may stamp the request to forget a little after the command has run.
GRACE_MS = 60_000
_SIGN = r"(?<=[A-Za-z])(?:\+\+|#)(?![A-Za-z#+])"
_FIELDS = {"salt": str, "digest": str, "words": int, "until_ms": int}

# What LATEST.md, a recap and DREAMS.md put around the words of an entry.
_EXTRACT = r"(?s)(?:> )?(?:- )?(\*\*(\S+ \S+)\*\* — |(\d\d:\d\d) |Promoted: |)(.*)"
_EXTRACT_CHARS = 150  # none is cut shorter


def names(ws: Workspace) -> list[str]:
    return [name for name in files.names(ws.path(FOLDER)) if name.endswith(".json")]


def load(ws: Workspace) -> list[Json]:
    """Return every record. Of the old file, each version that two machines left counts."""
    from ..formats import edit_markdown

    found = [_read(ws, name) for name in names(ws)]
    for path in ws.twins(FOLDER + ".json"):
        for text in edit_markdown.sides(files.read_text(path)):
            old = _checked(jsonfile.dig(jsonfile.parse(text, path), "phrases", None), path)
            found += (record | {"name": record["salt"]} for record in old)
    return found


def add(
    ws: Workspace, keys: Iterable[str], phrase: Sequence[str], places: Iterable[str] | None
) -> None:
    """Record a forget. With no `places`, its phrase counts in all."""
    # With one salt for all, an entry is hashed once however many forgets there were.
    salt = next((record["salt"] for record in load(ws) if "entries" in record), "")
    salt = salt or os.urandom(16).hex()
    record = {
        "salt": salt,
        "until_ms": round(ws.now.timestamp() * 1000) + GRACE_MS,
        "digest": _salted(salt, " ".join(phrase)) if phrase else "",
        "words": len(phrase),
        "places": None if places is None else sorted(_salted(salt, place) for place in places),
        "entries": sorted(_salted(salt, key) for key in keys),
    }
    name = f"{ws.today}-{os.urandom(6).hex()}.json"
    with ws.writing():
        files.create(ws.path(f"{FOLDER}/{name}"), jsonfile.dumps(record))
        mark_told(ws, [name])


def untold(ws: Workspace) -> list[Json]:
    """Return the phrases that other machines forgot, and that the person has not heard of here."""
    told = jsonfile.load_cache(ws.cache(_TOLD))
    return [record for record in load(ws) if record["words"] and record["name"] not in told]


def mark_told(ws: Workspace, names: list[str]) -> None:
    told = jsonfile.load_cache(ws.cache(_TOLD))
    jsonfile.save_cache(ws.cache(_TOLD), told | dict.fromkeys(names, True))


def words(text: str) -> list[str]:
    """Return the words by which a phrase is matched. C, C++ and C# are three."""
    if "+" in text or "#" in text:
        text = re.sub(_SIGN, lambda sign: "sharp" if sign[0] == "#" else "plusplus", text)
    return folding.words(text)


def with_phrase(records: list[Json], place: str, text: str) -> list[Json]:
    """Return the records whose phrase counts in a place, and is in a text."""
    records = [
        record
        for record in records
        if record["words"]
        and (record.get("places") is None or _salted(record["salt"], place) in record["places"])
    ]
    # Older records were made without the signs.
    wordings = {tuple(words(text)), tuple(folding.words(text))} if records else set()
    held: set[str] = set()
    for salt, size in {(record["salt"], record["words"]) for record in records}:
        runs = {said[i : i + size] for said in wordings for i in range(len(said) - size + 1)}
        held.update(_salted(salt, " ".join(run)) for run in runs)
    return [record for record in records if record["digest"] in held]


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
        return any(_salted(salt, name) in known for salt, known in self._digests.items())

    @cached_property
    def _digests(self) -> dict[str, set[str]]:
        found: dict[str, set[str]] = {}
        for name in names(self._ws):
            try:
                record = _read(self._ws, name)
                known = found.setdefault(record["salt"], set())
                known.update(map(str, jsonfile.dig(record, "entries", [])))
            except (Fault, OSError) as error:
                self._ws.skip(f"{FOLDER}/{name}", error)
        return found

    def _is_merged(self, entry: Entry) -> bool:
        """Git keeps both sides of a log unasked. Elsewhere, some version of the file lacks it."""
        from ..formats import edit_markdown

        if entry.layer.appended and self._ws.is_in_git:
            return True
        paths = self._ws.twins(_file(entry))
        versions = [side for path in paths for side in edit_markdown.sides(self._ws.read(path))]
        lines = [line.strip() for line in entry.text.split("\n")]
        return len(versions) > 1 and any(line not in text for text in versions for line in lines)

    def _is_noted_again(self, entry: Entry) -> bool:
        """Our commands log what they pin or put on a list, with its time."""
        from ..formats import markdown
        from . import daily

        first = entry.date or clock.shift(names(self._ws)[0][:10], -1)
        logs = (log for log in daily.since(self._ws, first) if entry.date in ("", log.date))
        return any(
            note.gist.endswith(entry.gist) and note.project == entry.project
            for log in logs
            for note in markdown.read(self._ws, log)
            if note.time and note not in self
        )


def hidden_from(ws: Workspace, caller: Caller) -> Caller:
    return caller._replace(forgotten=Removed(ws)) if names(ws) else caller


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
    # A JSON record's time was read in our own zone.
    if entry.time and workspace.bare_name(entry.path).endswith(".json"):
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
    opening, when, said = _taken_apart(text)
    return opening and f"{when.rpartition(' ')[2]} {one_line(said)[:_EXTRACT_CHARS]}"


def is_extract(entries: list[Entry], text: str) -> bool:
    """Tell whether a line of LATEST.md, a recap or DREAMS.md repeats one of some entries."""
    opening, when, said = _taken_apart(one_line(text))
    start = said.rpartition("…")[0]
    for entry in (each for each in entries if each.when.endswith(when)):
        for whole in (one_line(entry.text), one_line(entry.statement)):
            # Once a record's echo is edited, only the record has the words that were copied.
            is_echo = opening and entry.layer.echoed and said.lower().endswith(f": {whole.lower()}")
            if whole == said or is_echo or (start and whole.startswith(start)):
                return True
    return False


def _taken_apart(text: str) -> tuple[str, str, str]:
    """Return what stands before an extract's words, the time in that, and the words."""
    opening, stamp, time, said = re.findall(_EXTRACT, text)[0]
    if opening == "Promoted: ":
        said = said.rpartition(" (")[0] or said  # without its score
    return opening, stamp or time, said


def _copy_key(entry: Entry) -> str:
    return f"{entry.project}\n{entry.date}\n{entry.gist}"


def _file(entry: Entry) -> str:
    return workspace.twin_of(entry.path) or entry.path


def _read(ws: Workspace, name: str) -> Json:
    path = f"{FOLDER}/{name}"
    return _checked([jsonfile.load(ws.path(path), None)], path)[0] | {"name": name}


def _salted(salt: str, text: str) -> str:
    import hashlib

    return hashlib.sha256(f"{salt} {text}".encode("utf-8", "replace")).hexdigest()


def _checked(records: Json, path: str) -> list[Json]:
    if not isinstance(records, list) or not all(
        isinstance(record, dict) and isinstance(record.get(key), kind)
        for record in records
        for key, kind in _FIELDS.items()
    ):
        raise UnreadableFile(path, "not a record of what was forgotten; restore it from a backup")
    return records
