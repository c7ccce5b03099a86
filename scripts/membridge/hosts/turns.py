"""Conversations in the form that every host gives them."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

from ..core.jsonfile import dig
from ..core.text import digest
from ..core.typed import Json, NamedTuple

# The marks of what the person chose in a question dialog, and of a plan that they approved.
ANSWER, PLAN = "kind:answer", "kind:plan"
_PRIVATE_TAG = r"(?i)<\s?(/?)\s?private\s?>"


def short_name(session: str) -> str:
    """Return the name by which captured turns tell their session."""
    return digest(session)[:6]


def without_private(text: str) -> str:
    """Remove what is between <private> and </private>. Spans nest, and an open one has no end."""
    kept, start, depth = [], 0, 0
    for tag in re.finditer(_PRIVATE_TAG, text) if "<" in text else ():
        if not tag[1]:
            if not depth:
                kept.append(text[start : tag.start()])
            depth += 1
        elif depth:
            depth, start = depth - 1, tag.end()
    return "".join(kept if depth else [*kept, text[start:]])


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
    kinds: tuple[str, ...] = ()  # the marks that say what sort of turn it is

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
        # When the context was last compacted. The model has what was said since.
        self.context_ms: int = dig(stored, "context_ms", 0)
        self.exchange: Json = dig(stored, "exchange", None)

    def note(self, turn: Turn) -> None:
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
