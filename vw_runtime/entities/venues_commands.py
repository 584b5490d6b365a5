"""Commands that rob a venue, and make it forget."""

import attrs

from vw_runtime.core.commands import Command, RefusalError, Where, Who
from vw_runtime.core.maths import length
from vw_runtime.core.records import Reason
from vw_runtime.core.world import World
from vw_runtime.entities.cameras import target_row
from vw_runtime.entities.harm import check_up
from vw_runtime.entities.places import locate, place_named
from vw_runtime.entities.venues import Venues
from vw_runtime.entities.venues_kinds import VenueSettings
from vw_runtime.motion.bodies import Bodies

_REFUSALS = ("no_venue", "venue_shut", "out_of_reach", "already_robbed", "not_robbed")


def venue_at(world: World, where: Where) -> int:
    """The venue of that name, or else the one nearest to a position."""
    venues, at = world.get(Venues), locate(world, where)
    reach_m = world.get(VenueSettings).reach_m
    near = venues.near(at.x, at.y, reach_m)
    if isinstance(where, str) and (named := place_named(world, where)) is not None:
        near = [place for place in near if venues.site(place) is named]
        if not near:
            raise RefusalError(
                "no_venue", f"{where} is no shop, cafe, restaurant or pub with a door"
            )
    if not near:
        raise RefusalError("no_venue", f"no venue is within {reach_m:g} m of [{at.x:g}, {at.y:g}]")
    return near[0]


def check_can_trade(world: World, row: int, place: int) -> None:
    """Refuses unless the venue is open, and the person is near its door."""
    venues, cells = world.get(Venues), world.get(Bodies).cells
    name, door = venues.name(place), venues.site(place)
    gap_m = length(cells.x[row] - door.x, cells.y[row] - door.y)
    if gap_m > (reach_m := world.get(VenueSettings).reach_m):
        detail = f"{name} is {gap_m:.1f} m away; come within {reach_m:g} m of its door"
        raise RefusalError("out_of_reach", detail)
    if reason := venues.why_shut(world, place):
        raise RefusalError("venue_shut", f"{name} is shut ({reason})")


@attrs.frozen
class Rob(Command):
    """Rob an open shop, cafe, restaurant or pub, from near its door."""

    at: Where
    target: Who | None = None

    def apply(self, world: World, cause: int | None) -> None:
        venues, bodies, place = world.get(Venues), world.get(Bodies), venue_at(world, self.at)
        row, name = target_row(world, self.target), venues.name(place)
        check_up(world, row)
        check_can_trade(world, row, place)
        if venues.robbed(place):
            raise RefusalError("already_robbed", f"{name} has nothing left until reset_venue")
        venues.rob(world, place, bodies.names[row], cause)


@attrs.frozen
class ResetVenue(Command):
    """Make a venue forget that it was robbed."""

    at: Where

    def apply(self, world: World, cause: int | None) -> None:
        venues, place = world.get(Venues), venue_at(world, self.at)
        if not venues.robbed(place):
            raise RefusalError("not_robbed", f"{venues.name(place)} has not been robbed")
        venues.reset(world, place, cause)


VENUE_COMMANDS = (Rob, ResetVenue)
VENUE_REFUSALS = tuple(map(Reason, _REFUSALS))
