"""Capture as things are said."""

from __future__ import annotations

import contextlib
import os
import queue
import signal
import threading
import time
from collections.abc import Callable

from .. import hosts
from ..core.errors import Fault, LockTimeout, describe
from ..core.lock import Lock
from ..core.workspace import Workspace
from . import capture, location

_POLL_SECONDS = 0.7
_EMBED_SECONDS = 30.0
_LOCK = "watch.jsonl"


def run(ws: Workspace, report: Callable[[str], None]) -> None:
    """Poll the stores' sizes and times until a signal comes. A fault is reported and retried."""
    captured = threading.Event()
    # Not an Event: a handler that sets one during its wait can deadlock. This queue is reentrant.
    signals: queue.SimpleQueue[int] = queue.SimpleQueue()
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda caught, _: signals.put(caught))
    ws.writing()
    with contextlib.ExitStack() as stack:
        try:
            stack.enter_context(Lock(ws.cache(_LOCK), 0))
        except LockTimeout:
            raise Fault("a watcher is already running for this workspace") from None
        if ws.embedding_url:  # apart, so that a slow server never delays capture
            threading.Thread(target=_embed, args=(ws.root, captured, report), daemon=True).start()
        seen: object = None
        while signals.empty():
            try:
                seen = _poll(location.open_workspace(ws.root), seen, captured)
            except (Fault, OSError) as error:
                report(describe(error))
            with contextlib.suppress(queue.Empty):
                signals.get(timeout=_POLL_SECONDS)
                return


def _poll(ws: Workspace, seen: object, captured: threading.Event) -> object:
    """Capture if anything changed. Return what the stores looked like, or None to come again."""
    found = hosts.owning(ws) if capture.is_on(ws) else []
    signature = ws.settings["capture"], [_state(path) for host in found for path in host.stores()]
    if signature == seen:
        return signature
    ws.lock.seconds = 1
    passes = [capture.run(ws, host, seconds=1) for host in found]
    if any(done.saved for done in passes):
        captured.set()
    return signature if all(done.is_complete for done in passes) else None


def _state(path: str) -> object:
    with contextlib.suppress(FileNotFoundError):
        info = os.stat(path)
        return path, info.st_size, info.st_mtime_ns
    return None


def _embed(root: str, captured: threading.Event, report: Callable[[str], None]) -> None:
    from ..search.semantic.cache import Cache
    from ..search.semantic.server import Embedder

    while True:
        captured.clear()
        try:
            ws = Workspace(root)
            cache = Cache(ws, Embedder(ws, ws.embedding_url))
            if cache.backlog():
                cache.connect([], time.monotonic() + _EMBED_SECONDS)
                cache.update()
            cache.prune()
        except (Fault, OSError) as error:
            report(describe(error))
        captured.wait(_EMBED_SECONDS)
