"""memcheck."""

from __future__ import annotations

from collections.abc import Callable

from ..core.errors import Fault, describe
from ..core.finding import FAIL, PASS, WARN, Finding
from ..core.workspace import Workspace
from ..health import repair, surroundings, workspace
from .call import Call, Result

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


def memcheck(call: Call) -> Result:
    fixed = repair.run(call.ws) if call.has("fix") else []
    checks = [
        dict(zip(("name", "status", "detail", "remedy"), (name, *_run(call.ws, name))))
        for name in CHECKS
    ]
    call.ws.skipped.clear()  # the checks have named these already
    call.ws.notices.clear()
    statuses = [check["status"] for check in checks]
    lines = [f"fixed: {step}" for step in fixed]
    for check in checks:
        remedy = f" → {check['remedy']}" if check["remedy"] else ""
        lines.append(f"{check['status']} {check['name']}: {check['detail']}{remedy}")
    status = next(each for each in (FAIL, WARN, PASS) if each in statuses)
    return Result(
        "\n".join(lines), {"status": status, "checks": checks, "fixed": fixed}, int(status == FAIL)
    )


def _run(ws: Workspace, name: str) -> Finding:
    try:
        return CHECKS[name](ws)
    except (Fault, OSError) as error:
        return FAIL, describe(error), "mend that, and run memcheck again"
