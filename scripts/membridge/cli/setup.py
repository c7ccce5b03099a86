"""setup."""

from __future__ import annotations

from ..core.finding import PASS
from ..features import briefing, start
from ..health import surroundings
from ..setup import install
from .call import Call, Result

_CATCH_UP_SECONDS = 5.0


def setup(call: Call) -> Result:
    ws = call.ws
    wanted = call.options.get("host", [])
    if call.has("uninstall"):
        lines = install.uninstall(ws, wanted)
        return Result("\n".join(lines), {"workspace": ws.root, "messages": lines})
    lines = install.install(ws, wanted)
    findings = (surroundings.commands(ws), surroundings.workspace(ws))
    lines += [f"Warning: {f.detail}. To do: {f.remedy}." for f in findings if f.status != PASS]
    if not install.is_waiting(ws):
        start.wake(ws, _CATCH_UP_SECONDS)
    text = briefing.compose(ws)
    data = {"workspace": ws.root, "messages": lines, "briefing": text}
    return Result("\n".join([*lines, text]), data)
