"""The texts that stand for entries when they are embedded."""

from __future__ import annotations

from ...core import redaction
from ...core.entry import Entry
from ...core.source import Source
from ...core.text import one_line, sentences, tidy
from ...core.workspace import Workspace
from ...formats import blocks, markdown

# Raise this when the texts change, so that files which did not change are looked at again.
VERSION = 3
_BYTES = 1000
_QUESTION_CHARS = 300

Piece = tuple[Entry, str]


def read(ws: Workspace, source: Source, lines: set[int] | None = None) -> list[Piece]:
    """Return a source's pieces, or those at some lines: masked, and well under 512 tokens each."""
    entries = [
        entry
        for entry in markdown.read(ws, source)
        if blocks.START not in entry.marks and not entry.is_forgotten
    ]
    return [
        (entry, piece)
        for before, entry in zip(entries[:1] + entries, entries)
        if lines is None or entry.line in lines
        for piece in _cut(f"{_question(before, entry)} {_headed(entry)}".strip())
    ]


def _question(before: Entry, entry: Entry) -> str:
    """Return what a turn replies to. "Yes, on Friday" means nothing without it."""
    asker, replier = before.speaker, entry.speaker
    if not asker or not replier or asker == replier or before.headings != entry.headings:
        return ""
    said = sentences(_safe(before.text).partition(": ")[2])
    return " ".join(each for each in said if each.endswith(("?", "？")))[-_QUESTION_CHARS:]


def _headed(entry: Entry) -> str:
    heading = entry.headings[-1] if entry.headings else ""
    is_named = heading.lower() in entry.text.lower()
    text = entry.shown if is_named else f"{heading}: {entry.shown}"
    return _safe(f"{text} ({entry.also})" if entry.also else text)


def _safe(text: str) -> str:
    return one_line(redaction.mask(tidy(text)))


def _cut(text: str) -> list[str]:
    size = max(_BYTES * len(text) // max(len(text.encode()), 1), 1)
    found, start = [], 0
    while start < len(text):
        end = start + size
        if end < len(text):
            end = text.rfind(" ", start + size // 2, end) + 1 or end
        found.append(text[start:end].strip())
        start = end
    return [piece for piece in found if piece]
