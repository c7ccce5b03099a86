"""What is due: the notes that commit someone to a day, and those that only mention one."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import cache
from itertools import groupby

from ..core import Json, NamedTuple, clock, files, masking
from ..core.entry import DUE, Entry, Source, timing
from ..core.text import digest
from ..core.workspace import Workspace
from ..formats import markdown, passages
from ..formats.edit_markdown import TICKED
from ..language import dates, folding, words
from ..language.dates import Period
from ..language.tables import Language
from ..memory import boards, daily, fresh, journals, records
from ..memory.ledger import Ledger
from . import days
from .days import Named, Series

_RECORD, _RECORD_SECONDS = "agenda.json", 2
_BOX_DAYS = 30
_NOTED = (fresh.LAYER, records.CHECKPOINT)  # these hold our notes too, with no echo in the log
_CLAUSE_END = r"[,;，、]| [-–—→] "
# How many days ahead words can reach: "tomorrow", "Friday week" and "in ten weeks".
_DAYS, _WEEKS, _MONTHS = 2, 14, 92
# A line with one of these is read however old it is. Each digit is searched for as a 0.
_SIGNS = rb"0(?:[-./]0|st|nd|rd|th)", "月".encode(), rb"\[[ x]\]", rb"k(?<=task) (?:added|waiting)"
_ZEROS = bytes.maketrans(b"123456789", b"0" * 9)
_YEAR, _YEAR_UNIT = frozenset(range(1, 13)), 4


class Due(NamedTuple):
    day: str
    entry: Entry
    later: Sequence[str] = ()  # its other days in the period, if it repeats


def mentioning(ws: Workspace, sources: list[Source], periods: Sequence[Period]) -> list[Due]:
    """Return the notes that name a day in some periods, the soonest first. It uses no record."""
    first, last = max(min(periods)[0], ws.today), max(end for _, end in periods)
    length = min(clock.days_between(first, last), 365)
    months = frozenset(int(clock.shift(first, n)[5:7]) for n in range(length + 1))
    entries = [
        entry
        for source in reaching(ws, sources, periods)
        if not source.layer.conversation
        for entry in _candidates(ws, source, first, months)
        if not entry.text.startswith((*TICKED, *boards.CLOSED))
        if not (markdown.ECHO in entry.marks and timing(entry.marks))  # its record has the days
    ]
    # Only its echo says when a task's "Friday" was written, but that outlives the task.
    listed = boards.open_in(ws, boards.task_lists(sources))
    worded = {boards.wording(task) for task in listed if not timing(task.marks)}
    entries = [e for e in entries if not e.text.startswith(boards.OPENED) or e.gist in worded]
    found = (Due(days.day_asked(e, periods, ws.today), e) for e in _without_retimed(entries))
    return sorted((each for each in found if each.day), key=lambda e: (e.day, e.entry.order))


def reaching(ws: Workspace, sources: list[Source], periods: Sequence[Period]) -> list[Source]:
    """Keep the files that may name a day in some periods. In the past, only --due counts."""
    if max(last for _, last in periods) >= ws.today:
        return sources
    notes = [source for source in sources if not source.layer.conversation]
    for source in notes:
        source.held = b"" if source.parse else ws.read_utf8(source.file)
    return [source for source in notes if source.parse or DUE.encode() in source.held]


def upcoming(
    ws: Workspace, sources: list[Source], last: str, known: Ledger
) -> tuple[list[Due], list[Source]]:
    """Return what is overdue or due by a day, and the files that there was no time to read.

    The corrections of every log go into `known`.
    """
    ours = [s for s in sources if s.layer.log or s.layer.echoed or s.layer in _NOTED]
    ours.sort(key=lambda source: source.date or ws.today, reverse=True)
    record = journals.summaries(ws, _RECORD, ours, lambda s: _summary(ws, s), _RECORD_SECONDS)
    unread = [source for source in ours if source not in record]
    known.read([source for source in unread if source.layer.log])
    for source, summary in record.items():
        known.note(source, markdown.comment(summary.get("replaces", ())).encode())

    entries = _without_retimed(_recorded(ws, record, last))
    ticked = {name: s.date for s in reversed(record) for name in record[s].get("ticked", ())}
    entries = [e for e in entries if not _is_box(e) or ticked.get(_digest(e), "") < e.date]
    notes = [entry for entry, _, chain in known.statements(entries) if chain is None]

    added = {name: s.date for s in reversed(record) for name in record[s].get("added", ())}
    for task in filter(known.stands, boards.open_in(ws, boards.task_lists(sources))):
        task.date = task.date or added.get(digest(boards.wording(task)), "")
        notes.append(task)

    found = []
    for entry in notes:
        series = commitments(entry, ws.today)
        if late := days.missed(entry, ws.today):
            found.append(Due(late, entry))
        elif coming := days.falling(series, ws.today, last, 8):
            found.append(Due(coming[0], entry, coming[1:] if days.told(entry) else ()))
        elif late := _overdue(entry, ws.today):
            found.append(Due(late, entry))
    return found, unread


def commitments(entry: Entry, today: str) -> list[Series]:
    """Return the days on which a note is due. Of its text, only one-off and yearly days count."""
    if entry.is_open_task or entry.text.startswith(boards.OPENED):
        return _deadlines(entry, today)
    if told := days.told(entry):
        return told
    named = [day for day in days.named(entry, today) if not day.is_vague]
    named = [day for day in named if day.is_yearly or _commits(entry, day)]
    own = [] if not named or _is_news(entry) else [day.series(entry) for day in named]
    return own + days.planned(entry, today)


def _deadlines(task: Entry, today: str) -> list[Series]:
    """A task is due by its own deadline, and not on any day that it mentions."""
    named = [day.last for day in days.named(task, today) if days.is_led_by(day, "deadlines")]
    return days.told(task) or [Series(day, day) for day in named]


def _overdue(entry: Entry, today: str) -> str:
    """Return the last deadline of an open task, or of a recent log's open box, if it has passed."""
    is_recent_box = _is_box(entry) and entry.date >= clock.shift(today, -_BOX_DAYS)
    if not (entry.is_open_task or is_recent_box) or days.ended(entry, today):
        return ""
    last = max((each.last for each in _deadlines(entry, today)), default="")
    return last if last < today else ""


def _is_box(entry: Entry) -> bool:
    return entry.text.startswith("[ ]")


def _without_retimed(entries: list[Entry]) -> list[Entry]:
    """A note that is sent again with its days has those, and no longer the ones that it had."""
    timed = {}
    for entry in sorted(entries, key=lambda e: (e.date, e.time, e.path, e.line)):
        if timing(entry.marks):
            timed[entry.identity] = entry

    def holds(entry: Entry) -> bool:
        last = timed.get(entry.identity, entry)
        if timing(entry.marks):
            return timing(entry.marks) == timing(last.marks)
        return last is entry or entry.date > last.date

    return list(filter(holds, entries)) if timed else entries


def _digest(entry: Entry) -> str:
    return digest(entry.identity)


def _notes(source: Source, entries: list[Entry], text: str) -> list[Entry]:
    """Keep the entries that can be due: those of a daily log, and those that our commands wrote.

    An echo is left out, so that an edit of its record counts.
    """
    if source.layer.log:
        entries = [e for e in entries if daily.is_diary(source) or timing(e.marks)]
    elif source.layer.prose:  # `remember` stamps its heading
        entries = [e for e in entries if (e.time and f"({e.when})" in text) or timing(e.marks)]
    return [e for e in entries if markdown.ECHO not in e.marks and not e.text.startswith(TICKED)]


def _summary(ws: Workspace, source: Source) -> dict[str, Json]:
    """Say which of a file's lines are due and when, with digests in place of words."""
    text = ws.read(source.file)
    if source.layer.prose and not source.layer.log and not re.search(r":\d\d\)|kind:due@", text):
        return {}
    entries = _candidates(ws, source, ws.today, _YEAR)
    notes = []
    for entry in _notes(source, entries, text):
        series = [each for each in commitments(entry, ws.today) if each.last >= ws.today]
        deadlines = _deadlines(entry, ws.today) if _is_box(entry) else []
        if series or deadlines or timing(entry.marks):
            notes.append([entry.line, _digest(entry), series + deadlines, bool(deadlines)])
    summary = {
        "notes": notes,
        "replaces": re.findall(r"replaces:[0-9a-f]{12}", text),
        "ticked": [_digest(e) for e in entries if e.text.startswith(("[x]", "[X]"))],
        "added": [digest(e.gist) for e in entries if e.text.startswith(boards.OPENED)],
    }
    return {key: value for key, value in summary.items() if value}


def _recorded(ws: Workspace, record: dict[Source, Json], last: str) -> list[Entry]:
    """Read the entries that may be due by a day, and their repeats, which may have moved them."""
    recent = clock.shift(ws.today, -_BOX_DAYS)
    rows = [(source, row) for source in record for row in record[source].get("notes", ())]
    wanted = {
        name
        for source, (_, name, series, may_be_late) in rows
        if (may_be_late and source.date >= recent)
        or days.falling([Series(*each) for each in series], ws.today, last, 1)
    }
    lines: dict[Source, set[int]] = {}
    for source, (line, name, _, _) in rows:
        if name in wanted:
            lines.setdefault(source, set()).add(line)
    return [e for source in lines for e in markdown.read(ws, source) if e.line in lines[source]]


def _candidates(ws: Workspace, source: Source, first: str, months: frozenset[int]) -> list[Entry]:
    """Return the entries that may name a day from `first` on. Reading each for dates is slow."""
    if source.parse:
        return markdown.read(ws, source)
    data = passages.searchable(ws, source)
    # Folding is slow too, and dashes, quotes and emoji need none.
    letters = "".join(filter(folding.is_letter, set(masking.beyond_ascii(data))))
    low = folding.fold(files.from_utf8(data)).encode() if letters else data.lower()
    written = source.date or max(re.findall(rb"20\d\d-\d\d-\d\d", low), default=b"").decode()
    age = clock.days_between(written, first) if clock.leading_day(written) else _MONTHS + 1
    if age <= _DAYS:
        return markdown.read(ws, source)

    languages = tuple(words.possible("a" + folding.fold(letters)))
    cues = _SIGNS + _cues(languages, months, age <= _WEEKS, age <= _MONTHS)
    starts = masking.lines_having(low.translate(_ZEROS), cues)
    starts = [at for at in starts if at or not low.startswith(f"# {source.date}\n".encode())]
    if not starts:
        return []
    if any(low.startswith(b"#", at) for at in starts):  # a heading speaks for all that is under it
        return markdown.read(ws, source)
    numbers = masking.line_numbers(low, starts)
    if passages.is_only_logged(source, data):
        return passages.entries_at(source, files.from_utf8(data).split("\n"), numbers)
    entries = markdown.read(ws, source)
    return [e for e in entries if bisect_left(numbers, e.line) < bisect_right(numbers, e.end_line)]


@cache
def _cues(
    languages: tuple[Language, ...], months: frozenset[int], by_weekday: bool, by_unit: bool
) -> tuple[bytes, ...]:
    """Return patterns for the words with which a note can name a day in some months."""
    groups = words.ENGLISH.yearly.split()  # "Today is Ivy's birthday"
    for each in languages:
        groups += [group for n, group in enumerate(each.months.split(), 1) if n in months]
        groups += [group for n, group in enumerate(each.units.split()) if n != _YEAR_UNIT] * by_unit
        groups += each.weekdays.split() * by_weekday
    # In English one day or week is common, and reaches no day that far.
    common = {"day"} if by_weekday else {"day", "week", "weekend"}
    found = sorted(set(",".join(groups).replace("_", " ").split(",")) - common - {""})
    # Each pattern costs a pass, so those words share one that start with the same letter.
    return tuple(
        f"{letter}(?<![a-z]{letter})(?:{'|'.join(word[1:] for word in same)})(?![a-z])".encode()
        for letter, same in groupby(found, lambda word: word[0])
    )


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
    if day.is_explicit or dates.has_time(day.before + day.after):
        return True
    weekdays = " ".join(each.weekdays for each in languages).replace(",", " ").split()
    is_lone_weekday = day.written[0] < "\u3000" and folding.fold(day.written) in weekdays
    if not is_lone_weekday or days.is_led_by(day, "prepositions"):
        return True
    # "Monday routine" and "Physics (Wednesday)" are names, and "Weekday: Sunday" is a label.
    is_name = after[:1] == " " and bool(words.telling(" ".join(after.split()[:1])))
    is_value = day.before.rstrip("*_ ").endswith((":", "(")) and not words.telling(day.after)
    says_more = bool(words.telling(f"{day.before} {day.after}"))
    return says_more and not (is_name or is_value or day.is_heading)


def _is_later(entry: Entry, day: Named) -> bool:
    """What a note says of its own day is mostly over, unless it names an hour that is to come."""
    hour = re.search(r"(?i)(\d\d?)(?::\d\d|(?= ?[ap]m)) ?(pm)?", day.after[:16])
    if not (hour and entry.time):
        return False
    return (int(hour[1]) % 12 + 12 if hour[2] else int(hour[1])) > int(entry.time[:2])
