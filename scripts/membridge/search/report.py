"""Hits as a model reads them, and as JSON."""

from __future__ import annotations

from collections.abc import Sequence

from ..core import redaction
from ..core.entry import Entry
from ..core.text import clip, count, one_line
from ..core.typed import Json
from ..core.workspace import Workspace
from ..formats import blocks
from ..language import dates
from . import confidence
from .query import Query
from .results import Hit, Results

_JSON_CHARS = 2000
REPORT_CHARS = 2900
_FEWEST_CHARS, _MOST_CHARS = 100, 700
# How much of its section the best hit shows, and how much the others do.
FIRST_SECTION, SECTION = 500, 320
_LINKS = 8


def as_json(ws: Workspace, query: Query, hit: Hit, context: int = 0) -> dict[str, Json]:
    entry, newer = hit.entry, hit.outdated_by
    data = entry.as_json() | {
        "text": _excerpt(query, entry.shown, _JSON_CHARS),
        "score": round(hit.score, 2),
        "replaced": hit.chain is not None,
        "replaced_by": list(map(_reference, hit.chain or [])),
        "outdated_by": newer and _reference(newer),
        "heading": entry.headings[-1] if entry.headings else None,
        "headings": list(entry.headings),
        "columns": entry.columns or None,
        "project": entry.project or None,
        "dates": [{"text": text, "date": day} for text, day in _meanings(ws, entry)],
        "due": hit.due or None,
        "copies": len(hit.copies),
        "semantic": hit.by_meaning,
        "neighbours": entry.marked("link")[:_LINKS],
    }
    return data | {"context": _context(ws, entry, context)} if context else data


def searched(ws: Workspace, results: Results) -> dict[str, int]:
    """Count the files of each layer that were read."""
    names = [s.layer.name for s in results.sources if (s.path or s.layer.name) not in ws.skipped]
    return {name: names.count(name) for name in dict.fromkeys(names)}


def corrected(results: Results) -> dict[str, str]:
    return {term.label: term.corrected for term in results.query.terms if term.corrected}


def lacking(results: Results) -> list[str]:
    """Return the asked words that the best hit lacks."""
    if results.is_listing or not results.hits:
        return []
    return confidence.lacking(results.hits[0], results.query)


def text(ws: Workspace, results: Results, context: int, timeline: bool) -> str:
    hits, lines = results.hits, []
    if results.status != "found":
        layers = ", ".join(f"{n} {layer}" for layer, n in searched(ws, results).items()) or "no"
        verdict = "Weak match: no hit answers most of the query." if hits else "No record."
        lines.append(f"{verdict} Searched {layers} files.")
    if results.unmatched:
        lines.append(clip("Found nowhere: " + ", ".join(results.unmatched), 200))
    if not timeline and (rest := [w for w in lacking(results) if w not in results.unmatched]):
        lines.append(clip("Not in the first hit: " + ", ".join(rest), 200))
    lines += [
        f"{typed!r} is nowhere; showing {word!r}." for typed, word in corrected(results).items()
    ]
    in_order = timeline or results.is_listing
    if timeline and hits:
        lines.append(f"{count(len(hits) + results.more, 'entry', 'entries')}, oldest first.")
    if results.more and in_order:
        lines.append(f"{count(results.more, 'entry', 'entries')} left out; raise --limit.")
    room = max(REPORT_CHARS, 160 * len(hits)) - sum(map(len, lines)) - 120
    if in_order:
        hits = [hit._replace(around=()) for hit in hits]
    shown = sections(ws, results.query, hits, room, context)
    lines += shown
    if not in_order and results.more:
        lines.append("There are more: raise --limit, or list them all with --timeline.")
    if results.hidden:
        lines.append(
            f"{count(results.hidden, 'replaced entry', 'replaced entries')} hidden; see --history."
        )
    return "\n".join(lines)


def sections(
    ws: Workspace,
    query: Query,
    hits: list[Hit],
    room: int,
    context: int = 0,
) -> list[str]:
    """Print each section's hits together, in about `room` characters."""
    groups = _grouped(hits)
    headers = [_header(group[0]) for group in groups]
    room -= sum(map(len, headers)) + 4 * len(hits)
    # What a short hit leaves unused goes to the longer ones, and then to the lines around them.
    sizes = {}
    for done, hit in enumerate(sorted(hits, key=lambda hit: len(hit.entry.text))):
        sizes[hit.entry] = min(max(room // (len(hits) - done), _FEWEST_CHARS), _MOST_CHARS)
        room -= min(len(hit.entry.text), sizes[hit.entry])
    found: list[str] = []
    for header, group in zip(headers, groups):
        wanted = (SECTION if found else FIRST_SECTION) - sum(len(hit.entry.text) for hit in group)
        beside = _beside(group, min(wanted, room))
        room -= sum(len(entry.text) + 7 for entry in beside)
        found.append("\n  ".join([header, *_body(ws, query, group, beside, sizes, context)]))
    return found


def _grouped(hits: list[Hit]) -> list[list[Hit]]:
    groups: dict[object, list[Hit]] = {}
    for hit in hits:
        entry = hit.entry
        is_plain = hit.around[1:] and hit.chain is None and not (hit.outdated_by or hit.replaces)
        groups.setdefault(
            (entry.path, entry.headings, entry.lead_in, entry.when) if is_plain else entry, []
        ).append(hit)
    return list(groups.values())


def _beside(group: list[Hit], room: int) -> list[Entry]:
    """Choose the entries nearest to some hits. What follows a match more often holds the answer."""
    lines = [hit.entry.line for hit in group]
    others = {e.line: e for hit in group for e in hit.around if e.line not in lines}
    found = []
    for line in sorted(
        others, key=lambda n: min(n - at if n > at else 1.5 * (at - n) for at in lines)
    ):
        if len(others[line].text) + 7 <= room:
            room -= len(others[line].text) + 7
            found.append(others[line])
    return found


def _body(
    ws: Workspace,
    query: Query,
    group: list[Hit],
    beside: Sequence[Entry],
    sizes: dict[Entry, int],
    context: int,
) -> list[str]:
    entries = sorted([*(hit.entry for hit in group), *beside], key=lambda entry: entry.line)
    lines, columns = [], ""
    for entry in entries:
        if entry.columns not in ("", columns):
            lines.append(clip(columns := entry.columns, 200))
        said = _laid_out(_excerpt(query, entry.shown, sizes.get(entry, _MOST_CHARS)))
        meant = "; ".join(f"{words} = {day}" for words, day in _meanings(ws, entry))
        lines.append(f"{entry.line}: " * bool(entries[1:]) + said + f" [{meant}]" * bool(meant))
        if entry in sizes:
            lines += [clip("↔ " + link, 120) for link in entry.marked("link")[:_LINKS]]
            lines += ["| " + line for line in _context(ws, entry, context)] if context else []
    return lines


def _laid_out(text: str) -> str:
    """Keep a nested list's shape, which says what belongs to what. Anything else is one line."""
    first, *rest = filter(str.strip, text.split("\n")) if text.strip() else [""]
    if not rest or not all(blocks.is_item(line.lstrip()) for line in rest[:-1] or rest):
        return one_line(text)
    depths = (min(len(line) - len(line.lstrip()), 8) for line in rest)
    return "\n    ".join([one_line(first), *(" " * n + one_line(x) for n, x in zip(depths, rest))])


def _header(hit: Hit) -> str:
    entry = hit.entry
    about = [entry.when, entry.layer.name, entry.project and f"project {entry.project}"]
    above = (*entry.headings, entry.lead_in)
    titles = {title.lower(): title for title in above if title[1:] and not title.endswith(".md")}
    if titles and not entry.layer.one_per_file:
        about.append(" › ".join(clip(title, 50) for title in list(titles.values())[-2:]))
    about += [f"id {name}" for name in entry.marked("id")]
    if repeats := sum(
        c.layer.log and entry.layer.log and not c.marked("replaces") for c in hit.copies
    ):
        repeats -= bool(entry.marked("replaces"))
        about.append(f"noted {repeats + 1} times" * bool(repeats))
    about.append(hit.due and f"for {hit.due}")
    about.append("found by meaning" * hit.by_meaning)
    if hit.chain is not None:
        about.append(
            f"REPLACED on {hit.chain[0].date} by {hit.chain[0].place}" if hit.chain else "REPLACED"
        )
    elif hit.replaces:
        about.append(f"in place of outdated {hit.replaces[0].place}")
    if hit.outdated_by:
        about.append(f"possibly outdated by {hit.outdated_by.place}")
    return one_line(f"{entry.place} ({', '.join(filter(None, about))})")


def _reference(entry: Entry) -> dict[str, Json]:
    return {"path": entry.path, "line": entry.line, "date": entry.date or None}


def _meanings(ws: Workspace, entry: Entry) -> list[tuple[str, str]]:
    """Say what an entry's relative dates meant when it was written."""
    if not entry.date or not dates.may_name_a_day(entry.text[:2000], digits=False):
        return []
    from ..agenda import days

    return [
        (each.written, each.first if each.first == each.last else f"{each.first} to {each.last}")
        for each in days.named(entry, ws.today)
        if not each.is_explicit and not each.first == each.last == entry.date
    ][:3]


def _excerpt(query: Query, text: str, chars: int) -> str:
    """Return a whole text if it fits, or else the stretch with the most different terms."""
    text = redaction.mask(text)
    if len(text) <= chars:
        return text
    step = chars // 4
    best, best_count = 0, 0
    for start in range(0, len(text), step):
        found = len(query.matches(text[start + step // 2 * bool(start) : start + 3 * step]))
        if found > best_count:
            best, best_count = start, found
    best = min(best, len(text) - chars + 1)
    body = text[best : best + chars - 1 - bool(best)]
    return "…" * bool(best) + (text[best:] if best + chars - 1 >= len(text) else body + "…")


def _context(ws: Workspace, entry: Entry, around: int) -> list[str]:
    """Return the numbered lines before and after an entry."""
    text = ws.read(entry.path)
    lines = blocks.without_dreams(redaction.mask(text, keep_lines=True).split("\n"))
    numbers = [
        *range(entry.line - around, entry.line),
        *range(entry.end_line + 1, entry.end_line + around + 1),
    ]
    said = ((n, lines[n - 1].strip()) for n in numbers if 0 < n <= len(lines))
    return [f"{n}: {clip(line, 200)}" for n, line in said if line and not line.startswith("<!--")]
