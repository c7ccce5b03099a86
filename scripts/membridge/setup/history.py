"""The conversations that a coding host had before it was wired, which capture leaves alone."""

from __future__ import annotations

from ..core import clock
from ..core.text import count
from ..core.workspace import Workspace
from ..hosts.host import Host


def found(ws: Workspace, host: Host) -> str:
    """Say how many there are, and when the host deletes them. Empty if there are none."""
    with host.sessions() as sessions:
        earlier = [each.updated_ms for each in sessions if each.updated_ms < host.since_ms]
    if not earlier or ws.settings["capture"] == "off":
        return ""
    day = clock.day_and_time(min(earlier) / 1000)[0]
    news = f"{host.title} has {count(len(earlier), 'earlier conversation')}, the oldest of {day}."
    if days := host.days_kept():
        end = max(clock.shift(day, days), ws.today)
        news += f" It deletes each after {count(days, 'day')}, the first from {end} on."
    return news
