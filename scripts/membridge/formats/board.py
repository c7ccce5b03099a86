"""A Markdown file whose sections are the states that its items move through."""

from __future__ import annotations

import re

from ..core.entry import Entry
from ..core.source import Source
from ..core.text import one_line
from . import markdown, sections

# For each state: the heading to create, and the pattern by which an existing one is known.
Layout = dict[str, tuple[str, str]]


class Board:
    def __init__(self, source: Source, layout: Layout, text: str) -> None:
        self.source, self.layout, self.text = source, layout, text

    def items(self, *states: str) -> list[Entry]:
        """List the items in some states, without those that are ticked off."""
        lines = self.text.split("\n")
        return [
            entry
            for entry in markdown.parse(self.source, self.text)
            if self.state(entry) in states and markdown.is_item(lines[entry.line - 1])
            if not entry.text.lower().startswith("[x]")
        ]

    def state(self, entry: Entry) -> str:
        """The nearest heading that names a state decides."""
        return next(filter(None, map(self._named, reversed(entry.headings))), "")

    def add(self, state: str, text: str, top: bool = False) -> None:
        def fits(heading: str) -> bool:
            return self._named(heading) == state

        self.text = sections.add(self.text, fits, self.layout[state][0], markdown.item(text), top)

    def remove(self, entries: list[Entry]) -> None:
        self.text = sections.remove(self.text, entries)

    def _named(self, heading: str) -> str:
        patterns = ((state, rf"(?i)\W*(?:{known})\b") for state, (_, known) in self.layout.items())
        title = one_line(heading)
        return next((state for state, pattern in patterns if re.match(pattern, title)), "")
