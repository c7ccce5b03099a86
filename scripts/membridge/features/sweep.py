"""Forget here what another machine forgot, and what a sync has brought back."""

from __future__ import annotations

import math
import time
from functools import partial

from ..core import clock
from ..core.entry import Entry
from ..core.errors import UnreadableFile
from ..core.source import Source
from ..core.typed import Json
from ..core.workspace import Workspace
from ..formats import markdown
from ..state import forgotten
from . import forget, holdings
from .phrase import Phrase


def run(ws: Workspace, records: list[Json], seconds: float = math.inf) -> list[str]:
    """Return the files that were cleaned."""
    deadline = time.monotonic() + seconds
    cleaned: list[str] = []
    for source in holdings.ours(ws) if records else ():
        if time.monotonic() > deadline:
            ws.notice("what another machine forgot is still here; run memcheck --fix")
            return cleaned
        text = ws.read(source.file)
        if without(records, source, text) != text:
            with ws.writing():
                forget.drop_traces(ws, markdown.read(ws, source))
                forget.edit(ws, source, partial(without, records))
            cleaned.append(source.path)
    forgotten.mark_swept(ws, records)
    return cleaned


def without(
    records: list[Json], source: Source, text: str, agreed: set[str] | None = None
) -> str | None:
    """Return a text without what was written before its phrase was forgotten.

    An entry of unknown time may be newer, and stays. In a join it stays only if all the versions
    have its first line, which `agreed` lists.
    """
    for words, until_ms in forgotten.found_in(records, text):
        phrase, lines = Phrase(words), text.split("\n")
        when = _when(until_ms)
        holders = [e for e in _entries(source, text) if phrase.holds(f"{e.project} {e.statement}")]
        staying = [e for e in holders if _stays(e, when, not agreed or lines[e.line - 1] in agreed)]
        if len(staying) < len(holders) or (agreed and not holders):
            kept = "\n".join(f"{e.project} {e.statement}" for e in staying)
            left = forget.erase(source, text, partial(_goes, phrase, kept)).text
            if left is None:
                return None
            text = left
    return text


def was_forgotten(records: list[Json], entry: Entry) -> bool:
    """Tell whether an entry has a phrase that was forgotten later, or perhaps later."""
    found = forgotten.found_in(records, f"{entry.project} {entry.statement}")
    return any(not _stays(entry, _when(until_ms), False) for _, until_ms in found)


def _when(until_ms: int) -> tuple[str, str]:
    return clock.day_and_time(until_ms - forgotten.GRACE_MS)


def _goes(phrase: Phrase, kept: str, said: str) -> bool:
    return phrase.holds(said) and said not in kept


def _stays(entry: Entry, when: tuple[str, str], in_doubt: bool) -> bool:
    if not entry.date or (entry.date == when[0] and entry.time in ("", when[1])):
        return in_doubt
    return (entry.date, entry.time) > when


def _entries(source: Source, text: str) -> list[Entry]:
    try:
        return (source.parse or markdown.parse)(source, text)
    except UnreadableFile:  # memcheck names it
        return []
