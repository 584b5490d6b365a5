"""Where a script may set a vehicle down, and moving one there at once."""

import attrs
import numpy as np

from vw_runtime.city.model import City
from vw_runtime.core.commands import RefusalError
from vw_runtime.core.jit import Floats
from vw_runtime.core.maths import length
from vw_runtime.core.world import World
from vw_runtime.entities.cabins import Cabins
from vw_runtime.entities.occupants import cabin_of
from vw_runtime.entities.vehicle_guidance import Spot, let_go, park, pull_in, spot_near, stand_on
from vw_runtime.entities.vehicle_settings import VehicleSettings
from vw_runtime.entities.vehicles import claim_vehicle
from vw_runtime.motion.driving.fleet import LANE, WHEEL, Fleet
from vw_runtime.motion.driving.wheel import Wheel, cell_under
from vw_runtime.motion.driving.wheel_bodies import WheelSettings
from vw_runtime.navigation.answers import Position
from vw_runtime.navigation.ground import Ground


@attrs.frozen
class Footprint:
    at: Position  # Of its middle.
    facing: tuple[float, float]
    length_m: float
    width_m: float


def find_room(
    world: World, wanted: Footprint, *, on_lane: bool, moving: int | None = None
) -> tuple[Position, Spot | None]:
    """Along the nearest lane if `on_lane` and there is one, or else on the ground. Refuses a
    place that a vehicle other than the row `moving` is in, or could not stop short of."""
    within_m = world.get(VehicleSettings).lane_within_m
    spot = spot_near(world, wanted.at, wanted.length_m, within_m) if on_lane else None
    found = _along_lane(world, wanted, spot) if spot else _on_ground(world, wanted)
    for row in _in_the_way(world, found):
        if row != moving:
            name, place = world.get(Fleet).names[row], f"[{wanted.at.x:g}, {wanted.at.y:g}]"
            raise RefusalError("no_room", f"{name} is in the way at {place}; choose another place")
    return found.at, spot


def teleport_vehicle(world: World, row: int, to: Position, cause: int | None) -> None:
    """It keeps its riders and its controls. One that was on a lane goes to the nearest lane."""
    cells = world.get(Fleet).cells
    guide, facing = cells.guide[row], (cells.facing_x[row], cells.facing_y[row])
    wanted = Footprint(to, facing, cells.length_m[row], cells.width_m[row])
    to, spot = find_room(world, wanted, on_lane=guide == LANE, moving=row)
    claim_vehicle(world, row, cause)
    cabin_of(world, row).moved_by = cause
    if spot:
        stand_on(world, row, spot)
        pull_in(world, row, spot)
    else:
        cells.x[row], cells.y[row], cells.level[row] = to.x, to.y, to.level
        if guide == WHEEL:
            world.get(Wheel).take(world, row)
        else:
            let_go(world, row)
            park(world, row)
    if world.get(Cabins).vehicle_of:
        world.get(Cabins).carry(world)


def _on_ground(world: World, wanted: Footprint) -> Footprint:
    at = wanted.at
    if (cell := cell_under(world, at)) < 0:
        raise RefusalError("not_drivable", f"a vehicle cannot stand at [{at.x:g}, {at.y:g}]")
    level = int(world.get(Ground).mesh.cells["level"][cell])
    return attrs.evolve(wanted, at=Position(at.x, at.y, level))


def _along_lane(world: World, wanted: Footprint, spot: Spot) -> Footprint:
    graph, (lane, front_m) = world.get(City).roads, spot
    first, count = graph.lanes[["first_point", "point_count"]][lane].item()
    points, middle_m = graph.points[first : first + count], front_m - wanted.length_m / 2.0
    step = int(np.count_nonzero(points["at_m"][1:-1] <= middle_m))
    (x, y, from_m, level), (to_x, to_y, *_) = points[["x", "y", "at_m", "level"]][step:][
        :2
    ].tolist()
    step_m = max(length(to_x - x, to_y - y), 1e-9)
    east, north, on_m = (to_x - x) / step_m, (to_y - y) / step_m, middle_m - from_m
    at = Position(x + east * on_m, y + north * on_m, level)
    return attrs.evolve(wanted, at=at, facing=(east, north))


def _in_the_way(world: World, own: Footprint) -> list[int]:
    """Two boxes overlap unless one of their sides parts them."""
    rows, (east, north) = world.get(Fleet).rows, own.facing
    their_east, their_north = rows["facing_x"], rows["facing_y"]
    stopping_m = rows["speed"] * rows["speed"] / (2.0 * world.get(WheelSettings).full_brake)
    to_x = rows["x"] + their_east * stopping_m / 2.0 - own.at.x
    to_y = rows["y"] + their_north * stopping_m / 2.0 - own.at.y
    along = abs(their_east * east + their_north * north)
    across = abs(their_east * north - their_north * east)
    ours, theirs = (own.length_m, own.width_m), (rows["length_m"] + stopping_m, rows["width_m"])
    overlaps = (rows["id"] != 0) & (rows["level"] == own.at.level)
    sides: tuple[tuple[float | Floats, ...], ...] = (
        (east, north, *ours, *theirs),
        (their_east, their_north, *theirs, *ours),
    )
    for x, y, long_m, wide_m, other_long_m, other_wide_m in sides:
        ahead_m, aside_m = abs(to_x * x + to_y * y), abs(to_y * x - to_x * y)
        overlaps &= 2.0 * ahead_m < long_m + other_long_m * along + other_wide_m * across
        overlaps &= 2.0 * aside_m < wide_m + other_long_m * across + other_wide_m * along
    return list(np.flatnonzero(overlaps).tolist())
