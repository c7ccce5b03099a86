"""Topic notes: every other Markdown file under memory/, and the user's `extra_paths`."""

from __future__ import annotations

import os
import re

from ..core import clock, files
from ..core.errors import Fault
from ..core.source import Source, names
from ..core.text import digest
from ..core.workspace import Workspace
from ..language import folding

# Other layers' files, and copies that only repeat other text.
_FOLDERS = ("fresh", "checkpoints", "decisions", "quarters", "dreaming")
_FILES = ("CONTEXT.md", "CURRENT.md")
_COPIES = ("LATEST.", "LATEST (", "RAW_LOG.", "DREAMS.")
_RESERVED = "context current latest raw-log dreams memory core user agents tools idea".split()


def sources(ws: Workspace) -> list[Source]:
    memory = ws.path("memory")
    others = {f"{memory}/{name}" for name in (*_FOLDERS, *_FILES)}

    def skip(path: str) -> bool:
        folder, _, name = path.rpartition("/")
        if folder == memory and name[:1].isdigit() and name[-3:] == ".md":
            return bool(clock.leading_day(name))
        return (
            name[0] == "." or path in others or name.startswith(_COPIES) or name == "node_modules"
        )

    found = [path for path in files.walk(memory, skip, ws.skip) if path.lower().endswith(".md")]
    for extra in map(ws.path, ws.settings["extra_paths"]):
        if not os.path.exists(extra):
            ws.skip(extra, Fault("in extra_paths, but not there"))
        elif not files.is_secret(extra):
            inside = (
                p for p in files.walk(extra, skip, ws.skip) if p.lower().endswith((".md", ".txt"))
            )
            found += inside if os.path.isdir(extra) else [extra]
    return [_source(ws, path) for path in found]


def remember(ws: Workspace, topic: str, text: str) -> tuple[str, int]:
    """Append a dated note to a topic's file. Return the path and the note's line."""
    lines = [0]

    def addition(old: str) -> str:
        gap = "\n" * (2 - old.count("\n", len(old.rstrip()))) if old else ""
        lines[0] = old.count("\n") + len(gap) + 2
        return f"{gap}## {topic[0].upper()}{topic[1:]} ({ws.today} {ws.time})\n{_contained(text)}\n"

    with ws.writing():
        path = "memory/" + _file_name(ws, topic)
        files.append(ws.path(path), addition)
    return path, lines[0]


def _source(ws: Workspace, path: str) -> Source:
    stem = os.path.basename(path).partition(".")[0]
    day = clock.leading_day(stem)
    return Source(ws, path, "topic", None, day, stem[len(day) :].replace("-", " ").strip())


def _file_name(ws: Workspace, topic: str) -> str:
    slug = folding.slug(topic, fallback="topic-" + digest(topic)[:6])
    if slug in _RESERVED or re.match(r"\d{4}-\d\d-\d\d", slug):
        slug = "topic-" + slug
    # A sync tool may have changed the name's case or Unicode form.
    same = (name for name in names(ws, "memory", ".md") if folding.slug(name[:-3], "") == slug)
    return min(same, default=slug + ".md")


def _contained(text: str) -> str:
    """Keep a note from starting a section, or leaving a fence open, over the notes after it."""
    lines, fence = [], ""
    for line in text.split("\n"):
        opening = re.match(r"\s*(`{3,}|~{3,})[^`]*$", line)
        if opening and opening[1].startswith(fence):
            fence = "" if fence else opening[1]
        lines.append("\\" + line if not fence and line.startswith(("#", "<!--")) else line)
    return "\n".join(lines + [fence] * bool(fence))
