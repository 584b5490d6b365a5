"""The read-only question: how full is a venue, a bus or a train?"""

import datetime

import attrs

from population.keepers.duties import keeper_of
from population.transit.system import Transit
from vw_runtime import InputError, RefusalError, Where, World
from vw_runtime.city.transit.timetable import Timetable
from vw_runtime.core.clock import Calendar
from vw_runtime.entities.venues import Venues
from vw_runtime.entities.venues_commands import venue_at


@attrs.frozen
class Occupancy:
    name: str
    kind: str
    capacity: int
    count: int
    shut: str | None  # Why nobody can go in now, however empty it is.
    keeper: str | None = None
    robbed_by: str | None = None
    robbed_at: datetime.datetime | None = None


def occupancy_of(world: World, where: Where) -> Occupancy:
    """Of a trip that is under way, a venue by its name, or the venue nearest to a place."""
    if isinstance(where, str) and where in world.get(Timetable).names:
        return _of_trip(world, where)
    try:
        place = venue_at(world, where)
    except RefusalError as refusal:
        raise InputError(refusal.detail) from None
    venues, start = world.get(Venues), world.get(Calendar).start
    robbery = venues.robberies.get(place)
    return Occupancy(
        venues.name(place),
        venues.site(place).kind,
        venues.capacity(world, place),
        venues.count(world, place),
        venues.why_shut(world, place) or None,
        None if place in venues.unkept else keeper_of(place),
        robbery.by if robbery else None,
        start + datetime.timedelta(seconds=robbery.frame * world.dt) if robbery else None,
    )


def _of_trip(world: World, name: str) -> Occupancy:
    if (run := world.get(Transit).runs.get(name)) is None:
        raise InputError(f"{name} is not under way; ask between its setting out and its last stop")
    shut = None if run.is_calling else "doors_shut"
    return Occupancy(name, run.course(world).mode.value, run.places(world), run.load, shut)
