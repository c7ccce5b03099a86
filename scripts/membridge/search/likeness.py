"""Whether two notes say the same thing, or give different values for one thing."""

from __future__ import annotations

from functools import lru_cache

from ..core.entry import Entry
from ..core.typed import NamedTuple
from ..language import folding, words
from .query import Query
from .results import Hit

# The part of their words that two notes share when they are about one thing.
SAME_THING = 0.4
# A hit with less of another's score than this does not answer the same question.
RIVAL_SCORE = 0.5
_MOST_CHARS = 600
_NEGATION = "¬"


class _Wording(NamedTuple):
    said: list[str]  # stems in order, with the words that turn a statement round
    about: set[str]  # with its headings and other words
    values: list[str]  # numbers, names and negations, in order


def without_restatements(hits: list[Hit], most: int) -> list[Hit]:
    """Give near restatements one place. One word more is a restatement; another word is not.

    Hits that come after `most` places are filled are left as they are.
    """
    kept: list[tuple[Hit, _Wording]] = []
    rest = iter(hits)
    while len(kept) <= most and (hit := next(rest, None)):
        new = (
            _wording(hit.entry)
            if hit.chain is None and _is_note(hit.entry)
            else _Wording([], set(), [])
        )
        for i, (other, old) in enumerate(kept):
            if hit.entry.subject == other.entry.subject and _restates(new, old):
                is_fuller = (len(new.said), hit.entry.order) > (len(old.said), other.entry.order)
                shown, copy = (hit, other) if is_fuller else (other, hit)
                copies = [*shown.copies, copy.entry, *copy.copies]
                kept[i] = (
                    shown._replace(score=other.score, copies=copies),
                    new if is_fuller else old,
                )
                break
        else:
            kept.append((hit, new))
    return [hit for hit, _ in kept] + list(rest)


def newer_first(hits: list[Hit], query: Query) -> list[Hit]:
    """Where two hits seem to disagree, put the newer first and flag the older."""
    notes = [hit for hit in hits if hit.chain is None and hit.entry.date and _is_note(hit.entry)]
    found = list(hits)
    for old in notes:
        if rivals := [hit for hit in notes if _outdates(hit, old, query)]:
            new = max(rivals, key=lambda hit: hit.entry.order)
            i, j = ([hit.entry for hit in found].index(each.entry) for each in (old, new))
            found[i] = found[i]._replace(outdated_by=new.entry)
            if j > i:
                found.insert(i, found.pop(j)._replace(score=found[i].score))
    return found


def is_superseded(hit: Hit) -> bool:
    """Tell whether a flagged hit surely holds no more. A second allergy does not end the first."""
    return hit.outdated_by is not None and _changes_value(hit.outdated_by, hit.entry)


def _outdates(new: Hit, old: Hit, query: Query) -> bool:
    a, b = old.entry, new.entry
    if b.order <= a.order or min(new.score, old.score) < RIVAL_SCORE * max(new.score, old.score):
        return False
    if not _disagree(a, _wording(a), b, _wording(b)):
        return False
    if _changes_value(b, a):
        return True
    if a.when == b.when and not a.time:  # written together, so most likely a list
        return _wording(a).said == _wording(b).said and _is_denied(a) != _is_denied(b)
    # What only the older one has of the query is what tells them apart: room 12 and room 14.
    asked = [t for t in old.shares if query.terms[t].need and not query.terms[t].is_everyday]
    lost = [query.terms[t] for t in asked if t not in new.shares]
    is_apart = (
        any(term.is_name or term.is_exact for term in lost) or 2 * len(lost) >= len(asked) > 0
    )
    return not is_apart or words.has_any(b.text, words.field(words.detect(b.text), "changes"))


def _changes_value(new: Entry, old: Entry) -> bool:
    """Tell whether two notes are the same up to a last number, as in "the port is now 9090"."""
    languages = words.detect(old.text)
    changes, stop = words.field(languages, "changes"), words.field(languages, "stop")
    (*a, before), (*b, after) = (
        [word for word in entry.gist.split() if word not in changes] or [""] for entry in (old, new)
    )
    is_value = bool(a) and (a[-1] in stop or a[-1].endswith((":", "=")))
    return a == b and is_value and all(any(map(str.isdigit, each)) for each in (before, after))


def _is_denied(entry: Entry) -> bool:
    return _NEGATION in _wording(entry).values


def _is_note(entry: Entry) -> bool:
    return not (entry.layer.conversation or entry.columns) and len(entry.text) < _MOST_CHARS


@lru_cache(maxsize=64)
def _wording(entry: Entry) -> _Wording:
    text = entry.text.removeprefix("Fact: ")
    languages = words.detect(text)
    stop, light, polar, negations = (
        words.field(languages, f) for f in ("stop", "light", "polar", "negations")
    )
    said, values = [], []
    for n, chunk in enumerate(text.split()):
        folded = [chunk] if chunk.isascii() and chunk.islower() and chunk.isalpha() else None
        folded = folded or folding.words(chunk)
        if not chunk.isalpha() and any(map(str.isdigit, chunk)):
            values.append(chunk.strip(".,;:!?()*"))
        elif chunk[0].isupper() and n and len(chunk) > 1:
            values += folded[:1]
        for word in folded:
            if word in negations or word in polar:
                values.append(_NEGATION if word in negations else word)
            elif word not in stop and word not in light:
                said.append(
                    words.stem(word, words.of_word(word, languages)) if len(word) > 2 else word
                )
    return _Wording(said, set(filter(str.isalpha, (*said, *words.stems(entry.also)))), values)


def _restates(a: _Wording, b: _Wording) -> bool:
    short, long = sorted((set(a.said), set(b.said)), key=len)
    if len(short) < 3 or not short <= long or len(long - short) > 1:
        return False
    return [v for v in a.values if v != a.said[0]] == [v for v in b.values if v != b.said[0]] and (
        a.said[0] == b.said[0] or (short == long and not set(a.values) & {b.said[0]})
    )


def _disagree(old: Entry, a: _Wording, new: Entry, b: _Wording) -> bool:
    """They share much, and each has something of its own. Two subjects or projects differ."""
    if old.is_elsewhere(new.project) or (old.subject and new.subject not in ("", old.subject)):
        return False
    if a.said and b.said and a.said[0] not in b.about and b.said[0] not in a.about:
        return False  # Sam's number, and Kim's number
    differs = set(a.said) - set(b.said) or a.values != b.values
    shared = len(a.about & b.about)
    return (
        bool(differs)
        and shared >= 2
        and shared >= SAME_THING * (len(a.about) * len(b.about)) ** 0.5
    )
