"""Fenced code, by one rule for every reader and writer."""

from __future__ import annotations

from collections.abc import Iterator


def opening(line: str) -> str:
    """Return the fence that a line opens. Backticks that close on the same line are inline code."""
    line = line.lstrip()
    if not line.startswith(("```", "~~~")):
        return ""
    rest = line.lstrip(line[0])
    return "" if line[0] == "`" and "`" in rest else line[: len(line) - len(rest)]


def end(lines: list[str], start: int) -> int:
    """Return the index after the block that opens at `start`."""
    fence = opening(lines[start])
    for i in range(start + 1, len(lines)):
        line = lines[i]
        if closes(line, fence):
            return i + 1
        # A fence that was left open must not swallow what is logged after it.
        if line[:4] == "- **" and line[4:6].isdigit() and line[6:7] == ":":
            return i
    return len(lines)


def closes(line: str, fence: str) -> bool:
    line = line.strip()
    return line.startswith(fence) and not line.strip(fence[0])


def outside(lines: list[str]) -> Iterator[int]:
    """Yield the index of each line that is not code."""
    i = 0
    while i < len(lines):
        if opening(lines[i]):
            i = end(lines, i)
        else:
            yield i
            i += 1
