"""The zones written after times, and whether they are one place's winter and summer."""

import re
from collections.abc import Collection
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo, available_timezones

_IN_ENGLISH = {"MEZ": "CET", "MESZ": "CEST"}


def zone_minutes(zone: str) -> int | None:
    """The offset from UTC. None for a name, since CST and IST each stand for several."""
    if zone in ("Z", "UTC", "GMT"):
        return 0
    found = re.search(r"([+-])(\d\d?):?(\d\d)?$", zone)
    return int(f"{found[1]}1") * (60 * int(found[2]) + int(found[3] or 0)) if found else None


def zone_name(zone: str) -> str:
    minutes = zone_minutes(zone)
    return zone if minutes is None else f"UTC{minutes / 60:+g}".removesuffix("+0")


def is_one_place(written: Collection[tuple[date, str]]) -> bool:
    """Whether some place's clocks were in each of these zones on its day."""
    # Mixing the zones lets a place that doesn't fit fail at once.
    days = sorted(written, key=lambda pair: (pair[0].day, pair))
    places = map(ZoneInfo, available_timezones())
    return any(all(_was_in(place, day, zone) for day, zone in days) for place in places)


def _was_in(place: ZoneInfo, day: date, zone: str) -> bool:
    minutes = zone_minutes(zone)
    ends = [datetime.combine(day, end, place) for end in (time.min, time.max)]
    if minutes is None:
        return any(end.tzname() == _IN_ENGLISH.get(zone, zone) for end in ends)
    return any(end.utcoffset() == timedelta(minutes=minutes) for end in ends)
