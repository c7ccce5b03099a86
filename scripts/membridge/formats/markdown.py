"""Markdown as entries: ours, MeshMorize's and whatever people write by hand."""

from __future__ import annotations

import re

from ..core import clock, files
from ..core.entry import SOURCE, Entry, timing
from ..core.errors import Fault
from ..core.source import Source
from ..core.text import gap, indent
from ..core.typed import NamedTuple
from ..core.workspace import Workspace
from ..language import day_names
from . import blocks, fences, front_matter

_DATE_FIELDS, _LABEL_FIELDS = ("created", "date"), ("aliases", "alias", "tags", "tag")
# These describe the file itself.
_OWN_FIELDS = (
    *_DATE_FIELDS,
    *_LABEL_FIELDS,
    *"title name type updated modified id cssclasses".split(),
)
_DATED = r"\((\d{4}-\d\d-\d\d)?[ ,]*(\d\d:\d\d)?[^()]{0,8}\)$"

Headings = list[tuple[int, str]]


class _Context(NamedTuple):
    """What a file and the headings above an entry say of it."""

    titles: tuple[str, ...]
    subject: str
    date: str
    time: str
    labels: str


def read(ws: Workspace, source: Source) -> list[Entry]:
    """Return a file's entries. One that cannot be read is skipped and named."""
    try:
        text = files.read_text(source.file) if source.file else ""
        return (source.parse or parse)(source, text)
    except (Fault, OSError) as error:
        ws.skip(source.file or source.layer.name, error)
        return []


def parse(source: Source, text: str) -> list[Entry]:
    # Only \n ends a line for an editor; splitlines() would also break at U+2028 and form feeds.
    return parse_lines(source, text.split("\n"), 1)


def parse_lines(source: Source, lines: list[str], first: int) -> list[Entry]:
    """Parse from line number `first`, where no block is open."""
    lines = blocks.without_dreams([line.rstrip("\r") for line in lines])
    if not source.layer.conversation:
        lines = blocks.without_comments(lines)
    i = front_matter.length(lines) if first == 1 else 0
    file = _file_context(source, front_matter.fields(lines) if i else {})
    headings: Headings = []
    context, columns, label, is_handwritten = file, "", "", False
    found = (
        _properties(source, lines[:i], file) if source.layer.prose and not source.layer.log else []
    )
    section_start, owner = 0, ""
    while i < len(lines):
        if not lines[i]:
            i += 1
            continue
        block = blocks.at(lines, i, bool(columns))
        if block.is_heading:
            _push(headings, lines[i])
            context, label, is_handwritten = _context(file, headings), "", False
            section_start, owner = len(found), ""
        # `remember` writes its marks once, under all the paragraphs of its stamped section.
        if context.time and not source.layer.appended and not owner:
            owner = blocks.place_in(lines[block.end - 1])
            for earlier in found[section_start:] if owner else ():
                earlier.owner = owner
        if context.time and not source.layer.appended and not blocks.is_item(lines[i]):
            for earlier in found[section_start:] if timing(block.marks) else ():
                earlier.marks += timing(block.marks)
        is_row = bool(columns) and "|" in lines[i] and not blocks.is_item(lines[i])
        columns = block.columns or (columns if is_row else "")
        if block.is_label:
            label = block.text.strip("*:_ ")
        elif label and block.text and not (columns or blocks.is_item(lines[i])):
            label = ""
        if block.text:
            is_logged = bool(block.time) and source.layer.appended
            is_handwritten = is_handwritten or not is_logged
            # What we log lands under whichever section was written last, but is no part of it.
            own = file if is_logged and is_handwritten else context
            is_alone = is_logged or SOURCE in block.text[-120:]
            entry = Entry(
                source,
                first + i,
                first + block.end - 1,
                block.text,
                source.date or _own_day(block.text) or own.date,
                block.time or own.time,
                own.titles + block.titles,
                block.marks,
                "" if is_alone else own.subject,
            )
            entry.labels, entry.columns = file.labels, columns
            entry.lead_in = "" if is_alone else label
            entry.owner = owner or entry.owner
            found.append(entry)
        i = block.end
    return found


def item(text: str, time: str = "", marks: tuple[str, ...] = ()) -> str:
    """Format one entry. Its text can forge neither another entry nor a mark."""
    if "!--" in text:
        text = re.sub(r"<(\\*!--)", r"<\\\1", text)
    stamp = f"{blocks.STAMP}{time}** — " if time else "- "
    return f"{stamp}{indent(text)}\n{'  ' * bool(marks)}{comment(marks)}"


def comment(marks: tuple[str, ...]) -> str:
    """Return the line that holds some marks. It belongs to the block just above it."""
    return f"<!-- {' '.join(marks)} -->\n" if marks else ""


def mark(name: str, words: str) -> tuple[str, ...]:
    """Make a mark of a user's words, if there are any. They cannot end its comment."""
    value = ",".join(dict.fromkeys(re.findall(r"[^\s,;<>]+", words)))
    return (f"{name}:{value}",) if value else ()


def separator(text: str, title: str) -> str:
    """Return what must come between a file's text and a list item appended to it."""
    if not text.strip():
        return f"# {title}\n\n"
    last = text.rstrip("\r\n").rpartition("\n")[2]
    return gap(text, 1 if blocks.is_item(last) or last.startswith("  ") else 2)


def contained(text: str) -> str:
    """Keep a text from starting a section, or leaving a fence open, over what comes after it."""
    lines = text.split("\n")
    prose = set(fences.outside(lines))
    for i in prose:
        lines[i] = "\\" + lines[i] if lines[i].startswith(("#", "<!--", "<<<")) else lines[i]
    i = 0
    while i < len(lines):
        if fence := fences.opening(lines[i]):
            start, i = i, fences.end(lines, i)
            if i - 1 > start and fences.closes(lines[i - 1], fence):
                continue
            lines.insert(i, fence)
        i += 1
    return "\n".join(lines)


def _push(headings: Headings, line: str) -> None:
    new = blocks.heading(line)
    if new and not (new[1][2:3] == ":" and re.fullmatch(r"\d\d:\d\d — \S+", new[1])):
        headings[:] = [old for old in headings if old[0] < new[0]] + [new]


def _file_context(source: Source, fields: dict[str, list[str]]) -> _Context:
    if not fields:
        return _Context((source.name,) * bool(source.name), source.name, source.date, "", "")
    titles = dict.fromkeys(filter(None, (source.name, *fields.get("title", []))))
    days = (day_names.split(value)[0] for key in _DATE_FIELDS for value in fields.get(key, []))
    labels = " ".join(value for key in _LABEL_FIELDS for value in fields.get(key, []))
    return _Context(
        tuple(titles), source.name, source.date or next(filter(None, days), ""), "", labels
    )


def _properties(source: Source, lines: list[str], file: _Context) -> list[Entry]:
    """Front matter such as `phone: 555 0199` says something of its own."""
    found = []
    for number, line in enumerate(lines, 1):
        key, _, value = line.partition(": ")
        if (
            value.strip(" []|>-")
            and key.replace("_", "").isalpha()
            and key.lower() not in _OWN_FIELDS
        ):
            found.append(
                Entry(source, number, number, line, file.date, "", file.titles, (), file.subject)
            )
            found[-1].labels = file.labels
    return found


def _context(file: _Context, headings: Headings) -> _Context:
    date, time, titles = file.date, "", list(file.titles)
    subjects = {file.subject.lower(): file.subject}
    for level, title in headings:
        day, rest = day_names.split(title)
        stamp = title.endswith(")") and re.search(_DATED, title[-40:])
        if stamp and any(stamp.groups()):
            day, time = clock.leading_day(stamp[1] or ""), stamp[2] or ""
            title = title[: -len(stamp[0])].strip()
        elif day:
            title = rest.strip(" :—–-")
        date = day or date
        # Beside a date, a short word in a file's title is its weekday.
        if title and not (day and level == 1 and len(title.strip("()")) < 10 and " " not in title):
            titles.append(title)
            if level > 1 or not (day or title.endswith(".md")):  # not the file's own title
                subjects[title.lower().replace("-", " ")] = title
    subject = " / ".join(filter(None, subjects.values()))
    return _Context(tuple(titles), subject, date, time, file.labels)


def _own_day(text: str) -> str:
    """An entry may start with its date, or end with the log that it was promoted from."""
    return clock.leading_day(text) or clock.leading_day(
        text[-120:].partition(SOURCE + "memory/")[2]
    )
