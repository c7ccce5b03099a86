"""How each of a host's hooks last ended, for memcheck."""

from __future__ import annotations

from ..core import files, jsonfile
from ..core.jsonfile import dig
from ..core.typed import Json
from ..core.workspace import Workspace
from ..hosts.host import Event, Host

# No host lets a hook run for longer.
_RUNNING_SECONDS = 15


def load(ws: Workspace, host: Host) -> dict[str, Json]:
    """Map each kind of event to its last run: `at`, `error` and `withheld`. Not one under way."""
    stored = jsonfile.load_cache(_path(ws, host))
    since = ws.now.timestamp() - _RUNNING_SECONDS
    return {name: each for name, each in stored.items() if dig(each, "began", 0) <= since}


def clear(ws: Workspace, host: Host) -> None:
    files.remove(_path(ws, host))


def begin(ws: Workspace, host: Host, event: Event) -> None:
    """A hook that is killed, or that crashes, leaves this behind."""
    record(ws, host, event, "it did not finish", began=round(ws.now.timestamp()))


def record(ws: Workspace, host: Host, event: Event, error: str, began: int = 0) -> None:
    """Each kind of event has its own record, or a capture would hide a failed briefing."""
    # An event that could be read shows that the faults of getting here are over.
    stored = jsonfile.load_cache(_path(ws, host))
    stored.pop("input", None)
    outcome = {"at": f"{ws.today} {ws.time}", "error": error, "withheld": event.why_withheld}
    with ws.trying("the hook's outcome was not noted"):
        jsonfile.save_cache(_path(ws, host), stored | {event.name: outcome | {"began": began}})


def _path(ws: Workspace, host: Host) -> str:
    return ws.cache(f"hook-{host.name}.json")
