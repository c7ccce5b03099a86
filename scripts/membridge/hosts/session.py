"""What both kinds of transcript store offer."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from ..core.hints import Json

# An event and the position after it. The event is None when it cannot be read.
Events = Iterator[tuple[Json, int]]


class Session:
    """One stored conversation.

    `read` yields its events from a position, and `end` is the position after the last one.
    Positions hold only while `generation` stays the same.
    """

    def __init__(
        self, name: str, key: str, generation: str, end: int, read: Callable[[int], Events]
    ) -> None:
        self.name, self.key, self.generation, self.end, self.read = name, key, generation, end, read
        self.group = self.machine = self.deleted = False
        self.updated_ms = float("inf")
