"""A kind of memory, and one file of it."""

from __future__ import annotations

from collections.abc import Callable

from . import files, twins
from .errors import Fault
from .typed import TYPE_CHECKING, Json, NamedTuple
from .workspace import Workspace

if TYPE_CHECKING:
    from .entry import Entry


# The two places that are no project. No project's mark can have an angle bracket.
PRIVATE, EVERYWHERE = "", "<everywhere>"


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
    describe: Callable[[Json], str] = str  # gives a JSON record's text


# A file that only repeats other files, such as LATEST.md or a backup.
COPY = Layer("copy", searched=False)


class Source:
    """`parse` turns the file's text into entries, and `name` counts towards their matches.

    With no `parse` the file is plain Markdown, so a search may scan its bytes and parse only
    the lines around a match. With no `file`, `parse` reads the entries from elsewhere.
    With a `place`, all that has no mark in the file belongs there.
    """

    __slots__ = ("date", "file", "layer", "name", "parse", "path", "place")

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

    @property
    def project(self) -> str:
        return "" if self.place == EVERYWHERE else self.place


def file_of(stem: str, place: str) -> str:
    """Return the name of a place's own file, such as 2027-01-04.shop.md, or shop.md with no stem.

    After a hyphen, the place would pass for a subject, as in 2027-01-04-lease-call.md.
    """
    name = "everywhere" if place == EVERYWHERE else place.replace("/", "%2F")
    return ".".join(filter(None, (stem, name, "md")))


def place_named(file: str) -> str:
    """Return the place of a file that has no stem."""
    name = (twins.original(file, surely=True) or file)[:-3].replace("%2F", "/")
    return EVERYWHERE if name == "everywhere" else name


def names(ws: Workspace, folder: str, suffix: str) -> list[str]:
    """List a layer's folder, newest name first. One that cannot be read is skipped and named."""
    files.check_link(ws.path("memory"))  # without it, every answer would be "no record"
    try:
        listed = files.names(ws.path(folder))[::-1]
        return [name for name in listed if twins.bare(name).lower().endswith(suffix)]
    except (Fault, OSError) as error:
        ws.skip(ws.path(folder), error)
        return []
