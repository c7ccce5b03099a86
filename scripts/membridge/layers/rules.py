"""AGENTS.md and TOOLS.md: lessons and ways of working, and our own block in AGENTS.md."""

from __future__ import annotations

import os

from ..core import files
from ..core.entry import Entry
from ..core.errors import Fault
from ..core.source import Layer, Source
from ..core.text import newline
from ..core.workspace import Workspace
from ..formats import markdown

LAYER = Layer("rules", in_view=True)
AGENTS = "AGENTS.md"
BEGIN, END = "<!-- mem-bridge:begin -->", "<!-- mem-bridge:end -->"


def sources(ws: Workspace) -> list[Source]:
    paths = map(ws.path, (AGENTS, "TOOLS.md"))
    return [Source(ws, path, LAYER, _entries) for path in paths if os.path.lexists(path)]


def block_lines(text: str) -> range:
    """Return the line numbers of our block."""
    start, end = _span(text)
    return range(text.count("\n", 0, start) + 1, text.count("\n", 0, end) + 2) if end else range(0)


def put_block(ws: Workspace, body: str) -> None:
    def change(text: str) -> str:
        ending = newline(text)
        block = f"{BEGIN}\n{body}{END}".replace("\n", ending)
        start, end = _span(text)
        if end:
            return text[:start] + block + text[end:]
        if BEGIN in text:
            raise Fault(f"{AGENTS} has {BEGIN} without {END}; mend it and run setup again")
        return text + ending * bool(text) + block + ending

    files.rewrite(ws.path(AGENTS), change)


def remove_block(ws: Workspace) -> None:
    def change(text: str) -> str:
        start, end = _span(text)
        if not end:
            return text
        ending = newline(text)
        before, after = text[:start].removesuffix(ending), text[end:].removeprefix(ending)
        return before + ending * bool(before and after and not before.endswith("\n")) + after

    path = ws.path(AGENTS)
    if files.rewrite(path, change) and not files.read_text(path) and not os.path.islink(path):
        files.remove(path)


def _span(text: str) -> tuple[int, int]:
    end = text.find(END)
    start = text.rfind(BEGIN, 0, max(end, 0))
    return (start, end + len(END)) if start >= 0 else (0, 0)


def _entries(source: Source, text: str) -> list[Entry]:
    ours = block_lines(text)
    lines = ["" if n in ours else line for n, line in enumerate(text.split("\n"), 1)]
    return markdown.parse_lines(source, lines, 1)
