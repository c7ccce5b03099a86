"""Write a note in its layer, with its echo in the log, and retire what it replaces.

What grows with history is read before the lock is taken.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

from ..core import Json, NamedTuple, walls
from ..core.entry import PINNED, TIMING, Entry, Source, place_of, retimed, timing
from ..core.walls import Caller
from ..core.workspace import Workspace
from ..formats import markdown
from ..formats.edit_markdown import UNTICKED, Board, Checklist
from ..language import words
from ..memory import boards, corrections, daily, facts, journals, ledger, pins, prose, records
from ..memory.ledger import Ledger

_HINTS = 3
# Two facts of one entity that share more of their words than this are about one thing.
_SAME_THING = 0.4


class Note(NamedTuple):
    text: str
    marks: tuple[str, ...]  # its other words, its occasions and its place
    replaces: list[Entry]


class Saved(NamedTuple):
    entry: Entry
    replaced: list[Entry]
    unpinned: Sequence[Entry] = ()  # the lines that its own took


def resent(ws: Workspace, text: str, marks: tuple[str, ...]) -> tuple[str, ...]:
    """Return a note's marks, with the days that the same words were given earlier today."""
    today = daily.source(ws, ws.today, place_of(marks))
    logged = ws.read(today.file)
    if not any(name in logged for name in TIMING):
        return marks
    identity = Entry(today, 0, 0, text, marks=marks).identity
    same = [entry.marks for entry in markdown.parse(today, logged) if entry.identity == identity]
    return retimed(same[-1], marks) if same else marks


def log(ws: Workspace, caller: Caller, note: Note, pin: bool) -> Saved:
    marks = note.marks
    with ws.writing():
        draft = Entry(daily.source(ws, ws.today), 0, 0, note.text, marks=marks)
        homes = prose.homes(ws, draft.place) if timing(marks) else []
        if pin or any(pins.lines_of(markdown.read(ws, home), [draft]) for home in homes):
            with ws.trying("saved, but not pinned"):
                pins.check_room(ws, place_of(marks), note.text)
                marks += (PINNED,)
        saved = _log(ws, caller, note.text, marks, note.replaces)
        if PINNED in marks:
            with ws.trying("saved, but not pinned"):
                saved = saved._replace(unpinned=pins.add(ws, saved.entry))
    return saved


def echo(
    ws: Workspace, caller: Caller, label: str, text: str, marks: tuple[str, ...], old: list[Entry]
) -> Saved:
    """Log a write to another layer. Search shows the record instead, for as long as it exists."""
    return _log(ws, caller, f"{label}: {text}", (markdown.ECHO, *marks), old)


def decide(ws: Workspace, caller: Caller, topic: str, note: Note, keep: bool) -> Saved:
    named = note.replaces
    listed = records.decision_sources(ws)
    place = place_of(note.marks)
    places = (place, *caller.aliases) if place == caller.project else (place,)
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
        record = next(iter(confirmed), None) or records.save_decision(
            ws, topic, note.text, note.marks
        )
        old = named if keep or confirmed else named + standing
        # Going back to an earlier decision leaves two records of it; one is enough to name.
        old = list({entry.digest: entry for entry in reversed(old)}.values())
        replaced = echo(ws, caller, "Decision", record.text, note.marks, old).replaced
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
    source = prose.topic_source(ws, topic, place_of(note.marks))
    confirmed = _remembered(ws, source, note) if note.replaces else None
    with ws.writing():
        entry = confirmed or prose.remember(ws, source, topic, note.text, note.marks)
        logged = echo(ws, caller, "Note", f"{topic} — {note.text}", note.marks, note.replaces)
    return Saved(entry, logged.replaced)


def add_fact(ws: Workspace, caller: Caller, entity: str, note: Note, category: str) -> Saved:
    with ws.writing():
        names = list(map(facts.name_of, note.replaces))
        new, old = facts.add(ws, entity, note.text, category, note.marks, names)
        echo(ws, caller, "Fact", new.statement, note.marks, old)
    return Saved(new, old)


def checkpoint(ws: Workspace, caller: Caller, note: Note, node: str) -> tuple[Json, Saved]:
    """A checkpoint is logged only if it is a correction, since the log holds the marks."""
    with ws.writing():
        record, entry = records.save_checkpoint(ws, caller, note.text, node, note.marks)
        replaced = _log(ws, caller, *note).replaced if note.replaces else []
        if node:
            with ws.trying("saved, but not in the mesh"):
                records.put_node(ws, node, entry.place)
    return record, Saved(entry, replaced)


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
    return found


def rivals(fact: Entry, others: list[Entry]) -> list[Entry]:
    """Return the facts of its entity that share many words with one, or open alike: `lives at`."""
    said, found = _stems_of(fact), []
    for other in others:
        stems = _stems_of(other)
        if said and (words.overlap(said, stems) > _SAME_THING or said[:1] == stems[:1]):
            found.append(other)
    return found


def _log(
    ws: Workspace, caller: Caller, text: str, marks: tuple[str, ...], old: list[Entry]
) -> Saved:
    draft = Entry(daily.source(ws, ws.today), 0, 0, text, marks=marks)
    replaced = [e for e in old if (e.identity, e.place) != (draft.identity, draft.place)]
    if not replaced:
        return Saved(daily.log(ws, text, marks), [])
    with ws.writing():
        # Tasks come first, so that the steps which drop them are replaced as well.
        if any(entry.layer.tasks or entry.text.startswith("Task ") for entry in replaced):
            for source in boards.every_list(ws, caller.folder):
                _drop_tasks(ws, caller, source, replaced)
        return Saved(corrections.log(ws, caller, text, marks, replaced), replaced)


def _drop_tasks(ws: Workspace, caller: Caller, source: Source, replaced: list[Entry]) -> None:
    """Take the tasks among some entries off a list, with a step in the log."""

    def outdated(items: list[Entry]) -> list[Entry]:
        return [e for e in items if e.is_open_task and any(boards.is_step(r, e) for r in replaced)]

    def change(board: Board) -> None:
        if isinstance(board, Checklist):
            for item in outdated(board.entries()):
                board.tick(item, "[-]")
        else:
            board.remove(outdated(board.entries()))

    for task in outdated(markdown.read(ws, source)):
        boards.edit(ws, source, change)
        task.text = task.text.removeprefix(UNTICKED)
        marks = dict.fromkeys((*task.marks, *boards.step_marks(source)))
        echo(ws, caller, "Task dropped", task.statement, tuple(marks), [])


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
