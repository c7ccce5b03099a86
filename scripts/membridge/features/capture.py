"""Copy what was said from the hosts' stores into the transcript layer.

What makes this happen exactly once is the mark on each saved turn, not the cursor.
"""

from __future__ import annotations

import math
import os
import time
from collections.abc import Callable, Iterable, Iterator, Sequence

from .. import hosts
from ..core import settings
from ..core.text import count
from ..core.typed import NamedTuple
from ..core.workspace import Workspace
from ..hosts import lines
from ..hosts.host import Host
from ..hosts.turns import Cursor, Session, Turn
from ..layers import transcripts
from ..state import cursors, forgotten, pauses
from .removed import Removed

_BATCH = 2000
_QUICK_BYTES = 1024 * 1024
_CLOCK_SLACK_MS = 60_000


class Captured(NamedTuple):
    saved: int
    unread: int
    is_complete: bool


def run(
    ws: Workspace,
    host: Host,
    seconds: float = math.inf,
    progress: Callable[[int], None] = lambda saved: None,
    since_ms: float = math.inf,
    own: str = "",
) -> Captured:
    """Make one pass over a host's sessions. With no deadline, what was unread is tried again.

    `since_ms` reaches back to what was passed over, so no cursor holds. The session `own` is read
    first, and whole.
    """
    deadline, saved = time.monotonic() + seconds, 0
    stored = cursors.load(ws, host) if since_ms == math.inf else {}
    first = min(since_ms, host.since_ms)
    paused = pauses.spans(ws, pauses.EVERY_HOST) + pauses.spans(ws, host.name)
    paused = [(start, min(end, since_ms - 1)) for start, end in paused]
    with host.sessions() as sessions:
        wanted = [s for s in sessions if not s.deleted and is_wanted(ws, s.group)]
        wanted = changed_since(wanted, first)
        current = {s.name: _cursor(s, stored.get(s.name), seconds == math.inf) for s in wanted}
        behind = [s for s in wanted if current[s.name].position < s.end]
        # With little time, what was said last matters most.
        behind.sort(key=lambda session: (session.key != own, -session.updated_ms))
        slow = [s for s in behind if seconds < math.inf and _is_slow(s)]
        for batch in _batches([s for s in behind if s not in slow], current, deadline, own):
            batch = [t for t in batch if t.ms >= first and not is_within(t.asked_ms, paused)]
            with ws.writing():
                saved += save(ws, batch)
                _withdraw(ws, {s.key for s in behind}, current)
                cursors.save(ws, host, current)
            progress(saved)
    is_cut = time.monotonic() > deadline and any(current[s.name].position < s.end for s in behind)
    is_cut |= any(s.name.removesuffix(".zst") not in stored for s in slow)
    return Captured(saved, sum(cursor.unread for cursor in current.values()), not is_cut)


def catch_up(ws: Workspace, seconds: float, first: Host | None = None, own: str = "") -> int:
    """Capture on the way to something else, which goes on whatever happens here."""
    saved, deadline = 0, time.monotonic() + seconds
    found = hosts.readable(ws) if is_on(ws) else []
    for host in sorted(found, key=lambda host: host is not first):
        with ws.trying("could not catch up with the host"):
            if not host.why_unowned:
                done = run(ws, host, deadline - time.monotonic(), own=own)
                saved += done.saved
                if not done.is_complete:
                    ws.notice("some turns are not captured yet; run mem-bridge capture")
    return saved


def is_on(ws: Workspace) -> bool:
    """Tell whether capture is on, and note when that has changed.

    The moment of a switch is not known, so a pause runs from the last captured turn to the last
    edit of the settings.
    """
    is_off: bool = ws.settings["capture"] == "off"
    if not ws.why_closed and is_off != pauses.is_open(ws, pauses.EVERY_HOST):
        with ws.trying("the switch of capture was not noted"):
            edited = min(os.path.getmtime(ws.path(settings.PATH)), ws.now.timestamp()) * 1000
            pauses.switch(
                ws, pauses.EVERY_HOST, transcripts.latest_ms(ws) + 1 if is_off else edited
            )
    return not is_off


def is_within(ms: float, spans: Iterable[Sequence[float]]) -> bool:
    return any(first <= ms <= last for first, last in spans)


def save(ws: Workspace, turns: list[Turn]) -> int:
    with ws.writing():  # so that `forget` cannot come between the check and the write
        return transcripts.save(ws, unforgotten(ws, [t for t in turns if is_wanted(ws, t.group)]))


def changed_since(sessions: list[Session], ms: float) -> list[Session]:
    """Most of a long history need not be opened."""
    return [session for session in sessions if session.updated_ms >= ms - _CLOCK_SLACK_MS]


def is_wanted(ws: Workspace, group: bool) -> bool:
    return not group or ws.settings["capture"] == "all"


def unforgotten(ws: Workspace, turns: list[Turn]) -> list[Turn]:
    """Leave out a turn that was removed, or whose phrase was forgotten after its exchange began."""
    records, gone = forgotten.load(ws) if turns else [], Removed(ws)

    def is_forgotten(turn: Turn) -> bool:
        later = [record for record in records if turn.asked_ms <= record["until_ms"]]
        said = f"{turn.project}\n{turn.text}"
        return bool(forgotten.with_phrase(later, turn.project, said)) or gone.has(
            f"turn:{turn.mark}"
        )

    return [turn for turn in turns if not is_forgotten(turn)] if records else turns


def unread_notice(unread: int) -> str:
    what = count(unread, "turn or archive", "turns or archives")
    return f"{what} could not be read: damaged, or compressed (install zstd)"


def _cursor(session: Session, stored: Cursor | None, retries: bool) -> Cursor:
    holds = stored and stored.generation == session.generation and stored.position <= session.end
    if stored and holds and stored.tail and stored.position < session.end:
        holds = stored.tail == lines.tail(session.file, stored.position)
    if stored and holds and not (retries and stored.unread):
        return stored
    return Cursor({"key": session.key, "generation": session.generation})


def _is_slow(session: Session) -> bool:
    """A compressed file is read whole or not at all, so a large one can outlast a hook."""
    return session.file.endswith(".zst") and session.end > _QUICK_BYTES


def _withdraw(ws: Workspace, keys: set[str], current: dict[str, Cursor]) -> None:
    """A session may have several files, and take back in one what was said in another."""
    for cursor in (each for each in current.values() if each.key in keys):
        for first, last in cursor.withdrawn:
            transcripts.withdraw(ws, cursor.key, first, last)


def _batches(
    sessions: list[Session], current: dict[str, Cursor], deadline: float, own: str
) -> Iterator[list[Turn]]:
    """Yield the new turns, each batch when the cursors stand just after it."""
    batch: list[Turn] = []
    for session in sessions:
        cursor = current[session.name]
        for turn in session.kept(cursor):
            batch += [turn] if turn else []
            is_late = time.monotonic() > deadline and cursor.position and session.key != own
            if is_late or len(batch) >= _BATCH:
                cursor.tail = lines.tail(session.file, cursor.position)
                yield batch
                batch = []
            if is_late:
                return
        cursor.tail = lines.tail(session.file, cursor.position)
    if sessions:
        yield batch
