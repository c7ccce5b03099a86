"""A Markdown file whose sections are the states that its items move through."""

from __future__ import annotations

import re

from ..core.entry import Entry
from ..core.source import Source
from ..core.text import one_line
from ..core.typed import NamedTuple
from . import blocks, markdown, sections


class Column(NamedTuple):
    title: str  # the heading to create
    known: str  # the pattern by which an existing heading is known


Layout = dict[str, Column]


class Board:
    def __init__(self, source: Source, layout: Layout, text: str) -> None:
        self.source, self.layout, self.text = source, layout, text

    def entries(self) -> list[Entry]:
        """An item is the same one in whichever state it is, so a state is not its subject."""
        found = markdown.parse(self.source, self.text)
        for entry in filter(self.state, found):
            entry.subject = self.source.name
            entry.state = "done" if entry.text.lower().startswith("[x]") else self.state(entry)
        return found

    def items(self, *states: str) -> list[Entry]:
        """List the items in some states, without those that are ticked off."""
        lines = self.text.split("\n")
        return [
            entry
            for entry in self.entries()
            if self.state(entry) in states and blocks.is_item(lines[entry.line - 1])
            if not entry.text.lower().startswith("[x]")
        ]

    def state(self, entry: Entry) -> str:
        """The nearest heading that names a state decides."""
        return next(filter(None, map(self._named, reversed(entry.headings))), "")

    def add(self, state: str, text: str, marks: tuple[str, ...] = (), top: bool = False) -> None:
        def fits(heading: str) -> bool:
            return self._named(heading) == state

        self.text = sections.add(
            self.text, fits, self.layout[state].title, markdown.item(text, "", marks), top
        )

    def remove(self, entries: list[Entry]) -> None:
        self.text = sections.remove(self.text, entries)

    def _named(self, heading: str) -> str:
        patterns = ((state, rf"(?i)\W*(?:{known})\b") for state, (_, known) in self.layout.items())
        title = one_line(heading)
        return next((state for state, pattern in patterns if re.match(pattern, title)), "")
