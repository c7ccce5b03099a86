"""What a search lists, in which order, and what it leaves out."""

import random

import pytest


def test_a_higher_limit_only_lengthens_the_list(box):
    rng = random.Random(1)
    words = "kiln glaze clay wheel shelf cone bisque slip studio order".split()
    for day in range(1, 13):
        texts = [
            " ".join(rng.choices(words, k=rng.randrange(2, 14))) + f" lot{day}x{n}"
            for n in range(30)
        ]
        box.notes(*texts[:8], day=f"2026-04-{day:02}")
        box.turns(*(f"User: {text}" for text in texts[8:]), day=f"2026-04-{day:02}")
    for query in ("kiln", "glaze shelf", "which clay did the studio order"):
        few, many = box.texts(query), box.texts(query, "--limit", "100")
        assert few and len(many) > len(few) and many[: len(few)] == few


def test_other_words_do_not_make_up_for_a_name_that_no_note_has(box):
    box.notes("We have the team plan of the design subscription, at a price of 40", "Tap drips")
    other = ("--also", "subscription price design")
    assert box.search("which figma plan do we have", *other)["status"] != "found"
    assert box.search("which team plan do we have", *other)["status"] == "found"


def test_a_past_week_has_its_note_and_its_conversations(box):
    box.notes("Repotted the fig", day="2026-05-12")
    for day in range(11, 16):
        said = (f"{('User', 'Agent')[n % 2]}: the loom needs part {day}x{n}" for n in range(40))
        box.turns(*said, day=f"2026-05-{day}")
    shown = box.out("memory_search", "what did I do last week")
    assert "Repotted the fig" in shown and "loom" in shown


def test_an_edited_decision_outdates_its_copies(box):
    box.run("decision", "Queue", "RabbitMQ")
    [record] = (box.root / "memory/decisions").glob("*.md")
    record.write_text(record.read_text().replace("RabbitMQ", "NATS"))
    for command in (
        ["memory_search", "queue"],
        ["init-auto"],
        ["recall", "what did we decide on the queue?"],
    ):
        shown = box.out(*command)
        assert "NATS" in shown and "RabbitMQ" not in shown, shown


def test_a_note_that_is_said_again_is_one_hit_and_not_outdated(box):
    box.notes("The kiln was serviced in May.", day="2026-05-04")
    box.notes("kiln was serviced in May", day="2026-05-11")
    assert len(box.texts("kiln serviced")) == 1
    shown = box.out("memory_search", "kiln serviced")
    assert "outdated" not in shown and "newer" not in shown


@pytest.mark.parametrize("path", ["life/areas/health/notes.md", "life/projects/x/plan.md"])
def test_notes_beside_the_facts_are_searched_and_recalled(box, path):
    box.write(path, "# Notes\n\n- Marisol is allergic to cashews\n")
    assert box.search("cashews")["hits"][0]["path"] == path
    assert f"{path}:3" in box.out("recall", "Is Marisol allergic to cashews?")


@pytest.mark.parametrize("path", ["MEMORY.md", "memory/2026-05-20.md"])
def test_a_comment_of_several_lines_says_nothing(box, path):
    comment = "<!--\nExamples:\n\n- Marisol is allergic to cashews\n- Dentist on 22 May 2026\n-->"
    box.write(path, f"# Notes\n\n- The tap drips\n\n{comment}\n\n- The fig was repotted\n")
    shown = box.out("init-auto")
    assert "tap drips" in shown and "fig was" in shown
    assert "Marisol" not in shown and "Dentist" not in shown
    for message in ("Is Marisol allergic to cashews?", "What is on this Friday?"):
        assert box.json("recall", message)["hits"] == []


def test_an_item_deep_in_a_long_list_is_a_hit_of_its_own(box):
    items = [f"  - Shelf {n} holds crate number {n} of spare parts\n" for n in range(80)]
    items[69] = "  - The theodolite is behind the boiler\n"
    box.write("memory/store.md", "# Store\n\n- Cellar inventory\n" + "".join(items))
    assert box.search("theodolite")["hits"][0]["line"] == 73
    shown = box.out("memory_search", "theodolite")
    assert "Cellar inventory" in shown and shown.count("spare parts") <= 4


def test_long_lists_with_the_words_far_apart_do_not_crowd_out_the_answer(box):
    for n in range(80):
        items = [
            f"  - Entry {chr(97 + n % 26) * (n // 26 + 3)} of the survey {i}" for i in range(60)
        ]
        for i, word in enumerate(("kiln", "glaze", "cracked", "winter")):
            items[i * 15] += f" on {word}"
        box.write(f"memory/research/topic-{n}.md", "\n".join([f"- Survey {n}", *items, ""]))
    box.notes("The kiln cracked the glaze")
    assert box.texts("kiln glaze cracked winter")[0] == "The kiln cracked the glaze"
