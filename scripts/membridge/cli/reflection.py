"""dream and review."""

from __future__ import annotations

from ..core.errors import UsageError
from ..core.text import clip, count, quote
from ..features import capture, outline
from ..features import dream as dreaming
from ..features import review as reviewing
from ..language import dates
from .call import Call, Result

_CANDIDATES = 12
_REVIEW_CHARS = 6000
_CATCH_UP_SECONDS = 5.0


def dream(call: Call) -> Result:
    found = (
        dreaming.apply(call.ws, call.caller)
        if call.has("apply")
        else dreaming.candidates(call.ws, call.caller)
    )
    passing = sum(not candidate.failures for candidate in found)
    outcome = "promoted to the pins" if call.has("apply") else "would be promoted by --apply"
    lines = [f"{count(len(found), 'candidate')}; {passing} {outcome}."]
    for each in found[:_CANDIDATES]:
        parts = ", ".join(f"{name} {value:.2f}" for name, value in each.parts.items())
        lines += [
            f"{each.entry.address} {each.score:.2f} {each.verdict}",
            f"  {clip(each.entry.statement, 160)}",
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
    if sum(map(call.has, ("on", "pending", "done"))) > 1:
        raise UsageError("give only one of --on, --pending and --done")
    if call.has("pending") or call.has("done"):
        return _pending(call)
    day, last = dates.span(call.option("on") or "today", call.ws.now.date())
    if day != last:
        raise UsageError("review takes one day, not a period")
    capture.catch_up(call.ws, _CATCH_UP_SECONDS)
    sections = reviewing.sections(call.ws, call.caller, day)
    title = f"Review of {day}. Log what is missing, settle conflicts, close stalled tasks."
    if not any(section.items for section in sections.values()):
        title = f"Nothing to review for {day}."
    data = {"date": day} | {key: _standing_alone(section) for key, section in sections.items()}
    return Result(outline.fit(title, list(sections.values()), _REVIEW_CHARS), data)


def _pending(call: Call) -> Result:
    from ..features import pending

    if call.has("done"):
        marked = pending.finish(call.ws, call.caller)
        return Result(f"{count(marked, 'message')} marked as reviewed.", {"marked": marked})
    capture.catch_up(call.ws, _CATCH_UP_SECONDS)
    given, more = pending.page(call.ws, call.caller)
    data = {"messages": [t.as_json() | {"text": pending.words(t)} for t in given], "more": more}
    if not given:
        return Result("Nothing is waiting for review.", data)
    rest = f" Then run --pending again: {count(more, 'more message waits', 'more messages wait')}."
    task = (
        "Log each lasting rule, preference, fact or decision among these with auto_log and --when. "
        f"Then run mem-bridge review --done.{rest if more else ''}"
    )
    lines = [pending.line(call.ws, turn) for turn in given]
    return Result(quote("recall", "\n".join(lines)) + "\n" + task, data)


def _standing_alone(section: outline.Section) -> list[str]:
    headings = [spot.heading for spot in section.spots] or [""] * len(section.items)
    return [f"{h} — {item}" if h else item for h, item in zip(headings, section.items)]
