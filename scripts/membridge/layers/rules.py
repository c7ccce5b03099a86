"""AGENTS.md and TOOLS.md: lessons and ways of working, and our own block in AGENTS.md."""

from __future__ import annotations

import os

from ..core import bundle, files
from ..core.entry import Entry
from ..core.source import Layer, Source
from ..core.workspace import Workspace
from ..formats import managed, markdown

LAYER = Layer("rules", in_view=True)
AGENTS = "AGENTS.md"
AWAITED = bundle.SKILL + "/.block-awaited"


def sources(ws: Workspace) -> list[Source]:
    paths = map(ws.path, (AGENTS, "TOOLS.md"))
    return [Source(ws, path, LAYER, _entries) for path in paths if os.path.lexists(path)]


def block_lines(text: str) -> range:
    """Return the line numbers of our block."""
    start, end = managed.span(text)
    return range(text.count("\n", 0, start) + 1, text.count("\n", 0, end) + 2) if end else range(0)


def put_block(ws: Workspace, later: bool = False) -> None:
    """With `later`, only leave word: the host writes its own AGENTS.md only where there is none."""
    if later:
        files.create(ws.path(AWAITED), "")
    else:
        managed.put(ws.path(AGENTS), bundle.template("AGENTS-block.md"))
        files.remove(ws.path(AWAITED))


def put_awaited_block(ws: Workspace) -> None:
    if os.path.exists(ws.path(AWAITED)) and os.path.exists(ws.path(AGENTS)):
        put_block(ws)


def remove_block(ws: Workspace) -> None:
    managed.remove(ws.path(AGENTS))
    files.remove(ws.path(AWAITED))


def _entries(source: Source, text: str) -> list[Entry]:
    ours = block_lines(text)
    lines = ["" if n in ours else line for n, line in enumerate(text.split("\n"), 1)]
    return markdown.parse_lines(source, lines, 1)
