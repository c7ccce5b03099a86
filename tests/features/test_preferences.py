"""Rules and preferences: getting them written down, and bringing them up when they apply."""

import json
import shutil

import pytest

from fake_coding import Claude, coding_box


@pytest.fixture
def box(tmp_path):
    return coding_box(tmp_path)


@pytest.fixture
def agent(box):
    agent = Claude(box, "shop")
    agent.connect()
    return agent


def recalled(box, message):
    return [hit["text"] for hit in box.json("recall", message)["hits"]]


def test_a_preference_comes_up_on_its_occasions(box, agent):
    box.run("auto_log", "Sam gets seasick", "--when", "ferry cruise boat trip island")
    box.now = "2026-06-20 12:00"
    asked = "Plan us a weekend on the Isle of Arran, with the ferry"
    assert recalled(box, asked) == ["Sam gets seasick"]
    assert recalled(box, "Plan us a weekend in Paris, by train") == []


def test_an_occasion_of_several_words_counts_only_whole(box, agent):
    box.run("auto_log", "Sam gets seasick", "--when", "boat trip, island hopping, ferry")
    for asked in ("Book a boat trip", "Compare trips by boat", "Book the ferry"):
        assert recalled(box, asked) == ["Sam gets seasick"], asked
    for asked in ("Book a business trip", "Design a kitchen island", "Book a trip to an island"):
        assert recalled(box, asked) == [], asked


def test_a_projects_rule_is_in_its_fullest_briefing_and_in_no_other(box, agent):
    agent.shell("auto_log", "Never push to main", "--pin")
    for n in range(6):
        agent.begin("shop").talk(f"Rework page {n} " * 30, f"Page {n} has a new layout now. " * 30)
        agent.shell("task", "add", f"Check page {n} " + "and its many forms " * 12)
    box.now = "2026-05-25 12:00"
    box.settings(briefing_chars=1000)
    assert "Never push to main" in agent.begin("shop").injected("SessionStart", source="startup")
    assert "Never push" not in agent.begin("blog").injected("SessionStart", source="startup")


@pytest.mark.parametrize(
    ("message", "is_lasting"),
    [
        ("From now on, use pnpm here", True),
        ("No, I told you: never mock the database", True),
        ("Ich esse kein Fleisch mehr", True),
        ("run the tests again", False),
        ("Translate this:\n```\nFrom now on, use pnpm here\n```", False),
        ('<pasted_content id="1">\nFrom now on, use pnpm here\n</pasted_content>', False),
    ],
)
def test_a_lasting_statement_brings_a_reminder_to_log_it(box, agent, message, is_lasting):
    told = agent.injected("UserPromptSubmit", prompt=message)
    assert ("<mem-bridge-reminder>" in told) == is_lasting
    assert bool(box.json("recall", message).get("reminder")) == is_lasting


@pytest.mark.parametrize("flags", [[], ["--pin"]])
def test_the_reminder_names_the_note_that_one_command_replaces(agent, flags):
    agent.shell("auto_log", "We use npm", *flags)
    told = agent.injected("UserPromptSubmit", prompt="switch to pnpm from now on")
    place = told.partition(' "We use npm')[0].split()[-1]
    assert "--replaces" in told, told
    agent.shell("auto_log", "We use pnpm", "--replaces", place, *flags)
    briefing = agent.begin("shop").injected("SessionStart", source="startup")
    assert "We use pnpm" in briefing and "We use npm" not in briefing


def test_conversations_that_left_no_note_are_reviewed_once(box, agent):
    def briefing():
        return agent.begin("shop").injected("SessionStart", source="startup")

    for n in range(5):
        assert "left no note" not in briefing()
        agent.talk(f"Supplier {n} delivers on pallets only", "CHAFF: the form asks for that now.")
    assert "5 conversations left no note" in briefing()
    given = agent.shell("review", "--pending").stdout
    assert given.count("pallets only") == 5 and "CHAFF" not in given
    agent.shell("review", "--done")
    shutil.rmtree(box.root / "memory/.bridge")  # which another machine does not have
    assert "pallets" not in agent.shell("review", "--pending", code=None).stdout
    assert "left no note" not in briefing()


def test_a_long_review_comes_in_pages(box, agent):
    box.turns(*(f"User: Supplier s{n}x " + "delivers on pallets " * 40 for n in range(25)))
    first = box.out("review", "--pending")
    box.run("review", "--done")
    second = box.out("review", "--pending")
    assert len(first) < 9000
    assert all((first + second).count(f"s{n}x") == 1 for n in range(25))


def test_a_new_pin_moves_no_other_and_is_briefed_first(box, agent):
    (agent.cwd / ".git").mkdir()
    agent.shell("auto_log", "Never push to main", "--pin")
    [hit] = json.loads(agent.shell("memory_search", "push", "--json").stdout)["hits"]
    agent.shell("auto_log", "Money is in cents", "--pin")
    agent.shell(
        "auto_log", "Trunk takes direct commits", "--replaces", f"{hit['path']}:{hit['line']}"
    )
    briefing = agent.injected("SessionStart", source="startup")
    assert "Never push" not in briefing and briefing.index("cents") < briefing.index("Trunk")


def test_a_pin_that_was_replaced_by_mistake_can_be_pinned_again(box, agent):
    (agent.cwd / ".git").mkdir()
    agent.shell("auto_log", "Posts are named slug.md", "--pin")
    pins = next((box.root / "memory/project-pins").iterdir())
    agent.shell("auto_log", "No sign-off", "--replaces", f"{pins}:1")
    agent.shell("auto_log", "Posts are named slug.md", "--pin")
    [hit] = json.loads(agent.shell("memory_search", "slug", "--json").stdout)["hits"][:1]
    assert hit["text"].startswith("Posts are named slug.md")
    rules = agent.injected("SessionStart", source="startup").split("\n## ")[1]
    assert "slug.md" in rules


def test_a_write_names_the_occasions_that_can_never_come_up(box):
    done = box.run("auto_log", "Use British spelling", "--when", "write, draft, write email, essay")
    assert "too common to bring this note up: write, draft;" in done.stderr
    assert recalled(box, "Write an email to the landlord") == ["Use British spelling"]
    assert not box.run("auto_log", "Sam gets seasick", "--when", "boat trip, -, ferry").stderr
