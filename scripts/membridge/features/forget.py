"""Find a phrase in the places that a caller reaches, remove it for good, and name what is left."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Sequence

from ..core import clock, files, jsonfile, walls
from ..core.entry import FORGOTTEN, Entry
from ..core.errors import Fault
from ..core.source import COPY, EVERYWHERE, Source
from ..core.text import digest
from ..core.typed import NamedTuple
from ..core.walls import Caller
from ..core.workspace import CACHE, Workspace
from ..formats import erasure, json_erasure, markdown, visible
from ..formats.erasure import Erased, Leave, Test
from ..hosts import projects
from ..hosts.turns import short_name
from ..layers import catalog, daily, decisions, longterm, mesh, rules
from ..state import forgotten, injections, recalls, resemblances, vectors
from . import holdings, removed
from .phrase import Phrase, is_cut

Change = Callable[[Source, str], "str | None"]  # gives a file's new text, or None if it goes

# The time before an entry, and the marks that are digests.
_NOT_WORDS = r"^- \*\*[\d: -]+\*\*|\b(?:replaces|turn|kind):\S+|\b(?:also|when|project):"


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
        return not self._listed or digest(removed.key(entry)) in self._listed

    def save(self, entries: list[Entry]) -> None:
        with self._ws.trying("the preview was not noted"):
            files.make_ignored_folder(self._ws.path(CACHE))
            listed = ["", *(digest(removed.key(entry)) for entry in entries)]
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
        return self.phrase.holds(text) or removed.extract_of(text) in self.originals

    def may(self, entry: Entry) -> bool:
        """A copy goes with its original, and is in its place unless it names one."""
        is_extract = entry.layer.recaps or not entry.layer.searched
        name = removed.as_extract(entry) if is_extract else longterm.citation(entry)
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
    sources, found, reach.originals = holdings.ours(reach.ws), [], {}
    for number, source in enumerate(sources):
        progress(f"Reading file {number + 1:,} of {len(sources):,}")
        old = known.get(source.file)
        is_same = old and old.version == holdings.version(source.file)
        found.append(old if old and is_same else _examine(reach, source))
    # Now that the originals are known, their copies can be. In doubt, a copy is the spared one's.
    gone = [entry for each in found for entry in each.gone]
    for entry in gone + [entry for each in found for entry in each.spared]:
        if entry.layer.log:
            reach.originals |= dict.fromkeys((entry.address, *removed.extracts(entry)), entry)
    reach.phrase.note_holders(entry.text for entry in gone)
    is_any = gone or reach.originals
    return [_examine(reach, each.source) if is_any and each.has_copies else each for each in found]


def elsewhere(ws: Workspace, phrase: Phrase, progress: Callable[[str], None]) -> list[Entry]:
    """Return the lines and names with the phrase in the files that are not ours to edit."""
    found = []
    paths = holdings.others(ws, holdings.ours(ws))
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
        s.path: visible.lines(ws, caller, s)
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
        if not (source.layer.named and parts[0] in holdings.FOLDERS):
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
        kept = holdings.entries(source, change(source, text) or "")
        own = {removed.key(entry) for entry in kept if not entry.is_forgotten}
        gone = [e for e in holdings.entries(source, text) if removed.key(e) not in own]
        gone = [entry for entry in gone if not entry.is_forgotten]
        going.update(*map(removed.keys, gone), *map(removed.times, gone))
        staying.update(*(removed.keys(e) for e in kept if source.layer.log and not e.is_forgotten))
    forgotten.add(ws, going - staying - {""}, phrase, places)


def erase(
    source: Source, text: str, holds: Test, may: Leave = bool, suspects: list[int] | None = None
) -> Erased:
    """Return a file's text without what holds a phrase, and what was taken out."""
    # A project's own file, such as 2027-01-04.shop.md, goes with it.
    owner = source.project or os.path.basename(source.path)[:-3].partition(".")[2]
    is_projects = bool(owner) and holds(owner)
    whole = holdings.entries(source, text) if source.layer.one_per_file or is_projects else []
    if whole and all(holds(entry.text) or holds(entry.project) for entry in whole):
        gone = list(filter(may, whole))
        if not gone or gone == whole:
            return Erased(None if gone else text, gone)
        return Erased(without(source, text, whole, gone), gone)
    if source.path.lower().partition(files.ORIGINAL)[0].endswith(".json"):
        return json_erasure.erase(source, text, holds, may)
    ours = _block_lines(source, text)
    numbers = range(1, text.count("\n") + 2) if suspects is None else suspects
    return erasure.erase(source, text, holds, may, [n for n in numbers if n not in ours])


def without(source: Source, text: str, parsed: list[Entry], gone: list[Entry]) -> str | None:
    """Return a file's text without some of the entries that it was parsed into."""
    if source.layer.one_per_file and len(gone) == len(parsed):
        return None
    if source.path.endswith(".json"):
        return json_erasure.without_records(source, text, gone)
    # A turn's mark stays, or an earlier release would capture it again.
    edits = {e: markdown.item(FORGOTTEN, e.time, e.marks) if e.marked("turn") else "" for e in gone}
    # The heading that `remember` stamped goes with the last of its paragraphs.
    lines, kept = text.split("\n"), {(e.subject, e.when) for e in parsed if e not in edits}
    for e in gone:
        above = lines[e.line - 2].rstrip()
        if above[:1] == "#" and above.endswith(f"({e.when})") and (e.subject, e.when) not in kept:
            edits[Entry(source, e.line - 1, e.line - 1, above)] = ""
    return erasure.rewritten(text, erasure.with_owners(parsed, edits))


def edit(ws: Workspace, source: Source, change: Change) -> None:
    """Change a file's text, or with None remove the file. Citations of its lines follow."""
    before = files.read_text(source.file)
    after = None if _is_disposable(ws, source) else change(source, before)
    if after is None:
        files.remove(os.path.realpath(source.file))
        files.remove(source.file)
        return
    files.rewrite(source.file, lambda text: after if text == before else change(source, text) or "")
    longterm.recite(ws, source.path, before, after)


def drop_traces(ws: Workspace, gone: list[Entry]) -> None:
    """Remove what we keep about some entries: their vectors, recalls, hints and briefings."""
    digests = {name for entry in gone if entry.layer.searched for name in entry.digests}
    vectors.drop(ws, list({entry.path for entry in gone}))
    recalls.drop(ws, digests)
    resemblances.drop(ws, digests)
    injections.drop(ws)


def _drop_nodes(ws: Workspace, gone: list[Entry]) -> set[str]:
    """Take the decisions among some entries out of the mesh. Return their nodes' keys."""
    source = Source(ws, ws.path(mesh.PATH), mesh.LAYER)
    before = holdings.entries(source, ws.read(source.file))
    for entry in gone:
        if before and entry.layer is decisions.LAYER and entry.headings:
            mesh.drop_file(ws, os.path.basename(entry.path))
    after = holdings.entries(source, ws.read(source.file))
    return set(map(removed.key, before)) - set(map(removed.key, after))


def _examine(reach: Reach, source: Source) -> Finding:
    ws, phrase, version = reach.ws, reach.phrase, holdings.version(source.file)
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
    return source.layer.recaps or source.path.startswith((daily.LATEST[:-3], longterm.DREAMS[:-3]))


def _is_disposable(ws: Workspace, source: Source) -> bool:
    """Such a file may repeat any place, so it is not listed, and goes whole."""
    return source.file.endswith(files.TEMPORARY) or source.file.startswith(ws.cache(""))


def _block_lines(source: Source, text: str) -> range:
    """Our own instructions to the host are nobody's words."""
    return rules.block_lines(text) if source.layer.in_view else range(0)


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
