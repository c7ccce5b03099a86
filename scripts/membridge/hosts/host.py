"""What every host offers. The defaults are those of a host that lacks the ability."""

from __future__ import annotations

from collections.abc import Callable
from datetime import datetime

from ..core.errors import HostError
from ..core.hints import TYPE_CHECKING, NamedTuple
from ..core.workspace import Workspace

if TYPE_CHECKING:
    from contextlib import AbstractContextManager
    from typing import Protocol

    from ..core.finding import Finding
    from .turns import Session, Turn

    class Package(Protocol):
        """What a host's `__init__.py` defines. It imports little, since every command asks it."""

        def find(self, ws: Workspace) -> Host | None:
            """Return the host as it concerns this workspace, or None if it is not here."""

        def default_workspace(self) -> str:
            """Return the workspace to use when nothing names one."""

        def home(self) -> str:
            """Return the host's own folder, which is nobody's workspace."""


class Job(NamedTuple):
    """A reminder or scheduled prompt. `fires` is set for a one-off."""

    id: str
    name: str
    text: str
    schedule: str
    enabled: bool
    created: datetime | None
    fires: datetime | None
    is_event: bool = False


class Run(NamedTuple):
    time: str
    job: Job
    outcome: str


class Host:
    name = ""
    # Why none of its agents has the workspace, and what to set. Empty if one has.
    why_unowned = ""
    zone = ""
    # The workspace's files that it puts in the model's context by itself.
    loads: tuple[str, ...] = ()
    # Names its stores. Cursors hold only while this stays the same.
    scope = ""
    # Folders that it puts before PATH, and how to add ours.
    path: tuple[str, ...] = ()
    path_remedy = ""
    # Whether this process was started by one of its turns, and the project of that turn.
    in_turn = False
    project = ""

    def __init__(self, ws: Workspace) -> None:
        self.ws = ws

    def sessions(self) -> AbstractContextManager[list[Session]]:
        """Open its stores, and list the sessions in which people speak."""
        raise NotImplementedError

    def stores(self) -> list[str]:
        """List the files that change when something is said."""
        raise NotImplementedError

    def queued(self) -> list[Turn]:
        """List the messages that it has accepted but not yet stored."""
        return []

    def why_withheld(self, session: str) -> str:
        """Say why a session may not be the owner's alone. Empty if it is."""
        return ""

    def jobs(self) -> list[Job]:
        return []

    def runs(self, day: str) -> list[Run]:
        return []

    def reword(self, job: Job, text: str) -> None:
        raise HostError(f"{self.name} has no jobs")

    def wire(self, asked: bool) -> list[str]:
        """Install its hooks, or unless `asked` only upgrade them. Return what to tell the user."""
        raise NotImplementedError

    def unwire(self) -> list[str]:
        raise NotImplementedError

    def checks(self) -> dict[str, Callable[[], Finding]]:
        """Offer health checks, by name. None of them writes."""
        return {}

    def other_workspaces(self) -> dict[str, str]:
        """Map its other agents to their workspaces."""
        return {}
