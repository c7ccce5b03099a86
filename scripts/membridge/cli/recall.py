"""recall."""

from __future__ import annotations

from ..core.text import ends
from ..core.typed import Json
from ..core.walls import Caller
from ..core.workspace import Workspace
from ..features import lookup, reminder
from ..features import recall as recalling
from ..layers import conversations
from ..search import show
from ..search.query import Query
from ..search.results import Hit
from .call import Call, Result

_REPLY_CHARS = 480


def recall(call: Call) -> Result:
    ws = call.ws
    lookup.require_workspace(ws)
    message = call.text(0)
    results = recalling.recall(ws, call.caller, message, catch_up=True)
    hits = [_json(ws, call.caller, results.query, hit) for hit in results.hits if call.has("json")]
    asked = reminder.line(ws, call.caller, message) if call.has("json") else ""
    text = recalling.quoted(ws, call.caller, results) if results.hits and not hits else "NONE"
    data = {"status": results.status, "hits": hits, "reminder": asked or None}
    return Result(text, data, int(not results.hits))


def _json(ws: Workspace, caller: Caller, query: Query, hit: Hit) -> Json:
    data = show.as_json(ws, caller, query, hit)
    if hit.entry.layer.conversation:
        reply = conversations.reply_to(hit.entry, conversations.around(ws, caller, hit.entry))
        data["reply"] = reply and ends(reply.text, _REPLY_CHARS)
    return data
