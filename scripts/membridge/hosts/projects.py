"""Which project a folder belongs to, and the file that keeps each project's marks and name.

A mark is what notes carry, and never changes. A claim ties it to keys: digests of a remote, first
commit, copy on disk and path. A project is the claims that prove to be one repository, or that the
person merged. Rows are only added, so two machines' files can be read together in any order.
"""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable
from functools import lru_cache

from ..core import Json, files, jsonfile
from ..core.entry import EVERYWHERE, PRIVATE
from ..core.errors import UsageError
from ..core.files import Lock
from ..core.jsonfile import dig, record
from ..core.text import digest, tidy
from ..core.walls import Caller
from ..core.workspace import CACHE, Workspace
from . import repository
from .repository import Repository

_PATH = "memory/bridge-projects.jsonl"
_NOT_IN_A_MARK = str.maketrans(",;<>", "    ")
_MARK_CHARS = 40
_PLACES = {"private": PRIVATE, "everywhere": EVERYWHERE}
_UNKNOWN = digest("unknown")


class Claim:
    """`since`, `renamed` and `merged` are the times of rows. Of two rows, the later holds."""

    def __init__(self, mark: str, since: str = "") -> None:
        self.mark, self.name, self.since = mark, mark, since
        self.keys: set[str] = set()
        self.remotes: dict[str, set[str]] = {}  # what each copy on disk has now
        self.folders: list[str] = []
        self.checkouts: list[str] = []  # the folders, less worktrees
        self.into = self.renamed = self.merged = ""
        self.is_disputed = False  # two machines gave this mark to different repositories

    def having(self, *kinds: str) -> set[str]:
        return {key for key in self.keys if key.startswith(kinds) and _UNKNOWN not in key}

    def is_same(self, other: Claim) -> bool:
        """The strongest kind of key that both have decides."""
        if self.having("disk") & other.keys:
            return True
        if self.remotes and other.remotes:
            # A remote that it has left may be a template's, from which other work starts too.
            pairs = ((a, b) for a in self.remotes.values() for b in other.remotes.values())
            return any(a & b for a, b in pairs)
        if self.having("commit") and other.having("commit"):
            return bool(self.having("commit") & other.keys)
        # A path can gain a history. If it had another one, it has been put to a new use.
        return bool(self.having("path") & other.keys) and not self.having("remote", "commit")

    def add(self, keys: set[str], folders: list[str]) -> None:
        self.keys |= keys
        self.folders += folders
        self.checkouts += folders[:1]
        if remotes := {key for key in keys if key.startswith("remote")}:
            disks = (key for key in keys if key.startswith("disk"))
            self.remotes[next(disks, min(remotes))] = remotes


def locate(ws: Workspace, folder: str, loose: bool = True) -> Repository | None:
    """Return the repository or known project around a folder or, if `loose`, else the folder.

    The home folder and the workspace are no project, though people keep both in git.
    """
    folder = top = os.path.realpath(folder or "/")
    neutral = {"/", os.path.realpath(os.path.expanduser("~")), os.path.realpath(ws.root)}
    if found := repository.around(folder, neutral):
        return found
    while top not in neutral:
        key = _key("path", _portable(top))
        if any(key in each.keys and not each.having("remote", "commit") for each in load(ws)):
            return Repository(top)
        top = os.path.dirname(top)
    return Repository(folder) if loose and folder not in neutral else None


def claim(ws: Workspace, repo: Repository) -> list[str]:
    """Return a project's marks, recording what is new. Notes get the first."""
    marks, rows = _plan(ws, repo)
    if rows:
        with ws.trying(f"the project was not recorded in {_PATH}"), _lock(ws):
            _reload()  # another process may have been first
            marks, rows = _plan(ws, repo)
            _append(ws, rows)
    return list(dict.fromkeys([*marks, *(each.mark for each in family(ws, marks[0]))]))


def claims_of(ws: Workspace, repo: Repository) -> list[Claim]:
    """Return the claims that a repository has already. Git is not started."""
    return _look_up(load(ws), repo, asks_git=False)[0]


def name_of(ws: Workspace, folder: str) -> str:
    """Return the mark of a folder's project, or the name that a new repository would get.

    It is empty for a plain folder in which no session has begun. Nothing is written.
    """
    if not (repo := locate(ws, folder)):
        return ""
    found = claims_of(ws, repo)
    marks = (each.mark for each in found if not each.is_disputed)
    return next(marks, "") or (_free_name(load(ws), repo.main) if repo.git or found else "")


@lru_cache(maxsize=1024)
def family(ws: Workspace, mark: str) -> list[Claim]:
    """Return the claims of a mark's project. The first gives it its name."""
    found = [each for each in load(ws) if each.mark == mark] or [Claim(mark)]
    for member in found:
        found += [each for each in load(ws) if each not in found and _are_one(member, each)]
    found.sort(key=lambda each: each.since)
    return sorted(found, key=lambda each: (not each.into, each.renamed), reverse=True)


@lru_cache(maxsize=1024)
def label(ws: Workspace, place: str) -> str:
    """Return the name by which a place is shown: a project's mark, if another has its name."""
    if place in _PLACES.values():
        return "everywhere" if place else "private"
    head = family(ws, place)[0]
    name = head.name.casefold()
    if name in _PLACES:
        return head.name + "-project"
    rivals = (family(ws, each.mark)[0] for each in load(ws) if each.name.casefold() == name)
    is_shared = any(each.mark != head.mark and each.name.casefold() == name for each in rivals)
    return head.mark if is_shared else head.name


def marks_of(ws: Workspace, name: str) -> tuple[str, ...]:
    """Return the marks of the place that a person names."""
    wanted = name.casefold()
    if wanted in _PLACES:
        return (_PLACES[wanted],)
    known = load(ws)
    found = (
        [each.mark for each in known if name == each.mark]
        or [each.mark for each in known if wanted == label(ws, each.mark).casefold()]
        or [each.mark for each in known if wanted in (each.mark.casefold(), each.name.casefold())]
        or [mark for mark in _stored(ws) if wanted == label(ws, mark).casefold()]
    )
    names = sorted({label(ws, mark) for mark in found})
    if not names:
        raise UsageError(f"no project is named {name[:60]!r}; see mem-bridge projects")
    if names[1:]:
        raise UsageError(f"{name[:60]!r} names more than one project; give {' or '.join(names)}")
    return tuple(dict.fromkeys(each.mark for each in family(ws, found[0])))


def notice(ws: Workspace, caller: Caller) -> str:
    """Say, once, that the caller's project is kept apart from an older one that it may be."""
    if caller.is_scripted or not caller.project:
        return ""
    own = [each for each in load(ws) if each.mark == caller.project]
    signs = {sign for each in own for sign in _signs(each)}
    older = (each for each in load(ws) if own and each.since < own[0].since)
    alike = (each for each in older if not caller.is_in(each.mark) and signs & _signs(each))
    other = next((each for each in alike if each.mark not in caller.ignored), None)
    path = ws.cache("names-told.json")
    if not other or (told := jsonfile.load_cache(path)).get(caller.project) == other.mark:
        return ""
    with ws.trying("a notice will be repeated"):
        jsonfile.save_cache(path, told | {caller.project: other.mark})
    import shlex

    this, that = label(ws, caller.project), label(ws, other.mark)
    if other.is_disputed:
        return (
            f"two machines gave the name {that} to different repositories, so its notes are "
            f"withheld. If all belong here: mem-bridge projects merge {shlex.join([that, this])}"
        )
    usual = os.path.basename(own[0].checkouts[0]) if own[0].checkouts else this
    shared = f"the name {usual}" if usual.casefold() in _signs(other) else "the same first commit"
    return (
        f"another repository has {shared}, and keeps its memory. This one is project {this}. "
        f"If they are one: mem-bridge projects merge {shlex.join([this, that])}"
    )


def plain_name(folder: str) -> str:
    """Return a folder's name as a mark can hold it."""
    name = os.path.basename(folder).removesuffix(".git")
    return "-".join(tidy(name).translate(_NOT_IN_A_MARK).split()) or "project"


def taken_names(known: Iterable[Claim]) -> set[str]:
    return {name.casefold() for each in known for name in (each.mark, each.name)} | set(_PLACES)


@lru_cache(maxsize=1)
def load(ws: Workspace) -> list[Claim]:
    """Return the claims, oldest first."""
    rows = ws.rows(ws.twins(_PATH)[::-1])
    claims: dict[tuple[str, str], Claim] = {}
    for row in rows:
        mark, since = dig(row, "name", ""), dig(row, "since", "")
        if mark and since:
            each = claims.setdefault((mark, since), Claim(mark, since))
            each.name = dig(row, "title", "") or each.name
            folders = [os.path.expanduser(str(folder)) for folder in dig(row, "folders", [])]
            each.add(set(dig(row, "keys", "").split()), folders)
    by_mark: dict[str, list[Claim]] = {}
    for each in claims.values():
        by_mark.setdefault(each.mark, []).append(each)
    for each in claims.values():
        each.is_disputed = not _are_alike(by_mark[each.mark])
    for row in sorted((r for r in rows if dig(r, "mark", "")), key=lambda r: dig(r, "at", "")):
        for each in by_mark.setdefault(row["mark"], [Claim(row["mark"])]):
            if name := dig(row, "rename", ""):
                each.name, each.renamed = name, dig(row, "at", "")
            elif "into" in row:
                each.into, each.merged = dig(row, "into", ""), dig(row, "at", "")
                by_mark.setdefault(each.into or each.mark, [Claim(each.into)])
    return sorted((each for same in by_mark.values() for each in same), key=lambda c: c.since)


def amend(ws: Workspace, marks: list[str], **change: str) -> None:
    """Give marks a name with `rename`, or merge them `into` another. An empty `into` undoes it."""
    with ws.writing(), _lock(ws):
        _append(ws, [{"mark": mark, "at": _next_time(ws)} | change for mark in marks])


def forget(ws: Workspace, holds: Callable[[str], object]) -> set[str]:
    """Take a phrase out of marks, names and folders. Return the marks that were given instead.

    The keys stay under a neutral mark, so that working there again does not bring the name back.
    """
    given = set()

    def cleaned(line: str) -> str:
        if not (row := record(line)):
            return "" if holds(line) else line
        if "mark" in row:
            return "" if any(holds(dig(row, k, "")) for k in ("mark", "rename", "into")) else line
        kept = row | {"folders": [each for each in dig(row, "folders", []) if not holds(str(each))]}
        if holds(dig(row, "name", "")):
            kept |= {"name": "project-" + digest(dig(row, "since", ""))[:6], "folders": []}
            given.add(kept["name"])
        if holds(dig(row, "name", "")) or holds(dig(row, "title", "")):
            kept.pop("title", "")
        return line if kept == row else jsonfile.lines([kept])

    for path in ws.twins(_PATH):
        files.rewrite(path, lambda text: "".join(map(cleaned, text.splitlines(keepends=True))))
    _reload()
    return given


def _are_alike(rivals: list[Claim]) -> bool:
    """Tell whether the claims to one mark, each made on its own machine, are of one repository."""
    found = rivals[:1]
    for a in found:
        others = (b for b in rivals if b not in found)
        found += [b for b in others if a.having("remote") & b.keys or a.is_same(b) or b.is_same(a)]
    return len(found) == len(rivals)


def _are_one(a: Claim, b: Claim) -> bool:
    if b.mark in (a.mark, a.into) or a.mark == b.into:
        return True
    if a.is_disputed or b.is_disputed or a.keys.isdisjoint(b.keys):
        return False
    # A copy with no remote must not join two repositories that grew from one template.
    return bool(a.remotes) == bool(b.remotes) and a.is_same(b) and b.is_same(a)


def _signs(each: Claim) -> set[str]:
    """Return what makes two projects look alike, and proves nothing."""
    commits = {key.partition(":")[2] for key in each.having("commit", "first")}
    return commits | {os.path.basename(folder).casefold() for folder in each.checkouts}


def _look_up(
    known: list[Claim], repo: Repository, asks_git: bool = True
) -> tuple[list[Claim], Claim]:
    """Return the claims that a repository has, and the keys that it has now."""
    seen = Claim("")
    keys = paths = {_key("path", _portable(folder)) for folder in (repo.main, repo.folder)}
    if not os.path.isdir(repo.folder):
        seen.add(paths, [])
        return _gone(known, repo.folder), seen
    remotes = repository.remotes(repo.git) if repo.git else []
    disk = _key("disk", stamp) if repo.git and (stamp := repository.stamp(repo.git)) else ""
    for written, meant in remotes[:1]:
        # An alias may mean another host on another machine.
        is_host = "." in written.partition("/")[0]
        keys = keys | {_key("remote", meant), _key("remote", written if is_host else meant)}
    seen.add(keys | ({disk} - {""}), [])

    spellings = {_key("remote", spelling) for remote in remotes for spelling in remote}
    found = [each for each in known if disk in each.keys]
    found = found or [each for each in known if each.keys & paths and each.keys & spellings]
    is_asked = any(key.startswith(("commit", "first")) for each in found for key in each.keys)
    commit = repository.first_commit(repo.git) if asks_git and repo.git and not is_asked else ""
    seen.keys.update([_key("commit", commit)] * bool(commit))
    if not found:
        same = [each for each in known if each.keys & seen.keys and each.is_same(seen)]
        found = sorted(same, key=lambda each: (each.is_disputed, not each.remotes))[:1]
    if remotes:  # it may be a template, whose first commit other repositories share
        seen.keys = {key.replace("commit:", "first:") for key in seen.keys}
    return found, seen


def _gone(known: list[Claim], folder: str) -> list[Claim]:
    """An old transcript can name a folder that has been moved or deleted since."""
    while not os.path.isdir(folder):
        key = _key("path", _portable(folder))
        if found := [each for each in known if key in each.keys]:
            return found[-1:]
        folder = os.path.dirname(folder)
    return []


def _plan(ws: Workspace, repo: Repository) -> tuple[list[str], list[Json]]:
    """Return a repository's own marks, and the rows that the file lacks."""
    known = load(ws)
    found, seen = _look_up(known, repo)

    def is_stale(each: Claim) -> bool:
        is_moved = any(each.remotes.get(copy) != now for copy, now in seen.remotes.items())
        return is_moved or not seen.keys <= each.keys

    since = f"{_next_time(ws)}-{digest(str(sorted(seen.keys)))}"
    usual, taken = plain_name(repo.main), {each.mark.casefold() for each in known}
    if all(each.is_disputed for each in found):
        name = _free_name(known, repo.main)
        # Older notes have only their folder's name, which then stays the mark.
        found.append(Claim(name if name in _stored(ws) else _new_mark(name, seen, taken), since))
        found[-1].name = name
    elif any(map(is_stale, found)) and usual.casefold() not in taken and usual in _stored(ws):
        found.append(Claim(usual, since))
    folders = list(dict.fromkeys(map(_portable, (repo.main, repo.folder))))
    facts = {"keys": " ".join(sorted(seen.keys)), "folders": folders}
    rows = []
    for each in filter(is_stale, found):
        title = {} if each.keys else {"title": each.name}
        rows.append({"name": each.mark, "since": each.since} | facts | title)
    return [each.mark for each in found if not each.is_disputed], rows


def _new_mark(name: str, seen: Claim, taken: set[str]) -> str:
    """Make a mark that is safe in a file's name, and that no other repository gets anywhere."""
    from ..language import folding

    words = "-".join(folding.runs(folding.fold(name)))[:_MARK_CHARS] or "project"
    suffix = min(next(filter(None, map(seen.having, ("remote", "commit", "disk", "path")))))
    while (mark := f"{words}_{digest(suffix)[:6]}") in taken:
        suffix += "+"
    return mark


def _free_name(known: list[Claim], folder: str) -> str:
    """A name that is taken gains its parent's, then a number: api, b-api, b-api-2."""
    taken, name = taken_names(known), plain_name(folder)
    longer = f"{plain_name(os.path.dirname(folder))}-{name}"
    names = (name, longer, *(f"{longer}-{number}" for number in range(2, len(taken) + 2)))
    return next(each for each in names if each.casefold() not in taken)


@lru_cache(maxsize=1)
def _stored(ws: Workspace) -> set[str]:
    """Return the marks in the logs, some of which no repository has claimed."""
    folders = map(ws.path, ("memory", "memory-transcripts"))
    logs = (f"{at}/{name}" for at in folders for name in files.names(at) if name.endswith(".md"))
    found = {mark for log in logs for mark in re.findall(rb" project:(\S+) ", ws.read_utf8(log))}
    return {mark.decode(errors="replace") for mark in found}


def _next_time(ws: Workspace) -> str:
    """Later than every row, even if this machine's clock is behind."""
    times = [time[:13] for each in load(ws) for time in (each.since, each.renamed, each.merged)]
    last = int(max(filter(str.isdecimal, times), default="0"))
    return f"{max(int(ws.now.timestamp() * 1000), last + 1):013}"


def _lock(ws: Workspace) -> Lock:
    """A lock of its own: a hook cannot wait for a long write, nor go on without a mark."""
    files.make_ignored_folder(ws.path(CACHE))
    return Lock(ws.cache("projects-lock.jsonl"), 2)


def _append(ws: Workspace, rows: list[Json]) -> None:
    jsonfile.append(ws.path(_PATH), rows)
    _reload()


def _reload() -> None:
    for cached in (load, family, label):
        cached.cache_clear()


def _portable(folder: str) -> str:
    """Write the home folder as ~, since another machine has another."""
    home = os.path.realpath(os.path.expanduser("~"))
    return "~" + folder[len(home) :] if folder.startswith(home + "/") else folder


def _key(kind: str, value: str) -> str:
    return f"{kind}:{digest(value)}"
