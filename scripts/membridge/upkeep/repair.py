"""What memcheck --fix may safely do, above all joining what two machines wrote to one file."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator
from functools import partial, reduce

from ..core import Json, NamedTuple, files, jsonfile, workspace
from ..core.entry import COPY, Source
from ..core.errors import UnreadableFile
from ..core.walls import Caller
from ..core.workspace import CACHE, Workspace
from ..features import forget, tasks
from ..features.forget import FOLDERS, KEPT, flat
from ..formats import edit_json, edit_markdown, markdown
from ..memory import boards, catalog, daily, facts, fresh, pins, prose, records
from ..memory.ledger import Ledger

_SECRET_STORES = ("secrets", "memory/secrets")


class Conflict(NamedTuple):
    source: Source
    twin: str  # the second file, or empty if both versions are in the first
    can_join: bool


def fix(ws: Workspace, caller: Caller) -> list[str]:
    """Return what was done."""
    done = []
    with ws.trying("what was forgotten was not looked for"):  # first, so that no join keeps it
        done += [f"took what was forgotten out of {path}" for path in forget.sweep(ws)]
        if not caller.is_scripted and (news := forget.news(ws)):
            ws.notice(news)
    with ws.writing():
        try:
            records.load_mesh(ws)
        except UnreadableFile:
            done.append(_rebuild_mesh(ws))
    sources, joined = catalog.sources(ws), []
    found, known = conflicts(ws, sources, sources), Ledger.load(ws)
    with ws.writing():
        # The logs come first, since they tell how the other files are to be joined.
        for conflict in sorted(found, key=lambda each: not each.source.layer.log):
            if conflict.can_join:
                with ws.trying("not joined"):
                    joined.append(_join(ws, caller, conflict, known))
                    known.read([conflict.source] * conflict.source.layer.log)
        done += joined + [f"kept the earlier versions in {CACHE}/{KEPT}/"] * bool(joined)
        heirs = pins.refresh(ws, caller, known)
        done += [f"brought {prose.MEMORY} into line with {entry.address}" for entry in heirs]
        done += ["rotated the fresh layer"] * fresh.rotate(ws)
        if files.create(ws.path(daily.LATEST), f"# {daily.LATEST_TITLE}\n"):
            done.append("created LATEST.md")
        done += [step for store in secret_stores(ws) for step in _guard(ws, store)]
    return done


def conflicts(ws: Workspace, sources: list[Source], suspects: list[Source]) -> list[Conflict]:
    """Find what two machines wrote apart. Of the layers' `sources`, only `suspects` are read."""
    listed = {source.file: source for source in sources if source.file}
    unread = listed.keys() - {source.file for source in suspects}
    paths = [*listed, *(f"{ws.root}/{name}" for name in files.names(ws.root))]
    for top in FOLDERS:
        paths += files.walk(ws.path(top), lambda path: os.path.basename(path)[0] == ".", ws.skip)

    def source_at(path: str) -> Source:
        return listed.get(path) or Source(ws, path, COPY)

    found = []
    for path in dict.fromkeys(paths):
        original, source = workspace.twin_of(path), source_at(path)
        if original and (conflict := _of_twin(ws, source_at(original), path)):
            found.append(conflict)
        elif path not in unread and (path in listed or _is_ours(source)):
            found += [Conflict(source, "", _is_ours(source))] * has_versions(ws, source)
    return found


def has_versions(ws: Workspace, source: Source) -> bool:
    if source.path.endswith(".md") and ord("<") not in ws.read_utf8(source.file):
        return False
    text = ws.read(source.file)
    if len(edit_markdown.sides(text)) > 1:
        return True
    try:
        if not source.path.endswith(".json") or not jsonfile.parse(text, source.path):
            return False
        is_shared = source.layer is facts.LAYER and facts.shared_ids(source, text)
        return bool(is_shared or edit_markdown.readings(text)[1:])
    except UnreadableFile:  # another check names it
        return False


def secret_stores(ws: Workspace) -> list[str]:
    return [path for path in map(ws.path, _SECRET_STORES) if os.path.isdir(path)]


def is_ignored(ws: Workspace, store: str) -> bool:
    code = git(ws, "check-ignore", "-q", "--no-index", store + "/any-name")[0]
    if code in (0, 1):
        return code == 0
    # Not a repository yet, but the host will make it one.
    lines = {line.strip().rstrip("*").strip("/") for line in ws.read(".gitignore").split("\n")}
    is_listed = files.SECRETS in lines or ws.relative(store) in lines
    return is_listed or os.path.exists(store + "/.gitignore")


def git(ws: Workspace, *args: str) -> tuple[int, bytes]:
    """With no git, it is as if there were no repository."""
    return files.run(["git", "-C", ws.root, *args], 20)


def _of_twin(ws: Workspace, source: Source, twin: str) -> Conflict | None:
    """A name such as `Trip 2.md` may be the user's own, so what the file says must agree."""
    if workspace.twin_of(twin, surely=True):
        return Conflict(source, twin, _is_ours(source))
    if not os.path.isfile(source.file):
        return None
    texts = (ws.read(source.file), ws.read(twin))
    first, second = (set(map(str.strip, text.split("\n"))) - {""} for text in texts)
    is_alike = 2 * len(first & second) >= min(len(first), len(second))
    if source.layer in (prose.TOPIC, COPY):
        return Conflict(source, twin, False) if is_alike else None
    return Conflict(source, twin, (is_alike or twin.endswith(".json")) and _is_ours(source))


def _is_ours(source: Source) -> bool:
    """The host's own instructions, and other people's folders, are merged by hand."""
    is_kept = source.layer in (prose.LONGTERM, boards.WORKING, boards.TASK)
    is_inside = source.path.partition("/")[0] in (*FOLDERS, prose.DREAMS)
    return (is_kept or is_inside) and source.path.endswith((".md", ".json"))


def _join(ws: Workspace, caller: Caller, conflict: Conflict, known: Ledger) -> str:
    """Return what was done. The twin goes last, so a second run finishes a first."""
    source, twin, _ = conflict
    before = files.read_text(source.file)
    added = edit_markdown.sides(files.read_text(twin)) if twin else []

    def change(text: str) -> str:
        versions = list(filter(str.strip, edit_markdown.sides(text) + added)) or [""]
        if source.layer.one_per_file and versions[1:]:
            return _one_of(ws, source, versions)
        if source.path.endswith(".json"):
            return _joined_json(source, versions, known)
        joined = reduce(edit_markdown.merged_texts, versions)
        return tasks.settled(ws, source, joined, versions) if source.layer.tasks else joined

    for path in filter(os.path.isfile, (source.file, twin)):
        kept = files.unused(ws.cache(f"{KEPT}/{flat(source.path)}"), ".bak")
        files.write(kept, files.read_bytes(path))
    files.rewrite(source.file, change)
    prose.recite(ws, source.path, before, files.read_text(source.file))
    if twin:
        [name] = catalog.unnamed(ws, caller, [ws.relative(twin)])  # while it is still listed
        files.remove(twin)
        return f"joined {name} into {source.path}"
    return f"joined the versions in {source.path}"


def _joined_json(source: Source, versions: list[str], known: Ledger) -> str:
    for text in versions:
        jsonfile.parse(text, source.path)
    values = [value for text in versions for value in edit_markdown.readings(text)]
    if source.layer is facts.LAYER:
        joined = facts.joined(source, values, known.marking)
    elif len({type(value) for value in values}) > 1:
        raise UnreadableFile(source.path, "its versions have different shapes; merge them by hand")
    elif source.layer is records.MESH:
        joined = records.joined_mesh(values)
    else:
        name = partial(json.dumps, sort_keys=True)
        joined = reduce(lambda a, b: edit_markdown.merged_values(a, b, name), values)
    is_plain = len(edit_markdown.readings(versions[0])) == 1
    return edit_json.patched(versions[0], joined) if is_plain else jsonfile.dumps(joined)


def _one_of(ws: Workspace, source: Source, versions: list[str]) -> str:
    """A file that is one statement keeps the newest, and each other gets a file of its own."""
    parse = source.parse or markdown.parse
    versions = list(dict.fromkeys(versions))
    newest = max(versions, key=lambda text: [entry.when for entry in parse(source, text)][:1])
    folder, name = os.path.split(source.file)
    stem, suffix = os.path.splitext(name)
    for text in (each for each in versions if each != newest):
        if source.path == records.LATEST_CHECKPOINT:
            stem = "".join(entry.date for entry in parse(source, text)) or "joined"
        siblings = (f"{folder}/{each}" for each in files.names(folder) if each.startswith(stem))
        others = (path for path in siblings if path != source.file and not workspace.twin_of(path))
        if text not in map(ws.read, others):
            files.create(files.unused(f"{folder}/{stem}", suffix), text)
    return newest


def _rebuild_mesh(ws: Workspace) -> str:
    """Keep every node and edge that is still whole, from both sides of a merge conflict."""
    path = ws.path(records.MESH_PATH)
    original = files.keep_original(path)
    text = files.read_text(path)
    rebuilt: Json = {}
    nodes, edges = {}, {}
    for side in reversed(edit_markdown.sides(text)):
        if isinstance(whole := _value(side), dict):
            rebuilt |= whole
        lists = [each for key in records.EMPTY_MESH if isinstance(each := rebuilt.get(key), list)]
        loose = [_value(each) for each in re.findall(r"\{[^{}]*\}", side)]
        for record in loose + [record for each in lists for record in each]:
            if isinstance(record, dict) and "source" in record and "target" in record:
                edges[records.edge_text(record)] = record
            elif isinstance(record, dict) and "id" in record:
                nodes[str(record["id"])] = record
    rebuilt |= {"nodes": list(nodes.values()), "edges": list(edges.values())}
    files.write(path, jsonfile.dumps(rebuilt).encode("utf-8", "replace"))
    saved = f"{len(nodes)} nodes and {len(edges)} edges"
    return f"rebuilt mesh.json with {saved}; the original is {ws.relative(original)}"


def _value(text: str) -> Json:
    try:
        return jsonfile.parse(text, records.MESH_PATH)
    except UnreadableFile:
        return None


def _guard(ws: Workspace, store: str) -> Iterator[str]:
    name = ws.relative(store) + "/"
    if os.stat(store).st_mode & 0o077:
        os.chmod(store, 0o700)
        yield f"made {name} private"
    if not is_ignored(ws, store):
        files.append(
            ws.path(".gitignore"), lambda old: "\n" * (old[-1:] not in "\n") + f"/{name}\n"
        )
        yield f"added {name} to .gitignore"
