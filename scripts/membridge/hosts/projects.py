"""Which project a folder belongs to, and the file that keeps each project's name.

A project is known by its keys: digests of its remote, first commit, copy on disk and path. Each
line of the file adds keys and a folder to a name. Lines are only added, so two machines' files can
be read together in any order.
"""

from __future__ import annotations

import json
import os
from collections.abc import Callable
from functools import lru_cache

from ..core import files, twins
from ..core.errors import UsageError
from ..core.jsonfile import dig, record
from ..core.lock import Lock
from ..core.source import EVERYWHERE, PRIVATE
from ..core.text import digest, tidy
from ..core.typed import Json
from ..core.walls import Caller
from ..core.workspace import CACHE, Workspace
from . import repository
from .repository import Repository

PATH = "memory/bridge-projects.jsonl"
_NOT_IN_A_MARK = str.maketrans(",;<>", "    ")
_UNKNOWN_COMMIT = "commit:" + digest("unknown")


class Project:
    """`since` is the time of its claim. The earlier of two claims to a name holds."""

    def __init__(self, name: str, since: str) -> None:
        self.name, self.since = name, since
        self.keys: set[str] = set()
        self.folders: list[str] = []

    def having(self, kind: str) -> set[str]:
        return {key for key in self.keys if key.startswith(kind)} - {_UNKNOWN_COMMIT}

    def is_same(self, other: Project) -> bool:
        """The strongest kind of key that both have decides."""
        if self.having("remote") and other.having("remote"):
            return bool(self.having("remote") & other.keys)
        if self.having("disk") & other.keys:
            return True
        if self.having("commit") and other.having("commit"):
            return bool(self.having("commit") & other.keys)
        # A path can gain a history. If it had another one, it has been put to a new use.
        has_history = self.having("remote") or self.having("commit")
        return bool(self.having("path") & other.keys) and not has_history


def locate(ws: Workspace, folder: str, loose: bool = True) -> Repository | None:
    """Return the repository around a folder or, if `loose`, else the folder itself.

    The home folder and the workspace are no project, though people keep both in git.
    """
    folder = os.path.realpath(folder or "/")
    neutral = {"/", os.path.realpath(os.path.expanduser("~")), os.path.realpath(ws.root)}
    found = repository.around(folder, neutral)
    return found or (Repository(folder) if loose and folder not in neutral else None)


def claim(ws: Workspace, place: Repository) -> list[str]:
    """Return a project's names, recording what is new. Notes are marked with the first.

    It has more if two clones, or two machines, stored notes under different names.
    """
    found, seen = _look_up(load(ws), place)
    if found and seen.keys <= found[0].keys:
        return [project.name for project in found]
    given = [project.name for project in found] or [_free_name(load(ws), place.main)]
    with ws.trying(f"the project was not recorded in {PATH}"):
        files.make_ignored_folder(ws.path(CACHE))
        # A lock of its own: a hook cannot wait for a long write, nor go on without a name.
        with Lock(ws.cache("projects-lock.jsonl"), 2):
            given = _record(ws, place)
    return given


def name_of(ws: Workspace, folder: str) -> str:
    """Return the name of a folder's project, or the name that a new repository would get.

    It is empty for a plain folder in which no session has begun. Nothing is written.
    """
    if not (place := locate(ws, folder)):
        return ""
    if found := _look_up(load(ws), place, asks_git=False)[0]:
        return found[0].name
    return _free_name(load(ws), place.main) if place.git else ""


def marks_of(ws: Workspace, name: str) -> tuple[str, ...]:
    """Return the marks of the place that a person names."""
    if name.lower() in ("private", "everywhere"):
        return (PRIVATE if name.lower() == "private" else EVERYWHERE,)
    return (name,)


def label(ws: Workspace, place: str) -> str:
    """Return the name by which a place is shown."""
    return {PRIVATE: "private", EVERYWHERE: "everywhere"}.get(place, place)


def is_ignored(ws: Workspace, folder: str) -> bool:
    """Every clone and worktree of an ignored project is ignored with it."""
    if not (folder and ws.settings["ignored_projects"]):
        return False
    from .ignored import of

    place = locate(ws, folder)
    if of(ws).covers(folder) or (place and of(ws).covers(place.main)):
        return True
    found = _look_up(load(ws), place, asks_git=False)[0] if place else []
    return any(project.name in of(ws) for project in found)


def check_reach(ws: Workspace, caller: Caller, folder: str) -> None:
    """Refuse a folder that a coding host's turn may not write in."""
    if not caller.session:
        return
    own, real = name_of(ws, folder), os.path.realpath(folder) + "/"
    if own and caller.is_in(own):
        return
    inside = [os.path.realpath(ws.root), *filter(None, [caller.folder])]
    if own or not any(real.startswith(top + "/") for top in inside):
        raise UsageError(f"{folder} is not this session's project; use a terminal to write there")


def plain_name(folder: str) -> str:
    """Return a folder's name as a mark can hold it."""
    name = os.path.basename(folder).removesuffix(".git")
    return "-".join(tidy(name).translate(_NOT_IN_A_MARK).split()) or "project"


@lru_cache(maxsize=1)
def load(ws: Workspace) -> list[Project]:
    """Return the known projects, oldest first."""
    claims: dict[tuple[str, str], Project] = {}
    for path in _files(ws):
        for row in map(record, ws.read(path).split("\n")):
            name, since = dig(row, "name", ""), dig(row, "since", "")
            if name and since:  # else a conflict marker, or a line cut short
                project = claims.setdefault((name, since), Project(name, since))
                project.keys.update(dig(row, "keys", "").split())
                project.folders += map(os.path.expanduser, map(str, dig(row, "folders", [])))
    holders: dict[str, Project] = {}
    for project in sorted(claims.values(), key=lambda each: each.since):
        holder = holders.setdefault(project.name, project)
        if holder is not project and (holder.is_same(project) and project.is_same(holder)):
            holder.keys |= project.keys
            holder.folders += project.folders
    return list(holders.values())


def forget(ws: Workspace, holds: Callable[[str], object]) -> set[str]:
    """Take a phrase out of names and folders. Return the names that were given instead.

    The keys stay under a neutral name, so that working there again does not bring the name back.
    """
    given = set()

    def cleaned(line: str) -> str:
        if not (row := record(line)):
            return "" if holds(line) else line
        kept = row | {"folders": [each for each in dig(row, "folders", []) if not holds(str(each))]}
        if holds(dig(row, "name", "")):
            kept |= {"name": "project-" + digest(dig(row, "since", ""))[:6], "folders": []}
            given.add(kept["name"])
        return line if kept == row else _line(kept)

    for path in _files(ws):
        files.rewrite(path, lambda text: "".join(map(cleaned, text.splitlines(keepends=True))))
    load.cache_clear()
    return given


def _files(ws: Workspace) -> list[str]:
    return twins.family(*os.path.split(ws.path(PATH)))


def _look_up(
    known: list[Project], place: Repository, asks_git: bool = True
) -> tuple[list[Project], Project]:
    """Return the projects that a place is, and the keys that it has now."""
    seen = Project("", "")
    seen.keys = {_key("path", _portable(folder)) for folder in (place.main, place.folder)}
    if not os.path.isdir(place.folder):
        return _gone(known, place.folder), seen
    if not place.git:
        return [project for project in known if project.is_same(seen)], seen

    remotes = [_key("remote", url) for url in repository.remotes(place.git)]
    for project in known:
        # Adding a fork as origin does not change what a checkout is.
        if project.keys & seen.keys and project.keys.intersection(remotes):
            remotes = [remote for remote in remotes if remote in project.keys]
            break
    seen.keys.update(remotes[:1])
    if found := [project for project in known if project.having("remote") & seen.keys]:
        return found, seen

    if stamp := repository.stamp(place.git):
        seen.keys.add(_key("disk", stamp))
    # Git is asked once for each copy, and only if the first commit can decide anything.
    copies = [project for project in known if project.having("disk") & seen.keys]
    commits = {key for project in copies for key in project.keys if key.startswith("commit")}
    decides = not remotes or any(p.having("commit") and not p.having("remote") for p in known)
    if asks_git and decides and not commits and (commit := repository.first_commit(place.git)):
        commits = {_key("commit", commit)}
    seen.keys |= commits
    found = [project for project in known if project.is_same(seen)]
    if remotes:  # it may be a template, whose first commit other repositories share
        seen.keys -= commits
    return [project for project in found if project.is_same(found[0])], seen


def _gone(known: list[Project], folder: str) -> list[Project]:
    """An old transcript can name a folder that has been moved or deleted since."""
    while not os.path.isdir(folder):
        key = _key("path", _portable(folder))
        if found := [project for project in known if key in project.keys]:
            return found[-1:]
        folder = os.path.dirname(folder)
    return []


def _record(ws: Workspace, place: Repository) -> list[str]:
    load.cache_clear()  # another process may have been first
    known = load(ws)
    found, seen = _look_up(known, place)
    # Later than every other claim, even if this machine's clock is behind.
    last = int("0" + "".join(filter(str.isdecimal, known[-1].since[:13]))) if known else 0
    since = f"{max(int(ws.now.timestamp() * 1000), last + 1):013}-{digest(str(sorted(seen.keys)))}"
    usual = plain_name(place.main)
    if not found:
        found = [Project(_free_name(known, place.main), since)]
    elif all(project.name != usual for project in known) and _is_marked(ws, usual):
        found.append(Project(usual, since))
    folders = list(dict.fromkeys(map(_portable, (place.main, place.folder))))
    lines = ""
    for project in found:
        if keys := " ".join(sorted(seen.keys - project.keys)):
            row = {"name": project.name, "since": project.since, "keys": keys, "folders": folders}
            lines += _line(row)
    files.append(ws.path(PATH), lambda old: lines if old[-1:] in ("", "\n") else "\n" + lines)
    load.cache_clear()
    return [project.name for project in found]


def _free_name(known: list[Project], folder: str) -> str:
    """A name that is taken gains its parent's, then a number: api, b-api, b-api-2."""
    taken = {project.name.casefold() for project in known}
    name = plain_name(folder)
    if name.casefold() in taken:
        name = longer = f"{plain_name(os.path.dirname(folder))}-{name}"
        number = 1
        while name.casefold() in taken:
            number += 1
            name = f"{longer}-{number}"
    return name


def _is_marked(ws: Workspace, name: str) -> bool:
    """Tell whether anything was stored under a name before a repository claimed it."""
    mark = f" project:{name} ".encode()
    for folder in map(ws.path, ("memory", "memory-transcripts")):
        for file in files.names(folder):
            if file.endswith(".md") and mark in ws.read_utf8(f"{folder}/{file}"):
                return True
    return False


def _portable(folder: str) -> str:
    """Write the home folder as ~, since another machine has another."""
    home = os.path.realpath(os.path.expanduser("~"))
    return "~" + folder[len(home) :] if folder.startswith(home + "/") else folder


def _key(kind: str, value: str) -> str:
    return f"{kind}:{digest(value)}"


def _line(row: Json) -> str:
    return json.dumps(row, ensure_ascii=False).encode("utf-8", "replace").decode() + "\n"
