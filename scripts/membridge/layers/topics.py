"""Topic notes: all other Markdown under memory/ and life/, `extra_paths`, and a host's own."""

from __future__ import annotations

import os

from .. import hosts
from ..core import files, twins
from ..core.entry import Entry
from ..core.errors import Fault
from ..core.source import Layer, Source, file_of, names
from ..core.text import digest, gap
from ..core.workspace import Workspace
from ..formats import markdown
from ..language import day_names, folding
from . import daily

LAYER = Layer("topic", echoed=True, prose=True, named=True)
# Other layers' files, and copies that only repeat other text.
_FILES = ("CONTEXT.md", "CURRENT.md")
_COPIES = ("LATEST.", "LATEST (", "RAW_LOG.", "DREAMS.")
_SETTINGS = ("extra_paths", "everywhere_paths")
_RESERVED = "context current latest raw-log dreams memory core user agents tools idea".split()


def sources(ws: Workspace) -> list[Source]:
    memory = ws.path("memory")
    others = {f"{memory}/{name}" for name in (*daily.OTHER_FOLDERS, *_FILES)}
    others.add(ws.path("life/index.md"))  # only links to the entities

    def skip(path: str) -> bool:
        folder, _, name = path.rpartition("/")
        if path.startswith(memory + "/") and daily.dated(path, is_top=folder == memory)[0]:
            return True
        return daily.is_unread(path) or path in others or name.startswith(_COPIES)

    def notes(top: str, suffixes: tuple[str, ...] = (".md",)) -> list[str]:
        walked = files.walk(top, skip, ws.skip)
        return [path for path in walked if twins.bare(path).lower().endswith(suffixes)]

    found = notes(memory) + notes(ws.path("life"))
    for setting, path in ((s, p) for s in _SETTINGS for p in ws.settings[s]):
        if not os.path.exists(extra := ws.path(path)):
            ws.skip(extra, Fault(f"in {setting}, but not there"))
        elif not files.is_secret(extra):
            found += notes(extra, (".md", ".txt")) if os.path.isdir(extra) else [extra]
    listed = [_source(ws, path) for path in found]
    for host in hosts.readable(ws):
        for folder, project in host.memory_folders():
            listed += [_source(ws, path, project) for path in notes(folder)]
    return listed


def source_of(ws: Workspace, topic: str, place: str) -> Source:
    return _source(ws, ws.path("memory/" + _file_name(ws, topic, place)))


def remember(ws: Workspace, source: Source, topic: str, text: str, marks: tuple[str, ...]) -> Entry:
    """Append a dated note to a topic's file."""
    heading = f"## {topic[0].upper()}{topic[1:]} ({ws.today} {ws.time})"
    lines = [0]

    def addition(old: str) -> str:
        lines[0] = (old + gap(old)).count("\n") + 2
        return f"{gap(old)}{heading}\n{markdown.contained(text)}\n{markdown.comment(marks)}"

    with ws.writing():
        files.append(source.file, addition)
    end = lines[0] + text.count("\n") + bool(marks)
    return Entry(source, lines[0], end, text, ws.today, ws.time, (topic,), marks, topic)


def _source(ws: Workspace, path: str, project: str = "") -> Source:
    day, rest = day_names.split(os.path.basename(path))
    name = rest.partition(".")[0].replace("-", " ").strip()
    return Source(ws, path, LAYER, None, day, name, project)


def _file_name(ws: Workspace, topic: str, place: str) -> str:
    slug = folding.slug(topic, fallback="topic-" + digest(topic)[:6])
    if slug in _RESERVED or daily.dated(slug + ".md", is_top=True)[0]:
        slug = "topic-" + slug
    if place:
        return file_of(slug, place)
    # A sync tool may have changed the name's case or Unicode form.
    private = (name for name in names(ws, "memory", ".md") if "." not in name[:-3])
    same = (name for name in private if folding.slug(name[:-3], "") == slug)
    return min(same, default=slug + ".md")
