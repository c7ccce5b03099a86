"""How likely an entry is to be an answer, whatever words it shares with the query."""

from __future__ import annotations

from ..core import clock
from ..language import dates, folding
from .hit import Hit
from .query import Query

USUAL_CHARS = 150
LOWEST = 0.8
TRANSCRIPT = 0.85
SPELLING = 0.15
WHEN = 0.2
DATE = 0.6
DATE_AFTER = 0.4
DATE_WEIGHT = 3.0
# Of turns in a conversation.
ABOUT_LISTENER = 0.12
QUESTION = 0.06
REPLY = 0.05
TIMED = 0.06
NAMES = 0.06

_PUNCTUATION = bytes.maketrans(b".,;:!?'\"()[]-", b" " * 13)
_SELF, _LISTENER = (b"i", b"my", b"me", b"we", b"our"), (b"you", b"your")
_TIME_WORDS = frozenset(
    "yesterday today tonight tomorrow ago last next since recently week weeks weekend month months "
    f"year years {dates.WEEKDAYS}".encode().split()
)


def weigh_date(hit: Hit, query: Query) -> None:
    """Favour the days that the query names. Things are also noted in the days after they happen."""
    day = hit.entry.date
    if day and query.periods:
        soon = any(0 < clock.days_between(last, day) <= 7 for _, last in query.periods)
        closeness = 1 if query.names(day) else DATE_AFTER * soon
        hit.score += closeness * (DATE * hit.score + DATE_WEIGHT)


def of(hit: Hit, query: Query) -> float:
    text = hit.entry.text
    prior = TRANSCRIPT if hit.entry.layer.conversation else 1.0
    if hit.is_turn:
        prior *= _of_turn(hit)
    if query.asks_when and _TIME_WORDS.intersection(_words(text.lower())):
        prior *= 1 + WHEN
    if query.spellings:
        spelt = folding.compose(text).lower()
        prior *= 1 + SPELLING * sum(word in spelt for word in query.spellings) / len(
            query.spellings
        )
    return prior


def _of_turn(hit: Hit) -> float:
    """People tell news about themselves, with names and times. The rest is reaction."""
    text = hit.entry.text.partition(": ")[2]
    words = _words(text.lower())
    written = text[:1000].split()
    has_name = any(
        b[0].isupper() and b[1:2].islower() and a[-1].isalpha()
        for a, b in zip(written, written[1:])
    )
    return (
        (1 - ABOUT_LISTENER * (sum(map(words.count, _LISTENER)) > sum(map(words.count, _SELF))))
        * (1 - QUESTION * text.endswith("?"))
        * (1 + REPLY * (hit.asked is not None))
        * (1 + TIMED * (not _TIME_WORDS.isdisjoint(words)))
        * (1 + NAMES * has_name)
    )


def _words(text: str) -> list[bytes]:
    return text[:1000].replace("’", " ").encode("utf-8", "replace").translate(_PUNCTUATION).split()
