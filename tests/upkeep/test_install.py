import shlex
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from fake_coding import Claude, Codex
from fake_host import JsonlHost
from support import REPO


@pytest.fixture
def sh(box):
    """A shell on a machine that has only Python."""
    (box.home / "bin").mkdir()
    (box.home / "bin/python3").symlink_to(Path(sys.executable).resolve())
    env = {"HOME": str(box.home), "PATH": f"{box.home}/.local/bin:{box.home}/bin"}

    def run(script):
        done = subprocess.run(
            ["/bin/sh", "-ec", script], cwd=box.home, env=env, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run


def daily_loop(sh, prefix=""):
    steps = ("mem-bridge init-auto", "auto_log 'kettle descaled'", "memory_search kettle")
    found = sh("; ".join(prefix + step for step in steps))
    assert found.endswith("  kettle descaled\n")


def wire_every_host(box, sh, setup):
    if not (box.state / "agents").exists():
        JsonlHost(box)
    sh(f"{setup} --host openclaw --host claude-code --host codex")
    box.now = "2026-01-05 12:00"
    box.run("auto_log", "The kettle was descaled with citric acid", "--everywhere")
    assert (box.state / "extensions/mem-bridge/index.mjs").exists()
    for agent in (Claude(box), Codex(box)):
        assert str(box.root) in (agent.folder / agent.instructions).read_text()
        asked = "How was the kettle descaled?"
        assert "citric acid" in agent.installed_hook("UserPromptSubmit", prompt=asked).stdout


def test_a_fresh_install_passes_every_check(box, sh):
    report = sh(f"'{REPO}/install.sh'")
    assert "Capture is on" in report and report.endswith("</mem-bridge-briefing>\n")
    daily_loop(sh)
    assert sh("memcheck").startswith(f"pass: memory in {box.root} is healthy (19 checks)\n")
    assert (
        not (box.root / "skills/mem-bridge/tests").exists()
        and not (box.root / "MEMORY.md").exists()
    )


def test_upgrade_and_uninstall_touch_only_what_is_ours(box, sh):
    agents = "# Mine\r\nno final newline"
    box.write("AGENTS.md", agents)
    box.write("CONTEXT.md", "my context\n")
    foreign = box.home / ".local/bin/memcheck"
    foreign.parent.mkdir(parents=True)
    foreign.write_text("someone else's")
    assert "left alone" in sh(f"'{REPO}/install.sh'")
    box.write("skills/mem-bridge/SKILL.md", "an older release")
    sh(f"'{REPO}/install.sh'; mem-bridge setup")
    assert box.read("skills/mem-bridge/SKILL.md").startswith("---")
    assert box.read("AGENTS.md").count("mem-bridge:begin") == 1 and box.texts("private chats") == []
    memory = {path: data for path, data in box.files().items() if path.startswith("memory/")}
    sh("mem-bridge setup --uninstall")
    assert box.files() == memory | {"AGENTS.md": agents.encode(), "CONTEXT.md": b"my context\n"}
    assert list(foreign.parent.iterdir()) == [foreign] and foreign.read_text() == "someone else's"


def test_the_commands_pass_by_a_shim_and_outlive_their_python(box, sh):
    real, gone = Path(sys.executable).resolve(), box.home / "a b'$c/python3"
    gone.parent.mkdir()
    gone.symlink_to(real)
    sh(f"{shlex.quote(str(gone))} '{REPO}/scripts/mem-bridge' setup")
    assert box.holding("$c/python3") == []
    shim = box.home / "bin/python3"
    shim.unlink()
    shim.write_text(f'#!/bin/sh\necho shim\nexec {real} "$@"\n')
    shim.chmod(0o700)
    assert sh("auto_log 'kettle descaled'").startswith("memory/")
    gone.unlink()
    assert sh("auto_log 'bought tea'").startswith("shim\nmemory/")


def test_the_symbolic_links_of_a_release_are_renewed_and_removed(box, sh):
    link, script = box.home / ".local/bin/auto_log", box.root / "skills/mem-bridge/scripts/auto_log"
    link.parent.mkdir(parents=True)
    link.symlink_to(script)
    assert "left alone" not in sh(f"'{REPO}/install.sh'")
    assert not link.is_symlink() and script.read_text() == (REPO / "scripts/auto_log").read_text()
    daily_loop(sh)
    sh("mem-bridge setup --uninstall")
    assert list(link.parent.iterdir()) == []


def test_it_says_how_to_reach_the_commands(box, host):
    assert "pathPrepend" in box.out("setup")


def test_a_copied_folder_needs_nothing_else(box, sh):
    skill = box.home / "elsewhere/skills/mem-bridge"
    for name in ("scripts", "templates"):
        shutil.copytree(REPO / name, skill / name)
    daily_loop(sh, f"{skill}/scripts/")
    assert (box.home / "elsewhere/memory/LATEST.md").exists()


def test_a_copied_folder_wires_every_host_and_can_then_be_deleted(box, sh):
    copy = box.home / "download"
    shutil.copytree(REPO, copy, ignore=shutil.ignore_patterns(".*", "tests", "__pycache__"))
    wire_every_host(box, sh, "download/install.sh")
    shutil.rmtree(copy)
    wire_every_host(box, sh, "mem-bridge setup")


@pytest.mark.packaging
@pytest.mark.parametrize("installer", ["pip", "pipx"])
@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_packages(box, sh, installer, origin, monkeypatch):
    def python(*args):
        subprocess.run([sys.executable, "-m", *args], check=True)

    source = f"git+file://localhost{REPO}"  # the pipx of Python 3.9 wants a host
    if origin == "wheel":
        python("pip", "wheel", "-q", "-w", box.home / "dist", REPO)
        [source] = (box.home / "dist").iterdir()
        [metadata] = (
            name for name in zipfile.ZipFile(source).namelist() if name.endswith("METADATA")
        )
        assert b"Requires-Dist" not in zipfile.ZipFile(source).read(metadata)
    if installer == "pip":
        python("venv", "--without-pip", box.home / "venv")
        python("pip", "--python", box.home / "venv/bin/python", "install", "-q", source)
    else:
        monkeypatch.setenv("PIPX_HOME", str(box.home / "pipx"))
        monkeypatch.setenv("PIPX_BIN_DIR", str(box.home / ".local/bin"))
        python("pipx", "install", "-q", source)
    assert "another program" not in sh(
        ("venv/bin/" if installer == "pip" else "") + "mem-bridge setup"
    )
    daily_loop(sh)
    daily_loop(sh, f"{box.root}/skills/mem-bridge/scripts/")
    assert (box.root / "skills/mem-bridge/docs/commands.md").exists()
    wire_every_host(box, sh, ("venv/bin/" if installer == "pip" else "") + "mem-bridge setup")
