"""A second chance for what was said but never logged: the person's words since the last review."""

from __future__ import annotations

from ..core import clock, files, jsonfile, walls
from ..core.entry import Entry
from ..core.text import clip, count, digest
from ..core.walls import Caller
from ..core.workspace import Workspace
from ..formats import markdown
from ..hosts.projects import label
from ..language import cues
from ..layers import conversations, daily, transcripts
from ..layers.conversations import Conversation
from ..search import message
from ..state import reviews
from .outline import Section

_PAGE_CHARS, _MESSAGE_CHARS = 8000, 500
# The briefing asks for a review at this many conversations.
ENOUGH = 5


def messages(ws: Workspace, caller: Caller) -> list[Entry]:
    """Return the unreviewed messages that say something, oldest first."""
    first, read = clock.shift(ws.today, -reviews.DAYS), reviews.read(ws)
    found = []
    for source in reversed(transcripts.sources(ws)):
        for turn in markdown.read(ws, source) if source.date >= first else ():
            is_persons = turn.speaker != "Agent" and conversations.is_held(turn)
            # As in a briefing: a project's words must not become personal notes.
            is_here = is_persons and walls.allows(caller, turn, walls.BRIEFING)
            if is_here and reviews.key(turn) not in read:
                found.append(turn)
    return [turn for turn in found if not cues.only_steers(words(turn))]


def page(ws: Workspace, caller: Caller) -> tuple[list[Entry], int]:
    """Return the first messages that fit, and how many are left. `finish` marks just these."""
    waiting, size = messages(ws, caller), 0
    given = []
    for turn in waiting:
        size += len(line(ws, turn)) + 1
        if size > _PAGE_CHARS:
            break
        given.append(turn)
    if given:
        with ws.trying("what was given was not noted"):
            ws.writing()
            jsonfile.save_cache(
                _given_path(ws, caller), {"messages": list(map(reviews.key, given))}
            )
    return given, len(waiting) - len(given)


def finish(ws: Workspace, caller: Caller) -> int:
    """Mark the last page as read. What was said since it was given has not been."""
    keys = jsonfile.dig(jsonfile.load_cache(_given_path(ws, caller)), "messages", [])
    if keys:
        reviews.mark_read(ws, keys)
        files.remove(_given_path(ws, caller))
    return len(keys)


def words(turn: Entry) -> str:
    """What was pasted is not the person's own."""
    return clip(message.split(conversations.said(turn))[0], _MESSAGE_CHARS)


def line(ws: Workspace, turn: Entry) -> str:
    about = f"{turn.when}, project {label(ws, turn.project)}" if turn.project else turn.when
    return f"{turn.address} ({about}) {words(turn)}"


def request(ws: Workspace, caller: Caller, latest: list[Conversation]) -> list[Section]:
    """Ask for a review if none of the latest conversations has had one, or been asked about."""
    latest = latest[:ENOUGH]
    if len(latest) < ENOUGH or caller.is_scripted:
        return []
    began = min(conversation[0].when for conversation in latest)
    keys = {reviews.key(turn) for conversation in latest for turn in conversation}
    asked = jsonfile.dig(jsonfile.load_cache(_asked_path(ws, caller)), "messages", [])
    if began < clock.shift(ws.today, -reviews.DAYS) or keys & {*map(str, asked), *reviews.read(ws)}:
        return []
    logs = [source for source in daily.sources(ws) if source.date >= began[:10]]
    notes = (note for log in logs for note in daily.entries(ws, [log], log.date))
    is_noted = any(note.project == caller.project for note in notes)
    state = "are not reviewed" if is_noted else "left no note"
    said = (
        f"The last {count(ENOUGH, 'conversation')} {state}. When there is time, "
        "run mem-bridge review --pending, and log what should last."
    )
    return [Section("Review", "Review", [said])]


def note_request(ws: Workspace, caller: Caller, latest: list[Conversation]) -> None:
    with ws.trying("the request for a review was not noted"):
        ws.writing()
        keys = [reviews.key(conversation[0]) for conversation in latest]
        jsonfile.save_cache(_asked_path(ws, caller), {"messages": keys})


def _asked_path(ws: Workspace, caller: Caller) -> str:
    return ws.cache(f"review-asked-{digest(caller.project)}.json")


def _given_path(ws: Workspace, caller: Caller) -> str:
    return ws.cache(f"pending-{digest(caller.project)}.json")
