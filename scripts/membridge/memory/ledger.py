"""Which entries are one statement, and which statements stand.

Two entries are the same if they have one identity, or if we wrote one as a copy of the other. A
correction is a log entry with `replaces:` marks, which name the old statement. A mark holds
whatever the clocks said. Only noting the statement again makes it stand again.
"""

from __future__ import annotations

from functools import cache

from ..core import NamedTuple
from ..core.entry import PINNED, PRIVATE, Entry, Source
from ..core.text import digest
from ..core.workspace import Workspace
from ..formats import markdown
from ..formats.markdown import ECHO
from ..language import folding, words
from . import boards, catalog, daily, facts, prose, records

_LAYER_ORDER = {layer: n for n, layer in enumerate(catalog.LAYERS)}

_MARK = b"replaces:"
_DIGITS = 12
# How an echo starts, and what lists the files that may have its record.
_RECORDS = {
    "Decision: ": records.decision_sources,
    "Note: ": prose.topic_sources,
    "Fact: ": facts.sources,
    "Quarter ": records.quarter_sources,
}
ECHOES = tuple(_RECORDS)


def same(a: Entry, b: Entry) -> bool:
    return a.identity == b.identity or is_copy(a, b) or is_copy(b, a)


def is_copy(copy: Entry, original: Entry) -> bool:
    """Tell whether we wrote one entry from another: as its pin, its echo or its line in a list."""
    if original.layer.conversation:
        return False
    if prose.citation(copy):
        return copy.date in ("", original.date) and _is_pin(copy, original)
    if ECHO in copy.marks and original.layer.tasks:  # a step of a task, on any day
        return copy.identity == original.identity
    if copy.date != original.date:
        return False
    if ECHO in copy.marks:
        is_at_once = original.time in ("", copy.time)
        return original.layer.echoed and is_at_once and _is_echo(copy, original)
    if copy.layer is boards.WORKING:  # a recent decision
        return original.layer.echoed and copy.identity == original.identity
    is_checkpoint = copy.layer is original.layer and copy.layer.one_per_file  # and its history
    return is_checkpoint and copy.time == original.time and copy.identity == original.identity


def shared_words(a: Entry, b: Entry) -> float:
    """Return the part of the shorter entry's words that the other has too."""
    return words.overlap(folding.words(a.gist), folding.words(b.gist))


def gather(entries: list[Entry]) -> list[list[Entry]]:
    """Return the entries of each statement, with the one to show first."""
    groups: dict[str, list[Entry]] = {}
    by_day: dict[str, dict[Entry, str]] = {}
    under_subjects: dict[str, set[str]] = {}
    for entry in entries:
        name = entry.identity
        groups.setdefault(name, []).append(entry)
        by_day.setdefault(entry.date, {})[entry] = name
        if entry.subject and not (entry.layer.records or entry.layer.tasks or entry.project):
            under_subjects.setdefault(entry.gist, set()).add(name)

    # "Vegetarian" alone repeats "Vegetarian" under "Ana", unless it is under "Ben" as well.
    for bare, (name, *others) in under_subjects.items():
        if not others and name in groups:
            groups[name] += groups.pop(bare, [])

    # A pin or an echo may be worded differently from the entry that it was made from.
    for name, group in list(groups.items()):
        copy = max(group, key=_originality) if group[1:] else group[0]
        if ECHO in copy.marks or prose.citation(copy):
            for original, other in by_day[copy.date].items():
                if other != name and other in groups and is_copy(copy, original):
                    groups[other] += groups.pop(name)
                    break
    for group in (each for each in groups.values() if each[1:]):
        group.sort(key=_originality, reverse=True)
    return list(groups.values())


def any_day(entry: Entry) -> str:
    """Name a statement in a mark, on whatever day it was noted."""
    return digest(f"*\n{entry.identity}")


def names(entry: Entry) -> set[str]:
    """Return all by which a mark may name an entry."""
    return {any_day(entry), *entry.digests}


class Statement(NamedTuple):
    entry: Entry  # the original, which is the one to show
    copies: list[Entry]
    chain: list[Entry] | None  # what replaced it, oldest first; None while it stands


class Ledger:
    """Knows which logs hold which marks, and parses a log only when an entry needs it."""

    def __init__(self, ws: Workspace) -> None:
        self._ws = ws
        self._logs: dict[str, dict[str, Source]] = {}  # by the names that their marks hold
        self._parsed: dict[str, list[Entry]] = {}  # by file
        self._corrections: dict[str, dict[str, list[Entry]]] = {}  # by file, then by name
        self._start_afresh()

    @classmethod
    def load(cls, ws: Workspace) -> Ledger:
        """Read every correction in the logs."""
        return cls(ws).read(daily.sources(ws))

    def read(self, sources: list[Source]) -> Ledger:
        """Read some logs, or read them again."""
        for source in sources:
            self._parsed.pop(source.file, None)
            self._corrections.pop(source.file, None)
            self.note(source, self._ws.read_utf8(source.file))
        self._start_afresh()
        return self

    def note(self, source: Source, data: bytes) -> None:
        """Look for marks in a file that the caller has read anyway."""
        if source.layer.log and ord("<") in data:  # looking for one byte is far faster
            for rest in data.split(_MARK)[1:]:
                name = rest[:_DIGITS].decode("latin-1")
                self._logs.setdefault(name, {})[source.file] = source

    def marked_files(self) -> set[str]:
        return {file for logs in self._logs.values() for file in logs}

    def statements(self, entries: list[Entry]) -> list[Statement]:
        """Return each statement once, in the order of its first entry."""
        self.follow_deletions(entries)
        return [Statement(group[0], group[1:], self.chain(group)) for group in gather(entries)]

    def follow_deletions(self, entries: list[Entry]) -> None:
        """Take the occasions off the notes whose pin someone has deleted."""
        for note in entries:
            if note.occasions and prose.is_taken_out(self._ws, note) and self.stands(note):
                note.marks = tuple(mark for mark in note.marks if not mark.startswith("when:"))

    def standing(self, entries: list[Entry]) -> list[Entry]:
        """Return the original of each statement that still stands."""
        found = self.statements([entry for entry in entries if not entry.is_forgotten])
        return [each.entry for each in found if each.chain is None]

    def stands(self, entry: Entry) -> bool:
        return self.successors([entry]) is None

    def chain(self, copies: list[Entry]) -> list[Entry] | None:
        """Return a statement's successors as they are to be shown."""
        steps = self.successors(copies)
        return steps and [self._record(step) for step in steps]

    def successors(self, copies: list[Entry]) -> list[Entry] | None:
        """Return what replaced a statement, oldest first, or None if it still stands.

        The list is empty if it was withdrawn with no successor.
        """
        passed: dict[Entry, None] = {}
        step = self._successor(copies)
        while step and step not in passed:  # a circle can be made by hand
            passed[step] = None
            step = self._next(step)
        steps = list(passed)
        if any(entry.replaced or self._is_retired(entry) for entry in copies):
            return steps
        if not steps:
            return None
        last = steps[-1]
        is_changed_back = last.identity == copies[0].identity and last.place == copies[0].place
        return None if is_changed_back else steps

    def marking(self, copies: list[Entry]) -> list[Entry]:
        """Return the corrections that name a statement and came after it, newest first."""
        if not self._logs:
            return []
        found = []
        named = {name: entry for entry in copies for name in names(entry)}
        for name, entry in named.items():
            for log in self._logs.get(name, {}).values():
                corrections = self._corrections_in(log).get(name, [])
                found += [each for each in corrections if _is_meant(name, entry, each)]
        found.sort(key=lambda entry: (entry.date, entry.line, entry.path), reverse=True)
        notes = [entry for entry in copies if not entry.layer.conversation]
        return [each for each in found if not any(self._is_after(note, each) for note in notes)]

    def edited(self, copies: list[Entry]) -> Entry | None:
        """Of a record and its echo, return the one that someone edited, if these are the other."""
        for entry in copies:
            is_paired = ECHO in entry.marks or entry.layer.echoed or entry.layer.tasks
            edits = self._edits(entry.date, entry.place) if is_paired and entry.date else {}
            if edits and (newer := edits.get(entry.identity)):
                return newer
        return None

    def _start_afresh(self) -> None:
        """Drop all that was worked out from more than one file."""
        self._next = cache(lambda step: self._successor([step]))
        self._sources = cache(lambda label: _RECORDS[label](self._ws))
        self._edits = cache(self._find_edits)
        self._record = cache(self._find_record)
        self._echoes = cache(self._find_echoes)

    def _successor(self, copies: list[Entry]) -> Entry | None:
        found = [entry.successor for entry in copies if entry.successor] or self.marking(copies)
        return found[0] if found else self.edited(copies)

    def _find_edits(self, day: str, place: str) -> dict[str, Entry]:
        """Pair the echoes and records of a day that have lost each other. Map old words to new."""
        logs = {log.file: log for log in (daily.source(self._ws, day, p) for p in (place, PRIVATE))}
        logged = (entry for log in logs.values() for entry in self._entries(log))
        echoes = [entry for entry in logged if ECHO in entry.marks and entry.place == place]
        found = {}
        for label in _RECORDS:
            own = [echo for echo in echoes if echo.text.startswith(label)]
            stored = [r for r in self._records_of(label, day) if r.place == place] if own else []
            lost = [r for r in stored if r.time and not any(is_copy(echo, r) for echo in own)]
            for echo in own if lost else ():
                written = [record for record in stored if record.time == echo.time]
                kept = set(folding.words(" ".join(r.gist for r in written if is_copy(echo, r))))
                strays = [record for record in written if record in lost]
                # A note of several paragraphs is several records, of which one may be edited.
                if strays and not kept.issuperset(folding.words(echo.gist.split(" — ", 1)[-1])):
                    record = max(strays, key=lambda each: shared_words(each, echo))
                    old, new = (record, echo) if daily.is_edited(echo) else (echo, record)
                    if shared_words(old, new) or echo.text.startswith(f"Fact: {record.subject} — "):
                        found[old.identity] = new
        return found

    def _is_retired(self, echo: Entry) -> bool:
        """Tell whether an entry repeats a fact that someone has marked as superseded."""
        is_fact = ECHO in echo.marks and echo.text.startswith("Fact: ")
        stored = self._records_of("Fact: ", echo.date) if is_fact else []
        return {record.replaced for record in stored if is_copy(echo, record)} == {True}

    def _is_after(self, entry: Entry, correction: Entry) -> bool:
        """Tell whether an entry was written after a correction of its statement."""
        if entry.date != correction.date:
            return entry.date > correction.date and not self._is_named_ahead(entry, correction)
        if entry.path != correction.path:
            return self._is_later_in_another_file(entry, correction)
        # A note that was moved to the end of its day's log keeps its earlier time, or none.
        return entry.line >= correction.line and (
            entry.time >= correction.time
            or bool(entry.time and self._count_above(entry, correction.line))
        )

    def _is_named_ahead(self, entry: Entry, correction: Entry) -> bool:
        """After the clock went back, a mark names a later day, once for each copy in it."""
        named = sum(name in entry.digests for name in correction.marked("replaces"))
        return named > 0 and not (entry.layer.log and self._count_above(entry, entry.line) >= named)

    def _is_later_in_another_file(self, entry: Entry, correction: Entry) -> bool:
        if not entry.layer.log and (note := prose.cited_note(self._ws, entry)):
            return self._is_after(note, correction)  # a pin has no time but its note's
        if entry.layer.echoed:  # its echo has a line in the correction's log
            echoes = self._echoes(correction.path, correction.date).get(entry.time, {})
            return any(entry.gist in said for n, said in echoes.items() if n > correction.line)
        if entry.time <= correction.time or entry.digest not in correction.marked("replaces"):
            return entry.time > correction.time
        # The mark names this day's words. In another place's log, they may have been noted twice.
        logs = (entry, correction) if entry.layer.log else ()
        logged = (e for log in logs for e in self._log(log.path, log.date) if e is not correction)
        return any(e.time < entry.time and e.identity == entry.identity for e in logged)

    def _count_above(self, entry: Entry, line: int) -> int:
        """Count the repeats of an entry that its log has above a line."""
        identity, logged = entry.identity, self._log(entry.path, entry.date)
        return sum(each.line < line and each.identity == identity for each in logged)

    def _find_echoes(self, path: str, day: str) -> dict[str, dict[int, str]]:
        """Return the gists of a log's echoes, by time and line."""
        found: dict[str, dict[int, str]] = {}
        for echo in (entry for entry in self._log(path, day) if ECHO in entry.marks):
            found.setdefault(echo.time, {})[echo.line] = echo.gist
        return found

    def _corrections_in(self, log: Source) -> dict[str, list[Entry]]:
        if log.file not in self._corrections:
            found = self._corrections[log.file] = {}
            for entry in self._entries(log):
                for name in entry.marked("replaces"):
                    found.setdefault(name, []).append(entry)
        return self._corrections[log.file]

    def _find_record(self, entry: Entry) -> Entry:
        """A decision's mark is on its echo in the log, but the record is what to show."""
        stored = self._records_of("Decision: ", entry.date) if ECHO in entry.marks else []
        identity = entry.identity
        return next((record for record in stored if record.identity == identity), entry)

    def _records_of(self, label: str, day: str) -> list[Entry]:
        """Return what our commands stored in a layer on a day."""
        listed = self._sources(label)
        ours = (s for s in listed if s.layer is not prose.TOPIC or s.path.count("/") == 1)
        read = (self._entries(source) for source in ours if source.date in ("", day))
        return [entry for entries in read for entry in entries if entry.date == day]

    def _log(self, path: str, day: str) -> list[Entry]:
        return self._entries(Source(self._ws, self._ws.path(path), daily.LAYER, date=day))

    def _entries(self, source: Source) -> list[Entry]:
        if source.file not in self._parsed:
            self._parsed[source.file] = markdown.read(self._ws, source)
        return self._parsed[source.file]


def _originality(entry: Entry) -> tuple[bool, int, bool, bool, tuple[str, str, int]]:
    """Of the entries of a statement, the one for which this is greatest is shown."""
    usual = "conflict" not in entry.path, entry.path.endswith("/latest.json")
    return not entry.replaced, -_LAYER_ORDER[entry.layer], *usual, entry.order


def _is_pin(line: Entry, note: Entry) -> bool:
    if line.identity == note.identity:
        return True
    if line.project not in ("", note.project):
        return False
    cited = prose.citation(line)
    has_moved = PINNED in note.marks and cited.startswith(note.path)  # as after a merge
    return (cited == note.address or has_moved) and prose.has_words_of(line, note)


def _is_echo(echo: Entry, record: Entry) -> bool:
    """The echo of a topic note holds all its paragraphs, each of which is an entry."""
    if echo.identity == record.identity:
        return True
    if echo.text.endswith("...") and record.identity.startswith(echo.identity):  # MeshMorize's
        return True
    topic = record.subject.rpartition(" / ")[2].lower()
    said = record.gist.rstrip("`~ ")  # we close a fence that the writer left open
    return record.layer.prose and said in echo.gist and topic in echo.gist


def _is_meant(name: str, entry: Entry, correction: Entry) -> bool:
    """Tell whether a name in a correction's marks is for this entry.

    The oldest marks named words under any subject. They are known by having no `any_day` name.
    """
    if name in (entry.digest, any_day(entry)):
        return True
    return digest(f"*\n{entry.gist}") not in correction.marked("replaces")
