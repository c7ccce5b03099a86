import re

import pytest

from fake_coding import Claude, coding_box


@pytest.fixture
def box(tmp_path):
    return coding_box(tmp_path)


@pytest.fixture
def agent(box):
    agent = Claude(box)
    agent.connect()
    return agent


def test_a_briefing_has_its_projects_days_and_no_private_ones(box, agent):
    mark = "\n  <!-- project:{} -->".format
    box.notes(
        "Oven relined" + mark("bakery"), "Flour comes on 22 May" + mark("bakery"), day="2026-05-11"
    )
    box.notes("Takeover vote on 20 May" + mark("acme"), day="2026-05-18")
    box.notes("Scan on 20 May", "Therapy on 21 May", day="2026-05-19")
    box.notes("Felt dizzy")
    text = agent.hook("SessionStart", source="startup")
    for shown in ("Last active day (memory/2026-05-11.md)", "Oven", "Flour"):
        assert shown in text
    for hidden in ("Takeover", "2026-05-18", "Scan on", "Therapy", "dizzy", "## Today", "Left out"):
        assert hidden not in text
    personal = box.out("init-auto")
    assert "Therapy" in personal and "Flour" not in personal and "Takeover" not in personal


def test_another_projects_tasks_are_neither_listed_nor_matched(box, agent):
    (box.home / "acme").mkdir()
    box.run("task", "add", "Draft takeover letter", "--project", box.home / "acme")
    agent.begin("mill").shell("task", "add", "Hide the merger")
    agent.begin("bakery").shell("task", "add", "Fix the till")
    listed = agent.shell("task", "list").stdout
    assert "Fix the till" in listed and "1 more in other places" in listed
    refused = agent.shell("task", "done", "hide", code=1)
    seen = listed + refused.stdout + refused.stderr + agent.hook("SessionStart", source="startup")
    assert "merger" not in seen and "acme" not in seen and "takeover" not in seen
    personal = box.out("init-auto")
    assert "takeover" in personal and "[mill] Hide the merger" in personal


def test_a_coding_turn_adds_no_task_to_another_folder(box, agent):
    (box.home / "other").mkdir()
    refused = agent.shell("task", "add", "x", "--project", box.home / "other", code=2)
    assert "not this session's project" in refused.stderr
    assert list((box.home / "other").iterdir()) == []


@pytest.mark.parametrize("inside", [".git", "docs"])
def test_a_task_for_a_folder_that_is_new_to_us_gets_its_lasting_mark(box, inside):
    for owner in ("a", "b"):
        (box.home / owner / "api" / inside).mkdir(parents=True)
    (box.home / "b/api/.git").mkdir(exist_ok=True)
    logged = box.json("task", "add", "Draft takeover letter", "--project", "a/api")["logged"]
    assert re.search(r"\.api_[0-9a-f]{6}\.md:", logged)
    assert box.texts("takeover", cwd=box.home / "b/api") == []
    assert box.texts("takeover", cwd=box.home / "a/api")


def test_a_day_in_two_files_is_not_said_to_be_in_one(box, agent):
    agent.shell("auto_log", "The oven drifts")
    box.now = "2026-05-20 12:05"
    agent.shell("auto_log", "Prefers pnpm", "--everywhere")
    assert "## Today (memory_search --on 2026-05-20)" in agent.shell("init-auto").stdout


def test_a_short_name_finds_no_entity_behind_a_wall(box, agent):
    box.run("fact", "add", "areas/divorce/sam", "Is the mediator")
    assert "no entity 'sam'" in agent.shell("fact", "list", "sam", code=1).stderr
    assert "divorce" not in agent.shell("fact", "add", "sam", "Bakes", code=2).stderr
    agent.shell("fact", "add", "sam", "Is away in June", "--private")
    agent.shell("fact", "add", "areas/staff/sam", "Runs the till")
    assert "Runs the till" in agent.shell("fact", "list", "sam").stdout
    assert "June" in agent.shell("fact", "list", "sam", "--in", "private").stdout


def test_a_review_in_a_project_names_no_private_file(box, agent):
    agent.begin(".").ask("The scan of my knee came back clear")
    agent.begin("bakery").ask("The oven thermostat drifts upward")
    said = agent.shell("review").stdout
    assert "thermostat" in said and "memory-transcripts/2026-05-20.md" not in said
