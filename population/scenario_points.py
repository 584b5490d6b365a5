"""Benches, where someone can be spawned in the middle of a rest, and later gets up and goes."""

import attrs
import numpy as np

from population.settings import PopulationSettings
from population.spawn_places import PLACE
from vw_runtime import System, World
from vw_runtime.city.model import City
from vw_runtime.core.jit import Table
from vw_runtime.entities.people import Activity, change_routine, routine_of
from vw_runtime.entities.reservations import Reservations, seat_at
from vw_runtime.motion.bodies import Bodies


def _benches(city: City) -> Table:
    found = dict.fromkeys((p.x, p.y, p.level, -1, 0.0) for p in city.places if p.kind == "bench")
    return np.array(list(found), PLACE)


def _seats(city: City) -> list[str]:
    return [seat_at(x, y) for x, y in city.derived(_benches)[["x", "y"]].tolist()]


@attrs.define(eq=False)
class ScenarioPoints(System):
    resting: dict[str, tuple[str, int]] = attrs.Factory(dict)  # By name: seat, and frame to leave.

    def fingerprint(self) -> object:
        return len(self.resting)  # Each sitting down and getting up is in the story already.

    def free_near(self, world: World, x: float, y: float, radius_m: float) -> Table:
        benches, taken = world.get(City).derived(_benches), world.get(Reservations).holders
        east, north = benches["x"] - x, benches["y"] - y
        near = (east * east + north * north <= radius_m * radius_m).nonzero()[0].tolist()
        seats = world.get(City).derived(_seats)
        free: Table = benches.take([each for each in near if seats[each] not in taken])
        return free

    def seat(self, world: World, row: int, cause: int) -> None:
        bodies = world.get(Bodies)
        name, seat = bodies.names[row], seat_at(bodies.cells.x[row], bodies.cells.y[row])
        world.get(Reservations).reserve(seat, name)
        rest_s = world.get(PopulationSettings).rest_s * world.draws.between(0.2, 1.8, "rest", name)
        self.resting[name] = seat, world.frame + world.clock.frames_in(rest_s)
        world.journal.story("seat.taken", name, None, cause, seat=seat)

    def get_people_up(self, world: World) -> None:
        """Whoever has rested long enough, been disturbed, or gone, gives up their seat."""
        bodies = world.get(Bodies)
        for name, (seat, until_frame) in list(self.resting.items()):
            row = bodies.row_of.get(name)
            if row is not None and world.frame < until_frame and _is_seated(bodies, row, seat):
                continue
            del self.resting[name]
            world.get(Reservations).release(seat, name)
            freed = world.journal.story("seat.freed", name, seat=seat)
            if row is not None and routine_of(world, row) is Activity.REST:
                change_routine(world, row, Activity.WANDER, freed, reason="rested")


def _is_seated(bodies: Bodies, row: int, seat: str) -> bool:
    cells = bodies.cells
    return (
        bool(cells.activity[row] == Activity.REST) and seat_at(cells.x[row], cells.y[row]) == seat
    )
