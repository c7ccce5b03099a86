"""The list of checks."""

from __future__ import annotations

from collections.abc import Callable

from ..core.errors import Fault, describe
from ..core.finding import Finding, failed
from ..core.workspace import Workspace
from . import surroundings, workspace

CHECKS: dict[str, Callable[[Workspace], Finding]] = {
    "log": workspace.log_writable,
    "bridge": workspace.bridge_run,
    "today": workspace.today_current,
    "fresh": workspace.fresh_files,
    "core_files": workspace.core_files,
    "mesh": workspace.mesh_valid,
    "daily_log": workspace.logs,
    "secrets": workspace.secret_store,
    "commands": surroundings.commands,
    "heartbeat": surroundings.heartbeat,
    "sizes": workspace.file_sizes,
    "conflicts": workspace.sync_conflicts,
    "credentials": workspace.credentials,
    "readable": workspace.readable,
    "settings": workspace.settings_valid,
    "workspace": surroundings.workspace,
    "capture": surroundings.capturing,
    "hook": surroundings.hooked,
    "embeddings": surroundings.embeddings,
}


def run(ws: Workspace, progress: Callable[[str], None]) -> dict[str, Finding]:
    findings = {}
    for name, check in CHECKS.items():
        progress(f"Checking {name}")
        try:
            findings[name] = check(ws)
        except (Fault, OSError) as error:
            findings[name] = failed(describe(error), "mend that, and run memcheck again")
    progress("")
    ws.skipped.clear()  # the checks have named these already
    ws.notices.clear()
    return findings
