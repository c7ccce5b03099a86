"""A workspace that 2cacc81 wrote, with two projects, opens whole and behind the walls."""

import pytest

from support import REPO, copy_tree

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
    assert "Nightjar" in shown and "aisle" in shown
    assert [word for word in ACME if word in shown] == []
    for word in ACME:
        assert '"hits": []' in claude.shell("memory_search", word, "--json", code=None).stdout


def test_set_up_lists_the_pins_and_its_advice_makes_one_personal(box, claude, upgraded):
    place, pin = "memory/2026-05-18.md:7", "Sam is allergic to walnuts"
    assert f"{place} (in acme) {pin}" in upgraded and "(in blog) The theme" in upgraded
    assert "aisle" not in upgraded.partition("<mem-bridge-briefing>")[0]
    done = box.run("auto_log", pin, "--replaces", place, "--everywhere")
    assert "still loads" not in done.stdout + done.stderr
    assert pin in briefing(claude, "blog") and box.read("MEMORY.md").count(pin) == 1
