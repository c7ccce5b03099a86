"""A page of hits as a model reads it."""

import pytest

FILLER = "We talked it over at some length on the way home from the station that evening. "
REPLY = "Agent: " + "A kayak needs care, and a kayak should be stored dry and out of the sun. " * 50
CONDITION = "but only after Priya has approved"


def said(n):
    return f"User: I took the kayak out again. {FILLER * 4}It cost {n}00 euros in the end."


def test_the_persons_turns_come_first_and_whole_from_every_conversation(box):
    for day, numbers in enumerate([(1, 2, 3, 4), (5,), (6,), (7,), (8,)], 1):
        turns = (turn for n in numbers for turn in (said(n), f"{REPLY}Reply {n}."))
        box.turns(*turns, day=f"2026-04-0{6 - day}")
    days = [hit["date"] for hit in box.search("kayak", "--by", "user")["hits"]]
    assert len(days) == 8 and len(set(days[:6])) == 5
    shown = box.out("memory_search", "kayak", "--limit", "16")
    assert all(said(n) in shown for n in range(1, 9))
    assert shown.rindex("User: ") < shown.index("Agent: ")
    replies = [line for line in shown.splitlines() if "Agent: " in line]
    assert all(line.endswith("out of the sun. …") and len(line) < 300 for line in replies)


def test_a_long_turn_is_cut_between_sentences(box):
    fact = "I asked Dr. Voss about the rash on my arm. She said that it was the new soap."
    box.turns(f"User: {FILLER * 30}{fact} {FILLER * 30}")
    shown = box.out("memory_search", "rash")
    assert fact in shown and len(shown) < 900
    assert set(shown.partition("User: ")[2].replace(fact, "").replace(FILLER, "")) <= set("… \n")


def test_by_keeps_one_speakers_turns(box):
    box.notes("The kayak is red")
    box.turns("User: my kayak leaks", "Agent: Patch the kayak", "[group] Sam: nice kayak")
    for words in (["kayak"], ["--today"], ["kayak", "--timeline"]):
        assert box.texts(*words, "--by", "user") == ["User: my kayak leaks"]
        assert box.texts(*words, "--by", "agent") == ["Agent: Patch the kayak"]
    assert "user or agent" in box.fault("memory_search", "kayak", "--by", "Sam")


def test_words_that_are_nowhere_come_first_and_nothing_else_is_said(box):
    box.notes("The boiler was serviced")
    first, header, note = box.out("memory_search", "boiler warranty number").splitlines()
    assert first == "Found nowhere: warranty, number" and note == "  The boiler was serviced"
    assert header.startswith("memory/")


def test_a_timeline_counts_what_it_leaves_out(box):
    box.notes(*(f"Swam {n}00 m at the lido" for n in range(1, 6)), "Swam in the sea", "Lido shut")
    shown = box.out("memory_search", "swam lido", "--timeline", "--limit", "2")
    assert "3 earlier left out" in shown and "2 left out for having fewer" in shown


def test_a_hit_for_everywhere_says_so(box):
    box.notes("Use tabs\n  <!-- kind:everywhere -->", "Tabs are in the drawer")
    assert box.out("memory_search", "tabs").count("for everywhere") == 1
    hits = box.search("tabs")["hits"]
    assert [hit["text"] for hit in hits if hit["everywhere"]] == ["Use tabs"]


@pytest.mark.parametrize("flags", [["--pin"], ["--when", "deploy release"]])
@pytest.mark.parametrize("steps", [2, 12, 40])
def test_a_rule_is_whole_or_left_out(box, flags, steps):
    middle = "".join(
        f"\n- check gauge {n} of the list, and write down what it reads" for n in range(steps)
    )
    box.run("auto_log", f"Deploy the zeppelin release on Fridays:{middle}\n{CONDITION}", *flags)
    for command in ("memory_search", "recall"):
        shown = box.out(command, "deploy the zeppelin release")
        assert ("on Fridays" in shown) == (CONDITION in shown) == (steps < 40), shown
        assert ("too long to show" in shown) == (steps == 40)
    assert CONDITION in box.texts("zeppelin")[0]


def test_a_hook_with_little_room_drops_a_rule_whole():
    from membridge.features.hook import _fitted

    lines = [
        "<a>",
        "Quoted",
        "one:1 (x)",
        "  Short",
        "two:1 (x)",
        "  Deploy",
        f"  {CONDITION}",
        "</a>",
    ]
    block = "\n".join(lines)
    assert _fitted(block, "", len(block)) == block
    assert _fitted(block, "", len(block) - 1).split("\n") == [*lines[:4], "</a>"]


def test_short_turns_beside_long_replies_do_not_crowd_out_the_answer(box):
    reply = f"Agent: {FILLER * 20}The kayak, its paddle and its rudder are fine. Anything else?"
    for day in range(2, 8):
        asked = (f"User: And kayak {day}x{n}?" for n in range(20))
        box.turns(*(turn for each in asked for turn in (each, reply)), day=f"2026-04-0{day}")
    answer = f"User: {FILLER * 8}The paddle is in the shed, with the rudder."
    box.turns(answer, day="2026-04-01")
    assert box.texts("kayak paddle rudder")[0] == answer
