"""The result of one health check."""

from __future__ import annotations

PASS, WARN, FAIL = "pass", "warn", "fail"

# A status, what was found, and what to do about it.
Finding = tuple[str, str, str]


def passed(detail: str) -> Finding:
    return PASS, detail, ""


def some(names: list[str]) -> str:
    return ", ".join(names[:5]) + (f" and {len(names) - 5} more" if names[5:] else "")
