"""forget."""

from __future__ import annotations

from ..core.errors import UsageError
from ..core.text import clip, count
from ..features import forget as forgetting
from .call import Call, Result

_UNCONFIRMED = 20
_PREVIEWED = 60
_BEYOND_REACH = [
    "the host's own stores (transcripts, queue, search index, jobs)",
    "git history",
    "backups",
]


def forget(call: Call) -> Result:
    phrase = forgetting.Phrase(call.text(0))
    if not call.has("apply"):
        return _forgotten(call, phrase, forgetting.find(call.ws, phrase))
    with call.ws.writing():
        found = forgetting.find(call.ws, phrase)
        result = _forgotten(call, phrase, found)
        total = result.data["count"]
        if (total > _UNCONFIRMED or call.has("confirm")) and call.option("confirm") != str(total):
            raise UsageError(f"{total} entries hold that; preview them, then add --confirm {total}")
        forgetting.apply(call.ws, phrase, found)
    return result


def _forgotten(call: Call, phrase: forgetting.Phrase, found: forgetting.Found) -> Result:
    entries = [entry for _, traces in found for entry in traces]
    names, applied = forgetting.named(call.ws, phrase), call.has("apply")
    total = f"{count(len(entries), 'entry', 'entries')} in {count(len(found), 'file')}"
    if applied:  # the words are not printed again: the host would store them
        lines = [f"Removed {total}. Capture will not bring back what was said until now."]
    else:
        lines = [f"{entry.place} {clip(entry.text, 120)}" for entry in entries[:_PREVIEWED]]
        lines += [f"{len(entries) - _PREVIEWED} more: use --json"] * (len(entries) > _PREVIEWED)
        lines += [f"{name} would be renamed to 'forgotten'" for name in names]
        confirm = f" --confirm {len(entries)}" * (len(entries) > _UNCONFIRMED)
        lines.append(f"{total}. Nothing was changed; to forget it, add --apply{confirm}.")
    unclean = _BEYOND_REACH + list(call.ws.skipped)
    lines.append(f"Cannot be cleaned from here: {'; '.join(unclean)}.")
    listed = (
        [] if applied else [entry.as_json() | {"text": clip(entry.text, 2000)} for entry in entries]
    )
    data = {"count": len(entries), "applied": applied, "entries": listed, "not_cleaned": unclean}
    return Result("\n".join(lines), data, int(not (entries or names or applied)))
