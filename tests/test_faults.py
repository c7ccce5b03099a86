"""Crashes, full disks and crowds: nothing acknowledged is lost, and the next command works."""

import itertools
import json
import os
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import stress
from fake_host import JsonlHost
from support import LOG, REPO, Box, copy_tree

WRITERS = {name: [name, *make("newtoken")] for name, (make, _) in stress.WRITES.items()} | {
    "replace": ["auto_log", "newtoken", "--replaces", "memory/2026-05-17.md:3"],
    "done": ["task", "done", "old"],
    "init-auto": ["init-auto"],
    "summarize": ["summarize"],
    "capture": ["capture"],
    "forget": ["forget", "doomed", "--apply"],
    "dream": ["dream", "--apply"],
    "fix": ["memcheck", "--fix"],
}


@pytest.fixture(scope="module")
def lived_in(tmp_path_factory):
    box = Box(tmp_path_factory.mktemp("lived-in"))
    box.now = "2026-05-17 12:00"
    box.run("auto_log", "invoices leave every first Monday from the harbour office")
    for query in ("invoices", "first Monday", "harbour office", "invoices harbour"):
        box.search(query)
    done = [(name, f"old{n}") for n, name in enumerate(stress.WRITES)]
    for name, token in done:
        stress.write(box, name, token)
    box.run("init")
    for slot in ("today", "4-days-ago"):
        box.write(
            f"memory/fresh/{slot}.md", box.read(f"memory/fresh/{slot}.md") + f"- jotted {slot}\n"
        )
    box.run("fact", "add", "sam", "doomed")
    JsonlHost(box).exchange("spoken " * 30, "answered")
    return box, [pair for pair in done if pair[0] != "task"]


@pytest.mark.parametrize("kind", ["kill", "error", "full"])
@pytest.mark.parametrize("name", WRITERS)
def test_a_fault_at_every_write_rename_and_fsync(lived_in, tmp_path, name, kind):
    original, acknowledged = lived_in
    for step in itertools.count(1, 1 if kind == "kill" else 2):
        box = Box(tmp_path / str(step))
        copy_tree(original.home, box.home)
        done = box.run(*WRITERS[name], code=None, env={"TEST_FAULT": f"{kind} {step}"})
        assert done.returncode in (0, 2, -9)
        succeeded = [(name, "newtoken")] if name in stress.WRITES and not done.returncode else []
        assert box.run("init-auto").stderr == ""
        assert stress.lost(box, acknowledged + succeeded) == []
        assert all(box.holding(f"jotted {slot}") for slot in ("today", "4-days-ago"))
        assert box.read("memory-transcripts/2026-05-17.md").count("<!-- turn:") == 2
        if (done.returncode, done.stderr) == (0, ""):
            break
    assert step > 1


def test_sixteen_writers_and_a_hand_edit(box):
    box.run("add-node", "first", "thing")
    box.write("memory/mesh.json", json.loads(box.read("memory/mesh.json")) | {"by hand": True})
    done = stress.concurrent(
        box, ["auto_log", "add-node", "fact"], 16, int(os.environ.get("WRITES_EACH", 3))
    )
    assert stress.lost(box, done) == [] and json.loads(box.read("memory/mesh.json"))["by hand"]
    ids = [fact["id"] for fact in json.loads(box.read("life/areas/people/sam/items.json"))]
    assert len(set(ids)) == len(done) // 3 and box.read(LOG).count("- **") == 2 * len(ids)


def test_writers_capture_and_forget_together(box):
    host = JsonlHost(box)
    for n in range(20):
        host.exchange(f"doomed {n}", f"harmless {n}")
    with ThreadPoolExecutor(8) as pool:
        jobs = [pool.submit(box.run, "capture") for _ in range(4)]
        jobs.insert(2, pool.submit(box.run, "forget", "doomed", "--apply"))
        done = stress.concurrent(box, list(stress.WRITES), 3, 1)
    assert all(job.result() for job in jobs) and stress.lost(box, done) == []
    assert (
        box.holding("doomed") == []
        and box.read("memory-transcripts/2026-05-20.md").count("harmless") == 20
    )


def test_real_kills_leave_the_mesh_whole(box):
    box.write(
        "memory/mesh.json", {"nodes": [{"id": f"n{n}", "note": "x" * 200} for n in range(2000)]}
    )
    done = stress.killed(box, ["add-node", "link"], kills=20, seed=1)
    assert stress.lost(box, [*done, ("add-node", "n1999")]) == []


def test_a_read_only_workspace_still_briefs_and_searches():
    # Root may write anywhere, so root becomes nobody, in a folder that nobody can reach.
    as_nobody = "import os, sys\nfrom membridge.commands import days, main, read, write\n"
    as_nobody += "os.geteuid() or os.setuid(65534)\nmain.main(sys.argv.pop(1))"
    with tempfile.TemporaryDirectory() as folder:
        box = Box(folder)
        box.notes("the kettle works", day="2020-01-01")
        shutil.copytree(REPO / "scripts", box.home / "scripts")
        for path in (Path(folder), *Path(folder).rglob("*")):
            path.chmod(0o555)

        def run(*args):
            command = [sys.executable, "-c", as_nobody, *args]
            return subprocess.run(
                command, cwd=box.home / "scripts", env=box.env, capture_output=True, text=True
            )

        for command in (["memory_search", "kettle"], ["mem-bridge", "init-auto"]):
            assert "the kettle works" in run(*command).stdout
        refused = run("auto_log", "text")
        assert refused.returncode == 2 and "Permission denied" in refused.stderr
