"""memcheck."""

from __future__ import annotations

from collections.abc import Callable

from ..core.errors import Fault, describe
from ..core.workspace import Workspace
from ..upkeep import health, host_health, repair
from ..upkeep.check import FAIL, PASS, WARN, Finding
from .call import Call, Result

CHECKS: dict[str, Callable[[Workspace], Finding]] = {
    "log": health.log_writable,
    "bridge": health.bridge_run,
    "today": health.today_current,
    "fresh": health.fresh_files,
    "core_files": health.core_files,
    "mesh": health.mesh_valid,
    "daily_log": health.logs,
    "secrets": health.secret_store,
    "commands": host_health.commands,
    "heartbeat": host_health.heartbeat,
    "sizes": health.file_sizes,
    "conflicts": health.sync_conflicts,
    "credentials": health.credentials,
    "readable": health.readable,
    "settings": health.settings_valid,
    "workspace": host_health.workspace,
    "capture": host_health.capturing,
    "hook": host_health.hooked,
    "embeddings": host_health.embeddings,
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
