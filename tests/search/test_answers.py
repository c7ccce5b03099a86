"""Other words, the status, and what a search says besides its hits."""

import pytest

from support import LOG


def test_lent_words_find_a_note_but_count_for_less_and_are_never_missed(box):
    box.notes("The Fiat is insured with Acme", "The car needs a wash", "Paid the vet")
    assert box.texts("who covers my vehicle") == []
    result = box.search("who covers my vehicle", "--also", "insured policy", "--also", "premium")
    assert result["hits"][0]["text"] == "The Fiat is insured with Acme"
    assert "policy" not in result["unmatched"] + result["lacking"]
    assert box.texts("Acme", "--also", "vet")[0] == "The Fiat is insured with Acme"
    assert box.search("Acme", "--also", "zebra yak gnu")["status"] == "found"


@pytest.mark.parametrize("name", ["Will", "May", "Don", "Priya"])
def test_a_note_about_someone_else_is_no_answer(box, name):
    box.notes("Sam's phone number is 555 0101")
    question = f"What is {name}'s phone number?"
    assert box.search(question)["status"] == "weak"
    assert box.out("recall", question, code=1) == "NONE\n"
    box.notes("Sam's phone number is 555 0101", f"{name}'s phone number is 555 0199")
    result = box.search(question)
    assert result["status"] == "found" and "0199" in result["hits"][0]["text"]


def test_it_says_which_words_the_best_hit_lacks(box):
    box.notes("The boiler was serviced by Hobb", "The fridge has a warranty")
    assert box.search("boiler serviced warranty")["lacking"] == ["warranty"]


def test_one_common_word_does_not_pad_the_output(box):
    box.notes("Renewed the kayak permit", *(f"Renewed domain number{n}" for n in range(60)))
    assert box.texts("renewed kayak permit") == ["Renewed the kayak permit"]


def test_it_says_when_there_are_more_and_a_timeline_counts_them(box):
    for day in range(1, 13):
        box.notes("Swam at the lido", f"Filler {day}", day=f"2026-04-{day:02}")
    box.notes(*(f"Swam {n}00 m at the lido" for n in range(1, 11)))
    assert "3 more left out" in box.out("memory_search", "lido")
    assert "left out" not in box.out("memory_search", "lido", "--limit", "20")
    assert "22 entries, oldest first." in box.out("memory_search", "lido", "--timeline")
    dates = [hit["date"] for hit in box.search("lido", "--timeline")["hits"]]
    assert len(dates) == 22 and dates == sorted(dates)
    assert box.search("lido", "--timeline", "--limit", "5")["more"] == 17


def test_of_two_values_the_newer_is_first_and_the_older_is_flagged(box):
    box.notes("The garage door code is 4411", day="2026-03-01")
    box.notes("The garage door code is 9090", "The garage roof leaks")
    new, old, *rest = box.search("is the garage door code still 4411")["hits"]
    assert "9090" in new["text"] and old["outdated_by"]["path"] == LOG
    assert not any(hit["outdated_by"] for hit in (new, *rest))
    assert f"possibly outdated by {LOG}:3" in box.out("memory_search", "garage door code")


def test_the_same_kind_of_fact_about_two_people_is_no_disagreement(box):
    box.notes("Sam parks in the north car park", "Mrs Ash orders white roses", day="2026-03-01")
    box.notes("Kim parks in the south car park", "Mrs Oak orders red roses")
    for query in ("car park", "which roses does Ash order"):
        assert [hit["outdated_by"] for hit in box.search(query)["hits"]] == [None, None]


def test_a_hit_shows_its_project(box):
    box.notes("The tests need Redis\n  <!-- project:bakery -->")
    assert box.search("redis")["hits"][0]["project"] == "bakery"
    assert "project bakery" in box.out("memory_search", "redis")


@pytest.mark.parametrize(
    ("older", "newer", "query"),
    [
        ("Room 12 door code is 4417", "Room 14 door code is 9902", "room 12 door code"),
        ("OPS-7731 was fixed by Priya", "OPS-7732 was fixed by Priya", "OPS-7731 fixed by Priya"),
        ("Nora is allergic to penicillin", "Nora is allergic to walnuts", "allergic to penicillin"),
    ],
)
def test_a_newer_look_alike_does_not_outdate_what_was_asked_for(box, older, newer, query):
    box.notes(older, day="2026-05-01")
    box.notes(newer)
    first = box.search(query)["hits"][0]
    assert (first["text"], first["outdated_by"]) == (older, None)


@pytest.mark.parametrize(
    "lines",
    [
        ("Staging port is 8080", "Staging port is 9090"),
        ("Nora can eat nuts", "Nora cannot eat nuts"),
    ],
)
def test_in_one_handwritten_day_the_later_line_holds(box, lines):
    box.write(LOG, "- {}\n- {}\n".format(*lines))
    new, old = box.search("staging port Nora nuts")["hits"]
    assert (new["text"], old["outdated_by"]["line"]) == (lines[1], 2)


@pytest.mark.parametrize(
    "query",
    [
        ["Bob phone number"],
        ["what is bob's phone number"],
        ["小红的电话号码是多少"],
        ["佐藤さんの電話番号は？"],
        ["daily vitamin C"],
        ["hepatitis A jab"],
        ["invoice 1003 Acme paid"],
        ["what is my blood type", "--also", "Dr check-up group"],
    ],
)
def test_the_like_of_an_answer_is_weak(box, query):
    box.notes(
        "Sam's phone number is 555 0101",
        "小明的电话号码是5550101",
        "田中さんの電話番号は5550101",
        "Vitamin D daily",
        "Hepatitis B jab done",
        "Acme invoice 1002 is paid",
        "Dentist check-up with Dr Voss",
    )
    assert box.search(*query)["status"] == "weak"


def test_everything_about_a_subject(box):
    box.notes("Flew to Rome")
    assert box.search("everything about Rome", "--timeline")["status"] == "found"
