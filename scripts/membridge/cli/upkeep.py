"""forget, dream and review."""

from __future__ import annotations

from ..core.errors import UsageError
from ..core.text import clip, count
from ..features import capture, packet
from ..features import dream as dreaming
from ..features import forget as forgetting
from ..features import review as reviewing
from ..language import dates
from .call import Call, Result

_UNCONFIRMED = 20
_PREVIEWED = 60
_CANDIDATES = 12
_REVIEW_CHARS = 6000
_CATCH_UP_SECONDS = 5.0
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


def dream(call: Call) -> Result:
    found = dreaming.apply(call.ws) if call.has("apply") else dreaming.candidates(call.ws)
    passing = sum(not candidate.failures for candidate in found)
    outcome = "promoted to MEMORY.md" if call.has("apply") else "would be promoted by --apply"
    lines = [f"{count(len(found), 'candidate')}; {passing} {outcome}."]
    for each in found[:_CANDIDATES]:
        parts = ", ".join(f"{name} {value:.2f}" for name, value in each.parts.items())
        lines += [
            f"{each.entry.place} {each.score:.2f} {each.verdict}",
            f"  {clip(each.entry.text, 160)}",
            f"  {parts}",
        ]
    if found[_CANDIDATES:]:
        lines.append(f"{len(found) - _CANDIDATES} more: use --json")
    candidates = [
        each.entry.as_json()
        | {"score": round(each.score, 3), "parts": {k: round(v, 3) for k, v in each.parts.items()}}
        | {"recalls": each.recalls, "queries": each.queries, "passed": not each.failures}
        | {"reasons": each.failures, "promoted": each.promoted}
        for each in found
    ]
    return Result("\n".join(lines), {"candidates": candidates, "applied": call.has("apply")})


def review(call: Call) -> Result:
    day, last = dates.span(call.option("on") or "today", call.ws.now.date())
    if day != last:
        raise UsageError("review takes one day, not a period")
    capture.catch_up(call.ws, _CATCH_UP_SECONDS)
    sections = reviewing.sections(call.ws, day)
    title = f"Review of {day}. Log what is missing, settle conflicts, close stalled tasks."
    if not any(section.items for section in sections.values()):
        title = f"Nothing to review for {day}."
    data = {"date": day} | {key: section.items for key, section in sections.items()}
    return Result(packet.fit(title, list(sections.values()), _REVIEW_CHARS), data)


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
