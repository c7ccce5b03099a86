"""setup."""

from __future__ import annotations

import os
import sys
from importlib import import_module

from .. import hosts
from ..core.finding import PASS
from ..core.text import count
from ..features import briefing, capture, start
from ..health import surroundings
from ..hosts.host import Host
from ..ledger import pins
from ..setup import history, install
from . import conversation
from .call import Call, Result, progress

_CATCH_UP_SECONDS = 5.0


def setup(call: Call) -> Result:
    ws = call.ws
    wanted = call.options.get("host", [])
    if call.has("uninstall"):
        import_module("..core.labels", __package__)  # printing may need it once this copy is gone
        lines = install.uninstall(ws, wanted)
        return Result("\n".join(lines), {"workspace": ws.root, "messages": lines})
    new = [h for n in wanted if n != hosts.USUAL and (h := hosts.named(ws, n)) and not h.is_wired()]
    lines = install.install(ws, wanted)
    findings = (surroundings.commands(ws), surroundings.workspace(ws))
    lines += [f"Warning: {f.detail}. To do: {f.remedy}." for f in findings if f.status != PASS]
    lines += [line for host in new for line in _history(call, host)]
    if not install.is_waiting(ws):
        start.wake(ws, _CATCH_UP_SECONDS)
        lines += pins.listing(ws, call.caller)
    text = briefing.compose(ws, call.caller)
    data = {"workspace": ws.root, "messages": lines, "briefing": text}
    return Result("\n".join([*lines, text]), data)


def _history(call: Call, host: Host) -> list[str]:
    """Tell of the conversations from before set-up. At a terminal, offer to import them."""
    if not (news := history.found(call.ws, host)):
        return []
    if call.has("json") or not (os.isatty(0) and os.isatty(2)):
        return [f"{news} To import them: mem-bridge capture --since 2000-01-01"]
    os.write(2, f"{news} Import them? [y/N] ".encode())
    if not sys.stdin.readline().lower().startswith("y"):
        return ["To import them later: mem-bridge capture --since 2000-01-01"]
    done = capture.run(call.ws, host, progress=conversation.show_progress, since_ms=0)
    progress("")
    return [f"Imported {count(done.saved, 'turn')} of {host.title}."]
