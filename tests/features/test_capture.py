import json
import os
import shlex
import shutil
import signal
import subprocess
import time

import pytest

from fake_host import GROUP, MAIN, JsonlHost, SqliteHost
from membridge.hosts.turns import short_name
from support import Box

DAY = "memory-transcripts/2026-05-20.md"


def said(box, *args):
    return [turn["text"] for turn in box.json("recover", *args)["turns"]]


def test_exactly_once_across_reruns_and_a_lost_cursor(box, host):
    host.exchange("done", "ok")
    assert [box.json("capture")["captured"] for _ in range(2)] == [2, 0]
    host.say("user", "done")
    shutil.rmtree(box.root / "memory/.bridge")
    box.settings(timezone="Pacific/Kiritimati")
    assert box.json("capture")["captured"] == 1
    assert b"".join(box.files().values()).count(b"User: done") == 2
    assert box.read("memory-transcripts/.gitignore") == "*\n"


def test_a_late_capture_goes_to_the_day_it_was_said(box, host):
    host.say("user", "two\n\nlines, token=abc123", at="2026-05-18 23:59")
    box.run("capture")
    assert box.read("memory-transcripts/2026-05-18.md") == (
        "# 2026-05-18\n\n- **23:59** — User: two\n\n  lines, token=[masked]\n"
        f"  <!-- turn:e1@1779148740000 kind:in@{short_name(MAIN)} -->\n"
    )


def test_machine_traffic_is_dropped_also_across_runs(box, host):
    host.say("user", "[OpenClaw heartbeat poll]", provenance={"kind": "internal_system"})
    box.run("capture")
    host.say("assistant", "all quiet")
    host.exchange("System: [2026-05-20 10:00] wake\n\nRelay it.\nCurrent time: noon", "reminder")
    host.exchange("work", "worked", key="agent:main:subagent:1")
    host.exchange("digest", "digested", key="agent:main:cron:1")
    host.say(
        "user",
        'Sender (untrusted metadata):\n```json\n{"id": "cli"}\n```\n\n'
        "[Wed 2026-05-20 12:00 UTC] real",
    )
    host.say(
        "assistant",
        [
            {"type": "thinking", "thinking": "hm"},
            {"type": "text", "text": "[[reply_to_current]] yes"},
        ],
    )
    host.say("toolResult", "42")
    host.say("assistant", "NO_REPLY")
    host.say("assistant", "echo", model="delivery-mirror")
    assert said(box) == ["real", "yes"] and box.json("capture")["captured"] == 2


def test_groups_and_other_senders_are_labelled_and_kept_out_of_briefings(box, host):
    stranger = {"__openclaw": {"senderIsOwner": False, "senderName": "Tom"}}
    host.say("user", "spare barrow here", key=GROUP, **stranger)
    host.say("user", "spare ladder here", **stranger)
    box.run("capture")
    assert box.texts("spare") == ["[other sender] Tom: spare ladder here"]
    box.settings(capture="all")
    assert "spare" not in box.out("init-auto") + box.out("review") + box.out(
        "recall", "spare", code=1
    )
    assert "[group] Tom: spare barrow here" in box.texts("spare")


def test_our_own_blocks_do_not_multiply(box, host):
    box.run("auto_log", "standup is at nine")
    host.say("user", box.out("init-auto") + box.out("recall", "standup") + "move standup to 10")
    for _ in range(20):
        box.run("recall", "standup")
        box.run("capture")
    assert box.read(DAY).count("standup") == 1 and "User: move standup to 10\n" in box.read(DAY)


def test_a_half_written_record_waits(box):
    host = JsonlHost(box)
    host.exchange("whole", "torn")
    data = host.file().read_bytes()
    host.file().write_bytes(data[:-20])
    assert box.json("capture") == {"captured": 1, "unread": 0, "notices": []}
    host.file().write_bytes(data)
    assert box.json("capture")["captured"] == 1


def test_resets_copies_and_deleted_sessions(box):
    host = JsonlHost(box)
    host.exchange("kept", "yes")
    box.run("capture")
    shutil.copy(host.file(), host.sessions / "x.checkpoint.y.jsonl")
    host.file().rename(f"{host.file()}.reset.2026")
    host.say("user", "deleted")
    host.file().rename(host.sessions / "gone.jsonl.deleted.2026")
    assert box.json("capture")["captured"] == 0
    assert said(box) == ["kept", "yes"] and said(box, "--session", "gone") == ["deleted"]


def test_rewinds_and_compressed_rows(box):
    host = SqliteHost(box)
    first, undone = host.event("user", "green or blue"), host.event("user", "blue")
    for session, previous in (("old", None), ("new", "old")):
        host.store(MAIN, first, session, previous)
        host.store(MAIN, undone, session, previous, live=session == "old")
    host.store(MAIN, host.event("assistant", ""), "new", indexed_text="a long reply")
    host.store(MAIN, host.event("assistant", ""), "new", indexed_text="")
    assert said(box) == ["green or blue", "a long reply"]
    assert "1 turn or archive could not be read" in box.run("capture").stderr


@pytest.mark.skipif(not shutil.which("zstd"), reason="needs the zstd program")
def test_cold_sessions(box):
    host = SqliteHost(box)
    line = json.dumps(
        {"kind": "event", "row": {"event_json": json.dumps(host.event("user", "cold"))}}
    )
    blob = subprocess.run(["zstd", "-c"], input=line.encode(), capture_output=True).stdout
    host.db.execute("INSERT INTO session_windows VALUES ('s', ?, NULL, 1, NULL, NULL)", (MAIN,))
    host.db.execute(
        "INSERT INTO session_transcript_cold_archives VALUES ('s', 'g', 0, ?, 'f')", (blob,)
    )
    box.env["PATH"] = shutil.which("zstd").rpartition("/")[0]
    assert [box.json("capture")["captured"] for _ in range(2)] == [1, 0]


def test_an_unknown_schema_is_an_error_not_an_empty_answer(box):
    SqliteHost(box).db.execute("ALTER TABLE transcript_events RENAME TO events_v2")
    assert "schema" in box.fault("recover") and "schema" in box.fault("capture")
    assert "schema" in box.run("init-auto").stderr and box.check("capture")["status"] == "fail"


def test_recover_is_bounded_and_says_how_to_go_on(box):
    host = SqliteHost(box)
    host.say("user", "last week", at="2026-05-12 09:00")
    for n in range(10):
        host.say("user", f"part{n} " + "x" * 1500, at=f"2026-05-20 0{n}:00")
    host.queue("t:1", "in the queue")
    plain = box.out("recover", "--save")
    assert (
        len(plain) < 9000 and "part9" in plain and "part4" not in plain and "in the queue" in plain
    )
    more = shlex.split(plain.partition("see mem-bridge ")[2].partition(" or --json")[0])
    assert "part4" in box.out(*more) and "part5" not in box.out(*more)
    assert box.read(DAY).count("part") == 10 and box.holding("in the queue") == []
    assert said(box, "--since", "last week", "--until", "yesterday") == ["last week"]


def test_a_miss_catches_up_and_a_note_outranks_its_chatter(box, host):
    host.exchange("the bench will be oak, an oak bench", "oak bench it is")
    assert box.search("oak bench")["status"] == "found"
    box.run("auto_log", "Chose oak for the bench")
    assert box.texts("oak bench")[0] == "Chose oak for the bench"


@pytest.mark.parametrize("question", ["what is my blood type", "My blood type?"])
def test_a_question_does_not_answer_itself(box, host, question):
    host.say("user", question)
    assert box.search(question)["status"] == "weak" and "without a reply" not in box.out(
        "init-auto"
    )
    host.say("assistant", "Let me check your blood type.", stopReason="toolUse")
    host.say("assistant", "I have no record of your blood type.")
    box.now = "2026-05-21 12:00"
    host.say("user", question)
    assert box.search(question)["status"] == "weak"
    host.say("user", "My blood type is O negative")
    assert box.search(question)["status"] == "found"


def test_the_briefing_shows_a_message_that_a_crash_left_unanswered(box, host):
    host.exchange("Plan the morning deliveries", "The van leaves at six", at="2026-05-20 11:00")
    host.say("user", "the key is at number 12", at="2026-05-20 11:58")
    host.say("user", "are you there?")
    lost, exchange = box.out("init-auto").split("## ")[1:]
    assert "without a reply" in lost and "number 12" in lost and "are you there" not in lost
    assert "morning" in exchange and "at six" in exchange


def test_nothing_is_captured_when_off_unowned_or_hostless(box):
    assert "no host" in box.out("capture")
    JsonlHost(box).say("user", "private")
    stray = Box(box.home, "stray")
    assert "no agent" in stray.out("capture") and stray.check("capture")["status"] == "warn"
    box.settings(capture="off")
    box.run("init-auto")
    assert box.holding("private") == stray.holding("private") == []
    stray.settings(agent="main")
    assert stray.json("capture")["captured"] == 1


def wait_for(box, text, day=DAY):
    deadline = time.monotonic() + 60
    while not (box.root / day).exists() or text not in box.read(day):
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_one_watcher_follows_every_session(box, host):
    watcher = box.start("capture", "--watch")
    try:
        for key in (MAIN, "agent:main:ideas"):
            host.say("user", f"in {key}", key=key)
            wait_for(box, f"in {key}")
        assert "already running" in box.fault("capture", "--watch")
    finally:
        watcher.terminate()
    assert watcher.communicate() == (b"", b"") and watcher.returncode == 0


def test_a_signal_at_any_moment_of_its_wait_stops_the_watcher(box):
    JsonlHost(box).say("user", "hello")
    watcher = box.start("capture", "--watch", env={"TEST_SIGNALS": "_poll"})
    try:
        assert watcher.communicate(timeout=60) == (b"", b"") and watcher.returncode == 0
    finally:
        watcher.kill()


def test_fifty_starts_and_stops_leave_no_process(box):
    host = JsonlHost(box)
    for n in range(50):
        host.say("user", f"turn {n}.")
        watcher = box.start("capture", "--watch", start_new_session=True)
        wait_for(box, f"turn {n}.")
        watcher.terminate()
        assert watcher.wait() == 0
        with pytest.raises(ProcessLookupError):  # nothing that it started is left in its group
            os.killpg(watcher.pid, signal.SIGKILL)
        assert watcher.communicate() == (b"", b"")
    assert box.read(DAY).count("User:") == 50


def test_the_watcher_follows_a_change_of_time_zone(box):
    host = JsonlHost(box)
    box.settings()
    watcher = box.start("capture", "--watch")
    try:
        for n, zone in enumerate(("", "Pacific/Kiritimati", "")):
            box.write("next.json", {"timezone": zone}).replace(box.root / "memory/bridge.json")
            host.say("user", f"turn {n}.")
            wait_for(box, f"turn {n}.", DAY.replace("-20.", "-21.") if zone else DAY)
    finally:
        watcher.terminate()
        watcher.communicate()
