"""Search hits as a model reads them, and as JSON."""

from __future__ import annotations

from ..core import redaction
from ..core.hints import Json
from ..core.text import clip, count, one_line
from .finder import Search
from .hit import Hit

_JSON_CHARS = 2000
_REPORT_CHARS = 2900
_FEWEST_CHARS, _MOST_CHARS = 100, 700
_NEIGHBOURS = 8


def as_json(search: Search, hit: Hit, context: int) -> dict[str, Json]:
    entry = hit.entry
    data = entry.as_json() | {
        "text": _excerpt(search, entry.text, _JSON_CHARS),
        "score": round(hit.score, 2),
        "replaced": hit.chain is not None,
        "replaced_by": [
            {"path": e.path, "line": e.line, "date": e.date or None} for e in hit.chain or []
        ],
        "heading": entry.headings[-1] if entry.headings else None,
        "copies": len(hit.copies),
        "semantic": hit.by_meaning,
        "neighbours": entry.marked("link")[:_NEIGHBOURS],
    }
    return data | {"context": _context(search, hit, context)} if context else data


def report(search: Search, data: dict[str, Json], context: int) -> str:
    lines = []
    if data["status"] != "found":
        layers = ", ".join(f"{n} {layer}" for layer, n in data["searched"].items()) or "no"
        verdict = "Weak match: no hit answers most of the query." if search.hits else "No record."
        lines.append(f"{verdict} Searched {layers} files.")
    if data["unmatched"]:
        lines.append(clip("Found nowhere: " + ", ".join(data["unmatched"]), 200))
    lines += [
        f"{typed!r} is nowhere; showing {word!r}." for typed, word in data["corrected"].items()
    ]
    if search.left_out:
        lines.append(
            f"{count(search.left_out, 'earlier entry', 'earlier entries')} left out; raise --limit."
        )
    room = _REPORT_CHARS - sum(len(_header(hit)) + 4 for hit in search.hits)
    # What a short hit leaves unused goes to the longer ones.
    sizes = {}
    for left, hit in zip(
        range(len(search.hits), 0, -1), sorted(search.hits, key=lambda h: len(h.entry.text))
    ):
        sizes[hit] = min(max(room // left, _FEWEST_CHARS), _MOST_CHARS)
        room -= min(len(hit.entry.text), sizes[hit])
    lines += [block(search, hit, sizes[hit], context) for hit in search.hits]
    if search.hidden:
        lines.append(
            f"{count(search.hidden, 'replaced entry', 'replaced entries')} hidden; see --history."
        )
    return "\n".join(lines)


def block(search: Search, hit: Hit, chars: int, context: int) -> str:
    lines = [one_line(_excerpt(search, hit.entry.text, chars))]
    lines += [clip("↔ " + link, 120) for link in hit.entry.marked("link")[:_NEIGHBOURS]]
    lines += ["| " + line for line in _context(search, hit, context)] if context else []
    return "\n  ".join([_header(hit), *lines])


def _header(hit: Hit) -> str:
    entry = hit.entry
    about = [entry.when, entry.layer.name]
    if entry.headings and not entry.layer.one_per_file and entry.headings[-1][1:]:
        about.append(clip(entry.headings[-1], 40))
    about += [f"id {name}" for name in entry.marked("id")]
    if repeats := sum(copy.layer.log and entry.layer.log for copy in hit.copies):
        about.append(f"noted {repeats + 1} times")
    if hit.by_meaning:
        about.append("found by meaning")
    if hit.chain is not None:
        about.append(
            f"REPLACED on {hit.chain[0].date} by {hit.chain[0].place}" if hit.chain else "REPLACED"
        )
    elif hit.replaces:
        about.append(f"in place of outdated {hit.replaces[0].place}")
    return one_line(f"{entry.place} ({', '.join(filter(None, about))})")


def _excerpt(search: Search, text: str, chars: int) -> str:
    """Return a whole text if it fits, or else the stretch with the most different terms."""
    text = redaction.mask(text)
    if len(text) <= chars:
        return text
    step = chars // 4
    best, best_count = 0, 0
    for start in range(0, len(text), step):
        found = len(search.query.matches(text[start + step // 2 * bool(start) : start + 3 * step]))
        if found > best_count:
            best, best_count = start, found
    best = min(best, len(text) - chars + 1)
    body = text[best : best + chars - 1 - bool(best)]
    return "…" * bool(best) + (text[best:] if best + chars - 1 >= len(text) else body + "…")


def _context(search: Search, hit: Hit, around: int) -> list[str]:
    """Return the numbered lines before and after an entry."""
    entry = hit.entry
    text = search.ws.read(entry.path)
    lines = redaction.mask(text, keep_lines=True).split("\n")
    numbers = [
        *range(entry.line - around, entry.line),
        *range(entry.end_line + 1, entry.end_line + around + 1),
    ]
    said = ((n, lines[n - 1].strip()) for n in numbers if 0 < n <= len(lines))
    return [f"{n}: {clip(line, 200)}" for n, line in said if line and not line.startswith("<!--")]
