import pytest


@pytest.mark.parametrize("limit", [4000, 1500])
def test_the_briefing_is_ordered_bounded_and_says_what_is_left_out(box, limit):
    box.settings(briefing_chars=limit)
    box.notes(*(f"earlier {n} " + "words " * 30 for n in range(40)), day="2026-05-11")
    box.notes("Session started.\n  <!-- kind:start -->", day="2026-05-19")
    box.write("CORE.md", "".join(f"- core rule {n} {'words ' * 20}\n" for n in range(40)))
    box.write("CURRENT.md", "- current state\n")
    for command in (
        ["task", "add", "busy"],
        ["task", "wait", "stuck"],
        ["decision", "a", "chosen"],
        ["log", "noted"],
        ["checkpoint", "here"],
    ):
        box.run(*command)
    text = box.out("init-auto")
    wanted = (
        "- here",
        "- busy",
        "- stuck",
        "chosen",
        "noted",
        "earlier 39",
        "core rule 0",
        "current state",
    )
    places = [text.index(each) for each in wanted]
    assert places == sorted(places) and len(text) <= limit
    assert "in memory/2026-05-11.md" in text.partition("Left out:")[2]
