import fcntl
import shutil
import subprocess
import sys
from datetime import date, timedelta

import pytest

from fake_coding import Claude, Codex, every_host, read_reply
from support import REPO

NOTE = "Spare key is under the blue flowerpot."
ASKED = "Where is the spare key?"


def shared(box):
    now, box.now = box.now, "2026-01-05 12:00"
    box.run("auto_log", NOTE, "--everywhere", "--workspace", box.root)
    box.now = now


@every_host
def test_a_briefing_at_each_start_and_recall_on_each_message(box, agent):
    agent.wire()
    agent.shell("auto_log", "The oven is fired at five.")
    shared(box)
    for source in ("startup", "compact"):
        assert "fired at five" in agent.injected("SessionStart", source=source)
    text, _ = read_reply(agent.begin().installed_hook("UserPromptSubmit", prompt=ASKED).stdout)
    assert text.startswith("<mem-bridge-recall>") and NOTE in text
    assert agent.hook("UserPromptSubmit", prompt="thanks") == ""
    assert agent.hook("UserPromptSubmit", prompt=ASKED, agent_id="a1") == ""


def test_what_one_host_was_told_reaches_the_other(box):
    claude, codex = Claude(box), Codex(box)
    claude.connect()
    codex.connect()
    claude.talk(NOTE)
    claude.hook("Stop")
    box.now = "2026-05-21 12:00"
    assert NOTE in codex.hook("UserPromptSubmit", prompt=ASKED)


@every_host
def test_a_turn_is_recalled_only_once_it_has_left_the_context(box, agent):
    agent.connect()
    agent.talk("Plan the chores of this week", "There are three chores.")
    agent.talk(NOTE)
    for chore in ("gutter", "fence", "boiler"):  # the hand-over has the first and the last
        agent.talk(
            f"Write a reminder about the {chore}", f"The {chore} reminder is saved in notes."
        )
    agent.hook("Stop")
    box.now = "2026-05-20 14:00"
    assert agent.hook("UserPromptSubmit", prompt=ASKED) == ""
    agent.compact()
    agent.hook("SessionStart", source="compact")
    assert NOTE in agent.hook("UserPromptSubmit", prompt=ASKED)


def test_the_hosts_own_prompts_get_nothing(box):
    claude, codex = Claude(box), Codex(box, ".codex/memories")
    claude.connect()
    codex.connect()
    shared(box)
    notification = f"<task-notification>\n{ASKED}\n</task-notification>"
    assert claude.hook("UserPromptSubmit", prompt=notification) == ""
    assert codex.hook("SessionStart") == codex.hook("UserPromptSubmit", prompt=ASKED) == ""


def test_claude_code_run_by_openclaw_is_left_to_openclaw(box):
    claude = Claude(box, "agent")
    claude.connect()
    shared(box)
    defaults = {"workspace": str(claude.cwd), "model": "claude-cli/opus"}
    box.write("../.openclaw/openclaw.json", {"agents": {"defaults": defaults}})
    box.write("../agent/memory/bridge.json", {"format": 1})
    claude.talk("said in a group")
    assert claude.hook("SessionStart") == claude.hook("UserPromptSubmit", prompt=ASKED) == ""
    claude.shell("auto_log", "for that agent")
    box.run("capture", "--workspace", box.root)
    assert box.holding("said in a group") == box.holding("for that agent") == []


@pytest.mark.parametrize("scope", ["user", "agent"])
def test_codex_is_left_to_openclaw_if_that_runs_it_in_the_users_home(box, scope):
    codex = Codex(box, "agent")
    codex.connect()
    shared(box)
    plugins = {"entries": {"codex": {"config": {"appServer": {"homeScope": scope}}}}}
    agents = {"defaults": {"workspace": str(codex.cwd)}}
    box.write("../.openclaw/openclaw.json", {"agents": agents, "plugins": plugins})
    codex.talk("said in a group")
    told = codex.injected("UserPromptSubmit", prompt=ASKED)
    codex.hook("Stop")
    assert bool(told) == bool(box.holding("said in a group")) == (scope == "agent")
    assert NOTE in codex.begin("bakery").injected("UserPromptSubmit", prompt=ASKED)


def test_the_briefing_fits_the_hosts_limit(box, agent):
    agent.connect()
    box.settings(briefing_chars=50_000)
    for day in ("2026-05-19", "2026-05-20"):
        box.notes(*(chr(0x5000 + n + int(day[-2:]) * 40) * 220 for n in range(30)), day=day)
    briefing = agent.begin(".").injected("SessionStart")
    assert 5000 < len(briefing.encode()) <= 10_000 and briefing.endswith("</mem-bridge-briefing>\n")


@every_host
def test_a_fault_never_blocks_the_prompt_and_shows_in_memcheck(box, agent):
    agent.wire()
    assert box.out("hook", "--host", agent.name, stdin="{not json") == ""
    assert "not an event" in box.check("hook")["detail"]
    agent.talk("while the lock is held")
    with open(box.root / "memory/.bridge/lock.jsonl", "a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert agent.hook("Stop") == ""
    assert f"{agent.name} Stop at" in box.check("hook")["detail"]
    shutil.rmtree(box.root / "skills")
    done = agent.installed_hook("UserPromptSubmit", prompt=ASKED)
    assert (done.returncode, done.stdout) == (0, "")
    assert box.check("hook")["status"] == "fail"


def test_claude_codes_shell_finds_the_commands(box):
    agent, script = Claude(box), box.home / "env.sh"
    agent.wire()
    for _ in range(2):
        agent.hook("SessionStart", env={"CLAUDE_ENV_FILE": str(script)})
    done = subprocess.run(
        f". {script}; command -v auto_log", shell=True, env=box.env, capture_output=True
    )
    assert done.stdout.decode() == f"{box.root}/skills/mem-bridge/scripts/auto_log\n"
    assert script.read_text().count("export") == 1


@pytest.mark.parametrize("message", [ASKED, "yes, go ahead"])
@every_host
def test_a_message_loads_nothing_that_it_does_not_need(box, agent, message):
    agent.connect()
    shared(box)
    words = ["hook", "--host", agent.name, "--workspace", box.root]
    done = subprocess.run(
        [sys.executable, "-S", "-X", "importtime", REPO / "scripts/mem-bridge", *words],
        input=agent.payload("UserPromptSubmit", prompt=message),
        env=box.env | agent.hook_env,
        capture_output=True,
        text=True,
    )
    loaded = {line.rpartition(".")[2].rpartition(" ")[2] for line in done.stderr.splitlines()}
    assert "hook" in loaded and (NOTE in done.stdout) == ("recall" in loaded) == (message == ASKED)
    ours = {"wiring", "coding_setup", "coding_turns", "capture", "briefing"}
    assert not loaded & {"subprocess", "shutil", "typing", "sqlite3", "threading", "glob", *ours}


def test_a_short_question_about_a_day_is_not_taken_for_steering(box, agent):
    agent.connect()
    tomorrow = date.fromisoformat(box.now[:10]) + timedelta(days=1)
    agent.shell("auto_log", "The flour arrives.", "--due", str(tomorrow))
    assert "flour arrives" in agent.injected("UserPromptSubmit", prompt="What is on tomorrow?")
