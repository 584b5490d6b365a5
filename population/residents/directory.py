"""Who lives where, and what their days are. It is no state: what it keeps, it can work out again.

Days are planned a block of homes at a time, and only for the blocks that are asked about.
"""

import numpy as np

from population.residents.addresses import BLOCK_M, HOME, addresses_of
from population.residents.archetypes import (
    ARCHETYPES,
    DAY_ENDS_H,
    DAY_STARTS_H,
    KINDS,
    OUTINGS,
    SHARES_UP_TO,
)
from population.residents.planning import (
    DAY_S,
    HOUR_S,
    MOST_TRIPS,
    TRIP,
    Town,
    archetype_of,
    plan_days,
)
from population.residents.settings import ResidentSettings
from population.residents.trips import Trip, Way, way_along
from vw_runtime import NameStem, World
from vw_runtime.city.model import City
from vw_runtime.core.clock import Calendar
from vw_runtime.core.jit import Floats, Ints, Table
from vw_runtime.entities.identity import Archetype
from vw_runtime.navigation.graph_search import landmark_distances
from vw_runtime.navigation.navigator import Pathfinder

RESIDENT = NameStem("resident")
ARCHETYPE = "civilian"  # To the AI, whatever their day.
_MOST_WAYS_KEPT, _MOST_DAYS_KEPT = 4096, 1024


def name_of(resident: int) -> str:
    return f"{RESIDENT.name}-{resident + 1}"


def number_of(name: str) -> int:
    """The inverse of `name_of`, or -1."""
    digits = name.removeprefix(f"{RESIDENT.name}-")[:12]
    return int(digits) - 1 if digits.isdecimal() and name_of(int(digits) - 1) == name else -1


def days_under_way(from_s: float, to_s: float) -> range:
    """The days that may have a walk between two times."""
    first = int((from_s - DAY_ENDS_H * HOUR_S) // DAY_S) + 1
    return range(first, int((to_s - DAY_STARTS_H * HOUR_S) // DAY_S) + 1)


class Directory:
    def __init__(self, world: World) -> None:
        city, settings = world.get(City), world.get(ResidentSettings)
        start, sort = world.get(Calendar).start, world.tuning.all(Archetype)[ARCHETYPE]
        since_midnight = start - start.replace(hour=0, minute=0, second=0, microsecond=0)
        self.start_s = (start.toordinal() - 1) * DAY_S + since_midnight.total_seconds()
        self._city, self._finder, self._reach_m = city, world.get(Pathfinder), settings.reach_m
        self._book = city.derived(addresses_of)
        self.addresses = self._book.rows
        housed = np.concatenate([[0], np.cumsum(self._book.people)])
        first_resident = (housed * settings.scale).astype(np.int64)
        self.count = int(first_resident[-1])
        places = self.addresses[len(self._book.people) :]
        self._place_x, self._place_y, self._kinds = (places[c].copy() for c in ("x", "y", "kind"))
        self.has_walks = bool(self.count and len(places))
        self._town = Town(
            self.addresses,
            self._book.hours,
            city.derived(landmark_distances) if self.has_walks else np.zeros((0, 0)),
            first_resident,
            OUTINGS,
            SHARES_UP_TO,
            world.draws.stream("residents"),
            float(sort.walk_speed),
            float(sort.walk_speed_spread),
        )
        self._centres: Floats = (self._book.blocks + 0.5) * BLOCK_M
        self._days: dict[tuple[int, int], Table] = {}
        self._ways: dict[tuple[int, int], Way] = {}

    def home_of(self, resident: int) -> int:
        return int(self._town.first_resident.searchsorted(resident, "right")) - 1

    def archetype_of(self, resident: int) -> str:
        return ARCHETYPES[archetype_of(SHARES_UP_TO, self._town.stream, resident)]

    def describe(self, address: int) -> tuple[str, str]:
        """Its kind, and its name if it has one."""
        kind, place = self.addresses["kind"][address], self.addresses["place"][address]
        name = self._city.places[place].name if place >= 0 else ""
        return "home" if kind == HOME else KINDS[kind], name

    def trips_of(self, resident: int, day: int) -> list[Trip]:
        block = int(self._book.first_home.searchsorted(self.home_of(resident), "right")) - 1
        return [Trip(*row) for row in self._plan(block, resident, resident + 1, day).tolist()]

    def latest_trip(self, resident: int, at_s: float) -> Trip | None:
        """The last one begun. With none, they are at home."""
        days = days_under_way(at_s, at_s)
        begun = [t for day in days for t in self.trips_of(resident, day) if t.leave_s <= at_s]
        return begun[-1] if begun else None

    def trips_near(self, x: float, y: float, radius_m: float, from_s: float, to_s: float) -> Table:
        """Those under way between two times, of everyone whose day can reach into a circle."""
        reach_m = radius_m + self._reach_m + BLOCK_M
        blocks = _within(self._centres[:, 0], self._centres[:, 1], x, y, reach_m).tolist()
        days = [self._day(block, day) for day in days_under_way(from_s, to_s) for block in blocks]
        found = [day[(day["leave_s"] <= to_s) & (day["by_s"] > from_s)].tobytes() for day in days]
        return np.frombuffer(b"".join(found), TRIP)  # Far quicker than joining structured arrays.

    def way_of(self, trip: Trip) -> Way:
        """On the city as it was baked, so that it never depends on what has happened since."""
        way = self._ways.get((trip.start, trip.end))
        if way is None:
            city, start, end = self._city, self.addresses[trip.start], self.addresses[trip.end]
            links, work = self._finder.on_graph(city).walk(
                city.graph.links, self._finder.rates, int(start["node"]), int(end["node"])
            )
            assert links is not None  # Addresses are all on one piece of the graph.
            if len(self._ways) >= _MOST_WAYS_KEPT:
                del self._ways[next(iter(self._ways))]
            way = self._ways[trip.start, trip.end] = way_along(city, start, end, links, work)
        return way

    def _day(self, block: int, day: int) -> Table:
        trips = self._days.pop((block, day), None)
        if trips is None:
            homes = self._book.first_home[block : block + 2]
            first, end = self._town.first_resident[homes].tolist()
            trips = self._plan(block, first, end, day)
            if len(self._days) >= _MOST_DAYS_KEPT:
                del self._days[next(iter(self._days))]
        self._days[block, day] = trips
        return trips

    def _plan(self, block: int, first: int, end: int, day: int) -> Table:
        x, y = self._centres[block].tolist()
        near = _within(self._place_x, self._place_y, x, y, self._reach_m)
        first_near = self._kinds[near].searchsorted(np.arange(len(KINDS) + 1))
        near += len(self._book.people)
        trips, home = np.empty((end - first) * MOST_TRIPS, TRIP), self.home_of(first)
        return trips[: plan_days(self._town, near, first_near, home, first, end, day, trips)].copy()


def _within(xs: Floats, ys: Floats, x: float, y: float, radius_m: float) -> Ints:
    off_x, off_y = xs - x, ys - y
    return np.flatnonzero(off_x * off_x + off_y * off_y <= radius_m * radius_m)
