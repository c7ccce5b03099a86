import pytest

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
}


@pytest.mark.parametrize(("note", "day"), NAMED.items())
def test_a_date_is_resolved_against_the_day_of_its_note(box, note, day):
    box.notes(note, "Nothing on")
    box.now = "2026-05-21 08:00"
    assert [(hit["text"], hit["due"]) for hit in box.search("--on", day)["hits"]] == [(note, day)]
    assert box.texts("--on", "2026-08-15") == []


def test_versions_prices_scores_habits_and_the_past_are_not_due(box):
    box.notes(
        "Upgraded to version 6.7",
        "Lunch cost 12.06 in all",
        "They won 3-6, and the review gave 4/6",
        "Yoga is every Friday",
        "Met Kim on Monday",
        "We sat in the sun",
        "There may 5 be left",
    )
    box.now = "2026-05-21 08:00"
    assert box.texts("--since", "today", "--until", "2026-12-31") == []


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
    box.write("memory/trips.md", "## 2026-05-23 Ghent\n- Train at nine\n")
    box.write("memory/2026-05-24.md", "- Plant the beans\n")
    box.notes("later", day="2026-05-19")
    due = box.out("init-auto").partition("## Due")[2].partition("##")[0].splitlines()[1:]
    assert [line.rpartition(" (")[0] for line in due] == [
        "- Fri 2026-05-22: Dentist on 22 May — Bring the card",
        "- Sat 2026-05-23: trips / Ghent — Train at nine",
        "- Sun 2026-05-24: Plant the beans",
    ]


def test_a_moved_appointment_leaves_its_day(box):
    box.notes("Vet visit on 22 May", day="2026-05-01")
    box.run("auto_log", "Vet visit moved to 29 May", "--replaces", "memory/2026-05-01.md:3")
    assert box.texts("--on", "2026-05-22") == [] and "22 May" not in box.out("init-auto")
    assert box.texts("vet", "--on", "2026-05-29") == ["Vet visit moved to 29 May"]
