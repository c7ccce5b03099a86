"""What memcheck checks and counts: the files, and what surrounds them. None changes memory."""

from __future__ import annotations

import math
import os
import shlex
import shutil
from collections import Counter
from collections.abc import Callable
from functools import cache, partial

from .. import hosts
from ..core import clock, errors, files, masking
from ..core.entry import Entry, Source
from ..core.errors import Fault, Finding, UnreadableFile, failed, passed, some, warned, worst
from ..core.jsonfile import dig
from ..core.text import count
from ..core.walls import Sieve
from ..core.workspace import COMMANDS, FORMAT, SETTINGS, WORKSPACE_VARIABLE, Workspace, bin_folder
from ..features import capture, review
from ..formats import markdown
from ..hosts import Host, projects
from ..hosts.caller import here, ignored
from ..memory import catalog, daily, forgotten, fresh, journals, records, turns
from ..memory.journals import Injection
from . import install, repair
from .repair import git, is_ignored, secret_stores

FIX = "run memcheck --fix"

_KINDS = ("briefing", "recall", "reminder")
_SHOWN = 5
# In the cache: whether each file was sound, and whether it had a project's entries.
_SOUND, _OF_PROJECTS = "sound.json", "of-projects.json"


def check_log(ws: Workspace) -> Finding:
    for path in (daily.source(ws, ws.today).file, ws.lock.path):
        if os.path.lexists(path) and not os.path.isfile(path):
            return failed(f"{ws.relative(path)} is not a regular file", "move it away")
        while not os.path.exists(path):
            path = os.path.dirname(path)
            if os.path.isfile(path):
                return failed(f"{ws.relative(path)} should be a folder", "move it away")
        if not os.access(path, os.W_OK) or not os.stat(path).st_mode & 0o222:
            return failed(f"{path} is read-only", "make it writable for this user")
        if not os.statvfs(path).f_bavail:
            return failed("the disk is full", "free some space")
    return passed("the log is writable")


def check_bridge(ws: Workspace) -> Finding:
    for source in daily.sources(ws)[:60]:
        text = ws.read(source.file)
        entries = markdown.parse(source, text) if markdown.START in text or "\n>" in text else []
        if starts := [entry for entry in entries if markdown.START in entry.marks]:
            if clock.days_between(source.date, ws.today) <= 7:
                return passed(f"last start {starts[-1].when}")
            return warned(f"last start {starts[-1].when}", "run mem-bridge init-auto at each start")
    return warned("no recent start is logged", "run mem-bridge init-auto")


def check_today(ws: Workspace) -> Finding:
    day = fresh.heading_day(files.read_text(fresh.path(ws, 0)))
    if day == ws.today:
        return passed("today.md is current")
    return warned(f"today.md is {'dated ' + day if day else 'missing or undated'}", FIX)


def check_fresh(ws: Workspace) -> Finding:
    paths = (fresh.path(ws, n) for n in range(len(fresh.SLOTS)))
    missing = [os.path.basename(path) for path in paths if not os.path.isfile(path)]
    return warned(f"missing: {some(missing)}", FIX) if missing else passed("all five are there")


def check_core_files(ws: Workspace) -> Finding:
    wanted = ws.settings["core_files"]
    if missing := [name for name in wanted if not os.path.isfile(ws.path(name))]:
        remedy = f"create them, or change core_files in {SETTINGS}"
        return warned(f"missing: {some(missing)}", remedy)
    return passed(some(wanted) or "none are required")


def check_mesh(ws: Workspace) -> Finding:
    try:
        graph = records.load_mesh(ws)
    except UnreadableFile as error:
        cause = error.reason.partition(";")[0]
        return failed(f"{records.MESH_PATH}: {cause}", FIX + ", which keeps the original")
    return passed(f"{len(graph['nodes'])} nodes, {len(graph['edges'])} edges")


def check_daily_log(ws: Workspace) -> Finding:
    if not (found := daily.sources(ws)):
        return warned("there is no daily log", "run mem-bridge init-auto")
    if not os.path.isfile(ws.path(daily.LATEST)):
        return warned("LATEST.md is missing", FIX)
    return passed(f"latest log {found[0].path}")


def check_secrets(ws: Workspace) -> Finding:
    """Looks at names and modes only."""
    for store in secret_stores(ws):
        name = ws.relative(store) + "/"
        if os.stat(store).st_mode & 0o077:
            return failed(f"{name} is open to other users", FIX)
        if git(ws, "ls-files", "--", store)[1]:
            remedy = "git rm -r --cached it, and change those secrets"
            return failed(f"git tracks files in {name}", remedy)
        if not is_ignored(ws, store):
            return failed(f"{name} is not git-ignored", FIX)
    return passed("private and git-ignored" if secret_stores(ws) else "there is none")


def check_commands(ws: Workspace) -> Finding:
    found_hosts = hosts.readable(ws)
    prepended = [folder for host in found_hosts for folder in host.path]
    remedies = ["add ~/.local/bin to PATH", *filter(None, (h.path_remedy for h in found_hosts))]
    path = os.pathsep.join([*prepended, os.environ.get("PATH", "")])
    found = {name: shutil.which(name, path=path) for name in COMMANDS}
    if missing := [name for name, file in found.items() if not file]:
        linked = os.path.exists(f"{bin_folder()}/{missing[0]}")
        remedy = "; ".join(remedies) if linked else "run mem-bridge setup"
        return warned(f"not on PATH: {some(missing)}", remedy)
    if foreign := [file for file in found.values() if file and not install.is_ours(file)]:
        remedy = "remove it, and run mem-bridge setup"
        return warned(f"another program comes first: {some(foreign)}", remedy)
    return passed("all four are on PATH")


def check_heartbeat(ws: Workspace) -> Finding:
    return worst(_offered(hosts.readable(ws), "heartbeat") or [passed("no host here has one")])


def check_sizes(ws: Workspace) -> Finding:
    if over := review.over_budget(ws):
        return warned("; ".join(over), "move detail to topic notes")
    return passed("all within budget")


def check_conflicts(ws: Workspace) -> Finding:
    found = repair.conflicts(ws, list(_soundness(ws)), _suspects(ws))
    names = {each: ws.relative(each.twin or each.source.file) for each in found}
    by_hand = [name for each, name in names.items() if not each.can_join]
    remedies = [FIX + " to join them"] * (len(by_hand) < len(found))
    remedies += [f"merge {some(by_hand)} by hand, or rename what is no twin"] * bool(by_hand)
    return warned(some(list(names.values())), "; ".join(remedies)) if found else passed("none")


def check_credentials(ws: Workspace) -> Finding:
    if found := list(filter(None, (_credential(ws, source) for source in _suspects(ws)))):
        return warned(f"in {some(found)}", "remove them from the notes and change them")
    return passed("none in the notes")


def check_readable(ws: Workspace) -> Finding:
    forgotten.load(ws)
    for source in _suspects(ws):
        ws.read(source.file)  # which notes what is wrong with it
    skipped = {path: why for path, why in ws.skipped.items() if path != records.MESH_PATH}
    if broken := [f"{path} ({why.partition(';')[0]})" for path, why in skipped.items()]:
        return failed(some(broken), "mend them by hand; search skips them")
    if ws.not_utf8:
        return warned(f"not UTF-8: {some(sorted(map(ws.relative, ws.not_utf8)))}", files.CONVERT)
    return passed("every file can be read")


def check_settings(ws: Workspace) -> Finding:
    if (number := ws.settings["format"]) > FORMAT:
        return failed(f"format {number} is newer than this mem-bridge", "upgrade mem-bridge")
    if problems := [notice for notice in ws.notices if notice.startswith(SETTINGS)]:
        return warned("; ".join(problems), "see docs/settings.md")
    patterns = ignored(ws)
    stored = _projects_stored(ws) if ws.settings["ignored_projects"] else set()
    named = {mark: projects.label(ws, mark) for mark in stored if mark in patterns}
    # `forget` goes by the words of a mark, which a later name need not share.
    if hidden := sorted(n if m.startswith(n.lower()) else m for m, n in named.items()):
        is_walled = projects.locate(ws, here()) or any(host.in_turn for host in hosts.readable(ws))
        names = ["NAME"] if is_walled else hidden  # the names are behind the wall too
        commands = some([f"mem-bridge forget {shlex.quote(name)}" for name in names])
        return warned("an ignored project's memory is hidden, but stored", f"run {commands}")
    return passed(f"time zone {ws.now.tzname()}")


def check_workspace(ws: Workspace) -> Finding:
    """One variable for a whole gateway sends every agent's memory to one place."""
    if not (named := os.environ.get(WORKSPACE_VARIABLE)):
        return passed(ws.root)
    named = os.path.realpath(os.path.expanduser(named))
    owners = [host for host in hosts.readable(ws) if not host.why_unowned]
    agents = (pair for host in owners for pair in host.other_workspaces().items())
    others = [agent for agent, folder in agents if os.path.realpath(folder) != named]
    is_in_another = os.path.realpath(".") != named and os.path.isfile(SETTINGS)
    if is_in_another or others or os.path.realpath(ws.root) != named:
        whose = f"agent {some(others)}" if others else "any other agent"
        return warned(
            f"{WORKSPACE_VARIABLE} is {named}, so {whose} would use that memory instead of its own",
            f"unset {WORKSPACE_VARIABLE}; each agent's folder is found without it",
        )
    return passed(ws.root)


def check_capture(ws: Workspace) -> Finding:
    try:
        found = hosts.owning(ws)
    except hosts.Unowned as error:
        cause, _, remedy = str(error).partition("; ")
        is_off = ws.settings["capture"] == "off"
        return passed("off") if is_off else warned(f"nothing is captured: {cause}", remedy)
    if ws.settings["capture"] == "off" or not found:
        return passed("off" if found else "no host here, so there is nothing to capture")
    return worst([*(_captured(ws, host) for host in found), *_offered(found, "capture")])


def check_hook(ws: Workspace) -> Finding:
    found = hosts.readable(ws)
    findings = [*_offered(found, "hook"), *(f for host in found for f in _outcomes(ws, host))]
    return worst(findings or [passed("no host is wired")])


def check_embeddings(ws: Workspace) -> Finding:
    if not ws.embedding_url:
        return passed("no server is set, so search is by keywords")
    from ..search.meaning import Cache

    done, total = Cache(ws).coverage()
    percent = 100 * done // total if total else 100
    detail = f"{done:,} of {count(total, 'piece')} embedded ({percent}%)"
    return passed(detail) if done == total else warned(detail, "run mem-bridge embed")


_CHECKS = (
    check_log,
    check_bridge,
    check_today,
    check_fresh,
    check_core_files,
    check_mesh,
    check_daily_log,
    check_secrets,
    check_commands,
    check_heartbeat,
    check_sizes,
    check_conflicts,
    check_credentials,
    check_readable,
    check_settings,
    check_workspace,
    check_capture,
    check_hook,
    check_embeddings,
)


def week(ws: Workspace) -> tuple[dict[str, int], str]:
    """Count the last seven days' injections, their tokens and the notes written, and say so."""
    given = journals.recent_injections(ws)
    kinds, tokens = Counter(each.kind for each in given), sum(each.tokens for each in given)
    first = clock.shift(ws.today, 1 - journals.DAYS_KEPT)
    logs = [log for log in daily.sources(ws) if first <= log.date <= ws.today]
    notes = sum(markdown.START not in e.marks for log in logs for e in markdown.read(ws, log))
    said = ", ".join(count(kinds[kind], kind) for kind in _KINDS)
    said = f"last 7 days: {said} (about {tokens:,} tokens); {count(notes, 'note')} written"
    return {kind + "s": kinds[kind] for kind in _KINDS} | {"tokens": tokens, "notes": notes}, said


def latest_injections(ws: Workspace, shown: Sieve) -> list[Injection]:
    """Return the last few. Each may quote any conversation of the place where it was given."""
    given = {
        Entry(Source(ws, "", turns.LAYER, place=each.project), 0, 0, ""): each
        for each in journals.recent_injections(ws)
    }
    latest = [given[turn] for turn in shown(given)][-_SHOWN:]
    return [it._replace(project=it.project and projects.label(ws, it.project)) for it in latest]


def run_all(ws: Workspace, progress: Callable[[str], None]) -> dict[str, Finding]:
    findings = {}
    for check in _CHECKS:
        name = check.__name__.removeprefix("check_")
        progress(f"Checking {name}")
        try:
            findings[name] = check(ws)
        except (Fault, OSError) as error:
            findings[name] = failed(errors.describe(error), "mend that, and run memcheck again")
    return findings


@cache
def _soundness(ws: Workspace) -> dict[Source, bool]:
    return journals.summaries(ws, _SOUND, catalog.sources(ws), partial(_is_sound, ws), math.inf)


def _suspects(ws: Workspace) -> list[Source]:
    """Return the only files that a check need read: the rest were sound, and have not changed."""
    return [source for source, is_sound in _soundness(ws).items() if source.file and not is_sound]


def _is_sound(ws: Workspace, source: Source) -> bool:
    if source.parse:
        markdown.read(ws, source)
    has_fault = source.file and (_credential(ws, source) or repair.has_versions(ws, source))
    return not (has_fault or source.path in ws.skipped or source.file in ws.not_utf8)


def _credential(ws: Workspace, source: Source) -> str:
    """Return the address of the first in a file, if it has one."""
    if source.path.endswith(".json"):  # its escapes would pass for values
        entries = markdown.read(ws, source)
        return next((e.address for e in entries if masking.mask(e.text) != e.text), "")
    line = masking.first_line(ws.read_utf8(source.file))
    return f"{source.path}:{line}" if line else ""


def _projects_stored(ws: Workspace) -> set[str]:
    """A project's name may not be cached, so the files that have one are read."""

    def marks(source: Source) -> set[str]:
        return {entry.project for entry in markdown.read(ws, source)} - {""}

    sources = list(_soundness(ws))
    has_any = journals.summaries(ws, _OF_PROJECTS, sources, lambda s: bool(marks(s)), math.inf)
    return {mark for source in sources if has_any[source] for mark in marks(source)}


def _outcomes(ws: Workspace, host: Host) -> list[Finding]:
    found = []
    for event, outcome in journals.load_outcomes(ws, host).items():
        ran = f"{host.name} {event} at {dig(outcome, 'at', '')}"
        if error := dig(outcome, "error", ""):
            found.append(warned(f"{ran}: {error}", "mend that, or run mem-bridge setup again"))
        elif why := dig(outcome, "withheld", ""):
            found.append(passed(f"{ran} withheld memory, because {why}"))
        else:
            found.append(passed(ran))
    return found


def _captured(ws: Workspace, host: Host) -> Finding:
    stored = count(len(host.sessions()), "session")
    if unread := sum(cursor.unread for cursor in journals.load_cursors(ws, host).values()):
        return warned(capture.unread_notice(unread), "then run mem-bridge capture")
    return passed(f"{ws.settings['capture']} turns of {host.name}, {stored}")


def _offered(found: list[Host], name: str) -> list[Finding]:
    return [check() for host in found if (check := host.setup().checks().get(name))]
