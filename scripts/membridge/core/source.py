"""A file that belongs to a layer."""

from __future__ import annotations

from collections.abc import Callable

from . import files
from .entry import Entry
from .errors import Fault
from .workspace import Workspace


class Source:
    """`parse` turns the file's text into entries, and `name` counts towards their matches.

    With no `parse` the file is plain Markdown, so a search may scan its bytes and parse only
    the lines around a match.
    """

    __slots__ = ("date", "file", "layer", "name", "parse", "path")

    def __init__(
        self,
        ws: Workspace,
        file: str,
        layer: str,
        parse: Callable[[Source, str], list[Entry]] | None = None,
        date: str = "",
        name: str = "",
    ) -> None:
        self.file, self.path, self.layer = file, ws.relative(file), layer
        self.parse, self.date, self.name = parse, date, name


def names(ws: Workspace, folder: str, suffix: str) -> list[str]:
    """List a layer's folder, newest name first. One that cannot be read is skipped and named."""
    try:
        return [
            name for name in files.names(ws.path(folder))[::-1] if name.lower().endswith(suffix)
        ]
    except (Fault, OSError) as error:
        ws.skip(ws.path(folder), error)
        return []
