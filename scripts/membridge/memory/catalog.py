"""The list of layers and of their files. A host's reminders and jobs have none."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable

from .. import hosts
from ..core import walls
from ..core.entry import COPY, PRIVATE, Entry, Layer, Source, place_named
from ..core.errors import HostError, UsageError
from ..core.walls import Caller
from ..core.workspace import Workspace
from . import boards, daily, facts, fresh, prose, records, turns

AUTOMATION = Layer("automation", records=True)


def _automation_sources(ws: Workspace) -> list[Source]:
    def jobs(source: Source, _: str) -> list[Entry]:
        found = []
        for job in (job for host in owners for job in host.jobs()):
            text = f"{job.name} ({job.schedule}{'' if job.enabled else ', disabled'}): {job.text}"
            when = f"{job.created:%Y-%m-%d %H:%M}".split() if job.created else ["", ""]
            found.append(Entry(source, 1, 1, text, when[0], when[1]))
            found[-1].path = f"automation/{job.id}"
        return found

    try:
        owners = [host for host in hosts.find(ws) if not host.why_unowned]
    except HostError as error:
        ws.skip(AUTOMATION.name, error)
        return []
    return [Source(ws, "", AUTOMATION, jobs)] if owners else []


# Of several copies of a statement, the one in the earliest layer is the original.
_LISTERS: dict[Layer, Callable[[Workspace], list[Source]]] = {
    records.DECISION: records.decision_sources,
    facts.LAYER: facts.sources,
    records.QUARTER: records.quarter_sources,
    boards.TASK: boards.task_sources,
    boards.WORKING: boards.working_sources,
    prose.LONGTERM: prose.longterm_sources,
    prose.RULES: prose.rule_sources,
    prose.TOPIC: prose.topic_sources,
    daily.LAYER: daily.sources,
    records.CHECKPOINT: records.checkpoint_sources,
    records.MESH: records.mesh_sources,
    AUTOMATION: _automation_sources,
    fresh.LAYER: fresh.sources,
    turns.LAYER: turns.sources,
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
        for source in boards.task_sources(ws, folder) if kind is boards.TASK else listed(ws):
            # `extra_paths` may cover files that have a layer of their own.
            if source.file not in found or found[source.file].layer is prose.TOPIC:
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


def unnamed(ws: Workspace, caller: Caller, said: Iterable[str]) -> list[str]:
    """Take other places' files out of some messages. A name can tell as much as a note."""
    texts = list(said)
    if texts and walls.hide_anything(caller):
        listed = sources(ws, caller.folder)
        places = dict.fromkeys({*ws.skipped} - {s.path or s.layer.name for s in listed}, PRIVATE)
        for source in (s for s in listed if s.layer.named or s.layer.conversation or s.place):
            suffix = source.path.rpartition("/")[2].partition(".")[2]
            places[source.path] = source.place or place_named(suffix)
        for path in sorted(places, key=len, reverse=True):
            if not walls.opens(caller, places[path]):
                texts = [text.replace(path, "(a file in another place)") for text in texts]
    return texts
