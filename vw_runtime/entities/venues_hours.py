"""When places are open. Hours are openings and closings, in minutes from Monday 00:00."""

from vw_runtime.core.clock import Calendar
from vw_runtime.core.world import World

Hours = tuple[tuple[int, int], ...]

WEEK_MIN = 7 * 24 * 60
WEEKDAYS, SATURDAY, SUNDAY = 0b0011111, 0b0100000, 0b1000000
WEEKEND = SATURDAY | SUNDAY
DAILY = WEEKDAYS | WEEKEND

# The kinds of place that people go to, and their days and hours where the map gives none.
USUAL_HOURS = {
    "shop": (WEEKDAYS | SATURDAY, 9.0, 18.0),
    "cafe": (DAILY, 8.0, 18.0),
    "restaurant": (DAILY, 11.0, 22.5),
    "pub": (DAILY, 12.0, 24.5),
    "venue": (DAILY, 10.0, 22.5),
    "office": (WEEKDAYS, 6.5, 20.0),
    "school": (WEEKDAYS, 7.0, 18.0),
    "worship": (DAILY, 8.0, 19.0),
    "station": (DAILY, 5.0, 24.5),
    "stadium": (SATURDAY, 13.0, 18.0),
    "hospital": (DAILY, 0.0, 24.0),
    "hotel": (DAILY, 0.0, 24.0),
    "police": (DAILY, 0.0, 24.0),
}


def usual_hours(kind: str) -> Hours:
    days, opens_h, closes_h = USUAL_HOURS[kind]
    if closes_h - opens_h == 24.0:
        return ((0, WEEK_MIN),)
    open_days = [day for day in range(7) if days >> day & 1]
    return tuple((int((d * 24 + opens_h) * 60), int((d * 24 + closes_h) * 60)) for d in open_days)


def joined_over_sunday_night(week: Hours) -> Hours:
    if week and week[0][0] == 0 and week[-1][1] == WEEK_MIN:
        return (*week[:-1], (week[-1][0], WEEK_MIN + week[0][1]))
    return week


def week_s(world: World) -> float:
    """The time now, in seconds from this week's Monday 00:00."""
    start = world.get(Calendar).start
    start_s = ((start.weekday() * 24 + start.hour) * 60 + start.minute) * 60 + start.second
    return (start_s + world.time) % (WEEK_MIN * 60)


def spell_at(hours: Hours, at_s: float) -> tuple[bool, float, float]:
    """Whether a place is open, for how many seconds it has been so, and for how many it will be.

    Neither is more than a week.
    """
    whole_s = since_s = until_s = WEEK_MIN * 60.0
    for opens, closes in reversed(hours):  # The last may run on over the first.
        if closes - opens >= WEEK_MIN:
            return True, whole_s, whole_s
        open_for_s, lasts_s = (at_s - opens * 60) % whole_s, (closes - opens) * 60
        if open_for_s < lasts_s:
            return True, open_for_s, lasts_s - open_for_s
        since_s, until_s = min(since_s, open_for_s - lasts_s), min(until_s, whole_s - open_for_s)
    return False, since_s, until_s
