"""Put the plugin into the host's state folder and switch it on, leaving all else as it is."""

from __future__ import annotations

import os
import shutil
import sys
from functools import partial

from ...core import bundle, files, jsonfile
from ...core.errors import HostError
from ...core.jsonfile import dig
from ...core.typed import Json
from ...core.workspace import Workspace
from ...formats import json5, json_layout
from .config import Config

Keys = tuple[str, ...]

NAME = "mem-bridge"
PLUGIN, OLD_HOOK = "extensions", "hooks"
ENTRY = ("plugins", "entries", NAME)
_ALLOWED = ("plugins", "allow", NAME)
_ENABLED = (*ENTRY, "enabled")
_INJECTION = (*ENTRY, "hooks", "allowPromptInjection")
_ACCESS = (*ENTRY, "hooks", "allowConversationAccess")
_HOOK_ENTRY = ("hooks", "internal", "entries", NAME)


def folder(config: Config, kind: str) -> str:
    return f"{config.state}/{kind}/{NAME}"


def registration(config: Config, kind: str) -> Json:
    """Return the workspace and the Python that are used for this agent, if it is wired."""
    return dig(_registry(config, kind), "agents", {}).get(config.agent)


def install(ws: Workspace, config: Config) -> None:
    for name in ("openclaw.plugin.json", "index.mjs"):
        files.write(f"{folder(config, PLUGIN)}/{name}", bundle.template("plugin/" + name).encode())
    registry = _registry(config, PLUGIN)
    registry.setdefault("agents", {})[config.agent] = {
        "workspace": ws.root,
        "python": sys.executable,
    }
    # How much of the entry's path is the user's own, and so stays when the entry goes.
    registry.setdefault("kept", sum(_get(config, ENTRY[:n]) is not None for n in (1, 2)))
    _save(config, PLUGIN, registry)


def missing(config: Config) -> list[Keys]:
    """List the switches that the config lacks, and our name if a list must have it."""
    wanted = [_ENABLED, _ACCESS] if config.gates_conversations else [_ENABLED]
    found: list[Keys] = [keys for keys in wanted if _get(config, keys) is None]
    allowed = config.get("plugins.allow", [])
    return [*found, _ALLOWED] if allowed and NAME not in allowed else found


def switched_off(config: Config) -> str:
    """Name the user's own setting that stops the plugin, if there is one."""
    for keys in (("plugins", "enabled"), _ENABLED, _ACCESS, _INJECTION):
        if _get(config, keys) is False:
            return f"{'.'.join(keys)} is false"
    return f"plugins.deny lists {NAME}" if NAME in config.get("plugins.deny", []) else ""


def switch_on(config: Config) -> list[str]:
    """Return the settings that were added. Each file is written once, as the host watches it."""
    by_file: dict[str, list[Keys]] = {}
    for keys in missing(config):
        path, within = _holder(config.path, keys)
        by_file.setdefault(path, []).append(within)
    for path, wanted in by_file.items():
        files.rewrite(path, partial(_added, path, wanted))
    return [".".join(keys).removesuffix("." + NAME) for keys in missing(config)]


def uninstall(config: Config) -> None:
    """The last agent to leave takes the folder, and our part of the config."""
    if registry := _leave(config, PLUGIN):
        allowed = config.get("plugins.allow", [])
        if NAME in allowed and allowed[1:]:  # an empty list would let every plugin in
            _remove(config, _ALLOWED, 2)
        _remove(config, ENTRY, dig(registry, "kept", 0))
        shutil.rmtree(folder(config, PLUGIN))


def remove_old_hook(config: Config) -> bool:
    """Take this agent off the hook that earlier releases installed. Return whether it was on."""
    was_on = bool(registration(config, OLD_HOOK))
    if registry := _leave(config, OLD_HOOK):
        # The pieces of text that were added: the master switch if it was missing, then the entry.
        if added := dig(registry, "added", []):
            kept = next((n for n, key in enumerate(_HOOK_ENTRY) if f'"{key}"' in added[-1]), 3)
            # With no entry left, the master switch alone would turn every other hook on.
            if added[1:] and not config.get("hooks.internal.entries", {}).keys() - {NAME}:
                _remove(config, (*_HOOK_ENTRY[:2], "enabled"), 2)
            _remove(config, _HOOK_ENTRY, kept)
        shutil.rmtree(folder(config, OLD_HOOK))
    return was_on


def _leave(config: Config, kind: str) -> Json:
    """Strike this agent off. If it is the last, return the registry for the caller to clear up."""
    registry = _registry(config, kind)
    if dig(registry, "agents", {}).pop(config.agent, None) is None:
        return None
    if not registry["agents"]:
        return registry
    _save(config, kind, registry)
    return None


def _added(path: str, wanted: list[Keys], text: str) -> str:
    text = text or "{}\n"
    values = json5.loads(text)
    for keys in wanted:
        parent = values
        for depth, key in enumerate(keys):
            if isinstance(parent, list) and keys[depth:] == (NAME,):
                parent.append(NAME)
            elif isinstance(parent, dict):
                parent = parent.setdefault(key, {} if keys[depth + 1 :] else True)
            else:
                name = ".".join(keys[:depth]) or "the file"
                raise HostError(f"cannot add the plugin to {path}: {name} is not an object")
    return json_layout.patched(text, values)


def _remove(config: Config, keys: Keys, kept: int) -> None:
    """Take a setting out, with the parents that it leaves empty. The first `kept` keys stay."""
    path, within = _holder(config.path, keys)
    kept -= len(keys) - len(within)

    def change(text: str) -> str:
        values = json5.loads(text)
        for depth in reversed(range(len(within))):
            parent = dig(values, ".".join(within[:depth]), None) if depth else values
            if isinstance(parent, list) and within[depth] in parent:
                parent.remove(within[depth])
            elif isinstance(parent, dict):
                parent.pop(within[depth], None)
            if parent != {} or depth <= kept:
                break
        return json_layout.patched(text, values)

    files.rewrite(path, lambda text: text and change(text))


def _holder(path: str, keys: Keys) -> tuple[str, Keys]:
    """Return the file that holds a setting, and its keys there. The host edits that file too."""
    value = json5.loads(files.read_text(path) or "{}")
    for depth, key in enumerate(keys):
        if not isinstance(value, dict):
            break
        if len(value) == 1 and (included := dig(value, "$include", "")):
            return _holder(os.path.join(os.path.dirname(path), included), keys[depth:])
        value = value.get(key)
    return path, keys


def _get(config: Config, keys: Keys) -> Json:
    return config.get(".".join(keys), None)


def _registry(config: Config, kind: str) -> dict[str, Json]:
    return jsonfile.load_cache(folder(config, kind) + "/workspaces.json")


def _save(config: Config, kind: str, registry: dict[str, Json]) -> None:
    files.write(folder(config, kind) + "/workspaces.json", jsonfile.dumps(registry).encode())
