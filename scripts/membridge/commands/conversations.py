"""The commands on what a host has: recover, capture and automations."""

from __future__ import annotations

import functools
import math
import os
import re
from datetime import date

from .. import hosts
from ..core import Json, clock, masking, walls
from ..core.entry import PRIVATE
from ..core.errors import NoRecord, UsageError
from ..core.text import clip, count, indent
from ..core.workspace import Workspace
from ..features import capture as capturing
from ..hosts import Host, Job
from ..hosts.projects import label
from ..hosts.turns import Turn
from ..language import dates
from ..language.words import stems
from ..memory import daily
from ..memory.turns import FOLDER
from .main import Call, Result, say, show_captured

_CHARS, _TURN_CHARS = 8000, 2000
_NO_HOST = "There is no host here, so there are no transcripts."
_JOBS_SHOWN = 20
_PART_OF_DAY = r"(?i)(morning|afternoon|evening|night)$"
# A job that starts like this may mean its "yesterday" afresh on each run.
_STANDING = r"(?i)\W*(?:summari[sz]e|review|list|report|recap|check|show|send|write|compile|what)\b"


def recover(call: Call) -> Result:
    ws, session = call.ws, call.option("session")
    first, last = _window(call)
    if not (found := hosts.owning(ws)):
        return Result(_NO_HOST, {"turns": [], "queued": [], "saved": 0}, 1)
    turns = capturing.recovered(ws, call.shown, found, first, last, session)
    queued = capturing.still_queued(ws, call.shown, found, turns)
    queued = [turn for turn in queued if first <= turn.ms <= last]
    lines = _dialogue(call, turns) or ["Nothing was said in that time. Try an earlier --since."]
    if queued:
        lines.append("Queued in the host, which will replay it (not saved):")
        lines += [_block(ws, turn) for turn in queued[-5:]]
    saved = 0
    if call.has("save"):
        saved = capturing.save_recovered(ws, turns)
        lines.append(f"Saved {count(saved, 'new turn')} to {FOLDER}/.")
    data: dict[str, Json] = {"saved": saved, "turns": [_turn_json(ws, turn) for turn in turns]}
    data["queued"] = [_turn_json(ws, turn) for turn in queued]
    return Result("\n".join(lines), data, int(not turns and not queued))


def capture(call: Call) -> Result:
    ws = call.ws
    data = {"captured": 0, "unread": 0}
    since = call.option("since")
    since_ms = dates.moment(since, ws.now).timestamp() * 1000 if since else math.inf
    if sum(map(call.has, ("from", "since", "watch"))) > 1 or (call.words and not call.has("from")):
        raise UsageError("give only one of --from PATH..., --since DAY and --watch")
    if call.has("from"):
        if call.caller.is_scripted:
            raise UsageError("a scripted run has only its project's memory; import at a terminal")
        paths = list(map(os.path.expanduser, call.options["from"] + call.words))
        data["captured"] = saved = capturing.import_exports(ws, paths, show_captured)
        return Result(f"Imported {count(saved, 'new turn')} as private conversations.", data)
    if call.has("watch"):
        capturing.watch(ws, functools.cache(lambda fault: say(f"note: {fault}")))  # each one once
        return Result("", data)
    if not capturing.is_on(ws):
        return Result('Capture is off. Set "capture" to "private" in memory/bridge.json.', data)
    try:
        found = hosts.owning(ws)
    except hosts.Unowned as error:
        return Result(f"Captured 0 turns: {error}.", data)
    if not found:
        return Result(_NO_HOST, data)
    passes = [capturing.run(ws, host, math.inf, show_captured, since_ms) for host in found]
    saved, unread = sum(done.saved for done in passes), sum(done.unread for done in passes)
    if unread:
        ws.notice(capturing.unread_notice(unread))
    text = f"Captured {count(saved, 'new turn')} in {FOLDER}/."
    return Result(text, {"captured": saved, "unread": unread})


def automations(call: Call) -> Result:
    found = hosts.owning(call.ws) if walls.opens(call.caller, PRIVATE) else []
    owners = {job: host for host in found for job in host.jobs()}
    if call.has("fix") and hosts.find(call.ws):
        return _reword(call, owners)
    wanted = set(stems(call.text(0)))
    shared = {job: len(wanted & set(stems(f"{job.id} {job.name} {job.text}"))) for job in owners}
    fitting = sorted((job for job in owners if shared[job] or not wanted), key=lambda j: -shared[j])
    jobs = [_checked(job, call.ws.now.date()) for job in fitting]
    lines = [line for job in jobs[:_JOBS_SHOWN] for line in _job_lines(job)]
    if jobs[_JOBS_SHOWN:]:
        lines.append(f"{count(len(jobs) - _JOBS_SHOWN, 'more job')}: add words, or use --json")
    return Result("\n".join(lines) or "No such automations.", {"jobs": jobs}, int(not jobs))


def _window(call: Call) -> tuple[float, float]:
    now, since, until = call.ws.now, call.option("since"), call.option("until")
    last = dates.moment(until, now, end=True).timestamp() if until else math.inf
    default = 0 if call.has("session") else min(last, now.timestamp()) - 86400
    first = dates.moment(since, now).timestamp() if since else default
    if first > last:
        raise UsageError("--since is after --until")
    return first * 1000, last * 1000


def _dialogue(call: Call, turns: list[Turn]) -> list[str]:
    """The latest turns matter most, so the earliest are the ones left out."""
    import shlex

    blocks: list[str] = []
    size = 0
    for turn in reversed(turns):
        size += len(block := _block(call.ws, turn)) + 1
        if size > _CHARS:
            flags = filter(call.has, ("since", "session"))
            kept = [word for flag in flags for word in (f"--{flag}", call.option(flag))]
            until = clock.at(turn.ms // 1000 + 1).strftime("%Y-%m-%dT%H:%M:%S")
            more = shlex.join(["mem-bridge", "recover", *kept, "--until", until])
            earlier = count(len(turns) - len(blocks), "earlier turn")
            blocks.append(f"{earlier} left out; see {more} or --json")
            break
        blocks.append(block)
    return blocks[::-1]


def _block(ws: Workspace, turn: Turn) -> str:
    text = masking.mask(turn.text)
    if len(text) > _TURN_CHARS:
        text = f"{text[:_TURN_CHARS]}… ({len(text) - _TURN_CHARS:,} more characters in --json)"
    project = f" ({label(ws, turn.project)})" if turn.project else ""
    return f"{' '.join(clock.day_and_time(turn.ms))}{project} {turn.speaker}: {indent(text)}"


def _turn_json(ws: Workspace, turn: Turn) -> Json:
    time = clock.at(turn.ms / 1000).isoformat(timespec="milliseconds")
    project = label(ws, turn.project) if turn.project else None
    said = {"session": turn.session, "role": turn.role, "time": time, "text": turn.text}
    return said | {"speaker": turn.speaker, "project": project}


def _reword(call: Call, jobs: dict[Job, Host]) -> Result:
    job = next((each for each in jobs if each.id == call.option("fix")), None)
    if job is None:
        raise NoRecord(f"no job {call.option('fix')!r}; mem-bridge automations lists the ids")
    if job.fires:
        raise UsageError("a one-off job has two readings; ask the user, then edit it in the host")
    today = call.ws.now.date()
    if not (text := _checked(job, today)["suggestion"]):
        raise UsageError(f"{job.name!r} has no stale date, so it was left as it is")
    jobs[job].reword(job, text)
    daily.log(call.ws, call.masked(f"Reworded automation {job.name!r}, which said: {job.text}"))
    data = {"jobs": [_checked(job._replace(text=text), today)]}
    return Result(f"{job.name} now says: {clip(text, 400)}", data)


def _job_lines(job: Json) -> list[str]:
    created = f"created {job['created']}" if job["created"] else "creation date unknown"
    about = f"{job['schedule']}, {created}{'' if job['enabled'] else ', disabled'}"
    lines = [clip(f"{job['name']} ({about}) {job['id']}", 300), f"  {clip(job['text'], 400)}"]
    meant = clip(job["suggestion"] or "", 400)
    if job["alternative"]:
        lines += [f"  Stale? Its date has two readings. From its creation: {meant}"]
        lines += [f"  From when it fires: {clip(job['alternative'], 400)}"]
        lines += [f"  Ask which is meant, then edit job {job['id']} in the host"]
    elif job["stale"]:
        question = "Stale? Is its date meant afresh on each run? If not"
        lines += [f"  {question if job['uncertain'] else 'Stale: it meant'}: {meant}"]
        lines += [f"  To reword it: mem-bridge automations --fix {job['id']}"]
    return lines


def _checked(job: Job, today: date) -> Json:
    """Describe a job. Its relative dates are stale if they no longer mean what they first did."""
    read_on = job.fires.date() if job.fires else today
    created = job.created.date() if job.created else read_on  # then nothing shows a change
    readings = (dates.mentions(job.text, day) for day in (created, read_on))
    written, now = ([each for each in found if each.relative] for found in readings)
    is_stale = any((a.first, a.last) != (b.first, b.last) for a, b in zip(written, now))
    return {key: getattr(job, key) for key in ("id", "name", "text", "schedule", "enabled")} | {
        "created": job.created and created.isoformat(),
        "stale": is_stale,
        "suggestion": _absolute(job.text, written) if is_stale else None,
        "alternative": _absolute(job.text, now) if is_stale and job.fires else None,
        "uncertain": is_stale and bool(job.fires or re.match(_STANDING, job.text)),
    }


def _absolute(text: str, mentions: list[dates.Mention]) -> str:
    for mention in reversed(mentions):
        before, after = text[: mention.start], text[mention.end :]
        before = re.sub(r"(?i)\bthe $", "", before)
        # "by tomorrow" and "yesterday's" need no preposition of their own.
        bound = re.search(r"(?i)\b(?:by|for|from|since|until|of|before|after|on|in) $", before)
        bare = bound or after.startswith(("'s", "’s"))
        if mention.first == mention.last:
            said = mention.first if bare else f"on {mention.first}"
        else:
            said = f"{'' if bare else 'from '}{mention.first} to {mention.last}"
        part = re.search(_PART_OF_DAY, text[mention.start : mention.end])
        text = before + said + (f" ({part[1].lower()})" if part else "") + after
    return text
