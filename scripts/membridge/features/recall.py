"""The notes that a message needs, though it does not ask for them."""

from __future__ import annotations

from ..core.text import quote
from ..core.workspace import Workspace
from ..layers import transcripts
from ..search import confidence, report
from ..search.finder import Scope, Search
from ..search.query import Query


def block(ws: Workspace, message: str) -> str:
    """Return the quoted text to put before the model. Empty if nothing is relevant."""
    scope = Scope(8)
    scope.corrects_typos = False
    search = Search(ws, Query(message[:10_000], ws.now.date()), scope)
    strong = [
        hit
        for hit in search.hits
        if search.query.is_distinctive and hit.confidence >= confidence.STRONG
        if not transcripts.is_outside(hit.entry)
    ][:3]
    return (
        quote("recall", "\n".join(report.block(search, h, 500, 0) for h in strong))
        if strong
        else ""
    )
