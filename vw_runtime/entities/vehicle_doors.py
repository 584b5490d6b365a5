"""Who may get into a vehicle, and where people stand to get in and out."""

from vw_runtime.city.model import City
from vw_runtime.core.commands import RefusalError
from vw_runtime.core.maths import length
from vw_runtime.core.world import World
from vw_runtime.entities.cabins import Cabins
from vw_runtime.entities.occupants import alight, board, cabin_of
from vw_runtime.entities.vehicle_guidance import is_standing, park
from vw_runtime.entities.vehicle_models import model_of
from vw_runtime.entities.vehicle_settings import VehicleSettings
from vw_runtime.entities.vehicles import check_private, claim_vehicle
from vw_runtime.motion.bodies import SCRIPT, Bodies
from vw_runtime.motion.driving.fleet import Fleet
from vw_runtime.navigation.answers import Position
from vw_runtime.navigation.ground import Ground
from vw_runtime.navigation.mesh_queries import snap

_DOORS_APART_M = 1.0


def doors_of(world: World, vehicle: int, *, driving: bool, back_m: float = 0.0) -> list[Position]:
    """Ground on either side: first the driver's side for a driver, and the kerb's for others."""
    cells, settings = world.get(Fleet).cells, world.get(VehicleSettings)
    east, north, level = cells.facing_x[vehicle], cells.facing_y[vehicle], cells.level[vehicle]
    out_m = cells.width_m[vehicle] / 2.0 + settings.door_out_m
    out_m *= 1.0 if driving == (world.get(City).drive_on == "right") else -1.0
    found = []
    for left_m in (out_m, -out_m):
        x = cells.x[vehicle] - east * back_m - north * left_m
        y = cells.y[vehicle] - north * back_m + east * left_m
        cell, on_x, on_y = snap(world.get(Ground).mesh, x, y, level, settings.reach_m)
        if cell >= 0:
            found.append((length(on_x - x, on_y - y), Position(float(on_x), float(on_y), level)))
    return [door for _, door in sorted(found, key=lambda each: each[0])]


def get_out(world: World, person: int, reason: str, cause: int | None) -> bool:
    """Step out beside the vehicle; False if there is no ground to step onto."""
    cabins, name = world.get(Cabins), world.get(Bodies).names[person]
    vehicle = cabins.vehicle_of[person]
    cabin = cabins.by_row[vehicle]
    place = min(cabin.riders.index(name), world.get(Fleet).cells.length_m[vehicle] / 2.0)
    doors = doors_of(world, vehicle, driving=cabin.driver == name, back_m=place * _DOORS_APART_M)
    if doors:
        alight(world, person, doors[0], reason, cause)
    return bool(doors)


def can_take_wheel(world: World, vehicle: int) -> bool:
    """A driver who came with the vehicle can be turned out, but not a script's."""
    bodies, cabin = world.get(Bodies), cabin_of(world, vehicle)
    return cabin.driver is None or bodies.cells.owner[bodies.row_of[cabin.driver]] != SCRIPT


def check_entry(world: World, vehicle: int, *, driving: bool) -> None:
    name, cabin = world.get(Fleet).names[vehicle], cabin_of(world, vehicle)
    check_private(world, vehicle)
    if cabin.wrecked:
        raise RefusalError("wrecked", f"{name} is a wreck")
    if not is_standing(world, vehicle):
        raise RefusalError("vehicle_moving", f"{name} is moving; wait until it stands")
    if driving and not can_take_wheel(world, vehicle):
        raise RefusalError("seat_taken", f'{name} has a driver; give seat = "passenger"')
    aboard = len(cabin.riders) + len(cabin.pretend) + (not cabin.driver and cabin.unattended)
    if not driving and aboard >= model_of(world, vehicle).seats:
        raise RefusalError("vehicle_full", f"{name} has no free seat")


def get_in(
    world: World, person: int, vehicle: int, reason: str, cause: int | None, *, driving: bool
) -> None:
    """An ambient vehicle becomes script-owned. A new driver turns its own people out."""
    claim_vehicle(world, vehicle, cause)
    if driving:
        park(world, vehicle)
        cabin = cabin_of(world, vehicle)
        for name in [name for name in cabin.riders[::-1] if name in cabin.own]:
            own = world.get(Bodies).row_of[name]
            if not get_out(world, own, "turned_out", cause):
                alight(world, own, world.get(Bodies).position(person), "turned_out", cause)
    board(world, person, vehicle, reason, cause, driving=driving)
