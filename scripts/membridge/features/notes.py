"""Write a note in its layer, with its echo in the log, and retire what it replaces.

What grows with history is read before the lock is taken.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

from ..core import Json, NamedTuple, walls
from ..core.entry import (
    PINNED,
    Entry,
    Source,
    carried,
    completed,
    place_of,
    retimed,
    timing,
    untimed,
)
from ..core.walls import Caller
from ..core.workspace import Workspace
from ..formats import markdown
from ..formats.edit_markdown import OPEN, UNTICKED, Board, Checklist
from ..language import words
from ..memory import boards, corrections, daily, facts, journals, ledger, pins, prose, records
from ..memory.ledger import Ledger

_HINTS = 3
_STEPS = boards.OPENED + boards.CLOSED
# Two facts of one entity that share more of their words than this are about one thing.
_SAME_THING = 0.4


class Note(NamedTuple):
    text: str
    marks: tuple[str, ...]  # its other words, its occasions and its place
    replaces: list[Entry]

    @property
    def place(self) -> str:
        return place_of(self.marks)


class Saved(NamedTuple):
    entry: Entry
    replaced: list[Entry]
    unpinned: Sequence[Entry] = ()  # the lines that its own took


def resent(ws: Workspace, text: str, marks: tuple[str, ...]) -> tuple[str, ...]:
    """Return a note's marks, with the days and occasions that the same words were given before.

    That is today or, if it is sent to mend its days, at any time. A task's are in its list.
    """
    today = daily.source(ws, ws.today, place_of(marks))
    draft = Entry(today, 0, 0, text, marks=marks)
    opening = text.partition("\n")[0][:40].lower().rstrip(".… ")
    listed = daily.sources(ws) if timing(marks) else [today]
    logs = (log for log in listed if opening in ws.read(log.file).lower())
    earlier = [
        carried(old.marks)
        for log in logs
        for old in reversed(markdown.read(ws, log))
        if (old.identity, old.place) == (draft.identity, draft.place)
        if not old.text.startswith(_STEPS)
    ]
    marks = retimed(next(filter(timing, earlier), ()), marks)
    for mark in (mark for each in earlier for mark in untimed(each)):
        marks = completed(marks, [mark])
    return marks


def log(ws: Workspace, caller: Caller, note: Note, pin: bool) -> Saved:
    with ws.writing():
        draft = Entry(daily.source(ws, ws.today), 0, 0, note.text, marks=note.marks)
        homes = prose.homes(ws, draft.place) if timing(note.marks) else []
        if pin or any(pins.lines_of(markdown.read(ws, home), [draft]) for home in homes):
            with ws.trying("saved, but not pinned"):
                pins.check_room(ws, note.place, note.text)
                note = note._replace(marks=(*note.marks, PINNED))
        saved = _log(ws, caller, note)
        if PINNED in note.marks:
            with ws.trying("saved, but not pinned"):
                saved = saved._replace(unpinned=pins.add(ws, saved.entry))
    return saved


def echo(ws: Workspace, caller: Caller, label: str, note: Note) -> Saved:
    """Log a write to another layer. Search shows the record instead, for as long as it exists."""
    marks = (markdown.ECHO, *note.marks)
    return _log(ws, caller, Note(f"{label}: {note.text}", marks, note.replaces))


def decide(ws: Workspace, caller: Caller, topic: str, note: Note, keep: bool) -> Saved:
    named, listed = note.replaces, records.decision_sources(ws)
    places = (note.place, *caller.aliases) if note.place == caller.project else (note.place,)
    earlier = records.on_topic(ws, topic, places, listed)
    known = Ledger.load(ws) if earlier else Ledger(ws)
    standing = [record for record in earlier if known.stands(record)]
    seen = {source.path for source in listed}
    with ws.writing():
        if meanwhile := [each for each in records.decision_sources(ws) if each.path not in seen]:
            known.read(daily.since(ws, min(source.date for source in meanwhile)))
            standing += records.on_topic(ws, topic, places, meanwhile)
            standing = [record for record in standing if known.stands(record)]
        confirmed = [r for r in standing if named and r.text == f"{topic} — {note.text}"]
        confirmed = [record for record in confirmed if _keeps_its_days(record, note)]
        record = next(iter(confirmed), None)
        record = record or records.save_decision(ws, topic, note.text, note.marks)
        old = named if keep or confirmed else named + standing
        # Going back to an earlier decision leaves two records of it; one is enough to name.
        old = list({entry.digest: entry for entry in reversed(old)}.values())
        replaced = echo(ws, caller, "Decision", Note(record.text, note.marks, old)).replaced
        list_decision(ws, record)
    return Saved(record, replaced)


def list_decision(ws: Workspace, record: Entry) -> None:
    """Make a record its topic's node in the mesh, and list it as recent."""
    node, file = f"decision-{records.topic_of(record)}", record.path.rpartition("/")[2]
    topic = "".join(record.headings[:1])
    with ws.trying("saved, but not in the mesh"):
        records.put_node(ws, node, record.place, type="decision", file=file, note=topic)
    with ws.trying("saved, but not in CONTEXT.md"):
        boards.add_decision(ws, record)


def remember(ws: Workspace, caller: Caller, topic: str, note: Note) -> Saved:
    source = prose.topic_source(ws, topic, note.place)
    confirmed = _remembered(ws, source, note) if note.replaces else None
    with ws.writing():
        entry = confirmed or prose.remember(ws, source, topic, note.text, note.marks)
        logged = echo(ws, caller, "Note", note._replace(text=f"{topic} — {note.text}"))
    return Saved(entry, logged.replaced)


def add_fact(ws: Workspace, caller: Caller, entity: str, note: Note, category: str) -> Saved:
    with ws.writing():
        names = list(map(facts.name_of, note.replaces))
        new, old = facts.add(ws, entity, note.text, category, note.marks, names)
        echo(ws, caller, "Fact", Note(new.statement, note.marks, old))
    return Saved(new, old)


def checkpoint(ws: Workspace, caller: Caller, note: Note, node: str) -> tuple[Json, Saved]:
    """A checkpoint is logged only if it is a correction, since the log holds the marks."""
    with ws.writing():
        record, entry = records.save_checkpoint(ws, caller, note.text, node, note.marks)
        replaced = _log(ws, caller, note).replaced if note.replaces else []
        if node:
            with ws.trying("saved, but not in the mesh"):
                records.put_node(ws, node, entry.place)
    return record, Saved(entry, replaced)


def step(
    ws: Workspace, caller: Caller, source: Source, old: Entry | None, to: tuple[str, str], new: Note
) -> Saved:
    """Move a task `to` a state, and log that under a label.

    A closed task is ticked off, then logged, and only then removed from CONTEXT.md. Wherever that
    is cut short, it is on record, and the log never says done of a task that is still open.
    """
    state, label = to
    is_context = source.layer is boards.WORKING
    is_archived = state == "done" and not is_context
    ticked = f"[x] {new.text} ({ws.today if is_archived else label})"

    def change(board: Board) -> None:
        listed = [item for item in board.items(*OPEN) if old and item.identity == old.identity][:1]
        was = [(item.state, item.text.removeprefix(UNTICKED), item.marks) for item in listed]
        if (state, new.text, new.marks) in was:
            return
        if isinstance(board, Checklist) and listed and state not in OPEN:
            board.tick(listed[0], "[x]" if state == "done" else "[-]")
            return
        board.remove(listed)
        if state in OPEN:
            board.add(state, new.text if is_context else UNTICKED + new.text, new.marks)
        else:
            board.add("done" if is_archived or not old else old.state, ticked, new.marks, top=True)

    def clear(board: Board) -> None:
        board.remove([item for item in board.entries() if item.text == ticked][:1])

    boards.edit(ws, source, change)
    subject = old.subject if old else source.name
    said = f"{subject} — {new.text}" if subject else new.text
    marks = tuple(dict.fromkeys(new.marks + boards.step_marks(source)))
    if old and label == "done":  # with the day that it met, the step can be taken back
        marks = untimed(marks) + timing(old.marks)
    logged = echo(ws, caller, f"Task {label}", Note(said, marks, new.replaces))
    if not (state in OPEN or is_archived):
        with ws.trying("saved, but still listed as ticked off"):
            boards.edit(ws, source, clear)
    return logged


def resembles(ws: Workspace, caller: Caller, note: Entry) -> list[Entry]:
    """Return the earlier entries that a saved one may outdate. The note is safe either way."""
    from ..search import unasked  # slow to load, and not needed until the note is on disk

    found: list[Entry] = []
    with ws.trying("saved, but not compared with earlier notes"):
        alike = _on_kindred_topics(ws, note) if note.layer is records.DECISION else []
        for old in walls.visible(caller, alike) + unasked.hints(ws, caller, note):
            is_own_paragraph = old.path == note.path and note.line <= old.line <= note.end_line
            is_known = any(ledger.same(old, each) for each in (note, *found))
            if not (is_own_paragraph or is_known) and len(found) < _HINTS:
                found.append(old)
        journals.note_hints(ws, note, found)
    if idle := ", ".join(unasked.idle_occasions(note, ws.now.date())):
        ws.notice(f"too common to bring this note up: {idle}; if one matters, add a word to it")
    return found


def rivals(fact: Entry, others: list[Entry]) -> list[Entry]:
    """Return the facts of its entity that share many words with one, or open alike: `lives at`."""
    said, found = _stems_of(fact), []
    for other in others:
        stems = _stems_of(other)
        if said and (words.overlap(said, stems) > _SAME_THING or said[:1] == stems[:1]):
            found.append(other)
    return found


def _log(ws: Workspace, caller: Caller, note: Note) -> Saved:
    text, marks, old = note
    draft = Entry(daily.source(ws, ws.today), 0, 0, text, marks=marks)
    replaced = [e for e in old if (e.identity, e.place) != (draft.identity, draft.place)]
    if not replaced:
        return Saved(daily.log(ws, text, marks), [])
    with ws.writing():
        # Tasks come first, so that the steps which drop them are replaced as well.
        if any(entry.layer.tasks or entry.text.startswith("Task ") for entry in replaced):
            _drop_tasks(ws, caller, replaced)
        return Saved(corrections.log(ws, caller, text, marks, replaced), replaced)


def _drop_tasks(ws: Workspace, caller: Caller, replaced: list[Entry]) -> None:
    """Take the tasks among some entries off their lists, with a step in the log."""
    for source in boards.every_list(ws, caller.folder):
        for task in boards.open_in(ws, [source]):
            if any(boards.is_step(entry, task) for entry in replaced):
                same = Note(task.text.removeprefix(UNTICKED), task.marks, [])
                step(ws, caller, source, task, ("dropped", "dropped"), same)


@cache
def _stems_of(fact: Entry) -> list[str]:
    """Return a fact's stems, without its entity's name."""
    name = words.stems(" ".join(fact.headings))
    return [stem for stem in words.stems(fact.text) if stem not in name]


def _on_kindred_topics(ws: Workspace, decision: Entry) -> list[Entry]:
    """Return the standing decisions on a topic that is this one's with a word more or less."""
    topic = records.topic_of(decision)
    stems, found = set(words.stems(topic)), []
    for source in records.decision_sources(ws):
        name = records.named_topic(source)
        other = set(words.stems(name)) if name != topic else set()
        if stems & other and len(stems ^ other) <= 1:
            found += markdown.read(ws, source)[:1]
    return Ledger.load(ws).standing(found) if found else []


def _keeps_its_days(record: Entry, note: Note) -> bool:
    return timing(note.marks) in ((), timing(record.marks))


def _remembered(ws: Workspace, source: Source, note: Note) -> Entry | None:
    """Find today's note of that text, which is being sent again to confirm a hint."""
    wanted = [entry.text for entry in markdown.parse(source, markdown.contained(note.text))]
    today = [entry for entry in markdown.read(ws, source) if entry.date == ws.today]
    for i, first in enumerate(today):
        paragraphs = today[i : i + len(wanted)]
        if wanted and [entry.text for entry in paragraphs] == wanted:
            first.text, first.end_line = note.text, paragraphs[-1].end_line
            return first if _keeps_its_days(first, note) else None
    return None
