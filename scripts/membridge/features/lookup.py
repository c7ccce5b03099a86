"""A search, with all that can still be done before admitting to a miss."""

from __future__ import annotations

import os

from .. import hosts
from ..core.errors import UsageError
from ..core.walls import Caller
from ..core.workspace import Workspace
from ..search import finder, status
from ..search.query import Query
from ..search.results import Hit, Results, Scope
from ..state import recalls

_CATCH_UP_SECONDS = 1.0
_USED = 3


def look_up(ws: Workspace, caller: Caller, query: Query, scope: Scope) -> Results:
    """Search. On a miss, see whether the answer was said but has not been captured yet."""
    require_workspace(ws)
    results = finder.search(ws, caller, query, scope)
    if results.status != "found" and catch_up(ws):
        results = finder.search(ws, caller, query, scope)
    if scope.semantic and not ws.embedding_url:
        ws.notice("keywords only: no embedding server is set (EMBEDDING_URL)")
    if not results.is_listing and not scope.timeline:
        record_use(ws, results.query, results.hits)
    return results


def require_workspace(ws: Workspace) -> None:
    if not os.path.isdir(ws.root):
        raise UsageError(
            f"there is no workspace at {ws.root}; give --workspace, or run mem-bridge setup"
        )


def record_use(ws: Workspace, query: Query, shown: list[Hit]) -> None:
    """Only a hit that answered, and stood near the top, counts as a use."""
    used = [
        (hit.entry, hit.confidence * hit.score / (shown[0].score or 1))
        for hit in shown[:_USED]
        if hit.confidence >= status.FOUND and hit.chain is None and not hit.outdated_by
    ]
    recalls.record(ws, [term.key.hex() for term in query.terms if not term.is_lent], used)


def catch_up(ws: Workspace, seconds: float = _CATCH_UP_SECONDS) -> int:
    if seconds <= 0 or not hosts.readable(ws):
        return 0
    from . import capture

    ws.lock.seconds = seconds
    return capture.catch_up(ws, seconds)
