"""Takes away those who are no longer wanted: back the way they came, until nobody would see."""

from population.responders import crews
from population.responders.by_air import aircraft_named, fly_away, is_far_from_cameras
from population.responders.by_road import join_lane
from population.responders.journeys import NO_DOOR, Departure, Journey, rows_of
from population.responders.on_foot import use_door
from population.responders.settings import ResponderSettings
from population.traffic.keyhole import Sight
from vw_runtime import World
from vw_runtime.core.maths import length
from vw_runtime.entities import people
from vw_runtime.entities.cabins import Cabins
from vw_runtime.entities.call_outs import AIR_LEVEL, Unit
from vw_runtime.entities.people import Activity
from vw_runtime.entities.vehicles import remove_vehicle
from vw_runtime.motion.bodies import Bodies, Owner, Status
from vw_runtime.motion.driving.fleet import Fleet
from vw_runtime.motion.driving.system import Driving
from vw_runtime.motion.walking import Walking

REMOVED = "stood_down"
_HOME_M = 0.9  # With the gap between a doorstep and its door, still at that door.


def depart(world: World, unit: Unit, journey: Journey, unit_id: int | None) -> Departure:
    assert journey.entrance is not None
    members, vehicle = list(unit.members), unit.vehicle
    going = Departure(
        unit_id, members, vehicle, journey.entrance, unit.record, world.frame, "walking"
    )
    crews.drop_tasks(world, members, unit.record)
    car = crews.usable_car(world, vehicle, members)
    if unit.airborne:
        going.stage, going.velocity = "flying", journey.velocity
    elif journey.stage == "walking_in":
        going.stage = "walking_out"
    elif car is not None and (
        crews.is_at_hand(world, car, members) or not crews.standing(world, members)
    ):
        going.stage = "boarding"
    return going


def move(world: World, going: Departure) -> None:
    """Every frame, for those whom neither the ground nor the lanes carry."""
    if going.stage == "flying" and (row := aircraft_named(world, going.vehicle)) is not None:
        going.velocity = fly_away(world, row, going.velocity, going.entrance.at)
    elif going.stage == "walking_out" and going.entrance.beyond is not None:
        for row in crews.standing(world, going.members):
            crews.stride(world, row, going.entrance.beyond, world.get(Bodies).cells.walk_speed[row])


def see_off(world: World, going: Departure) -> bool:
    """True when all have gone."""
    _give_up_the_fallen(world, going)
    lasted_s = (world.frame - going.since_frame) * world.dt
    if going.stage == "boarding":
        _board(world, going, lasted_s)
    elif going.stage == "walking":
        _walk_home(world, going)
    if lasted_s >= world.get(ResponderSettings).linger_s:
        _remove_the_unseen(world, going)
    return not going.members and going.vehicle is None


def _give_up_the_fallen(world: World, going: Departure) -> None:
    """They stay where they lie, as anybody's body does."""
    bodies, kept = world.get(Bodies), []
    for row in rows_of(world, going.members):
        is_grounded = not bodies.cells.riding[row] and bodies.cells.level[row] != AIR_LEVEL
        if bodies.cells.condition[row] and is_grounded:
            bodies.cells.owner[row], bodies.cells.routine[row] = Owner.AMBIENT, Activity.WANDER
        else:
            kept.append(bodies.names[row])
    going.members = kept


def _board(world: World, going: Departure, lasted_s: float) -> None:
    car, cells = crews.usable_car(world, going.vehicle, going.members), world.get(Bodies).cells
    if car is None or not going.members:
        going.stage = "walking"
        return
    speed = cells.walk_speed[rows_of(world, going.members)[0]]
    if not crews.get_aboard(world, car, going.members, speed, going.record):
        going.stage = "walking" if lasted_s > world.get(ResponderSettings).board_s else "boarding"
    elif world.get(Cabins).by_row[car].driver is not None and join_lane(world, car):
        world.get(Cabins).attend(world, car, attended=True)
        world.get(Driving).roam(world, car)
        world.get(Fleet).cells.pace[car], going.stage = 1.0, "driving"


def _walk_home(world: World, going: Departure) -> None:
    bodies, home, rows = world.get(Bodies), going.entrance, crews.standing(world, going.members)
    cells = bodies.cells
    gaps_m = [length(cells.x[row] - home.at.x, cells.y[row] - home.at.y) for row in rows]
    if home.beyond is not None and rows and max(gaps_m) <= _HOME_M * len(rows):
        going.stage = "walking_out"
        return
    for row, gap_m in zip(rows, gaps_m, strict=True):
        is_home, has_way_out = gap_m <= _HOME_M, home.door != NO_DOOR or home.beyond is not None
        if is_home and home.door != NO_DOOR:
            people.remove_person(world, row, "door", use_door(world, row, home, "in", going.record))
        elif (is_home and not has_way_out) or world.get(Walking).status(row) == Status.FAILED:
            if people.routine_of(world, row) != Activity.WANDER:
                people.change_routine(world, row, Activity.WANDER, going.record, reason="released")
        elif not is_home:
            crews.send(world, row, home.at, cells.walk_speed[row])


def _remove_the_unseen(world: World, going: Departure) -> None:
    bodies, fleet, sight = world.get(Bodies), world.get(Fleet), Sight.now(world)
    vehicle = fleet.row_of.get(going.vehicle or "")
    riders = [] if vehicle is None else world.get(Cabins).by_row[vehicle].riders
    if vehicle is None or any(name not in going.members for name in riders):
        going.vehicle = None  # Whoever has taken it keeps it.
    else:
        x, y = fleet.cells.x[vehicle], fleet.cells.y[vehicle]
        flies = going.stage == "flying"
        if is_far_from_cameras(world, x, y) if flies else not sight.would_notice(x, y):
            for row in rows_of(world, riders):
                people.remove_person(world, row, REMOVED, going.record)
            remove_vehicle(world, vehicle, REMOVED, going.record)
            going.vehicle = None
    for row in rows_of(world, going.members):
        at = bodies.position(row)
        is_free = going.vehicle is None or not bodies.cells.riding[row]
        if is_free and (at.level == AIR_LEVEL or not sight.would_notice(at.x, at.y)):
            people.remove_person(world, row, REMOVED, going.record)
    going.members = [name for name in going.members if name in bodies.row_of]
