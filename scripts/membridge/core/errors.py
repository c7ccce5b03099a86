"""Faults that reach the user as one line: the cause, then the remedy."""

from __future__ import annotations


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
