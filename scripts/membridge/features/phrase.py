"""A phrase to forget: the texts that hold it, and the files in which it may be."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable

from ..core import files, masking, workspace
from ..core.entry import COPY, Entry, Source
from ..core.errors import UnreadableFile, UsageError
from ..core.text import one_line
from ..core.workspace import Workspace
from ..formats import edit_markdown, markdown
from ..language import folding
from ..memory import catalog, forgotten, journals, prose, records, turns
from ..search import vectors

# The letters in which the forms of a name differ: Kowalska, Анны.
_ENDINGS = "aeiouyаеиийоуыьэюяіαεηιοςσ"
_LONGEST_ENDING = 3
# A word this long is seldom inside another by chance.
_DISTINCT = 5
_EXTRACT_CHARS = 40
_LEAD_IN_CHARS = 200
_FEW = 20

FOLDERS = ("memory", turns.FOLDER, "life")
KEPT = "joined"  # in the cache: the versions that a join replaced
_TEXT = (".md", ".txt", ".json", ".jsonl", ".log", ".csv", ".yaml", ".yml", ".bak", "~")
_NOBODYS = (".git", "node_modules", "__pycache__", ".venv")


class Phrase:
    def __init__(self, text: str) -> None:
        self.words = forgotten.words(text)
        runs = folding.runs(folding.fold(text))
        if not runs:
            raise UsageError("give a phrase with at least one letter or digit")
        self._joined = f" {' '.join(self.words)} "
        self._forms = [re.compile(_forms(run)) for run in runs]
        longest = max(runs, key=len)
        # Every form of the phrase has this in one line, even where it runs on to the next.
        self.root = longest[0] if folding.is_unspaced(longest[0]) else _root(longest)
        self._is_signed = self.words != folding.words(text)
        self.holders: dict[str, set[str]] = {}  # by how they start

    def note_holders(self, texts: Iterable[str]) -> None:
        """Learn the texts that hold the phrase, of which a copy may be cut short."""
        for text in map(one_line, texts):
            self.holders.setdefault(text[:_EXTRACT_CHARS], set()).add(text)

    def holds(self, text: str) -> bool:
        """Tell whether a text has the phrase as whole words, in any case, accent or punctuation."""
        if self.root in folding.fold(text) and self._is_in(text):
            return True
        return bool(self.holders) and is_cut(text) and self._is_extract(text)

    def is_near(self, text: str) -> bool:
        """Tell whether a text has a form of each of its words, in any order."""
        if self._is_signed:
            return self._is_in(text)
        folded = folding.fold(text)
        return all(form.search(folded) for form in self._forms)

    def suspects(self, text: str) -> list[int]:
        """Return the numbers of the lines that are worth a closer look."""
        folded = _folded(text)
        cues = [self.root.encode(), *[rb"\.\.\."] * bool(self.holders), *[rb"\\u"] * ("\\" in text)]
        return masking.line_numbers(folded, masking.lines_having(folded, cues))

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


def is_cut(text: str) -> bool:
    return "…" in text or "..." in text


def _folded(text: str) -> bytes:
    """Fold a whole file. Most have few letters beyond ASCII, and those are replaced in bulk."""
    data = text.encode()
    rare = masking.beyond_ascii(data)
    changed = {ord(char): plain for char in set(rare) if (plain := folding.plain(char)) != char}
    if len(changed) > _FEW or folding.plain(rare) != rare.translate(changed):
        return folding.fold(text).encode()
    for code, plain in changed.items():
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


def our_files(ws: Workspace) -> list[Source]:
    """Return the files of every layer, and then the copies of them."""
    found = {source.file: source for source in catalog.sources(ws) if is_ours(source)}
    copies = workspace.with_twins(ws.root, prose.DREAMS)
    for top in FOLDERS:
        walked = files.walk(ws.path(top), _Skip(ws), ws.skip)
        copies += (
            path
            for path in walked
            if workspace.bare_name(path).lower().endswith(_TEXT) or _is_leftover(path)
        )
    for folder in {os.path.dirname(file) for file in found} | {ws.root}:
        copies += (f"{folder}/{name}" for name in os.listdir(folder) if _is_leftover(name))
    for path in copies:
        if path not in found:
            found[path] = Source(ws, path, COPY)
    return list(found.values())


def other_files(ws: Workspace, listed: list[Source]) -> list[str]:
    """Return the rest of the workspace's files. Links out of it lead to someone else's."""
    known, skip = {source.file for source in listed}, _Skip(ws)
    tops = set(map(ws.path, FOLDERS))

    def is_beyond(path: str) -> bool:
        return path in known or skip(path) or (path not in tops and os.path.islink(path))

    inside = [path for path in files.walk(ws.root, is_beyond, ws.skip) if os.path.isfile(path)]
    read = [source.file for source in catalog.sources(ws) if source.file not in known]
    return list(dict.fromkeys(inside + list(filter(None, read))))


def flat(path: str) -> str:
    """Return the name that a file and the earlier versions that we keep of it have in common."""
    path = path.rpartition(f"/{KEPT}/")[2].partition(files.ORIGINAL)[0]
    return re.sub(r"(_\d+)?\.bak$", "", path).strip("/").replace("/", "-")[-100:]


def held_entries(source: Source, text: str) -> list[Entry]:
    """Return all that a text of a file states, searched or not."""
    if source.layer is COPY and ".json" in source.path:
        return []
    parse = records.all_entries if source.layer is records.MESH else source.parse or markdown.parse
    try:
        sides = edit_markdown.sides(text) if source.path.endswith(".json") else [text]
        return [entry for side in sides for entry in parse(source, side)]
    except UnreadableFile:  # memcheck names it
        return []


def file_version(file: str) -> list[int]:
    try:
        info = os.stat(file)
    except OSError:  # reading it will say why
        return []
    return [info.st_ino, info.st_size, info.st_ctime_ns]


class _Skip:
    """Tells the paths that hold digests, settings or programs, and never a note's words."""

    def __init__(self, ws: Workspace) -> None:
        self._stems = (
            ws.cache(journals.CURSORS),
            ws.path("memory/bridge-"),
            ws.path(forgotten.FOLDER),
        )
        self._paths = {
            ws.cache(name) for name in (vectors.FOLDER, journals.HINTS, *journals.RECALLS)
        }
        self._paths |= {ws.path(workspace.SETTINGS), workspace.skill_root()}

    def __call__(self, path: str) -> bool:
        name = path.rpartition("/")[2]
        return (
            path in self._paths
            or name in _NOBODYS
            or (path.startswith(self._stems) and ".json" in name)
        )


def is_ours(source: Source) -> bool:
    """What `extra_paths` names is only read, and so is all that is outside the workspace."""
    if source.layer is prose.TOPIC and not source.path.endswith("IDEA.md"):
        return source.path.partition("/")[0] in FOLDERS
    return bool(source.file) and not os.path.isabs(source.path)


def _is_leftover(name: str) -> bool:
    return files.ORIGINAL in name or name.endswith(files.TEMPORARY)
