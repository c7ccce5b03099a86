"""The git repository around a folder, read from its files: starting git would slow every hook."""

from __future__ import annotations

import os
import re

from ..core import files
from ..core.errors import Fault
from ..core.typed import NamedTuple

_GIT_SECONDS = 2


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


def remotes(git: str, follow: bool = True) -> list[str]:
    """List the remotes, origin first. Each has one spelling, whether it is ssh or https."""
    sections = re.findall(r'(?ms)^\s*\[remote "(.*?)"\](.*?)(?=^\s*\[|\Z)', _read(git + "/config"))
    found = []
    for _, body in sorted(sections, key=lambda section: section[0] != "origin"):
        if not (setting := re.search(r'(?mi)^\s*url\s*=\s*"?(.*?)"?\s*$', body)):
            continue
        url = setting[1].removeprefix("file://").rstrip("/")
        if address := re.match(r"\w+://(?:[^/]*@)?([^/:]+)[^/]*(.*)|(?:[^/]*@)?([^/:]+):(.*)", url):
            host, path = address[1] or address[3], address[2] or address[4] or ""
            found.append(f"{host}/{path.strip('/')}".removesuffix(".git").lower())
            continue
        path = os.path.realpath(os.path.join(os.path.dirname(git), url)).removesuffix("/.git")
        if os.path.lexists(path + "/.git"):  # a clone of another checkout is what that one is
            found += remotes(_git_folder(path), follow=False) if follow else []
        elif path.endswith(".git") or os.path.isdir(path):
            found.append(path.removesuffix(".git"))
    return found


def stamp(git: str) -> str:
    """Name this one copy on this disk, wherever it is moved. Git never rewrites that file."""
    try:
        info = os.stat(git + "/description")
    except OSError:
        return ""
    return f"{info.st_ino}:{info.st_mtime_ns}"


def first_commit(git: str) -> str:
    """Ask git, if there is any commit. If it cannot say, the answer is "unknown"."""
    has_branches = files.names(git + "/refs/heads") or files.names(git + "/reftable")
    if not has_branches and " refs/heads/" not in _read(git + "/packed-refs"):
        return ""
    import subprocess

    words = ["git", "--git-dir", git, "rev-list", "--max-parents=0", "--first-parent", "--branches"]
    try:
        done = subprocess.run(words, capture_output=True, text=True, timeout=_GIT_SECONDS)
    except (OSError, subprocess.TimeoutExpired):
        return "unknown"
    return "unknown" if done.returncode else "".join(done.stdout.split()[-1:])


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
