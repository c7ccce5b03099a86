"""Sessions kept as one JSON Lines file each. The host's reader says what a record means."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from functools import cache, partial

from ...core import clock
from ...core.entry import SCRIPTED
from ...core.errors import HostError
from ...core.jsonfile import dig
from ...core.text import digest, tidy, unquoted
from ...core.typed import Json, NamedTuple
from .. import lines
from ..turns import PLAN, Cursor, Session, Turn
from .host import CodingHost

_MACHINE = "machine"
_BRANCHES = 30


class Record(NamedTuple):
    """What one line of a transcript means to us."""

    role: str = ""
    text: str = ""
    id: str = ""
    kinds: tuple[str, ...] = ()
    folder: str = ""  # where the shell is from here on
    settles: bool = False  # no message is waiting for a reply any more
    compacts: bool = False
    copies: bool | None = None  # whether the speech from here on repeats another file's
    is_scripted: bool | None = None  # whether a program speaks from here on, and not a person
    is_machine: bool = False  # no person speaks anywhere in this file
    questions: tuple[tuple[str, str], ...] = ()  # a dialog's, each after its id
    answers: tuple[tuple[str, str], ...] = ()  # each after its question, or the id of that
    follows: str = ""  # what a message comes after. A second one there takes the first back
    rewinds_ms: int = 0  # what was said since then is taken back
    closes: bool = False  # the person left, so a message that nothing followed was taken back


NOTHING = Record()


class _Progress(NamedTuple):
    """What the lines before a cursor have told us."""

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


def sessions(
    host: CodingHost, paths: dict[str, str], read: Callable[[str, Json], Record]
) -> list[Session]:
    """`paths` maps each file to its session's id. No file is opened until its turns are wanted."""

    project_of = cache(host.project_of)

    def turns(path: str, end: int, cursor: Cursor) -> Iterator[Turn | None]:
        try:
            for event, position in lines.events(path, cursor.position):
                cursor.position = position
                cursor.unread += event is None
                record = read(paths[path], event)
                if record.is_machine or cursor.exchange == _MACHINE:
                    cursor.position, cursor.exchange = end, _MACHINE
                    return
                if host.modes.get(paths[path]) == "full":
                    record = record._replace(is_scripted=False)
                yield _turn(paths[path], event, record, cursor, project_of)
        except (HostError, OSError):  # one odd file must not hold up the others
            cursor.unread = cursor.unread or 1

    found = []
    for path, key in paths.items():
        if host.modes.get(key) == "off":
            continue
        try:
            info = os.stat(path)
        except FileNotFoundError:  # archived or cleaned up just now
            continue
        name, reader = os.path.basename(path), partial(turns, path, info.st_size)
        session = Session(name, key, str(info.st_ino), info.st_size, reader, info.st_mtime * 1e3)
        found.append(session._replace(file=path))
    return found


def texts(content: Json) -> list[str]:
    """Return the text of a message, which is one string or a list of blocks."""
    if not isinstance(content, list):
        return [content] if isinstance(content, str) else []
    return [dig(block, "text", "") for block in content if dig(block, "type", "").lower() == "text"]


def _turn(
    key: str,
    event: Json,
    record: Record,
    cursor: Cursor,
    project_of: Callable[[str, str], str | None],
) -> Turn | None:
    """Return the speech in a record, if any, and keep the cursor up with it."""
    if record == NOTHING:
        return None
    moment = clock.parse(event.get("timestamp"))
    ms = round(moment.timestamp() * 1000) if moment else 0
    before = _Progress(*cursor.exchange or ())
    cursor.exchange = progress = _advanced(before, record, ms)
    _take_back(cursor, before, record, ms)
    if record.compacts:
        cursor.context_ms = cursor.active_ms + 1
    if record.settles or record.closes:
        cursor.waiting = []

    asked = dict(progress.questions)
    answered = "\n".join(f"{asked.get(name, name)} → {answer}" for name, answer in record.answers)
    text = tidy(unquoted(record.text or answered))
    is_repeat = (progress.is_copy and not record.id) or (
        PLAN in record.kinds and progress.plan == before.plan
    )
    if not (text and ms) or is_repeat:
        return None
    turn = Turn(
        key, record.id or f"{key}.{progress.said}", ms, record.role, text, ms, kinds=record.kinds
    )
    if not turn.is_request:
        turn = turn._replace(asked_ms=progress.asked_ms or ms)
    # Older records are told apart by their number, which dialogs never had a part in.
    cursor.exchange = progress._replace(
        asked_ms=turn.asked_ms, said=progress.said + (not turn.kinds)
    )
    if (name := project_of(progress.started, progress.folder)) is None:
        return None
    if progress.is_scripted:  # nobody waits for its reply
        return turn._replace(project=name, kinds=(SCRIPTED,))
    cursor.active_ms = ms
    cursor.note(turn)
    return turn._replace(project=name)


def _advanced(before: _Progress, record: Record, ms: int) -> _Progress:
    folder = record.folder or before.folder
    branch = [[record.follows, ms]] if record.follows and record.text else []
    return before._replace(
        folder=folder,
        started=before.started or folder,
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
