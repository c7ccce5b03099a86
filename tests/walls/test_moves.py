"""A correction takes the place of what it corrects, unless a flag moves it."""

import json

import pytest


def logged(done):
    return done.stdout.split()[0]


def briefing(claude, project):
    return claude.begin(project).injected("SessionStart", source="startup")


def test_a_projects_pin_that_is_corrected_in_private_stays_the_projects(box, claude):
    old = logged(claude.begin("shop").shell("auto_log", "Deploy from main", "--pin"))
    assert "shop" in box.out("auto_log", "Deploy from release", "--replaces", old).split("\n")[2]
    rules = briefing(claude, "shop").partition("Rules of this project")[2]
    assert "from release" in rules and "from main" not in rules
    assert "Deploy" not in briefing(claude, "blog") + box.out("init-auto")


def test_a_note_for_everywhere_that_is_corrected_in_a_project_stays_for_everywhere(box, claude):
    old = logged(box.run("auto_log", "Prefers npm", "--everywhere", "--pin"))
    claude.begin("shop").shell("auto_log", "Prefers yarn", "--replaces", old)
    for text in (briefing(claude, "blog"), box.read("MEMORY.md")):
        assert text.count("Prefers yarn") == 1 and "npm" not in text


@pytest.mark.parametrize("start", ["shop", "."])
def test_a_note_moves_to_and_fro_with_its_pin_and_occasions(box, claude, start):
    text = "Squash before merging"
    address = logged(claude.begin(start).shell("auto_log", text, "--pin", "--when", "rebase"))
    for minute, flag in enumerate(["--everywhere", "--private"] * 2, 1):
        box.now = f"2026-05-20 12:0{minute}"
        address = logged(claude.begin("shop").shell("auto_log", text, flag, "--replaces", address))
        recalled = claude.begin("blog").injected("UserPromptSubmit", prompt="Rebase the branch")
        is_shared = flag == "--everywhere"
        assert (text in recalled) == is_shared
        assert (
            briefing(claude, "blog").count(text)
            == briefing(claude, "shop").count(text)
            == is_shared
        )
        assert box.read("MEMORY.md").count(text) == 1 and len(box.texts("squash")) == 1


def test_a_write_does_not_tell_a_project_what_it_replaced_in_private(box, claude):
    box.run("decision", "Salary", "Ask for 91,000")
    fact = box.json("fact", "add", "areas/me", "Earns 84,000")["id"]
    said = claude.shell("decision", "Salary", "Ask for more", "--private").stdout
    assert "91,000" not in said and "another place" in said
    assert (
        "wall"
        in claude.shell("fact", "add", "areas/me", "Earns more", "--replaces", fact, code=2).stderr
    )
    claude.shell(
        "fact", "add", "areas/me", "Earns 84,000"
    )  # the same words do not take the private fact
    assert len(box.json("fact", "list", "me")["facts"]) == 2
    assert box.texts("salary") == ["Salary — Ask for more"]


def test_one_correction_of_two_places_is_refused(box, claude):
    first = logged(claude.shell("auto_log", "Lint with flake8"))
    second = logged(claude.shell("auto_log", "Likes flake8", "--everywhere"))
    both = ["auto_log", "Lint with ruff", "--replaces", first, "--replaces", second]
    assert "different places" in claude.shell(*both, code=2).stderr
    claude.shell(*both, "--everywhere")
    hits = json.loads(claude.begin("blog").shell("memory_search", "flake8", "--json").stdout)[
        "hits"
    ]
    assert [hit["text"] for hit in hits] == ["Lint with ruff"]


def test_a_move_to_private_says_how_to_erase_what_the_project_still_has(box, claude):
    old = logged(claude.begin("shop").shell("auto_log", "Sam is on sertraline"))
    moved = claude.shell("auto_log", "Sam is on sertraline", "--private", "--replaces", old)
    assert "forget WORDS --in shop" in moved.stdout
    claude.shell("forget", "sertraline", "--in", "shop", "--apply")
    assert "is on" not in claude.shell("memory_search", "Sam", "--history", code=1).stdout
    assert box.texts("Sam") == ["Sam is on sertraline"]
