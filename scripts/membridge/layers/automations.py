"""The host's reminders and scheduled jobs, read live."""

from __future__ import annotations

from ..core.entry import Entry
from ..core.errors import HostError
from ..core.source import Layer, Source
from ..core.workspace import Workspace
from ..hosts.openclaw import config

LAYER = Layer("automation", records=True)


def sources(ws: Workspace) -> list[Source]:
    try:
        host = config.find(ws)
    except HostError as error:
        ws.skip(LAYER.name, error)
        return []
    if not host or not host.agent:
        return []
    return [Source(ws, "", LAYER, lambda source, _: _entries(source, host))]


def _entries(source: Source, host: config.Host) -> list[Entry]:
    from ..hosts.openclaw import cron

    found = []
    for job in cron.jobs(host):
        text = f"{job.name} ({job.schedule}{'' if job.enabled else ', disabled'}): {job.text}"
        when = f"{job.created:%Y-%m-%d %H:%M}".split() if job.created else ["", ""]
        found.append(Entry(source, 1, 1, text, when[0], when[1]))
        found[-1].path = f"automation/{job.id}"
    return found
