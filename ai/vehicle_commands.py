"""Commands for getting in and out of vehicles, and for driving them.

The `target` of a driving command is a vehicle or its driver, and by default the first player.
"""

from typing import Any, Literal

import attrs
from attrs import validators

from ai.commands import check_on_foot, give_task, has_errand, set_routine
from ai.task import Task, Tree
from ai.tasks import driving, entering
from vw_runtime import Command, RefusalError, Where, Who, World
from vw_runtime.entities import vehicle_guidance as guidance
from vw_runtime.entities.cabins import Cabins
from vw_runtime.entities.cameras import target_row
from vw_runtime.entities.commands import SPEED
from vw_runtime.entities.harm import check_up
from vw_runtime.entities.moves import note_move
from vw_runtime.entities.occupants import cabin_of, position_of
from vw_runtime.entities.places import locate
from vw_runtime.entities.vehicle_doors import can_take_wheel, check_entry, get_out
from vw_runtime.entities.vehicle_settings import VehicleSettings
from vw_runtime.entities.vehicles import check_private, claim_vehicle, is_in_service
from vw_runtime.motion.bodies import Bodies
from vw_runtime.motion.driving.fleet import LANE, Fleet
from vw_runtime.motion.driving.wheel import Wheel, cell_under


def _control(low: float) -> Any:
    within = validators.optional([validators.ge(low), validators.le(1.0)])
    return attrs.field(default=None, validator=within)


def _vehicle_around(world: World, person: int) -> int:
    if (vehicle := world.get(Cabins).vehicle_of.get(person)) is None:
        name = world.get(Bodies).names[person]
        raise RefusalError("on_foot", f"{name} is not in a vehicle; see enter_vehicle")
    return vehicle


def _driven(world: World, target: str | None) -> int:
    """The vehicle that a driving command is for."""
    fleet = world.get(Fleet)
    vehicle, person = fleet.row_of.get(target or ""), None
    if vehicle is None:
        person = target_row(world, target)
        vehicle = _vehicle_around(world, person)
    name, cabin = fleet.names[vehicle], cabin_of(world, vehicle)
    if person is not None:
        check_up(world, person)
    elif cabin.driver is not None:
        check_up(world, world.get(Bodies).row_of[cabin.driver])
    if cabin.wrecked:
        raise RefusalError("wrecked", f"{name} is a wreck")
    if person is not None and world.get(Cabins).driven_by(world, person) is None:
        raise RefusalError("not_driving", f"{world.get(Bodies).names[person]} is a passenger")
    if cabin.driver is None and cabin.unattended:
        raise RefusalError("no_driver", f"nobody is at the wheel of {name}")
    return vehicle


def _driver(world: World, vehicle: int, cause: int | None) -> str:
    claim_vehicle(world, vehicle, cause)
    if (driver := cabin_of(world, vehicle).driver) is None:
        raise RefusalError("no_driver", "its driver's name is in use")
    return driver


def _start_trip(world: World, target: str | None, task: Task, cause: int | None) -> None:
    vehicle, fleet = _driven(world, target), world.get(Fleet)
    is_off_lane = guidance.has_roads(world) and fleet.cells.guide[vehicle] != LANE
    if is_off_lane and guidance.spot_beside(world, vehicle) is None:
        name = fleet.names[vehicle]
        raise RefusalError("no_lane_near", f"no lane runs the way that {name} faces, beside it")
    give_task(world, _driver(world, vehicle, cause), Tree.PRIMARY, task, cause)


@attrs.frozen
class DriveTo(Command):
    """Drive to the kerb nearest a place, and stand. Where there are no roads, go straight there."""

    to: Where
    target: Who | None = None
    speed: float | None = attrs.field(default=None, validator=SPEED)

    def apply(self, world: World, cause: int | None) -> None:
        goal, within_m = locate(world, self.to), world.get(VehicleSettings).lane_within_m
        if guidance.has_roads(world) and not guidance.spot_near(world, goal, 0.0, within_m):
            place = f"[{goal.x:g}, {goal.y:g}]"
            raise RefusalError("no_lane_near", f"no lane is within {within_m:g} m of {place}")
        _start_trip(world, self.target, driving.DriveTo(goal=goal, speed=self.speed), cause)


@attrs.frozen
class Cruise(Command):
    """Follow the lanes from now on, at the limit or else wanting `speed`."""

    target: Who | None = None
    speed: float | None = attrs.field(default=None, validator=SPEED)

    def apply(self, world: World, cause: int | None) -> None:
        if not guidance.has_roads(world):
            raise RefusalError("no_lane_near", "this city has no roads; use steer or drive_to")
        _start_trip(world, self.target, driving.Cruise(speed=self.speed), cause)


@attrs.frozen
class Steer(Command):
    """Leave the lanes and work the controls. Each is held until it is given again.
    A negative throttle reverses, and positive steering turns left."""

    throttle: float | None = _control(-1.0)
    brake: float | None = _control(0.0)
    steering: float | None = _control(-1.0)
    target: Who | None = None

    def apply(self, world: World, cause: int | None) -> None:
        vehicle, fleet, wheel = _driven(world, self.target), world.get(Fleet), world.get(Wheel)
        if (
            fleet.cells.guide[vehicle] == LANE
            and cell_under(world, position_of(world, vehicle)) < 0
        ):
            name = fleet.names[vehicle]
            raise RefusalError("not_drivable", f"{name} can only follow its lane here")
        driver = _driver(world, vehicle, cause)
        if has_errand(world, driver):
            set_routine(world, driver, driving.Drive(), cause)
            wheel.set_controls(vehicle, 0.0, 0.0, 0.0)
        guidance.take_wheel(world, vehicle)
        wheel.set_controls(vehicle, self.throttle, self.brake, self.steering)
        cabin_of(world, vehicle).moved_by = cause
        note_move(world, driver, cause)


@attrs.frozen
class Drive(Steer):
    """Another name for `steer`."""


@attrs.frozen
class EnterVehicle(Command):
    """Walk to a standing vehicle, by default the nearest, and get in: at the wheel if that can be
    had. An ambient one becomes script-owned, and its people get out for a new driver."""

    vehicle: Who | None = None
    target: Who | None = None
    seat: Literal["driver", "passenger"] | None = None

    def apply(self, world: World, cause: int | None) -> None:
        check_on_foot(world, self.target)
        if self.vehicle is None:
            row = _nearest_standing(world, target_row(world, self.target))
        else:
            row = guidance.vehicle_named(world, self.vehicle)
        at_wheel = can_take_wheel(world, row) if self.seat is None else self.seat == "driver"
        check_entry(world, row, driving=at_wheel)
        task = entering.EnterVehicle(world.get(Fleet).names[row], at_wheel)
        give_task(world, self.target, Tree.PRIMARY, task, cause)


def _nearest_standing(world: World, person: int) -> int:
    at, within_m = world.get(Bodies).position(person), world.get(VehicleSettings).look_within_m
    gaps = [
        (gap_m, row)
        for row in world.get(Fleet).row_of.values()
        if guidance.is_standing(world, row)
        and (gap_m := guidance.gap_m(world, row, at)) <= within_m
        and not (is_in_service(world, row) or cabin_of(world, row).wrecked)
    ]
    if not gaps:
        raise RefusalError("no_vehicle", f"no vehicle stands within {within_m:g} m")
    return min(gaps)[1]


@attrs.frozen
class LeaveVehicle(Command):
    """Get out of a standing vehicle."""

    target: Who | None = None

    def apply(self, world: World, cause: int | None) -> None:
        person = target_row(world, self.target)
        check_up(world, person)
        vehicle = _vehicle_around(world, person)
        name = world.get(Fleet).names[vehicle]
        check_private(world, vehicle)
        if not guidance.is_standing(world, vehicle):
            raise RefusalError("vehicle_moving", f"{name} is moving; stop it first")
        if not get_out(world, person, "command", cause):
            raise RefusalError("not_walkable", f"there is nowhere to stand beside {name}")


VEHICLE_COMMANDS = (DriveTo, Cruise, Steer, Drive, EnterVehicle, LeaveVehicle)
