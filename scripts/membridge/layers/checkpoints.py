"""memory/checkpoints/: where work stood, in latest.json and a timestamped history."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import chain

from ..core import clock, files, jsonfile, walls
from ..core.entry import Entry
from ..core.errors import Fault, UnreadableFile
from ..core.source import Layer, Source, names
from ..core.typed import Json
from ..core.walls import Caller
from ..core.workspace import Workspace
from ..formats import json_layout
from ..hosts.turns import short_name

LAYER = Layer("checkpoint", one_per_file=True, members="timestamp context active_node session")
FOLDER = "memory/checkpoints"
LATEST = FOLDER + "/latest.json"


def sources(ws: Workspace) -> list[Source]:
    """latest.json comes first, then the history from new to old."""
    listed = sorted(
        names(ws, FOLDER, ".json"),
        key=lambda name: (name == "latest.json", name[:1].isdigit()),
        reverse=True,
    )
    return [Source(ws, ws.path(f"{FOLDER}/{name}"), LAYER, _entries) for name in listed]


def save(
    ws: Workspace, caller: Caller, context: str, node: str, marks: tuple[str, ...]
) -> tuple[Json, Entry]:
    """Return the record, with its `path`, and its entry."""
    record = {"timestamp": ws.now.isoformat(), "context": context, "active_node": node or None}
    record |= json_layout.as_members(marks)
    if caller.session:
        record["session"] = short_name(caller.session)

    def change(stored: Json) -> None:
        for name in (*json_layout.MARKS, "session"):
            stored.pop(name, None)
        stored.update(record)

    latest = ws.path(LATEST)
    with ws.writing():
        history = files.unused(ws.path(f"{FOLDER}/{ws.now:%Y-%m-%d_%H%M%S}"), ".json")
        files.create(history, jsonfile.dumps(record))
        try:
            _checked(jsonfile.load(latest, record), LATEST)
        except UnreadableFile:
            ws.notice(
                f"{LATEST} was damaged; it is kept as {ws.relative(files.keep_original(latest))}"
            )
            files.write(latest, jsonfile.dumps(record).encode())
        json_layout.update(latest, {}, change)
    source = Source(ws, history, LAYER)
    entry = Entry(source, 1, len(record) + 2, context, ws.today, ws.time, (), marks)
    return record | {"path": source.path}, entry


def newest_first(ws: Workspace, caller: Caller, use: str) -> Iterator[Json]:
    """Yield the checkpoints that may be seen here, with their `path` and `age`."""
    for source in sources(ws):
        try:
            record = _checked(jsonfile.load(source.file, None), source.path)
        except (Fault, OSError) as error:
            ws.skip(source.file, error)
            continue
        when = clock.day_and_time(record.get("timestamp"))
        entry = Entry(source, 1, 1, record["context"], *when, (), json_layout.as_marks(record))
        if walls.allows(caller, entry, use) and not _is_restart(record):
            saved = clock.parse(record.get("timestamp"))
            age = clock.age(saved, ws.now) if saved else "age unknown"
            yield record | {"path": source.path, "age": age}


def latest(ws: Workspace, caller: Caller) -> Json:
    """Return this session's newest checkpoint, else this place's, else any that may be seen."""
    here = newest_first(ws, caller, walls.BRIEFING)
    newest = next(here, None) or next(newest_first(ws, caller, walls.SEARCH), None)
    if not (newest and caller.session):
        return newest
    own = short_name(caller.session)
    return next((each for each in chain([newest], here) if each.get("session") == own), newest)


def _checked(record: Json, path: str) -> Json:
    if not isinstance(record, dict) or not isinstance(record.get("context"), str):
        raise UnreadableFile(path, "not a checkpoint: it has no context")
    return record


def _is_restart(record: Json) -> bool:
    """MeshMorize saved a checkpoint of its own at every start."""
    timed = re.match(r".{0,40}\d\d:\d\d UTC", record["context"])
    return record.get("active_node") == "memory-system" and bool(timed)


def _entries(source: Source, text: str) -> list[Entry]:
    record = _checked(jsonfile.parse(text, source.path), source.path)
    if _is_restart(record):
        return []
    when = clock.day_and_time(record.get("timestamp"))
    node = (str(record["active_node"]),) if record.get("active_node") else ()
    end = text.rstrip().count("\n") + 1
    return [Entry(source, 1, end, record["context"], *when, node, json_layout.as_marks(record))]
