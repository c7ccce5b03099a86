"""Find a phrase in every file of ours and remove it for good, and name what is left of it."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from functools import partial

from ..core import clock, files, walls
from ..core.entry import Entry
from ..core.errors import Fault, UnreadableFile
from ..core.source import COPY, Source
from ..core.typed import NamedTuple
from ..core.walls import Caller
from ..core.workspace import Workspace
from ..formats import erasure, json_erasure, markdown, visible
from ..formats.erasure import Erased, Test
from ..hosts import projects
from ..layers import catalog, longterm, rules
from ..ledger.copies import is_extract
from ..state import forgotten, injections, recalls, resemblances, vectors
from . import holdings
from .phrase import Phrase, is_cut

# The time before an entry, and the marks that are digests.
_NOT_WORDS = r"^- \*\*[\d: -]+\*\*|\b(?:replaces|turn|kind):\S+|\b(?:also|when|project):"


class Finding(NamedTuple):
    """What one file holds of a phrase."""

    source: Source
    version: tuple[int, ...]
    gone: list[Entry]  # what erasing takes out
    left: list[Entry]  # the lines with a near form, which stay
    has_extracts: bool


def find(
    ws: Workspace, phrase: Phrase, earlier: list[Finding], progress: Callable[[str], None]
) -> list[Finding]:
    """Look through our files, except those that have not changed since an `earlier` look."""
    known = {each.source.file: each for each in earlier}
    sources = holdings.ours(ws)
    found = []
    for number, source in enumerate(sources):
        progress(f"Reading file {number + 1:,} of {len(sources):,}")
        old = known.get(source.file)
        is_same = old and old.version == _version(source.file)
        found.append(old if old and is_same else _examine(ws, source, phrase))
    phrase.note_holders(entry.text for each in found for entry in each.gone)
    again = {each.source for each in found if each.has_extracts and phrase.holders}
    return [_examine(ws, each.source, phrase) if each.source in again else each for each in found]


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
    """Return those of some findings whose lines `get` would show here, and count the others."""
    ws.elsewhere = ws.elsewhere or 0
    if not walls.hide_anything(caller):
        return entries
    paths = {entry.path for entry in entries}
    lines = {
        s.path: visible.lines(ws, caller, s)
        for s in catalog.sources(ws, caller.folder)
        if s.path in paths
    }
    shown = [e for e in entries if any(lines.get(e.path, [])[e.line - 1 : e.line])]
    ws.elsewhere += len(entries) - len(shown)
    return shown


def named(ws: Workspace, phrase: Phrase) -> list[str]:
    """Return the files and folders, named by us, whose name holds the phrase. Deepest first."""
    found = set()
    for source in catalog.sources(ws):
        parts = source.path.split("/")
        if source.layer.named and parts[0] in holdings.FOLDERS:
            ends = range(3, len(parts)) if source.layer.records else [len(parts)]
            found |= {"/".join(parts[:n]) for n in ends if phrase.holds(_name(parts[n - 1])[1])}
    return sorted(found, key=lambda path: (-path.count("/"), path))


def apply(
    ws: Workspace, phrase: Phrase, found: list[Finding], progress: Callable[[str], None]
) -> None:
    """The record comes first, so that after a crash capture cannot undo what was done."""
    forgotten.add(ws, phrase.words)
    for name in projects.forget(ws, phrase.holds):  # its turns would come back under this one
        forgotten.add(ws, forgotten.words(name))
    names = named(ws, phrase)
    touched = [each for each in found if each.gone]
    gone = [entry for each in touched for entry in each.gone]
    drop_traces(ws, gone)
    # A recap or a dream repeats a project's notes without naming the project.
    unnamed = [e for e in gone if not e.layer.conversation and phrase.holds(e.project)]
    for source in (each.source for each in found if unnamed):
        if source.layer.recaps or source.path.startswith(longterm.DREAMS[:-3]):
            edit(ws, source, lambda s, text: erase(s, text, partial(is_extract, unnamed)).text)
    for number, source in enumerate((each.source for each in touched), 1):
        progress(f"Cleaning file {number:,} of {len(touched):,}")
        edit(ws, source, lambda s, text: erase(s, text, phrase.holds, phrase.suspects(text)).text)
    for path in filter(os.path.lexists, map(ws.path, names)):
        day, _, suffix = _name(os.path.basename(path))
        stem = f"{os.path.dirname(path)}/{day}{'-' * bool(day)}forgotten"
        files.move(path, files.unused(stem, suffix))


def erase(source: Source, text: str, holds: Test, suspects: list[int] | None = None) -> Erased:
    """Return a file's text without what holds a phrase, and what was taken out."""
    whole = _statement(source, text) if source.layer.one_per_file else []
    if whole and all(holds(entry.text) or holds(entry.project) for entry in whole):
        return Erased(None, whole)
    if source.project and holds(source.project):
        return Erased(None, _statement(source, text) or markdown.parse(source, text))
    if source.path.lower().endswith(".json"):
        return json_erasure.erase(source, text, holds)
    ours = _block_lines(source, text)
    numbers = range(1, text.count("\n") + 2) if suspects is None else suspects
    return erasure.erase(source, text, holds, [n for n in numbers if n not in ours])


def edit(ws: Workspace, source: Source, change: Callable[[Source, str], str | None]) -> None:
    """Change a file's text, or with None remove the file. Citations of its lines follow."""
    before = files.read_text(source.file)
    is_disposable = source.file.endswith(files.TEMPORARY) or source.file.startswith(ws.cache(""))
    after = None if is_disposable else change(source, before)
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


def _examine(ws: Workspace, source: Source, phrase: Phrase) -> Finding:
    version, text = _version(source.file), ws.read(source.file)
    # In our own logs nothing is cut short. MeshMorize, which quoted its entries, did cut them.
    has_extracts = (not source.layer.appended or (">" in text and "\n>" in text)) and is_cut(text)
    suspects = phrase.suspects(text)
    if not suspects and not any(map(phrase.holds, (source.name, source.project))):
        return Finding(source, version, [], [], has_extracts)
    after, gone = erase(source, text, phrase.holds, suspects)
    if after is None or source.file.startswith(ws.cache("")):
        suspects = []
    elif gone and source.path.endswith(".json"):  # one line may hold many records
        text, suspects = after, phrase.suspects(after)
        gone = _as_parsed(ws, source, gone)
    else:
        doomed = {n for entry in gone for n in range(entry.line, entry.end_line + 1)}
        ours = _block_lines(source, text)
        suspects = [n for n in suspects if n not in doomed and n not in ours]
    return Finding(source, version, gone, _near(source, text, phrase, suspects), has_extracts)


def _block_lines(source: Source, text: str) -> range:
    """Our own instructions to the host are nobody's words."""
    return rules.block_lines(text) if source.layer.in_view else range(0)


def _statement(source: Source, text: str) -> list[Entry]:
    try:
        return source.parse(source, text) if source.parse else []
    except UnreadableFile:  # it is cleaned like any other text
        return []


def _as_parsed(ws: Workspace, source: Source, gone: list[Entry]) -> list[Entry]:
    """Give records as their layer reads them, with their dates and subjects."""
    parsed: dict[int, list[Entry]] = {}
    for entry in markdown.read(ws, source) if source.parse else []:
        parsed.setdefault(entry.line, []).append(entry)
    return [next((e for e in parsed.get(old.line, []) if old.text in e.text), old) for old in gone]


def _near(source: Source, text: str, phrase: Phrase, suspects: list[int]) -> list[Entry]:
    lines = text.split("\n", suspects[-1]) if suspects else []
    near = (n for n in suspects if phrase.is_near(re.sub(_NOT_WORDS, "", lines[n - 1])))
    return [Entry(source, n, n, lines[n - 1].strip(), source.date) for n in near]


def _version(file: str) -> tuple[int, ...]:
    try:
        info = os.stat(file)
    except OSError:  # reading it will say why
        return ()
    return info.st_ino, info.st_size, info.st_ctime_ns


def _name(file: str) -> tuple[str, str, str]:
    """Split a name into its date, its words and its suffix."""
    stem, suffix = (file[:-3], file[-3:]) if file.lower().endswith(".md") else (file, "")
    day = clock.leading_day(stem)
    return day, stem[len(day) :], suffix
