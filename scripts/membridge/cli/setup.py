"""setup."""

from __future__ import annotations

from ..core import bundle
from ..core.errors import HostError
from ..core.finding import PASS
from ..features import briefing, capture, hook, start
from ..health import surroundings
from ..hosts.openclaw import config, wiring
from ..hosts.openclaw.config import Host
from ..layers import rules
from ..setup import skill
from .call import Call, Result

_CATCH_UP_SECONDS = 5.0


def setup(call: Call) -> Result:
    ws = call.ws
    host = capture.owned_host(ws) if call.has("hook") else config.find_if_readable(ws)
    if call.has("uninstall"):
        return _uninstall(call, host)
    if call.has("hook") and not host:
        raise HostError("--hook needs OpenClaw, which is not here; run setup without it")
    with ws.writing():
        skill.copy_skill(ws)
        rules.put_block(ws, bundle.template("AGENTS-block.md"))
        skill.create_files(ws)
    lines = [f"Installed in {ws.path(bundle.SKILL)}; commands are linked in {skill.bin_folder()}."]
    lines += [
        f"{path} is another program's, and was left alone." for path in skill.link_commands(ws)
    ]
    lines.append(_capture_state(call, host))
    if host and (call.has("hook") or wiring.registration(host)):
        wiring.install(ws, host, switch_on=call.has("hook"))
        why = hook.why_withheld(ws, f"agent:{host.agent}:main")
        lines.append(
            "The hook is installed; restart the gateway."
            + f" It will inject nothing: {why}." * bool(why)
        )
    for check in (surroundings.commands, surroundings.workspace):
        status, detail, remedy = check(ws)
        lines += [f"Warning: {detail}. To do: {remedy}."] * (status != PASS)
    start.wake(ws, _CATCH_UP_SECONDS)
    text = briefing.compose(ws)
    return Result(
        "\n".join([*lines, text]), {"workspace": ws.root, "messages": lines, "briefing": text}
    )


def _uninstall(call: Call, host: Host | None) -> Result:
    if host:
        wiring.uninstall(host)
    skill.uninstall(call.ws)
    text = (
        f"Removed the skill, its links, hook and AGENTS.md block. Memory stays in {call.ws.root}."
    )
    return Result(text, {"workspace": call.ws.root, "messages": [text]})


def _capture_state(call: Call, host: Host | None) -> str:
    if call.ws.settings["capture"] == "off":
        return "Capture is off."
    if host and not host.agent:
        return f"Nothing is captured: {capture.UNOWNED}."
    return (
        "Capture is on: private chats with OpenClaw are copied to memory-transcripts/. "
        'To switch it off, set "capture": "off" in memory/bridge.json.'
    )
