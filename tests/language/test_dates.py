from datetime import date, datetime

import pytest

from membridge.core.errors import UsageError
from membridge.language import dates

WEDNESDAY = date(2026, 5, 20)


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        ("2026-03-01", "2026-03-01", "2026-03-01"),
        ("Yesterday", "2026-05-19", "2026-05-19"),
        ("the day before yesterday", "2026-05-18", "2026-05-18"),
        ("last tuesday", "2026-05-19", "2026-05-19"),
        ("last wednesday", "2026-05-13", "2026-05-13"),
        ("friday", "2026-05-15", "2026-05-15"),
        ("3 days ago", "2026-05-17", "2026-05-17"),
        ("two weeks ago", "2026-05-04", "2026-05-10"),
        ("last week", "2026-05-11", "2026-05-17"),
        ("last 7 days", "2026-05-13", "2026-05-20"),
        ("last month", "2026-04-01", "2026-04-30"),
        ("march 2026", "2026-03-01", "2026-03-31"),
        ("december", "2025-12-01", "2025-12-31"),
        ("9th of March, 2024", "2024-03-09", "2024-03-09"),
        ("June 3", "2025-06-03", "2025-06-03"),
        ("20260313", "2026-03-13", "2026-03-13"),
        ("13.3.26", "2026-03-13", "2026-03-13"),
        ("3/13/26", "2026-03-13", "2026-03-13"),
        ("13 марта 2026 года", "2026-03-13", "2026-03-13"),
        ("неделю назад", "2026-05-11", "2026-05-17"),
        ("2026-03-13T10:00:00Z", "2026-03-13", "2026-03-13"),
        ("3-5 March", "2026-03-03", "2026-03-05"),
        ("2025", "2025-01-01", "2025-12-31"),
    ],
)
def test_span(text, first, last):
    assert dates.span(text, WEDNESDAY) == (first, last)


@pytest.mark.parametrize("text", ["", "soonish", "2026-02-30", "yesterday or so"])
def test_unreadable_dates_are_refused(text):
    with pytest.raises(UsageError, match="cannot read the date"):
        dates.span(text, WEDNESDAY)


def test_ordinary_words_are_not_dates():
    assert dates.mentions("we may march for 2000 steps, friday or not", WEDNESDAY) == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("3h", "20 09:00"),
        ("90 minutes ago", "20 10:30"),
        ("09:15", "20 09:15"),
        ("yesterday 3pm", "19 15:00"),
        ("2026-05-18 07:00", "18 07:00"),
        ("yesterday", "19 00:00"),
    ],
)
def test_moment(text, expected):
    now = datetime(2026, 5, 20, 12).astimezone()
    assert f"{dates.moment(text, now):%d %H:%M}" == expected
