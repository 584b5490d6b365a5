"""Passing a vehicle between the lanes, its own controls and a standstill."""

from vw_runtime.city.model import City
from vw_runtime.core.commands import RefusalError
from vw_runtime.core.errors import unknown_name
from vw_runtime.core.maths import heading, length
from vw_runtime.core.world import World
from vw_runtime.entities.parking import Parking
from vw_runtime.entities.vehicle_settings import VehicleSettings
from vw_runtime.motion.bodies import SCRIPT
from vw_runtime.motion.driving.fleet import FREE, LANE, Fleet
from vw_runtime.motion.driving.system import Driving
from vw_runtime.motion.driving.wheel import Wheel
from vw_runtime.motion.driving.wheel_bodies import WheelSettings
from vw_runtime.navigation.answers import Position

Spot = tuple[int, float]  # A lane, and how far along it the front bumper is.


def vehicle_named(world: World, name: str) -> int:
    """For commands: refuses if no vehicle of that name is awake."""
    fleet = world.get(Fleet)
    if name not in fleet.row_of:
        known = [each for each, row in fleet.row_of.items() if fleet.cells.owner[row] == SCRIPT]
        raise RefusalError("no_vehicle", unknown_name("vehicle", name, known))
    return fleet.row_of[name]


def has_roads(world: World) -> bool:
    return len(world.get(City).roads.lanes) > 0


def is_standing(world: World, row: int) -> bool:
    return bool(world.get(Fleet).cells.speed[row] <= world.get(VehicleSettings).standing_below)


def let_go(world: World, row: int) -> None:
    """Take a vehicle from whatever guides it or holds its place."""
    if world.get(Fleet).cells.guide[row] == LANE:
        world.get(Driving).lift(row)
    world.get(Wheel).let_go(row)
    world.get(Parking).take_up(world, row)


def park(world: World, row: int) -> None:
    if row not in world.get(Parking).discs:
        let_go(world, row)
        world.get(Wheel).park(world, row)


def take_wheel(world: World, row: int) -> None:
    if row not in world.get(Wheel).off_lane:
        let_go(world, row)
        world.get(Wheel).take(world, row)


def spot_near(world: World, at: Position, length_m: float, within_m: float) -> Spot | None:
    """Where a vehicle would be on the nearest lane, with its middle by `at`."""
    found = world.get(Driving).lane_near(world, at.x, at.y) if has_roads(world) else None
    return None if found is None or found[2] > within_m else _ahead(world, found, length_m)


def spot_beside(world: World, row: int) -> Spot | None:
    """The place that an off-lane vehicle can pull into, on a lane that runs its way."""
    cells = world.get(Fleet).cells
    facing = heading(cells.facing_x[row], cells.facing_y[row])
    found = world.get(Driving).lane_near(
        world, cells.x[row], cells.y[row], cells.level[row], facing
    )
    if found is None or found[2] > world.get(WheelSettings).join_within_m:
        return None
    return _ahead(world, found, cells.length_m[row])


def _ahead(world: World, middle: tuple[int, float, float], length_m: float) -> Spot:
    lane, at_m, _ = middle
    lane_m = float(world.get(City).roads.lanes["length_m"][lane])
    return lane, min(max(at_m + length_m / 2.0, length_m), lane_m)


def pull_in(world: World, row: int, spot: Spot) -> bool:
    """Join a lane from where it is, unless that would not be safe just now."""
    fleet, driving = world.get(Fleet), world.get(Driving)
    was = fleet.rows[row].copy()
    fleet.cells.guide[row] = FREE  # While it looks, it is no obstacle to itself.
    is_safe = driving.fits(world, *spot, float(was["speed"]), float(was["length_m"]))
    fleet.cells.guide[row] = int(was["guide"])
    if not is_safe:
        return False
    let_go(world, row)
    driving.place(world, row, *spot, float(was["speed"]))
    world.get(Wheel).merge(world, row, was)
    return True


def stand_on(world: World, row: int, spot: Spot) -> None:
    """Park along a lane, at once."""
    let_go(world, row)
    world.get(Driving).place(world, row, *spot, 0.0)
    park(world, row)


def gap_m(world: World, row: int, at: Position) -> float:
    """From a point to a vehicle's side; 0 inside it."""
    cells = world.get(Fleet).cells
    to_x, to_y = at.x - cells.x[row], at.y - cells.y[row]
    along_m = abs(to_x * cells.facing_x[row] + to_y * cells.facing_y[row])
    across_m = abs(to_y * cells.facing_x[row] - to_x * cells.facing_y[row])
    return length(
        max(along_m - cells.length_m[row] / 2.0, 0.0), max(across_m - cells.width_m[row] / 2.0, 0.0)
    )
