"""MEMORY.md, CORE.md and USER.md: durable facts, some of which the host loads on every turn.

A line of MEMORY.md that ends with its source is a copy of a note, and follows that note. Once
someone rewords it, it is theirs.
"""

from __future__ import annotations

import re

from ..core import files, limits, twins
from ..core.entry import PINNED, SOURCE, Entry
from ..core.source import Layer, Source
from ..core.text import clip, newline, one_line
from ..core.workspace import Workspace
from ..formats import markdown

LAYER = Layer("longterm", prose=True, in_view=True)
MEMORY = "MEMORY.md"
NAMES = (MEMORY, "CORE.md", "USER.md")
DREAMS = "DREAMS.md"
FULL = f"{MEMORY} would pass the 20,000 characters that the host loads; prune it"
_SECTION = "Promoted from daily notes"
_REPORTED_CHARS = 160


def sources(ws: Workspace) -> list[Source]:
    return [Source(ws, path, LAYER) for path in twins.family(ws.root, *NAMES)]


def host_length(text: str) -> int:
    """The host counts UTF-16 units, so an emoji is two."""
    return len(text.encode("utf-16-le", "replace")) // 2


def lines(ws: Workspace) -> list[Entry]:
    """Return the entries of MEMORY.md."""
    return markdown.parse(_memory(ws), ws.read(MEMORY))


def citation(line: Entry) -> str:
    """Return the place that a line names as its source, if it does."""
    _, cited, place = line.text.rpartition(SOURCE)
    return place[:-1] if cited and re.fullmatch(r".+:\d+\)", place) else ""


def is_copy(line: Entry, note: Entry) -> bool:
    return _lead_in(line, note) is not None


def promote(ws: Workspace, note: Entry) -> bool:
    """Copy a note to MEMORY.md, once. Return False if the host would not load it."""
    from ..core import bundle
    from ..formats import sections

    def change(text: str) -> str:
        item = _item(_about("", note), note)
        new = sections.add(text or bundle.template(MEMORY), _SECTION.__eq__, _SECTION, item)
        return new if host_length(new) <= limits.HOST_FILE_CHARS else text

    with ws.writing():
        is_there = any(is_copy(line, note) for line in lines(ws))
        return is_there or files.rewrite(ws.path(MEMORY), change)


def replace(ws: Workspace, old: list[Entry], new: list[Entry]) -> None:
    """Put copies of some notes where the copies of others are. The old ones go in any case."""

    def change(text: str) -> str:
        entries = markdown.parse(_memory(ws), text)
        leads = {e: lead for e in entries for n in old if (lead := _lead_in(e, n)) is not None}
        if not leads:
            return text
        kept = [entry for entry in entries if entry not in leads]
        missing = [note for note in new if not any(is_copy(entry, note) for entry in kept)]
        items = "".join(_item(_about(max(leads.values(), key=len), n), n) for n in missing)
        changed = _spliced(text, list(leads), items)
        if host_length(changed) <= max(limits.HOST_FILE_CHARS, host_length(text)):
            return changed
        ws.notice(f"the outdated line is gone, but the new one is left out: {FULL}")
        return _spliced(text, list(leads), "")

    if any(is_copy(line, note) for line in lines(ws) for note in old):
        with ws.writing():
            files.rewrite(ws.path(MEMORY), change)


def recite(ws: Workspace, path: str, before: str, after: str) -> None:
    """Keep the citations of a file's lines leading to them, when its text has changed."""

    def moved(match: re.Match[str]) -> str:
        old, new, number = before.split("\n"), after.split("\n"), int(match[2])
        said = old[number - 1] if 0 < number <= len(old) else ""
        same = [n for n, line in enumerate(new, 1) if line == said and said.strip()] or [number]
        shift = same[min(old[:number].count(said), len(same)) - 1] - number
        last = f"{match[3]}{int(match[4]) + shift}" if match[4] else ""
        return f"{match[1]}{number + shift}{last}"

    cited = rf"(?<![\w/])({re.escape(path)}(?::|#L))(\d{{1,9}})(?:(-L?)(\d{{1,9}}))?"
    for source in sources(ws):
        if path in ws.read(source.file):
            files.rewrite(source.file, lambda text: re.sub(cited, moved, text))


def was_promoted(dreams: str, note: Entry) -> bool:
    """Tell whether a note has been in MEMORY.md, given the text of DREAMS.md."""
    reports = (markdown.item(report(said))[:-1] for said in (note.statement, note.text))
    return PINNED in note.marks or any(f"{each} (" in dreams for each in reports)


def report(said: str) -> str:
    return f"Promoted: {clip(said, _REPORTED_CHARS)}"


def report_dream(ws: Workspace, said: list[str]) -> None:
    section = f"\n## {ws.today} {ws.time} (mem-bridge)\n" + "".join(map(markdown.item, said))
    with ws.writing():
        files.append(
            ws.path(DREAMS),
            lambda old: ("" if old.endswith("\n") else "\n" if old else "# Dreams\n") + section,
        )


def _memory(ws: Workspace) -> Source:
    return Source(ws, ws.path(MEMORY), LAYER)


def _item(said: str, note: Entry) -> str:
    return markdown.item(f"{one_line(said)}{SOURCE}{note.place})")


def _lead_in(line: Entry, note: Entry) -> str | None:
    """Return the subject with which a copy of a note starts. None if the line is not one."""
    if not (cited := citation(line)):
        return None
    subject = " — ".join(filter(None, (note.project, note.subject)))
    if line.identity == note.identity:
        return subject
    said, text = line.text.rpartition(SOURCE)[0], one_line(note.text)
    # A correction's copy keeps the old subject, and older copies have none.
    is_heir = note.marked("replaces") and PINNED in note.marks and said.startswith(note.project)
    is_heir = is_heir and cited.startswith(note.path)  # a merge may have moved its line
    if not (is_heir or cited == note.place) or not f" — {said}".endswith(f" — {text}"):
        return None
    return said[: -len(text)].removesuffix(" — ") or subject


def _about(subject: str, note: Entry) -> str:
    """A correction is about whatever the note that it replaces was about."""
    if note.subject or subject.lower() in note.text.lower():
        return f"{note.project} — {note.statement}" if note.project else note.statement
    return f"{subject} — {note.text}"


def _spliced(text: str, entries: list[Entry], items: str) -> str:
    """Put some items in the place of the first entry, and take out the others."""
    rows = text.split("\n")
    for entry in reversed(entries):
        added = items.replace("\n", newline(text)).split("\n")[:-1] if entry is entries[0] else []
        rows[entry.line - 1 : entry.end_line] = added
    return "\n".join(rows)
