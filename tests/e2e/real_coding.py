"""Run the real Claude Code and Codex against a mock model. Needs Linux, git, node and tmux.

    npm install --prefix /tmp/clients @anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.4
    python3 tests/e2e/real_coding.py /tmp/clients

Claude Code's sandbox is tried too, if bwrap and socat are there.
"""

import atexit
import json
import os
import re
import shutil
import signal
import sys
import tempfile
import threading
import time
from pathlib import Path

import coding_clients
import rig
from coding_clients import Model, told

OVEN = "The deck oven is serviced by Halvard Lindqvist."
BIKE = "The cargo bike is insured with Nordlys Mutual."
RULE = "Never deploy before the morning bake"
OLD = "The spare key is under the blue flowerpot."
PIN, SHARED = "Takes sertraline every morning", "Prefers pnpm to npm"


def recalled(requests):
    return "".join(rig.blocks("recall", requests[0]))


def briefed(requests):
    return "".join(rig.blocks("briefing", requests[-1]))


def stored(workspace, folder):
    return "".join(path.read_text() for path in sorted((workspace / folder).glob("2*.md")))


def approve(home, codex, folder):
    with codex.terminal(folder) as seat:
        seat.choose("2. Trust all and continue")
        rig.until(lambda: "hook" not in rig.memcheck(home), "the approval")


def upgrade(home, claude, codex, folder):
    """Start with the release, and leave Codex's hooks as unapproved as a new user's are."""
    rig.run(rig.release(home), "--host", "claude-code", "--host", "codex")
    unapproved = (config := home / ".codex/config.toml").read_text()
    approve(home, codex, folder)
    claude.say(folder, "The flour comes from Aldermoor Mill.")
    codex.runs(folder, f"auto_log '{RULE}' --pin")
    rig.run(rig.REPO / "install.sh")
    assert "hook" not in rig.memcheck(home), rig.memcheck(home)
    for client in (claude, codex):
        assert RULE in briefed(client.say(folder, "Hello."))
        assert "Aldermoor" in client.runs(folder, "memory_search flour")
    rig.passed("the release upgrades with its turns and pins, and Codex's approval holds")
    codex.stop_daemon()
    config.write_text(unapproved)


def approve_codex(home, codex, folder):
    """Until a person approves the hooks, Codex has only the block, the skill and the commands."""
    requests = codex.say(folder, "Where is the spare key?")
    assert not briefed(requests) and not recalled(requests)
    assert "mem-bridge init-auto" in rig.strings(requests)
    assert "approve" in rig.memcheck(home)["hook"]["remedy"]
    rig.passed("Codex runs no hook before approval, and memcheck says so")
    approve(home, codex, folder)
    rig.run(rig.REPO / "install.sh", "--host", "codex")
    rig.passed("Codex's hooks are approved on its own screen, and set-up has run again")


def walls(claude, codex, bakery, bikeshop):
    """A project has its own and what is for everywhere. A script has only the first."""
    rig.run("auto_log", PIN, "--pin")
    rig.run("auto_log", SHARED, "--pin", "--everywhere")
    search = ("run", "memory_search 'spare key sertraline'")
    for teller, hearer, here, there, fact, question in (
        (claude, codex, bakery, bikeshop, OVEN, "Who services the deck oven?"),
        (codex, claude, bikeshop, bakery, BIKE, "Who is the cargo bike insured with?"),
    ):
        name = fact.split()[-2]
        with teller.terminal(here) as seat:
            seat.say(fact)
        with hearer.terminal(here) as seat:
            requests = seat.say(question)
            assert name in rig.strings(requests) and SHARED in briefed(requests)
            requests = seat.say("I am locked out. Where is the spare key?", search)
            assert not re.search(f"flowerpot|{PIN}|counts as a scripted", rig.strings(requests))
            assert re.search(r"\d hits? in other places", told(requests[-1])), told(requests[-1])
        with hearer.terminal(there) as seat:
            requests = seat.say(question, ("run", f"memory_search '{question}'"))
            assert name not in rig.strings(requests) and "--everywhere" in told(requests[-1])
        rig.passed(
            f"at a terminal, {hearer.name} has its project and everywhere; the rest is counted"
        )
        requests = hearer.say(here, f"{question} Where is the spare key?", search)
        assert "scripted run" in briefed(requests)
        assert not re.search(f"flowerpot|{PIN}|{SHARED}|in other places", rig.strings(requests))
        assert name in hearer.runs(here, f"memory_search '{question}'")
        assert name not in rig.strings(hearer.say(there, question))
        assert "scripted run" in hearer.runs(here, "memory_search key --everywhere")
        rig.passed(f"headless, {hearer.name} has its project and nothing else")
    requests = claude.say(Path.home(), "Where is the spare key?")
    assert not briefed(requests) and not recalled(requests)
    with codex.terminal(Path.home()) as seat:
        requests = seat.say("I am locked out. Where is the spare key?")
        assert PIN in briefed(requests) and "flowerpot" in rig.strings(requests)
    rig.passed("in no project, a person has what is private, and a script has nothing")


def private(client, folder, workspace):
    with client.terminal(folder) as seat:
        seat.say(f"Draft a letter in {client.name}.")
        seat.say("<private>I earn 91,000</private>", reply="You earn 91,000.")
        seat.say("Make it shorter.", reply="91,000 is too little.")
        assert seat.screen().count("is not kept") == 1, seat.screen()
    requests = client.say(folder, "Once more.", ("say", "Still 91,000."), how=client.fork())
    assert "I earn 91,000" in rig.strings(requests)
    rig.run("mem-bridge", "capture")
    assert rig.holding(workspace, f"a letter in {client.name}")
    assert not rig.holding(workspace, "91,000")
    rig.passed(f"{client.name}: <private> keeps the rest out, in a fork too, and says so once")


def moved(claude, bakery, bikeshop, workspace):
    rig.run("auto_log", "Oil every chain", "--pin", cwd=bikeshop)
    claude.opened(bikeshop)
    with claude.terminal(bakery) as seat:
        assert "Oil every chain" not in rig.strings(seat.say("Before the move."))
        seat.type(f"/cd {bikeshop}")
        seat.wait("Moved to")
        assert "Oil every chain" in briefed(seat.say("After the move."))
    text = stored(workspace, "memory-transcripts")
    assert re.findall(r"the move.\n.*project:([a-z]+)", text) == ["bakery", "bikeshop"], text
    rig.passed("/cd moves a session of Claude Code, which is briefed again")


def daemon(codex, folder, workspace):
    codex.say(folder, "Begun by a script.")
    with codex.terminal(folder, "resume", codex.fork()[1]) as seat:
        assert SHARED in briefed(seat.say("Resumed by a person."))
    rig.passed("a person who resumes a headless session of Codex counts as one")
    codex.stop_daemon()
    os.environ["MEM_BRIDGE"] = "off"
    with codex.terminal(folder):
        del os.environ["MEM_BRIDGE"]
    with codex.terminal(folder) as seat:
        requests = seat.say("Said under the daemon.", ("run", "mem-bridge init-auto"))
        assert not briefed(requests) and "withheld" in told(requests[-1])
        assert "has no memory" in seat.screen(), seat.screen()
    codex.stop_daemon()
    rig.run("mem-bridge", "capture")
    assert not rig.holding(workspace, "under the daemon")
    rig.passed("a session under a daemon that was started off tells the person so")


def dialogs(client, folder, workspace):
    """What the person picks, approves and takes back, on the client's own screen."""
    question = f"Which cache suits {client.name}?"
    options = [{"label": label, "description": "A store"} for label in ("Use Redis", "Use files")]
    asked = {"question": question, "header": "Cache", "options": options}
    plan = f"Plan of {client.name}: add the cache, then measure it."
    with client.terminal(folder) as seat:
        seat.say("We are working on the till.")
        seat.say(f"Drop the users table of {client.name}")
        for key in client.rewind:
            seat.press(key)
            time.sleep(0.4 if key == "Escape" else 1.5)
        seat.type("/plan")
        time.sleep(2)
        if isinstance(client, coding_clients.Claude):
            ask = ("AskUserQuestion", {"questions": [asked | {"multiSelect": False}]})
        else:
            ask = ("request_user_input", {"questions": [asked | {"id": "cache"}]})
        seat.begin("Make the till faster.", ("tool", ask), ("say", "Good choice."))
        seat.wait("Use files")
        seat.press("Enter")
        requests = seat.finish()
        if isinstance(client, coding_clients.Claude):
            path = re.search(r"/\S+/plans/\S+\.md", rig.strings(requests))[0]
            write = ("tool", ("Write", {"file_path": path, "content": plan}))
            seat.begin("Now the plan.", write, ("tool", ("ExitPlanMode", {})), ("say", "On it."))
            seat.wait("1. Yes")
            seat.press("Enter")
            seat.finish()
        else:
            seat.say("Now the plan.", reply=f"<proposed_plan>\n{plan}\n</proposed_plan>")
    rig.run("mem-bridge", "capture")
    text = stored(workspace, "memory-transcripts")
    assert f"User: {question} → Use Redis" in text, text
    assert text.count(plan) == 1 and f"Agent: {plan}" in text, text
    requests = client.say(folder, f"Did we drop the users table of {client.name}?")
    assert "Drop the users" not in briefed(requests) + recalled(requests), text
    rig.passed(f"{client.name}: a dialog's answer and a plan are kept, and a rewound order is not")


def failure(claude, folder):
    error = "Error: read ECONNRESET at TCP.onStreamRead (pool.ts:88)"
    fix = "The ECONNRESET in pool.ts came from the idle timeout. I set keepAlive on the pool."
    claude.say(folder, f"The import crashes with {error}", ("say", fix))
    for chore in ("gutter", "fence", "boiler", "hedge"):  # these fill the hand-over
        claude.say(folder, f"Write the page on the {chore}", ("say", "The page is written now."))
    (folder / "import.sh").write_text(f"echo '{error}'; exit 1")
    requests = claude.say(folder, "Go ahead.", ("run", "sh import.sh"), how=["--allowedTools=Bash"])
    assert "(conversation" not in recalled(requests[1:])
    assert "(conversation" in recalled(claude.say(folder, f"It is back: {error}"))
    rig.passed("a known error is pointed to when the person pastes it, not when a tool fails")


def switched_off(home, codex, folder):
    path = home / ".codex/config.toml"
    before = path.read_text()
    rig.run(codex.command[0], "features", "disable", "hooks")
    assert not briefed(codex.say(folder, "Hello."))
    assert "switched off" in rig.memcheck(home)["hook"]["detail"]
    path.write_text(before)
    rig.passed("memcheck says so when Codex's hooks are switched off")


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
    line = rf"{name} says Sam's plan costs \$9\n +<!--.* project:{folder.name}\w* "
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
        atexit.register(codex.stop_daemon)
        for folder in (bakery, bikeshop):
            rig.run("git", "init", "-q", folder)
        upgrade(home, claude, codex, bakery)
        rig.old_notes(workspace, OLD)
        approve_codex(home, codex, bikeshop)
        walls(claude, codex, bakery, bikeshop)
        private(claude, bakery, workspace)
        private(codex, bikeshop, workspace)
        moved(claude, bakery, bikeshop, workspace)
        daemon(codex, bikeshop, workspace)
        dialogs(claude, bakery, workspace)
        dialogs(codex, bikeshop, workspace)
        os.environ["MEM_BRIDGE"] = "full"  # from here on, headless runs stand for the person
        failure(claude, bakery)
        switched_off(home, codex, bikeshop)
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
        codex.stop_daemon()


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]).resolve() / "node_modules/.bin")
