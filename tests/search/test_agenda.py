import pytest

from membridge.core.text import digest

# Written on Wednesday 20 May 2026.
NAMED = {
    "Vet visit on 3 July": "2026-07-03",
    "Vet visit **July 3rd**, at noon": "2026-07-03",
    "**2026-07-03**: vet": "2026-07-03",
    "Booked the vet for Sat 20 June": "2026-06-20",
    "Vet next Tuesday": "2026-05-26",
    "Vet is on Saturday, 10.30 sharp": "2026-05-23",
    "Vet on Fri": "2026-05-22",
    "Vet a week on Friday": "2026-05-29",
    "Vet on Friday week": "2026-05-29",
    "Vet on Friday next week": "2026-05-29",
    "Vet in a fortnight": "2026-06-03",
    "Vet in ten weeks": "2026-07-29",
    "Vet is on the 28th.": "2026-05-28",
    "Pay the vet by the end of the month": "2026-05-31",
    "Tierarzt am 3. Juli": "2026-07-03",
    "Der Tierarzt kommt übermorgen": "2026-05-22",
    "El veterinario es el 3 de julio": "2026-07-03",
    "Le vétérinaire vient demain": "2026-05-21",
    "Ветеринар придёт 3 июля": "2026-07-03",
    "Завтра придёт ветеринар": "2026-05-21",
    "7月3日去看兽医": "2026-07-03",
    "明日は獣医": "2026-05-21",
    "Meeting on Friday 29th": "2026-05-29",
    "Dentist Tue 26th": "2026-05-26",
    "Board meets on the first Monday of June": "2026-06-01",
    "Fair on the last Friday in June": "2026-06-26",
    "Cancelled the dentist on Friday": "2026-05-22",
    "Dentist Friday 28th, noon": "2026-05-28",
    "Meeting Friday 3rd floor": "2026-05-22",
    "Usually I skip it but am going on Friday": "2026-05-22",
    "Dentist Thu 3pm": "2026-05-21",
    "Call Bob tmrw": "2026-05-21",
    "Meeting 22-May-2026": "2026-05-22",
    "Zahnarzt am 22.5. um 10 Uhr": "2026-05-22",
    "Dentiste mardi prochain": "2026-05-26",
    "Tenho dentista dia 22": "2026-05-22",
    "５月２２日": "2026-05-22",
    "五月二十二日": "2026-05-22",
    "月底交房租": "2026-05-31",
    "三天后看牙医": "2026-05-23",
    "Vet moved from Monday to Friday": "2026-05-22",
}


@pytest.mark.parametrize(("note", "day"), NAMED.items())
def test_a_date_is_resolved_against_the_day_of_its_note(box, note, day):
    box.notes(note, "Nothing on")
    box.now = "2026-05-21 08:00"
    assert [(hit["text"], hit["due"]) for hit in box.search("--on", day)["hits"]] == [(note, day)]
    assert box.texts("--on", "2026-08-15") == []


def test_versions_prices_scores_and_the_past_are_not_due(box):
    box.notes(
        "Upgraded to version 6.7",
        "Lunch cost 12.06 in all",
        "They won 3-6, and the review gave 4/6",
        "Met Kim on Monday",
        "We sat in the sun",
        "There may 5 be left",
        "Shop is open Monday to Friday",
        "Office hours: Mon–Fri",
        "Prefers Friday for meetings",
        "Reads the Sunday Times",
        "Club meets on the first Monday of the month",
        "明日香さんと会った",
        "~~Lunch with Kim on 21 May~~",
        "Output:\n  ```\n  notAfter=May 21\n  ```",
        "Some 3-5 may be left",
        "My second Monday at work",
        "Anniversary 4/6 stars",
        "On day 22 of the diet",
        "Dentist on 3 June",
    )
    box.now = "2026-05-21 08:00"
    assert box.texts("--since", "today", "--until", "2026-12-31") == ["Dentist on 3 June"]


def test_an_old_tomorrow_is_over_and_a_hit_says_what_it_meant(box):
    box.notes("Dentist appointment tomorrow at 15:00", day="2026-11-03")
    box.notes("Vet visit on 26 December", day="2026-12-25")
    box.now = "2026-12-25 12:00"
    assert box.texts("what is on tomorrow?") == ["Vet visit on 26 December"]
    for message in ("what is on tomorrow?", "Back from Leeds at last. Anything planned tomorrow?"):
        assert [h["text"] for h in box.json("recall", message)["hits"]] == box.texts("tomorrow")
    assert "[tomorrow = 2026-11-04]" in box.out("memory_search", "dentist")


@pytest.mark.parametrize("query", ["13 March", "what is coming up in March", "party in March"])
def test_a_day_without_a_year_looks_ahead(box, query):
    box.notes("Party booked for 2027-03-13", "Party hats are in the loft")
    assert box.texts(query)[0] == "Party booked for 2027-03-13"


def test_a_birthday_comes_round_but_a_party_does_not(box):
    box.notes("Ana's birthday is 9 May", "Bo's birthday party is on 9 May", day="2024-03-01")
    box.now = "2026-05-07 08:00"
    assert box.texts("--on", "2026-05-09") == ["Ana's birthday is 9 May"]
    assert "Sat 2026-05-09: Ana's birthday" in box.out("init-auto")


def test_a_heading_or_a_log_may_name_a_day_to_come(box):
    box.write("memory/2026-05-01.md", "## Dentist on 22 May\n\n- Bring the card\n- Park behind\n")
    box.write("memory/trips.md", "## 2026-05-23 Ghent\n- Train at nine\n- Boat\n- Inn\n")
    box.write("memory/2026-05-24.md", "- Plant the beans\n")
    box.notes("later", day="2026-05-19")
    due = box.out("init-auto").partition("## Due")[2].partition("##")[0].splitlines()[1:]
    assert [line.rpartition(" (")[0] for line in due] == [
        "- Fri 2026-05-22: Dentist on 22 May (2 entries)",
        "- Sun 2026-05-24: Plant the beans",
    ]
    assert box.texts("--on", "2026-05-22") == ["Bring the card", "Park behind"]
    assert box.texts("--on", "2026-05-23") == ["Train at nine", "Boat", "Inn"]


def test_a_moved_appointment_leaves_its_day(box):
    box.notes("Vet visit on 22 May", day="2026-05-01")
    box.run("auto_log", "Vet visit moved to 29 May", "--replaces", "memory/2026-05-01.md:3")
    assert box.texts("--on", "2026-05-22") == [] and "22 May" not in box.out("init-auto")
    assert box.texts("vet", "--on", "2026-05-29") == ["Vet visit moved to 29 May"]


RANGES = {
    "Rome 23-25 May": ("05-23", "05-24", "05-25"),
    "Rome 23–25 May": ("05-23", "05-24", "05-25"),
    "Rome June 3-5": ("06-03", "06-04", "06-05"),
    "Rome 22 to 26 May": ("05-22", "05-24", "05-26"),
    "Rome Fri 22 to Tue 26 May 2026": ("05-22", "05-24", "05-26"),
    "Urlaub vom 21. bis 27. Mai": ("05-21", "05-24", "05-27"),
    "Away from 19 May to 4 June": ("05-21", "05-30", "06-04"),
    "Away May 28 - June 4": ("05-28", "06-01", "06-04"),
    "Away May 28-June 4": ("05-28", "06-01", "06-04"),
    "Away 28 May-4 June": ("05-28", "06-01", "06-04"),
    "Away 2026-05-28 to 2026-06-04": ("05-28", "06-01", "06-04"),
    "Away Thursday to Sunday": ("05-21", "05-22", "05-24"),
}


@pytest.mark.parametrize(("note", "days"), RANGES.items())
def test_a_range_is_due_on_each_of_its_days(box, note, days):
    box.notes(note)
    box.now = "2026-05-21 08:00"
    for day in days:
        assert box.texts("--on", f"2026-{day}") == [note]
    assert box.texts("--on", "2026-06-06") == []


def test_a_move_or_a_number_before_a_dash_is_no_range(box):
    box.notes("Change vet from 22 to 26 May", "Room 12 - 26 May")
    assert box.texts("--on", "2026-05-24") == []
    assert len(box.texts("--on", "2026-05-26")) == 2


def test_only_an_open_task_is_due(box):
    for task in ("Book ferry by 22 May", "Sell bike by 22 May", "Pay rent by Friday"):
        box.out("task", "add", task)
    box.out("task", "done", "ferry")
    box.out("task", "drop", "bike")
    (listed,) = box.texts("--on", "friday")
    assert listed.endswith("Pay rent by Friday")


def test_the_weekend_is_the_coming_one(box):
    box.notes("Zoo on 23 May", "Bought a weekend bag", day="2026-05-11")
    assert box.texts("any plans for the weekend?") == ["Zoo on 23 May"]


def test_birthdays_come_round_however_they_were_noted(box):
    yearly = ["Today is Ivy's birthday", "Jon's birthday is tomorrow", "Gus's birthday is 5/23"]
    once = ["Shopped today for Al's birthday", "Tomorrow is Bo's birthday party"]
    box.notes(*yearly, *once, day="2024-05-22")
    box.write("memory/kim.md", "- DOB: 1990-05-24\n")
    assert box.texts("--since", "today", "--until", "2026-05-27") == [*yearly, "DOB: 1990-05-24"]


def test_an_open_checkbox_is_overdue_until_a_copy_is_ticked(box):
    boxes = "- [ ] Pay gas bill by 15 May\n- [ ] Post form by 14 May\n- [ ] File note of 3 May\n"
    box.write("memory/2026-05-10.md", boxes)
    box.write("memory/2026-05-12.md", "- [x] Post form by 14 May\n")
    late = box.out("init-auto").partition("## Overdue")[2].partition("##")[0]
    assert late.strip().splitlines()[1:] == [
        "- Fri 2026-05-15: [ ] Pay gas bill by 15 May (memory/2026-05-10.md:1)"
    ]


LOG_NAMES = ["2025/12/17", "2025-12/17", "journal-2025-12-17", "Dec 17, 2025", "17th December 2025"]


@pytest.mark.parametrize("name", LOG_NAMES)
def test_a_daily_note_is_dated_by_its_path(box, name):
    box.write(f"memory/{name}.md", "- Fixed the gate\n")
    box.write("memory/2025/17.md", "- Fixed the roof\n")
    assert box.texts("--on", "2025-12-17") == ["Fixed the gate"]
    assert [hit["layer"] for hit in box.search("gate")["hits"]] == ["daily"]
    assert box.texts("roof") == ["Fixed the roof"]


def test_a_correction_from_before_a_note_had_a_day_still_holds(box):
    box.write("memory/2025/12/17.md", "- Gate code is red\n")
    mark = digest("\ngate code is red")
    box.notes(f"Gate code is blue\n  <!-- replaces:{mark} -->", day="2026-01-05")
    assert box.texts("gate code") == ["Gate code is blue"]


@pytest.mark.parametrize(
    ("note", "day"),
    [
        ("Vet in twenty-odd days, on 3 JULY", "2026-07-03"),
        ("Vet in 40 days", "2026-06-29"),
        ("Vet on 2026/12/24", "2026-12-24"),
        ("Tierarzt am 3. März 2027", "2027-03-03"),
        ("Ветеринар придёт 3 Декабря", "2026-12-03"),
        ("Vet\n  <!-- kind:due@2026-05-21 kind:every@week -->", "2031-01-02"),
    ],
)
def test_an_old_log_is_still_read_for_a_far_day(box, note, day):
    box.notes("Nothing on", note, "Nothing else")
    box.now = f"{day} 07:00"
    assert box.texts("--on", day) == [note.partition("\n")[0]]
    [line] = box.out("init-auto").partition("## Due")[2].partition("##")[0].splitlines()[1:]
    assert day in line and note[:3] in line


def test_an_old_log_gives_each_whole_entry_that_names_the_day(box):
    box.now = "2026-01-10 09:00"
    ferry, vet = "Trip\n\nThe ferry leaves on 21 May\nTake the tent", "Vet on May 21st"
    texts = ferry, "Bought 21 eggs", "Choir on 22 May", vet
    addresses = [box.out("auto_log", text).split()[0] for text in texts]
    box.now = "2026-05-20 12:00"
    hits = box.search("--on", "tomorrow")["hits"]
    found = {f"{hit['path']}:{hit['line']}": hit["text"] for hit in hits}
    assert found == {addresses[0]: ferry, addresses[3]: vet}
