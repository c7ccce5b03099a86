import json
import os
import re
import sys

import pytest

from fake_coding import Claude, Codex, coding_box, every_host
from fake_host import JsonlHost
from membridge.commands import table
from membridge.hosts.codex import _hash
from support import Box, copy_tree

MINE = {"hooks": [{"type": "command", "command": "say done"}]}
SETTINGS = {
    "model": "é",
    "hooks": {"Stop": [MINE], "SessionEnd": []},
    "permissions": {"allow": ["Bash(auto_log *)"]},
}


def tree(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize(
    "text",
    [json.dumps(SETTINGS), "\ufeff" + json.dumps(SETTINGS, indent="\t").replace("\n", "\r\n")],
    ids=["one line", "windows"],
)
def test_the_users_files_come_back_byte_for_byte(box, agent, text):
    box.write(agent.folder / agent.hooks_file, text)
    box.write(agent.folder / agent.instructions, "# Mine\r\nBe brief.")
    before = tree(agent.folder)
    report = agent.wire()
    assert all(name in report for name in (agent.hooks_file, agent.instructions, "Permission"))
    assert agent.settings()["hooks"]["Stop"][0] == MINE
    assert (agent.folder / "skills/mem-bridge/SKILL.md").exists()
    wired = tree(agent.folder)
    assert "nothing changed" in agent.wire() and tree(agent.folder) == wired
    agent.wire("--uninstall")
    assert tree(agent.folder) == before


@every_host
def test_on_a_bare_machine_it_makes_a_workspace_and_leaves_only_that(box, agent):
    box.root.rmdir()
    agent.wire()
    agent.shell("auto_log", "kept")
    box.run("setup", "--uninstall")
    assert not agent.folder.exists() and not box.state.exists() and box.holding("kept")


def test_it_shares_openclaws_workspace_and_leaves_it_working(tmp_path):
    box = Box(tmp_path)
    del box.env["OPENCLAW_WORKSPACE"]
    JsonlHost(box).exchange("told to OpenClaw", "Noted.")
    agent = Claude(box)
    agent.folder.mkdir()
    assert "mem-bridge setup --host claude-code" in box.out("setup") and not tree(agent.folder)
    agent.wire()
    assert "told to OpenClaw" in agent.begin(".").hook("SessionStart")
    assert "The skill stays" in agent.wire("--uninstall") and not tree(agent.folder)


def test_openclaw_added_later_keeps_its_workspace_and_the_others_can_follow(box):
    agent = Claude(box)
    agent.wire()
    JsonlHost(box).say("user", "hello")
    report = agent.shell("setup", "--host", "openclaw").stdout
    assert f"setup --host claude-code --workspace {box.state}/workspace" in report


def test_a_plain_install_does_not_put_back_what_the_user_took_out(box, agent):
    agent.wire()
    box.write(agent.folder / agent.hooks_file, "{}")
    box.run("setup")
    assert agent.settings() == {} and box.check("hook")["status"] == "fail"


def test_another_workspace_takes_over_each_hook_where_it_stands(box, agent):
    agent.wire()
    settings = agent.settings()
    settings["hooks"]["Stop"].append(MINE)
    box.write(agent.folder / agent.hooks_file, settings)
    other = box.home / "it's $HOME `x` é"
    assert f"{box.root}, which stays" in agent.wire("--workspace", other)
    assert agent.settings()["hooks"]["Stop"][1:] == [MINE]
    assert "<mem-bridge-briefing>" in agent.installed_hook("SessionStart").stdout
    agent.talk("for the new one")
    assert box.json("capture", "--workspace", box.root)["captured"] == 0
    assert ("moved up" in agent.wire("--uninstall")) == (agent.name == "codex")
    assert agent.settings() == {"hooks": {"Stop": [MINE]}}


@pytest.mark.parametrize("text", ['{"hooks": ', "[]", '{"hooks": {"Stop": {}}}'])
def test_a_damaged_file_is_refused_before_anything_changes(box, agent, text):
    box.write(agent.folder / agent.hooks_file, text)
    before = tree(box.home)
    assert agent.hooks_file in box.fault("setup", "--host", agent.name)
    assert tree(box.home) == before


def test_an_empty_file_and_someone_elses_skill_are_no_obstacle(box, agent):
    box.write(agent.folder / agent.hooks_file, "")
    skill = box.write(agent.folder / "skills/mem-bridge/SKILL.md", "a clone")
    empty = box.write(agent.folder / agent.instructions, "")
    assert "left alone" in agent.wire()
    agent.wire("--uninstall")
    assert skill.read_text() == "a clone" and agent.settings() == {} and empty.exists()


def test_instructions_that_two_hosts_share_stay_for_the_second(box):
    claude, codex = Claude(box), Codex(box)
    shared = box.write(codex.folder / "AGENTS.md", "Be brief.\n")
    claude.folder.mkdir()
    (claude.folder / "CLAUDE.md").symlink_to(shared)
    box.run("setup", "--host", "claude-code", "--host", "codex")
    codex.wire("--uninstall")
    assert shared.read_text().count("mem-bridge:begin") == 1
    claude.wire("--uninstall")
    assert shared.read_text() == "Be brief.\n" and (claude.folder / "CLAUDE.md").is_symlink()


def test_every_command_is_allowed_but_those_that_wire(box):
    agent = Claude(box)
    agent.wire()
    allowed = {rule[5:].split()[-2] for rule in agent.settings()["permissions"]["allow"]}
    assert {*table.COMMANDS, *table.SYNONYMS} ^ allowed == {"setup", "hook", "mcp"}


def test_claude_codes_sandbox_is_opened_only_if_it_is_on(box):
    agent = Claude(box)
    agent.wire()
    assert "sandbox" not in agent.settings() and box.check("hook")["status"] == "pass"
    box.write(agent.folder / "settings.json", agent.settings() | {"sandbox": {"enabled": True}})
    assert "allowWrite" in box.check("hook")["detail"]
    agent.wire()
    paths = {"allowWrite": [str(box.root)], "denyWrite": [f"{box.root}/skills"]}
    assert agent.settings()["sandbox"]["filesystem"] == paths
    agent.wire("--uninstall")
    assert agent.settings() == {"sandbox": {"enabled": True}}


def approvals(agent):
    """Return what Codex writes into config.toml when the user approves our hooks."""
    tables = []
    for event, [group] in agent.settings()["hooks"].items():
        name = re.sub(r"\B([A-Z])", r"_\1", event).lower()
        key, digest = f"{agent.folder}/hooks.json:{name}:0:0", _hash(name, group["hooks"][0])
        tables.append(f'[hooks.state."{key}"]\ntrusted_hash = "sha256:{digest}"\n\n')
    return "".join(tables)


def test_approval_of_codexs_hooks_is_left_to_the_user(box):
    agent = Codex(box)
    config = box.write(agent.folder / "config.toml", 'model = "mock"\n')
    override = box.write(agent.folder / "AGENTS.override.md", "Mine\n")
    assert "Still to do" in agent.wire() and config.read_text() == 'model = "mock"\n'
    assert "mem-bridge:begin" in override.read_text()
    assert "approve" in box.check("hook")["remedy"]
    config.write_text(approvals(agent))
    assert box.check("hook")["status"] == "pass" and "Still to do" not in agent.wire()
    config.write_text(config.read_text() + "enabled = false\n")
    assert box.check("hook")["detail"] == "Codex skips our hooks for SessionEnd"


def test_a_hooks_digest_is_the_one_that_the_real_codex_wrote():
    command = "python3 /home/user/.local/bin/memhook SessionStart"
    hook = {"type": "command", "command": command, "timeout": 600}  # its default
    real = "b9c301d7bbe2ba1dc5d20f63b4b69ba0df00533a15c41c8d7392d9a9f80169ad"
    assert _hash("session_start", hook) == real


def test_an_approval_of_an_older_command_does_not_count(box):
    agent = Codex(box)
    agent.wire()
    box.write(agent.folder / "config.toml", approvals(agent))
    agent.wire("--workspace", box.home / "moved")
    assert "Codex skips our hooks for SessionStart" in box.check("hook")["detail"]


@pytest.mark.parametrize(
    ("text", "is_off"),
    [
        ("[features]\napps = true\nhooks = false\n", True),
        ("[features]\ncodex_hooks=false\n", True),
        ("features.hooks = false\n", True),
        ("features = { apps = true, hooks = false }\n", True),
        ("[features]\n# hooks = false\n", False),
        ("[features]\nplugin_hooks = false\n[other]\nhooks = false\n", False),
    ],
)
def test_memcheck_says_that_codexs_hooks_are_switched_off(box, text, is_off):
    agent = Codex(box)
    agent.wire()
    box.write(agent.folder / "config.toml", text + approvals(agent))
    assert ("switched off" in box.check("hook")["detail"]) == is_off


@every_host
def test_the_hooks_outlive_the_python_that_set_up_saw(box, agent):
    agent.wire()
    box.run("auto_log", "Marisol is allergic to cashews", "--everywhere", "--pin")
    hooks = agent.folder / agent.hooks_file
    assert sys.executable in hooks.read_text()
    hooks.write_text(hooks.read_text().replace(sys.executable, "/gone/python3.9"))
    box.env["PATH"] = f"{os.path.dirname(sys.executable)}:{os.defpath}"
    assert "cashews" in agent.installed_hook("SessionStart", source="startup").stdout


def test_settings_that_are_synced_to_another_home_say_once_what_to_run(box, agent):
    agent.wire()
    other = type(agent)(coding_box(box.home / "elsewhere"))
    other.box.write(other.folder / other.hooks_file, agent.settings())
    start = other.installed_hook("SessionStart", source="startup")
    assert start.returncode == 0 and f"install.sh --host {agent.name}" in start.stdout
    message = other.installed_hook("UserPromptSubmit", prompt="Is the oven fixed?")
    assert (message.returncode, message.stdout) == (0, "")

    copy_tree(box.root, other.box.root)
    assert "run mem-bridge setup" in other.installed_hook("SessionStart", source="startup").stdout
    assert other.installed_hook("UserPromptSubmit", prompt="Is the oven fixed?").stdout == ""
    other.wire()
    other.box.run("auto_log", "Marisol is allergic to cashews", "--everywhere", "--pin")
    assert "cashews" in other.installed_hook("SessionStart", source="startup").stdout


def earlier_conversations(agent):
    agent.seconds -= 10 * 86400
    agent.begin().talk("Reline the oven")
    agent.begin().talk("Order the flour")


@every_host
def test_set_up_tells_of_earlier_conversations_once_and_imports_none(box, agent):
    earlier_conversations(agent)
    told = agent.wire()
    assert "has 2 earlier conversations, the oldest of 2026-05-10" in told
    assert ("after 30 days, the first from 2026-06-09" in told) == isinstance(agent, Claude)
    assert box.holding("Reline") == [] and "earlier conversation" not in agent.wire()
    box.run(*re.search(r"To import them: mem-bridge (.*)", told)[1].split())
    assert box.holding("Reline")


@pytest.mark.parametrize("typed", [b"y\n", b"\n", b"\x04"])
def test_at_a_terminal_set_up_offers_to_import_them(box, agent, typed):
    earlier_conversations(agent)
    keyboard, terminal = os.openpty()
    os.write(keyboard, typed)
    process = box.start("setup", "--host", agent.name, stdin=terminal, stderr=terminal)
    told = process.communicate(timeout=60)[0].decode()
    screen = os.read(keyboard, 4096).decode()
    os.close(terminal)
    os.close(keyboard)
    assert process.returncode == 0 and "Import them? [y/N]" in screen
    assert ("Imported 4 turns" in told) == bool(box.holding("Reline")) == (typed == b"y\n")


def test_a_plain_install_renews_an_older_releases_hooks(box, agent):
    agent.wire()
    current, older = agent.settings(), agent.settings()
    del older["hooks"]["UserPromptSubmit"]
    box.write(agent.folder / agent.hooks_file, older)
    assert "Renewed the hooks" in box.out("setup")
    assert agent.settings() == current


@pytest.mark.parametrize("is_taken_out", [False, True])
def test_a_plain_install_permits_new_commands_unless_the_permission_was_taken_out(
    box, is_taken_out
):
    claude, codex = Claude(box), Codex(box)
    claude.wire("--host", "codex")
    new, rules = "Bash(mem-bridge list *)", codex.folder / "rules/mem-bridge.rules"
    settings, record = claude.settings(), json.loads(box.read(claude.folder / "mem-bridge.json"))
    settings["permissions"]["allow"].remove(new)
    record["added"].remove(["permissions.allow", new])
    box.write(claude.folder / "mem-bridge.json", record)
    box.write(rules, rules.read_text().replace('"list", ', ""))
    if is_taken_out:
        del settings["permissions"]["allow"][0]
        rules.unlink()
    box.write(claude.folder / claude.hooks_file, settings)
    box.run("setup")
    assert (new in claude.settings()["permissions"]["allow"]) != is_taken_out
    assert (rules.exists() and '"list"' in rules.read_text()) != is_taken_out
