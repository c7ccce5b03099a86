"""memory/decisions/YYYY-MM-DD-slug.md: one record for each decision."""

from __future__ import annotations

import re
from collections.abc import Container

from ..core import clock, files
from ..core.entry import Entry
from ..core.source import Layer, Source, names
from ..core.text import digest
from ..core.workspace import Workspace
from ..formats import front_matter, markdown
from ..language import folding

LAYER = Layer("decision", echoed=True, one_per_file=True, named=True)
FOLDER = "memory/decisions"


def sources(ws: Workspace, without: Container[str] = ()) -> list[Source]:
    """List the records, or only those whose file names are new."""
    listed = (name for name in names(ws, FOLDER, ".md") if name not in without)
    return [_source(ws, ws.path(f"{FOLDER}/{name}")) for name in listed]


def slug(topic: str) -> str:
    return folding.slug(topic, fallback=digest(topic)[:6])


def save(ws: Workspace, topic: str, body: str, marks: tuple[str, ...]) -> Entry:
    header = f"# Decision: {topic}\n\n**Date:** {ws.today} {ws.time}\n{markdown.comment(marks)}"
    body = re.sub(r"(?m)^<{7} ", r"\\\g<0>", body) if "<<<" in body else body  # not a conflict
    text = f"{header}\n---\n\n{body}\n"
    with ws.writing():
        file = files.unused(ws.path(f"{FOLDER}/{ws.today}-{slug(topic)}"), ".md")
        files.create(file, text)
    return _entries(_source(ws, file), text)[0]


def on_topic(
    ws: Workspace, topic: str, places: Container[str], listed: list[Source]
) -> list[Entry]:
    """Each place has a "Database" of its own."""
    records = (found[0] for source in listed if (found := markdown.read(ws, source)))
    return [each for each in records if topic_of(each) == slug(topic) and each.place in places]


def topic_of(record: Entry) -> str:
    return slug(record.headings[0]) if record.headings else record.path


def named_topic(source: Source) -> str:
    """Return the topic in a record's file name."""
    name = source.path.rpartition("/")[2][len(source.date) : -3]
    return re.sub(r"_\d+$", "", name).strip("-")


def _source(ws: Workspace, file: str) -> Source:
    return Source(ws, file, LAYER, _entries, clock.leading_day(file.rpartition("/")[2]))


def _entries(source: Source, text: str) -> list[Entry]:
    """A record is a title, a dated header, a rule and the body. Anything else is plain Markdown."""
    lines = [line.rstrip("\r") for line in text.split("\n")]
    if "\n<<<<<<< " in text:  # two machines' records, until memcheck parts them
        lines = ["" if line[:7] in ("<" * 7, "|" * 7, "=" * 7, ">" * 7) else line for line in lines]
    top = front_matter.length(lines)
    rules = [i for i, line in enumerate(lines) if line.rstrip() == "---" and i >= top]
    header = "\n".join(lines[top : rules[0]]).strip() if rules else ""
    title = re.match(r"(?i)# \W*Decision: *(.*\S)", header)
    if not title:
        return markdown.parse(source, text)
    time = re.search(r"\*\*Date:\*\* [\d-]{10} (\d\d:\d\d)", header)
    # MeshMorize closes the body with a rule and a Context section. In ours it runs to the end.
    end = rules[-1] if rules[1:] and not time else len(lines)
    body = [i for i in range(rules[0] + 1, end) if lines[i].strip()] or [rules[0]]
    said = f"{title[1]} — " + "\n".join(lines[body[0] : body[-1] + 1]).strip()
    at = time[1] if time else ""
    comment = re.search(r"(?m)^<!-- (.*) -->$", header)
    marks = tuple(comment[1].split()) if comment else ()
    record = Entry(source, body[0] + 1, body[-1] + 1, said, source.date, at, (title[1],), marks)
    rest = markdown.parse_lines(source, lines[end:], end + 1)
    return [record, *(entry for entry in rest if not re.fullmatch(r"[_*]?\(.*\)[_*]?", entry.text))]
