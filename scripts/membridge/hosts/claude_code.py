"""Claude Code: its hooks, its transcripts, and the settings that wire it."""

from __future__ import annotations

import os
import re

from ..core import Json, files, jsonfile, workspace
from ..core.errors import Finding, warned
from ..core.jsonfile import dig
from ..core.walls import Caller
from . import Event, projects, turns
from .coding import CodingHost
from .turns import ANSWER, NOTHING, PLAN, Record, texts

_ENTRYPOINT = "CLAUDE_CODE_ENTRYPOINT"
_UNSURE = (
    "mem-bridge: with no sign of a person yet, this counts as a scripted run, "
    "and has only its project's memory."
)
# A longer name of a project's folder is cut, and gets a hash.
_SLUG_CHARS = 200

_INTERRUPT = "[Request interrupted by user"
# No flag marks these: built-in commands, `!` commands, and the results of other agents.
_MACHINE = (
    _INTERRUPT,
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

_NOT_SPEECH = ("isSidechain", "isMeta", "isCompactSummary")

_ALLOW = "permissions.allow"
_WRITE, _NO_WRITE = "sandbox.filesystem.allowWrite", "sandbox.filesystem.denyWrite"


class ClaudeCode(CodingHost):
    name = "claude-code"
    events = dict(CodingHost.events) | {"failure": "PostToolUseFailure"}
    hooks_file, instruction_files = "settings.json", ("CLAUDE.md",)
    rule_lists = (_ALLOW, _WRITE, _NO_WRITE)

    def stores(self) -> list[str]:
        """A subagent's transcript lies deeper, in a folder named for its session."""
        top = self.folder + "/projects"
        folders = (f"{top}/{slug}" for slug in files.names(top))
        return [f"{at}/{n}" for at in folders for n in files.names(at) if n.endswith(".jsonl")]

    def read(self, path: str, event: Json) -> Record:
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
            # Approved with the context cleared, it opens a new session and names the old one.
            named = re.findall(r"at: .*/([^/\n]+\.jsonl)", "\n".join(texts(message.get("content"))))
            parent = "".join(named[-1:])
            return record._replace(role="assistant", text=plan, kinds=(PLAN,), parent=parent)
        if answers := _answers(dig(event, "toolUseResult", {})):
            return record._replace(role="user", answers=answers, kinds=(ANSWER,))
        if kind == "user":
            record = self._asked(record, event, message.get("content"))
            if not record.text:
                return record
            # An editor that is built on the SDK marks what its person typed.
            is_typed = "origin" in event or not _is_headless(dig(event, "entrypoint", ""))
            is_scripted = bool(event.get("entrypointInherited")) or not is_typed
            return record._replace(follows=follows, is_scripted=is_scripted)
        if kind == "assistant" and message.get("model") != "<synthetic>":
            said = "\n".join(texts(message.get("content")))
            is_reply = bool(said) and message.get("stop_reason") != "tool_use"
            return record._replace(role="assistant", text=said, settles=is_reply)
        # A message sent in the middle of a turn has no record of its own.
        if attached.get("type") == "queued_command" and attached.get("commandMode") == "prompt":
            return self._asked(record, attached, attached.get("prompt"))
        return NOTHING

    def memory_folders(self) -> list[tuple[str, str]]:
        """Each project has one, unless a setting names another. A shared one is private."""
        top = self.folder + "/projects"
        known = [each for each in projects.load(self.ws) if not each.is_disputed]
        owners: dict[str, str] = {}
        marks = {folder: each.mark for each in reversed(known) for folder in each.folders}
        for folder, mark in marks.items():
            # It counts in UTF-16, where an emoji is two characters.
            slug = re.sub(r"[^a-zA-Z0-9]", lambda c: "--" if c[0] > "\uffff" else "-", folder)
            names = [slug]
            if slug[_SLUG_CHARS:]:
                names = [n for n in files.names(top) if n.startswith(slug[:_SLUG_CHARS] + "-")]
            chosen = self._memory_setting(f"{folder}/.claude/settings.local.json")
            for path in (chosen, *(f"{top}/{name}/memory" for name in names)):
                owners[path] = mark if owners.get(path, mark) == mark else ""
        owners[self._memory_setting(self.folder + "/settings.json")] = ""
        return [(path, mark) for path, mark in owners.items() if os.path.isdir(path)]

    def days_kept(self) -> int:
        settings = jsonfile.load_cache(self.folder + "/settings.json")
        return int(dig(settings, "cleanupPeriodDays", 30))

    def event(self, payload: Json) -> Event:
        event = super().event(payload)
        if event.briefs and (path := os.environ.get("CLAUDE_ENV_FILE")):
            import shlex

            # Its shell runs this file first. The permission covers only a command's bare name.
            line = f'export PATH="$PATH":{shlex.quote(self.ws.path(workspace.SKILL))}/scripts\n'
            with self.ws.trying("the commands were not put on PATH"):
                files.append(path, lambda old: "" if line in old else "\n" + line)
        return event

    def folder_of(self, transcript: str) -> str:
        moved = dig(next(turns.latest(transcript, "relocatedCwd"), None), "relocatedCwd", "")
        return str(moved or dig(turns.first(transcript, "cwd"), "cwd", ""))

    def is_scripted(self, transcript: str | None) -> bool:
        """Editors and background sessions look headless too. Only their stored messages tell."""
        entrypoint = os.environ.get(_ENTRYPOINT, "")
        is_unattended = os.environ.get("CLAUDE_CODE_SESSION_ATTENDED") == "0"
        if entrypoint and not (_is_headless(entrypoint) or is_unattended):
            return False
        for event in turns.latest(transcript or "", "user"):
            if (sign := self.read("", event).is_scripted) is not None:
                return sign or entrypoint not in ("", event.get("entrypoint"))
        return bool(entrypoint)

    def warning(self, caller: Caller) -> str:
        is_unsure = caller.is_scripted and os.environ.get(_ENTRYPOINT) != "sdk-cli"
        return _UNSURE if is_unsure else super().warning(caller)

    def why_machine(self, payload: Json, folder: str) -> str:
        """Codex can import our hooks, and has its own. Cursor runs them unasked."""
        transcript = payload.get("transcript_path", "")
        is_codex = transcript is None or os.path.basename(str(transcript)).startswith("rollout-")
        if is_codex or "cursor_version" in payload:
            return "another program ran Claude Code's hook"
        return super().why_machine(payload, folder)

    def typed(self, prompt: str) -> str:
        text = prompt.strip()
        while tag := next(
            (t for t in _ASIDES if text.startswith(f"<{t}>") and f"</{t}>" in text), ""
        ):
            text = text.partition(f"</{tag}>")[2].strip()
        if text.startswith("<command-message>"):  # a skill, called as `/name words`
            return f"{_inside(text, 'command-name')} {_inside(text, 'command-args')}".strip()
        return "" if text.startswith(_MACHINE) else text

    def rules(self, commands: list[str], stored: Json) -> list[tuple[str, str]]:
        wanted = [(_ALLOW, f"Bash({command} *)") for command in commands]
        if dig(stored, "sandbox.enabled", False):
            # The hooks run the skill's code outside the sandbox, so nothing inside may change it.
            wanted += [(_WRITE, self.ws.root), (_NO_WRITE, self.ws.path("skills"))]
        return wanted

    def findings(self, stored: Json) -> list[Finding]:
        fault = warned(f"disableAllHooks is set in {self.folder}/{self.hooks_file}", "unset it")
        return [fault] if dig(stored, "disableAllHooks", False) else []

    def _asked(self, record: Record, about: Json, content: Json) -> Record:
        is_persons = not about.get("isMeta") and dig(about, "origin.kind", "human") == "human"
        kinds = (dig(block, "type", "") for block in dig(about, "message.content", []))
        if not is_persons or "tool_result" in kinds:
            return record
        blocks = texts(content)
        said = "\n".join(filter(None, map(self.typed, blocks)))
        is_withdrawn = any(block.startswith(_INTERRUPT) for block in blocks)
        return record._replace(role="user", text=said, settles=is_withdrawn)

    def _memory_setting(self, path: str) -> str:
        """A folder that overlaps the workspace would give our own files another place."""
        folder = os.path.expanduser(dig(jsonfile.load_cache(path), "autoMemoryDirectory", ""))
        if not os.path.isabs(folder):
            return ""
        both = [os.path.realpath(folder), os.path.realpath(self.ws.root)]
        return "" if os.path.commonpath(both) in both else os.path.normpath(folder)


find = ClaudeCode


def _is_headless(entrypoint: str) -> bool:
    """A terminal is `cli`, and its own editors and app have names such as `claude-vscode`."""
    return entrypoint.startswith("sdk-") or entrypoint.endswith("github-action")


def _inside(text: str, tag: str) -> str:
    return text.partition(f"<{tag}>")[2].rpartition(f"</{tag}>")[0]


def _answers(result: Json) -> tuple[tuple[str, str], ...]:
    """Pair each question of a dialog with what the person chose, and any remark of theirs."""
    notes = dig(result, "annotations", {})
    return tuple(
        (question, "; ".join(filter(None, (str(answer), dig(notes.get(question), "notes", "")))))
        for question, answer in dig(result, "answers", {}).items()
    )
