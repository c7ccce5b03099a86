"""embed."""

from __future__ import annotations

import time

from ..core.errors import UsageError
from ..core.text import count
from ..search.semantic.cache import Cache
from ..search.semantic.server import Embedder
from .call import Call, Result, progress

_CONNECT_SECONDS = 60
_MOST_NAMED = 10


def embed(call: Call) -> Result:
    ws = call.ws
    if not ws.embedding_url:
        raise UsageError("no embedding server is set; set EMBEDDING_URL and EMBEDDING_MODEL")
    cache = Cache(ws, Embedder(ws, ws.embedding_url))
    cache.connect([], time.monotonic() + _CONNECT_SECONDS)
    try:
        cache.update(progress=lambda done, total: progress(f"Embedded {done} of {total} files"))
    finally:
        progress("")
    cache.prune()
    total = sum(len(shard.keys) for shard in cache.shards.values())
    lines = [f"Embedded {count(cache.embedded, 'new piece')}; the cache holds {total:,}."]
    if cache.rejected:
        lines += [f"Skipped {len(cache.rejected)}:", *cache.rejected[:_MOST_NAMED]]
    return Result(
        "\n".join(lines), {"embedded": cache.embedded, "total": total, "skipped": cache.rejected}
    )
