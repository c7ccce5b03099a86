"""What memcheck --fix may safely do."""

from __future__ import annotations

import os
import re

from ..core import files, jsonfile
from ..core.errors import UnreadableFile
from ..core.hints import Json
from ..core.workspace import Workspace
from ..layers import daily, fresh, mesh
from . import workspace


def run(ws: Workspace) -> list[str]:
    """Return what was done."""
    with ws.writing():
        done = ["rotated the fresh layer"] * fresh.rotate(ws)
        done += ["created LATEST.md"] * files.create(
            ws.path(daily.LATEST), f"# {daily.LATEST_TITLE}\n"
        )
        try:
            mesh.load(ws)
        except UnreadableFile:
            done.append(_rebuild_mesh(ws))
        for store in workspace.secret_stores(ws):
            done += _guard(ws, store)
    return done


def _rebuild_mesh(ws: Workspace) -> str:
    """Keep every node and edge that is still whole, from both sides of a merge conflict."""
    path = ws.path(mesh.PATH)
    original = files.keep_original(path)
    text = files.read_text(path)
    conflict = r"(?ms)^<{7}[^\n]*\n(.*?)^(?:\|{7}.*?)?={7}\r?\n(.*?)^>{7}[^\n]*\n?"
    sides = [re.sub(conflict, side, text) for side in (r"\2", r"\1")]
    rebuilt: Json = {}
    nodes, edges = {}, {}
    for side in sides:
        if isinstance(whole := _value(side), dict):
            rebuilt |= whole
        lists = [each for key in mesh.EMPTY if isinstance(each := rebuilt.get(key), list)]
        records = [_value(flat) for flat in re.findall(r"\{[^{}]*\}", side)]
        for record in records + [record for each in lists for record in each]:
            if isinstance(record, dict) and "source" in record and "target" in record:
                edges[mesh.edge_text(record)] = record
            elif isinstance(record, dict) and "id" in record:
                nodes[str(record["id"])] = record
    rebuilt |= {"nodes": list(nodes.values()), "edges": list(edges.values())}
    files.write(path, jsonfile.dumps(rebuilt).encode("utf-8", "replace"))
    saved = f"{len(nodes)} nodes and {len(edges)} edges"
    return f"rebuilt mesh.json with {saved}; the original is {ws.relative(original)}"


def _value(text: str) -> Json:
    try:
        return jsonfile.parse(text, mesh.PATH)
    except UnreadableFile:
        return None


def _guard(ws: Workspace, store: str) -> list[str]:
    done, name = [], ws.relative(store)
    if os.stat(store).st_mode & 0o077:
        os.chmod(store, 0o700)
        done.append(f"made {name}/ private")
    if not workspace.is_ignored(ws, store):
        files.append(
            ws.path(".gitignore"), lambda old: "\n" * (old[-1:] not in "\n") + f"/{name}/\n"
        )
        done.append(f"added {name}/ to .gitignore")
    return done
