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
from . import projects


class Ignored:
    """`name in ignored` tells whether what is stored under a project's name is left out."""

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

    def __contains__(self, name: object) -> bool:
        name = str(name)
        if name not in self._answers:
            self._answers[name] = self._is_listed(name)
        return self._answers[name]

    def _is_listed(self, name: str) -> bool:
        if any(_matches(name, each) or name == projects.plain_name(each) for each in self._names):
            return True
        if folders := self._known.get(name):
            return any(map(self.covers, folders))
        return name in self._unclaimed

    @cached_property
    def _known(self) -> dict[str, list[str]]:
        return {project.name: project.folders for project in projects.load(self._ws)}

    @cached_property
    def _unclaimed(self) -> set[str]:
        """Older notes have only their folder's name, so list the names under the ignored paths."""
        listed = [*self._paths, *(os.path.expanduser("~/" + name) for name in self._names)]
        level = [folder for pattern in listed for folder in _existing(pattern)]
        names = set(map(projects.plain_name, [*self._paths, *level]))
        for _ in range(2):  # as deep as ~/clients/acme/api
            plain = [folder for folder in level if not os.path.lexists(folder + "/.git")]
            level = [sub for folder in plain for sub in _existing(glob.escape(folder) + "/*")]
            names.update(map(projects.plain_name, level))
        return names


@lru_cache(maxsize=1)
def of(ws: Workspace) -> Ignored:
    return Ignored(ws)


def _existing(pattern: str) -> list[str]:
    return [path for path in (pattern, *glob.glob(pattern)) if os.path.isdir(path)]


def _matches(text: str, pattern: str, rest: str = "") -> bool:
    """Brackets may be a pattern's, or part of a folder's name."""
    text, pattern = tidy(text).casefold(), pattern.casefold()
    return any(fnmatchcase(text, each + rest) for each in (pattern, pattern.replace("[", "[[]")))
