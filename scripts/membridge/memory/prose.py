"""Free-form Markdown: the long-term files, the host's instructions, and notes on topics."""

from __future__ import annotations

import os
import re

from .. import hosts
from ..core import files, workspace
from ..core.entry import (
    EVERYWHERE,
    PINNED,
    PRIVATE,
    SOURCE,
    Entry,
    Layer,
    Source,
    file_of,
    place_named,
)
from ..core.errors import Fault
from ..core.text import digest, gap, one_line
from ..core.workspace import Workspace
from ..formats import edit_markdown, markdown
from ..language import date_parts, folding
from . import daily

LONGTERM = Layer("longterm", prose=True, in_view=True)
MEMORY = "MEMORY.md"
LONGTERM_NAMES = (MEMORY, "CORE.md", "USER.md")
DREAMS = "DREAMS.md"
# OpenClaw loads MEMORY.md itself, so what belongs to a project is kept here instead.
PINS = "memory/project-pins"
_PIN_LINE = rb"(?m)^- (.*) \(source: (memory/[^:\n]+):\d+\)[ \t\r]*$"

RULES = Layer("rules", in_view=True)
AGENTS = "AGENTS.md"
AWAITED = workspace.SKILL + "/.block-awaited"

TOPIC = Layer("topic", echoed=True, prose=True, named=True)
# Other layers' files, and copies that only repeat other text.
_FILES = ("CONTEXT.md", "CURRENT.md")
_COPIES = ("LATEST.", "LATEST (", "RAW_LOG.", "DREAMS.")
_SETTINGS = ("extra_paths", "everywhere_paths")
_RESERVED = "context current latest raw-log dreams memory core user agents tools idea".split()


def longterm_sources(ws: Workspace) -> list[Source]:
    found = [Source(ws, path, LONGTERM) for path in workspace.with_twins(ws.root, *LONGTERM_NAMES)]
    for name in ws.names(PINS, ".md"):
        path = ws.path(f"{PINS}/{name}")
        found.append(Source(ws, path, LONGTERM, _marked_entries, place=place_named(name)))
    return found


def home(ws: Workspace, place: str = PRIVATE) -> Source:
    """Return the file that a place's pins and promotions go to."""
    if not place:
        return Source(ws, ws.path(MEMORY), LONGTERM)
    path = ws.path(f"{PINS}/{file_of('', place)}")
    return Source(ws, path, LONGTERM, _marked_entries, place=place)


def homes(ws: Workspace, place: str) -> list[Source]:
    """A pin for everywhere is in MEMORY.md too, which OpenClaw loads and no project is sent to."""
    return [home(ws, place), *([home(ws)] if place == EVERYWHERE else [])]


def edited_homes(ws: Workspace) -> list[Source]:
    """Return the files with a pin that its log words otherwise. Every command asks this."""
    found = []
    for source in longterm_sources(ws):
        data = ws.read_utf8(source.file)
        cited = re.findall(_PIN_LINE, data) if SOURCE.encode() in data else []
        if not all(_is_logged(ws, words, ws.path(os.fsdecode(path))) for words, path in cited):
            found.append(source)
    return found


def is_projects(line: Entry) -> bool:
    return line.path.startswith(PINS + "/")


def is_taken_out(ws: Workspace, note: Entry) -> bool:
    """Tell whether a pinned note's line is gone. If someone deleted it, it is no longer a rule."""
    if PINNED not in note.marks or not note.layer.log:
        return False
    own, *others = (each.file for each in homes(ws, note.place))
    texts = (ws.read(file) for file in (own, *filter(os.path.exists, others)))
    return any(one_line(note.text) not in one_line(t).replace("<\\!--", "<!--") for t in texts)


def host_length(text: str) -> int:
    """The host counts UTF-16 units, so an emoji is two."""
    return len(text.encode("utf-16-le", "replace")) // 2


def citation(line: Entry) -> str:
    """Return the address that a line names as its source, if it does."""
    _, cited, address = line.text.rpartition(SOURCE)
    return address[:-1] if cited and re.fullmatch(r".+:\d+\)", address) else ""


def has_words_of(line: Entry, note: Entry) -> bool:
    """A correction's pin starts with the subject of the note that it replaced."""
    return f" — {line.text.rpartition(SOURCE)[0]}".endswith(f" — {one_line(note.text)}")


def cited_note(ws: Workspace, line: Entry) -> Entry | None:
    """Return the log entry that a line cites. It is known by its words, since lines may move."""
    if not (address := citation(line)):
        return None
    file = ws.path(address.rpartition(":")[0])
    paths = filter(None, (file, workspace.twin_of(file)))  # a twin may have been joined since
    logs = [Source(ws, path, daily.LAYER, date=line.date) for path in paths]
    notes = [e for log in logs if log.path.startswith("memory/") for e in markdown.read(ws, log)]
    cited = [note for note in notes if note.address == address]
    return next(iter([note for note in cited + notes if has_words_of(line, note)] or cited), None)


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
    for source in longterm_sources(ws):
        if path in ws.read(source.file):
            files.rewrite(source.file, lambda text: re.sub(cited, moved, text))


def rule_sources(ws: Workspace) -> list[Source]:
    paths = map(ws.path, (AGENTS, "TOOLS.md"))
    return [Source(ws, path, RULES, _rule_entries) for path in paths if os.path.lexists(path)]


def block_lines(text: str) -> range:
    """Return the line numbers of our block."""
    start, end = edit_markdown.block_span(text)
    return range(text.count("\n", 0, start) + 1, text.count("\n", 0, end) + 2) if end else range(0)


def put_block(ws: Workspace, later: bool = False) -> None:
    """With `later`, only leave word: the host writes its own AGENTS.md only where there is none."""
    if later:
        files.create(ws.path(AWAITED), "")
    else:
        edit_markdown.put_block(ws.path(AGENTS), workspace.template("AGENTS-block.md"))
        files.remove(ws.path(AWAITED))


def put_awaited_block(ws: Workspace) -> None:
    if os.path.exists(ws.path(AWAITED)) and os.path.exists(ws.path(AGENTS)):
        put_block(ws)


def remove_block(ws: Workspace) -> None:
    edit_markdown.remove_block(ws.path(AGENTS))
    files.remove(ws.path(AWAITED))


def topic_sources(ws: Workspace) -> list[Source]:
    memory = ws.path("memory")
    others = {f"{memory}/{name}" for name in (*daily.OTHER_FOLDERS, *_FILES)}
    others.add(ws.path("life/index.md"))  # only links to the entities

    def skip(path: str) -> bool:
        folder, _, name = path.rpartition("/")
        if path.startswith(memory + "/") and daily.dated(path, folder == memory)[0]:
            return True
        return daily.is_unread(path) or path in others or name.startswith(_COPIES)

    def notes(top: str, suffixes: tuple[str, ...] = (".md",)) -> list[str]:
        walked = files.walk(top, skip, ws.skip)
        return [path for path in walked if workspace.bare_name(path).lower().endswith(suffixes)]

    found = notes(memory) + notes(ws.path("life"))
    for setting, path in ((s, p) for s in _SETTINGS for p in ws.settings[s]):
        if not os.path.exists(extra := ws.path(path)):
            ws.skip(extra, Fault(f"in {setting}, but not there"))
        elif not files.is_secret(extra):
            found += notes(extra, (".md", ".txt")) if os.path.isdir(extra) else [extra]
    listed = [_topic_source(ws, path) for path in found]
    for host in hosts.readable(ws):
        for folder, project in host.memory_folders():
            listed += [_topic_source(ws, path, project) for path in notes(folder)]
    return listed


def topic_source(ws: Workspace, topic: str, place: str) -> Source:
    """Return the file that a place's notes on a topic go to."""
    slug = folding.slug(topic, fallback="topic-" + digest(topic)[:6])
    if slug in _RESERVED or daily.dated(slug + ".md", True)[0]:
        slug = "topic-" + slug
    # A sync tool may have changed the name's case or Unicode form.
    private = [] if place else [name for name in ws.names("memory", ".md") if "." not in name[:-3]]
    same = (name for name in private if folding.slug(name[:-3], "") == slug)
    return _topic_source(ws, ws.path("memory/" + min(same, default=file_of(slug, place))))


def remember(ws: Workspace, source: Source, topic: str, text: str, marks: tuple[str, ...]) -> Entry:
    """Append a dated note to a topic's file."""
    heading = f"## {topic[0].upper()}{topic[1:]} ({ws.today} {ws.time})"
    body = f"{markdown.contained(text)}\n{markdown.comment(marks)}"
    with ws.writing():
        end = files.append(source.file, lambda old: f"{gap(old)}{heading}\n{body}")
    line = end + 1 - body.count("\n")
    return Entry(source, line, end, text, ws.today, ws.time, (topic,), marks, topic)


def _marked_entries(source: Source, text: str) -> list[Entry]:
    """Parse a project's file. The mark keeps a correction from reaching other projects' lines."""
    entries = markdown.parse(source, text)
    for entry in entries:
        if not entry.marked("project"):
            entry.marks += markdown.mark("project", source.project)
    return entries


def _rule_entries(source: Source, text: str) -> list[Entry]:
    ours = block_lines(text)
    lines = ["" if n in ours else line for n, line in enumerate(text.split("\n"), 1)]
    return markdown.parse_lines(source, lines, 1)


def _topic_source(ws: Workspace, path: str, project: str = "") -> Source:
    day, rest = date_parts.split_day(os.path.basename(path))
    name = rest.partition(".")[0].replace("-", " ").strip()
    return Source(ws, path, TOPIC, None, day, name, project)


def _is_logged(ws: Workspace, words: bytes, log: str) -> bool:
    return not os.path.isfile(log) or b"** %b %b\n" % ("—".encode(), words) in ws.read_utf8(log)
