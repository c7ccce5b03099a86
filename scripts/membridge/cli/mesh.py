"""The mesh commands."""

from __future__ import annotations

from ..core.text import clip, count
from ..core.typed import Json
from ..hosts.projects import label
from ..layers import mesh
from .call import Call, Result, number


def show(call: Call) -> Result:
    graph, most = mesh.visible(call.ws, call.caller), number(call.text(0), "N", 20)
    nodes = sorted(graph["nodes"], key=mesh.seen)[::-1][:most]
    names = [node.get("id") for node in nodes]
    edges = [e for e in graph["edges"] if e.get("source") in names or e.get("target") in names]
    total = f"{count(len(graph['nodes']), 'node')}, {count(len(graph['edges']), 'edge')}"
    lines = [total + (f"; the {most} nodes seen last:" if graph["nodes"][most:] else "")]
    lines += [clip(f"- {mesh.seen(node)[0]} {mesh.node_text(node)}", 200) for node in nodes]
    lines += [clip(f"- {mesh.edge_text(edge)}", 200) for edge in edges[: 2 * most]]
    if edges[2 * most :]:
        lines.append(f"{count(len(edges) - 2 * most, 'more edge')}: use --json")
    data = {"nodes": [_named(call, n) for n in nodes], "edges": [_named(call, e) for e in edges]}
    return Result("\n".join(lines), data)


def touch(call: Call) -> Result:
    return _node(call, mesh.put_node(call.ws, call.name(0), call.place))


def add_node(call: Call) -> Result:
    file, note = call.note(2, 3, required=False), call.note(3, required=False)
    return _node(
        call,
        mesh.put_node(call.ws, call.name(0), call.place, type=call.name(1), file=file, note=note),
    )


def link(call: Call) -> Result:
    edge = mesh.link(
        call.ws, call.name(0), call.name(1), call.name(2), call.note(3, required=False), call.place
    )
    return Result(clip(mesh.edge_text(edge), 200), {"edge": _named(call, edge)})


def _node(call: Call, node: Json) -> Result:
    return Result(clip(mesh.node_text(node), 200), {"node": _named(call, node)})


def _named(call: Call, item: Json) -> Json:
    mark = item.get("project")
    return item | {"project": label(call.ws, mark)} if mark and isinstance(mark, str) else item
