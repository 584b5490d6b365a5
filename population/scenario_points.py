"""The map's own benches, where someone can be spawned in the middle of a rest, and later goes."""

import attrs
import numpy as np

from population.settings import PopulationSettings
from population.spawn_places import PLACE
from vw_runtime import System, World
from vw_runtime.city.model import FURNITURE_KINDS, City
from vw_runtime.core.jit import Floats, Table
from vw_runtime.entities.offers import Offer, Offers
from vw_runtime.entities.people import Activity, change_routine, routine_of
from vw_runtime.entities.prop_sites import Furnishing
from vw_runtime.entities.props import PropSettings
from vw_runtime.entities.smart_objects import BENCH, SmartObject, bench_at
from vw_runtime.motion.bodies import Bodies

_FROM_A_PATH_M = 8.0  # Farther than this, a bench may be behind a wall.
_SEATED_M = 1.0


@attrs.frozen
class _Benches:
    prop_spacing_m: float

    def __call__(self, city: City) -> tuple[list[SmartObject], Floats, Floats]:
        sites, kind = city.derived(Furnishing(self.prop_spacing_m)), FURNITURE_KINDS.index(BENCH)
        spots, mapped = sites.grid.spots, np.count_nonzero(city.furniture["kind"] == kind)
        xs, ys = np.array([(p.x, p.y) for p in city.places if p.kind == BENCH]).reshape(-1, 2).T
        found = []
        for site in np.flatnonzero((spots["archetype"] == kind) & (spots["number"] <= mapped)):
            east, north = xs - spots["x"][site], ys - spots["y"][site]
            if (east * east + north * north <= _FROM_A_PATH_M * _FROM_A_PATH_M).any():
                found.append(site)
        benches = [bench_at(sites.names[site], spots[site].item()) for site in found]
        return benches, spots["x"][found], spots["y"][found]


@attrs.define(eq=False)
class ScenarioPoints(System):
    # By name: the seat, and the frame to leave it.
    resting: dict[str, tuple[Offer, int]] = attrs.Factory(dict)

    def fingerprint(self) -> object:
        return len(self.resting)  # Each sitting down and getting up is in the story already.

    def free_near(self, world: World, x: float, y: float, radius_m: float) -> Table:
        seats = _free_seats(world, x, y, radius_m)
        return np.array([(s.at.x, s.at.y, s.at.level, -1, 0.0) for s in seats], PLACE)

    def seat(self, world: World, row: int, cause: int) -> None:
        """For someone who has just been put at one of the places that `free_near` gave."""
        name, at = world.get(Bodies).names[row], world.get(Bodies).position(row)
        seat = next(s for s in _free_seats(world, at.x, at.y, _SEATED_M) if s.at == at)
        world.get(Offers).reserve(world, seat, name)
        rest_s = world.get(PopulationSettings).rest_s * world.draws.between(0.2, 1.8, "rest", name)
        self.resting[name] = seat, world.frame + world.clock.frames_in(rest_s)
        world.journal.story("seat.taken", name, None, cause, seat=seat.slot)

    def get_people_up(self, world: World) -> None:
        """Whoever has rested long enough, been disturbed, or gone, gives up their seat."""
        row_of = world.get(Bodies).row_of
        for name, (seat, until_frame) in list(self.resting.items()):
            row = row_of.get(name)
            if row is not None and world.frame < until_frame and _stays(world, row, name, seat):
                continue
            del self.resting[name]
            world.get(Offers).release(world, seat, name)
            freed = world.journal.story("seat.freed", name, seat=seat.slot)
            if row is not None and routine_of(world, row) is Activity.REST:
                change_routine(world, row, Activity.WANDER, freed, reason="rested")


def benches_of(world: World) -> tuple[list[SmartObject], Floats, Floats]:
    """With the x and the y of each."""
    return world.get(City).derived(_Benches(world.get(PropSettings).spacing_m))


def _free_seats(world: World, x: float, y: float, radius_m: float) -> list[Offer]:
    """The first slot of each bench on which nobody sits."""
    benches, xs, ys = benches_of(world)
    east, north, offers = xs - x, ys - y, world.get(Offers)
    near = (east * east + north * north <= radius_m * radius_m).nonzero()[0].tolist()
    return [seat for each in near if (seat := offers.first_if_unused(world, benches[each]))]


def _stays(world: World, row: int, name: str, seat: Offer) -> bool:
    cells, offers = world.get(Bodies).cells, world.get(Offers)
    moved_m = abs(cells.x[row] - seat.at.x) + abs(cells.y[row] - seat.at.y)
    if cells.activity[row] != Activity.REST or cells.condition[row] or moved_m > _SEATED_M:
        return False
    # Again, since someone who gives up their entity for the far tier loses what they held.
    return offers.is_usable(world, seat.object) and offers.reserve(world, seat, name)
