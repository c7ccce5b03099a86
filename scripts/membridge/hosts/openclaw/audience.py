"""Whether a turn is the owner's, in private. In doubt, it is not."""

from __future__ import annotations

import os

from ...core import Json, NamedTuple, files, jsonfile
from ...core.jsonfile import dig
from .config import Config, Database, agent_of

PRIVATE, GROUP, MACHINE = "private", "group", "machine"
OWNERS = "commands.ownerAllowFrom"
_PAIRED = "SELECT channel_key, entry FROM channel_pairing_allow_entries"
# Words that the host lets stand before an id.
_PREFIXES = {"user", "tg"}
_GROUPS = {"group", "channel", "room"}
_MACHINES = {"cron", "subagent", "hook", "acp", "heartbeat"}
# Only someone with credentials for the gateway can use this channel, but not all of them own it.
OPERATOR = "webchat"


class Party(NamedTuple):
    """Someone whose words a turn answers, as far as the host has told the plugin."""

    key: str
    channel: str = ""
    sender: str = ""
    chat: str = ""
    trigger: str = ""
    origin: str = ""  # the host's class for a prompt that no person typed
    is_group: bool = False
    is_owner: bool | None = None
    is_traced: bool = False  # whoever is behind this run is among the parties too

    @property
    def is_scheduled(self) -> bool:
        return self.trigger in ("cron", "heartbeat")

    @property
    def is_relayed(self) -> bool:
        return self.origin not in ("", "external_user")


def parties(told: Json) -> list[Party]:
    """Read what the plugin sent. The turn's own party is first."""
    blank = Party("")._asdict()
    return [
        Party(**{name: dig(each, name, default) for name, default in blank.items()})
        for each in dig(told, "parties", []) or [{}]
    ]


def session_kind(key: str) -> str:
    if _MACHINES.intersection(_parts(key)) or "dreaming-narrative" in key:
        return MACHINE
    return GROUP if _GROUPS.intersection(_parts(key)) else PRIVATE


def is_call(key: str) -> bool:
    return "voice" in _parts(key)


def why_refused(config: Config, everyone: list[Party]) -> str:
    """Say why a turn's commands may not use memory. Empty if they may."""
    return next(filter(None, (_why_not(config, party) for party in everyone)), "")


def why_withheld(config: Config, everyone: list[Party]) -> str:
    """Say why a turn gets no briefing and no recall. Empty if it does."""
    own = everyone[0]
    if not config.agent or agent_of(own.key) not in (config.agent, ""):
        return "it is not a session of this workspace's agent"
    if session_kind(own.key) != PRIVATE:
        return "it is not a private chat"
    if why := why_refused(config, everyone):
        return why
    # A heartbeat may report to whoever wrote last.
    return why_shared(config, own.key) if own.is_scheduled else ""


def why_shared(config: Config, key: str) -> str:
    """Say why a private session may not be the owner's alone. Empty if it is."""
    if peer := _peer(key):
        return "" if _is_owners(config, *peer) else f"its peer is not in {OWNERS}"
    if not agent_of(key):
        return "the session belongs to no one agent"
    if why := _why_groups(config, key):
        return why
    return why_strangers(config) if "main" in _scopes(config, key, "dmScope", "main") else ""


def is_owner(config: Config, channel: str, sender: str) -> bool:
    """With no owner named, a channel's only sender is one. With no channel, any may match."""
    if not channel and any(is_owner(config, name, sender) for name in _channels(config)):
        return True
    owners = [_id(entry, channel) for entry in config.get(OWNERS, []) if entry != "*"]
    if not owners and len(allowed := _allowed(config, channel)) == 1:
        owners = [*allowed]
    return _id(sender, channel) in owners and _is_one(_id(sender, channel))


def why_strangers(config: Config) -> str:
    """Name what lets someone other than the owner send direct messages."""
    for channel in _channels(config):
        allowed = _allowed(config, channel)
        if "*" in allowed:
            return f"channels.{channel} takes direct messages from anyone"
        if not all(is_owner(config, channel, sender) for sender in allowed):
            return f"channels.{channel}.allowFrom has senders who are not in {OWNERS}"
    for channel, sender in _paired(config):
        if not is_owner(config, channel, sender):
            return f"{channel} has a paired sender who is not in {OWNERS}"
    return ""


def ownerless(config: Config) -> list[str]:
    """List the channels on which nobody counts as the owner."""
    named = [str(entry) for entry in config.get(OWNERS, [])]
    return [
        channel
        for channel in _channels(config)
        if not any(is_owner(config, channel, sender) for sender in _allowed(config, channel))
        if not any(entry.lower().startswith(channel + ":") or _is_bare(entry) for entry in named)
    ]


def _why_not(config: Config, party: Party) -> str:
    key = party.key
    if not key:
        return "the host did not say whose turn it is"
    if party.is_group or _GROUPS.intersection(_parts(key)):
        return "it is a group chat"
    if is_call(key) or party.channel == "voice":
        return "it is a phone call"
    if party.sender and party.channel != OPERATOR:
        if not (party.is_owner or is_owner(config, party.channel, party.sender)):
            return f"{party.channel}:{party.sender} is not in {OWNERS}"
        if session_kind(key) == PRIVATE:
            return "" if party.chat == party.sender else _why_groups(config, key)
    if "subagent" in _parts(key) and not party.is_traced:
        return "it is not known who started this subagent"
    if session_kind(key) == MACHINE:
        return _why_not_job(config, key)
    if party.is_traced:
        return why_shared(config, key) if _peer(key) else _why_groups(config, key)
    if party.is_scheduled:
        return why_shared(config, key) if _peer(key) else ""
    if party.is_owner is False and not party.is_relayed:
        return "the host says that the sender is not the owner"
    is_operator = party.is_owner or (party.channel == OPERATOR and not party.is_relayed)
    return "" if is_operator and not _peer(key) else why_shared(config, key)


def _why_not_job(config: Config, key: str) -> str:
    """Only an owner can make a job, but one that was made in a group reports there."""
    kind, name, *_ = *_parts(key), ""
    jobs = config.jobs() if kind == "cron" else []
    job = next((each for each in jobs if dig(each, "id", "") == name), None)
    made_in = dig(job, "owner.sessionKey", "") or dig(job, "sessionKey", "")
    return "its job belongs to a group chat" if session_kind(made_in) == GROUP else ""


def _why_groups(config: Config, key: str) -> str:
    if config.get("session.scope", "") == "global":
        return "session.scope is global"
    scopes = _scopes(config, key, "groupScope", "")
    return "session.groupScope is main" if "main" in scopes and not _peer(key) else ""


def _scopes(config: Config, key: str, name: str, default: str) -> list[str]:
    """Return a session setting, and how each of the agent's bindings overrides it."""
    keys, agents = "session." + name, ("", agent_of(key))
    own = (b for b in config.get("bindings", []) if dig(b, "agentId", "").lower() in agents)
    return [config.get(keys, default), *(dig(binding, keys, "") for binding in own)]


def _peer(key: str) -> tuple[str, str] | None:
    """Return the channel, if named, and the person, for a session that one person has alone."""
    parts = _parts(key)
    for at, part in enumerate(parts[:-1]):  # as in telegram:direct:111:thread:5, or dm:111
        if part in ("direct", "dm"):
            return parts[0] if at else "", ":".join(parts[at + 1 :]).partition(":thread:")[0]
    return None


def _is_owners(config: Config, channel: str, peer: str) -> bool:
    links = {name.lower(): ids for name, ids in config.get("session.identityLinks", {}).items()}
    linked = [str(each).partition(":")[::2] for each in links.get(peer) or []]
    return all(is_owner(config, *each) for each in linked or [(channel, peer)])


def _parts(key: str) -> list[str]:
    return key.split(":")[2 if key.startswith("agent:") else 0 :]


def _channels(config: Config) -> list[str]:
    found = config.get("channels", {}).items()
    shared = ("defaults", "modelByChannel")
    return [name for name, each in found if name not in shared and dig(each, "enabled", True)]


def _allowed(config: Config, channel: str) -> set[str]:
    """Return the ids that a channel's accounts let in, with `*` for anyone."""
    settings = config.get("channels", {}).get(channel)
    found: set[str] = set()
    for account in (settings, *dig(settings, "accounts", {}).values()):
        listed = dig(account, "allowFrom", []) + dig(account, "dm.allowFrom", [])
        found.update(_id(entry, channel) for entry in listed)
        if "open" in (dig(account, "dmPolicy", ""), dig(account, "dm.policy", "")):
            found.add("*")
    return found


def _paired(config: Config) -> list[tuple[str, str]]:
    if os.path.exists(config.state_database):
        return Database(config.state_database).rows(_PAIRED, optional=True)
    folder = config.state + "/credentials"
    return [
        (name.partition("-")[0], str(sender))
        for name in files.names(folder)
        if name.endswith("-allowFrom.json")
        for sender in dig(jsonfile.load(f"{folder}/{name}", {}), "allowFrom", [])
    ]


def _id(entry: Json, channel: str) -> str:
    """Drop this channel's prefix. Another's stays, so the same number there matches nobody."""
    parts = str(entry).strip().lower().split(":")
    while parts[1:] and (parts[0] == channel or parts[0] in _PREFIXES):
        del parts[0]
    return ":".join(parts).lstrip("+").removesuffix("@s.whatsapp.net")


def _is_one(sender: str) -> bool:
    return sender not in ("", "*") and not sender.startswith("accessgroup:")


def _is_bare(entry: str) -> bool:
    return _is_one(entry) and (":" not in entry or entry[0] == "@")
