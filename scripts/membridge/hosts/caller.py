"""Who runs a command, and where: its workspace, its project, and the projects left out."""

from __future__ import annotations

import os
import sys
from fnmatch import fnmatchcase
from functools import cached_property, lru_cache

from .. import hosts
from ..core import clock, workspace
from ..core.errors import UsageError, Withheld
from ..core.text import tidy
from ..core.walls import Caller
from ..core.workspace import SETTINGS, Workspace, is_in_git
from . import CODING, MCP, OPENCLAW, openclaw, projects, repository
from .projects import Claim, plain_name
from .repository import Repository

# These act on the whole workspace, so no folder keeps them from running.
_ANYWHERE = ("setup", "capture", "memcheck")
_SHOWN_NOTHING = Caller(is_scripted=True)
_OWN_WORKSPACE = "~/.mem-bridge"


class LeftOut(Withheld):
    """The folder has no memory, whoever stands in it."""


class Ignored:
    """`mark in ignored` tells whether what is stored under a project's mark is left out.

    Case is disregarded, as it is by the file systems of macOS and Windows.
    """

    def __init__(self, ws: Workspace) -> None:
        self._ws = ws
        self._paths: list[str] = []  # each covers all that is under it
        self._names: list[str] = []  # each covers any folder of that name
        self._answers = {"": False}
        for listed in ws.settings["ignored_projects"]:
            pattern = os.path.expanduser(os.path.expandvars(tidy(listed).strip()))
            if pattern.startswith("/"):
                # `~/clients/*` is meant to cover a session in ~/clients itself, too.
                pattern = os.path.normpath(pattern).removesuffix("/**").removesuffix("/*")
                self._paths += {pattern, *map(os.path.realpath, (pattern, *_existing(pattern)))}
            elif pattern:
                self._names.append(os.path.normpath(pattern).removeprefix("**/"))

    def covers(self, folder: str) -> bool:
        """Tell whether a folder is listed, by its own path or by where it links to."""
        patterns = [*self._paths, *("*/" + name for name in self._names)]
        paths = {folder + "/", os.path.realpath(folder) + "/"}
        return any(_matches(path, it.rstrip("/") + "/", "*") for path in paths for it in patterns)

    def has_original(self, git: str) -> bool:
        """Tell whether a repository is a clone of a listed one, in which no session has run."""
        sources = [url.removeprefix("file://") for url in repository.urls(git)[:1]]
        if any(self.covers(source) for source in sources if source.startswith("/")):
            return True
        origins = {meant for _, meant in repository.remotes(git)[:1]}
        # A listed name may be anywhere on disk, but git names a clone after its remote.
        if any(self._is_named(os.path.basename(origin)) for origin in origins):
            return True
        listed = (repository.remotes(folder + "/.git")[:1] for folder in self._folders)
        return any(meant in origins for remotes in listed for _, meant in remotes)

    def __contains__(self, mark: object) -> bool:
        mark = str(mark)
        if mark not in self._answers:
            self._answers[mark] = any(map(self._is_listed, projects.family(self._ws, mark)))
        return self._answers[mark]

    def _is_listed(self, claim: Claim) -> bool:
        if self._is_named(claim.mark) or self._is_named(claim.name):
            return True
        if claim.checkouts:  # an ignored worktree does not take its project with it
            return any(map(self.covers, claim.checkouts))
        # Older notes have only their folder's name.
        return claim.mark in map(plain_name, [*self._paths, *self._folders])

    def _is_named(self, name: str) -> bool:
        return any(_matches(name, it) or name == plain_name(it) for it in self._names)

    @cached_property
    def _folders(self) -> list[str]:
        """List the folders under the ignored paths, less worktrees."""
        import glob

        listed = [*self._paths, *(os.path.expanduser("~/" + name) for name in self._names)]
        found = level = [folder for pattern in listed for folder in _existing(pattern)]
        for _ in range(2):  # as deep as ~/clients/acme/api
            plain = [folder for folder in level if not os.path.lexists(folder + "/.git")]
            level = [sub for folder in plain for sub in _existing(glob.escape(folder) + "/*")]
            found = found + level
        return [folder for folder in found if not os.path.isfile(folder + "/.git")]


def open_workspace(chosen: str, wiring: list[str] | None = None) -> Workspace:
    """`wiring` names the hosts that are about to be wired, which bear on the default."""
    named = os.path.expanduser(chosen or os.environ.get(workspace.WORKSPACE_VARIABLE, ""))
    given = named or _of_turn()
    around = "" if given else _enclosing()
    is_clone = bool(around) and _is_clone(around)
    root = given or ("" if is_clone else around) or _of_this_copy()
    ws = Workspace(root or _by_default(wiring or []))
    if is_clone and os.path.realpath(ws.root) != around:
        ws.notice(f"no host has its memory in {around}; to use that, give --workspace")
    if os.path.lexists(ws.root) and not os.path.isdir(ws.root):
        raise UsageError(f"the workspace {ws.root} is not a folder")
    found = hosts.readable(ws)
    if not named and OPENCLAW in (wiring or []):
        # That host chooses its own workspace, and cannot join the one that the others began.
        owners = {host.name for host in found if not host.why_unowned}
        if owners and OPENCLAW not in owners:
            return open_workspace(openclaw.default_workspace())
    for name in filter(None, (ws.settings["timezone"], *(host.zone for host in found))):
        if clock.use_zone(name):
            break
        ws.notice(f"{SETTINGS}: unknown time zone {name!r}; use a name such as Europe/Lisbon")
    else:
        clock.use_system_zone()  # a watcher may have had another until now
    ws.read_clock()
    return ws


def of_command(ws: Workspace, command: str) -> Caller:
    """Raise Withheld if whoever runs it may not use memory."""
    if hosts.TURN_VARIABLE in os.environ and (why := openclaw.why_refused(ws)):
        raise Withheld(why)
    if command in ("hook", "mcp"):  # each event or call says who sent it
        return Caller()
    try:
        return walled(ws, _of_shell(ws, command))
    except LeftOut:
        if command not in _ANYWHERE:
            raise
        return _SHOWN_NOTHING


def of_client(ws: Workspace, folder: str) -> Caller:
    """Return an MCP client's caller in a project's folder, or with none, in private."""
    if hosts.mode() == "off":
        raise Withheld(hosts.WHY_OFF)
    if folder:
        check_open(ws, folder)
    # Some hosts pass their session's variables on, and so tell us of a script.
    session = next((host.caller() for host in hosts.readable(ws) if host.in_turn), Caller())
    caller = standing_in(ws, folder, folder) if folder else Caller(session=MCP)
    return walled(ws, caller._replace(is_scripted=session.is_scripted, has_flags=False))


def is_driven(ws: Workspace, name: str, folder: str) -> bool:
    """Tell whether another host runs this one there, for callers whom only it knows."""
    driven = [each for host in hosts.readable(ws) for each in host.drives(name)]
    return bool(driven and folder) and os.path.realpath(folder) in map(os.path.realpath, driven)


def check_open(ws: Workspace, *folders: str) -> None:
    """While the settings cannot be read, any folder might be listed in them."""
    if ws.why_closed:
        raise LeftOut(ws.why_closed)
    if any(is_ignored(ws, folder) for folder in folders):
        raise LeftOut(f"the project is in ignored_projects of {SETTINGS}")


def standing_in(ws: Workspace, began: str, working: str) -> Caller:
    """A session begun in a repository stays. Another follows the one under its folder."""
    repo = projects.locate(ws, began, loose=False) or projects.locate(ws, began)
    if working != began and not (repo and repo.git):
        inner, top = projects.locate(ws, working, loose=False), os.path.realpath(began).rstrip("/")
        repo = inner if inner and inner.folder.startswith(top + "/") else repo
    return _caller_in(ws, repo)


def walled(ws: Workspace, caller: Caller) -> Caller:
    """Add the projects that nobody is shown."""
    return caller._replace(ignored=ignored(ws)) if ws.settings["ignored_projects"] else caller


@lru_cache(maxsize=1)
def ignored(ws: Workspace) -> Ignored:
    return Ignored(ws)


def is_ignored(ws: Workspace, folder: str) -> bool:
    """Every clone and worktree of an ignored project is ignored with it."""
    if not (folder and ws.settings["ignored_projects"]):
        return False
    repo = projects.locate(ws, folder)
    if ignored(ws).covers(folder) or (repo and ignored(ws).covers(repo.main)):
        return True
    if found := projects.claims_of(ws, repo) if repo else []:
        return any(each.mark in ignored(ws) for each in found)
    return bool(repo and repo.git and ignored(ws).has_original(repo.git))


def check_reach(ws: Workspace, caller: Caller, folder: str) -> None:
    """Refuse a folder that a coding host's turn may not write in."""
    if not caller.session:
        return
    own, real = projects.name_of(ws, folder), os.path.realpath(folder) + "/"
    if own and caller.is_in(own):
        return
    inside = [os.path.realpath(ws.root), *filter(None, [caller.folder])]
    if own or not any(real.startswith(top + "/") for top in inside):
        raise UsageError(f"{folder} is not this session's project; use a terminal to write there")


def here() -> str:
    try:
        return os.getcwd()
    except OSError:  # deleted under the shell
        return ""


def _of_turn() -> str:
    """Return the workspace of the agent whose turn started this command, if that is known."""
    if os.environ.get(hosts.OPENCLAW_SIGN) and (root := openclaw.turn_workspace()):
        return root
    calling = (name for name, program in CODING.items() if program.is_calling())
    return next(filter(None, map(_wired_workspace, calling)), "")


def _wired_workspace(name: str) -> str:
    """A coding host's turn gets this one, so that a cloned project cannot bring its own."""
    root = CODING[name].default_workspace()
    return root if root and not is_driven(Workspace(root), name, here()) else ""


def _by_default(asked: list[str]) -> str:
    """Return the workspace to use when nothing names one. `asked` are hosts about to be wired."""
    coding = (hosts.package(name) for name in (*asked, *CODING) if name not in (OPENCLAW, MCP))
    wired = next(filter(None, (program.default_workspace() for program in coding)), "")
    # With only MCP clients, no host records the workspace.
    has_own = os.path.exists(os.path.expanduser(f"{_OWN_WORKSPACE}/{SETTINGS}"))
    is_usual = not asked and (openclaw.is_here() or not (wired or has_own))
    if is_usual or OPENCLAW in asked or (not wired and os.path.isdir(openclaw.home())):
        return openclaw.default_workspace()
    return wired or os.path.expanduser(_OWN_WORKSPACE)


def _enclosing() -> str:
    folder = here()
    while folder and not os.path.exists(f"{folder}/{SETTINGS}"):
        folder = "" if folder == "/" else os.path.dirname(folder)
    return folder


def _is_clone(folder: str) -> bool:
    """Anyone's repository can hold our settings. With a coding host wired, they prove nothing."""
    wired = [program.default_workspace() for program in CODING.values()]
    if not any(wired) or not is_in_git(folder):
        return False
    known = filter(None, [*wired, openclaw.default_workspace()])
    return folder not in map(os.path.realpath, known)


def _of_this_copy() -> str:
    """A link on PATH leads to the copy installed last, which says nothing of its caller."""
    root = _installed_in()
    if not root or not os.path.islink(sys.argv[0]):
        return root
    for host in hosts.readable(Workspace(root)):
        others = host.other_workspaces().values() if not host.why_unowned else ()
        if any(os.path.isdir(f"{folder}/{workspace.SKILL}") for folder in others):
            if host.in_turn:
                raise UsageError(
                    "several agents have memory, and this folder is none of theirs; "
                    f"give --workspace, or run mem-bridge setup --host {host.name}"
                )
            return openclaw.default_workspace()
    return root


def _installed_in() -> str:
    skills = os.path.dirname(workspace.skill_root())
    owner = os.path.dirname(skills).removesuffix("/.agents")
    if os.path.basename(skills) != "skills":
        return ""
    if os.path.exists(f"{owner}/{SETTINGS}") and owner != os.path.expanduser("~"):
        return owner
    # A host's folder and the home folder hold skills for every agent, and are nobody's workspace.
    shared = (os.path.expanduser("~"), *(hosts.package(name).home() for name in hosts.NAMES))
    return "" if owner in map(os.path.realpath, shared) else owner


def _of_shell(ws: Workspace, command: str) -> Caller:
    found: list[Caller] = []
    for name in (name for name, program in CODING.items() if program.is_calling()):
        if host := hosts.reading(ws, name):
            found.append(host.caller())
        elif command == "setup":  # an agent that wires itself may have come from any project
            found.append(Caller(projects.name_of(ws, here()) or here()))
        elif wired := _wired_workspace(name):
            raise Withheld(f"{name} is wired to {wired}, and its turns reach no other workspace")
    if hosts.mode() == "off":
        raise Withheld(hosts.WHY_OFF)
    if found:  # one host can run another; if either run is a script's, that one counts
        return max(reversed(found), key=lambda caller: caller.is_scripted)
    if os.environ.keys() & {hosts.OPENCLAW_SIGN, hosts.TURN_VARIABLE} or command == "capture":
        return Caller()
    # An agent that is not wired has no terminal. The clone that we install from is nobody's work.
    if command == "setup" and (os.isatty(0) or here() == workspace.skill_root()):
        return Caller()
    if projects.locate(ws, here()):  # no setting can leave out the home folder or the workspace
        check_open(ws, here())
    repo = projects.locate(ws, here(), loose=False)
    if repo and command in _ANYWHERE:  # looking at a repository makes no project of it
        return Caller(projects.name_of(ws, repo.folder), folder=repo.folder)
    return _caller_in(ws, repo)


def _caller_in(ws: Workspace, repo: Repository | None) -> Caller:
    if not repo:
        return Caller()
    project, *aliases = projects.claim(ws, repo)
    return Caller(project, tuple(aliases), repo.folder)


def _existing(pattern: str) -> list[str]:
    import glob

    return [path for path in (pattern, *glob.glob(pattern)) if os.path.isdir(path)]


def _matches(text: str, pattern: str, rest: str = "") -> bool:
    """Brackets may be a pattern's, or part of a folder's name."""
    text, pattern = tidy(text).casefold(), pattern.casefold()
    return any(fnmatchcase(text, each + rest) for each in (pattern, pattern.replace("[", "[[]")))
