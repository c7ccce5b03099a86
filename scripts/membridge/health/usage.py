"""The owner's view: what the hooks put before the model, and what was written down."""

from __future__ import annotations

from collections import Counter

from ..core import clock, walls
from ..core.entry import Entry
from ..core.source import Source
from ..core.text import count
from ..core.typed import Json
from ..core.walls import Caller
from ..core.workspace import Workspace
from ..formats import blocks, markdown
from ..hosts.projects import label
from ..layers import daily, transcripts
from ..state import injections
from ..state.injections import Injection

_KINDS = ("briefing", "recall", "reminder")
_SHOWN = 5


def week(ws: Workspace) -> dict[str, Json]:
    """Count the last seven days' injections, their tokens, and the notes that were written."""
    given = injections.recent(ws)
    kinds = Counter(each.kind for each in given)
    first = clock.shift(ws.today, 1 - injections.DAYS_KEPT)
    logs = [log for log in daily.sources(ws) if first <= log.date <= ws.today]
    notes = [e for log in logs for e in markdown.read(ws, log) if blocks.START not in e.marks]
    totals = {"tokens": sum(each.tokens for each in given), "notes": len(notes)}
    return {kind + "s": kinds[kind] for kind in _KINDS} | totals


def summary(figures: dict[str, Json]) -> str:
    given = ", ".join(count(figures[kind + "s"], kind) for kind in _KINDS)
    cost = f"about {figures['tokens']:,} tokens"
    return f"last 7 days: {given} ({cost}); {count(figures['notes'], 'note')} written"


def latest(ws: Workspace, caller: Caller) -> list[Injection]:
    """Return the last few. Each may quote any conversation of the place where it was given."""
    if caller.is_scripted:  # the person's own sessions in its project had personal notes too
        return []
    given = {_as_turn(ws, each): each for each in injections.recent(ws)}
    shown = [given[turn] for turn in walls.shown(ws, caller, given)][-_SHOWN:]
    return [each._replace(project=each.project and label(ws, each.project)) for each in shown]


def told(injection: Injection) -> str:
    where = f" in {injection.project}" if injection.project else ""
    lines = [f"## {injection.at}: {injection.kind}{where}, about {injection.tokens:,} tokens"]
    lines += injection.text.splitlines()[1:-1] or [injection.text or "(its text is not kept)"]
    return "\n".join(lines + [f"Why: {reason}" for reason in injection.why.splitlines()])


def _as_turn(ws: Workspace, injection: Injection) -> Entry:
    return Entry(Source(ws, "", transcripts.LAYER, place=injection.project), 0, 0, "")
