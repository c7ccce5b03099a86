import os
import shutil
import subprocess

from fake_host import JsonlHost
from support import LOG
from walls.in_process import QuickBox


def troubles(box, *args):
    return {
        c["name"]
        for c in box.json("memcheck", *args)["checks"]
        if c["status"] != "pass" and c["remedy"]
    }


def test_it_writes_nothing_without_fix(box):
    assert troubles(box) == {"bridge", "today", "fresh", "core_files", "daily_log", "commands"}
    assert list(box.root.iterdir()) == []
    assert troubles(box, "--fix") == {"bridge", "core_files", "daily_log", "commands"}


def test_the_secret_store(box):
    box.write("secrets/key.txt", "x").parent.chmod(0o755)
    assert "open to other users" in box.out("memcheck", code=1)
    box.run("memcheck", "--fix")
    assert box.read(".gitignore") == "/secrets/\n"
    if shutil.which("git"):
        for args in (["init", "-q"], ["add", "-f", "secrets"]):
            subprocess.run(["git", *args], cwd=box.root, check=True)
        assert "git tracks" in box.check("secrets")["detail"]


def test_a_read_only_log_and_configured_core_files(box):
    box.settings(core_files=["SOUL.md"])
    box.notes("text").chmod(0o400)
    assert (
        box.check("log")["status"] == "fail"
        and box.check("core_files")["detail"] == "missing: SOUL.md"
    )


def test_only_the_old_host_needs_a_heartbeat_file(box, host):
    assert ("heartbeat" in troubles(box)) == isinstance(host, JsonlHost)


def test_one_workspace_variable_for_two_agents_is_reported(box, host):
    assert "agent work would use that memory" in box.out("setup")
    assert "workspace" in troubles(box)
    del box.env["OPENCLAW_WORKSPACE"]
    assert "workspace" not in troubles(box)


def test_a_sound_file_is_read_again_only_when_it_changes(tmp_path, monkeypatch):
    box = QuickBox(tmp_path)
    box.run("init-auto")
    box.settings(ignored_projects=["shop"])
    old = box.notes("Bought tea", day="2026-01-05")
    box.notes("password: Xk29vLq8mZ", day="2026-01-06")
    box.write("memory/menu.md", b"- caf\xe9\n")
    box.write("memory/till.md", "- The till is open\n  <!-- project:shop -->\n")
    first, opened, real = box.json("memcheck"), [], os.open
    monkeypatch.setattr(os, "open", lambda path, *rest: opened.append(path) or real(path, *rest))
    assert box.json("memcheck") == first
    assert str(box.root / LOG) in opened and str(old) not in opened
    assert {"credentials", "readable", "settings"} <= troubles(box)
    assert box.holding("tea") == ["memory/2026-01-05.md"]
    box.notes("password: Yk29vLq8mZ", day="2026-01-05")
    assert "memory/2026-01-05.md:3" in box.check("credentials")["detail"]
