"""The host's automations: read from its registry, and edited only through its own command."""

from __future__ import annotations

import os

from ...core import Json, clock, files, jsonfile
from ...core.errors import HostError
from ...core.jsonfile import dig, record
from ...core.text import clip, tidy
from .. import Job
from ..turns import unknown
from .config import Config, Database, agent_id, agent_of


def jobs(config: Config) -> list[Job]:
    """List this agent's jobs, without those that the host made for itself."""
    found = []
    for job in _stored(config):
        named = dig(job, "agentId", "").strip() or agent_of(dig(job, "sessionKey", ""))
        agent = agent_id(named) if named else config.default_agent
        if dig(job, "id", "") and agent == config.agent and not _is_hosts_own(job):
            found.append(_job(job))
    return found


def session_of(config: Config, name: str) -> str:
    """Return the session in which a job was made, if it was made in one."""
    job = next((each for each in _stored(config) if dig(each, "id", "") == name), None)
    return str(dig(job, "owner.sessionKey", "") or dig(job, "sessionKey", ""))


def runs(config: Config, day: str) -> list[tuple[str, Job, str]]:
    by_id = {job.id: job for job in jobs(config)}
    if os.path.exists(config.state_database):
        rows = Database(config.state_database).rows(
            "SELECT started_at_ms, job_id, status FROM cron_run_receipts"
        )
    else:
        logs = [files.read_text(f"{config.state}/cron/runs/{name}.jsonl") for name in by_id]
        lines = [record(line) or {} for log in logs for line in log.split("\n")]
        rows = [(run.get("runAtMs"), run.get("jobId"), run.get("status")) for run in lines]
    dated = [(clock.day_and_time(ms), name, status) for ms, name, status in rows if name in by_id]
    found = [(time, by_id[name], str(status)) for (on, time), name, status in dated if on == day]
    return sorted(found, key=lambda run: run[0])


def edit(config: Config, job: Job, text: str) -> None:
    import subprocess

    flag = "--system-event" if job.is_event else "--message"
    try:
        done = subprocess.run(
            ["openclaw", "cron", "edit", job.id, flag, text],
            env=os.environ | {"OPENCLAW_STATE_DIR": config.state},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=120,
        )
    except FileNotFoundError:
        raise HostError("the openclaw command is not on PATH, so the job is unchanged") from None
    except subprocess.TimeoutExpired:
        raise HostError("openclaw cron edit did not finish; is the gateway running?") from None
    if done.returncode:
        said = (done.stderr or done.stdout).decode("utf-8", "replace")
        raise HostError(f"openclaw cron edit failed: {clip(said, 200)}")


def _stored(config: Config) -> list[Json]:
    if os.path.exists(config.state_database):
        rows = Database(config.state_database).rows(
            "SELECT job_json, declaration_key FROM cron_jobs ORDER BY sort_order"
        )
        return [(record(text) or {}) | {"declarationKey": key} for text, key in rows]
    path = config.state + "/cron/jobs.json"
    stored = dig(jsonfile.load(path, {"jobs": []}), "jobs", None)
    if not isinstance(stored, list):
        raise unknown(path)
    return stored


def _job(stored: Json) -> Job:
    return Job(
        id=dig(stored, "id", ""),
        name=tidy(dig(stored, "name", "")),
        text=tidy(dig(stored, "payload.message", "") or dig(stored, "payload.text", "")),
        schedule=_schedule(dig(stored, "schedule", {})),
        enabled=dig(stored, "enabled", True),
        created=clock.parse(dig(stored, "createdAtMs", None)),
        fires=clock.parse(dig(stored, "schedule.at", None)),
        is_event=dig(stored, "payload.kind", "") == "systemEvent",
    )


def _is_hosts_own(job: Json) -> bool:
    # A user's script may declare a job too, so the key alone does not settle it.
    key = dig(job, "declarationKey", "")
    return bool(
        key.startswith(("memory-core:", "heartbeat", "skill-collection-review", "openclaw"))
        or dig(job, "payload.kind", "") == "heartbeat"
        or "__openclaw_" in dig(job, "payload.message", "") + dig(job, "payload.text", "")
    )


def _schedule(schedule: Json) -> str:
    kind: str = dig(schedule, "kind", "unknown")
    if kind == "cron":
        return f"cron {dig(schedule, 'expr', '')} {dig(schedule, 'tz', '')}".strip()
    if kind == "at":
        return "once at " + " ".join(clock.day_and_time(schedule.get("at")))
    if kind == "every":
        ms = dig(schedule, "everyMs", 0)
        units = (("d", 86_400_000), ("h", 3_600_000), ("m", 60_000), ("s", 1000), ("ms", 1))
        return next(f"every {ms // size}{unit}" for unit, size in units if ms % size == 0)
    return kind
