"""The commands that look after an installation: setup, memcheck and embed."""

from __future__ import annotations

import os
import shlex
import sys
import time

from .. import hosts
from ..core import clock, files
from ..core.entry import PRIVATE, SHARED, carried
from ..core.errors import FAIL, PASS, UsageError, worst
from ..core.text import clip, count, printable
from ..core.walls import Caller, opens
from ..features import briefing, capture, notes, start
from ..hosts import Host
from ..hosts.caller import open_workspace
from ..memory import catalog
from ..memory.journals import Injection
from ..upkeep import checks, install, repair
from .main import Call, Result, progress, show_captured
from .table import COMMANDS, SYNONYMS, title

# A model may run every command unasked but these. `setup` edits its host's own settings.
_ASKED_FOR = ("setup", "hook", "mcp")
_CATCH_UP_SECONDS = 5.0
_CONNECT_SECONDS = 60
_MOST_NAMED = 10


def setup(call: Call) -> Result:
    ws = call.ws
    wanted = [name for name in call.options.get("host", []) if name != hosts.MCP]
    is_for_mcp = hosts.MCP in call.options.get("host", [])
    if call.has("uninstall"):
        if is_for_mcp:
            files.remove(ws.cache(install.MCP_CLIENTS))
        lines = install.uninstall(ws, wanted) if wanted or not is_for_mcp else []
        lines += ["Take mem-bridge out of your MCP client's settings."] * is_for_mcp
        lines += ["The skill stays; --uninstall alone removes it."] * (is_for_mcp and not wanted)
        return Result("\n".join(lines), {"workspace": ws.root, "messages": lines})
    coding = (hosts.named(ws, name) for name in wanted if name != hosts.OPENCLAW)
    new = [host for host in coding if host and not host.is_wired()]
    permitted = [title(name) for name in (*COMMANDS, *SYNONYMS) if name not in _ASKED_FOR]
    lines = install.install(ws, wanted, permitted)
    findings = (checks.check_commands(ws), checks.check_workspace(ws))
    lines += [f"Warning: {f.detail}. To do: {f.remedy}." for f in findings if f.status != PASS]
    lines += [line for host in new for line in _history(call, host)]
    if not install.is_waiting(ws):
        start.wake(ws, _CATCH_UP_SECONDS)
        lines += _preferences(call) + briefing.undeclared(ws, call.caller)
        if is_for_mcp:
            files.create(ws.cache(install.MCP_CLIENTS), "{}\n")
    lines += install.mcp_settings(ws) if is_for_mcp else []
    text = briefing.compose(ws, call.caller)
    data = {"workspace": ws.root, "messages": lines, "briefing": text}
    return Result("\n".join([*lines, text]), data)


def memcheck(call: Call) -> Result:
    if call.has("injected"):
        # The person's own sessions in a script's project had notes for everywhere too.
        given = [] if call.caller.is_scripted else checks.latest_injections(call.ws, call.shown)
        text = "\n".join(map(_told, given)) or "Nothing was injected in the last 7 days."
        keys = ("at", "kind", "project", "tokens", "text", "why")
        return Result(text, {"injections": [{k: getattr(i, k) for k in keys} for i in given]})
    ws, known = call.ws, len(call.ws.notices)
    fixed = repair.fix(ws, call.caller) if call.has("fix") else []
    unfixed = ws.notices[known:]
    if fixed:  # what could not be read, the settings too, may be whole now
        ws = call.ws = open_workspace(ws.root)
    findings = checks.run_all(ws, progress)
    troubles = {name: each for name, each in findings.items() if each.status != PASS}
    texts = [*fixed, *(text for each in troubles.values() for text in (each.detail, each.remedy))]
    unnamed = dict(zip(texts, catalog.unnamed(ws, call.caller, texts)))
    for name, each in troubles.items():
        detail, remedy = unnamed[each.detail], unnamed[each.remedy]
        if detail != each.detail and not call.caller.is_scripted:
            remedy += "; --everywhere names it"
        findings[name] = troubles[name] = each._replace(detail=detail, remedy=remedy)
    fixed = [unnamed[step] for step in fixed]
    ws.skipped, ws.notices = {}, unfixed  # the checks have named the rest
    lines = [f"fixed: {step}" for step in fixed]
    lines += [f"{f.status} {name}: {f.detail} → {f.remedy}" for name, f in troubles.items()]
    healthy = len(findings) - len(troubles)
    whole = f"memory in {ws.root} is healthy ({healthy} checks)"
    lines.append(f"pass: the other {healthy} checks" if troubles else f"pass: {whole}")
    status = worst(list(findings.values())).status
    week = None
    with ws.trying("the last week is not counted"):
        week, said = checks.week(ws)
        lines.append(said)
    listed = [{"name": name} | each._asdict() for name, each in findings.items()]
    data = {"status": status, "checks": listed, "fixed": fixed, "week": week}
    return Result("\n".join(lines), data, int(status == FAIL))


def embed(call: Call) -> Result:
    from ..search.meaning import Cache

    ws = call.ws
    if not ws.embedding_url:
        raise UsageError("no embedding server is set; set EMBEDDING_URL and EMBEDDING_MODEL")
    cache = Cache(ws)
    cache.connect([], time.monotonic() + _CONNECT_SECONDS)
    cache.update(progress=lambda done, total: progress(f"Embedded {done} of {total} files"))
    cache.prune()
    total = sum(len(shard.keys) for shard in cache.shards.values())
    lines = [f"Embedded {count(cache.embedded, 'new piece')}; the cache holds {total:,}."]
    if cache.rejected:
        lines += [f"Skipped {len(cache.rejected)}:", *cache.rejected[:_MOST_NAMED]]
    data = {"embedded": cache.embedded, "total": total, "skipped": cache.rejected}
    return Result("\n".join(lines), data)


def _history(call: Call, host: Host) -> list[str]:
    """Tell of the conversations from before set-up. At a terminal, offer to import them."""
    earlier = [each.updated_ms for each in host.sessions() if each.updated_ms < host.since_ms]
    if not earlier or call.ws.settings["capture"] == "off":
        return []
    day = clock.day_and_time(min(earlier) / 1000)[0]
    news = f"{host.title} has {count(len(earlier), 'earlier conversation')}, the oldest of {day}."
    if days := host.days_kept():
        end = max(clock.shift(day, days), call.ws.today)
        news += f" It deletes each after {count(days, 'day')}, the first from {end} on."
    if not _can_ask(call):
        return [f"{news} To import them: mem-bridge capture --since 2000-01-01"]
    if not _ask(f"{news} Import them? [y/N] ").startswith("y"):
        return ["To import them later: mem-bridge capture --since 2000-01-01"]
    done = capture.run(call.ws, host, progress=show_captured, since_ms=0)
    progress("")
    return [f"Imported {count(done.saved, 'turn')} of {host.title}."]


def _preferences(call: Call) -> list[str]:
    """Tell of the preferences that no project sees. At a terminal, offer to share them."""
    if call.caller.is_scripted or not (private := install.private_preferences(call.ws)):
        return []
    if not opens(call.caller, PRIVATE):
        told = f"Pins and preferences that are private, so no project sees them: {len(private)}."
        return [f"{told} To share some, run this at a terminal, or with --everywhere."]
    title = "These pins and preferences are private, so no project sees them:"
    if not _can_ask(call):
        share = "auto_log --everywhere --replaces"
        listed = [f"  {share} {shlex.join([each.address, '--', each.text])}" for each in private]
        return [title, "To share one that is fit for all work, run its line.", *listed]
    listed = [f"{n:3}. {printable(clip(note.text, 300))}" for n, note in enumerate(private, 1)]
    question = "Which are fit for all work? Give their numbers, or all. [none] "
    words = _ask("\n".join([title, *listed, question])).replace(",", " ").split()
    chosen = [note for n, note in enumerate(private, 1) if str(n) in words or words == ["all"]]
    for note in chosen:
        shared = notes.Note(note.text, (*carried(note.marks), SHARED), [note])
        notes.log(call.ws, Caller(), shared, pin=False)
    return [f"Shared with every project: {len(chosen)} of {len(private)}."]


def _can_ask(call: Call) -> bool:
    return not call.has("json") and os.isatty(0) and os.isatty(2)


def _ask(question: str) -> str:
    os.write(2, question.encode())
    return sys.stdin.readline().strip().lower()


def _told(injection: Injection) -> str:
    where = f" in {injection.project}" if injection.project else ""
    lines = [f"## {injection.at}: {injection.kind}{where}, about {injection.tokens:,} tokens"]
    lines += injection.text.splitlines()[1:-1] or [injection.text or "(its text is not kept)"]
    return "\n".join(lines + [f"Why: {reason}" for reason in injection.why.splitlines()])
