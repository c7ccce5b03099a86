"""Nicknames, as a note declares them in its front matter."""

from __future__ import annotations

import os

from ..core import encoding, files, walls
from ..core.entry import Entry
from ..core.errors import Fault
from ..core.source import Source
from ..core.walls import Caller
from ..formats import blocks, front_matter
from ..language import folding, words
from ..language.alphabet import Alphabet
from . import query as queries
from .query import Query
from .terms import Either, Phrase, Term


def widen(caller: Caller, query: Query, sources: list[Source]) -> Query:
    """Let each name in a query also match the other names of its note."""
    said = _spelt(folding.words(query.text))
    for names in filter(None, (_names(caller, s) for s in sources if not s.date and not s.parse)):
        forms = {name: folding.words(name) for name in names}
        if asked := [parts for parts in forms.values() if parts and _spelt(parts) in said]:
            alphabet = Alphabet(
                folding.fold(" ".join((query.text, *(t.label for t in query.terms), *names)))
            )
            if alphabet.lower(b"\xd1") != query.alphabet.lower(b"\xd1"):  # another script's needles
                continue
            query = query._replace(alphabet=alphabet)
            others = [
                _term(query, name) for name, parts in forms.items() if parts and parts not in asked
            ]
            parts = {part for each in asked for part in _spelt(each).split()}
            query = query._replace(
                terms=[
                    Either([term, *others])
                    if not parts.isdisjoint(_spelt(folding.words(term.label)).split())
                    else term
                    for term in query.terms
                ]
            )
    return query


def _spelt(parts: list[str]) -> str:
    """Join the words of a name, without the endings that a Russian one takes."""
    stems = (
        part if part.isascii() else words.stem(part, words.of_word(part, [])) for part in parts
    )
    return f" {' '.join(stems)} "


def _names(caller: Caller, source: Source) -> list[str]:
    """Return a note's aliases and its own name. A person also goes by their first name."""
    try:
        data = files.read_bytes(source.file) if os.path.getsize(source.file) < 1 << 20 else b""
    except (Fault, OSError):  # the scan names it
        return []
    if b"-" not in data[:4]:
        return []
    lines = encoding.decode(data).split("\n", 120)[:120]
    fields = front_matter.fields(lines)
    if not (aliases := fields.get("aliases", []) + fields.get("alias", [])):
        return []
    if not walls.allows(caller, Entry(source, 1, 1, "")):
        return []
    headings = (
        found[1]
        for line in lines[front_matter.length(lines) :]
        if (found := blocks.heading(line)) and found[0] == 1
    )
    own = [*fields.get("title", []), *fields.get("name", []), *headings][:1] or [
        source.name.title()
    ]
    first = [name.split()[0] for name in own if name.istitle() and 1 < len(name.split()) < 4]
    return [name for name in (*aliases, *own, *first, source.name) if name]


def _term(query: Query, name: str) -> Term:
    parts = folding.runs(folding.fold(name))
    if parts[1:] or folding.is_unspaced(parts[0][0]):
        return Phrase(name, parts, query.alphabet.lower)
    return queries.word(query, name, parts[0])
