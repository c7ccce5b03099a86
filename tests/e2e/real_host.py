#!/usr/bin/env python3
"""Drive the real OpenClaw gateway against a mock model, in a network of its own.

Needs Linux, `unshare`, `ip`, and `openclaw` 2026.9.6 with its Node on PATH. See docs/openclaw.md.
"""

import json
import os
import re
import shlex
import signal
import subprocess
import sys
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

REPO = Path(__file__).resolve().parents[2]
FACT = "The boiler room code is written on the green door."
REQUESTS = []


class Model(BaseHTTPRequestHandler):
    """Answers `RUN: command` with a call of the exec tool, and anything else with a word."""

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        REQUESTS.append(request)
        since_reply = []
        for message in request["messages"]:
            done = message["role"] in ("assistant", "system", "developer")
            since_reply = [] if done else [*since_reply, text_of(message)]
        asked = re.search(r"RUN: (.*)", "\n".join(since_reply))
        delta, reason = {"role": "assistant", "content": "Noted."}, "stop"
        if asked:
            call = {"name": "exec", "arguments": json.dumps({"command": asked[1]})}
            calls = [{"index": 0, "id": f"c{len(REQUESTS)}", "type": "function", "function": call}]
            delta, reason = {"role": "assistant", "tool_calls": calls}, "tool_calls"
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.end_headers()
        chunk = {"choices": [{"index": 0, "delta": delta, "finish_reason": reason}]}
        self.wfile.write(f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n".encode())

    def log_message(self, *args):
        pass


def text_of(message):
    content = message.get("content") or ""
    return content if isinstance(content, str) else "\n".join(b.get("text", "") for b in content)


def run(*command, check=True):
    done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert not check or done.returncode == 0, f"{command}: {done.stdout}{done.stderr}"
    return done


def say(message):
    """Send one message. Return the last request that the model got."""
    run("openclaw", "agent", "--agent", "main", "--message", message)
    return REQUESTS[-1]


def briefings(request):
    everything = "\n".join(map(text_of, request["messages"]))
    return re.findall(r"(?s)<mem-bridge-briefing>\nQuoted.*?</mem-bridge-briefing>", everything)


def start_gateway(home):
    with open(home / "gateway.log", "a") as log:
        gateway = subprocess.Popen(
            ["openclaw", "gateway", "run"], stdout=log, stderr=log, start_new_session=True
        )
    for _ in range(60):
        time.sleep(3)
        assert gateway.poll() is None, (home / "gateway.log").read_text()
        if run("openclaw", "health", check=False).returncode == 0:
            return gateway
    raise AssertionError("the gateway did not start")


def kill(gateway):
    os.killpg(gateway.pid, signal.SIGKILL)
    gateway.wait()


def passed(what):
    print("ok:", what, flush=True)


def configure(home, port):
    model = {"id": "m1", "name": "m1", "contextWindow": 200000, "maxTokens": 8192}
    provider = {"baseUrl": f"http://127.0.0.1:{port}/v1", "apiKey": "unused"}
    provider |= {"api": "openai-completions", "models": [model]}
    config = {
        "gateway": {"mode": "local", "bind": "loopback", "auth": {"mode": "token", "token": "t"}},
        "update": {"checkOnStart": False},
        "discovery": {"mdns": {"mode": "off"}},
        "plugins": {"allow": ["memory-core"]},
        "telemetry": {"enabled": False},
        "tools": {"exec": {"pathPrepend": ["~/.local/bin"]}},
        "agents": {"defaults": {"model": {"primary": "mock/m1"}}},
        "models": {"mode": "replace", "providers": {"mock": provider}},
    }
    config["models"]["catalogRefresh"] = {"enabled": False}
    (home / ".openclaw").mkdir()
    (home / ".openclaw/openclaw.json").write_text(json.dumps(config, indent=2))


def before_the_crash(workspace):
    skill = json.loads(run("openclaw", "skills", "info", "mem-bridge", "--json").stdout)
    assert skill["eligible"] and skill["modelVisible"], skill
    passed("the host lists the skill")
    say("RUN: auto_log 'The gutter was cleared'")
    assert "The gutter was cleared" in (workspace / "memory/LATEST.md").read_text()
    passed("its exec tool runs auto_log")
    say(FACT)


def after_the_crash():
    say("/new")
    [first] = briefings(say("Good morning"))
    assert FACT in first and "gutter was cleared" in first, first
    assert "without a reply" not in first, first
    passed("after kill -9, a restart and /new, the briefing with the fact reaches the model")
    request = say("RUN: memory_search boiler room code")
    assert briefings(request) == [first]
    passed("the briefing is the same on the next turn")
    results = [text_of(message) for message in request["messages"] if message["role"] == "tool"]
    assert FACT in results[-1] and "Weak" not in results[-1], results
    passed("memory_search finds the fact")


def automations(home):
    documented = re.search(
        r"(?ms)^openclaw cron add .*?[^\\]$", (REPO / "docs/openclaw.md").read_text()
    )
    run(*shlex.split(documented[0].replace("\\\n", " ")))
    bridge = str(home / ".local/bin/mem-bridge")
    [job] = json.loads(run(bridge, "automations", "--json").stdout)["jobs"]
    seen = len(REQUESTS)
    run("openclaw", "cron", "run", job["id"])
    for _ in range(60):
        if fired := [
            r
            for r in REQUESTS[seen:]
            if "mem-bridge review" in text_of(r["messages"][-1]) + text_of(r["messages"][-2])
        ]:
            break
        time.sleep(2)
    assert fired and not briefings(fired[0])
    passed("the documented cron line schedules the review, and its turn gets no briefing")
    run("openclaw", "cron", "edit", job["id"], "--message", "The parcel came yesterday")
    later = ["env", f"TEST_NOW={time.time() + 9 * 86400}", sys.executable, REPO / "tests/launch.py"]
    run(*later, bridge, "automations", "--fix", job["id"])
    [job] = json.loads(run(bridge, "automations", "--json").stdout)["jobs"]
    assert re.fullmatch(r"The parcel came on \d{4}-\d\d-\d\d", job["text"]), job
    passed("automations --fix rewords a job")


def hosts_installer(home, workspace):
    run(REPO / "install.sh", "--uninstall")
    run("git", "clone", "-q", REPO, home / "mem-bridge")
    run("openclaw", "skills", "install", home / "mem-bridge")
    scripts = workspace / "skills/mem-bridge/scripts"
    run(scripts / "mem-bridge", "init-auto")
    run(scripts / "auto_log", "Installed by the host")
    assert "Installed by the host" in run(scripts / "memory_search", "installed").stdout
    passed("a copy made by openclaw skills install starts, logs and searches")


def main():
    if "--inside" not in sys.argv:
        os.execvp("unshare", ["unshare", "-rn", sys.executable, __file__, "--inside"])
    run("ip", "link", "set", "lo", "up")
    server = ThreadingHTTPServer(("127.0.0.1", 0), Model)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    with tempfile.TemporaryDirectory() as folder:
        home, path = Path(folder), os.environ["PATH"]
        os.environ.clear()
        os.environ.update(HOME=folder, PATH=path, TZ="UTC")
        os.chdir(home)
        configure(home, server.server_port)
        workspace = home / ".openclaw/workspace"
        run(REPO / "install.sh", "--hook")
        for stage in (
            lambda: before_the_crash(workspace),
            lambda: (after_the_crash(), automations(home)),
        ):
            gateway = start_gateway(home)
            try:
                stage()
            finally:
                kill(gateway)
        checks = json.loads(run(home / ".local/bin/memcheck", "--json").stdout)["checks"]
        assert all(check["status"] == "pass" for check in checks), checks
        passed("memcheck passes")
        hosts_installer(home, workspace)


if __name__ == "__main__":
    main()
