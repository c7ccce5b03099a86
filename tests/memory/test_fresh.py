import os

import pytest

from support import epoch

SLOTS = ("today", "yesterday", "2-days-ago", "3-days-ago", "4-days-ago")


def headings(box):
    return [box.read(f"memory/fresh/{slot}.md")[2:12] for slot in SLOTS]


def jot(box, text):
    box.write("memory/fresh/today.md", box.read("memory/fresh/today.md") + text)


def test_slots_follow_the_calendar_after_a_gap(box):
    box.run("init")
    jot(box, "- call Ida on 2026-05-23\n")
    box.now = "2026-05-23 08:00"
    box.run("init")
    assert headings(box) == [f"2026-05-{day}" for day in (23, 22, 21, 20, 19)]
    assert "call Ida" in box.read("memory/fresh/3-days-ago.md")


def test_notes_move_to_their_days_log_and_recaps_do_not(box):
    box.notes("an old entry", day="2026-05-19")
    box.run("summarize")
    jot(box, "\n## Errands\n- buy twine\n\n## Ring the vet\n")
    box.now = "2027-01-01 08:00"
    box.run("daily")
    assert (
        box.read("memory/2026-05-20.md") == "# 2026-05-20\n\n- Errands: buy twine\n- Ring the vet\n"
    )
    assert [p for p in box.files() if p.startswith("memory/20")] == box.holding("# 2026-05-")


@pytest.mark.parametrize("command", ["daily", "wrap", "summarize"])
def test_a_second_run_changes_nothing(box, command):
    box.notes("earlier work", day="2026-05-11")
    box.notes("work of today")
    box.run("init")
    jot(box, "- my note\n")
    box.run(command)
    before = box.files()
    box.now = "2026-05-20 15:00"
    box.run(command)
    assert box.files() == before and box.read("memory/fresh/today.md").count("my note") == 1


def test_recaps_are_replaced_and_not_searched(box):
    box.notes("earlier work", day="2026-05-11")
    assert "earlier work" in box.out("summarize")
    for text in ("first work", "second work"):
        box.run("auto_log", text)
        box.run("wrap")
    page = box.read("memory/fresh/today.md")
    assert [page.count(f"{word} work") for word in ("earlier", "first", "second")] == [1, 1, 1]
    assert {hit["layer"] for hit in box.search("work")["hits"]} == {"daily"}


@pytest.mark.parametrize(
    "page",
    [
        "# 2026-05-01\n## Session Wrap-up\n- zebra\n",
        "# 2026-05-01 zebra at four\n",
        "# Today — 2026-05-01\n> zebra\n",
        "# 🆕 Today — May 01, 2026\n---\n- a note\n\n(zebra)\n",
    ],
)
def test_what_only_looks_generated_is_kept(box, page):
    box.write("memory/fresh/today.md", page)
    box.run("init")
    assert box.holding("zebra") == ["memory/2026-05-01.md"]


def test_a_page_without_a_heading_is_dated_by_its_last_change(box):
    os.utime(box.write("memory/fresh/today.md", "- scratch\n"), (epoch("2026-05-18 10:00"),) * 2)
    box.run("init")
    assert box.read("memory/fresh/2-days-ago.md") == "# 2026-05-18 (Monday)\n\n- scratch\n"
