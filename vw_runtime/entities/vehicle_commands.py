"""Adding a script-owned vehicle, and moving one at once."""

from typing import Annotated, Literal

import attrs
from attrs import validators

from vw_runtime.core.commands import Command, RefusalError, Where, Who
from vw_runtime.core.maths import direction
from vw_runtime.core.records import Named
from vw_runtime.core.world import World
from vw_runtime.entities.cabins import Cabin, Cabins
from vw_runtime.entities.occupants import board, cabin_of, own_driver
from vw_runtime.entities.people import row_named, take_over
from vw_runtime.entities.places import is_known, locate
from vw_runtime.entities.vehicle_guidance import (
    let_go,
    park,
    pull_in,
    spot_near,
    stand_on,
)
from vw_runtime.entities.vehicle_models import VehicleModel
from vw_runtime.entities.vehicle_settings import VehicleSettings
from vw_runtime.entities.vehicles import claim_vehicle, create_vehicle, fit_vehicle
from vw_runtime.motion.bodies import Owner, Tier
from vw_runtime.motion.driving.fleet import LANE, WHEEL, Fleet
from vw_runtime.motion.driving.wheel import Wheel, cell_under
from vw_runtime.navigation.answers import Position
from vw_runtime.navigation.ground import Ground


@attrs.frozen
class AddVehicle(Command):
    """Add a parked, script-owned vehicle. With no `facing` it stands along the nearest lane.
    It is empty, unless it has a named `driver` or is `occupied` by people of its own."""

    name: str = attrs.field(validator=validators.min_len(1))
    at: Where
    facing: float | None = None
    kind: Literal["vehicle"] = "vehicle"
    model: Annotated[str, Named("vehicle_model")] = "car"
    tier: Literal["near", "mid", "far"] | None = None
    driver: Who | None = None
    occupied: bool = False

    def apply(self, world: World, cause: int | None) -> None:
        self._check_names(world)
        driver = None if self.driver is None else row_named(world, self.driver)
        if driver in world.get(Cabins).vehicle_of:
            raise RefusalError("in_vehicle", f"{self.driver} is in another vehicle")
        at, spot = locate(world, self.at), None
        if self.facing is None:
            length_m = world.tuning.all(VehicleModel)[self.model].length_m
            spot = spot_near(world, at, length_m, world.get(VehicleSettings).lane_within_m)
        at = at if spot else _on_ground(world, at)
        row = create_vehicle(world, self.name, self.model, Owner.SCRIPT, at, "script", cause)
        cells = world.get(Fleet).cells
        cells.facing_x[row], cells.facing_y[row] = direction(self.facing or 0.0)
        cells.tier[row] = Tier[(self.tier or "near").upper()]
        cells.tier_forced[row] = int(self.tier is not None)
        if spot:
            stand_on(world, row, spot)
        if not self.occupied:
            world.get(Cabins).by_row[row] = Cabin()
            world.get(Cabins).attend(world, row, attended=False)
        fit_vehicle(world, row, cause)
        if driver is not None:
            take_over(world, driver)
            board(world, driver, row, "script", cause, driving=True)

    def _check_names(self, world: World) -> None:
        if self.occupied and self.driver is not None:
            raise RefusalError("seat_taken", "an occupied vehicle has its own driver; give one")
        for name in (self.name, own_driver(self.name))[: 1 + self.occupied]:
            if is_known(world, name) or world.named(name) is not None:
                raise RefusalError("name_taken", f"something is already called {name!r}")


def _on_ground(world: World, at: Position) -> Position:
    cell = cell_under(world, at)
    if cell < 0:
        raise RefusalError("not_drivable", f"a vehicle cannot stand at [{at.x:g}, {at.y:g}]")
    return Position(at.x, at.y, int(world.get(Ground).mesh.cells["level"][cell]))


def teleport_vehicle(world: World, row: int, to: Position, cause: int | None) -> None:
    """It keeps its riders and its controls. One that was on a lane goes to the nearest lane."""
    cells, spot = world.get(Fleet).cells, None
    if (guide := cells.guide[row]) == LANE:
        spot = spot_near(world, to, cells.length_m[row], world.get(VehicleSettings).lane_within_m)
    to = to if spot else _on_ground(world, to)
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
