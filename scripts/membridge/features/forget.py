"""Find a phrase in every file of ours, searched or not, and remove it for good."""

from __future__ import annotations

import os

from ..core import clock, files, jsonfile
from ..core.entry import Entry
from ..core.errors import UnreadableFile, UsageError
from ..core.hints import Json
from ..core.source import COPY, Source
from ..core.text import one_line
from ..core.workspace import Workspace
from ..formats import json_layout, markdown
from ..language import folding
from ..layers import catalog, longterm, transcripts
from ..state import cursors, forgotten, recalls, vectors
from . import erasure, hook

_TEXT = (
    ".md",
    ".txt",
    ".json",
    ".jsonl",
    ".log",
    ".csv",
    ".yaml",
    ".yml",
    ".bak",
    "~",
    files.TEMPORARY,
)

Found = list[tuple[Source, list[Entry]]]


class Phrase:
    """Tells whether a text holds the phrase as whole words, in any case, accent or punctuation."""

    def __init__(self, text: str) -> None:
        self.words = folding.words(text)
        if not self.words:
            raise UsageError("give a phrase with at least one letter or digit")
        self._joined = f" {' '.join(self.words)} "
        self._longest = max(self.words, key=len)
        self.whole: list[str] = []

    def __call__(self, text: str) -> bool:
        if (
            self._longest in folding.fold(text)
            and self._joined in f" {' '.join(folding.words(text))} "
        ):
            return True
        return text.endswith(("…", "...")) and self._is_extract(text)

    def may_be_in(self, text: str) -> bool:
        cut = bool(self.whole) and ("…" in text or "..." in text)
        return cut or "\\u" in text or self._longest in folding.fold(text)

    def _is_extract(self, text: str) -> bool:
        """A copy that was cut short may hold only the start of the phrase."""
        end = one_line(text).rstrip(".…")[-40:]
        return len(end) == 40 and any(end in whole for whole in self.whole)


def find(ws: Workspace, phrase: Phrase) -> Found:
    """Return each file that holds the phrase, with the entries that would go."""
    sources = _files(ws)
    phrase.whole = [one_line(e.text) for source in sources for e in _traces(ws, source, phrase)]
    found = ((source, _traces(ws, source, phrase)) for source in sources)
    return [(source, traces) for source, traces in found if traces]


def named(ws: Workspace, phrase: Phrase) -> list[str]:
    """Return the files and folders, named by us, whose name holds the phrase. Deepest first."""
    found = set()
    for source in catalog.sources(ws):
        parts = source.path.split("/")
        if source.layer.named and parts[0] in ("memory", "life"):
            ends = range(3, len(parts)) if source.layer.records else [len(parts)]
            found |= {"/".join(parts[:end]) for end in ends if phrase(_name(parts[end - 1])[1])}
    return sorted(found, key=lambda path: (-path.count("/"), path))


def apply(ws: Workspace, phrase: Phrase, found: Found) -> None:
    """The record comes first, so that after a crash capture cannot undo what was done."""
    forgotten.add(ws, phrase.words)
    vectors.drop(ws, [source.path for source, _ in found])
    originals = [
        e for s, _ in found if s.layer.searched for e in markdown.read(ws, s) if phrase(e.text)
    ]
    recalls.drop(ws, {name for entry in originals for name in entry.digests})
    for source, _ in found:
        _erase(ws, source, phrase)
    for path in map(ws.path, named(ws, phrase)):
        day, _, suffix = _name(os.path.basename(path))
        files.move(
            path, files.unused(f"{os.path.dirname(path)}/{day}{'-' * bool(day)}forgotten", suffix)
        )
    hook.drop_briefings(ws)


def _files(ws: Workspace) -> list[Source]:
    found = {source.file: source for source in catalog.sources(ws) if source.file}
    # These hold digests and settings, never a note's words.
    wordless = {ws.cache(name) for name in (vectors.FOLDER, *recalls.FILES)}
    wordless |= {ws.path(forgotten.PATH), ws.path("memory/bridge.json")}

    def skip(path: str) -> bool:
        return (
            path in wordless or path.startswith(ws.cache(cursors.PREFIX)) or path.endswith("/.git")
        )

    copies = [ws.path(longterm.DREAMS)]
    for top in ("memory", transcripts.FOLDER, "life"):
        copies += (
            p
            for p in files.walk(ws.path(top), skip, ws.skip)
            if p.lower().endswith(_TEXT) or files.ORIGINAL in p
        )
    for folder in {os.path.dirname(file) for file in found} | {ws.root}:
        leftovers = (
            n for n in os.listdir(folder) if files.ORIGINAL in n or n.endswith(files.TEMPORARY)
        )
        copies += (f"{folder}/{name}" for name in leftovers)
    for path in copies:
        found.setdefault(path, Source(ws, path, COPY))
    return list(found.values())


def _traces(ws: Workspace, source: Source, phrase: Phrase) -> list[Entry]:
    text = ws.read(source.file)
    if not phrase.may_be_in(text):
        return []
    if (value := _json(source, text)) is None:
        return erasure.traces(source, text, phrase)
    located = [e for e in markdown.read(ws, source) if phrase(e.text)] if source.parse else []
    removed = erasure.erase_json(value, phrase)
    if len(located) == len(removed):
        return located
    return [Entry(source, 1, 1, said) for said in removed]


def _erase(ws: Workspace, source: Source, phrase: Phrase) -> None:
    text = files.read_text(source.file)
    value = _json(source, text)
    entries = markdown.read(ws, source) if source.layer.one_per_file else []
    is_record = bool(entries) and all(phrase(entry.text) for entry in entries)
    if is_record or source.file.endswith(files.TEMPORARY) or source.file.startswith(ws.cache("")):
        files.remove(os.path.realpath(source.file))
        files.remove(source.file)
    elif value is None:
        files.rewrite(source.file, lambda current: erasure.erase(source, current, phrase))
    else:
        json_layout.update(source.file, None, lambda current: erasure.erase_json(current, phrase))


def _json(source: Source, text: str) -> Json:
    """Return a JSON file's value. Damaged JSON gives None, and is cleaned line by line."""
    try:
        return jsonfile.parse(text, source.path) if source.path.endswith(".json") else None
    except UnreadableFile:
        return None


def _name(file: str) -> tuple[str, str, str]:
    """Split a name into its date, its words and its suffix."""
    stem, suffix = (file[:-3], file[-3:]) if file.lower().endswith(".md") else (file, "")
    day = clock.leading_day(stem)
    return day, stem[len(day) :], suffix
