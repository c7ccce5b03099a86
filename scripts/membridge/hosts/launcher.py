"""The program that a host's hooks start."""

from __future__ import annotations

import subprocess

from ..core import bundle
from ..core.finding import Finding, failed, passed
from ..core.workspace import Workspace


def command(ws: Workspace, python: str) -> list[str]:
    return [python, "-S", ws.path(bundle.SKILL + "/scripts/mem-bridge")]


def check(ws: Workspace, python: str, remedy: str) -> Finding:
    """A hook that cannot start leaves no trace of its own, so try it."""
    try:
        done = subprocess.run([*command(ws, python), "--version"], capture_output=True, timeout=30)
    except (OSError, subprocess.TimeoutExpired):
        return failed(f"the Python that the hooks run, {python}, does not start", remedy)
    if not done.stdout.startswith(b"mem-bridge "):
        return failed(f"the hooks cannot run {ws.path(bundle.SKILL)}", remedy)
    return passed("on")
