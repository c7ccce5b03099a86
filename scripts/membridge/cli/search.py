"""memory_search."""

from __future__ import annotations

import os

from ..core import encoding
from ..core.errors import UsageError
from ..features import lookup
from ..language import dates
from ..layers import catalog
from ..search import query as queries
from ..search import show
from ..search.results import Scope
from .call import Call, Result, number

_LIMIT, _LISTING_LIMIT, _TIMELINE_LIMIT = 8, 20, 50
_EARLIEST, _LATEST = "0001-01-01", "9999-12-31"


def memory_search(call: Call) -> Result:
    ws, text, periods = call.ws, call.text(0), _periods(call)
    if not text and not periods:
        raise UsageError("give words to look for, or a day such as --on yesterday")
    also = encoding.from_utf8(os.fsencode(" ".join(call.options.get("also", [])))) if text else ""
    query = queries.parse(text, ws.now.date(), also)
    timeline = call.has("timeline")
    limit = _TIMELINE_LIMIT if timeline else _LISTING_LIMIT if query.is_bare or not text else _LIMIT
    names = [name for each in call.options.get("layer", []) for name in each.split(",")]
    if call.has("by") and call.option("by") not in ("user", "agent"):
        raise UsageError("--by takes user or agent")
    scope = Scope(
        number(call.option("limit"), "--limit", limit, most=1000),
        periods,
        list(map(catalog.layer, names)),
        call.has("history"),
        timeline,
        call.has("semantic"),
        call.option("by"),
    )
    context = number(call.option("context"), "--context", 0, least=0, most=50)
    results = lookup.look_up(ws, call.caller, query, scope)
    if not call.has("json"):
        return Result(
            show.text(ws, call.caller, results, context, timeline), {}, int(not results.hits)
        )
    data = {
        "status": results.status,
        "unmatched": list(results.unmatched),
        "lacking": show.lacking(results),
        "corrected": show.corrected(results),
        "searched": show.searched(ws, results),
        "skipped": [{"path": path, "reason": why} for path, why in ws.skipped.items()],
        "more": results.more,
        "weaker": results.weaker,
        "elsewhere": results.elsewhere,
        "hits": [
            show.as_json(ws, call.caller, results.query, hit, context) for hit in results.hits
        ],
    }
    return Result("", data, int(not results.hits))


def _periods(call: Call) -> list[dates.Period]:
    today = call.ws.now.date()
    day = call.option("on") if call.has("on") else "today" if call.has("today") else None
    if day is None and not call.has("since") and not call.has("until"):
        return []
    first = dates.span(call.option("since"), today)[0] if call.has("since") else _EARLIEST
    ends = dates.periods(call.option("until"), today) if call.has("until") else [("", _LATEST)]
    # "--since today --until friday" means the coming one.
    last = next((end for _, end in ends if end >= first), ends[0][1])
    days = [(_EARLIEST, _LATEST)] if day is None else dates.periods(day, today)
    periods = [(max(first, a), min(last, b)) for a, b in days]
    if all(a > b for a, b in periods):
        raise UsageError(f"the period starts on {periods[0][0]}, after it ends on {periods[0][1]}")
    return [(a, b) for a, b in periods if a <= b]
