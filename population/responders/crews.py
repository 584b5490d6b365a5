"""Makes a unit's people and its vehicle, and moves people while they are the population's."""

import attrs

from population.lod.manager import LodManager
from population.names import unused_name
from population.responders.journeys import Entrance, rows_of
from population.responders.settings import ResponderSettings
from vw_runtime import World
from vw_runtime.core.maths import length
from vw_runtime.entities import people
from vw_runtime.entities.cabins import Cabin, Cabins
from vw_runtime.entities.call_outs import Unit, UnitKind, tell
from vw_runtime.entities.identity import identity_of
from vw_runtime.entities.occupants import board
from vw_runtime.entities.people import Activity
from vw_runtime.entities.vehicle_doors import doors_of
from vw_runtime.entities.vehicle_guidance import gap_m
from vw_runtime.entities.vehicle_models import model_of
from vw_runtime.entities.vehicle_settings import VehicleSettings
from vw_runtime.entities.vehicles import create_vehicle, fit_vehicle
from vw_runtime.motion.bodies import Bodies, Kind, Owner, Status
from vw_runtime.motion.driving.fleet import Fleet
from vw_runtime.motion.walking import Walking
from vw_runtime.navigation.answers import Position

SPAWNED = "called_out"


@attrs.define(eq=False)
class Roster:
    """The last number that each stem was given."""

    numbers: dict[str, int] = attrs.Factory(dict)

    def next_name(self, world: World, stem: str) -> str:
        name, self.numbers[stem] = unused_name(world, stem, self.numbers.get(stem, 0))
        return name


def kind_of(world: World, unit: Unit) -> UnitKind:
    return world.tuning.all(UnitKind)[unit.kind]


def vehicle_stem(model: str) -> str:
    return model.replace("_", "-")


def add_member(
    world: World, roster: Roster, unit: Unit, at: Position, vehicle: int | None = None
) -> int:
    kind = kind_of(world, unit)
    who = identity_of(world, roster.next_name(world, kind.stem), kind.archetype)
    row, spawned = people.create_person(world, who, Kind.PED, at, SPAWNED, unit.record)
    routine = Activity.STAND
    if vehicle is None:
        world.get(Walking).face(row, unit.to.x, unit.to.y)
    else:
        world.get(Cabins).seat(world, row, vehicle, driving=not unit.members)
        routine = Activity.RIDE if unit.members else Activity.DRIVE
    people.start_routine(world, row, routine, "spawned", spawned)
    people.take_over(world, row)
    world.get(LodManager).fit(world, row)
    unit.members.append(who.name)
    return row


def add_vehicle(world: World, roster: Roster, unit: Unit, owner: Owner, at: Position) -> int:
    model = kind_of(world, unit).vehicle
    assert model is not None
    unit.vehicle = roster.next_name(world, vehicle_stem(model))
    row = create_vehicle(world, unit.vehicle, model, owner, at, SPAWNED, unit.record)
    world.get(Cabins).by_row[row] = Cabin()  # So that it brings no people of its own.
    return row


def add_crew(world: World, roster: Roster, unit: Unit, vehicle: int, at: Position) -> None:
    fit_vehicle(world, vehicle, unit.record)
    for _ in range(min(kind_of(world, unit).people, model_of(world, vehicle).seats)):
        add_member(world, roster, unit, at, vehicle)


def set_out(world: World, unit: Unit, entrance: Entrance, by: str) -> None:
    at = entrance.beyond or entrance.at
    told = {"by": by, "people": len(unit.members), "x": round(at.x, 2), "y": round(at.y, 2)}
    tell(world, unit, "unit.set_out", entrance.reason, None, **told)
    unit.state = "travelling"


def standing(world: World, names: list[str]) -> list[int]:
    """The rows of those who are neither down nor aboard."""
    cells = world.get(Bodies).cells
    return [row for row in rows_of(world, names) if not (cells.condition[row] or cells.riding[row])]


def drop_tasks(world: World, names: list[str], cause: int) -> None:
    for row in standing(world, names):
        people.change_routine(world, row, Activity.STAND, cause, reason="released")
        world.get(Walking).stop(row)


def send(world: World, row: int, to: Position, speed: float) -> None:
    """Have someone who stands idle walk. Whoever is reacting to something is left to it."""
    walking = world.get(Walking)
    if world.get(Bodies).cells.activity[row] == Activity.STAND:
        walking.set_pace(row, speed)
        if walking.status(row) != Status.MOVING:
            walking.go_to(world, row, to)


def stride(world: World, row: int, to: Position, speed: float) -> bool:
    """One frame's step in a straight line, where there is no ground to search. True once there."""
    cells, walking = world.get(Bodies).cells, world.get(Walking)
    east, north = to.x - cells.x[row], to.y - cells.y[row]
    left_m = length(east, north)
    share = min(speed * world.dt / max(left_m, 1e-9), 1.0)
    walking.face(row, to.x, to.y)
    at = Position(cells.x[row] + east * share, cells.y[row] + north * share, to.level)
    walking.stop(row)
    walking.teleport(world, row, at)
    cells.speed[row] = speed if share < 1.0 else 0.0
    return share == 1.0


def usable_car(world: World, vehicle: str | None, members: list[str]) -> int | None:
    """Its row, unless it is gone, wrecked, or at its wheel is a stranger or someone who is down."""
    row = world.get(Fleet).row_of.get(vehicle or "")
    if row is None:
        return None
    cabin = world.get(Cabins).by_row[row]
    if cabin.wrecked or cabin.driver not in (None, *members):
        return None
    bodies = world.get(Bodies)
    return None if cabin.driver and bodies.cells.condition[bodies.row_of[cabin.driver]] else row


def is_at_hand(world: World, car: int, members: list[str]) -> bool:
    bodies, within_m = world.get(Bodies), world.get(ResponderSettings).car_within_m
    rows = standing(world, members)
    return bool(rows) and all(gap_m(world, car, bodies.position(row)) <= within_m for row in rows)


def get_aboard(world: World, car: int, members: list[str], speed: float, cause: int) -> bool:
    """Walk them to the car and seat them; the first there drives. True when none is left."""
    bodies, cabin = world.get(Bodies), world.get(Cabins).by_row[car]
    settings = world.get(VehicleSettings)
    for row in standing(world, members):
        at = bodies.position(row)
        if gap_m(world, car, at) <= settings.door_out_m + settings.reach_m:
            board(world, row, car, "script", cause, driving=cabin.driver is None)
        elif doors := doors_of(world, car, driving=False):
            send(world, row, min(doors, key=lambda d: length(d.x - at.x, d.y - at.y)), speed)
    return not standing(world, members)
