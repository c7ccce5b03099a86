"""Write a note in its layer, with its echo in the log, and retire what it replaces.

What grows with history is read before the lock is taken. Layers load as they are needed.
"""

from __future__ import annotations

from ..core.entry import PINNED, Entry
from ..core.errors import Fault
from ..core.source import Source
from ..core.typed import Json, NamedTuple
from ..core.workspace import Workspace
from ..formats import blocks, markdown
from ..layers import daily

_HINTS = 3


class Note(NamedTuple):
    text: str
    marks: tuple[str, ...]  # its other words and its project
    replaces: list[str]  # places, or the ids of facts


class Saved(NamedTuple):
    entry: Entry
    replaced: list[Entry]


def log(ws: Workspace, note: Note, pin: bool) -> Saved:
    replaced = targets(ws, note)
    if not pin:
        return _log(ws, note.text, note.marks, replaced)
    from ..layers import longterm

    with ws.writing():
        saved = _log(ws, note.text, (*note.marks, PINNED), replaced)
        with ws.trying("saved, but not pinned"):
            if not longterm.promote(ws, saved.entry):
                raise Fault(longterm.FULL)
    return saved


def echo(ws: Workspace, label: str, text: str, marks: tuple[str, ...], old: list[Entry]) -> Saved:
    """Log a write to another layer. Search shows the record instead, for as long as it exists."""
    return _log(ws, f"{label}: {text}", (blocks.ECHO, *marks), old)


def decide(ws: Workspace, topic: str, note: Note, keep: bool) -> Saved:
    from ..layers import decisions
    from ..ledger import replacing  # loaded now, and not while others wait for the lock
    from ..ledger.standing import Ledger

    named = replacing.targets(ws, note.replaces) if note.replaces else []
    listed = decisions.sources(ws)
    earlier = decisions.on_topic(ws, topic, listed)
    known = Ledger.load(ws) if earlier else Ledger(ws)
    standing = [record for record in earlier if known.stands(record)]
    seen = {source.path.rpartition("/")[2] for source in listed}
    with ws.writing():
        if meanwhile := decisions.sources(ws, without=seen):
            known.read([daily.source(ws, day) for day in {s.date for s in meanwhile}])
            standing += decisions.on_topic(ws, topic, meanwhile)
            standing = [record for record in standing if known.stands(record)]
        confirmed = [r for r in standing if named and r.text == f"{topic} — {note.text}"]
        record = confirmed[0] if confirmed else decisions.save(ws, topic, note.text, note.marks)
        # Going back to an earlier decision leaves two records of it; one is enough to name.
        old = {e.digest: e for e in reversed(named + ([] if keep or confirmed else standing))}
        replaced = echo(ws, "Decision", record.text, note.marks, list(old.values())).replaced
        list_decision(ws, record)
    return Saved(record, replaced)


def list_decision(ws: Workspace, record: Entry) -> None:
    """Make a record its topic's node in the mesh, and list it as recent."""
    from ..layers import decisions, mesh, working

    node, file = f"decision-{decisions.topic_of(record)}", record.path.rpartition("/")[2]
    with ws.trying("saved, but not in the mesh"):
        mesh.put_node(ws, node, type="decision", file=file, note="".join(record.headings[:1]))
    with ws.trying("saved, but not in CONTEXT.md"):
        working.add_decision(ws, record)


def remember(ws: Workspace, topic: str, note: Note) -> Saved:
    from ..layers import topics

    named = targets(ws, note)
    said = f"{topic} — {note.text}"
    source = topics.source_of(ws, topic)
    confirmed = _remembered(ws, source, note.text) if named else None
    with ws.writing():
        entry = confirmed or topics.remember(ws, source, topic, note.text, note.marks)
        return Saved(entry, echo(ws, "Note", said, note.marks, named).replaced)


def add_fact(ws: Workspace, entity: str, note: Note, category: str) -> Saved:
    from ..layers import facts

    with ws.writing():
        new, old = facts.add(ws, entity, note.text, category, note.marks, note.replaces)
        echo(ws, "Fact", new.statement, note.marks, old)
    return Saved(new, old)


def sum_up(ws: Workspace, quarter: int, note: Note) -> tuple[str, Saved]:
    """Return the quarter's path, and its echo."""
    from ..layers import quarters

    named = targets(ws, note)
    with ws.writing():
        path = quarters.save(ws, quarter, note.text, note.marks, once=bool(named))
        return path, echo(ws, f"Quarter {quarter} saved", note.text, note.marks, named)


def checkpoint(ws: Workspace, note: Note, node: str) -> tuple[Json, Saved]:
    """A checkpoint is logged only if it is a correction, since the log holds the marks."""
    from ..layers import checkpoints, mesh

    named = targets(ws, note)
    with ws.writing():
        record, entry = checkpoints.save(ws, note.text, node, note.marks)
        replaced = _log(ws, note.text, note.marks, named).replaced if named else []
        if node:
            with ws.trying("saved, but not in the mesh"):
                mesh.put_node(ws, node)
    return record, Saved(entry, replaced)


def resembles(ws: Workspace, entry: Entry) -> list[Entry]:
    """Return the earlier entries that a saved one may outdate. The note is safe either way."""
    from ..search import similar
    from ..state import resemblances

    found: list[Entry] = []
    with ws.trying("saved, but not compared with earlier notes"):
        kin = (
            _on_kindred_topics(ws, entry) if entry.layer.one_per_file and entry.layer.echoed else []
        )
        alike = {old.identity: old for old in kin + similar.earlier(ws, entry)}.values()
        found = [old for old in alike if not _is_own(old, entry)][:_HINTS]
        resemblances.record(ws, entry, found)
    return found


def _is_own(other: Entry, note: Entry) -> bool:
    """Tell a note's copies, its echo and its paragraphs from other notes."""
    is_inside = other.path == note.path and note.line <= other.line <= note.end_line
    is_echo = blocks.ECHO in other.marks and note.gist in other.gist
    return is_inside or is_echo or other.gist == note.gist


def _on_kindred_topics(ws: Workspace, decision: Entry) -> list[Entry]:
    """Return the standing decisions on a topic that is this one's with a word more or less."""
    from ..language.words import stems
    from ..layers import decisions
    from ..ledger.standing import Ledger

    topic = decisions.topic_of(decision)
    words, kin = set(stems(topic)), []
    for source in decisions.sources(ws):
        name = decisions.named_topic(source)
        other = set(stems(name)) if name != topic else set()
        if words & other and len(words ^ other) <= 1:
            kin += markdown.read(ws, source)[:1]
    return Ledger.load(ws).standing(kin) if kin else []


def targets(ws: Workspace, note: Note) -> list[Entry]:
    """Return the entries that a note is to replace."""
    if not note.replaces:
        return []
    from ..ledger import replacing

    return replacing.targets(ws, note.replaces)


def _log(ws: Workspace, text: str, marks: tuple[str, ...], old: list[Entry]) -> Saved:
    identity = Entry(daily.source(ws, ws.today), 0, 0, text, marks=marks).identity if old else ""
    replaced = [entry for entry in old if entry.identity != identity]
    if not replaced:
        return Saved(daily.log(ws, text, marks), [])
    from ..ledger import replacing

    with ws.writing():
        if any(entry.layer.tasks or entry.text.startswith("Task ") for entry in replaced):
            from . import tasks

            tasks.drop_replaced(ws, replaced)  # first, so that its steps are replaced as well
        added = (mark for mark in replacing.marks(ws, replaced) if mark not in marks)
        entry = daily.log(ws, text, (*marks, *added))
        replacing.follow(ws, replaced, entry)
    return Saved(entry, replaced)


def _remembered(ws: Workspace, source: Source, text: str) -> Entry | None:
    """Find today's note of that text, which is being sent again to confirm a hint."""
    wanted = [entry.text for entry in markdown.parse(source, markdown.contained(text))]
    today = [entry for entry in markdown.read(ws, source) if entry.date == ws.today]
    texts = [entry.text for entry in today]
    return next((e for i, e in enumerate(today) if texts[i : i + len(wanted)] == wanted), None)
