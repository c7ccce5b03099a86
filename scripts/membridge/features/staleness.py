"""Relative dates in an automation's text, which go on firing long after they were true."""

from __future__ import annotations

import re
from datetime import date

from ..hosts.host import Job
from ..language import dates

_STANDING = r"(?i)\W*(?:summari[sz]e|review|list|report|recap|check|show|send|write|compile|what)\b"


class Stale:
    """`suggestion` counts from the job's creation, and `alternative` from a one-off's firing."""

    def __init__(self, words: list[str], suggestion: str, alternative: str, standing: bool) -> None:
        self.words, self.suggestion, self.alternative = words, suggestion, alternative
        self.standing = standing


def check(job: Job, today: date) -> Stale | None:
    if job.created is None:
        return None
    created = job.created.date()
    read_on = job.fires.date() if job.fires else today
    written, now = _relative(job.text, created), _relative(job.text, read_on)
    if all((a.first, a.last) == (b.first, b.last) for a, b in zip(written, now)):
        return None
    words = [job.text[mention.start : mention.end] for mention in written]
    alternative = _absolute(job.text, now) if job.fires else ""
    standing = not job.fires and bool(re.match(_STANDING, job.text))
    return Stale(words, _absolute(job.text, written), alternative, standing)


def _relative(text: str, day: date) -> list[dates.Mention]:
    return [mention for mention in dates.mentions(text, day) if mention.relative]


def _absolute(text: str, mentions: list[dates.Mention]) -> str:
    for mention in reversed(mentions):
        before, after = text[: mention.start], text[mention.end :]
        before = re.sub(r"(?i)\bthe $", "", before)
        # "by tomorrow" and "yesterday's" need no preposition of their own.
        bound = re.search(r"(?i)\b(?:by|for|from|since|until|of|before|after|on|in) $", before)
        bare = bound or after.startswith(("'s", "’s"))
        if mention.first == mention.last:
            said = mention.first if bare else f"on {mention.first}"
        else:
            said = f"{'' if bare else 'from '}{mention.first} to {mention.last}"
        part = re.search(
            r"(?i)(morning|afternoon|evening|night)$", text[mention.start : mention.end]
        )
        text = before + said + (f" ({part[1].lower()})" if part else "") + after
    return text
