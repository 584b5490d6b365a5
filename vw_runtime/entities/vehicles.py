"""A vehicle's life as a row and an entity. Callers decide when; this does it."""

from typing import Any, ClassVar

import attrs

from vw_runtime.core.commands import RefusalError
from vw_runtime.core.entity import Entity
from vw_runtime.core.records import StoryEvent
from vw_runtime.core.world import World
from vw_runtime.entities.cabins import Cabins
from vw_runtime.entities.occupants import alight, cabin_of, make_pretend, make_real, position_of
from vw_runtime.entities.ped import NO_ROW
from vw_runtime.entities.people import Activity
from vw_runtime.entities.vehicle_guidance import let_go
from vw_runtime.entities.vehicle_models import VehicleModel, model_of
from vw_runtime.motion.bodies import EVENT, NEAR, SCRIPT, Bodies, Owner
from vw_runtime.motion.driving.fleet import Fleet
from vw_runtime.motion.driving.wheel import Wheel
from vw_runtime.navigation.answers import Position

VEHICLE_CLAIMED = StoryEvent(
    "vehicle.claimed",
    "A vehicle left the traffic, and is script-owned from now on.",
    reasons=("command",),
    says="{entity} became script-owned",
)


@attrs.define(eq=False)
class Vehicle(Entity):
    """Real and script-owned vehicles have one. Its body is `row` of `Fleet`, and it has no AI."""

    digested_each_frame: ClassVar[bool] = False

    row: int = NO_ROW

    def retire(self, world: World) -> None:
        if self.row != NO_ROW and not world.is_shut_down:
            row, self.row = self.row, NO_ROW
            _release(world, row, None)


def create_vehicle(
    world: World,
    name: str,
    model: str,
    owner: Owner,
    at: Position,
    reason: str,
    cause: int | None,
) -> int:
    """A row for a new superdummy, parked at `at` and facing east."""
    fleet, sort = world.get(Fleet), world.tuning.all(VehicleModel)[model]
    row = fleet.claim(name, sort.length_m, sort.width_m)
    cells = fleet.cells
    cells.model[row], cells.owner[row] = sort.key, owner
    cells.max_acceleration[row], cells.top_speed[row] = sort.acceleration, sort.top_speed
    cells.x[row], cells.y[row], cells.level[row] = at.x, at.y, at.level
    _tell(world, "entity.spawned", row, reason, cause)
    return row


def remove_vehicle(world: World, row: int, reason: str, cause: int | None, **decided: Any) -> None:
    """Its own people go with it. Anyone else aboard is left standing where it was."""
    _take_entity(world, row)
    _release(world, row, _tell(world, "entity.removed", row, reason, cause, **decided))


def fit_vehicle(world: World, row: int, cause: int | None = None) -> None:
    """Give a vehicle the entity, driver and occupants of its tier and owner."""
    fleet = world.get(Fleet)
    if fleet.cells.tier[row] == NEAR or fleet.cells.owner[row] == SCRIPT:
        if world.named(fleet.names[row]) is None:
            world.add(Vehicle(row, name=fleet.names[row]), reason=None)
        model = model_of(world, row)
        world.get(Wheel).fit(world, row, model.wheelbase_m, model.full_throttle)
        make_real(world, row, cause)
    else:
        _take_entity(world, row)
        if not _carries_the_unconscious(world, row):  # The pretend would forget their harm.
            make_pretend(world, row, "vehicle_dummy", cause)


def _carries_the_unconscious(world: World, row: int) -> bool:
    bodies, cabin = world.get(Bodies), world.get(Cabins).by_row.get(row)
    riders = [bodies.row_of[name] for name in cabin.riders] if cabin else []
    return any(bodies.cells.activity[rider] == Activity.UNCONSCIOUS for rider in riders)


def is_in_service(world: World, row: int) -> bool:
    """As a bus is: it has an owner who is neither the traffic nor a script."""
    cabin = world.get(Cabins).by_row.get(row)
    is_deserted = cabin is not None and cabin.deserted_frame is not None
    return world.get(Fleet).cells.owner[row] == EVENT and not is_deserted


def check_private(world: World, row: int) -> None:
    if is_in_service(world, row):
        name = world.get(Fleet).names[row]
        raise RefusalError("in_service", f"{name} runs a service; passengers use board and alight")


def claim_vehicle(world: World, row: int, cause: int | None) -> None:
    """Make a vehicle script-owned: it keeps its entity and people, and is never culled."""
    check_private(world, row)
    fleet, cabin = world.get(Fleet), cabin_of(world, row)
    cabin.deserted_frame = cabin.deserted_frame if cabin.wrecked else None
    if fleet.cells.owner[row] != SCRIPT:
        fleet.cells.owner[row] = SCRIPT
        told = world.journal.story("vehicle.claimed", fleet.names[row], "command", cause)
        fit_vehicle(world, row, told)


def _take_entity(world: World, row: int) -> None:
    entity = world.find(world.named(world.get(Fleet).names[row]))
    if isinstance(entity, Vehicle) and entity.row == row:
        entity.row = NO_ROW
        world.remove(entity.handle, reason=None)


def _release(world: World, row: int, cause: int | None) -> None:
    cabins = world.get(Cabins)
    if row in cabins.by_row:
        make_pretend(world, row, "vehicle_removed", cause)
        for name in list(cabins.by_row[row].riders):
            person = world.get(Bodies).row_of[name]
            alight(world, person, position_of(world, row), "vehicle_removed", cause)
        del cabins.by_row[row]
    let_go(world, row)
    world.get(Fleet).release(row)


def _tell(world: World, event: str, row: int, reason: str, cause: int | None, **more: Any) -> int:
    fleet = world.get(Fleet)
    return world.journal.story(
        event, fleet.names[row], reason, cause, kind="vehicle", **fleet.placed(row), **more
    )
