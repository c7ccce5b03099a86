"""Conversations in the form that every host gives them."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

from ..core.jsonfile import dig
from ..core.text import digest
from ..core.typed import Json, NamedTuple

# The marks of what the person chose in a question dialog, and of a plan that they approved.
ANSWER, PLAN = "kind:answer", "kind:plan"
PASTE_TAG = r"\n?</?pasted_content[^>\n]{0,80}>\n?"
_ENCODED, _ENCODED_CHARS = r"[A-Za-z0-9+/]{60,}(?:\n[A-Za-z0-9+/]{60,})*=*", 4000
PRIVATE_TAG = r"(?i:<\s?private\s?>)"
# A tag in these is not the person's own. One that is never closed hides no tag.
_QUOTED = r"(?s)<pasted_content.*?(?=</?pasted_content)|```.*?```|~~~.*?~~~|(?<!\w)`[^`\n]+`"


def short_name(session: str) -> str:
    """Return the name by which captured turns tell their session."""
    return digest(session)[:6]


def without_private(text: str) -> str:
    """Return what comes before a <private> that is outside pastes and code."""
    if "<" not in text or not re.search(PRIVATE_TAG, text):
        return text
    tags = (found for found in re.finditer(f"{_QUOTED}|({PRIVATE_TAG})", text) if found[1])
    return next((text[: tag.start()] for tag in tags), text)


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
    def is_request(self) -> bool:
        return self.role == "user" and ANSWER not in self.kinds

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
        # The first and last times of what the person took back.
        self.withdrawn: list[list[int]] = dig(stored, "withdrawn", [])
        self.is_private: bool = dig(stored, "is_private", False)  # from here on
        self.tail: str = dig(stored, "tail", "")  # names the bytes before `position`
        self.exchange: Json = dig(stored, "exchange", None)

    def public(self, text: str, is_owners: bool) -> str:
        """Return what may be kept of a turn. The owner's tag ends that for the conversation."""
        if self.is_private:
            return ""
        kept = without_private(text) if is_owners else text
        self.is_private = kept != text
        return kept

    def note(self, turn: Turn) -> None:
        if turn.is_request and not self.is_private:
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
    file: str = ""  # if positions are offsets in one

    def kept(self, cursor: Cursor) -> Iterator[Turn | None]:
        """As `turns`, but only the words."""
        for turn in self.turns(cursor):
            yield turn._replace(text=_worded(turn.text)) if turn and turn.text.strip() else None


def _worded(text: str) -> str:
    """Leave out pictures and other files in base64, which nobody can search or read."""

    def shortened(run: re.Match[str]) -> str:
        is_encoded = len(run[0]) > _ENCODED_CHARS and not (run[0].islower() or run[0].isdigit())
        return f"[{len(run[0]):,} characters of encoded data]" if is_encoded else run[0]

    return (re.sub(_ENCODED, shortened, text) if text[_ENCODED_CHARS:] else text).strip()
