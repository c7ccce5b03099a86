"""What the person is shown of what the hooks give the model."""

import pytest

from fake_coding import read_reply

NOTE, ASKED = "Marisol is allergic to cashews", "Is Marisol allergic to cashews?"


def noted(box, agent):
    """The briefing shows only the later day."""
    for day, note in (("01-05", NOTE), ("01-06", "Checked the gutter"), ("05-20", "")):
        box.now = f"2026-{day} 12:00"
        if note:
            agent.shell("auto_log", note)


@pytest.fixture
def used(box, agent):
    """A session that has had one briefing, one recall and one reminder, and wrote one note."""
    agent.connect()
    noted(box, agent)
    agent.hook("SessionStart", source="startup")
    agent.hook("UserPromptSubmit", prompt=ASKED)
    agent.hook("UserPromptSubmit", prompt="thanks")
    agent.hook("UserPromptSubmit", prompt="From now on, use pnpm here")
    agent.shell("auto_log", "We use pnpm")
    return agent


def test_memcheck_sums_up_the_last_seven_days(box, used):
    week = box.json("memcheck")["week"]
    assert week["tokens"] > 50
    assert box.out("memcheck", code=None).splitlines()[-1] == (
        "last 7 days: 1 briefing, 1 recall, 1 reminder "
        f"(about {week['tokens']} tokens); 1 note written"
    )
    box.now = "2026-05-26 12:00"
    assert box.json("memcheck")["week"] == week
    box.now = "2026-05-27 12:00"
    assert set(box.json("memcheck")["week"].values()) == {0}
    assert "Nothing was injected" in box.out("memcheck", "--injected")


def test_memcheck_shows_what_was_injected_and_why(used):
    shown = used.shell("memcheck", "--injected").stdout
    for part in ("briefing in bakery", NOTE, ".md:3: shares", "reminder in"):
        assert part in shown


def test_what_was_injected_is_behind_its_projects_wall_and_can_be_forgotten(box, used):
    assert NOTE not in used.begin("mill").shell("memcheck", "--injected").stdout
    assert NOTE in box.out("memcheck", "--injected", "--everywhere")
    box.run("forget", "cashews", "--apply")
    assert box.holding("cashews") == []


@pytest.mark.parametrize("settings", [{}, {"status_line": False}])
def test_a_line_tells_the_person_what_the_model_got(box, agent, settings):
    agent.connect()
    box.settings(**settings)
    noted(box, agent)
    briefing, briefed = read_reply(agent.hook("SessionStart", source="startup"))
    recall, recalled = read_reply(agent.hook("UserPromptSubmit", prompt=ASKED))
    assert "Briefing" in briefing and NOTE in recall
    if settings:
        assert briefed == recalled == ""
    else:
        assert briefed.startswith("mem-bridge: briefed on bakery, in about")
        assert recalled == f"mem-bridge: recalled 2026-01-05: {NOTE}"
    assert agent.hook("UserPromptSubmit", prompt="thanks") == ""
    assert agent.begin(scripted=True).shown("SessionStart", source="startup") == ""
