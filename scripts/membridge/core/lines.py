"""Find the few lines of a large text that are worth a closer look, at the speed of C."""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import accumulate


def having(data: bytes, cues: Iterable[bytes]) -> list[int]:
    """Return where each line that matches a cue starts. A cue that opens with a letter is fast."""
    found = set()
    for cue in cues:
        end = 0
        while end >= 0 and (at := _find(data, cue, end)) >= 0:
            found.add(data.rfind(b"\n", 0, at) + 1)
            end = data.find(b"\n", at)
    return sorted(found)


def numbers(data: bytes, starts: list[int]) -> list[int]:
    """Number the lines at some offsets, which are in order."""
    between = (data.count(b"\n", a, b) for a, b in zip([0, *starts], starts))
    return list(accumulate(between, initial=1))[1:]


def beyond_ascii(data: bytes) -> str:
    """Return a UTF-8 text's other characters. Most files have few, but for a log's dashes."""
    return data.translate(None, bytes(range(128))).decode(errors="replace").replace("—", "")


def _find(data: bytes, cue: bytes, start: int) -> int:
    if len(cue) == 1 or cue.isalnum():
        return data.find(cue, start)
    match = re.compile(cue).search(data, start)
    return match.start() if match else -1
