"""memory/mesh.json: nodes and edges with timestamps."""

from __future__ import annotations

import os
import re
from collections.abc import Callable

from ..core import clock, jsonfile, twins, walls
from ..core.entry import Entry, place_marks, place_of
from ..core.errors import UnreadableFile
from ..core.source import Layer, Source
from ..core.typed import Json
from ..core.walls import Caller
from ..core.workspace import Workspace
from ..formats import json_layout, markdown
from . import decisions


def _said(record: Json) -> str:
    return edge_text(record) if "source" in record and "target" in record else node_text(record)


_MEMBERS = "nodes edges id type file note source target relation label createdAt updatedAt lastSeen"
LAYER = Layer(
    "mesh",
    records=True,
    members=f"{_MEMBERS} touched last_updated project everywhere",
    describe=_said,
)
PATH = "memory/mesh.json"
EMPTY: Json = {"nodes": [], "edges": []}


def sources(ws: Workspace) -> list[Source]:
    found = twins.family(*os.path.split(ws.path(PATH)))
    return [Source(ws, path, LAYER, _entries) for path in found]


def load(ws: Workspace) -> Json:
    return _checked(jsonfile.load(ws.path(PATH), EMPTY))


def visible(ws: Workspace, caller: Caller) -> Json:
    """Return the nodes and edges that are not behind a wall."""
    source, graph = Source(ws, ws.path(PATH), LAYER), load(ws)
    if not walls.hide_anything(caller):
        return graph
    owners = {
        os.path.basename(record.path): record.place
        for each in decisions.sources(ws)
        for record in markdown.read(ws, each)[:1]
    }

    def is_allowed(record: Json) -> bool:
        entry = Entry(source, 0, 0, _said(record), *seen(record), (), json_layout.as_marks(record))
        entry.owner = owners.get(str(record.get("file")), "")  # older nodes have no project
        return walls.allows(caller, entry)

    return {key: list(filter(is_allowed, graph[key])) for key in EMPTY}


def put_node(ws: Workspace, name: str, place: str, **fields: str) -> Json:
    """Create a node or mark it as seen, and set the fields that are given."""
    return _update(ws, lambda mesh: _put(mesh, name, place, fields, _stamp(ws)))


def drop_file(ws: Workspace, file: str) -> None:
    """Remove the nodes that stand for a file which is gone. One that is linked only loses it."""

    def change(mesh: Json) -> None:
        linked = [edge.get(end) for edge in mesh["edges"] for end in ("source", "target")]
        for node in [node for node in mesh["nodes"] if node.get("file") == file]:
            node["file"] = None
            if node.get("id") not in linked:
                mesh["nodes"].remove(node)

    if file in ws.read(PATH):
        _update(ws, change)


def link(ws: Workspace, source: str, relation: str, target: str, label: str, place: str) -> Json:
    def change(mesh: Json) -> Json:
        for name in (source, target):
            _put(mesh, name, place, {}, _stamp(ws))
        ends = {"source": source, "target": target, "relation": relation}
        edge = _find(mesh["edges"], ends, place)
        if edge is None:
            edge = ends | {"label": "", "createdAt": _stamp(ws)} | _owned(place)
            mesh["edges"].append(edge)
        edge["label"] = label or edge.get("label", "")
        return edge

    return _update(ws, change)


def joined(versions: list[Json]) -> Json:
    """Return every node and edge of several meshes, each as it was last seen."""
    from ..formats import merge

    def name(record: Json) -> str:
        keys = ("id", "source", "relation", "target", "project", "everywhere")
        return str([jsonfile.dig(record, key, None) for key in keys])

    whole: Json = {}
    for version in map(_checked, versions):
        whole = merge.values(whole, version, name)
    for key in EMPTY:
        records = sorted((r for version in versions for r in version.get(key, [])), key=seen)
        latest = {name(record): record for record in records}
        whole[key] = [merge.values(latest[name(record)], record, name) for record in whole[key]]
    return whole


def seen(record: Json) -> tuple[str, str]:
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


def _stamp(ws: Workspace) -> str:
    return ws.now.isoformat(timespec="seconds")


def _update(ws: Workspace, change: Callable[[Json], Json]) -> Json:
    results = []

    def edit(mesh: Json) -> None:
        mesh.update(_checked(mesh))
        results.append(change(mesh))
        mesh["last_updated"] = _stamp(ws)

    with ws.writing():
        json_layout.update(ws.path(PATH), EMPTY, edit)
    return results[-1]


def _find(records: list[Json], members: dict[str, str], place: str) -> Json:
    own = (record for record in records if place_of(json_layout.as_marks(record)) == place)
    return next((record for record in own if members.items() <= record.items()), None)


def _owned(place: str) -> dict[str, Json]:
    return json_layout.as_members(place_marks(place))


def _put(mesh: Json, name: str, place: str, fields: dict[str, str], stamp: str) -> Json:
    """Each place has its own node of a name, so that its words never land in another's."""
    node = _find(mesh["nodes"], {"id": name}, place)
    if node is None:
        node = {"id": name, "type": "concept", "file": None, "note": "", "createdAt": stamp}
        node |= _owned(place)
        mesh["nodes"].append(node)
    node.update({key: value for key, value in fields.items() if value})
    node.update(lastSeen=stamp, updatedAt=stamp)
    return node


def _checked(mesh: Json) -> Json:
    if isinstance(mesh, dict):
        lists = [mesh.get(key, []) for key in EMPTY]
        if all(isinstance(x, list) and all(isinstance(r, dict) for r in x) for x in lists):
            return mesh | dict(zip(EMPTY, lists))
    raise UnreadableFile(PATH, "nodes and edges must be lists of objects; mend it or see memcheck")


def _entries(source: Source, text: str) -> list[Entry]:
    """The node that `decision` makes only repeats its record, until it is linked."""
    found = all_entries(source, text)
    return [
        e for e in found if e.marked("link") or not re.match(r"decision-\S* \(decision\)", e.text)
    ]


def all_entries(source: Source, text: str) -> list[Entry]:
    mesh = jsonfile.parse(text, source.path)
    links: dict[tuple[str, str], list[str]] = {}
    for edge in _checked(mesh)["edges"]:
        for end in ("source", "target"):
            node = str(edge.get(end)), place_of(json_layout.as_marks(edge))
            links.setdefault(node, []).append("link:" + edge_text(edge))
    found = []
    for key in EMPTY:
        for line, end_line, record in json_layout.records(text, key) if key in mesh else []:
            name = str(record.get("id"))
            marks = tuple(links.get((name, place_of(json_layout.as_marks(record))), ()))
            marks += json_layout.as_marks(record)
            found.append(Entry(source, line, end_line, _said(record), *seen(record), (), marks))
    return found
