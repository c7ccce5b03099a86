"""Conversations in the form that every host gives them, and JSON Lines read while a host writes."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator

from ..core import Json, NamedTuple, errors, files
from ..core.errors import HostError
from ..core.jsonfile import dig, record
from ..core.text import digest

# The marks of what the person chose in a question dialog, and of a plan that they approved.
ANSWER, PLAN = "kind:answer", "kind:plan"
# The mark of a turn from a chat service's export, and how the key of its session starts.
IMPORTED, EXPORT = "kind:imported", "export:"
PASTE_TAG = r"\n?</?pasted_content[^>\n]{0,80}>\n?"
_ENCODED, _ENCODED_CHARS = r"[A-Za-z0-9+/]{60,}(?:\n[A-Za-z0-9+/]{60,})*=*", 4000
PRIVATE_TAG = r"(?i:<\s?private\s?>)"
# A tag in these is not the person's own. One that is never closed hides no tag.
_QUOTED = r"(?s)<pasted_content.*?(?=</?pasted_content)|```.*?```|~~~.*?~~~|(?<!\w)`[^`\n]+`"

OFF, FULL, PRIVATE = "off", "full", "private"
# For each session and such a mode, the time from which the session's turns are its own. Those
# before it were copied from another session, which the mode does not concern.
Modes = dict[tuple[str, str], int]
# Each event and the position after it. An event is None when it cannot be read.
Events = Iterator[tuple[Json, int]]
# Each session's generation, end and last change, by its path.
Listing = dict[str, tuple[str, int, float]]
_OPENING_LINES, _BLOCK_BYTES = 50, 256 * 1024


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


class Record(NamedTuple):
    """What one line of a coding host's transcript means to us."""

    role: str = ""
    text: str = ""
    id: str = ""
    kinds: tuple[str, ...] = ()
    folder: str = ""  # where the shell is from here on
    moves: bool = False  # the session itself has gone to that folder
    parent: str = ""  # is in the names of the files whose context this one goes on from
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
            yield turn._replace(text=worded(turn.text)) if turn and turn.text.strip() else None


def short_name(session: str) -> str:
    """Return the name by which captured turns tell their session. An export has thousands."""
    return digest(session)[: 12 if session.startswith(EXPORT) else 6]


def without_private(text: str) -> str:
    """Return what comes before a <private> that is outside pastes and code."""
    if "<" not in text or not re.search(PRIVATE_TAG, text):
        return text
    tags = (found for found in re.finditer(f"{_QUOTED}|({PRIVATE_TAG})", text) if found[1])
    return next((text[: tag.start()] for tag in tags), text)


def listing(paths: list[str]) -> Listing:
    found = {}
    for path in paths:
        try:
            info = os.stat(path)
        except FileNotFoundError:  # renamed, archived or cleaned up just now
            continue
        found[path] = str(info.st_ino), info.st_size, info.st_mtime * 1e3
    return found


def events(path: str, position: int) -> Events:
    if not os.path.isfile(path):
        return
    with open(path, "rb") as file:
        is_utf16 = files.form(file.read(4))[1].startswith("utf-16")  # saved by an editor
        if is_utf16 or path.endswith(".zst"):  # it has no positions but its start and end
            text = files.read_text(path) if is_utf16 else decompress(files.read_bytes(path))
            if text is None:
                yield None, 0
            whole = text.encode("utf-8", "replace") if isinstance(text, str) else text or b""
            yield from ((record(line), 0) for line in whole.split(b"\n") if line.strip())
            yield {}, os.path.getsize(path)
            return
        file.seek(position)
        for data in file:
            event = {} if data.isspace() else parsed(data)
            if event is None and not data.endswith(b"\n"):
                return  # still being written
            if not position and event and "type" not in event:
                raise unknown(path)
            position += len(data)
            yield event, position


def texts(content: Json) -> list[str]:
    """Return the text of a message, which is one string or a list of blocks."""
    if not isinstance(content, list):
        return [content] if isinstance(content, str) else []
    return [dig(block, "text", "") for block in content if dig(block, "type", "").lower() == "text"]


def parsed(line: bytes) -> Json:
    return record(files.decode(_bounded(line)))


def first(path: str, key: str) -> Json:
    """Return the record near a file's start that first has a key, at any depth."""
    try:
        with open(path, "rb") as file:
            opening = (line for _, line in zip(range(_OPENING_LINES), file))
            return next((parsed(line) for line in opening if f'"{key}"'.encode() in line), None)
    except OSError:  # it is not written yet, or capture reports it
        return None


def latest(path: str, word: str) -> Iterator[Json]:
    """Yield the records that have a word as a key or a value, from the last one back."""
    wanted, size = f'"{word}"'.encode(), _BLOCK_BYTES
    try:
        with open(path, "rb") as file:
            end = file.seek(0, os.SEEK_END)
            while end:
                start = file.seek(max(end - size, 0))
                block = file.read(end - start)
                cut = block.find(b"\n", 0, -1) + 1 if start else 0
                if start and not cut:  # it is all one line
                    size *= 2
                    continue
                if wanted in block:
                    whole = block[cut:].split(b"\n")
                    yield from (parsed(line) for line in reversed(whole) if wanted in line)
                end, size = start + cut, _BLOCK_BYTES
    except OSError:
        return


def tail(path: str, position: int) -> str:
    """Name the bytes before a position. They change if the file is cut short and grows again."""
    try:
        with open(path, "rb") as file:
            file.seek(max(position - 256, 0))
            return digest(file.read(min(position, 256)).hex())
    except OSError:  # reading its events reports that
        return ""


def unknown(path: str) -> HostError:
    return HostError(f"{path} has a schema that this mem-bridge does not know; upgrade it")


def decompress(blob: bytes) -> bytes | None:
    """Return None if there is no decoder, or the data is damaged."""
    import importlib

    try:
        module = importlib.import_module("compression.zstd")  # Python 3.14
    except ImportError:
        code, data = files.run(["zstd", "-dcq"], 30, blob)
        return None if code else data
    try:
        return bytes(module.decompress(blob))
    except module.ZstdError:
        return None


def worded(text: str) -> str:
    """Leave out pictures and other files in base64, which nobody can search or read."""

    def shortened(run: re.Match[str]) -> str:
        is_encoded = len(run[0]) > _ENCODED_CHARS and not (run[0].islower() or run[0].isdigit())
        return f"[{len(run[0]):,} characters of encoded data]" if is_encoded else run[0]

    return (re.sub(_ENCODED, shortened, text) if text[_ENCODED_CHARS:] else text).strip()


def _bounded(line: bytes) -> bytes:
    """Leave out the middle of each enormous string, before decoding makes copies of it."""
    if len(line) <= errors.ENTRY_BYTES:
        return line
    parts, done, start, half = [], 0, 0, errors.ENTRY_BYTES // 2
    for end in (quote.start() for quote in re.finditer(rb'"(?<!\\")', line)):
        if end - start > errors.ENTRY_BYTES:
            # A space is in no escape and in no longer character.
            first = max(line.rfind(b" ", start, start + half), start + 1)
            last = line.find(b" ", end - half, end)
            last = end if last < 0 else last
            has_tag = re.compile(PRIVATE_TAG.encode()).search(line, first, last + 9)
            gap = f" [{last - first:,} bytes left out] " + "<private>" * bool(has_tag)
            parts += [line[done:first], gap.encode()]
            done = last
        start = end
    return b"".join([*parts, line[done:]])
