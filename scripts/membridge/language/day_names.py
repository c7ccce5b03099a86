"""The day at the start of a file's name or a heading, as people and their editors write it."""

from __future__ import annotations

import re

from ..core import clock
from .tables import english

_NUMERIC = (
    r"(?P<y>\d{4})([-_./ ]?)(?P<m>\d\d)\2(?P<d>\d\d)(?!\d)",
    r"(?P<y>\d{4})[-_./年](?P<m>\d\d?)[-_./月](?P<d>\d\d?)(?:日|(?!\d))",
    r"(?P<d>\d\d?)\.(?P<m>\d\d?)\.(?P<y>\d{4})(?!\d)",
    # Either may be the day here, so one of them must rule itself out as a month.
    r"(?P<d>1[3-9]|[23]\d)[-_/](?P<m>\d\d?)[-_/](?P<y>\d{4})(?!\d)",
    r"(?P<m>\d\d?)[-_/](?P<d>1[3-9]|[23]\d)[-_/](?P<y>\d{4})(?!\d)",
)


def split(text: str) -> tuple[str, str]:
    """Return the day as YYYY-MM-DD, or nothing, and the rest of the text."""
    if day := clock.leading_day(text):
        return day, text[10:]
    if text[:1].isdigit() and sum(map(str.isdigit, text[:10])) > 5:
        for found in filter(None, (re.match(form, text) for form in _NUMERIC)):
            day = clock.leading_day(f"{found['y']}-{found['m']:0>2}-{found['d']:0>2}")
            if "1900" < day < "2100":
                return day, text[found.end() :]
    return "", text


def spelled(text: str) -> str:
    """Return the day that a whole name such as "Dec 17, 2025" or "17 December 2025" is, if any."""
    parts = re.split(r"[-_ ,.]+", re.sub(r"(?<=\d)(?:st|nd|rd|th)", "", text.lower()))
    if len(parts) != 3:
        return ""
    day, name = sorted(parts[:2])
    months = (
        n for n, each in enumerate(english.TABLE.months.split(), 1) if name in each.split(",")
    )
    return clock.leading_day(f"{parts[2]}-{next(months, 0):02}-{day:0>2}") if len(day) < 3 else ""
