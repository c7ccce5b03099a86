#!/usr/bin/env python3
"""Check on the real gateway who gets memory, and who does not. See docs/openclaw.md."""

import json
import re
import time

import gateway
from gateway import REQUESTS, SENT, latest, logged, output, say, text
from rig import REPO, blocks, isolated, memcheck, old_notes, passed, run, strings, until

OWNER, PAIRED, MEMBER, GROUP = 111, 222, 333, -100
NOTE = "Marisol is allergic to cashews, so never cook with them"
CHATTY = "Marisol is coming over for dinner on Friday, any idea what I should cook?"
SEARCH = "RUN: memory_search Marisol"
PRIVATE = ("cashews", "Checked the chimney")


def assert_withheld(requests):
    assert requests and not [secret for secret in PRIVATE if secret in strings(requests)]
    assert not blocks("briefing", requests) and not blocks("recall", requests)


def assert_refused(requests):
    assert_withheld(requests)
    assert "memory is withheld" in output(requests[-1]), output(requests[-1])


def outsiders(workspace):
    for who, sender, group in (
        ("the owner in a group", OWNER, GROUP),
        ("a paired stranger", PAIRED, 0),
        ("an access group's member", MEMBER, 0),
    ):
        assert_withheld(text(sender, CHATTY, group))
        assert_refused(text(sender, SEARCH, group))
        assert_refused(text(sender, "RUN: auto_log 'planted by an outsider'", group))
        passed(f"{who} gets no private text, and can neither search nor log")
    assert "planted" not in "".join(path.read_text() for path in workspace.glob("memory/*.md"))


def subagent(sender, group=0):
    """Return the request in which a subagent got its command's output."""
    seen = len(REQUESTS)
    text(sender, "SPAWN: " + SEARCH, group)

    def found():
        return [r for r in REQUESTS[seen:] if "SPAWN" not in latest(r) and output(r)]

    request = until(found, "the subagent")[0]
    while seen < len(REQUESTS):  # it reports back
        seen = len(REQUESTS)
        time.sleep(8)
    return request


def in_a_shared_session(home, workspace):
    assert text(PAIRED, "Hello") == []
    code = re.search(r"pairing approve telegram (\w+)", SENT[-1]["text"])[1]
    run("openclaw", "pairing", "approve", "telegram", code)
    [request] = text(OWNER, CHATTY)
    assert NOTE in blocks("recall", request)[0] and blocks("briefing", request)
    passed("in a session that others share, the owner gets the briefing and recall")
    outsiders(workspace)
    assert_refused([subagent(PAIRED)])
    assert_refused([subagent(OWNER, GROUP)])
    passed("so do the subagents of a stranger and of a group")
    assert "per-channel-peer" in memcheck(home)["hook"]["remedy"]
    passed("memcheck says that the session is shared, and what to set")


def in_their_own_sessions(home, workspace):
    [first], [thanks] = text(OWNER, CHATTY), text(OWNER, "thanks")
    [recalled] = blocks("recall", first["messages"][-1])
    assert re.search(f"(?m)^System: > .*{NOTE}", recalled), recalled
    passed("a note from five weeks ago reaches the model, quoted, after the cached prefix")
    assert not blocks("recall", thanks) and NOTE not in strings(thanks)
    passed("nothing is recalled for thanks")
    assert first["messages"][0] == thanks["messages"][0] and blocks(
        "briefing", first["messages"][0]
    )
    passed("the system prompt, with the briefing, is the same on both turns")
    assert NOTE in output(text(OWNER, SEARCH)[-1]) and NOTE in output(subagent(OWNER))
    passed("the owner's commands and subagent work")
    outsiders(workspace)
    job = ["--name", "Search", "--every", "9d", "--session", "isolated", "--no-deliver", "--json"]
    made = run("openclaw", "cron", "add", *job, "--message", SEARCH).stdout
    seen = len(REQUESTS)
    run("openclaw", "cron", "run", json.loads(made[made.index("{") :])["id"])
    assert NOTE in until(lambda: "".join(map(output, REQUESTS[seen:])), "the job")
    passed("the owner's cron run can search")
    captured = "".join(path.read_text() for path in workspace.glob("memory-transcripts/*.md"))
    assert f"User: {CHATTY}" in captured and "cashews" not in captured
    assert "[other sender] Person 222" in captured
    passed("turns are captured, and nothing that was injected")
    assert memcheck(home) == {}, memcheck(home)
    passed("memcheck passes")


def two_agents(workspace, other):
    for agent, own, foreign in (("main", workspace, other), ("work", other, workspace)):
        request = say(f"RUN: cd {foreign} && auto_log 'Written by {agent}'", agent)
        assert f"Written by {agent}" in (own / "memory/LATEST.md").read_text(), output(request)
    run(REPO / "install.sh", "--uninstall", "--workspace", other)
    assert NOTE in output(say(SEARCH))
    passed("each agent's commands reach its own workspace, also after the other's uninstall")


def uninstall(home, before):
    seen = len(logged())
    run(REPO / "install.sh", "--uninstall")
    until(lambda: re.search("reload applied|change applied", logged()[seen:]), "a reload")
    assert not blocks("briefing", text(OWNER, "Is anybody there?")[-1])
    assert not re.search(r"(?i)invalid|error|not found", logged()[seen:]), logged()[seen:]
    run("openclaw", "config", "validate")
    after = json.loads((home / ".openclaw/openclaw.json").read_text())
    assert after["plugins"] == before["plugins"], after["plugins"]
    passed("after uninstall, the gateway reloads its config without an error, and answers")


def main():
    with isolated() as home:
        workspace, other = home / "main", home / "work"
        (home / "project").mkdir()
        entries = {
            "main": {"workspace": "~/main", "cwd": "~/project", "default": True},
            "work": {"workspace": "~/work"},
        }
        family = {"type": "message.senders", "members": {"telegram": [str(MEMBER)]}}
        gateway.configure(
            home,
            agents={"entries": entries},
            accessGroups={"family": family},
            commands={"ownerAllowFrom": [f"telegram:{OWNER}"]},
            channels=gateway.telegram(allowFrom=[str(OWNER), "accessGroup:family"]),
        )
        before = json.loads((home / ".openclaw/openclaw.json").read_text())
        old_notes(workspace, NOTE)
        old_notes(other)
        for folder in (workspace, other):
            run(REPO / "install.sh", "--host", "openclaw", "--workspace", folder)
        with gateway.running(home):
            in_a_shared_session(home, workspace)
        run("openclaw", "config", "set", "session.dmScope", "per-channel-peer")
        with gateway.running(home):
            in_their_own_sessions(home, workspace)
            two_agents(workspace, other)
            uninstall(home, before)


if __name__ == "__main__":
    main()
