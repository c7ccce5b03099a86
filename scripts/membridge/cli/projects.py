"""projects: list them, rename one, merge two, or undo a merge."""

from __future__ import annotations

import shlex

from ..core import walls
from ..core.entry import Entry
from ..core.errors import UsageError
from ..core.source import EVERYWHERE, PRIVATE
from ..core.text import clip, count
from ..core.typed import Json
from ..core.workspace import Workspace
from ..formats import blocks, markdown
from ..hosts import projects as known
from ..hosts.projects import Claim, label
from ..layers import catalog
from .call import Call, Result

_NAME_CHARS = 60


def projects(call: Call) -> Result:
    if call.caller.is_scripted:
        raise UsageError("a scripted run has only its project's memory; use a terminal")
    action, names = call.text(0, 1), [call.name(n) for n in range(1, len(call.words))]
    actions = {("rename", 2): _rename, ("merge", 2): _merge, ("split", 1): _split}
    if call.words and (action, len(names)) not in actions:
        raise UsageError("give rename OLD NEW, merge FROM INTO, split NAME, or nothing for a list")
    done = actions[action, len(names)](call.ws, names) if call.words else ""
    listed = _listed(call)
    text = done or "\n".join(map(_line, listed)) or "There are no projects yet."
    return Result(text, {"projects": listed})


def _rename(ws: Workspace, names: list[str]) -> str:
    claims, new = _claims(ws, names[0]), names[1]
    if new != known.plain_name(new) or len(new) > _NAME_CHARS:
        raise UsageError(
            f"a name is one word of at most {_NAME_CHARS} characters, without / , ; < >"
        )
    others = (each for each in known.load(ws) if each not in claims)
    if new.casefold() in known.taken_names(others):
        raise UsageError(f"the name {new} is taken; choose another, or merge the two")
    old = label(ws, claims[0].mark)
    known.amend(ws, [claims[0].mark], rename=new)
    return f"Renamed {old} to {new}."


def _merge(ws: Workspace, names: list[str]) -> str:
    claims, into = _claims(ws, names[0]), _claims(ws, names[1])[0].mark
    old, new = label(ws, claims[0].mark), label(ws, into)
    if old == new:
        return f"They are one project already: {new}."
    marks = [each.mark for each in claims if each is claims[0] or not each.into]
    known.amend(ws, marks, into=into)
    return f"Merged {old} into {new}. To undo it: mem-bridge projects split {shlex.quote(old)}"


def _split(ws: Workspace, names: list[str]) -> str:
    """Undo the merge that took a name away, or else that project's last."""
    merged = [each for each in _claims(ws, names[0]) if each.into]
    if not merged:
        raise UsageError(f"nothing was merged into {names[0]}, so there is nothing to undo")
    named = [c for c in merged if names[0].casefold() in (c.name.casefold(), c.mark.casefold())]
    last = max(named or merged, key=lambda each: each.merged)
    known.amend(ws, [each.mark for each in merged if each.merged == last.merged], into="")
    mark, into = label(ws, last.mark), label(ws, last.into)
    return f"{mark} and {into} are apart again, each with what was written in it."


def _claims(ws: Workspace, name: str) -> list[Claim]:
    mark = known.marks_of(ws, name)[0]
    if mark in (PRIVATE, EVERYWHERE):
        raise UsageError(f"{name} is no project; to move a note there, use auto_log --replaces")
    return known.family(ws, mark)


def _listed(call: Call) -> list[Json]:
    """The latest first."""
    ws, caller = call.ws, call.caller._replace(crosses=True)
    stored: dict[str, list[Entry]] = {
        known.family(ws, each.mark)[0].mark: []
        for each in known.load(ws)
        if each.folders and walls.opens(caller, each.mark)
    }
    for source in catalog.sources(ws):
        for entry in markdown.read(ws, source) if source.layer.searched else []:
            is_said = not entry.is_forgotten and blocks.START not in entry.marks
            if entry.project and is_said and walls.allows(caller, entry):
                stored.setdefault(known.family(ws, entry.project)[0].mark, []).append(entry)
    listed = [_summary(ws, mark, entries) for mark, entries in stored.items()]
    return sorted(listed, key=lambda each: each["last"] or "", reverse=True)


def _summary(ws: Workspace, mark: str, entries: list[Entry]) -> Json:
    turns = [entry for entry in entries if entry.layer.conversation]
    return {
        "name": label(ws, mark),
        "folders": sorted({folder for each in known.family(ws, mark) for folder in each.folders}),
        # A note's echo and its pinned line have its words.
        "notes": len({entry.gist for entry in entries if not entry.layer.conversation}),
        "conversations": len({turn.session or turn.date for turn in turns}),
        "last": max((entry.date for entry in entries), default="") or None,
    }


def _line(project: Json) -> str:
    facts = [count(project["notes"], "note"), count(project["conversations"], "conversation")]
    facts += [f"last on {project['last']}"] * bool(project["last"])
    folders = f" ({clip(', '.join(project['folders']), 200)})" * bool(project["folders"])
    return f"- {project['name']}: {', '.join(facts)}{folders}"
