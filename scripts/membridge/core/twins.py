"""The second file that a sync tool leaves when two machines changed one."""

from __future__ import annotations

import os
import re

_CONFLICT = r"\.sync-conflict-.*| ?\([^()]*(?i:conflict).*\)|[-_]conflict-\d.*"
# People also name files like this: with a number, or the name of a computer.
_LIKELY = r" \d\d?| ?\(\d\d?\)|-(?:[A-Z][\w’']*[- ])?(?:DESKTOP|LAPTOP|PC|i?Mac(?:Book)?)\b[\w -]*"


def bare(name: str) -> str:
    """rclone puts its number after the suffix, as in `notes.md.conflict1`."""
    return re.sub(r"\.conflict\d+$", "", name) if name[-1:].isdigit() else name


def original(path: str, surely: bool = False) -> str:
    """Return the path of the file that one is a twin of, by its name alone. Empty if none."""
    if bare(path) != path:
        return bare(path)
    folder, name = os.path.split(path)
    added = _CONFLICT if surely else f"{_CONFLICT}|{_LIKELY}"
    match = re.fullmatch(rf"(.+?)(?:{added})(\.md|\.jsonl?)", name)
    return os.path.join(folder, match[1] + match[2]) if match else ""


def is_among(name: str, names: tuple[str, ...]) -> bool:
    """Tell whether a file has one of some names, or is the twin of one."""
    if name in names:
        return True
    return name.startswith(_stems(names)) and original(name) in names


def family(folder: str, *names: str) -> list[str]:
    """Return the paths of those of some files that exist, and then of their twins."""
    found = [name for name in names if os.path.lexists(f"{folder}/{name}")]
    if os.path.isdir(folder) and os.access(folder, os.R_OK):
        stems = _stems(names)
        alike = sorted(name for name in os.listdir(folder) if name.startswith(stems))
        found += [name for name in alike if name not in names and original(name) in names]
    return [f"{folder}/{name}" for name in found]


def _stems(names: tuple[str, ...]) -> tuple[str, ...]:
    """Only a name that starts with one of these is worth compiling the pattern for."""
    return tuple(name.partition(".")[0] for name in names)
