"""Run the real Claude Code and Codex against a mock model. Needs Linux, git, node and tmux.

    npm install --prefix /tmp/clients @anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.3
    python3 tests/e2e/real_coding.py /tmp/clients

Claude Code's sandbox is tried too, if bwrap and socat are there.
"""

import json
import os
import re
import shutil
import signal
import sys
import tempfile
import threading
from pathlib import Path

import coding_clients
import rig
from coding_clients import Model
from terminal import Terminal

OVEN = "The deck oven is serviced by Halvard Lindqvist."
BIKE = "The cargo bike is insured with Nordlys Mutual."
OLD = "The spare key is under the blue flowerpot."


def recalled(requests):
    return "".join(rig.blocks("recall", requests[0]))


def briefed(requests):
    return "".join(rig.blocks("briefing", requests[-1]))


def stored(workspace, folder):
    return "".join(path.read_text() for path in sorted((workspace / folder).glob("2*.md")))


def approve_codex(home, codex, folder):
    """Until a person approves the hooks, Codex has only the block, the skill and the commands."""
    requests = codex.say(folder, "Where is the spare key?")
    assert not briefed(requests) and not recalled(requests)
    assert "mem-bridge init-auto" in rig.strings(requests)
    assert "approve" in rig.memcheck(home)["hook"]["remedy"]
    rig.passed("Codex runs no hook before approval, and memcheck says so")
    terminal = Terminal(home, folder, codex.command[0], "--no-daemon")
    try:
        terminal.choose("1. Trust and continue")
        terminal.choose("2. Trust all and continue")
        rig.until(lambda: "hook" not in rig.memcheck(home), "the approval")
    finally:
        terminal.close()
    rig.run(rig.REPO / "install.sh", "--host", "codex")
    rig.passed("Codex's hooks are approved on its own screen, and set-up has run again")


def share(claude, codex, bakery, bikeshop):
    for teller, told_in, fact, hearer, asked_in, question in (
        (
            claude,
            bakery,
            OVEN,
            codex,
            bikeshop,
            "Sorry, one more thing: who services the deck oven?",
        ),
        (codex, bikeshop, BIKE, claude, bakery, "By the way, who is the cargo bike insured with?"),
    ):
        teller.say(told_in, fact)
        requests = hearer.say(asked_in, question)
        assert len(requests) == 1 and fact in recalled(requests), recalled(requests)
        assert told_in.name in recalled(requests) and asked_in.name in briefed(requests)
        assert OLD in recalled(hearer.say(asked_in, "I am locked out. Where is the spare key?"))
        assert not recalled(hearer.say(asked_in, "thanks"))
    rig.passed("a fact told to each host reaches the other's model, in a new conversation")


def capture_once(client, name, folder, workspace):
    said = [f"{name} {step}" for step in ("first", "resumed", "forked", "interrupted", "killed")]
    client.say(folder, said[0], ("run", "echo tool-$((6 * 7))"), ("say", f"{name} replied"))
    client.say(folder, said[1], how=client.resume)
    client.say(folder, said[2], how=client.fork())
    for prompt, number in zip(said[3:], (signal.SIGINT, signal.SIGKILL)):
        release = threading.Event()
        process = client.start(folder, prompt, ("hang", release), how=client.resume)
        rig.until(lambda text=prompt: client.has_stored(text), "the host to store the prompt")
        os.killpg(process.pid, number)
        process.wait(60)
        release.set()
    assert said[-1] in briefed(client.say(folder, "Hello again."))
    assert "Briefing for" in briefed(client.compacted(folder))
    text = stored(workspace, "memory-transcripts")
    assert [text.count(each) for each in (*said, f"{name} replied")] == [1] * 6, text
    assert not re.search("tool-42|Briefing for|Quoted memory|SUMMARY|<command|interrupted by", text)
    rig.passed(f"{name}: each turn once across resume, fork, interrupt, kill -9 and compaction")


def permission(client, name, folder, workspace):
    note = f"""'{name} says Sam'"'"'s plan costs $9'"""
    assert "memory/" in client.runs(folder, f"auto_log {note} --also 'price'")
    line = rf"{name} says Sam's plan costs \$9\n +<!--.* project:{folder.name} "
    assert re.search(line, stored(workspace, "memory"))
    client.runs(folder, f"touch {workspace}/skills/other")
    assert not (workspace / "skills/other").exists()
    assert "Installed in" not in client.runs(folder, "mem-bridge setup")
    rig.passed(f"{name}: our commands write unasked, but not setup or another program")


def skill(claude, codex, folder):
    body = (rig.REPO / "SKILL.md").read_text().partition("\n# mem-bridge\n")[2].strip()
    words = "a b c d e f g h i j k"
    for client, prompt in ((claude, f"/mem-bridge {words}"), (codex, f"$mem-bridge {words}")):
        assert body in rig.strings(client.say(folder, prompt)), f"{prompt} changed SKILL.md"
    rig.passed("SKILL.md reaches both models as it is written")


def ignored(clients, home, workspace):
    folder, path = home / "secret", workspace / "memory/bridge.json"
    rig.run("git", "init", "-q", folder)
    path.write_text(json.dumps(json.loads(path.read_text()) | {"ignored_projects": ["~/secret"]}))
    for client in clients:
        requests = client.say(folder, "Under embargo: where is the spare key?")
        assert not briefed(requests) and not recalled(requests)
        assert "withheld" in client.runs(folder, "memory_search 'spare key'")
    rig.run("mem-bridge", "capture")
    assert "embargo" not in stored(workspace, "memory-transcripts")
    rig.passed("an ignored project is left out")


def sandbox(claude, home, folder, workspace):
    if not (shutil.which("bwrap") and shutil.which("socat")):
        print("skipped: Claude Code's sandbox needs bwrap and socat")
        return
    path = home / ".claude/settings.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"sandbox": {"enabled": True}}))
    assert "Read-only file system" in claude.runs(folder, "auto_log 'too soon'")
    assert "allowWrite" in rig.memcheck(home)["hook"]["detail"]
    rig.run(rig.REPO / "install.sh", "--host", "claude-code")
    permission(claude, "Claude Code in its sandbox", folder, workspace)


def main(programs):
    tempfile.tempdir = "/var/tmp"  # Codex's sandbox lets any command write in /tmp
    with rig.isolated() as home:
        os.environ["PATH"] = f"{home}/.local/bin:{os.environ['PATH']}"
        (home / ".profile").write_text(f"PATH='{os.environ['PATH']}'\n")
        claude, codex = coding_clients.prepare(home, programs)
        workspace, bakery, bikeshop = home / ".mem-bridge", home / "bakery", home / "bikeshop"
        for folder in (bakery, bikeshop):
            rig.run("git", "init", "-q", folder)
        rig.run(rig.REPO / "install.sh", "--host", "claude-code", "--host", "codex")
        rig.old_notes(workspace, OLD)
        approve_codex(home, codex, bikeshop)
        share(claude, codex, bakery, bikeshop)
        for each in ((claude, "Claude Code", bakery), (codex, "Codex", bikeshop)):
            capture_once(*each, workspace)
            permission(*each, workspace)
        ignored((claude, codex), home, workspace)
        assert not rig.memcheck(home), rig.memcheck(home)
        sandbox(claude, home, bakery, workspace)
        skill(claude, codex, bakery)
        rig.run(rig.REPO / "install.sh", "--uninstall")
        for client in (claude, codex):
            assert "mem-bridge:begin" not in rig.strings(client.say(bakery, "Hello."))
            assert not briefed(Model.requests)
        rig.passed("after uninstall both run, without us")


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]).resolve() / "node_modules/.bin")
