"""ChatGPT's and Claude's data exports, read in place and one conversation at a time."""

from __future__ import annotations

import io
import json
import os
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial

from ..core import TYPE_CHECKING, Json, NamedTuple, clock, errors
from ..core.errors import UnreadableFile, UsageError
from ..core.jsonfile import dig
from ..core.text import tidy
from .turns import EXPORT, IMPORTED, Turn, texts, without_private, worded

if TYPE_CHECKING:
    from typing import IO

    # A file of conversations, on disk or in an archive: its name, and what opens it.
    Part = tuple[str, Callable[[], IO[bytes]]]

_MOST_BYTES = 4 * 1024**3
_CHUNK_CHARS = 1024 * 1024
_LISTED = r"(?:^|/)conversations[^/]*\.(?:json|zip)$|User Online Activity/.*\.zip$"
_NO_EXPORT = "not a ChatGPT or Claude export; give the downloaded zip, or its conversations.json"
# Citations, their private-use brackets, and what Claude once wrote between tags.
_NOT_SAID = (
    "(?s)\ue200.{0,2000}?\ue201|[\ue200-\ue206]|【[^】]{0,80}†[^】]{0,200}】"
    r"|<(antThinking|antArtifact)\b.*?(?:</\1>|\Z)"
)


class _Message(NamedTuple):
    parent: str
    ms: int
    role: str  # empty if it is no speech
    text: str


def parts(paths: list[str]) -> list[Part]:
    """Find the files of conversations. A download also has archives that hold none."""
    found: list[Part] = []
    for path in paths:
        inside = sorted(f"{top}/{name}" for top, _, names in os.walk(path) for name in names)
        listed = [each for each in inside if each.endswith(".zip") or re.search(_LISTED, each)]
        for file in listed if os.path.isdir(path) else [path]:
            if os.path.exists(file) and not os.path.isfile(file):
                raise UnreadableFile(file, "not a regular file")
            found += _unpacked((file, partial(io.FileIO, file)), os.path.getsize(file), 2)
    if not found:
        raise UsageError(f"{paths[0]}: {_NO_EXPORT}")
    return found


def conversations(part: Part) -> Iterator[tuple[list[Turn], list[Turn]]]:
    """Yield each conversation's turns: those of the branch that was kept, and the others."""
    name, opened = part
    try:
        with io.TextIOWrapper(opened(), "utf-8-sig", "replace") as text:
            for stored in _items(text, name):
                if not dig(stored, "is_do_not_remember", False):
                    yield _branches(stored, name)
    except (zipfile.BadZipFile, zlib.error, EOFError, RecursionError) as error:
        raise UnreadableFile(name, f"damaged ({error}); download it again") from None


def _unpacked(part: Part, size: int, depth: int) -> list[Part]:
    """A download from the privacy portal has the export's zip inside another."""
    name, opened = part
    if not name.lower().endswith(".zip"):
        if size > _MOST_BYTES:
            raise UnreadableFile(name, "over 4 GB of conversations; split it")
        return [part]
    found = []
    try:
        archive = zipfile.ZipFile(opened())
        for member in (m for m in archive.infolist() if depth and re.search(_LISTED, m.filename)):
            if member.flag_bits & 1:
                raise UnreadableFile(name, "it has a password; unpack it first")
            inner = f"{name}/{member.filename}", partial(archive.open, member)
            found += _unpacked(inner, member.file_size, depth - 1)
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise UnreadableFile(name, f"a damaged zip ({error}); download it again") from None
    return found


def _items(text: IO[str], name: str) -> Iterator[Json]:
    """Yield the items of a JSON array, or a lone object, holding little more than one at a time."""
    rest, decoder = text.read(_CHUNK_CHARS).lstrip(), json.JSONDecoder()
    if not rest.startswith(("[", "{")):
        raise UnreadableFile(name, _NO_EXPORT)
    is_array = rest[0] == "["
    at = int(is_array)
    while True:
        while rest[at : at + 1] in (",", " ", "\n", "\t"):
            at += 1
        if is_array and rest[at : at + 1] == "]":
            return
        try:
            item, at = decoder.raw_decode(rest, at)
        except ValueError:
            rest, at = rest[at:], 0
            if len(rest) > errors.FILE_BYTES:
                raise UnreadableFile(name, "damaged, or has a conversation over 64 MB") from None
            if not (more := text.read(max(len(rest), _CHUNK_CHARS))):
                raise UnreadableFile(name, "damaged or cut short; download it again") from None
            rest += more
            continue
        yield item
        if not is_array:
            return


def _branches(stored: Json, name: str) -> tuple[list[Turn], list[Turn]]:
    if dig(stored, "mapping", None) is not None:
        key, began = stored.get("conversation_id") or stored.get("id"), stored.get("create_time")
        messages = {n: _of_chatgpt(node) for n, node in dig(stored, "mapping", {}).items()}
        last = dig(stored, "current_node", "")
    elif dig(stored, "chat_messages", None) is not None:
        key, began = stored.get("uuid"), stored.get("created_at")
        messages, last = _of_claude(dig(stored, "chat_messages", [])), ""
    else:
        raise UnreadableFile(name, _NO_EXPORT)

    # The tree gives the order. A message with no time, or an earlier one, follows its parent.
    times: dict[str, int] = {}
    start = min(filter(None, (clock.ms(began), *(m.ms for m in messages.values()))), default=0)
    for leaf in messages:
        for each in _path(messages, leaf, times):
            before = times.get(messages[each].parent) or start - 1
            times[each] = max(messages[each].ms, before + 1)
    newest = max(times, key=times.__getitem__, default="")
    kept = _path(messages, last if last in messages else newest, {})

    def turn(each: str, text: str) -> Turn:
        session, ms = f"{EXPORT}{key or next(iter(messages))}", times[each]
        return Turn(session, each, ms, messages[each].role, text, ms, kinds=(IMPORTED,))

    said = []
    for each in (each for each in kept if messages[each].role and times[each] > 0):
        whole = _spoken(messages[each].text)
        public = without_private(whole) if messages[each].role == "user" else whole
        said += [turn(each, public)] * bool(public.strip())
        if public != whole:
            break
    return said, [turn(each, "") for each in messages.keys() - kept if messages[each].role]


def _path(messages: dict[str, _Message], leaf: str, known: dict[str, int]) -> list[str]:
    """Climb from a message to the root, or to one that is known. Return them from the top."""
    passed: dict[str, None] = {}
    while leaf in messages and leaf not in passed and leaf not in known:
        passed[leaf], leaf = None, messages[leaf].parent
    return list(reversed(passed))


def _of_chatgpt(node: Json) -> _Message:
    message = dig(node, "message", {})
    role = dig(message, "author.role", "")
    is_speech = (
        role in ("user", "assistant")
        and message.get("recipient") in ("all", None)
        and dig(message, "content.content_type", "") in ("text", "multimodal_text")
        and not dig(message, "metadata.is_visually_hidden_from_conversation", False)
    )
    # What was said aloud is an object with a text. A picture is one with none.
    listed = dig(message, "content.parts", [])
    text = "\n".join(part if isinstance(part, str) else dig(part, "text", "") for part in listed)
    ms = clock.ms(message.get("create_time"))
    return _Message(dig(node, "parent", ""), ms, role * is_speech, text)


def _of_claude(listed: list[Json]) -> dict[str, _Message]:
    """Older exports name no parents, and their lists are in no order."""
    found: dict[str, _Message] = {}
    before = ""
    for message in sorted(listed, key=lambda each: clock.ms(dig(each, "created_at", ""))):
        text = "\n".join(texts(dig(message, "content", []) or dig(message, "text", "")))
        role = {"human": "user", "assistant": "assistant"}.get(dig(message, "sender", ""), "")
        parent, before = dig(message, "parent_message_uuid", before), dig(message, "uuid", "")
        found[before] = _Message(parent, clock.ms(dig(message, "created_at", "")), role, text)
    return found


def _spoken(text: str) -> str:
    half = errors.ENTRY_BYTES // 2
    text = worded(tidy(re.sub(_NOT_SAID, "", text)))
    if len(text) > 2 * half and without_private(text) == text:
        return f"{text[:half]} [{len(text) - 2 * half:,} characters left out] {text[-half:]}"
    return text
