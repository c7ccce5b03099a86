"""The host's config: its agents and their workspaces, resolved the way the host does."""

from __future__ import annotations

import os
import re
from functools import partial

from ...core import Json, files, jsonfile
from ...core.errors import Fault, HostError, reason
from ...core.jsonfile import dig, record
from ..turns import unknown

_JOBS = "SELECT job_json, declaration_key FROM cron_jobs ORDER BY sort_order"
_read: dict[str, tuple[str, Json]] = {}


def expand(path: str) -> str:
    return os.path.abspath(user_home() + path[1:] if path == "~" or path[:2] == "~/" else path)


def user_home() -> str:
    return os.path.expanduser(os.environ.get("OPENCLAW_HOME") or "~")


def config_path(state: str) -> str:
    return expand(os.environ.get("OPENCLAW_CONFIG_PATH") or state + "/openclaw.json")


class Config:
    """An OpenClaw state folder and its config. `agent` owns the workspace, or is empty."""

    def __init__(self, state: str, path: str, values: Json) -> None:
        self.state, self.path, self.values = state, path, values
        self.state_database = state + "/state/openclaw.sqlite"
        self.plugin = state + "/extensions/mem-bridge"
        self.agent = ""
        listed = {dig(entry, "id", ""): entry for entry in self.get("agents.list", [])}
        entries = self.get("agents.entries", {}) or listed or {"main": {}}
        self.agents: dict[str, Json] = {agent_id(name): each for name, each in entries.items()}
        marked = [name for name, entry in self.agents.items() if dig(entry, "default", False)]
        system = self.get("agents.defaults.systemAgent.agentId", "")
        # The agent that gets the default workspace. Among explicit owners, there is none.
        self._heir = (marked or list(self.agents))[0]
        # The agent that gets whatever names no agent.
        self.default_agent = self._heir
        if self.get("agents.ownership", "") == "explicit" and len(self.agents) > 1:
            self._heir = ""
            self.default_agent = agent_id(system) if system else self.default_agent

    def get(self, keys: str, default: Json) -> Json:
        return dig(self.values, keys, default)

    def setting(self, agent: str, name: str, default: Json) -> Json:
        """Return an agent's own setting, else the one for all agents."""
        shared = self.get("agents.defaults." + name, default)
        return dig(self.agents.get(agent), name, shared)

    def workspace(self, agent: str) -> str:
        """Releases differ on the default, so the first of their choices that exists wins."""
        if own := dig(self.agents.get(agent), "workspace", ""):
            return expand(own)
        shared = self.get("agents.defaults.workspace", "")
        apart = [f"{self.state}/workspace-{agent}"]
        if shared:
            apart.insert(0, f"{expand(shared)}/{agent}")
        if agent != self._heir:
            choices = apart
        elif chosen := shared or _variables(self.state, self.values).get("OPENCLAW_WORKSPACE_DIR"):
            choices = [expand(chosen)]
        else:
            choices = [self.state + "/workspace"]
            profile = os.environ.get("OPENCLAW_PROFILE", "")
            usual = f"{user_home()}/.openclaw"
            suffix = "" if profile.lower() in ("", "default") else "-" + profile
            if suffix and not os.environ.get("OPENCLAW_STATE_DIR"):
                choices = [f"{usual}{suffix}/workspace"]  # a profile alone moves nothing else
            if self.get("agents.entries", {}):
                if len(self.agents) > 1 and os.path.isdir(apart[0]):
                    return apart[0]
            elif not os.path.isdir(self.state + "/state"):  # 2026.4 ignores the state folder
                choices.append(f"{usual}/workspace{suffix}")
        return next((path for path in choices if os.path.isdir(path)), choices[0])

    def owner(self, folder: str) -> str:
        """Return the agent whose workspace this is, if any."""
        real = os.path.realpath(folder)
        return next((a for a in self.agents if os.path.realpath(self.workspace(a)) == real), "")

    def working_here(self) -> str:
        """Return the agent whose commands start in or above this folder, if there is just one."""
        here = os.path.realpath(".") + "/" if os.path.isdir(".") else ""
        starts = [(self.workspace(agent), agent) for agent in self.agents]
        starts += [(expand(cwd), a) for a in self.agents if (cwd := self.setting(a, "cwd", ""))]
        above = [(os.path.realpath(folder) + "/", agent) for folder, agent in starts]
        above = [(folder, agent) for folder, agent in above if here.startswith(folder)]
        nearest = {agent for folder, agent in above if folder == max(above)[0]}
        return nearest.pop() if len(nearest) == 1 else ""

    @property
    def store(self) -> str:
        """The list of sessions. Their transcripts are beside it, or in a database named for it."""
        usual = self.state + "/agents/{agentId}/sessions/sessions.json"
        return expand((self.get("session.store", "") or usual).replace("{agentId}", self.agent))

    @property
    def database(self) -> str:
        folder, name = os.path.split(self.store)
        if name.endswith(".sqlite"):
            return self.store
        stem = "openclaw-agent" if name == "sessions.json" else os.path.splitext(name)[0]
        if self.store.split("/")[-4::2] == ["agents", "sessions"] and name == "sessions.json":
            return f"{os.path.dirname(folder)}/agent/{stem}.sqlite"
        # The plain name goes to the default agent, and any other has its id added.
        own = f"{folder}/{stem}.{self.agent}.sqlite"
        return own if os.path.exists(own) else f"{folder}/{stem}.sqlite"

    @property
    def sessions(self) -> str:
        return os.path.dirname(self.store)

    def session_files(self) -> list[str]:
        """List them, without locks and the copies that compaction leaves."""
        return [
            f"{self.sessions}/{name}"
            for name in files.names(self.sessions)
            if name.endswith(".jsonl") or ".jsonl.reset." in name or ".jsonl.deleted." in name
            if ".checkpoint." not in name and ".trajectory" not in name
            if not name.endswith(".zst")
        ]

    def registry(self) -> dict[str, Json]:
        """Return our plugin's record, which has the workspace and Python of each wired agent."""
        return jsonfile.load_cache(self.plugin + "/workspaces.json")

    def jobs(self) -> list[Json]:
        """Return the automations of every agent, as they are stored."""
        if os.path.exists(self.state_database):
            rows = Database(self.state_database).rows(_JOBS)
            return [(record(text) or {}) | {"declarationKey": key} for text, key in rows]
        path = self.state + "/cron/jobs.json"
        stored = dig(jsonfile.load(path, {"jobs": []}), "jobs", None)
        if not isinstance(stored, list):
            raise unknown(path)
        return stored


def load(state: str) -> Config:
    path = config_path(state)
    values = _include(path, 0) if os.path.exists(path) else {}
    if any("${" in text for text, _ in _read.values()):
        values = _filled(values, _variables(state, values))
    return Config(state, path, values)


def agent_id(name: str) -> str:
    """Spell an agent's id as the host does in paths and session keys."""
    name = name.strip().lower()
    if not (name.isascii() and name.isalnum()):
        name = re.sub(r"[^a-z0-9_-]+", "-", name).strip("-")
    return name[:64] or "main"


def agent_of(key: str) -> str:
    return key.split(":")[1].lower() if key.startswith("agent:") else ""


def _include(path: str, depth: int) -> Json:
    from ...formats import edit_json

    try:
        if depth > 10:
            raise ValueError("$include goes round in a circle")
        text = files.read_text(path)
        if path not in _read or _read[path][0] != text:  # one command asks several times
            _read[path] = text, edit_json.loads(text)
        values = _read[path][1]
        return _resolve(values, os.path.dirname(path), depth) if "$include" in text else values
    except HostError:
        raise
    except (Fault, OSError, ValueError, RecursionError) as error:
        raise HostError(f"cannot read the host's config {path}: {reason(error)}") from None


def _resolve(value: Json, folder: str, depth: int) -> Json:
    """Apply $include."""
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


def _variables(state: str, values: Json) -> dict[str, str]:
    """The process wins over the state folder's .env. The config fills in what they leave blank."""
    try:
        text = files.read_text(state + "/.env")
    except (Fault, OSError) as error:
        raise HostError(f"cannot read {state}/.env: {reason(error)}") from None
    line = r"""(?m)^[ \t]*(?:export +)?(\w+) *= *(?:"([^"]*)"|'([^']*)'|([^#\r\n]*))"""
    dotenv = {name: a or b or bare.strip() for name, a, b, bare in re.findall(line, text)}
    block = dig(values, "env.vars", {}) | dig(values, "env", {})
    pairs = [*block.items(), *{**dotenv, **os.environ}.items()]
    return {name: value for name, value in pairs if isinstance(value, str) and value.strip()}


def _filled(values: Json, variables: dict[str, str]) -> Json:
    """Apply ${VAR}. It stays as text with a doubled $, in small letters, or if it has no value."""

    def meant(match: re.Match[str]) -> str:
        return match[0][1:] if match[1] else variables.get(match[2], match[0])

    return jsonfile.with_strings(values, partial(re.sub, r"\$(\$?)\{([A-Z_][A-Z0-9_]*)\}", meant))


def _merge(base: Json, top: Json) -> Json:
    if isinstance(base, list) and isinstance(top, list):
        return base + top
    if isinstance(base, dict) and isinstance(top, dict):
        return base | {key: _merge(base.get(key), value) for key, value in top.items()}
    return top


class Database:
    """Opened in place: a copy or `immutable=1` would miss what a crash left in the WAL."""

    def __init__(self, path: str) -> None:
        import sqlite3
        import weakref

        self.path = path
        quoted = path.replace("%", "%25").replace("?", "%3f").replace("#", "%23")
        try:
            self._connection = sqlite3.connect(f"file:{quoted}?mode=ro", timeout=1, uri=True)
        except sqlite3.Error as error:
            raise HostError(f"cannot open {path}: {error}") from None
        weakref.finalize(self, self._connection.close)  # once no session reads from it
        self._connection.text_factory = lambda data: data.decode("utf-8", "replace")
        if sqlite3.sqlite_version_info < (3, 37):  # lets it read past STRICT in the schema
            self.rows("PRAGMA writable_schema=ON")

    def rows(self, sql: str, *values: object, optional: bool = False) -> list[Json]:
        """An `optional` table only adds detail, and a release may lack it."""
        import sqlite3

        try:
            return self._connection.execute(sql, values).fetchall()
        except sqlite3.Error as error:
            if optional and str(error).startswith("no such table"):
                return []
            if str(error).startswith("no such"):
                raise unknown(f"{self.path} ({error})") from None
            raise HostError(f"cannot read {self.path}: {error}") from None
