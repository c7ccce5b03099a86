"""The real coding agents, and a mock model that each can talk to."""

import contextlib
import json
import os
import re
import signal
import subprocess
import time
import uuid
from pathlib import Path

import rig
from terminal import Terminal

USAGE = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}
FULL = {"input_tokens": 900_000, "output_tokens": 1, "total_tokens": 900_001}


class Model(rig.Handler):
    """Answers with the next of `script`: ("say", text), ("run", command) or ("hang", event).

    "fill" is "run" with the context reported as full, and "tool" takes a name and its input.
    """

    requests, script = [], []

    def do_POST(self):
        request = json.loads(self.body())
        if "count_tokens" in self.path:
            return self.reply("application/json", json.dumps(USAGE))
        is_chore = not request.get("tools") and "SUMMARY" not in str(self.script[:1])
        if not is_chore:  # such as making up a title
            self.requests.append(request)
        kind, text = self.script.pop(0) if self.script and not is_chore else ("say", "Understood.")
        if kind == "hang":
            return text.wait(120)
        if "/chat/completions" in self.path:
            chunks = [*map(json.dumps, chat_chunks(kind, text)), "[DONE]"]
            return self.reply("text/event-stream", "".join(f"data: {c}\n\n" for c in chunks))
        events = (claude_events if "/messages" in self.path else codex_events)(kind, text)
        stream = "".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in events)
        return self.reply("text/event-stream", stream)


def claude_events(kind, text):
    name = uuid.uuid4().hex
    block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": text}
    if kind != "say":
        tool, given = text if kind == "tool" else ("Bash", {"command": text})
        block = {"type": "tool_use", "id": "toolu_" + name, "name": tool, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(given)}
    message = {"id": "msg_" + name, "type": "message", "role": "assistant", "model": "mock"}
    stop = {"stop_reason": "end_turn" if kind == "say" else "tool_use"}
    return [
        {"type": "message_start", "message": message | {"content": [], "usage": USAGE}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": stop, "usage": USAGE},
        {"type": "message_stop"},
    ]


def codex_events(kind, text):
    name = uuid.uuid4().hex
    item = {"type": "message", "role": "assistant", "id": "msg_" + name}
    item["content"] = [{"type": "output_text", "text": text}]
    if kind != "say":
        tool, given = text if kind == "tool" else ("exec_command", {"cmd": text})
        item = {"type": "function_call", "name": tool, "call_id": "call_" + name}
        item["arguments"] = json.dumps(given)
    usage = FULL if kind == "fill" else USAGE
    return [
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": "resp_" + name, "usage": usage}},
    ]


def chat_chunks(kind, text):
    name = uuid.uuid4().hex
    delta, finish = {"role": "assistant", "content": text}, "stop"
    if kind != "say":
        tool, given = text if kind == "tool" else ("bash", {"command": text, "description": "Run"})
        call = {"index": 0, "id": "call_" + name, "type": "function"}
        call["function"] = {"name": tool, "arguments": json.dumps(given)}
        delta, finish = {"role": "assistant", "tool_calls": [call]}, "tool_calls"
    usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
    chunk = {"id": name, "object": "chat.completion.chunk", "model": "mock", "created": 1}
    last = {"index": 0, "delta": {}, "finish_reason": finish}
    return [
        chunk | {"choices": [{"index": 0, "delta": delta}]},
        chunk | {"choices": [last], "usage": usage},
    ]


class Seat(Terminal):
    def begin(self, prompt, *script):
        Model.requests.clear()
        Model.script[:] = script
        self.type(prompt)
        rig.until(lambda: Model.requests, "the request")

    def say(self, prompt, *script, reply="Understood."):
        """Run one turn, and return the requests that the model got."""
        self.begin(prompt, *script, ("say", reply))
        return self.finish()

    def finish(self):
        rig.until(lambda: not Model.script, "the last request")
        rig.until(
            lambda: not re.search("(?i)esc (to )?(interrupt|cancel)", self.screen()),
            "the turn's end",
        )
        time.sleep(2)  # its hooks run after the reply
        return list(Model.requests)


def told(request):
    """Return what the model's tools answered."""
    if answers := [each for each in request.get("messages", []) if each["role"] == "tool"]:
        return rig.strings(answers)
    items = request.get("input") or [b for m in request["messages"] for b in m["content"]]
    kinds = ("tool_result", "function_call_output")
    return rig.strings([i for i in items if isinstance(i, dict) and i.get("type") in kinds])


class Client:
    def __init__(self, *command):
        self.command = command

    def has_stored(self, prompt):
        return prompt in rig.run("mem-bridge", "recover", "--json").stdout

    def say(self, folder, prompt, *script, how=()):
        """Run one turn, and return the requests that the model got."""
        Model.requests.clear()
        Model.script[:] = script
        rig.run(*self.command, *how, prompt, cwd=folder)
        return list(Model.requests)

    def runs(self, folder, command):
        """Have the model run a command, and return what it was told."""
        return told(self.say(folder, "Go ahead.", ("run", command))[-1])

    @contextlib.contextmanager
    def terminal(self, folder, *how):
        """Open the client's own screen, as a person does."""
        seat = Seat(Path.home(), folder, *self.opened(folder), *how)
        try:
            self.enter(seat)
            yield seat
        finally:
            seat.close()

    def start(self, folder, prompt, *script, how=()):
        """Begin a turn, and return the client's process once the model has its request."""
        Model.requests.clear()
        Model.script[:] = script
        quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        command = [*self.command, *how, prompt]
        process = subprocess.Popen(command, cwd=folder, start_new_session=True, **quiet)
        rig.until(lambda: Model.requests, "the request")
        return process


class Claude(Client):
    name, resume = "Claude Code", ("--continue",)
    rewind = ("Escape", "Escape", "Up", "Enter", "Enter", "C-u")

    def opened(self, folder):
        path = Path.home() / ".claude.json"
        stored = json.loads(path.read_text()) if path.exists() else {}
        stored |= {"hasCompletedOnboarding": True, "customApiKeyResponses": {"approved": ["dummy"]}}
        stored.setdefault("projects", {})[str(folder)] = {"hasTrustDialogAccepted": True}
        path.write_text(json.dumps(stored))
        return [self.command[0]]

    def enter(self, seat):
        seat.wait("❯")

    def fork(self):
        return ["--continue", "--fork-session"]

    def compacted(self, folder):
        """Compact the last session, and return the requests of the turn after that."""
        self.say(folder, "/compact", ("say", "SUMMARY"), how=self.resume)
        requests = self.say(folder, "Carry on.", how=self.resume)
        assert "SUMMARY" in rig.strings(requests)
        return requests


class Codex(Client):
    name, resume = "Codex", ("resume", "--last")
    rewind = ("Escape", "Escape", "Enter", "C-u")

    def opened(self, folder):
        path, table = Path.home() / ".codex/config.toml", f'[projects."{folder}"]'
        if table not in path.read_text():
            path.write_text(f'{path.read_text()}\n{table}\ntrust_level = "trusted"\n')
        return [self.command[0]]

    def stop_daemon(self):
        """Its updater outlives the daemon."""
        rig.run(self.command[0], "app-server", "daemon", "stop", check=False)
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):
            updater = Path.home() / ".codex/app-server-daemon/daemon-updater.pid"
            os.kill(json.loads(updater.read_text())["pid"], signal.SIGTERM)

    def enter(self, seat):
        seat.wait("›")

    def fork(self):
        return ["fork", max((Path.home() / ".codex/sessions").rglob("*.jsonl")).stem[-36:]]

    def compacted(self, folder):
        """Have it compact in the middle of a turn, and return that turn's requests."""
        script = [("fill", "true"), ("say", "SUMMARY")]
        requests = self.say(folder, "Carry on.", *script)
        assert "SUMMARY" in rig.strings(requests[-1])
        return requests


def prepare(home, programs):
    """Point both clients at the mock, and return them."""
    url = rig.serve(Model)
    os.environ.update(ANTHROPIC_BASE_URL=url, ANTHROPIC_API_KEY="dummy", MOCK_KEY="dummy")
    os.environ["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC"] = "1"
    (home / ".codex").mkdir()
    (home / ".codex/config.toml").write_text(
        'model = "mock"\nmodel_provider = "mock"\ncheck_for_update_on_startup = false\n'
        f'[model_providers.mock]\nname = "mock"\nbase_url = "{url}/v1"\nenv_key = "MOCK_KEY"\n'
    )
    return Claude(programs / "claude", "-p"), Codex(programs / "codex", "exec")
