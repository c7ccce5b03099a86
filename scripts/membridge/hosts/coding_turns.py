"""The turns in a coding host's sessions. The host lists their records, and says what each means."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator
from functools import cache, partial

from ..core import Json, NamedTuple, clock
from ..core.entry import SCRIPTED
from ..core.errors import HostError
from ..core.text import digest, tidy, unquoted
from . import turns
from .turns import OFF, PLAN, PRIVATE, Cursor, Record, Session, Turn, without_private

_MACHINE = "machine"
_BRANCHES = 30


class _Progress(NamedTuple):
    """What the lines before a cursor have told us."""

    # Digests: a folder has its project's name, and `forget` does not look in cursors.
    started: str = ""
    folder: str = ""
    asked_ms: int = 0
    said: int = 0
    is_copy: bool = False
    is_scripted: bool = False
    questions: Json = ()
    branches: Json = ()  # what each of the latest messages follows, and its time
    is_unanswered: bool = False
    plan: str = ""


class Store:
    """`found` maps each path to its session's id, generation, end and last change.

    No session is opened until its turns are wanted.
    """

    def __init__(
        self,
        found: dict[str, tuple[str, str, int, float]],
        modes: turns.Modes,
        events: Callable[[str, int], turns.Events],
        read: Callable[[str, Json], Record],
        project_of: Callable[[str, str], str | None],
    ) -> None:
        self._modes, self._events, self._read = modes, events, read
        self._project_of = cache(project_of)
        self._sessions: dict[str, Session] = {}
        self._folders = {"": ""}  # by their digests
        self._hidden: dict[str, dict[str, int]] = {}
        for path, (key, generation, end, updated) in found.items():
            name = os.path.basename(path)
            name = name if key in name else f"{key}.{name}"  # it must tell sessions apart
            said = partial(self._turns, path)
            self._sessions[path] = Session(name, key, generation, end, said, updated, file=path)
        left_out = {key for key, mode in self._modes if mode in (OFF, PRIVATE)}
        self._left_out = [each for each in self._sessions.values() if each.key in left_out]

    def sessions(self) -> list[Session]:
        return [each for each in self._sessions.values() if (each.key, OFF) not in self._modes]

    def _turns(self, path: str, cursor: Cursor) -> Iterator[Turn | None]:
        """A private turn comes without its words."""
        key = self._sessions[path].key
        is_new = cursor.exchange != _MACHINE and not _Progress(*cursor.exchange or ()).said
        try:
            untagged_ms = self._untagged_since(path, cursor)
            for event, position in self._events(path, cursor.position):
                cursor.position = position
                cursor.unread += event is None
                record = self._read(path, event)
                if record.is_machine or cursor.exchange == _MACHINE:
                    cursor.position, cursor.exchange = self._sessions[path].end, _MACHINE
                    return
                if record == turns.NOTHING:
                    yield None
                    continue
                if (key, turns.FULL) in self._modes:
                    record = record._replace(is_scripted=False)
                ms = clock.ms(event.get("timestamp"))
                cursor.is_private |= ms >= untagged_ms
                if is_new and not cursor.is_private:
                    cursor.is_private = self._is_copied(path, record, ms)
                yield self._turn(path, ms, record, cursor)
        except (HostError, OSError):  # one odd file must not hold up the others
            cursor.unread = cursor.unread or 1

    def _turn(self, path: str, ms: int, record: Record, cursor: Cursor) -> Turn | None:
        """Return the speech in a record, if any, and keep the cursor up with it."""
        key, before = self._sessions[path].key, _Progress(*cursor.exchange or ())
        self._folders[digest(record.folder)] = record.folder
        cursor.exchange = progress = _advanced(before, record, ms)
        _take_back(cursor, before, record, ms)
        if record.compacts:
            cursor.context_ms = cursor.active_ms + 1
        if record.settles or record.closes:
            cursor.waiting = []

        asked = dict(progress.questions)
        answered = (f"{asked.get(name, name)} → {answer}" for name, answer in record.answers)
        text = tidy(unquoted(record.text or "\n".join(answered)))
        public = re.sub(turns.PASTE_TAG, "\n", cursor.public(text, record.role == "user"))
        is_same_plan = PLAN in record.kinds and progress.plan == before.plan
        if not (text and ms) or (progress.is_copy and not record.id) or is_same_plan:
            return None
        event = record.id or f"{key}.{progress.said}"
        turn = Turn(key, event, ms, record.role, public, ms, kinds=record.kinds)
        if not turn.is_request:
            turn = turn._replace(asked_ms=progress.asked_ms or ms)
        # Older records are told apart by their number, which dialogs never had a part in.
        said = progress.said + (not turn.kinds)
        cursor.exchange = progress._replace(asked_ms=turn.asked_ms, said=said)
        folders = (self._folder(path, each) for each in (progress.started, progress.folder))
        if (name := self._project_of(*folders)) is None:
            return None
        if progress.is_scripted:  # nobody waits for its reply
            return turn._replace(project=name, kinds=(SCRIPTED,))
        cursor.active_ms = ms
        cursor.note(turn)
        return turn._replace(project=name)

    def _folder(self, path: str, name: str) -> str:
        """Return the folder that has a digest, reading a file's earlier records if need be."""
        if name not in self._folders and "/" not in name:  # an older cursor has the folder itself
            earlier = (self._read(path, event).folder for event, _ in self._events(path, 0))
            self._folders[name] = next((each for each in earlier if digest(each) == name), "")
        return self._folders.get(name, name)

    def _untagged_since(self, path: str, cursor: Cursor) -> float:
        """Return when a session turned private, if a rewind has since deleted its tag."""
        noted = self._modes.get((self._sessions[path].key, PRIVATE))
        if noted is None or cursor.is_private:
            return float("inf")
        records = (self._read(path, event) for event, _ in self._events(path, cursor.position))
        has_tag = any(without_private(r.text) != r.text for r in records if r.role == "user")
        return float("inf") if has_tag else noted

    def _is_copied(self, path: str, record: Record, ms: int) -> bool:
        """Tell whether a record shows its file to be a copy of what was off or private."""
        if record.parent:
            parents = (p for p, each in self._sessions.items() if record.parent in each.name)
            return any(at <= ms for p in parents if p != path for at in self._hidden_in(p).values())
        # A copied turn keeps its id and time, so its first file cannot be older than it is.
        sources = (s.file for s in self._left_out if s.file != path and s.updated_ms >= ms - 1000)
        return bool(record.text) and any(record.id in self._hidden_in(p) for p in sources)

    def _hidden_in(self, path: str) -> dict[str, int]:
        """Map the ids of a file's turns that are left out to their times."""
        if path not in self._hidden:
            self._hidden[path] = {}  # two files can each have the other's turns
            cursor = Cursor()
            off_ms = self._modes.get((self._sessions[path].key, OFF), float("inf"))
            said = filter(None, self._turns(path, cursor))
            hidden = {t.event: t.ms for t in said if cursor.is_private or t.ms >= off_ms}
            self._hidden[path] = hidden
        return self._hidden[path]


def _advanced(before: _Progress, record: Record, ms: int) -> _Progress:
    folder = digest(record.folder) if record.folder else before.folder
    branch = [[record.follows, ms]] if record.follows and record.text else []
    return before._replace(
        folder=folder,
        started=folder if record.moves else before.started or folder,
        is_copy=before.is_copy if record.copies is None else record.copies,
        is_scripted=before.is_scripted if record.is_scripted is None else record.is_scripted,
        questions=record.questions or before.questions,
        branches=[*before.branches, *branch][-_BRANCHES:],
        is_unanswered=bool(branch) or (before.is_unanswered and not (record.role or record.closes)),
        plan=digest(record.text.strip()) if PLAN in record.kinds else before.plan,
    )


def _take_back(cursor: Cursor, before: _Progress, record: Record, ms: int) -> None:
    first = record.rewinds_ms or dict(before.branches).get(record.follows, 0)
    if record.closes and before.is_unanswered:
        first, ms = before.asked_ms, before.asked_ms + 1
    if 0 < first < ms:
        cursor.withdrawn = [*cursor.withdrawn, [first, ms - 1]]
