"""The earlier notes that a new one may outdate."""

from __future__ import annotations

from ..core.entry import Entry
from ..core.workspace import Workspace
from ..formats import markdown
from ..layers import catalog
from . import confidence
from .finder import Scope, Search
from .query import Query


def earlier(ws: Workspace, note: Entry) -> list[Entry]:
    """Return at most three that still stand, the likeliest first."""
    scope = Scope(3)
    scope.layers, scope.corrects_typos = [each for each in catalog.LAYERS if each.prose], False
    words = " ".join(note.headings) or note.text[:1000]
    return [
        hit.entry
        for hit in Search(ws, Query(words, ws.now.date()), scope).hits
        if hit.confidence >= confidence.STRONG and markdown.ECHO not in hit.entry.marks
    ]
