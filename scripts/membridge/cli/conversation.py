"""recover and capture."""

from __future__ import annotations

import functools
import math
import shlex

from .. import hosts
from ..core import clock, redaction
from ..core.errors import UsageError
from ..core.text import count, indent
from ..core.typed import Json
from ..features import capture as capturing
from ..features import recovery
from ..hosts.projects import label
from ..hosts.turns import Turn
from ..language import dates
from ..layers import transcripts
from .boundary import say
from .call import Call, Result, progress

_CHARS, _TURN_CHARS = 8000, 2000
_NO_HOST = "There is no host here, so there are no transcripts."


def recover(call: Call) -> Result:
    ws, session = call.ws, call.option("session")
    first, last = _window(call)
    if not (found := hosts.owning(ws)):
        return Result(_NO_HOST, {"turns": [], "queued": [], "saved": 0}, 1)
    turns = recovery.turns(ws, call.caller, found, first, last, session)
    queued = [
        turn for turn in recovery.queued(ws, call.caller, found, turns) if first <= turn.ms <= last
    ]
    named, queued = _named(call, turns), _named(call, queued)
    lines = _dialogue(call, named) or ["Nothing was said in that time. Try an earlier --since."]
    if queued:
        lines += [
            "Queued in the host, which will replay it (not saved):",
            *map(_block, queued[-5:]),
        ]
    saved = 0
    if call.has("save"):
        saved = recovery.save(ws, turns)
        lines.append(f"Saved {count(saved, 'new turn')} to {transcripts.FOLDER}/.")
    data = {"turns": list(map(_json, named)), "queued": list(map(_json, queued)), "saved": saved}
    return Result("\n".join(lines), data, int(not turns and not queued))


def capture(call: Call) -> Result:
    ws = call.ws
    data = {"captured": 0, "unread": 0}
    since = call.option("since")
    since_ms = dates.moment(since, ws.now).timestamp() * 1000 if since else math.inf
    if call.has("watch"):
        if since:
            raise UsageError("run capture --since once by itself, then capture --watch")
        from ..features import watch

        watch.run(ws, functools.cache(lambda fault: say(f"note: {fault}")))  # each fault once
        return Result("", data)
    if not capturing.is_on(ws):
        return Result('Capture is off. Set "capture" to "private" in memory/bridge.json.', data)
    try:
        found = hosts.owning(ws)
    except hosts.Unowned as error:
        return Result(f"Captured 0 turns: {error}.", data)
    if not found:
        return Result(_NO_HOST, data)
    try:
        passes = [capturing.run(ws, host, math.inf, show_progress, since_ms) for host in found]
    finally:
        progress("")
    saved, unread = sum(done.saved for done in passes), sum(done.unread for done in passes)
    if unread:
        ws.notice(capturing.unread_notice(unread))
    text = f"Captured {count(saved, 'new turn')} in {transcripts.FOLDER}/."
    return Result(text, {"captured": saved, "unread": unread})


def show_progress(saved: int) -> None:
    progress(f"Captured {saved:,} turns")


def _window(call: Call) -> tuple[float, float]:
    now, since, until = call.ws.now, call.option("since"), call.option("until")
    last = dates.moment(until, now, end=True).timestamp() if until else math.inf
    default = 0 if call.has("session") else min(last, now.timestamp()) - 86400
    first = dates.moment(since, now).timestamp() if since else default
    if first > last:
        raise UsageError("--since is after --until")
    return first * 1000, last * 1000


def _named(call: Call, turns: list[Turn]) -> list[Turn]:
    return [turn._replace(project=turn.project and label(call.ws, turn.project)) for turn in turns]


def _dialogue(call: Call, turns: list[Turn]) -> list[str]:
    """The latest turns matter most, so the earliest are the ones left out."""
    blocks: list[str] = []
    size = 0
    for turn in reversed(turns):
        size += len(block := _block(turn)) + 1
        if size > _CHARS:
            kept = [
                word
                for flag in ("since", "session")
                if call.has(flag)
                for word in (f"--{flag}", call.option(flag))
            ]
            until = clock.at(turn.ms // 1000 + 1).strftime("%Y-%m-%dT%H:%M:%S")
            more = shlex.join(["mem-bridge", "recover", *kept, "--until", until])
            blocks.append(
                f"{count(len(turns) - len(blocks), 'earlier turn')} left out; see {more} or --json"
            )
            break
        blocks.append(block)
    return blocks[::-1]


def _block(turn: Turn) -> str:
    text = redaction.mask(turn.text)
    if len(text) > _TURN_CHARS:
        text = f"{text[:_TURN_CHARS]}… ({len(text) - _TURN_CHARS:,} more characters in --json)"
    project = f" ({turn.project})" * bool(turn.project)
    return f"{' '.join(clock.day_and_time(turn.ms))}{project} {turn.speaker}: {indent(text)}"


def _json(turn: Turn) -> Json:
    time = clock.at(turn.ms / 1000).isoformat(timespec="milliseconds")
    said = {"session": turn.session, "role": turn.role, "time": time, "text": turn.text}
    return said | {"speaker": turn.speaker, "project": turn.project or None}
