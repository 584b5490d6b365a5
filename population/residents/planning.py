"""Kernels that turn a seed, a resident and a date into that day's walks, with no route search.

Each walk is allowed time for a way somewhat longer than the least that it could be. Times are
seconds from the midnight that began the year 1, which was a Monday.
"""

from typing import NamedTuple

import numpy as np

from population.residents.archetypes import MOST_KINDS, TEAMS
from vw_runtime.core.draws import bell, mix, unit
from vw_runtime.core.jit import Floats, Ints, Row, Table, helper, inlined, lean_kernel
from vw_runtime.core.maths import length
from vw_runtime.entities.venues_hours import WEEK_MIN

DAY_S, HOUR_S = 86400.0, 3600.0
MOST_TRIPS = 10  # In one day: there and back for every outing of an archetype.
_WEEK_S = WEEK_MIN * 60.0
_DETOUR, _DETOUR_M = 1.35, 80.0
_SHORTEST_STAY_S = 600.0
_WORTH_GOING_HOME_S = 1.5 * HOUR_S
_PLACES_TRIED, _PLACES_COMPARED = 8, 3
_ARCHETYPE, _SPEED, _TEAM, _REGULAR = -1, -2, -3, -4  # Indices of draws; days take the others.

TRIP = np.dtype(
    [
        ("resident", "i8"),
        ("start", "i8"),  # Addresses.
        ("end", "i8"),
        ("leave_s", "f8"),
        ("by_s", "f8"),  # They are there by then, and usually sooner.
        ("speed", "f8"),
    ]
)


class Town(NamedTuple):
    """All that days are planned from."""

    addresses: Table
    hours: Ints
    landmarks: Floats
    first_resident: Ints  # For each home, with a last entry for the end.
    outings: Table
    shares_up_to: Floats
    stream: int
    walk_speed: float
    walk_speed_spread: float


@helper
def archetype_of(shares_up_to: Floats, stream: int, resident: int) -> int:
    luck, archetype = unit(stream, resident, _ARCHETYPE), 0
    while archetype + 1 < len(shares_up_to) and luck >= shares_up_to[archetype]:
        archetype += 1
    return archetype


@inlined
def _least_m(town: Town, start: int, end: int) -> float:
    here, there, marks = town.addresses[start], town.addresses[end], town.landmarks
    least_m = length(here["x"] - there["x"], here["y"] - there["y"])
    for mark in range(marks.shape[1]):
        least_m = max(least_m, abs(marks[here["node"], mark] - marks[there["node"], mark]))
    return least_m


@inlined
def _closing_s(town: Town, address: int, at_s: float) -> float:
    """When a place next closes; `at_s` itself if it is closed then."""
    place, into_week_s = town.addresses[address], at_s % _WEEK_S
    for index in range(place["first_hours"], place["end_hours"]):
        if town.hours[index, 0] * 60.0 <= into_week_s < town.hours[index, 1] * 60.0:
            return float(at_s - into_week_s + town.hours[index, 1] * 60.0)
    return at_s


@helper
def _allowed_s(least_m: float, speed: float) -> float:
    return (least_m * _DETOUR + _DETOUR_M) / speed


@inlined
def least_m_of(trip: Row) -> float:
    """The least length of its way, from the time allowed."""
    return float(((trip["by_s"] - trip["leave_s"]) * trip["speed"] - _DETOUR_M) / _DETOUR)


@helper
def _choose(
    town: Town, places: Ints, key: int, home: int, at: int, leave_s: float, speed: float
) -> int:
    """The nearest to home of a few places that are open for a visit from `at`; or -1."""
    best, best_m, compared = -1, np.inf, 0
    first, rows = int(unit(key, 0, 0) * len(places)), town.addresses
    step = (
        1
        if len(places) <= _PLACES_TRIED
        else 1 + int(unit(key, 0, 1) * len(places) / _PLACES_TRIED)
    )
    for attempt in range(min(len(places), _PLACES_TRIED)):
        place = places[(first + attempt * step) % len(places)]
        node = rows[place]["node"]
        if node == rows[home]["node"] or (node == rows[at]["node"] and place != at):
            continue
        least_m = _least_m(town, at, place)
        stay_until_s = leave_s + _allowed_s(least_m, speed) + _SHORTEST_STAY_S
        if _closing_s(town, place, leave_s + least_m / speed) < stay_until_s:
            continue
        from_home_m = least_m if at == home else _least_m(town, home, place)
        if from_home_m < best_m:
            best, best_m = place, from_home_m
        compared += 1
        if compared == _PLACES_COMPARED:
            break
    return best


@helper
def _add_trip(
    town: Town, trips: Table, count: int, who: int, start: int, end: int, at_s: float, speed: float
) -> float:
    trip = trips[count]
    trip["resident"], trip["start"], trip["end"], trip["speed"] = who, start, end, speed
    trip["leave_s"], trip["by_s"] = at_s, at_s + _allowed_s(_least_m(town, start, end), speed)
    return float(trip["by_s"])


@helper
def _plan_day(
    town: Town, near: Ints, first_near: Ints, home: int, who: int, day: int, trips: Table, n: int
) -> int:
    """Appends one resident's trips to the `n` in `trips`, and returns the new count."""
    stream, midnight_s = town.stream, day * DAY_S
    archetype, today = archetype_of(town.shares_up_to, stream, who), mix(mix(stream, who), day)
    speed = town.walk_speed * (1.0 + town.walk_speed_spread * bell(stream, who, _SPEED))
    team, earliness = int(unit(stream, who, _TEAM) * TEAMS), bell(today, 0, 0) / 3.0
    at, free_s = home, 0.0
    for slot in range(len(town.outings)):
        outing = town.outings[slot]
        if outing["archetype"] != archetype or not outing["days"] >> day % 7 & 1:
            continue
        if outing["team"] not in (-1, team) or unit(today, slot, 1) >= outing["chance"]:
            continue
        shift_h = outing["spread_h"] * (earliness + 2.0 * unit(today, slot, 2) - 1.0) / 2.0
        go_s = midnight_s + (outing["go_h"] + shift_h) * HOUR_S
        until_s = midnight_s + (outing["until_h"] + shift_h) * HOUR_S
        if at != home and go_s - free_s > _WORTH_GOING_HOME_S:
            free_s = _add_trip(town, trips, n, who, at, home, free_s, speed) + _SHORTEST_STAY_S
            at, n = home, n + 1
        leave_s, place = max(go_s, free_s) if at == home else free_s, -1
        key = mix(mix(stream, who), _REGULAR) if outing["regular"] else mix(today, slot)
        for choice in range(MOST_KINDS):
            kind = outing["kinds"][choice]
            if place < 0 and kind >= 0 and leave_s + _SHORTEST_STAY_S < until_s:
                places = near[first_near[kind] : first_near[kind + 1]]
                place = _choose(town, places, key, home, at, leave_s, speed)
        if place < 0:
            continue
        by_s = leave_s
        if place != at:
            by_s = _add_trip(town, trips, n, who, at, place, leave_s, speed)
            at, n = place, n + 1
        # A closing place empties over its last minutes, not in one second.
        last_s = _closing_s(town, place, by_s) - unit(today, slot, 3) * _SHORTEST_STAY_S
        free_s = min(max(until_s, by_s + _SHORTEST_STAY_S), last_s)
    if at != home:
        _add_trip(town, trips, n, who, at, home, free_s, speed)
        n += 1
    return n


@lean_kernel
def plan_days(
    town: Town, near: Ints, first_near: Ints, home: int, first: int, end: int, day: int, out: Table
) -> int:
    """Writes, and counts, the trips of residents `first` to `end`, who live from `home` on.

    They choose from the addresses `near[first_near[kind]:first_near[kind + 1]]`.
    """
    count = int(np.int64(0))
    for resident in range(first, end):
        while town.first_resident[home + 1] <= resident:
            home += 1
        count = _plan_day(town, near, first_near, home, resident, day, out, count)
    return count
