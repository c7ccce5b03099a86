"""How each of a host's hooks last ended, for memcheck."""

from __future__ import annotations

from ..core import files, jsonfile
from ..core.typed import Json
from ..core.workspace import Workspace
from ..hosts.host import Event, Host


def load(ws: Workspace, host: Host) -> dict[str, Json]:
    """Map each kind of event to its last run: `at`, `error` and `withheld`."""
    return jsonfile.load_cache(_path(ws, host))


def clear(ws: Workspace, host: Host) -> None:
    files.remove(_path(ws, host))


def begin(ws: Workspace, host: Host, event: Event) -> None:
    """A hook that is killed, or that crashes, leaves this behind."""
    record(ws, host, event, "it did not finish")


def record(ws: Workspace, host: Host, event: Event, error: str) -> None:
    """Each kind of event has its own record, or a capture would hide a failed briefing."""
    # An event that could be read shows that the faults of getting here are over.
    stored = {name: each for name, each in load(ws, host).items() if name != "input"}
    outcome = {"at": f"{ws.today} {ws.time}", "error": error, "withheld": event.why_withheld}
    jsonfile.save_cache(_path(ws, host), stored | {event.name: outcome})


def _path(ws: Workspace, host: Host) -> str:
    return ws.cache(f"hook-{host.name}.json")
