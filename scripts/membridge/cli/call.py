"""What a command function is given, and what it gives back."""

from __future__ import annotations

import os
import sys

from ..core import encoding, limits, redaction
from ..core.errors import UsageError, Withheld
from ..core.source import EVERYWHERE, PRIVATE
from ..core.text import one_line, tidy
from ..core.typed import Json
from ..core.walls import Caller
from ..core.workspace import Workspace
from .arguments import Options

_NAME_CHARS = 200


class Result:
    """The same answer as text and as JSON, and the exit code."""

    def __init__(self, text: str, data: dict[str, Json], code: int = 0) -> None:
        self.text, self.data, self.code = text, data, code


class Call:
    def __init__(self, ws: Workspace, caller: Caller, words: list[str], options: Options) -> None:
        self.ws, self.caller, self.words, self.options = ws, caller, words, options

    @property
    def place(self) -> str:
        """Where a write goes, unless it is a correction."""
        if self.caller.is_scripted and not self.caller.project:
            raise Withheld("a scripted run has only its project's memory, and this one is in none")
        if self.has("everywhere"):
            return EVERYWHERE
        return PRIVATE if self.has("private") else self.caller.project

    def has(self, flag: str) -> bool:
        return flag in self.options

    def option(self, flag: str) -> str:
        return self.options.get(flag, [""])[-1]

    def values(self, flag: str) -> list[str]:
        """Return all that a repeatable flag was given."""
        return [encoding.from_utf8(os.fsencode(value)) for value in self.options.get(flag, [])]

    def text(self, start: int, end: int | None = None) -> str:
        """Join some words. A lone `-` stands for standard input."""
        words = self.words[start:end]
        if words == ["-"]:
            if sys.stdin is None or sys.stdin.isatty():
                raise UsageError("- reads standard input, but nothing is piped to it")
            data = sys.stdin.buffer.read(limits.ENTRY_BYTES + 4)
            text = encoding.decode(data)
        else:  # the locale may be C, but the bytes are still the user's UTF-8
            data = os.fsencode(" ".join(words))
            text = encoding.from_utf8(data)
        if len(data.removesuffix(b"\n")) > limits.ENTRY_BYTES:
            raise UsageError("the text is over 1 MB; save it as a file and log its path")
        return tidy(text)

    def note(self, start: int, end: int | None = None, required: bool = True) -> str:
        """Return text that is to be stored, without its credentials."""
        text = self.text(start, end)
        if required and not text:
            raise UsageError("the text is empty, so nothing was saved")
        return self.masked(text)

    def name(self, index: int, required: bool = True) -> str:
        """Return a short one-line word to be stored, such as a topic."""
        name = one_line(self.note(index, index + 1, required))
        if len(name) > _NAME_CHARS:
            raise UsageError(
                f"a topic or name has at most {_NAME_CHARS} characters; shorten {name[:30]!r}…"
            )
        return name

    def masked(self, text: str) -> str:
        masked = redaction.mask(text)
        if masked != text:
            self.ws.notice("a credential was masked; note where it is kept instead")
        return masked


def number(text: str, name: str, default: int, least: int = 1, most: int = 100_000) -> int:
    if not text:
        return default
    if not (text.isdecimal() and len(text) < 10 and least <= int(text) <= most):
        raise UsageError(
            f"{name} must be a whole number from {least} to {most:,}, not {text[:30]!r}"
        )
    return int(text)


def progress(text: str) -> None:
    """Show a passing line to a person at a terminal. Empty text clears it."""
    if sys.stderr.isatty():
        print(f"\r\x1b[K{text}", end="", file=sys.stderr, flush=True)
