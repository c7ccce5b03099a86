"""Codex runs a hook only once the user has approved it. That is kept in config.toml, which we
read and never write."""

from __future__ import annotations

import hashlib
import json
import os
import re

from ...core import bundle, files
from ...core.finding import Finding, warned
from ...core.typed import Json
from ..coding.wiring import PROGRAMS, SUBCOMMANDS, Wiring, places

_APPROVE = "start codex and approve the mem-bridge hooks when it asks, or under /hooks"
_SWITCHED_OFF = (
    r"(?m)^\s*(?:\[features\][^[]*?^\s*|features\.|features\s*=\s*\{[^}]*?\b)"
    r"(?:codex_)?hooks\s*=\s*false"
)


class CodexWiring(Wiring):
    hooks_file = "hooks.json"
    instruction_files = ("AGENTS.override.md", "AGENTS.md")

    @property
    def rules_path(self) -> str:
        return self.folder + "/rules/mem-bridge.rules"

    def permit(self) -> list[str]:
        if not files.rewrite(self.rules_path, lambda _: self._rules()):
            return []
        return [
            f"Permission for our commands, all but setup, to leave the sandbox: {self.rules_path}"
        ]

    def revoke(self) -> None:
        files.remove(self.rules_path)

    def uninstall(self) -> list[str]:
        stored = self.stored()
        # An approval is for a hook at its number in the list.
        moved = [e for e, (n, _) in places(stored).items() if stored["hooks"][e][n + 1 :]]
        again = (
            f"Your own hooks for {', '.join(moved)} moved up: Codex will ask you to approve them."
        )
        return super().uninstall() + [again] * bool(moved)

    def next_steps(self, hooks_changed: bool) -> list[str]:
        if hooks_changed or self._unapproved():
            return [f"Still to do: {_APPROVE}. Until then, it skips them without a word."]
        return []

    def findings(self) -> list[Finding]:
        found = []
        if re.search(_SWITCHED_OFF, files.read_text(self.folder + "/config.toml")):
            remedy = f"remove hooks = false from the features in {self.folder}/config.toml"
            found.append(warned("Codex's hooks are switched off, so ours do not run", remedy))
        elif events := self._unapproved():
            found.append(warned(f"Codex skips our hooks for {', '.join(events)}", _APPROVE))
        if files.read_text(self.rules_path) != self._rules():
            found.append(warned(f"{self.rules_path} is missing or outdated", self.remedy))
        return found

    def _unapproved(self) -> list[str]:
        config = files.read_text(self.folder + "/config.toml")
        table = r"""(?m)^\s*\[hooks\.state\.["'](.*):(\w+):(\d+):(\d+)["']\]([^[]*)"""
        approvals = {
            (event, int(group), int(index)): body
            for path, event, group, index, body in re.findall(table, config)
            if os.path.realpath(path) == os.path.realpath(self.hooks_path)
            if not re.search(r"enabled\s*=\s*false", body)
        }
        stored, found = self.stored(), []
        for event, (number, index) in places(stored).items():
            name = re.sub(r"\B(?=[A-Z])", "_", event).lower()
            hook = stored["hooks"][event][number]["hooks"][index]
            if _hash(name, hook) not in approvals.get((name, number, index), ""):
                found.append(event)
        return found

    def _rules(self) -> str:
        """A writable root would open the workspace to every command, our own scripts included."""
        lines = ["# Written by mem-bridge setup, which will overwrite changes."]
        for pattern in ([list(PROGRAMS)], ["mem-bridge", SUBCOMMANDS]):
            lines.append(f'prefix_rule(pattern={json.dumps(pattern)}, decision="allow")')
        # Without these, a rule covers any file of that name.
        for name in bundle.COMMANDS:
            folders = (bundle.bin_folder(), self.ws.path(bundle.SKILL + "/scripts"))
            paths = json.dumps([f"{folder}/{name}" for folder in folders], ensure_ascii=False)
            lines.append(f'host_executable(name="{name}", paths={paths})')
        return "\n".join(lines) + "\n"


def _hash(event: str, hook: Json) -> str:
    """Return the digest by which Codex knows that it is still the hook that was approved."""
    entry = {"event_name": event, "hooks": [{"async": False} | hook]}
    text = json.dumps(entry, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return hashlib.sha256(text.encode()).hexdigest()
