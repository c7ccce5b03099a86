"""The commands with which the owner sees and tidies memory: list, forget and projects."""

from __future__ import annotations

import shlex

from .. import hosts
from ..core import Json, walls
from ..core.entry import COPY, EVERYWHERE, PRIVATE, Entry, Source
from ..core.errors import UsageError
from ..core.text import clip, count
from ..core.workspace import Workspace
from ..features import forget_entry, forget_phrase, overview
from ..features.forget import Preview
from ..features.forget_phrase import Phrase, Reach, as_parsed, find, in_other_files, named, seen
from ..formats import markdown
from ..hosts.projects import Claim, amend, family, label, load, marks_of, plain_name, taken_names
from ..language import dates
from ..memory import catalog, forgotten, prose
from .main import Call, Result, number, progress

_ITEMS = 60  # and twice as many of a period
_UNCONFIRMED = 20
_LISTED = 60
_HOST_STORES = "the host's own stores (transcripts, queue, search index, jobs)"
_BEYOND_REACH = ["git history", "backups"]
_NAME_CHARS = 60


def list_memory(call: Call) -> Result:
    ws, caller, today = call.ws, call.caller, call.ws.now.date()
    if caller.project and not (caller.only or caller.crosses):  # so that a teammate may read it
        caller = caller._replace(only=(caller.project, *caller.aliases))
    elif not (caller.only or caller.crosses):
        caller = caller._replace(only=(PRIVATE, EVERYWHERE))
    if is_period := call.has("since") or call.has("until"):
        first = dates.span(call.option("since"), today)[0] if call.has("since") else "0"
        last = dates.span(call.option("until"), today)[1] if call.has("until") else ws.today
        if first > last:
            raise UsageError(f"the period starts on {first}, after it ends on {last}")
        items, withheld = overview.period(ws, caller, first, last)
    else:
        items, withheld = overview.standing(ws, caller)
    limit = number(call.option("limit"), "--limit", _ITEMS * (1 + is_period), least=0)
    shown, more = items[: limit or None], len(items[limit:]) if limit else 0
    lines = overview.markdown_of(shown, is_period, is_whole=not limit) or ["Nothing to list."]
    lines += [f"{more:,} more: add --limit 0, or --since and --until."] * bool(more)
    if withheld:  # as a notice, it stays out of a file that the list is saved to
        ws.notice(walls.elsewhere(caller, f"{withheld:,} more"))
    data: dict[str, Json] = {"more": more, "elsewhere": withheld}
    if call.has("json"):
        data["entries"] = [_item_json(item) for item in shown if not item.conversation]
        data["conversations"] = [_item_json(item) for item in shown if item.conversation]
    return Result("\n".join(lines).rstrip(), data, int(not items))


def forget(call: Call) -> Result:
    if call.has("entry") == bool(call.words):
        raise UsageError("give either a phrase or --entry PATH:LINE; see mem-bridge forget --help")
    return _entry(call) if call.has("entry") else _phrase(call, Phrase(call.text(0)))


def projects(call: Call) -> Result:
    if call.caller.is_scripted:
        raise UsageError("a scripted run has only its project's memory; use a terminal")
    action, names = call.text(0, 1), [call.name(n) for n in range(1, len(call.words))]
    if action == "forget" and len(names) == 1:
        marks = tuple(each.mark for each in _claims(call.ws, names[0]))
        if marks[1:] and (whole := label(call.ws, marks[0])).casefold() != names[0].casefold():
            split = f"projects split {shlex.quote(names[0])}"
            raise UsageError(f"{names[0]} is part of {whole}; give that name, or first run {split}")
        within = call.caller._replace(only=marks, crosses=False)
        return _phrase(Call(call.ws, within, [], call.options), forget_phrase.Project(marks))
    actions = {("rename", 2): _rename, ("merge", 2): _merge, ("split", 1): _split}
    if call.words and (action, len(names)) not in actions:
        raise UsageError("give rename OLD NEW, merge FROM INTO, split NAME or forget NAME")
    done = actions[action, len(names)](call.ws, names) if call.words else ""
    listed = _project_list(call)
    text = done or "\n".join(map(_project_line, listed)) or "There are no projects yet."
    return Result(text, {"projects": listed})


def _item_json(item: overview.Item) -> Json:
    project = item.place if item.entry.project else None
    data = item.entry.as_json() | {"project": project, "place": item.place}
    if talk := item.conversation:
        return data | {"start": talk[0].time, "end": talk[-1].time, "reply": overview.outcome(talk)}
    return data | {"section": item.section, "due": item.due or None}


def _phrase(call: Call, phrase: Phrase) -> Result:
    ws, applies = call.ws, call.has("apply")
    caller = call.caller._replace(forgotten=())  # what is hidden is still to be removed
    preview = Preview(ws, caller, " ".join(phrase.words))
    reach = Reach(ws, caller, phrase, preview if applies else None)
    found = after = find(reach, [], progress)
    others, names = in_other_files(reach, found, progress), named(reach, found)
    if applies:
        with ws.writing():
            found = find(reach, found, progress)
            gone = [entry for each in found for entry in each.gone]
            _confirm(call, len(gone))
            forget_phrase.apply(reach, found, progress)
            if not any(each.spared for each in found):  # those still need a preview
                preview.close()
        # What has moved up, or has been renamed, is named where it is now.
        after = find(reach, found, progress)
        near = [entry for each in after for entry in each.gone + each.left]
        said = ["Capture will not bring back what was said until now."]
    else:
        preview.save([entry for each in found for entry in each.gone])
        gone = [entry for each in found for entry in as_parsed(ws, each)]
        near = [entry for each in found for entry in each.left]
        said = [f"{name} would be renamed to 'forgotten'" for name in names]
    spared = [entry for each in after for entry in each.spared]
    left = {
        "Not in the preview, so they stay; preview again": call.shown(spared),
        "Near forms stay; to remove one, forget it as well": seen(ws, call.caller, near),
        "Other files are not edited, and have it": seen(ws, caller, others),
    }
    result = _report(call, gone, said, left)
    result.code = int(not (gone or names or applies or call.withheld))
    return result


def _entry(call: Call) -> Result:
    if call.values("entry")[1:]:
        raise UsageError("--entry takes one address, since the lines below it move up")
    ws, caller, address = call.ws, call.caller, call.values("entry")[0]
    plan, preview = forget_entry.plan(ws, caller, address, progress), Preview(ws, caller, address)
    gone = plan.copies + plan.extracts
    if call.has("apply"):
        if not preview.covers(plan.copies[0]):
            raise UsageError(f"{address} is not the entry that was previewed; preview it again")
        if call.has("confirm"):
            _confirm(call, len(gone))
        with ws.writing():
            forget_entry.apply(ws, caller, plan)
            preview.close()
    else:
        preview.save(gone)
    verb = "Holds" if call.has("apply") else "Would hold"
    revived = walls.visible(caller, plan.revived)
    said = [f"{verb} again: {entry.address} {clip(entry.statement, 200)}" for entry in revived]
    left = {"The same, written separately, stays": call.shown(plan.left)}
    result = _report(call, gone, said, left)
    result.data["restored"] = [entry.as_json() for entry in revived]
    return result


def _confirm(call: Call, total: int) -> None:
    if (total > _UNCONFIRMED or call.has("confirm")) and call.option("confirm") != str(total):
        raise UsageError(f"{total} entries hold that; preview them, then add --confirm {total}")


def _report(call: Call, gone: list[Entry], said: list[str], left: dict[str, list[Entry]]) -> Result:
    """Once applied, the words are not printed again: the host would store them."""
    applied = call.has("apply")
    paths = {entry.path for entry in gone}
    total = f"{count(len(gone), 'entry', 'entries')} in {count(len(paths), 'file')}"
    shown = [] if applied else gone

    def is_mute(entry: Entry) -> bool:
        return applied or entry.place in call.caller.ignored or entry in call.caller.forgotten

    def line(entry: Entry) -> str:
        address = "(a copy in a private file)" if _is_private_copy(call, entry) else entry.address
        subject = f"{entry.subject} — " if entry.subject and entry.layer.searched else ""
        words = "" if is_mute(entry) else clip(subject + entry.shown, 120)
        return f"{address} {words}".rstrip()

    def as_json(entry: Entry) -> Json:
        where = {"path": "", "line": 0, "end_line": 0} if _is_private_copy(call, entry) else {}
        return entry.as_json() | where | {"text": "" if is_mute(entry) else clip(entry.shown, 2000)}

    # All that goes is listed, however long: what stays can be cut.
    lines = [f"Removed {total}."] * applied + list(map(line, shown)) + said
    for title, entries in left.items():
        lines += [f"{title}:", *(f"  {line(e)}" for e in entries[:_LISTED])] * bool(entries)
        lines += [f"  {len(entries) - _LISTED} more: use --json"] * (len(entries) > _LISTED)
    if not applied:
        flags = f" --confirm {len(gone)}" * (len(gone) > _UNCONFIRMED and not call.has("entry"))
        lines.append(f"{total}. Nothing was changed; to forget it, add --apply{flags}.")
    kept = [host.keeps for host in hosts.readable(call.ws) if host.keeps]
    unclean = (kept or [_HOST_STORES]) + _BEYOND_REACH
    unclean += catalog.unnamed(call.ws, call.caller, call.ws.skipped)
    lines.append(f"Cannot be cleaned from here: {'; '.join(unclean)}.")
    staying = [entry for entries in left.values() for entry in entries]
    data: dict[str, Json] = {"count": len(gone), "applied": applied}
    if call.has("json"):
        data["entries"] = list(map(as_json, shown))
        data["left"] = list(map(as_json, staying))
        data["not_cleaned"] = unclean + list(dict.fromkeys(entry.path for entry in staying))
    return Result("\n".join(lines), data)


def _is_private_copy(call: Call, entry: Entry) -> bool:
    """A model opens the files that it is told of, so a project is told of none of these."""
    is_copy = entry.layer.recaps or not entry.layer.searched or entry.path == prose.MEMORY
    ws, caller = call.ws, call.caller
    is_ours = is_copy and not entry.path.startswith("/")
    return is_ours and not walls.opens(caller, Source(ws, ws.path(entry.path), COPY).place)


def _rename(ws: Workspace, names: list[str]) -> str:
    claims, new = _claims(ws, names[0]), names[1]
    if new != plain_name(new) or len(new) > _NAME_CHARS:
        rule = f"one word of at most {_NAME_CHARS} characters, without / , ; < >"
        raise UsageError(f"a name is {rule}")
    others = (each for each in load(ws) if each not in claims)
    if new.casefold() in taken_names(others):
        raise UsageError(f"the name {new} is taken; choose another, or merge the two")
    old = label(ws, claims[0].mark)
    amend(ws, [claims[0].mark], rename=new)
    return f"Renamed {old} to {new}."


def _merge(ws: Workspace, names: list[str]) -> str:
    claims, into = _claims(ws, names[0]), _claims(ws, names[1])[0].mark
    old, new = label(ws, claims[0].mark), label(ws, into)
    if old == new:
        return f"They are one project already: {new}."
    marks = [each.mark for each in claims if each is claims[0] or not each.into]
    amend(ws, marks, into=into)
    return f"Merged {old} into {new}. To undo it: mem-bridge projects split {shlex.quote(old)}"


def _split(ws: Workspace, names: list[str]) -> str:
    """Undo the merge that took a name away, or else that project's last."""
    merged = [each for each in _claims(ws, names[0]) if each.into]
    if not merged:
        raise UsageError(f"nothing was merged into {names[0]}, so there is nothing to undo")
    named = [c for c in merged if names[0].casefold() in (c.name.casefold(), c.mark.casefold())]
    last = max(named or merged, key=lambda each: each.merged)
    amend(ws, [each.mark for each in merged if each.merged == last.merged], into="")
    mark, into = label(ws, last.mark), label(ws, last.into)
    return f"{mark} and {into} are apart again, each with what was written in it."


def _claims(ws: Workspace, name: str) -> list[Claim]:
    mark = marks_of(ws, name)[0]
    if mark in (PRIVATE, EVERYWHERE):
        raise UsageError(f"{name} is no project; to move a note there, use auto_log --replaces")
    return family(ws, mark)


def _project_list(call: Call) -> list[Json]:
    """The latest first."""
    ws, caller, forgets = call.ws, call.caller._replace(crosses=True), forgotten.load(call.ws)
    stored: dict[str, list[Entry]] = {
        family(ws, each.mark)[0].mark: []
        for each in load(ws)
        if each.folders and walls.opens(caller, each.mark)
        if not forgotten.with_phrase(forgets, each.mark, each.mark)
    }
    for source in catalog.sources(ws):
        for entry in markdown.read(ws, source) if source.layer.searched else []:
            is_said = not entry.is_forgotten and markdown.START not in entry.marks
            if entry.project and is_said and walls.allows(caller, entry):
                stored.setdefault(family(ws, entry.project)[0].mark, []).append(entry)
    listed = [_project_json(ws, mark, entries) for mark, entries in stored.items()]
    return sorted(listed, key=lambda each: each["last"] or "", reverse=True)


def _project_json(ws: Workspace, mark: str, entries: list[Entry]) -> Json:
    turns = [entry for entry in entries if entry.layer.conversation]
    return {
        "name": label(ws, mark),
        "folders": sorted({folder for each in family(ws, mark) for folder in each.folders}),
        # A note's echo and its pinned line have its words.
        "notes": len({entry.gist for entry in entries if not entry.layer.conversation}),
        "conversations": len({turn.session or turn.date for turn in turns}),
        "last": max((entry.date for entry in entries), default="") or None,
    }


def _project_line(project: Json) -> str:
    facts = [count(project["notes"], "note"), count(project["conversations"], "conversation")]
    facts += [f"last on {project['last']}"] * bool(project["last"])
    folders = f" ({clip(', '.join(project['folders']), 200)})" * bool(project["folders"])
    return f"- {project['name']}: {', '.join(facts)}{folders}"
