"""Vehicles that nobody drives: they are parked, and wrecks and deserted ones are cleared away."""

import attrs

from vw_runtime.core.decisions import compared
from vw_runtime.core.entity import System
from vw_runtime.core.maths import heading, length, turn_between
from vw_runtime.core.world import World
from vw_runtime.entities.cabins import Cabin, Cabins
from vw_runtime.entities.cameras import Cameras
from vw_runtime.entities.occupants import cabin_of, make_real
from vw_runtime.entities.parking import Parking
from vw_runtime.entities.people import Activity, change_routine
from vw_runtime.entities.vehicle_doors import get_out
from vw_runtime.entities.vehicle_guidance import park
from vw_runtime.entities.vehicle_settings import CrashSettings, VehicleSettings
from vw_runtime.entities.vehicles import is_in_service, remove_vehicle
from vw_runtime.motion.bodies import AMBIENT, EVENT, PLAYER, SCRIPT, Bodies
from vw_runtime.motion.driving.fleet import PARKED, TRACK, Fleet


def wreck(world: World, row: int, cause: int) -> None:
    """It stops dead, and its driver is one more passenger."""
    cabin = cabin_of(world, row)
    make_real(world, row, cause)
    _desert(world, row, cabin)
    cabin.wrecked, cabin.moved_by = True, cause
    if cabin.driver is not None:
        driver, cabin.driver = world.get(Bodies).row_of[cabin.driver], None
        change_routine(world, driver, Activity.RIDE, cause, reason="crashed")
    world.get(Cabins).attend(world, row, attended=False)


def _desert(world: World, row: int, cabin: Cabin) -> None:
    cells = world.get(Fleet).cells
    park(world, row)
    cabin.deserted_frame = world.frame
    if cells.owner[row] == AMBIENT:
        cells.owner[row] = EVENT


@attrs.define(eq=False)
class Wrecks(System):
    def fingerprint(self) -> object:
        return 0

    def post_physics(self, world: World) -> None:
        cabins = world.get(Cabins).by_row
        if not cabins:
            return
        if (world.frame - 1) % world.clock.frames_in(world.get(VehicleSettings).check_every_s):
            return
        for row, cabin in list(cabins.items()):
            if cabin.unattended and cabin.driver is None:
                _look_after(world, row, cabin)
        guide, parking = world.get(Fleet).cells.guide, world.get(Parking)
        parked = (row for row in cabins if guide[row] == PARKED and row not in parking.discs)
        if bare := [row for row in parked if not is_in_service(world, row)]:
            parking.set_down(world, bare)


def _look_after(world: World, row: int, cabin: Cabin) -> None:
    cells, bodies, settings = world.get(Fleet).cells, world.get(Bodies), world.get(CrashSettings)
    if cells.guide[row] not in (PARKED, TRACK) and cells.speed[row] == 0.0:
        if cells.owner[row] == SCRIPT:
            park(world, row)
        else:
            _desert(world, row, cabin)
    if cabin.deserted_frame is None:
        return
    since_s = (world.frame - cabin.deserted_frame) * world.dt
    reason = "crashed" if cabin.wrecked else "deserted"
    for name in cabin.riders[::-1] if since_s >= settings.get_out_s else ():
        if bodies.cells.kind[bodies.row_of[name]] != PLAYER:
            get_out(world, bodies.row_of[name], reason, cabin.moved_by)
    has_actor = any(bodies.cells.owner[bodies.row_of[name]] == SCRIPT for name in cabin.riders)
    if since_s >= settings.clear_after_s and not has_actor and not _is_watched(world, row):
        numbers = compared(since_s, settings.clear_after_s, "crash.clear_after_s")
        remove_vehicle(world, row, "cleared", cabin.moved_by, **numbers)


def _is_watched(world: World, row: int) -> bool:
    cells, settings = world.get(Fleet).cells, world.get(CrashSettings)
    for rig in world.get(Cameras).rigs:
        to_x, to_y = cells.x[row] - rig.x, cells.y[row] - rig.y
        aside = abs(turn_between(rig.facing, heading(to_x, to_y)))
        in_cone = aside <= rig.fov / 2.0 + settings.view_margin_degrees
        if length(to_x, to_y) <= (settings.seen_within_m if in_cone else settings.clear_beyond_m):
            return True
    return False
