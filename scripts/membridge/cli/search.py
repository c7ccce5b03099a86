"""memory_search and recall."""

from __future__ import annotations

import os

from .. import hosts
from ..core.errors import UsageError
from ..core.text import quote
from ..language import dates
from ..layers import catalog, transcripts
from ..search import confidence, report
from ..search.finder import Scope, Search
from ..search.hit import Hit
from ..search.query import Query
from ..state import recalls
from .call import Call, Result, number

_LIMIT, _LISTING_LIMIT = 8, 20
_CATCH_UP_SECONDS = 1.0
_RECALLED = 3


def memory_search(call: Call) -> Result:
    text, scope = call.text(0), _scope(call)
    if not text and not scope.first and not scope.last:
        raise UsageError("give words to look for, or a day such as --on yesterday")
    context = number(call.option("context"), "--context", 0, least=0, most=50)
    if not call.has("limit") and (not text or Query(text, call.ws.now.date()).is_bare):
        scope.limit = _LISTING_LIMIT
    search = _search(call, text, scope)
    if text and not search.is_listing and (call.has("semantic") or search.status != "found"):
        _widen(call, search)
    _record(search, search.hits)
    data = {
        "status": search.status,
        "unmatched": search.unmatched,
        "corrected": {term.label: term.corrected for term in search.query.terms if term.corrected},
        "searched": search.searched,
        "skipped": [{"path": path, "reason": why} for path, why in call.ws.skipped.items()],
        "hits": [report.as_json(search, hit, context) for hit in search.hits if call.has("json")],
    }
    shown = "" if call.has("json") else report.report(search, data, context)
    return Result(shown, data, int(not search.hits))


def recall(call: Call) -> Result:
    scope = Scope(_LIMIT)
    scope.corrects_typos = False
    search = _search(call, call.text(0)[:10_000], scope)
    strong = [
        hit
        for hit in search.hits
        if search.query.is_distinctive and hit.confidence >= confidence.STRONG
        if not transcripts.is_outside(hit.entry)
    ][:_RECALLED]
    _record(search, strong)
    text = quote("recall", "\n".join(report.block(search, hit, 500, 0) for hit in strong))
    data = {
        "status": "found" if strong else "none",
        "hits": [report.as_json(search, h, 0) for h in strong],
    }
    return Result(text if strong else "NONE", data, int(not strong))


def _scope(call: Call) -> Scope:
    scope = Scope(number(call.option("limit"), "--limit", _LIMIT, most=1000))
    scope.history = call.has("history")
    scope.layers = [
        catalog.layer(name) for each in call.options.get("layer", []) for name in each.split(",")
    ]
    today = call.ws.now.date()
    if call.has("today") or call.has("on"):
        scope.first, scope.last = dates.span(
            call.option("on") if call.has("on") else "today", today
        )
    if call.has("since"):
        scope.first = max(scope.first, dates.span(call.option("since"), today)[0])
    if call.has("until"):
        scope.last = min(scope.last or "9", dates.span(call.option("until"), today)[1])
    if scope.last and scope.first > scope.last:
        raise UsageError(f"the period starts on {scope.first}, after it ends on {scope.last}")
    return scope


def _search(call: Call, text: str, scope: Scope) -> Search:
    """Before admitting to a miss, see whether the answer was said but never logged."""
    ws = call.ws
    if not os.path.isdir(ws.root):
        raise UsageError(
            f"there is no workspace at {ws.root}; give --workspace, or run mem-bridge setup"
        )
    search = Search(ws, Query(text, ws.now.date()), scope)
    if search.status != "found" and hosts.readable(ws):
        from ..features import capture

        ws.lock.seconds = _CATCH_UP_SECONDS
        if capture.catch_up(ws, _CATCH_UP_SECONDS):
            return Search(ws, Query(text, ws.now.date()), scope)
    return search


def _widen(call: Call, search: Search) -> None:
    if call.ws.embedding_url:
        from ..search.semantic import fusion

        fusion.widen(search)
    elif call.has("semantic"):
        call.ws.notice("keywords only: no embedding server is set (EMBEDDING_URL)")


def _record(search: Search, shown: list[Hit]) -> None:
    """Only a hit that answered, and stood near the top, counts as a use."""
    if search.is_listing or not shown:
        return
    used = [
        (hit.entry, hit.confidence * hit.score / (shown[0].score or 1))
        for hit in shown[:_RECALLED]
        if hit.confidence >= confidence.FOUND and hit.chain is None
    ]
    recalls.record(search.ws, [term.key.hex() for term in search.query.terms], used)
