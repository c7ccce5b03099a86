"""The records of a Claude Code transcript. A fork copies them with the same `uuid` and time."""

from __future__ import annotations

from ...core.jsonfile import dig
from ...core.typed import Json
from ..coding.store import NOTHING, Record, texts
from ..turns import ANSWER, PLAN
from . import is_headless, prompts

_NOT_SPEECH = ("isSidechain", "isMeta", "isCompactSummary")


def read(_path: str, event: Json) -> Record:
    kind = dig(event, "type", "")
    if kind == "relocated":  # by /cd
        return Record(folder=dig(event, "relocatedCwd", ""), moves=True)
    if kind == "system":
        return Record(compacts=event.get("subtype") == "compact_boundary")
    if kind == "cost-state":  # written on the way out
        return Record(closes=True)
    if event.get("isApiErrorMessage"):
        return Record(role="assistant")
    follows = str(event.get("parentUuid", ""))[:8]
    if kind == "user" and event.get("isMeta") and not event.get("isSidechain"):
        return Record(follows=follows)  # a slash command may be the first thing after a rewind
    if kind not in ("user", "assistant", "attachment") or any(map(event.get, _NOT_SPEECH)):
        return NOTHING
    record = Record(id=dig(event, "uuid", ""), folder=dig(event, "cwd", ""))
    message, attached = dig(event, "message", {}), dig(event, "attachment", {})
    if plan := dig(event, "planContent", "") or dig(event, "toolUseResult.plan", ""):
        return record._replace(role="assistant", text=plan, kinds=(PLAN,))
    if answers := _answers(dig(event, "toolUseResult", {})):
        return record._replace(role="user", answers=answers, kinds=(ANSWER,))
    if kind == "user":
        record = _asked(record, event, message.get("content"))
        if not record.text:
            return record
        # An editor that is built on the SDK marks what its person typed.
        is_typed = "origin" in event or not is_headless(dig(event, "entrypoint", ""))
        is_scripted = bool(event.get("entrypointInherited")) or not is_typed
        return record._replace(follows=follows, is_scripted=is_scripted)
    if kind == "assistant" and message.get("model") != "<synthetic>":
        said = "\n".join(texts(message.get("content")))
        is_reply = bool(said) and message.get("stop_reason") != "tool_use"
        return record._replace(role="assistant", text=said, settles=is_reply)
    # A message sent in the middle of a turn has no record of its own.
    if attached.get("type") == "queued_command" and attached.get("commandMode") == "prompt":
        return _asked(record, attached, attached.get("prompt"))
    return NOTHING


def _asked(record: Record, about: Json, content: Json) -> Record:
    if about.get("isMeta") or dig(about, "origin.kind", "human") != "human":
        return record
    if any(dig(block, "type", "") == "tool_result" for block in dig(about, "message.content", [])):
        return record
    blocks = texts(content)
    said = "\n".join(filter(None, map(prompts.typed, blocks)))
    is_withdrawn = any(block.startswith(prompts.INTERRUPT) for block in blocks)
    return record._replace(role="user", text=said, settles=is_withdrawn)


def _answers(result: Json) -> tuple[tuple[str, str], ...]:
    """Pair each question of a dialog with what the person chose, and any remark of theirs."""
    notes = dig(result, "annotations", {})
    return tuple(
        (question, "; ".join(filter(None, (str(answer), dig(notes.get(question), "notes", "")))))
        for question, answer in dig(result, "answers", {}).items()
    )
