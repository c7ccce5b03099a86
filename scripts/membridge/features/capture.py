"""Copy what was said from the hosts' stores into the transcript layer.

What makes this happen exactly once is the mark on each saved turn, not the cursor.
"""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Iterator

from .. import hosts
from ..core.text import count
from ..core.typed import NamedTuple
from ..core.workspace import Workspace
from ..hosts.host import Host
from ..hosts.turns import Cursor, Session, Turn
from ..layers import transcripts
from ..state import cursors, forgotten

_BATCH = 2000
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
) -> Captured:
    """Make one pass over a host's sessions. With no deadline, what was unread is tried again.

    `since_ms` reaches back to what was passed over, so no cursor holds.
    """
    deadline, saved = time.monotonic() + seconds, 0
    stored = cursors.load(ws, host) if since_ms == math.inf else {}
    first = min(since_ms, host.since_ms)
    with host.sessions() as sessions:
        wanted = [s for s in sessions if not s.deleted and is_wanted(ws, s.group)]
        wanted = changed_since(wanted, first)
        current = {s.name: _cursor(s, stored.get(s.name), seconds == math.inf) for s in wanted}
        behind = [s for s in wanted if current[s.name].position < s.end]
        # With little time, what was said last matters most.
        behind.sort(key=lambda session: -session.updated_ms)
        for batch in _batches(behind, current, deadline):
            with ws.writing():
                saved += save(ws, [turn for turn in batch if turn.ms >= first])
                cursors.save(ws, host, current)
            progress(saved)
    is_cut = time.monotonic() > deadline and any(current[s.name].position < s.end for s in behind)
    return Captured(saved, sum(cursor.unread for cursor in current.values()), not is_cut)


def catch_up(ws: Workspace, seconds: float, first: Host | None = None) -> int:
    """Capture on the way to something else, which goes on whatever happens here."""
    saved, deadline = 0, time.monotonic() + seconds
    found = hosts.readable(ws) if ws.settings["capture"] != "off" else []
    for host in sorted(found, key=lambda host: host is not first):
        with ws.trying("could not catch up with the host"):
            if not host.why_unowned:
                done = run(ws, host, deadline - time.monotonic())
                saved += done.saved
                if not done.is_complete:
                    ws.notice("some turns are not captured yet; run mem-bridge capture")
    return saved


def save(ws: Workspace, turns: list[Turn]) -> int:
    with ws.writing():  # so that `forget` cannot come between the check and the write
        return transcripts.save(ws, unforgotten(ws, [t for t in turns if is_wanted(ws, t.group)]))


def changed_since(sessions: list[Session], ms: float) -> list[Session]:
    """Most of a long history need not be opened."""
    return [session for session in sessions if session.updated_ms >= ms - _CLOCK_SLACK_MS]


def is_wanted(ws: Workspace, group: bool) -> bool:
    return not group or ws.settings["capture"] == "all"


def unforgotten(ws: Workspace, turns: list[Turn]) -> list[Turn]:
    phrases = forgotten.load(ws) if turns else []
    return [turn for turn in turns if not forgotten.blocks(phrases, turn.text, turn.asked_ms)]


def unread_notice(unread: int) -> str:
    what = count(unread, "turn or archive", "turns or archives")
    return f"{what} could not be read: damaged, or compressed (install zstd)"


def _cursor(session: Session, stored: Cursor | None, retries: bool) -> Cursor:
    holds = stored and stored.generation == session.generation and stored.position <= session.end
    if stored and holds and not (retries and stored.unread):
        return stored
    return Cursor({"key": session.key, "generation": session.generation})


def _batches(
    sessions: list[Session], current: dict[str, Cursor], deadline: float
) -> Iterator[list[Turn]]:
    """Yield the new turns, each batch when the cursors stand just after it."""
    batch: list[Turn] = []
    for session in sessions:
        cursor = current[session.name]
        for turn in session.turns(cursor):
            batch += [turn] if turn else []
            if time.monotonic() > deadline and cursor.position:
                yield batch
                return
            if len(batch) >= _BATCH:
                yield batch
                batch = []
    if sessions:
        yield batch
