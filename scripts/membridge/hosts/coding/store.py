"""Sessions kept as one JSON Lines file each. The host's reader says what a record means."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from functools import cache, partial

from ...core import clock
from ...core.entry import SCRIPTED
from ...core.errors import HostError
from ...core.jsonfile import dig
from ...core.text import tidy, unquoted
from ...core.typed import Json, NamedTuple
from .. import lines
from ..turns import Cursor, Session, Turn
from .host import CodingHost

_MACHINE = "machine"


class Record(NamedTuple):
    """What one line of a transcript means to us."""

    role: str = ""
    text: str = ""
    id: str = ""
    folder: str = ""  # where the shell is from here on
    moves: bool = False  # and the whole session with it
    settles: bool = False  # no message is waiting for a reply any more
    compacts: bool = False
    copies: bool | None = None  # whether the speech from here on repeats another file's
    is_scripted: bool | None = None  # whether a program speaks from here on, and not a person
    is_machine: bool = False  # no person speaks anywhere in this file


class _Progress(NamedTuple):
    """What the lines before a cursor have told us."""

    started: str = ""
    folder: str = ""
    asked_ms: int = 0
    said: int = 0
    is_copy: bool = False
    is_scripted: bool = False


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
                yield _turn(paths[path], event, record, cursor, project_of)
        except (HostError, OSError):  # one odd file must not hold up the others
            cursor.unread = cursor.unread or 1

    found = []
    for path, key in paths.items():
        try:
            info = os.stat(path)
        except FileNotFoundError:  # archived or cleaned up just now
            continue
        name, reader = os.path.basename(path), partial(turns, path, info.st_size)
        found.append(
            Session(name, key, str(info.st_ino), info.st_size, reader, info.st_mtime * 1e3)
        )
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
    if record.compacts:
        cursor.context_ms = cursor.active_ms + 1
    if record.settles:
        cursor.waiting = []
    if not (record.folder or record.text or record.copies is not None):
        return None
    progress = _Progress(*cursor.exchange or ())
    folder = record.folder or progress.folder
    started = folder if record.moves else progress.started or folder
    is_copy = progress.is_copy if record.copies is None else record.copies
    if record.is_scripted is not None:
        progress = progress._replace(is_scripted=record.is_scripted)
    cursor.exchange = progress = progress._replace(started=started, folder=folder, is_copy=is_copy)
    text, moment = tidy(unquoted(record.text)), clock.parse(event.get("timestamp"))
    if not (text and moment) or (is_copy and not record.id):
        return None
    ms = round(moment.timestamp() * 1000)
    asked = ms if record.role == "user" else progress.asked_ms or ms
    cursor.exchange = progress._replace(asked_ms=asked, said=progress.said + 1)
    if (name := project_of(started, folder)) is None:
        return None
    event_id = record.id or f"{key}.{progress.said}"
    turn = Turn(key, event_id, ms, record.role, text, asked, project=name)
    if progress.is_scripted:  # nobody waits for its reply
        return turn._replace(kinds=(SCRIPTED,))
    cursor.active_ms = ms
    cursor.note(turn)
    return turn
