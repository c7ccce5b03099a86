"""Work done in a second process, since threads would take turns on one core."""

from __future__ import annotations

import marshal
import os
from collections.abc import Callable

from . import Json, files


def start(work: Callable[[], Json]) -> Callable[[], Json]:
    """Start some work, and return what waits for its result.

    That is None if the process failed or could not be had, so that the caller does the work itself
    and meets any fault in the usual way.
    """
    reader, writer = os.pipe()
    try:
        child = os.fork()
    except OSError:
        child = None
    if child == 0:
        try:
            os.close(reader)  # or it would wait for ever on a parent that was killed
            files.write_all(writer, marshal.dumps(work()))
        finally:
            os._exit(0)
    os.close(writer)

    def result() -> Json:
        with open(reader, "rb") as pipe:
            data = pipe.read()
        try:
            return child and os.waitpid(child, 0) and marshal.loads(data)
        except (ChildProcessError, EOFError):  # a host may ignore SIGCHLD, and we inherit that
            return None

    return result
