"""forget --entry."""

import json

import pytest

from support import LOG

OLD = "memory/2026-05-18.md"
WRITES = [
    ["auto_log", "--pin"],
    ["decision", "Teeth"],
    ["remember", "teeth"],
    ["quarter", "2"],
    ["checkpoint"],
    ["task", "add"],
    ["fact", "add", "areas/teeth"],
]


def undo(box, words):
    hit = box.search(words)["hits"][0]
    return box.json("forget", "--entry", f"{hit['path']}:{hit['line']}", "--apply", code=0)


@pytest.mark.parametrize("write", WRITES, ids=" ".join)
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
    assert box.files() == before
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


def test_a_pin_comes_back_with_its_note(box):
    box.run("auto_log", "Rent is 900", "--pin")
    box.run("auto_log", "Rent is 950", "--replaces", f"{LOG}:3")
    undo(box, "950")
    assert f"Rent is 900 (source: {LOG}:3)" in box.read("MEMORY.md") and box.holding("950") == []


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
