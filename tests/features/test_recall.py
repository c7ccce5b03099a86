import pytest

KEY = "Spare key is under the blue flowerpot."
NOTES = (
    KEY,
    "Nora is allergic to penicillin",
    "Backup check: OK",
    "The tiler did a great job",
    "The bicycle lock is in the shed",
    "The dentist is Dr Okafor",
    "The exporter dies with ECONNRESET behind the proxy",
    "Train to Leeds was late",
    "Kim's capital is tied up in the shop",
)
METADATA = (
    'Conversation info (untrusted metadata):\n```json\n{"sender": "Nora", "note": "tiler"}\n```\n\n'
)
LOG_LINES = "\n".join(f"2026-05-20T10:{n % 60:02}:00Z worker[{n}] retry=3 ok" for n in range(400))


def recalled(box, message):
    return [hit["text"] for hit in box.json("recall", "-", stdin=message)["hits"]]


@pytest.mark.parametrize(
    ("message", "note"),
    [
        ("Sorry to bother you, my train was cancelled. Where is the spare key?", 0),
        (METADATA + "Where is the spare key?", 0),
        ("The dentist wants to give me penicillin, ok?", 1),
        ("Morning! Hope you slept well, who is the dentist?", 5),
        (f"Look at this\n```\n{LOG_LINES}\nError: read ECONNRESET\n```\nany idea?", 6),
        (f"{LOG_LINES}\nUnrelated, but where did I put the bicycle lock?", 4),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_message_brings_the_note_that_it_needs(box, message, note):
    box.notes(*NOTES)
    found = recalled(box, message)
    assert found[0] == NOTES[note] and NOTES[3] not in found


@pytest.mark.parametrize(
    "message",
    [
        "ok",
        "great job",
        "how are you today?",
        "thanks, that worked",
        "see you tomorrow",
        "what is the capital of Peru?",
        "🙂",
    ],
)
def test_small_talk_and_general_knowledge_bring_nothing(box, message):
    box.notes(*NOTES, "Vet visit tomorrow", "Bins go out today")
    assert box.out("recall", message, code=1) == "NONE\n"


def test_a_notes_other_words_count(box):
    box.run("auto_log", "Dad reacts badly to penicillin", "--also", "antibiotic amoxicillin father")
    assert recalled(box, "They want to put my father on amoxicillin") != []


def test_a_name_counts_however_it_is_typed(box):
    box.notes("Dinner with Kim, who cannot eat fish", "The old kit is in the loft")
    assert recalled(box, "i am cooking for kim") != [] == recalled(box, "i am buying a kit")


def test_the_message_itself_is_never_returned(box, host):
    box.notes(*NOTES)
    host.say("user", "I need the bicycle lock.")
    box.run("capture")
    assert recalled(box, "I need the bicycle lock.") == [NOTES[4]]


def test_of_two_notes_that_disagree_it_gives_the_newer(box):
    box.notes("The garage door code is 4411", day="2026-03-01")
    box.notes("The garage door code is 9090")
    assert recalled(box, "I'm outside, what's the garage code?") == ["The garage door code is 9090"]


def test_a_corrected_note_gives_its_correction(box):
    box.notes(KEY, day="2026-05-01")
    box.run("auto_log", "Kim has it now", "--replaces", "memory/2026-05-01.md:3")
    assert recalled(box, "Where is the spare key?") == ["Kim has it now"]


def test_there_are_at_most_three_in_a_bounded_block(box):
    box.notes(
        *(f"{name} has a kayak permit. " + f"{name * 3} " * 60 for name in "Al Bo Cy Di".split())
    )
    block = box.out("recall", "Where is my kayak permit?")
    assert block.count("memory/") == 3 and len(block) < 1700


def test_when_time_runs_out_it_says_so(box):
    box.notes(KEY)
    box.settings(recall_seconds=0)
    assert "raise recall_seconds" in box.run("recall", "Where is the spare key?", code=1).stderr


def test_a_second_fact_of_one_kind_does_not_hide_the_first(box):
    box.notes("Nora is allergic to penicillin", day="2026-05-01")
    box.notes("Nora is allergic to walnuts")
    assert len(recalled(box, "What is Nora allergic to? The doctor is asking")) == 2


@pytest.mark.parametrize(
    ("note", "message"),
    [
        (KEY, "where did we put the key?"),
        (KEY, "I cant find the key"),
        ("Запасной ключ лежит под горшком.", "Привет, а где ключи?"),
        ("Tom is vegetarian", "cooking for tom tonight, ideas?"),
        ("娘は卵アレルギーがある", "娘に卵をあげてもいい？"),
        ("Vet visit tomorrow", "Hi! Quick one before I go to bed, what is on tomorrow?"),
        (NOTES[6], f"```\n{LOG_LINES}\nError: read ECONNRESET\n{LOG_LINES}\n```"),
    ],
    ids=lambda value: value[:20],
)
def test_few_words_are_enough(box, note, message):
    box.notes(note, "Bought stamps")
    assert recalled(box, message) == [note]


def test_an_envelope_is_not_the_message(box):
    box.notes(*NOTES, "The kayak is in the shed")
    envelope = "[Telegram Nora (@nora) id:123 Wed 2026-05-20 10:00 UTC]"
    assert recalled(box, f"{envelope} thanks") == []
    assert recalled(box, f"{envelope} where is my kayak?") == ["The kayak is in the shed"]


def test_a_full_day_says_that_there_is_more(box):
    box.notes(*(f"{what} on 22 May" for what in ("Vet", "Bank", "Flight", "Gym")), day="2026-05-01")
    assert "has 1 more" in box.out("recall", "what is on Friday?")
