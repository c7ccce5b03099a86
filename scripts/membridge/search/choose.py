"""Choose: from ranked entries to distinct, current statements, in the order to show them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import lru_cache

from ..agenda import days
from ..core.entry import Entry
from ..formats import passages
from ..language import folding, words
from . import rank
from .query import Query
from .rank import Hit, Scope, is_agents
from .scan import LONG, PASSAGE, Scan

# A hit this far below the best only shares a common word with the query.
PADDING = 0.3
# A turn with this part of another's score, and its words, is about as good.
AS_GOOD = 0.75
# The part of their words that two notes share when they are about one thing, and when one is
# another run of the same job.
SAME_THING, SAME_WORDING = 0.5, 0.75
# Each hit is compared with those before it, until there are this many.
_COMPARED = 300
# How far from a hit the entries of its section may be, and still be shown with it.
_AROUND_LINES = 37


def distinct(scan: Scan, batches: Iterable[list[Hit]], scope: Scope) -> Iterator[Hit]:
    """Yield the hits best first, but put off those that add little to the ones before them."""
    shown: list[frozenset[str]] = []  # the words of each
    put_off: list[Hit] = []
    in_view: set[tuple[str, int]] = set()
    said: set[object] = set()
    floor = 0.0
    for batch in batches:
        if batch and batch[0].score < floor:
            break
        for hit in _spread(_current(scan, wanted(scan, batch, scope), scope)):
            floor = floor or PADDING * hit.score
            is_in_view = (hit.entry.path, hit.line) in in_view
            if not hit.by_meaning and (hit.score < floor or (is_in_view and not hit.has_words)):
                continue
            if (restatement := _restatement(hit)) in said:
                continue
            said.add(restatement)
            own = _line_words(hit)
            if len(shown) < _COMPARED and (is_in_view or _is_third_of_its_kind(own, shown)):
                put_off.append(hit)
                continue
            shown.append(own)
            hit = _with_standing(scan, hit)
            in_view.update((hit.entry.path, line) for line in _passage(hit))
            yield hit
        if len(shown) > len(put_off):  # else this batch was mostly repeats, and the next may not be
            yield from (_with_standing(scan, hit) for hit in put_off)
            put_off = []
    yield from (_with_standing(scan, hit) for hit in put_off)


def timeline(scan: Scan, hits: list[Hit], scope: Scope) -> tuple[list[Hit], int]:
    """List, oldest first, the entries with about as much of the query as the best. Count others."""
    # The same words on another day are another time that it happened.
    by_day: dict[str, list[Hit]] = {}
    for hit in wanted(scan, hits, scope):
        if hit.shares:
            by_day.setdefault(hit.entry.date, []).append(hit)
    found = rank.judged(
        scan, [hit for day in by_day.values() for hit in _current(scan, day, scope)]
    )
    least = SAME_WORDING * max([hit.confidence for hit in found], default=0)
    on_subject = {hit.entry: hit for hit in found if hit.confidence >= least}
    weaker = len({hit.entry for hit in found}) - len(on_subject)
    return sorted(on_subject.values(), key=lambda hit: hit.entry.order), weaker


def wanted(scan: Scan, hits: list[Hit], scope: Scope) -> list[Hit]:
    """Keep the hits that pass the filters, and have the quoted phrases if those are anywhere."""
    phrases = set(range(scan.query.phrases))
    if any(term.need and term.is_scanned for term in scan.query.terms[len(phrases) :]):
        phrases -= set(scan.absent())
    hits = [
        hit for hit in hits if phrases <= {*hit.shares, *(hit.near if hit.entry.speaker else ())}
    ]
    return [hit for hit in hits if _is_in_scope(scan, hit.entry, scope)]


def count_replaced(scan: Scan, hits: list[Hit], scope: Scope) -> int:
    floor = PADDING * hits[0].score if hits else 0
    entries = {hit.entry for hit in wanted(scan, hits, scope) if hit.score >= floor}
    return sum(each.chain is not None for each in scan.ledger.statements(list(entries)))


def newer_first(hits: list[Hit], query: Query) -> list[Hit]:
    """Where two notes seem to disagree, put the newer first and flag the older."""
    notes = [hit for hit in hits if hit.chain is None and hit.entry.date and _is_note(hit.entry)]
    found = list(hits)
    for old in notes:
        if rivals := [hit for hit in notes if _outdates(hit, old, query)]:
            new = max(rivals, key=lambda hit: hit.entry.order)
            entries = [hit.entry for hit in found]
            i, j = entries.index(old.entry), entries.index(new.entry)
            found[i] = found[i]._replace(outdated_by=new.entry)
            if j > i:
                found.insert(i, found.pop(j)._replace(score=found[i].score))
    return found


def gives_new_number(new: Entry, old: Entry) -> bool:
    """Tell whether two notes are the same up to a last number, as in "the port is now 9090"."""
    languages = words.detect(old.text)
    changes, stop = words.field(languages, "changes"), words.field(languages, "stop")
    *a, before = [word for word in old.gist.split() if word not in changes] or [""]
    *b, after = [word for word in new.gist.split() if word not in changes] or [""]
    is_value = bool(a) and (a[-1] in stop or a[-1].endswith((":", "=")))
    return a == b and is_value and all(any(map(str.isdigit, each)) for each in (before, after))


def _current(scan: Scan, hits: list[Hit], scope: Scope) -> list[Hit]:
    """Give each statement once, and what replaced it in its place, or with `history` beside it."""
    found = []
    for hit in _merged(scan, hits):
        if hit.chain is None or scope.history:
            found.append(hit)
        for new in (hit.chain or [])[0 if scope.history else -1 :]:
            is_shown = scope.history or not (new.replaced or new.is_forgotten)
            if is_shown and scan.allows(new) and _is_in_scope(scan, new, scope):
                moved = hit._replace(entry=new, line=new.line, around=(), copies=())
                found.append(moved._replace(replaces=[hit.entry]))
    if any(hit.replaces for hit in found):
        found = _merged(scan, found)

    # A note that has all of a turn's words, and is no older, sums it up.
    notes = [hit for hit in found if not hit.entry.layer.conversation]
    for i, hit in enumerate(found):
        for note in notes if hit.entry.layer.conversation else ():
            is_no_older = (note.entry.date or "9") >= hit.entry.date
            if is_no_older and hit.shares.keys() <= note.shares.keys():
                found[i] = hit._replace(score=min(hit.score, note.score))
                break
    return sorted(found, key=_order, reverse=True)


def _merged(scan: Scan, hits: list[Hit]) -> list[Hit]:
    """Merge the hits on the copies of a statement into those on its original."""
    by_entry: dict[Entry, list[Hit]] = {}
    for hit in hits:
        by_entry.setdefault(hit.entry, []).append(hit)
    found = []
    for entry, copies, chain in scan.ledger.statements(list(by_entry)):
        group = [hit for each in (entry, *copies) for hit in by_entry[each]]
        best = max(group, key=lambda hit: hit.score)
        first, *other_lines = by_entry[entry]
        others = {e.address: e for hit in group for e in (hit.entry, *hit.copies)}
        others.pop(entry.address)
        replaces = [old for hit in group for old in hit.replaces]
        best = best._replace(entry=entry, around=first.around, line=first.line)
        found.append(best._replace(copies=list(others.values()), chain=chain, replaces=replaces))
        found += [hit._replace(chain=chain) for hit in other_lines if hit.line != first.line]
    return found


def _spread(hits: list[Hit]) -> Iterator[Hit]:
    """A conversation's third hit waits for the first of any other that is about as good."""
    waiting = [
        ((hit.entry.session or hit.entry.path) * hit.entry.layer.conversation, hit) for hit in hits
    ]
    given: list[str] = []
    while waiting:
        talk, best = waiting[0]
        others = (
            i
            for i, (other, hit) in enumerate(waiting)
            if other and other not in given and hit.shares.keys() >= {*best.shares, *best.near}
            if hit.score >= AS_GOOD * best.score
            if is_agents(best.entry) or not is_agents(hit.entry)
        )
        talk, best = waiting.pop(next(others, 0) if talk and given.count(talk) > 1 else 0)
        given.append(talk)
        yield best


def _order(hit: Hit) -> tuple[object, ...]:
    """Of equal hits, a note comes before a turn, and the newest first. No date means now."""
    entry = hit.entry
    date, time, line = entry.order
    is_note = not entry.layer.conversation
    # Within a section that was written at once, a later line is no newer.
    line = line if time or not entry.subject else -hit.line
    return round(hit.score, 3), hit.chain is None, is_note, hit.has_words, date or "9", time, line


def _with_standing(scan: Scan, hit: Hit) -> Hit:
    """Keep, of the entries around a hit, those that still hold."""
    near = [entry for entry in hit.around if abs(entry.line - hit.entry.line) < _AROUND_LINES]
    return hit._replace(around=[e for e in near if e is hit.entry or scan.ledger.stands(e)])


def _is_in_scope(scan: Scan, entry: Entry, scope: Scope) -> bool:
    if not (scope.has_layer(entry.layer) and scope.has_speaker(entry)):
        return False
    return scope.has_day(entry.date) or bool(days.day_asked(entry, scope.periods, scan.ws.today))


def _passage(hit: Hit) -> list[int]:
    """Return the lines that will be printed with a hit, if there is room."""
    split = [row for entry in hit.around for row in passages.rows_of(entry, entry.text, LONG)]
    lines = [row.line for row in split]
    if hit.line not in lines:
        return []
    i = lines.index(hit.line)
    return [lines[j] for j in passages.nearest(split, i, PASSAGE - len(split[i].text) // 2)]


def _is_note(entry: Entry) -> bool:
    return not (entry.layer.conversation or entry.columns) and len(entry.text) <= LONG


@lru_cache(maxsize=_COMPARED)
def _wording(text: str) -> tuple[str, ...]:
    """Return a text's stems in order, with its numbers and the words that turn it round."""
    text = text.removeprefix("Fact: ")
    languages = words.detect(text)
    turning = words.field(languages, "negations") | words.field(languages, "polar")
    stop, light = words.field(languages, "stop"), words.field(languages, "light")
    found = []
    for chunk in text.split():
        if not chunk.isalpha() and any(map(str.isdigit, chunk)):
            found.append(chunk.strip(".,;:!?()*"))
            continue
        is_plain = chunk.isalpha() and chunk.isascii()  # most are, and need no splitting
        for word in [chunk.lower()] if is_plain else folding.words(chunk):
            is_empty = (word in stop or word in light) and word not in turning
            if not is_empty or (chunk[0].isupper() and found):  # Will, vitamin A
                found.append(words.stem(word, words.of_word(word, languages)))
    return tuple(found)


def _restatement(hit: Hit) -> object:
    """Return what a hit has in common with another that says the same in slightly other words."""
    entry = hit.entry
    if _is_note(entry) and hit.chain is None and _wording(entry.text)[2:]:
        return entry.subject, entry.project, _wording(entry.text)
    return entry.identity, hit.line - entry.line, hit.chain is None


def _line_words(hit: Hit) -> frozenset[str]:
    """Return the stems of a note, or of the line that matches in a long one. A turn has none."""
    text = hit.entry.text
    if len(text) > LONG:
        text = "\n".join(text.split("\n")[max(hit.line - hit.entry.line, 0) :])[:PASSAGE]
    return frozenset(() if hit.entry.layer.conversation else filter(str.isalpha, _wording(text)))


def _is_third_of_its_kind(own: frozenset[str], shown: list[frozenset[str]]) -> bool:
    """Two notes with nearly the same words may be an old and a new value. More are a job's log."""
    rivals = (theirs for theirs in shown if len(theirs) >= SAME_WORDING * len(own))
    return sum(words.overlap(own, theirs) >= SAME_WORDING for theirs in rivals) >= 2


def _outdates(new: Hit, old: Hit, query: Query) -> bool:
    """A later note on the same thing gives another value, and answers the query about as well."""
    a, b = old.entry, new.entry
    if b.order <= a.order or min(new.score, old.score) < SAME_THING * max(new.score, old.score):
        return False
    if any(x and y and x != y for x, y in ((a.project, b.project), (a.subject, b.subject))):
        return False
    if gives_new_number(b, a):
        return True
    said, later = _wording(a.text), _wording(b.text)
    if a.when == b.when and not a.time:  # written together, so most likely a list
        differing = set(said) ^ set(later)
        return bool(differing) and differing <= words.field(words.detect(a.text), "negations")
    about = {word for word in (*said, *_wording(a.also)) if word.isalpha()}
    later_about = {word for word in (*later, *_wording(b.also)) if word.isalpha()}
    if not said or not later or (said[0] not in later_about and later[0] not in about):
        return False  # Sam's number, and Kim's number
    if len(about & later_about) < 2 or words.overlap(about, later_about) < SAME_THING:
        return False
    # What only the older one has of the query tells them apart: room 12 and room 14.
    asked = [t for t in old.shares if query.terms[t].need and not query.terms[t].is_everyday]
    lost = [query.terms[t] for t in asked if t not in new.shares]
    is_apart = 2 * len(lost) >= len(asked) > 0 or any(t.is_name or t.is_exact for t in lost)
    return not is_apart or words.has_any(b.text, words.field(words.detect(b.text), "changes"))
