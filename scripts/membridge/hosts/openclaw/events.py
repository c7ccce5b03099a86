"""What the plugin, or the older hook, asks for."""

from __future__ import annotations

from ...core.errors import UsageError
from ...core.jsonfile import dig
from ...core.typed import Json
from ..host import Event
from . import audience
from .config import Config


def read(config: Config, payload: Json, today: str) -> Event:
    name, key = dig(payload, "event", ""), dig(payload, "key", "")
    if name in ("capture", "reset"):
        return Event(name, key, captures=True, resets=name == "reset")
    if name not in ("bootstrap", "dispatch"):
        raise UsageError(f"unknown event {name[:30]!r}")
    everyone = audience.parties(payload) if "parties" in payload else [audience.Party(key)]
    if why := audience.why_withheld(config, everyone):
        return Event(name, key, captures=name == "bootstrap", why_withheld=why)
    is_typed = not (everyone[0].is_scheduled or everyone[0].is_relayed)
    message = dig(payload, "message", "") if is_typed else ""
    if name == "bootstrap":
        period = f"{dig(payload, 'session', '')} {today}"
        return Event(name, key, briefs=True, period=period, message=message, captures=True)
    # What is found now waits in the session's queue for whichever turn comes next. So a shared
    # session, and a command that starts no turn, leave recall to the prompt.
    if message.startswith("/") or audience.why_shared(config, key):
        return Event(name, key)
    # The host puts "System:" before each line, and that must not lend a note its voice.
    return Event(name, key, message=message, margin="> ")
