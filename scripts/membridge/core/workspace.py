"""The folder that holds one agent's memory, as one command sees it."""

from __future__ import annotations

import os

from . import clock, files, limits, settings
from .errors import Fault, describe, reason
from .lock import Lock

CACHE = "memory/.bridge"
_ATTRIBUTES = "# When two machines add to one of these files, keep the lines of both.\n" + "".join(
    f"/{pattern} merge=union\n"
    for pattern in ("[0-9]*.md", "LATEST.md", "fresh/*", "quarters/*", "bridge-*.jsonl")
)


class Workspace:
    def __init__(self, root: str) -> None:
        self.root = os.path.abspath(root)
        # `why_closed` is set while the settings cannot say which projects are left out.
        self.settings, self.notices, self.why_closed = settings.load(self.root)
        self.skipped: dict[str, str] = {}
        self.elsewhere: int | None = None  # what the walls kept out of a reader's answer
        # Each ends in a slash, so that it covers a file of that name and all under a folder.
        self.shared = tuple(self.path(p) + "/" for p in self.settings["everywhere_paths"] if p)
        self.lock = Lock(self.cache("lock.jsonl"), limits.LOCK_SECONDS)
        self.read_clock()

    def read_clock(self, seconds_ahead: int = 0) -> None:
        """Fix the time, so that a command that runs across midnight stays in one day."""
        self.now = clock.at(clock.now().timestamp() + seconds_ahead)
        self.today = self.now.date().isoformat()
        self.time = f"{self.now:%H:%M}"

    def path(self, relative: str) -> str:
        return os.path.normpath(os.path.join(self.root, os.path.expanduser(relative)))

    def relative(self, path: str) -> str:
        """Return the path as output shows it. One outside the workspace stays absolute."""
        return path[len(self.root) + 1 :] if path.startswith(self.root + "/") else path

    def cache(self, name: str) -> str:
        return f"{self.root}/{CACHE}/{name}"

    @property
    def embedding_url(self) -> str:
        """Empty unless the user chose a server. Without one, no socket is ever opened."""
        return str(os.environ.get("EMBEDDING_URL") or self.settings["embedding"]["url"]).strip()

    @property
    def is_in_git(self) -> bool:
        return is_in_git(self.root)

    def notice(self, text: str) -> None:
        if text not in self.notices:
            self.notices.append(text)

    def trying(self, consequence: str) -> _Attempt:
        """Return a context for a step that the command can do without: a fault is a notice."""
        return _Attempt(self, consequence)

    def skip(self, path: str, error: Exception) -> None:
        """Record a file that could not be read."""
        self.skipped[self.relative(path)] = reason(error)

    def read(self, path: str) -> str:
        """Return a file's text. One that cannot be read is skipped and named."""
        try:
            return files.read_text(self.path(path))
        except (Fault, OSError) as error:
            self.skip(self.path(path), error)
            return ""

    def read_utf8(self, path: str) -> bytes:
        """The same as `read`, for a quick look at many files."""
        try:
            return files.read_utf8(path)
        except (Fault, OSError) as error:
            self.skip(path, error)
            return b""

    def writing(self) -> Lock:
        """Make the workspace ready for a write, and return its lock to be entered."""
        if self.settings["format"] > settings.FORMAT:
            raise Fault(
                f"this workspace has format {self.settings['format']} and this mem-bridge writes "
                f"{settings.FORMAT}; upgrade mem-bridge"
            )
        files.make_ignored_folder(self.path(CACHE))
        if self.is_in_git:
            files.create(self.path("memory/.gitattributes"), _ATTRIBUTES)
        files.create(self.path(settings.PATH), f'{{\n  "format": {settings.FORMAT}\n}}\n')
        return self.lock


def is_in_git(folder: str) -> bool:
    parts = folder.split("/")
    return any(os.path.exists("/".join([*parts[: n + 1], ".git"])) for n in range(len(parts)))


class _Attempt:
    def __init__(self, ws: Workspace, consequence: str) -> None:
        self._ws, self._consequence = ws, consequence

    def __enter__(self) -> None:
        pass

    def __exit__(self, _kind: object, error: BaseException | None, _trace: object) -> bool:
        if isinstance(error, (Fault, OSError)):
            self._ws.notice(f"{self._consequence}: {describe(error)}")
            return True
        return False
