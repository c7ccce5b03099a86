"""fact add and fact list."""

from __future__ import annotations

import shlex

from ..core import walls
from ..core.entry import Entry
from ..core.errors import UsageError
from ..core.source import PRIVATE
from ..core.text import clip, count, one_line, tidy
from ..core.typed import Json
from ..features import notes, outline
from ..formats import markdown, merge
from ..layers import facts
from .call import Call, Result
from .notes import note, place, replacing

_CHARS = 4000


def fact(call: Call) -> Result:
    if call.words[0] == "add":
        return _add(call)
    return _list(call) if call.words[1:] else _entities(call)


def _add(call: Call) -> Result:
    ws, name, text = call.ws, call.name(1), call.note(2)
    category = one_line(call.masked(tidy(call.option("category"))))
    entity = facts.resolve(ws, name, may_be_new=True)
    saved = notes.add_fact(ws, call.caller, entity, note(call, text, entity), category)
    new = saved.entry
    others = [
        e
        for e in walls.visible(call.caller, facts.entries(ws, entity))
        if not e.replaced and e.text != new.text
    ]
    alike = notes.rivals(new, others)
    result = replacing(call, place(saved), saved)
    result.text = f"{facts.name_of(new)} in {result.text}"
    for old in alike[-3:]:
        again = ["--replaces", facts.name_of(old), "--", entity, text if len(text) < 300 else "-"]
        result.text += (
            f"\nResembles {facts.name_of(old)}: {clip(old.text, 200)}"
            f"\n  If that is outdated: mem-bridge fact add {shlex.join(again)}"
        )
    names = [facts.name_of(old) for old in alike]
    result.data |= {"id": facts.name_of(new), "entity": entity, "resembles": names}
    return result


def _entities(call: Call) -> Result:
    counts = dict.fromkeys(facts.entities(call.ws) if walls.opens(call.caller, PRIVATE) else (), 0)
    for source in (each for each in facts.sources(call.ws) if each.parse):
        entity, stored = facts.entity_of(source), markdown.read(call.ws, source)
        if shown := walls.shown(call.ws, call.caller, stored):
            counts[entity] = counts.get(entity, 0) + sum(not entry.replaced for entry in shown)
        elif stored:  # its name is behind the same wall
            counts.pop(entity, None)
    lines = [f"{entity} ({count(n, 'fact')})" for entity, n in counts.items()]
    title = "For one's facts: mem-bridge fact list ENTITY" if lines else "No entities."
    text = outline.fit(title, [outline.Section("Entities", "life/", lines)], _CHARS)
    return Result(text, {"entities": [{"entity": e, "facts": n} for e, n in counts.items()]})


def _list(call: Call) -> Result:
    ws = call.ws
    if call.words[2:]:
        raise UsageError("too many arguments; usage: mem-bridge fact list [ENTITY] [--history]")
    entity = facts.resolve(ws, call.name(1), may_be_new=False)
    source = facts.items_source(ws, entity)
    stored = dict(zip(facts.entries(ws, entity), facts.records(ws, entity)))
    stored = {entry: stored[entry] for entry in walls.shown(ws, call.caller, stored)}
    active = [entry for entry in reversed(stored) if not entry.replaced]
    active.sort(key=lambda entry: -facts.importance(stored[entry], ws.today))
    past = [entry for entry in stored if call.has("history") and entry.replaced]
    lines = {entry: _line(entry, record) for entry, record in stored.items()}
    summary = facts.summary(ws, entity) if walls.opens(call.caller, PRIVATE) else ""
    if stored and merge.readings(ws.read(source.file))[1:]:
        ws.notice(f"{source.path} repeats a key, which hides a fact; run memcheck --fix")
    sections = [
        outline.Section("Facts", source.path, [lines[entry] for entry in active]),
        outline.Section("Replaced", source.path, [lines[entry] for entry in past]),
    ]
    text = outline.fit(f"life/{entity}: {clip(summary.lstrip('# '), 1000)}", sections, _CHARS)
    shown = [entry for entry in active if call.has("json") or lines[entry] in text]
    with ws.trying("this use was not counted"):
        facts.count_uses(ws, source, {entry.digest: (1, ws.today) for entry in shown})
    listed = [stored[entry] for entry in active + past]
    return Result(text, {"entity": entity, "summary": summary, "facts": listed})


def _line(fact: Entry, record: Json) -> str:
    about = ", ".join(str(each) for each in (fact.date, record.get("category")) if each)
    successor = f" → {record['supersededBy']}" if record.get("supersededBy") else ""
    return f"{facts.name_of(fact)} ({about}) {clip(fact.text, 400)}{successor}"
