"""What an agent needs to carry on after a restart, in a fixed number of characters."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Callable, Iterator
from functools import cache
from itertools import chain, groupby, islice
from math import inf

from .. import hosts
from ..agenda import days, due
from ..agenda.due import Due
from ..core import clock, walls
from ..core.entry import EVERYWHERE, PRIVATE, SOURCE, Entry, Source, timing
from ..core.text import clip, count, quote
from ..core.walls import Caller
from ..core.workspace import Workspace
from ..formats import markdown
from ..formats.markdown import ECHO
from ..hosts.projects import label
from ..language import folding, words
from ..memory import boards, catalog, daily, journals, pins, prose, turns
from ..memory.ledger import Ledger
from ..memory.records import DECISIONS, decision_sources, topic_of
from . import handover, outline
from .outline import Section, Spot

Filter = Callable[[Entry], bool]
# Where a day's log is, its notes, and its groups of entries that repeat each other.
Day = tuple[str, list[Entry], list[list[Entry]]]

_HOW = "Log with auto_log; look things up with memory_search."
_DECISIONS = 5
_DAYS = 7
_CHARS = 200
_UNDECLARED, _UNDECLARED_SECONDS = 30, 5

_ENTRIES = 12
# So many entries of one day that share this much of their words are a routine's.
_ROUTINE, _ALIKE = 5, 0.7
_DAYS_TRIED = 7
_SHOWN_ELSEWHERE = ("Decision: ", "Task added: ", "Task waiting: ")


def compose(
    ws: Workspace, caller: Caller, session: str = "", in_turn: bool = False, most_bytes: float = inf
) -> str:
    """`session` will read it. `in_turn` says that its latest message is being answered now."""
    if caller.is_scripted and not caller.project:
        return ""
    sources = catalog.sources(ws, caller.folder)
    known = Ledger(ws)
    last = clock.shift(ws.today, _DAYS)
    found, unread = due.upcoming(ws, sources, last, known)  # it also reads the corrections
    coming = {(each.entry.place, each.entry.identity): each for each in found}.values()
    agenda = [each for each in coming if walls.allows(caller, each.entry, walls.BRIEFING)]
    pinned = [line for line in _pins(ws, caller, known) if not days.ended(line, ws.today)]
    listed = {entry.identity for entry in (*pinned, *(each.entry for each in agenda))}

    def is_wanted(entry: Entry) -> bool:
        is_over = entry.is_forgotten or days.ended(entry, ws.today) or prose.is_taken_out(ws, entry)
        is_new = not is_over and entry.identity not in listed
        return is_new and walls.allows(caller, entry, walls.BRIEFING) and known.stands(entry)

    latest = turns.latest(ws, caller, handover.ENOUGH)
    review = handover.review_request(ws, caller, latest)
    sections = [
        *_rules(pinned),
        *handover.sections(ws, caller, known, latest, session, in_turn),
        *_agenda(ws, caller, agenda, unread, last),
        *_tasks(ws, caller, known, agenda),
        _decisions(ws, caller, is_wanted),
        *_activity(ws, caller, sources, is_wanted),
        *_files(ws, caller, is_wanted),
        *review,
    ]
    title = f"Briefing for {ws.now:%A} {ws.today} {ws.time}"
    if caller.project:
        title += f", in project {clip(label(ws, caller.project), 60)}"
    if not any(section.items for section in sections):
        title += f"\n{_why_empty(ws, sources)} {_HOW}"
    if withheld := _withheld(ws, caller, [each.entry for each in coming]):
        title += f"\n{withheld} pinned or due in private; --in private, only if the user asks."
    room = int(ws.settings["briefing_chars"]) - len(quote("briefing", "")) - 1
    text = quote("briefing", outline.fit(title, sections, room))
    # Less room shortens every section, where a cut would lose the last.
    while room > 0 and (size := len(text.encode("utf-8", "replace"))) > most_bytes:
        room = int(min(room, len(text)) * 0.95 * most_bytes / size)
        text = quote("briefing", outline.fit(title, sections, room))
    if review and review[0].items[0] in text:
        handover.note_keys(ws, caller, handover.ASKED, [each[0] for each in latest])
    return text


def earlier_days(
    ws: Workspace, caller: Caller, logs: list[Source], use: str
) -> Iterator[list[Entry]]:
    """Yield what may be shown of each day before today that has any, the latest first."""
    past = [log for log in logs if log.date < ws.today]
    if not walls.opens(caller, PRIVATE, use):  # then most logs have nothing to show
        past = list(journals.open_to(ws, caller, past, use))
    for day, same_day in groupby(past, lambda log: log.date):
        if found := walls.visible(caller, daily.entries(ws, list(same_day), day), use):
            yield found


def undeclared(ws: Workspace, caller: Caller) -> list[str]:
    """List the standing logged notes whose words seem to repeat or end, for a model to declare."""
    deadline = time.monotonic() + _UNDECLARED_SECONDS
    notes: list[Entry] = []
    unread: list[str] = []
    for log in filter(daily.is_diary, daily.sources(ws)):
        if time.monotonic() < deadline:
            own = (entry for entry in reversed(markdown.read(ws, log)) if ECHO not in entry.marks)
            notes += [e for e in own if days.seems_to_repeat(e) or days.seems_to_end(e, ws.today)]
        elif not unread:
            unread = [f"  The logs of {log.date} and before were not looked at."]
    known = Ledger.load(ws) if notes else Ledger(ws)
    lines = [
        f"  {note.address} ({note.date}) {clip(note.shown, _CHARS)}"
        for note, copies, chain in known.statements(walls.visible(caller, notes))
        if chain is None and not any(timing(each.marks) for each in (note, *copies))
    ]
    more = [f"  {len(lines) - _UNDECLARED} older ones are not shown."] * bool(lines[_UNDECLARED:])
    title = (
        "These notes seem to repeat or end, which is not read from their words. For one that does, "
        "give the flags that apply: auto_log 'THE SAME WORDS' --replaces PATH:LINE "
        f"--due DAY --every {days.STEPS} --until DAY"
    )
    return [title, *lines[:_UNDECLARED], *more, *unread] if lines else []


def _withheld(ws: Workspace, caller: Caller, due: list[Entry]) -> int:
    """Count the private notes that a briefing in no project would have led with."""
    if not caller.project:
        return 0
    homes = prose.homes(ws, EVERYWHERE)
    shared, memory = (markdown.parse(home, ws.read(home.file)) for home in homes)
    lines, copied = filter(prose.citation, memory), {line.identity for line in shared}
    private = (entry for entry in (*due, *lines) if not entry.place)
    return len({entry.identity for entry in private if walls.is_counted(caller, entry)} - copied)


def _pins(ws: Workspace, caller: Caller, known: Ledger) -> list[Entry]:
    """In private, the pins for everywhere that MEMORY.md has come with that file."""
    places = (*caller.only,) or (caller.project, *caller.aliases, EVERYWHERE)
    lines = walls.visible(caller, pins.of_places(ws, places, known), walls.BRIEFING)
    is_private = walls.opens(caller, PRIVATE, walls.BRIEFING)
    return [e for e in lines if e.project or not (is_private and prose.citation(e))]


def _rules(pinned: list[Entry]) -> list[Section]:
    found = []
    for path in dict.fromkeys(line.path for line in sorted(pinned, key=lambda e: not e.project)):
        lines = [line for line in pinned if line.path == path]
        title = "Rules of this project" if lines[0].project else "Rules for all work"
        found.append(Section(title, path, list(map(pins.said, lines)), is_binding=True))
    return found


def _why_empty(ws: Workspace, sources: list[Source]) -> str:
    """Memory may hold much that a briefing leaves out: notes on topics, or other projects'."""
    entries = (entry for source in sources if source.file for entry in markdown.read(ws, source))
    if any(markdown.START not in entry.marks for entry in entries):
        return "Nothing is recent or due here, but memory has other notes."
    return "Nothing is remembered yet."


def _decisions(ws: Workspace, caller: Caller, is_wanted: Filter) -> Section:
    """Of the records on one topic, the latest is in force. MeshMorize marked none as replaced."""
    records: list[Entry] = []
    latest: dict[tuple[str, str], str] = {}
    wanted = 0
    for source in decision_sources(ws):
        for record in markdown.read(ws, source)[:1]:
            day = latest.setdefault((record.project, topic_of(record)), record.date)
            if record.time or record.date == day:
                records.append(record)
                wanted += is_wanted(record)
        if wanted >= _DECISIONS:
            break
    # One that was sent again has its latest days. Within a minute, its file has a number.
    records.sort(key=lambda record: (record.order, len(record.path), record.path))
    copies = {(e.place, e.identity): e for e in (*boards.listed_decisions(ws), *records)}
    distinct = {entry.identity: entry for entry in copies.values() if is_wanted(entry)}.values()
    newest = sorted(distinct, key=lambda entry: entry.order, reverse=True)[:_DECISIONS]
    lines = [
        outline.line(ws, caller, e, "" if clock.leading_day(e.text) else e.date) for e in newest
    ]
    return Section("Recent decisions", DECISIONS + "/" if wanted else "CONTEXT.md", lines)


def _files(ws: Workspace, caller: Caller, is_wanted: Filter) -> list[Section]:
    """Show what must always be in view, unless the host that will read this has loaded it."""
    found = hosts.readable(ws)
    readers = [host for host in found if host.in_turn] or [h for h in found if not h.why_unowned]
    is_other = caller.project or caller.session  # such as a plain shell, or an MCP client
    loaded = {name for host in readers for name in host.loads if not is_other}
    unloaded = set(prose.LONGTERM_NAMES) - loaded
    kept = [source for source in prose.longterm_sources(ws) if source.path in unloaded]
    current = [each for each in boards.working_sources(ws) if each.path.endswith("CURRENT.md")]
    return [_file(ws, source, is_wanted) for source in (*kept, *current)]


def _file(ws: Workspace, source: Source, is_wanted: Filter) -> Section:
    """What was pinned stands last in its file, but must not be the first to be left out."""
    entries = list(filter(is_wanted, markdown.read(ws, source)))
    pinned = [entry for entry in reversed(entries) if SOURCE in entry.text]
    entries = pinned + [entry for entry in entries if SOURCE not in entry.text]
    lines = [outline.shortened(e, e.text.rpartition(SOURCE)[0] or e.shown) for e in entries]
    spots = [
        Spot((e.path, e.line), clip(e.headings[-1], 80) if e.headings[1:] else "") for e in entries
    ]
    return Section(os.path.basename(source.path), source.path, lines, 0, spots, is_standing=True)


def _agenda(
    ws: Workspace, caller: Caller, listed: list[Due], unread: list[Source], last: str
) -> list[Section]:
    under: dict[object, list[Due]] = {}
    for each in listed:
        under.setdefault(_agenda_item(ws, each), []).append(each)
    lines = [(same[0].day, _due_line(same)) for same in under.values()]
    lines += _reminders(ws, last) if walls.opens(caller, PRIVATE, walls.BRIEFING) else []
    lines.sort(key=lambda line: line[0])
    coming = [text for day, text in lines if day >= ws.today]
    search = f"memory_search --since today --until {last}"
    if unread:
        files = f"{count(len(unread), 'file')} of {unread[0].date or ws.today} and before"
        coming.insert(0, f"Not yet read for dates: {files}. For all of it: {search}")
    return [
        Section("Overdue", "mem-bridge task list", [t for d, t in lines[::-1] if d < ws.today]),
        Section(f"Due in the next {_DAYS} days", search, coming, is_standing=True),
    ]


def _agenda_item(ws: Workspace, due: Due) -> object:
    """A dated heading is one item, however much stands under it. So is a note of paragraphs."""
    entry = due.entry
    if entry.subject and days.told(entry) and not entry.is_open_task and entry.layer.prose:
        return entry.path, entry.subject, entry.when, entry.marks
    named = days.named(entry, ws.today)
    is_heading = bool(named) and all(day.is_heading for day in named)
    return (due.day, entry.path, entry.headings) if is_heading else entry


def _reminders(ws: Workspace, last: str) -> list[tuple[str, str]]:
    found = []
    for host in (each for each in hosts.readable(ws) if not each.why_unowned):
        with ws.trying("the host's reminders were left out"):
            for job in host.jobs():
                day = f"{job.fires:%Y-%m-%d}" if job.enabled and job.fires else ""
                if ws.today <= day <= last:
                    when = f"{days.with_weekday(day)} {job.fires:%H:%M}"
                    said = clip(f"{job.name}: {job.text}", _CHARS)
                    found.append((day, f"{when} reminder: {said}"))
    return found


def _due_line(same: list[Due]) -> str:
    """The address lets the reader check a date that was worked out from words."""
    day, entry, later = min(same, key=lambda each: each.entry.line)
    said = f"{entry.subject} — {entry.shown}" if entry.subject else entry.shown
    if same[1:]:
        said = f"{clip(said, 80) if days.told(entry) else entry.subject} ({len(same)} entries)"
    when = ", ".join(map(days.with_weekday, (day, *later)))
    return f"{when}: {outline.shortened(entry, said, _CHARS)} ({entry.address})"


def _tasks(ws: Workspace, caller: Caller, known: Ledger, listed: list[Due]) -> list[Section]:
    """Lay out the open tasks that are not `listed` as due already, this project's list first."""
    addresses = {each.entry.address for each in listed}
    lists = boards.every_list(ws, caller.folder)
    found = []
    for source in sorted(lists, key=lambda each: each.project != caller.project):
        items = walls.visible(caller, boards.open_in(ws, [source]), walls.BRIEFING)
        items = [item for item in items if item.address not in addresses and known.stands(item)]
        items = [item for item in items if not days.ended(item, ws.today)]
        pending = [outline.line(ws, caller, item, "") for item in items if item.state == "pending"]
        current = [outline.line(ws, caller, item, "") for item in items if item.state != "pending"]
        if source.layer is boards.WORKING:
            found.append(Section("In progress", source.path, current))
            found.append(Section("Pending", source.path, pending))
        else:
            project = clip(label(ws, source.project), 60)
            title = f"Open tasks of {project}" if source.project else "Open tasks"
            found.append(Section(title, source.path, current + pending))
    return found


def _activity(
    ws: Workspace, caller: Caller, sources: list[Source], is_wanted: Filter
) -> list[Section]:
    logs = [source for source in sources if source.layer is daily.LAYER]
    logs = [source for source in logs if daily.is_diary(source)] or logs
    today = walls.visible(caller, daily.entries(ws, logs, ws.today), walls.BRIEFING)
    earlier = map(_apart, earlier_days(ws, caller, logs, walls.BRIEFING))
    latest = next(earlier, _apart([]))
    # A day of nothing but routines is not the last active one.
    last = next((day for day in chain([latest], islice(earlier, _DAYS_TRIED)) if day[1]), latest)
    return [
        _day(ws, caller, "Today", _apart(today), is_wanted),
        _day(ws, caller, "Last active day", last, is_wanted),
    ]


def _day(ws: Workspace, caller: Caller, title: str, day: Day, is_wanted: Filter) -> Section:
    """Keep the latest notes, and one line for each routine."""
    where, notes, routines = day
    notes = [e for e in notes if not (ECHO in e.marks and e.text.startswith(_SHOWN_ELSEWHERE))]
    distinct = {note.identity: note for note in notes}.values()
    notes = sorted(filter(is_wanted, distinct), key=lambda note: note.order, reverse=True)
    chosen = {note: "" if note.subject else note.time for note in notes[:_ENTRIES]}
    for same in (same for same in routines if is_wanted(same[-1])):
        chosen[same[-1]] = f"{len(same)} entries like:"
    lines = [outline.line(ws, caller, entry, prefix) for entry, prefix in chosen.items()]
    spots = [Spot((entry.path, entry.line), clip(entry.subject, 80)) for entry in chosen]
    return Section(title, where, lines, len(notes[_ENTRIES:]), spots)


def _apart(entries: list[Entry]) -> Day:
    """Part a day's notes from its routines."""
    headings: dict[tuple[str, ...], set[tuple[str, str]]] = {}
    for entry in entries:
        headings.setdefault(_shape(entry.subject), set()).add((entry.subject, entry.time))
    groups: dict[tuple[str, ...], list[Entry]] = {}
    by_opening: dict[str, list[tuple[str, ...]]] = {}  # a routine's entries open alike, too
    for entry in entries:
        # What stands under "09:00 Heartbeat" is a routine's, though its words vary.
        is_section = entry.subject and len(headings[_shape(entry.subject)]) >= _ROUTINE
        shape = _shape(entry.subject if is_section else entry.text[:300])
        if shape not in groups and shape[1:]:
            others = by_opening.setdefault(shape[0], [])
            recent = others[: -4 * _ENTRIES : -1] if shape[2:] else []
            shape = next((each for each in recent if words.overlap(shape, each) >= _ALIKE), shape)
            others += [shape] * (shape not in groups)
        groups.setdefault(shape, []).append(entry)
    routines = [same for same in groups.values() if len(same) >= _ROUTINE]
    repeated = set(chain(*routines))
    paths = {entry.path for entry in entries}
    where = f"memory_search --on {entries[0].date}" if len(paths) > 1 else min(paths, default="")
    return where, [entry for entry in entries if entry not in repeated], routines


@cache
def _shape(text: str) -> tuple[str, ...]:
    return tuple(folding.words(re.sub(r"(?i)\d+(?: ?[ap]m\b)?", "", text)))
