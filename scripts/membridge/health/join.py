"""Join what two machines wrote to one file. Each version that goes is kept in the cache."""

from __future__ import annotations

import json
import os
from functools import partial, reduce

from ..core import files, jsonfile, twins
from ..core.errors import UnreadableFile
from ..core.source import Source
from ..core.workspace import Workspace
from ..features import tasks
from ..features.holdings import KEPT, flat
from ..formats import json_layout, markdown, merge
from ..layers import checkpoints, facts, longterm, mesh, projects, working
from ..ledger.standing import Ledger
from .conflicts import Conflict


def run(ws: Workspace, conflict: Conflict, known: Ledger) -> str:
    """Return what was done. The twin goes last, so a second run finishes a first."""
    source, twin, _ = conflict
    before = files.read_text(source.file)
    added = merge.sides(files.read_text(twin)) if twin else []

    def change(text: str) -> str:
        versions = list(filter(str.strip, merge.sides(text) + added)) or [""]
        if source.layer.one_per_file and versions[1:]:
            return _one_of(ws, source, versions)
        if source.path.endswith(".json"):
            return _json(source, versions, known)
        return _markdown(ws, source, versions)

    for path in filter(os.path.isfile, (source.file, twin)):
        kept = files.unused(ws.cache(f"{KEPT}/{flat(source.path)}"), ".bak")
        files.write(kept, files.read_bytes(path))
    files.rewrite(source.file, change)
    longterm.recite(ws, source.path, before, files.read_text(source.file))
    if twin:
        files.remove(twin)
        return f"joined {ws.relative(twin)} into {source.path}"
    return f"joined the versions in {source.path}"


def _markdown(ws: Workspace, source: Source, versions: list[str]) -> str:
    joined = reduce(merge.texts, versions)
    if source.layer is working.LAYER:
        return tasks.settled(ws, source, working.LAYOUT, working.stamped_once(joined), versions)
    if source.layer is projects.LAYER:
        return tasks.settled(ws, source, projects.LAYOUT, joined, versions)
    return joined


def _json(source: Source, versions: list[str], known: Ledger) -> str:
    for text in versions:
        jsonfile.parse(text, source.path)
    values = [value for text in versions for value in merge.readings(text)]
    if source.layer is facts.LAYER:
        joined = facts.joined(source, values, known.marking)
    elif len({type(value) for value in values}) > 1:
        raise UnreadableFile(source.path, "its versions have different shapes; merge them by hand")
    elif source.layer is mesh.LAYER:
        joined = mesh.joined(values)
    else:
        name = partial(json.dumps, sort_keys=True)
        joined = reduce(lambda ours, theirs: merge.values(ours, theirs, name), values)
    is_plain = len(merge.readings(versions[0])) == 1
    return json_layout.patched(versions[0], joined) if is_plain else jsonfile.dumps(joined)


def _one_of(ws: Workspace, source: Source, versions: list[str]) -> str:
    """A file that is one statement keeps the newest, and each other gets a file of its own."""
    parse = source.parse or markdown.parse
    versions = list(dict.fromkeys(versions))
    newest = max(versions, key=lambda text: [entry.when for entry in parse(source, text)][:1])
    folder, name = os.path.split(source.file)
    stem, suffix = os.path.splitext(name)
    for text in (each for each in versions if each != newest):
        if source.path == checkpoints.LATEST:
            stem = "".join(entry.date for entry in parse(source, text)) or "joined"
        siblings = (f"{folder}/{each}" for each in files.names(folder) if each.startswith(stem))
        others = (path for path in siblings if path != source.file and not twins.original(path))
        if text not in map(ws.read, others):
            files.create(files.unused(f"{folder}/{stem}", suffix), text)
    return newest
