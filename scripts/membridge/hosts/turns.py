"""Conversations in the form that every host gives them."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

from ..core.jsonfile import dig
from ..core.text import digest
from ..core.typed import Json, NamedTuple

_IN_CONTEXT = 60


def short_name(session: str) -> str:
    """Return the name by which captured turns tell their session."""
    return digest(session)[:6]


class Turn(NamedTuple):
    """One message. `sender` names whoever other than the owner began the exchange."""

    session: str
    event: str
    ms: int
    role: str
    text: str
    asked_ms: int  # when the exchange began
    group: bool = False
    sender: str = ""
    project: str = ""

    @property
    def mark(self) -> str:
        return f"{re.sub(r'[^A-Za-z0-9_.]+', '-', self.event)}@{self.ms}"

    @property
    def speaker(self) -> str:
        name = " ".join(re.sub(r"[\[\]:]", " ", self.sender).split())[:40]
        if self.role == "assistant":
            name = "Agent"
        if self.group:
            return f"[group] {name or 'someone'}"
        return f"[other sender] {name or 'User'}" if self.sender else name or "User"


class Cursor:
    """How far a session has been read. `exchange` is the host's own, and only it looks inside."""

    def __init__(self, stored: Json = None) -> None:
        self.key: str = dig(stored, "key", "")
        self.generation: str = dig(stored, "generation", "")
        self.position: int = dig(stored, "position", 0)
        self.unread: int = dig(stored, "unread", 0)
        # When something was last said, the marks of the messages that have had no reply, and
        # whether the host has restarted since.
        self.active_ms: int = dig(stored, "active_ms", 0)
        self.waiting: list[str] = dig(stored, "waiting", [])
        self.restarted: bool = dig(stored, "restarted", False)
        # The marks of the latest turns since the last compaction.
        self.in_context: list[str] = dig(stored, "in_context", [])
        self.exchange: Json = dig(stored, "exchange", None)

    def note(self, turn: Turn) -> None:
        self.in_context = [*self.in_context[1 - _IN_CONTEXT :], turn.mark]
        if turn.role == "user":
            self.waiting = [*self.waiting[-4:], turn.mark]


class Session(NamedTuple):
    """One stored conversation.

    `turns` yields each event after a cursor, as a turn or None, and moves the cursor along. `end`
    is the position after the last event. Positions hold only while `generation` stays the same.
    """

    name: str
    key: str
    generation: str
    end: int
    turns: Callable[[Cursor], Iterator[Turn | None]]
    updated_ms: float = float("inf")
    group: bool = False
    deleted: bool = False
