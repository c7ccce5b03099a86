"""The blocks of Markdown: items, headings, rows, fences and paragraphs, with our marks."""

from __future__ import annotations

import re

from ..core.entry import place_of
from ..core.typed import NamedTuple
from . import fences

STAMP = "- **"
START = "kind:start"
ECHO = "kind:echo"

_ITEM = re.compile(
    r" {0,3}(?:[-*+•–]|\d{1,4}[.)])[ \t\xa0]+(?:\*\*(\d\d?:\d\d)\*\*[ \xa0]+[—–-][ \xa0])?"
)
_HEADING = re.compile(r"(#{1,6})[ \t\xa0]+(.*)")
_MARKS = ("replaces:", "turn:", "kind:", "also:", "when:", "project:")
_CONFLICT = ("<<<<<<< ", "||||||| ", ">>>>>>> ")
_LABEL_CHARS = 60


class Block(NamedTuple):
    end: int
    text: str = ""
    time: str = ""
    marks: tuple[str, ...] = ()
    titles: tuple[str, ...] = ()
    columns: str = ""
    is_heading: bool = False
    is_label: bool = False  # a line that does the job of a heading


def at(lines: list[str], i: int, in_table: bool) -> Block:
    """Read the block that starts at a line."""
    line, is_label = lines[i], False
    if is_filler(line):
        return Block(i + 1)
    if item := _ITEM.match(line):
        end = _item_end(lines, i, lazy=not item[1])
        text, marks = _item_text(line[item.end() :], lines[i + 1 : end])
        time = item[1].zfill(5) if item[1] else ""
    elif heading(line):
        return _meshmorize_entry(lines, i) or Block(i + 1, is_heading=True)
    elif "|" in line and _is_rule_of_table(next(filter(None, lines[i + 1 : i + 3]), "")):
        return Block(i + 1, columns=line.strip())
    elif line[0] == "|" or (in_table and "|" in line):
        end, text, time, marks = i + 1, line.strip(), "", []
    elif fences.opening(line):
        end = fences.end(lines, i)
        text, time, marks = "\n".join(lines[i:end]), "", []
    else:
        end = _paragraph_end(lines, i)
        text, time, marks = _unquote(lines[i:end]), "", []
        is_label = end == i + 1 and _is_label(text, lines[end : end + 2])
    if end < len(lines) and lines[end].startswith("<!--") and (below := _marks(lines[end])):
        end, marks = end + 1, marks + below
    return Block(end, text, time, tuple(marks), (), "", False, is_label)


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


def without_comments(lines: list[str]) -> list[str]:
    """Blank the comments that run over several lines. One that is never closed is text."""
    starts = [i for i, line in enumerate(lines) if "<!--" in line]
    unclosed = [i for i in starts if lines[i].rfind("<!--") > lines[i].rfind("-->")]
    prose = set(fences.outside(lines)) if unclosed else set()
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


def place_in(line: str) -> str:
    """Return the place that a line of our marks names."""
    return place_of(_marks(line)) if line.startswith("<!--") else ""


def _is_rule_of_table(line: str) -> bool:
    return "|" in line and "-" in line and is_filler(line)


def _is_label(text: str, following: list[str]) -> bool:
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
        if marks := _marks(text[start:]):
            text = text[:start]
        text = re.sub(r"<\\(\\*!--)", r"<\1", text)
    return text.strip(), marks


def _marks(line: str) -> list[str]:
    words = line.split()
    is_ours = words[:1] + words[-1:] == ["<!--", "-->"]
    return words[1:-1] if is_ours and all(w.startswith(_MARKS) for w in words[1:-1]) else []


def _meshmorize_entry(lines: list[str], i: int) -> Block | None:
    body = next((line for line in lines[i + 1 : i + 4] if line), "")
    match = body[:1] == ">" and re.fullmatch(r"## (\d\d:\d\d) [—–-] (.{1,40})", lines[i].rstrip())
    if not match:
        return None
    end, kind = _logged_end(lines, i), match[2].lower()
    marks = (START,) if re.fullmatch(r"(session.?)?start(up)?", kind) else ()
    echo = (ECHO,) if kind in ("decision", "quarter") else ()
    return Block(end, _unquote(lines[i + 1 : end]), match[1], marks + echo, (kind,))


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


def _unquote(lines: list[str]) -> str:
    return "\n".join(line[1:].lstrip() if line[:1] == ">" else line for line in lines).strip()
