"""The agent programs that can share a workspace. No other room names one.

A host's package is imported only if the workspace is wired to it, or if it needs no wiring.
"""

from __future__ import annotations

from ..core.errors import HostError, UsageError
from ..core.hints import TYPE_CHECKING
from ..core.workspace import Workspace

if TYPE_CHECKING:
    from .host import Host, Package

NAMES = ("openclaw",)
# The host that is read without being wired, and that `--hook` and `hook EVENT` mean.
USUAL = "openclaw"


class Unowned(HostError):
    """There is a host, but none of its agents has this workspace."""


def package(name: str) -> Package:
    if name not in NAMES:
        raise UsageError(f"no host {name[:30]!r}; the hosts are {', '.join(NAMES)}")
    found: Package = __import__(name.replace("-", "_"), globals(), level=1)
    return found


def find(ws: Workspace) -> list[Host]:
    """Return a workspace's hosts. Raise HostError if one's config cannot be read."""
    return [host for name in _names(ws) if (host := package(name).find(ws))]


def readable(ws: Workspace) -> list[Host]:
    """For work that can do without a host: a fault is a notice."""
    found: list[Host] = []
    for name in _names(ws):
        try:
            found += filter(None, [package(name).find(ws)])
        except HostError as error:
            ws.notice(str(error))
    return found


def owning(ws: Workspace) -> list[Host]:
    """Return the hosts that have an agent here. Raise Unowned if there are hosts, but none has."""
    found = find(ws)
    if found and all(host.why_unowned for host in found):
        raise Unowned(found[0].why_unowned)
    return [host for host in found if not host.why_unowned]


def _names(ws: Workspace) -> list[str]:
    return [name for name in NAMES if name == USUAL or name in ws.settings["hosts"]]
