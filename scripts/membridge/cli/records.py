"""decision and remember."""

from __future__ import annotations

from ..core.text import clip
from ..formats import markdown
from ..layers import catalog, daily, decisions, mesh, topics, working
from ..search import corrections
from .call import Call, Result
from .writing import saved


def decision(call: Call) -> Result:
    ws, topic, body = call.ws, call.name(0), call.note(1)
    with ws.writing():
        earlier = [] if call.has("keep") else decisions.on_topic(ws, topic)
        known = corrections.since(ws, min((record.date for record in earlier), default=ws.today))
        # Going back to an earlier decision leaves two records of it; one is enough to name.
        replaced = list({r.digest: r for r in reversed(earlier) if known.stands(r)}.values())
        record = decisions.save(ws, topic, body)
        replaced = [old for old in replaced if old.gist != record.gist]
        daily.echo(ws, "Decision", record.text, replaced)
        node, file = f"decision-{decisions.slug(topic)}", record.path.rpartition("/")[2]
        with ws.trying("saved, but not in the mesh"):
            mesh.put_node(ws, node, type="decision", file=file, note=topic)
        with ws.trying("saved, but not in CONTEXT.md"):
            working.pin(ws, record, replaced)
    result = saved(record, replaced)
    if not replaced and not call.has("keep"):
        result.text += _earlier_notes(call, topic)
    return result


def remember(call: Call) -> Result:
    topic, text = call.name(0), call.note(1)
    with call.ws.writing():
        note = topics.remember(call.ws, topic, text)
        daily.echo(call.ws, "Note", f"{topic} — {text}")
    return saved(note)


def _earlier_notes(call: Call, topic: str) -> str:
    """Point out notes on the topic that are not decision records, and so were not replaced."""
    from ..search import confidence
    from ..search.finder import Scope, Search
    from ..search.query import Query

    scope = Scope(3)
    scope.layers, scope.corrects_typos = [each for each in catalog.LAYERS if each.prose], False
    hits = Search(call.ws, Query(topic, call.ws.now.date()), scope).hits
    notes = [
        h.entry
        for h in hits
        if h.confidence >= confidence.STRONG and markdown.ECHO not in h.entry.marks
    ]
    lines = "".join(f"\n  {note.place}: {clip(note.text, 120)}" for note in notes)
    return lines and f"\nIf this outdates one of these, use auto_log --replaces PATH:LINE:{lines}"
