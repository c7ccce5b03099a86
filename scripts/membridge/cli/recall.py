"""recall."""

from __future__ import annotations

from ..features import lookup
from ..features import recall as recalling
from ..search import show
from .call import Call, Result


def recall(call: Call) -> Result:
    lookup.require_workspace(call.ws)
    results = recalling.recall(call.ws, call.text(0), catch_up=True)
    hits = [show.as_json(call.ws, results.query, h) for h in results.hits if call.has("json")]
    text = "" if hits else recalling.quoted(call.ws, results) or "NONE"
    return Result(text, {"status": results.status, "hits": hits}, int(not results.hits))
