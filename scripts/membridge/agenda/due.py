"""What is due: the notes that commit someone to a day, as opposed to those that mention one."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Sequence

from ..core.entry import Entry
from ..core.source import Source
from ..core.typed import NamedTuple
from ..core.workspace import Workspace
from ..formats import blocks, markdown, windows
from ..language import cues, folding, words
from ..language.dates import Period, repeats
from ..language.tables import Language
from ..ledger.standing import Ledger
from . import days, spans, tasks
from .days import Named

_LONG_LIST = 4
_CLAUSE_END = r"[,;，、]| [-–—→] "


class Due(NamedTuple):
    day: str
    entry: Entry
    is_heading: bool = False  # only the heading above it names the day


def mentioning(
    ws: Workspace, sources: list[Source], periods: Sequence[Period], known: Ledger
) -> list[Due]:
    """Return the notes that name a day in some periods, the soonest first.

    The corrections that it comes across go into `known`.
    """
    found = []
    for source in (each for each in sources if not each.layer.conversation):
        for entry in _candidates(ws, source, periods, known):
            is_over = entry.text.startswith(("[x]", "[X]", "[-]", *tasks.CLOSED))
            is_open = not is_over and blocks.START not in entry.marks and days.words_of(entry)
            if is_open and (day := spans.day_within(entry, periods, ws.today)):
                found.append(Due(day, entry))
    # Only its echo says when a task's "Friday" was written, but that outlives the task.
    if any(each.entry.text.startswith(tasks.OPENED) for each in found):
        gists = {tasks.wording(task) for task in tasks.open_in(ws, tasks.every_list(ws))}
        found = [
            d for d in found if not d.entry.text.startswith(tasks.OPENED) or d.entry.gist in gists
        ]
    return sorted(found, key=lambda each: (each.day, each.entry.order))


def commitment(entry: Entry, periods: Sequence[Period], today: str) -> Due | None:
    """Return the first day of some periods to which a note commits, if it does."""
    if _is_news(entry):
        return None
    if again := spans.repeated(entry, periods, today):
        return Due(again[0], entry)
    found = [
        (each.is_heading, day)
        for each in days.named(entry, today)
        if each.is_yearly or _commits(entry, each)
        for day in spans.falls(each, periods)
    ]
    is_own_file = entry.date in entry.path or entry.text.startswith(entry.date)
    found += [(not is_own_file, day) for day in spans.planned(entry, periods, today)]
    return Due(min(found)[1], entry, min(found)[0]) if found else None


def _is_news(entry: Entry) -> bool:
    """What an agent waved away binds nobody. Nor does news, unless it speaks of "we" or "I"."""
    label = " ".join((*entry.headings[-1:], entry.lead_in, *entry.text.split()[:2]))
    languages = words.detect(entry.text) or [words.ENGLISH]
    if words.has_any(entry.text, words.field(languages, "dismissals")):
        return True
    is_read = words.has_any(label, words.field(languages, "news"))
    return is_read and not words.has_any(entry.text, words.field(languages, "own"))


def _commits(entry: Entry, day: Named) -> bool:
    """A plan looks ahead, and its date says when: it is no part of a name, and no label's value."""
    if day.last <= entry.date and not (day.last == entry.date and _is_later(entry, day)):
        return False
    if days.is_led_by(day, "deadlines"):
        return True
    if day.after.startswith(("'s ", "’s ")):  # "Monday's outage"
        return False
    before, after = re.split(_CLAUSE_END, day.before)[-1], re.split(_CLAUSE_END, day.after)[0]
    languages = words.detect(entry.text) or [words.ENGLISH]
    is_promised = words.has_any(f"{before} {after}", words.field(languages, "future"))
    if not is_promised and days.is_past(f"{before} {after}"):
        return False
    if day.is_explicit or repeats.has_time(day.before + day.after):
        return True
    is_lone_weekday = (
        day.written.isalpha() and day.written[0] < "\u3000" and _is_weekday(day, languages)
    )
    if not is_lone_weekday or days.is_led_by(day, "prepositions"):
        return True
    # "Monday routine" is a name, and "Day: Sunday" says nothing else.
    is_name = after[:1] == " " and bool(cues.telling(" ".join(after.split()[:1])))
    return not is_name and bool(cues.telling(day.before + " " + day.after))


def _is_later(entry: Entry, day: Named) -> bool:
    """What a note says of its own day is mostly over, unless it names an hour that is to come."""
    hour = re.search(r"(?i)(\d\d?)(?::\d\d|(?= ?[ap]m)) ?(pm)?", day.after[:16])
    if not (hour and entry.time):
        return False
    return (int(hour[1]) % 12 + 12 if hour[2] else int(hour[1])) > int(entry.time[:2])


def _is_weekday(day: Named, languages: list[Language]) -> bool:
    return any(
        folding.fold(day.written) in each.weekdays.replace(",", " ").split() for each in languages
    )


def _candidates(
    ws: Workspace, source: Source, periods: Sequence[Period], known: Ledger
) -> list[Entry]:
    from . import date_scan

    data = b"" if source.parse else windows.searchable(ws, source)
    known.note(source, data)
    if source.parse or source.date > ws.today:
        return markdown.read(ws, source)
    numbers = date_scan.lines(data, source.date, tuple(periods))
    if not numbers:
        return []
    lines = data.split(b"\n")

    def may_fall(entry: Entry) -> bool:
        """Of a long list, only the lines that were found are worth a first reading."""
        own = numbers[bisect_left(numbers, entry.line - 1) : bisect_left(numbers, entry.end_line)]
        if not own or entry.end_line - entry.line < _LONG_LIST:
            return bool(own)
        text = b"\n".join(lines[n] for n in own).decode(errors="replace")
        return bool(spans.day_within(Entry(source, 0, 0, text, entry.date), periods, ws.today))

    # A heading speaks for all that is under it.
    has_heading = any(line[:1] == b"#" for n in numbers for line in lines[n : n + 1])
    return [
        entry
        for entries in windows.near(source, data, numbers)
        for entry in entries
        if has_heading or may_fall(entry)
    ]
