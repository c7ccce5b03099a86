"""hook."""

from __future__ import annotations

import os
import sys

from .. import hosts
from ..core.errors import HostError, UsageError
from ..core.jsonfile import record
from ..core.typed import Json
from ..features import hook as hooking
from .call import Call, Result


def hook(call: Call) -> Result:
    ws, name = call.ws, call.option("host")
    if not name:
        raise UsageError("--host is missing; run install.sh again to replace an older hook")
    payload = _piped()
    if not os.path.isdir(ws.root):
        raise UsageError(f"there is no workspace at {ws.root}; run mem-bridge setup")
    hosts.package(name)  # an unknown name is an error
    host = next((h for h in hosts.readable(ws) if h.name == name), None)
    if not host or host.why_unowned:
        raise HostError(f"{name} is not wired to {ws.root}; run mem-bridge setup --host {name}")
    event, briefing, recall, line = hooking.handle(ws, host, payload)
    data = {"text": briefing, "recall": recall or "", "recalled": recall is not None}
    return Result(host.reply(event, "\n".join(filter(None, (briefing, recall))), line), data)


def _piped() -> Json:
    if sys.stdin is None or sys.stdin.isatty():
        raise UsageError("hook --host reads the host's event, but nothing is piped to it")
    return record(sys.stdin.buffer.read())
