"""The host's reminders and scheduled jobs, read live."""

from __future__ import annotations

from ..core.entry import Entry
from ..core.errors import HostError
from ..core.source import Source
from ..core.workspace import Workspace
from ..hosts.openclaw import config


def sources(ws: Workspace) -> list[Source]:
    try:
        host = config.find(ws)
    except HostError as error:
        ws.skip("automation", error)
        return []
    if not host or not host.agent:
        return []
    return [Source(ws, "", "automation", lambda _source, _text: _entries(host))]


def _entries(host: config.Host) -> list[Entry]:
    from ..hosts.openclaw import cron

    found = []
    for job in cron.jobs(host):
        text = f"{job.name} ({job.schedule}{'' if job.enabled else ', disabled'}): {job.text}"
        when = f"{job.created:%Y-%m-%d %H:%M}".split() if job.created else ["", ""]
        found.append(Entry(f"automation/{job.id}", "automation", 1, 1, text, when[0], when[1]))
    return found
