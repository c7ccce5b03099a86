"""OpenClaw: where its state folder is, the way it finds that itself."""

from __future__ import annotations

import os

from ...core.errors import HostError
from ...core.hints import TYPE_CHECKING
from ...core.workspace import Workspace

if TYPE_CHECKING:
    from .host import OpenClaw


def find(ws: Workspace) -> OpenClaw | None:
    chosen = ws.settings["state_dir"]
    if chosen and not os.path.isdir(ws.path(chosen)):
        raise HostError(f"state_dir {chosen} is not a folder; mend it in memory/bridge.json")
    state = ws.path(chosen) if chosen else home()
    marks = (config_path(state), state + "/agents", state + "/cron", state + "/state")
    if not any(map(os.path.exists, marks)):
        return None
    from .host import OpenClaw

    return OpenClaw(ws, state)


def default_workspace() -> str:
    from .config import load

    config = load(home())
    # The host runs commands in the agent's own workspace, even before its first write.
    agent = config.owner(".") if os.path.isdir(".") else ""
    return config.workspace(agent or config.default_agent)


def home() -> str:
    if chosen := os.environ.get("OPENCLAW_STATE_DIR"):
        return expand(chosen)
    usual, former = f"{user_home()}/.openclaw{profile()}", user_home() + "/.clawdbot"
    return former if os.path.isdir(former) and not os.path.isdir(usual) else usual


def expand(path: str) -> str:
    return os.path.abspath(user_home() + path[1:] if path == "~" or path[:2] == "~/" else path)


def user_home() -> str:
    return os.path.expanduser(os.environ.get("OPENCLAW_HOME") or "~")


def profile() -> str:
    name = os.environ.get("OPENCLAW_PROFILE", "")
    return "" if name in ("", "default") else "-" + name


def config_path(state: str) -> str:
    return expand(os.environ.get("OPENCLAW_CONFIG_PATH") or state + "/openclaw.json")
