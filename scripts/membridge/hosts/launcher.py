"""The program that a host's hooks start."""

from __future__ import annotations

import json
import os
import shlex
import shutil
import subprocess

from ..core import bundle
from ..core.finding import Finding, failed, passed
from ..core.workspace import Workspace


def script(ws: Workspace) -> str:
    return ws.path(bundle.SKILL + "/scripts/mem-bridge")


def hook_command(ws: Workspace, python: str, host: str, is_start: bool) -> str:
    """Return a shell line that outlives its Python, and works on a machine with another home."""
    run = shlex.quote('exec "$(command -v "$0" || command -v python3)" -S "$@"')
    words = f"{_quoted(python)} {_quoted(script(ws))} hook --host {host}"
    # A hook that exits with 2, as Python does if the script is gone, would block every prompt.
    told = f"mem-bridge is off on this machine: run its install.sh --host {host}"
    otherwise = "echo " + shlex.quote(json.dumps({"systemMessage": told})) if is_start else "true"
    return f"sh -c {run} {words} --workspace {_quoted(ws.root)} || {otherwise}"


def _quoted(path: str) -> str:
    home = os.path.expanduser("~") + "/"
    return "~/" + shlex.quote(path[len(home) :]) if path.startswith(home) else shlex.quote(path)


def check(ws: Workspace, python: str, remedy: str) -> Finding:
    """A hook that cannot start leaves no trace of its own, so try it."""
    command = [shutil.which(python) or "python3", "-S", script(ws), "--version"]
    try:
        done = subprocess.run(command, capture_output=True, timeout=30)
    except (OSError, subprocess.TimeoutExpired):
        return failed(f"the Python that the hooks run, {python}, does not start", remedy)
    if not done.stdout.startswith(b"mem-bridge "):
        return failed(f"the hooks cannot run {ws.path(bundle.SKILL)}", remedy)
    return passed("on")
