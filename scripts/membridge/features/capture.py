"""Copy what was said from the hosts' stores into the transcript layer.

What makes this happen exactly once is the mark on each saved turn, not the cursor.
"""

from __future__ import annotations

import math
import os
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import islice

from .. import hosts
from ..core import TYPE_CHECKING, NamedTuple, clock, files, workspace
from ..core.errors import Fault, LockTimeout, UsageError, describe
from ..core.files import Lock
from ..core.text import count
from ..core.walls import Sieve
from ..core.workspace import Workspace
from ..hosts import Host, caller, turns
from ..hosts.turns import Cursor, Session, Turn, without_private
from ..memory import forgotten, journals
from ..memory.forgotten import Removed
from ..memory.turns import entry, forgotten_marks, latest_ms, save_turns, stored_marks, withdraw

if TYPE_CHECKING:
    import threading

_BATCH, _EXPORT_BATCH = 2000, 100  # turns, and conversations
_QUICK = 1024 * 1024  # bytes
_CLOCK_SLACK_MS = 60_000

_POLL_SECONDS = 0.7
_EMBED_SECONDS = 30.0
_LOCK = "watch.jsonl"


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
    stored = journals.load_cursors(ws, host) if since_ms == math.inf else {}
    first = min(since_ms, host.since_ms)
    paused = journals.pauses(ws, journals.EVERY_HOST) + journals.pauses(ws, host.name)
    paused = [(start, min(end, since_ms - 1)) for start, end in paused]
    wanted = _chosen(ws, host.sessions(), first)
    current = {s.name: _cursor(s, stored.get(s.name), seconds == math.inf) for s in wanted}
    behind = [s for s in wanted if current[s.name].position < s.end]
    # With little time, what was said last matters most.
    behind.sort(key=lambda session: (session.key != own, -session.updated_ms))
    # A compressed file is read whole or not at all, so a large one can outlast a hook.
    slow = [s for s in behind if seconds < math.inf and s.file.endswith(".zst") and s.end > _QUICK]
    keys = {session.key for session in behind}
    for batch in _batches([s for s in behind if s not in slow], current, deadline, own):
        batch = [t for t in batch if t.ms >= first and not _is_within(t.asked_ms, paused)]
        with ws.writing():
            saved += _save(ws, batch)
            # A session may have several files, and take back in one what was said in another.
            for cursor in (each for each in current.values() if each.key in keys):
                for span in cursor.withdrawn:
                    withdraw(ws, cursor.key, *span)
            journals.save_cursors(ws, host, current)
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


def import_exports(ws: Workspace, paths: list[str], progress: Callable[[int], None]) -> int:
    """Save the conversations of some exports, and return how many turns were new."""
    from ..hosts import exports

    saved = 0
    talks = (talk for part in exports.parts(paths) for talk in exports.conversations(part))
    while batch := list(islice(talks, _EXPORT_BATCH)):
        with ws.writing():
            kept = [turn for said, _ in batch for turn in said]
            saved += _save(ws, kept)
            # An older export may have had a branch that the person has since left.
            stored, times = cache(partial(stored_marks, ws)), {(t.session, t.ms) for t in kept}
            for turn in (turn for _, left in batch for turn in left):
                is_stored = turn.mark in stored(clock.day_and_time(turn.ms)[0])
                if is_stored and (turn.session, turn.ms) not in times:
                    withdraw(ws, turn.session, turn.ms, turn.ms)
        progress(saved)
    return saved


def is_on(ws: Workspace) -> bool:
    """Tell whether capture is on, and note when that has changed.

    The moment of a switch is not known, so a pause runs from the last captured turn to the last
    edit of the settings.
    """
    is_off: bool = ws.settings["capture"] == "off"
    if not ws.why_closed and is_off != journals.is_paused(ws, journals.EVERY_HOST):
        with ws.trying("the switch of capture was not noted"):
            edited = min(os.path.getmtime(ws.path(workspace.SETTINGS)), ws.now.timestamp()) * 1000
            journals.switch_pause(ws, journals.EVERY_HOST, latest_ms(ws) + 1 if is_off else edited)
    return not is_off


def unread_notice(unread: int) -> str:
    what = count(unread, "turn or archive", "turns or archives")
    return f"{what} could not be read: damaged, or compressed (install zstd)"


def recovered(
    ws: Workspace, shown: Sieve, hosts: list[Host], first_ms: float, last_ms: float, named: str
) -> list[Turn]:
    """Return the turns of a time window. Deleted sessions, and groups, come only when named."""
    found: dict[str, Turn] = {}
    seen: list[Session] = []
    withdrawn: dict[str, list[list[int]]] = {}
    unread = 0
    for host in hosts:
        switched_off = journals.pauses(ws, host.name)
        sessions = host.sessions()
        seen += sessions
        for session in _chosen(ws, sessions, first_ms if host.since_ms else 0, named):
            cursor = Cursor()
            for turn in filter(None, session.kept(cursor)):
                if _is_within(turn.asked_ms, switched_off):
                    continue
                if first_ms <= turn.ms <= last_ms and (named or _is_wanted(ws, turn.group)):
                    found.setdefault(turn.mark, turn)
            unread += cursor.unread
            withdrawn.setdefault(session.key, []).extend(cursor.withdrawn)
    if named and not _chosen(ws, seen, 0, named):
        known = list(dict.fromkeys(s.key for s in sorted(seen, key=lambda s: -s.updated_ms)))
        raise UsageError(f"no session {named!r}; the latest are {', '.join(known[:8]) or 'none'}")
    if unread:
        ws.notice(unread_notice(unread))
    for mark in forgotten_marks(ws, clock.day_and_time(max(first_ms - 864e5, 0))[0]):
        found.pop(mark, None)
    said = [t for t in found.values() if not _is_within(t.ms, withdrawn.get(t.session, ()))]
    return _shown(ws, shown, sorted(said, key=lambda turn: turn.ms))


def save_recovered(ws: Workspace, turns: list[Turn]) -> int:
    """A model saves after any crash, so that must not fill a gap that the person chose."""
    paused = journals.pauses(ws, journals.EVERY_HOST)
    return _save(ws, [t for t in turns if not _is_within(t.asked_ms, paused)])


def still_queued(ws: Workspace, shown: Sieve, hosts: list[Host], stored: list[Turn]) -> list[Turn]:
    """Return the messages still in a host's queue. One being answered is in both places."""
    waiting = []
    with ws.trying("queued messages are unknown"):
        for host in hosts:
            for message in host.queued():
                is_stored = any(t.text == message.text and t.ms >= message.ms for t in stored)
                is_private = journals.latest(ws, host, message.session).is_private
                if _is_wanted(ws, message.group) and not (is_stored or is_private):
                    waiting.append(message._replace(text=without_private(message.text)))
    return _shown(ws, shown, waiting)


def watch(ws: Workspace, report: Callable[[str], None]) -> None:
    """Poll the stores' sizes and times until a signal comes. A fault is reported and retried."""
    import queue
    import signal
    import threading

    captured = threading.Event()
    # Not an Event: a handler that sets one during its wait can deadlock. This queue is reentrant.
    signals: queue.SimpleQueue[int] = queue.SimpleQueue()
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda caught, _: signals.put(caught))
    ws.writing()
    try:
        with Lock(ws.cache(_LOCK), 0):
            if ws.embedding_url:  # apart, so that a slow server never delays capture
                embed = partial(_embed, ws.root, captured, report)
                threading.Thread(target=embed, daemon=True).start()
            seen: object = None
            while signals.empty():
                try:
                    seen = _poll(caller.open_workspace(ws.root), seen, captured)
                except (Fault, OSError) as error:
                    report(describe(error))
                try:
                    signals.get(timeout=_POLL_SECONDS)
                    return
                except queue.Empty:
                    continue
    except LockTimeout:
        raise Fault("a watcher is already running for this workspace") from None


def _is_within(ms: float, spans: Iterable[Sequence[float]]) -> bool:
    return any(first <= ms <= last for first, last in spans)


def _save(ws: Workspace, turns: list[Turn]) -> int:
    with ws.writing():  # so that `forget` cannot come between the check and the write
        return save_turns(ws, _unforgotten(ws, [t for t in turns if _is_wanted(ws, t.group)]))


def _chosen(ws: Workspace, sessions: list[Session], ms: float, named: str = "") -> list[Session]:
    """Most of a long history has not changed since `ms`, and need not be opened."""
    recent = (session for session in sessions if session.updated_ms >= ms - _CLOCK_SLACK_MS)
    if named:
        return [s for s in recent if named in (s.key, s.name.partition(".")[0])]
    return [s for s in recent if not s.deleted and _is_wanted(ws, s.group)]


def _is_wanted(ws: Workspace, group: bool) -> bool:
    return not group or ws.settings["capture"] == "all"


def _unforgotten(ws: Workspace, turns: list[Turn]) -> list[Turn]:
    """Leave out a turn that was removed, or whose phrase was forgotten after its exchange began."""
    records, gone = forgotten.load(ws) if turns else [], Removed(ws)

    def is_forgotten(turn: Turn) -> bool:
        later = [record for record in records if turn.asked_ms <= record["until_ms"]]
        said = f"{turn.project}\n{turn.text}"
        has_phrase = forgotten.with_phrase(later, turn.project, said)
        return bool(has_phrase) or gone.has(f"turn:{turn.mark}")

    return [turn for turn in turns if not is_forgotten(turn)] if records else turns


def _cursor(session: Session, stored: Cursor | None, retries: bool) -> Cursor:
    holds = stored and stored.generation == session.generation and stored.position <= session.end
    if stored and holds and stored.tail and stored.position < session.end:
        holds = stored.tail == turns.tail(session.file, stored.position)
    if stored and holds and not (retries and stored.unread):
        return stored
    return Cursor({"key": session.key, "generation": session.generation})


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
                cursor.tail = turns.tail(session.file, cursor.position)
                yield batch
                batch = []
            if is_late:
                return
        cursor.tail = turns.tail(session.file, cursor.position)
    if sessions:
        yield batch


def _shown(ws: Workspace, shown: Sieve, turns: list[Turn]) -> list[Turn]:
    entries = {entry(ws, turn): turn for turn in _unforgotten(ws, turns)}
    return [entries[entry] for entry in shown(entries)]


def _poll(ws: Workspace, seen: object, captured: threading.Event) -> object:
    """Capture if anything changed. Return what the stores looked like, or None to come again."""
    found = hosts.owning(ws) if is_on(ws) else []
    # Not the last time, which SQLite moves when root only reads.
    versions = [files.version(path)[:3] for host in found for path in host.stores()]
    signature = ws.settings["capture"], versions
    if signature == seen:
        return signature
    ws.lock.seconds = 1
    passes = [run(ws, host, seconds=1) for host in found]
    if any(done.saved for done in passes):
        captured.set()
    return signature if all(done.is_complete for done in passes) else None


def _embed(root: str, captured: threading.Event, report: Callable[[str], None]) -> None:
    from ..search.meaning import Cache

    while True:
        captured.clear()
        try:
            ws = Workspace(root)
            cache = Cache(ws)
            if cache.backlog():
                cache.connect([], time.monotonic() + _EMBED_SECONDS)
                cache.update()
            cache.prune()
        except (Fault, OSError) as error:
            report(describe(error))
        captured.wait(_EMBED_SECONDS)
