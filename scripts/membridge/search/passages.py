"""Parse only the entries around the lines that the scan kept."""

from __future__ import annotations

from collections.abc import Iterator

from ..core import encoding
from ..core.entry import Entry
from ..formats import markdown
from .scan import Scan, searchable

_NEIGHBOURS = 2
_SCENE_BYTES = 1500

# Entries that follow one another, and how often each term occurs in their wider surroundings.
Passage = tuple[list[Entry], dict[int, int]]


def around(scan: Scan) -> Iterator[Passage]:
    offsets: dict[int, list[int]] = {}
    for index, offset in scan.lines:
        offsets.setdefault(index, []).append(offset)
    for index in sorted(offsets):
        if index in scan.parsed:
            yield scan.parsed[index], {}
        else:
            yield from _in_file(scan, index, sorted(offsets[index]))


def _in_file(scan: Scan, index: int, offsets: list[int]) -> Iterator[Passage]:
    source, alphabet = scan.sources[index], scan.query.alphabet
    data = searchable(scan.ws, source)
    cased = alphabet.plain(data)
    lines = data.split(b"\n")[: -1 if source.name else None]
    spans: list[list[int]] = []
    number = counted = 0
    for offset in offsets:
        number += cased.count(b"\n", counted, offset)
        counted = offset
        if number >= len(lines) or lines[number].startswith(b"#"):  # it speaks for all below it
            spans = [[0, len(lines), offsets[0], offsets[-1]]]
            break
        if spans and spans[-1][1] == len(lines):
            spans[-1][3] = offset
            continue
        start, end = _edge(lines, number, -1), _edge(lines, number + 1, 1)
        if spans and start <= spans[-1][1]:
            spans[-1][1::2] = end, offset
        else:
            spans.append([start, end, offset, offset])
    above: list[str] = []
    done = 0
    for start, end, first, last in spans:
        above += [encoding.from_utf8(line) for line in lines[done:start] if line[:1] == b"#"]
        text = encoding.from_utf8(b"\n".join(lines[start:end]))
        scene = cased[max(first - _SCENE_BYTES, 0) : last + _SCENE_BYTES]
        low = alphabet.lower(scene)
        counts = {t: sum(map(low.count, term.needles)) for t, term in enumerate(scan.query.terms)}
        yield markdown.parse_lines(source, text.split("\n"), start + 1, above), counts
        done = start


def _edge(lines: list[bytes], number: int, step: int) -> int:
    """Walk past the neighbouring entries to a timed one, where parsing can safely start or stop."""
    passed = 0
    while 0 < number < len(lines):
        line = lines[number]
        if line[:4] == b"- **" and line[6:7] == b":" and line[4:6].isdigit():
            passed += 1
            if passed > _NEIGHBOURS:
                break
        number += step
    return number
