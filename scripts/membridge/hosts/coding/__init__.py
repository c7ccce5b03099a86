"""What the coding agents have in common: a folder of their own, hooks, and JSON Lines."""

from __future__ import annotations

import os

from ...core import jsonfile
from ...core.typed import Json, NamedTuple
from ...core.workspace import Workspace
from .. import RECORD, home_of, readable


class Program(NamedTuple):
    """A coding agent before any workspace is known. Its methods are those of a `Package`."""

    name: str
    title: str
    command: str

    def home(self) -> str:
        return home_of(self.name)

    def is_here(self) -> bool:
        programs = (f"{folder}/{self.command}" for folder in os.get_exec_path())
        return os.path.isdir(self.home()) or any(map(os.path.isfile, programs))

    def default_workspace(self) -> str:
        return str(jsonfile.dig(record(self.home()), "workspace", ""))

    def turn_workspace(self) -> str:
        """The wired one, so that a cloned project cannot bring a workspace of its own."""
        root = self.default_workspace()
        return root if root and not self.is_driven(Workspace(root), here()) else ""

    def why_refused(self, ws: Workspace) -> str:
        return ""

    def is_driven(self, ws: Workspace, folder: str) -> bool:
        """Tell whether another host runs this one there, for callers whom only it knows."""
        driven = [each for host in readable(ws) for each in host.drives(self.name)]
        return bool(driven and folder) and os.path.realpath(folder) in map(os.path.realpath, driven)


def record(folder: str) -> dict[str, Json]:
    """Return what set-up left in an agent's folder: `workspace`, `python`, `since_ms`, `made`."""
    return jsonfile.load_cache(f"{folder}/{RECORD}")


def here() -> str:
    try:
        return os.getcwd()
    except OSError:  # deleted under the shell
        return ""
