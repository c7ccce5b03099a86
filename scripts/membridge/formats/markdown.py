"""Markdown as blocks and entries: ours, MeshMorize's and whatever people write by hand."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..core import NamedTuple, clock, files
from ..core.entry import SOURCE, Entry, Source, place_of, timing
from ..core.errors import Fault
from ..core.text import gap, indent
from ..core.workspace import Workspace
from ..language import date_parts

_MOST_LINES = 100

STAMP = "- **"
START = "kind:start"
ECHO = "kind:echo"

_ITEM = re.compile(
    r" {0,3}(?:[-*+]|[•–]|\d{1,4}[.)])[ \t\xa0]+(?:\*\*(\d\d?:\d\d)\*\*[ \xa0]+[—–-][ \xa0])?"
)
_HEADING = re.compile(r"(#{1,6})[ \t\xa0]+(.*)")
_MARKS = ("replaces:", "turn:", "kind:", "also:", "when:", "project:")
_CONFLICT = ("<<<<<<< ", "||||||| ", ">>>>>>> ")
_LABEL_CHARS = 60

_DATE_FIELDS, _LABEL_FIELDS = ("created", "date"), ("aliases", "alias", "tags", "tag")
# These describe the file itself.
_FILE_FIELDS = ("title", "name", "type", "updated", "modified", "id", "cssclasses")
_DATED = r"\((\d{4}-\d\d-\d\d)?[ ,]*(\d\d:\d\d)?[^()]{0,8}\)$"

_Headings = list[tuple[int, str]]


class _Block(NamedTuple):
    end: int
    text: str = ""
    time: str = ""
    marks: tuple[str, ...] = ()
    titles: tuple[str, ...] = ()
    columns: str = ""
    is_heading: bool = False
    is_label: bool = False  # a line that does the job of a heading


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
        text = files.read_text(source.file, ws.not_utf8) if source.file else ""
        return (source.parse or parse)(source, text)
    except (Fault, OSError) as error:
        ws.skip(source.file or source.layer.name, error)
        return []


def parse(source: Source, text: str) -> list[Entry]:
    # Only \n ends a line for an editor; splitlines() would also break at U+2028 and form feeds.
    return parse_lines(source, text.split("\n"), 1)


def parse_lines(source: Source, lines: list[str], first: int) -> list[Entry]:
    """Parse from line number `first`, where no block is open."""
    lines = without_dreams([line.rstrip("\r") for line in lines])
    if not source.layer.conversation:
        lines = _without_comments(lines)
    i = front_matter_length(lines) if first == 1 else 0
    file = _file_context(source, front_matter_fields(lines) if i else {})
    headings: _Headings = []
    context, columns, label, is_handwritten = file, "", "", False
    has_properties = source.layer.prose and not source.layer.log
    found = _properties(source, lines[:i], file) if has_properties else []
    section_start, owner = 0, ""
    while i < len(lines):
        if not lines[i]:
            i += 1
            continue
        block = _block_at(lines, i, bool(columns))
        if block.is_heading:
            _push(headings, lines[i])
            context, label, is_handwritten = _context(file, headings), "", False
            section_start, owner = len(found), ""
        # `remember` writes its marks once, under all the paragraphs of its stamped section.
        is_stamped = context.time and not source.layer.appended
        if is_stamped and not owner and lines[block.end - 1].startswith("<!--"):
            owner = place_of(_marks(lines[block.end - 1]))
            for earlier in found[section_start:] if owner else ():
                earlier.owner = owner
        if is_stamped and not is_item(lines[i]):
            for earlier in found[section_start:] if timing(block.marks) else ():
                earlier.marks += timing(block.marks)
        is_row = bool(columns) and "|" in lines[i] and not is_item(lines[i])
        columns = block.columns or (columns if is_row else "")
        if block.is_label:
            label = block.text.strip("*:_ ")
        elif label and block.text and not (columns or is_item(lines[i])):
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


def fence_opening(line: str) -> str:
    """Return the fence that a line opens. Backticks that close on the same line are inline code."""
    line = line.lstrip()
    if not line.startswith(("```", "~~~")):
        return ""
    rest = line.lstrip(line[0])
    return "" if line[0] == "`" and "`" in rest else line[: len(line) - len(rest)]


def fence_end(lines: list[str], start: int) -> int:
    """Return the index after the block that opens at `start`."""
    fence = fence_opening(lines[start])
    for i in range(start + 1, len(lines)):
        line = lines[i]
        if _closes_fence(line, fence):
            return i + 1
        # A fence that was left open must not swallow what is logged after it.
        if line[:4] == "- **" and line[4:6].isdigit() and line[6:7] == ":":
            return i
    return len(lines)


def outside_fences(lines: list[str]) -> Iterator[int]:
    """Yield the index of each line that is not code."""
    i = 0
    while i < len(lines):
        if fence_opening(lines[i]):
            i = fence_end(lines, i)
        else:
            yield i
            i += 1


def front_matter_length(lines: list[str]) -> int:
    """Return how many lines the front matter takes."""
    if lines[0].rstrip() == "---":
        ends = (i for i, line in enumerate(lines[1:_MOST_LINES], 1) if line.rstrip() == "---")
        end = next(ends, 0)
        key, colon, _ = next(filter(str.strip, lines[1:end]), "").partition(":")
        if colon and key.replace("-", "").replace("_", "").isalnum():
            return end + 1
    return 0


def front_matter_fields(lines: list[str]) -> dict[str, list[str]]:
    """Return each key's values, from one value, a list in brackets or a list of items."""
    found: dict[str, list[str]] = {}
    values: list[str] = []
    for line in lines[: front_matter_length(lines)][1:-1]:
        key, colon, value = line.partition(":")
        if line.lstrip().startswith("- "):
            values.append(line.lstrip()[2:])
        elif colon and not line[0].isspace():
            is_list = value.lstrip().startswith("[") or key.lower().endswith("s")
            values = found[key.strip().lower()] = value.split(",") if is_list else [value]
    return {
        key: [bare for value in each if (bare := value.strip(" \t\r[]\"'#"))]
        for key, each in found.items()
    }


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


def without_dreams(lines: list[str]) -> list[str]:
    """Blank the blocks in which a host drafts what it may promote. They only quote other notes."""
    edges = [i for i, line in enumerate(lines) if line[:4] == "<!--" and ":dreaming:" in line]
    for start, end in zip(edges, edges[1:]):
        if ":start" in lines[start] and ":end" in lines[end]:
            lines[start:end] = [""] * (end - start)
    return lines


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
    return gap(text, 1 if is_item(last) or last.startswith("  ") else 2)


def contained(text: str) -> str:
    """Keep a text from starting a section, or leaving a fence open, over what comes after it."""
    lines = text.split("\n")
    prose = set(outside_fences(lines))
    for i in prose:
        lines[i] = "\\" + lines[i] if lines[i].startswith(("#", "<!--", "<<<")) else lines[i]
    i = 0
    while i < len(lines):
        if fence := fence_opening(lines[i]):
            start, i = i, fence_end(lines, i)
            if i - 1 > start and _closes_fence(lines[i - 1], fence):
                continue
            lines.insert(i, fence)
        i += 1
    return "\n".join(lines)


def _block_at(lines: list[str], i: int, in_table: bool) -> _Block:
    """Read the block that starts at a line."""
    line, is_label = lines[i], False
    if is_filler(line):
        return _Block(i + 1)
    if item := _ITEM.match(line):
        end = _item_end(lines, i, lazy=not item[1])
        text, marks = _item_text(line[item.end() :], lines[i + 1 : end])
        time = item[1].zfill(5) if item[1] else ""
    elif heading(line):
        return _meshmorize_entry(lines, i) or _Block(i + 1, is_heading=True)
    elif "|" in line and _is_rule_of_table(next(filter(None, lines[i + 1 : i + 3]), "")):
        return _Block(i + 1, columns=line.strip())
    elif line[0] == "|" or (in_table and "|" in line):
        end, text, time, marks = i + 1, line.strip(), "", []
    elif fence_opening(line):
        end = fence_end(lines, i)
        text, time, marks = "\n".join(lines[i:end]), "", []
    else:
        end = next((n for n in range(i + 1, len(lines)) if _opens_block(lines[n])), len(lines))
        text, time, marks = _unquote(lines[i:end]), "", []
        is_label = end == i + 1 and is_label_line(text, lines[end : end + 2])
    if end < len(lines) and lines[end].startswith("<!--") and (below := _marks(lines[end])):
        end, marks = end + 1, marks + below
    return _Block(end, text, time, tuple(marks), (), "", False, is_label)


def _without_comments(lines: list[str]) -> list[str]:
    """Blank the comments that run over several lines. One that is never closed is text."""
    starts = [i for i, line in enumerate(lines) if "<!--" in line]
    unclosed = [i for i in starts if lines[i].rfind("<!--") > lines[i].rfind("-->")]
    prose = set(outside_fences(lines)) if unclosed else set()
    for start in unclosed:
        before = lines[start].rpartition("<!--")[0]
        if start not in prose or before.count("`") % 2:  # it is quoted as code
            continue
        for end in range(start + 1, len(lines)):
            if "<!--" in lines[end]:
                break
            if "-->" in lines[end]:
                after = lines[end].partition("-->")[2].strip()
                lines[start : end + 1] = [before.rstrip(), *[""] * (end - start - 1), after]
                break
    return lines


def _is_rule_of_table(line: str) -> bool:
    return "|" in line and "-" in line and is_filler(line)


def is_label_line(text: str, following: list[str]) -> bool:
    """A short line is one if it is underlined, or if it is bold or ends in a colon above a list."""
    below = next(filter(None, following), "")
    is_underlined = following[:1] == [below] and len(below) > 2 and not below.rstrip().strip("=-")
    is_lead_in = text.endswith(":") or (text.startswith("**") and text.endswith("**"))
    return len(text) <= _LABEL_CHARS and (is_underlined or (is_lead_in and is_item(below)))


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
        while found := _marks(text[start:]):
            text, marks = text[:start].rstrip(), found
            # Whoever deletes the next item's line leaves its marks under this one's.
            start = text.rfind("\n<!--")
        text = re.sub(r"<\\(\\*!--)", r"<\1", text)
    return text.strip(), marks


def _marks(line: str) -> list[str]:
    words = line.split()
    is_ours = words[:1] + words[-1:] == ["<!--", "-->"]
    return words[1:-1] if is_ours and all(w.startswith(_MARKS) for w in words[1:-1]) else []


def _meshmorize_entry(lines: list[str], i: int) -> _Block | None:
    body = next((line for line in lines[i + 1 : i + 4] if line), "")
    match = body[:1] == ">" and re.fullmatch(r"## (\d\d:\d\d) [—–-] (.{1,40})", lines[i].rstrip())
    if not match:
        return None
    end, kind = _logged_end(lines, i), match[2].lower()
    marks = (START,) if re.fullmatch(r"(session.?)?start(up)?", kind) else ()
    echo = (ECHO,) if kind in ("decision", "quarter") else ()
    return _Block(end, _unquote(lines[i + 1 : end]), match[1], marks + echo, (kind,))


def _logged_end(lines: list[str], start: int) -> int:
    """MeshMorize did not indent further lines, so its entry runs to the next heading or list."""
    end = start + 1
    for i in range(start + 1, len(lines)):
        line = lines[i]
        if heading(line) or line.startswith(STAMP) or (end < i and _ITEM.match(line)):
            break
        end = i + 1 if line.strip() else end
    return end


def _opens_block(line: str) -> bool:
    if is_filler(line) or fence_opening(line):
        return True
    return bool(line[0] == "|" or heading(line) or _ITEM.match(line))


def _unquote(lines: list[str]) -> str:
    return "\n".join(line[1:].lstrip() if line[:1] == ">" else line for line in lines).strip()


def _push(headings: _Headings, line: str) -> None:
    new = heading(line)
    if new and not (new[1][2:3] == ":" and re.fullmatch(r"\d\d:\d\d — \S+", new[1])):
        headings[:] = [old for old in headings if old[0] < new[0]] + [new]


def _file_context(source: Source, fields: dict[str, list[str]]) -> _Context:
    titles = dict.fromkeys(filter(None, (source.name, *fields.get("title", []))))
    days = (date_parts.split_day(value)[0] for key in _DATE_FIELDS for value in fields.get(key, []))
    labels = " ".join(value for key in _LABEL_FIELDS for value in fields.get(key, []))
    day = source.date or next(filter(None, days), "")
    return _Context(tuple(titles), source.name, day, "", labels)


def _properties(source: Source, lines: list[str], file: _Context) -> list[Entry]:
    """Front matter such as `phone: 555 0199` says something of its own."""
    found = []
    for number, line in enumerate(lines, 1):
        key, _, value = line.partition(": ")
        is_stated = value.strip(" []|>-") and key.replace("_", "").isalpha()
        if is_stated and key.lower() not in _FILE_FIELDS + _DATE_FIELDS + _LABEL_FIELDS:
            found.append(Entry(source, number, number, line, file.date, "", file.titles))
            found[-1].subject, found[-1].labels = file.subject, file.labels
    return found


def _context(file: _Context, headings: _Headings) -> _Context:
    date, time, titles = file.date, "", list(file.titles)
    subjects = {file.subject.lower(): file.subject}
    for level, title in headings:
        day, rest = date_parts.split_day(title)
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
    cited = text[-120:].partition(SOURCE + "memory/")[2]
    return clock.leading_day(text) or clock.leading_day(cited)


def _closes_fence(line: str, fence: str) -> bool:
    line = line.strip()
    return line.startswith(fence) and not line.strip(fence[0])
