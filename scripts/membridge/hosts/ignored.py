"""The setting `ignored_projects`: folders with no memory, and names that are shown nowhere.

Case is disregarded, as it is by the file systems of macOS and Windows.
"""

from __future__ import annotations

import glob
import os
from fnmatch import fnmatchcase
from functools import cached_property, lru_cache

from ..core.text import tidy
from ..core.workspace import Workspace
from . import projects, repository


class Ignored:
    """`mark in ignored` tells whether what is stored under a project's mark is left out."""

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
        for path in {folder, os.path.realpath(folder)}:
            for pattern in patterns:
                if _matches(path + "/", pattern.rstrip("/") + "/", "*"):
                    return True
        return False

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

    def _is_listed(self, claim: projects.Claim) -> bool:
        if self._is_named(claim.mark) or self._is_named(claim.name):
            return True
        if claim.checkouts:  # an ignored worktree does not take its project with it
            return any(map(self.covers, claim.checkouts))
        # Older notes have only their folder's name.
        return claim.mark in map(projects.plain_name, [*self._paths, *self._folders])

    def _is_named(self, name: str) -> bool:
        return any(_matches(name, it) or name == projects.plain_name(it) for it in self._names)

    @cached_property
    def _folders(self) -> list[str]:
        """List the folders under the ignored paths, less worktrees."""
        listed = [*self._paths, *(os.path.expanduser("~/" + name) for name in self._names)]
        found = level = [folder for pattern in listed for folder in _existing(pattern)]
        for _ in range(2):  # as deep as ~/clients/acme/api
            plain = [folder for folder in level if not os.path.lexists(folder + "/.git")]
            level = [sub for folder in plain for sub in _existing(glob.escape(folder) + "/*")]
            found = found + level
        return [folder for folder in found if not os.path.isfile(folder + "/.git")]


@lru_cache(maxsize=1)
def of(ws: Workspace) -> Ignored:
    return Ignored(ws)


def _existing(pattern: str) -> list[str]:
    return [path for path in (pattern, *glob.glob(pattern)) if os.path.isdir(path)]


def _matches(text: str, pattern: str, rest: str = "") -> bool:
    """Brackets may be a pattern's, or part of a folder's name."""
    text, pattern = tidy(text).casefold(), pattern.casefold()
    return any(fnmatchcase(text, each + rest) for each in (pattern, pattern.replace("[", "[[]")))
