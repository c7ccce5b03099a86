import json
import os
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from fake_coding import Claude, coding_box
from membridge.core.text import digest
from membridge.core.workspace import Workspace
from membridge.memory import daily
from membridge.memory.ledger import Ledger
from membridge.memory.records import decision_sources, on_topic
from support import LOG, TODAY


def test_a_correction_wins_everywhere_and_survives_moved_lines(box):
    box.notes("The staging port is 8080", day="2026-05-17")
    box.notes("The staging port is 8080", day="2026-05-18")
    old = box.read("memory/2026-05-18.md")
    assert "8080" in box.out(
        "auto_log", "It listens on 9090", "--replaces", "memory/2026-05-18.md:3"
    )
    assert box.read("memory/2026-05-18.md") == old
    box.write("memory/2026-05-18.md", old.replace("\n\n", "\n\n- inserted above\n"))
    assert box.texts("staging port") == box.texts("8080") == ["It listens on 9090"]
    assert box.texts("8080", "--until", "2026-05-19") == []
    for command in (["recall", "staging port"], ["init-auto"], ["wrap"]):
        assert "9090" in box.out(*command) and "8080" not in box.out(*command)
    chain = [(h["date"], h["replaced"]) for h in box.search("8080", "--history")["hits"]]
    assert chain == [("2026-05-20", False), ("2026-05-18", True)]


def test_a_decision_can_be_reversed_and_reversed_back(box):
    for choice in ("Postgres", "SQLite", "Postgres"):
        box.run("decision", "Database", f"Use {choice}")
        for words in ("database", "postgres"):
            assert box.texts(words) == [f"Database — Use {choice}"]
        assert box.out("init-auto").count("Use ") == 1
        assert box.read("memory/CONTEXT.md").count("Use ") == 1
    assert box.json("decision", "database", "Back it up daily", "--keep")["replaced"] == []
    assert len(box.texts("database")) == 2


def test_a_decision_points_out_handwritten_notes_on_its_topic(box):
    box.write("memory/2026-05-01.md", "## Reminder channel\n- texts replace email\n")
    assert "memory/2026-05-01.md:2" in box.out("decision", "Reminder channel", "Back to email")


def test_lines_in_other_layers_can_be_replaced(box):
    box.write("CORE.md", "- Backups run at two\n")
    place = box.json("fact", "add", "areas/nas", "Has four disks")
    box.run("auto_log", "Copies are made at five", "--replaces", "CORE.md:1")
    box.run("auto_log", "Six drives now", "--replaces", f"{place['path']}:{place['line']}")
    assert box.texts("backups") == ["Copies are made at five"] and box.texts("disks") == [
        "Six drives now"
    ]
    assert "at two" not in box.out("init-auto") and box.json("fact", "list", "nas")["facts"] == []


def test_a_wrong_place_is_refused_and_nothing_is_written(box):
    box.notes("text")
    before = box.read(LOG)
    for place in (f"{LOG}:99", "nowhere.md:1", LOG):
        box.fault("auto_log", "new", "--replaces", place)
    assert box.read(LOG) == before


def test_the_same_words_under_another_heading_or_topic_still_hold(box):
    box.write("memory/people.md", "## Ana\n- Vegetarian\n## Ben\n- Vegetarian\n")
    for topic in ("car", "boat"):
        box.write(f"memory/{topic}.md", "Insured until March\n")
    box.run("auto_log", "Ana eats fish", "--replaces", "memory/people.md:2")
    box.run("auto_log", "Car cover ends in June", "--replaces", "memory/car.md:1")
    places = [(hit["path"], hit["line"]) for hit in box.search("vegetarian insured")["hits"]]
    assert {("memory/people.md", 4), ("memory/boat.md", 1)} <= set(places)
    assert not {("memory/people.md", 2), ("memory/car.md", 1)} & set(places)


def test_a_mark_of_the_first_release_names_words_under_any_heading(box):
    box.write("memory/2026-05-18.md", "## Ana\n- Vegetarian\n")
    mark = digest("2026-05-18\nvegetarian")
    box.notes(f"Ana eats fish\n  <!-- replaces:{mark} -->")
    assert box.texts("vegetarian") == ["Ana eats fish"]


@pytest.mark.parametrize(
    ("first", "then", "zone"),
    [
        ("2026-05-20 12:00", "2026-05-20 12:01", "Europe/London"),
        ("2026-05-20 22:30", "2026-05-20 22:31", "Europe/London"),
        ("2026-05-20 12:00", "2026-05-17 09:00", "Europe/Berlin"),
    ],
)
@pytest.mark.parametrize("write", [["auto_log"], ["remember", "gate"], ["decision", "Gate"]])
def test_a_correction_wins_whatever_the_clock_says(box, write, first, then, zone):
    box.now = first
    place = box.json(*write, "Boarding at gate 12", env={"TZ": "Europe/Berlin"})
    box.now, box.env["TZ"] = then, zone
    box.run(*write, "Boarding at gate 40", "--replaces", f"{place['path']}:{place['line']}")
    assert [text[-7:] for text in box.texts("boarding gate")] == ["gate 40"]
    assert "gate 12" not in box.out("init-auto")


def test_a_note_that_is_stated_again_stands_again(box):
    box.run("auto_log", "Parks on level two")
    box.run("auto_log", "Parks in the street", "--replaces", f"{LOG}:3")
    box.now = "2026-05-22 12:00"
    box.run("auto_log", "Parks on level two")
    assert "Parks on level two" in box.texts("parks")


def test_a_decision_names_one_on_a_similar_topic(box):
    first = box.json("decision", "Shop platform", "Use Shopify")
    hinted = box.json("decision", "Web shop platform", "Use WooCommerce")
    assert [each["path"] for each in hinted["resembles"]] == [first["path"]]


def test_many_decisions_on_one_topic_at_once_leave_one_standing(box):
    count = 16 * int(os.environ.get("WRITES_EACH", 2))
    with ThreadPoolExecutor(16) as pool:
        list(pool.map(lambda n: box.run("decision", "Database", f"Use engine{n}x"), range(count)))
    assert len(box.holding("# Decision")) == count and len(box.texts("database")) == 1
    assert box.read(LOG).count("replaces:") <= 4 * count


def test_a_decision_made_again_later_that_day_is_not_taken_for_an_edit(box):
    # The tenth record's name sorts below the eighth's, which says the same.
    choices = [f"engine{n}x" for n in range(7)] + ["Postgres", "SQLite", "Postgres"]
    for hour, name in enumerate(choices, 13):
        box.now = f"{TODAY} {hour}:00"
        box.run("decision", "Database", name)
    for words in ("database", "engine0x", "sqlite", "postgres"):
        assert box.texts(words) == ["Database — Postgres"]


def test_a_ledger_that_reads_a_log_again_sees_the_decisions_made_since(box):
    def standing():
        records = on_topic(ws, "Database", [""], decision_sources(ws))
        return [record.text for record in records if ledger.stands(record)]

    for name in ("MySQL", "SQLite"):
        box.run("decision", "Database", name)
    ws = Workspace(str(box.root))
    ledger = Ledger.load(ws)
    assert standing() == ["Database — SQLite"]
    for name in ("DuckDB", "Postgres"):
        box.run("decision", "Database", name)
    ledger.read(daily.sources(ws))
    assert standing() == ["Database — Postgres"]


def test_the_same_words_in_another_project_are_another_note_or_task(tmp_path):
    box = coding_box(tmp_path)
    agent = Claude(box)
    agent.connect()
    for project in ("bakery", "mill"):
        agent.begin(project).shell("auto_log", "The staging port is 8080", "--pin")
        agent.shell("task", "add", "Fix the tests")
        agent.shell("decision", "Database", "Use Postgres")
    [pin] = json.loads(agent.shell("memory_search", "staging", "--json").stdout)["hits"]
    agent.shell(
        "auto_log", "The staging port is 9090", "--replaces", pin["path"] + f":{pin['line']}"
    )
    agent.shell("task", "done", "tests")
    agent.shell("decision", "Database", "Use SQLite")
    assert sorted(text[20:24] for text in box.texts("staging")) == ["8080", "9090"]
    for project, port in (("bakery", "8080"), ("mill", "9090")):
        assert re.findall(r"port is (\d+)", agent.begin(project).injected("SessionStart")) == [port]
    assert [task["text"] for task in box.json("task", "list")["tasks"]] == ["Fix the tests"]
    assert sorted(box.texts("database")) == ["Database — Use Postgres", "Database — Use SQLite"]


def test_corrections_that_name_each_other_do_not_hang(box):
    first, second = (digest(f"*\n{said}") for said in ("tea is green", "tea is black"))
    box.notes(f"Tea is green\n  <!-- replaces:{second} -->", day="2026-05-18")
    box.write("memory/2026-05-18-b.md", f"- Tea is black\n  <!-- replaces:{first} -->\n")
    assert box.texts("tea")


def test_any_line_of_an_entry_names_it(box):
    box.run("auto_log", "Parks on level two\nby the lift")
    box.run("auto_log", "Parks in the street", "--replaces", f"{LOG}:4")
    assert box.texts("lift") == ["Parks in the street"]
    box.fault("auto_log", "new", "--replaces", f"{LOG}:x")


@pytest.mark.parametrize("write", [["auto_log"], ["remember", "car"]])
def test_a_note_that_is_stated_again_in_the_same_minute_stands(box, write):
    place = box.json(*write, "Parks on level two")
    box.run(*write, "Parks in the street", "--replaces", f"{place['path']}:{place['line']}")
    box.run(*write, "Parks on level two")
    assert any(text.endswith("level two") for text in box.texts("parks"))


def test_a_note_that_is_stated_again_on_a_day_that_the_clock_had_reached(box):
    box.run("auto_log", "Parks on level two")
    box.now = "2026-05-19 12:00"
    box.run("auto_log", "Parks in the street", "--replaces", f"{LOG}:3")
    box.now = "2026-05-20 15:00"
    box.run("auto_log", "Parks on level two")
    assert "Parks on level two" in box.texts("parks")


def test_a_fact_that_was_withdrawn_by_hand_and_a_recap(box):
    box.write("life/areas/sam/items.json", [{"fact": "Plays oboe", "status": "superseded"}])
    box.run("auto_log", "Parks on level two")
    box.run("auto_log", "Parks in the street", "--replaces", f"{LOG}:3")
    assert box.texts("oboe") == [] and box.json("wrap")["extracts"] == ["12:00 Parks in the street"]


def test_a_correction_touches_nothing_else(box):
    box.notes("Parks on level two", "Swims on Mondays")
    mark = digest(f"{TODAY}\nswims on mondays")
    box.write("memory/quoted.md", f"- An example\n  <!-- replaces:{mark} -->\n")
    box.now = "2026-05-19 12:00"
    assert box.run("auto_log", "Parks in the street", "--replaces", f"{LOG}:3").stderr == ""
    assert box.texts("swims") == ["Swims on Mondays"]


def test_a_line_that_was_changed_and_changed_back_is_not_outdated(box):
    box.write("CORE.md", "- Backups run at two\n")
    box.run("auto_log", "Backups run at five", "--replaces", "CORE.md:1")
    assert box.json("review")["prune"] == ["CORE.md:1 was replaced: Backups run at two"]
    box.run("auto_log", "Backups run at two", "--replaces", f"{LOG}:3")
    assert box.json("review")["prune"] == []


def test_words_with_no_subject_are_not_those_under_every_heading(box):
    box.write("USER.md", "- Vegetarian\n")
    box.write("memory/people.md", "## Ana\n- Vegetarian\n## Ben\n- Vegetarian\n")
    box.run("auto_log", "I eat fish now", "--replaces", "USER.md:1")
    assert sorted(box.texts("vegetarian")) == ["I eat fish now", "Vegetarian", "Vegetarian"]


def test_an_older_note_that_is_stated_again_on_the_day_of_its_correction(box):
    box.notes("Parks on level two", day="2026-05-18")
    box.run("auto_log", "Parks in the street", "--replaces", "memory/2026-05-18.md:3")
    box.run("auto_log", "Parks on level two")
    assert "Parks on level two" in box.texts("parks")


def test_a_decision_that_is_taken_again_can_be_replaced_again(box):
    for choice in ("Postgres", "SQLite"):
        box.run("decision", "Database", f"Use {choice}")
    box.run("decision", "Database", "Use Postgres", "--keep")
    assert len(box.json("decision", "Database", "Use MariaDB")["replaced"]) == 2


def test_a_replaced_checkpoint_or_quarter_is_not_given_as_current(box):
    box.run("checkpoint", "Tax return: page 3 is next")
    box.now = "2026-05-20 13:00"
    box.run("checkpoint", "Tax return: page 4 is next")
    box.run("quarter", "2", "Booked the flight to Lisbon")
    box.now = "2026-05-20 14:00"
    box.run("auto_log", "The tax return is filed", "--replaces", "memory/checkpoints/latest.json:1")
    hit = box.search("Lisbon")["hits"][0]
    box.run(
        "quarter", "2", "Booked a flight to Porto", "--replaces", f"{hit['path']}:{hit['line']}"
    )
    told = box.out("init-auto") + box.out("resume", code=1) + box.out("quarters")
    assert "filed" in told and "Porto" in told and "page" not in told and "Lisbon" not in told


def test_a_replaced_checkpoint_does_not_hide_another_sessions(box, claude):
    claude.shell("checkpoint", "Orders migration: resume at row 52000")
    first, box.now = claude.session, "2026-05-20 13:00"
    claude.begin().shell("checkpoint", "Footer: fix the links")
    claude.shell("auto_log", "It is finished", "--replaces", "memory/checkpoints/latest.json:1")
    claude.session = first
    assert "row 52000" in claude.shell("resume").stdout
