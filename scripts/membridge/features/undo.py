"""Remove one entry with the copies that we made of it. What it replaced holds again."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial

from ..core.entry import FORGOTTEN, Entry
from ..core.source import Source
from ..core.text import one_line, printable
from ..core.typed import NamedTuple
from ..core.workspace import Workspace
from ..formats import blocks, erasure, json_erasure, markdown
from ..layers import catalog, daily, facts, longterm, mesh, working
from ..ledger import replacing
from ..ledger.copies import names
from ..ledger.standing import Ledger
from . import forget, holdings, notes

# What LATEST.md, a recap and DREAMS.md put around the words of an entry.
_EXTRACT = r"(?s)(?:> )?(?:- )?(?:\*\*(\S+ \S+)\*\* — |(\d\d:\d\d) |Promoted: )?(.*)"


class Plan(NamedTuple):
    sources: list[Source]
    copies: list[Entry]  # the entry, its record or echo, and its lines in MEMORY.md and CONTEXT.md
    extracts: list[Entry]
    left: list[Entry]  # the same statement, written at another time or by someone else
    replaced: list[Entry]
    revived: list[Entry]  # the original of each replaced statement that nothing else replaces
    successor: Entry | None  # what has since corrected it, and takes over what it replaced


def plan(ws: Workspace, place: str, progress: Callable[[str], None]) -> Plan:
    entry, known = replacing.entry_at(ws, place), Ledger.load(ws)
    holding = _holding(ws, entry)
    said = [e for source in holding if source.layer.searched for e in markdown.read(ws, source)]
    copies = {each.place: each for each in (entry, *replacing.original(ws, entry))}
    for _ in range(2):  # from an echo to its record, and from there to the record's other copies
        found = [e for e in said if any(_goes(e, copy, known) for copy in copies.values())]
        copies = {e.place: e for e in found} | copies
    going = list(copies.values())
    identities, places = {e.identity for e in going}, {e.place for e in said}
    left = [e for e in said if e.identity in identities and e.place not in copies]
    extracts = [
        trace
        for source in holding
        if (source.layer.recaps or not source.layer.searched) and not source.path.endswith(".json")
        for trace in forget.erase(source, ws.read(source.file), partial(_is_extract, going)).entries
        if trace.place not in places
    ]
    originals = [e for e in going if e.successor] or [e for e in going if e.layer.log] or going
    successor = next(iter(known.chain(originals) or []), None)
    replaced = _replaced(ws, going, known, progress)
    revived = [] if successor else _revived(replaced, set(copies), known)
    touched = {each.path for each in going + extracts}
    sources = [source for source in holding if source.path in touched]
    return Plan(sources, going, extracts, left, replaced, revived, successor)


def apply(ws: Workspace, plan: Plan) -> None:
    """The log goes last: until then, a second run finds what a first one left."""
    gone = plan.copies + plan.extracts
    forget.drop_traces(ws, gone)
    standing = {entry.identity for entry in plan.revived}
    back = [entry for entry in plan.replaced if entry.identity in standing]
    dreams = ws.read(longterm.DREAMS)
    kept = {entry.identity: entry for entry in back if longterm.was_promoted(dreams, entry)}
    longterm.replace(ws, plan.copies, list(kept.values()))
    facts.reinstate(ws, back, None)
    if plan.successor:
        _hand_over(ws, plan, plan.successor)
    for record in filter(_is_decision, plan.revived):
        notes.list_decision(ws, record)
    for record in filter(_is_decision, plan.copies):
        mesh.drop_file(ws, record.path.rpartition("/")[2])
    for source in sorted(plan.sources, key=lambda source: source.layer.log):
        forget.edit(ws, source, partial(_without, [e for e in gone if e.path == source.path]))


def _holding(ws: Workspace, entry: Entry) -> list[Source]:
    """Any copy has the entry's first words, though JSON may escape them."""
    words = sorted(re.findall(r"\w+", entry.gist.split(" — ", 1)[-1][:60]), key=len, reverse=True)

    def has_words(source: Source) -> bool:
        text = ws.read(source.file).lower()
        return all(word in text for word in words)

    return [s for s in holdings.ours(ws) if s.path.endswith((entry.path, ".json")) or has_words(s)]


def _is_decision(entry: Entry) -> bool:
    return entry.layer.one_per_file and entry.layer.echoed


def _goes(other: Entry, entry: Entry, known: Ledger) -> bool:
    """Tell whether one entry is only another's copy, or the original of which that is one."""
    if longterm.citation(other) or longterm.citation(entry):
        return longterm.is_copy(other, entry) and other.date in ("", entry.date)
    if other.layer.conversation or entry.layer.conversation:
        return False
    is_same_day = other.date == entry.date
    if other.layer.log and entry.layer.log:  # said again, to confirm a hint
        is_confirmed = bool(other.marked("replaces") or entry.marked("replaces"))
        is_same = is_same_day and is_confirmed and other.identity == entry.identity
        return is_same and known.marking([other]) == known.marking([entry])
    if other.layer is entry.layer:  # a history and its latest
        return other.layer.one_per_file and (other.when, other.text) == (entry.when, entry.text)
    if not (other.layer.log or entry.layer.log):
        return other.layer is working.LAYER and is_same_day and other.identity == entry.identity
    echo, record = (other, entry) if other.layer.log else (entry, other)
    if blocks.ECHO not in echo.marks:
        return False
    if not record.layer.echoed:  # a task's steps go with it, but it does not go with one step
        return echo is other and not record.layer.prose and echo.identity == record.identity
    is_part = record.layer.prose and record.gist in echo.gist
    return echo.when == record.when and (echo.identity == record.identity or is_part)


def _is_extract(entries: list[Entry], text: str) -> bool:
    parts = re.fullmatch(_EXTRACT, text)
    assert parts
    when, said = parts[1] or parts[2] or "", one_line(parts[3])
    start = said.rpartition("…")[0] or said.rpartition(" (" * text.startswith("Prom") or "\n")[0]
    return any(
        whole == said or (start and whole.startswith(start))
        for entry in entries
        if entry.when.endswith(when)
        for whole in (one_line(entry.text), one_line(entry.statement))
    )


def _replaced(
    ws: Workspace, copies: list[Entry], known: Ledger, progress: Callable[[str], None]
) -> list[Entry]:
    """Find the entries that some marks name. Most are recent, so the logs are read backwards."""
    wanted = {name for entry in copies for name in entry.marked("replaces")}
    places = {entry.place for entry in copies}
    sources = [s for s in catalog.sources(ws) if s.file and (wanted or s.layer.records)]
    sources = [source for source in sources if not source.layer.conversation]
    found: list[Entry] = []
    missing = set(wanted)
    for source in sorted(sources, key=lambda source: source.layer.appended):
        # A record's echo is in the log of its day.
        is_past = all(source.date < entry.date for entry in found if entry.date)
        if source.layer.appended and is_past and not missing:
            break
        progress(f"Looking for what it replaced in {printable(source.path)}")
        for entry in markdown.read(ws, source):
            named = names(entry) & wanted
            is_linked = entry.successor is not None and entry.successor.place in places
            if (named or is_linked) and entry.place not in places:
                found.append(entry)
                missing -= named
    # One that has been stated again since holds already.
    restated = {e.identity for e in found if e.date and e.layer.log and known.stands(e)}
    return [entry for entry in found if entry.identity not in restated]


def _revived(replaced: list[Entry], going: set[str], known: Ledger) -> list[Entry]:
    found: dict[str, Entry] = {}
    for entry in replaced:
        if all(correction.place in going for correction in known.marking([entry])):
            found.setdefault(entry.identity, entry)
    return list(found.values())


def _hand_over(ws: Workspace, plan: Plan, successor: Entry) -> None:
    """Close the gap in a chain of corrections."""
    marks = [m for m in replacing.marks(ws, plan.replaced) if m.startswith("replaces:")]
    facts.reinstate(ws, plan.replaced, successor)

    def change(source: Source, text: str) -> str:
        edits = {
            e: markdown.item(e.text, e.time, (*e.marks, *(m for m in marks if m not in e.marks)))
            for e in markdown.parse(source, text)
            if e.marked("replaces") and (e.time, e.identity) == (successor.time, successor.identity)
        }
        return erasure.rewritten(text, edits)

    if marks and successor.date:
        forget.edit(ws, daily.source(ws, successor.date), change)


def _without(entries: list[Entry], source: Source, text: str) -> str | None:
    """Find the entries again by their words, since lines may have moved."""
    if not source.layer.searched or source.layer.recaps:
        said = {entry.text for entry in entries}
        return forget.erase(source, text, said.__contains__).text
    parsed = (source.parse or markdown.parse)(source, text)
    found: list[Entry] = []
    for entry in entries:
        same = [e for e in parsed if (e.when, e.statement) == (entry.when, entry.statement)]
        found += sorted(set(same) - set(found), key=lambda e: abs(e.line - entry.line))[:1]
    if source.layer.one_per_file and len(found) == len(parsed):
        return None
    if source.path.endswith(".json"):
        return json_erasure.without_records(source, text, found)
    # A turn's mark stays, or capture would bring it back.
    return erasure.rewritten(
        text,
        {e: markdown.item(FORGOTTEN, e.time, e.marks) if e.marked("turn") else "" for e in found},
    )
