#!/usr/bin/env python3
"""Drive the real OpenClaw gateway from its first start through a crash. See docs/openclaw.md."""

import json
import re
import shlex
import sys
import time

import gateway
from gateway import REQUESTS, latest, output, say
from rig import REPO, blocks, isolated, memcheck, passed, run, until

FACT = "The boiler room code is written on the green door."


def briefings(request):
    return blocks("briefing", request)


def first_run(workspace):
    for message in ("Hello", "Call yourself Pip"):
        say(message)
        assert (workspace / "BOOTSTRAP.md").exists() and (workspace / "SOUL.md").exists()
    assert "mem-bridge" not in (workspace / "AGENTS.md").read_text()
    passed("installed before its first start, the host still writes its first-run files")
    (workspace / "BOOTSTRAP.md").unlink()  # as the agent does when its questions are over
    assert (
        briefings(say("That is all"))
        and "mem-bridge:begin" in (workspace / "AGENTS.md").read_text()
    )
    passed("after that, memory starts and AGENTS.md gets its block")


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
    assert FACT in output(request) and "Weak" not in output(request), output(request)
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
    fired = until(lambda: [r for r in REQUESTS[seen:] if "bridge review" in latest(r)], "the job")
    assert not briefings(fired[0])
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


def sole_sender():
    [request] = gateway.text(111, "The piano tuner comes in March")
    assert briefings(request) and FACT in output(gateway.text(111, "RUN: memory_search boiler")[-1])
    assert "User: The piano" in output(gateway.text(111, "RUN: mem-bridge recover")[-1])
    passed("with no owner named, a channel's only sender is the owner")


def main():
    with isolated() as home:
        session = {"store": "~/stores/{agentId}/sessions.json", "dmScope": "per-channel-peer"}
        gateway.configure(home, session=session, channels=gateway.telegram(allowFrom=["111"]))
        workspace = home / ".openclaw/workspace"
        run(REPO / "install.sh", "--hook")
        with gateway.running(home):
            first_run(workspace)
            before_the_crash(workspace)
        with gateway.running(home):
            after_the_crash()
            sole_sender()
            automations(home)
        assert memcheck(home) == {}, memcheck(home)
        passed("memcheck passes")
        hosts_installer(home, workspace)


if __name__ == "__main__":
    main()
