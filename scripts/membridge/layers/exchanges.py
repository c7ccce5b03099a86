"""Captured turns as exchanges: what the person asked, with how the agent closed it."""

from __future__ import annotations

from ..core.entry import SCRIPTED, WITHDRAWN, Entry, place_marks
from ..core.walls import Caller
from ..hosts.turns import ANSWER, PLAN
from ..language import cues
from . import transcripts

# What an agent says before it calls a tool mostly ends like this.
_NARRATION = (":", "…", "...", "：")


class Exchange:
    """A request, and the agent's last words on it and on each "go on" or "thanks" that followed."""

    def __init__(self, request: Entry) -> None:
        self.request = self.last = request
        self.closings: list[Entry] = []
        self.answers: list[Entry] = []  # what the person chose in the agent's dialogs
        self._is_answered = False

    def add(self, turn: Entry) -> None:
        self.last = turn
        if ANSWER in turn.marks:
            self.answers.append(turn)
        elif turn.speaker != "Agent":
            self._is_answered = False
        elif not turn.text.endswith(_NARRATION):
            if self._is_answered:  # that was not the last word after all
                self.closings.pop()
            self.closings.append(turn)
            self._is_answered = PLAN not in turn.marks

    @property
    def reply(self) -> Entry | None:
        """The closing that says most, which is not the one that answers "thanks"."""
        if len(self.closings) < 2:
            return self.closings[0] if self.closings else None
        return max(reversed(self.closings), key=lambda turn: len(cues.telling(said(turn)[:400])))


def said(turn: Entry) -> str:
    """Return a turn's words, without its speaker."""
    return turn.text.partition(": ")[2] if turn.speaker else turn.text


def is_own(turn: Entry) -> bool:
    """Tell whether a turn is of the person's own conversations, and was not taken back."""
    is_void = SCRIPTED in turn.marks or WITHDRAWN in turn.marks or turn.is_forgotten
    return not (is_void or transcripts.is_outside(turn))


def may_be_here(caller: Caller, data: bytes) -> bool:
    """Tell quickly whether a file can have turns of this project. It spares parsing the others."""
    marks = [mark for name in (caller.project, *caller.aliases) for mark in place_marks(name)]
    is_own = caller.project and not (caller.crosses or caller.only)
    return not is_own or any(mark.encode() in data for mark in marks)


def gather(turns: list[Entry]) -> list[Exchange]:
    """Pair up turns that are in the order of their files. Sessions that ran at once stay apart."""
    found: list[Exchange] = []
    current: dict[tuple[str, str], Exchange] = {}
    for turn in filter(is_own, turns):
        thread = turn.project, turn.session
        exchange = current.get(thread)
        # A session can start from the plan of another.
        is_opening = turn.speaker != "Agent" or PLAN in turn.marks
        if is_opening and not (exchange and _goes_on(turn)):
            exchange = current[thread] = Exchange(turn)
            found.append(exchange)
        elif exchange:  # else its request is in an earlier file
            exchange.add(turn)
    return found


def _goes_on(turn: Entry) -> bool:
    is_command = said(turn).startswith("/")
    return (
        ANSWER in turn.marks
        or PLAN in turn.marks
        or (not is_command and cues.only_steers(said(turn)))
    )
