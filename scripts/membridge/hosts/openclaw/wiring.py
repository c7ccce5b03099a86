"""Put the plugin into the host's state folder and switch it on, leaving all else as it is."""

from __future__ import annotations

import os
import re
import shutil
import sys
from collections.abc import Callable
from functools import partial

from ...core import Json, clock, files, jsonfile, workspace
from ...core.errors import Finding, HostError, passed, warned, worst
from ...core.jsonfile import dig
from ...formats import edit_json
from .. import coding_setup
from . import OpenClaw, audience
from .config import Config

_NAME = "mem-bridge"
_ENTRY, _ALLOWED = f"plugins.entries.{_NAME}", f"plugins.allow.{_NAME}"
_ENABLED = f"{_ENTRY}.enabled"
_INJECTION = f"{_ENTRY}.hooks.allowPromptInjection"
_ACCESS = f"{_ENTRY}.hooks.allowConversationAccess"

_SETUP = "run mem-bridge setup --host openclaw"
_FAULT_SECONDS = 24 * 3600
# From this release on, a plugin needs leave to see prompts. To older ones that key is an error.
_GATED_SINCE = [2026, 4, 23]


class Wiring:
    def __init__(self, host: OpenClaw) -> None:
        self.host, self.ws, self.config = host, host.ws, host.config

    def vet(self) -> None:
        """Its config has been read already."""

    def install(self, asked: bool, commands: list[str]) -> list[str]:
        config, registry = self.config, self.config.registry()
        if not asked and not self.host.is_wired():
            return []
        for name in ("openclaw.plugin.json", "index.mjs"):
            files.write(f"{config.plugin}/{name}", workspace.template("plugin/" + name).encode())
        agents = registry.setdefault("agents", {})
        agents[config.agent] = {"workspace": self.ws.root, "python": sys.executable}
        # How much of the entry's path is the user's own, and so stays when the entry goes.
        parents = (config.get(keys, None) for keys in ("plugins", "plugins.entries"))
        registry.setdefault("kept", sum(each is not None for each in parents))
        _save(config, registry)
        lines = [f"The OpenClaw plugin is in {config.plugin}."]
        if asked and (added := _switch_on(config)):
            lines.append(f"Added to {config.path}: {', '.join(added)}.")
        if why := _switched_off(config):
            lines.append(f"Warning: it will not run while {why}.")
        lines += [f"Warning: {each.detail}. To do: {each.remedy}." for each in _privacy(config)]
        return [*lines, "If the gateway is running, restart it."]

    def uninstall(self) -> list[str]:
        """The last agent to leave takes the folder, and our part of the config."""
        config, registry = self.config, self.config.registry()
        if not dig(registry, "agents", {}).pop(config.agent, None):
            return []
        if registry["agents"]:
            _save(config, registry)
        else:
            allowed = config.get("plugins.allow", [])
            if _NAME in allowed and allowed[1:]:  # an empty list would let every plugin in
                _remove(config, _ALLOWED, 2)
            _remove(config, _ENTRY, dig(registry, "kept", 0))
            shutil.rmtree(config.plugin)
        return [f"Unwired OpenClaw's agent {config.agent}."]

    def checks(self) -> dict[str, Callable[[], Finding]]:
        return {"heartbeat": self._heartbeat, "capture": self._store, "hook": self._plugin}

    def _heartbeat(self) -> Finding:
        if os.path.exists(self.config.state_database) or not os.path.isdir(self.config.sessions):
            return passed("no host here uses HEARTBEAT.md")
        if os.path.isfile(self.ws.path("HEARTBEAT.md")):
            return passed("HEARTBEAT.md is there")
        return warned("this host reads HEARTBEAT.md, which is missing", "create it")

    def _store(self) -> Finding:
        config, name = self.config, self.config.agent
        if os.path.exists(config.database) or config.session_files():
            return passed(f"agent {name}")
        if name not in config.agents:
            return warned(f"the host has no agent {name!r}", 'mend "agent" in memory/bridge.json')
        return warned(
            f"agent {name} has no conversations at {config.database} or in {config.sessions}",
            'talk to it, or check session.store in openclaw.json and "state_dir" in bridge.json',
        )

    def _plugin(self) -> Finding:
        config = self.config
        if not (registered := dig(config.registry(), "agents", {}).get(config.agent)):
            return passed("not installed; mem-bridge setup --host openclaw adds it")
        if why := _switched_off(config):
            return warned(f"the plugin is off, because {why}", "change that in openclaw.json")
        if _missing(config) or not os.path.isfile(config.plugin + "/index.mjs"):
            return warned("the plugin is not fully installed", _SETUP)
        found = [coding_setup.check_launcher(self.ws, dig(registered, "python", ""), _SETUP)]
        # The plugin notes a hook that timed out or did not start. A later success does not undo it.
        fault = jsonfile.load_cache(self.ws.cache("plugin-fault.json"))
        if self.ws.now.timestamp() - (at := dig(fault, "at", 0.0)) <= _FAULT_SECONDS:
            when, event = " ".join(clock.day_and_time(at)), fault.get("event")
            detail = f"a turn at {when} went without memory ({event}): {fault.get('error')}"
            found.append(warned(detail, "if the machine was not just busy, " + _SETUP))
        return worst(found + _privacy(config))


def _missing(config: Config) -> list[str]:
    """List the switches that the config lacks, and our name if a list must have it."""
    is_gated = os.path.exists(config.state_database) or not os.path.exists(config.store)
    if version := re.findall(r"\d+", config.get("meta.lastTouchedVersion", "")):
        is_gated = [*map(int, version)] >= _GATED_SINCE
    wanted = [_ENABLED, _ACCESS] if is_gated else [_ENABLED]
    found = [keys for keys in wanted if config.get(keys, None) is None]
    allowed = config.get("plugins.allow", [])
    return [*found, _ALLOWED] if allowed and _NAME not in allowed else found


def _switched_off(config: Config) -> str:
    """Name the user's own setting that stops the plugin, if there is one."""
    for keys in ("plugins.enabled", _ENABLED, _ACCESS, _INJECTION):
        if config.get(keys, None) is False:
            return f"{keys} is false"
    return f"plugins.deny lists {_NAME}" if _NAME in config.get("plugins.deny", []) else ""


def _switch_on(config: Config) -> list[str]:
    """Return the settings that were added. Each file is written once, as the host watches it."""
    by_file: dict[str, list[list[str]]] = {}
    for keys in _missing(config):
        path, within = _holder(config.path, keys.split("."))
        by_file.setdefault(path, []).append(within)
    for path, wanted in by_file.items():
        files.rewrite(path, partial(_added, path, wanted))
    return [keys.removesuffix("." + _NAME) for keys in _missing(config)]


def _added(path: str, wanted: list[list[str]], text: str) -> str:
    text = text or "{}\n"
    values = edit_json.loads(text)
    for keys in wanted:
        parent = values
        for depth, key in enumerate(keys):
            if isinstance(parent, list) and keys[depth:] == [_NAME]:
                parent.append(_NAME)
            elif isinstance(parent, dict):
                parent = parent.setdefault(key, {} if keys[depth + 1 :] else True)
            else:
                name = ".".join(keys[:depth]) or "the file"
                raise HostError(f"cannot add the plugin to {path}: {name} is not an object")
    return edit_json.patched(text, values)


def _remove(config: Config, keys: str, kept: int) -> None:
    """Take a setting out, with the parents that it leaves empty. The first `kept` keys stay."""
    path, within = _holder(config.path, keys.split("."))
    kept -= len(keys.split(".")) - len(within)

    def change(text: str) -> str:
        values = edit_json.loads(text)
        for depth in reversed(range(len(within))):
            parent = dig(values, ".".join(within[:depth]), None) if depth else values
            if isinstance(parent, list) and within[depth] in parent:
                parent.remove(within[depth])
            elif isinstance(parent, dict):
                parent.pop(within[depth], None)
            if parent != {} or depth <= kept:
                break
        return edit_json.patched(text, values)

    files.rewrite(path, lambda text: text and change(text))


def _holder(path: str, keys: list[str]) -> tuple[str, list[str]]:
    """Return the file that holds a setting, and its keys there. The host edits that file too."""
    value = edit_json.loads(files.read_text(path) or "{}")
    for depth, key in enumerate(keys):
        if not isinstance(value, dict):
            break
        if len(value) == 1 and (included := dig(value, "$include", "")):
            return _holder(os.path.join(os.path.dirname(path), included), keys[depth:])
        value = value.get(key)
    return path, keys


def _save(config: Config, registry: dict[str, Json]) -> None:
    files.write(config.plugin + "/workspaces.json", jsonfile.dumps(registry).encode())


def _privacy(config: Config) -> list[Finding]:
    """Say where the owner is not recognised, and where others share the owner's session."""
    found = [
        warned(
            f"memory is withheld from everyone on {channel}, where no sender is known as the owner",
            f'add "{channel}:<your id>" to {audience.OWNERS} in openclaw.json',
        )
        for channel in audience.ownerless(config)
    ]
    if why := audience.why_shared(config, f"agent:{config.agent}:main"):
        remedy = (
            "remove that setting from openclaw.json and its bindings"
            if why.startswith("session.")
            else 'set session.dmScope to "per-channel-peer" in openclaw.json and its bindings'
        )
        detail = f"others share the owner's session and its history, because {why}"
        found.append(warned(detail + "; a turn with no known sender gets no memory", remedy))
    return found
