"""Where a caller is, and whether it is a person."""

import json
import os
import re
import resource
import shutil

import pytest

from fake_coding import Claude, Codex, Copilot, OpenCode, every_host, read_reply

SHOP, BLOG = "The till runs on Quillon", "The feed runs on Marlowe"
PRIVATE, SHARED = "Takes sertraline", "Prefers pnpm"


@pytest.fixture(autouse=True)
def places(box):
    box.now = "2026-01-05 12:00"
    box.settings()
    for name, note in (("shop", SHOP), ("blog", BLOG)):
        (box.home / "code" / name / ".git").mkdir(parents=True)
        box.run("auto_log", note, "--pin", "--workspace", box.root, cwd=box.home / "code" / name)
    box.run("auto_log", PRIVATE, "--pin", "--workspace", box.root)
    box.run("auto_log", SHARED, "--pin", "--everywhere", "--workspace", box.root)
    box.now = "2026-05-20 12:00"
    for kind in (Claude, Codex, Copilot, OpenCode):
        kind(box, ".").connect()


def seen(text):
    return {note for note in (SHOP, BLOG, PRIVATE, SHARED) if note in text}


def briefed(agent, **options):
    """Return the notes of the hook's briefing, which the shell's must have too."""
    found = seen(agent.injected("SessionStart", source="startup", **options))
    assert found == seen(agent.shell("init-auto", env=options.get("env")).stdout)
    return found


def said(box):
    return {turn["text"]: turn["project"] for turn in box.json("recover")["turns"]}


@pytest.mark.parametrize("env", [{}, {"CLAUDECODE": "1", "CLAUDE_CODE_ENTRYPOINT": "sdk-cli"}])
def test_a_plain_shell_is_where_it_stands(box, env):
    assert seen(box.out("init-auto", cwd=box.home / "code/shop", env=env)) == {SHOP, SHARED}
    assert seen(box.out("init-auto", cwd=box.home / "code", env=env)) == {PRIVATE, SHARED}


def test_an_openclaw_turn_is_private_wherever_it_stands(box):
    options = {"cwd": box.home / "code/shop", "env": {"OPENCLAW_SHELL": "exec"}}
    assert PRIVATE in box.out("memory_search", "sertraline", "--workspace", box.root, **options)


@pytest.mark.parametrize("ignored", [["shop"], "mistyped"])
def test_only_upkeep_runs_in_a_folder_that_is_left_out(box, agent, ignored):
    agent.begin("code/blog").hook("SessionStart", source="startup")
    box.settings(ignored_projects=ignored)
    agent.begin("code/shop")
    for env in ({}, agent.env):
        options = {"cwd": agent.cwd, "env": env}
        for words in (["init-auto"], ["memory_search", "pnpm"], ["auto_log", "embargo"]):
            assert "withheld" in box.fault(*words, **options)
        assert "checks" in box.out("memcheck", "--fix", code=None, **options)
        assert not seen(box.out("memcheck", "--injected", **options))
        assert "apture" in box.out("capture", **options)
    assert not box.holding("embargo")


def test_upkeep_makes_no_project_of_its_folder(box):
    (box.home / "clone/.git").mkdir(parents=True)
    for command in ("setup", "capture", "memcheck"):
        assert box.out(command, cwd=box.home / "clone", code=None)
    projects = box.read("memory/bridge-projects.jsonl")
    assert "shop" in projects and "clone" not in projects


@pytest.mark.parametrize("began", ["code", "."])
@every_host
def test_a_session_begun_outside_follows_the_repository_under_it(box, agent, began):
    agent.begin(began).hook("SessionStart", source="startup")
    agent.talk("Open the shop")
    shop = box.home / "code/shop"
    assert seen(agent.shell("memory_search", "runs", cwd=shop).stdout) == {SHOP}
    agent.shell("auto_log", "Never deploy on Fridays", "--pin", cwd=shop)
    if isinstance(agent, Claude):  # Codex tells its hooks only where the session began
        agent.cwd = shop
    assert SHOP in agent.ask("What does the till run on?")[0]
    assert len(set(said(box).values())) == 1
    assert "Fridays" in agent.begin("code/shop").injected("SessionStart", source="startup")
    assert "Open the shop" not in agent.shell("memory_search", "open shop", code=None).stdout
    assert "Fridays" not in agent.begin("code/blog").injected("SessionStart", source="startup")


@pytest.mark.parametrize("began", ["code/shop", "elsewhere"])
@every_host
def test_no_other_session_follows_its_shell(box, agent, began):
    agent.begin(began).hook("SessionStart", source="startup")
    found = agent.shell("memory_search", "feed pnpm", cwd=box.home / "code/blog").stdout
    assert seen(found) == {SHARED}


def test_a_project_with_no_git_is_found_from_a_folder_under_it(agent):
    agent.begin("thesis").shell("auto_log", "Cite in Chicago style", "--pin")
    assert "Chicago" in agent.begin("thesis/ch1").injected("SessionStart", source="startup")


def test_cd_moves_a_session_of_claude_code(box):
    claude = Claude(box, "code/shop")
    claude.hook("SessionStart", source="startup")
    claude.ask("First")
    claude.cd("code/blog")
    assert seen(claude.ask("Second")[0]) == {BLOG, SHARED}
    assert claude.ask("thanks")[0] == ""
    shutil.rmtree(box.root / "memory/.bridge")
    assert seen(claude.shell("memory_search", "runs").stdout) == {BLOG}
    assert "shop" in said(box)["First"] and "blog" in said(box)["Second"]


def test_a_person_in_an_editor_counts_as_one_from_their_first_stored_message(box):
    claude = Claude(box, "code/shop")
    claude.editor = "sdk-ts"
    text, line = read_reply(claude.hook("SessionStart", source="startup"))
    assert seen(text) == {SHOP} and "scripted" in text and "scripted" in line
    claude.say("user", "Paint the counter", origin={"kind": "human"})
    claude.say("user", [{"type": "tool_result", "content": "long " * 200_000}])
    claude.say("assistant", "The counter is painted.")
    assert seen(claude.injected("UserPromptSubmit", prompt="thanks")) == {SHOP, SHARED}
    claude.hook("Stop")
    assert box.holding("Paint the counter") and not box.holding("kind:scripted")
    claude.editor = "sdk-cli"  # a script goes on with it
    assert briefed(claude) == {SHOP}


def test_a_headless_run_inside_the_desktop_app_is_scripted(box):
    claude = Claude(box, "code/shop")
    claude.editor, env = "claude-desktop", {"CLAUDE_CODE_SESSION_ATTENDED": "0"}
    assert briefed(claude) == {SHOP, SHARED} and briefed(claude, env=env) == {SHOP}
    claude.say("user", "Paint the counter", entrypointInherited=True)
    assert briefed(claude, env=env) == {SHOP} and box.holding("kind:scripted")


def test_each_turn_of_codex_is_taken_for_whose_it_is(box):
    codex = Codex(box).begin("code/shop", scripted=True)
    assert briefed(codex) == {SHOP}
    for trigger, notes in (("user", {SHOP, SHARED}), ("exec", {SHOP})):
        codex.turn(trigger)
        codex.say("user", f"Begun by {trigger}")
        assert briefed(codex) == notes
    stored = "".join(map(box.read, box.holding("Begun by")))
    assert re.findall(r"Begun by (\w+)\n.*kind:scripted", stored) == ["exec"]
    codex.begin("code/shop").record("session_meta", source="vscode", thread_source="automation")
    codex.turn("user")
    assert briefed(codex) == {SHOP}
    ephemeral = codex.begin("code/shop").shell("init-auto", env={"CODEX_VERSION": "0.177.4"})
    assert seen(ephemeral.stdout) == {SHOP}


@pytest.mark.parametrize("name", ["memories", "memories_v2"])
def test_codexs_memory_agent_gets_nothing_from_hook_or_shell(box, name):
    codex = Codex(box, f".codex/{name}")
    assert codex.hook("SessionStart", source="startup") == ""
    assert "memory agent" in codex.shell("init-auto", code=2).stderr


def test_claude_codes_hook_does_nothing_when_codex_has_imported_it(box):
    codex = Codex(box, "code/shop")
    payload = codex.payload("SessionStart", source="startup")
    assert box.out("hook", "--host", "claude-code", stdin=payload) == ""
    assert SHOP in box.out("hook", "--host", "codex", stdin=payload)


def test_claude_codes_hook_does_nothing_when_cursor_runs_it(box):
    claude = Claude(box, "code/shop")
    claude.talk("Open the shop")
    before = box.read("memory/bridge-projects.jsonl")
    cursors = {"cursor_version": "2.4", "workspace_roots": [str(claude.cwd)], "cwd": ""}
    cursors |= {"transcript_path": str(box.home / "chat.jsonl"), "user_email": "a@example.com"}
    for event in ("sessionStart", "SessionStart", "beforeSubmitPrompt", "UserPromptSubmit", "stop"):
        payload = claude.payload(event, prompt="What does the till run on?", **cursors)
        assert box.out("hook", "--host", "claude-code", stdin=payload, cwd=claude.folder) == ""
    assert box.read("memory/bridge-projects.jsonl") == before and not box.holding("example.com")
    assert briefed(claude) == {SHOP, SHARED}


@pytest.mark.parametrize(
    "before",
    [
        "",
        "# Files mentioned by the user:\n\n## till.py: /a/till.py\n\n",
        "# Response annotations:\nSomething\n",
        '<in-app-browser-context source="a">\nTabs\n</in-app-browser-context>\n',
    ],
)
def test_only_the_persons_words_are_kept_of_what_codexs_editor_sends(box, before):
    Codex(box).say("user", f"{before}## My request:\nPaint the counter")
    assert list(said(box)) == ["Paint the counter"]


def test_claude_codes_own_notes_are_found_wherever_it_keeps_them(box):
    claude = Claude(box, "code/shop")
    box.write("../code/shop/.claude/settings.local.json", {"autoMemoryDirectory": "~/of-shop"})
    box.write("../.claude/settings.json", {"autoMemoryDirectory": "~/of-all"})
    for name in ("shop", "all"):
        box.write(f"../of-{name}/MEMORY.md", f"- A heron in {name}\n")
    found = claude.shell("memory_search", "heron").stdout
    assert "heron in shop" in found and "heron in all" not in found
    assert "heron in all" in box.out("memory_search", "heron")
    for name, end in (("🥐", ""), ("long" * 55, "-1a2b3c")):
        claude.begin(name).hook("SessionStart", source="startup")
        slug = re.sub("[^a-zA-Z0-9]", "-", str(claude.cwd).replace("🥐", "--"))[:200] + end
        box.write(f"../.claude/projects/{slug}/memory/MEMORY.md", "- An egret\n")
        assert "An egret" in claude.shell("memory_search", "egret").stdout


def test_a_full_disk_costs_neither_briefing_nor_recall(box, agent):
    shutil.rmtree(box.root / "memory/.bridge")
    full = {"TEST_FAULT": "full 1"}
    assert briefed(agent.begin("code/shop"), env=full) == {SHOP, SHARED}
    assert SHOP in agent.injected("UserPromptSubmit", prompt="What does the till run on?", env=full)


def test_a_huge_prompt_is_answered_within_a_cap_on_memory(agent):
    def capped():
        resource.setrlimit(resource.RLIMIT_DATA, (300 << 20, 300 << 20))

    prompt = "What does the till run on? 🥐\n```\n" + '"worker" 7 is done\n' * 1_500_000 + "```"
    payload = agent.begin("code/shop").payload("UserPromptSubmit", prompt=prompt)
    assert SHOP in agent.box.out("hook", "--host", agent.name, stdin=payload, preexec_fn=capped)


def test_stop_captures_its_own_session_whole_however_many_are_newer(box, agent):
    agent.talk("First")
    record = agent.path.read_text().splitlines()[-1]
    with agent.path.open("a") as file:
        file.write((json.dumps({"type": "noise"}) + "\n") * 150_000)
    agent.talk("Prune the medlar")
    for number in range(3000):
        other = agent.path.with_name(agent.path.name.replace(agent.session, f"{number:036}"))
        other.write_text(record + "\n")
        os.utime(other, (agent.seconds + 9, agent.seconds + 9))
    agent.hook("Stop")
    assert box.holding("medlar")
