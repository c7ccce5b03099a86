"""forget --entry."""

import json

import pytest

from fake_host import MAIN
from support import LOG, WRITES

OLD = "memory/2026-05-18.md"


def undo(box, words):
    hit = box.search(words)["hits"][0]
    return box.json("forget", "--entry", f"{hit['path']}:{hit['line']}", "--apply", code=0)


@pytest.mark.parametrize("write", [["auto_log", "--pin"], *WRITES[2:]], ids=" ".join)
def test_an_entry_goes_with_its_copies_and_its_neighbours_stay(box, write):
    box.run("auto_log", "Okafor has a parrot")
    box.run(*write, "Saw Okafor about a molar, " + "at length " * 30, "--also", "filling")
    box.run("wrap")
    assert undo(box, "molar")["entries"] == []
    assert box.holding("molar") == box.holding("filling") == box.holding("decision-teeth") == []
    assert box.texts("okafor") == ["Okafor has a parrot"]


def test_the_preview_changes_nothing_and_says_what_would_hold_again(box):
    box.notes("Lives at Tansy Close", day="2026-05-18")
    box.run("auto_log", "Lives at Bittern Wharf", "--replaces", f"{OLD}:3")
    before = box.files()
    assert f"Would hold again: {OLD}:3" in box.out("forget", "--entry", f"{LOG}:3")
    assert {p: data for p, data in box.files().items() if ".bridge/previews" not in p} == before
    assert [each["path"] for each in undo(box, "bittern")["restored"]] == [OLD]
    assert box.texts("lives") == ["Lives at Tansy Close"]


def test_an_undone_decision_gives_way_to_the_one_before(box):
    for choice in ("Postgres", "SQLite"):
        box.run("decision", "Database", f"Use {choice}")
    undo(box, "sqlite")
    assert box.texts("database") == ["Database — Use Postgres"]
    assert "Use Postgres" in box.read("memory/CONTEXT.md") and box.holding("sqlite") == []
    assert box.json("mesh")["nodes"][0]["file"] == "2026-05-20-database.md"


def test_a_fact_in_the_middle_of_a_chain_and_then_the_last(box):
    box.run("fact", "add", "areas/sam", "Lives in Leeds")
    box.run("fact", "add", "sam", "Lives in York", "--replaces", "sam-001")
    box.run("fact", "add", "sam", "Lives in Hull", "--replaces", "sam-002")
    line = box.read(LOG).split("\n").index("- **12:00** — Fact: sam — Lives in York") + 1
    assert box.json("forget", "--entry", f"{LOG}:{line}", "--apply")["restored"] == []
    first, _ = json.loads(box.read("life/areas/sam/items.json"))
    assert first["supersededBy"] == "sam-003" and box.texts("leeds") == ["Lives in Hull"]
    undo(box, "hull")
    assert [f["fact"] for f in box.json("fact", "list", "sam")["facts"]] == ["Lives in Leeds"]
    assert box.texts("lives") == ["Lives in Leeds"]


@pytest.mark.parametrize("flags", [[], ["--everywhere"]])
def test_a_later_correction_takes_over_in_any_place(box, flags):
    first = box.json("auto_log", "Rent is 900", *flags)
    second = box.json("auto_log", "Rent is 950", "--replaces", "{path}:{line}".format(**first))
    box.run("auto_log", "Rent is 990", "--replaces", "{path}:{line}".format(**second))
    box.run("forget", "--entry", "{path}:{line}".format(**second), "--apply")
    assert box.texts("rent") == ["Rent is 990"]


def test_a_pin_comes_back_with_its_note(box):
    box.run("auto_log", "Rent is 900", "--pin")
    box.run("auto_log", "Rent is 950", "--replaces", f"{LOG}:3")
    undo(box, "950")
    assert f"Rent is 900 (source: {LOG}:3)" in box.read("MEMORY.md")
    assert box.holding("is 950") == []


def test_the_same_words_from_another_day_or_person_stay(box):
    box.notes("Vegetarian", day="2026-05-18")
    box.notes("Vegetarian")
    box.write("memory/people.md", "## Ana\n- Vegetarian\n## Ben\n- Vegetarian\n")
    assert [e["path"] for e in box.json("forget", "--entry", f"{LOG}:3", "--apply")["left"]] == [
        OLD
    ]
    box.run("forget", "--entry", "memory/people.md:2", "--apply")
    assert box.read("memory/people.md") == "## Ana\n## Ben\n- Vegetarian\n"
    assert "Vegetarian" in box.read(OLD) and "Vegetarian" not in box.read(LOG)


def test_a_captured_turn_does_not_come_back(box, host):
    host.exchange("My locker is in Wrenfield", "Noted")
    undo(box, "locker")
    for cursor in (box.root / "memory/.bridge").glob("cursor*"):
        cursor.unlink()
    box.run("capture")
    assert box.holding("Wrenfield") == [] and box.holding("Noted")


def test_records_that_share_a_line(box):
    box.run("fact", "add", "areas/sam", "Likes tea")
    items = [*json.loads(box.read("life/areas/sam/items.json")), {"fact": "Likes tea and cake"}]
    box.write("life/areas/sam/items.json", json.dumps(items))
    assert "several" in box.fault("forget", "--entry", "life/areas/sam/items.json:1", "--apply")
    box.run("forget", "--entry", f"{LOG}:3", "--apply")
    assert json.loads(box.read("life/areas/sam/items.json")) == items[1:]


def test_what_was_only_said_again_or_nearby_stays(box):
    box.write("memory/tea.md", "- Green\n")
    box.notes("Water the ferns", "Water the ferns", "Water the ferns less")
    box.turns("User: Water the ferns")
    box.run("auto_log", "Water the ferns daily", "--replaces", f"{LOG}:5")
    done = box.json("forget", "--entry", f"{LOG}:3", "--apply")
    assert done["count"] == 1 and len(done["left"]) == 2 and done["restored"] == []
    done = box.json("forget", "--entry", f"{LOG}:5", "--apply")
    assert [each["text"] for each in done["restored"]] == ["Water the ferns less"]
    assert box.read(LOG).count("ferns") == 2


@pytest.mark.parametrize("line", [3, 4])
def test_a_confirmed_hint_goes_with_its_repeat(box, line):
    box.notes("Rent is 900", day="2026-05-18")
    box.run("auto_log", "Rent is 950")
    box.run("auto_log", "Rent is 950", "--replaces", f"{OLD}:3")
    box.run("forget", "--entry", f"{LOG}:{line}", "--apply")
    assert box.holding("is 950") == [] and box.texts("rent") == ["Rent is 900"]


def test_one_step_of_a_task_goes_without_the_task(box):
    box.run("task", "add", "Renew the lease")
    box.run("forget", "--entry", f"{LOG}:3", "--apply")
    assert box.holding("lease") == ["memory/CONTEXT.md"]


@pytest.mark.parametrize("by_hand", [False, True])
def test_a_repeating_task_that_was_not_done_after_all_is_due_on_its_old_day(box, by_hand):
    box.write("TASKS.md", "# Tasks\n\n## Home\n\n" + "- [ ] Pay the rent\n" * by_hand)
    box.run("task", "add", "Pay the rent", "--due", "2026-05-31", "--every", "month")
    listed, written = box.out("task", "list"), box.read("TASKS.md")
    assert "(due Sun 2026-05-31)" in listed
    box.run("forget", "--entry", box.json("task", "done", "rent")["logged"], "--apply")
    assert (box.out("task", "list"), box.read("TASKS.md")) == (listed, written)


@pytest.mark.parametrize(
    "step", ["done rent", "drop rent", "add Pay the rent", "wait Pay rent: wages"]
)
def test_a_step_that_others_have_followed_goes_without_changing_the_list(box, step):
    box.run("task", "add", "Pay the rent", "--due", "2026-05-31", "--every", "month")
    first = box.json("task", "done", "rent")["logged"]
    box.now = "2026-05-20 13:00"
    box.run("task", *step.split())
    listed = box.out("task", "list", code=None)
    assert "05-31" not in listed
    box.run("forget", "--entry", first, "--apply")
    assert box.out("task", "list", code=None) == listed


@pytest.mark.parametrize(
    "write", [["auto_log"], ["task", "add"], ["decision", "Flat"]], ids=" ".join
)
def test_a_task_that_a_correction_replaced_returns_to_its_list(box, write):
    step = box.json("task", "add", "Renew the lease", "--due", "2026-06-15")["logged"]
    box.now = "2026-05-21 09:00"
    box.run(*write, "Move out", "--replaces", step)
    assert "lease" not in box.out("task", "list", code=None)
    log = box.read("memory/2026-05-21.md").split("\n")
    line = next(n for n, text in enumerate(log, 1) if "Move out" in text)
    box.run("forget", "--entry", f"memory/2026-05-21.md:{line}", "--apply")
    assert "(due Mon 2026-06-15) Renew the lease" in box.out("task", "list")
    assert box.holding("Task dropped") == []


def test_a_step_that_a_note_has_corrected_still_reopens_its_task(box):
    box.run("task", "add", "Renew the lease")
    step = box.json("task", "done", "lease")["logged"]
    box.run("auto_log", "Nothing is signed yet", "--replaces", step)
    box.run("forget", "--entry", step, "--apply")
    assert "Renew the lease" in box.out("task", "list")


def test_a_promoted_note_comes_back_to_memory_through_its_echo(box):
    box.run("remember", "house", "The stopcock is under the kitchen sink")
    for words in ("stopcock", "kitchen sink", "house stopcock", "stopcock sink"):
        box.search(words)
    box.run("dream", "--apply")
    box.now = "2026-05-22 12:00"
    box.run("auto_log", "The stopcock is in the cellar", "--replaces", "memory/house.md:2")
    assert "sink" not in box.read("MEMORY.md")
    undo(box, "cellar")
    assert "sink" in box.read("MEMORY.md") and box.holding("cellar") == []


def test_the_rest_of_a_handwritten_decision_stays(box):
    box.write("memory/decisions/2026-05-01-db.md", "- Use Postgres\n- Back it up daily\n")
    undo(box, "postgres")
    assert box.read("memory/decisions/2026-05-01-db.md") == "- Back it up daily\n"


def test_the_cached_briefing_goes_and_the_days_other_decisions_stay(box, host):
    box.run("decision", "Database", "Use Postgres, not the others")
    box.run("decision", "Backups", "Use Postgres, not the others, daily")
    box.briefing(MAIN)
    assert any(".bridge" in path for path in box.holding("Database"))
    undo(box, "database")
    assert box.holding("database") == [] and "Backups" in box.read("memory/CONTEXT.md")
