"""Take entries out of Markdown, plain text or JSON, and leave every other character as it was."""

from __future__ import annotations

import json
import re
from bisect import bisect
from collections.abc import Callable, Iterator, Sequence

from ..core import Json, NamedTuple, jsonfile
from ..core.entry import FORGOTTEN, Entry, Source, place_marks, place_of
from ..core.errors import UnreadableFile
from ..core.text import newline
from . import edit_json, edit_markdown, markdown, passages
from .edit_json import Member

_COMMENT = r"<!-- ((?:(?:replaces|turn|kind|also|when|project):\S* )+)-->\s*$"
# The marks that hold a user's words. One of a project is left over only if its entries are gone.
_WORDED = ("also:", "when:", "project:")

# A phrase here costs the label, not the record.
_LABELS = ("category", "type", "relation", "also", "when")
# With such a value, these members are not a note's own words.
_BOOKKEEPING = (
    "status timestamp lastAccessed accessCount createdAt updatedAt lastSeen touched last_updated"
).split()
_STATE_OR_TIME = r"(?i)active|superseded|[\d :.+TZ-]*"

Test = Callable[[str], bool]
# Asked once of each thing that holds the phrase, with its place set: may it go?
May = Callable[[Entry], bool]


class Erased(NamedTuple):
    text: str | None  # None if the file goes
    entries: list[Entry]


def from_text(source: Source, text: str, holds: Test, may: May, suspects: Sequence[int]) -> Erased:
    """Remove what says the phrase or stands under it. Only the `suspects` lines can hold it."""
    lines = text.split("\n")
    parsed = _parsed(source, text, lines, holds, suspects)
    parsed = [part for entry in parsed for part in _apart_from_label(source, entry, lines)]
    entries = [part for entry in parsed for part in _parts(source, entry, lines, holds)]
    subjects = {subject for subject in {entry.subject for entry in entries} if holds(subject)}
    projects = {project for project in {entry.project for entry in entries} if holds(project)}
    found = [e for e in entries if e.subject in subjects or e.project in projects or holds(e.text)]
    found = list(dict.fromkeys([*found, *_listed_under(set(found), entries, lines)]))
    edits = {e: _stand_in(e, e.project not in projects) for e in found if may(e)}
    doomed, covered = _covered(list(edits)), _covered(entries)
    spared = _covered([entry for entry in found if entry not in edits])
    taken = sorted(covered)
    for number in suspects:
        line = lines[number - 1].rstrip("\r")
        if number in doomed or number in spared:
            continue
        trace = Entry(source, number, number, _unescaped(line), source.date)
        if number in covered or (source.layer.one_per_file and entries):
            trace.owner = covered.get(number, entries[0]).place
        if comment := "<!-- " in line and re.search(_COMMENT, line):
            marks = comment[1].split()
            said = [m for m in marks if m.startswith(_WORDED) and holds(m.partition(":")[2])]
            trace.text, trace.owner = " ".join(said), place_of(marks) or trace.owner
            if said and may(trace):
                rest = markdown.comment(tuple(mark for mark in marks if mark not in said))
                edits[trace] = (line[: comment.start()] + rest).rstrip()
        elif number not in covered and holds(trace.text):
            # A heading belongs with the entries under it, and stays over one that is spared.
            level = _level(line)
            end = _section_end(lines, number, level) if level else number
            below = taken[bisect(taken, number) : bisect(taken, end)]
            trace.owner = next((doomed[n].place for n in below if n in doomed), trace.owner)
            if any(n in spared for n in below) or not may(trace):
                continue
            if all(n in doomed for n in below):
                edits[trace], trace.end_line = "", end
                doomed.update(_covered([trace]))
            else:  # what was logged there stands alone
                edits[trace] = f"{'#' * level} {FORGOTTEN}"
    return Erased(rewritten(text, edits, entries), sorted(edits, key=lambda entry: entry.line))


def rewritten(text: str, edits: dict[Entry, str], parsed: Sequence[Entry] = ()) -> str:
    """Put a text, or nothing, where each entry was. `parsed` has the ones that stay, too."""
    if not edits:
        return text
    owned = {(e.headings, e.when, e.owner) for e in parsed if e.owner and e not in edits}
    lines, ending = text.split("\n"), newline(text)[:-1]
    found, done = [], 0
    for entry in sorted(edits, key=lambda entry: entry.line):
        found += lines[done : entry.line - 1]
        said = edits[entry]
        # A place's mark stays when the paragraph that bears it goes, and earlier ones do not.
        is_needed = (entry.headings, entry.when, entry.owner) in owned and place_of(entry.marks)
        if is_needed and entry.subject and not entry.layer.in_view:
            said = said or markdown.comment(place_marks(entry.owner))
        if said:
            found += (each + ending for each in said.rstrip("\n").split("\n"))
        done = max(done, entry.end_line)
    return "\n".join(found + (lines[done:] or [""]))


def from_json(source: Source, text: str, holds: Test, may: May) -> Erased:
    """Remove each item of a list, and each other member, that holds the phrase."""
    if (sides := edit_markdown.sides(text))[1:]:  # each is JSON, and its records have their places
        ours, theirs = (from_json(source, side, holds, may) for side in sides)
        if both := ours.entries + theirs.entries:
            text = edit_markdown.conflict(ours.text or "", theirs.text or "")
        return Erased(text, both)
    own = source.layer.members.split()
    own += edit_json.MARKS if own else ()
    is_subject = bool(source.name) and holds(source.name)

    def has_phrase(member: Member) -> bool:
        if member.key is None:
            return is_subject or any(map(holds, _words(member.value)))
        if member.key not in own and holds(member.key):
            return True
        if isinstance(member.value, (dict, list)) or _is_bookkeeping(member.key, member.value):
            return False
        return any(map(holds, _words(member.value)))

    try:
        whole = jsonfile.parse(text, source.path)
    except UnreadableFile:  # damaged, so it is cleaned line by line
        return from_text(source, text, holds, may, range(1, text.count("\n") + 2))
    gone: list[Entry] = []
    record_end, record_place, spared_end, line, counted = 0, "", 0, 1, 0

    def goes(member: Member) -> bool:
        """Members come in the text's order, each record before its own."""
        nonlocal record_end, record_place, spared_end, line, counted
        if member.start >= record_end and member.key is None:
            record_end, record_place = member.end, place_of(edit_json.as_marks(member.value))
        if member.start < spared_end or not has_phrase(member):
            return False
        line, counted = line + text.count("\n", counted, member.start), member.start
        said = max(_words(member.value), key=lambda s: (" " in s, len(s)), default="")
        last = line + text.count("\n", member.start, member.end)
        entry = Entry(source, line, last, f"{member.key}: {said}" if member.key else said)
        place = record_place if member.start < record_end else place_of(edit_json.as_marks(whole))
        entry.owner = place or entry.owner
        if may(entry):
            gone.append(entry)
        else:
            spared_end = member.end
        return spared_end != member.end

    return Erased(edit_json.without(text, goes), gone)


def without_records(source: Source, text: str, gone: list[Entry]) -> str | None:
    """Remove the records that some entries were read from. Several may share a line."""

    def goes(member: Member) -> bool:
        lines = [e.line for e in gone if member.key is None and e.record == member.value]
        return bool(lines) and text.count("\n", 0, member.start) + 1 in lines

    return edit_json.without(text, goes)


def _parsed(
    source: Source, text: str, lines: list[str], holds: Test, suspects: Sequence[int]
) -> list[Entry]:
    """In a log with no sections, only the entries around the suspect lines need parsing."""
    if ".md" not in source.path.lower().rpartition("/")[2]:
        return []
    is_log = source.layer.appended and not (source.parse or source.name)
    if is_log and passages.is_only_logged(source, text.encode()) and not holds(lines[0]):
        return passages.entries_at(source, lines, suspects)
    return (source.parse or markdown.parse)(source, text)


def _covered(entries: list[Entry]) -> dict[int, Entry]:
    return {n: entry for entry in entries for n in range(entry.line, entry.end_line + 1)}


def _level(line: str) -> int:
    return (markdown.heading(line) or (0, ""))[0]


def _section_end(lines: list[str], number: int, level: int) -> int:
    """Return the number of the last line under a heading."""
    i = number
    while i < len(lines) and not 0 < _level(lines[i]) <= level:
        i = markdown.fence_end(lines, i) if markdown.fence_opening(lines[i]) else i + 1
    return i - (i == len(lines) and not lines[-1])


def _is_plain_item(line: str) -> bool:
    return markdown.is_item(line) and not re.match(r"- \*\*\d", line)  # what we log stands alone


def _is_label(lines: list[str], number: int) -> bool:
    line = lines[number - 1].rstrip()
    is_plain = not (markdown.is_item(line) or line[:1].isspace())
    return is_plain and markdown.is_label_line(line, lines[number : number + 2])


def _apart_from_label(source: Source, entry: Entry, lines: list[str]) -> list[Entry]:
    """With no empty line above it, the next list's label is parsed as the end of an item."""
    last = entry.end_line
    if not (_is_plain_item(lines[entry.line - 1]) and _is_label(lines, last)):
        return [entry]
    entry.text, _, words = entry.text.rpartition("\n")
    label = Entry(source, last, last, words, entry.date, entry.time, subject=entry.subject)
    entry.end_line, label.owner = last - 1, entry.owner
    return [entry, label]


def _listed_under(found: set[Entry], entries: list[Entry], lines: list[str]) -> Iterator[Entry]:
    """Yield the items under a label that goes, or they would pass to the label above."""
    end = 0  # of such a label, or of its latest item
    for entry in entries:
        is_next = end and not "".join(lines[end : entry.line - 1]).strip()
        if is_next and _is_plain_item(lines[entry.line - 1]):
            yield entry
            end = entry.end_line
        else:
            end = entry.end_line if entry in found and _is_label(lines, entry.line) else 0


def _parts(source: Source, entry: Entry, lines: list[str], holds: Test) -> list[Entry]:
    """Split a nested list or a recap, so that one item can go without its siblings."""
    first = lines[entry.line - 1]
    is_whole = entry.marks or entry.layer.one_per_file or entry.line == entry.end_line
    if is_whole or first.startswith((markdown.STAMP, "#", "`")) or not holds(entry.text):
        return [entry]
    flat = [line.lstrip(" \t>") for line in lines[entry.line - 1 : entry.end_line]]
    is_parent = first[:1] != ">" and holds(first)
    if is_parent or holds(entry.subject) or not any(map(markdown.is_item, flat[1:])):
        return [entry]
    parts = markdown.parse_lines(source, flat, entry.line)
    for part in parts:
        part.owner = entry.place
        # What is indented under an item is about it.
        for below in range(part.end_line, entry.end_line) if holds(part.text) else ():
            if _margin(lines[below]) <= _margin(lines[part.line - 1]):
                break
            part.end_line = below + 1
    return parts if any(holds(part.text) for part in parts) else [entry]


def _margin(line: str) -> int:
    return len(line) - len(line.lstrip())


def _stand_in(entry: Entry, keeps_project: bool) -> str:
    """A correction's marks stay, or what it replaced would hold again."""
    corrections = tuple(mark for mark in entry.marks if mark.startswith("replaces:"))
    project = place_marks(entry.place) if keeps_project else ()
    return markdown.item(FORGOTTEN, entry.time, corrections + project) if corrections else ""


def _unescaped(line: str) -> str:
    """In damaged JSON and in JSON Lines, escapes would hide words."""
    escapes = r'(?:\\u[0-9a-fA-F]{4}|\\[nrt"])+'
    return re.sub(escapes, lambda run: json.loads(f'"{run[0]}"'), line).strip()


def _is_bookkeeping(key: str, value: Json) -> bool:
    return key in _BOOKKEEPING and bool(re.fullmatch(_STATE_OR_TIME, str(value)))


def _words(value: Json) -> list[str]:
    if isinstance(value, dict):
        keys = (k for k in value if k not in _LABELS and not _is_bookkeeping(k, value[k]))
        return _words([value[key] for key in keys])
    if isinstance(value, list):
        return [text for child in value for text in _words(child)]
    return [] if value is None or isinstance(value, bool) else [str(value)]
