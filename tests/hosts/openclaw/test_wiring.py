import json
import subprocess

import pytest

from fake_host import MAIN, JsonlHost, SqliteHost
from membridge.formats import edit_json
from support import REPO, Box

ENTRY = {"enabled": True, "hooks": {"allowConversationAccess": True}}
CONFIGS = [
    "",
    "plugins: {}",
    "plugins: {enabled: true, /* why */ deny: ['a'], // and why\n}",
    "plugins: {allow: [], entries: {}}",
    "plugins: { // mine\n allow: ['a', 'b'], entries: {a: {enabled: true}} }",
]


@pytest.fixture
def host(box):
    return SqliteHost(box)


@pytest.fixture
def file(box):
    return box.state / "openclaw.json"


def values(file):
    return edit_json.loads(file.read_text())


def linked(box, *words, cwd=None, **env):
    """Run a command through its link on PATH, with no variable to name the workspace."""
    command = [box.home / ".local/bin" / words[0], *words[1:]]
    env |= {"HOME": str(box.home)}
    return subprocess.run(command, env=env, cwd=cwd or box.home, capture_output=True, text=True)


@pytest.mark.parametrize("text", CONFIGS)
def test_twice_in_and_once_out_restores_the_config(box, host, file, text):
    host.configure(text)
    original, before = file.read_text(), values(file).get("plugins", {})
    for flags in (["--host=openclaw"], ["--host", "openclaw"], []):
        box.run("setup", *flags)
    plugins = values(file)["plugins"]
    assert plugins["entries"] == before.get("entries", {}) | {"mem-bridge": ENTRY}
    assert plugins.get("allow") == (before.get("allow") and ["a", "b", "mem-bridge"])
    assert box.check("hook")["status"] == "pass"
    box.run("setup", "--uninstall")
    assert file.read_text() == original and not (box.state / "extensions/mem-bridge").exists()


@pytest.mark.parametrize("text", CONFIGS)
def test_uninstall_after_the_host_has_laid_the_config_out_anew(box, host, file, text):
    host.configure(text)
    before = values(file)
    box.run("setup", "--host=openclaw")
    file.write_text(json.dumps(values(file) | {"later": 1}, indent=2, sort_keys=True))
    box.run("setup", "--uninstall")
    assert json.loads(file.read_text()) == before | {"later": 1}


def test_an_included_file_is_edited_in_its_place(box, host, file):
    host.configure("plugins: {$include: './plugins.json5'}")
    included = box.write("../plugins.json5", "{allow: ['a']}")
    original = file.read_text()
    box.run("setup", "--host=openclaw")
    assert values(included) == {"allow": ["a", "mem-bridge"], "entries": {"mem-bridge": ENTRY}}
    box.run("setup", "--uninstall")
    assert (file.read_text(), included.read_text()) == (original, "{allow: ['a']}")


@pytest.mark.parametrize(
    "text", ["enabled: false", "deny: ['mem-bridge']", "entries: {'mem-bridge': {enabled: false}}"]
)
def test_the_users_own_switch_is_left_off_and_named(box, host, text):
    host.configure(f"plugins: {{{text}}}")
    assert "it will not run" in box.out("setup", "--host=openclaw")
    assert "the plugin is off" in box.check("hook")["detail"]


def test_a_setting_of_the_wrong_kind_is_named_and_kept(box, host, file):
    host.configure("plugins: 'none'")
    original = file.read_text()
    assert "plugins is not an object" in box.fault("setup", "--host=openclaw")
    assert file.read_text() == original


def test_an_older_host_gets_no_key_that_it_would_reject(box, file):
    JsonlHost(box).say("user", "hello")
    box.run("setup", "--host=openclaw")
    assert values(file)["plugins"]["entries"] == {"mem-bridge": {"enabled": True}}
    file.write_text(json.dumps(values(file) | {"meta": {"lastTouchedVersion": "2026.9.6"}}))
    assert "setup --host openclaw" in box.check("hook")["remedy"]


def test_a_plain_install_edits_no_config_and_names_the_command(box, host, file):
    original = file.read_text()
    assert "setup --host openclaw" in box.out("setup") and file.read_text() == original


@pytest.mark.parametrize("order", [1, -1])
def test_two_agents_keep_to_their_own_memory(box, host, file, order):
    file.write_text("{agents: {entries: {main: {cwd: '~/proj', default: true}, work: {}}}}")
    work, project = Box(box.home, ".openclaw/workspace-work"), box.home / "proj/src"
    project.mkdir(parents=True)
    for each in (box, work)[::order]:
        each.run("setup", "--host=openclaw")
    linked(box, "auto_log", "from the project", cwd=project, OPENCLAW_SHELL="exec")
    linked(box, "auto_log", "from a terminal")
    assert "--workspace" in linked(box, "auto_log", "from nowhere", OPENCLAW_SHELL="exec").stderr
    work.run("setup", "--uninstall")
    linked(box, "auto_log", "from main alone")
    assert box.read("memory/LATEST.md").count("from ") == 3 and not work.holding("— from ")
    assert box.check("hook")["status"] == "pass"


def test_the_hosts_first_run_comes_first(box, file):
    file.write_text("{}")
    assert "first-run" in box.out("setup", "--host=openclaw", "--host=mcp")
    box.write("BOOTSTRAP.md", "Ask who you are.")
    assert box.briefing(MAIN) == ""
    # The host skips its first run for any of memory/, or a real folder in skills/.
    assert sorted(path.name for path in box.root.iterdir()) == [".agents", "BOOTSTRAP.md", "skills"]
    assert (box.root / "skills/mem-bridge").is_symlink()
    box.write("AGENTS.md", "The host's own rules\n")
    (box.root / "BOOTSTRAP.md").unlink()
    assert box.briefing(MAIN)
    assert box.read("AGENTS.md").startswith("The host's own rules\n\n<!-- mem-bridge:begin")
    assert linked(box, "mem-bridge", "setup").returncode == 0
    assert box.read("skills/mem-bridge/SKILL.md") == (REPO / "SKILL.md").read_text()
    box.run("setup", "--uninstall")
    assert sorted(path.name for path in box.root.iterdir()) == ["AGENTS.md", "memory"]
