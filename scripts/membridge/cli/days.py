"""The commands that start, sum up and bookmark a day."""

from __future__ import annotations

from itertools import islice

from ..core import clock, walls
from ..core.text import clip, count, indent
from ..features import briefing, handover, notes, outline, privacy, start
from ..formats import markdown
from ..layers import checkpoints, fresh, quarters
from ..state import forgotten
from .call import Call, Result, number
from .notes import hinted, note

_CATCH_UP_SECONDS = 2.0
_CHARS = 4000


def init_auto(call: Call) -> Result:
    call.ws.lock.seconds = 3
    start.wake(call.ws, _CATCH_UP_SECONDS)
    text = briefing.compose(call.ws, call.caller, call.caller.session)
    text = privacy.noted(text, call.caller, privacy.is_private(call.ws, call.caller.session))
    if not call.caller.is_scripted and (news := forgotten.news(call.ws)):
        text += f"\nTell the person: {news}"
    return Result(text, {"briefing": text, "workspace": call.ws.root})


def init(call: Call) -> Result:
    rotated = start.prepare(call.ws)
    text = f"{fresh.FOLDER}/ {'is now' if rotated else 'was already'} at {call.ws.today}"
    return Result(text, {"date": call.ws.today, "rotated": rotated})


def summarize(call: Call) -> Result:
    return _recap(call, *start.recap(call.ws, call.caller, of_today=False))


def wrap(call: Call) -> Result:
    return _recap(call, *start.recap(call.ws, call.caller, of_today=True))


def checkpoint(call: Call) -> Result:
    text, node = call.note(0, 1), call.name(1, required=False)
    record, saved = notes.checkpoint(call.ws, call.caller, note(call, text), node)
    return hinted(call, Result(record["path"], record), saved)


def resume(call: Call) -> Result:
    record = checkpoints.latest(call.ws, call.caller)
    if not record:
        return Result(
            "No checkpoint. Save one with mem-bridge checkpoint TEXT.", {"context": None}, 1
        )
    when = " ".join(clock.day_and_time(record.get("timestamp"))).strip()
    node = f", node {record['active_node']}" if record.get("active_node") else ""
    context = record["context"]
    shown = indent(context) if len(context) <= _CHARS else clip(context, _CHARS)
    shown += handover.closed_since(call.ws, call.caller, record)
    return Result(
        f"Checkpoint of {when} ({record['age']}{node}) in {record['path']}\n  {shown}", record
    )


def quarter(call: Call) -> Result:
    which, text = number(call.words[0].lstrip("Qq") or "?", "the quarter", 0, most=4), call.note(1)
    path, logged = notes.sum_up(call.ws, call.caller, which, note(call, text))
    return hinted(call, Result(f"{path} Q{which}", {"path": path, "quarter": which}), logged)


def list_quarters(call: Call) -> Result:
    days = number(call.text(0), "DAYS", 7, most=36_500)
    first = clock.shift(call.ws.today, 1 - days)
    listed = quarters.sources(call.ws)
    by_day = [
        (s, walls.shown(call.ws, call.caller, markdown.read(call.ws, s)))
        for s in listed
        if s.date >= first
    ]
    data = [e.as_json() | {"quarter": quarters.number_of(e)} for _, found in by_day for e in found]
    if not data:
        older = (s for s in listed if walls.visible(call.caller, markdown.read(call.ws, s)))
        latest = "".join(f" The latest is {source.path}." for source in islice(older, 1))
        return Result(
            f"No quarter summaries in the last {count(days, 'day')}.{latest}", {"quarters": []}, 1
        )
    sections = [
        outline.Section(
            s.date,
            s.path,
            [clip(f"Q{quarters.number_of(e)} {e.time} {e.text}", 400) for e in found],
        )
        for s, found in by_day
    ]
    return Result(outline.fit(f"Quarters since {first}", sections, _CHARS), {"quarters": data})


def _recap(call: Call, day: str, extracts: list[str]) -> Result:
    path = None if call.caller.project else f"{fresh.FOLDER}/today.md"
    lines = [f"Recap of {day}" + f" in {path}" * bool(path), *(f"- {line}" for line in extracts)]
    text = "\n".join(lines) if day else "Nothing is logged, so there is no recap."
    return Result(text, {"date": day or None, "path": path, "extracts": extracts})
