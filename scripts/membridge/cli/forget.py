"""forget."""

from __future__ import annotations

from .. import hosts
from ..core import walls
from ..core.entry import Entry
from ..core.errors import UsageError
from ..core.source import COPY, Source
from ..core.text import clip, count
from ..core.typed import Json
from ..features import forget as forgetting
from ..features import undo
from ..features.phrase import Phrase
from ..layers import longterm
from .call import Call, Result, progress

_UNCONFIRMED = 20
_LISTED = 60
_HOST_STORES = "the host's own stores (transcripts, queue, search index, jobs)"
_BEYOND_REACH = ["git history", "backups"]


def forget(call: Call) -> Result:
    if call.has("entry") == bool(call.words):
        raise UsageError("give either a phrase or --entry PATH:LINE; see mem-bridge forget --help")
    try:
        return _entry(call) if call.has("entry") else _phrase(call)
    finally:
        progress("")


def _phrase(call: Call) -> Result:
    ws, phrase, applies = call.ws, Phrase(call.text(0)), call.has("apply")
    caller = call.caller._replace(forgotten=())  # what is hidden is still to be removed
    preview = forgetting.Preview(ws, caller, " ".join(phrase.words))
    reach = forgetting.Reach(ws, caller, phrase, preview if applies else None)
    found = after = forgetting.find(reach, [], progress)
    others, names = forgetting.elsewhere(ws, phrase, progress), forgetting.named(reach, found)
    if applies:
        with ws.writing():
            found = forgetting.find(reach, found, progress)
            gone = [entry for each in found for entry in each.gone]
            _confirm(call, len(gone))
            forgetting.apply(reach, found, progress)
            preview.close()
        # What has moved up, or has been renamed, is named where it is now.
        after = forgetting.find(reach, found, progress)
        near = [entry for each in after for entry in each.gone + each.left]
        said = ["Capture will not bring back what was said until now."]
    else:
        preview.save([entry for each in found for entry in each.gone])
        gone = [entry for each in found for entry in forgetting.as_parsed(ws, each)]
        near = [entry for each in found for entry in each.left]
        said = [f"{name} would be renamed to 'forgotten'" for name in names]
    spared = [entry for each in after for entry in each.spared]
    left = {
        "Written since the preview, so they stay; preview again": walls.visible(caller, spared),
        "Near forms stay; to remove one, forget it as well": forgetting.seen(ws, call.caller, near),
        "Other files are not edited, and have it": forgetting.seen(ws, caller, others),
    }
    ws.elsewhere = sum(walls.is_counted(caller, entry) for entry in spared)
    confirm = f" --confirm {len(gone)}" * (len(gone) > _UNCONFIRMED)
    result = _report(call, gone, said, left, confirm)
    result.code = int(not (gone or names or ws.elsewhere or applies))
    return result


def _entry(call: Call) -> Result:
    if call.values("entry")[1:]:
        raise UsageError("--entry takes one place, since the lines below it move up")
    ws, caller, address = call.ws, call.caller, call.values("entry")[0]
    plan, preview = (
        undo.plan(ws, caller, address, progress),
        forgetting.Preview(ws, caller, address),
    )
    gone = plan.copies + plan.extracts
    if call.has("apply"):
        if not preview.covers(plan.copies[0]):
            raise UsageError(f"{address} is not the entry that was previewed; preview it again")
        if call.has("confirm"):
            _confirm(call, len(gone))
        with ws.writing():
            undo.apply(ws, caller, plan)
            preview.close()
    else:
        preview.save(gone)
    verb = "Holds" if call.has("apply") else "Would hold"
    revived = walls.visible(caller, plan.revived)
    said = [f"{verb} again: {entry.address} {clip(entry.statement, 200)}" for entry in revived]
    left = {"The same, written separately, stays": walls.shown(ws, caller, plan.left)}
    result = _report(call, gone, said, left, "")
    result.data["restored"] = [entry.as_json() for entry in revived]
    return result


def _confirm(call: Call, total: int) -> None:
    if (total > _UNCONFIRMED or call.has("confirm")) and call.option("confirm") != str(total):
        raise UsageError(f"{total} entries hold that; preview them, then add --confirm {total}")


def _report(
    call: Call, gone: list[Entry], said: list[str], left: dict[str, list[Entry]], flags: str
) -> Result:
    """Once applied, the words are not printed again: the host would store them."""
    applied = call.has("apply")
    total = (
        f"{count(len(gone), 'entry', 'entries')} in {count(len({e.path for e in gone}), 'file')}"
    )
    shown = [] if applied else gone

    def is_mute(entry: Entry) -> bool:
        return applied or entry.place in call.caller.ignored or entry in call.caller.forgotten

    def line(entry: Entry) -> str:
        address = "(a copy in a private file)" if _is_private_copy(call, entry) else entry.address
        return address if is_mute(entry) else f"{address} {_words(entry)}".rstrip()

    def as_json(entry: Entry) -> Json:
        where = {"path": "", "line": 0, "end_line": 0} if _is_private_copy(call, entry) else {}
        return entry.as_json() | where | {"text": "" if is_mute(entry) else clip(entry.shown, 2000)}

    # All that goes is listed, however long: what stays can be cut.
    lines = [f"Removed {total}."] * applied + list(map(line, shown)) + said
    for title, entries in left.items():
        lines += [f"{title}:", *(f"  {line(e)}" for e in entries[:_LISTED])] * bool(entries)
        lines += [f"  {len(entries) - _LISTED} more: use --json"] * (len(entries) > _LISTED)
    if not applied:
        lines.append(f"{total}. Nothing was changed; to forget it, add --apply{flags}.")
    kept = [host.keeps for host in hosts.readable(call.ws) if host.keeps]
    unclean = (kept or [_HOST_STORES]) + _BEYOND_REACH + list(call.ws.skipped)
    lines.append(f"Cannot be cleaned from here: {'; '.join(unclean)}.")
    staying = [entry for entries in left.values() for entry in entries]
    data: dict[str, Json] = {"count": len(gone), "applied": applied}
    if call.has("json"):
        data["entries"] = list(map(as_json, shown))
        data["left"] = list(map(as_json, staying))
        data["not_cleaned"] = unclean + list(dict.fromkeys(entry.path for entry in staying))
    return Result("\n".join(lines), data)


def _words(entry: Entry) -> str:
    subject = f"{entry.subject} — " if entry.subject and entry.layer.searched else ""
    return clip(subject + entry.shown, 120)


def _is_private_copy(call: Call, entry: Entry) -> bool:
    """A model opens the files that it is told of, so a project is told of none of these."""
    is_copy = entry.layer.recaps or not entry.layer.searched or entry.path == longterm.MEMORY
    return is_copy and not walls.opens(
        call.caller, Source(call.ws, call.ws.path(entry.path), COPY).place
    )
