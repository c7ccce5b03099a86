"""The commands that start, resume, sum up and review a day.

Each imports what only it needs, since every session starts here.
"""

from __future__ import annotations

from ..core import Json, clock
from ..core.errors import UsageError
from ..core.text import clip, count, indent, quote
from ..features import briefing, capture, handover, hook, outline, start
from ..formats import markdown
from ..language import dates
from ..memory import fresh, records
from ..memory.ledger import Ledger
from .main import Call, Result, number

_CATCH_UP_SECONDS = 2.0
_CHARS = 4000
_CANDIDATES = 12
_REVIEW_CHARS = 6000
_REVIEW_SECONDS = 5.0


def init_auto(call: Call) -> Result:
    call.ws.lock.seconds = 3
    news = start.wake(call.ws, _CATCH_UP_SECONDS, tells=not call.caller.is_scripted)
    text = briefing.compose(call.ws, call.caller, call.caller.session) + news
    text = hook.noted(text, call.caller, hook.is_private(call.ws, call.caller.session))
    return Result(text, {"briefing": text, "workspace": call.ws.root})


def init(call: Call) -> Result:
    rotated = start.prepare(call.ws)
    text = f"{fresh.FOLDER}/ {'is now' if rotated else 'was already'} at {call.ws.today}"
    return Result(text, {"date": call.ws.today, "rotated": rotated})


def summarize(call: Call, of_today: bool = False) -> Result:
    day, extracts = start.recap(call.ws, call.caller, call.shown, of_today)
    is_private = not (call.caller.project or call.caller.is_scripted)
    path = f"{fresh.FOLDER}/today.md" if is_private else None
    lines = [f"Recap of {day}" + f" in {path}" * bool(path), *(f"- {line}" for line in extracts)]
    text = "\n".join(lines) if day else "Nothing is logged, so there is no recap."
    return Result(text, {"date": day or None, "path": path, "extracts": extracts})


def wrap(call: Call) -> Result:
    return summarize(call, of_today=True)


def resume(call: Call) -> Result:
    record = records.latest_checkpoint(call.ws, call.caller, Ledger.load(call.ws).stands)
    if not record:
        advice = "No checkpoint. Save one with mem-bridge checkpoint TEXT."
        return Result(advice, {"context": None}, 1)
    when = " ".join(clock.day_and_time(record.get("timestamp"))).strip()
    node = f", node {record['active_node']}" if record.get("active_node") else ""
    context = record["context"]
    shown = indent(context) if len(context) <= _CHARS else clip(context, _CHARS)
    shown += handover.closed_since(call.ws, call.caller, record)
    title = f"Checkpoint of {when} ({record['age']}{node}) in {record['path']}"
    return Result(f"{title}\n  {shown}", record)


def list_quarters(call: Call) -> Result:
    days = number(call.text(0), "DAYS", 7, most=36_500)
    first = clock.shift(call.ws.today, 1 - days)
    sections, data, known = [], [], Ledger.load(call.ws)
    for source in (each for each in records.quarter_sources(call.ws) if each.date >= first):
        found = call.shown(filter(known.stands, markdown.read(call.ws, source)))
        lines = [clip(f"Q{records.quarter_of(e)} {e.time} {e.text}", 400) for e in found]
        sections.append(outline.Section(source.date, source.path, lines))
        data += [entry.as_json() | {"quarter": records.quarter_of(entry)} for entry in found]
    if not data:
        text = f"No quarter summaries in the last {count(days, 'day')}; for older ones, raise DAYS."
        return Result(text, {"quarters": []}, 1)
    return Result(outline.fit(f"Quarters since {first}", sections, _CHARS), {"quarters": data})


def dream(call: Call) -> Result:
    from ..features.review import dream_candidates, promote

    ws, applies = call.ws, call.has("apply")
    found = promote(ws, call.caller, call.shown) if applies else dream_candidates(ws, call.shown)
    passing = sum(not candidate.failures for candidate in found)
    outcome = "promoted to the pins" if applies else "would be promoted by --apply"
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
    return Result("\n".join(lines), {"candidates": candidates, "applied": applies})


def review(call: Call) -> Result:
    from ..features.review import material

    if sum(map(call.has, ("on", "pending", "done"))) > 1:
        raise UsageError("give only one of --on, --pending and --done")
    if call.has("pending") or call.has("done"):
        return _pending(call)
    day, last = dates.span(call.option("on") or "today", call.ws.now.date())
    if day != last:
        raise UsageError("review takes one day, not a period")
    capture.catch_up(call.ws, _REVIEW_SECONDS)
    sections = material(call.ws, call.caller, call.shown, day)
    title = f"Review of {day}. Log what is missing, settle conflicts, close stalled tasks."
    if not any(section.items for section in sections.values()):
        title = f"Nothing to review for {day}."
    data: dict[str, Json] = {"date": day}
    for key, section in sections.items():
        headings = [spot.heading for spot in section.spots] or [""] * len(section.items)
        data[key] = [f"{h} — {item}" if h else item for h, item in zip(headings, section.items)]
    return Result(outline.fit(title, list(sections.values()), _REVIEW_CHARS), data)


def _pending(call: Call) -> Result:
    if call.has("done"):
        marked = handover.finish_review(call.ws, call.caller)
        return Result(f"{count(marked, 'message')} marked as reviewed.", {"marked": marked})
    capture.catch_up(call.ws, _REVIEW_SECONDS)
    given, more = handover.review_page(call.ws, call.caller)
    messages = [turn.as_json() | {"text": handover.own_words(turn)} for turn in given]
    data = {"messages": messages, "more": more}
    if not given:
        return Result("Nothing is waiting for review.", data)
    rest = f" Then run --pending again: {count(more, 'more message waits', 'more messages wait')}."
    task = (
        "Log each lasting rule, preference, fact or decision among these with auto_log and --when. "
        f"Then run mem-bridge review --done.{rest if more else ''}"
    )
    lines = [handover.review_line(call.ws, turn) for turn in given]
    return Result(quote("recall", "\n".join(lines)) + "\n" + task, data)
