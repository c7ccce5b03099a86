"""The notes that nobody searched for: those recalled for a message, and the hints for a write.

Evidence is counted in unique words: a word that only one entry has counts about 1.
"""

from __future__ import annotations

import re
import time
from datetime import date
from itertools import islice
from math import log10

from ..agenda import days
from ..core import walls
from ..core.entry import PINNED, Entry
from ..core.text import count, sentences, unquoted
from ..core.walls import Caller
from ..core.workspace import Workspace
from ..formats import markdown
from ..hosts.projects import label
from ..hosts.turns import PASTE_TAG
from ..language import dates, folding, words
from ..memory import catalog, daily
from ..memory.ledger import Ledger
from . import choose, rank
from .query import Query, days_asked_about, lent, terms_of, widen, without_dates
from .rank import Hit, Scope
from .scan import PASSAGE, Scan
from .terms import Alphabet, Term

# People say what they want before or after what they paste.
_END_CHARS, _END_LINES = 1500, 500
_NO_DIGITS = dict.fromkeys(b"0123456789")
_MOST_TERMS = 24
# Pasted text only lends its most telling words, such as the name of an error.
_MOST_PASTED = 8
# Beside few telling words, everyday ones choose between their notes: where does Sam "work".
_FEW_TERMS, _EVERYDAY = 5, 0.2
_ENVELOPE = r"^\[[^\]\n]{0,200}\d{4}-\d\d-\d\d[ T]\d\d:\d\d[^\]\n]{0,30}\] "
_METADATA = r"(?m)^.{0,60}\(untrusted[^)\n]*\):\n```json\n(?s:.*?)\n```"

MOST = 3
# One telling word will do. A question with no "I" or "we" is likely about the world.
LEAST, GENERAL = 0.95, 2.4
# What is enough in an entry that has every word of a question.
ANSWER = 0.5
# A note must have this part of the best one's score.
RIVAL = 0.5
# Among more notes than this, or terms, some words are shared by chance.
MANY_NOTES, MANY_TERMS = 300, 8
# More entries, a longer message and a longer note all share more words by chance. This is what
# each tenfold adds to the evidence that is needed.
CROWD, WORDY, LONG = 0.25, 1.0, 0.8
# A name points at this life, as other words do not.
NAME = 0.5
# What a preference's occasions need, times the root of a message's terms. Since the occasions say
# when it applies, one of its other words is not enough.
OCCASION, OFF_OCCASION = 0.3, 0.4
# What a word gains for each letter past the usual, up to the most. Short words have many senses.
LETTER, USUAL_LETTERS, MOST_LETTERS = 0.08, 6, 10
# The worth of a number under 1,000, of a Han character, and of a word in the lines beside a note.
SMALL_NUMBER, HAN, BESIDE = 0.3, 1.5, 0.3
# What nearness in meaning adds to a note's evidence. Some note is always a little near, so less
# than that counts a little against it.
MEANING, CHANCE = 2.0, 0.2
# How much of the new note an earlier one must share, by the weight of the words.
HINT_SHARE, MOST_SHARE = 0.25, 0.55
# Two notes on one thing share at least this many unique words' worth, and more among many notes.
HINT_LEAST, HINT_CROWD = 1.5, 0.5
# A note that says "now" or "moved" needs only this part of that. And one that is this far below
# the likeliest is not worth the model's reading.
CHANGE = 0.7
_HINT_SECONDS = 2


def said(message: str) -> str:
    """Return what the person wrote, without the blocks that we or a host put around it."""
    text = unquoted(message)
    if "pasted_content" in text:
        text = re.sub(PASTE_TAG, "\n~~~~~~\n", text)
    if "(untrusted" in text[:8000]:
        text = re.sub(_METADATA, "", text[:8000]) + text[8000:]
    text = text.strip()
    return re.sub(_ENVELOPE, "", text) if text.startswith("[") and "\n" not in text[:400] else text


def query_of(text: str, today: date, also: str = "") -> Query:
    prose, pasted = (folding.compose(_ends(part)) for part in split_pastes(text))
    also = folding.compose(also[:_END_CHARS])
    alphabet = Alphabet(folding.fold(f"{prose} {pasted} {also}"))
    mentions = dates.mentions(prose, today)
    periods = [period for mention in mentions for period in mention.readings]
    query = Query(prose, [], alphabet, words.detect(prose), periods)
    undated = without_dates(prose, mentions)
    found = _telling(query, undated)[:_MOST_TERMS]
    found += _pasted(query, pasted)
    if 0 < len(found) < _FEW_TERMS:
        for term in [each for each in terms_of(query, undated) if each.is_everyday][-_FEW_TERMS:]:
            term.boost, term.is_scanned = _EVERYDAY, False
            found.append(term)
    return query.with_terms(found + lent(query, also))


def day_asked_about(query: Query, today: date) -> Query | None:
    """Return the query for a clause such as "what is on tomorrow?", if the message has one."""
    upcoming = words.field(query.languages, "upcoming")
    if not query.periods and not words.has_any(query.text, upcoming):
        return None
    for clause in (each for sentence in sentences(query.text) for each in _clauses(sentence)):
        is_cued = words.has_any(clause, upcoming | words.field(query.languages, "agenda"))
        if is_cued and (periods := days_asked_about(query, clause, today)):
            return query._replace(text=clause, terms=[], periods=periods, is_bare=True)
    return None


def split_pastes(text: str) -> tuple[str, str]:
    """Return the prose, and the code or logs. Of lines that differ only in numbers, one will do."""
    lines = text.split("\n")
    lines[_END_LINES:-_END_LINES] = []
    prose = {i for i in markdown.outside_fences(lines) if not lines[2:] or not _is_output(lines[i])}
    pasted = (line for i, line in enumerate(lines) if i not in prose)
    distinct = {line[:200].translate(_NO_DIGITS): line for line in pasted}
    return "\n".join(lines[i] for i in sorted(prose)), "\n".join(distinct.values())


def recalled_notes(ws: Workspace, caller: Caller, query: Query, deadline: float) -> list[Hit]:
    """Return the notes with enough evidence, best first. A score of 1 is just enough."""
    sources = [each for each in catalog.sources(ws, caller.folder) if not each.layer.conversation]
    scan = Scan(ws, caller, sources, widen(caller, query, sources), walls.RECALL).run(deadline)
    if scan.unread:
        unread = count(len(scan.unread), "file")
        ws.notice(f"recall ran out of time with {unread} unread; raise recall_seconds")
    hits = next(rank.batches(scan), [])
    scan.ledger.follow_deletions([hit.entry for hit in hits])
    hits = _weighed(scan, hits)
    if ws.embedding_url:
        hits = _with_meaning(scan, hits, deadline)
    if not any(hit.score >= 1 for hit in hits):
        return []

    scan.ledger.read([sources[i] for i in scan.unread if sources[i].layer.log])
    # A weaker hit may yet prove to be the newer form of a strong one.
    hits = sorted((hit for hit in hits if hit.score > RIVAL), key=lambda hit: -hit.score)
    hits = list(islice(choose.distinct(scan, [hits], Scope(MOST)), 2 * MOST))
    found = []
    for hit in choose.newer_first(hits, scan.query):
        # A second allergy does not end the first, but a second door code does.
        is_superseded = hit.outdated_by and choose.gives_new_number(hit.outdated_by, hit.entry)
        is_strong = hit.score >= max(1, RIVAL * hits[0].score)
        if is_strong and not is_superseded and not days.ended(hit.entry, ws.today):
            found.append(hit._replace(confidence=1))
    return found[:MOST]


def hints(ws: Workspace, caller: Caller, note: Entry) -> list[Entry]:
    """Return the standing notes that a new one may outdate: three at most, the likeliest first."""
    query = query_of(note.statement, ws.now.date(), note.also)._replace(periods=[])
    if not query.terms:
        return []
    sources = [s for s in catalog.sources(ws, caller.folder) if s.file and not s.layer.conversation]
    scan = Scan(ws, caller, sources, query).run(time.monotonic() + _HINT_SECONDS)
    weights = scan.notes.weights()
    least = HINT_LEAST + HINT_CROWD * log10(max(scan.notes.entries / MANY_NOTES, 1))
    bar = max(HINT_SHARE * sum(weights), min(least, MOST_SHARE * sum(weights)))
    if words.has_any(query.text, words.field(query.languages, "changes")):
        bar *= CHANGE

    shared: dict[Entry, float] = {}
    for hit in next(rank.batches(scan), []):
        score = sum(weights[t] * share for t, share in hit.shares.items())
        if score >= bar and hit.entry.gist not in (note.gist, note.identity):
            shared.setdefault(hit.entry, score)
    standing, best = [], 0.0
    for entry, _, chain in scan.ledger.statements(list(shared)):
        if chain is None:
            standing.append(entry)
        # Beside the note that this one has replaced, only a paraphrase of it is worth naming.
        if chain is None or (chain and chain[-1].gist in note.identity):
            best = max(best, shared[entry])
    standing.sort(key=lambda entry: (shared[entry], entry.order), reverse=True)
    return [entry for entry in standing[:MOST] if shared[entry] >= CHANGE * best]


def hints_of_use(ws: Workspace, caller: Caller, stated: str) -> list[Entry]:
    """Return this place's latest notes of what is used, if a sentence changes to something else.

    "Switch to pnpm" shares no word with "We use npm".
    """
    languages = words.detect(stated)
    if not words.has_any(stated, words.field(languages, "changes")):
        return []
    uses = words.field(languages, "uses")
    found = [
        note
        for log in daily.sources(ws)
        if words.has_any(ws.read(log.file), uses)
        for note in reversed(markdown.read(ws, log))
        if caller.is_in(note.place) and not uses.isdisjoint(note.gist.split()[:3])
    ]
    return Ledger.load(ws).standing(found)[:MOST]


def idle_occasions(note: Entry, today: date) -> list[str]:
    """Return a note's occasions that have only words which recall does not look for."""
    listed = ",".join(note.marked("when")).replace("-", " ").split(",")
    return [each for each in listed if each.strip() and not query_of(each, today).terms]


def _questions(query: Query) -> list[set[int]]:
    """Return the terms of each thing that a message asks, or of all of it if it asks nothing."""
    openers = words.field(query.languages, "questions")
    asked = []
    for sentence in sentences(query.text):
        clauses = _clauses(sentence)
        opening = (i for i, c in enumerate(clauses) if openers.intersection(folding.words(c)[:2]))
        if (first := next(opening, None)) is not None or sentence.rstrip().endswith(("?", "？")):
            asked.append(" ".join(clauses[first:]))
    # "Where did I put the key" asks for the key. "Where does the word come from" asks for more.
    is_own = _is_personal(query)
    needed = {t for t, it in enumerate(query.terms) if it.need and not (is_own and it.is_everyday)}
    found = (needed.intersection(query.counts(text)) for text in asked or [query.text])
    return [each for each in found if any(query.terms[t].is_scanned for t in each)]


def _is_personal(query: Query) -> bool:
    """Tell whether the speaker speaks of themselves."""
    return words.has_any(query.text, words.field(query.languages, "own"))


def _clauses(sentence: str) -> list[str]:
    return re.split(r"[,;，、] ?| - ", sentence)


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
        for term in terms_of(query, sentence)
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


def _weighed(scan: Scan, hits: list[Hit]) -> list[Hit]:
    """Score each hit by its evidence, as a part of what it needs."""
    query = scan.query
    names = _names(query, hits)
    worths = []
    for t, (term, weight) in enumerate(zip(query.terms, scan.notes.weights())):
        # A word in a handful of notes is a subject of this life, and nearly as good as unique.
        worth = (term.boost * weight) ** 0.5 + NAME * (t in names)
        if term.label.isdigit():
            worth *= 1 if term.label[3:] else SMALL_NUMBER
        elif len(term.label) == 1 and term.label >= "㐀":  # a Han character is a word by itself
            worth *= HAN
        elif any(hit.entry.text.startswith(f"{term.label.title()} ") for hit in hits):
            pass  # it may be a name, however short
        elif not folding.is_unspaced(term.label[0]):
            worth *= 1 + LETTER * (min(len(term.label), MOST_LETTERS) - USUAL_LETTERS)
        worths.append(worth)

    opening = folding.words(query.text[:40])[:1]
    is_question = words.field(query.languages, "questions").intersection(opening)
    least = GENERAL if is_question and not _is_personal(query) else LEAST
    least += WORDY * log10(max(len(query.terms) / MANY_TERMS, 1))
    crowd = CROWD * log10(max(scan.notes.entries / MANY_NOTES, 1))
    questions = _questions(query)
    found = []
    for hit in hits:
        entry = hit.entry
        shares = hit.shares
        if entry.occasions or PINNED in entry.marks:  # a deleted pin's were matched too
            own = query.counts(f"{entry.text} {entry.also}")
            shares = {t: share for t, share in shares.items() if t in own}
        evidence = sum(worths[t] * share for t, share in shares.items())
        evidence += BESIDE * sum(worths[t] * hit.near[t] for t in hit.near if t not in hit.shares)
        evidence -= LONG * log10(max(len(entry.text) / PASSAGE, 1))
        bar = least + crowd + OFF_OCCASION * bool(entry.occasions)
        # An entry with every word of a question needs little more.
        held = {t for t, share in shares.items() if share == 1}
        project = entry.project and label(scan.ws, entry.project).lower()
        held.update(t for t, term in enumerate(query.terms) if term.label == project)
        if any(held.issuperset(each) for each in questions):
            bar = ANSWER + crowd
        score = evidence / bar
        if entry.occasions:
            arisen = sum(worths[t] for t in _arisen(query, entry))
            score = max(score, arisen / (OCCASION * len(query.terms) ** 0.5 + crowd))
        found.append(hit._replace(score=score))
    return found


def _arisen(query: Query, note: Entry) -> set[int]:
    """Return the terms that name a note's occasions. One of several words counts only whole."""
    said = set(words.stems(query.text))
    listed = ",".join(note.marked("when")).split(",")
    whole = [each for each in listed if "-" not in each or set(words.stems(each)) <= said]
    return {t for t, count in query.counts(" ".join(whole)).items() if count >= 1}


def _names(query: Query, hits: list[Hit]) -> set[int]:
    """Return the terms that the notes write only with a capital. People type them in small too."""
    if any(each.capital_nouns for each in query.languages):
        return set()
    chunks = [chunk for hit in hits for chunk in hit.entry.text[:PASSAGE].split()]
    spellings = set(folding.runs(" ".join(set(chunks))))
    # A capital proves nothing at the start of a sentence.
    inside = {b for a, b in zip(chunks, chunks[1:]) if a[-1].isalpha()}
    names = set()
    for t, term in enumerate(query.terms):
        name = term.label.title()
        is_capitalised = name in spellings and name.lower() not in spellings
        is_inside = (folding.runs(chunk)[:1] == [name] for chunk in inside if name in chunk)
        if is_capitalised and (term.is_name or any(is_inside)):
            names.add(t)
    return names


def _with_meaning(scan: Scan, hits: list[Hit], deadline: float) -> list[Hit]:
    from . import meaning, vectors

    ws = scan.ws
    with ws.trying("keywords only"):
        if not vectors.Embedder(ws).may_have_turns:  # the message is a turn too
            return hits
    found = []
    for hit, near in meaning.nearest(scan, scan.query.text, hits, deadline - time.monotonic()):
        gain = MEANING * max(near.absolute - CHANCE, -CHANCE / 2)
        found.append(hit._replace(score=hit.score + gain))
    return found or hits
