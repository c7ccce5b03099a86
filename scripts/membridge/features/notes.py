"""Write a note in its layer, with its echo in the log, and retire what it replaces."""

from __future__ import annotations

from ..core.entry import Entry
from ..core.errors import UsageError
from ..core.hints import NamedTuple
from ..core.workspace import Workspace
from ..formats import markdown
from ..layers import catalog, daily, decisions, facts, mesh, topics, working
from ..search import corrections


class Saved(NamedTuple):
    entry: Entry
    replaced: list[Entry]


def log(ws: Workspace, text: str) -> Saved:
    return Saved(daily.log(ws, text), [])


def correct(ws: Workspace, text: str, path: str, line: int) -> Saved:
    with ws.writing():
        old = catalog.entry_at(ws, catalog.locate(ws, path), line)
        if old is None or not old.layer.searched:
            raise UsageError(
                f"no entry to replace at {path}:{line}; use a place from memory_search"
            )
        # Correcting what was already corrected must also retire that correction.
        replaced = [old, *(corrections.since(ws, old.date).chain([old]) or [])[-1:]]
        entry = daily.log(ws, text, daily.replacing(replaced))
        for fact in (each for each in replaced if each.marked("id")):
            facts.retire(ws, fact)
    if old.layer.in_view:
        ws.notice(f"the host still loads {old.place} on every turn; edit that line too")
    return Saved(entry, replaced)


def decide(ws: Workspace, topic: str, body: str, keep: bool) -> Saved:
    with ws.writing():
        earlier = [] if keep else decisions.on_topic(ws, topic)
        known = corrections.since(ws, min((record.date for record in earlier), default=ws.today))
        # Going back to an earlier decision leaves two records of it; one is enough to name.
        replaced = list({r.digest: r for r in reversed(earlier) if known.stands(r)}.values())
        record = decisions.save(ws, topic, body)
        replaced = [old for old in replaced if old.identity != record.identity]
        daily.echo(ws, "Decision", record.text, replaced)
        node, file = f"decision-{decisions.slug(topic)}", record.path.rpartition("/")[2]
        with ws.trying("saved, but not in the mesh"):
            mesh.put_node(ws, node, type="decision", file=file, note=topic)
        with ws.trying("saved, but not in CONTEXT.md"):
            working.pin(ws, record, replaced)
    return Saved(record, replaced)


def remember(ws: Workspace, topic: str, text: str) -> Saved:
    with ws.writing():
        note = topics.remember(ws, topic, text)
        daily.echo(ws, "Note", f"{topic} — {text}")
    return Saved(note, [])


def add_fact(ws: Workspace, entity: str, text: str, category: str, replaces: str) -> Saved:
    with ws.writing():
        record = facts.add(ws, entity, text, category, replaces)
        by_id = {e.marked("id")[0]: e for e in markdown.read(ws, facts.items_source(ws, entity))}
        new, replaced = by_id[str(record["id"])], [by_id[replaces]] if replaces in by_id else []
        daily.echo(ws, "Fact", new.statement, replaced)
    return Saved(new, replaced)
