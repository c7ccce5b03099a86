"""Fit sections into a budget of characters, saying what was left out and where it is."""

from __future__ import annotations

from collections.abc import Sequence

from ..core.entry import Entry
from ..core.text import clip
from ..core.typed import NamedTuple
from ..core.walls import Caller
from ..core.workspace import Workspace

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
    shown = [0] * len(sections)
    rounds = ((0, 0), (1, _FIRST_SHARE), (_FIRST_SHARE, 12), (12, 24), (limit, limit))
    for share, standing_share in rounds:
        for i, section in enumerate(sections):
            most = limit if section.is_binding else standing_share if section.is_standing else share
            while shown[i] < min(most, len(section.items)):
                shown[i] += 1
                if len(_render(title, sections, shown)) > limit:
                    shown[i] -= 1
                    break
    return _render(title, sections, shown)[: max(limit, 0)]


def _render(title: str, sections: list[Section], shown: list[int]) -> str:
    lines = [title]
    left_out: dict[str, int] = {}
    for section, count in zip(sections, shown):
        if count:
            where = f" ({section.where})" if section.where != section.title else ""
            lines += [f"## {section.title}{where}", *_lines(section, count)]
        if rest := len(section.items) - count + section.more:
            left_out[section.where] = left_out.get(section.where, 0) + rest
            if section.is_binding:
                lines.append(f"Too many to fit: read the other {rest} in {section.where} now.")
    if left_out:
        lines.append("Left out: " + "; ".join(f"{n} in {where}" for where, n in left_out.items()))
    return "\n".join(lines)


def _lines(section: Section, count: int) -> list[str]:
    if not section.is_list:
        return section.items[:count]
    if not section.spots:
        return [f"- {item}" for item in section.items[:count]]
    lines, heading = [], ""
    for spot, item in sorted(zip(section.spots, section.items[:count])):
        if spot.heading not in ("", heading):
            lines.append(f"- {spot.heading}:")
        heading = spot.heading
        lines.append(f"{'  ' * bool(heading)}- {item}")
    return lines


def line(ws: Workspace, caller: Caller, entry: Entry, prefix: str) -> str:
    project = (
        f"[{entry.project}]" if entry.project not in ("", caller.project, *caller.aliases) else ""
    )
    columns = f"(under {clip(entry.columns, 80)})" if entry.columns else ""
    return clip(f"{prefix} {project} {entry.shown} {columns}", ITEM_CHARS)
