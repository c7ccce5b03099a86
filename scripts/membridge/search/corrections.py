"""Which statement replaced which, as the `replaces:` marks in the daily log tell it."""

from __future__ import annotations

import re

from ..core import encoding, files
from ..core.entry import Entry
from ..core.errors import Fault
from ..core.source import Source
from ..core.workspace import Workspace
from ..formats import markdown
from ..layers import daily, decisions


class Corrections:
    """Knows which logs hold which marks, and parses a log only when an entry needs it."""

    def __init__(self, ws: Workspace) -> None:
        self._ws = ws
        self._logs: dict[str, list[Source]] = {}
        self._parsed: dict[str, list[Entry]] = {}

    def note(self, source: Source, data: bytes) -> None:
        """Look for marks in a file that the caller has read anyway."""
        if source.layer.log and ord("<") in data:  # looking for one byte is far faster
            for digest in set(re.findall(rb"replaces:([0-9a-f]{12})", data)):
                self._logs.setdefault(digest.decode(), []).append(source)

    def read(self, sources: list[Source]) -> Corrections:
        for source in sources:
            try:
                self.note(source, encoding.to_utf8(files.read_bytes(source.file)))
            except (Fault, OSError) as error:
                self._ws.skip(source.file, error)
        return self

    def chain(self, copies: list[Entry]) -> list[Entry] | None:
        """Return what replaced a statement, oldest first, or None if it still stands.

        The list is empty if it was withdrawn with nothing in its place.
        """
        identity = copies[0].identity
        found: list[Entry] = []
        withdrawn = any(entry.replaced for entry in copies)
        while successor := self._successor(copies):
            if any(successor.place == seen.place for seen in found):  # a circle, made by hand
                break
            found.append(successor)
            copies = [successor]
        if found and found[-1].identity == identity and not withdrawn:  # changed, then changed back
            return None
        return [self._record(entry) for entry in found] if found or withdrawn else None

    def stands(self, entry: Entry) -> bool:
        return self.chain([entry]) is None

    def _successor(self, copies: list[Entry]) -> Entry | None:
        if linked := next((entry.successor for entry in copies if entry.successor), None):
            return linked
        if not self._logs:
            return None
        digests = {name for entry in copies for name in entry.digests}
        # Noting a statement again, after its correction, makes it stand again.
        stated = max((e.order for e in copies if not e.layer.conversation), default=("", "", 0))
        later = [
            entry
            for digest in digests
            for source in self._logs.get(digest, [])
            for entry in self._entries(source)
            if digest in entry.marked("replaces") and entry.order > stated
        ]
        return max(later, key=lambda entry: entry.order, default=None)

    def _record(self, entry: Entry) -> Entry:
        """A decision's mark is on its echo in the log, but the record is what to show."""
        if markdown.ECHO in entry.marks:
            same_day = (s for s in decisions.sources(self._ws) if s.date == entry.date)
            records = (record for source in same_day for record in self._entries(source))
            return next((record for record in records if record.identity == entry.identity), entry)
        return entry

    def _entries(self, source: Source) -> list[Entry]:
        if source.file not in self._parsed:
            self._parsed[source.file] = markdown.read(self._ws, source)
        return self._parsed[source.file]


def since(ws: Workspace, day: str = "") -> Corrections:
    """Read the corrections that can apply to entries from a day on."""
    return Corrections(ws).read([source for source in daily.sources(ws) if source.date >= day])
