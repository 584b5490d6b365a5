"""Questions about residents. Asking changes nothing."""

import datetime

import attrs

from population.residents.deviations import Lapse
from population.residents.directory import Directory, name_of, number_of
from population.residents.manager import Residents
from population.residents.planning import DAY_S
from population.residents.trips import Trip
from vw_runtime import InputError, World
from vw_runtime.city.model import City
from vw_runtime.core.clock import Calendar
from vw_runtime.motion.bodies import SCRIPT, Bodies


@attrs.frozen
class Address:
    kind: str  # "home", or a kind of place.
    name: str  # May be empty.
    door: int
    x: float
    y: float


@attrs.frozen
class Walk:
    leaves: datetime.datetime
    arrives: datetime.datetime
    start: Address
    end: Address
    length_m: float


@attrs.frozen
class Day:
    archetype: str
    home: Address
    walks: tuple[Walk, ...]


@attrs.frozen
class Whereabouts:
    state: str  # "indoors", "walking", "evacuated", "scripted" or "removed".
    address: Address  # Where they are, or were last making for.
    x: float  # The door's, unless they are out.
    y: float
    level: int = 0
    awake: bool = False
    late_s: float = 0.0  # Of someone dormant.


def day_of(world: World, name: str, date: datetime.date | None = None) -> Day:
    """What a resident plans for a date (by default today's), from its morning until the next."""
    residents = world.get(Residents)
    directory = residents.directory(world)
    resident = _resident_named(directory, name)
    day = int(residents.now_s(world) // DAY_S) if date is None else date.toordinal() - 1
    walks = tuple(_walk(world, directory, trip) for trip in directory.trips_of(resident, day))
    home = _address(directory, directory.home_of(resident))
    return Day(directory.archetype_of(resident), home, walks)


def whereabouts(world: World, name: str, at: datetime.datetime | None = None) -> Whereabouts:
    """Where a resident is now. With `at`, where their day puts them then, whatever happens."""
    residents = world.get(Residents)
    directory = residents.directory(world)
    resident = _resident_named(directory, name)
    if at is not None:
        since_start = at.replace(tzinfo=None) - world.get(Calendar).start
        return _as_planned(world, resident, directory.start_s + since_start.total_seconds())
    bodies, now_s = world.get(Bodies), residents.now_s(world)
    if resident in residents.awake and name in bodies.row_of:
        row, address = bodies.row_of[name], _address(directory, residents.awake[resident].end)
        state, body = "walking", bodies.position(row)
        if bodies.cells.owner[row] == SCRIPT:
            state = "scripted"
        return Whereabouts(state, address, body.x, body.y, body.level, awake=True)
    deviation = residents.deviations.get(resident)
    if deviation is not None and deviation.lapse is Lapse.EVACUATED and name in bodies.row_of:
        row, address = bodies.row_of[name], _address(directory, deviation.trip.end)
        state = "scripted" if bodies.cells.owner[row] == SCRIPT else "evacuated"
        body = bodies.position(row)
        return Whereabouts(state, address, body.x, body.y, body.level, awake=True)
    if deviation is None or not deviation.holds_at(now_s):
        return _as_planned(world, resident, now_s)
    if deviation.lapse is Lapse.LATE:
        found = _on_trip(world, deviation.trip, now_s - deviation.late_s)
        return attrs.evolve(found, late_s=deviation.late_s)
    address = _address(directory, deviation.trip.end)
    return Whereabouts(deviation.lapse.value, address, address.x, address.y)


def _resident_named(directory: Directory, name: str) -> int:
    resident = number_of(name)
    if not 0 <= resident < directory.count:
        known = f"they are {name_of(0)} to {name_of(directory.count - 1)}"
        raise InputError(
            f"no resident is called {name!r}; {known if directory.count else 'this city has none'}"
        )
    return resident


def _as_planned(world: World, resident: int, at_s: float) -> Whereabouts:
    directory = world.get(Residents).directory(world)
    trip = directory.latest_trip(resident, at_s)
    if trip is not None:
        return _on_trip(world, trip, at_s)
    home = _address(directory, directory.home_of(resident))
    return Whereabouts("indoors", home, home.x, home.y)


def _on_trip(world: World, trip: Trip, at_s: float) -> Whereabouts:
    directory = world.get(Residents).directory(world)
    end = _address(directory, trip.end)
    if at_s < trip.by_s:
        way = directory.way_of(trip)
        walked_m = max(at_s - trip.leave_s, 0.0) * way.pace(trip)
        if walked_m < way.length_m:
            x, y, stretch = way.point_at(walked_m)
            level = int(world.get(City).graph.links["level"][way.link_of(stretch)])
            return Whereabouts("walking", end, x, y, level)
    return Whereabouts("indoors", end, end.x, end.y)


def _address(directory: Directory, address: int) -> Address:
    x, y, door, *_ = directory.addresses[address].item()
    return Address(*directory.describe(address), door, x, y)


def _walk(world: World, directory: Directory, trip: Trip) -> Walk:
    way, start = directory.way_of(trip), world.get(Calendar).start
    leaves, arrives = (
        start + datetime.timedelta(seconds=at_s - directory.start_s)
        for at_s in (trip.leave_s, way.arrival_s(trip))
    )
    ends = _address(directory, trip.start), _address(directory, trip.end)
    return Walk(leaves, arrives, *ends, way.length_m)
