"""Markdown as entries: ours, MeshMorize's and whatever people write by hand."""

from __future__ import annotations

import re

from ..core import clock, files
from ..core.entry import SOURCE, Entry
from ..core.errors import Fault
from ..core.hints import NamedTuple
from ..core.source import Source
from ..core.text import gap, indent
from ..core.workspace import Workspace
from . import fences

STAMP = "- **"
START = "kind:start"
ECHO = "kind:echo"

_ITEM = re.compile(
    r" {0,3}(?:[-*+•–]|\d{1,4}[.)])[ \t\xa0]+(?:\*\*(\d\d?:\d\d)\*\*[ \xa0]+[—–-][ \xa0])?"
)
_HEADING = re.compile(r"(#{1,6})[ \t\xa0]+(.*)")
_MARKS = ("replaces:", "turn:", "kind:", "also:", "project:")
_CONFLICT = ("<<<<<<< ", "||||||| ", ">>>>>>> ")
_DATED = r"\((\d{4}-\d\d-\d\d)?[ ,]*(\d\d:\d\d)?[^()]{0,8}\)$"

Headings = list[tuple[int, str]]


class _Context(NamedTuple):
    """What the headings above an entry say of it."""

    titles: tuple[str, ...]
    subject: str
    date: str
    time: str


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
    return parse_lines(source, text.split("\n"), 1, [])


def parse_lines(source: Source, lines: list[str], first: int, above: list[str]) -> list[Entry]:
    """Parse from line number `first`, where no block is open. `above` are the earlier headings."""
    lines = [line.rstrip("\r") for line in lines]
    headings: Headings = []
    for line in above:
        _push(headings, line.rstrip())
    titles, subject, date, time = _context(source, headings)
    found = []
    i = front_matter(lines) if first == 1 else 0
    while i < len(lines):
        line, end = lines[i], i + 1
        text, at, kind = "", time, ""
        marks: list[str] = []
        item = _ITEM.match(line)
        if not line or is_filler(line):
            pass
        elif item:
            end = _item_end(lines, i, lazy=not item[1])
            text, marks = _item_text(line[item.end() :], lines[i + 1 : end])
            at = item[1].zfill(5) if item[1] else time
        elif heading(line):
            if logged := _meshmorize_heading(lines, i):
                end = _logged_end(lines, i)
                (at, kind), text = logged, _unquote(lines[i + 1 : end])
                marks = [START] if re.fullmatch(r"(session.?)?start(up)?", kind) else []
                marks += [ECHO] if kind in ("decision", "quarter") else []
            else:
                _push(headings, line)
                titles, subject, date, time = _context(source, headings)
        elif fences.opening(line):
            end = fences.end(lines, i)
            text = "\n".join(lines[i:end])
        elif line[0] == "|":
            text = "" if end < len(lines) and _is_table_rule(lines[end]) else line.strip()
        else:
            end = _paragraph_end(lines, i)
            text = _unquote(lines[i:end])
        if text and not item and lines[end:] and lines[end].startswith("<!--"):
            marks += _marks(lines[end].rstrip())
            end += bool(marks)
        if text:
            day = source.date or _own_day(text) or date
            about = (*titles, kind) if kind else titles
            # What we logged or promoted stands alone, under whatever heading it fell.
            alone = (source.layer.appended and at != time) or SOURCE in text[-120:]
            found.append(
                Entry(
                    source,
                    first + i,
                    first + end - 1,
                    text,
                    day,
                    at,
                    about,
                    tuple(marks),
                    "" if alone else subject,
                )
            )
        i = end
    return found


def item(text: str, time: str = "", marks: tuple[str, ...] = ()) -> str:
    """Format one entry. Its text can forge neither another entry nor a mark."""
    if "!--" in text:
        text = re.sub(r"<(\\*!--)", r"<\\\1", text)
    stamp = f"{STAMP}{time}** — " if time else "- "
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
    return gap(text, 1 if _ITEM.match(last) or last.startswith("  ") else 2)


def contained(text: str) -> str:
    """Keep a text from starting a section, or leaving a fence open, over what comes after it."""
    lines = text.split("\n")
    prose = set(fences.outside(lines))
    for i in prose:
        lines[i] = "\\" + lines[i] if lines[i].startswith(("#", "<!--")) else lines[i]
    i = 0
    while i < len(lines):
        if fence := fences.opening(lines[i]):
            start, i = i, fences.end(lines, i)
            if i - 1 > start and fences.closes(lines[i - 1], fence):
                continue
            lines.insert(i, fence)
        i += 1
    return "\n".join(lines)


def heading(line: str) -> tuple[int, str] | None:
    match = _HEADING.match(line) if line[:1] == "#" else None
    return (len(match[1]), match[2].strip()) if match else None


def is_item(line: str) -> bool:
    return bool(_ITEM.match(line))


def is_filler(line: str) -> bool:
    """Tell a blank line, a rule, a comment or a conflict marker from a line that says something."""
    line = line.strip()
    if line.startswith(_CONFLICT):
        return True
    if line.startswith("<!--"):
        return line.find("-->") == len(line) - 3
    return not line.strip("-=*_|: ")


def front_matter(lines: list[str]) -> int:
    """Return how many lines the YAML front matter takes."""
    if lines[0].rstrip() == "---" and lines[1:] and re.match(r"[\w-]+:", lines[1]):
        for i, line in enumerate(lines[1:100], 1):
            if line.rstrip() == "---":
                return i + 1
    return 0


def _push(headings: Headings, line: str) -> None:
    new = heading(line)
    if new and not re.fullmatch(r"\d\d:\d\d — \S+", new[1]):
        headings[:] = [old for old in headings if old[0] < new[0]] + [new]


def _context(source: Source, headings: Headings) -> _Context:
    date, time = source.date, ""
    titles = [source.name] if source.name else []
    subjects = {source.name.lower(): source.name}
    for level, title in headings:
        day = clock.leading_day(title)
        if (
            title.endswith(")")
            and (stamp := re.search(_DATED, title[-40:]))
            and any(stamp.groups())
        ):
            day, time = clock.leading_day(stamp[1] or ""), stamp[2] or ""
            title = title[: -len(stamp[0])].strip()
        elif day:
            title = title[10:].strip(" :—–-")
        date = source.date or day or date
        if title:
            titles.append(title)
            if level > 1 or not (day or title.endswith(".md")):  # not the file's own title
                subjects[title.lower().replace("-", " ")] = title
    return _Context(tuple(titles), " / ".join(filter(None, subjects.values())), date, time)


def _own_day(text: str) -> str:
    """An entry may start with its date, or end with the log that it was promoted from."""
    return clock.leading_day(text) or clock.leading_day(
        text[-120:].partition(SOURCE + "memory/")[2]
    )


def _item_end(lines: list[str], start: int, lazy: bool) -> int:
    """An item takes the lines indented under it, and with `lazy` those that just run on."""
    margin = len(lines[start]) - len(lines[start].lstrip(" "))
    end = start + 1
    for i in range(start + 1, len(lines)):
        line = lines[i]
        if not line or line.isspace():
            continue
        deeper = line[0] == "\t" or line.startswith(" " * (margin + 2))
        if not deeper and not (lazy and end == i and not _opens_block(line)):
            break
        end = i + 1
    return end


def _item_text(first: str, rest: list[str]) -> tuple[str, list[str]]:
    text = "\n".join([first, *(line.removeprefix("  ") for line in rest)]) if rest else first
    marks: list[str] = []
    if "!--" in text:
        text = text.rstrip()
        start = text.rfind("<!--")
        if marks := _marks(text[start:]):
            text = text[:start]
        text = re.sub(r"<\\(\\*!--)", r"<\1", text)
    return text.strip(), marks


def _marks(line: str) -> list[str]:
    words = line.split()
    is_ours = words[:1] + words[-1:] == ["<!--", "-->"]
    return words[1:-1] if is_ours and all(w.startswith(_MARKS) for w in words[1:-1]) else []


def _meshmorize_heading(lines: list[str], i: int) -> tuple[str, str] | None:
    match = re.fullmatch(r"## (\d\d:\d\d) [—–-] (.{1,40})", lines[i].rstrip())
    body = next((line for line in lines[i + 1 : i + 4] if line), "")
    return (match[1], match[2].lower()) if match and body.startswith(">") else None


def _logged_end(lines: list[str], start: int) -> int:
    """MeshMorize did not indent further lines, so its entry runs to the next heading or list."""
    end = start + 1
    for i in range(start + 1, len(lines)):
        line = lines[i]
        if heading(line) or line.startswith(STAMP) or (end < i and _ITEM.match(line)):
            break
        end = i + 1 if line.strip() else end
    return end


def _paragraph_end(lines: list[str], start: int) -> int:
    ends = (i for i in range(start + 1, len(lines)) if _opens_block(lines[i]))
    return next(ends, len(lines))


def _opens_block(line: str) -> bool:
    if is_filler(line) or fences.opening(line):
        return True
    return bool(line[0] == "|" or heading(line) or _ITEM.match(line))


def _is_table_rule(line: str) -> bool:
    return line.startswith("|") and is_filler(line)


def _unquote(lines: list[str]) -> str:
    return "\n".join(line[1:].lstrip() if line[:1] == ">" else line for line in lines).strip()
