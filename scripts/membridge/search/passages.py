"""Parse only the entries around the places that the scan kept."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator
from itertools import accumulate

from ..core.entry import Entry
from ..core.source import Source
from ..core.typed import NamedTuple
from ..core.workspace import Workspace
from ..formats.windows import near, searchable
from .query import Query
from .scan import Place, Scan

_SCENE_BYTES = 1500


class Passage(NamedTuple):
    """Entries that follow one another. For turns, `scene` counts each term in the talk around."""

    entries: list[Entry]
    scene: dict[int, int]


def around(ws: Workspace, scan: Scan, query: Query, places: list[Place]) -> Iterator[Passage]:
    offsets: dict[int, list[int]] = {}
    for place in sorted(places):
        offsets.setdefault(place.source, []).append(place.offset)
    for index, each in offsets.items():
        if index in scan.parsed:
            yield Passage(scan.parsed[index], {})
        else:
            yield from _in_file(ws, scan.sources[index], query, each)


def _in_file(ws: Workspace, source: Source, query: Query, offsets: list[int]) -> Iterator[Passage]:
    data = searchable(ws, source)
    cased = query.alphabet.plain(data)
    steps = (cased.count(b"\n", start, end) for start, end in zip([0, *offsets], offsets))
    numbers = list(accumulate(steps))
    for entries in filter(None, near(source, data, numbers)):
        scene = {}
        if source.layer.conversation:
            first = min(bisect_left(numbers, entries[0].line - 1), len(numbers) - 1)
            last = max(bisect_left(numbers, entries[-1].end_line) - 1, first)
            talk = cased[max(offsets[first] - _SCENE_BYTES, 0) : offsets[last] + _SCENE_BYTES]
            low = query.alphabet.lower(talk)
            scene = {t: sum(map(low.count, term.needles)) for t, term in enumerate(query.terms)}
        yield Passage(entries, scene)
