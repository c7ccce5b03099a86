"""What is going on now: CONTEXT.md, CURRENT.md, and the tasks of each place that is not private."""

from __future__ import annotations

import os
import re
from collections.abc import Callable

from ..core import bundle, clock, files, twins
from ..core.entry import Entry
from ..core.source import PRIVATE, Layer, Source, file_of, names, place_named
from ..core.workspace import Workspace
from ..formats.board import Board, Column
from . import daily

LAYER = Layer("working", tasks=True)
# Items age out of these sections, so "Decisions needed" must not pass for one.
_ALONE = r"(?= ?\(|\W*$)"
LAYOUT = {
    "in_progress": Column("🔴 In Progress", "in.progress"),
    "pending": Column("🟡 Pending", "pending|waiting|blocked"),
    "decisions": Column("📌 Recent Decisions", "(?:recent )?decisions" + _ALONE),
    "discussions": Column("💬 Today's Discussions", "(?:today.?s )?discussions?" + _ALONE),
}
TASKS = "memory/project-tasks"
DECISION_DAYS = 14
DECISION_COUNT = 10
_UPDATED = (
    r"(?m)^([\W_]{0,6}(?i:last.updated)[*_]{0,2}:[*_\s]{0,4})"
    r"(never|\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d(?::\d\d)?(?: ?[A-Z]{1,5}\b)?)?)"
)


def sources(ws: Workspace) -> list[Source]:
    own = ("CONTEXT.md", "CURRENT.md")
    found = twins.family(ws.path("memory"), *own) + twins.family(ws.root, *own)
    listed = [_tasks(ws, name) for name in names(ws, TASKS, ".md")]
    return [Source(ws, path, LAYER, _entries) for path in found] + listed


def list_of(ws: Workspace, place: str) -> Source:
    """Return the file that a place's new tasks go to."""
    return _tasks(ws, file_of("", place)) if place else find(ws, "CONTEXT.md")


def find(ws: Workspace, name: str) -> Source:
    """Return the file that people keep, in memory/ or the root, or else the one to create."""
    kept = (source for source in sources(ws) if source.path.endswith(name))
    return next(kept, Source(ws, ws.path("memory/" + name), LAYER, _entries))


def board(ws: Workspace) -> Board:
    source = find(ws, "CONTEXT.md")
    return Board(source, LAYOUT, ws.read(source.file))


def edit(ws: Workspace, source: Source, change: Callable[[Board], object]) -> None:
    """Past discussions leave first, because the new stamp would redate them."""
    empty = "# Tasks\n" if source.path.startswith(TASKS) else bundle.template("CONTEXT.md")

    def changed(text: str) -> str:
        context = Board(source, LAYOUT, text or empty)
        _age_out(ws, context, _past_discussions(ws, context))
        change(context)
        if context.text == text:
            return text
        return re.sub(_UPDATED, lambda old: f"{old[1]}{ws.today} {ws.time}", context.text, count=1)

    with ws.writing():
        files.rewrite(source.file, changed)


def tidy(ws: Workspace) -> None:
    """Create CONTEXT.md if it is missing, and move what is old to the log."""
    edit(
        ws, list_of(ws, PRIVATE), lambda context: _age_out(ws, context, _old_decisions(ws, context))
    )


def add_decision(ws: Workspace, decision: Entry) -> None:
    """List a private decision as recent, once."""

    def change(context: Board) -> None:
        context.remove(_listed(context, [decision]))
        context.add("decisions", f"{decision.date}: {decision.text}", top=True)
        _age_out(ws, context, _old_decisions(ws, context))

    if not decision.place:
        edit(ws, list_of(ws, PRIVATE), change)


def drop_decisions(ws: Workspace, replaced: list[Entry]) -> None:
    """Stop listing decisions whose records were replaced."""
    records = [entry for entry in replaced if entry.layer is not LAYER]
    if _listed(board(ws), records):
        edit(ws, list_of(ws, PRIVATE), lambda context: context.remove(_listed(context, records)))


def stamped_once(text: str) -> str:
    """Keep the latest of the last-updated lines that joining two versions leaves side by side."""

    def latest(pair: re.Match[str]) -> str:
        lines = pair[1], pair[4]
        return lines[pair[6].removeprefix("never") > pair[3].removeprefix("never")]

    line = f"({_UPDATED.removeprefix('(?m)')}.*\n)"
    return re.sub(rf"(?m){line}\s*{line}", latest, text, count=1)


def _tasks(ws: Workspace, name: str) -> Source:
    return Source(ws, ws.path(f"{TASKS}/{name}"), LAYER, _entries, place=place_named(name))


def _listed(context: Board, decisions: list[Entry]) -> list[Entry]:
    said = {(entry.project, entry.gist) for entry in decisions}
    return [item for item in context.items("decisions") if (item.project, item.gist) in said]


def _entries(source: Source, text: str) -> list[Entry]:
    entries = Board(source, LAYOUT, text).entries()
    return [entry for entry in entries if not re.fullmatch(_UPDATED + "[*_]*", entry.text)]


def _updated(ws: Workspace, context: Board) -> str:
    stamp = re.search(_UPDATED, context.text)
    if day := clock.leading_day(stamp[2] if stamp else ""):
        return day
    file = context.source.file
    return clock.at(os.path.getmtime(file)).date().isoformat() if os.path.exists(file) else ws.today


def _past_discussions(ws: Workspace, context: Board) -> list[Entry]:
    items = context.items("discussions")
    for item in items:
        item.date = item.date or _updated(ws, context)
    return [item for item in items if item.date < ws.today]


def _old_decisions(ws: Workspace, context: Board) -> list[Entry]:
    """One without a date has no known age, so it stays until someone removes it."""
    dated = [item for item in context.items("decisions") if item.date]
    dated.sort(key=lambda item: item.date, reverse=True)
    cutoff = clock.shift(ws.today, -DECISION_DAYS)
    return [item for n, item in enumerate(dated) if n >= DECISION_COUNT or item.date < cutoff]


def _age_out(ws: Workspace, context: Board, items: list[Entry]) -> None:
    for day in {item.date for item in items}:
        daily.adopt(ws, day, [item for item in items if item.date == day])
    context.remove(items)
