"""Files that have outgrown what the host loads, or what they are meant to hold."""

from __future__ import annotations

import os

from .. import hosts
from ..core.workspace import Workspace
from ..layers import longterm, working

_LOADED = "AGENTS SOUL IDENTITY USER TOOLS HEARTBEAT BOOTSTRAP MEMORY".split()
_NEARLY = 0.95
_LINES = {"CORE.md": 50, "CURRENT.md": 100}


def over(ws: Workspace) -> list[str]:
    found, total, limits = [], 0, hosts.limits(ws)
    for name in (f"{stem}.md" for stem in _LOADED):
        size = longterm.host_length(ws.read(name))
        cap = limits.user if name == "USER.md" else limits.file
        total += min(size, cap)
        if size > cap * _NEARLY:
            verb = "cuts it off" if size > cap else "will cut it off"
            found.append(f"{name} has {size:,} characters and the host {verb} at {cap:,}")
    if total > limits.total:
        found.append(
            f"the files that the host loads have {total:,} characters; it stops at {limits.total:,}"
        )
    for path in (ws.path("CORE.md"), working.find(ws, "CURRENT.md").file):
        lines, most = ws.read(path).count("\n"), _LINES[os.path.basename(path)]
        if lines >= most:
            found.append(f"{ws.relative(path)} has {lines} lines; keep it under {most}")
    return found
