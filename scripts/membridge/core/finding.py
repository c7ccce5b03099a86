"""The result of one health check."""

from __future__ import annotations

from .typed import NamedTuple

PASS, WARN, FAIL = "pass", "warn", "fail"


class Finding(NamedTuple):
    status: str
    detail: str
    remedy: str = ""


def passed(detail: str) -> Finding:
    return Finding(PASS, detail)


def warned(detail: str, remedy: str) -> Finding:
    return Finding(WARN, detail, remedy)


def failed(detail: str, remedy: str) -> Finding:
    return Finding(FAIL, detail, remedy)


def worst(findings: list[Finding]) -> Finding:
    """Speak for several findings at once."""
    status = next(s for s in (FAIL, WARN, PASS) if any(each.status == s for each in findings))
    chosen = [each for each in findings if each.status == status]
    remedies = dict.fromkeys(each.remedy for each in chosen if each.remedy)
    return Finding(status, "; ".join(each.detail for each in chosen), "; ".join(remedies))


def some(names: list[str]) -> str:
    return ", ".join(names[:5]) + (f" and {len(names) - 5} more" if names[5:] else "")
