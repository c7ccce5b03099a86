"""From the words that someone typed to terms and dates."""

from __future__ import annotations

import os
import re
from datetime import date, timedelta

from ..core import NamedTuple, errors, files, walls
from ..core.entry import Entry, Source
from ..core.errors import Fault, UsageError
from ..core.walls import Caller
from ..formats import markdown
from ..language import dates, folding, words
from ..language.tables import Language
from .terms import Alphabet, Either, Literal, Name, Phrase, Stem, Term, Word

# What a word lent by --also counts for, beside one that was asked for.
LENT = 0.5
# What a word counts for that may well be missing from the answer.
MINOR = 0.4
# Words such as "get" or "thing" are rare in terse notes, and so seem more telling than they are.
EVERYDAY = 0.75
# Each term can cost a pass over every file.
MOST_TERMS = 32
_UPCOMING_DAYS = 7
_PHRASE = r'["“„«「]([^"“”„«»「」]{1,300})["”“»」]'
_EDGES = "\"'`,;:!?()[]{}<>*“”«».-—¿¡"


class Query(NamedTuple):
    """The first `phrases` terms were quoted. `periods` are the dates that it names."""

    text: str
    terms: list[Term]
    alphabet: Alphabet
    languages: list[Language]
    periods: list[dates.Period]
    phrases: int = 0
    is_bare: bool = False  # it names a date and nothing else

    def counts(self, text: str) -> dict[int, float]:
        """Count each term in a short text, by its index. Most are absent, and cost one `find`."""
        if not text:
            return {}
        cased = self.alphabet.plain(text.encode("utf-8", "replace"))
        low = self.alphabet.lower(cased)
        found = {}
        for t, term in enumerate(self.terms):
            for needle in term.needles:
                if low.find(needle) >= 0:
                    if matches := term.matches(low, cased, 0, len(low)):
                        found[t] = sum([strength for _, strength in matches])
                    break
        return found

    def names(self, day: str) -> bool:
        return bool(day) and any(first <= day <= last for first, last in self.periods)

    def with_terms(self, terms: list[Term]) -> Query:
        """Of terms with one key, the first stays."""
        distinct: dict[bytes, Term] = {}
        for term in terms:
            distinct.setdefault(term.key, term)
        return self._replace(terms=list(distinct.values()))


def parse(text: str, today: date, also: str = "") -> Query:
    if len(text) + len(also) > errors.QUERY_CHARS:
        raise UsageError(f"the query is over {errors.QUERY_CHARS:,} characters; give its key words")
    text, also = folding.compose(text), folding.compose(also)
    mentions = dates.mentions(text, today)
    periods = [period for mention in mentions for period in mention.readings]
    query = Query(text, [], Alphabet(folding.fold(f"{text} {also}")), words.detect(text), periods)
    phrases = _phrases(query)
    asked = phrases + terms_of(query, without_dates(text, mentions))
    if not phrases and (days := days_asked_about(query, text, today)):
        query = query._replace(periods=days, is_bare=True)
    if not asked and not mentions:  # all function words, or all punctuation
        asked = terms_of(query, text, strict=False)
    for mention in (each for each in mentions if not each.relative):
        asked += _date_terms(query, text[mention.start : mention.end])
    if not any(term.need for term in asked):
        for term in asked:
            term.boost = term.need = 1
    if phrases and not terms_of(query, re.sub(_PHRASE, " ", text)):  # nothing else can be a hit
        for term in asked[len(phrases) :]:
            term.is_scanned = False
    if len(asked) > MOST_TERMS:  # longer words tend to be rarer
        best = sorted(asked, key=lambda t: (t in phrases, len(t.key)))[-MOST_TERMS:]
        asked = [term for term in asked if term in best]
    query = query._replace(phrases=len({term.key for term in phrases}))
    return query.with_terms(asked + lent(query, also))


def days_asked_about(query: Query, text: str, today: date) -> list[dates.Period]:
    """Return the days of a question that is about nothing else: "what did I do yesterday?"."""
    # So few words may not show their language.
    spoken = query.languages if len(text.split()) > 6 else words.possible(folding.fold(text))
    found = dates.mentions(text, today) if query.periods else []
    if not found and not words.has_any(text, words.field(query.languages, "upcoming")):
        return []
    rest = folding.fold(without_dates(text, found))
    for language in spoken or [words.ENGLISH]:
        empty = " ".join((language.agenda, language.doings, language.upcoming)).replace("_", " ")
        left = rest
        for cue in sorted(empty.split(), key=len, reverse=True):
            left = left.replace(cue, " ") if folding.is_unspaced(cue[0]) else left
        empty += " " + language.endings * folding.is_unspaced(empty[:1] or " ")
        terms = terms_of(query._replace(languages=[language]), left)
        if {term.label for term in terms if term.need} <= {*empty.split(), *language.stop.split()}:
            week = (today.isoformat(), (today + timedelta(_UPCOMING_DAYS)).isoformat())
            return [period for mention in found for period in mention.readings] or [week]
    return []


def without_dates(text: str, mentions: list[dates.Mention]) -> str:
    for mention in reversed(mentions):
        text = f"{text[: mention.start]} {text[mention.end :]}"
    return text


def lent(query: Query, text: str) -> list[Term]:
    """Make terms whose absence counts against nothing."""
    found = terms_of(query, text.replace(",", " "))[:MOST_TERMS]
    for term in found:
        term.boost, term.need, term.is_lent, term.is_name = term.boost * LENT, 0, True, False
        term.is_exact = False
    return found


def terms_of(query: Query, text: str, strict: bool = True) -> list[Term]:
    """Make the terms of a text. Unless `strict`, function words and punctuation count too."""
    stop = words.field(query.languages, "stop") if strict else frozenset()
    # Capitals mark names only where few words have them.
    cased = not query.text.istitle() and not query.text.isupper()
    cased = cased and not any(each.capital_nouns for each in query.languages)
    # Bare keywords are no sentence, so a capital on the first says something too.
    found, opens = [], bool(query.languages) or " " not in query.text
    for chunk in text.split():
        is_owner = chunk.rstrip(_EDGES).endswith(("'s", "’s"))
        is_name = is_owner or (cased and chunk.lstrip(_EDGES)[:1].isupper() and not opens)
        found += _chunk(query, chunk, stop, is_name)
        opens = chunk[-1] in ".!?:"
    return found


def word(query: Query, label: str, folded: str) -> Term:
    """Make the term for one word."""
    if folded.isascii() and not folded.isalpha():
        return Literal(label, [folded.encode()])
    language = words.of_word(folded, query.languages)
    if language is words.ENGLISH:
        term: Term = Word(label, folded)
    else:
        term = Stem(label, words.stem(folded, language), query.alphabet.lower, language)
    if folded in words.listed(language.frame):
        term.boost, term.need, term.is_everyday = MINOR, 0, True
    elif words.is_everyday(folded, language):
        term.boost, term.need, term.is_everyday = EVERYDAY, EVERYDAY, True
    return term


def anywhere(query: Query, label: str, characters: str, weight: float) -> Term:
    return Term(label, [query.alphabet.lower(characters.encode())], weight, weight)


def widen(caller: Caller, query: Query, sources: list[Source]) -> Query:
    """Let each name in a query also match the other names of its note."""
    said = _name_stems(folding.words(query.text))
    for source in (each for each in sources if not each.date and not each.parse):
        names = {name: folding.words(name) for name in _names(caller, source)}
        asked = [parts for parts in names.values() if parts and _name_stems(parts) in said]
        if not asked:
            continue
        labels = (term.label for term in query.terms)
        alphabet = Alphabet(folding.fold(" ".join((query.text, *labels, *names))))
        if alphabet.lower(b"\xd1") != query.alphabet.lower(b"\xd1"):  # another script's needles
            continue
        query = query._replace(alphabet=alphabet, terms=list(query.terms))
        others: list[Term] = []
        for name in (name for name, parts in names.items() if parts and parts not in asked):
            runs = folding.runs(folding.fold(name))
            is_one = not runs[1:] and not folding.is_unspaced(runs[0][0])
            others += [word(query, name, runs[0]) if is_one else Phrase(name, runs, alphabet.lower)]
        stems = {stem for parts in asked for stem in _name_stems(parts).split()}
        for t, term in enumerate(query.terms):
            if not stems.isdisjoint(_name_stems(folding.words(term.label)).split()):
                query.terms[t] = Either([term, *others])
    return query


def _phrases(query: Query) -> list[Term]:
    text = query.text
    quoted = re.findall(_PHRASE, text)[:8] if any(mark in text for mark in '"“„«「') else []
    # Guillemets and corner brackets around one word only mark it as a name, which may be inflected.
    quoted = [it for it in quoted if " " in it or not (f"«{it}" in text or f"「{it}" in text)]
    split = ((phrase, folding.runs(folding.fold(phrase))) for phrase in quoted)
    return [Phrase(phrase, parts, query.alphabet.lower) for phrase, parts in split if parts]


def _chunk(query: Query, chunk: str, stop: frozenset[str], is_name: bool) -> list[Term]:
    """Make terms of the text between two spaces: its words, and an identifier as a whole."""
    runs = folding.runs(chunk)
    whole = folding.fold(chunk).strip(_EDGES).removesuffix("'s").replace("\\_", "_")
    if not runs:  # an emoji or a sign counts, but beside words it is never needed
        signs = "" if stop and (chunk.isascii() or not whole) else folding.fold(chunk)
        needle = query.alphabet.lower(signs.encode())
        return [Term(chunk, [needle], MINOR, not stop)] if signs else []
    found: list[Term] = []
    if whole and whole.isascii() and not whole.replace("'", "").isalnum():
        # "self-care" may as well be written apart, but "OPS-7731" or "C++" may not.
        is_code = not whole.replace("-", "").replace("/", "").replace("'", "").isalpha()
        # Markdown may have a backslash before each underscore.
        spellings = dict.fromkeys((whole.encode(), whole.replace("_", "\\_").encode()))
        found.append(Literal(chunk.strip(_EDGES), list(spellings), need=is_code))
    names = words.field(query.languages, "names")
    for run in runs:
        folded = folding.fold(run)
        is_acronym = run.isupper() and len(run) > 1 and not query.text.isupper()
        if not folded:
            continue
        if folding.is_unspaced(folded[0]):
            found += _grams(query, run, folded)
        elif is_name and run == chunk.strip(_EDGES) != "I" and len(run) == 1:
            found.append(Name(run, [folded.encode()]))
            found[-1].is_exact = True
        elif is_acronym or folded not in stop:
            found.append(word(query, run, folded))
            found[-1].is_name = is_name and (run.istitle() or not found[-1].is_everyday)
            found[-1].is_exact = run.isdigit() and len(run) > 1
        elif is_name and run.istitle() and folded == whole and folded in names:
            found.append(Name(run, [folded.encode()]))
            found[-1].is_name = True
    return found


def _grams(query: Query, label: str, run: str) -> list[Term]:
    """With no spaces to go by, every short stretch of characters is a term."""
    size = 3 if run[0] < "\u3000" else 2  # Thai and its neighbours have few letters
    found = []
    for piece in (words.pieces(run) if len(run) > 2 else []) or [run]:
        grams = [piece[i : i + size] for i in range(max(len(piece) - size + 1, 1))]
        weight = MINOR if len(piece) == 1 < len(run) else 1 if len(grams) == 1 else 1.2 / size
        for gram in grams:
            found.append(anywhere(query, piece if piece != run else label, gram, weight))
            # Whose it is, as in "Sam's".
            found[-1].is_name = gram == piece and run.startswith((f"{piece}的", f"{piece}さん"))
    return found


def _date_terms(query: Query, written: str) -> list[Term]:
    """A note may mention the date instead of being written on it."""
    found = [term for term in terms_of(query, written) if term.label.isalpha()]
    found = found or [Literal(written, [query.alphabet.lower(folding.fold(written).encode())])]
    for term in found:
        term.boost, term.need, term.is_name, term.is_exact = MINOR, 0, False, False
    return found


def _name_stems(parts: list[str]) -> str:
    """Join the words of a name, without the endings that a Russian one takes."""
    stems = (it if it.isascii() else words.stem(it, words.of_word(it, [])) for it in parts)
    return f" {' '.join(stems)} "


def _names(caller: Caller, source: Source) -> list[str]:
    """Return a note's aliases and its own name. A person also goes by their first name."""
    try:
        data = files.read_bytes(source.file) if os.path.getsize(source.file) < 1 << 20 else b""
    except (Fault, OSError):  # the scan names it
        return []
    if b"-" not in data[:4]:
        return []
    lines = files.decode(data).split("\n", 120)[:120]
    fields = markdown.front_matter_fields(lines)
    if not (aliases := fields.get("aliases", []) + fields.get("alias", [])):
        return []
    if not walls.allows(caller, Entry(source, 1, 1, "")):
        return []
    headings = map(markdown.heading, lines[markdown.front_matter_length(lines) :])
    titles = (title for level, title in filter(None, headings) if level == 1)
    own = [*fields.get("title", []), *fields.get("name", []), *titles, source.name.title()][:1]
    first = [name.split()[0] for name in own if name.istitle() and 1 < len(name.split()) < 4]
    return [name for name in (*aliases, *own, *first, source.name) if name]
