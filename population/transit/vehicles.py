"""A trip's vehicle: a bus that drives among the traffic, or a train moved along its rails."""

import math
from collections.abc import Iterable

from population.names import is_taken
from population.traffic.keyhole import Sight
from population.traffic.priority import hurry_signals
from population.transit.run import NO_BODY, Run, now_s
from population.transit.settings import TransitSettings
from population.transit.watching import distance_m, would_show
from vw_runtime import World, compared
from vw_runtime.city.model import City
from vw_runtime.city.transit.feed import Mode
from vw_runtime.city.transit.timetable import Course
from vw_runtime.core.maths import length
from vw_runtime.entities.cabins import Cabins
from vw_runtime.entities.vehicles import create_vehicle, remove_vehicle
from vw_runtime.motion.bodies import Owner, Status
from vw_runtime.motion.driving.fleet import LANE, TRACK, Fleet
from vw_runtime.motion.driving.system import Driving
from vw_runtime.navigation.answers import Position

_OFFSETS_TRIED_M = (*range(0, -180, -12), 15, 30, 45)


def embody(world: World, run: Run, others: Iterable[Run]) -> str:
    """Give a trip its vehicle, where it is or nearby. Returns why not, if it cannot."""
    course, model, here_m = run.course(world), run.model(world), run.along_m(world)
    if is_taken(world, run.name):
        return "name_taken"
    if course.mode is Mode.TRAIN and _is_track_taken(world, course, others):
        return "track_taken"
    is_still = run.is_calling or run.is_stalled
    tried = [here_m] if is_still else [here_m + offset_m for offset_m in _OFFSETS_TRIED_M]
    sight, problem = Sight.now(world), "in_view"
    nose_m = model.length_m / 2 if course.mode is Mode.TRAIN else 0.0
    for along_m in tried:
        ends = (course.point_at(along_m + nose_m - back_m)[:2] for back_m in (model.length_m, 0.0))
        if not 0.0 <= along_m <= run.goal_m(world) or would_show(sight, *ends):
            continue
        problem = "no_room"
        braking_mps = math.sqrt(2.0 * model.acceleration * max(run.goal_m(world) - along_m, 0.0))
        speed = 0.0 if run.is_stalled else min(braking_mps, run.best_mps(world))
        if course.mode is Mode.TRAIN:
            cells = _create(world, run, along_m).cells
            cells.guide[run.row], cells.speed[run.row] = TRACK, speed
            _pose_train(world, run)
            return ""
        if _place_bus(world, run, along_m, speed):
            return ""
    return problem


def _is_track_taken(world: World, course: Course, others: Iterable[Run]) -> bool:
    stretches = {way // 2 for way in course.ways}
    courses = (other.course(world) for other in others if other.row != NO_BODY)
    return any(w // 2 in stretches for c in courses if c.mode is Mode.TRAIN for w in c.ways)


def _create(world: World, run: Run, along_m: float) -> Fleet:
    at, fleet = Position(*run.course(world).point_at(along_m)), world.get(Fleet)
    model = run.model(world).name
    run.row = create_vehicle(world, run.name, model, Owner.EVENT, at, "timetable", run.record)
    run.vehicle_id, run.from_m, run.held_back_s = fleet.cells.id[run.row], along_m, 0.0
    fleet.cells.distance_m[run.row] = distance_m(world, at.x, at.y)
    return fleet


def _place_bus(world: World, run: Run, along_m: float, speed: float) -> bool:
    course, driving = run.course(world), world.get(Driving)
    way = course.way_at(along_m)
    road, at_m = world.get(City).roads.roads[course.ways[way]], along_m - course.way_starts_m[way]
    if at_m > road["length_m"]:
        return False
    lane, length_m = int(road["first_lane"]), run.model(world).length_m
    safe_mps = driving.safe_speed(world, lane, at_m, length_m)
    if safe_mps < 0.0:
        return False
    _create(world, run, along_m).cells.is_bus[run.row] = 1
    driving.place(world, run.row, lane, at_m, min(speed, safe_mps))
    if run.is_calling:
        driving.hold(run.row, True)
    else:
        send_on(world, run)
    return True


def dissolve(world: World, run: Run) -> None:
    """The trip carries on from where its vehicle was."""
    cells, settings = world.get(Fleet).cells, world.get(TransitSettings)
    if run.is_done(world):
        remove_vehicle(world, run.row, "trip_ended", run.record)
    else:
        far_m = distance_m(world, cells.x[run.row], cells.y[run.row])
        limit_m = settings.body_within_m + settings.body_kept_m
        decided = compared(
            min(far_m, 1e9), limit_m, "transit.body_within_m transit.body_kept_m", "m"
        )
        remove_vehicle(world, run.row, "dissolved", run.record, **decided)
    run.row, run.open_side = NO_BODY, 0
    if not run.is_calling:
        run.set_out(world, run.from_m, now_s(world))


def is_lost(world: World, run: Run) -> bool:
    """Wrecked, taken over or removed."""
    cells = world.get(Fleet).cells
    if cells.id[run.row] != run.vehicle_id or cells.owner[run.row] != Owner.EVENT:
        return True
    return cells.guide[run.row] not in (LANE, TRACK)


def send_on(world: World, run: Run) -> None:
    """Start a bus for its next call, or away after its last."""
    course, driving = run.course(world), world.get(Driving)
    if course.mode is Mode.TRAIN:
        return
    cabin = world.get(Cabins).by_row.get(run.row)
    driving.hold(run.row, cabin is not None and cabin.unattended)
    goal_m = run.goal_m(world)
    first, last = course.way_at(run.from_m), course.way_at(goal_m)
    if run.is_cancelled:
        driving.roam(world, run.row)
    else:
        at_m = None if run.is_done(world) else goal_m - course.way_starts_m[last]
        driving.follow(world, run.row, course.ways[first : last + 1], at_m, run.record)


def progress(world: World, run: Run) -> Status:
    """Note how far a vehicle has come. A bus on a detour stays where it left its course."""
    course, cells, goal_m = run.course(world), world.get(Fleet).cells, run.goal_m(world)
    if course.mode is Mode.TRAIN:
        return Status.ARRIVED if run.from_m >= goal_m else Status.MOVING
    lane = world.get(City).roads.lanes[cells.lane[run.row]]
    if lane["source"] < 0:
        for way in range(course.way_at(run.from_m), course.way_at(goal_m) + 1):
            if course.ways[way] == lane["road"]:
                run.from_m = min(course.way_starts_m[way] + cells.at_m[run.row], goal_m)
                break
    return Status(cells.status[run.row])


def ask_for_green(world: World, run: Run) -> None:
    """A bus with no time to spare for a red light has the next signals hurry round to it."""
    cells, row, settings = world.get(Fleet).cells, run.row, world.get(TransitSettings)
    due_s = now_s(world) + (run.goal_m(world) - run.from_m) / settings.bus_mps
    if (
        cells.guide[row] != LANE
        or due_s + settings.lead_signal_s < run.trip(world).arrives_s[run.call]
    ):
        return
    for junction in hurry_signals(world, row, settings.priority_within_m, settings.least_green_s):
        world.journal.story("transit.favoured", run.name, None, run.record, junction=junction)


def move_train(world: World, run: Run) -> None:
    cells, rate = world.get(Fleet).cells, run.model(world).acceleration
    left_m = run.goal_m(world) - run.from_m
    braking_mps = math.sqrt(2.0 * rate * max(left_m, 0.0))
    top_mps = world.get(TransitSettings).train_mps if run.is_done(world) else run.best_mps(world)
    gain_mps = (-rate if run.is_stalled else rate) * world.dt
    speed = min(max(cells.speed[run.row] + gain_mps, 0.0), braking_mps, top_mps)
    run.from_m = min(run.from_m + speed * world.dt, run.goal_m(world))
    cells.speed[run.row] = speed if run.from_m < run.goal_m(world) else 0.0
    _pose_train(world, run)


def _pose_train(world: World, run: Run) -> None:
    course, cells, row = run.course(world), world.get(Fleet).cells, run.row
    half_m = run.model(world).wheelbase_m / 2
    x0, y0, _ = course.point_at(run.from_m - half_m)
    x1, y1, _ = course.point_at(run.from_m + half_m)
    chord_m = length(x1 - x0, y1 - y0) or 1.0
    cells.x[row], cells.y[row] = (x0 + x1) / 2, (y0 + y1) / 2
    cells.facing_x[row], cells.facing_y[row] = (x1 - x0) / chord_m, (y1 - y0) / chord_m
    cells.level[row] = course.point_at(run.from_m)[2]
