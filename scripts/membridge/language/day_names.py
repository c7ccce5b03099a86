"""The day at the start of a file's name or a heading, as people and their editors write it."""

from __future__ import annotations

import re

from ..core import clock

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
