"""Where a session began, and whether a script runs it, as the hosts themselves mark that."""

from __future__ import annotations

import os

from ...core.jsonfile import dig, record
from ...core.typed import Json

_OPENING_LINES = 50


def is_scripted(event: Json) -> bool:
    """Tell whether a transcript's record is from a headless run.

    Claude Code marks each record. A terminal is `cli`, and editors have names of their own, such
    as `claude-vscode`. Codex marks the first: a terminal is `cli`, and its app server `vscode`.
    """
    entrypoint = dig(event, "entrypoint", "")
    if entrypoint.startswith("sdk-") or entrypoint.endswith("github-action"):
        return True
    return dig(event, "type", "") == "session_meta" and (
        dig(event, "payload.source", "") in ("exec", "mcp")
        or dig(event, "payload.originator", "") == "codex_exec"
    )


def is_headless(host: str, transcript: str | None) -> bool:
    """Tell whether the run that started this process is headless.

    Codex sets no variable for it, and has no transcript in `codex exec --ephemeral`.
    """
    if host == "claude-code" and (entrypoint := os.environ.get("CLAUDE_CODE_ENTRYPOINT")):
        return is_scripted({"entrypoint": entrypoint})
    return is_scripted(_opening(transcript)) or (host == "codex" and transcript is None)


def folder(transcript: str | None) -> str:
    first = _opening(transcript)
    return str(dig(first, "cwd", "") or dig(first, "payload.cwd", ""))


def _opening(path: str | None) -> Json:
    """Return the first record that names a folder."""
    if not (isinstance(path, str) and path.endswith(".jsonl") and os.path.isfile(path)):
        return {}
    try:
        with open(path, "rb") as file:
            for _, line in zip(range(_OPENING_LINES), file):
                event = record(line)
                if dig(event, "cwd", "") or dig(event, "payload.cwd", ""):
                    return event
    except OSError:  # capture reports it
        return {}
    return {}
