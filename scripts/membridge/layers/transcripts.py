"""memory-transcripts/: captured turns, verbatim, in a file for each day and place.

They sit outside memory/ because the host indexes, trusts and promotes any Markdown in there.
"""

from __future__ import annotations

import re

from ..core import clock, files, redaction
from ..core.entry import FORGOTTEN, SESSION, WITHDRAWN, Entry
from ..core.source import Layer, Source, file_of, names
from ..core.workspace import Workspace
from ..formats import markdown
from ..hosts.turns import Turn, short_name

LAYER = Layer("transcript", appended=True, conversation=True)
FOLDER = "memory-transcripts"


def sources(ws: Workspace) -> list[Source]:
    return [
        Source(ws, ws.path(f"{FOLDER}/{name}"), LAYER, date=clock.leading_day(name))
        for name in names(ws, FOLDER, ".md")
    ]


def is_outside(entry: Entry) -> bool:
    """Tell whether an entry comes from a group, or from an exchange with someone else."""
    return entry.layer.conversation and entry.text.startswith("[")


def save(ws: Workspace, turns: list[Turn]) -> int:
    """Append the turns that are not there yet, each to its own day. Return how many."""
    days: dict[str, list[Turn]] = {}
    for turn in sorted(turns, key=lambda turn: turn.ms):
        days.setdefault(clock.day_and_time(turn.ms)[0], []).append(turn)
    with ws.writing():
        return sum(_save_day(ws, day, said) for day, said in days.items())


def withdraw(ws: Workspace, session: str, first_ms: int, last_ms: int) -> None:
    """Mark a session's turns of some time as taken back. Their lines stay where they are."""

    def marked(match: re.Match[str]) -> str:
        return match[0] + f" {WITHDRAWN}" * (first_ms <= int(match[1]) <= last_ms)

    own = rf"(?m)^  <!-- turn:\S+@(\d+) {SESSION}{short_name(session)}(?! {WITHDRAWN})"
    first, last = (clock.day_and_time(ms)[0] for ms in (first_ms, last_ms))
    with ws.writing():
        for source in (each for each in sources(ws) if first <= each.date <= last):
            files.rewrite(source.file, lambda text: re.sub(own, marked, text))


def forgotten_marks(ws: Workspace, first_day: str) -> set[str]:
    """Return the marks that `forget --entry` has left of the turns since a day."""
    texts = (ws.read(source.file) for source in sources(ws) if source.date >= first_day)
    stub = rf" — {re.escape(FORGOTTEN)}\s+<!-- turn:(\S+) "
    return {mark for text in texts for mark in re.findall(stub, text)}


def latest_ms(ws: Workspace) -> int:
    """Return the time of the last captured turn."""
    listed = sources(ws)
    texts = (ws.read(source.file) for source in listed if source.date == listed[0].date)
    return max((int(ms) for t in texts for ms in re.findall(r"<!-- turn:\S+@(\d+) ", t)), default=0)


def entry(ws: Workspace, turn: Turn) -> Entry:
    """Return a turn as it would be stored, but for its words."""
    return Entry(Source(ws, "", LAYER), 0, 0, "", marks=markdown.mark("project", turn.project))


def _save_day(ws: Workspace, day: str, turns: list[Turn]) -> int:
    # After a change of time zone, a turn may already be in the day before or after.
    days, folder = [clock.shift(day, n) for n in (-1, 0, 1)], ws.path(FOLDER)
    around = (files.read_text(f"{folder}/{n}") for n in files.names(folder) if n[:10] in days)
    known = {mark for text in around for mark in re.findall(r"<!-- turn:(\S+) ", text)}
    new = {turn.mark: turn for turn in turns if turn.mark not in known}.values()
    for project in dict.fromkeys(turn.project for turn in new):
        files.make_ignored_folder(folder)
        items = "".join(_item(turn) for turn in new if turn.project == project)
        _append(f"{folder}/{file_of(day, project)}", day, items)
    return len(new)


def _append(path: str, day: str, items: str) -> None:
    files.append(path, lambda old: markdown.separator(old, day) + items)


def _item(turn: Turn) -> str:
    text = f"{turn.speaker}: {redaction.mask(turn.text)}"
    marks = (
        f"turn:{turn.mark}",
        SESSION + short_name(turn.session),
        *turn.kinds,
        *markdown.mark("project", turn.project),
    )
    return markdown.item(text, clock.day_and_time(turn.ms)[1], marks)
