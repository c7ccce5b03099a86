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
OPEN = ("in_progress", "pending")
UNTICKED, TICKED = "[ ] ", ("[x]", "[X]", "[-]")


class Board:
    def __init__(self, source: Source, layout: Layout, text: str) -> None:
        self.source, self.layout, self.text = source, layout, text

    def entries(self) -> list[Entry]:
        """An item is the same one in whichever state it is, so a state is not its subject."""
        found = markdown.parse(self.source, self.text)
        lines = self.text.split("\n")
        for entry in found:
            if self._column(entry):
                entry.subject = self.source.name
            if blocks.is_item(lines[entry.line - 1]):
                entry.state = self.state(entry)
        return found

    def items(self, *states: str) -> list[Entry]:
        return [entry for entry in self.entries() if entry.state in states]

    def state(self, entry: Entry) -> str:
        """An open box is a task wherever it stands, unless its heading says otherwise."""
        if entry.text.startswith(TICKED):
            return "done"
        return self._column(entry) or ("in_progress" if entry.text.startswith(UNTICKED) else "")

    def add(self, state: str, text: str, marks: tuple[str, ...] = (), top: bool = False) -> None:
        def fits(heading: str) -> bool:
            return self._named(heading) == state

        self.text = sections.add(
            self.text, fits, self.layout[state].title, markdown.item(text, "", marks), top
        )

    def remove(self, entries: list[Entry]) -> None:
        self.text = sections.remove(self.text, entries)

    def _column(self, entry: Entry) -> str:
        """The nearest heading that names a state decides."""
        return next(filter(None, map(self._named, reversed(entry.headings))), "")

    def _named(self, heading: str) -> str:
        patterns = ((state, rf"(?i)\W*(?:{known})\b") for state, (_, known) in self.layout.items())
        title = one_line(heading)
        return next((state for state, pattern in patterns if re.match(pattern, title)), "")


class Checklist(Board):
    """A list that a person keeps in their own way. Only its boxes are tasks, nested ones too."""

    def entries(self) -> list[Entry]:
        unnested = re.sub(r"(?m)^[ \t]+(?=[-*+] \[[ xX-]\] )", "", self.text)
        found = markdown.parse(self.source, unnested)
        for entry in found:
            if entry.text.startswith((UNTICKED, *TICKED)):
                entry.state = self.state(entry)
        return found

    def tick(self, entry: Entry, box: str) -> None:
        lines = self.text.split("\n")
        lines[entry.line - 1] = lines[entry.line - 1].replace(entry.text[:3], box, 1)
        self.text = "\n".join(lines)
