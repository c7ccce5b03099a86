"""An edit made by hand wins, in a pin, a log or a record. A rule has one line."""

import json
import os

import pytest

PEANUTS, CASHEWS = "Mira is allergic to peanuts", "Mira is allergic to cashews"
MESSAGE = "Suggest a cake for Saturday"


def edit(box, pattern, old="peanuts", new="cashews"):
    [file] = box.root.glob(pattern)
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


PINS = {
    "private": (["--private"], ".", ["MEMORY.md"]),
    "project": ([], "bakery", ["memory/project-pins/*.md"]),
    "everywhere": (["--everywhere"], "mill", ["MEMORY.md", "memory/project-pins/*.md"]),
}
LINES = [(place, file) for place, (_, _, files) in PINS.items() for file in files]


@pytest.mark.parametrize(("place", "file"), [*LINES, *((place, "memory/2026*") for place in PINS)])
def test_an_edited_pin_holds_everywhere_with_its_place_and_occasions(box, claude, place, file):
    flags, reader, homes = PINS[place]
    claude.shell("auto_log", PEANUTS, "--pin", "--when", "cake", *flags)
    edit(box, file)
    recalled = claude.begin(reader).shell("recall", MESSAGE).stdout
    assert CASHEWS in recalled and "apply it" in recalled and "peanuts" not in recalled
    briefed = claude.injected("SessionStart", source="startup")
    assert CASHEWS in briefed and "peanuts" not in briefed
    for home in (file for pattern in homes for file in box.root.glob(pattern)):
        assert home.read_text().count("Mira") == home.read_text().count(CASHEWS) == 1
    assert ("Mira" in claude.begin("blog").shell("init-auto").stdout) == (place == "everywhere")

    edit(box, homes[0], "cashews", "sesame")  # and so does the next edit
    recalled = claude.begin(reader).injected("UserPromptSubmit", prompt=MESSAGE)
    assert "sesame" in recalled and "cashews" not in recalled


@pytest.mark.parametrize("file", ["MEMORY.md", "memory/2026-05-18.md"])
def test_an_edit_to_an_unsealed_pin_of_the_release_wins(box, file):
    box.notes(f"{PEANUTS}\n  <!-- when:cake kind:pin -->", day="2026-05-18")
    box.write("MEMORY.md", f"- {PEANUTS} (source: memory/2026-05-18.md:3)\n")
    for path in box.files():
        os.utime(box.root / path, (1e9, 1e9))
    edit(box, file)
    recalled = box.out("recall", MESSAGE)
    assert CASHEWS in recalled and "peanuts" not in recalled + box.read("MEMORY.md")


@pytest.mark.parametrize(("place", "file"), LINES)
def test_a_deleted_pin_is_no_rule_but_can_be_looked_up(box, claude, place, file):
    flags, reader, _ = PINS[place]
    claude.shell("auto_log", PEANUTS, "--pin", "--when", "cake", *flags)
    claude.shell("auto_log", "Weigh the flour", "--pin", *flags)
    [home] = box.root.glob(file)
    lines = home.read_text().splitlines(keepends=True)
    home.write_text("".join(line for line in lines if "Mira" not in line))
    claude.begin(reader).shell("recall", MESSAGE, code=1)
    briefed = claude.injected("SessionStart", source="startup")
    assert "Weigh the flour" in briefed and "Mira" not in briefed
    found = claude.shell("memory_search", "allergic").stdout
    assert PEANUTS in found and "apply it" not in found


def test_the_mark_of_a_deleted_pin_does_not_spoil_the_pin_above(box, claude):
    old = claude.begin("shop").shell("auto_log", "Use npm", "--pin").stdout.split()[0]
    for text in ("Squash commits", "Squash fixes"):
        claude.shell("auto_log", text, "--pin")
    [home] = box.root.glob("memory/project-pins/shop*")
    home.write_text("".join(x for x in home.read_text().splitlines(True) if "Squash" not in x))
    claude.shell("auto_log", "Use yarn", "--replaces", old)
    rules = claude.injected("SessionStart", source="startup").split("## ")[1]
    assert "Use yarn" in rules and "npm" not in rules and "<!--" not in rules


def test_a_deleted_pins_occasions_are_not_taken_for_its_words(box):
    box.run("auto_log", "Ask Cleo beforehand", "--pin", "--when", "migrate, rollback")
    assert "Cleo" in box.out("recall", "migrate the table")
    box.write("MEMORY.md", "# Memory\n")
    box.run("recall", "migrate the table", code=1)


def test_a_pin_that_is_deleted_for_everywhere_leaves_the_hosts_file_too(box):
    for text in ("Indent with tabs", "Write short commits"):
        box.run("auto_log", text, "--pin", "--everywhere")
    lines = box.read("memory/project-pins/everywhere.md").splitlines(keepends=True)
    box.write("memory/project-pins/everywhere.md", "".join(x for x in lines if "tabs" not in x))
    box.run("memcheck", "--fix")
    assert "commits" in box.read("MEMORY.md") and "tabs" not in box.read("MEMORY.md")


def test_a_summary_that_cites_a_log_corrects_nothing(box):
    box.notes("Mira is allergic to peanuts, and carries two pens", day="2026-05-18")
    box.write("MEMORY.md", "## People\n- Mira is allergic (source: memory/2026-05-18.md:3)\n")
    assert "two pens" in box.texts("pens")[0] and not (box.root / "memory/2026-05-20.md").exists()


RECORDS = {
    "memory/decisions/*": ["decision", "Snacks"],
    "memory/snacks.md": ["remember", "snacks"],
    "memory/quarters/*": ["quarter", "2"],
    "life/*/*/items.json": ["fact", "add", "areas/mira"],
}


@pytest.mark.parametrize("in_log", [False, True])
@pytest.mark.parametrize("file", RECORDS)
def test_of_a_record_and_its_echo_the_edited_one_holds(box, file, in_log):
    box.run(*RECORDS[file], PEANUTS, "--also", "anaphylaxis")
    edit(box, "memory/2026*" if in_log else file)
    for query in ("allergic", "peanuts", "cashews", "anaphylaxis"):
        [text] = box.texts(query)
        assert text.endswith(CASHEWS)
    assert "peanuts" not in box.out("init-auto")


@pytest.mark.parametrize("by_phrase", [False, True])
@pytest.mark.parametrize("in_log", [False, True])
@pytest.mark.parametrize("file", RECORDS)
def test_an_edited_record_is_forgotten_with_its_older_wording(box, file, in_log, by_phrase):
    box.run("decision", "Drinks", "Mira likes tea")
    box.run(*RECORDS[file], PEANUTS)
    box.run("wrap")
    edit(box, "memory/2026*" if in_log else file.replace("decisions/", "decisions/*snacks"))
    [hit] = box.search("allergic")["hits"]
    how = ["cashews"] if by_phrase else ["--entry", f"{hit['path']}:{hit['line']}"]
    preview = box.out("forget", *how)
    assert CASHEWS in preview and PEANUTS in preview and "likes tea" not in preview
    box.run("forget", *how, "--apply")
    assert box.holding("allergic") == []
    assert box.texts("mira") == ["Drinks — Mira likes tea"]


def promote_a_decision(run, *flags):
    run("decision", "Snacks", f"{PEANUTS} at the harbour school", *flags)
    for query in ("allergic", "mira snacks", "harbour school", "mira allergic school", "snacks"):
        run("memory_search", query)
    assert "1 promoted" in run("dream", "--apply").stdout


@pytest.mark.parametrize("place", PINS)
def test_an_edited_record_is_forgotten_with_the_pin_of_its_older_wording(box, claude, place):
    flags, _, homes = PINS[place]
    run = box.run if place == "private" else claude.shell
    run("auto_log", "Weigh the flour", "--pin", *flags)
    promote_a_decision(run, *flags)
    edit(box, "memory/decisions/*")
    assert run("forget", "cashews").stdout.count("(source: ") == len(homes)
    run("forget", "cashews", "--apply")
    assert box.holding("allergic") == []
    assert all("Weigh the flour" in next(box.root.glob(home)).read_text() for home in homes)


def test_a_start_brings_a_promoted_line_into_step_with_its_edited_record(box):
    promote_a_decision(box.run)
    for old, new in (("peanuts", "cashews"), ("cashews", "sesame")):
        edit(box, "memory/decisions/*", old, new)
        box.run("init-auto")
        assert new in box.read("MEMORY.md") and old not in box.read("MEMORY.md")
        [text] = box.texts("allergic")
        assert new in text
    box.run("forget", "sesame", "--apply")
    assert box.holding("allergic") == []


def test_an_edited_echo_holds_though_it_was_promoted(box):
    promote_a_decision(box.run)
    for old, new in (("peanuts", "cashews"), ("cashews", "sesame")):
        edit(box, "memory/2026*", old, new)
        [text] = box.texts("allergic")
        assert new in text and new in box.read("MEMORY.md")
        assert old not in box.out("init-auto") + box.read("MEMORY.md")
    box.run("forget", "sesame", "--apply")
    assert box.holding("allergic") == []


@pytest.mark.parametrize("by_phrase", [False, True])
def test_only_taking_back_an_edited_decision_revives_the_one_before(box, by_phrase):
    box.run("decision", "Snacks", "Anything goes")
    box.run("decision", "Snacks", PEANUTS)
    edit(box, "memory/decisions/*_2.md")
    how = ["cashews"] if by_phrase else ["--entry", "memory/decisions/2026-05-20-snacks_2.md:7"]
    assert ("Holds again" in box.out("forget", *how, "--apply")) != by_phrase
    assert box.holding("allergic") == []
    assert ("Anything goes" in box.out("init-auto")) != by_phrase


@pytest.mark.parametrize("how", [["peanuts"], ["--entry", "memory/2026-05-20.md:3"]])
def test_forgetting_the_older_wording_leaves_the_edited_record(box, how):
    box.run("decision", "Snacks", PEANUTS)
    edit(box, "memory/decisions/*")
    box.run("forget", *how, "--apply")
    assert "peanuts" not in box.read("memory/2026-05-20.md")
    assert box.texts("allergic") == [f"Snacks — {CASHEWS}"]


def test_a_rule_that_is_pinned_again_in_another_order_takes_its_earlier_line(box, claude):
    wordings = [
        "Run tests before pushing",
        "Before pushing, run tests",
        "Tests: run before pushing",
    ]
    claude.shell("auto_log", "Run tests after pushing", "--pin")
    replies = [claude.shell("auto_log", text, "--pin").stdout for text in wordings]
    assert ["earlier pin" in reply for reply in replies] == [False, True, True]
    rules = claude.injected("SessionStart", source="startup").split("\n## ")[1]
    assert rules.count("pushing") == 2 and wordings[2] in rules and "after pushing" in rules
    hits = json.loads(claude.shell("memory_search", "pushing", "--json").stdout)["hits"]
    assert len(hits) == 4


def test_a_pin_that_has_ended_leaves_the_file_that_the_host_loads(box):
    box.run("auto_log", "No lifting", "--pin", "--until", "2026-05-21")
    box.run("auto_log", PEANUTS, "--pin")
    for box.now, stays in (("2026-05-21 09:00", True), ("2026-05-22 09:00", False)):
        box.run("init-auto")
        assert ("lifting" in box.read("MEMORY.md")) == stays and PEANUTS in box.read("MEMORY.md")
    assert box.texts("lifting") == ["No lifting"]


@pytest.mark.parametrize("file", ["MEMORY.md", "memory/2026*"])
@pytest.mark.parametrize("above", ["Bought tea\n- **08:01** — Tea", "Tea\n  <!-- kind:pin -->"])
def test_an_edit_holds_after_a_merge_has_moved_the_note(box, file, above):
    box.run("auto_log", PEANUTS, "--pin", "--when", "cake")
    edit(box, "memory/2026*", "- **12:00**", f"- **08:00** — {above}\n- **12:00**")
    edit(box, file)
    recalled = box.out("recall", MESSAGE)
    assert CASHEWS in recalled and "apply it" in recalled
    listed = box.out("list")
    assert "Tea" in listed and "peanuts" not in listed + box.read("MEMORY.md")


def test_a_fact_that_is_superseded_or_changed_by_hand_is_no_longer_told(box):
    box.run("fact", "add", "areas/sam", "Works at Acme as a night nurse on the cardiac ward")
    for words in ("Acme", "night nurse", "cardiac ward", "Acme ward"):
        box.search(words)
    box.run("dream", "--apply")
    assert "Acme" in box.read("MEMORY.md")
    box.now = "2026-05-20 13:00"
    box.run("fact", "add", "areas/sam", "Vegetarian")
    stored = box.read("life/areas/sam/items.json").replace("active", "superseded", 1)
    box.write("life/areas/sam/items.json", stored.replace("Vegetarian", "Pescatarian"))
    box.now = "2026-05-21 09:00"
    box.run("memcheck", "--fix")
    told = box.out("init-auto") + box.out("list") + box.read("MEMORY.md")
    assert "Pescatarian" in told and "Vegetarian" not in told and "Acme" not in told
