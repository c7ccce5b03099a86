"""The lists of tasks, and what the log says of them."""

from __future__ import annotations

from collections.abc import Iterable

from ..core import twins
from ..core.entry import Entry
from ..core.source import Source
from ..core.workspace import Workspace
from ..formats import markdown
from ..layers import projects, working

# How the log's echo of each step begins.
OPENED, CLOSED = ("Task added: ", "Task waiting: "), ("Task done: ", "Task dropped: ")


def lists(sources: Iterable[Source]) -> list[Source]:
    """Pick the task lists: CONTEXT.md first, and none of a sync tool's twins."""
    found = [each for each in sources if each.layer.tasks]
    context = [each for each in found if each.path.endswith("CONTEXT.md")]
    placed = [each for each in found if each.path.startswith(working.TASKS)]
    placed = [each for each in placed if not twins.original(each.path, surely=True)]
    others = [each for each in found if each.layer is projects.LAYER]
    return context[:1] + placed + [s for s in others if s.path.lower().endswith(projects.NAMES)]


def every_list(ws: Workspace, folder: str = "") -> list[Source]:
    return lists([*working.sources(ws), *projects.sources(ws, folder)])


def open_in(ws: Workspace, sources: Iterable[Source]) -> list[Entry]:
    """Return the open tasks of some lists, behind whatever wall."""
    return [item for source in sources for item in markdown.read(ws, source) if item.is_open_task]


def is_step(step: Entry, task: Entry) -> bool:
    """Tell whether an entry of the log is about a task. Older steps have no folder's project."""
    return wording(step) == wording(task) and (step.project == task.project or bool(task.owner))


def wording(entry: Entry) -> str:
    said = entry.gist.removeprefix("[-] ")
    return f"{entry.subject.lower()} — {said}" if entry.subject else said
