"""Our side of a host's hooks: the briefing, recall and capture that an event calls for."""

from __future__ import annotations

from .. import hosts
from ..core import files
from ..core.errors import Fault, describe
from ..core.text import clip
from ..core.typed import Json, NamedTuple
from ..core.walls import Caller
from ..core.workspace import CACHE, Workspace
from ..hosts.host import Event, Host
from ..hosts.projects import label
from ..state import cursors, forgotten, injections, outcomes, pauses
from ..state.injections import Injection
from . import privacy, removed

_SECONDS = 0.5


class Answer(NamedTuple):
    event: Event
    briefing: str = ""
    recall: str | None = None  # with the reminder. None if it was not run
    line: str = ""  # for the person


def handle(ws: Workspace, host: Host, payload: Json) -> Answer:
    """Return the text to inject, if any. Leave the outcome for memcheck."""
    answer = Answer(Event("input"))
    if host.is_onboarding():
        return answer
    ws.lock.seconds = 0.1
    known = len(ws.notices)
    with ws.trying("the workspace takes no write"):
        files.make_ignored_folder(ws.path(CACHE))
    try:
        event = hosts.event(ws, host, payload)
    except Fault as error:
        outcomes.record(ws, host, answer.event, describe(error))
        return answer
    event = event._replace(caller=removed.hidden_from(ws, event.caller))
    outcomes.begin(ws, host, event)
    # This host's sessions have no end, so what the variable leaves out is a stretch of time.
    is_off = hosts.mode() == "off"
    if host.name == hosts.USUAL and is_off != pauses.is_open(ws, host.name):
        with ws.trying(f"{hosts.MODE_VARIABLE} was not noted"):
            pauses.switch(ws, host.name, (ws.now.timestamp() - 60 * is_off) * 1000)
    answer = Answer(event)
    with ws.trying("no briefing or capture"):
        answer = _keep_up(ws, host, event)
    event, asked = privacy.noticed(ws, host, event)
    briefing = privacy.noted(answer.briefing, event.caller, event.is_private)
    answer = answer._replace(event=event, briefing=briefing, recall=asked or None)
    if event.message.strip() or event.failure.strip():
        with ws.trying("no recall"):
            recalled, line = _recall(ws, host, event, host.hook_bytes - _size(briefing + asked))
            recalled = "\n".join(filter(None, (recalled, asked)))
            answer = answer._replace(recall=recalled, line=line or answer.line)
    outcomes.record(ws, host, event, "; ".join(ws.notices[known:]))
    return answer


def _keep_up(ws: Workspace, host: Host, event: Event) -> Answer:
    """Capture, and brief. Within a period the text stays the same, so the prompt cache holds."""
    caller = event.caller
    if event.resets or event.compacted:
        injections.add(ws, caller, event.session, Injection(injections.RESET))
    given = injections.in_context(ws, event.session) if event.period else []
    stored = next((each.text for each in given[::-1] if each.period == event.period), "")
    if event.briefs and not stored:
        room = host.hook_bytes / (2 if event.message else 1)  # it may share that with recall
        text = _briefing(ws, caller, event.session, room)
        if not text:
            return Answer(event)
        with ws.trying("the briefing was not noted"):
            injections.add(
                ws, caller, event.session, Injection("briefing", text, period=event.period)
            )
        where = f" on {clip(label(ws, caller.project), 40)}" if caller.project else ""
        line = f"mem-bridge: briefed{where}, in about {injections.tokens(text):,} tokens."
        return Answer(event, text, line=line)
    if event.captures:
        from . import capture

        capture.catch_up(ws, _SECONDS, first=host, own=caller.session)
    return Answer(event, stored)


def _briefing(ws: Workspace, caller: Caller, session: str, most: float) -> str:
    from . import briefing, start

    start.wake(ws, _SECONDS)
    news = "" if caller.is_scripted else forgotten.news(ws)
    news = news and f"\nTell the person: {news}"
    return briefing.compose(ws, caller, session, in_turn=True, most_bytes=most - _size(news)) + news


def _recall(ws: Workspace, host: Host, event: Event, room: float) -> tuple[str, str]:
    """Return the text for the model, and the line for the person."""
    from . import recall, reminder

    caller, given = event.caller, injections.in_context(ws, event.session)
    seen = (each.text for each in given if host.keeps_injected or each.period)
    context = recall.Context(*cursors.in_context(ws, host, event.session), "\n".join(seen))
    if event.failure:
        results, asked = recall.for_failure(ws, caller, event.failure, context), ""
    else:
        results = recall.recall(ws, caller, event.message, context)
        asked = reminder.block("" if event.is_private else reminder.line(ws, caller, event.message))
    block = _fitted(recall.quoted(ws, caller, results), event.margin, room - _size(asked) - 1)
    is_kept = not event.is_private and ws.settings["capture"] != "off"
    why = recall.reasons(results) if is_kept else ""  # they quote the message
    with ws.trying("what was recalled was not noted"):
        injections.add(ws, caller, event.session, Injection("recall", block, why))
        injections.add(ws, caller, event.session, Injection("reminder", asked))
    line = ""
    if results.hits:
        first = results.hits[0].entry
        more = f" (+{len(results.hits) - 1})" if results.hits[1:] else ""
        did = "pointed to a conversation of" if first.layer.conversation else "recalled"
        line = f"mem-bridge: {did} {first.date or first.path}: {clip(first.shown, 70)}{more}"
    return "\n".join(filter(None, (block, asked))), line


def _fitted(block: str, margin: str, most: float) -> str:
    """Put a margin before the lines of a quoted block, and drop the last items that do not fit.

    An item goes with the lines indented under it, since a rule's last line may be its condition.
    """
    if not block:
        return ""
    opening, notice, *body, closing = block.splitlines()
    while body:
        fitted = "\n".join([opening, notice, *(margin + line for line in body), closing])
        if _size(fitted) <= most:
            return fitted
        while body.pop().startswith(" ") and body:
            pass
    return ""


def _size(text: str) -> int:
    return len(text.encode("utf-8", "replace"))
