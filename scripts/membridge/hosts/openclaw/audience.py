"""Who can take part in a session, as far as its key and the host's config tell."""

from __future__ import annotations

from ...core.hints import Json
from ...core.jsonfile import dig
from .config import Config

PRIVATE, GROUP, MACHINE = "private", "group", "machine"


def session_kind(key: str) -> str:
    parts = set(key.split(":")[2:] if key.startswith("agent:") else key.split(":"))
    if parts & {"cron", "subagent", "hook", "acp", "heartbeat"} or "dreaming-narrative" in key:
        return MACHINE
    return GROUP if parts & {"group", "channel", "room"} else PRIVATE


def why_withheld(config: Config, key: str) -> str:
    """Say why a session may not be private. Empty if it is."""
    if not config.agent or not key.startswith(f"agent:{config.agent}:"):
        return "it is not a session of this workspace's agent"
    if session_kind(key) != PRIVATE:
        return "it is not a private chat"
    per_sender = {"direct", "dm"} & set(key.split(":"))
    return why_shared(config) or (why_strangers(config) if per_sender else "")


def why_shared(config: Config) -> str:
    """Name the setting that lets groups or strangers into private sessions, if there is one."""
    if config.get("session.scope", "") == "global":
        return "session.scope is global"
    scopes = [config.values, *config.get("bindings", [])]
    if any(dig(scope, "session.groupScope", "") == "main" for scope in scopes):
        return "session.groupScope is main"
    if config.get("session.dmScope", "main") == "main":
        return why_strangers(config)
    return ""


def why_strangers(config: Config) -> str:
    """Name the setting that lets someone other than the owner send direct messages."""
    named = _ids(config.get("commands.ownerAllowFrom", []))
    for name, account in _accounts(config):
        senders = _allowed(account)
        if (
            "open" in (dig(account, "dmPolicy", ""), dig(account, "dm.policy", ""))
            or "*" in senders
        ):
            return f"channels.{name} takes direct messages from anyone"
        if len(senders) > 1 and senders - named:
            return f"channels.{name}.allowFrom has senders who are not in commands.ownerAllowFrom"
    return ""


def is_stranger(config: Config, sender: str) -> bool:
    """Judge a sender id that the host stored without saying whether it is the owner's."""
    owners = _ids(config.get("commands.ownerAllowFrom", []))
    for _, account in _accounts(config):
        if len(senders := _allowed(account)) == 1:
            owners |= senders - {"*"}
    return not _ids([sender]) <= owners and bool(why_strangers(config))


def _accounts(config: Config) -> list[tuple[str, Json]]:
    return [
        (name, account)
        for name, channel in config.get("channels", {}).items()
        if dig(channel, "enabled", True)
        for account in (channel, *dig(channel, "accounts", {}).values())
    ]


def _allowed(account: Json) -> set[str]:
    return _ids(dig(account, "allowFrom", []) + dig(account, "dm.allowFrom", []))


def _ids(senders: list[Json]) -> set[str]:
    return {str(sender).rpartition(":")[2].lstrip("+") for sender in senders}
