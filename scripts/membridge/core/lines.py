"""Find the few lines of a large text that are worth a closer look, at the speed of C."""

from __future__ import annotations

from collections.abc import Iterable


def having(data: bytes, cues: Iterable[bytes]) -> set[int]:
    """Return the index of each line that has one of some cues."""
    found = set()
    for cue in cues:
        index = end = 0
        while end >= 0 and (start := data.find(cue, end)) >= 0:
            index += data.count(b"\n", end, start)
            found.add(index)
            end = data.find(b"\n", start)
    return found


def beyond_ascii(data: bytes) -> str:
    """Return a UTF-8 text's other characters. Most files have few, but for a log's dashes."""
    return data.translate(None, bytes(range(128))).decode().replace("—", "")
