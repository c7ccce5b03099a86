"""Captured turns, verbatim in a file for each day and place, and the conversations that they make.

They sit outside memory/ because OpenClaw indexes, trusts and promotes any Markdown in there.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from itertools import groupby, takewhile

from ..core import clock, files, masking, walls
from ..core.entry import FORGOTTEN, SCRIPTED, SESSION, WITHDRAWN, Entry, Layer, Source, file_of
from ..core.text import digest
from ..core.walls import Caller
from ..core.workspace import Workspace
from ..formats import markdown
from ..hosts.turns import ANSWER, IMPORTED, PLAN, Turn, short_name
from ..language import words
from . import daily, journals

LAYER = Layer("transcript", appended=True, conversation=True)
FOLDER = "memory-transcripts"

_SYNCED = "!*@*.md"
PAUSE_SECONDS = 2 * 3600
_DAYS_READ = 60
# Between its tool calls, an agent says less than this.
_NARRATION_CHARS = 400
# A reply of substance has this many telling words. "Push failed." and "See you." do not.
_SUBSTANCE = 8

# Its turns, oldest first.
Conversation = list[Entry]


def sources(ws: Workspace) -> list[Source]:
    return daily.in_folder(ws, FOLDER, LAYER, None)


def save_turns(ws: Workspace, turns: list[Turn]) -> int:
    """Append the turns that are not there yet, each to its own day. Return how many."""
    days = groupby(sorted(turns, key=lambda t: t.ms), lambda t: clock.day_and_time(t.ms)[0])
    with ws.writing():
        return sum(_save_day(ws, day, said) for day, said in days)


def stored_marks(ws: Workspace, day: str) -> set[str]:
    """After a change of time zone, a day's turn may be in the day before or after."""
    days, folder = [clock.shift(day, n) for n in (-1, 0, 1)], ws.path(FOLDER)
    around = (files.read_text(f"{folder}/{n}") for n in files.names(folder) if n[:10] in days)
    return {mark for text in around for mark in re.findall(r"<!-- turn:(\S+) ", text)}


def put_in_git(ws: Workspace) -> None:
    """If the owner syncs conversations, give this machine's files the names that git takes."""
    folder, machine = ws.path(FOLDER), _machine(ws)
    if not (machine and os.path.isdir(folder)):
        return
    files.rewrite(folder + "/.gitignore", lambda old: old if _SYNCED in old else f"*\n{_SYNCED}\n")
    for source in sources(ws):
        if source.date and "@" not in (rest := os.path.basename(source.file)[10:]):
            place = rest.removesuffix(".md")
            files.move(source.file, files.unused(f"{folder}/{source.date}{machine}", f"{place}.md"))


def withdraw(ws: Workspace, session: str, first_ms: int, last_ms: int) -> None:
    """Mark a session's turns of some time as taken back. Their lines stay where they are."""

    def marked(match: re.Match[str]) -> str:
        return match[0] + f" {WITHDRAWN}" * (first_ms <= int(match[1]) <= last_ms)

    own = rf"(?m)^  <!-- turn:\S+@(\d+) {SESSION}{short_name(session)}(?! {WITHDRAWN})"
    first, last = (clock.day_and_time(ms)[0] for ms in (first_ms, last_ms))
    with ws.writing():
        for source in (each for each in sources(ws) if first <= each.date <= last):
            files.rewrite(source.file, lambda text: re.sub(own, marked, text))


def forgotten_marks(ws: Workspace, first_day: str) -> set[str]:
    """Return the marks that `forget --entry` has left of the turns since a day."""
    texts = (ws.read(source.file) for source in sources(ws) if source.date >= first_day)
    stub = rf" — {re.escape(FORGOTTEN)}\s+<!-- turn:(\S+) "
    return {mark for text in texts for mark in re.findall(stub, text)}


def latest_ms(ws: Workspace) -> int:
    """Return the time of the last captured turn."""
    listed = sources(ws)
    texts = (ws.read(source.file) for source in listed if source.date == listed[0].date)
    return max((int(ms) for t in texts for ms in re.findall(r"<!-- turn:\S+@(\d+) ", t)), default=0)


def entry(ws: Workspace, turn: Turn) -> Entry:
    """Return a turn as it would be stored, but for its words."""
    return Entry(Source(ws, "", LAYER), 0, 0, "", marks=markdown.mark("project", turn.project))


def gather(turns: Iterable[Entry]) -> list[Conversation]:
    """Sort turns into conversations, the one that ended last first."""
    found: list[Conversation] = []
    current: dict[tuple[str, str], Conversation] = {}
    for turn in sorted(turns, key=seconds):
        thread = turn.project, turn.session
        before = current.get(thread)
        if before and not _starts_anew(turn, before[-1]):
            before.append(turn)
        else:
            current[thread] = [turn]
            found.append(current[thread])
    return sorted(found, key=lambda each: seconds(each[-1]))[::-1]


def latest(ws: Workspace, caller: Caller, wanted: int) -> list[Conversation]:
    """Return the person's last conversations that were held here."""
    turns: list[Entry] = []
    found: list[Conversation] = []
    days = [list(same) for _, same in groupby(sources(ws), lambda each: each.date)]
    recent = [source for day in days[:_DAYS_READ] for source in day]
    for source, sessions in journals.open_to(ws, caller, recent, walls.BRIEFING).items():
        # Once there are enough, a file matters only if one of them may have begun in it.
        is_wanted = len(found) < wanted or source.date >= found[-1][-1].date
        if is_wanted or any(_may_reach(source, sessions.encode(), each[0]) for each in found):
            read = walls.visible(caller, markdown.read(ws, source), walls.BRIEFING)
            turns += [turn for turn in read if is_held(turn)]
            found = gather(turns)[:wanted]
    return found


def around(ws: Workspace, caller: Caller, turn: Entry) -> Conversation:
    """Return a turn's conversation, as far as it may be seen and was not taken back."""
    turns = [
        turn if each.address == turn.address else each
        for source in sources(ws)
        if source.path == turn.path or _may_reach(source, ws.read_utf8(source.file), turn)
        for each in walls.visible(caller, markdown.read(ws, source))
    ]
    kept = (each for each in turns if each is turn or not _is_void(each))
    return next((each for each in gather(kept) if turn in each), [])


def opening(conversation: Conversation) -> Entry:
    """Return the first request that is about something."""
    requests = (turn for turn in conversation if not is_reply(turn) or PLAN in turn.marks)
    telling = (turn for turn in requests if not words.only_steers(words_of(turn)))
    return next(telling, conversation[0])


def spoken_turns(conversation: Conversation) -> Conversation:
    """Leave out what the agent said on its way to a reply."""
    return [
        turn
        for turn, following in zip(conversation, conversation[1:])
        if not (is_reply(turn) and is_reply(following))
        or len(turn.text) > _NARRATION_CHARS
        or PLAN in turn.marks
    ] + conversation[-1:]


def last_of_substance(conversation: Conversation) -> Entry | None:
    """Return the last reply of substance or, if there is none, the one that says most."""
    best, most = None, 0
    for turn in filter(is_reply, reversed(spoken_turns(conversation))):
        if (size := len(words.telling(words_of(turn)[:_NARRATION_CHARS]))) > most:
            best, most = turn, size
        if most >= _SUBSTANCE:
            break
    return best


def reply_to(turn: Entry, conversation: Conversation) -> Entry | None:
    """Return the agent's last words before the person's next request."""
    after = conversation[conversation.index(turn) + 1 :] if turn in conversation else []
    replies = [each for each in takewhile(lambda it: not is_request(it), after) if is_reply(each)]
    return replies[-1] if replies else None


def words_of(turn: Entry) -> str:
    """Return a turn's words, without its speaker."""
    return turn.text.partition(": ")[2] if turn.speaker else turn.text


def seconds(turn: Entry) -> float:
    """Return when a turn was said. One that was written by hand has only its minute."""
    ms = turn.marks[0].rpartition("@")[2] if turn.marks and turn.marks[0][:5] == "turn:" else ""
    return (float(ms) if ms.isdecimal() else clock.ms(turn.when)) / 1000


def is_reply(turn: Entry) -> bool:
    return turn.speaker.rpartition("] ")[2] == "Agent"


def is_request(turn: Entry) -> bool:
    return not is_reply(turn) and ANSWER not in turn.marks


def is_own(turn: Entry) -> bool:
    """Tell whether a turn is of the person's own conversations, and was not taken back."""
    is_outside = turn.layer.conversation and turn.text.startswith("[")  # of a group, or a stranger
    return not (SCRIPTED in turn.marks or _is_void(turn) or is_outside)


def is_held(turn: Entry) -> bool:
    """As `is_own`, but an imported chat is no work to take over or to review."""
    return is_own(turn) and IMPORTED not in turn.marks


def may_be_here(caller: Caller, data: bytes, use: str) -> bool:
    """Tell quickly whether a file can have turns to show. It spares parsing the others."""
    return any(walls.opens(caller, place, use) for place in journals.places_in(data))


def _save_day(ws: Workspace, day: str, turns: Iterable[Turn]) -> int:
    known, folder = stored_marks(ws, day), ws.path(FOLDER)
    new = {turn.mark: turn for turn in turns if turn.mark not in known}.values()
    for project in dict.fromkeys(turn.project for turn in new):
        files.make_ignored_folder(folder)
        path = f"{folder}/{file_of(day + _machine(ws), project)}"
        items, secrets = [], set[str]()
        before = files.read_text(path).rpartition("\n  <!-- turn:")[0]
        for turn in (each for each in new if each.project == project):
            if turn.role == "user":  # the reply may repeat what it gives
                secrets = masking.in_answer(before, turn.text)
            before = masking.without(secrets, turn.text)
            items.append(_item(turn._replace(text=before)))
        daily.append(path, day, "".join(items))
    return len(new)


def _machine(ws: Workspace) -> str:
    """Git would overwrite an ignored file with another machine's, so no two may share a name."""
    is_synced = ws.settings["sync_conversations"]
    return f"@{digest(os.uname().nodename + ws.root)[:6]}" if is_synced else ""


def _item(turn: Turn) -> str:
    text = f"{turn.speaker}: {masking.mask(turn.text)}"
    marks = (f"turn:{turn.mark}", SESSION + short_name(turn.session), *turn.kinds)
    marks += markdown.mark("project", turn.project)
    return markdown.item(text, clock.day_and_time(turn.ms)[1], marks)


def _is_void(turn: Entry) -> bool:
    return WITHDRAWN in turn.marks or turn.is_forgotten


def _is_one_session(turn: Entry) -> bool:
    """A coding session or an imported chat is one conversation, however long it rests.

    But OpenClaw keeps a session for months, and older turns name none.
    """
    return bool(turn.session and (turn.project or IMPORTED in turn.marks))


def _starts_anew(turn: Entry, last: Entry) -> bool:
    has_paused = is_request(turn) and seconds(turn) - seconds(last) >= PAUSE_SECONDS
    return has_paused and not _is_one_session(turn)


def _may_reach(source: Source, data: bytes, turn: Entry) -> bool:
    """Tell whether a turn's conversation may go on in a file, given its text or its sessions."""
    if _is_one_session(turn):
        return turn.session.encode() in data
    first, last = (turn.date and clock.shift(turn.date, days) for days in (-1, 1))
    return first <= source.date <= last
