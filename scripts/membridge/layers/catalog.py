"""The list of layers."""

from __future__ import annotations

import os
from collections.abc import Callable

from ..core.entry import Entry
from ..core.errors import UsageError
from ..core.source import COPY, Layer, Source
from ..core.workspace import Workspace
from ..formats import markdown
from . import (
    automations,
    checkpoints,
    daily,
    decisions,
    facts,
    fresh,
    longterm,
    mesh,
    projects,
    quarters,
    rules,
    topics,
    transcripts,
    working,
)

# Of several copies of a statement, the one in the earliest layer is the original.
_LISTERS: dict[Layer, Callable[[Workspace], list[Source]]] = {
    decisions.LAYER: decisions.sources,
    facts.LAYER: facts.sources,
    quarters.LAYER: quarters.sources,
    projects.LAYER: projects.sources,
    working.LAYER: working.sources,
    longterm.LAYER: longterm.sources,
    rules.LAYER: rules.sources,
    topics.LAYER: topics.sources,
    daily.LAYER: daily.sources,
    checkpoints.LAYER: checkpoints.sources,
    mesh.LAYER: mesh.sources,
    automations.LAYER: automations.sources,
    fresh.LAYER: fresh.sources,
    transcripts.LAYER: transcripts.sources,
}
LAYERS = list(_LISTERS)


def layer(name: str) -> Layer:
    known = {each.name: each for each in LAYERS}
    if name not in known:
        raise UsageError(f"no layer {name!r}; the layers are {', '.join(known)}")
    return known[name]


def sources(ws: Workspace, folder: str = "") -> list[Source]:
    """List every file of every layer once, in the order above and newest first.

    `folder` is that of the caller's project, whose own files are read wherever it is.
    """
    found: dict[str, Source] = {}
    for kind, listed in _LISTERS.items():
        for source in projects.sources(ws, folder) if kind is projects.LAYER else listed(ws):
            # `extra_paths` may cover files that have a layer of their own.
            if source.file not in found or found[source.file].layer is topics.LAYER:
                found[source.file] = source
    return list(found.values())


def locate(ws: Workspace, path: str, folder: str) -> Source:
    """Return the memory file at a path. Anything outside the layers is refused."""
    listed = [source for source in sources(ws, folder) if source.file]
    if os.path.exists(ws.path(daily.LATEST)):
        listed.append(Source(ws, ws.path(daily.LATEST), COPY))
    for source in listed:
        if source.file in (ws.path(path), os.path.abspath(path)):
            return source
    if path.startswith("automation/"):
        raise UsageError(f"{path} is the host's; see mem-bridge automations")
    raise UsageError(f"{path} is not a memory file; give a path as memory_search prints it")


def entry_at(ws: Workspace, source: Source, line: int) -> Entry | None:
    return next((e for e in markdown.read(ws, source) if e.line <= line <= e.end_line), None)
