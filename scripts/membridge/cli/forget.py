"""forget."""

from __future__ import annotations

from .. import hosts
from ..core import walls
from ..core.entry import Entry
from ..core.errors import UsageError
from ..core.text import clip, count
from ..core.typed import Json
from ..features import forget as forgetting
from ..features import undo
from ..features.phrase import Phrase
from .call import Call, Result, progress

_UNCONFIRMED = 20
_PREVIEWED = 60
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
    ws, phrase = call.ws, Phrase(call.text(0))
    found = forgetting.find(ws, phrase, [], progress)
    others, names = forgetting.elsewhere(ws, phrase, progress), forgetting.named(ws, phrase)
    if call.has("apply"):
        with ws.writing():
            found = forgetting.find(ws, phrase, found, progress)
            _confirm(call, sum(len(each.gone) for each in found))
            forgetting.apply(ws, phrase, found, progress)
        # What has moved up, or has been renamed, is named where it is now.
        after = forgetting.find(ws, phrase, found, progress)
        near = [entry for each in after for entry in each.gone + each.left]
        said = ["Capture will not bring back what was said until now."]
    else:
        near = [entry for each in found for entry in each.left]
        said = [
            f"{name} would be renamed to 'forgotten'"
            for name in names
            if not walls.hide_anything(call.caller)
        ]
    gone = [entry for each in found for entry in each.gone]
    left = {"Near forms stay; to remove one, forget it as well": near}
    left["Other files are not edited, and have it"] = others
    confirm = f" --confirm {len(gone)}" * (len(gone) > _UNCONFIRMED)
    result = _report(call, gone, said, left, confirm)
    result.code = int(not (gone or names or call.has("apply")))
    return result


def _entry(call: Call) -> Result:
    if call.values("entry")[1:]:
        raise UsageError("--entry takes one place, since the lines below it move up")
    plan = undo.plan(call.ws, call.caller, call.values("entry")[0], progress)
    gone = plan.copies + plan.extracts
    if call.has("apply"):
        if call.has("confirm"):
            _confirm(call, len(gone))
        with call.ws.writing():
            undo.apply(call.ws, call.caller, plan)
    verb = "Holds" if call.has("apply") else "Would hold"
    revived = walls.visible(call.caller, plan.revived)
    said = [f"{verb} again: {entry.address} {clip(entry.statement, 200)}" for entry in revived]
    result = _report(call, gone, said, {"The same, written separately, stays": plan.left}, "")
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
    shown = [] if applied else forgetting.seen(call.ws, call.caller, gone)
    left = {
        title: found if applied else forgetting.seen(call.ws, call.caller, found)
        for title, found in left.items()
    }
    lines = [f"Removed {total}."] if applied else _listed(shown, applied)
    lines += said
    for title, entries in left.items():
        lines += [f"{title}:", *(f"  {x}" for x in _listed(entries, applied))] * bool(entries)
    if not applied:
        lines.append(f"{total}. Nothing was changed; to forget it, add --apply{flags}.")
    kept = [host.keeps for host in hosts.readable(call.ws) if host.keeps]
    unclean = (kept or [_HOST_STORES]) + _BEYOND_REACH + list(call.ws.skipped)
    lines.append(f"Cannot be cleaned from here: {'; '.join(unclean)}.")
    staying = [entry for entries in left.values() for entry in entries]
    data: dict[str, Json] = {"count": len(gone), "applied": applied}
    if call.has("json"):
        data["entries"] = [_as_json(entry, applied) for entry in shown]
        data["left"] = [_as_json(entry, applied) for entry in staying]
        data["not_cleaned"] = unclean + list(dict.fromkeys(entry.path for entry in staying))
    return Result("\n".join(lines), data)


def _listed(entries: list[Entry], applied: bool) -> list[str]:
    shown = entries[:_PREVIEWED]
    lines = [e.address if applied else f"{e.address} {_words(e, 120)}".rstrip() for e in shown]
    return lines + [f"{len(entries) - len(shown)} more: use --json"] * (len(entries) > len(shown))


def _words(entry: Entry, most: int) -> str:
    subject = f"{entry.subject} — " if entry.subject and entry.layer.searched else ""
    return clip(subject + entry.shown, most)


def _as_json(entry: Entry, applied: bool) -> Json:
    return entry.as_json() | {"text": "" if applied else clip(entry.shown, 2000)}
