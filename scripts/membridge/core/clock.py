"""Time in the user's zone. The zone is set for the whole process: `zoneinfo` is slow to import."""

from __future__ import annotations

import os
import time
from datetime import date, datetime, timedelta

_ZONE_FOLDERS = ("/usr/share/zoneinfo", "/usr/lib/zoneinfo", "/usr/share/lib/zoneinfo")
_SYSTEM_ZONE = os.environ.get("TZ")


def use_zone(name: str) -> bool:
    """Switch to an IANA zone. Return False if this system does not know it."""
    folders = (os.environ.get("TZDIR") or _ZONE_FOLDERS[0], *_ZONE_FOLDERS)
    if name != "UTC" and not any(os.path.isfile(f"{folder}/{name}") for folder in folders):
        return False
    os.environ["TZ"] = name
    time.tzset()
    return True


def use_system_zone() -> None:
    if os.environ.get("TZ") != _SYSTEM_ZONE:
        del os.environ["TZ"]
        os.environ.update({} if _SYSTEM_ZONE is None else {"TZ": _SYSTEM_ZONE})
        time.tzset()


def at(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds).astimezone()


def parse(stamp: object) -> datetime | None:
    """Read an ISO time or an epoch time in seconds or milliseconds, as files hold them."""
    try:
        if isinstance(stamp, (int, float)):
            return at(stamp / 1000 if stamp > 1e11 else stamp)
        if isinstance(stamp, str):
            return datetime.fromisoformat(stamp.strip().replace("Z", "+00:00")).astimezone()
    except (ValueError, OverflowError, OSError):
        pass
    return None


def ms(stamp: object) -> int:
    """As `parse`, in epoch milliseconds. What cannot be read is 0."""
    moment = parse(stamp)
    return round(moment.timestamp() * 1000) if moment else 0


def day_and_time(stamp: object) -> tuple[str, str]:
    """Split a stored time into YYYY-MM-DD and HH:MM. What is unknown is empty."""
    moment = parse(stamp)
    if moment is None:
        return "", ""
    bare_day = isinstance(stamp, str) and ":" not in stamp
    return moment.date().isoformat(), "" if bare_day else f"{moment:%H:%M}"


def leading_day(text: str) -> str:
    """Return the YYYY-MM-DD that a text starts with, if it is a real date."""
    if text[4:5] != "-" or text[7:8] != "-":
        return ""
    try:
        date.fromisoformat(text[:10])
    except ValueError:
        return ""
    return text[:10]


def shift(day: str, days: int) -> str:
    return (date.fromisoformat(day) + timedelta(days)).isoformat()


def days_between(first: str, last: str) -> int:
    return (date.fromisoformat(last) - date.fromisoformat(first)).days


def age(then: datetime, present: datetime) -> str:
    minutes = int((present - then).total_seconds() // 60)
    for unit, size in (("day", 1440), ("hour", 60), ("minute", 1)):
        if minutes >= size:
            count = minutes // size
            return f"{count} {unit}{'s' * (count > 1)} ago"
    return "just now"
