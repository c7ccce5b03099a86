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
    "projects": [],
    "ignored_projects": [],
    "core_files": ["AGENTS.md"],
    "briefing_chars": 4000,
    "recall_seconds": 1.0,
    "capture": "private",
    "embedding": {"url": "", "model": "", "api": "", "transcripts": False},
    "dream": {"min_score": 0.75, "min_recalls": 3, "min_queries": 3},
}


def load(root: str) -> tuple[dict[str, Json], list[str]]:
    """Return every setting, and what is wrong with the file. No fault here stops a command."""
    problems: list[str] = []
    try:
        stored = jsonfile.load(f"{root}/{PATH}", {})
        if not isinstance(stored, dict):
            raise Fault("not a JSON object")
    except (Fault, OSError) as error:
        # The unreadable file may well say "off".
        return {**DEFAULTS, "capture": "off"}, [f"{PATH}: {reason(error)}; capture is paused"]
    values = _merge(DEFAULTS, stored, "", problems)
    if stored.get("capture", "off") not in CAPTURE_MODES:
        values["capture"] = "off"
        problems.append("capture must be private, all or off; it is paused")
    if _kind(stored.get("ignored_projects", [])) != _kind([]):
        values["capture"] = "off"  # or what was meant to stay out would come in
        problems.append("capture is paused until ignored_projects is mended")
    return values, [f"{PATH}: {problem}" for problem in problems]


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
