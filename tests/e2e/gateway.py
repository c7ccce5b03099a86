"""The real OpenClaw gateway, between a mock model and a mock Telegram."""

import contextlib
import json
import os
import re
import signal
import subprocess
import time
from pathlib import Path

from rig import Handler, run, serve, strings, until

REQUESTS, UPDATES, SENT = [], [], []


class Model(Handler):
    """Answers `RUN: command` with the exec tool, `SPAWN: task` with a subagent, else in a word."""

    def do_POST(self):
        request = json.loads(self.body())
        REQUESTS.append(request)
        asked = re.search(r"(RUN|SPAWN): (.*)", latest(request))
        delta, reason = {"role": "assistant", "content": "Noted."}, "stop"
        if asked and not output(request):
            name, arguments = "exec", {"command": asked[2]}
            if asked[1] == "SPAWN":
                name, arguments = "sessions_spawn", {"task": asked[2]}
            if name not in (tool["function"]["name"] for tool in request["tools"]):
                name, arguments = "tool_call", {"id": name, "args": arguments}
            call = {"name": name, "arguments": json.dumps(arguments)}
            calls = [{"index": 0, "id": f"c{len(REQUESTS)}", "type": "function", "function": call}]
            delta, reason = {"role": "assistant", "tool_calls": calls}, "tool_calls"
        chunk = {"choices": [{"index": 0, "delta": delta, "finish_reason": reason}]}
        self.reply("text/event-stream", f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n")


class Telegram(Handler):
    def do_POST(self):
        method, result = self.path.partition("?")[0].rpartition("/")[2], True
        asked = json.loads(self.body() or "{}")
        if method == "getMe":
            result = {"id": 1, "is_bot": True, "first_name": "Bot", "username": "mock_bot"}
        elif method == "getUpdates":
            time.sleep(0.3)
            result = [each for each in UPDATES if each["update_id"] >= asked.get("offset", 0)]
        elif method == "sendMessage":
            SENT.append(asked)
            result = {"message_id": 9000 + len(SENT), "date": 0, "chat": {"id": asked["chat_id"]}}
        self.reply("application/json", json.dumps({"ok": True, "result": result}))

    do_GET = do_POST


def _this_turn(request):
    messages = request["messages"]
    ends = [
        n for n, m in enumerate(messages) if m["role"] == "assistant" and not m.get("tool_calls")
    ]
    return messages[(ends[-1] if ends else 0) + 1 :]


def latest(request):
    """Return what the model was told since its last reply, without the host's own context."""
    told = [strings(m["content"]) for m in _this_turn(request) if m["role"] == "user"]
    return re.sub(r"(?s)<<<BEGIN_OPENCLAW_INTERNAL.*?<<<END_OPENCLAW_\w+>>>", "", "\n".join(told))


def output(request):
    return "\n".join(strings(m["content"]) for m in _this_turn(request) if m["role"] == "tool")


def configure(home, **more):
    model = {"id": "m1", "name": "m1", "contextWindow": 200000, "maxTokens": 8192}
    provider = {"baseUrl": serve(Model) + "/v1", "apiKey": "unused"}
    provider |= {"api": "openai-completions", "models": [model]}
    config = {
        "gateway": {"mode": "local", "bind": "loopback", "auth": {"mode": "token", "token": "t"}},
        "logging": {"file": str(home / "openclaw.log")},
        "update": {"checkOnStart": False},
        "discovery": {"mdns": {"mode": "off"}},
        "plugins": {"allow": ["memory-core", "telegram"]},
        "tools": {"exec": {"pathPrepend": ["~/.local/bin"]}},
        "agents": {"defaults": {"model": {"primary": "mock/m1"}} | more.pop("defaults", {})},
        "models": {"mode": "replace", "providers": {"mock": provider}},
    }
    config["agents"] |= more.pop("agents", {})
    if "2026.4" not in run("openclaw", "--version").stdout:
        config["telemetry"] = config["models"]["catalogRefresh"] = {"enabled": False}
    (home / ".openclaw").mkdir(exist_ok=True)
    (home / ".openclaw/openclaw.json").write_text(json.dumps(config | more, indent=2))


def telegram(**settings):
    account = {"botToken": "1:mock", "apiRoot": serve(Telegram), "streaming": {"mode": "off"}}
    groups = {"groupPolicy": "open", "groups": {"*": {"requireMention": False}}}
    return {"telegram": account | groups | settings}


@contextlib.contextmanager
def running(home):
    """The gateway ends by kill -9."""
    with open(home / "gateway.log", "w") as log:
        gateway = subprocess.Popen(
            ["openclaw", "gateway", "run"], stdout=log, stderr=log, start_new_session=True
        )
    try:
        until(lambda: gateway.poll() is not None or re.search("gateway.* ready", logged()), "it")
        assert gateway.poll() is None, logged()
        until(lambda: run("openclaw", "health", check=False).returncode == 0, "its health")
        yield
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(gateway.pid, signal.SIGKILL)
        gateway.wait()
        (home / "requests.json").write_text(json.dumps(REQUESTS))


def logged():
    return (Path.home() / "gateway.log").read_text()


def errors():
    """Return what the gateway logged as errors. Its warnings can have that word too."""
    rows = map(json.loads, (Path.home() / "openclaw.log").read_text().splitlines())
    return {row["message"] for row in rows if row["_meta"]["logLevelName"] in ("ERROR", "FATAL")}


def say(message, agent="main"):
    """Send one message as the operator. Return the last request that the model got."""
    run("openclaw", "agent", "--agent", agent, "--message", message)
    return REQUESTS[-1]


def webchat(scopes, message):
    """Send one message from the web page, with some scopes. Return the model's requests for it."""
    seen = len(REQUESTS)
    asked = {"sessionKey": "agent:main:main", "message": message, "idempotencyKey": f"k{seen}"}
    page = Path(__file__).with_name("webchat.mjs")
    run("node", page, "18789", "t", scopes, "chat.send", json.dumps(asked))
    time.sleep(1)  # the turn ends just after its reply
    return REQUESTS[seen:]


def text(sender, message, group=0):
    """Send one Telegram message and wait for the reply. Return the model's requests for it."""
    seen, sent, number = len(REQUESTS), len(SENT), len(UPDATES) + 1
    chat = {"id": group, "type": "group", "title": "Club"} if group else {"id": sender}
    person = {"id": sender, "is_bot": False, "first_name": f"Person {sender}"}
    body = {"message_id": number, "date": int(time.time()), "from": person, "text": message}
    UPDATES.append({"update_id": number, "message": body | {"chat": {"type": "private"} | chat}})
    until(lambda: SENT[sent:], f"a reply to {message!r}")
    time.sleep(1)  # the turn ends just after its reply
    return REQUESTS[seen:]
