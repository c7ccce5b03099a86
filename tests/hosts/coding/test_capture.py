import random
import re
import shutil
import subprocess

import pytest

from fake_coding import Claude, Codex, OlderCodex, captured, every_host, read_reply


def said(box):
    return re.findall(r"(?m)^- \*\*\d\d:\d\d\*\* — (.*)", captured(box))


@pytest.mark.parametrize("kind", [Claude, Codex, OlderCodex])
def test_every_turn_once_through_a_sessions_life(box, kind):
    agent = kind(box)
    agent.connect()
    agent.talk("done", "Good.")
    agent.noise()
    assert agent.hook("Stop") == ""
    agent.say("user", "stop that")
    agent.interrupt()
    agent.compact()
    agent.talk("<mem-bridge-recall>\nCHAFF\n</mem-bridge-recall>\ndone", "Again?")
    agent.fork()
    agent.say("user", "killed here")
    whole = agent.path.read_bytes()
    agent.path.write_bytes(whole[:-9])
    agent.hook("SessionEnd")
    wanted = ["User: done", "Agent: Good.", "User: stop that", "User: done", "Agent: Again?"]
    assert said(box) == wanted
    agent.path.write_bytes(whole)
    agent.begin().hook("SessionStart", source="startup")
    assert said(box) == [*wanted, "User: killed here"] and box.holding("CHAFF") == []
    shutil.rmtree(box.root / "memory/.bridge")
    assert box.json("capture") == {"captured": 0, "unread": 0, "notices": []}


@every_host
def test_capture_starts_at_set_up_and_since_reaches_back(box, agent):
    agent.talk("from before")
    box.now = "2026-05-20 13:00"
    agent.wire()
    agent.seconds += 7200
    agent.talk("from after")
    box.now = "2026-05-20 15:00"
    agent.wire()  # keeps the first time
    assert said(box) == ["User: from after", "Agent: Understood."]
    assert box.json("capture", "--since", "yesterday")["captured"] == 2


@pytest.mark.parametrize("record", [{}, {"workspace": "/another/workspace"}])
@every_host
def test_a_host_that_was_not_wired_to_this_workspace_is_never_read(box, agent, record):
    agent.talk("private words")
    box.write(agent.folder / "mem-bridge.json", record)
    box.settings(host_folders={agent.name: str(agent.folder)})  # as synced from another machine
    for words in (["capture", "--since", "yesterday"], ["recover", "--save"], ["init-auto"]):
        assert "private" not in box.out(*words, "--workspace", box.root, code=None)
    text, line = read_reply(agent.hook("SessionStart"))
    assert not text and "not wired" in line
    assert said(box) == []


def test_what_claude_code_wraps_around_a_persons_words(box):
    agent = Claude(box)
    agent.connect()
    queued = {"type": "queued_command", "commandMode": "prompt", "prompt": "in mid-turn"}
    agent.record("attachment", attachment=queued)
    agent.say(
        "user",
        "<command-message>notes</command-message>\n<command-name>/notes</command-name>\n"
        "<command-args>buy rye</command-args>",
    )
    blocks = ["<ide_selection>CHAFF</ide_selection>", "why <system-reminder> tags?"]
    agent.say("user", [{"type": "image"}, *({"type": "text", "text": text} for text in blocks)])
    box.run("capture")
    assert said(box) == ["User: in mid-turn", "User: /notes buy rye", "User: " + blocks[1]]


def test_codex_archives_and_compresses_its_files(box):
    if not shutil.which("zstd", path=box.env["PATH"]):
        pytest.skip("needs zstd")
    agent = Codex(box)
    agent.connect()
    agent.talk("# Context from my IDE setup:\nCHAFF\n## My request for Codex:\nfirst")
    box.run("capture")
    agent.talk("second")
    (agent.folder / "archived_sessions").mkdir()
    moved = agent.path.rename(agent.folder / "archived_sessions" / agent.path.name)
    subprocess.run(["zstd", "-q", "--rm", moved], check=True)
    assert box.json("capture")["captured"] == 2
    assert said(box)[::2] == ["User: first", "User: second"]


def test_a_hook_leaves_a_large_compressed_file_to_capture(box):
    if not shutil.which("zstd", path=box.env["PATH"]):
        pytest.skip("needs zstd")
    agent = Codex(box)
    agent.connect()
    agent.talk("archived")
    agent.record("response_item", picture=random.Random(1).randbytes(1_500_000).hex())
    subprocess.run(["zstd", "-q", "--rm", agent.path], check=True)
    agent.begin().talk("recent")
    agent.hook("Stop")
    assert said(box)[::2] == ["User: recent"]
    assert box.json("capture")["captured"] == 2


def test_a_file_that_cannot_be_read_is_counted_and_holds_up_no_other(box, agent):
    agent.connect()
    agent.talk("readable")
    agent.begin().path.write_text('{"id": "a schema from long ago"}\n')
    done = box.json("capture")
    assert (done["captured"], done["unread"]) == (2, 1)
    assert box.check("capture")["status"] == "warn"


@pytest.mark.parametrize("is_interrupted", [False, True])
@every_host
def test_only_a_message_lost_in_a_crash_is_reported(box, agent, is_interrupted):
    agent.connect()
    agent.say("user", "the landlord is Mr Azevedo")
    if is_interrupted:
        agent.interrupt()
    box.now = "2026-05-20 13:00"
    briefing = agent.begin().hook("SessionStart", source="startup")
    assert ("without a reply" in briefing) != is_interrupted


def test_a_session_begun_just_after_a_crash_sees_the_last_message(box, agent):
    agent.connect()
    agent.say("user", "the landlord is Mr Azevedo")
    assert "Azevedo" not in agent.hook("SessionStart", source="compact")
    briefing = agent.begin().hook("SessionStart", source="startup")
    assert "Azevedo" in briefing and "without a reply" not in briefing


@every_host
def test_recover_and_forget_know_the_host(box, agent):
    agent.connect()
    agent.talk("the locker is in Wrenfield")
    first = agent.session
    agent.begin().talk("the kettle is new")
    [asked, _] = box.json("recover", "--session", first)["turns"]
    assert (asked["text"], asked["project"]) == ("the locker is in Wrenfield", "bakery")
    box.run("capture")
    box.now = "2026-05-20 13:00"
    kept = agent.path.parent if agent.name == "opencode" else agent.folder
    assert str(kept) in box.out("forget", "Wrenfield", "--apply")
    box.run("capture", "--since", "yesterday")
    assert box.holding("Wrenfield") == [] and "Wrenfield" not in box.out("recover")


def test_a_moved_folder_is_found_without_its_variable(box, agent):
    agent.folder = box.home / "profile"
    agent.wire(env={agent.variable: str(agent.folder)})
    agent.talk("in the other profile")
    assert box.json("capture", "--workspace", box.root)["captured"] == 2
    assert not (box.home / agent.usual).exists()


@every_host
def test_a_headless_runs_turns_are_marked_and_wait_for_no_reply(box, agent):
    agent.connect()
    agent.talk("typed by hand")
    agent.begin(scripted=True).say("user", "sent by a script")
    box.now = "2026-05-20 13:00"
    assert "without a reply" not in agent.begin().hook("SessionStart", source="startup")
    assert re.findall(r"(.*)\n.*kind:scripted", captured(box)) == [
        "- **12:00** — User: sent by a script"
    ]
    assert len(set(re.findall(r"kind:in@\w+", captured(box)))) == 2
