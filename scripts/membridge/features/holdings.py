"""Every file in which a forgotten text may be: ours, searched or not, and everyone else's."""

from __future__ import annotations

import os
import re

from ..core import bundle, files, settings, twins
from ..core.entry import Entry
from ..core.errors import UnreadableFile
from ..core.source import COPY, Source
from ..core.workspace import Workspace
from ..formats import markdown, merge
from ..layers import catalog, longterm, mesh, topics, transcripts
from ..state import cursors, forgotten, recalls, resemblances, vectors

FOLDERS = ("memory", transcripts.FOLDER, "life")
KEPT = "joined"  # in the cache: the versions that a join replaced
_TEXT = (".md", ".txt", ".json", ".jsonl", ".log", ".csv", ".yaml", ".yml", ".bak", "~")
_NOBODYS = (".git", "node_modules", "__pycache__", ".venv")


def ours(ws: Workspace) -> list[Source]:
    """Return the files of every layer, and then the copies of them."""
    found = {source.file: source for source in catalog.sources(ws) if is_ours(source)}
    copies = twins.family(ws.root, longterm.DREAMS)
    for top in FOLDERS:
        walked = files.walk(ws.path(top), _Skip(ws), ws.skip)
        copies += (
            path
            for path in walked
            if twins.bare(path).lower().endswith(_TEXT) or _is_leftover(path)
        )
    for folder in {os.path.dirname(file) for file in found} | {ws.root}:
        copies += (f"{folder}/{name}" for name in os.listdir(folder) if _is_leftover(name))
    for path in copies:
        if path not in found:
            found[path] = Source(ws, path, COPY)
    return list(found.values())


def others(ws: Workspace, listed: list[Source]) -> list[str]:
    """Return the rest of the workspace's files. Links out of it lead to someone else's."""
    known, skip = {source.file for source in listed}, _Skip(ws)
    tops = set(map(ws.path, FOLDERS))

    def is_beyond(path: str) -> bool:
        return path in known or skip(path) or (path not in tops and os.path.islink(path))

    inside = [path for path in files.walk(ws.root, is_beyond, ws.skip) if os.path.isfile(path)]
    read = [source.file for source in catalog.sources(ws) if source.file not in known]
    return list(dict.fromkeys(inside + list(filter(None, read))))


def flat(path: str) -> str:
    """Return the name that a file and the earlier versions that we keep of it have in common."""
    path = path.rpartition(f"/{KEPT}/")[2].partition(files.ORIGINAL)[0]
    return re.sub(r"(_\d+)?\.bak$", "", path).strip("/").replace("/", "-")[-100:]


def entries(source: Source, text: str) -> list[Entry]:
    """Return all that a text of a file states, searched or not."""
    if source.layer is COPY and ".json" in source.path:
        return []
    parse = mesh.all_entries if source.layer is mesh.LAYER else source.parse or markdown.parse
    try:
        sides = merge.sides(text) if source.path.endswith(".json") else [text]
        return [entry for side in sides for entry in parse(source, side)]
    except UnreadableFile:  # memcheck names it
        return []


def version(file: str) -> list[int]:
    try:
        info = os.stat(file)
    except OSError:  # reading it will say why
        return []
    return [info.st_ino, info.st_size, info.st_ctime_ns]


class _Skip:
    """Tells the paths that hold digests, settings or programs, and never a note's words."""

    def __init__(self, ws: Workspace) -> None:
        self._stems = ws.cache(cursors.PREFIX), ws.path("memory/bridge-"), ws.path(forgotten.FOLDER)
        self._paths = {
            ws.cache(name) for name in (vectors.FOLDER, resemblances.FOLDER, *recalls.FILES)
        }
        self._paths |= {ws.path(settings.PATH), bundle.root()}

    def __call__(self, path: str) -> bool:
        name = path.rpartition("/")[2]
        return (
            path in self._paths
            or name in _NOBODYS
            or (path.startswith(self._stems) and ".json" in name)
        )


def is_ours(source: Source) -> bool:
    """What `extra_paths` names is only read, and so is all that is outside the workspace."""
    if source.layer is topics.LAYER and not source.path.endswith("IDEA.md"):
        return source.path.partition("/")[0] in FOLDERS
    return bool(source.file) and not os.path.isabs(source.path)


def _is_leftover(name: str) -> bool:
    return files.ORIGINAL in name or name.endswith(files.TEMPORARY)
