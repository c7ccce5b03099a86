"""Our side of a host's hooks: the briefing, recall and capture that an event calls for."""

from __future__ import annotations

from .. import hosts
from ..core import Json, NamedTuple, files
from ..core.errors import Fault, describe
from ..core.text import clip, sentences
from ..core.walls import Caller
from ..core.workspace import CACHE, Workspace
from ..hosts import WHY_OFF, Event, Host
from ..hosts.caller import walled
from ..hosts.projects import label
from ..hosts.turns import short_name, without_private
from ..memory import journals
from ..memory.journals import Injection

_CAPTURE_SECONDS = 0.5
_UNREAD = Event("input")
_END = "\n</mem-bridge-briefing>"
_SCRIPTED = "This counts as a scripted run, so it has only its project's memory."
_PRIVATE = "This conversation is private: from its <private> on, it is not kept. Notes still are."
_LINE = "mem-bridge: the rest of this conversation is private, and is not kept."


class Answer(NamedTuple):
    event: Event
    briefing: str = ""
    recall: str | None = None  # with the reminder. None if it was not run
    line: str = ""  # for the person


def handle(ws: Workspace, host: Host, payload: Json) -> Answer:
    """Return the text to inject, if any. Leave the outcome for memcheck."""
    if host.is_onboarding():
        return Answer(_UNREAD)
    ws.lock.seconds = 0.1
    known = len(ws.notices)
    with ws.trying("the workspace takes no write"):
        files.make_ignored_folder(ws.path(CACHE))
    try:
        event = _event(ws, host, payload)
    except Fault as error:
        journals.note_outcome(ws, host, _UNREAD, describe(error))
        return Answer(_UNREAD)
    # A hook that is killed, or that crashes, leaves this behind.
    journals.note_outcome(ws, host, event, "it did not finish", began=round(ws.now.timestamp()))
    has_text = bool(event.message.strip() or event.failure.strip())
    recalls = has_text and (bool(event.failure) or not _only_steers(event.message))
    if recalls or event.briefs:
        event = event._replace(caller=_as_reader(ws, event.caller))
    # This host's sessions have no end, so what the variable leaves out is a stretch of time.
    is_off = hosts.mode() == "off"
    if host.name == hosts.OPENCLAW and is_off != journals.is_paused(ws, host.name):
        with ws.trying(f"{hosts.MODE_VARIABLE} was not noted"):
            journals.switch_pause(ws, host.name, (ws.now.timestamp() - 60 * is_off) * 1000)
    briefing = line = ""
    with ws.trying("no briefing or capture"):
        briefing, line = _keep_up(ws, host, event)
    event, asked = _noticing_private(ws, host, event)
    briefing = noted(briefing, event.caller, event.is_private)
    recall = asked if has_text and not recalls else asked or None
    if recalls:
        with ws.trying("no recall"):
            recalled, told = _recall(ws, host, event, host.hook_bytes - _size(briefing + asked))
            recall, line = "\n".join(filter(None, (recalled, asked))), told or line
    journals.note_outcome(ws, host, event, "; ".join(ws.notices[known:]))
    return Answer(event, briefing, recall, line)


def noted(briefing: str, caller: Caller, is_private: bool) -> str:
    notes = [_SCRIPTED] * caller.is_scripted + [_PRIVATE] * is_private
    return briefing.replace(_END, "".join(f"\n{note}" for note in notes) + _END)


def is_private(ws: Workspace, session: str) -> bool:
    """Tell whether capture has found a shell's session to be private."""
    own = (host for host in hosts.readable(ws) if session and host.in_turn)
    return any(journals.latest(ws, host, session).is_private for host in own)


def _event(ws: Workspace, host: Host, payload: Json) -> Event:
    """Read what the host sent, and who sent it."""
    for each in hosts.readable(ws):
        each.in_turn = each is host
    event = host.event(payload)
    if hosts.mode() == "off":
        return Event(event.name, event.session, why_withheld=WHY_OFF, warning=event.warning)
    return event._replace(caller=walled(ws, event.caller))


def _only_steers(message: str) -> bool:
    """Tell that recall would have nothing to add to "yes, go on", without loading it."""
    from ..language import words

    if not words.only_steers(message) or any(map(words.is_lasting, sentences(message))):
        return False
    languages = words.detect(words.without_command(message))
    asks_for_a_day = words.field(languages, "agenda") | words.field(languages, "upcoming")
    return not words.has_any(message, asks_for_a_day)


def _as_reader(ws: Workspace, caller: Caller) -> Caller:
    """Before notes are shown, follow edits to pins, and hide what was forgotten."""
    from ..memory import forgotten, prose

    if edited := prose.edited_homes(ws):
        from ..memory import corrections

        corrections.follow(ws, edited)
    return forgotten.hidden_from(ws, caller)


def _keep_up(ws: Workspace, host: Host, event: Event) -> tuple[str, str]:
    """Capture, and return the briefing and the line for the person.

    Within a period the text stays the same, so the prompt cache holds.
    """
    caller, session = event.caller, event.session
    if event.resets or event.compacted:
        journals.note_injection(ws, caller, session, Injection(journals.RESET))
    given = journals.injected(ws, session) if event.period else []
    stored = next((each.text for each in given[::-1] if each.period == event.period), "")
    if stored or not event.briefs:
        if event.captures:
            from . import capture

            capture.catch_up(ws, _CAPTURE_SECONDS, first=host, own=caller.session)
        return stored, ""
    from . import briefing, start

    news = start.wake(ws, _CAPTURE_SECONDS, tells=not caller.is_scripted)
    room = host.hook_bytes / (2 if event.message else 1)  # it may share that with recall
    text = briefing.compose(ws, caller, session, in_turn=True, most_bytes=room - _size(news)) + news
    with ws.trying("the briefing was not noted"):
        note = Injection("briefing", text, period=event.period)
        journals.note_injection(ws, caller, session, note)
    where = f" on {clip(label(ws, caller.project), 40)}" if caller.project else ""
    return text, text and f"mem-bridge: briefed{where}, in about {journals.tokens(text):,} tokens."


def _recall(ws: Workspace, host: Host, event: Event, room: float) -> tuple[str, str]:
    """Return the text for the model, and the line for the person."""
    from ..search import pointers
    from . import recall

    caller, given = event.caller, journals.injected(ws, event.session)
    seen = (each.text for each in given if host.keeps_injected or each.period)
    since_ms = journals.latest(ws, host, event.session).context_ms
    context = pointers.Context(short_name(event.session), since_ms, "\n".join(seen))
    if event.failure:
        results, asked = recall.for_failure(ws, caller, event.failure, context), ""
    else:
        results = recall.for_message(ws, caller, event.message, context)
        reminder = "" if event.is_private else recall.reminder(ws, caller, event.message)
        asked = recall.reminder_block(reminder)
    block = _fitted(recall.quoted(ws, caller, results), event.margin, room - _size(asked) - 1)
    is_kept = not event.is_private and ws.settings["capture"] != "off"
    why = recall.reasons(results) if is_kept else ""  # they quote the message
    with ws.trying("what was recalled was not noted"):
        journals.note_injection(ws, caller, event.session, Injection("recall", block, why))
        journals.note_injection(ws, caller, event.session, Injection("reminder", asked))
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


def _noticing_private(ws: Workspace, host: Host, event: Event) -> tuple[Event, str]:
    """Mark a private conversation's event. If that is news, return a reminder for the model."""
    if event.is_private or event.why_withheld or event.resets:
        return event, ""
    # A briefing for a new period may be for a new conversation, so our note holds only until then.
    lasting = [each.period for each in journals.injected(ws, event.session) if each.period]
    if lasting[-1:] == ["private"]:
        return event._replace(is_private=True), ""
    is_tagged = without_private(event.message) != event.message
    cursor = event.captures and journals.latest(ws, host, event.session, event.conversation)
    if not (is_tagged or (cursor and cursor.is_private)):
        return event, ""
    from . import recall

    host.keep_private(event)
    order = "Log only what the user asks you to."
    order += "" if host.has_line else " Tell them so, in a line."
    asked = recall.reminder_block(f"{_PRIVATE} {order}") if is_tagged else ""
    with ws.trying("the reminder was not noted"):
        note = Injection("reminder", asked or _PRIVATE, period="private")
        journals.note_injection(ws, event.caller, event.session, note)
    return event._replace(is_private=True, warning=f"{event.warning} {_LINE}".strip()), asked
