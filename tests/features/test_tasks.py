import itertools

import pytest

from support import LOG

CONTEXT = """# Mine\r
**Last updated:** 2026-05-20 08:00\r
<!-- keep me -->\r
## 🔴 In Progress\r
* Fix the gate\r
  * hinge is bent\r
* Fix the roof\r
\r
## 🟡 Pending\r
\r
---\r
| Project | Status |\r
|---|---|\r
| Shed | paused |\r
"""


def states(box, *args):
    return {t["text"].split("\n")[0]: t["state"] for t in box.json("task", "list", *args)["tasks"]}


def test_a_task_moves_and_every_other_line_stays(box):
    box.write("CONTEXT.md", CONTEXT)
    assert "Fix the gate | Fix the roof" in box.fault("task", "done", "fix")
    box.run("task", "done", "chimney", code=1)
    box.run("task", "wait", "gate")
    assert states(box) == {"Fix the roof": "in_progress", "Fix the gate": "pending"}
    assert "## 🟡 Pending\r\n- Fix the gate\r\n  * hinge is bent\r\n" in box.read("CONTEXT.md")
    box.run("task", "add", "Fix the gate")
    box.run("task", "done", "gates")
    expected = CONTEXT.replace("08:00", "12:00").replace(
        "* Fix the gate\r\n  * hinge is bent\r\n", ""
    )
    assert box.read("CONTEXT.md") == expected
    assert box.texts("gate") == ["Task done: Fix the gate\n* hinge is bent"]


def test_old_decisions_and_discussions_age_out_to_the_log(box):
    box.write(
        "memory/CONTEXT.md",
        "Last updated: 2026-05-18\n## Recent decisions\n- 2026-05-15: newer\n- 2026-03-01: older\n"
        "## Today's Discussions\n- Sunday hours\n",
    )
    box.run("init")
    assert box.holding("older") == ["memory/2026-03-01.md"]
    assert box.holding("Sunday hours") == ["memory/2026-05-18.md"]
    assert box.holding("newer") == ["memory/CONTEXT.md"]


def test_lookalike_lines_and_sections_are_left_alone(box):
    kept = "- Last updated the zone\n## Decisions needed\n- 2026-01-01: a vendor\n"
    kept += "## Discussion topics\n- pay\n"
    box.write(
        "CONTEXT.md", f"{kept}## In progress\n- [x] shipped\n\nLast updated: 2026-05-01 by Sam\n"
    )
    assert "shipped" not in box.out("init-auto")
    for action, text in (
        ("add", "learn C++"),
        ("add", "learn C#"),
        ("done", "C#"),
        ("add", "learn"),
    ):
        box.run("task", action, text)
    assert list(states(box)) == ["learn C++", "learn"]
    assert kept in box.read("CONTEXT.md") and "2026-05-20 12:00 by Sam" in box.read("CONTEXT.md")


def test_a_projects_list(box):
    project = box.home / "far/away/app"
    project.mkdir(parents=True)
    for action, text in (
        ("add", "Dark theme"),
        ("wait", "Gift vouchers"),
        ("add", "Export"),
        ("done", "export"),
    ):
        box.run("task", action, text, "--project", project)
    assert (project / ".claude/tasks.md").read_text() == (
        "# Tasks\n\n## Current\n- [ ] Dark theme\n\n## Backlog\n- [ ] Gift vouchers\n\n"
        "## Completed\n- [x] Export (2026-05-20)\n"
    )
    assert [hit["layer"] for hit in box.search("export")["hits"]] == ["task"]
    assert states(box) == {} and len(states(box, "--project", project)) == 2


def test_a_resumed_task_loses_its_blocker_and_a_dropped_one_goes(box):
    box.run("task", "wait", "Lease: waiting for the landlord")
    box.run("task", "add", "Lease")
    assert states(box) == {"Lease": "in_progress"} and "landlord" not in box.out("init-auto")
    box.run("task", "drop", "lease")
    assert states(box) == {} and box.texts("lease") == ["Task dropped: Lease"]
    box.run("task", "drop", "lease", code=1)


def test_the_log_never_says_done_of_an_open_task(box):
    box.run("task", "add", "Lease")
    for step in itertools.count(1):
        done = box.run("task", "done", "lease", code=None, env={"TEST_FAULT": f"full {step}"})
        assert not (states(box) and "Task done" in box.read(LOG))
        if done.returncode != 2:
            break
    assert step > 1 and states(box) == {} and box.holding("Lease")


@pytest.mark.parametrize("write", [["task", "add"], ["auto_log"]])
@pytest.mark.parametrize("place", ["CONTEXT.md:2", f"{LOG}:3", "shop/.claude/tasks.md:2"])
def test_a_task_that_is_replaced_leaves_its_list(box, write, place):
    box.write("shop/.claude/tasks.md", "## Current\n- [ ] Order 40 mugs\n")
    box.write("CONTEXT.md", "## In progress\n")
    box.run("task", "add", "Order 40 mugs")
    box.run(*write, "Order 60 mugs", "--replaces", place)
    is_shops = place.startswith("shop")
    assert ("Order 40 mugs" in states(box)) == is_shops
    assert bool(states(box, "--project", "shop")) != is_shops
    assert sum("40" in text for text in box.texts("mugs")) == 1
    assert ("Order 60 mugs" in states(box)) == (write[0] == "task")


def test_a_task_that_starts_with_the_words_wins_and_closing_it_gives_no_hint(box):
    for text in ("Café order: 60 mugs (raised from 40)", "Café order: 40 mugs in blue"):
        box.run("task", "add", text)
    assert "resembles" not in box.out("task", "drop", "Café order: 40 mugs")
    assert list(states(box)) == ["Café order: 60 mugs (raised from 40)"]
    box.fault("task", "done", "mugs", "--replaces", f"{LOG}:3")


@pytest.mark.parametrize("path", ["memory/tasks.md", "TASKS.md", "TODO.md"])
def test_a_list_that_is_kept_by_hand_is_read_and_ticked_in_place(box, path):
    kept = "# Mine\r\n- House\r\n  - [ ] Fix the tap\r\n- [x] Sweep\r\n- just a remark\r\n"
    kept += "## Garden\r\n* [ ] Prune the pear\r\n## Waiting\r\n- [ ] New fence\r\n"
    box.write(path, kept)
    assert states(box) == {
        "[ ] Fix the tap": "in_progress",
        "[ ] Prune the pear": "in_progress",
        "[ ] New fence": "pending",
    }
    briefing = box.out("init-auto")
    assert briefing.count("Fix the tap") == 1 and "Sweep" not in briefing
    box.run("task", "done", "tap")
    box.run("task", "drop", "pear")
    assert box.read(path) == kept.replace("[ ] Fix", "[x] Fix").replace("[ ] Prune", "[-] Prune")
    assert list(states(box)) == ["[ ] New fence"] and len(box.texts("tap")) == 1


def test_forgetting_the_step_that_closed_a_task_opens_it_again(box):
    box.run("task", "add", "Descale the kettle")
    box.run("task", "done", "kettle")
    lines = box.read("memory/2026-05-20.md").splitlines()
    number = next(n for n, line in enumerate(lines, 1) if "Task done" in line)
    box.run("forget", "--entry", f"memory/2026-05-20.md:{number}", "--apply")
    assert "Descale the kettle" in box.out("task", "list")


def test_a_note_or_task_that_is_due_is_listed_with_its_day(box):
    box.run("auto_log", "Sees the dentist", "--due", "2026-06-12")
    box.run("task", "add", "Pay the rent", "--due", "2026-06-01", "--every", "month")
    box.run("task", "add", "Sweep the yard")
    dentist, rent = "(due Fri 2026-06-12) Sees the dentist", "(due Mon 2026-06-01) Pay the rent"
    assert f"- {rent}\n- Sweep the yard" in box.out("task", "list")
    for text in (box.out("init-auto"), box.out("review")):
        assert dentist in text and rent in text
    box.now = "2026-06-13 09:00"
    assert "(was due Mon 2026-06-01) Pay the rent" in box.out("task", "list")
    assert "(was due Fri 2026-06-12) Sees the dentist" in box.out("review", "--on", "2026-05-20")


@pytest.mark.parametrize(
    ("flags", "days"),
    [
        ("--due=2027-01-31 --every=month", "2027-02-28 2027-03-31 2027-04-30 2027-05-31"),
        ("--due=2027-01-30 --every=month", "2027-02-28 2027-03-30 2027-04-30 2027-05-30"),
        ("--due=2027-01-28 --every=month", "2027-02-28 2027-03-28"),
        ("--due=2027-01-15 --due=2027-01-31 --every=month", "2027-01-31 2027-02-15 2027-02-28"),
        ("--due=2028-02-29 --every=year", "2029-02-28 2030-02-28 2031-02-28 2032-02-29"),
    ],
)
def test_a_short_month_does_not_move_a_repeating_task_for_good(box, flags, days):
    box.run("task", "add", "Pay the rent", *flags.split())
    for day in days.split():
        assert f"open again, for {day};" in box.run("task", "done", "rent").stderr
        assert f" {day}) Pay the rent" in box.out("task", "list")
    found = box.out("memory_search", "rent", "--history")
    assert "due 20" in found and "~" not in found


@pytest.mark.parametrize("every", ["week", "month", "year"])
def test_a_repeating_task_that_was_missed_is_overdue_until_it_is_done(box, every):
    box.run("task", "add", "Pay the rent", "--due", "2026-05-21", "--every", every)
    box.now = "2026-05-23 09:00"
    assert "Thu 2026-05-21: Pay the rent" in box.out("init-auto").partition("## Overdue")[2]
    assert "(was due Thu 2026-05-21) Pay the rent" in box.out("task", "list")
    box.run("task", "done", "rent")
    assert "Overdue" not in box.out("init-auto") and "(due " in box.out("task", "list")


@pytest.mark.parametrize("first", ["2026-01-31", "31st"])
def test_a_repeating_task_is_not_overdue_from_before_it_was_added(box, first):
    box.now = "2026-06-10 09:00"
    box.run("task", "add", "Pay the rent", "--due", first, "--every", "month")
    assert "(due Tue 2026-06-30) Pay the rent" in box.out("task", "list")
    assert "for 2026-07-31" in box.run("task", "done", "rent").stderr


def test_a_task_that_has_ended_is_not_briefed(box):
    box.run("task", "add", "Water the fern", "--due", "friday", "--until", "2026-05-25")
    box.run("task", "add", "Mend the gate")
    box.now = "2026-05-27 09:00"
    assert "gate" in (briefed := box.out("init-auto")) and "fern" not in briefed


@pytest.mark.parametrize("now", ["2026-05-22 13:00", "2026-05-26 09:00"])
@pytest.mark.parametrize("words", ["Yoga at 7", "yoga at 7."])
def test_an_end_that_is_sent_later_keeps_the_notes_days(box, now, words):
    box.run("auto_log", "Yoga at 7", "--due", "2026-05-27", "--every", "week")
    box.now = "2026-05-22 12:00"
    box.run("auto_log", "Yoga at 7", "--also", "stretching")
    box.now = now
    said = box.json("auto_log", words, "--until", "2026-06-05")
    assert said["due"] == ["2026-05-27", "2026-06-03"]
    assert box.texts("--on", "2026-06-03") == [words] and not box.texts("--on", "2026-06-10")


def test_a_repeating_task_that_is_done_comes_round_again_until_it_ends(box):
    flags = "--due", "2026-06-01", "--every", "month", "--until", "2026-07-15"
    box.run("task", "add", "Pay the rent", *flags)
    assert "open again, for 2026-07-01" in box.run("task", "done", "rent").stderr
    assert "(due Wed 2026-07-01) Pay the rent" in box.out("task", "list")
    assert "Task done: Pay the rent" in box.out("list", "--since", "today")
    assert "(due Wed 2026-07-01) Pay the rent" in box.out("init-auto")
    box.run("task", "done", "rent")
    box.run("task", "add", "Water the fern", "--due", "friday", "--every", "week")
    box.run("task", "drop", "fern")
    assert box.json("task", "list", code=None)["tasks"] == []


@pytest.mark.parametrize("now", ["2026-06-06 09:00", "2027-09-01 09:00"])
def test_a_past_day_has_what_was_due_on_it(box, now):
    box.run("auto_log", "Choir at 19:00", "--due", "2026-05-21", "--every", "week")
    box.run("auto_log", "The choir needs a tenor")
    box.now = now
    for words in ((), ("choir",)):
        assert box.texts(*words, "--on", "2026-06-04") == ["Choir at 19:00"]
        assert box.texts(*words, "--on", "2026-06-03") == []
