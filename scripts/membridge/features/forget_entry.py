"""Remove one entry with the copies that we made of it. What it replaced holds again."""

from __future__ import annotations

import re
from functools import partial

from ..core import NamedTuple, walls
from ..core.entry import Entry, Source
from ..core.errors import UsageError
from ..core.text import printable
from ..core.walls import Caller
from ..core.workspace import Workspace
from ..formats import erase, markdown
from ..memory import boards, catalog, corrections, daily, facts, forgotten, pins, prose, records
from ..memory.ledger import Ledger, is_copy, names
from . import forget, notes, review, tasks
from .forget import Progress


class Plan(NamedTuple):
    sources: list[Source]  # the files that have its words
    copies: list[Entry]  # the entry, its record or echo, and its lines in MEMORY.md and CONTEXT.md
    extracts: list[Entry]
    left: list[Entry]  # the same statement, written at another time or by someone else
    replaced: list[Entry]
    revived: list[Entry]  # the original of each replaced statement that nothing else replaces
    successor: Entry | None  # what has since corrected it, and takes over what it replaced


def plan(ws: Workspace, caller: Caller, address: str, progress: Progress) -> Plan:
    entry, known = corrections.entry_at(ws, caller, address), Ledger.load(ws)
    wordings = [entry, *forget.older_wordings(ws, [entry])]
    holding = _holding(ws, wordings)
    if all(source.path != entry.path for source in holding):
        raise UsageError(f"{entry.path} is only read, and never edited; change it yourself")
    said = [e for source in holding if source.layer.searched for e in markdown.read(ws, source)]
    own = {each.address for each in said}
    # A pin for everywhere is copied to MEMORY.md.
    said = [e for e in said if walls.opens(caller, e.place) or prose.citation(e)]
    going = _with_copies(ws, wordings, said, known)
    addresses, keys = {each.address for each in going}, {each.identity for each in going}
    left = [each for each in said if each.identity in keys and each.address not in addresses]

    originals = [e for e in going if e.successor] or [e for e in going if e.layer.log] or going
    later = (each for each in known.chain(originals) or [] if each.address not in addresses)
    successor = next(later, None)
    replaced = _replaced(ws, going, known, progress)
    revived: dict[str, Entry] = {}
    for old in [] if successor else replaced:
        if all(correction.address in addresses for correction in known.marking([old])):
            revived.setdefault(old.identity, old)
    # A correction drops the task that it replaces, with a step of its own.
    for step in (each for each in replaced if each.text.startswith("Task dropped: ")):
        if step.identity in revived and any(step.when == each.when for each in going):
            going.append(step)

    extracts, owners = [], {"", *(each.place for each in going)}
    for source in holding:
        if (source.layer.recaps or not source.layer.searched) and not source.path.endswith(".json"):
            text, holds = ws.read(source.file), partial(forgotten.is_extract, going)
            erased = forget.erase(source, text, holds, lambda e: e.place in owners)
            extracts += [each for each in erased.entries if each.address not in own]
    return Plan(holding, going, extracts, left, replaced, list(revived.values()), successor)


def apply(ws: Workspace, caller: Caller, plan: Plan) -> None:
    gone = plan.copies + plan.extracts
    changes = forget.changes_for(plan.sources, gone)
    forget.drop_traces(ws, gone)
    revived = {entry.identity for entry in plan.revived}
    back = [entry for entry in plan.replaced if entry.identity in revived]
    dreams = ws.read(prose.DREAMS)
    pinned = {entry.identity: entry for entry in back if review.was_promoted(dreams, entry)}
    pins.replace(ws, plan.copies, list(pinned.values()))
    facts.reinstate(ws, back, None)
    if plan.successor:
        _hand_over(ws, plan, plan.successor)
    for record in plan.revived:
        if record.layer is records.DECISION:
            notes.list_decision(ws, record)
    for record in plan.copies:
        # Only a task's latest step is taken back, and not if the task goes too.
        later = (each for each in plan.left if each.layer.log and each.order > record.order)
        others = (each for each in (*plan.copies, *later) if each is not record)
        is_alone = all(each.identity != record.identity for each in others)
        is_reworded = plan.successor and plan.successor.text.startswith(boards.OPENED)
        if record.layer.log and is_alone and not is_reworded:
            tasks.reopen(ws, caller, record)
    forget.record(ws, gone, changes, [], None)
    forget.edit(ws, changes)


def _holding(ws: Workspace, wordings: list[Entry]) -> list[Source]:
    """Any copy has the first words of one of them, though JSON may escape those."""
    openings = [re.findall(r"\w+", entry.gist.split(" — ", 1)[-1][:60]) for entry in wordings]
    own = (".json", *(entry.path for entry in wordings))

    def has_words(source: Source) -> bool:
        text = ws.read(source.file).lower()
        return any(all(word in text for word in words) for words in openings)

    return [
        source for source in forget.our_files(ws) if source.path.endswith(own) or has_words(source)
    ]


def _with_copies(ws: Workspace, own: list[Entry], said: list[Entry], known: Ledger) -> list[Entry]:
    """Return an entry's wordings, what it was made from, and the copies of either."""
    found = list(own)
    if note := pins.original(ws, own[0]):
        found.append(note)
    for each in found:  # it grows: from an echo to its record, and on to the record's copies
        addresses = {known_copy.address for known_copy in found}
        for other in said:
            # A task's steps go with it, but it does not go with one step.
            is_record = other.layer.echoed and is_copy(each, other)
            is_made_with_it = is_record or is_copy(other, each) or _confirms(other, each, known)
            if is_made_with_it and other.address not in addresses:
                found.append(other)
    return found


def _confirms(a: Entry, b: Entry, known: Ledger) -> bool:
    """Tell whether one log entry is the other, sent again with `--replaces` after a hint."""
    if not (a.layer.log and b.layer.log and (a.marked("replaces") or b.marked("replaces"))):
        return False
    return a.digest == b.digest and known.marking([a]) == known.marking([b])


def _replaced(ws: Workspace, copies: list[Entry], known: Ledger, progress: Progress) -> list[Entry]:
    """Find the entries that some marks name. Most are recent, so the logs are read backwards."""
    wanted = {name for entry in copies for name in entry.marked("replaces")}
    addresses = {entry.address for entry in copies}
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
            is_linked = entry.successor is not None and entry.successor.address in addresses
            if (named or is_linked) and entry.address not in addresses:
                found.append(entry)
                missing -= named
    # One that has been stated again since holds already.
    restated = {e.identity for e in found if e.date and e.layer.log and known.stands(e)}
    return [entry for entry in found if entry.identity not in restated]


def _hand_over(ws: Workspace, plan: Plan, successor: Entry) -> None:
    """Close the gap in a chain of corrections."""
    marks = corrections.marks_for(ws, plan.replaced)
    facts.reinstate(ws, plan.replaced, successor)

    def change(source: Source, text: str) -> str:
        edits = {}
        for entry in markdown.parse(source, text):
            is_successor = (entry.time, entry.identity) == (successor.time, successor.identity)
            if is_successor and entry.place == successor.place and entry.marked("replaces"):
                added = [mark for mark in marks if mark not in entry.marks]
                edits[entry] = markdown.item(entry.text, entry.time, (*entry.marks, *added))
        return erase.rewritten(text, edits)

    if marks and successor.date:
        logs = (log for log in daily.since(ws, successor.date) if log.date == successor.date)
        forget.edit(ws, {log: partial(change, log) for log in logs})
