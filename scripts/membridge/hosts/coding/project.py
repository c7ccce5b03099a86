"""Which project a coding agent is working in."""

from __future__ import annotations

from ...core.typed import NamedTuple
from ...core.workspace import Workspace
from .. import named
from .host import CodingHost


class Project(NamedTuple):
    name: str = ""
    is_ignored: bool = False


def find(ws: Workspace, current: str, started: str) -> Project:
    host = named(ws, "codex")
    assert isinstance(host, CodingHost)
    name = host.project_of(started or current, current)
    return Project(name or "", name is None)
