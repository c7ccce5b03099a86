"""What we note beside memory: capture's progress, hooks' runs, recalls, hints, reviews, summaries.

All but the pauses and reviews is disposable, and only the injections hold a note's words.
"""

from __future__ import annotations

import json
import math
import os
import re
import time
from collections.abc import Callable, Sequence

from .. import __version__
from ..core import Json, NamedTuple, clock, files, jsonfile, walls, workspace
from ..core.entry import EVERYWHERE, PRIVATE, SESSION, SHARED, Entry, Source
from ..core.errors import Fault
from ..core.jsonfile import dig
from ..core.text import digest
from ..core.walls import Caller
from ..core.workspace import CACHE, Workspace
from ..hosts import Event, Host
from ..hosts.turns import Cursor, short_name
from . import forgotten

CURSORS, INJECTIONS, HINTS = "capture", "injections", "hints"
# When the first file is full it becomes the second, which bounds the log.
RECALLS, _RECALL_BYTES = ("recalls.jsonl", "recalls-older.jsonl"), 512 * 1024
# Each review is a file of its own, so two machines never conflict.
REVIEWS = "memory/reviews"
_PAUSES = "memory/bridge-pauses.jsonl"
EVERY_HOST = ""
RESET = "reset"
DAYS_KEPT, _HINT_DAYS = 7, 30
# Older messages are no longer offered for review, so older marks can go.
REVIEW_DAYS = 30
# No host lets a hook run for longer.
_RUNNING_SECONDS = 15
# Some disks keep a file's time to two seconds, and a second edit within them would not show.
_SETTLED_SECONDS = 2


class Injection(NamedTuple):
    """What a hook put before the model. It keeps recall from repeating itself."""

    kind: str  # briefing, recall or reminder; or RESET, when the context starts afresh
    text: str = ""
    why: str = ""  # a line for each recalled entry
    period: str = ""  # a briefing stays the same for this long
    at: str = ""
    project: str = ""
    tokens: int = 0
    ignored: str = ""  # names the `ignored_projects` and the forgets of that time


def load_cursors(ws: Workspace, host: Host) -> dict[str, Cursor]:
    return {name: Cursor(each) for name, each in _stored_cursors(ws, host).items()}


def save_cursors(ws: Workspace, host: Host, cursors: dict[str, Cursor]) -> None:
    sessions = {name: {k: v for k, v in vars(c).items() if v} for name, c in cursors.items()}
    jsonfile.save_cache(_cursors_path(ws, host), {"scope": _scope(host), "sessions": sessions})


def latest(ws: Workspace, host: Host, key: str, conversation: str = "") -> Cursor:
    """Return the cursor of the file in which a session goes on."""
    own = (
        Cursor(each)
        for name, each in _stored_cursors(ws, host).items()
        if dig(each, "key", "") == key and name.startswith(conversation)
    )
    return max(own, key=lambda cursor: cursor.active_ms, default=Cursor())


def pauses(ws: Workspace, host: str) -> list[tuple[float, float]]:
    """Return the first and last millisecond of each. One that goes on has no end."""
    found: dict[float, float] = {}
    for row in (row for row in ws.rows(ws.twins(_PAUSES)) if dig(row, "host", "") == host):
        first = dig(row, "first_ms", 0)
        found[first] = min(found.get(first, math.inf), dig(row, "last_ms", 0) or math.inf)
    return list(found.items())


def is_paused(ws: Workspace, host: str) -> bool:
    return any(last == math.inf for _, last in pauses(ws, host))


def switch_pause(ws: Workspace, host: str, ms: float) -> None:
    """End the pause that goes on, or else begin one."""
    begun = [first for first, last in pauses(ws, host) if last == math.inf]
    rows = [{"host": host, "first_ms": first, "last_ms": round(ms)} for first in begun]
    with ws.writing():
        jsonfile.append(ws.path(_PAUSES), rows or [{"host": host, "first_ms": round(ms)}])


def load_outcomes(ws: Workspace, host: Host) -> dict[str, Json]:
    """Map each kind of event to its last run: `at`, `error` and `withheld`. Not one under way."""
    stored = jsonfile.load_cache(_outcomes_path(ws, host))
    since = ws.now.timestamp() - _RUNNING_SECONDS
    return {name: each for name, each in stored.items() if dig(each, "began", 0) <= since}


def clear_outcomes(ws: Workspace, host: Host) -> None:
    files.remove(_outcomes_path(ws, host))


def note_outcome(ws: Workspace, host: Host, event: Event, error: str, began: int = 0) -> None:
    """Each kind of event has its own record, or a capture would hide a failed briefing."""
    # An event that could be read shows that the faults of getting here are over.
    stored = jsonfile.load_cache(_outcomes_path(ws, host))
    stored.pop("input", None)
    at = f"{ws.today} {ws.time}"
    stored[event.name] = {"at": at, "error": error, "withheld": event.why_withheld, "began": began}
    with ws.trying("the hook's outcome was not noted"):
        jsonfile.save_cache(_outcomes_path(ws, host), stored)


def tokens(text: str) -> int:
    """Models take about four bytes to a token, in most scripts."""
    return -(-len(text.encode("utf-8", "replace")) // 4)


def note_injection(ws: Workspace, caller: Caller, session: str, injection: Injection) -> None:
    if not injection.text and injection.kind != RESET:
        return
    row = injection._replace(at=f"{ws.today} {ws.now:%H:%M:%S}", project=caller.project)
    row = row._replace(tokens=tokens(row.text), ignored=_ignored(ws))
    folder = ws.cache(INJECTIONS)
    _append(f"{folder}/{ws.today}-{short_name(session)}.jsonl", jsonfile.lines([row._asdict()]))
    for path in _paths(folder):
        if os.path.basename(path) < clock.shift(ws.today, -DAYS_KEPT):
            files.remove(path)


def injected(ws: Workspace, session: str) -> list[Injection]:
    """Return what a session was given since its context last started afresh."""
    found: list[Injection] = []
    for row in _injections(ws, _paths(ws.cache(INJECTIONS), f"-{short_name(session)}.jsonl")):
        found = [] if row.kind == RESET else [*found, row]
    return found


def recent_injections(ws: Workspace) -> list[Injection]:
    """Return what all sessions were given in the last week, oldest first."""
    first = clock.shift(ws.today, 1 - DAYS_KEPT)
    rows = _injections(ws, _paths(ws.cache(INJECTIONS), ".jsonl"))
    return sorted((row for row in rows if row.tokens and row.at >= first), key=lambda row: row.at)


def note_recall(ws: Workspace, terms: list[str], hits: list[tuple[Entry, float]]) -> None:
    """Note a search's hits and their relevance. Best effort: it takes no lock and never fails."""
    if not hits or ws.settings["format"] > workspace.FORMAT:
        return
    row = {
        "at": round(ws.now.timestamp(), 3),
        "query": digest(" ".join(sorted(terms))),
        "hits": [[entry.digest, entry.date, round(relevance, 2)] for entry, relevance in hits],
    }
    try:
        files.make_ignored_folder(ws.path(CACHE))
        _append(ws.cache(RECALLS[0]), jsonfile.lines([row]))
        if os.path.getsize(ws.cache(RECALLS[0])) > _RECALL_BYTES:
            os.replace(ws.cache(RECALLS[0]), ws.cache(RECALLS[1]))
    except OSError:
        return


def recalls_by_entry(ws: Workspace) -> dict[str, list[Json]]:
    """Return each entry's recalls, by digest: their time, query, relevance and the entry's date."""
    found: dict[str, list[Json]] = {}
    for row in ws.rows(map(ws.cache, reversed(RECALLS))):
        try:
            search = {"at": float(row["at"]), "query": str(row["query"])}
            for entry, date, relevance in row["hits"]:
                recall = search | {"relevance": float(relevance), "date": str(date)}
                found.setdefault(str(entry), []).append(recall)
        except (ValueError, KeyError, TypeError):  # a damaged row costs only itself
            continue
    return found


def hint_key(entry: Entry) -> str:
    """Name an entry and its file."""
    return f"{digest(entry.path)}:{entry.digest}"


def note_hints(ws: Workspace, note: Entry, earlier: list[Entry]) -> None:
    if lines := "".join(f"{hint_key(note)} {hint_key(old)}\n" for old in earlier):
        _append(ws.cache(f"{HINTS}/{ws.today}.txt"), lines)
        for path in _paths(ws.cache(HINTS))[:-_HINT_DAYS]:
            files.remove(path)


def hints_of(ws: Workspace, day: str) -> list[tuple[str, str]]:
    """Return the keys of each note of a day, and of what it resembled."""
    lines = dict.fromkeys(ws.read(ws.cache(f"{HINTS}/{day}.txt")).splitlines())
    return [(note, old) for note, _, old in (line.partition(" ") for line in lines)]


def drop(ws: Workspace, digests: set[str]) -> None:
    """Take out some forgotten entries, and the words of all injections, whose counts stay."""
    for path in (*map(ws.cache, RECALLS), *_paths(ws.cache(HINTS))):
        lines = ws.read(path).splitlines(keepends=True)
        kept = [line for line in lines if digests.isdisjoint(re.findall(r"\w+", line))]
        if kept != lines:
            files.write(path, "".join(kept).encode())
    for path in _paths(ws.cache(INJECTIONS), ".jsonl"):
        rows = (_wordless(row)._asdict() for row in _injections(ws, [path]))
        files.write(path, jsonfile.lines(rows).encode(), durable=False)
    files.remove(ws.cache("briefings.json"))  # where earlier releases kept briefings


def review_key(turn: Entry) -> str:
    return digest("".join(turn.marked("turn")) or f"{turn.when} {turn.text}")


def reviewed(ws: Workspace) -> set[str]:
    """Return the keys of the person's messages that were reviewed."""
    return {key for path in _paths(ws.path(REVIEWS)) for key in review_keys(path)}


def review_keys(path: str) -> list[str]:
    return list(map(str, dig(jsonfile.load_cache(path), "messages", [])))


def mark_reviewed(ws: Workspace, keys: list[str]) -> None:
    name = f"{ws.now:%Y-%m-%d_%H%M%S}-{os.urandom(3).hex()}.json"
    oldest = clock.shift(ws.today, -REVIEW_DAYS - 1)
    with ws.writing():
        files.create(ws.path(f"{REVIEWS}/{name}"), jsonfile.dumps({"messages": keys}))
        for path in _paths(ws.path(REVIEWS), ".json"):
            if "" < clock.leading_day(os.path.basename(path)) < oldest:
                files.remove(path)


def places_in(data: bytes) -> set[str]:
    """Return the places that a log or a transcript may have entries of, without parsing it."""
    marked = re.findall(rb" project:(\S+)(?: \w+:\S+)* -->", data)
    found = {place.decode(errors="replace") for place in set(marked)}
    if not marked or data.count(b"\n- ") > len(marked):
        found.add(PRIVATE)
    return found | {EVERYWHERE} if SHARED.encode() in data else found


def open_to(ws: Workspace, caller: Caller, sources: list[Source], use: str) -> dict[Source, str]:
    """Pick the files of one layer that may have something to show, each with its sessions."""

    def summarize(source: Source) -> Json:
        data = ws.read_utf8(source.file)
        sessions = b" ".join(set(re.findall(SESSION.encode() + rb"(\w+)", data)))
        return [list(map(digest, places_in(data))), sessions.decode()]

    known = (PRIVATE, EVERYWHERE, caller.project, *caller.aliases, *caller.only)
    places = {digest(place) for place in known if walls.opens(caller, place, use)}
    if not sources:
        return {}
    stored = summaries(ws, f"places-{sources[0].layer.name}.json", sources, summarize, math.inf)
    return {
        source: sessions
        for source, (held, sessions) in stored.items()
        if caller.crosses or source.place or not places.isdisjoint(held)
    }


def summaries(
    ws: Workspace,
    name: str,
    sources: Sequence[Source],
    summarize: Callable[[Source], Json],
    seconds: float,
) -> dict[Source, Json]:
    """Return each file's summary. New ones are made in order, and left out once time is up.

    They are kept in a disposable record, so that an unchanged file is not read. A summary need only
    hold from the day on which it is made, and must hold no words: `forget` does not look here.
    """
    stored = jsonfile.load_cache(ws.cache(name))
    old = dig(stored, "files", {})
    if stored.get("seal") != _seal(old) or dig(stored, "day", "") > ws.today:
        old = {}
    deadline, now = time.monotonic() + seconds, time.time()
    found, new = {}, {}
    for source in sources:
        key, stamp = digest(source.path), files.version(source.file)  # a name may be words
        if key in old and old[key]["stamp"] == stamp:
            found[source], new[key] = old[key]["summary"], old[key]
        elif time.monotonic() < deadline:
            found[source] = summarize(source)
            is_settled = stamp and abs(now - stamp[2] / 1e9) >= _SETTLED_SECONDS
            if is_settled and source.path not in ws.skipped:
                new[key] = {"stamp": stamp, "summary": found[source]}
    if new != old and os.path.isdir(ws.path(CACHE)):
        try:
            jsonfile.save_cache(ws.cache(name), {"seal": _seal(new), "day": ws.today, "files": new})
        except (Fault, OSError):  # a read-only workspace is only slower
            return found
    return found


def _stored_cursors(ws: Workspace, host: Host) -> dict[str, Json]:
    stored = jsonfile.load_cache(_cursors_path(ws, host))
    return dig(stored, "sessions", {}) if stored.get("scope") == _scope(host) else {}


def _cursors_path(ws: Workspace, host: Host) -> str:
    folder = f"-{digest(host.moved_to)}" if host.moved_to else ""  # people keep several profiles
    return ws.cache(f"{CURSORS}-{host.name}{folder}.json")


def _scope(host: Host) -> str:
    return f"{host.scope} {host.ws.settings['capture']}"


def _outcomes_path(ws: Workspace, host: Host) -> str:
    return ws.cache(f"hook-{host.name}.json")


def _injections(ws: Workspace, paths: list[str]) -> list[Injection]:
    """Older words may have been forgotten or ignored since."""
    blank, current = Injection("")._asdict(), paths and _ignored(ws)
    rows = [Injection(**{k: dig(row, k, v) for k, v in blank.items()}) for row in ws.rows(paths)]
    return [row if row.ignored == current else _wordless(row) for row in rows]


def _wordless(row: Injection) -> Injection:
    return row._replace(text="", why="", period="")


def _ignored(ws: Workspace) -> str:
    return digest(str(ws.settings["ignored_projects"]) + "".join(forgotten.names(ws)))


def _seal(rows: Json) -> str:
    """A record that is damaged, or of another version, is made again."""
    return digest(__version__ + json.dumps(rows))


def _paths(folder: str, suffix: str = "") -> list[str]:
    return [f"{folder}/{name}" for name in files.names(folder) if name.endswith(suffix)]


def _append(path: str, lines: str) -> None:
    """One short append needs no lock."""
    files.make_folder(os.path.dirname(path))
    with open(os.open(path, files.APPEND, 0o600), "wb") as log:
        log.write(lines.encode("utf-8", "replace"))
