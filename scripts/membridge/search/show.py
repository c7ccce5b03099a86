"""Show: hits as a model reads them, and as JSON."""

from __future__ import annotations

import re

from ..agenda import days
from ..core import Json, masking, walls
from ..core.entry import EVERYWHERE, PINNED, SOURCE, WITHDRAWN, Entry, timing
from ..core.text import clip, count, one_line
from ..core.walls import Caller
from ..core.workspace import Workspace
from ..formats import markdown, passages
from ..formats.passages import Row
from ..hosts.projects import label
from ..language import dates
from ..memory import catalog
from .query import Query
from .rank import Hit, Results, is_agents
from .scan import LONG, PASSAGE

# The most characters of one text, and the room for all the hits in plain text.
_MOST_CHARS, _REPORT_CHARS = 2000, 2900
# What each hit gets, however long those before it are.
_FEWEST_CHARS = 140
# A sentence with the space after it. "Dr." and "1." end none. One with no end comes in pieces.
_SENTENCE = (
    rf"(?s).{{1,{LONG}}}?(?:(?<!\b[A-Z][a-z])(?<![\s.]\w)[.!?][)\"'”*]*\s+|[。？！\n]\s*|\Z)"
    rf"|.{{1,{_FEWEST_CHARS}}}\s|.{{1,{_FEWEST_CHARS}}}"
)
_LONG_RULE = "(A rule too long to show here. Read it: mem-bridge get {})"
_LINKS = 8
# What is printed before a row: its indent and number.
_MARGIN = 8


def as_json(ws: Workspace, caller: Caller, results: Results, context: int) -> dict[str, Json]:
    terms, hits = results.query.terms, results.hits
    asked = [term.label for term in terms if term.need and hits and not results.is_listing]
    held = {terms[t].label for best in hits[:1] for t in (*best.shares, *best.near)}
    skipped = zip(catalog.unnamed(ws, caller, ws.skipped), ws.skipped.values())
    return {
        "status": results.status,
        "unmatched": list(results.unmatched),
        "lacking": [label for label in dict.fromkeys(asked) if label not in held],
        "corrected": {term.label: term.corrected for term in terms if term.corrected},
        "searched": _searched(ws, results),
        "skipped": [{"path": path, "reason": why} for path, why in skipped],
        "more": results.more,
        "weaker": results.weaker,
        "elsewhere": results.elsewhere,
        "hits": [hit_json(ws, caller, results.query, hit, context) for hit in hits],
    }


def hit_json(
    ws: Workspace, caller: Caller, query: Query, hit: Hit, context: int = 0
) -> dict[str, Json]:
    entry, newer = hit.entry, hit.outdated_by
    data, row = entry.as_json(), _own_row(hit)
    text = masking.mask(entry.shown)
    if row.parents:  # an item of a long nested list
        text = "\n".join(each.text for each in (*row.parents, row))
        data |= {"line": row.line, "end_line": row.line}
    data |= {
        "text": text if _is_rule(entry) else _excerpt(query, text, _MOST_CHARS),
        "score": round(hit.score, 2),
        "replaced": hit.chain is not None,
        "replaced_by": list(map(_reference, hit.chain or [])),
        "outdated_by": newer and _reference(newer),
        "heading": entry.headings[-1] if entry.headings else None,
        "headings": list(entry.headings),
        "columns": entry.columns or None,
        "project": label(ws, entry.project) if entry.project else None,
        "everywhere": entry.place == EVERYWHERE,
        "dates": [{"text": text, "date": day} for text, day in _meanings(ws, entry)],
        "due": hit.due or None,
        "copies": len(hit.copies),
        "semantic": hit.by_meaning,
        "neighbours": entry.marked("link")[:_LINKS],
    }
    return data | {"context": _context(ws, caller, entry, context)} if context else data


def as_text(ws: Workspace, caller: Caller, results: Results, context: int, timeline: bool) -> str:
    hits, above, below = results.hits, [], []
    if not hits:
        layers = ", ".join(f"{n} {layer}" for layer, n in _searched(ws, results).items()) or "no"
        above.append(f"No record. Searched {layers} files; mem-bridge list shows what stands.")
    if results.unmatched:
        lead = "Not found here: " if results.elsewhere else "Found nowhere: "
        above.append(clip(lead + ", ".join(results.unmatched), PASSAGE))
    for term in (each for each in results.query.terms if each.corrected):
        above.append(f"{term.label!r} is nowhere; showing {term.corrected!r}.")
    if timeline and hits:
        above.append(f"{count(len(hits) + results.more, 'entry', 'entries')}, oldest first.")

    if results.more:
        least, which = "" if results.is_counted else "At least ", "earlier" if timeline else "more"
        below.append(f"{least}{results.more:,} {which} left out; raise --limit.")
    if results.weaker:
        below.append(f"{results.weaker:,} left out for having fewer of the words.")
    if results.hidden:
        replaced = count(results.hidden, "replaced entry", "replaced entries")
        below.append(f"{replaced} hidden; see --history.")
    if results.elsewhere:
        below.append(walls.elsewhere(caller, count(results.elsewhere, "hit")))

    if timeline or results.is_listing:
        hits = [hit._replace(around=()) for hit in hits]
    else:
        hits = sorted(hits, key=lambda hit: is_agents(hit.entry))
    room = max(_REPORT_CHARS, 2 * _FEWEST_CHARS * len(hits)) - sum(map(len, above))
    return "\n".join(above + sections(ws, caller, results.query, hits, room, context) + below)


def sections(
    ws: Workspace, caller: Caller, query: Query, hits: list[Hit], room: int, context: int = 0
) -> list[str]:
    """Print each section's hits together with the lines around them, in about `room` characters."""
    groups: dict[object, list[Hit]] = {}
    for hit in hits:
        entry = hit.entry
        is_plain = hit.around and hit.chain is None and not (hit.outdated_by or hit.replaces)
        key = (entry.path, entry.headings, entry.lead_in, entry.when)
        is_alone = len(hit.around) == 1 and len(entry.text) <= LONG
        groups.setdefault(key if is_plain and not is_alone else entry, []).append(hit)
    headers = [_header(ws, group[0]) for group in groups.values()]
    room -= sum(map(len, headers))

    # Rules, and a person's short texts, are whole. The others share what is left, in order.
    own = [_own_row(hit) for hit in hits]
    cut = [row for row in own if not _is_whole(row)]
    room -= sum(len(row.text) + _MARGIN for row in own if row not in cut)
    chosen: list[list[Row]] = []
    for row in own:
        if row in cut:
            if _is_rule(row.entry):
                text = _LONG_RULE.format(row.entry.address)
            else:
                text = _excerpt(query, row.text, max(min(room // 2, LONG), _FEWEST_CHARS))
            row = row._replace(text=text)
            room -= len(row.text) + _MARGIN
        parents = [parent._replace(text=clip(parent.text, _FEWEST_CHARS)) for parent in row.parents]
        room -= sum(len(parent.text) + _MARGIN for parent in parents)
        chosen.append([*parents, row])
    # Then each hit gets the lines around it.
    for i, hit in enumerate(hits):
        split = [row for entry in hit.around or [hit.entry] for row in _rows(entry)]
        lines = [row.line for row in split]
        wanted = (LONG if i == 0 else PASSAGE + _FEWEST_CHARS) - len(own[i].text)
        if own[i].parents:  # in a long list, its parents say more than its siblings
            wanted = _FEWEST_CHARS
        if own[i].line in lines:
            nearest = passages.nearest(split, lines.index(own[i].line), min(wanted, room))
            taken = {(row.entry.path, row.line) for each in chosen for row in each}
            beside = [split[j] for j in nearest if (split[j].entry.path, lines[j]) not in taken]
            chosen[i] += beside
            room -= sum(len(row.text) + _MARGIN for row in beside)

    found = []
    for header, group in zip(headers, groups.values()):
        shown = {row.line: row for hit, each in zip(hits, chosen) if hit in group for row in each}
        body = _body(ws, caller, [shown[line] for line in sorted(shown)], group, context)
        found.append("\n  ".join([header, *body]))
    return found


def _searched(ws: Workspace, results: Results) -> dict[str, int]:
    """Count the files of each layer that were read."""
    names = [s.layer.name for s in results.sources if (s.path or s.layer.name) not in ws.skipped]
    return {name: names.count(name) for name in dict.fromkeys(names)}


def _is_rule(entry: Entry) -> bool:
    """A pin, its line in MEMORY.md, or a note with occasions. It may end with a condition."""
    is_pin = PINNED in entry.marks or (entry.layer.in_view and SOURCE in entry.text)
    return is_pin or bool(entry.occasions)


def _is_whole(row: Row) -> bool:
    most = _MOST_CHARS if _is_rule(row.entry) else 0 if is_agents(row.entry) else LONG
    return len(row.text) <= most


def _rows(entry: Entry) -> list[Row]:
    longest = len(entry.text) if _is_rule(entry) else LONG
    masked = masking.mask(entry.shown, keep_lines=len(entry.text) > longest)
    return passages.rows_of(entry, masked, longest)


def _own_row(hit: Hit) -> Row:
    split = _rows(hit.entry)
    return next((row for row in split if row.line == hit.line), split[0])


def _body(
    ws: Workspace, caller: Caller, shown: list[Row], group: list[Hit], context: int
) -> list[str]:
    lines, columns = [], ""
    last_rows = {row.entry: row for row in shown}
    for row in shown:
        entry = row.entry
        if entry.columns not in ("", columns):
            columns = entry.columns
            lines.append(clip(columns, PASSAGE))
        line = "  " * len(row.parents) + _laid_out(row.text)
        if len(shown) > 1:
            line = f"{row.line}: {line}"
        said = row.text.lower()
        if meant := [f"{it} = {day}" for it, day in _meanings(ws, entry) if it.lower() in said]:
            line += f" [{'; '.join(meant)}]"
        lines.append(line)
        if row is last_rows[entry] and any(hit.entry is entry for hit in group):
            lines += [clip("↔ " + link, _FEWEST_CHARS) for link in entry.marked("link")[:_LINKS]]
            lines += ["| " + each for each in _context(ws, caller, entry, context)]
    return lines


def _laid_out(text: str) -> str:
    """Keep a nested list's shape, which says what belongs to what. Anything else is one line."""
    first, *rest = filter(str.strip, text.split("\n")) if text.strip() else [""]
    if not rest or not all(markdown.is_item(line.lstrip()) for line in rest[:-1] or rest):
        return one_line(text)
    depths = (min(len(line) - len(line.lstrip()), 8) for line in rest)
    return "\n    ".join([one_line(first), *(" " * n + one_line(x) for n, x in zip(depths, rest))])


def _header(ws: Workspace, hit: Hit) -> str:
    entry = hit.entry
    about = [entry.when, entry.layer.name, entry.project and f"project {label(ws, entry.project)}"]
    if entry.place == EVERYWHERE:
        about.append("for everywhere")
    above = (*entry.headings, entry.lead_in)
    titles = {title.lower(): title for title in above if title[1:] and not title.endswith(".md")}
    if titles and not entry.layer.one_per_file:
        about.append(" › ".join(clip(title, 50) for title in list(titles.values())[-2:]))
    about += [f"id {name}" for name in entry.marked("id")]
    logged = [each for each in (entry, *hit.copies) if each.layer.log]
    repeats = sum(not each.marked("replaces") for each in logged)
    if entry.layer.log and repeats > 1:
        about.append(f"noted {repeats} times")
    if any(each.occasions for each in (entry, *hit.copies)):
        about.append("standing preference: apply it")
    if hit.due:
        about.append(f"for {hit.due}")
    if WITHDRAWN in entry.marks:
        about.append("TAKEN BACK by the user")
    if timing(entry.marks):
        last = days.ended(entry, ws.today)
        about.append(f"ENDED on {last}" if last else days.terms(entry))
    if hit.by_meaning:
        about.append("found by meaning")
    if hit.chain:
        about.append(f"REPLACED on {hit.chain[0].date} by {hit.chain[0].address}")
    elif hit.chain is not None:
        about.append("REPLACED")
    elif hit.replaces:
        about.append(f"in place of outdated {hit.replaces[0].address}")
    if hit.outdated_by:
        about.append(f"possibly outdated by {hit.outdated_by.address}")
    line = hit.line if len(entry.text) > LONG and _own_row(hit).parents else entry.line
    return one_line(f"{entry.path}:{line} ({', '.join(filter(None, about))})")


def _reference(entry: Entry) -> dict[str, Json]:
    return {"path": entry.path, "line": entry.line, "date": entry.date or None}


def _meanings(ws: Workspace, entry: Entry) -> list[tuple[str, str]]:
    """Say what an entry's relative dates meant when it was written."""
    if not entry.date or not dates.may_name_a_day(entry.text[:2000], digits=False):
        return []
    return [
        (each.written, each.first if each.first == each.last else f"{each.first} to {each.last}")
        for each in days.named(entry, ws.today)
        if not each.is_explicit and not each.first == each.last == entry.date
    ][:3]


def _excerpt(query: Query, text: str, chars: int) -> str:
    """Return a text if it fits. Else its speaker, and the whole sentences that have most terms."""
    if len(text) <= chars:
        return text
    label = re.match(r"(?:[^:.\n]{1,60}: )?", text)
    speaker = label[0] if label else ""
    parts = re.findall(_SENTENCE, text[len(speaker) :])
    terms = [len(query.counts(part)) for part in parts] + [0]
    # What follows a match more often holds the answer than what comes before it.
    worth = [4 * terms[i] + 2 * terms[i - 1] + terms[i + 1] for i in range(len(parts))]
    kept: set[int] = set()
    chars -= len(speaker) + 1
    for i in sorted(range(len(parts)), key=lambda i: -worth[i]):
        chars -= len(parts[i]) + 2 * (i - 1 not in kept)
        if chars < 0 and kept:
            break
        kept.add(i)
    shown = [("… " if i and i - 1 not in kept else "") + parts[i] for i in sorted(kept)]
    return speaker + "".join(shown) + ("" if len(parts) - 1 in kept else "…")


def _context(ws: Workspace, caller: Caller, entry: Entry, around: int) -> list[str]:
    """Return the numbered lines before and after an entry."""
    found = []
    sources = [s for s in catalog.sources(ws) if s.path == entry.path and s.file] if around else []
    with ws.trying(f"no context from {entry.path}"):
        lines = passages.visible_lines(ws, caller, sources[0]) if sources else []
        lines = markdown.without_dreams(lines)[: entry.end_line + around]
        for number in range(max(entry.line - around, 1), len(lines) + 1):
            line = lines[number - 1].strip()
            if line and not line.startswith("<!--") and not entry.line <= number <= entry.end_line:
                most = PASSAGE if entry.speaker else _MOST_CHARS  # a note may be a rule
                found.append(f"{number}: {clip(line, most)}")
    return found
