"""Claude Code keeps hooks and permissions in one file, and asks no approval of either."""

from __future__ import annotations

from ...core.finding import Finding, warned
from ...core.jsonfile import dig
from ...core.typed import Json
from ..coding.wiring import PROGRAMS, SUBCOMMANDS, Wiring, list_at

_ALLOW = "permissions.allow"
_WRITE, _NO_WRITE = "sandbox.filesystem.allowWrite", "sandbox.filesystem.denyWrite"


class ClaudeWiring(Wiring):
    hooks_file = "settings.json"
    events = (*Wiring.events, "PostToolUseFailure")
    instruction_files = ("CLAUDE.md",)

    def lists(self) -> list[str]:
        return [*super().lists(), _ALLOW, _WRITE, _NO_WRITE]

    def permit(self) -> list[str]:
        if not (missing := self._missing()):
            return []
        # Only what we added is ours to remove: the user may have had the same rule.
        added = self._added()
        self.remember(added=added + [list(pair) for pair in missing if list(pair) not in added])

        def add(stored: Json) -> None:
            for keys, value in missing:
                list_at(stored, keys).append(value)

        self.edit(add)
        changed = ", ".join(dict.fromkeys(keys for keys, _ in missing))
        return [f"Permission for our commands, all but setup ({changed}): {self.hooks_path}"]

    def revoke(self) -> None:
        def remove(stored: Json) -> None:
            for keys, value in self._added():
                if value in dig(stored, keys, []):
                    list_at(stored, keys).remove(value)

        self.edit(remove)
        self.remember(added=[])

    def next_steps(self, hooks_changed: bool) -> list[str]:
        warnings = [f"Warning: {f.detail}. To do: {f.remedy}." for f in self.findings()]
        return warnings + ["There is nothing to approve. Start a new session."] * hooks_changed

    def findings(self) -> list[Finding]:
        found = []
        if dig(self.stored(), "disableAllHooks", False):
            found.append(warned(f"disableAllHooks is set in {self.hooks_path}", "unset it"))
        if missing := self._missing():
            keys, value = missing[0]
            found.append(warned(f"{keys} in {self.hooks_path} lacks {value}", self.remedy))
        return found

    def _missing(self) -> list[tuple[str, str]]:
        """List the rules that are not there, each with the list that it belongs in."""
        stored = self.stored()
        commands = (*PROGRAMS, *(f"mem-bridge {name}" for name in SUBCOMMANDS))
        wanted = [(_ALLOW, f"Bash({command} *)") for command in commands]
        if dig(stored, "sandbox.enabled", False):
            # The hooks run the skill's code outside the sandbox, so nothing inside may change it.
            wanted += [(_WRITE, self.ws.root), (_NO_WRITE, self.ws.path("skills"))]
        return [(keys, value) for keys, value in wanted if value not in dig(stored, keys, [])]

    def _added(self) -> list[Json]:
        return list(dig(self.host.record, "added", []))
