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
    assert "Not in the first hit: warranty" in box.out("memory_search", "boiler serviced warranty")


def test_one_common_word_does_not_pad_the_output(box):
    box.notes("Renewed the kayak permit", *(f"Renewed domain number{n}" for n in range(60)))
    assert box.texts("renewed kayak permit") == ["Renewed the kayak permit"]


def test_it_says_when_there_are_more_and_a_timeline_counts_them(box):
    for day in range(1, 13):
        box.notes("Swam at the lido", f"Filler {day}", day=f"2026-04-{day:02}")
    box.notes(*(f"Swam {n}00 m at the lido" for n in range(1, 11)))
    assert "--timeline" in box.out("memory_search", "lido")
    assert "--timeline" not in box.out("memory_search", "lido", "--limit", "20")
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
        assert not any(hit["outdated_by"] for hit in box.search(query)["hits"])


def test_a_hit_shows_its_project(box):
    box.notes("The tests need Redis\n  <!-- project:bakery -->")
    assert box.search("redis")["hits"][0]["project"] == "bakery"
    assert "project bakery" in box.out("memory_search", "redis")
