"""OpenClaw: where its state folder is, the way it finds that itself."""

from __future__ import annotations

import os

from ...core.errors import HostError
from ...core.jsonfile import dig, record
from ...core.typed import TYPE_CHECKING, Json
from ...core.workspace import Workspace
from .. import TURN_VARIABLE, named

if TYPE_CHECKING:
    from .host import OpenClaw


def find(ws: Workspace) -> OpenClaw | None:
    chosen = ws.settings["state_dir"]
    if chosen and not os.path.isdir(ws.path(chosen)):
        raise HostError(f"state_dir {chosen} is not a folder; mend it in memory/bridge.json")
    state = ws.path(chosen) if chosen else home()
    if not is_here(state):
        return None
    from .host import OpenClaw

    return OpenClaw(ws, state)


def is_here(state: str = "") -> bool:
    state = state or home()
    marks = (config_path(state), state + "/agents", state + "/cron", state + "/state")
    return any(map(os.path.exists, marks))


def default_workspace() -> str:
    from .config import load

    config = load(home())
    folder = config.workspace(config.working_here() or config.default_agent)
    if "${" in folder and not os.path.isdir(folder):  # perhaps only the gateway has the variable
        unset = folder[folder.index("${") :].partition("/")[0]
        raise HostError(f"{unset} in {config.path} is not set here; set it, or give --workspace")
    return folder


def turn_workspace() -> str:
    if told := dig(_turn(), "workspace", ""):
        return str(told)
    from .config import load

    try:
        config = load(home())
    except HostError:  # it is reported later, and stops no command
        return ""
    return config.workspace(agent) if (agent := config.working_here()) else ""


def why_refused(ws: Workspace) -> str:
    """Without a config to read, as in a sandbox, only the host's own word makes an owner."""
    from . import audience
    from .config import Config

    try:
        config = getattr(named(ws, "openclaw"), "config", None)
    except HostError:
        config = None
    return audience.why_refused(config or Config(home(), "", {}), audience.parties(_turn()))


def home() -> str:
    if chosen := os.environ.get("OPENCLAW_STATE_DIR"):
        return expand(chosen)
    usual, former = user_home() + "/.openclaw", user_home() + "/.clawdbot"
    return former if os.path.isdir(former) and not os.path.isdir(usual) else usual


def expand(path: str) -> str:
    return os.path.abspath(user_home() + path[1:] if path == "~" or path[:2] == "~/" else path)


def user_home() -> str:
    return os.path.expanduser(os.environ.get("OPENCLAW_HOME") or "~")


def config_path(state: str) -> str:
    return expand(os.environ.get("OPENCLAW_CONFIG_PATH") or state + "/openclaw.json")


def _turn() -> Json:
    return record(os.environ.get(TURN_VARIABLE, ""))
