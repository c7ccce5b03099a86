"""The only place that uses the platform's locking call. The kernel frees a dead process's lock."""

from __future__ import annotations

import fcntl
import os
import time

from . import limits
from .errors import LockTimeout


class Lock:
    """An exclusive lock on an empty file. Its holder may enter it again."""

    def __init__(self, path: str, seconds: float) -> None:
        self.path, self.seconds = path, seconds
        self._fd = self._depth = 0

    def __enter__(self) -> None:
        if not self._depth:
            self._fd = self._acquire()
        self._depth += 1

    def __exit__(self, *_: object) -> None:
        self._depth -= 1
        if not self._depth:
            os.close(self._fd)

    def _acquire(self) -> int:
        """Each holder stamps the file. A writer waits on while the queue moves; a hook does not."""
        deadline = time.monotonic() + self.seconds
        fd = os.open(self.path, os.O_RDWR | os.O_CREAT, 0o600)
        stamp = os.fstat(fd).st_mtime_ns
        while True:
            try:
                fcntl.flock(fd, fcntl.LOCK_EX | fcntl.LOCK_NB)
                os.ftruncate(fd, 0)
                return fd
            except BlockingIOError:
                was, stamp = stamp, os.fstat(fd).st_mtime_ns
                if stamp != was and self.seconds >= limits.LOCK_SECONDS:
                    deadline = time.monotonic() + self.seconds
                if time.monotonic() >= deadline:
                    os.close(fd)
                    raise LockTimeout(
                        f"another process has held {self.path} for {self.seconds:g} s; try again"
                    ) from None
                time.sleep(0.005)
