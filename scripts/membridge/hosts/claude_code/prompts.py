"""Tell a person's words from what Claude Code sends in their name."""

from __future__ import annotations

INTERRUPT = "[Request interrupted by user"
# No flag marks these: built-in commands, `!` commands, and the results of other agents.
_MACHINE = (
    INTERRUPT,
    "<command-name>",
    "<local-command-",
    "<bash-input>",
    "<bash-stdout>",
    "<bash-stderr>",
    "<task-notification>",
    "<teammate-message",
)
# These come before the words, which may mention the same tags.
_ASIDES = ("system-reminder", "ide_opened_file", "ide_selection")


def typed(text: str) -> str:
    text = text.strip()
    while tag := next((t for t in _ASIDES if text.startswith(f"<{t}>") and f"</{t}>" in text), ""):
        text = text.partition(f"</{tag}>")[2].strip()
    if text.startswith("<command-message>"):  # a skill, called as `/name words`
        return f"{_inside(text, 'command-name')} {_inside(text, 'command-args')}".strip()
    return "" if text.startswith(_MACHINE) else text


def _inside(text: str, tag: str) -> str:
    return text.partition(f"<{tag}>")[2].rpartition(f"</{tag}>")[0]
