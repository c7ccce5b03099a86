"""--due, --every and --until. Today is Wednesday 20 May 2026."""

import pytest

from support import WRITES


def agenda(box):
    sections = box.out("init-auto").split("\n## ")
    wanted = [each for each in sections if each.startswith(("Due", "Overdue"))]
    return [line[2:] for each in wanted for line in each.splitlines() if line.startswith("- ")]


def on(box, day):
    return [hit["text"] for hit in box.search("--on", day)["hits"] if hit["due"]]


def recalled(box, message):
    return [hit["text"] for hit in box.json("recall", message)["hits"]]


@pytest.mark.parametrize("write", WRITES, ids=" ".join)
def test_every_write_keeps_its_days(box, write):
    flags = "--due", "thursday", "--every", "week", "--until", "2026-06-04"
    reply = box.json(*write, "Choir, moved from 22 May", *flags)
    assert reply["due"] == ["2026-05-21", "2026-05-28", "2026-06-04"]
    if write[0] == "task":  # or it would be overdue
        box.run("task", "done", "choir")
    box.now = "2026-05-22 08:00"
    [line] = agenda(box)
    assert line.startswith("Thu 2026-05-28: ") and "Choir" in line
    assert [len(on(box, f"2026-{day}")) for day in ("05-22", "06-04", "06-11")] == [0, 1, 0]
    box.now = "2026-06-05 08:00"
    assert agenda(box) == [] and "ENDED on 2026-06-04" in box.out("memory_search", "choir")


@pytest.mark.parametrize("write", WRITES, ids=" ".join)
@pytest.mark.parametrize("confirms", [False, True])
def test_sending_it_again_puts_its_days_right(box, write, confirms):
    box.notes("Teeth are fine", day="2026-05-01")
    again = ["--replaces", "memory/2026-05-01.md:3"] * (confirms and write[0] != "fact")
    assert box.json(*write, "Dentist by 21 May")["due"] == ["2026-05-21"]
    box.run(*write, "Dentist by 21 May", "--due", "22 May", "--every", "day")
    assert box.json(*write, "Dentist by 21 May", "--due", "25 May", *again)["due"] == ["2026-05-25"]
    box.run(*write, "Dentist by 21 May")
    [line] = agenda(box)
    assert line.startswith("Mon 2026-05-25: ")
    assert [len(on(box, f"2026-05-{day}")) for day in (21, 22, 25)] == [0, 0, 1]


@pytest.mark.parametrize(
    ("flags", "days"),
    [
        ("--due=2026-06-02|--due=friday", "2026-05-22 2026-06-02"),
        ("--due=friday at 3pm", "2026-05-22"),
        ("--due=2026-05-22T15:00", "2026-05-22"),
        ("--due=5 February", "2027-02-05"),
        ("--due=friday|--every=weekday|--until=tuesday", "2026-05-22 2026-05-25 2026-05-26"),
        ("--due=2026-01-05|--every=2 weeks|--until=june", "2026-05-25 2026-06-08 2026-06-22"),
        ("--due=2027-01-31|--every=month|--until=2027-03-31", "2027-01-31 2027-02-28 2027-03-31"),
        ("--due=29 February|--every=year|--until=2029", "2027-02-28 2028-02-29 2029-02-28"),
        ("--due=9999-12-31|--every=month", "9999-12-31"),
    ],
)
def test_the_reply_has_the_next_days(box, flags, days):
    assert box.json("auto_log", "Bins", *flags.split("|"))["due"] == days.split()


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--every=week", "--every needs --due"),
        ("--due=friday|--every=sometimes", "--every takes day|"),
        ("--due=friday|--every=0 weeks", "--every takes day|"),
        ("--due=2026-06-02|--until=2026-06-01", "before the --due day 2026-06-02"),
        ("--due=3/4/2027", "ambiguous"),
        ("--due=2027-02-29", "cannot read the date"),
        ("--due=", "cannot read the date"),
        ("--until=whenever", "cannot read the date"),
        ("--due=next week", "--due 2026-05-25 --every day --until 2026-05-31"),
    ],
)
def test_a_bad_value_saves_nothing(box, flags, cause):
    assert cause in box.fault("auto_log", "Bins", *flags.split("|"))
    assert box.holding("Bins") == []


@pytest.mark.parametrize(
    "text",
    [
        "Stopped going to tennis every Saturday",
        "Rent on the 21st of each month",
        "Chor jeden Donnerstag",
        "Coro todos los jueves",
        "Chorale tous les jeudis",
        "Хор каждый четверг",
        "每周四合唱",
        "毎週木曜日は合唱",
    ],
)
def test_a_repeat_in_words_is_never_due_and_gets_a_hint(box, text):
    assert "--due DAY --every" in box.out("auto_log", text)
    assert "--every" not in box.out("auto_log", "Lint each file that you touch")
    assert agenda(box) == [] and on(box, "2026-05-28") == on(box, "2026-05-30") == []


def test_a_repeat_ends_when_it_is_replaced(box):
    place = box.out("auto_log", "Choir", "--due", "thursday", "--every", "week").split()[0]
    box.now = "2026-09-01 08:00"
    assert agenda(box)[0].startswith("Thu 2026-09-03: Choir")
    box.run("auto_log", "Left the choir", "--replaces", place)
    assert agenda(box) == [] and on(box, "2026-09-03") == []


def test_a_task_is_announced_and_then_overdue_through_its_steps(box):
    box.run("task", "add", "Send the roadmap", "--due", "2026-06-03", "--everywhere")
    box.run("task", "wait", "roadmap")
    (box.home / "shop/.git").mkdir(parents=True)
    seen = {}
    for day in ("05-26", "05-27", "06-04"):
        box.now = f"2026-{day} 08:00"
        text = box.out("init-auto", cwd=box.home / "shop")
        seen[day] = next(
            s.split()[0] for s in text.split("\n## ") if "Wed 2026-06-03" in s or "roadmap" in s
        )
    assert seen["05-26"] != seen["05-27"] == "Due" and seen["06-04"] == "Overdue"
    box.run("task", "done", "roadmap")
    assert agenda(box) == []


def test_a_note_ends_only_by_until(box):
    allergy = "Sam is allergic to penicillin and is on other antibiotics until 26 May"
    passport = "The passport is in the blue drawer and is valid until 30 May"
    lisbon = "Working from the Lisbon office"
    box.run("auto_log", allergy)
    box.run("auto_log", passport)
    box.run("auto_log", lisbon, "--pin")
    box.run("auto_log", lisbon, "--until", "30 May")
    box.now = "2026-05-30 12:00"
    assert "Lisbon" in box.out("init-auto") and recalled(box, "Am I working from Lisbon?")
    box.now = "2026-06-10 12:00"
    assert recalled(box, "The doctor wants to give Sam penicillin") == [allergy]
    assert recalled(box, "Where is my passport?") == [passport]
    assert "ENDED" not in box.out("memory_search", "penicillin passport")
    assert recalled(box, "Am I working from Lisbon?") == []
    assert "Lisbon" not in box.out("init-auto")
    assert "ENDED on 2026-05-30" in box.out("memory_search", "Lisbon")


def test_a_note_that_has_ended_is_never_promoted(box):
    box.run("auto_log", "Working from the Lisbon office", "--until", "2026-06-01")
    for day in range(21, 27):
        box.now = f"2026-05-{day} 12:00"
        assert box.texts(("Lisbon", "working Lisbon")[day % 2])
    box.now = "2026-06-02 12:00"
    assert "its day, 2026-06-01, has passed" in box.out("dream", "--apply")


def test_the_days_of_a_topic_note_are_those_of_all_its_paragraphs(box):
    box.run("remember", "trip", "Ferry was on 22 May\n\nTake the tent on 21 May", "--due", "25 May")
    box.run("remember", "trip", "Buy pegs on 23 May")
    assert [line[:14] for line in agenda(box)] == ["Sat 2026-05-23", "Mon 2026-05-25"]


def test_setup_lists_the_notes_to_declare_until_they_are(box):
    choir, stay = "Choir every Thursday", "Working from Lisbon until 20 March"
    box.notes(choir, stay, "Wait until the paint is dry", "Tennis on Mondays", day="2026-03-02")
    box.run("auto_log", "Gave up the racket", "--replaces", "memory/2026-03-02.md:6")

    def listed():
        return [line for line in box.json("setup")["messages"] if line.startswith("  memory/")]

    assert listed() == [
        f"  memory/2026-03-02.md:4 (2026-03-02) {stay}",
        f"  memory/2026-03-02.md:3 (2026-03-02) {choir}",
    ]
    weekly = "--due", "thursday", "--every", "week"
    box.run("auto_log", choir, "--replaces", "memory/2026-03-02.md:3", *weekly)
    box.run("auto_log", stay, "--replaces", "memory/2026-03-02.md:4", "--until", "2026-03-20")
    assert listed() == [] and agenda(box)[0].startswith("Thu 2026-05-21: Choir")
    assert "ENDED on 2026-03-20" in box.out("memory_search", "Lisbon")


@pytest.mark.parametrize(
    ("flags", "ending"),
    [
        ("--every=week|--until=2026-12-20", "Thu 2026-06-18, …, last Thu 2026-12-17 ("),
        ("--every=year|--until=9999-05-20", "Tue 2030-05-21, …, last Thu 9998-05-21 ("),
        ("--every=week|--until=2026-06-20", "Thu 2026-06-18 ("),
        ("--every=week", "Thu 2026-06-18, … ("),
    ],
)
def test_the_reply_gives_the_last_day_of_a_series_that_ends(box, flags, ending):
    assert ending in box.out("auto_log", "Choir", "--due", "thursday", *flags.split("|"))


def test_next_friday_is_the_same_day_in_a_flag_a_note_and_a_search(box):
    box.now = "2026-05-21 12:00"
    assert "Due: Fri 2026-05-22 (" in box.out("auto_log", "Vet", "--due", "next friday")
    assert box.json("auto_log", "Dentist next Friday")["due"] == ["2026-05-22"]
    assert sorted(on(box, "next friday")) == ["Dentist next Friday", "Vet"]


@pytest.mark.parametrize("pin", [[], ["--pin"]])
@pytest.mark.parametrize("first, then", [("05-25", "06-30"), ("06-30", "05-25"), ("", "05-25")])
def test_a_rule_that_is_sent_again_ends_on_its_latest_day(box, pin, first, then):
    rule = "Nothing goes out without Ana"
    box.run("auto_log", rule, "--when", "deploy", *pin, *["--until", f"2026-{first}"] * bool(first))
    box.now = "2026-05-22 09:00"
    box.run("auto_log", rule, "--until", f"2026-{then}")
    assert rule in box.out("recall", "Deploy the build")
    box.now = "2026-06-01 09:00"
    assert (rule in box.out("recall", "Deploy the build", code=None)) == (then == "06-30")


@pytest.mark.parametrize("now", ["2026-05-20 12:00", "2026-05-20 13:00", "2026-05-22 09:00"])
def test_a_decision_that_is_sent_again_is_briefed_with_its_latest_days(box, now):
    box.run("decision", "Audit", "Acme checks us", "--due", "2026-05-26")
    box.run("decision", "Backups", "Drill a restore", "--due", "2026-05-21", "--every", "week")
    box.now = now
    box.run("decision", "Audit", "Acme checks us", "--due", "2026-06-26")
    box.run("decision", "Backups", "Drill a restore", "--until", "2026-05-29")
    box.now = "2026-06-02 09:00"
    briefed = box.out("init-auto")
    assert "(due Fri 2026-06-26) Audit" in briefed and "05-26" not in briefed
    assert "Drill" not in briefed
