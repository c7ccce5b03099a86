"""The notes that a message needs, though it does not ask for them."""

from __future__ import annotations

from ..core.text import quote
from ..core.workspace import Workspace
from ..search import finder, query, report
from ..search.results import Results, Scope


def recall(ws: Workspace, message: str, catch_up: bool = False) -> Results:
    return finder.search(ws, query.parse(message[:9000], ws.now.date()), Scope(3))


def quoted(ws: Workspace, results: Results) -> str:
    shown = report.blocks(ws, results.query, results.hits, 1500)
    return quote("recall", "\n".join(shown)) if shown else ""


def block(ws: Workspace, message: str) -> str:
    """Return the quoted text to put before the model. Empty if nothing is relevant."""
    return quoted(ws, recall(ws, message))
