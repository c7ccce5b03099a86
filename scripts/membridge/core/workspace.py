"""The folder that holds one memory: its settings, a sync tool's twins, and our own files."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Iterable

from . import Json, clock, errors, files, jsonfile
from .errors import Fault, describe, reason
from .files import Lock

PACKAGE = os.path.dirname(os.path.dirname(os.path.realpath(__file__)))
COMMANDS = ("mem-bridge", "auto_log", "memory_search", "memcheck")
SKILL = "skills/mem-bridge"

SETTINGS = "memory/bridge.json"
WORKSPACE_VARIABLE = "OPENCLAW_WORKSPACE"
FORMAT = 1
CAPTURE_MODES = ("private", "all", "off")
DEFAULTS: dict[str, Json] = {
    "format": FORMAT,
    "timezone": "",
    "host_folders": {},
    "agent": "",
    "state_dir": "",
    "extra_paths": [],
    "everywhere_paths": [],
    "projects": [],
    "ignored_projects": [],
    "core_files": ["AGENTS.md"],
    "briefing_chars": 4000,
    "recall_seconds": 1.0,
    "capture": "private",
    "sync_conversations": False,
    "status_line": True,
    "embedding": {"url": "", "model": "", "api": "", "transcripts": False},
    "dream": {"min_score": 0.75, "min_recalls": 3, "min_queries": 3},
}
_CLOSED: dict[str, Json] = {"capture": "off", "ignored_projects": ["*"]}
_MEANWHILE = "capture is paused and no project's memory is shown"

CACHE = "memory/.bridge"
_ATTRIBUTES = "# When two machines add to one of these files, keep the lines of both.\n" + "".join(
    f"/{pattern} merge=union\n"
    for pattern in ("[0-9]*.md", "LATEST.md", "fresh/*", "quarters/*", "bridge-*.jsonl")
)

_CONFLICT = r"\.sync-conflict-.*| ?\([^()]*(?i:conflict).*\)|[-_]conflict-\d.*"
# People also name files like this: with a number, or the name of a computer.
_LIKELY = r" \d\d?| ?\(\d\d?\)|-(?:[A-Z][\w’']*[- ])?(?:DESKTOP|LAPTOP|PC|i?Mac(?:Book)?)\b[\w -]*"


def skill_root() -> str:
    inside = PACKAGE + "/bundle"
    return inside if os.path.isdir(inside) else os.path.dirname(os.path.dirname(PACKAGE))


def bin_folder() -> str:
    return os.path.expanduser("~/.local/bin")


def template(name: str) -> str:
    return files.read_bytes(f"{skill_root()}/templates/{name}").decode()


class Workspace:
    def __init__(self, root: str) -> None:
        self.root = os.path.abspath(root)
        # `why_closed` is set while the settings cannot say which projects are left out.
        self.settings, self.notices, self.why_closed = _load_settings(self.root)
        self.skipped: dict[str, str] = {}
        self.not_utf8: set[str] = set()  # files that were read, for the command to name
        # Each ends in a slash, so that it covers a file of that name and all under a folder.
        self.shared = tuple(self.path(p) + "/" for p in self.settings["everywhere_paths"] if p)
        self.lock = Lock(self.cache("lock.jsonl"), errors.LOCK_SECONDS)
        self.read_clock()

    def read_clock(self, seconds_ahead: int = 0) -> None:
        """Fix the time, so that a command that runs across midnight stays in one day."""
        self.now = clock.at(time.time() + seconds_ahead)
        self.stamp = self.now.isoformat(timespec="seconds")
        self.today, self.time = self.stamp[:10], self.stamp[11:16]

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
            return files.read_text(self.path(path), self.not_utf8)
        except (Fault, OSError) as error:
            self.skip(self.path(path), error)
            return ""

    def read_utf8(self, path: str) -> bytes:
        """The same as `read`, for a quick look at many files."""
        try:
            return files.read_utf8(path, self.not_utf8)
        except (Fault, OSError) as error:
            self.skip(path, error)
            return b""

    def names(self, folder: str, suffix: str) -> list[str]:
        """List a layer's folder, newest first. One that cannot be read is skipped and named."""
        files.check_link(self.path("memory"))  # without it, every answer would be "no record"
        try:
            listed = files.names(self.path(folder))[::-1]
        except OSError as error:
            self.skip(self.path(folder), error)
            return []
        return [name for name in listed if bare_name(name).lower().endswith(suffix)]

    def rows(self, paths: Iterable[str]) -> list[Json]:
        """Read JSON Lines. A torn line or a conflict marker costs only itself."""
        lines = (line for path in paths for line in self.read(path).split("\n"))
        return list(filter(None, map(jsonfile.record, lines)))

    def twins(self, path: str) -> list[str]:
        """Return a file, if it exists, and its twins."""
        return with_twins(*os.path.split(self.path(path)))

    def writing(self) -> Lock:
        """Make the workspace ready for a write, and return its lock to be entered."""
        if self.settings["format"] > FORMAT:
            raise Fault(
                f"this workspace has format {self.settings['format']} and this mem-bridge writes "
                f"{FORMAT}; upgrade mem-bridge"
            )
        files.make_ignored_folder(self.path(CACHE))
        if self.is_in_git:
            files.create(self.path("memory/.gitattributes"), _ATTRIBUTES)
        files.create(self.path(SETTINGS), f'{{\n  "format": {FORMAT}\n}}\n')
        return self.lock


def is_in_git(folder: str) -> bool:
    parts = folder.split("/")
    return any(os.path.exists("/".join([*parts[: n + 1], ".git"])) for n in range(len(parts)))


def bare_name(name: str) -> str:
    """Drop the number that rclone puts after the suffix, as in `notes.md.conflict1`."""
    return re.sub(r"\.conflict\d+$", "", name) if name[-1:].isdigit() else name


def twin_of(path: str, surely: bool = False) -> str:
    """Return the path of the file that one is a twin of, by its name alone. Empty if none."""
    if bare_name(path) != path:
        return bare_name(path)
    folder, name = os.path.split(path)
    added = _CONFLICT if surely else f"{_CONFLICT}|{_LIKELY}"
    match = re.fullmatch(rf"(.+?)(?:{added})(\.md|\.jsonl?)", name)
    return os.path.join(folder, match[1] + match[2]) if match else ""


def with_twins(folder: str, *names: str) -> list[str]:
    """Return the paths of those of some files that exist, and then of their twins."""
    found = [name for name in names if os.path.lexists(f"{folder}/{name}")]
    if os.path.isdir(folder) and os.access(folder, os.R_OK):
        # Only a name that starts with one of these is worth compiling the pattern for.
        stems = tuple(name.partition(".")[0] for name in names)
        alike = sorted(name for name in os.listdir(folder) if name.startswith(stems))
        found += [name for name in alike if name not in names and twin_of(name) in names]
    return [f"{folder}/{name}" for name in found]


def _load_settings(root: str) -> tuple[dict[str, Json], list[str], str]:
    """Return every setting, what is wrong with the file, and why projects are closed, if they are.

    A list of ignored projects that cannot be read may name any project, so all are left out.
    """
    problems: list[str] = []
    try:
        stored = jsonfile.load(f"{root}/{SETTINGS}", {})
        if not isinstance(stored, dict):
            raise Fault("not a JSON object")
    except (Fault, OSError) as error:
        why = f"{SETTINGS}: {reason(error)}"
        return DEFAULTS | _CLOSED, [f"{why}; {_MEANWHILE}"], why
    values = _merge(DEFAULTS, stored, "", problems)
    if stored.get("capture", "off") not in CAPTURE_MODES:
        values["capture"] = "off"
        problems.append("capture must be private, all or off; it is paused")
    why = ""
    is_misspelt = any(problem.endswith("'ignored_projects'?") for problem in problems)
    if is_misspelt or _kind(stored.get("ignored_projects", [])) != _kind([]):
        values |= _CLOSED
        why = f"{SETTINGS}: ignored_projects must be spelt so, and be a list of strings"
        problems.append(f"until ignored_projects is mended, {_MEANWHILE}")
    return values, [f"{SETTINGS}: {problem}" for problem in problems], why


def _merge(
    defaults: dict[str, Json], stored: dict[str, Json], prefix: str, problems: list[str]
) -> dict[str, Json]:
    values = dict(defaults)
    for name, value in stored.items():
        if name not in defaults:
            import difflib

            close = difflib.get_close_matches(name.lower(), list(defaults), 1)
            hint = f"; did you mean {close[0]!r}?" if close else ""
            problems.append(f"unknown setting {prefix + name!r}{hint}")
        elif _kind(value) != _kind(defaults[name]):
            problems.append(f"{prefix}{name} must be {_kind(defaults[name])}; it is ignored")
        elif isinstance(value, dict) and defaults[name]:
            values[name] = _merge(defaults[name], value, name + ".", problems)
        else:
            values[name] = value
    return values


def _kind(value: Json) -> str:
    if isinstance(value, bool):
        return "true or false"
    if isinstance(value, (int, float)):
        return "a number" if 0 <= value < 1e9 else ""
    if isinstance(value, list):
        return "a list of strings" if all(isinstance(item, str) for item in value) else ""
    return "a string" if isinstance(value, str) else "an object" if isinstance(value, dict) else ""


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
