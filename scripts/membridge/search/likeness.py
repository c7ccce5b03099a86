"""Whether two notes say the same thing, or give different values for one thing."""

from __future__ import annotations

from functools import lru_cache

from ..core.entry import Entry
from ..core.hints import NamedTuple
from ..language import folding, words
from .query import Query
from .results import Hit

# The part of their words that two notes share when they are about one thing.
SAME_THING = 0.4
SURELY_SAME = 0.66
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
    names = {t for t, term in enumerate(query.terms) if term.is_name}
    wordings = {
        h.entry: _wording(h.entry)
        for h in hits
        if h.chain is None and h.entry.date and _is_note(h.entry)
    }
    found = list(hits)
    for old in (hit for hit in hits if hit.entry in wordings):
        rivals = [
            hit
            for hit in found
            if hit.entry in wordings
            and hit.entry.order[:2] >= old.entry.order[:2]
            and hit.entry.order > old.entry.order
            if (hit.entry.time or hit.entry.date > old.entry.date)
            if min(hit.score, old.score) >= RIVAL_SCORE * max(hit.score, old.score)
            if names.isdisjoint(old.shares) or not names.isdisjoint(hit.shares)
            if _disagree(old.entry, wordings[old.entry], hit.entry, wordings[hit.entry])
        ]
        if rivals:
            new = max(rivals, key=lambda hit: hit.entry.order)
            i, j = ([hit.entry for hit in found].index(each.entry) for each in (old, new))
            found[i] = found[i]._replace(outdated_by=new.entry)
            if j > i:
                found.insert(i, found.pop(j)._replace(score=found[i].score))
    return found


def is_superseded(old: Hit, hits: list[Hit]) -> bool:
    """Tell whether a newer hit is so like a flagged one that it surely takes its place."""
    new = next((hit for hit in hits if hit.entry is old.outdated_by), None)
    if not new or old.shares.keys() - new.shares.keys():
        return False
    a, b = (set(filter(str.isalpha, _wording(hit.entry).said)) for hit in (new, old))
    return len(a & b) >= SURELY_SAME * max(len(a), len(b))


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
