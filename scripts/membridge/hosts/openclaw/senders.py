"""Which senders are the owner, and who else may write to the agent."""

from __future__ import annotations

import os

from ...core import files, jsonfile
from ...core.jsonfile import dig
from ...core.typed import Json
from .config import Config

OWNERS = "commands.ownerAllowFrom"
_PAIRED = "channel_pairing_allow_entries"
# Words that the host lets stand before an id.
_PREFIXES = {"user", "tg"}


def is_owner(config: Config, channel: str, sender: str) -> bool:
    """With no owner named, a channel's only sender is one. With no channel, any may match."""
    if not channel and any(is_owner(config, name, sender) for name in channels(config)):
        return True
    owners = [_id(entry, channel) for entry in config.get(OWNERS, []) if entry != "*"]
    if not owners and len(allowed := _allowed(config, channel)) == 1:
        owners = [*allowed]
    return _id(sender, channel) in owners and _is_one(_id(sender, channel))


def why_strangers(config: Config) -> str:
    """Name what lets someone other than the owner send direct messages."""
    for channel in channels(config):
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
        for channel in channels(config)
        if not any(is_owner(config, channel, sender) for sender in _allowed(config, channel))
        if not any(entry.lower().startswith(channel + ":") or _is_bare(entry) for entry in named)
    ]


def channels(config: Config) -> list[str]:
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
        from .database import Database

        with Database(config.state_database) as db:
            return db.rows_if_present(_PAIRED, f"SELECT channel_key, entry FROM {_PAIRED}")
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
