"""The command that adds a script-owned vehicle."""

from typing import Annotated, Literal

import attrs
from attrs import validators

from population.lod.manager import LodManager
from population.names import is_taken
from vw_runtime import Command, RefusalError, Where, World
from vw_runtime.core.commands import Who
from vw_runtime.core.maths import direction
from vw_runtime.core.records import Named
from vw_runtime.entities.cabins import Cabin, Cabins
from vw_runtime.entities.occupants import board, own_driver
from vw_runtime.entities.people import row_named, take_over
from vw_runtime.entities.places import locate
from vw_runtime.entities.vehicle_guidance import stand_on
from vw_runtime.entities.vehicle_models import VehicleModel
from vw_runtime.entities.vehicle_places import Footprint, find_room
from vw_runtime.entities.vehicles import create_vehicle, fit_vehicle
from vw_runtime.motion.bodies import Owner, Tier
from vw_runtime.motion.driving.fleet import Fleet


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
        model, facing = world.tuning.all(VehicleModel)[self.model], direction(self.facing or 0.0)
        if not model.on_roads:
            raise RefusalError("not_drivable", f"the model {self.model!r} does not go by road")
        wanted = Footprint(locate(world, self.at), facing, model.length_m, model.width_m)
        at, spot = find_room(world, wanted, on_lane=self.facing is None)
        row = create_vehicle(world, self.name, self.model, Owner.SCRIPT, at, "script", cause)
        cells = world.get(Fleet).cells
        cells.facing_x[row], cells.facing_y[row] = facing
        if spot:
            stand_on(world, row, spot)
        if not self.occupied:
            world.get(Cabins).by_row[row] = Cabin()
            world.get(Cabins).attend(world, row, attended=False)
        fit_vehicle(world, row, cause)
        if self.tier is not None:
            world.get(LodManager).force_vehicle(world, row, Tier[self.tier.upper()], cause)
        if driver is not None:
            take_over(world, driver)
            board(world, driver, row, "script", cause, driving=True)

    def _check_names(self, world: World) -> None:
        if self.occupied and self.driver is not None:
            raise RefusalError("seat_taken", "an occupied vehicle has its own driver; give one")
        for name in (self.name, own_driver(self.name))[: 1 + self.occupied]:
            if is_taken(world, name):
                raise RefusalError("name_taken", f"something is already called {name!r}")
