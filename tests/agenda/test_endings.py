import pytest

from membridge.agenda import spans
from membridge.core.entry import Entry
from membridge.layers import daily


def note(text, day="2026-03-02"):
    source = type("Log", (), {"path": f"memory/{day}.md", "layer": daily.LAYER, "project": ""})
    return Entry(source, 1, 1, text, day, "09:00")


@pytest.mark.parametrize(
    "text",
    [
        "Working from Lisbon until 20 March",
        "Working from Lisbon till Friday the 20th. The flat has a lift.",
        "Ich arbeite bis zum 20. März in Lissabon",
        "Je travaille à Lisbonne jusqu'au 20 mars",
        "Trabajo desde Lisboa hasta el 20 de marzo",
        "Trabalho em Lisboa até 20 de março",
        "Работаю из Лиссабона до 20 марта",
        "在里斯本工作到3月20日",
        "3月20日までリスボンで働く",
    ],
)
def test_a_note_ends_after_its_last_day(text):
    assert spans.ended(note(text), "2026-03-20") == ""
    assert spans.ended(note(text), "2026-03-21") == "2026-03-20"


@pytest.mark.parametrize(
    "text",
    [
        "Allergic to nuts. On pills until Friday.",
        "Rent is 900 until 20 March, then 950",
        "The server was down until 27 February",
        "In Lisbon until 20 March, and in Porto until 9 May",
        "Wait until the paint is dry",
        "Haircut tomorrow at 3",
    ],
)
def test_what_still_holds_has_not_ended(text):
    assert spans.ended(note(text), "2026-04-11") == ""


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("Haircut tomorrow at 3", "2026-03-03"),
        ("Away 5-9 March", "2026-03-09"),
        ("Ana's birthday is 9 March", ""),
        ("Moved here on 3 January", ""),
        ("Decided today to use Postgres", ""),
        ("Out on 9 March, back on 9 May", ""),
    ],
)
def test_a_day_that_a_note_looked_ahead_to_passes(text, day):
    assert spans.passed(note(text), "2026-04-11") == day
