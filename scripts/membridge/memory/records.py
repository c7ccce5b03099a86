"""The records that commands keep beside the log: decisions, checkpoints, quarters and the mesh."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Container, Iterator
from functools import partial, reduce
from itertools import chain

from ..core import Json, clock, files, jsonfile, walls
from ..core.entry import Entry, Layer, Source, file_of, place_marks, place_of, timing
from ..core.errors import UnreadableFile
from ..core.text import digest
from ..core.walls import Caller
from ..core.workspace import Workspace
from ..formats import edit_json, edit_markdown, markdown
from ..hosts.turns import short_name
from ..language import folding
from . import daily

DECISION = Layer("decision", echoed=True, one_per_file=True, named=True)
DECISIONS = "memory/decisions"

CHECKPOINT = Layer("checkpoint", one_per_file=True, members="timestamp context active_node session")
CHECKPOINTS = "memory/checkpoints"
LATEST_CHECKPOINT = CHECKPOINTS + "/latest.json"

QUARTER = Layer("quarter", echoed=True)
QUARTERS = "memory/quarters"
_QUARTER_NAMES = ("Night", "Morning", "Afternoon", "Evening")

MESH_PATH = "memory/mesh.json"
EMPTY_MESH: Json = {"nodes": [], "edges": []}
_MEMBERS = (
    "nodes edges id type file note source target relation label createdAt updatedAt lastSeen "
    "touched last_updated project everywhere"
)
MESH = Layer("mesh", records=True, members=_MEMBERS)

Test = Callable[[Entry], bool]


def decision_sources(ws: Workspace) -> list[Source]:
    return daily.in_folder(ws, DECISIONS, DECISION, _decision_entries)


def save_decision(ws: Workspace, topic: str, body: str, marks: tuple[str, ...]) -> Entry:
    header = f"# Decision: {topic}\n\n**Date:** {ws.today} {ws.time}\n{markdown.comment(marks)}"
    body = re.sub(r"(?m)^<{7} ", r"\\\g<0>", body) if "<<<" in body else body  # not a conflict
    text = f"{header}\n---\n\n{body}\n"
    with ws.writing():
        file = files.unused(ws.path(f"{DECISIONS}/{ws.today}-{_slug(topic)}"), ".md")
        files.create(file, text)
    return _decision_entries(Source(ws, file, DECISION, date=ws.today), text)[0]


def on_topic(
    ws: Workspace, topic: str, places: Container[str], listed: list[Source]
) -> list[Entry]:
    """Each place has a "Database" of its own."""
    records = (found[0] for source in listed if (found := markdown.read(ws, source)))
    return [each for each in records if topic_of(each) == _slug(topic) and each.place in places]


def topic_of(record: Entry) -> str:
    return _slug(record.headings[0]) if record.headings else record.path


def named_topic(source: Source) -> str:
    """Return the topic in a record's file name."""
    name = source.path.rpartition("/")[2][len(source.date) : -3]
    return re.sub(r"_\d+$", "", name).strip("-")


def checkpoint_sources(ws: Workspace) -> list[Source]:
    """latest.json comes first, then the history from new to old."""
    folder, listed = ws.path(CHECKPOINTS), ws.names(CHECKPOINTS, ".json")
    listed.sort(key=lambda name: (name == "latest.json", name[:1].isdigit()), reverse=True)
    return [Source(ws, f"{folder}/{name}", CHECKPOINT, _checkpoint_entries) for name in listed]


def save_checkpoint(
    ws: Workspace, caller: Caller, context: str, node: str, marks: tuple[str, ...]
) -> tuple[Json, Entry]:
    """Return the record, with its `path`, and its entry."""
    record = {"timestamp": ws.now.isoformat(), "context": context, "active_node": node or None}
    record |= edit_json.as_members(marks)
    if caller.session:
        record["session"] = short_name(caller.session)

    def change(stored: Json) -> None:
        for name in (*edit_json.MARKS, "session"):
            stored.pop(name, None)
        stored.update(record)

    latest = ws.path(LATEST_CHECKPOINT)
    with ws.writing():
        history = files.unused(ws.path(f"{CHECKPOINTS}/{ws.now:%Y-%m-%d_%H%M%S}"), ".json")
        files.create(history, jsonfile.dumps(record))
        try:
            if os.path.exists(latest):
                _checkpoint_entries(Source(ws, latest, CHECKPOINT), files.read_text(latest))
        except UnreadableFile:
            kept = ws.relative(files.keep_original(latest))
            ws.notice(f"{LATEST_CHECKPOINT} was damaged; it is kept as {kept}")
            files.write(latest, jsonfile.dumps(record).encode())
        edit_json.update(latest, {}, change)
    source = Source(ws, history, CHECKPOINT)
    entry = Entry(source, 1, len(record) + 2, context, ws.today, ws.time, (), marks)
    return record | {"path": source.path}, entry


def checkpoints(ws: Workspace, caller: Caller, use: str, stands: Test) -> Iterator[Json]:
    """Yield those that may be seen here, with their `path` and `age`."""
    outdated = set()  # a session's earlier ones are no truer than one that was replaced
    for source in checkpoint_sources(ws):
        for entry in walls.visible(caller, markdown.read(ws, source), use):
            session = str(entry.record.get("session"))
            if session in outdated or not stands(entry):
                outdated.add(session)
                continue
            saved = clock.parse(entry.record.get("timestamp"))
            age = clock.age(saved, ws.now) if saved else "age unknown"
            yield entry.record | {"path": source.path, "age": age}


def latest_checkpoint(ws: Workspace, caller: Caller, stands: Test) -> Json:
    """Return this session's newest checkpoint, else this place's, else any that may be seen."""
    here = checkpoints(ws, caller, walls.BRIEFING, stands)
    newest = next(here, None) or next(checkpoints(ws, caller, walls.SEARCH, stands), None)
    if not (newest and caller.session):
        return newest
    own = short_name(caller.session)
    return next((each for each in chain([newest], here) if each.get("session") == own), newest)


def quarter_sources(ws: Workspace) -> list[Source]:
    return daily.in_folder(ws, QUARTERS, QUARTER, _quarter_entries)


def save_quarter(ws: Workspace, number: int, text: str, marks: tuple[str, ...], once: bool) -> str:
    """Add to a quarter of today. An earlier summary of it stays. Return the path."""
    path = f"{QUARTERS}/{file_of(ws.today, place_of(marks))}"
    title = f"Q{number} ({6 * number - 6:02}:00-{6 * number:02}:00) — {_QUARTER_NAMES[number - 1]}"
    # Of two machines' lines of marks that are the same, git would keep one.
    own = (daily.seal(ws.time, text),) if marks and ws.is_in_git else ()
    item = markdown.item(text, ws.time, marks + own)

    def change(old: str) -> str:
        earlier = _quarter_entries(Source(ws, ws.path(path), QUARTER), old) if once else []
        if any((e.text, timing(e.marks)) == (text, timing(marks)) for e in earlier):
            return old
        return edit_markdown.add_item(
            old or f"# {ws.today}\n", lambda name: _quarter_named(name) == number, title, item
        )

    with ws.writing():
        files.rewrite(ws.path(path), change)
    return path


def quarter_of(entry: Entry) -> int:
    return next(filter(None, map(_quarter_named, entry.headings)), 0)


def mesh_sources(ws: Workspace) -> list[Source]:
    return [Source(ws, path, MESH, _mesh_entries) for path in ws.twins(MESH_PATH)]


def load_mesh(ws: Workspace) -> Json:
    return _checked_mesh(jsonfile.load(ws.path(MESH_PATH), EMPTY_MESH))


def visible_mesh(ws: Workspace, caller: Caller) -> Json:
    """Return the nodes and edges that are not behind a wall."""
    source, graph = Source(ws, ws.path(MESH_PATH), MESH), load_mesh(ws)
    if not walls.hide_anything(caller):
        return graph
    owners = {
        os.path.basename(record.path): record.place
        for each in decision_sources(ws)
        for record in markdown.read(ws, each)[:1]
    }

    def is_allowed(record: Json) -> bool:
        entry = _mesh_entry(source, 0, 0, record)
        entry.owner = owners.get(str(record.get("file")), "")  # older nodes have no project
        return walls.allows(caller, entry)

    return {key: list(filter(is_allowed, graph[key])) for key in EMPTY_MESH}


def put_node(ws: Workspace, name: str, place: str, **fields: str) -> Json:
    """Create a node or mark it as seen, and set the fields that are given."""
    return _update_mesh(ws, lambda mesh: _put(ws, mesh, name, place, fields))


def drop_nodes(ws: Workspace, file: str) -> None:
    """Remove the nodes that stand for a file which is gone. One that is linked only loses it."""

    def change(mesh: Json) -> None:
        linked = [edge.get(end) for edge in mesh["edges"] for end in ("source", "target")]
        for node in [node for node in mesh["nodes"] if node.get("file") == file]:
            node["file"] = None
            if node.get("id") not in linked:
                mesh["nodes"].remove(node)

    if file in ws.read(MESH_PATH):
        _update_mesh(ws, change)


def link(ws: Workspace, source: str, relation: str, target: str, label: str, place: str) -> Json:
    def change(mesh: Json) -> Json:
        for name in (source, target):
            _put(ws, mesh, name, place, {})
        ends = {"source": source, "target": target, "relation": relation}
        edge = _find_or_add(mesh["edges"], ends, place, {"label": "", "createdAt": ws.stamp})
        edge["label"] = label or edge.get("label", "")
        return edge

    return _update_mesh(ws, change)


def joined_mesh(versions: list[Json]) -> Json:
    """Return every node and edge of several meshes, each as it was last seen."""

    def name(record: Json) -> str:
        keys = ("id", "source", "relation", "target", "project", "everywhere")
        return str([jsonfile.dig(record, key, None) for key in keys])

    merged = partial(edit_markdown.merged_values, name=name)
    whole: Json = reduce(merged, map(_checked_mesh, versions))
    for key in EMPTY_MESH:
        records = sorted((r for version in versions for r in version.get(key, [])), key=last_seen)
        latest = {name(record): record for record in records}
        whole[key] = [merged(latest[name(record)], record) for record in whole[key]]
    return whole


def last_seen(record: Json) -> tuple[str, str]:
    """Return the day and time at which a node or edge was last touched."""
    stamps = (record.get(key) for key in ("lastSeen", "updatedAt", "touched", "createdAt"))
    return clock.day_and_time(next(filter(None, stamps), None))


def node_text(node: Json) -> str:
    kind = f" ({node['type']})" if node.get("type") else ""
    note = f": {node['note']}" if node.get("note") else ""
    file = f" [{node['file']}]" if node.get("file") else ""
    return f"{node.get('id')}{kind}{note}{file}"


def edge_text(edge: Json) -> str:
    label = f": {edge['label']}" if edge.get("label") else ""
    return f"{edge.get('source')} {edge.get('relation')} {edge.get('target')}{label}"


def nodes_and_edges(source: Source, text: str) -> list[Entry]:
    mesh = jsonfile.parse(text, source.path)
    links: dict[tuple[str, str], list[str]] = {}
    for edge in _checked_mesh(mesh)["edges"]:
        for end in ("source", "target"):
            node = str(edge.get(end)), place_of(edit_json.as_marks(edge))
            links.setdefault(node, []).append("link:" + edge_text(edge))
    found = []
    for key in (each for each in EMPTY_MESH if each in mesh):
        for line, end_line, record in edit_json.records(text, key):
            entry = _mesh_entry(source, line, end_line, record)
            node = str(record.get("id")), place_of(entry.marks)
            entry.marks = (*links.get(node, ()), *entry.marks)
            found.append(entry)
    return found


def _slug(topic: str) -> str:
    return folding.slug(topic, fallback=digest(topic)[:6])


def _decision_entries(source: Source, text: str) -> list[Entry]:
    """A record is a title, a dated header, a rule and the body. Anything else is plain Markdown."""
    lines = [line.rstrip("\r") for line in text.split("\n")]
    if "\n<<<<<<< " in text:  # two machines' records, until memcheck parts them
        lines = ["" if line[:7] in ("<" * 7, "|" * 7, "=" * 7, ">" * 7) else line for line in lines]
    top = markdown.front_matter_length(lines)
    rules = [i for i, line in enumerate(lines) if line.rstrip() == "---" and i >= top]
    header = "\n".join(lines[top : rules[0]]).strip() if rules else ""
    title = re.match(r"(?i)# \W*Decision: *(.*\S)", header)
    if not title:
        return markdown.parse(source, text)
    time = re.search(r"\*\*Date:\*\* [\d-]{10} (\d\d:\d\d)", header)
    # MeshMorize closes the body with a rule and a Context section. In ours it runs to the end.
    end = rules[-1] if rules[1:] and not time else len(lines)
    body = [i for i in range(rules[0] + 1, end) if lines[i].strip()] or [rules[0]]
    said = f"{title[1]} — " + "\n".join(lines[body[0] : body[-1] + 1]).strip()
    at = time[1] if time else ""
    comment = re.search(r"(?m)^<!-- (.*) -->$", header)
    marks = tuple(comment[1].split()) if comment else ()
    record = Entry(source, body[0] + 1, body[-1] + 1, said, source.date, at, (title[1],), marks)
    rest = markdown.parse_lines(source, lines[end:], end + 1)
    return [record, *(entry for entry in rest if not re.fullmatch(r"[_*]?\(.*\)[_*]?", entry.text))]


def _checkpoint_entries(source: Source, text: str) -> list[Entry]:
    """MeshMorize saved a checkpoint of its own at every start, which is passed over."""
    record = jsonfile.parse(text, source.path)
    if not isinstance(record, dict) or not isinstance(record.get("context"), str):
        raise UnreadableFile(source.path, "not a checkpoint: it has no context")
    node = (str(record["active_node"]),) if record.get("active_node") else ()
    if node == ("memory-system",) and re.match(r".{0,40}\d\d:\d\d UTC", record["context"]):
        return []
    when, end = clock.day_and_time(record.get("timestamp")), text.rstrip().count("\n") + 1
    entry = Entry(source, 1, end, record["context"], *when, node, edit_json.as_marks(record))
    entry.record = record
    return [entry]


def _quarter_named(heading: str) -> int:
    match = re.search(r"(?i)\bQ([1-4])\b", heading)
    return int(match[1]) if match else 0


def _quarter_entries(source: Source, text: str) -> list[Entry]:
    """MeshMorize puts a line with the time above each summary."""
    found, time = [], ""
    for entry in markdown.parse(source, text):
        if stamp := re.match(r"\*\*\w+ at:\*\* (\d\d:\d\d).*\n?", entry.text):
            time, entry.text = stamp[1], entry.text[stamp.end() :]
        entry.time, entry.subject = entry.time or time, ""
        if entry.text:
            found.append(entry)
    return found


def _update_mesh(ws: Workspace, change: Callable[[Json], Json]) -> Json:
    def edit(mesh: Json) -> Json:
        mesh.update(_checked_mesh(mesh), last_updated=ws.stamp)
        return change(mesh)

    with ws.writing():
        return edit_json.update(ws.path(MESH_PATH), EMPTY_MESH, edit)


def _find_or_add(records: list[Json], key: dict[str, str], place: str, new: Json) -> Json:
    """Each place has its own node or edge of a name, so that its words never land in another's."""
    for record in records:
        if place_of(edit_json.as_marks(record)) == place and key.items() <= record.items():
            return record
    records.append(key | new | edit_json.as_members(place_marks(place)))
    return records[-1]


def _put(ws: Workspace, mesh: Json, name: str, place: str, fields: dict[str, str]) -> Json:
    new = {"type": "concept", "file": None, "note": "", "createdAt": ws.stamp}
    node = _find_or_add(mesh["nodes"], {"id": name}, place, new)
    node.update({key: value for key, value in fields.items() if value})
    node.update(lastSeen=ws.stamp, updatedAt=ws.stamp)
    return node


def _checked_mesh(mesh: Json) -> Json:
    if isinstance(mesh, dict):
        lists = [mesh.get(key, []) for key in EMPTY_MESH]
        if all(isinstance(x, list) and all(isinstance(r, dict) for r in x) for x in lists):
            return mesh | dict(zip(EMPTY_MESH, lists))
    why = "nodes and edges must be lists of objects; mend it or see memcheck"
    raise UnreadableFile(MESH_PATH, why)


def _mesh_entries(source: Source, text: str) -> list[Entry]:
    """The node that `decision` makes only repeats its record, until it is linked."""
    found, ours = nodes_and_edges(source, text), r"decision-\S* \(decision\)"
    return [entry for entry in found if entry.marked("link") or not re.match(ours, entry.text)]


def _mesh_entry(source: Source, line: int, end: int, record: Json) -> Entry:
    said = edge_text(record) if "source" in record and "target" in record else node_text(record)
    entry = Entry(source, line, end, said, *last_seen(record), (), edit_json.as_marks(record))
    entry.record = record
    return entry
