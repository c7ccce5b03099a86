"""What the person keeps out of memory, and what capture must not lose or choke on."""

import base64
import os
import random
import subprocess
import sys

import pytest

from fake_coding import captured, every_host
from support import REPO, epoch


def test_a_reply_to_a_private_span_is_left_out_by_a_later_capture_too(box, agent):
    agent.say("user", "<private>I earn 91,000")
    box.run("capture")
    agent.say("assistant", "You earn 91,000.")
    box.run("capture")
    assert box.holding("91,000") == []


@pytest.mark.parametrize("listed", ["~/clients/*", "$HOME/clients", "client-*"])
def test_a_project_listed_late_is_no_longer_shown_or_captured(box, claude, listed):
    claude.begin("clients/client-one").talk("The embargo ends in June")
    claude.shell("auto_log", "The embargo covers Brightwell", "--pin")
    claude.hook("Stop")
    box.settings(ignored_projects=[listed])
    claude.talk("The embargo covers Quillon too")
    assert claude.hook("SessionStart", source="startup") == claude.hook("Stop") == ""
    for words in (["memory_search", "--on", "today", "--everywhere"], ["recover"], ["init-auto"]):
        assert "embargo" not in box.out(*words, code=None)
    box.run("capture", "--since", "yesterday")
    assert box.holding("Quillon") == []
    assert "forget client-one" in box.out("memcheck", code=None)
    box.run("forget", "client-one", "--apply")
    assert box.holding("embargo") == []


@every_host
def test_unreadable_settings_close_memory_and_the_person_is_told(box, agent):
    box.run("auto_log", "Allergic to cashews", "--pin")
    box.write("memory/bridge.json", '{"format": 1,, "ignored_projects": ["bakery"]}')
    agent.talk("under embargo")
    assert agent.injected("SessionStart", source="startup") == ""
    assert "bridge.json" in agent.shown("SessionStart", source="startup")
    assert agent.hook("UserPromptSubmit", prompt="Am I allergic to cashews?") == ""
    assert "bridge.json" in agent.shell("memory_search", "cashews", code=2).stderr
    assert "embargo" not in box.out("recover", "--save", code=None)
    assert box.holding("embargo") == []


@pytest.mark.parametrize("is_hooked", [True, False])
def test_a_day_with_capture_off_is_captured_only_on_request(box, claude, is_hooked):
    for day, setting in ((20, "private"), (21, "off"), (22, "private")):
        box.now = f"2026-05-{day} 12:00"
        claude.seconds = epoch(box.now)
        box.settings(capture=setting)
        os.utime(box.root / "memory/bridge.json", (claude.seconds, claude.seconds))
        claude.talk(f"Said on day{day}")
        box.now = f"2026-05-{day} 12:05"
        claude.hook("Stop") if is_hooked else box.run("capture")
    box.run("capture")
    assert "day21" in box.out("recover", "--since", "3d", "--save")
    assert box.holding("day20") and box.holding("day22") and not box.holding("day21")
    box.run("capture", "--since", "2026-05-21")
    assert box.holding("day21")


def test_a_transcript_that_is_cut_and_grows_again_is_captured_once(box, agent):
    agent.talk("first question", "first answer")
    kept = agent.path.read_bytes()
    agent.talk("second question", "second answer")
    box.run("capture")
    agent.path.write_bytes(kept)
    for n in range(3):
        agent.talk(f"later question {n}", f"later answer {n}")
    box.run("capture"), box.run("capture")
    said = ["first question", *(f"later {w} {n}" for w in ("question", "answer") for n in range(3))]
    assert [captured(box).count(text) for text in said] == [1] * 7


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak as Linux gives it")
def test_capture_needs_less_than_four_times_a_huge_paste(box, claude):
    paste = "12:00:01 worker 7 finished a job without trouble\n" * 600_000
    claude.talk(f"Why is this slow?\n{paste}")
    # A child starts with its parent's peak, so a small process stands between.
    measure = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    command = [
        sys.executable,
        "-c",
        measure,
        sys.executable,
        REPO / "scripts/mem-bridge",
        "capture",
    ]
    kilobytes = int(subprocess.check_output(command, env=box.env, cwd=box.home).split()[-1])
    assert "Why is this slow?" in captured(box) and kilobytes * 1024 < 4 * len(paste)


def test_a_pictures_bytes_are_not_kept(box, claude):
    picture = base64.b64encode(random.Random(1).randbytes(150_000)).decode()
    block = {"type": "image", "source": {"type": "base64", "data": picture}}
    claude.say("user", [block, {"type": "text", "text": "Which heron is this?"}])
    claude.talk(f"And this egret? data:image/png;base64,{picture} Thanks")
    claude.talk(f"And this ibis?\n{base64.encodebytes(base64.b64decode(picture)).decode()}")
    box.run("capture")
    assert all(bird in captured(box) for bird in ("heron", "egret", "ibis"))
    assert len(captured(box)) < 2000
