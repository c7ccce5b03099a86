"""The host's config: its agents and their workspaces, resolved the way the host does."""

from __future__ import annotations

import os
import re

from ...core import files
from ...core.errors import Fault, HostError, reason
from ...core.hints import Json
from ...core.jsonfile import dig
from ...formats import json5
from . import config_path, expand, profile, user_home

_read: dict[str, tuple[str, Json]] = {}


class Config:
    """An OpenClaw state folder and its config. `agent` owns the workspace, or is empty."""

    def __init__(self, state: str, path: str, values: Json) -> None:
        self.state, self.path, self.values = state, path, values
        self.agent = ""
        listed = self.get("agents.list", [])
        self.agents: dict[str, Json] = (
            self.get("agents.entries", {})
            or {str(entry.get("id")): entry for entry in listed if isinstance(entry, dict)}
            or {"main": {}}
        )
        marked = [name for name, entry in self.agents.items() if dig(entry, "default", False)]
        self.default_agent = (marked or list(self.agents))[0]

    def get(self, keys: str, default: Json) -> Json:
        return dig(self.values, keys, default)

    def workspace(self, agent: str) -> str:
        """Releases differ on the default, so the first of their choices that exists wins."""
        if own := dig(self.agents.get(agent), "workspace", ""):
            return expand(own)
        shared = self.get("agents.defaults.workspace", "")
        apart = [f"{self.state}/workspace-{agent}"]
        if shared:
            apart.insert(0, f"{expand(shared)}/{agent}")
        if agent != self.default_agent:
            choices = apart
        elif chosen := shared or os.environ.get("OPENCLAW_WORKSPACE_DIR"):
            choices = [expand(chosen)]
        else:
            choices = [self.state + "/workspace"]
            if self.get("agents.entries", {}):
                if len(self.agents) > 1 and os.path.isdir(apart[0]):
                    return apart[0]
            elif not os.path.isdir(self.state + "/state"):  # 2026.4 ignores the state folder
                choices.append(f"{user_home()}/.openclaw/workspace{profile()}")
        return next((path for path in choices if os.path.isdir(path)), choices[0])

    def owner(self, folder: str) -> str:
        """Return the agent whose workspace this is, if any."""
        real = os.path.realpath(folder)
        return next((a for a in self.agents if os.path.realpath(self.workspace(a)) == real), "")

    @property
    def database(self) -> str:
        moved = dig(self.agents.get(self.agent), "agentDir", "")
        folder = expand(moved) if moved else f"{self.state}/agents/{self.agent}/agent"
        return folder + "/openclaw-agent.sqlite"

    @property
    def sessions(self) -> str:
        return f"{self.state}/agents/{self.agent}/sessions"

    @property
    def state_database(self) -> str:
        return self.state + "/state/openclaw.sqlite"


def load(state: str) -> Config:
    path = config_path(state)
    return Config(state, path, _include(path, 0) if os.path.exists(path) else {})


def _include(path: str, depth: int) -> Json:
    try:
        if depth > 10:
            raise ValueError("$include goes round in a circle")
        text = files.read_text(path)
        if path not in _read or _read[path][0] != text:  # one command asks several times
            _read[path] = text, json5.loads(text)
        return _resolve(_read[path][1], os.path.dirname(path), depth)
    except HostError:
        raise
    except (Fault, OSError, ValueError, RecursionError) as error:
        raise HostError(f"cannot read the host's config {path}: {reason(error)}") from None


def _resolve(value: Json, folder: str, depth: int) -> Json:
    """Apply ${VAR} and $include."""
    if isinstance(value, str) and "${" in value:
        return re.sub(r"\$\{(\w+)\}", lambda match: os.environ.get(match[1], match[0]), value)
    if isinstance(value, list):
        return [_resolve(item, folder, depth) for item in value]
    if not isinstance(value, dict):
        return value
    own = {key: _resolve(item, folder, depth) for key, item in value.items()}
    names = own.pop("$include", [])
    merged = None
    for name in names if isinstance(names, list) else [names]:
        merged = _merge(merged, _include(os.path.join(folder, str(name)), depth + 1))
    return own if merged is None else _merge(merged, own) if own else merged


def _merge(base: Json, top: Json) -> Json:
    if isinstance(base, list) and isinstance(top, list):
        return base + top
    if isinstance(base, dict) and isinstance(top, dict):
        return base | {key: _merge(base.get(key), value) for key, value in top.items()}
    return top
