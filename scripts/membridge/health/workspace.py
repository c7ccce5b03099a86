"""Checks on the workspace's own files. None of them writes."""

from __future__ import annotations

import os
import shlex
import subprocess

from .. import hosts
from ..core import clock, files, redaction, settings
from ..core.errors import UnreadableFile
from ..core.finding import Finding, failed, passed, some, warned
from ..core.workspace import Workspace
from ..features import budgets
from ..formats import blocks, markdown
from ..hosts import ignored, projects
from ..hosts.coding import here
from ..layers import catalog, daily, fresh, mesh
from ..state import forgotten
from . import conflicts

FIX = "run memcheck --fix"
_SECRET_STORES = ("secrets", "memory/secrets")


def log_writable(ws: Workspace) -> Finding:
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


def bridge_run(ws: Workspace) -> Finding:
    for source in daily.sources(ws)[:60]:
        text = ws.read(source.file)
        entries = markdown.parse(source, text) if blocks.START in text or "\n>" in text else []
        if starts := [entry for entry in entries if blocks.START in entry.marks]:
            if clock.days_between(source.date, ws.today) <= 7:
                return passed(f"last start {starts[-1].when}")
            return warned(f"last start {starts[-1].when}", "run mem-bridge init-auto at each start")
    return warned("no recent start is logged", "run mem-bridge init-auto")


def today_current(ws: Workspace) -> Finding:
    day = fresh.heading_day(files.read_text(fresh.path(ws, 0)))
    if day == ws.today:
        return passed("today.md is current")
    return warned(f"today.md is {'dated ' + day if day else 'missing or undated'}", FIX)


def fresh_files(ws: Workspace) -> Finding:
    missing = [
        f"{name}.md" for n, name in enumerate(fresh.SLOTS) if not os.path.isfile(fresh.path(ws, n))
    ]
    return warned(f"missing: {some(missing)}", FIX) if missing else passed("all five are there")


def core_files(ws: Workspace) -> Finding:
    wanted = ws.settings["core_files"]
    if missing := [name for name in wanted if not os.path.isfile(ws.path(name))]:
        return warned(
            f"missing: {some(missing)}", f"create them, or change core_files in {settings.PATH}"
        )
    return passed(some(wanted) or "none are required")


def mesh_valid(ws: Workspace) -> Finding:
    try:
        graph = mesh.load(ws)
    except UnreadableFile as error:
        return failed(
            f"{mesh.PATH}: {error.reason.partition(';')[0]}", FIX + ", which keeps the original"
        )
    return passed(f"{len(graph['nodes'])} nodes, {len(graph['edges'])} edges")


def logs(ws: Workspace) -> Finding:
    if not (found := daily.sources(ws)):
        return warned("there is no daily log", "run mem-bridge init-auto")
    if not os.path.isfile(ws.path(daily.LATEST)):
        return warned("LATEST.md is missing", FIX)
    return passed(f"latest log {found[0].path}")


def secret_store(ws: Workspace) -> Finding:
    """Looks at names and modes only."""
    for store in secret_stores(ws):
        if os.stat(store).st_mode & 0o077:
            return failed(f"{ws.relative(store)}/ is open to other users", FIX)
        if _git(ws, "ls-files", "--", store).stdout:
            return failed(
                f"git tracks files in {ws.relative(store)}/",
                "git rm -r --cached it, and change those secrets",
            )
        if not is_ignored(ws, store):
            return failed(f"{ws.relative(store)}/ is not git-ignored", FIX)
    return passed("private and git-ignored" if secret_stores(ws) else "there is none")


def file_sizes(ws: Workspace) -> Finding:
    over = budgets.over(ws)
    return (
        warned("; ".join(over), "move detail to topic notes")
        if over
        else passed("all within budget")
    )


def sync_conflicts(ws: Workspace) -> Finding:
    found = conflicts.find(ws)
    names = {each: ws.relative(each.twin or each.source.file) for each in found}
    by_hand = [name for each, name in names.items() if not each.can_join]
    remedies = [FIX + " to join them"] * (len(by_hand) < len(found))
    remedies += [f"merge {some(by_hand)} by hand, or rename what is no twin"] * bool(by_hand)
    return warned(some(list(names.values())), "; ".join(remedies)) if found else passed("none")


def credentials(ws: Workspace) -> Finding:
    found = []
    for source in (each for each in catalog.sources(ws) if each.file):
        if source.path.endswith(".json"):  # its escapes would pass for values
            entries = markdown.read(ws, source)
            found += [e.address for e in entries if redaction.mask(e.text) != e.text][:1]
        elif line := redaction.first_line(ws.read_utf8(source.file)):
            found.append(f"{source.path}:{line}")
    return (
        warned(f"in {some(found)}", "remove them from the notes and change them")
        if found
        else passed("none in the notes")
    )


def readable(ws: Workspace) -> Finding:
    forgotten.load(ws)
    for source in catalog.sources(ws):
        if source.parse:
            markdown.read(ws, source)
    broken = [
        f"{path} ({why.partition(';')[0]})" for path, why in ws.skipped.items() if path != mesh.PATH
    ]
    if broken:
        return failed(some(broken), "mend them by hand; search skips them")
    if files.not_utf8:
        return warned(f"not UTF-8: {some(sorted(map(ws.relative, files.not_utf8)))}", files.CONVERT)
    return passed("every file can be read")


def settings_valid(ws: Workspace) -> Finding:
    if ws.settings["format"] > settings.FORMAT:
        return failed(
            f"format {ws.settings['format']} is newer than this mem-bridge", "upgrade mem-bridge"
        )
    if problems := [notice for notice in ws.notices if notice.startswith(settings.PATH)]:
        return warned("; ".join(problems), "see docs/settings.md")
    patterns = ignored.of(ws)
    sources = catalog.sources(ws) if ws.settings["ignored_projects"] else []
    stored = {entry.project for source in sources for entry in markdown.read(ws, source)}
    named = {mark: projects.label(ws, mark) for mark in stored if mark in patterns}
    # `forget` goes by the words of a mark, which a later name need not share.
    if hidden := sorted(n if m.startswith(n.lower()) else m for m, n in named.items()):
        is_walled = projects.locate(ws, here()) or any(host.in_turn for host in hosts.readable(ws))
        names = ["NAME"] if is_walled else hidden  # the names are behind the wall too
        commands = some([f"mem-bridge forget {shlex.quote(name)}" for name in names])
        return warned("an ignored project's memory is hidden, but stored", f"run {commands}")
    return passed(f"time zone {ws.now.tzname()}")


def secret_stores(ws: Workspace) -> list[str]:
    return [path for path in map(ws.path, _SECRET_STORES) if os.path.isdir(path)]


def is_ignored(ws: Workspace, store: str) -> bool:
    asked = _git(ws, "check-ignore", "-q", "--no-index", store + "/any-name")
    if asked.returncode in (0, 1):
        return not asked.returncode
    # Not a repository yet, but the host will make it one.
    lines = {line.strip().rstrip("*").strip("/") for line in ws.read(".gitignore").split("\n")}
    return bool(lines & {files.SECRETS, ws.relative(store)}) or os.path.exists(
        store + "/.gitignore"
    )


def _git(ws: Workspace, *args: str) -> subprocess.CompletedProcess[bytes]:
    try:
        return subprocess.run(["git", "-C", ws.root, *args], capture_output=True, timeout=20)
    except (OSError, subprocess.TimeoutExpired):
        return subprocess.CompletedProcess(args, 128, b"")
