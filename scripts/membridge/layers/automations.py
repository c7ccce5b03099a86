"""The host's reminders and scheduled jobs, read live."""

from __future__ import annotations

from .. import hosts
from ..core.entry import Entry
from ..core.errors import HostError
from ..core.source import Layer, Source
from ..core.typed import TYPE_CHECKING
from ..core.workspace import Workspace

if TYPE_CHECKING:
    from ..hosts.host import Host

LAYER = Layer("automation", records=True)


def sources(ws: Workspace) -> list[Source]:
    try:
        found = [host for host in hosts.find(ws) if not host.why_unowned]
    except HostError as error:
        ws.skip(LAYER.name, error)
        return []
    return [Source(ws, "", LAYER, lambda source, _: _entries(source, found))] if found else []


def _entries(source: Source, owners: list[Host]) -> list[Entry]:
    found = []
    for job in (job for host in owners for job in host.jobs()):
        text = f"{job.name} ({job.schedule}{'' if job.enabled else ', disabled'}): {job.text}"
        when = f"{job.created:%Y-%m-%d %H:%M}".split() if job.created else ["", ""]
        found.append(Entry(source, 1, 1, text, when[0], when[1]))
        found[-1].path = f"automation/{job.id}"
    return found
