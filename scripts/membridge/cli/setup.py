"""setup."""

from __future__ import annotations

import os
import sys
from importlib import import_module

from .. import hosts
from ..core.finding import PASS
from ..core.text import clip, count, printable
from ..features import briefing, capture, start, upcoming
from ..health import surroundings
from ..hosts.host import Host
from ..setup import history, install, sharing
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
        lines += _preferences(call) + upcoming.undeclared(ws, call.caller)
    text = briefing.compose(ws, call.caller)
    data = {"workspace": ws.root, "messages": lines, "briefing": text}
    return Result("\n".join([*lines, text]), data)


def _history(call: Call, host: Host) -> list[str]:
    """Tell of the conversations from before set-up. At a terminal, offer to import them."""
    if not (news := history.found(call.ws, host)):
        return []
    if not _can_ask(call):
        return [f"{news} To import them: mem-bridge capture --since 2000-01-01"]
    if not _ask(f"{news} Import them? [y/N] ").startswith("y"):
        return ["To import them later: mem-bridge capture --since 2000-01-01"]
    done = capture.run(call.ws, host, progress=conversation.show_progress, since_ms=0)
    progress("")
    return [f"Imported {count(done.saved, 'turn')} of {host.title}."]


def _preferences(call: Call) -> list[str]:
    """Tell of the preferences that no project sees. At a terminal, offer to share them."""
    if call.caller.project or call.caller.is_scripted:  # an agent at work is not shown them
        return ["To choose the private preferences that projects may see, run this at a terminal."]
    if not (private := sharing.preferences(call.ws)):
        return []
    title = "These pins and preferences are private, so no project sees them:"
    if not _can_ask(call):
        listed = [f"  {sharing.command(note)}" for note in private]
        return [title, "To share one that is fit for all work, run its line.", *listed]
    listed = [f"{n:3}. {printable(clip(note.text, 300))}" for n, note in enumerate(private, 1)]
    question = "Which are fit for all work? Give their numbers, or all. [none] "
    words = _ask("\n".join([title, *listed, question])).replace(",", " ").split()
    chosen = [note for n, note in enumerate(private, 1) if str(n) in words or words == ["all"]]
    for note in chosen:
        sharing.share(call.ws, note)
    return [f"Shared with every project: {len(chosen)} of {len(private)}."]


def _can_ask(call: Call) -> bool:
    return not call.has("json") and os.isatty(0) and os.isatty(2)


def _ask(question: str) -> str:
    os.write(2, question.encode())
    return sys.stdin.readline().strip().lower()
