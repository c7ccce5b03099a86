"""Find a phrase in the places that a caller reaches, remove it, and name what is left."""

from __future__ import annotations

import os
import re
from functools import partial

from ..core import NamedTuple, clock, files, masking, walls
from ..core.entry import COPY, EVERYWHERE, Entry, Source
from ..core.errors import UsageError
from ..core.text import one_line
from ..core.walls import Caller
from ..core.workspace import Workspace
from ..formats import markdown, passages
from ..formats.erase import Erased, May
from ..hosts import projects
from ..hosts.turns import short_name
from ..language import folding
from ..memory import catalog, daily, forgotten, prose
from . import forget
from .forget import FOLDERS, Preview, Progress

# The letters in which the forms of a name differ: Kowalska, Анны.
_ENDINGS = "aeiouyаеиийоуыьэюяіαεηιοςσ"
_LONGEST_ENDING = 3
# A word this long is seldom inside another by chance.
_DISTINCT = 5
_EXTRACT_CHARS = 40
_LEAD_IN_CHARS = 200
_MOST_REPLACED = 20  # with more kinds of letter to fold, a whole file is folded at once
# The time before an entry, and the marks that are digests.
_NOT_WORDS = r"^- \*\*[\d: -]+\*\*|\b(?:replaces|turn|kind):\S+|\b(?:also|when|project):"


class Phrase:
    def __init__(self, text: str) -> None:
        self.words = forgotten.words(text)
        runs = folding.runs(folding.fold(text))
        if not runs:
            raise UsageError("give a phrase with at least one letter or digit")
        self._joined = f" {' '.join(self.words)} "
        self._forms = [re.compile(_forms(run)) for run in runs]
        longest = max(runs, key=len)
        # Even where it runs on to the next, one line has this word, and of a near form its root.
        self._word = longest[0] if folding.is_unspaced(longest[0]) else longest
        self._root = _root(self._word)
        self._is_signed = self.words != folding.words(text)
        # The texts that hold it, by how they start. A copy of one may be cut short.
        self.holders: dict[str, set[str]] = {}
        self.marks: tuple[str, ...] = ()  # of the project that it stands for

    def holds(self, text: str) -> bool:
        """Tell whether a text has the phrase as whole words, in any case, accent or punctuation."""
        if self._root in folding.fold(text) and self._is_in(text):
            return True
        return bool(self.holders) and _is_cut(text) and self._is_extract(text)

    def is_near(self, text: str) -> bool:
        """Tell whether a text has a form of each of its words, in any order."""
        if self._is_signed:
            return self._is_in(text)
        folded = folding.fold(text)
        return all(form.search(folded) for form in self._forms)

    def suspects(self, text: str) -> list[int]:
        """Return the numbers of the lines that are worth a closer look."""
        folded = _folded(text, self._root + ".")
        cues = [self._root.encode()]
        cues += [rb"\.\.\."] * bool(self.holders) + [rb"\\u"] * ("\\" in text)
        return masking.line_numbers(folded, masking.lines_having(folded, cues))

    def may_be_in(self, line: str) -> bool:
        """Tell a line whose entry may hold the phrase from one that has a near form at most."""
        return self._word in folding.fold(line) or "\\" in line or _is_cut(line)

    def _is_in(self, text: str) -> bool:
        return self._joined in f" {' '.join(forgotten.words(text))} "

    def _is_extract(self, text: str) -> bool:
        """A copy that was cut short may hold only the start of the phrase."""
        start = text[:-3] if text.endswith("...") else text.rpartition("…")[0]
        start = one_line(start).rstrip(".…")
        # A time or a subject may stand before it.
        return any(
            whole.startswith(start[i:])
            for i in range(min(len(start) - _EXTRACT_CHARS + 1, _LEAD_IN_CHARS))
            for whole in self.holders.get(start[i : i + _EXTRACT_CHARS], ())
        )


class Project(Phrase):
    """Stands for all of a project's entries, whatever they say, and for no mention of its name."""

    def __init__(self, marks: tuple[str, ...]) -> None:
        super().__init__(f"project {marks[0]}")
        self.marks = marks

    def holds(self, text: str) -> bool:
        return text in self.marks

    def is_near(self, text: str) -> bool:
        return False

    def suspects(self, text: str) -> list[int]:
        lines = enumerate(text.split("\n"), 1)
        return [number for number, line in lines if any(mark in line for mark in self.marks)]

    def may_be_in(self, line: str) -> bool:
        return True


class Holding(NamedTuple):
    """What one file holds of a phrase."""

    source: Source
    version: list[int]
    gone: list[Entry]  # what erasing takes out
    spared: list[Entry]  # what has the phrase, but is in another place or newer than the preview
    left: list[Entry]  # the lines with a near form, which stay
    has_copies: bool


class Reach:
    """Decides which of the entries with a phrase go."""

    def __init__(self, ws: Workspace, caller: Caller, phrase: Phrase, preview: Preview | None):
        self.ws, self.caller, self.phrase, self.preview = ws, caller, phrase, preview
        self.originals: dict[str, Entry] = {}  # by the names that their copies give them
        self.older: list[Entry] = []  # what the entries that go said before an edit by hand
        self._unignoring = caller._replace(ignored=(), forgotten=())
        own = (caller.project, *caller.aliases, *[EVERYWHERE] * (not caller.is_scripted))
        # None stands for all places, those that no machine has yet included.
        is_walled = walls.hide_anything(self._unignoring)
        self.places = list(filter(self.opens, caller.only or own)) if is_walled else None

    def opens(self, place: str) -> bool:
        """An ignored project is reached only by its name."""
        is_named = place in self.caller.only or self.phrase.holds(place)
        return walls.opens(self._unignoring if is_named else self.caller, place)

    def holds(self, text: str) -> bool:
        """A recap repeats a project's or a heading's notes without naming either."""
        is_copy = forgotten.extract_of(text) in self.originals
        return is_copy or self.phrase.holds(text) or forgotten.is_extract(self.older, text)

    def may(self, entry: Entry) -> bool:
        """A copy goes with its original, and is in its place unless it names one."""
        is_extract = entry.layer.recaps or not entry.layer.searched
        name = forgotten.as_extract(entry) if is_extract else prose.citation(entry)
        if original := self.originals.get(name):
            entry.owner = entry.place or original.place
        if not self.preview or self.preview.covers(original or entry):
            return self.opens(entry.place)
        # The talk about a preview has the phrase too, and is captured before the apply.
        # In a project that goes, every turn has: only the caller's own session is that talk.
        session = self.caller.session
        is_own = entry.session == short_name(session) if session else not self.phrase.marks
        is_request = entry.layer.conversation and entry.date == self.ws.today and is_own
        return is_request and self.opens(entry.place)


def find(reach: Reach, earlier: list[Holding], progress: Progress) -> list[Holding]:
    """Look through our files, except those that have not changed since an `earlier` look."""
    known = {each.source.file: each for each in earlier}
    sources, found, reach.originals = forget.our_files(reach.ws), [], {}
    for number, source in enumerate(sources):
        progress(f"Reading file {number + 1:,} of {len(sources):,}")
        old = known.get(source.file)
        is_same = old and old.version == files.version(source.file)
        found.append(old if old and is_same else _examine(reach, source))
    if not earlier:
        going = [entry for each in found for entry in as_parsed(reach.ws, each)]
        reach.older = forget.older_wordings(reach.ws, going)
    # Now that the originals are known, their copies can be. In doubt, a copy is the spared one's.
    gone = [entry for each in found for entry in each.gone] + reach.older
    for entry in gone + [entry for each in found for entry in each.spared]:
        if entry.layer.log:
            reach.originals |= dict.fromkeys((entry.address, *forgotten.extracts(entry)), entry)
    for text in (one_line(entry.text) for entry in gone):
        reach.phrase.holders.setdefault(text[:_EXTRACT_CHARS], set()).add(text)
    again = {each.source.path for each in found if each.has_copies and (gone or reach.originals)}
    again.update(entry.path for entry in reach.older)
    return [_examine(reach, each.source) if each.source.path in again else each for each in found]


def in_other_files(reach: Reach, found: list[Holding], progress: Progress) -> list[Entry]:
    """Return the lines and names with the phrase in the files that are not ours to edit."""
    ws, phrase, ours = reach.ws, reach.phrase, {each.source.file for each in found}
    tops, has_no_notes = set(map(ws.path, FOLDERS)), forget.has_no_notes(ws)

    def is_beyond(path: str) -> bool:
        """Links out of the workspace lead to someone else's files."""
        return path in ours or has_no_notes(path) or (path not in tops and os.path.islink(path))

    paths = list(filter(os.path.isfile, files.walk(ws.root, is_beyond, ws.skip)))
    paths += (each.file for each in catalog.sources(ws) if each.file and each.file not in ours)
    paths = list(dict.fromkeys(paths))
    lines = []
    for number, path in enumerate(paths, 1):
        progress(f"Reading other file {number:,} of {len(paths):,}")
        source, text = Source(ws, path, COPY), ws.read(path)
        near = _near(source, text.split("\n"), phrase, phrase.suspects(text))
        is_whole = phrase.is_near(source.path) or (near and "\0" in text)
        if source.path not in ws.skipped:
            lines += [Entry(source, 1, 1, "")] if is_whole else near
    return lines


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


def named(reach: Reach, found: list[Holding]) -> list[str]:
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


def as_parsed(ws: Workspace, finding: Holding) -> list[Entry]:
    """Give JSON records as their layer reads them, with their dates and subjects."""
    source, parsed = finding.source, dict[int, list[Entry]]()
    for entry in markdown.read(ws, source) if finding.gone and source.layer.records else []:
        parsed.setdefault(entry.line, []).append(entry)
    return [
        next((e for e in parsed.get(old.line, []) if old.text in e.text), old)
        for old in finding.gone
    ]


def apply(reach: Reach, found: list[Holding], progress: Progress) -> None:
    ws, phrase, names = reach.ws, reach.phrase, named(reach, found)

    def change(source: Source, text: str) -> str | None:
        return _erase(reach, source, text, reach.may, phrase.suspects(text)).text

    gone = [entry for each in found for entry in each.gone]
    changes: forget.Changes = {h.source: partial(change, h.source) for h in found if h.gone}
    forget.record(ws, gone, changes, phrase.words, reach.places)
    own = None if reach.places is None else (*reach.places, reach.caller.folder)
    # A project keeps its name while entries need it: those that stay here, or another machine's.
    staying = {entry.place for each in found for entry in each.spared if reach.opens(entry.place)}
    marks = set(phrase.marks)
    if not (any(map(phrase.holds, staying)) or (marks and ws.is_in_git)):
        marks |= projects.forget(ws, lambda x: phrase.holds(x) and (own is None or x in own))
    for mark in marks:  # its earlier turns stay out of capture, under a new mark too
        forgotten.add(ws, (), forgotten.words(mark), [mark])
    forget.drop_traces(ws, gone)
    forget.edit(ws, changes, progress)
    for source in (each.source for each in found if forget.is_disposable(ws, each.source)):
        if forget.erase(source, ws.read(source.file), reach.holds).entries:
            files.remove(source.file)
    for path in filter(os.path.lexists, map(ws.path, names)):
        day, _, suffix = _name(os.path.basename(path))
        stem = f"{os.path.dirname(path)}/{day}{'-' * bool(day)}forgotten"
        files.move(path, files.unused(stem, suffix))


def _examine(reach: Reach, source: Source) -> Holding:
    ws, phrase, version = reach.ws, reach.phrase, files.version(source.file)
    text = "" if forget.is_disposable(ws, source) else ws.read(source.file)
    # In our own logs nothing is cut short. MeshMorize, which quoted its entries, did cut them.
    has_copies = (not source.layer.appended or (">" in text and "\n>" in text)) and _is_cut(text)
    suspects, is_recap = phrase.suspects(text), _is_recap(source)
    is_about = is_recap or any(map(phrase.holds, (source.name, source.project)))
    is_about |= any(entry.path == source.path for entry in reach.older)
    if not (suspects or is_about):
        return Holding(source, version, [], [], [], has_copies)
    lines = text.split("\n", max(suspects, default=0))
    likely = [n for n in suspects if phrase.may_be_in(lines[n - 1])]
    spared: list[Entry] = []

    def may(entry: Entry) -> bool:
        goes = reach.may(entry)
        spared.extend([] if goes else [entry])
        return goes

    after, gone = _erase(reach, source, text, may, likely) if likely or is_about else (text, [])
    doomed = {n for entry in gone + spared for n in range(entry.line, entry.end_line + 1)}
    if after is None:
        suspects = []
    elif gone and not spared and source.path.endswith(".json"):  # one line may hold many records
        lines, suspects, doomed = after.split("\n"), phrase.suspects(after), set()
    doomed.update(forget.block_lines(source, text))
    left = _near(source, lines, phrase, [n for n in suspects if n not in doomed])
    has_copies |= is_recap or source.layer.in_view
    return Holding(source, version, gone, spared, left, has_copies)


def _erase(reach: Reach, source: Source, text: str, may: May, suspects: list[int]) -> Erased:
    if _is_recap(source):
        return forget.erase(source, text, reach.holds, may)
    if older := {entry.text for entry in reach.older if entry.path == source.path}:
        return forget.erase(source, text, lambda x: x in older or reach.phrase.holds(x), may)
    return forget.erase(source, text, reach.phrase.holds, may, suspects)


def _is_recap(source: Source) -> bool:
    return source.layer.recaps or source.path.startswith((daily.LATEST[:-3], prose.DREAMS[:-3]))


def _near(source: Source, lines: list[str], phrase: Phrase, suspects: list[int]) -> list[Entry]:
    near = (n for n in suspects if phrase.is_near(re.sub(_NOT_WORDS, "", lines[n - 1])))
    return [Entry(source, n, n, lines[n - 1].strip(), source.date) for n in near]


def _name(file: str) -> tuple[str, str, str]:
    """Split a name into its date, its words and its suffix."""
    stem, suffix = (file[:-3], file[-3:]) if file.lower().endswith(".md") else (file, "")
    day = clock.leading_day(stem)
    return day, stem[len(day) :], suffix


def _is_cut(text: str) -> bool:
    return "…" in text or "..." in text


def _folded(text: str, sought: str) -> bytes:
    """Fold what may hide the `sought` letters. Most files have few such, so they go in bulk."""
    data = text.encode()
    rare = masking.beyond_ascii(data)
    changed = {ord(char): plain for char in set(rare) if (plain := folding.plain(char)) != char}
    if len(changed) > _MOST_REPLACED or folding.plain(rare) != rare.translate(changed):
        return folding.fold(text).encode()
    for code, plain in changed.items():
        if not plain or set(plain.lower()) & set(sought):
            data = data.replace(chr(code).encode(), plain.encode())
    return data.lower()


def _root(word: str) -> str:
    return word[: max(len(word.rstrip(_ENDINGS)), len(word) - 2, 3)]


def _forms(word: str) -> str:
    """Return the pattern of a word with another ending, or inside an address or a compound."""
    if folding.is_unspaced(word[0]):
        return re.escape(word)
    ending = _LONGEST_ENDING if word[2:] and not word.isdigit() else 0
    inflected = rf"(?<![^\W_]){re.escape(_root(word))}[^\W\d_]{{0,{ending}}}(?![^\W\d_])"
    if word.isdigit():
        inflected = rf"(?<!\d){word}(?!\d)"
    return f"{re.escape(word)}|{inflected}" if len(word) >= _DISTINCT else inflected
