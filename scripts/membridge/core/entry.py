"""The one shape in which every layer offers its content."""

from __future__ import annotations

import re

from .hints import Json
from .text import digest

# What our writers and MeshMorize put around a statement when they copy it.
_LABEL = re.compile(
    r"(?:\[[ xX]\] )?(?:\d{4}-\d\d-\d\d: )?"
    r"(?:(?:Decision|Fact|Note|User|Agent|Task (?:added|waiting|done)|Quarter \d \w+): )?"
)
SOURCE = " (source: "
FORGOTTEN = "(forgotten)"


class Entry:
    """A list item, paragraph, table row, fenced block or JSON record.

    `date` and `time` are empty when unknown. `headings` count towards a match. `marks` are our
    hidden `name:value` comments. `subject` is what a fact is about. A layer that tracks
    corrections itself sets `replaced` and `successor`.
    """

    __slots__ = (
        "date",
        "end_line",
        "headings",
        "layer",
        "line",
        "marks",
        "path",
        "replaced",
        "subject",
        "successor",
        "text",
        "time",
    )

    def __init__(
        self,
        path: str,
        layer: str,
        line: int,
        end_line: int,
        text: str,
        date: str = "",
        time: str = "",
        headings: tuple[str, ...] = (),
        marks: tuple[str, ...] = (),
    ) -> None:
        self.path, self.layer, self.line, self.end_line = path, layer, line, end_line
        self.text, self.date, self.time = text, date, time
        self.headings, self.marks = headings, marks
        self.subject = ""
        self.replaced = False
        self.successor: Entry | None = None

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}"

    @property
    def when(self) -> str:
        return f"{self.date} {self.time}".strip()

    @property
    def order(self) -> tuple[str, str, int]:
        """Sorts oldest first. Lines settle a tie only in files that are appended to."""
        return self.date, self.time, self.line if self.layer in ("daily", "transcript") else 0

    @property
    def is_forgotten(self) -> bool:
        """True of what `forget` leaves of a correction: its mark alone."""
        return self.text == FORGOTTEN

    @property
    def statement(self) -> str:
        """The text, made to stand alone."""
        named = self.subject.lower() in self.text.lower()
        return self.text if named else f"{self.subject} — {self.text}"

    @property
    def gist(self) -> str:
        """What is stated, without the labels and spacing in which its copies differ."""
        text = _LABEL.sub("", self.statement, count=1)
        if text.endswith(")"):
            text = text.rpartition(SOURCE)[0] or re.sub(r" \(\d{4}-\d\d-\d\d\)$", "", text)
        return " ".join(text.replace("\\", "").lower().split()).rstrip(".…")

    @property
    def digest(self) -> str:
        """Names the entry wherever its lines move. A record and its echo in the log share it."""
        return digest(f"{self.date}\n{self.gist}")

    def marked(self, name: str) -> list[str]:
        return [mark[len(name) + 1 :] for mark in self.marks if mark.startswith(name + ":")]

    def as_json(self) -> dict[str, Json]:
        return {
            "path": self.path,
            "line": self.line,
            "end_line": self.end_line,
            "layer": self.layer,
            "date": self.date or None,
            "time": self.time or None,
            "text": self.text,
        }
