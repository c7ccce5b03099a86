"""automations."""

from __future__ import annotations

from .. import hosts
from ..core import walls
from ..core.errors import NoRecord, UsageError
from ..core.source import PRIVATE
from ..core.text import clip, count
from ..core.typed import Json
from ..features import staleness
from ..features.staleness import Stale
from ..hosts.host import Host, Job
from ..language.words import stems
from ..layers import daily
from .call import Call, Result

_SHOWN = 20


def automations(call: Call) -> Result:
    found = hosts.owning(call.ws) if walls.opens(call.caller, PRIVATE) else []
    owners = {job: host for host in found for job in host.jobs()}
    if call.has("fix") and hosts.find(call.ws):
        return _fix(call, owners)
    jobs = list(owners)
    wanted = set(stems(call.text(0)))
    shared = {job: len(wanted & set(stems(f"{job.id} {job.name} {job.text}"))) for job in jobs}
    jobs = sorted((job for job in jobs if shared[job] or not wanted), key=lambda job: -shared[job])
    checked = [(job, staleness.check(job, call.ws.now.date())) for job in jobs]
    lines = [line for job, stale in checked[:_SHOWN] for line in _lines(job, stale)]
    if jobs[_SHOWN:]:
        lines.append(f"{count(len(jobs) - _SHOWN, 'more job')}: add words, or use --json")
    data = {"jobs": [_json(job, stale) for job, stale in checked]}
    return Result("\n".join(lines) or "No such automations.", data, int(not jobs))


def _fix(call: Call, jobs: dict[Job, Host]) -> Result:
    job = next((each for each in jobs if each.id == call.option("fix")), None)
    if job is None:
        raise NoRecord(f"no job {call.option('fix')!r}; mem-bridge automations lists the ids")
    if job.fires:
        raise UsageError("a one-off job has two readings; ask the user, then edit it in the host")
    stale = staleness.check(job, call.ws.now.date())
    if stale is None:
        raise UsageError(f"{job.name!r} has no stale date, so it was left as it is")
    jobs[job].reword(job, stale.suggestion)
    daily.log(call.ws, call.masked(f"Reworded automation {job.name!r}, which said: {job.text}"))
    job = job._replace(text=stale.suggestion)
    return Result(f"{job.name} now says: {clip(job.text, 400)}", {"jobs": [_json(job, None)]})


def _lines(job: Job, stale: Stale | None) -> list[str]:
    created = f"created {job.created:%Y-%m-%d}" if job.created else "creation date unknown"
    about = f"{job.schedule}, {created}{'' if job.enabled else ', disabled'}"
    lines = [clip(f"{job.name} ({about}) {job.id}", 300), f"  {clip(job.text, 400)}"]
    if stale is None:
        return lines
    words, meant = ", ".join(map(repr, stale.words)), clip(stale.suggestion, 400)
    if stale.alternative:
        lines += [f"  Stale? {words} has two readings. From its creation: {meant}"]
        lines += [f"  From when it fires: {clip(stale.alternative, 400)}"]
        return [*lines, f"  Ask which is meant, then edit job {job.id} in the host"]
    doubt = (
        f"Stale? Is {words} meant afresh on each run? If not"
        if stale.standing
        else f"Stale: {words} meant"
    )
    return [*lines, f"  {doubt}: {meant}", f"  To reword it: mem-bridge automations --fix {job.id}"]


def _json(job: Job, stale: Stale | None) -> Json:
    return {
        "id": job.id,
        "name": job.name,
        "text": job.text,
        "created": job.created and job.created.date().isoformat(),
        "schedule": job.schedule,
        "enabled": job.enabled,
        "stale": stale is not None,
        "suggestion": stale and stale.suggestion,
        "alternative": (stale and stale.alternative) or None,
        "uncertain": bool(stale and (stale.standing or stale.alternative)),
    }
