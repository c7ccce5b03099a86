"""A disposable record of what was worked out from each file, so that an unchanged one is not read.

A summary must hold none of its file's words: `forget` does not look here.
"""

from __future__ import annotations

import json
import os
import time
from collections.abc import Callable, Sequence
from contextlib import suppress

from .. import __version__
from . import jsonfile
from .errors import Fault
from .source import Source
from .text import digest
from .typed import Json
from .workspace import CACHE, Workspace

# Some disks keep a file's time to two seconds, and a second edit within them would not show.
_SETTLED_SECONDS = 2


def summaries(
    ws: Workspace,
    name: str,
    sources: Sequence[Source],
    summarize: Callable[[Source], Json],
    seconds: float,
) -> dict[Source, Json]:
    """Return each file's summary. New ones are made in order, and left out once time is up.

    A summary need only hold from the day on which it is made.
    """
    stored = jsonfile.load_cache(ws.cache(name))
    is_usable = stored.get("version") == __version__ and jsonfile.dig(stored, "day", "") <= ws.today
    old = jsonfile.dig(stored, "files", {}) if is_usable else {}
    deadline = time.monotonic() + seconds
    found, new = {}, {}
    for source in sources:
        # A file's name may be the user's words.
        key, stamp = digest(source.path), _stamp(source.file)
        row = jsonfile.dig(old, key, {})
        if stamp and row.get("seal") == _seal(stamp, row.get("summary")):
            found[source], new[key] = row["summary"], row
        elif time.monotonic() < deadline:
            found[source] = summary = summarize(source)
            if stamp and source.path not in ws.skipped:
                new[key] = {"seal": _seal(stamp, summary), "summary": summary}
    if new != old and os.path.isdir(ws.path(CACHE)):
        with suppress(Fault, OSError):  # a read-only workspace is only slower
            record = {"version": __version__, "day": ws.today, "files": new}
            jsonfile.save_cache(ws.cache(name), record)
    return found


def _stamp(path: str) -> str:
    """Return what changes whenever a file does, or nothing if that cannot be relied on."""
    try:
        status = os.stat(path)
    except OSError:
        return ""
    if abs(time.time() - status.st_mtime) < _SETTLED_SECONDS:
        return ""
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def _seal(stamp: str, summary: Json) -> str:
    """It covers the summary too, so that a damaged one is made again."""
    return digest(stamp + json.dumps(summary))
