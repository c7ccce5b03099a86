"""hook."""

from __future__ import annotations

import json
import os
import sys

from .. import hosts
from ..core.errors import HostError, UsageError
from ..core.jsonfile import dig
from ..core.typed import Json
from ..features import hook as hooking
from ..hosts import lines
from .boundary import say
from .call import Call, Result


def hook(call: Call) -> Result:
    ws, name = call.ws, call.option("host")
    if not name:
        raise UsageError("--host is missing; run install.sh again to replace an older hook")
    payload = _piped()
    hosts.package(name)  # an unknown name is an error
    host = next((h for h in hosts.readable(ws) if h.name == name), None)
    if not host or host.why_unowned or not os.path.isdir(ws.root):
        why = f"{name} is not wired to {ws.root}; run mem-bridge setup --host {name}"
        if not os.path.isdir(ws.root):
            why = f"there is no workspace at {ws.root}; run mem-bridge setup"
        if dig(payload, "hook_event_name", "") != "SessionStart":
            raise HostError(why)
        say(f"mem-bridge: {why}")  # which nobody sees, so the person is told once as well
        return Result(json.dumps({"systemMessage": f"mem-bridge is off: {why}"}), {})
    event, briefing, recall, line = hooking.handle(ws, host, payload)
    data = {"text": briefing, "recall": recall or "", "recalled": recall is not None}
    return Result(host.reply(event, "\n".join(filter(None, (briefing, recall))), line), data)


def _piped() -> Json:
    if sys.stdin is None or sys.stdin.isatty():
        raise UsageError("hook --host reads the host's event, but nothing is piped to it")
    return lines.parsed(sys.stdin.buffer.read())
