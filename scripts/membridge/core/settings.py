"""memory/bridge.json: the format version and the user's settings."""

from __future__ import annotations

from . import jsonfile
from .errors import Fault, reason
from .typed import Json

PATH = "memory/bridge.json"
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
    "status_line": True,
    "embedding": {"url": "", "model": "", "api": "", "transcripts": False},
    "dream": {"min_score": 0.75, "min_recalls": 3, "min_queries": 3},
}
_CLOSED: dict[str, Json] = {"capture": "off", "ignored_projects": ["*"]}
_MEANWHILE = "capture is paused and no project's memory is shown"


def load(root: str) -> tuple[dict[str, Json], list[str], str]:
    """Return every setting, what is wrong with the file, and why projects are closed, if they are.

    A list of ignored projects that cannot be read may name any project, so all are left out.
    """
    problems: list[str] = []
    try:
        stored = jsonfile.load(f"{root}/{PATH}", {})
        if not isinstance(stored, dict):
            raise Fault("not a JSON object")
    except (Fault, OSError) as error:
        why = f"{PATH}: {reason(error)}"
        return DEFAULTS | _CLOSED, [f"{why}; {_MEANWHILE}"], why
    values = _merge(DEFAULTS, stored, "", problems)
    if stored.get("capture", "off") not in CAPTURE_MODES:
        values["capture"] = "off"
        problems.append("capture must be private, all or off; it is paused")
    why = ""
    is_misspelt = any(problem.endswith("'ignored_projects'?") for problem in problems)
    if is_misspelt or _kind(stored.get("ignored_projects", [])) != _kind([]):
        values |= _CLOSED
        why = f"{PATH}: ignored_projects must be spelt so, and be a list of strings"
        problems.append(f"until ignored_projects is mended, {_MEANWHILE}")
    return values, [f"{PATH}: {problem}" for problem in problems], why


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
