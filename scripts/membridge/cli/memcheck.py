"""memcheck."""

from __future__ import annotations

from ..core.finding import FAIL, PASS, worst
from ..health import checks, repair, usage
from .call import Call, Result, progress


def memcheck(call: Call) -> Result:
    if call.has("injected"):
        given = usage.latest(call.ws, call.caller)
        text = "\n".join(map(usage.told, given)) or "Nothing was injected in the last 7 days."
        keys = ("at", "kind", "project", "tokens", "text", "why")
        return Result(text, {"injections": [{k: getattr(i, k) for k in keys} for i in given]})
    known = list(call.ws.notices)
    fixed = repair.run(call.ws, call.caller) if call.has("fix") else []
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
    week = None
    with call.ws.trying("the last week is not counted"):
        week = usage.week(call.ws)
        lines.append(usage.summary(week))
    listed = [{"name": name} | each._asdict() for name, each in findings.items()]
    data = {"status": status, "checks": listed, "fixed": fixed, "week": week}
    return Result("\n".join(lines), data, int(status == FAIL))
