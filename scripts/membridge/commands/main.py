"""The edge of every command: arguments in, and masked, printable text out. Faults end here."""

from __future__ import annotations

import errno
import json
import os
import sys
from collections.abc import Iterable

from .. import __version__, hosts
from ..core import Json, errors, files, jsonfile, masking, walls
from ..core.entry import EVERYWHERE, PRIVATE, Entry
from ..core.errors import Fault, HostError, NoRecord, UsageError, Withheld, describe
from ..core.text import one_line, printable, tidy
from ..core.walls import Caller
from ..core.workspace import Workspace
from ..hosts import projects, turns
from ..hosts.caller import of_command, open_workspace
from . import table
from .table import COMMANDS, SYNONYMS, Options, title

_NAME_CHARS = 200
_MOST_SKIPS = 5
_passing = ""  # the line of progress that is on the terminal


class Result:
    """The same answer as text and as JSON, and the exit code."""

    def __init__(self, text: str, data: dict[str, Json], code: int = 0) -> None:
        self.text, self.data, self.code = text, data, code


class Call:
    """One run of a command: where, by whom, and with what."""

    def __init__(self, ws: Workspace, caller: Caller, words: list[str], options: Options) -> None:
        self.ws, self.caller, self.words, self.options = ws, caller, words, options
        self.withheld: int | None = None  # what the walls kept out of a reader's answer

    @property
    def place(self) -> str:
        """Where a write goes, unless it is a correction."""
        if self.caller.is_scripted and not self.caller.project:
            raise Withheld("a scripted run has only its project's memory, and this one is in none")
        if self.has("everywhere"):
            return EVERYWHERE
        return PRIVATE if self.has("private") else self.caller.project

    def shown(self, entries: Iterable[Entry]) -> list[Entry]:
        """Return the entries that the caller may see, and count the others."""
        listed = list(entries)
        self.withheld = (self.withheld or 0) + sum(walls.is_counted(self.caller, e) for e in listed)
        return walls.visible(self.caller, listed)

    def has(self, flag: str) -> bool:
        return flag in self.options

    def option(self, flag: str) -> str:
        return self.options.get(flag, [""])[-1]

    def values(self, flag: str) -> list[str]:
        """Return all that a repeatable flag was given."""
        return [files.from_utf8(os.fsencode(value)) for value in self.options.get(flag, [])]

    def text(self, start: int, end: int | None = None) -> str:
        """Join some words. A lone `-` stands for standard input."""
        words = self.words[start:end]
        if words == ["-"]:
            if sys.stdin is None or sys.stdin.isatty():
                raise UsageError("- reads standard input, but nothing is piped to it")
            data = sys.stdin.buffer.read(errors.ENTRY_BYTES + 4)
            text = files.decode(data)
        else:  # the locale may be C, but the bytes are still the user's UTF-8
            data = os.fsencode(" ".join(words))
            text = files.from_utf8(data)
        if len(data.removesuffix(b"\n")) > errors.ENTRY_BYTES:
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
            limit = f"a topic or name has at most {_NAME_CHARS} characters"
            raise UsageError(f"{limit}; shorten {name[:30]!r}…")
        return name

    def masked(self, text: str) -> str:
        masked = masking.mask(text)
        if masked != text:
            self.ws.notice("a credential was masked; note where it is kept instead")
        return masked


def number(text: str, name: str, default: int, least: int = 1, most: int = 100_000) -> int:
    if not text:
        return default
    if not (text.isdecimal() and len(text) < 10 and least <= int(text) <= most):
        wanted = f"a whole number from {least} to {most:,}"
        raise UsageError(f"{name} must be {wanted}, not {text[:30]!r}")
    return int(text)


def progress(text: str) -> None:
    """Show a passing line to a person at a terminal. Empty text clears it."""
    global _passing
    if (text or _passing) and os.isatty(2):
        print(f"\r\x1b[K{text}", end="", file=sys.stderr, flush=True)
    _passing = text


def show_captured(saved: int) -> None:
    progress(f"Captured {saved:,} turns")


def main(program: str) -> None:
    # Nothing is buffered, and Python's own shutdown would take as long as a write does.
    code = run(program, sys.argv[1:])
    # To a coding host, a hook's exit code 2 means "block the user's prompt".
    is_hook = sys.argv[1:2] == ["hook"] and any(word.startswith("--host") for word in sys.argv)
    os._exit(0 if is_hook and program == "mem-bridge" else code)


def run(program: str, argv: list[str]) -> int:
    try:
        return _run(program, argv)
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        line, code = explained(error)
        say(f"{program}: {line}")
        return code


def execute(
    name: str, ws: Workspace, caller: Caller, words: list[str], options: Options
) -> tuple[str, list[str], int]:
    """Run a command for a caller. Return its output and its notes, both masked, and its code."""
    is_write = table.is_write(name, words)
    # A server does this itself, for each caller that it shows a note.
    if name not in ("hook", "mcp"):
        from ..memory import forgotten, prose

        caller = forgotten.hidden_from(ws, _widened(ws, caller, options, is_write))
        if is_write:
            forgotten.leave_minute(ws, caller)
        is_check = name == "memcheck" and "fix" not in options  # it changes no memory
        if not is_check and (edited := prose.edited_homes(ws)):
            from ..memory import corrections

            corrections.follow(ws, edited)
    module, function = COMMANDS[name].function.split(".")
    call = Call(ws, caller, words, options)
    try:
        result: Result = getattr(__import__(module, globals(), level=1), function)(call)
    finally:
        progress("")
    return *_report(call, result), result.code


def explained(error: Exception) -> tuple[str, int]:
    """Return a fault as one masked line, and its exit code."""
    line = describe(error)
    if isinstance(error, OSError):
        is_denied = error.errno in (errno.EROFS, errno.EPERM)  # by Linux's sandbox, or macOS's
        line += f"; {(is_denied and hosts.sandbox_remedy()) or 'see memcheck'}"
    elif not isinstance(error, Fault):
        line = f"internal error ({type(error).__name__}: {error}); please report it"
    return _one_line(line), 1 if isinstance(error, NoRecord) else 2


def say(line: str) -> None:
    """Print one line on standard error."""
    _write(2, _one_line(line))


def hook(call: Call) -> Result:
    """It stands here so that a message loads no other command."""
    from ..features.hook import handle

    ws, name = call.ws, call.option("host")
    if not name:
        raise UsageError("--host is missing; to replace an older hook, see docs/CHANGELOG.md")
    if sys.stdin is None or sys.stdin.isatty():
        raise UsageError("hook --host reads the host's event, but nothing is piped to it")
    payload = turns.parsed(sys.stdin.buffer.read())
    hosts.package(name)  # an unknown name is an error
    host = next((h for h in hosts.readable(ws) if h.name == name), None)
    if not host or host.why_unowned or not os.path.isdir(ws.root):
        why = f"{name} is not wired to {ws.root}; run mem-bridge setup --host {name}"
        if not os.path.isdir(ws.root):
            why = f"there is no workspace at {ws.root}; run mem-bridge setup"
        host = hosts.named(ws, name) if name in hosts.CODING else None
        if not (told := host and host.off_reply(payload, f"mem-bridge is off: {why}")):
            raise HostError(why)
        say(f"mem-bridge: {why}")  # which nobody sees, so the person is told once as well
        return Result(told, {})
    event, briefing, recall, line = handle(ws, host, payload)
    call.caller = event.caller  # whom its notices reach
    data = {"text": briefing, "recall": recall or "", "recalled": recall is not None}
    return Result(host.reply(event, "\n".join(filter(None, (briefing, recall))), line), data)


def _run(program: str, argv: list[str]) -> int:
    name, common = program, Options()
    if program == "mem-bridge":
        argv, common = table.split_arguments(argv, "", stop_at_word=True)
        if argv[:1] == ["help"]:
            argv, common = argv[1:2], {"help": []}
        name, *argv = argv or [""]
    name = SYNONYMS.get(name, name)
    if name and name not in COMMANDS:
        raise UsageError(f"unknown command {name[:30]!r}; see mem-bridge --help")
    words, options = table.split_arguments(argv, COMMANDS[name].usage if name else "")
    options = common | options
    if options.keys() & {"help", "version"}:
        _write(1, table.help_of(name) if "help" in options else f"mem-bridge {__version__}")
        return 0
    if not name:
        raise UsageError("no command given; see mem-bridge --help")
    table.check_arguments(words, COMMANDS[name].usage, title(name))
    ws = open_workspace(options.get("workspace", [""])[-1], options.get("host", []))
    text, notes, code = execute(name, ws, of_command(ws, name), words, options)
    if text:
        _write(1, text)
    for line in notes:
        _write(2, line)
    return code


def _widened(ws: Workspace, caller: Caller, options: Options, is_write: bool) -> Caller:
    """Apply the flags that name another place. A write's are for its note, and open no wall."""
    given = [flag for flag in ("everywhere", "private", "in") if flag in options]
    if not given:
        return caller
    if caller.is_scripted:
        raise UsageError(f"a scripted run has only its project's memory; leave out --{given[0]}")
    if given[1:]:
        raise UsageError(f"--{given[0]} and --{given[1]} name different places; give one")
    if given == ["in" if is_write else "private"]:
        right = "a write takes --private or --everywhere" if is_write else "give --in private"
        raise UsageError(f"--{given[0]} does not go with this command; {right}")
    if is_write:
        return caller
    if given == ["in"]:
        return caller._replace(only=projects.marks_of(ws, options["in"][-1]))
    return caller._replace(crosses=True)


def _report(call: Call, result: Result) -> tuple[str, list[str]]:
    skipped = [f"skipped {path}: {why}" for path, why in call.ws.skipped.items()]
    if skipped[_MOST_SKIPS:]:
        skipped[_MOST_SKIPS:] = [f"skipped {len(skipped) - _MOST_SKIPS} more; see memcheck"]
    if not call.caller.session and (notice := projects.notice(call.ws, call.caller)):
        call.ws.notice(notice)  # in a session, the hook tells the person
    if call.withheld is not None:
        result.data["elsewhere"] = call.withheld
    if call.withheld:
        result.text += "\n" + walls.elsewhere(call.caller, f"{call.withheld:,} more")
    if call.has("json"):
        data = jsonfile.with_strings(result.data | {"notices": call.ws.notices}, masking.mask)
        text = printable(json.dumps(data, ensure_ascii=False), "\\u{:04x}")
    else:
        text = printable(masking.mask(result.text))
    foreign = map(call.ws.relative, sorted(call.ws.not_utf8)[:_MOST_SKIPS])
    faults = [f"{path} is not UTF-8; {files.CONVERT}" for path in foreign] + skipped
    if faults:
        from ..memory.catalog import unnamed

        faults = list(dict.fromkeys(unnamed(call.ws, call.caller, faults)))
    return text, [_one_line(f"note: {line}") for line in call.ws.notices + faults]


def _one_line(text: str) -> str:
    return printable(one_line(masking.mask(text)))


def _write(fd: int, text: str) -> None:
    """Always UTF-8, whatever the locale. A reader that has gone, such as `head`, is no fault."""
    try:
        files.write_all(fd, (text + "\n").encode("utf-8", "replace"))
    except BrokenPipeError:
        return
