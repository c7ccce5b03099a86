"""The reminder: when the person states something lasting, one line tells the model to log it."""

from __future__ import annotations

import json

from ..core import walls
from ..core.entry import Entry
from ..core.source import Source
from ..core.text import clip, inert, sentences
from ..core.walls import Caller
from ..core.workspace import Workspace
from ..hosts.turns import without_private
from ..language import cues
from ..layers import daily
from ..search import message

# A longer message is a document or a specification, whose "never" is about its own task.
_MOST_CHARS = 1200


def line(ws: Workspace, caller: Caller, text: str) -> str:
    """Return the reminder that a message calls for, or nothing."""
    prose, _ = message.split(message.said(text))
    if caller.is_scripted or prose[_MOST_CHARS:] or without_private(text) != text:
        return ""
    stated = " ".join(filter(cues.is_lasting, sentences(prose)))
    if not stated:
        return ""
    scope = (
        "; --everywhere if it is how they like work done in every project" if caller.project else ""
    )
    said = (
        "If the user has just stated a lasting rule, preference or decision, log it now: "
        "auto_log 'TEXT' --when 'words of the requests that it applies to' "
        f"(--pin for a rule{scope})."
    )
    if earlier := _earlier(ws, caller, stated):
        quoted = (json.dumps(clip(each.shown, 120), ensure_ascii=False) for each in earlier)
        listed = ", ".join(f"{each.address} {words}" for each, words in zip(earlier, quoted))
        said += f" Add --replaces PATH:LINE if it outdates one of these quoted notes: {listed}"
    return said


def block(reminder: str) -> str:
    return f"<mem-bridge-reminder>\n{inert(reminder)}\n</mem-bridge-reminder>" if reminder else ""


def _earlier(ws: Workspace, caller: Caller, stated: str) -> list[Entry]:
    from ..search import similar

    note = Entry(Source(ws, "", daily.LAYER), 0, 0, stated)
    found = similar.earlier(ws, caller, note) or similar.choices(ws, caller, stated)
    return walls.visible(caller, found, walls.RECALL)
