"""Find a phrase in the places that a caller reaches, remove it for good, and name what is left."""

from __future__ import annotations

import math
import os
import re
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from ..core import Json, NamedTuple, clock, files, jsonfile, walls
from ..core.entry import COPY, EVERYWHERE, FORGOTTEN, Entry, Source
from ..core.errors import Fault
from ..core.jsonfile import dig
from ..core.text import digest
from ..core.walls import Caller
from ..core.workspace import CACHE, Workspace
from ..formats import edit_markdown, markdown, passages
from ..formats.erase import (
    Erased,
    Leave,
    Test,
    from_json,
    from_text,
    rewritten,
    with_owners,
    without_records,
)
from ..hosts import projects
from ..hosts.turns import short_name
from ..memory import catalog, daily, forgotten, journals, prose, records
from ..memory.forgotten import Removed
from ..search import vectors
from .phrase import (
    FOLDERS,
    Phrase,
    file_version,
    flat,
    held_entries,
    is_cut,
    is_ours,
    other_files,
    our_files,
)

Change = Callable[[Source, str], "str | None"]  # gives a file's new text, or None if it goes

# The time before an entry, and the marks that are digests.
_NOT_WORDS = r"^- \*\*[\d: -]+\*\*|\b(?:replaces|turn|kind):\S+|\b(?:also|when|project):"

_CLEAN = "sweep.json"
_STEP = 200


class Finding(NamedTuple):
    """What one file holds of a phrase."""

    source: Source
    version: list[int]
    gone: list[Entry]  # what erasing takes out
    spared: list[Entry]  # what has the phrase, but is in another place or newer than the preview
    left: list[Entry]  # the lines with a near form, which stay
    has_copies: bool


class Preview:
    """What the last preview of some words listed to a caller. It is kept until they are applied."""

    def __init__(self, ws: Workspace, caller: Caller, words: str) -> None:
        asked = f"{words} {caller.project} {caller.only} {caller.crosses} {caller.is_scripted}"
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


class Reach:
    """Decides which of the entries with a phrase go."""

    def __init__(
        self, ws: Workspace, caller: Caller, phrase: Phrase, preview: Preview | None = None
    ) -> None:
        self.ws, self.caller, self.phrase, self.preview = ws, caller, phrase, preview
        self.originals: dict[str, Entry] = {}  # by the names that their copies give them
        self._unignoring = caller._replace(ignored=(), forgotten=())
        own = (caller.project, *caller.aliases, *[EVERYWHERE] * (not caller.is_scripted))
        # None stands for all places, those that no machine has yet included.
        self.places = (
            list(filter(self.opens, caller.only or own))
            if walls.hide_anything(self._unignoring)
            else None
        )

    def opens(self, place: str) -> bool:
        """An ignored project is reached only by its name."""
        is_named = place in self.caller.only or self.phrase.holds(place)
        return walls.opens(self._unignoring if is_named else self.caller, place)

    def holds(self, text: str) -> bool:
        """A recap repeats a project's or a heading's notes without naming either."""
        return self.phrase.holds(text) or forgotten.extract_of(text) in self.originals

    def may(self, entry: Entry) -> bool:
        """A copy goes with its original, and is in its place unless it names one."""
        is_extract = entry.layer.recaps or not entry.layer.searched
        name = forgotten.as_extract(entry) if is_extract else prose.citation(entry)
        if original := self.originals.get(name):
            entry.owner = entry.place or original.place
        is_seen = not self.preview or self.preview.covers(original or entry)
        return self.opens(entry.place) and (is_seen or self._is_request(entry))

    def _is_request(self, turn: Entry) -> bool:
        """The talk about a preview has the phrase too, and is captured before the apply."""
        is_own = not self.caller.session or turn.session == short_name(self.caller.session)
        return turn.layer.conversation and turn.date == self.ws.today and is_own


def find(reach: Reach, earlier: list[Finding], progress: Callable[[str], None]) -> list[Finding]:
    """Look through our files, except those that have not changed since an `earlier` look."""
    known = {each.source.file: each for each in earlier}
    sources, found, reach.originals = our_files(reach.ws), [], {}
    for number, source in enumerate(sources):
        progress(f"Reading file {number + 1:,} of {len(sources):,}")
        old = known.get(source.file)
        is_same = old and old.version == file_version(source.file)
        found.append(old if old and is_same else _examine(reach, source))
    # Now that the originals are known, their copies can be. In doubt, a copy is the spared one's.
    gone = [entry for each in found for entry in each.gone]
    for entry in gone + [entry for each in found for entry in each.spared]:
        if entry.layer.log:
            reach.originals |= dict.fromkeys((entry.address, *forgotten.extracts(entry)), entry)
    reach.phrase.note_holders(entry.text for entry in gone)
    is_any = gone or reach.originals
    return [_examine(reach, each.source) if is_any and each.has_copies else each for each in found]


def elsewhere(ws: Workspace, phrase: Phrase, progress: Callable[[str], None]) -> list[Entry]:
    """Return the lines and names with the phrase in the files that are not ours to edit."""
    found = []
    paths = other_files(ws, our_files(ws))
    for number, path in enumerate(paths):
        progress(f"Reading other file {number + 1:,} of {len(paths):,}")
        source = Source(ws, path, COPY)
        try:
            text = files.read_text(path)
        except (Fault, OSError) as error:
            ws.skip(path, error)
            continue
        lines = _near(source, text, phrase, phrase.suspects(text))
        if phrase.is_near(source.path) or (lines and "\0" in text):
            lines = [Entry(source, 1, 1, "")]
        found += lines
    return found


def seen(ws: Workspace, caller: Caller, entries: list[Entry]) -> list[Entry]:
    """Return those of some lines that `get` would show here."""
    if not walls.hide_anything(caller):
        return entries
    paths = {entry.path for entry in entries}
    lines = {
        s.path: passages.visible_lines(ws, caller, s)
        for s in catalog.sources(ws, caller.folder)
        if s.path in paths
    }
    return [e for e in entries if any(lines.get(e.path, [])[e.line - 1 : e.line])]


def named(reach: Reach, found: list[Finding]) -> list[str]:
    """Return the files and folders, named by us, whose name holds the phrase. Deepest first.

    One that holds anything of another place keeps its name.
    """
    names, kept = set(), set()
    for source, _, gone, spared, *_ in found:
        parts = source.path.split("/")
        if not (source.layer.named and parts[0] in FOLDERS):
            continue
        ends = range(3, len(parts)) if source.layer.records else [len(parts)]
        own = {"/".join(parts[:n]) for n in ends if reach.phrase.holds(_name(parts[n - 1])[1])}
        if own and (not source.place or reach.phrase.holds(source.name)):
            places = {entry.place for entry in gone + markdown.read(reach.ws, source)}
            kept |= own if spared or not all(map(reach.opens, places)) else set()
            names |= own if places or reach.opens(source.place) else set()
    return sorted(names - kept, key=lambda path: (-path.count("/"), path))


def apply(reach: Reach, found: list[Finding], progress: Callable[[str], None]) -> None:
    ws, phrase, names = reach.ws, reach.phrase, named(reach, found)
    gone = [entry for each in found for entry in each.gone]
    changes: dict[Source, Change] = {
        each.source: lambda source, text: _erase(reach, source, text, reach.may).text
        for each in found
        if each.gone
    }
    record(ws, gone, changes, phrase.words, reach.places)
    own = None if reach.places is None else (*reach.places, reach.caller.folder)
    for name in projects.forget(ws, lambda x: phrase.holds(x) and (own is None or x in own)):
        forgotten.add(
            ws, (), forgotten.words(name), None
        )  # its turns would come back under this name
    drop_traces(ws, gone)
    # The logs go last: until then, a second run finds the copies that a first one left.
    for number, source in enumerate(sorted(changes, key=lambda source: source.layer.log), 1):
        progress(f"Cleaning file {number:,} of {len(changes):,}")
        edit(ws, source, changes[source])
    for source in (each.source for each in found if _is_disposable(ws, each.source)):
        if erase(source, ws.read(source.file), reach.holds).entries:
            files.remove(source.file)
    for path in filter(os.path.lexists, map(ws.path, names)):
        day, _, suffix = _name(os.path.basename(path))
        stem = f"{os.path.dirname(path)}/{day}{'-' * bool(day)}forgotten"
        files.move(path, files.unused(stem, suffix))


def record(
    ws: Workspace,
    entries: list[Entry],
    changes: dict[Source, Change],
    phrase: Sequence[str] = (),
    places: list[str] | None = None,
) -> None:
    """Note the entries that some edits will remove. It comes first, so a crash revives none."""
    going = _drop_nodes(ws, entries)
    staying: set[str] = set()  # the same words of the same minute have the same keys
    for source, change in changes.items():
        text = files.read_text(source.file)
        kept = held_entries(source, change(source, text) or "")
        own = {forgotten.key(entry) for entry in kept if not entry.is_forgotten}
        gone = [e for e in held_entries(source, text) if forgotten.key(e) not in own]
        gone = [entry for entry in gone if not entry.is_forgotten]
        going.update(*map(forgotten.keys, gone), *map(forgotten.times, gone))
        staying.update(
            *(forgotten.keys(e) for e in kept if source.layer.log and not e.is_forgotten)
        )
    forgotten.add(ws, going - staying - {""}, phrase, places)


def erase(
    source: Source, text: str, holds: Test, may: Leave = bool, suspects: list[int] | None = None
) -> Erased:
    """Return a file's text without what holds a phrase, and what was taken out."""
    # A project's own file, such as 2027-01-04.shop.md, goes with it.
    owner = source.project or os.path.basename(source.path)[:-3].partition(".")[2]
    is_projects = bool(owner) and holds(owner)
    whole = held_entries(source, text) if source.layer.one_per_file or is_projects else []
    if whole and all(holds(entry.text) or holds(entry.project) for entry in whole):
        gone = list(filter(may, whole))
        if not gone or gone == whole:
            return Erased(None if gone else text, gone)
        return Erased(without(source, text, whole, gone), gone)
    if source.path.lower().partition(files.ORIGINAL)[0].endswith(".json"):
        return from_json(source, text, holds, may)
    ours = _block_lines(source, text)
    numbers = range(1, text.count("\n") + 2) if suspects is None else suspects
    return from_text(source, text, holds, may, [n for n in numbers if n not in ours])


def without(source: Source, text: str, parsed: list[Entry], gone: list[Entry]) -> str | None:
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
    return rewritten(text, with_owners(parsed, edits))


def edit(ws: Workspace, source: Source, change: Change) -> None:
    """Change a file's text, or with None remove the file. Citations of its lines follow."""
    before = files.read_text(source.file)
    after = None if _is_disposable(ws, source) else change(source, before)
    if after is None:
        files.remove(os.path.realpath(source.file))
        files.remove(source.file)
        return
    files.rewrite(source.file, lambda text: after if text == before else change(source, text) or "")
    prose.recite(ws, source.path, before, after)


def drop_traces(ws: Workspace, gone: list[Entry]) -> None:
    """Remove what we keep about some entries: their vectors, recalls, hints and briefings."""
    digests = {name for entry in gone if entry.layer.searched for name in entry.digests}
    vectors.drop(ws, list({entry.path for entry in gone}))
    journals.drop_recalls(ws, digests)
    journals.drop_hints(ws, digests)
    journals.drop_injections(ws)


def _drop_nodes(ws: Workspace, gone: list[Entry]) -> set[str]:
    """Take the decisions among some entries out of the mesh. Return their nodes' keys."""
    source = Source(ws, ws.path(records.MESH_PATH), records.MESH)
    before = held_entries(source, ws.read(source.file))
    for entry in gone:
        if before and entry.layer is records.DECISION and entry.headings:
            records.drop_nodes(ws, os.path.basename(entry.path))
    after = held_entries(source, ws.read(source.file))
    return set(map(forgotten.key, before)) - set(map(forgotten.key, after))


def _examine(reach: Reach, source: Source) -> Finding:
    ws, phrase, version = reach.ws, reach.phrase, file_version(source.file)
    text = "" if _is_disposable(ws, source) else ws.read(source.file)
    # In our own logs nothing is cut short. MeshMorize, which quoted its entries, did cut them.
    has_copies = (not source.layer.appended or (">" in text and "\n>" in text)) and is_cut(text)
    suspects, is_recap = phrase.suspects(text), _is_recap(source)
    if not (suspects or is_recap or any(map(phrase.holds, (source.name, source.project)))):
        return Finding(source, version, [], [], [], has_copies)
    spared: list[Entry] = []

    def may(entry: Entry) -> bool:
        goes = reach.may(entry)
        spared.extend([] if goes else [entry])
        return goes

    after, gone = _erase(reach, source, text, may, suspects)
    doomed = {n for entry in gone + spared for n in range(entry.line, entry.end_line + 1)}
    if after is None:
        suspects = []
    elif gone and not spared and source.path.endswith(".json"):  # one line may hold many records
        text, suspects, doomed = after, phrase.suspects(after), set()
    ours = _block_lines(source, text)
    left = _near(source, text, phrase, [n for n in suspects if n not in doomed and n not in ours])
    has_copies |= is_recap or source.layer.in_view
    return Finding(source, version, gone, spared, left, has_copies)


def _erase(
    reach: Reach, source: Source, text: str, may: Leave, suspects: list[int] | None = None
) -> Erased:
    if _is_recap(source):
        return erase(source, text, reach.holds, may)
    return erase(source, text, reach.phrase.holds, may, suspects or reach.phrase.suspects(text))


def _is_recap(source: Source) -> bool:
    return source.layer.recaps or source.path.startswith((daily.LATEST[:-3], prose.DREAMS[:-3]))


def _is_disposable(ws: Workspace, source: Source) -> bool:
    """Such a file may repeat any place, so it is not listed, and goes whole."""
    return source.file.endswith(files.TEMPORARY) or source.file.startswith(ws.cache(""))


def _block_lines(source: Source, text: str) -> range:
    """Our own instructions to the host are nobody's words."""
    return prose.block_lines(text) if source.layer.in_view else range(0)


def as_parsed(ws: Workspace, finding: Finding) -> list[Entry]:
    """Give JSON records as their layer reads them, with their dates and subjects."""
    source, parsed = finding.source, dict[int, list[Entry]]()
    for entry in markdown.read(ws, source) if finding.gone and source.layer.records else []:
        parsed.setdefault(entry.line, []).append(entry)
    return [
        next((e for e in parsed.get(old.line, []) if old.text in e.text), old)
        for old in finding.gone
    ]


def _near(source: Source, text: str, phrase: Phrase, suspects: list[int]) -> list[Entry]:
    lines = text.split("\n", suspects[-1]) if suspects else []
    near = (n for n in suspects if phrase.is_near(re.sub(_NOT_WORDS, "", lines[n - 1])))
    return [Entry(source, n, n, lines[n - 1].strip(), source.date) for n in near]


def _name(file: str) -> tuple[str, str, str]:
    """Split a name into its date, its words and its suffix."""
    stem, suffix = (file[:-3], file[-3:]) if file.lower().endswith(".md") else (file, "")
    day = clock.leading_day(stem)
    return day, stem[len(day) :], suffix


# Remove what a sync has brought back, and count what else has a phrase forgotten elsewhere. Both go
# in steps, and the cache keeps how far they have come.


def sweep(ws: Workspace, seconds: float = math.inf) -> list[str]:
    """Return the files that were cleaned. With no time limit, every file is looked at again."""
    deadline, gone, names = time.monotonic() + seconds, Removed(ws), forgotten.names(ws)
    state = jsonfile.load_cache(ws.cache(_CLEAN))
    is_step = bool(names) and seconds < math.inf
    done = dig(state, "files", {}) if is_step and state.get("records") == names else {}
    cleaned, sources = [], our_files(ws) if names else []
    originals = {flat(each.path): each for each in sources if each.layer is not COPY}
    for source in sources:
        if source.date and not gone.has(source.date):
            continue
        if done.get(source.path) == (version := file_version(source.file)):
            continue
        # An earlier version of a file is read as that file is.
        original = originals.get(flat(source.path)) if source.layer is COPY else None
        change, text = partial(_without, gone, original), ws.read(source.file)
        if change(source, text) != text:
            with ws.writing():
                drop_traces(ws, [e for e in markdown.read(ws, source) if e in gone])
                edit(ws, source, change)
            cleaned.append(source.path)
        done[source.path] = version
        if time.monotonic() > deadline:
            break
    if is_step:
        ws.writing()
        jsonfile.save_cache(ws.cache(_CLEAN), {"records": names, "files": done})
    _count(ws, deadline)
    return cleaned


def _without(gone: Removed, original: Source | None, source: Source, text: str) -> str | None:
    source = original or source
    is_json, sides = source.path.endswith(".json"), edit_markdown.sides(text)
    if sides[1:] and (is_json or source.layer.one_per_file):  # each side is a whole
        ours, theirs = (_without(gone, original, source, side) for side in sides)
        if [ours, theirs] == sides:
            return text
        return edit_markdown.conflict(ours, theirs) if ours and theirs else ours or theirs
    if source.layer.recaps:
        text = erase(source, text, lambda x: gone.has(forgotten.extract_of(x))).text or ""
    parsed = held_entries(source, text)
    found = [e for e in parsed if e in gone or (original and gone.has(forgotten.key(e)))]
    return without(source, text, parsed, found) if found else text


def _count(ws: Workspace, deadline: float) -> None:
    """Only hashing each run of words finds a phrase, so a step may end inside a file."""
    records = forgotten.untold(ws)
    names = [record["name"] for record in records]
    state: Json = jsonfile.load_cache(ws.cache(forgotten.COUNTS))
    state = state if state.get("records") == names else {}
    if not records or state.get("is_whole"):
        return
    reached = dig(state, "reached", {})  # how many of a file's entries, or -1 for all
    found: Counter[str] = Counter(dig(state, "found", {}))
    is_whole = True
    for entries in _steps(ws, reached):
        for entry in entries:
            holding = forgotten.with_phrase(records, entry.place, entry.statement)
            found.update(record["name"] for record in holding)
        if not (is_whole := time.monotonic() <= deadline):
            break
    state = {"records": names, "reached": reached, "found": found, "is_whole": is_whole}
    ws.writing()
    jsonfile.save_cache(ws.cache(forgotten.COUNTS), state)


def _steps(ws: Workspace, reached: dict[str, int]) -> Iterator[list[Entry]]:
    """Yield the entries that are not counted yet, each batch when `reached` stands after it."""
    gone = Removed(ws)
    for source in filter(is_ours, catalog.sources(ws)):
        if (first := reached.get(source.path, 0)) < 0:
            continue
        entries = [e for e in markdown.read(ws, source) if not (e.is_forgotten or e in gone)]
        for start in range(first, len(entries), _STEP):
            reached[source.path] = start + _STEP if start + _STEP < len(entries) else -1
            yield entries[start : start + _STEP]
