"""Units that drive: to the kerb nearest the place, or until walking would be quicker."""

from population.responders import crews
from population.responders.entrances import station_near
from population.responders.journeys import Entrance, Journey, deliver, rows_of
from population.responders.kerbs import (
    Kerb,
    by_road_s,
    can_pull_up,
    can_walk_from,
    driving_on_s,
    is_joined,
    kerbs_by,
    running_s,
    shortest,
)
from population.responders.on_foot import is_law
from population.responders.settings import ResponderSettings
from population.traffic.emergency import roads_about, unseen_room_on
from population.traffic.priority import hurry_signals
from vw_runtime import World
from vw_runtime.city.model import City
from vw_runtime.core.decisions import compared
from vw_runtime.core.maths import length
from vw_runtime.entities import vehicle_guidance as guidance
from vw_runtime.entities.cabins import Cabins
from vw_runtime.entities.call_outs import Unit, tell
from vw_runtime.entities.vehicle_doors import get_out
from vw_runtime.entities.vehicle_models import VehicleModel
from vw_runtime.motion.bodies import Bodies, Owner, Status
from vw_runtime.motion.driving.fleet import LANE, Fleet
from vw_runtime.motion.driving.system import Driving

_STATION_ROADS = 6  # Tried before any other.
_PICKY_TRIES = 30  # After these, twice as long a way will do.


def try_setting_out(world: World, roster: crews.Roster, unit: Unit, journey: Journey) -> None:
    """Tries one road a frame."""
    settings, model = world.get(ResponderSettings), crews.kind_of(world, unit).vehicle
    length_m = world.tuning.all(VehicleModel)[model or ""].length_m
    kerbs = kerbs_by(world, unit.to)
    if not kerbs or (journey.tried == 0 and not is_joined(world, kerbs[0], unit.to)):
        go_on_foot(world, unit, journey, "no_road")
    elif journey.tried >= settings.roads_tried:
        numbers = compared(journey.tried, settings.roads_tried, "responders.roads_tried")
        go_on_foot(world, unit, journey, "no_start", **numbers)
    elif found := _next_start(world, unit, journey, kerbs, length_m):
        lane, at_m, entrance = found
        row = crews.add_vehicle(world, roster, unit, Owner.SCRIPT, entrance.at)
        world.get(Driving).place(world, row, lane, at_m, 0.0)
        crews.add_crew(world, roster, unit, row, entrance.at)
        journey.entrance = entrance
        crews.set_out(world, unit, entrance, "road")
        journey.begin(world, "driving")
        _route(world, unit, journey, row)


def go_on_foot(world: World, unit: Unit, journey: Journey, reason: str, **numbers: object) -> None:
    tell(world, unit, "unit.replaced", reason, None, **numbers)
    unit.state, unit.members, unit.vehicle, journey.on_foot = "asked", [], None, True
    journey.begin(world, "asked")


def _next_start(
    world: World, unit: Unit, journey: Journey, kerbs: list[Kerb], length_m: float
) -> tuple[int, float, Entrance] | None:
    settings, to, tried = world.get(ResponderSettings), unit.to, journey.tried
    journey.tried += 1
    station = station_near(world, to, settings.road_station_m) if is_law(world, unit) else None
    from_m = settings.road_from_m
    if station is not None and tried < _STATION_ROADS:
        reason, roads = "station", roads_about(world, station.x, station.y, 0.0, length_m)
    else:
        tried -= _STATION_ROADS * (station is not None)
        reason, roads = "out_of_view", roads_about(world, to.x, to.y, from_m, length_m)
    if not len(roads):
        return None
    road = int(roads[tried % len(roads)])
    last_m = next((at_m for each, at_m in kerbs if each == road), None)
    if (room := unseen_room_on(world, road, length_m, last_m)) is None:
        return None
    lane, at_m, at = room
    drive_m, straight_m = shortest(world, (road, at_m), kerbs)[0], length(at.x - to.x, at.y - to.y)
    longest_m = settings.detour * from_m * (1 if tried < _PICKY_TRIES else 2)
    longest_m = settings.road_station_m if reason == "station" else longest_m
    if drive_m > longest_m or straight_m <= settings.get_out_within_m:
        return None
    return lane, at_m, Entrance(at, reason)


def _route(world: World, unit: Unit, journey: Journey, car: int) -> None:
    cells, lanes = world.get(Fleet).cells, world.get(City).roads.lanes
    if not (kerbs := kerbs_by(world, unit.to)):
        _stop(world, journey, car, "no_route")
        return
    is_turning = lanes["source"][cells.lane[car]] >= 0
    start = int(lanes["road"][cells.lane[car]]), 0.0 if is_turning else cells.at_m[car]
    road, at_m = shortest(world, start, kerbs)[1]
    world.get(Driving).drive_to(world, car, road, at_m, unit.record)
    cells.pace[car] = world.get(ResponderSettings).pace
    journey.routed_to, journey.since_frame = unit.to, world.frame


def join_lane(world: World, car: int) -> bool:
    """Whether it is on a lane, or has just found room to pull into one."""
    if world.get(Fleet).cells.guide[car] == LANE:
        return True
    spot = guidance.spot_beside(world, car)
    return spot is not None and guidance.pull_in(world, car, spot)


def get_back_in(world: World, unit: Unit, journey: Journey) -> None:
    """If the car is at hand, and would be quicker."""
    car = crews.usable_car(world, unit.vehicle, unit.members)
    if car is None or not crews.is_at_hand(world, car, unit.members):
        return
    spot, kerbs = guidance.spot_beside(world, car), kerbs_by(world, unit.to)
    if spot is None or not kerbs:
        return
    road = int(world.get(City).roads.lanes["road"][spot[0]])
    drive_m, kerb = shortest(world, (road, spot[1]), kerbs)
    if by_road_s(world, drive_m, kerb, unit.to) < running_s(world, car, unit.to):
        crews.drop_tasks(world, unit.members, unit.record)
        unit.state = "travelling"
        journey.begin(world, "boarding")


def look_after(world: World, unit: Unit, journey: Journey) -> bool:
    """For a crew who are getting in, driving or stopping. False if they are stranded."""
    settings = world.get(ResponderSettings)
    car = crews.usable_car(world, unit.vehicle, unit.members)
    if car is None:
        journey.stops_for, journey.numbers = "car_lost", {}
        return _get_out(world, unit, journey)
    if journey.stage == "boarding":
        if crews.get_aboard(world, car, unit.members, settings.run_mps, unit.record):
            journey.begin(world, "driving")
        elif (lasted_s := journey.lasted_s(world)) > settings.board_s:
            numbers = compared(lasted_s, settings.board_s, "responders.board_s")
            _stop(world, journey, car, "too_slow", **numbers)
    elif journey.stage == "driving":
        _drive(world, unit, journey, car)
    if journey.stage == "stopping" and guidance.is_standing(world, car):
        return can_walk_from(world, car, unit.to) and _get_out(world, unit, journey)
    return True


def _drive(world: World, unit: Unit, journey: Journey, car: int) -> None:
    settings, cells, to = world.get(ResponderSettings), world.get(Fleet).cells, unit.to
    left_m, was = length(to.x - cells.x[car], to.y - cells.y[car]), journey.routed_to
    if not guidance.is_standing(world, car):
        journey.moved_frame = world.frame
    stood_s = (world.frame - journey.moved_frame) * world.dt
    patience_s = settings.patience_s + settings.patience_s_per_m * left_m
    if stood_s > patience_s:
        _stop(
            world, journey, car, "stuck", **compared(stood_s, patience_s, "responders.patience_s")
        )
    elif not join_lane(world, car):
        return
    elif was is None or length(to.x - was.x, to.y - was.y) > settings.reroute_beyond_m:
        _route(world, unit, journey, car)
    elif cells.status[car] == Status.FAILED:
        _stop(world, journey, car, "no_route")
    elif cells.status[car] == Status.ARRIVED:
        _stop(world, journey, car, "kerb")
    else:
        for junction in hurry_signals(
            world, car, settings.priority_within_m, settings.least_green_s
        ):
            world.journal.story("unit.favoured", unit.vehicle, None, unit.record, junction=junction)
        _consider_getting_out(world, unit, journey, car, left_m)


def _consider_getting_out(
    world: World, unit: Unit, journey: Journey, car: int, left_m: float
) -> None:
    settings, cells, to = world.get(ResponderSettings), world.get(Fleet).cells, unit.to
    if not can_pull_up(world, car):
        return
    is_near = left_m <= settings.short_cut_m and cells.level[car] == to.level
    run_s = running_s(world, car, to)
    if is_near and left_m <= settings.get_out_within_m and can_walk_from(world, car, to):
        _stop(world, journey, car, "kerb")
    elif is_near and run_s < (drive_s := driving_on_s(world, car, to)):
        if can_walk_from(world, car, to):
            _stop(world, journey, car, "short_cut", **compared(drive_s, run_s))
    elif (lasted_s := journey.lasted_s(world)) > settings.longest_drive_s:
        numbers = compared(lasted_s, settings.longest_drive_s, "responders.longest_drive_s")
        _stop(world, journey, car, "too_slow", **numbers)


def _stop(world: World, journey: Journey, car: int, reason: str, **numbers: float | str) -> None:
    world.get(Cabins).attend(world, car, attended=False)
    journey.begin(world, "stopping")
    journey.stops_for, journey.numbers = reason, numbers


def let_out(world: World, unit: Unit, names: list[str]) -> list[str]:
    """Those who are up get out of a standing car. Returns those who are still aboard."""
    bodies, cabins = world.get(Bodies), world.get(Cabins)
    for row in reversed(rows_of(world, names)):
        is_able = bodies.cells.riding[row] and not bodies.cells.condition[row]
        if is_able and guidance.is_standing(world, cabins.vehicle_of[row]):
            get_out(world, row, "deployed", unit.record)
    return [bodies.names[row] for row in rows_of(world, names) if bodies.cells.riding[row]]


def _get_out(world: World, unit: Unit, journey: Journey) -> bool:
    aboard, vehicle_of = let_out(world, unit, unit.members), world.get(Cabins).vehicle_of
    if not all(guidance.is_standing(world, vehicle_of[row]) for row in rows_of(world, aboard)):
        return True
    if not crews.standing(world, unit.members):
        return False
    journey.left_aboard = aboard
    unit.members.sort(key=aboard.__contains__)  # Someone who is on their feet leads.
    deliver(world, unit, journey, journey.stops_for, **journey.numbers)
    return True
