"""Who sees what. Every command and hook that prints memory asks `allows`.

An entry belongs to a project, or to none and is then personal. docs/walls.md has the table.
"""

from __future__ import annotations

from collections.abc import Container, Iterable

from .entry import PINNED, Entry
from .source import COPY, Source
from .workspace import Workspace

# How an entry would reach the model: unasked at a start, unasked beside a message, or looked up.
BRIEFING, RECALL, SEARCH = "briefing", "recall", "search"


def allows(
    ws: Workspace, entry: Entry, use: str = SEARCH, named: Container[str] = (), due: str = ""
) -> bool:
    """Tell whether an entry may be shown where this command runs.

    `named` has the projects that a message names, and `due` is the entry's day on the agenda.
    """
    project, is_turn = entry.project, entry.layer.conversation
    if _is_shown_nowhere(ws, entry):
        return False
    is_own = project == ws.project or project in ws.aliases
    if ws.is_scripted:
        return bool(project) and is_own
    if ws.everywhere or is_own:
        return True
    if not project:  # personal, and seen from a project
        is_always_in_view = entry.layer.in_view or PINNED in entry.marks or due == ws.today
        return not is_turn and (use != BRIEFING or is_always_in_view)
    if use == RECALL:
        return not is_turn and project in named
    if ws.project:
        return False
    return use == SEARCH or entry.is_open_task


def visible(ws: Workspace, entries: Iterable[Entry], use: str = SEARCH) -> list[Entry]:
    return [entry for entry in entries if allows(ws, entry, use)]


def shown(ws: Workspace, entries: Iterable[Entry]) -> list[Entry]:
    """As `visible`, for a command that was asked for them, and so says how many it withholds."""
    listed = list(entries)
    ws.elsewhere = (ws.elsewhere or 0) + sum(is_counted(ws, entry) for entry in listed)
    return visible(ws, listed)


def is_counted(ws: Workspace, entry: Entry) -> bool:
    """Tell whether an entry is withheld here, but `--everywhere` would show it."""
    return not (allows(ws, entry) or ws.is_scripted or _is_shown_nowhere(ws, entry))


def allow_personal(ws: Workspace) -> bool:
    """Tell whether what has no entry and no project, such as a host's jobs, may be looked up."""
    return allows(ws, Entry(Source(ws, "", COPY), 0, 0, ""))


def hide_anything(ws: Workspace) -> bool:
    """Tell whether a lookup from here can meet a wall at all."""
    return bool(ws.ignored or ws.is_scripted or (ws.project and not ws.everywhere))


def _is_shown_nowhere(ws: Workspace, entry: Entry) -> bool:
    """A sync tool's twin may bring back what was forgotten, and keeps it until it is joined."""
    return entry.project in ws.ignored or ("conflict" in entry.path and ws.was_forgotten(entry))
