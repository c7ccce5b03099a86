"""The commands that keep notes, decisions, facts, tasks and the mesh."""

from __future__ import annotations

import re

from ..agenda import days
from ..agenda.due import commitments
from ..core import Json, masking, walls
from ..core.entry import PRIVATE, Entry, carried, completed, place_marks
from ..core.errors import UsageError
from ..core.text import clip, count, one_line, tidy
from ..features import notes, outline, tasks
from ..features.notes import Note, Saved
from ..formats import edit_markdown, markdown
from ..formats.edit_markdown import OPEN
from ..hosts import projects
from ..language import dates
from ..memory import boards, facts, records
from ..memory.corrections import targets
from .main import Call, Result, number

_WORDS_CHARS = 500
_NEXT_DAYS = 5
_CHARS = 4000
_STATES = {"add": "In progress", "wait": "Pending", "done": "Done", "drop": "Dropped"}


def auto_log(call: Call) -> Result:
    text, reply = call.note(0, 1), call.note(1, required=False)
    reply = masking.without(masking.in_answer(text, reply), reply)
    said = _note(call, f"User: {text}\nAgent: {reply}" if reply else text)
    return _answer(call, notes.log(call.ws, call.caller, said, call.has("pin")))


def log(call: Call) -> Result:
    said = _note(call, call.note(0))
    return _answer(call, notes.log(call.ws, call.caller, said, call.has("pin")))


def decision(call: Call) -> Result:
    return _answer(call, notes.decide(call.ws, call.caller, *_on_topic(call), call.has("keep")))


def remember(call: Call) -> Result:
    return _answer(call, notes.remember(call.ws, call.caller, *_on_topic(call)))


def checkpoint(call: Call) -> Result:
    text, node = call.note(0, 1), call.name(1, required=False)
    record, saved = notes.checkpoint(call.ws, call.caller, _note(call, text), node)
    return _answer(call, saved, Result(record["path"], record))


def quarter(call: Call) -> Result:
    which, text = number(call.words[0].lstrip("Qq") or "?", "the quarter", 0, most=4), call.note(1)
    said = _note(call, text)
    with call.ws.writing():
        path = records.save_quarter(call.ws, which, said.text, said.marks, once=bool(said.replaces))
        logged = notes.echo(call.ws, call.caller, f"Quarter {which} saved", said)
    return _answer(call, logged, Result(f"{path} Q{which}", {"path": path, "quarter": which}))


def fact(call: Call) -> Result:
    if call.words[0] == "add":
        return _add_fact(call)
    return _list_facts(call) if call.words[1:] else _entities(call)


def task(call: Call) -> Result:
    action, project = call.words[0], call.option("project")
    if action == "list":
        return _list_tasks(call, project)
    if not call.words[1:]:
        raise UsageError(f"TEXT is missing; usage: mem-bridge task {action} TEXT")
    state = tasks.STEPS[action][0]
    if call.has("replaces") and state not in OPEN:
        raise UsageError("--replaces goes with task add and task wait")
    if project and call.has("private"):
        raise UsageError("--private and --project name different places; give one")
    given = _note(call, call.note(1))
    moved = tasks.move(call.ws, call.caller, action, given, project, call.has("private"))
    text, source, is_new, saved = moved
    data = {"text": text, "state": state, "path": source.path, "logged": saved.entry.address}
    new = ", as a new task" if is_new else ""
    said = f"{_STATES[action]}{new}: {clip(text, 200)} ({source.path})"
    if state in OPEN:
        return _answer(call, saved, Result(said, data))
    return Result(said, data | {"resembles": []})


def show_mesh(call: Call) -> Result:
    graph, most = records.visible_mesh(call.ws, call.caller), number(call.text(0), "N", 20)
    nodes = sorted(graph["nodes"], key=records.last_seen)[::-1][:most]
    names = [node.get("id") for node in nodes]
    edges = [e for e in graph["edges"] if e.get("source") in names or e.get("target") in names]
    total = f"{count(len(graph['nodes']), 'node')}, {count(len(graph['edges']), 'edge')}"
    lines = [total + (f"; the {most} nodes seen last:" if graph["nodes"][most:] else "")]
    lines += [clip(f"- {records.last_seen(n)[0]} {records.node_text(n)}", 200) for n in nodes]
    lines += [clip(f"- {records.edge_text(edge)}", 200) for edge in edges[: 2 * most]]
    if edges[2 * most :]:
        lines.append(f"{count(len(edges) - 2 * most, 'more edge')}: use --json")
    data = {"nodes": [_named(call, n) for n in nodes], "edges": [_named(call, e) for e in edges]}
    return Result("\n".join(lines), data)


def put_node(call: Call) -> Result:
    """`touch` is `add-node` with nothing to set."""
    file, said = call.note(2, 3, required=False), call.note(3, required=False)
    name, kind = call.name(0), call.name(1, required=bool(call.words[1:]))
    node = records.put_node(call.ws, name, call.place, type=kind, file=file, note=said)
    return Result(clip(records.node_text(node), 200), {"node": _named(call, node)})


def link(call: Call) -> Result:
    source, relation, target = map(call.name, range(3))
    edge = records.link(call.ws, source, relation, target, call.note(3, required=False), call.place)
    return Result(clip(records.edge_text(edge), 200), {"edge": _named(call, edge)})


def _note(call: Call, text: str, entity: str = "", topic: str = "") -> Note:
    """Gather a text and the options that go with it. A fact's `--replaces` is of its `entity`."""
    marks = markdown.mark("also", _words(call, "also"))
    occasions = re.split("[,;]", when := _words(call, "when"))
    if occasions[1:]:  # between commas, several words are one occasion
        when = " ".join("-".join(each.split()) for each in occasions)
    marks += markdown.mark("when", when)
    every, until = (call.values(f)[-1] if call.has(f) else None for f in ("every", "until"))
    marks += days.marks(call.values("due"), every, until, call.ws.now.date())
    if any(map(dates.has_time, (*call.values("due"), until or ""))):
        call.ws.notice("--due and --until keep only the day; say the time in the text")
    reach = _reach(call)
    if entity:
        old = latest = facts.named(call.ws, entity, call.values("replaces"))
        if walls.visible(reach, old) != old:
            raise UsageError("that fact is behind a wall; change it from where it was written")
    else:
        old, latest = targets(call.ws, reach, call.values("replaces"))
    place, *others = {e.place for e in latest} if latest and not reach.crosses else {call.place}
    if others:
        raise UsageError("those entries are in different places; correct each by itself")
    # A note that moves takes its occasions along, and with its words, all else that it had.
    for moved in (entry for entry in latest if entry.place != place):
        is_same = moved.text.endswith(text)
        kept = [mark for mark in carried(moved.marks) if is_same or mark.startswith("when:")]
        marks = completed(marks, kept)
    marks += place_marks(place)
    return Note(text, notes.resent(call.ws, f"{topic} — {text}" if topic else text, marks), old)


def _answer(call: Call, saved: Saved, own: Result | None = None) -> Result:
    """Say where a note is, or a command's `own` words, then what it replaced or may outdate."""
    new = saved.entry
    result = own or Result(new.address, {"path": new.path, "line": new.line})
    _add_replaced(call, result, saved)
    alike = notes.resembles(call.ws, call.caller, new)
    lines = [f"  {e.address} ({e.date or 'undated'}) {clip(e.statement, 160)}" for e in alike]
    if lines:
        again = "send the same command again with --replaces PATH:LINE"
        advice = f"If one is no longer true, {again}. If all still hold, do nothing."
        result.text = "\n".join([result.text, "Saved. It resembles:", *lines, advice])
    result.data["resembles"] = [e.as_json() | {"text": clip(e.shown, 2000)} for e in alike]
    return result


def _add_replaced(call: Call, result: Result, saved: Saved) -> None:
    """Add a write's days, what it replaced, and its place if that is not the caller's."""
    old, place = walls.visible(call.caller, saved.replaced), saved.entry.place
    lines = [f"Replaces {each.address}: {clip(each.statement, 200)}" for each in old]
    if hidden := len(saved.replaced) - len(old):
        lines.append(f"Replaces {count(hidden, 'entry', 'entries')} in another place.")
    for line in walls.visible(call.caller, saved.unpinned):
        lines.append(f"It takes the line of an earlier pin in the same words: {line.address}")
    if old and not call.caller.is_in(place):
        lines.append(f"Its place is {projects.label(call.ws, place)}.")
    if old and old[0].place and not place:
        erase = f"mem-bridge forget WORDS --in {projects.label(call.ws, old[0].place)}"
        lines.append(f"The old entry can still be read where it was. To erase it: {erase}")
    due, understood = _days(saved.entry, call.ws.today)
    result.text = "\n".join([result.text, *understood, *lines])
    result.data |= {"due": due, "replaced": [each.as_json() for each in old]}


def _days(note: Entry, today: str) -> tuple[list[str], list[str]]:
    """Return a note's next days, and the lines by which its writer can put them right."""
    series, terms = commitments(note, today), days.terms(note)
    due = days.falling(series, today, days.FOREVER, _NEXT_DAYS + 1)
    listed = ", ".join(map(days.with_weekday, due[:_NEXT_DAYS]))
    if due[_NEXT_DAYS:]:
        listed += f", …, last {days.with_weekday(end)}" if (end := days.final(series)) else ", …"
    lines = []
    if days.told(note):
        lines.append(f"Due: {listed or 'no day to come'} ({terms}).")
    elif due:
        lines.append(f"Due, by its text: {listed}. If that is wrong, send it again with --due DAY.")
    if (last := days.until(note)) and not days.told(note):
        lines.append(f"It ends after {days.with_weekday(last)}.")
    if all(each.first == each.last for each in series) and days.seems_to_repeat(note):
        lines.append(f"To make it repeat, send it again with --due DAY --every {days.STEPS}.")
    return due[:_NEXT_DAYS], lines


def _on_topic(call: Call) -> tuple[str, Note]:
    """A topic such as `NAS password` labels its text."""
    topic, text = call.name(0), call.note(1)
    whole = call.masked(f"{topic} — {text}")
    return topic, _note(call, whole.partition(f"{topic} — ")[2] or text, topic=topic)


def _reach(call: Call) -> walls.Caller:
    """A write that is told its place may name what is in any."""
    return call.caller._replace(crosses=call.has("everywhere") or call.has("private"))


def _words(call: Call, flag: str) -> str:
    said = " ".join(call.masked(tidy(words)) for words in call.values(flag))
    said = said.replace(masking.MASK, "")
    if len(said) > _WORDS_CHARS:
        call.ws.notice(f"only the first {_WORDS_CHARS} characters of --{flag} were kept")
        said = said[:_WORDS_CHARS].rsplit(" ", 1)[0]
    return said


def _add_fact(call: Call) -> Result:
    import shlex

    ws, name, text = call.ws, call.name(1), call.note(2)
    category = one_line(call.masked(tidy(call.option("category"))))
    entity = facts.resolve(ws, _reach(call), name, may_be_new=True)
    saved = notes.add_fact(ws, call.caller, entity, _note(call, text, entity), category)
    new = saved.entry
    stored = walls.visible(call.caller, facts.entries(ws, entity))
    alike = notes.rivals(new, [old for old in stored if not old.replaced and old.text != new.text])
    result = Result(f"{facts.name_of(new)} in {new.address}", {"path": new.path, "line": new.line})
    _add_replaced(call, result, saved)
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
    ws = call.ws
    counts = {entity: 0 for entity in facts.entities(ws) if facts.is_shown(ws, call.caller, entity)}
    for source in (each for each in facts.sources(ws) if each.parse):
        if shown := call.shown(markdown.read(ws, source)):
            entity = facts.entity_of(source)
            counts[entity] = counts.get(entity, 0) + sum(not entry.replaced for entry in shown)
    lines = [f"{entity} ({count(n, 'fact')})" for entity, n in counts.items()]
    title = "For one's facts: mem-bridge fact list ENTITY" if lines else "No entities."
    text = outline.fit(title, [outline.Section("Entities", "life/", lines)], _CHARS)
    return Result(text, {"entities": [{"entity": e, "facts": n} for e, n in counts.items()]})


def _list_facts(call: Call) -> Result:
    ws = call.ws
    if call.words[2:]:
        raise UsageError("too many arguments; usage: mem-bridge fact list [ENTITY] [--history]")
    entity = facts.resolve(ws, call.caller, call.name(1), may_be_new=False)
    source = facts.items_source(ws, entity)
    stored = call.shown(facts.entries(ws, entity))
    active = [entry for entry in reversed(stored) if not entry.replaced]
    active.sort(key=lambda entry: -facts.importance(entry.record, ws.today))
    past = [entry for entry in stored if call.has("history") and entry.replaced]
    lines = {entry: _fact_line(entry) for entry in stored}
    is_open = walls.opens(call.caller, PRIVATE)
    summary = ws.read(f"life/{entity}/summary.md").strip() if is_open else ""
    if stored and edit_markdown.readings(ws.read(source.file))[1:]:
        ws.notice(f"{source.path} repeats a key, which hides a fact; run memcheck --fix")
    sections = [
        outline.Section("Facts", source.path, [lines[entry] for entry in active]),
        outline.Section("Replaced", source.path, [lines[entry] for entry in past]),
    ]
    text = outline.fit(f"life/{entity}: {clip(summary.lstrip('# '), 1000)}", sections, _CHARS)
    shown = [entry for entry in active if call.has("json") or lines[entry] in text]
    with ws.trying("this use was not counted"):
        facts.count_uses(ws, source, {entry.digest: (1, ws.today) for entry in shown})
    listed = [entry.record for entry in active + past]
    return Result(text, {"entity": entity, "summary": summary, "facts": listed})


def _fact_line(fact: Entry) -> str:
    about = ", ".join(str(each) for each in (fact.date, fact.record.get("category")) if each)
    successor = f" → {heir}" if (heir := fact.record.get("supersededBy")) else ""
    return f"{facts.name_of(fact)} ({about}) {clip(fact.text, 400)}{successor}"


def _list_tasks(call: Call, project: str) -> Result:
    ws, sources = call.ws, tasks.lists(call.ws, call.caller, project)
    sections, data = [], []
    for source in sources:
        items = call.shown(boards.open_in(ws, [source]))
        layout = boards.board(source, "").layout
        for state in OPEN:
            shown = [item for item in items if item.state == state]
            lines = [outline.line(ws, call.caller, item, "") for item in shown]
            sections.append(outline.Section(layout[state].title, source.path, lines))
            data += [item.as_json() | {"state": state} for item in shown]

    title = "Open tasks" if data else "No open tasks."
    folders = []
    others = [] if project else boards.task_sources(ws)
    for source in (each for each in others if each.path.endswith(boards.FOLDER_TASKS)):
        is_listed = any(source.file == each.file for each in sources)
        if not is_listed and walls.visible(call.caller, boards.open_in(ws, [source])):
            folders.append(source.path.removesuffix("/" + boards.FOLDER_TASKS))
    if folders:
        title += f"\nFor a project's own list, add --project: {clip(', '.join(folders), 300)}"
    return Result(outline.fit(title, sections, _CHARS), {"tasks": data})


def _named(call: Call, item: Json) -> Json:
    mark = item.get("project")
    is_marked = mark and isinstance(mark, str)
    return item | {"project": projects.label(call.ws, mark)} if is_marked else item
