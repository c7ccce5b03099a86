"""The YAML at the top of a note, as far as note-taking programs use it."""

from __future__ import annotations

_MOST_LINES = 100


def length(lines: list[str]) -> int:
    """Return how many lines the front matter takes."""
    if lines[0].rstrip() == "---":
        ends = (i for i, line in enumerate(lines[1:_MOST_LINES], 1) if line.rstrip() == "---")
        end = next(ends, 0)
        key, colon, _ = next(filter(str.strip, lines[1:end]), "").partition(":")
        if colon and key.replace("-", "").replace("_", "").isalnum():
            return end + 1
    return 0


def fields(lines: list[str]) -> dict[str, list[str]]:
    """Return each key's values, from one value, a list in brackets or a list of items."""
    found: dict[str, list[str]] = {}
    values: list[str] = []
    for line in lines[1 : length(lines) - 1] if length(lines) else []:
        key, colon, value = line.partition(":")
        if line.lstrip().startswith("- "):
            values.append(line.lstrip()[2:])
        elif colon and not line[0].isspace():
            is_list = value.lstrip().startswith("[") or key.lower().endswith("s")
            values = found[key.strip().lower()] = value.split(",") if is_list else [value]
    return {
        key: [bare for value in each if (bare := value.strip(" \t\r[]\"'#"))]
        for key, each in found.items()
    }
