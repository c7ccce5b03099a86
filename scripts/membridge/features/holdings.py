"""Every file in which a forgotten text may be: ours, searched or not, and everyone else's."""

from __future__ import annotations

import os

from ..core import bundle, files, settings, twins
from ..core.source import COPY, Source
from ..core.workspace import Workspace
from ..layers import catalog, longterm, topics, transcripts
from ..state import cursors, forgotten, recalls, resemblances, vectors

FOLDERS = ("memory", transcripts.FOLDER, "life")
_TEXT = (".md", ".txt", ".json", ".jsonl", ".log", ".csv", ".yaml", ".yml", ".bak", "~")
_NOBODYS = (".git", "node_modules", "__pycache__", ".venv")


def ours(ws: Workspace) -> list[Source]:
    """Return the files of every layer, and then the copies of them."""
    found = {source.file: source for source in catalog.sources(ws) if _is_ours(source)}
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


class _Skip:
    """Tells the paths that hold digests, settings or programs, and never a note's words."""

    def __init__(self, ws: Workspace) -> None:
        self._stems = ws.cache(cursors.PREFIX), ws.path("memory/bridge-"), ws.path(forgotten.STEM)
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


def _is_ours(source: Source) -> bool:
    """What `extra_paths` names is only read, and so is all that is outside the workspace."""
    if source.layer is topics.LAYER and not source.path.endswith("IDEA.md"):
        return source.path.partition("/")[0] in FOLDERS
    return bool(source.file) and not os.path.isabs(source.path)


def _is_leftover(name: str) -> bool:
    return files.ORIGINAL in name or name.endswith(files.TEMPORARY)
