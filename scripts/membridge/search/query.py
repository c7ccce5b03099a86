"""From the words that someone typed to terms and dates."""

from __future__ import annotations

import re
from datetime import date

from ..core import limits
from ..core.errors import UsageError
from ..language import dates, english, folding
from .alphabet import Alphabet
from .terms import Literal, Matches, Phrase, Stem, Term, Word

# Each term can cost a pass over every file.
_MOST_TERMS = 32
_PHRASE = r'["“„«「]([^"“”„«»「」]{1,300})["”“»」]'
_WHEN = ("when ", "how long ", "what day ", "what date ", "what year ", "which day ", "which year ")
_EDGES = "\"'`,;:!?()[]{}<>*“”«».-—"
# Particles and question words of Chinese and Japanese. A pair of characters never spans one.
_FUNCTION = (
    "什么|什麼|怎么|怎麼|哪里|哪裡|我们|我們|[的了吗嗎呢吧是我你]"
    "|(?<![ぁ-ん])[のはをがにとでもへ](?![ぁ-ん])"
)


class Query:
    """`periods` are the dates that it names. `is_bare` means that it names nothing else."""

    def __init__(self, text: str, today: date) -> None:
        if len(text) > limits.QUERY_CHARS:
            raise UsageError(
                f"the query is over {limits.QUERY_CHARS:,} characters; give its key words"
            )
        self.text = text = folding.compose(text)
        self.alphabet = Alphabet(folding.fold(text))
        mentions = dates.mentions(text, today)
        self.periods = [(mention.first, mention.last) for mention in mentions]
        rest, written = text, []
        for mention in reversed(mentions):
            rest = f"{rest[: mention.start]} {rest[mention.end :]}"
            written += [] if mention.relative else [text[mention.start : mention.end]]
        self.terms: list[Term] = []
        self.phrases = self._phrases(text)
        self.is_all_phrases = bool(self.phrases) and not re.sub(_PHRASE, "", text).strip()
        self.add(self.phrases)
        self.add([term for chunk in rest.split() for term in self._chunk(chunk, strict=True)])
        self.is_bare = bool(mentions) and not any(term.need for term in self.terms)
        self.is_distinctive = any(term.need for term in self.terms) or bool(mentions)
        if not self.terms and not mentions:  # all function words, or all punctuation
            self.add([term for chunk in text.split() for term in self._chunk(chunk, strict=False)])
        self.add([term for each in written for term in self._date_terms(each)])
        if not any(term.need for term in self.terms):
            for term in self.terms:
                term.boost = term.need = 1
        # Folding makes bán and bàn meet; the spelling that was typed still comes first.
        spelt = folding.runs(text.lower())
        self.spellings = [
            word for word in spelt if folding.fold(word) != word or not word.isascii()
        ]
        self.spellings = [word for word in self.spellings if not folding.is_unspaced(word[0])]
        self.asks_when = text.lower().lstrip().startswith(_WHEN)

    def add(self, terms: list[Term]) -> None:
        known = {term.key: term for term in self.terms}
        for term in terms:
            known.setdefault(term.key, term)
        self.terms = list(known.values())
        if len(self.terms) > _MOST_TERMS:  # longer words tend to be rarer
            best = sorted(self.terms, key=lambda t: (t in self.phrases, len(t.key)))[-_MOST_TERMS:]
            self.terms = [term for term in self.terms if term in best]

    def matches(self, text: str) -> dict[int, Matches]:
        """Find the terms in a short text, by their index. Most are absent, and cost one `find`."""
        cased = folding.plain(text).encode("utf-8", "replace")
        low = self.alphabet.lower(cased)
        found = {}
        for t, term in enumerate(self.terms):
            for needle in term.needles:
                if low.find(needle) >= 0:
                    if each := term.matches(low, cased, 0, len(low)):
                        found[t] = each
                    break
        return found

    def names(self, day: str) -> bool:
        return any(first <= day <= last for first, last in self.periods)

    def word(self, label: str, word: str) -> Term:
        """Make the term for one folded word."""
        if not word.isascii():
            return Stem(label, word, self.alphabet.lower)
        if not word.isalpha():
            return Literal(label, [word.encode()])
        return Word(label, word, 0.4, 0) if word in english.FRAME_WORDS else Word(label, word)

    def anywhere(self, label: str, characters: str, weight: float) -> Term:
        return Term(label, [self.alphabet.lower(characters.encode())], weight, weight)

    def _phrases(self, text: str) -> list[Term]:
        quoted = re.findall(_PHRASE, text)[:8] if any(mark in text for mark in '"“„«「') else []
        split = ((phrase, folding.runs(folding.fold(phrase))) for phrase in quoted)
        return [Phrase(phrase, words, self.alphabet.lower) for phrase, words in split if words]

    def _chunk(self, chunk: str, strict: bool) -> list[Term]:
        """Make terms of the text between two spaces: its words, and an identifier as a whole."""
        runs = folding.runs(chunk)
        whole = folding.fold(chunk).strip(_EDGES).removesuffix("'s")
        found: list[Term] = []
        if not runs:
            return [] if strict and chunk.isascii() else self._symbols(chunk, strict)
        if whole and whole.isascii() and not whole.replace("'", "").isalnum():
            # "self-care" may as well be written apart, but "OPS-7731" or "C++" may not.
            found.append(
                Literal(
                    chunk.strip(_EDGES), [whole.encode()], need=not re.fullmatch("[a-z/-]+", whole)
                )
            )
        for run in runs:
            word = folding.fold(run)
            acronym = run.isupper() and len(run) > 1 and not self.text.isupper()
            if word and folding.is_unspaced(word[0]):
                found += self._grams(run, word)
            elif word and (not strict or acronym or word not in english.STOP_WORDS):
                found.append(self.word(run, word))
        return found

    def _symbols(self, chunk: str, strict: bool) -> list[Term]:
        """An emoji or a sign counts, but beside words it is never needed."""
        signs = folding.fold(chunk)
        return (
            [Term(chunk, [self.alphabet.lower(signs.encode())], 0.4, not strict)] if signs else []
        )

    def _grams(self, label: str, run: str) -> list[Term]:
        """With no spaces to go by, every short stretch of characters is a term."""
        size = 3 if run[0] < "\u3000" else 2  # Thai and its neighbours have few letters
        pieces = [piece for piece in re.split(_FUNCTION, run) if piece] if len(run) > 2 else []
        found = []
        for piece in pieces or [run]:
            grams = [piece[i : i + size] for i in range(max(len(piece) - size + 1, 1))]
            weight = 0.4 if len(piece) == 1 < len(run) else 1 if len(grams) == 1 else 1.2 / size
            found += [self.anywhere(label, gram, weight) for gram in grams]
        return found

    def _date_terms(self, written: str) -> list[Term]:
        """A note may mention the date instead of being written on it."""
        names = [word for word in folding.words(written) if word.isalpha() and word != "of"]
        if names:
            return [Word(written, name, 0.5, 0) for name in names]
        return [Literal(written, [written.encode()], 0.5, 0)]
