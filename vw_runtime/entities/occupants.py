"""Getting in and out, and the people who come with a vehicle: pretend, until it is real."""

from vw_runtime.core.records import Link, StoryEvent
from vw_runtime.core.world import World
from vw_runtime.entities import people
from vw_runtime.entities.cabins import Cabin, Cabins
from vw_runtime.entities.identity import identity_of
from vw_runtime.entities.people import Activity
from vw_runtime.entities.vehicle_models import model_of
from vw_runtime.motion.bodies import AMBIENT, EVENT, SCRIPT, Bodies, Kind
from vw_runtime.motion.driving.fleet import Fleet
from vw_runtime.motion.walking import Walking
from vw_runtime.navigation.answers import Position

OCCUPANT_EVENTS = (
    StoryEvent(
        "vehicle.entered",
        "Someone got into a vehicle.",
        ("vehicle", "seat", "x", "y"),
        choices={"seat": ("driver", "passenger")},
        usual_reasons=("command", "script"),
        says="{entity} got into {vehicle}",
        follows=(Link("task.started", {"task": ("enter_vehicle",)}),),
    ),
    StoryEvent(
        "vehicle.left",
        "Someone got out of a vehicle.",
        ("vehicle", "x", "y"),
        usual_reasons=(
            *("command", "crashed", "deserted", "turned_out", "vehicle_removed", "teleported"),
        ),
        says="{entity} got out of {vehicle}",
    ),
)


def position_of(world: World, vehicle: int) -> Position:
    cells = world.get(Fleet).cells
    return Position(cells.x[vehicle], cells.y[vehicle], cells.level[vehicle])


def own_driver(vehicle_name: str) -> str:
    return f"{vehicle_name}-driver"


def cabin_of(world: World, vehicle: int) -> Cabin:
    """At first it holds the vehicle's own people, who follow from its name and the seed."""
    cabins = world.get(Cabins).by_row
    if vehicle not in cabins:
        name, model = world.get(Fleet).names[vehicle], model_of(world, vehicle)
        own = [own_driver(name)] + [
            f"{name}-passenger-{seat}"
            for seat in range(1, min(model.companions + 1, model.seats))
            if world.draws.unit("companion", name, seat) < model.companion_chance
        ]
        cabins[vehicle] = Cabin(pretend=list(own), own=own)
    return cabins[vehicle]


def make_real(world: World, vehicle: int, cause: int | None) -> None:
    """Give the pretend occupants rows, and the driver an entity and a brain."""
    cabin, bodies = cabin_of(world, vehicle), world.get(Bodies)
    driver = own_driver(world.get(Fleet).names[vehicle])
    for name in [n for n in cabin.pretend if n not in bodies.row_of and world.named(n) is None]:
        cabin.pretend.remove(name)
        who = identity_of(world, name, model_of(world, vehicle).crew)
        at = position_of(world, vehicle)
        row, spawned = people.create_person(world, who, Kind.PED, at, "vehicle_real", cause)
        bodies.cells.owner[row] = EVENT
        driving = name == driver and not cabin.wrecked
        world.get(Cabins).seat(world, row, vehicle, driving=driving)
        routine = Activity.DRIVE if driving else Activity.RIDE
        people.start_routine(world, row, routine, "spawned", spawned)
        if driving:
            people.give_brain(world, people.give_entity(world, row))


def make_pretend(world: World, vehicle: int, reason: str, cause: int | None) -> None:
    """Only its own people can be pretend, and not those that a script has taken over."""
    bodies, cabin = world.get(Bodies), world.get(Cabins).by_row.get(vehicle)
    if cabin is None:
        return
    for name in [name for name in cabin.riders if name in cabin.own]:
        if bodies.cells.owner[bodies.row_of[name]] != SCRIPT:
            cabin.pretend.append(name)
            people.remove_person(world, bodies.row_of[name], reason, cause)


def board(
    world: World,
    person: int,
    vehicle: int,
    reason: str,
    cause: int | None,
    *,
    driving: bool = False,
) -> int:
    """Put someone in a vehicle, from wherever they stand. Returns the record's id."""
    bodies, seat = world.get(Bodies), "driver" if driving else "passenger"
    record = _tell(world, "vehicle.entered", person, vehicle, reason, cause, seat=seat)
    cabin_of(world, vehicle)
    world.get(Walking).stop(person)
    bodies.cells.link[person], bodies.cells.steered[person] = -1, 0
    world.get(Cabins).seat(world, person, vehicle, driving=driving)
    routine = Activity.DRIVE if driving else Activity.RIDE
    people.change_routine(world, person, routine, record, reason="boarded")
    return record


def alight(world: World, person: int, at: Position, reason: str, cause: int | None) -> int:
    """Take someone out, to stand at `at`. Ambient people then wander. Returns the record's id."""
    cells, vehicle = world.get(Bodies).cells, world.get(Cabins).vehicle_of[person]
    is_own = world.get(Bodies).names[person] in cabin_of(world, vehicle).own
    world.get(Cabins).vacate(world, person)
    world.get(Walking).teleport(world, person, at)
    if is_own and cells.owner[person] == EVENT:
        cells.owner[person] = AMBIENT
    record = _tell(world, "vehicle.left", person, vehicle, reason, cause)
    routine = Activity.STAND if cells.owner[person] == SCRIPT else Activity.WANDER
    people.change_routine(world, person, routine, record, reason="alighted")
    return record


def _tell(
    world: World, event: str, person: int, vehicle: int, reason: str, cause: int | None, **more: str
) -> int:
    bodies, name = world.get(Bodies), world.get(Fleet).names[vehicle]
    fields = {"vehicle": name, **bodies.placed(person), **more}
    return world.journal.story(event, bodies.names[person], reason, cause, **fields)
