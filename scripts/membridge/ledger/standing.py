"""Which statement replaced which, as the `replaces:` marks in the daily log tell it.

A mark holds whatever the clocks said. Only noting the statement again makes it stand again.
"""

from __future__ import annotations

from ..core.entry import Entry
from ..core.source import Source
from ..core.text import digest
from ..core.typed import NamedTuple
from ..core.workspace import Workspace
from ..formats import blocks, markdown
from ..layers import daily, decisions
from .copies import any_day, gather, names

_MARK = b"replaces:"
_DIGITS = 12


class Statement(NamedTuple):
    entry: Entry  # the original, which is the one to show
    copies: list[Entry]
    chain: list[Entry] | None  # what replaced it, oldest first; None while it stands


class Ledger:
    """Knows which logs hold which marks, and parses a log only when an entry needs it."""

    def __init__(self, ws: Workspace) -> None:
        self._ws = ws
        self._logs: dict[str, dict[str, Source]] = {}
        self._marked: dict[str, dict[str, list[Entry]]] = {}
        self._parsed: dict[str, list[Entry]] = {}
        self._echoes: dict[str, dict[str, dict[int, str]]] = {}
        self._ends: dict[str, Entry] = {}

    @classmethod
    def load(cls, ws: Workspace) -> Ledger:
        """Read every correction in the logs."""
        return cls(ws).read(daily.sources(ws))

    def note(self, source: Source, data: bytes) -> None:
        """Look for marks in a file that the caller has read anyway."""
        if source.layer.log and ord("<") in data:  # looking for one byte is far faster
            for rest in data.split(_MARK)[1:]:
                name = rest[:_DIGITS].decode("latin-1")
                self._logs.setdefault(name, {})[source.file] = source

    def read(self, sources: list[Source]) -> Ledger:
        for source in sources:
            self._marked.pop(source.file, None)
            self._parsed.pop(source.file, None)
            self.note(source, self._ws.read_utf8(source.file))
        self._echoes.clear()
        self._ends.clear()
        return self

    def statements(self, entries: list[Entry]) -> list[Statement]:
        """Return each statement once, in the order of its first entry."""
        return [Statement(group[0], group[1:], self.chain(group)) for group in gather(entries)]

    def chain(self, copies: list[Entry]) -> list[Entry] | None:
        """Return what replaced a statement, oldest first, or None if it still stands.

        The list is empty if it was withdrawn with nothing in its place.
        """
        found: dict[str, Entry] = {}
        successor = self._successor(copies)
        while successor and successor.place not in found:  # a circle can be made by hand
            found[successor.place] = successor
            successor = self._successor([successor])
        steps = list(found.values())
        if any(entry.replaced for entry in copies) or (
            steps and steps[-1].identity != copies[0].identity  # not changed, then changed back
        ):
            return [self._record(entry) for entry in steps]
        return None

    def stands(self, entry: Entry) -> bool:
        """As `chain`, but asking about every link of a long one costs no more than the first."""
        passed: dict[str, Entry] = {}
        end = self._successor([entry])
        while end and end.place not in self._ends and end.place not in passed:
            passed[end.place] = end
            end = self._successor([end]) or end
        if end:
            end = self._ends.get(end.place, end)
            self._ends.update(dict.fromkeys(passed, end))
        return not entry.replaced and (not end or end.identity == entry.identity)

    def standing(self, entries: list[Entry]) -> list[Entry]:
        """Return each statement that still stands, once."""
        found = (entry for entry in entries if self.stands(entry) and not entry.is_forgotten)
        return list({entry.identity: entry for entry in found}.values())

    def marking(self, copies: list[Entry]) -> list[Entry]:
        """Return the corrections that name a statement and came after it, newest first."""
        if not self._logs:
            return []
        notes = [entry for entry in copies if not entry.layer.conversation]
        corrections = [
            correction
            for name, entry in {name: entry for entry in copies for name in names(entry)}.items()
            for source in self._logs.get(name, {}).values()
            for correction in self._by_name(source).get(name, [])
            if _is_meant(name, entry, correction)
        ]
        corrections.sort(key=lambda entry: (entry.date, entry.line, entry.path), reverse=True)
        return [c for c in corrections if not any(self._restates(e, c) for e in notes)]

    def _successor(self, copies: list[Entry]) -> Entry | None:
        linked = [entry.successor for entry in copies if entry.successor]
        return next(iter(linked or self.marking(copies)), None)

    def _restates(self, entry: Entry, correction: Entry) -> bool:
        """Tell whether an entry was written after a correction of its statement."""
        if entry.date < correction.date:
            return False
        if entry.date > correction.date:
            # Unless the clock went back: then the mark names the day, once for each copy in it.
            named = sum(name in entry.digests for name in correction.marked("replaces"))
            return not named or (entry.layer.log and len(self._above(entry, entry.line)) >= named)
        if entry.path == correction.path:
            # A note that was moved to the end of its day's log keeps its earlier time, or none.
            return entry.line >= correction.line and (
                entry.time >= correction.time
                or bool(entry.time and self._above(entry, correction.line))
            )
        if entry.layer.echoed:
            gist, echoes = entry.gist, self._echoes_in(correction).get(entry.time, {})
            return any(gist in said for line, said in echoes.items() if line > correction.line)
        return entry.time > correction.time and entry.digest not in correction.marked("replaces")

    def _echoes_in(self, entry: Entry) -> dict[str, dict[int, str]]:
        """Return the gist of each echo in an entry's log, by its time and line."""
        if entry.path not in self._echoes:
            found = self._echoes[entry.path] = {}
            for echo in (each for each in self._log(entry) if blocks.ECHO in each.marks):
                found.setdefault(echo.time, {})[echo.line] = echo.gist
        return self._echoes[entry.path]

    def _above(self, entry: Entry, line: int) -> list[Entry]:
        """Return the copies of an entry that its log has above a line."""
        identity = entry.identity
        return [e for e in self._log(entry) if e.line < line and e.identity == identity]

    def _by_name(self, source: Source) -> dict[str, list[Entry]]:
        if source.file not in self._marked:
            found = self._marked[source.file] = {}
            for entry in self._entries(source):
                for name in entry.marked("replaces"):
                    found.setdefault(name, []).append(entry)
        return self._marked[source.file]

    def _record(self, entry: Entry) -> Entry:
        """A decision's mark is on its echo in the log, but the record is what to show."""
        if blocks.ECHO not in entry.marks:
            return entry
        if (key := f"{decisions.FOLDER}/{entry.date}") not in self._marked:
            same_day = (s for s in decisions.sources(self._ws) if s.date == entry.date)
            found = self._marked[key] = {}
            for record in (record for source in same_day for record in self._entries(source)):
                found.setdefault(record.identity, []).append(record)
        return self._marked[key].get(entry.identity, [entry])[0]

    def _log(self, entry: Entry) -> list[Entry]:
        file = self._ws.path(entry.path)
        return self._entries(Source(self._ws, file, entry.layer, date=entry.date))

    def _entries(self, source: Source) -> list[Entry]:
        if source.file not in self._parsed:
            self._parsed[source.file] = markdown.read(self._ws, source)
        return self._parsed[source.file]


def _is_meant(name: str, entry: Entry, correction: Entry) -> bool:
    """Words alone stand for any subject only in older marks, which named no `any_day`."""
    is_exact = name in (entry.digest, any_day(entry))
    return is_exact or digest(f"*\n{entry.gist}") not in correction.marked("replaces")
