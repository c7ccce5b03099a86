"""fact add and fact list."""

from __future__ import annotations

import shlex

from ..core import clock
from ..core.errors import UsageError
from ..core.hints import Json
from ..core.text import clip, one_line, tidy
from ..features import likeness, notes, packet
from ..formats import markdown
from ..layers import facts
from .call import Call, Result
from .notes import report

_CHARS = 4000


def fact(call: Call) -> Result:
    return _add(call) if call.words[0] == "add" else _list(call)


def _add(call: Call) -> Result:
    ws, name, text = call.ws, call.name(1), call.note(2)
    category, replaces = (
        one_line(call.masked(tidy(call.option("category")))),
        call.option("replaces"),
    )
    entity = facts.resolve(ws, name, may_be_new=True)
    saved = notes.add_fact(ws, entity, text, category, replaces)
    new = saved.entry
    by_id = {e.marked("id")[0]: e for e in markdown.read(ws, facts.items_source(ws, entity))}
    alike = [
        key
        for key, old in by_id.items()
        if old.line != new.line and not old.replaced and likeness.resemble(old, new)
    ]
    result = report(saved)
    result.text = f"{new.marked('id')[0]} in {result.text}"
    for key in alike[-3:]:
        command = shlex.join(
            [
                "mem-bridge",
                "fact",
                "add",
                entity,
                text if len(text) < 300 else "-",
                "--replaces",
                key,
            ]
        )
        result.text += (
            f"\nResembles {key}: {clip(by_id[key].text, 200)}\n  If that is outdated: {command}"
        )
    result.data |= {"id": new.marked("id")[0], "entity": entity, "resembles": alike}
    return result


def _list(call: Call) -> Result:
    ws = call.ws
    if call.words[2:]:
        raise UsageError("too many arguments; usage: mem-bridge fact list ENTITY [--history]")
    entity = facts.resolve(ws, call.name(1), may_be_new=False)
    source, stored = facts.items_source(ws, entity), facts.records(ws, entity)
    active = sorted(
        filter(facts.is_active, reversed(stored)), key=lambda r: -facts.importance(r, ws.today)
    )
    past = [record for record in stored if call.has("history") and not facts.is_active(record)]
    summary = facts.summary(ws, entity)
    sections = [
        packet.Section("Facts", source.path, list(map(_line, active))),
        packet.Section("Replaced", source.path, list(map(_line, past))),
    ]
    text = packet.fit(f"life/{entity}: {clip(summary.lstrip('# '), 1000)}", sections, _CHARS)
    shown = active if call.has("json") else [r for r in active if _line(r) in text]
    with ws.trying("this use was not counted"):
        facts.count_uses(ws, entity, {str(r.get("id")): (1, ws.today) for r in shown})
    return Result(text, {"entity": entity, "summary": summary, "facts": active + past})


def _line(record: Json) -> str:
    about = ", ".join(
        str(x)
        for x in (clock.day_and_time(record.get("timestamp"))[0], record.get("category"))
        if x
    )
    successor = f" → {record['supersededBy']}" if record.get("supersededBy") else ""
    return f"{record.get('id')} ({about}) {clip(str(record.get('fact', '')), 400)}{successor}"
