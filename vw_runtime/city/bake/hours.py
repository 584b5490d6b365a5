"""A place's `opening_hours` as the intervals of one ordinary week."""

import datetime

from opening_hours import OpeningHours, State, validate

# A fixed week in spring, because the parser would otherwise read the clock.
_MONDAY = datetime.datetime(2026, 5, 18)
_WEEK, _MINUTE = datetime.timedelta(days=7), datetime.timedelta(minutes=1)


def weekly_hours(tag: str) -> tuple[tuple[int, int], ...] | None:
    """Opening and closing times in minutes from Monday 00:00; None if the tag says nothing."""
    if not tag or not validate(tag):
        return None
    hours: list[tuple[int, int]] = []
    for start, end, state, _ in OpeningHours(tag).intervals(_MONDAY, _MONDAY + _WEEK):
        if state == State.OPEN:
            opens, closes = (start - _MONDAY) // _MINUTE, (end - _MONDAY) // _MINUTE
            hours.append((hours.pop()[0] if hours and hours[-1][1] == opens else opens, closes))
    return tuple(hours)
