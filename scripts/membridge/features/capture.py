"""Copy what was said from the host's stores into the transcript layer."""

from __future__ import annotations

import math
import time
from collections.abc import Callable

from ..core import jsonfile
from ..core.errors import HostError
from ..core.hints import Json
from ..core.jsonfile import dig
from ..core.text import count
from ..core.workspace import Workspace
from ..hosts.openclaw import config, dialogue
from ..hosts.openclaw.config import Host
from ..hosts.openclaw.speech import Turn
from ..hosts.session import Session
from ..layers import transcripts
from ..state import forgotten

CURSORS = "capture.json"
UNOWNED = 'no agent of the host has this workspace; set "agent" in memory/bridge.json'
_BATCH = 2000


class Unowned(HostError):
    """There is a host, but none of its agents has this workspace."""


class Capture:
    """One pass over the host's sessions.

    Cursors only save time. What makes capture happen exactly once is the mark on each saved turn.
    """

    def __init__(self, ws: Workspace, host: Host, seconds: float = math.inf) -> None:
        self.ws, self.host = ws, host
        self.saved = self.unread = 0
        self.is_complete = True
        self.progress: Callable[[int, int], None] = lambda done, total: None
        self._deadline = time.monotonic() + seconds
        self._retries = seconds == math.inf
        self._scope = f"{host.state} {host.agent} {ws.settings['capture']}"
        self._cursors = cursors(ws, self._scope)
        self._turns: list[Turn] = []

    def run(self) -> Capture:
        with dialogue.sessions(self.host) as sessions:
            wanted = [s for s in sessions if not s.deleted and (self._takes_groups or not s.group)]
            behind = [session for session in wanted if self._is_behind(session)]
            # With little time, what was said last matters most.
            behind.sort(key=lambda session: -session.updated_ms)
            for done, session in enumerate(behind):
                if not self._read(session, done, len(behind)):
                    self.is_complete = False
                    break
            if behind:
                self._cursors = {
                    s.name: self._cursors[s.name] for s in wanted if s.name in self._cursors
                }
                self._flush()
        self.unread = sum(cursor.get("unread", 0) for cursor in self._cursors.values())
        return self

    @property
    def _takes_groups(self) -> bool:
        return bool(self.ws.settings["capture"] == "all")

    def _is_behind(self, session: Session) -> bool:
        cursor = self._cursors.get(session.name)
        if (
            not cursor
            or cursor.get("generation") != session.generation
            or cursor.get("position", 0) > session.end
            or (self._retries and cursor.get("unread"))
        ):
            cursor = self._cursors[session.name] = {"generation": session.generation}
        return bool(cursor.get("position", 0) < session.end)

    def _read(self, session: Session, done: int, total: int) -> bool:
        """Return False if time ran out."""
        cursor = self._cursors[session.name]
        for turn in dialogue.turns(self.host, session, cursor):
            if turn and (self._takes_groups or not turn.group):
                self._turns.append(turn)
            if len(self._turns) >= _BATCH:
                self._flush()
                self.progress(self.saved, total - done)
            if time.monotonic() > self._deadline and cursor["position"]:
                return False
        return True

    def _flush(self) -> None:
        with self.ws.writing():
            self.saved += save(self.ws, self._turns)
            jsonfile.save_cache(
                self.ws.cache(CURSORS), {"scope": self._scope, "sessions": self._cursors}
            )
        self._turns = []


def save(ws: Workspace, turns: list[Turn]) -> int:
    with ws.writing():  # so that `forget` cannot come between the check and the write
        return transcripts.save(ws, unforgotten(ws, turns))


def unforgotten(ws: Workspace, turns: list[Turn]) -> list[Turn]:
    phrases = forgotten.load(ws) if turns else []
    return [turn for turn in turns if not forgotten.blocks(phrases, turn.text, turn.asked_ms)]


def cursors(ws: Workspace, scope: str = "") -> dict[str, Json]:
    stored = jsonfile.load_cache(ws.cache(CURSORS))
    if scope not in ("", stored.get("scope")):
        return {}
    sessions = dig(stored, "sessions", {})
    return {name: cursor for name, cursor in sessions.items() if isinstance(cursor, dict)}


def owned_host(ws: Workspace) -> Host | None:
    """Return the host, or None if there is none. Raise if none of its agents owns the workspace."""
    host = config.find(ws)
    if host and not host.agent:
        raise Unowned(UNOWNED)
    return host


def catch_up(ws: Workspace, seconds: float) -> int:
    """Capture on the way to something else, which goes on whatever happens here."""
    with ws.trying("could not catch up with the host"):
        host = config.find(ws)
        if host and host.agent and ws.settings["capture"] != "off":
            capture = Capture(ws, host, seconds).run()
            if not capture.is_complete:
                ws.notice("some turns are not captured yet; run mem-bridge capture")
            return capture.saved
    return 0


def unread_notice(unread: int) -> str:
    what = count(unread, "turn or archive", "turns or archives")
    return f"{what} could not be read: damaged, or compressed (install zstd)"
