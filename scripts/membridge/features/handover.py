"""The briefing's hand-over: what the last sessions were asked, where they ended, what is next."""

from __future__ import annotations

from .. import hosts
from ..core import clock, walls
from ..core.entry import Entry
from ..core.text import clip, ends
from ..core.typed import Json
from ..core.walls import Caller
from ..core.workspace import Workspace
from ..formats import markdown
from ..hosts.turns import short_name
from ..language import cues
from ..layers import checkpoints, exchanges, transcripts
from ..layers.exchanges import Exchange, said
from ..state import cursors
from .outline import ITEM_CHARS, Section

_SHOWN, _DAYS_READ = 4, 60
# After a pause this long, a session that goes on is another conversation.
_PAUSE_SECONDS = 2 * 3600
# A message younger than this may be the very one that the agent is answering.
_IN_PROGRESS_MS = 5 * 60_000

Conversation = list[Exchange]


def conversations(ws: Workspace, caller: Caller, wanted: int) -> list[Conversation]:
    """Return the latest conversations that were held here, the last one first."""
    turns: list[Entry] = []
    found: list[Conversation] = []
    for source in transcripts.sources(ws)[:_DAYS_READ]:
        if not exchanges.may_be_here(caller, ws.read_utf8(source.file)):
            continue
        turns = walls.visible(caller, markdown.read(ws, source), walls.BRIEFING) + turns
        found = _split(exchanges.gather(turns))
        if len(found) >= wanted:
            break
    return found


def sections(
    ws: Workspace, caller: Caller, latest: list[Conversation], own: str, in_turn: bool
) -> list[Section]:
    """`own` is the session that is briefed. After a compaction, its thread comes first."""
    waiting, current = _waiting(ws, in_turn)
    lost, shown = [], []
    for conversation in latest[:_SHOWN]:
        for exchange in conversation[-2:]:
            turn = exchange.last if exchange.closings else exchange.request
            if waiting.intersection(turn.marked("turn")) - {current}:
                lost.append(clip(f"{turn.when} {turn.text}", ITEM_CHARS))
    for conversation in latest:
        if told := [each for each in conversation if _is_worth_telling(each, waiting)]:
            shown.append(told)
    shown.sort(key=lambda told: not own or told[0].request.session != short_name(own))
    del shown[_SHOWN:]

    saved, others = _checkpoints(ws, caller, shown)
    items = [_item(told, saved.get(i), is_first=not i) for i, told in enumerate(shown)]
    return [
        *(_checkpoint(record) for record in others),
        Section("Left without a reply, perhaps by a crash", "mem-bridge recover", lost),
        Section("Where work stood", "mem-bridge recover", items, is_list=False, is_standing=True),
    ]


def _split(found: list[Exchange]) -> list[Conversation]:
    """Older turns name no session, so only the pauses tell theirs apart."""
    conversations: list[Conversation] = []
    current: dict[tuple[str, str], Conversation] = {}
    for exchange in found:
        thread = exchange.request.project, exchange.request.session
        before = current.get(thread)
        if before and _seconds(exchange.request) - _seconds(before[-1].last) < _PAUSE_SECONDS:
            before.append(exchange)
        else:
            current[thread] = [exchange]
            conversations.append(current[thread])
    return sorted(conversations, key=lambda each: each[-1].last.order, reverse=True)


def _seconds(turn: Entry) -> float:
    moment = clock.parse(turn.when)
    return moment.timestamp() if moment else 0


def _is_worth_telling(exchange: Exchange, waiting: set[str]) -> bool:
    """A greeting is not. A message that waits for its reply is told apart, or is being answered."""
    if not exchange.reply:
        is_waiting = waiting.intersection(exchange.request.marked("turn"))
        return not is_waiting and not cues.only_steers(said(exchange.request))
    return _says_something(exchange.reply) or not cues.only_steers(said(exchange.request))


def _says_something(turn: Entry) -> bool:
    return len(cues.telling(said(turn)[:400])) > 3


def _item(conversation: Conversation, checkpoint: Json, is_first: bool) -> str:
    """Tell a conversation by its first request and its last exchanges. The first gets more room."""
    answered = [i for i, exchange in enumerate(conversation) if exchange.reply]
    start = answered[-2 if is_first and answered[1:] else -1] if answered else -1
    told = conversation[start:]
    del told[2:-1]
    lines = []
    for exchange in told:
        request, reply = exchange.request, exchange.reply
        lines.append(f"{request.address} ({request.when}{_position(exchange, conversation)})")
        if exchange is told[0] and exchange is not conversation[0]:
            lines.append(f"  Began with: {clip(said(conversation[0].request), 160)}")
        lines.append(f"  Asked: {clip(said(request), 200)}")
        lines += [f"  Decided: {clip(said(answer), 200)}" for answer in exchange.answers[-2:]]
        if reply:
            is_ending = exchange is conversation[answered[-1]]
            room = (500 if is_first else 320) if is_ending else 240
            lines.append(f"  {'Ended' if is_ending else 'Reply'}: {ends(said(reply), room)}")
            last = exchange.closings[-1]
            if is_ending and last is not reply and _says_something(last):
                lines.append(f"  Then: {ends(said(last), 200)}")
    if checkpoint:
        lines.append(f"  Next: {_context(checkpoint)} (Checkpoint, {checkpoint['age']})")
    return "\n".join(lines)


def _position(exchange: Exchange, conversation: Conversation) -> str:
    return ", the end of a session" if exchange is conversation[-1] else ""


def _checkpoints(
    ws: Workspace, caller: Caller, shown: list[Conversation]
) -> tuple[dict[int, Json], list[Json]]:
    """Map each conversation's number to its last checkpoint. List the newest, if it has none."""
    saved: dict[int, Json] = {}
    others: list[Json] = []
    began = min((_seconds(each[0].request) for each in shown), default=float("inf"))
    for record in checkpoints.newest_first(ws, caller, walls.BRIEFING):
        moment = clock.parse(record.get("timestamp"))
        at = moment.timestamp() if moment else 0
        gaps = {
            i: max(_seconds(each[0].request) - at, at - _seconds(each[-1].last), 0)
            for i, each in enumerate(shown)
            if record.get("session") in (None, each[0].request.session)
        }
        nearest = min(gaps, key=gaps.__getitem__, default=-1)
        if gaps and gaps[nearest] < _PAUSE_SECONDS:
            saved.setdefault(nearest, record)
        elif not saved and not others:
            others.append(record)
        if at < began:
            break
    return saved, others


def _checkpoint(record: Json) -> Section:
    return Section(f"Checkpoint, {record['age']}", record["path"], [_context(record)])


def _context(record: Json) -> str:
    node = f" [{record['active_node']}]" if record.get("active_node") else ""
    return clip(record["context"] + node, 3 * ITEM_CHARS)


def _waiting(ws: Workspace, in_turn: bool) -> tuple[set[str], str]:
    """Return the marks of the messages that have no reply, and of the one being answered now."""
    found = hosts.readable(ws)
    read = [cursor for host in found for cursor in cursors.load(ws, host).values()]
    if not read:
        return set(), ""
    last = max(reversed(read), key=lambda cursor: cursor.active_ms)
    idle = ws.now.timestamp() * 1000 - last.active_ms
    # Inside a turn, a long silence is more likely a slow tool than a crash.
    patience = _IN_PROGRESS_MS * (3 if in_turn or any(host.in_turn for host in found) else 1)
    busy = last.waiting and not last.restarted and idle < patience
    waiting = {mark for cursor in read for mark in cursor.waiting}
    if busy and any(host.is_starting for host in found):  # another session may be answering it
        return waiting - {last.waiting[-1]}, ""
    return waiting, last.waiting[-1] if busy else ""
