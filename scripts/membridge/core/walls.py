"""Who sees what. Every command and hook that prints memory asks `allows`.

An entry has one of three places: a project, everywhere, or private. docs/walls.md has the table.
"""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable

from . import NamedTuple
from .entry import EVERYWHERE, PRIVATE, Entry

# How an entry would reach the model: unasked at a start, unasked beside a message, or looked up.
BRIEFING, RECALL, SEARCH = "briefing", "recall", "search"

# Keeps the entries that a caller may see. A command's own also counts the others.
Sieve = Callable[[Iterable[Entry]], list[Entry]]


class Caller(NamedTuple):
    """Who runs a command or a hook. It is worked out once, at the boundary."""

    project: str = PRIVATE  # the mark of the project that it is in
    aliases: tuple[str, ...] = ()  # other marks under which that project's notes were stored
    folder: str = ""  # that project's
    session: str = ""  # a coding host's own id for the session
    is_scripted: bool = False
    only: tuple[str, ...] = ()  # the place that --in names, by each of its marks
    crosses: bool = False  # with --everywhere, it reads behind the walls
    has_flags: bool = True  # it can give those two, as no MCP client can
    ignored: Container[str] = ()  # the projects that are shown nowhere
    forgotten: Container[Entry] = ()  # what a sync has brought back

    def is_in(self, place: str) -> bool:
        return place == self.project or place in self.aliases


def allows(caller: Caller, entry: Entry, use: str = SEARCH) -> bool:
    if use == BRIEFING and entry.is_open_task and not caller.project:
        use = SEARCH  # in private, the open tasks of every project are briefed
    return opens(caller, entry.place, use) and entry not in caller.forgotten


def opens(caller: Caller, place: str, use: str = SEARCH) -> bool:
    """Tell whether a place may be read from where a caller is."""
    if place in caller.ignored:
        return False
    if caller.is_scripted:
        return bool(caller.project) and caller.is_in(place)
    if caller.only:
        return place in caller.only
    if caller.crosses or caller.is_in(place) or place == EVERYWHERE:
        return True
    return not caller.project and use == SEARCH


def visible(caller: Caller, entries: Iterable[Entry], use: str = SEARCH) -> list[Entry]:
    return [entry for entry in entries if allows(caller, entry, use)]


def is_counted(caller: Caller, entry: Entry) -> bool:
    """Tell whether an entry is withheld here, but `--everywhere` would show it."""
    return not allows(caller, entry) and allows(caller._replace(only=(), crosses=True), entry)


def elsewhere(caller: Caller, what: str) -> str:
    """Say that something is behind a wall, and how to see it if the caller can."""
    return f"{what} in other places{'; see --in NAME or --everywhere' * caller.has_flags}."


def hide_anything(caller: Caller) -> bool:
    """Tell whether a lookup from here can meet a wall at all."""
    is_walled = caller.is_scripted or caller.only or (caller.project and not caller.crosses)
    return bool(is_walled or caller.ignored or caller.forgotten)
