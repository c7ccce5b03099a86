"""The records of a Claude Code transcript. A fork copies them with the same `uuid` and time."""

from __future__ import annotations

from ...core.jsonfile import dig
from ...core.typed import Json
from ..coding.store import Record, texts
from . import prompts

_NOT_SPEECH = ("isSidechain", "isMeta", "isCompactSummary", "isApiErrorMessage")
_NOTHING = Record()


def read(_session: str, event: Json) -> Record:
    kind = dig(event, "type", "")
    if kind == "system":
        return Record(compacts=event.get("subtype") == "compact_boundary")
    if kind not in ("user", "assistant", "attachment") or any(map(event.get, _NOT_SPEECH)):
        return _NOTHING
    record = Record(id=dig(event, "uuid", ""), folder=dig(event, "cwd", ""))
    record = record._replace(is_scripted=dig(event, "entrypoint", "").startswith("sdk-"))
    message, attached = dig(event, "message", {}), dig(event, "attachment", {})
    if kind == "user":
        return _asked(record, event, message.get("content"))
    if kind == "assistant" and message.get("model") != "<synthetic>":
        said = "\n".join(texts(message.get("content")))
        is_reply = bool(said) and message.get("stop_reason") != "tool_use"
        return record._replace(role="assistant", text=said, settles=is_reply)
    # A message sent in the middle of a turn has no record of its own.
    if attached.get("type") == "queued_command" and attached.get("commandMode") == "prompt":
        return _asked(record, attached, attached.get("prompt"))
    return _NOTHING


def _asked(record: Record, about: Json, content: Json) -> Record:
    if about.get("isMeta") or dig(about, "origin.kind", "human") != "human":
        return record
    if any(dig(block, "type", "") == "tool_result" for block in dig(about, "message.content", [])):
        return record
    blocks = texts(content)
    said = "\n".join(filter(None, map(prompts.typed, blocks)))
    is_withdrawn = any(block.startswith(prompts.INTERRUPT) for block in blocks)
    return record._replace(role="user", text=said, settles=is_withdrawn)
