"""The days of one note: those that its writer gave as flags, or else those that its text names."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from itertools import islice

from ..core import NamedTuple, clock
from ..core.entry import DUE, EVERY, SOURCE, UNTIL, Entry
from ..core.errors import UsageError
from ..core.text import sentences
from ..formats import markdown
from ..language import dates, folding, words
from ..language.dates import Mention, Period

# Against the tense of its sentence, a day without a year is taken only if it is this near.
# "Booked it for 20 March" looks far ahead, but "is on 20 March" does not look far back.
_AHEAD_OF_TENSE, _BEHIND_TENSE = 120, 21
_LONGEST_TEXT = 4000
_FESTIVE = "party|dinner|lunch|cake|present|gift|drinks"
_STEP = r"day|weekday|week|month|year|[1-9]\d?-weeks"
_NTH = r"~(29|3[01])"  # after a day in a mark: `Series.nth`
_LONGEST_STEP = 99 * 7  # in days
STEPS = "day|weekday|week|month|year|'N weeks'"
FOREVER = "9999-12-31"


class Series(NamedTuple):
    """One day, a run of days, or a day that comes round."""

    first: str
    last: str
    every: str = "day"
    nth: int = 0  # its day of the month, where `first` is a short month's last in place of that

    def within(self, first: str, last: str) -> Iterator[str]:
        start, end = max(first, self.first), min(last, self.last)
        for n in range(clock.days_between(start, end) + 1):
            if self._falls_on(day := date.fromisoformat(start) + timedelta(n)):
                yield day.isoformat()

    def _falls_on(self, day: date) -> bool:
        first = date.fromisoformat(self.first)
        if self.every in ("day", "weekday"):
            return self.every == "day" or day.weekday() < 5
        if self.every in ("month", "year"):
            # The 31st of a short month is its last day, and so is 29 February in most years.
            nth = self.nth or first.day
            is_short = day.day < nth and (day + timedelta(1)).day == 1
            in_month = self.every == "month" or day.month == first.month
            return in_month and (day.day == nth or is_short)
        weeks = 1 if self.every == "week" else int(self.every.partition("-")[0])
        return (day - first).days % (7 * weeks) == 0


class Named(NamedTuple):
    written: str
    first: str
    last: str
    is_explicit: bool  # a reader needs no help with it
    is_yearly: bool
    is_range: bool
    is_heading: bool  # the heading above the entry names it
    before: str  # the words of its sentence
    after: str

    @property
    def is_vague(self) -> bool:
        """A weekend names each of its days, and "next week" names none."""
        return not self.is_range and clock.days_between(self.first, self.last) > 1

    def series(self, entry: Entry) -> Series:
        last = min(FOREVER if self.is_yearly else self.last, until(entry) or FOREVER)
        return Series(self.first, last, "year" if self.is_yearly else "day")


def marks(due: list[str], every: str | None, end: str | None, today: date) -> tuple[str, ...]:
    """Turn a write's --due, --every and --until into its marks."""
    step = re.sub(r"^1-weeks?$", "week", "-".join((every or "").lower().split()))
    if every is not None and not re.fullmatch(_STEP, step):
        raise UsageError(f"--every takes {STEPS}, not {every[:30]!r}")
    if step and not due:
        raise UsageError("--every needs --due, the first day on which it falls")
    listed = sorted({_due_day(text, step, today) for text in due})
    start = listed[-1] if listed else today.isoformat()
    last = dates.coming(end, today, start)[1] if end is not None else ""
    if listed and "" < last < start:
        raise UsageError(f"--until is {last}, before the --due day {start}")
    values = {DUE: ",".join(listed), EVERY: step, UNTIL: last}
    return tuple(name + value for name, value in values.items() if value)


def told(entry: Entry) -> list[Series]:
    """Return the days that were given with --due. A mark that an editor spoiled is passed over."""
    every, found = _value(entry, EVERY), []
    for text in filter(clock.leading_day, _value(entry, DUE).split(",")):
        day, nth = text[:10], re.search(_NTH, text)
        if re.fullmatch(_STEP, every):
            found.append(Series(day, until(entry) or FOREVER, every, int(nth[1]) if nth else 0))
        else:
            found.append(Series(day, day))
    return found


def next_round(done: Entry, today: str) -> list[str]:
    """Return the days on which a repeating task goes on, after the one just met, for its mark."""
    met = max(min((each.first for each in told(done)), default=""), today)
    return round_from(done, clock.shift(met, 1))


def round_from(task: Entry, first: str) -> list[str]:
    found = []
    for each in told(task):
        nth = each.nth or int(each.first[8:])
        for day in falling([each], first, each.last, 1):
            is_short = each.every in ("month", "year") and int(day[8:]) < nth
            found.append(f"{day}~{nth}" if is_short else day)
    return sorted(found)


def missed(task: Entry, today: str) -> str:
    """Return the day on which a repeating task was left undone, unless it is due again today."""
    series = told(task) if task.is_open_task and _value(task, EVERY) else []
    if not series or ended(task, today) or falling(series, today, today, 1):
        return ""
    return "".join(falling(series, "", today, 1))


def until(entry: Entry) -> str:
    return clock.leading_day(_value(entry, UNTIL))


def ended(entry: Entry, today: str) -> str:
    """Return a note's last day if that is over. Nothing in its text can end it."""
    return last if (last := until(entry)) < today else ""


def terms(entry: Entry) -> str:
    """Say what a note's flags were, as a reader sees no marks."""
    due = re.sub(_NTH, "", _value(entry, DUE))
    values = {"due": due, "every": _value(entry, EVERY), "until": until(entry)}
    return " ".join(f"{name} {value}" for name, value in values.items() if value)


def with_weekday(day: str) -> str:
    return f"{date.fromisoformat(day):%a} {day}"


def seems_to_repeat(entry: Entry) -> bool:
    return dates.seems_to_repeat(_own_words(entry))


def seems_to_end(entry: Entry, today: str) -> bool:
    cues = words.field(words.possible(entry.text), "until")
    if not words.has_any(entry.text, cues):  # most notes are spared the grammar
        return False
    return any(is_led_by(day, "until") and day.last > entry.date for day in named(entry, today))


def falling(series: Sequence[Series], first: str, last: str, most: int) -> list[str]:
    """Return the earliest days of a period on which any of some series falls."""
    found = {day for each in series for day in islice(each.within(first, last), most)}
    return sorted(found)[:most]


def final(series: Sequence[Series]) -> str:
    """Return the last day on which any of some series falls, if they all end."""
    end = max(each.last for each in series)
    latest = falling(series, clock.shift(end, -_LONGEST_STEP), end, _LONGEST_STEP + 1)
    return latest[-1] if latest and end != FOREVER else ""


def day_within(entry: Entry, periods: Sequence[Period], today: str) -> str:
    """Return the first day of some periods that an entry is due on, or mentions."""
    mentions = named(entry, today)
    series = told(entry) or planned(entry, today)
    series += [each.series(entry) for each in mentions if not each.is_vague]
    found = []
    for first, last in periods:
        found += falling(series, first, last, 1)
        found += [e.first for e in mentions if e.is_vague and first <= e.first and e.last <= last]
    return min(found, default="")


def day_asked(entry: Entry, periods: Sequence[Period], today: str) -> str:
    """As `day_within`, for a filter: in the past only --due counts, and no mere mention."""
    ahead = [(max(first, today), last) for first, last in periods if last >= today]
    wanted = periods if told(entry) else ahead
    return day_within(entry, wanted, today) if wanted else ""


def planned(entry: Entry, today: str) -> list[Series]:
    """Only a plan can be dated in the future."""
    return [Series(entry.date, entry.date)] if entry.date > today else []


def named(entry: Entry, today: str) -> list[Named]:
    """Return the dates in a note's text. One with no date of its own cannot say "tomorrow"."""
    if entry.layer.conversation or told(entry):
        return []
    written_on = date.fromisoformat(entry.date or today)
    text = _own_words(entry)
    heading = f"{entry.headings[-1]}\n" if text and entry.subject and entry.headings else ""
    text = heading + text
    found = []
    for mention in dates.mentions(text, written_on, dates.NOTE):
        written = text[mention.start : mention.end]
        is_explicit = not mention.relative and any(map(str.isnumeric, written))
        if is_explicit or entry.date:
            before = sentences(text[max(mention.start - 200, 0) : mention.start + 1])[-1][:-1]
            first, last = _reading(mention, before, written_on.isoformat())
            after = sentences(text[mention.start :])[0]
            around = " ".join((*entry.headings[-1:], entry.columns, before, after))
            if not is_explicit:
                around = _said_to_be(before, after[len(written) :])
            is_yearly = first == last and bool(around) and _is_yearly(around)
            kind = is_explicit, is_yearly, mention.is_range, mention.start < len(heading)
            found.append(Named(written, first, last, *kind, before, after[len(written) :]))
    return found


def is_led_by(day: Named, field: str) -> bool:
    """Tell whether one of a table's words governs a date: "by the 3rd", "until Friday"."""
    languages = words.possible(folding.fold(day.before + day.written))
    cues, stop = words.field(languages, field), words.field(languages, "stop")
    if day.written[-1] > "\u3000":  # with no spaces, and in Japanese the word follows
        return day.before.endswith(tuple(cues)) or day.after.startswith(tuple(cues))
    before = reversed(folding.words(day.before)[-3:])
    return next((word for word in before if word in cues or word not in stop), "") in cues


def _said_to_be(before: str, after: str) -> str:
    """Return what a day is said to be: "today is Ivy's birthday", not "shopped today for it"."""
    if not after.startswith((" is ", " was ")) and not before.endswith((" is ", " was ", "s on ")):
        return ""
    found = re.search(r"(\w+) (?:is|was) (?:on )?$", before) or re.match(
        r" (?:is|was) ((?:(?:my|our) )?(?:\S+['’]s? )?(?:\d+\w\w |wedding )?\w+(?: \w+)?)", after
    )
    return found[1] if found else ""


def _reading(mention: Mention, before: str, day: str) -> Period:
    """Choose between the last such day and the next, by the tense of the words before it."""
    past = [each for each in mention.readings if each[1] <= day]
    coming = [each for each in mention.readings if each[1] > day]
    if not past or not coming:
        return min(mention.readings, key=lambda each: abs(clock.days_between(day, each[0])))
    last, following = max(past), min(coming)
    since, until = clock.days_between(last[1], day), clock.days_between(day, following[0])
    is_yearless = since + until > 60
    if not since:  # "Tue 04:00" in Tuesday's log is that day, and "on Tuesday" is not
        languages = words.likely(before)
        cues = words.field(languages, "future") | words.field(languages, "prepositions")
        if not words.has_any(before, cues):
            return last
    if is_past(before):
        return following if is_yearless and until < _AHEAD_OF_TENSE else last
    return last if is_yearless and since < _BEHIND_TENSE else following


def is_past(before: str) -> bool:
    """The nearest word that has a tense decides."""
    languages = words.likely(before)
    past, future = words.field(languages, "past"), words.field(languages, "future")
    for word in reversed(folding.words(before)):
        if word in future or word in past:
            return word in past
        if words.ENGLISH in languages[:1] and words.is_past(word):
            return True
    return False


def _is_yearly(text: str) -> bool:
    """A birthday comes round each year. A birthday party does not."""
    folded = folding.fold(text)
    cues = "|".join(words.field(words.possible(folded), "yearly")).replace("_", " ")
    return bool(re.search(rf"(?<![a-z])(?:{cues})(?![a-z]| (?:{_FESTIVE}))", folded))


def _own_words(entry: Entry) -> str:
    """Leave out a citation, what is struck through, and fenced code and logs."""
    text = entry.text[:_LONGEST_TEXT].rpartition(SOURCE)[0] or entry.text[:_LONGEST_TEXT]
    if "```" in text or "~~~" in text:
        lines = text.split("\n")
        text = "\n".join(lines[i] for i in markdown.outside_fences(lines))
    return re.sub(r"~~[^~]+~~", "", text).strip() if "~~" in text else text


def _due_day(text: str, step: str, today: date) -> str:
    first, last = dates.coming(text, today, today.isoformat())
    if first != last:
        raise UsageError(
            f"--due takes one day, and {text[:30]!r} is {first} to {last}; "
            f"for each of them, give --due {first} --every day --until {last}"
        )
    if step in ("month", "year") and first[8:] > "28":
        # Count from the last such day, or the short months before the next would be skipped.
        return dates.coming(text, today, "")[0]
    return first


def _value(entry: Entry, prefix: str) -> str:
    return next((mark[len(prefix) :] for mark in entry.marks if mark.startswith(prefix)), "")
