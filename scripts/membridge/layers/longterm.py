"""MEMORY.md, CORE.md and USER.md: durable facts, some of which the host loads on every turn."""

from __future__ import annotations

import os

from ..core import bundle, files, limits
from ..core.entry import SOURCE, Entry
from ..core.source import Layer, Source
from ..core.text import one_line
from ..core.workspace import Workspace
from ..formats import markdown, sections

LAYER = Layer("longterm", prose=True, in_view=True)
MEMORY = "MEMORY.md"
DREAMS = "DREAMS.md"
_SECTION = "Promoted from daily notes"


def sources(ws: Workspace) -> list[Source]:
    paths = map(ws.path, (MEMORY, "CORE.md", "USER.md"))
    return [Source(ws, path, LAYER) for path in paths if os.path.lexists(path)]


def host_length(text: str) -> int:
    """The host counts UTF-16 units, so an emoji is two."""
    return len(text.encode("utf-16-le", "replace")) // 2


def promote(ws: Workspace, entry: Entry) -> bool:
    """Add a note to MEMORY.md with its source. Return False if the host would not load it."""
    item = markdown.item(f"{one_line(entry.text)}{SOURCE}{entry.place})")

    def change(text: str) -> str:
        start = text or bundle.template(MEMORY)
        new = sections.add(start, lambda heading: heading == _SECTION, _SECTION, item)
        return new if host_length(new) <= limits.HOST_FILE_CHARS else text

    with ws.writing():
        return files.rewrite(ws.path(MEMORY), change)


def report_dream(ws: Workspace, lines: list[str]) -> None:
    report = f"\n## {ws.today} {ws.time} (mem-bridge)\n" + "".join(map(markdown.item, lines))
    with ws.writing():
        files.append(
            ws.path(DREAMS),
            lambda old: ("" if old.endswith("\n") else "\n" if old else "# Dreams\n") + report,
        )
