"""The git repository around a folder, read from its files: starting git would slow every hook."""

from __future__ import annotations

import os
import re
from fnmatch import fnmatchcase

from ..core import NamedTuple, files
from ..core.errors import Fault

_GIT_SECONDS = 2
# The other addresses under which the large services offer one repository.
_RESPELLINGS = {
    r"^(?:ssh|altssh|www)\.(github\.com|gitlab\.com|bitbucket\.org)/": r"\1/",
    r"^(?:ssh\.dev\.azure|vs-ssh\.visualstudio)\.com/v3/(.+)/": r"dev.azure.com/\1/_git/",
    r"^([^./]+)\.visualstudio\.com/(?:defaultcollection/)?": r"dev.azure.com/\1/",
}


class Repository(NamedTuple):
    folder: str  # the top of this checkout or worktree
    git: str = ""  # the folder with its history, which worktrees share

    @property
    def main(self) -> str:
        """The checkout that a worktree was made from, or the bare clone."""
        if os.path.basename(self.git).startswith("."):
            return os.path.dirname(self.git)
        return self.git if self.git.endswith(".git") else self.folder


def around(folder: str, stops: set[str]) -> Repository | None:
    """Look upwards, short of `stops`. A submodule counts as the repository that has it."""
    while folder not in stops:
        if git := _git_folder(folder):
            outer = around(os.path.dirname(folder), stops)
            if outer and _is_submodule(outer, folder, git):
                return outer
            return Repository(folder, git)
        folder = os.path.dirname(folder)
    return None


def urls(git: str) -> list[str]:
    """List the remotes as they are written, origin first."""
    found = _settings(_read(git + "/config"), "remote", "url")
    return [url for _, url in sorted(found, key=lambda each: each[0] != "origin")]


def remotes(git: str, follow: bool = True) -> list[tuple[str, str]]:
    """List the remotes as host/path, origin first: each as it is written, and as it is meant."""
    found = []
    for url in urls(git):
        if meant := _address(_expanded(git, url), resolves=True):
            found.append((_address(url) or meant, meant))
            continue
        path = os.path.join(os.path.dirname(git), url.removeprefix("file://"))
        path = os.path.realpath(path).removesuffix("/.git")
        if os.path.lexists(path + "/.git"):  # a clone of another checkout is what that one is
            found += remotes(_git_folder(path), follow=False) if follow else []
        elif path.endswith(".git") or os.path.isdir(path):
            found.append((path.removesuffix(".git"),) * 2)
    return found


def stamp(git: str) -> str:
    """Name this one copy on this disk, wherever it is moved. Git never rewrites that file."""
    try:
        info = os.stat(git + "/description")
    except OSError:  # a custom template has none, so take how the copy began
        began = _read(git + "/logs/HEAD").partition("\n")[0]
        return began and git + began
    return f"{info.st_ino}:{info.st_mtime_ns}"


def first_commit(git: str) -> str:
    """Ask git, if there is any commit. If it cannot say, the answer is "unknown"."""
    has_branches = files.names(git + "/refs/heads") or files.names(git + "/reftable")
    if not has_branches and " refs/heads/" not in _read(git + "/packed-refs"):
        return ""
    words = ["git", "--git-dir", git, "rev-list", "--max-parents=0", "--first-parent", "--branches"]
    code, roots = files.run(words, _GIT_SECONDS)
    return "unknown" if code else b"".join(roots.split()[-1:]).decode()


def _address(url: str, resolves: bool = False) -> str:
    """Give ssh and https one spelling. A local path has none."""
    address = re.match(r"\w+://(?:[^/]*@)?([^/:]+)[^/]*(.*)|(?:[^/]*@)?([^/:]+):(.*)", url)
    if not address or url.startswith("file://"):
        return ""
    host, path = address[1] or address[3], address[2] or address[4] or ""
    if resolves and not url.startswith("http"):
        host = _ssh_host(host)
    spelt = f"{host}/{path.strip('/')}".removesuffix(".git").lower()
    for pattern, usual in _RESPELLINGS.items() if resolves else ():
        spelt = re.sub(pattern, usual, spelt)
    return spelt


def _expanded(git: str, url: str) -> str:
    """Apply the longest `insteadOf` that fits, as git does."""
    paths = ("~/.config/git/config", "~/.gitconfig", git + "/config")
    rules = _settings("\n".join(_read(os.path.expanduser(p)) for p in paths), "url", "insteadOf")
    fitting = [(len(short), base) for base, short in rules if url.startswith(short)]
    length, base = max(fitting, default=(0, ""))
    return base + url[length:]


def _ssh_host(alias: str) -> str:
    """The first HostName that applies holds."""
    applies = True
    for line in _read(os.path.expanduser("~/.ssh/config")).lower().split("\n"):
        word, *values = line.replace("=", " ").replace('"', "").split() or [""]
        if word in ("host", "match"):
            fitting = [each for each in values if fnmatchcase(alias.lower(), each.lstrip("!"))]
            applies = word == "host" and bool(fitting) and "!" not in "".join(fitting)
        elif word == "hostname" and applies and values:
            return values[0].replace("%h", alias)
    return alias


def _settings(config: str, section: str, key: str) -> list[tuple[str, str]]:
    """List the values of a key in git's settings, each with the name of its section."""
    sections = re.findall(rf'(?ms)^\s*\[{section} "(.*?)"\](.*?)(?=^\s*\[|\Z)', config)
    setting = rf'(?mi)^\s*{key}\s*=\s*"?(.*?)"?\s*$'
    return [(name, value) for name, body in sections for value in re.findall(setting, body)]


def _git_folder(folder: str) -> str:
    """In a worktree or a submodule, `.git` is a file that says where the history is."""
    path = folder + "/.git"
    if os.path.isfile(path):
        pointer = _read(path).removeprefix("gitdir:").strip()
        path = os.path.realpath(os.path.join(folder, pointer))
        parent = os.path.dirname(path)
        return os.path.dirname(parent) if os.path.basename(parent) == "worktrees" else path
    if os.path.lexists(path):
        return path
    return folder if folder.endswith(".git") and os.path.isfile(folder + "/HEAD") else ""


def _is_submodule(outer: Repository, folder: str, git: str) -> bool:
    if git.startswith(outer.git + "/") and "/modules/" in git.removeprefix(outer.git):
        return True
    paths = re.findall(r"(?m)^\s*path\s*=\s*(.*?)\s*$", _read(outer.folder + "/.gitmodules"))
    return os.path.relpath(folder, outer.folder) in paths


def _read(path: str) -> str:
    try:
        return os.fsdecode(files.read_bytes(path))
    except (Fault, OSError):
        return ""
