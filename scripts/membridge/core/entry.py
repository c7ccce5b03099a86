"""A kind of memory, one file of it, and the one shape in which every file offers its content."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from . import Json, NamedTuple, workspace
from .masking import mask
from .text import digest
from .workspace import Workspace

# The two places that are no project. No project's mark can have an angle bracket.
PRIVATE, EVERYWHERE = "", "<everywhere>"

# What our writers and MeshMorize put around a statement when they copy it.
_LABEL = (
    r"(?:\[[ xX]\] )?(?:\d{4}-\d\d-\d\d: )?"
    r"(?:(?:Decision|Fact|Note|User|Agent|Task (?:added|waiting|done|dropped)|Quarter \d \w+): )?"
)
_LABEL_STARTS = ("[", "1", "2", "Decision", "Fact", "Note", "User", "Agent", "Task", "Quarter")
_CARRIED = ("when", "also", "kind:due", "kind:every", "kind:until")
SOURCE = " (source: "
FORGOTTEN = "(forgotten)"
# On a log entry that is always in view.
PINNED = "kind:pin"
# On an entry that every project may see.
SHARED = "kind:everywhere"
# On a step of a task in a project's own list. Its text starts with the list's name.
LISTED = "kind:listed"
# On captured turns: of a headless run, taken back by the person, and the session's short name.
SCRIPTED, WITHDRAWN, SESSION = "kind:scripted", "kind:withdrawn", "kind:in@"
# What --due, --every and --until said. Each is followed by its value.
TIMING = DUE, EVERY, UNTIL = "kind:due@", "kind:every@", "kind:until@"


class Layer(NamedTuple):
    """Other rooms ask for a trait. The name is for users."""

    name: str
    appended: bool = False  # later lines were written later
    log: bool = False  # holds the echoes of other layers, and the marks of corrections
    echoed: bool = False  # its writes are also logged
    conversation: bool = False  # entries are turns, each with a speaker
    prose: bool = False  # free-form notes, which a newer note may outdate
    records: bool = False  # an entry has nothing to do with the one beside it
    one_per_file: bool = False  # a file is one statement, so it goes with its entry
    named: bool = False  # we make its file names from the user's words
    in_view: bool = False  # a host may load it on every turn
    tasks: bool = False  # its files are lists of tasks
    recaps: bool = False  # beside its entries, it holds extracts of others
    searched: bool = True
    members: str = ""  # the names in its JSON records, which are nobody's words


# A file that only repeats other files, such as LATEST.md or a backup.
COPY = Layer("copy", searched=False)


class Source:
    """`parse` turns the file's text into entries, and `name` counts towards their matches.

    With no `parse` the file is plain Markdown, so a search may scan its bytes and parse only
    the lines around a match. With no `file`, `parse` reads the entries from elsewhere.
    With a `place`, all that has no mark in the file belongs there.
    """

    held = b""  # its text as UTF-8, if that was read in choosing the files for a search

    def __init__(
        self,
        ws: Workspace,
        file: str,
        layer: Layer,
        parse: Callable[[Source, str], list[Entry]] | None = None,
        date: str = "",
        name: str = "",
        place: str = PRIVATE,
    ) -> None:
        self.file, self.path, self.layer = file, ws.relative(file), layer
        self.parse, self.date, self.name = parse, date, name
        is_shared = not place and ws.shared and f"{file}/".startswith(ws.shared)
        self.place = EVERYWHERE if is_shared else place
        self.project = "" if place == EVERYWHERE else place


def file_of(stem: str, place: str) -> str:
    """Return the name of a place's own file, such as 2027-01-04.shop.md, or shop.md with no stem.

    After a hyphen, the place would pass for a subject, as in 2027-01-04-lease-call.md.
    """
    name = "everywhere" if place == EVERYWHERE else place.replace("/", "%2F")
    return ".".join(filter(None, (stem, name, "md")))


def place_named(file: str) -> str:
    """Return the place of a file that has no stem."""
    name = (workspace.twin_of(file, surely=True) or file)[:-3].replace("%2F", "/")
    return EVERYWHERE if name == "everywhere" else name


class Entry:
    """A list item, paragraph, table row, fenced block or JSON record.

    `date` and `time` are empty when unknown. `headings` count towards a match, and so do its file's
    `labels`, the `lead_in` above its list and a row's `columns`. `marks` are our hidden comments.
    `subject` is the heading, entity or topic without which the text would say something else.
    A layer that tracks corrections itself sets `replaced` and `successor`. `owner` is the place of
    the file or section around it, and `state` is that of an item in a list of tasks.
    """

    labels = lead_in = columns = state = ""
    record: Json = None  # the JSON that it was read from
    replaced = False
    successor: Entry | None = None
    _gist = "", ""  # a text and its gist, which every comparison asks for

    def __init__(
        self,
        source: Source,
        line: int,
        end_line: int,
        text: str,
        date: str = "",
        time: str = "",
        headings: tuple[str, ...] = (),
        marks: tuple[str, ...] = (),
        subject: str = "",
    ) -> None:
        self.path, self.layer, self.line, self.end_line = source.path, source.layer, line, end_line
        self.text, self.date, self.time = text, date, time
        self.headings, self.marks, self.subject = headings, marks, subject
        self.owner = source.place

    @property
    def address(self) -> str:
        return f"{self.path}:{self.line}"

    @property
    def when(self) -> str:
        return f"{self.date} {self.time}".strip()

    @property
    def order(self) -> tuple[str, str, int]:
        """Sorts oldest first. Lines settle a tie only in files that are appended to."""
        return self.date, self.time, self.line if self.layer.appended else 0

    @property
    def is_forgotten(self) -> bool:
        """True of what `forget` leaves of a correction: its mark alone."""
        return self.text == FORGOTTEN

    @property
    def speaker(self) -> str:
        """Who said a turn of a conversation, as in `Sam: …`. A note has no speaker."""
        label, colon, _ = self.text[:60].partition(": ")
        return label if colon and self.layer.conversation else ""

    @property
    def shown(self) -> str:
        """The text, without a secret that only its column or its heading labels."""
        if self.columns:
            return mask(f"{self.columns}\n|-|\n{self.text}").rpartition("\n")[2]
        if self.headings and " " not in self.text and "\n" not in self.text:
            return mask(f"# {self.headings[-1]}\n{self.text}").rpartition("\n")[2]
        return self.text

    @property
    def statement(self) -> str:
        """The text, made to stand alone."""
        return f"{self.subject} — {self.text}" if self.subject else self.text

    @property
    def gist(self) -> str:
        """The words, without the labels and spacing in which their copies differ."""
        text = self.text
        if text is self._gist[0]:
            return self._gist[1]
        if text.startswith(_LABEL_STARTS):
            text = re.sub(_LABEL, "", text, count=1)
        if text.endswith(")"):
            text = text.rpartition(SOURCE)[0] or re.sub(r" \(\d{4}-\d\d-\d\d\)$", "", text)
        self._gist = self.text, _plain(text).rstrip(".…")
        return self._gist[1]

    @property
    def identity(self) -> str:
        """What is stated, and of what. A record, its echo and its promotion share it."""
        said = f"{_plain(self.subject)} — {self.gist}" if self.subject else self.gist
        marked = self.marked("project") if self.marks and LISTED not in self.marks else ()
        return f"{_plain(marked[0])} — {said}" if marked and marked[0] else said

    @property
    def digest(self) -> str:
        """Names the identity and its day in a mark, wherever the lines move."""
        return digest(f"{self.date}\n{self.identity}")

    @property
    def digests(self) -> set[str]:
        """Every digest by which a stored mark may name it. Early releases left out the subject."""
        bare = self.identity if self.layer.records or self.marked("project") else self.gist
        # They also took no day from front matter, or from a name such as 2025/12/23.md.
        was_dated = f"/{self.date}" in self.path or (self.time and not self.layer.log)
        days = (self.date, "") if self.layer.prose and not was_dated else (self.date,)
        named = {f"{self.date}\n{self.identity}", *(f"{day}\n{bare}" for day in days)}
        return set(map(digest, named))

    @property
    def also(self) -> str:
        """The other words by which its writer said to find it."""
        return " ".join(self.marked("also")).replace(",", " ") if self.marks else ""

    @property
    def occasions(self) -> str:
        """The words of the occasions on which its writer said that it should come up."""
        return " ".join(self.marked("when")).replace(",", " ") if self.marks else ""

    @property
    def place(self) -> str:
        """A project's mark, EVERYWHERE or PRIVATE."""
        return (self.marks and place_of(self.marks)) or self.owner

    @property
    def project(self) -> str:
        return "" if (place := self.place) == EVERYWHERE else place

    @property
    def session(self) -> str:
        """The short name of a turn's session. Older turns have none."""
        return next((mark[len(SESSION) :] for mark in self.marks if mark.startswith(SESSION)), "")

    @property
    def is_open_task(self) -> bool:
        return self.state in ("in_progress", "pending")

    def marked(self, name: str) -> list[str]:
        return [mark[len(name) + 1 :] for mark in self.marks if mark.startswith(name + ":")]

    def as_json(self) -> dict[str, Json]:
        return {
            "path": self.path,
            "line": self.line,
            "end_line": self.end_line,
            "layer": self.layer.name,
            "date": self.date or None,
            "time": self.time or None,
            "text": self.shown,
        }


def place_of(marks: Sequence[str]) -> str:
    named = (mark.removeprefix("project:") for mark in marks if mark.startswith("project:"))
    return next(named, EVERYWHERE * (SHARED in marks))


def place_marks(place: str) -> tuple[str, ...]:
    """Return the mark that puts an entry in a place. What is private has none."""
    if place == EVERYWHERE:
        return (SHARED,)
    return (f"project:{','.join(re.findall(r'[^ ,;<>]+', place))}",) if place else ()


def mark_name(mark: str) -> str:
    """Return what a mark is, without its value: `also`, or `kind:due`."""
    return mark.partition("@" if mark.startswith("kind:") else ":")[0]


def carried(marks: Sequence[str]) -> tuple[str, ...]:
    """Return the marks that go along when a note is moved or reworded."""
    return tuple(mark for mark in marks if mark_name(mark) in _CARRIED)


def timing(marks: Sequence[str]) -> tuple[str, ...]:
    return tuple(sorted(mark for mark in marks if mark.startswith(TIMING)))


def untimed(marks: Sequence[str]) -> tuple[str, ...]:
    return tuple(mark for mark in marks if not mark.startswith(TIMING))


def completed(marks: Sequence[str], others: Sequence[str]) -> tuple[str, ...]:
    """Add those of some other marks whose names are not there yet."""
    given = set(map(mark_name, marks))
    return (*marks, *(mark for mark in others if mark_name(mark) not in given))


def retimed(old: Sequence[str], new: Sequence[str]) -> tuple[str, ...]:
    """Return the marks of a note that is sent again. It keeps its timing, until a new --due."""
    return completed(new, () if "kind:due" in map(mark_name, new) else timing(old))


def _plain(text: str) -> str:
    return " ".join(text.replace("\\", "").lower().split())
