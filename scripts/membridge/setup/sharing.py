"""The private pins and preferences, of which the owner may want some in every project."""

from __future__ import annotations

import shlex

from ..core.entry import PINNED, SHARED, Entry, carried
from ..core.walls import Caller
from ..core.workspace import Workspace
from ..features import notes
from ..formats import markdown
from ..layers import daily, longterm
from ..ledger.standing import Ledger


def preferences(ws: Workspace) -> list[Entry]:
    """List those that stand, oldest first. Every write has its words in a log."""
    known, found = Ledger(ws), []
    for log in reversed(daily.sources(ws)):
        known.note(log, data := ws.read_utf8(log.file))
        if b" when:" in data or PINNED.encode() in data:
            found += [e for e in markdown.read(ws, log) if e.occasions or PINNED in e.marks]
    private = [note for note in found if not note.place and known.stands(note)]
    return [note for note in known.standing(private) if not longterm.is_taken_out(ws, note)]


def command(note: Entry) -> str:
    return shlex.join(["auto_log", "--everywhere", "--replaces", note.address, "--", note.text])


def share(ws: Workspace, note: Entry) -> None:
    notes.log(
        ws, Caller(), notes.Note(note.text, (*carried(note.marks), SHARED), [note]), pin=False
    )
