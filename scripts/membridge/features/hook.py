"""Our side of a host's hooks: the briefing, recall and capture that an event calls for."""

from __future__ import annotations

from .. import hosts
from ..core import files, jsonfile
from ..core.errors import Fault, describe
from ..core.jsonfile import dig
from ..core.typed import Json, NamedTuple
from ..core.workspace import CACHE, Workspace
from ..hosts.host import Event, Host
from ..state import cursors, outcomes

_BRIEFINGS = "briefings.json"
_SESSIONS_KEPT = 20
_SECONDS = 0.5


class Answer(NamedTuple):
    briefing: str = ""
    recall: str | None = None  # None if it was not run


def handle(ws: Workspace, host: Host, payload: Json) -> Answer:
    """Return the text to inject, if any. Leave the outcome for memcheck."""
    if host.is_onboarding():
        return Answer()
    ws.lock.seconds = 0.1
    files.make_ignored_folder(ws.path(CACHE))
    known = len(ws.notices)
    try:
        event = hosts.event(ws, host, payload)
    except Fault as error:
        outcomes.record(ws, host, Event("input"), describe(error))
        return Answer()
    outcomes.begin(ws, host, event)
    briefing, recalled = "", None
    with ws.trying("no briefing or capture"):
        briefing = _keep_up(ws, host, event)
    with ws.trying("no recall"):
        recalled = _recall(ws, host, event) if event.message.strip() else None
    outcomes.record(ws, host, event, "; ".join(ws.notices[known:]))
    return Answer(briefing, recalled)


def drop_briefings(ws: Workspace) -> None:
    files.remove(ws.cache(_BRIEFINGS))


def _keep_up(ws: Workspace, host: Host, event: Event) -> str:
    """Capture, and brief. Within a period the text stays the same, so the prompt cache holds."""
    if event.resets:
        _store(ws, event.session, {})
    stored = jsonfile.load_cache(ws.cache(_BRIEFINGS)).get(event.session) if event.period else {}
    if event.briefs and dig(stored, "period", None) != event.period:
        text = _briefing(ws, host)
        if event.period:
            _store(ws, event.session, {"period": event.period, "text": text})
        return text
    if event.captures:
        from . import capture

        capture.catch_up(ws, _SECONDS, first=host)
    return str(dig(stored, "text", ""))


def _briefing(ws: Workspace, host: Host) -> str:
    from . import briefing, start

    start.wake(ws, _SECONDS)
    text = briefing.compose(ws, in_turn=True)
    # Composing it again for less room shortens every section, where a cut would lose the last.
    for _ in range(3):
        if (size := _size(text)) <= host.hook_bytes:
            break
        ws.settings["briefing_chars"] = int(len(text) * 0.95 * host.hook_bytes / size)
        text = briefing.compose(ws, in_turn=True)
    return _fitted(text, "", host.hook_bytes)


def _recall(ws: Workspace, host: Host, event: Event) -> str:
    from . import recall

    host.in_context = cursors.in_context(ws, host, event.session)
    return _fitted(recall.block(ws, event.message), event.margin, host.hook_bytes)


def _fitted(block: str, margin: str, most: float) -> str:
    """Put a margin before the lines of a quoted block, and drop the last that do not fit."""
    if not block:
        return ""
    opening, notice, *body, closing = block.splitlines()
    lines = [opening, notice, *(margin + line for line in body), closing]
    while _size("\n".join(lines)) > most:
        del lines[-2]
    return "\n".join(lines)


def _size(text: str) -> int:
    return len(text.encode("utf-8", "replace"))


def _store(ws: Workspace, key: str, value: dict[str, str]) -> None:
    stored = jsonfile.load_cache(ws.cache(_BRIEFINGS))
    others = [(name, each) for name, each in stored.items() if name != key]
    jsonfile.save_cache(ws.cache(_BRIEFINGS), dict([*others[-_SESSIONS_KEPT:], (key, value)]))
