"""Find the files in which two machines' changes stand side by side."""

from __future__ import annotations

import os

from ..core import files, jsonfile, twins
from ..core.errors import UnreadableFile
from ..core.source import COPY, Source
from ..core.typed import NamedTuple
from ..core.workspace import Workspace
from ..features.holdings import FOLDERS
from ..formats import merge
from ..layers import catalog, facts, longterm, projects, topics, working


class Conflict(NamedTuple):
    source: Source
    twin: str  # the second file, or empty if both versions are in the first
    can_join: bool


def find(ws: Workspace) -> list[Conflict]:
    listed = {source.file: source for source in catalog.sources(ws) if source.file}
    paths = [*listed, *(f"{ws.root}/{name}" for name in files.names(ws.root))]
    for top in FOLDERS:
        paths += files.walk(ws.path(top), lambda path: os.path.basename(path)[0] == ".", ws.skip)
    found = []
    for path in dict.fromkeys(paths):
        original = twins.original(path)
        source = listed.get(original or path) or Source(ws, original or path, COPY)
        if original and (conflict := _of_twin(ws, source, path)):
            found.append(conflict)
        elif path in listed or _is_ours(source):
            source = listed.get(path) or Source(ws, path, COPY)
            if _has_versions(ws, source):
                found.append(Conflict(source, "", _is_ours(source)))
    return found


def _of_twin(ws: Workspace, source: Source, twin: str) -> Conflict | None:
    """A name such as `Trip 2.md` may be the user's own, so what the file says must agree."""
    if twins.original(twin, surely=True):
        return Conflict(source, twin, _is_ours(source))
    if not os.path.isfile(source.file):
        return None
    first, second = (_lines(ws.read(path)) for path in (source.file, twin))
    is_alike = 2 * len(first & second) >= min(len(first), len(second))
    if source.layer in (topics.LAYER, COPY):
        return Conflict(source, twin, False) if is_alike else None
    return Conflict(source, twin, (is_alike or twin.endswith(".json")) and _is_ours(source))


def _lines(text: str) -> set[str]:
    return set(map(str.strip, text.split("\n"))) - {""}


def _is_ours(source: Source) -> bool:
    """The host's own instructions, and other people's folders, are merged by hand."""
    is_kept = source.layer in (longterm.LAYER, working.LAYER, projects.LAYER)
    is_inside = source.path.partition("/")[0] in (*FOLDERS, longterm.DREAMS)
    return (is_kept or is_inside) and source.path.endswith((".md", ".json"))


def _has_versions(ws: Workspace, source: Source) -> bool:
    if source.path.endswith(".md") and ord("<") not in ws.read_utf8(source.file):
        return False
    text = ws.read(source.file)
    if len(merge.sides(text)) > 1:
        return True
    try:
        if not source.path.endswith(".json") or not jsonfile.parse(text, source.path):
            return False
        is_shared = source.layer is facts.LAYER and facts.shared_ids(source, text)
        return bool(is_shared or merge.readings(text)[1:])
    except UnreadableFile:  # another check names it
        return False
