"""Tell the model and the person when a session is not an ordinary one: private, or scripted."""

from __future__ import annotations

from .. import hosts
from ..core.walls import Caller
from ..core.workspace import Workspace
from ..hosts.host import Event, Host
from ..hosts.turns import without_private
from ..state import cursors, injections
from ..state.injections import Injection

_END = "\n</mem-bridge-briefing>"
_SCRIPTED = "This counts as a scripted run, so it has only its project's memory."
_PRIVATE = "This conversation is private: from its <private> on, it is not kept. Notes still are."
_LINE = "mem-bridge: the rest of this conversation is private, and is not kept."


def noted(briefing: str, caller: Caller, is_private: bool) -> str:
    notes = [_SCRIPTED] * caller.is_scripted + [_PRIVATE] * is_private
    return briefing.replace(_END, "".join(f"\n{note}" for note in notes) + _END)


def is_private(ws: Workspace, session: str) -> bool:
    """Tell whether capture has found a shell's session to be private."""
    own = (host for host in hosts.readable(ws) if session and host.in_turn)
    return any(cursors.latest(ws, host, session).is_private for host in own)


def noticed(ws: Workspace, host: Host, event: Event) -> tuple[Event, str]:
    """Mark the event of a private conversation. If that is news, add a line for the person, and
    return a reminder for the model."""
    if event.is_private or event.why_withheld or event.resets:
        return event, ""
    # A briefing for a new period may be for a new conversation, so our note holds only until then.
    lasting = [each.period for each in injections.in_context(ws, event.session) if each.period]
    if lasting[-1:] == ["private"]:
        return event._replace(is_private=True), ""
    is_tagged = without_private(event.message) != event.message
    cursor = event.captures and cursors.latest(ws, host, event.session, event.conversation)
    if not (is_tagged or (cursor and cursor.is_private)):
        return event, ""
    from . import reminder

    host.keep_private(event)
    order = "Log only what the user asks you to." + " Tell them so, in a line." * (
        not host.has_line
    )
    asked = reminder.block(f"{_PRIVATE} {order}") if is_tagged else ""
    with ws.trying("the reminder was not noted"):
        note = Injection("reminder", asked or _PRIVATE, period="private")
        injections.add(ws, event.caller, event.session, note)
    return event._replace(is_private=True, warning=f"{event.warning} {_LINE}".strip()), asked
