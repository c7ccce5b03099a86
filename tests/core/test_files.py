import contextlib
import os
import stat
import subprocess
import sys
import time

import pytest

from membridge.core import errors, files
from membridge.core.errors import LockTimeout
from membridge.core.files import Lock
from support import LOG, REPO


def test_a_rewrite_starts_again_after_an_outside_edit(tmp_path):
    path = tmp_path / "note.md"
    path.write_text("one\n")

    def change(text):
        if text == "one\n":
            path.write_text("one\nby hand\n")
        return text + "ours\n"

    files.rewrite(str(path), change)
    assert path.read_text() == "one\nby hand\nours\n"


def test_the_lock_is_waited_for_and_freed_by_a_crash(tmp_path):
    path = str(tmp_path / "lock")
    hold = (
        f"from membridge.core.files import Lock\nwith Lock({path!r}, 1): print(flush=True); input()"
    )
    holder = subprocess.Popen(
        [sys.executable, "-c", hold],
        cwd=REPO / "scripts",
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    )
    holder.stdout.readline()
    with pytest.raises(LockTimeout), Lock(path, 0.05):
        pass
    holder.kill()
    holder.communicate()
    with Lock(path, 0):
        pass


def test_new_files_are_private_and_old_ones_keep_their_mode(box):
    box.write("memory/mesh.json", {"nodes": []}).chmod(0o664)
    (box.root / "memory").chmod(0o700)
    for command in (["init-auto"], ["decision", "a", "b"], ["fact", "add", "areas/x", "y"]):
        box.run(*command)
    modes = {p.name: stat.S_IMODE(p.stat().st_mode) for p in box.root.rglob("*")}
    assert modes.pop("mesh.json") == 0o664
    assert set(modes.values()) == {0o600, 0o700}


def test_links_stay_links(box):
    (box.home / "synced").mkdir()
    (box.root / "memory").symlink_to(box.home / "synced")
    (box.home / "context.md").write_text("## In Progress\n")
    (box.root / "CONTEXT.md").symlink_to(box.home / "context.md")
    box.run("task", "add", "paint the shed")
    assert (box.root / "memory").is_symlink() and (box.root / "CONTEXT.md").is_symlink()
    assert "paint the shed" in (box.home / "context.md").read_text()
    assert box.texts("shed") == ["paint the shed"]


def test_pipes_devices_loops_and_huge_files_are_named_and_skipped(box):
    box.notes("the kettle works", day="2026-05-01")
    os.mkfifo(box.root / "memory/pipe.md")
    os.mkfifo(box.root / "memory/mesh.json")
    (box.root / "memory/zero.md").symlink_to("/dev/zero")
    (box.root / "memory/self.md").symlink_to("self.md")
    (box.root / "memory/loop").symlink_to(".")
    os.truncate(box.write("memory/huge.md", "x"), 64 * 2**20 + 1)
    result = box.search("kettle")
    assert [hit["text"] for hit in result["hits"]] == ["the kettle works"]
    skipped = {each["path"][7:]: each["reason"] for each in result["skipped"]}
    assert skipped.keys() == {"pipe.md", "mesh.json", "zero.md", "self.md", "huge.md"}
    assert "64 MB" in skipped["huge.md"]
    assert "pipe.md" in box.out("memcheck", code=1)
    assert "pipe.md" in box.out("forget", "kettle")
    box.run("init-auto")
    (box.root / LOG).unlink()
    os.mkfifo(box.root / LOG)
    assert "not a regular file" in box.fault("auto_log", "text")


@pytest.mark.parametrize("seconds", [3, errors.LOCK_SECONDS])
def test_only_a_writer_waits_on_while_the_lock_changes_hands(tmp_path, monkeypatch, seconds):
    path, clock = tmp_path / "lock", [0]
    holder = Lock(str(path), 0)
    holder.__enter__()

    def sleep(_):
        clock[0] += 1
        os.utime(path, (clock[0], clock[0]))
        if clock[0] == 100:
            holder.__exit__()

    monkeypatch.setattr(time, "sleep", sleep)
    monkeypatch.setattr(time, "monotonic", lambda: clock[0])
    with contextlib.suppress(LockTimeout), Lock(str(path), seconds):
        assert path.stat().st_mtime > 100
    assert clock == [3 if seconds == 3 else 100]
