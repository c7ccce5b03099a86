"""What memcheck --fix may safely do."""

from __future__ import annotations

import os
import re

from ..core import files, jsonfile
from ..core.errors import UnreadableFile
from ..core.typed import Json
from ..core.walls import Caller
from ..core.workspace import CACHE, Workspace
from ..features import holdings, sweep
from ..formats import merge
from ..layers import daily, fresh, longterm, mesh
from ..ledger import pins
from ..ledger.standing import Ledger
from ..state import forgotten
from . import conflicts, join, workspace
from .conflicts import Conflict


def run(ws: Workspace, caller: Caller) -> list[str]:
    """Return what was done."""
    done = []
    with ws.trying("what was forgotten was not looked for"):  # first, so that no join keeps it
        done += [f"took what was forgotten out of {path}" for path in sweep.run(ws)]
    if not caller.is_scripted and (news := forgotten.news(ws)):
        ws.notice(news)
    with ws.writing():
        try:
            mesh.load(ws)
        except UnreadableFile:
            done.append(_rebuild_mesh(ws))
    found, known = conflicts.find(ws), Ledger.load(ws)
    with ws.writing():
        done += _join(ws, [each for each in found if each.can_join], known)
        heirs = pins.refresh(ws, caller, known)
        done += [f"brought {longterm.MEMORY} into line with {entry.address}" for entry in heirs]
        done += ["rotated the fresh layer"] * fresh.rotate(ws)
        done += ["created LATEST.md"] * files.create(
            ws.path(daily.LATEST), f"# {daily.LATEST_TITLE}\n"
        )
        for store in workspace.secret_stores(ws):
            done += _guard(ws, store)
    return done


def _join(ws: Workspace, found: list[Conflict], known: Ledger) -> list[str]:
    """The logs come first, since they tell how the other files are to be joined."""
    done = []
    for conflict in sorted(found, key=lambda each: not each.source.layer.log):
        with ws.trying("not joined"):
            done.append(join.run(ws, conflict, known))
            known.read([conflict.source] * conflict.source.layer.log)
    return done + [f"kept the earlier versions in {CACHE}/{holdings.KEPT}/"] * bool(done)


def _rebuild_mesh(ws: Workspace) -> str:
    """Keep every node and edge that is still whole, from both sides of a merge conflict."""
    path = ws.path(mesh.PATH)
    original = files.keep_original(path)
    text = files.read_text(path)
    rebuilt: Json = {}
    nodes, edges = {}, {}
    for side in reversed(merge.sides(text)):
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
