"""Take entries out of our files for good, and again when a sync brings them back.

Whoever has chosen the entries that go calls `record`, `drop_traces` and `edit`, under the lock.
"""

from __future__ import annotations

import math
import os
import re
import time
from collections import Counter
from collections.abc import Callable
from functools import partial

from ..core import clock, files, jsonfile, workspace
from ..core.entry import COPY, FORGOTTEN, Entry, Source
from ..core.errors import UnreadableFile
from ..core.jsonfile import dig
from ..core.text import count, digest
from ..core.walls import Caller
from ..core.workspace import CACHE, Workspace, bare_name
from ..formats import edit_markdown, markdown
from ..formats.erase import Erased, May, Test, from_json, from_text, rewritten, without_records
from ..memory import catalog, forgotten, journals, pins, prose, records, turns
from ..memory.forgotten import Removed
from ..memory.ledger import Ledger
from ..search import vectors

FOLDERS = ("memory", turns.FOLDER, "life")
KEPT = "joined"  # in the cache: the versions that a join replaced
_SWEPT = "sweep.json"  # in the cache: the files that a sweep found clean
_TEXT = (".md", ".txt", ".json", ".jsonl", ".log", ".csv", ".yaml", ".yml", ".bak", "~")
_NOBODYS = (".git", "node_modules", "__pycache__", ".venv")

# For each file, what gives its new text, or None if the file goes.
Changes = dict[Source, Callable[[str], "str | None"]]
Progress = Callable[[str], object]


class Preview:
    """What the last preview of some words listed to a caller. It is kept until they are applied."""

    def __init__(self, ws: Workspace, caller: Caller, words: str) -> None:
        # Whatever its flags, so that an apply with wider ones takes nothing that was only counted.
        asked = f"{words} {caller.project} {caller.is_scripted}"
        self._ws, self._path = ws, ws.cache(f"previews/{digest(asked)}.json")
        self._listed = jsonfile.load_cache(self._path)

    def covers(self, entry: Entry) -> bool:
        return not self._listed or digest(forgotten.key(entry)) in self._listed

    def save(self, entries: list[Entry]) -> None:
        with self._ws.trying("the preview was not noted"):
            files.make_ignored_folder(self._ws.path(CACHE))
            listed = ["", *(digest(forgotten.key(entry)) for entry in entries)]
            jsonfile.save_cache(self._path, dict.fromkeys(listed, 1))

    def close(self) -> None:
        files.remove(self._path)


def older_wordings(ws: Workspace, going: list[Entry]) -> list[Entry]:
    """Return the copies that an edit by hand has left behind. They would hold again."""
    paired = [e for e in going if e.date and (e.layer.echoed or markdown.ECHO in e.marks)]
    days, said, known = {e.date for e in paired}, {(e.address, e.text) for e in paired}, Ledger(ws)
    return [
        old
        for source in filter(_is_ours, catalog.sources(ws) if paired else [])
        if (not source.date or source.date in days) and not source.layer.conversation
        for old in markdown.read(ws, source)
        if old.date in days and (new := known.edited([pins.original(ws, old) or old]))
        if (new.address, new.text) in said
    ]


def changes_for(sources: list[Source], gone: list[Entry]) -> Changes:
    """Return the edits that take some entries out of their files."""
    own = {source: [entry for entry in gone if entry.path == source.path] for source in sources}
    return {source: partial(_without_these, own[source], source) for source in own if own[source]}


def record(
    ws: Workspace, gone: list[Entry], changes: Changes, phrase: list[str], places: list[str] | None
) -> None:
    """Note the entries that some edits will remove. It comes first, so a crash revives none."""
    mesh = Source(ws, ws.path(records.MESH_PATH), records.MESH)
    going = set(map(forgotten.key, _held(mesh, ws.read(mesh.file))))
    for entry in gone:
        if going and entry.layer is records.DECISION and entry.headings:
            records.drop_nodes(ws, os.path.basename(entry.path))
    going -= set(map(forgotten.key, _held(mesh, ws.read(mesh.file))))
    staying: set[str] = set()  # the same words of the same minute have the same keys
    for source, change in changes.items():
        text = files.read_text(source.file)
        kept = [entry for entry in _held(source, change(text) or "") if not entry.is_forgotten]
        own = set(map(forgotten.key, kept))
        lost = [e for e in _held(source, text) if not (e.is_forgotten or forgotten.key(e) in own)]
        going.update(*map(forgotten.keys, lost), *map(forgotten.times, lost))
        if source.layer.log:
            staying.update(*map(forgotten.keys, kept))
    forgotten.add(ws, going - staying - {""}, phrase, places)


def drop_traces(ws: Workspace, gone: list[Entry]) -> None:
    """Remove what we keep about some entries: their vectors, recalls, hints and briefings."""
    digests = {name for entry in gone if entry.layer.searched for name in entry.digests}
    vectors.drop(ws, list({entry.path for entry in gone}))
    journals.drop(ws, digests)


def edit(ws: Workspace, changes: Changes, progress: Progress = str) -> None:
    """The logs go last: until then, a second run finds the copies that a first one left."""
    for number, source in enumerate(sorted(changes, key=lambda source: source.layer.log), 1):
        progress(f"Cleaning file {number:,} of {len(changes):,}")
        _edit(ws, source, changes[source])


def erase(
    source: Source, text: str, holds: Test, may: May = bool, suspects: list[int] | None = None
) -> Erased:
    """Return a file's text without what holds a phrase, and what was taken out."""
    # A project's own file, such as 2027-01-04.shop.md, goes with it.
    owner = source.project or os.path.basename(source.path)[:-3].partition(".")[2]
    is_projects = bool(owner) and holds(owner)
    whole = _held(source, text) if source.layer.one_per_file or is_projects else []
    if whole and all(holds(entry.text) or holds(entry.project) for entry in whole):
        gone = list(filter(may, whole))
        if not gone or gone == whole:
            return Erased(None if gone else text, gone)
        return Erased(_without(source, text, whole, gone), gone)
    if source.path.lower().partition(files.ORIGINAL)[0].endswith(".json"):
        return from_json(source, text, holds, may)
    ours = block_lines(source, text)
    numbers = range(1, text.count("\n") + 2) if suspects is None else suspects
    return from_text(source, text, holds, may, [n for n in numbers if n not in ours])


def sweep(ws: Workspace, seconds: float = math.inf) -> list[str]:
    """Remove what a sync has brought back, and return the files that were cleaned.

    With a time limit it goes in steps. Without one, every file is looked at again.
    """
    deadline, gone, names = time.monotonic() + seconds, Removed(ws), forgotten.names(ws)
    state = jsonfile.load_cache(ws.cache(_SWEPT))
    is_step = bool(names) and seconds < math.inf
    done = dig(state, "files", {}) if is_step and state.get("records") == names else {}
    cleaned, sources = [], our_files(ws) if names else []
    originals = {flat(each.path): each for each in sources if each.layer is not COPY}
    for source in sources:
        if source.date and not gone.has(source.date):
            continue
        if done.get(source.path) == (version := files.version(source.file)):
            continue
        # An earlier version of a file is read as that file is.
        original = originals.get(flat(source.path)) if source.layer is COPY else None
        change = partial(_without_removed, gone, original or source, bool(original))
        if change(text := ws.read(source.file)) != text:
            with ws.writing():
                drop_traces(ws, [e for e in markdown.read(ws, source) if e in gone])
                _edit(ws, source, change)
            cleaned.append(source.path)
        done[source.path] = version
        if time.monotonic() > deadline:
            break
    if is_step:
        ws.writing()
        jsonfile.save_cache(ws.cache(_SWEPT), {"records": names, "files": done})
    return cleaned


def news(ws: Workspace, seconds: float = math.inf) -> str:
    """Say, once, how many entries here still have a phrase that another machine forgot.

    Only hashing each run of words finds a phrase, so the count may take several calls.
    """
    untold, gone = forgotten.untold(ws), Removed(ws)
    if not untold:
        return ""

    ws.writing()
    names, deadline, said = [each["name"] for each in untold], time.monotonic() + seconds, ""
    state = jsonfile.load_cache(progress := ws.cache(f"counts-{digest(str(names))}.json"))
    reached, found = dig(state, "reached", {}), Counter[str](dig(state, "found", {}))
    for source in filter(_is_ours, catalog.sources(ws)):
        first = reached.get(key := digest(source.path), 0)  # -1 once a file is done
        read = markdown.read(ws, source) if first >= 0 else []
        standing = [entry for entry in read if not (entry.is_forgotten or entry in gone)]
        for n, entry in enumerate(standing[first:], first):
            text = f"{entry.project}\n{entry.statement}"
            found.update(each["name"] for each in forgotten.with_phrase(untold, entry.place, text))
            if time.monotonic() > deadline:
                jsonfile.save_cache(progress, {"reached": reached | {key: n + 1}, "found": found})
                return ""
        reached[key] = -1
    for each in untold:
        if total := found[each["name"]]:
            day = clock.day_and_time(each["until_ms"] - forgotten.GRACE_MS)[0]
            entries = count(total, "entry", "entries")
            said += f"What was forgotten on {day} is still in {entries} here. "
    forgotten.mark_told(ws, names)
    files.remove(progress)
    return said and said + "To see and remove them, run the same forget, or projects forget, here."


def our_files(ws: Workspace) -> list[Source]:
    """Return the files of every layer, and then the copies of them."""
    found = {source.file: source for source in catalog.sources(ws) if _is_ours(source)}
    copies = workspace.with_twins(ws.root, prose.DREAMS)
    for top in FOLDERS:
        new = (p for p in files.walk(ws.path(top), has_no_notes(ws), ws.skip) if p not in found)
        copies += (p for p in new if bare_name(p).lower().endswith(_TEXT) or _is_leftover(p))
    for folder in {os.path.dirname(file) for file in found} | {ws.root}:
        copies += (f"{folder}/{name}" for name in os.listdir(folder) if _is_leftover(name))
    copies = [path for path in dict.fromkeys(copies) if path not in found]
    return [*found.values(), *(Source(ws, path, COPY) for path in copies)]


def has_no_notes(ws: Workspace) -> Test:
    """Return a test for the paths that hold digests, settings or programs, and no note's words."""
    stems = (ws.cache(journals.CURSORS), ws.path("memory/bridge-"), ws.path(forgotten.FOLDER))
    paths = {ws.cache(name) for name in (vectors.FOLDER, journals.HINTS, *journals.RECALLS)}
    paths |= {ws.path(workspace.SETTINGS), workspace.skill_root()}

    def test(path: str) -> bool:
        name = path.rpartition("/")[2]
        return path in paths or name in _NOBODYS or (path.startswith(stems) and ".json" in name)

    return test


def is_disposable(ws: Workspace, source: Source) -> bool:
    """Such a file may repeat any place, so it is not listed, and goes whole."""
    return source.file.endswith(files.TEMPORARY) or source.file.startswith(ws.cache(""))


def block_lines(source: Source, text: str) -> range:
    """Our own instructions to the host are nobody's words."""
    return prose.block_lines(text) if source.layer.in_view else range(0)


def flat(path: str) -> str:
    """Return the name that a file and the earlier versions that we keep of it have in common."""
    path = path.rpartition(f"/{KEPT}/")[2].partition(files.ORIGINAL)[0]
    return re.sub(r"(_\d+)?\.bak$", "", path).strip("/").replace("/", "-")[-100:]


def _is_ours(source: Source) -> bool:
    """What `extra_paths` names is only read, and so is all that is outside the workspace."""
    if source.layer is prose.TOPIC and not source.path.endswith("IDEA.md"):
        return source.path.partition("/")[0] in FOLDERS
    return bool(source.file) and not os.path.isabs(source.path)


def _is_leftover(name: str) -> bool:
    return files.ORIGINAL in name or name.endswith(files.TEMPORARY)


def _held(source: Source, text: str) -> list[Entry]:
    """Return all that a text of a file states, searched or not."""
    if source.layer is COPY and ".json" in source.path:
        return []
    is_mesh = source.layer is records.MESH
    parse = records.nodes_and_edges if is_mesh else source.parse or markdown.parse
    try:
        sides = edit_markdown.sides(text) if source.path.endswith(".json") else [text]
        return [entry for side in sides for entry in parse(source, side)]
    except UnreadableFile:  # memcheck names it
        return []


def _edit(ws: Workspace, source: Source, change: Callable[[str], str | None]) -> None:
    """Change a file's text, or remove the file. Citations of its lines follow."""
    before = files.read_text(source.file)
    after = None if is_disposable(ws, source) else change(before)
    if after is None:
        files.remove(os.path.realpath(source.file))
        files.remove(source.file)
        return
    files.rewrite(source.file, lambda text: after if text == before else change(text) or "")
    prose.recite(ws, source.path, before, after)


def _without(source: Source, text: str, parsed: list[Entry], gone: list[Entry]) -> str | None:
    """Return a file's text without some of the entries that it was parsed into."""
    if source.layer.one_per_file and len(gone) == len(parsed):
        return None
    if source.path.endswith(".json"):
        return without_records(source, text, gone)
    # A turn's mark stays, or an earlier release would capture it again.
    edits = {e: markdown.item(FORGOTTEN, e.time, e.marks) if e.marked("turn") else "" for e in gone}
    # The heading that `remember` stamped goes with the last of its paragraphs.
    lines, kept = text.split("\n"), {(e.subject, e.when) for e in parsed if e not in edits}
    for e in gone:
        above = lines[e.line - 2].rstrip()
        if above[:1] == "#" and above.endswith(f"({e.when})") and (e.subject, e.when) not in kept:
            edits[Entry(source, e.line - 1, e.line - 1, above)] = ""
    return rewritten(text, edits, parsed)


def _without_these(entries: list[Entry], source: Source, text: str) -> str | None:
    """Find the entries again by their words, since lines may have moved."""
    if not source.layer.searched or source.layer.recaps:
        said, places = {e.text for e in entries}, {e.place for e in entries}
        return erase(source, text, said.__contains__, lambda e: e.place in places).text
    parsed = (source.parse or markdown.parse)(source, text)
    found: list[Entry] = []
    for entry in entries:
        same = [e for e in parsed if (e.when, e.statement) == (entry.when, entry.statement)]
        same = [each for each in same if each.place == entry.place]
        found += sorted(set(same) - set(found), key=lambda e: abs(e.line - entry.line))[:1]
    return _without(source, text, parsed, found)


def _without_removed(gone: Removed, source: Source, is_version: bool, text: str) -> str | None:
    is_json, sides = source.path.endswith(".json"), edit_markdown.sides(text)
    if sides[1:] and (is_json or source.layer.one_per_file):  # each side is a whole
        ours, theirs = (_without_removed(gone, source, is_version, side) for side in sides)
        if [ours, theirs] == sides:
            return text
        return edit_markdown.conflict(ours, theirs) if ours and theirs else ours or theirs
    if source.layer.recaps:
        text = erase(source, text, lambda x: gone.has(forgotten.extract_of(x))).text or ""
    parsed = _held(source, text)
    found = [e for e in parsed if e in gone or (is_version and gone.has(forgotten.key(e)))]
    return _without(source, text, parsed, found) if found else text
