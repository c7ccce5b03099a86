"""memcheck."""

from __future__ import annotations

from ..core.finding import FAIL, PASS, worst
from ..health import checks, repair
from .call import Call, Result, progress


def memcheck(call: Call) -> Result:
    known = list(call.ws.notices)
    fixed = repair.run(call.ws) if call.has("fix") else []
    unfixed = [notice for notice in call.ws.notices if notice not in known]
    findings = checks.run(call.ws, progress)
    call.ws.notices += unfixed
    troubles = {name: each for name, each in findings.items() if each.status != PASS}
    lines = [f"fixed: {step}" for step in fixed]
    lines += [f"{f.status} {name}: {f.detail} → {f.remedy}" for name, f in troubles.items()]
    healthy = len(findings) - len(troubles)
    lines.append(
        f"pass: the other {healthy} checks"
        if troubles
        else f"pass: memory in {call.ws.root} is healthy ({healthy} checks)"
    )
    status = worst(list(findings.values())).status
    listed = [{"name": name} | each._asdict() for name, each in findings.items()]
    data = {"status": status, "checks": listed, "fixed": fixed}
    return Result("\n".join(lines), data, int(status == FAIL))
