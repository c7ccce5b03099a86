"""What earlier releases wrote opens whole and behind the walls, and they can read what we write."""

import json
import os
import shlex
import shutil
import subprocess
from unittest import mock

import pytest

from support import REPO, WRITES, copy_tree

ACME = ("Brightwell", "Marlowe", "walnuts", "Thornby", "Pellam", "Ostrow", "Quillon")


@pytest.fixture
def upgraded(box, claude):
    copy_tree(REPO / "tests/data/format-1-projects", box.root)
    for name in ("acme", "blog"):
        (box.home / name / ".git").mkdir(parents=True)
    return box.out("setup")


def briefing(claude, project):
    return claude.begin(project).injected("SessionStart", source="startup")


def test_a_projects_memory_stays_with_it_and_reaches_no_other(box, claude, upgraded):
    assert "Marlowe" in briefing(claude, "acme")
    for word in ACME:
        assert word in claude.shell("memory_search", word).stdout
    shown = briefing(claude, "blog") + box.read("MEMORY.md")
    shown += "".join(
        str(claude.shell("memory_search", w, code=None).stdout) for w in ("the", "sam")
    )
    assert "Nightjar" in shown and "aisle" in box.out("memory_search", "aisle")
    assert [word for word in ACME if word in shown] == []
    for word in ACME:
        assert '"hits": []' in claude.shell("memory_search", word, "--json", code=None).stdout


@pytest.fixture
def released(box, claude):
    """What 91e589c wrote: two projects in shared files, corrections, and unmarked preferences."""
    copy_tree(REPO / "tests/data/format-1-walls", box.root)
    for name in ("acme", "blog"):
        (box.home / name / ".git").mkdir(parents=True)
    return box


def test_the_releases_notes_and_corrections_hold_in_their_places(released, claude):
    assert [text[:23] for text in released.texts("sertraline")] == ["Takes sertraline, 25 mg"]
    briefed = briefing(claude, "acme")
    assert all(word in briefed for word in ("August", "Thornby", "Marlowe", "Quillon"))
    assert not any(word in briefed for word in ("June", "Ostrow", "sertraline", "Nightjar"))
    claude.shell("decision", "Adviser", "Pellam advises")
    claude.shell("task", "wait", "Ring Marlowe: he is in Zanzibar")
    assert released.texts("advises") == ["Adviser — Pellam advises"]
    [task] = released.json("task", "list")["tasks"]
    assert "Zanzibar" in task["text"] and "Zanzibar" not in released.read("memory/CONTEXT.md")


def test_set_up_lists_the_private_preferences_with_the_commands_that_share_them(released, claude):
    assert "pnpm" not in briefing(claude, "blog")
    listed = [line for line in released.json("setup")["messages"] if "--everywhere" in line]
    assert len(listed) == 3 and "25 mg" in listed[2]
    for line in listed[:2]:
        released.run(*shlex.split(line))

    assert "short commit" in claude.begin("blog").injected(
        "UserPromptSubmit", prompt="Commit it all to git"
    )
    assert "Rules for all work" in (briefed := briefing(claude, "blog")) and "pnpm" in briefed
    assert "sertraline" not in briefed and released.read("MEMORY.md").count("pnpm") == 1
    assert str(released.json("setup")["messages"]).count("--everywhere") == 1


@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_with_no_terminal_set_up_in_a_repository_only_counts_what_is_private(released, flags):
    said = released.out("setup", *flags, cwd=released.home / "acme")
    assert "Marlowe" in said and "no project sees them: 3." in said
    assert not any(word in said for word in ("sertraline", "pnpm", "Nightjar"))
    asked = released.out("setup", "--everywhere", *flags, cwd=released.home / "acme")
    assert asked.count("auto_log --everywhere --replaces") == 3
    assert released.out("setup", *flags, cwd=REPO).count("auto_log --everywhere --replaces") == 3


@pytest.mark.parametrize("folder", [REPO, "acme", "unzipped", ""])
def test_a_coding_agent_that_wires_itself_is_shown_nothing_private(released, folder):
    (released.home / "unzipped").mkdir()
    _, terminal = os.openpty()  # which Codex gives its commands
    where = {"cwd": released.home / folder, "stdin": terminal, "env": {"CODEX_THREAD_ID": "t1"}}
    said = released.start("setup", "--host", "codex", **where).communicate(timeout=60)[0].decode()
    assert "no project sees them: 3." in said and ("Marlowe" in said) == (folder == "acme")
    assert not any(word in said for word in ("sertraline", "pnpm", "Nightjar"))


def test_at_a_terminal_set_up_asks_which_to_share(released, claude):
    keyboard, terminal = os.openpty()
    os.write(keyboard, b"1\n")
    running = released.start("setup", stdin=terminal, stderr=terminal, cwd=released.home / "acme")
    done = running.communicate(timeout=60)[0]
    assert b"3. Takes sertraline, 25 mg" in os.read(keyboard, 9999) and b"1 of 3" in done
    briefed = briefing(claude, "blog")
    assert "pnpm" in briefed and "short commit" not in briefed and "sertraline" not in briefed


def test_a_second_machine_on_the_release_keeps_working_and_its_walls(released, claude, tmp_path):
    archive = subprocess.run(
        ["git", "archive", "91e589c", "scripts", "templates"], cwd=REPO, capture_output=True
    )
    if archive.returncode:
        pytest.skip("needs the repository's history")
    (old := tmp_path / "release").mkdir()
    subprocess.run(["tar", "x", "-C", old], input=archive.stdout, check=True)
    (released.home / "mill/.git").mkdir(parents=True)
    secrets = {}
    for name in ("acme", "mill"):
        claude.begin(name).talk(f"The kiln is {name}turn")
        claude.hook("Stop")
        for number, words in enumerate([*WRITES, ["auto_log", "--pin"]]):
            claude.shell(*words, f"The kiln is {name}word{number}")
        secrets[name] = [f"{name}turn", *(f"{name}word{n}" for n in range(len(WRITES) + 1))]
    claude.shell("auto_log", "Wants the kiln swept", "--everywhere", "--pin")

    def on_the_release(*words):
        with mock.patch("support.REPO", old):
            return claude.shell(*words, code=None).stdout

    (old / "tests").mkdir()
    shutil.copy(REPO / "tests/launch.py", old / "tests")
    for name, other in (("acme", "mill"), ("mill", "acme")):
        claude.begin(name)
        seen = on_the_release("init-auto") + on_the_release(
            "memory_search", "kiln", "--limit", "50", "--json"
        )
        assert all(word in seen for word in secrets[name]) and "swept" in seen
        assert not any(word in seen for word in secrets[other])
    hit = json.loads(on_the_release("memory_search", "millword0", "--json"))["hits"][0]
    on_the_release("auto_log", "The kiln is gone", "--replaces", f"{hit['path']}:{hit['line']}")
    assert released.texts("millword0")[0] == "The kiln is gone"
