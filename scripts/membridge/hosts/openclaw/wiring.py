"""Put the hook into the host's state folder and switch it on, leaving other hooks as they are."""

from __future__ import annotations

import os
import shutil
import sys

from ...core import bundle, files, jsonfile
from ...core.errors import HostError
from ...core.hints import Json
from ...core.jsonfile import dig
from ...core.workspace import Workspace
from ...formats import json5
from .config import Config

NAME = "mem-bridge"
_REGISTRY = "workspaces.json"
_ENTRY = ("hooks", "internal", "entries", NAME)


def folder(config: Config) -> str:
    return f"{config.state}/hooks/{NAME}"


def registration(config: Config) -> Json:
    """Return the workspace and the Python that the hook uses for this agent, if it is installed."""
    return dig(_registry(config), "agents", {}).get(config.agent)


def is_enabled(config: Config) -> bool:
    internal = config.get("hooks.internal", {})
    own = dig(internal, "entries", {}).get(NAME)
    if internal.get("enabled") is False or dig(own, "enabled", True) is False:
        return False
    return own is not None or _takes_every_hook(internal)


def install(ws: Workspace, config: Config, switch_on: bool) -> None:
    for name in ("HOOK.md", "handler.js", "package.json"):
        files.write(f"{folder(config)}/{name}", bundle.template("hook/" + name).encode())
    registry = _registry(config)
    registry.setdefault("agents", {})[config.agent] = {
        "workspace": ws.root,
        "python": sys.executable,
    }
    _save(config, registry)
    if switch_on and not is_enabled(config):
        registry["added"] = _enable(config)
        _save(config, registry)


def uninstall(config: Config) -> None:
    """The last agent to leave takes the folder, and the lines that were added to the config."""
    registry = _registry(config)
    if dig(registry, "agents", {}).pop(config.agent, None) is None:
        return
    _save(config, registry)
    if not registry["agents"]:
        files.rewrite(config.path, lambda text: _without(text, dig(registry, "added", [])))
        shutil.rmtree(folder(config))


def _takes_every_hook(internal: Json) -> bool:
    """The first named entry would turn this open selection into a list of one."""
    named = any(dig(entry, "enabled", True) for entry in dig(internal, "entries", {}).values())
    return bool(dig(internal, "load.extraDirs", []) or (internal.get("enabled") and not named))


def _enable(config: Config) -> list[str]:
    added: list[str] = []
    internal = config.get("hooks.internal", {})

    def change(text: str) -> str:
        text = text or "{}\n"
        written = json5.loads(text)
        switched_off = internal.get("enabled") is False or NAME in dig(internal, "entries", {})
        if (
            switched_off
            or dig(written, "hooks", None) != config.get("hooks", None)
            or "$include" in written
        ):
            raise HostError(
                f"the hook is installed, but {config.path} switches it off or includes other "
                f"files; run: openclaw hooks enable {NAME}"
            )
        text, entry = json5.insert(text, _ENTRY, {"enabled": True})
        added[:] = [entry]
        if "enabled" not in internal:  # 2026.4 needs the master switch too
            text, switch = json5.insert(text, (*_ENTRY[:2], "enabled"), True)
            added.insert(0, switch)
        return text

    files.rewrite(config.path, change)
    return added


def _without(text: str, added: list[str]) -> str:
    """Undo our edit only if it is still there as written, and nothing else relies on it."""
    others = dig(json5.loads(text or "{}"), "hooks.internal.entries", {}).keys() - {NAME}
    undone = text
    for piece in added[-1:] if others else added:
        if undone.count(piece) != 1:
            return text
        undone = undone.replace(piece, "")
    try:
        json5.loads(undone or "{}")
    except ValueError:
        return text
    return undone


def _registry(config: Config) -> dict[str, Json]:
    return jsonfile.load_cache(os.path.join(folder(config), _REGISTRY))


def _save(config: Config, registry: dict[str, Json]) -> None:
    files.write(os.path.join(folder(config), _REGISTRY), jsonfile.dumps(registry).encode())
