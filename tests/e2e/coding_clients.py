"""The real Claude Code and Codex, and a mock model that both can talk to."""

import json
import subprocess
import uuid

import rig

USAGE = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}


class Model(rig.Handler):
    """Answers with the next of `script`: ("say", text), ("run", command) or ("hang", event)."""

    requests, script = [], []

    def do_POST(self):
        request = json.loads(self.body())
        if "count_tokens" in self.path:
            return self.reply("application/json", json.dumps(USAGE))
        self.requests.append(request)
        kind, text = self.script.pop(0) if self.script else ("say", "Understood.")
        if kind == "hang":
            return text.wait(120)
        events = (claude_events if "/messages" in self.path else codex_events)(kind, text)
        stream = "".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in events)
        return self.reply("text/event-stream", stream)


def claude_events(kind, text):
    name = uuid.uuid4().hex
    block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": text}
    if kind != "say":
        tool, field = {"run": ("Bash", "command"), "skill": ("Skill", "skill")}[kind]
        block = {"type": "tool_use", "id": "toolu_" + name, "name": tool, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps({field: text})}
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
    if kind == "run":
        item = {"type": "function_call", "name": "exec_command", "call_id": "call_" + name}
        item["arguments"] = json.dumps({"cmd": text})
    return [
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": "resp_" + name, "usage": USAGE}},
    ]


class Client:
    def __init__(self, command, resume, fork):
        self.command, self.resume, self.fork = command, resume, fork

    def say(self, folder, prompt, *script, how=()):
        """Run one turn, and return the requests that the model got."""
        Model.requests.clear()
        Model.script[:] = script
        rig.run(*self.command, *how, prompt, cwd=folder)
        return list(Model.requests)

    def runs(self, folder, command):
        """Have the model run a command, and return what it was told."""
        last = self.say(folder, "Go ahead.", ("run", command))[-1]
        items = last.get("input") or [b for m in last["messages"] for b in m["content"]]
        kinds = ("tool_result", "function_call_output")
        return rig.strings([i for i in items if isinstance(i, dict) and i.get("type") in kinds])

    def start(self, folder, prompt, *script, how=()):
        """Begin a turn, and return the client's process once the model has its request."""
        Model.requests.clear()
        Model.script[:] = script
        quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        command = [*self.command, *how, prompt]
        process = subprocess.Popen(command, cwd=folder, start_new_session=True, **quiet)
        rig.until(lambda: Model.requests, "the request")
        return process


def prepare(home, programs, environment):
    """Point both clients at the mock, and return them."""
    url = rig.serve(Model)
    environment.update(ANTHROPIC_BASE_URL=url, ANTHROPIC_API_KEY="dummy", MOCK_KEY="dummy")
    environment["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC"] = "1"
    (home / ".codex").mkdir()
    (home / ".codex/config.toml").write_text(
        'model = "mock"\nmodel_provider = "mock"\ncheck_for_update_on_startup = false\n'
        f'[model_providers.mock]\nname = "mock"\nbase_url = "{url}/v1"\nenv_key = "MOCK_KEY"\n'
    )
    return (
        Client([programs / "claude", "-p"], ["--continue"], ["--continue", "--fork-session"]),
        Client([programs / "codex", "exec"], ["resume", "--last"], None),
    )
