"""Faults that reach the user as one line, the limits that cause some, and a check's verdict."""

from __future__ import annotations

from functools import partial

from . import NamedTuple

ENTRY_BYTES = 1024 * 1024
QUERY_CHARS = 10_000
FILE_BYTES = 64 * 1024 * 1024
JSON_DEPTH = 100
LOCK_SECONDS = 15.0

# What OpenClaw loads of a file on each turn. It cuts off the rest.
HOST_FILE_CHARS = 20_000

PASS, WARN, FAIL = "pass", "warn", "fail"


class Fault(Exception):
    """Anything that the user can understand and mend."""


class UsageError(Fault):
    """The arguments do not make sense."""


class NoRecord(Fault):
    """What was named is not in memory. Unlike other faults, this exits with 1."""


class UnreadableFile(Fault):
    """A file is damaged, too large or not a regular file."""

    def __init__(self, path: str, reason: str) -> None:
        super().__init__(f"{path}: {reason}")
        self.reason = reason


class LockTimeout(Fault):
    """Another process holds the lock."""


class Withheld(Fault):
    """Whoever runs this may not use memory."""

    def __init__(self, why: str) -> None:
        super().__init__(f"memory is withheld from this turn: {why}; carry on without it")
        self.why = why


class HostError(Fault):
    """The host's config or stores cannot be understood."""


class ServerError(Fault):
    """The embedding server is down or answers nonsense."""


def reason(error: Exception) -> str:
    """Say what went wrong, without the path."""
    if isinstance(error, UnreadableFile):
        return error.reason
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    return str(error)


def describe(error: Exception) -> str:
    """Say what went wrong, and where."""
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {reason(error)}"
    return str(error) if isinstance(error, Fault) else reason(error)


class Finding(NamedTuple):
    status: str
    detail: str
    remedy: str = ""


passed = partial(Finding, PASS)
warned = partial(Finding, WARN)
failed = partial(Finding, FAIL)


def worst(findings: list[Finding]) -> Finding:
    """Speak for several findings at once."""
    status = next(s for s in (FAIL, WARN, PASS) if any(each.status == s for each in findings))
    chosen = [each for each in findings if each.status == status]
    remedies = dict.fromkeys(each.remedy for each in chosen if each.remedy)
    return Finding(status, "; ".join(each.detail for each in chosen), "; ".join(remedies))


def some(names: list[str]) -> str:
    return ", ".join(names[:5]) + (f" and {len(names) - 5} more" if names[5:] else "")
