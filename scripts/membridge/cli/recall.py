"""recall."""

from __future__ import annotations

from ..core import walls
from ..core.entry import Entry
from ..core.errors import UsageError
from ..core.source import Source
from ..core.typed import Json
from ..core.workspace import Workspace
from ..features import lookup, reminder
from ..features import recall as recalling
from ..layers.transcripts import LAYER as TURNS
from ..search import show
from ..search.query import Query
from ..search.results import Hit
from .call import Call, Result

_LAST = 5


def recall(call: Call) -> Result:
    ws = call.ws
    lookup.require_workspace(ws)
    if call.has("last") == bool(call.words):
        raise UsageError("give either a MESSAGE or --last")
    if call.has("last"):
        return _last(ws)
    message = call.text(0)
    results = recalling.recall(ws, message, catch_up=True)
    hits = [_json(ws, results.query, hit) for hit in results.hits if call.has("json")]
    asked = reminder.line(ws, message) if call.has("json") else ""
    text = recalling.quoted(ws, results) if results.hits and not hits else "NONE"
    data = {"status": results.status, "hits": hits, "reminder": asked or None}
    return Result(text, data, int(not results.hits))


def _json(ws: Workspace, query: Query, hit: Hit) -> Json:
    data = show.as_json(ws, query, hit)
    if hit.entry.layer.conversation:
        data["reply"] = "\n".join(recalling.told(query, hit)[1:]) or None
    return data


def _last(ws: Workspace) -> Result:
    """A session's injections are behind the same wall as its conversation."""
    from ..state import injections

    shown = [
        each
        for each in ([] if ws.is_scripted else injections.recent(ws))
        if each.text
        and walls.allows(ws, Entry(Source(ws, "", TURNS, project=each.project), 0, 0, ""))
    ]
    lines = []
    for each in shown[-_LAST:]:
        where = f" in project {each.project}" if each.project else ""
        lines += [f"{each.at} {each.kind}{where}, about {each.tokens:,} tokens", each.text]
        lines += [f"Why {line}" for line in each.why.splitlines()] + [""]
    names = ("at", "kind", "project", "tokens", "text", "why")
    data = [{name: getattr(each, name) for name in names} for each in shown[-_LAST:]]
    text = "\n".join(lines).strip() or "The hooks injected nothing here in the last week."
    return Result(text, {"injections": data}, int(not shown))
