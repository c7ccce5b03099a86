"""Fit sections into a budget of characters, saying what was left out and where it is."""

from __future__ import annotations

_FIRST_SHARE = 3


class Section:
    """Items come most useful first. `more` counts those that the caller already left out."""

    def __init__(self, title: str, where: str, items: list[str], more: int = 0) -> None:
        self.title, self.where, self.items, self.more = title, where, items, more


def fit(title: str, sections: list[Section], limit: int) -> str:
    """Every section gets a few items, in order, before any gets the rest."""
    sections = [section for section in sections if section.items]
    shown = [0] * len(sections)
    for share in (1, _FIRST_SHARE, limit):
        for i, section in enumerate(sections):
            while shown[i] < min(share, len(section.items)):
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
            lines += [
                f"## {section.title}{where}",
                *(f"- {item}" for item in section.items[:count]),
            ]
        if rest := len(section.items) - count + section.more:
            left_out[section.where] = left_out.get(section.where, 0) + rest
    if left_out:
        lines.append("Left out: " + "; ".join(f"{n} in {where}" for where, n in left_out.items()))
    return "\n".join(lines)
