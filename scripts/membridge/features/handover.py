"""The latest conversations: how they ended, and which of the person's words await review."""

from __future__ import annotations

from itertools import accumulate, groupby, takewhile

from .. import hosts
from ..core import Json, clock, files, jsonfile, walls
from ..core.entry import Entry
from ..core.text import clip, count, digest, ends
from ..core.walls import Caller
from ..core.workspace import Workspace
from ..formats import markdown
from ..hosts.projects import label
from ..hosts.turns import Cursor, short_name
from ..language import words
from ..memory import boards, daily, journals, records, turns
from ..memory.ledger import Ledger
from ..memory.turns import PAUSE_SECONDS, Conversation, seconds, words_of
from .outline import ITEM_CHARS, Section

_SHOWN, _TURNS = 4, 8
_OPENING_CHARS, _REPLY_CHARS = 120, 800
# A message younger than this may be the very one that the agent is answering.
_IN_PROGRESS_MS = 5 * 60_000

_PAGE_CHARS, _MESSAGE_CHARS = 8000, 500
# The briefing asks for a review at this many conversations.
ENOUGH = 5
ASKED, GIVEN = "review-asked", "pending"


def sections(
    ws: Workspace,
    caller: Caller,
    known: Ledger,
    latest: list[Conversation],
    own: str,
    in_turn: bool,
) -> list[Section]:
    """`own` is the session that is briefed. After a compaction, its conversation comes first."""
    waiting, current = _waiting(ws, in_turn)
    lost, shown = [], []
    for conversation in latest:
        unanswered = [turn for turn in conversation if waiting.intersection(turn.marked("turn"))]
        lost += [turn for turn in unanswered[-2:] if current not in turn.marked("turn")]
        answered = [turn for turn in conversation if turn not in unanswered]
        if not all(words.only_steers(words_of(turn)) for turn in answered):  # as a greeting does
            shown.append(answered)
    shown.sort(key=lambda each: not own or each[0].session != short_name(own))
    del shown[_SHOWN:]

    saved, others = _checkpoints(ws, caller, known, shown)
    items = []
    for i, conversation in enumerate(shown):
        first, ending = turns.opening(conversation), [] if i else _ending(conversation)
        began = "" if first in ending else f" Began: {clip(words_of(first), _OPENING_CHARS)}"
        lines = [f"{(ending or [first])[0].address} (until {conversation[-1].when}){began}"]
        lines += _quoted(ending)
        if i in saved:
            lines.append(f"Checkpoint, {saved[i]['age']}: {_context(ws, caller, saved[i])}")
        items.append(("\n  " if ending else " | ").join(lines))
    return [
        *(Section(f"Checkpoint, {r['age']}", r["path"], [_context(ws, caller, r)]) for r in others),
        Section(
            "So far without a reply: still at work, or cut off",
            "mem-bridge recover",
            [clip(f"{turn.when} {turn.text}", ITEM_CHARS) for turn in lost],
        ),
        Section(
            "Latest conversations",
            "mem-bridge get PATH:LINE --conversation",
            items,
            is_list=False,
            is_standing=True,
        ),
    ]


def closed_since(ws: Workspace, caller: Caller, checkpoint: Json) -> str:
    """Name a task like the checkpoint that was closed after it, since its step may be done."""
    saved = clock.day_and_time(checkpoint.get("timestamp"))
    step = words.stems(f"{checkpoint['context']} {checkpoint.get('active_node') or ''}")
    for log in (each for each in daily.sources(ws) if each.date >= saved[0]):
        has_any = any(label.encode() in ws.read_utf8(log.file) for label in boards.CLOSED)
        for note in walls.visible(caller, daily.entries(ws, [log], log.date) if has_any else []):
            is_closed = note.text.startswith(boards.CLOSED) and (note.date, note.time) >= saved
            if is_closed and words.overlap(step, words.stems(note.gist)) >= 0.5:
                return f" (may be out of date; {note.date} {clip(note.text, _OPENING_CHARS)})"
    return ""


def review_page(ws: Workspace, caller: Caller) -> tuple[list[Entry], int]:
    """Return the first messages that fit, and how many are left. `finish` marks just these."""
    waiting = _unreviewed(ws, caller)
    sizes = accumulate(len(review_line(ws, turn)) + 1 for turn in waiting)
    given = waiting[: len(list(takewhile(lambda size: size <= _PAGE_CHARS, sizes)))]
    if given:
        note_keys(ws, caller, GIVEN, given)
    return given, len(waiting) - len(given)


def finish_review(ws: Workspace, caller: Caller) -> int:
    """Mark the last page as read. What was said since it was given has not been."""
    if keys := journals.review_keys(path := _keys_path(ws, caller, GIVEN)):
        journals.mark_reviewed(ws, keys)
        files.remove(path)
    return len(keys)


def own_words(turn: Entry) -> str:
    """What was pasted is not the person's own."""
    from ..search import unasked  # a briefing needs none of search

    return clip(unasked.split_pastes(words_of(turn))[0], _MESSAGE_CHARS)


def review_line(ws: Workspace, turn: Entry) -> str:
    about = f"{turn.when}, project {label(ws, turn.project)}" if turn.project else turn.when
    return f"{turn.address} ({about}) {own_words(turn)}"


def review_request(ws: Workspace, caller: Caller, latest: list[Conversation]) -> list[Section]:
    """Ask for a review if none of the latest conversations has had one, or been asked about."""
    latest = latest[:ENOUGH]
    if len(latest) < ENOUGH or caller.is_scripted:
        return []
    began = min(conversation[0].when for conversation in latest)
    keys = {journals.review_key(turn) for conversation in latest for turn in conversation}
    known = {*journals.review_keys(_keys_path(ws, caller, ASKED)), *journals.reviewed(ws)}
    if began < clock.shift(ws.today, -journals.REVIEW_DAYS) or keys & known:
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


def note_keys(ws: Workspace, caller: Caller, kind: str, messages: list[Entry]) -> None:
    """Note which messages were GIVEN for review, or ASKED about."""
    keys = list(map(journals.review_key, messages))
    with ws.trying("the state of the review was not noted"):
        ws.writing()
        jsonfile.save_cache(_keys_path(ws, caller, kind), {"messages": keys})


def _ending(conversation: Conversation) -> Conversation:
    """Go back to the request that drew the last reply of substance."""
    reply, spoken = turns.last_of_substance(conversation), turns.spoken_turns(conversation)
    before = spoken[: spoken.index(reply)] if reply else spoken
    requests = [i for i, turn in enumerate(before) if turns.is_request(turn)]
    return spoken[requests[-1] if requests else 0 :]


def _quoted(ending: Conversation) -> list[str]:
    """Of a long ending, keep the request, the reply of substance and the last words."""
    reply = turns.last_of_substance(ending)
    kept = {*ending[:1], reply, *ending[2 - _TURNS :]}
    lines = []
    for is_kept, run in groupby(ending, kept.__contains__):
        said = [ends(turn.text, _REPLY_CHARS if turn is reply else ITEM_CHARS) for turn in run]
        lines += said if is_kept else [f"({count(len(said), 'turn')} left out)"]
    return lines


def _checkpoints(
    ws: Workspace, caller: Caller, known: Ledger, shown: list[Conversation]
) -> tuple[dict[int, Json], list[Json]]:
    """Map each conversation's number to its last checkpoint. List the newest, if it has none."""
    saved: dict[int, Json] = {}
    others: list[Json] = []
    began = min((seconds(each[0]) for each in shown), default=float("inf"))
    for record in records.checkpoints(ws, caller, walls.BRIEFING, known.stands):
        at = clock.ms(record.get("timestamp")) / 1000
        gaps = {
            i: max(seconds(each[0]) - at, at - seconds(each[-1]), 0)
            for i, each in enumerate(shown)
            if record.get("session") in (None, each[0].session)
        }
        nearest = min(gaps, key=gaps.__getitem__, default=-1)
        if gaps and gaps[nearest] < PAUSE_SECONDS:
            saved.setdefault(nearest, record)
        elif not saved and not others:
            others.append(record)
        if at < began - PAUSE_SECONDS:
            break
    return saved, others


def _context(ws: Workspace, caller: Caller, record: Json) -> str:
    node = f" [{record['active_node']}]" if record.get("active_node") else ""
    return clip(record["context"] + node, 3 * ITEM_CHARS) + closed_since(ws, caller, record)


def _waiting(ws: Workspace, in_turn: bool) -> tuple[set[str], str]:
    """Return the marks of the messages that have no reply, and of the one being answered now."""
    found = hosts.readable(ws)
    read = [cursor for host in found for cursor in journals.load_cursors(ws, host).values()]
    last = max(reversed(read), key=lambda cursor: cursor.active_ms, default=Cursor())
    idle = ws.now.timestamp() * 1000 - last.active_ms
    # Inside a turn, a long silence is more likely a slow tool than a crash.
    patience = _IN_PROGRESS_MS * (3 if in_turn or any(host.in_turn for host in found) else 1)
    busy = last.waiting and not last.restarted and idle < patience
    waiting = {mark for cursor in read for mark in cursor.waiting}
    if busy and any(host.is_starting for host in found):  # another session may be answering it
        return waiting - {last.waiting[-1]}, ""
    return waiting, last.waiting[-1] if busy else ""


def _unreviewed(ws: Workspace, caller: Caller) -> list[Entry]:
    """Return the unreviewed messages that say something, oldest first."""
    first, read = clock.shift(ws.today, -journals.REVIEW_DAYS), journals.reviewed(ws)
    recent = (source for source in reversed(turns.sources(ws)) if source.date >= first)
    held = (turn for source in recent for turn in markdown.read(ws, source) if turns.is_held(turn))
    # As in a briefing: a project's words must not become personal notes.
    here = walls.visible(caller, (turn for turn in held if turn.speaker != "Agent"), walls.BRIEFING)
    found = (turn for turn in here if journals.review_key(turn) not in read)
    return [turn for turn in found if not words.only_steers(own_words(turn))]


def _keys_path(ws: Workspace, caller: Caller, kind: str) -> str:
    return ws.cache(f"{kind}-{digest(caller.project)}.json")
