"""Run the real Copilot CLI and OpenCode against a mock model. Needs Linux, git, Node 24 and tmux.

    npm install --prefix /tmp/more @github/copilot@1.0.102 opencode-ai@1.19.5
    npm install --prefix /tmp/clients @anthropic-ai/claude-code@2.1.358
    python3 tests/e2e/real_more.py /tmp/more /tmp/clients

Add `copilot` or `opencode` to try only that one.
"""

import json
import os
import re
import shlex
import sys
import time
from datetime import date, timedelta
from pathlib import Path

import coding_clients
import rig
from coding_clients import Client, Model, Seat, told
from real_coding import OLD, PIN, SHARED, briefed, recalled, stored

RULE, OTHER = "Run the smoke tests first", "Every frame comes from Tessaract Cycles"
ASKED = "Deploy the till. Where is the spare key? Who makes a frame?"
SEARCH = ("run", "memory_search 'spare key frame sertraline smoke'")
WALLED = f"flowerpot|Tessaract|{PIN}"
BEGIN = "<!-- mem-bridge:begin -->"


class Copilot(Client):
    name, host = "Copilot CLI", "copilot"
    question = (
        "ask_user",
        {
            "message": "Which cache?",
            "requestedSchema": {"properties": {"a": {"type": "string", "enum": ["Redis", "No"]}}},
        },
    )

    def opened(self, folder):
        return self.command

    def enter(self, seat):
        seat.wait("? help")

    def say(self, folder, prompt, *script, how=()):
        return super().say(folder, prompt, *script, how=(*how, "-p"))

    def rewind(self, seat):
        seat.type("/rewind")
        for key in ("Enter", "Enter", "C-u"):
            time.sleep(2)
            seat.press(key)

    def fork(self, seat, folder):
        seat.type("/fork")
        seat.wait("Forked from")
        return seat.say("Once more.", reply="Still 91,000.")


class OpenCode(Client):
    name, host = "OpenCode", "opencode"
    options = tuple({"label": label, "description": "A store"} for label in ("Redis", "No"))
    asked = (("question", "Which cache?"), ("header", "Cache"), ("options", options))
    question = ("question", {"questions": [dict(asked)]})

    def opened(self, folder):
        return [self.command[0]]

    def enter(self, seat):
        seat.wait("Ask anything")

    def rewind(self, seat):
        seat.type("/undo")
        time.sleep(2)
        seat.press("C-u")

    def fork(self, seat, folder):
        return self.say(folder, "Once more.", ("say", "Still 91,000."), how=("-c", "--fork"))


def prepare(home, programs):
    url = os.environ["ANTHROPIC_BASE_URL"] + "/v1"
    os.environ.update(COPILOT_OFFLINE="true", COPILOT_PROVIDER_BASE_URL=url, COPILOT_MODEL="mock")
    os.environ.update(OPENCODE_DISABLE_MODELS_FETCH="1", OPENCODE_DISABLE_AUTOUPDATE="1")
    os.environ["npm_config_fetch_retries"] = "0"  # noqa: SIM112
    mock = {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": url}, "models": {"mock": {}}}
    for name, content in {
        ".config/opencode/opencode.json": {"model": "mock/mock", "provider": {"mock": mock}},
        ".copilot/config.json": {"trustedFolders": [str(home)]},
    }.items():
        (home / name).parent.mkdir(parents=True)
        (home / name).write_text(json.dumps(content))
    copilot = Copilot(programs / "copilot", "--allow-tool", "shell(memory_search)")
    return copilot, OpenCode(programs / "opencode", "run")


def old_rule(bakery, workspace):
    """It is too old for a briefing, so only recall brings it."""
    for days, words in ((35, (RULE, "--when", "deploy, release")), (2, ("Cleaned the mixer",))):
        rig.run("auto_log", *words, cwd=bakery)
        today, earlier = str(date.today()), str(date.today() - timedelta(days))
        [log] = workspace.glob(f"memory/{today}.bakery*.md")
        log.write_text(log.read_text().replace(today, earlier))
        log.rename(log.with_name(log.name.replace(today, earlier)))


def unwired(opencode, bakery):
    requests = opencode.say(bakery, "Hello.", ("run", "mem-bridge init-auto"), SEARCH)
    assert BEGIN in rig.strings(requests[0]) and RULE in told(requests[-1])
    assert not re.search(WALLED, rig.strings(requests))
    rig.passed("unwired, OpenCode follows Claude Code's block and stays in its project")


def headless(client, bakery, workspace):
    prompt = f"{ASKED} Asked of {client.host} by a script."
    requests = client.say(bakery, prompt, SEARCH, ("say", f"Headless {client.host} is done."))
    assert "scripted run" in briefed(requests) and RULE in recalled(requests)
    assert RULE in told(requests[-1]), told(requests[-1])
    assert not re.search(f"{WALLED}|{SHARED}|in other places", rig.strings(requests))
    first = rig.strings(requests[0])
    assert first.count(BEGIN) == 1 and "Be brief." in first and "<name>mem-bridge</name>" in first
    for said in (f"User: {prompt}", f"Agent: Headless {client.host} is done."):
        text = stored(workspace, "memory-transcripts")
        assert len(re.findall(re.escape(said) + r"\n.*kind:scripted project:bakery", text)) == 1
    rig.passed(f"headless, {client.name} has a briefing, a rule and only its project, and is kept")


def with_a_person(client, claude, bakery, workspace):
    fact = f"The {client.host} oven is serviced by Halvard Lindqvist."
    with client.terminal(bakery) as seat:
        seat.begin(ASKED, SEARCH, ("say", "Understood."))
        seat.wait("mem-bridge: recalled")
        requests = seat.finish()
        assert SHARED in briefed(requests) and RULE in recalled(requests)
        assert re.search(r"\d hits? in other places", told(requests[-1])), told(requests[-1])
        assert not re.search(f"{WALLED}|counts as a scripted", rig.strings(requests))
        rig.passed(f"with a person, {client.name} has a briefing and a rule; the rest is counted")
        assert "<mem-bridge-reminder>" in rig.strings(seat.say("From now on, always use tabs."))
        seat.begin("Add a cache.", ("tool", client.question), ("say", "Understood."))
        seat.wait("Redis")
        seat.press("Enter")
        seat.finish()
        seat.say("Paint it magenta.")
        client.rewind(seat)
        seat.say("Paint it green.")
        Model.script[:] = [("say", "SUMMARY")]
        seat.type("/compact")
        seat.finish()
        assert SHARED in briefed(seat.say(fact, reply="I will ring Halvard."))
    text = stored(workspace, "memory-transcripts")
    assert text.count(fact) == 1 and "SUMMARY" not in text and "<mem-bridge" not in text
    assert "Which cache? → Redis" in text
    assert "withdrawn" in re.findall("magenta.\n.*", text)[-1]
    assert not re.search("withdrawn|scripted", re.findall("green.\n.*", text)[-1])
    rig.passed(f"{client.name}: a reminder, a dialog, a rewind and a briefing after compaction")
    with claude.terminal(bakery) as seat:
        assert fact in briefed(seat.say("Where were we?"))
    rig.passed(f"the conversation in {client.name} is handed over in Claude Code")


def private(client, bakery, workspace):
    with client.terminal(bakery) as seat:
        seat.say(f"Draft a letter in {client.name}.")
        seat.begin("<private>I earn 91,000</private>", ("say", "You earn 91,000."))
        seat.wait("private,")
        seat.finish()
        assert "I earn 91,000" in rig.strings(client.fork(seat, bakery))
    os.environ["MEM_BRIDGE"] = "off"
    assert not briefed(client.say(bakery, "I also earn 91,000 at night."))
    del os.environ["MEM_BRIDGE"]
    rig.run("mem-bridge", "capture", "--since", "yesterday")
    assert rig.holding(workspace, f"a letter in {client.name}")
    assert not rig.holding(workspace, "91,000")
    rig.passed(
        f"{client.name}: <private> keeps the rest out, in a fork too, as does MEM_BRIDGE=off"
    )


def copilots_own(copilot, home, bakery, bikeshop):
    for line in ("copilot -p Hello.", "echo Hello. | copilot"):
        Model.requests.clear()
        line = line.replace("copilot", shlex.quote(str(copilot.command[0])))
        seat = Seat(home, bakery, "sh", "-c", line)
        assert "scripted run" in briefed(rig.until(lambda: Model.requests, "the request"))
        seat.close()
    rig.passed("in a terminal too, -p and a piped prompt are scripted runs of Copilot CLI")
    with copilot.terminal(bakery) as seat:
        assert OTHER not in rig.strings(seat.say("Before the move."))
        seat.type(f"/cd {bikeshop}")
        seat.wait("Changed working directory")
        requests = seat.say("After the move.", SEARCH)
        assert OTHER in briefed(requests) and RULE not in told(requests[-1])
    rig.passed("/cd moves a session of Copilot CLI, which is briefed again")


def over_mcp(opencode, home, bakery):
    path = home / ".config/opencode/opencode.json"
    server = {"type": "local", "command": [str(home / ".local/bin/mem-bridge"), "mcp"]}
    path.write_text(json.dumps(json.loads(path.read_text()) | {"mcp": {"memory": server}}))
    call = ("memory_search", {"text": "spare key frame sertraline smoke"})
    answer = told(opencode.say(bakery, "Go ahead.", ("tool", call))[-1])
    assert RULE in answer and "bakery" in answer and not re.search(WALLED, answer), answer
    rig.passed("OpenCode runs mem-bridge mcp, and its search stays in the project")


def main(more, others, only):
    with rig.isolated() as home:
        os.environ["PATH"] = f"{home}/.local/bin:{os.environ['PATH']}"
        claude, _ = coding_clients.prepare(home, others)
        copilot, opencode = prepare(home, more)
        clients = [each for each in (copilot, opencode) if each.host in only or not only]
        workspace, bakery, bikeshop = home / ".mem-bridge", home / "bakery", home / "bikeshop"
        for folder in (bakery, bikeshop, home / ".claude"):
            folder.mkdir()
        for name in (".claude/CLAUDE.md", ".copilot/copilot-instructions.md"):
            (home / name).write_text("Be brief.\n")
        rig.run(rig.REPO / "install.sh", "--host", "claude-code")
        rig.old_notes(workspace, OLD)
        for folder in (bakery, bikeshop):
            rig.run("git", "init", "-q", folder)
        old_rule(bakery, workspace)
        rig.run("auto_log", OTHER, "--pin", cwd=bikeshop)
        rig.run("auto_log", PIN, "--pin")
        rig.run("auto_log", SHARED, "--pin", "--everywhere")
        if opencode in clients:
            unwired(opencode, bakery)
        for client in clients:
            rig.run(rig.REPO / "install.sh", "--host", client.host)
            headless(client, bakery, workspace)
            with_a_person(client, claude, bakery, workspace)
            private(client, bakery, workspace)
        if copilot in clients:
            copilots_own(copilot, home, bakery, bikeshop)
        assert "hook" not in rig.memcheck(home) and "capture" not in rig.memcheck(home)
        rig.run(rig.REPO / "install.sh", "--host", "claude-code", "--uninstall")
        for client in clients:
            assert rig.strings(client.say(bakery, "Hello.")[0]).count(BEGIN) == 1
        rig.run(rig.REPO / "install.sh", "--host", "claude-code")
        for client in clients:
            rig.run(rig.REPO / "install.sh", "--host", client.host, "--uninstall")
            assert not briefed(client.say(bakery, "Hello."))
        rig.passed("each has our block without Claude Code's, and runs without us after uninstall")
        if opencode in clients:
            over_mcp(opencode, home, bakery)


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    programs = (Path(folder).resolve() / "node_modules/.bin" for folder in sys.argv[1:3])
    main(*programs, {"copilot", "opencode"} & set(sys.argv[3:]))
