"""What happens when a day or a session starts, and the recaps in today.md."""

from __future__ import annotations

import time

from ..agenda import days
from ..core import walls
from ..core.entry import Entry
from ..core.text import clip
from ..core.walls import Caller, Sieve
from ..core.workspace import Workspace
from ..formats import markdown
from ..memory import boards, daily, forgotten, fresh, pins, prose, turns
from ..memory.ledger import Ledger
from . import briefing, capture

_RECAP_ENTRIES = 15
_SWEEP_SECONDS = 3


def prepare(ws: Workspace) -> bool:
    """Rotate the fresh layer and tidy CONTEXT.md. Return whether the fresh layer changed."""
    with ws.writing():
        rotated = fresh.rotate(ws)
        boards.tidy_context(ws)
        return rotated


def wake(ws: Workspace, seconds: float, tells: bool = False) -> str:
    """Do what comes before a briefing. The briefing matters more, so a fault is only a notice.

    If it `tells`, return a line on what another machine forgot, to go after the briefing.
    """
    capture.catch_up(ws, seconds)
    news, deadline = "", time.monotonic() + _SWEEP_SECONDS
    with ws.trying("what another machine forgot may still be here"):
        if forgotten.load(ws):
            from . import forget

            forget.sweep(ws, _SWEEP_SECONDS)
            news = forget.news(ws, deadline - time.monotonic()) if tells else ""
    with ws.trying("the start was not saved"), ws.writing():
        for step in (
            fresh.rotate,
            boards.tidy_context,
            pins.move_home,
            pins.follow_records,
            turns.put_in_git,
            _drop_ended_pins,
            prose.put_awaited_block,
            _log_start,
        ):
            with ws.trying("the start was not saved in full"):
                step(ws)
    return news and f"\nTell the person: {news}"


def recap(ws: Workspace, caller: Caller, shown: Sieve, of_today: bool) -> tuple[str, list[str]]:
    """Put extracts of today, or of the last active day, into today.md. Return the day and them."""
    with ws.writing():
        fresh.rotate(ws)  # it may add to the logs
    known, logs = Ledger.load(ws), daily.sources(ws)
    with ws.writing():
        if of_today:
            entries = shown(daily.entries(ws, logs, ws.today))
        else:
            entries = next(briefing.earlier_days(ws, caller, logs, walls.SEARCH), [])
        if not entries:
            return "", []
        day, standing = entries[0].date, known.standing(entries)
        own = [entry for entry in standing if not entry.project]  # today.md is private
        if own and not caller.project:
            kept = _extracts(own)
            title = f"{day} ({len(kept)} of {len(own)} entries in {own[0].path})"
            fresh.put_recap(ws, "wrap" if of_today else "recap", title, kept)
        return day, _extracts(standing)


def _drop_ended_pins(ws: Workspace) -> None:
    """OpenClaw loads MEMORY.md itself, and would take such a line for true. Its note stays."""
    lines = filter(prose.citation, markdown.parse(home := prose.home(ws), ws.read(home.file)))
    if ended := [pins.original(ws, line) or line for line in lines if days.ended(line, ws.today)]:
        pins.replace(ws, ended, [])


def _log_start(ws: Workspace) -> None:
    """Once a day, whichever project starts first."""
    if f"<!-- {markdown.START}" not in ws.read(f"memory/{ws.today}.md"):
        daily.log(ws, "Session started.", (markdown.START,))


def _extracts(entries: list[Entry]) -> list[str]:
    latest = entries[-_RECAP_ENTRIES:]
    return [clip(f"{e.time} {e.statement}", 200).replace("<!--", "<\\!--") for e in latest]
