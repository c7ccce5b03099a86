"""An uninstall removes what it says, and leaves other workspaces working."""

import subprocess

import pytest

from fake_coding import Claude, Codex, coding_box


@pytest.mark.parametrize("kind", [Claude, Codex])
def test_hooks_in_a_moved_folder_are_named_and_go_without_its_variable(tmp_path, kind):
    box = coding_box(tmp_path)
    box.root = box.home / "notes"  # the default one would be found
    agent = kind(box)
    hooks = box.home / "moved" / agent.hooks_file
    agent.wire("--workspace", box.root, env={agent.variable: str(hooks.parent)})
    assert "mem-bridge" in hooks.read_text()
    told = box.out("setup", "--uninstall")
    assert "Removed" not in told and f"{box.root} and its hooks" in told
    box.run("setup", "--uninstall", "--workspace", box.root)
    assert not hooks.exists() or "mem-bridge" not in hooks.read_text()


@pytest.mark.parametrize("first", [".openclaw/workspace", "plain"])
def test_the_commands_still_run_for_the_workspace_that_stays(box, first):
    del box.env["OPENCLAW_WORKSPACE"]
    for workspace in (first, "second"):
        box.run("setup", "--workspace", box.home / workspace)
    box.run("setup", "--uninstall", "--workspace", box.home / "second")
    command = [box.home / ".local/bin/auto_log", "Still here"]
    subprocess.run(command, env=box.env, cwd=box.home / first, check=True)
    assert any("Still here" in log.read_text() for log in box.home.glob(f"{first}/memory/2*.md"))


def test_the_skill_stays_for_mcp_clients_when_the_last_host_leaves(tmp_path):
    box = coding_box(tmp_path)
    box.run("setup", "--host", "claude-code", "--host", "mcp")
    assert "The skill stays" in box.out("setup", "--host", "claude-code", "--uninstall")
    assert (box.root / "skills/mem-bridge/scripts/mem-bridge").exists()
    for flags in (
        ["--uninstall", "--host", "mcp"],
        ["--host", "codex"],
        ["--uninstall", "--host", "codex"],
    ):
        box.run("setup", *flags)
    assert not (box.root / "skills/mem-bridge").exists()
