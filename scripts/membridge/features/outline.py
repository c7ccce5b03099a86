"""Fit sections into a budget of characters, saying what was left out and where it is."""

from __future__ import annotations

import sys
from collections.abc import Sequence

from ..agenda import days
from ..core import NamedTuple
from ..core.entry import PINNED, Entry
from ..core.text import clip
from ..core.walls import Caller
from ..core.workspace import Workspace
from ..hosts.projects import label
from ..memory.boards import CLOSED

ITEM_CHARS = 240
_FIRST_SHARE = 3


class Spot(NamedTuple):
    """Where an item stands when its section is read, and under which heading."""

    order: tuple[str, int]
    heading: str


class Section(NamedTuple):
    """Items come most useful first. `more` counts those that the caller already left out."""

    title: str
    where: str
    items: list[str]
    more: int = 0
    spots: Sequence[Spot] = ()
    is_standing: bool = False  # it matters on every day, and so gets its room before the others
    is_binding: bool = False  # it gets all the room that it needs, before any other gets some
    is_list: bool = True  # if not, its items are laid out already


def fit(title: str, sections: list[Section], limit: int) -> str:
    """Every section gets a few items, in order, before any gets the rest."""
    sections = [section for section in sections if section.items]
    shown: list[list[int]] = [[] for _ in sections]
    rounds = ((0, 0), (1, _FIRST_SHARE), (_FIRST_SHARE, 12), (12, 24), (limit, limit))
    for share, standing_share in rounds:
        for section, chosen in zip(sections, shown):
            most = limit if section.is_binding else standing_share if section.is_standing else share
            for i in range(chosen[-1] + 1 if chosen else 0, len(section.items)):
                if len(chosen) >= most:
                    break
                chosen.append(i)
                if len(_render(title, sections, shown)) > limit:
                    chosen.pop()
                    # A long rule is never cut, but must not keep out those after it.
                    if len(section.items[i]) <= ITEM_CHARS:
                        break
    return _render(title, sections, shown)[: max(limit, 0)]


def line(ws: Workspace, caller: Caller, entry: Entry, prefix: str) -> str:
    is_other = entry.project and not caller.is_in(entry.project)
    project = f"[{label(ws, entry.project)}]" if is_other else ""
    columns = f"(under {clip(entry.columns, 80)})" if entry.columns else ""
    return shortened(entry, f"{prefix} {project} {with_day(ws, entry, entry.shown)} {columns}")


def with_day(ws: Workspace, entry: Entry, text: str) -> str:
    """Put the next day of a --due before a text, or else the last. A reader sees no marks."""
    series = [] if entry.text.startswith(CLOSED) else days.told(entry)
    if late := days.missed(entry, ws.today):
        return f"(was due {days.with_weekday(late)}) {text}"
    if coming := days.falling(series, ws.today, days.FOREVER, 1):
        return f"(due {days.with_weekday(coming[0])}) {text}"
    past = days.falling(series, "", ws.today, sys.maxsize)
    return f"(was due {days.with_weekday(past[-1])}) {text}" if past else text


def shortened(entry: Entry, text: str, limit: int = ITEM_CHARS) -> str:
    """Make one line of what is said of an entry. A rule stays whole: its end may be a condition."""
    is_rule = entry.occasions or PINNED in entry.marks or entry.layer.in_view
    return clip(text, sys.maxsize if is_rule and not entry.state else limit)


def _render(title: str, sections: list[Section], shown: list[list[int]]) -> str:
    lines = [title]
    left_out: dict[str, int] = {}
    for section, chosen in zip(sections, shown):
        if chosen:
            where = f" ({section.where})" if section.where != section.title else ""
            lines += [f"## {section.title}{where}", *_lines(section, chosen)]
        if rest := len(section.items) - len(chosen) + section.more:
            left_out[section.where] = left_out.get(section.where, 0) + rest
            if section.is_binding:
                lines.append(f"Too many to fit: read the other {rest} in {section.where} now.")
    if left_out:
        lines.append("Left out: " + "; ".join(f"{n} in {where}" for where, n in left_out.items()))
    return "\n".join(lines)


def _lines(section: Section, chosen: list[int]) -> list[str]:
    if not section.is_list:
        return [section.items[i] for i in chosen]
    if not section.spots:
        return [f"- {section.items[i]}" for i in chosen]
    lines, heading = [], ""
    for spot, item in sorted((section.spots[i], section.items[i]) for i in chosen):
        if spot.heading not in ("", heading):
            lines.append(f"- {spot.heading}:")
        heading = spot.heading
        lines.append(f"{'  ' * bool(heading)}- {item}")
    return lines
