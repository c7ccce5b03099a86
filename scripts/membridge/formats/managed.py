"""Our own block in a Markdown file that belongs to someone else."""

from __future__ import annotations

import os

from ..core import files
from ..core.errors import Fault
from ..core.text import newline

BEGIN, END = "<!-- mem-bridge:begin -->", "<!-- mem-bridge:end -->"


def span(text: str) -> tuple[int, int]:
    """Return the block's offsets, or two zeros."""
    end = text.find(END)
    start = text.rfind(BEGIN, 0, max(end, 0))
    return (start, end + len(END)) if start >= 0 else (0, 0)


def put(path: str, body: str) -> bool:
    """Add the block or renew it. Return whether the file changed."""

    def change(text: str) -> str:
        ending = newline(text)
        block = f"{BEGIN}\n{body}{END}".replace("\n", ending)
        start, end = span(text)
        if end:
            return text[:start] + block + text[end:]
        if BEGIN in text:
            raise Fault(f"{path} has {BEGIN} without {END}; mend it and run setup again")
        return text + ending * bool(text) + block + ending

    return files.rewrite(path, change)


def remove(path: str, keep_empty: bool = False) -> None:
    """Take the block out, and the file too if that was all it held."""

    def change(text: str) -> str:
        start, end = span(text)
        if not end:
            return text
        ending = newline(text)
        before, after = text[:start].removesuffix(ending), text[end:].removeprefix(ending)
        return before + ending * bool(before and after and not before.endswith("\n")) + after

    is_emptied = files.rewrite(path, change) and not files.read_text(path)
    if is_emptied and not (keep_empty or os.path.islink(path)):
        files.remove(path)
