"""What we note about memory's use: capture's progress, hooks' runs, recalls, hints and reviews.

All but the pauses and reviews is disposable, and only the injections hold a note's words.
"""

from __future__ import annotations

import json
import math
import os
import time
from collections.abc import Callable, Sequence
from contextlib import suppress

from .. import __version__
from ..core import Json, NamedTuple, clock, files, jsonfile, workspace
from ..core.entry import Entry, Source
from ..core.errors import Fault
from ..core.jsonfile import dig, record
from ..core.text import digest
from ..core.walls import Caller
from ..core.workspace import CACHE, Workspace
from ..hosts import Event, Host
from ..hosts.turns import Cursor, short_name
from . import forgotten

CURSORS = "capture"

_PAUSES = "bridge-pauses.jsonl"
EVERY_HOST = ""

# No host lets a hook run for longer.
_RUNNING_SECONDS = 15

INJECTIONS = "injections"
DAYS_KEPT = 7
RESET = "reset"

# When the first file is full it becomes the second, which bounds the log.
RECALLS = ("recalls.jsonl", "recalls-older.jsonl")
_FILE_BYTES = 512 * 1024

HINTS = "hints"
_HINT_DAYS = 30

REVIEWS = "memory/reviews"
# Older messages are no longer offered, so older marks can go.
REVIEW_DAYS = 30

# Some disks keep a file's time to two seconds, and a second edit within them would not show.
_SETTLED_SECONDS = 2


def load_cursors(ws: Workspace, host: Host) -> dict[str, Cursor]:
    return {name: Cursor(each) for name, each in _stored_cursors(ws, host).items()}


def save_cursors(ws: Workspace, host: Host, cursors: dict[str, Cursor]) -> None:
    sessions = {name: {k: v for k, v in vars(c).items() if v} for name, c in cursors.items()}
    jsonfile.save_cache(_cursors_path(ws, host), {"scope": _scope(host), "sessions": sessions})


def context_start(ws: Workspace, host: Host, key: str) -> tuple[str, int]:
    """Return a session's short name, and since when the model has its turns before it."""
    return short_name(key), latest(ws, host, key).context_ms


def latest(ws: Workspace, host: Host, key: str, conversation: str = "") -> Cursor:
    """Return the cursor of the file in which a session goes on."""
    own = (
        Cursor(each)
        for name, each in _stored_cursors(ws, host).items()
        if jsonfile.dig(each, "key", "") == key and name.startswith(conversation)
    )
    return max(own, key=lambda cursor: cursor.active_ms, default=Cursor())


def _stored_cursors(ws: Workspace, host: Host) -> dict[str, Json]:
    stored = jsonfile.load_cache(_cursors_path(ws, host))
    return jsonfile.dig(stored, "sessions", {}) if stored.get("scope") == _scope(host) else {}


def _cursors_path(ws: Workspace, host: Host) -> str:
    folder = f"-{digest(host.moved_to)}" if host.moved_to else ""  # people keep several profiles
    return ws.cache(f"{CURSORS}-{host.name}{folder}.json")


def _scope(host: Host) -> str:
    return f"{host.scope} {host.ws.settings['capture']}"


def pauses(ws: Workspace, host: str) -> list[tuple[float, float]]:
    """Return the first and last millisecond of each. One that goes on has no end."""
    paths = workspace.with_twins(ws.path("memory"), _PAUSES)
    rows = [record(line) for path in paths for line in ws.read(path).split("\n")]
    found: dict[float, float] = {}
    for row in (row for row in rows if row and dig(row, "host", "") == host):
        first = dig(row, "first_ms", 0)
        found[first] = min(found.get(first, math.inf), dig(row, "last_ms", 0) or math.inf)
    return list(found.items())


def is_paused(ws: Workspace, host: str) -> bool:
    return any(last == math.inf for _, last in pauses(ws, host))


def switch_pause(ws: Workspace, host: str, ms: float) -> None:
    """End the pause that goes on, or else begin one."""
    begun = [first for first, last in pauses(ws, host) if last == math.inf]
    rows = [{"host": host, "first_ms": first, "last_ms": round(ms)} for first in begun]
    lines = "".join(
        json.dumps(row) + "\n" for row in rows or [{"host": host, "first_ms": round(ms)}]
    )
    with ws.writing():
        files.append(ws.path(f"memory/{_PAUSES}"), lambda _: lines)


def load_outcomes(ws: Workspace, host: Host) -> dict[str, Json]:
    """Map each kind of event to its last run: `at`, `error` and `withheld`. Not one under way."""
    stored = jsonfile.load_cache(_outcomes_path(ws, host))
    since = ws.now.timestamp() - _RUNNING_SECONDS
    return {name: each for name, each in stored.items() if dig(each, "began", 0) <= since}


def clear_outcomes(ws: Workspace, host: Host) -> None:
    files.remove(_outcomes_path(ws, host))


def begin_hook(ws: Workspace, host: Host, event: Event) -> None:
    """A hook that is killed, or that crashes, leaves this behind."""
    note_outcome(ws, host, event, "it did not finish", began=round(ws.now.timestamp()))


def note_outcome(ws: Workspace, host: Host, event: Event, error: str, began: int = 0) -> None:
    """Each kind of event has its own record, or a capture would hide a failed briefing."""
    # An event that could be read shows that the faults of getting here are over.
    stored = jsonfile.load_cache(_outcomes_path(ws, host))
    stored.pop("input", None)
    outcome = {"at": f"{ws.today} {ws.time}", "error": error, "withheld": event.why_withheld}
    with ws.trying("the hook's outcome was not noted"):
        jsonfile.save_cache(
            _outcomes_path(ws, host), stored | {event.name: outcome | {"began": began}}
        )


def _outcomes_path(ws: Workspace, host: Host) -> str:
    return ws.cache(f"hook-{host.name}.json")


# What the hooks put before the model, in one file for each day of each session. It keeps recall
# from repeating itself and a briefing from changing, and shows the owner both.


class Injection(NamedTuple):
    kind: str  # briefing, recall or reminder; or RESET, when the context starts afresh
    text: str = ""
    why: str = ""  # a line for each recalled entry
    period: str = ""  # a briefing stays the same for this long
    at: str = ""
    project: str = ""
    tokens: int = 0
    ignored: str = ""  # names the `ignored_projects` and the forgets of that time


def tokens(text: str) -> int:
    """Models take about four bytes to a token, in most scripts."""
    return -(-len(text.encode("utf-8", "replace")) // 4)


def note_injection(ws: Workspace, caller: Caller, session: str, injection: Injection) -> None:
    """One short append needs no lock."""
    if not injection.text and injection.kind != RESET:
        return
    row = injection._replace(at=f"{ws.today} {ws.now:%H:%M:%S}", project=caller.project)
    row = row._replace(tokens=tokens(row.text), ignored=_ignored(ws))
    files.make_folder(ws.cache(INJECTIONS))
    path = ws.cache(f"{INJECTIONS}/{ws.today}-{short_name(session)}.jsonl")
    with open(os.open(path, files.APPEND, 0o600), "wb") as log:
        log.write(_injection_line(row))
    first = clock.shift(ws.today, -DAYS_KEPT)
    for name in files.names(ws.cache(INJECTIONS)):
        if name < first:
            files.remove(ws.cache(f"{INJECTIONS}/{name}"))


def injected(ws: Workspace, session: str) -> list[Injection]:
    """Return what a session was given since its context last started afresh."""
    found: list[Injection] = []
    for path in _injection_paths(ws, f"-{short_name(session)}.jsonl"):
        for row in _injections(ws, path):
            found = [] if row.kind == RESET else [*found, row]
    return found


def recent_injections(ws: Workspace) -> list[Injection]:
    """Return what all sessions were given in the last week, oldest first."""
    first = clock.shift(ws.today, 1 - DAYS_KEPT)
    rows = [row for path in _injection_paths(ws) for row in _injections(ws, path)]
    return sorted((row for row in rows if row.tokens and row.at >= first), key=lambda row: row.at)


def drop_injections(ws: Workspace) -> None:
    """Remove the words, since some of them are to be forgotten. The counts stay."""
    for path in _injection_paths(ws):
        files.write(
            path,
            b"".join(_injection_line(_wordless(row)) for row in _injections(ws, path)),
            durable=False,
        )
    files.remove(ws.cache("briefings.json"))  # where earlier releases kept briefings


def _injection_paths(ws: Workspace, suffix: str = ".jsonl") -> list[str]:
    names = files.names(ws.cache(INJECTIONS))
    return [ws.cache(f"{INJECTIONS}/{name}") for name in names if name.endswith(suffix)]


def _injections(ws: Workspace, path: str) -> list[Injection]:
    """A torn line costs only itself. Older words may have been forgotten or ignored since."""
    blank = Injection("")._asdict()
    rows = [
        Injection(**{name: dig(row, name, default) for name, default in blank.items()})
        for row in filter(None, map(record, ws.read(path).split("\n")))
    ]
    current = _ignored(ws)
    return [row if row.ignored == current else _wordless(row) for row in rows]


def _wordless(row: Injection) -> Injection:
    return row._replace(text="", why="", period="")


def _ignored(ws: Workspace) -> str:
    return digest(str(ws.settings["ignored_projects"]) + "".join(forgotten.names(ws)))


def _injection_line(row: Injection) -> bytes:
    return json.dumps(row._asdict(), ensure_ascii=False).encode("utf-8", "replace") + b"\n"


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
        with open(os.open(ws.cache(RECALLS[0]), files.APPEND, 0o600), "wb") as log:
            log.write(json.dumps(row, separators=(",", ":")).encode() + b"\n")
            if log.tell() > _FILE_BYTES:
                os.replace(ws.cache(RECALLS[0]), ws.cache(RECALLS[1]))
    except OSError:
        return


def recalls_by_entry(ws: Workspace) -> dict[str, list[Json]]:
    """Return each entry's recalls, by digest: their time, query, relevance and the entry's date."""
    found: dict[str, list[Json]] = {}
    for name in reversed(RECALLS):
        for row in _recalls(ws.cache(name)):
            for entry, date, relevance in row["hits"]:
                recall = {
                    "at": row["at"],
                    "query": row["query"],
                    "relevance": relevance,
                    "date": date,
                }
                found.setdefault(entry, []).append(recall)
    return found


def drop_recalls(ws: Workspace, digests: set[str]) -> None:
    for path in map(ws.cache, RECALLS):
        rows = _recalls(path)
        kept = [row for row in rows if not any(hit[0] in digests for hit in row["hits"])]
        if len(kept) < len(rows):
            files.write(path, "".join(json.dumps(row) + "\n" for row in kept).encode())


def _recalls(path: str) -> list[Json]:
    """A torn or unreadable line costs only itself."""
    try:
        lines = files.read_text(path).split("\n")
    except (Fault, OSError):
        return []
    rows = []
    for line in lines:
        try:
            row = json.loads(line)
            hits = [[str(entry), str(date), float(score)] for entry, date, score in row["hits"]]
            rows.append({"at": float(row["at"]), "query": str(row["query"]), "hits": hits})
        except (ValueError, KeyError, TypeError, RecursionError):
            continue
    return rows


def file_key(path: str) -> str:
    return digest(path)


def hint_key(entry: Entry) -> str:
    """Name an entry and its file."""
    return f"{file_key(entry.path)}:{entry.digest}"


def note_hints(ws: Workspace, note: Entry, earlier: list[Entry]) -> None:
    if not earlier:
        return
    folder = ws.cache(HINTS)
    files.make_folder(folder)
    with open(os.open(f"{folder}/{ws.today}.txt", files.APPEND, 0o600), "w") as log:
        log.write("".join(f"{hint_key(note)} {hint_key(old)}\n" for old in earlier))
    for name in files.names(folder)[:-_HINT_DAYS]:
        files.remove(f"{folder}/{name}")


def hints_of(ws: Workspace, day: str) -> list[tuple[str, str]]:
    """Return the keys of each note of a day, and of what it resembled."""
    lines = dict.fromkeys(ws.read(ws.cache(f"{HINTS}/{day}.txt")).splitlines())
    return [(note, old) for note, _, old in (line.partition(" ") for line in lines)]


def drop_hints(ws: Workspace, digests: set[str]) -> None:
    def without(text: str) -> str:
        lines = text.splitlines(keepends=True)
        return "".join(x for x in lines if digests.isdisjoint(x.replace(":", " ").split()))

    for name in files.names(ws.cache(HINTS)):
        files.rewrite(ws.cache(f"{HINTS}/{name}"), without)


# memory/reviews/: which of the person's messages were reviewed, as digests of their ids. Each
# review is a file of its own, so two machines never conflict.


def review_key(turn: Entry) -> str:
    return digest("".join(turn.marked("turn")) or f"{turn.when} {turn.text}")


def reviewed(ws: Workspace) -> set[str]:
    found: set[str] = set()
    for name in files.names(ws.path(REVIEWS)):
        stored = jsonfile.load_cache(ws.path(f"{REVIEWS}/{name}"))
        found.update(map(str, jsonfile.dig(stored, "messages", [])))
    return found


def mark_reviewed(ws: Workspace, keys: list[str]) -> None:
    name = f"{ws.now:%Y-%m-%d_%H%M%S}-{os.urandom(3).hex()}.json"
    oldest = clock.shift(ws.today, -REVIEW_DAYS - 1)
    with ws.writing():
        files.create(ws.path(f"{REVIEWS}/{name}"), jsonfile.dumps({"messages": keys}))
        for old in files.names(ws.path(REVIEWS)):
            if old.endswith(".json") and "" < clock.leading_day(old) < oldest:
                files.remove(ws.path(f"{REVIEWS}/{old}"))


# A disposable record of what was worked out from each file, so that an unchanged one is not read. A
# summary must hold none of its file's words: `forget` does not look here.


def summaries(
    ws: Workspace,
    name: str,
    sources: Sequence[Source],
    summarize: Callable[[Source], Json],
    seconds: float,
) -> dict[Source, Json]:
    """Return each file's summary. New ones are made in order, and left out once time is up.

    A summary need only hold from the day on which it is made.
    """
    stored = jsonfile.load_cache(ws.cache(name))
    is_usable = stored.get("version") == __version__ and jsonfile.dig(stored, "day", "") <= ws.today
    old = jsonfile.dig(stored, "files", {}) if is_usable else {}
    deadline = time.monotonic() + seconds
    found, new = {}, {}
    for source in sources:
        # A file's name may be the user's words.
        key, stamp = digest(source.path), _stamp(source.file)
        row = jsonfile.dig(old, key, {})
        if stamp and row.get("seal") == _seal(stamp, row.get("summary")):
            found[source], new[key] = row["summary"], row
        elif time.monotonic() < deadline:
            found[source] = summary = summarize(source)
            if stamp and source.path not in ws.skipped:
                new[key] = {"seal": _seal(stamp, summary), "summary": summary}
    if new != old and os.path.isdir(ws.path(CACHE)):
        with suppress(Fault, OSError):  # a read-only workspace is only slower
            record = {"version": __version__, "day": ws.today, "files": new}
            jsonfile.save_cache(ws.cache(name), record)
    return found


def _stamp(path: str) -> str:
    """Return what changes whenever a file does, or nothing if that cannot be relied on."""
    try:
        status = os.stat(path)
    except OSError:
        return ""
    if abs(time.time() - status.st_mtime) < _SETTLED_SECONDS:
        return ""
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def _seal(stamp: str, summary: Json) -> str:
    """It covers the summary too, so that a damaged one is made again."""
    return digest(stamp + json.dumps(summary))
