"""From a message or a new note, which may be long and chatty, to the terms that tell of it."""

from __future__ import annotations

import re
from datetime import date

from ..core.text import sentences, unquoted
from ..formats import fences
from ..hosts.turns import PASTE_TAG
from ..language import dates, folding, words
from ..language.alphabet import Alphabet
from . import query as queries
from .query import Query
from .terms import Term

# People say what they want before or after what they paste.
_END_CHARS, _END_LINES = 1500, 500
_NO_DIGITS = dict.fromkeys(b"0123456789")
_MOST_TERMS = 24
# Pasted text only lends its most telling words, such as the name of an error.
_MOST_PASTED = 8
# Beside few telling words, everyday ones choose between their notes: where does Sam "work".
_FEW_TERMS, _EVERYDAY = 5, 0.2
_ENVELOPE = r"\[[^\]\n]{0,200}\d{4}-\d\d-\d\d[ T]\d\d:\d\d[^\]\n]{0,30}\] "
_METADATA = r"(?m)^.{0,60}\(untrusted[^)\n]*\):\n```json\n(?s:.*?)\n```"


def said(message: str) -> str:
    """Return what the person wrote, without the blocks that we or a host put around it."""
    text = unquoted(message)
    if "pasted_content" in text:
        text = re.sub(PASTE_TAG, "\n~~~~~~\n", text)
    if "(untrusted" in text[:8000]:
        text = re.sub(_METADATA, "", text[:8000]) + text[8000:]
    text = text.strip()
    envelope = (
        re.match(_ENVELOPE, text) if text.startswith("[") and "\n" not in text[:400] else None
    )
    return text[envelope.end() :] if envelope else text


def parse(text: str, today: date, also: str = "") -> Query:
    prose, pasted = (folding.compose(_ends(part)) for part in split(text))
    also = folding.compose(also[:_END_CHARS])
    alphabet = Alphabet(folding.fold(f"{prose} {pasted} {also}"))
    mentions = dates.mentions(prose, today)
    periods = [period for mention in mentions for period in mention.readings]
    query = Query(prose, [], alphabet, words.detect(prose), periods)
    undated = queries.without(prose, mentions)
    found = _telling(query, undated)[:_MOST_TERMS]
    found += _pasted(query, pasted)
    if 0 < len(found) < _FEW_TERMS:
        found += _everyday(query, undated)[-_FEW_TERMS:]
    return query.with_terms(found + queries.lent(query, also))


def questions(query: Query) -> list[set[int]]:
    """Return the terms of each thing that a message asks, or of all of it if it asks nothing."""
    openers = words.field(query.languages, "questions")
    asked = []
    for sentence in sentences(query.text):
        clauses = _clauses(sentence)
        opening = (i for i, c in enumerate(clauses) if openers.intersection(folding.words(c)[:2]))
        if (first := next(opening, None)) is not None or sentence.rstrip().endswith(("?", "？")):
            asked.append(" ".join(clauses[first:]))
    # "Where did I put the key" asks for the key. "Where does the word come from" asks for more.
    is_own = is_personal(query)
    needed = {t for t, it in enumerate(query.terms) if it.need and not (is_own and it.is_everyday)}
    found = (needed.intersection(query.counts(text)) for text in asked or [query.text])
    return [each for each in found if any(query.terms[t].is_scanned for t in each)]


def day_asked_about(query: Query, today: date) -> Query | None:
    """Return the query for a clause such as "what is on tomorrow?", if the message has one."""
    cues = words.field(query.languages, "agenda") | words.field(query.languages, "upcoming")
    if not query.periods and not words.has_any(
        query.text, words.field(query.languages, "upcoming")
    ):
        return None
    for clause in (each for sentence in sentences(query.text) for each in _clauses(sentence)):
        is_cued = words.has_any(clause, cues)
        if is_cued and (periods := queries.days_asked_about(query, clause, today)):
            return query._replace(text=clause, terms=[], periods=periods, is_bare=True)
    return None


def is_personal(query: Query) -> bool:
    """Tell whether the speaker speaks of themselves."""
    return words.has_any(query.text, words.field(query.languages, "own"))


def _clauses(sentence: str) -> list[str]:
    return re.split(r"[,;，、] ?| - ", sentence)


def split(text: str) -> tuple[str, str]:
    """Return the prose, and the code or logs. Of lines that differ only in numbers, one will do."""
    lines = text.split("\n")
    lines[_END_LINES:-_END_LINES] = []
    prose = {i for i in fences.outside(lines) if not lines[2:] or not _is_output(lines[i])}
    pasted = (line for i, line in enumerate(lines) if i not in prose)
    distinct = {line[:200].translate(_NO_DIGITS): line for line in pasted}
    return "\n".join(lines[i] for i in sorted(prose)), "\n".join(distinct.values())


def _is_output(line: str) -> bool:
    """A program's lines are indented, or full of digits and signs."""
    start = line[:200]
    signs = sum(char.isascii() and not char.isalpha() and char not in " ,.'?!" for char in start)
    return start.startswith(("  ", "\t")) or signs > max(len(start) / 6, 4)


def _ends(text: str) -> str:
    return f"{text[:_END_CHARS]}\n{text[-_END_CHARS:]}" if text[2 * _END_CHARS :] else text


def _telling(query: Query, text: str) -> list[Term]:
    """Return the terms that are not everyday: names, then what is asked about, then the longest."""
    if not text.isascii():
        everyday = sorted(words.field(query.languages, "everyday"), key=len, reverse=True)
        for word in (each for each in everyday if folding.is_unspaced(each[0])):
            text = text.replace(word, " ")
    found = [
        (term, sentence.rstrip().endswith(("?", "？")))
        for sentence in sentences(text)
        for term in queries.terms_of(query, sentence)
        if not term.is_everyday
    ]
    # "Danke, super" has no function word to show its language.
    others = words.possible(folding.fold(text)) if len(found) < 4 else []
    said = {folding.fold(term.label) for term, _ in found}
    if any(said <= words.listed(each.everyday) for each in others):
        return []
    found.sort(key=lambda pair: (pair[0].is_name, pair[1], len(pair[0].key)), reverse=True)
    return query.with_terms([term for term, _ in found]).terms


def _pasted(query: Query, text: str) -> list[Term]:
    """Times and counters fill logs, and are in no note. Of worker-1 and worker-2, one will do."""
    shapes: dict[str, Term] = {}
    for term in _telling(query, text):
        shape = "".join(filter(str.isalpha, term.label))
        if len(shape) + 1 >= sum(map(str.isdigit, term.label)):
            shapes.setdefault(shape, term)
    return list(shapes.values())[:_MOST_PASTED]


def _everyday(query: Query, text: str) -> list[Term]:
    found = [term for term in queries.terms_of(query, text) if term.is_everyday]
    for term in found:
        term.boost, term.is_scanned = _EVERYDAY, False
    return found
