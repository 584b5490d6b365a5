"""People at stops: where they wait, which passers-by come to, and how counts step off as people."""

from collections.abc import Collection, Iterator

import numpy as np

from population.crowd_source import CrowdSource
from population.transit.doors import landings
from population.transit.passenger import Passenger
from population.transit.run import NO_BODY, Run, now_s
from population.transit.settings import TransitSettings
from population.transit.system import boarders, is_watched
from population.transit.watching import distance_m
from vw_runtime import World
from vw_runtime.city.model import City
from vw_runtime.city.transit.timetable import Course, Timetable
from vw_runtime.core.maths import length
from vw_runtime.entities import occupants, people
from vw_runtime.entities.cabins import Cabins
from vw_runtime.entities.identity import Identity
from vw_runtime.entities.people import Activity
from vw_runtime.motion.bodies import AMBIENT, Bodies, Kind
from vw_runtime.motion.walking import Walking
from vw_runtime.navigation.answers import Position
from vw_runtime.navigation.navigator import spot_near
from vw_runtime.navigation.spots import spot_grid

_ASIDE_M = 3.5  # From the middle of a lane or track to where people wait.
_QUEUE_M = 10.0


def waiting_place(world: World, course: Course, call: int, name: str) -> Position:
    """On the pavement, somewhere beside where the vehicle will stand."""
    along_m = course.calls[call].along_m - _QUEUE_M * world.draws.unit("waiting place", name)
    (x0, y0, _), (x, y, level) = course.point_at(along_m - 1.0), course.point_at(along_m)
    left = _ASIDE_M * course.calls[call].side / (length(x - x0, y - y0) or 1.0)
    at = Position(x - (y - y0) * left, y + (x - x0) * left, level)
    if (index := spot_near(world, at, at.x, at.y)) < 0:
        return at
    spot = world.get(City).derived(spot_grid).spots[index]
    return Position(float(spot["x"]), float(spot["y"]), level)


def send_to_stop(
    world: World, row: int, number: int, call: int, reason: str, cause: int | None
) -> Passenger:
    timetable, name = world.get(Timetable), world.get(Bodies).names[row]
    trip, vehicle = timetable.trips[number], timetable.names[number]
    course, due_s = timetable.courses[trip.course], round(trip.departs_s[call] - now_s(world))
    fields = {"line": course.line, "stop": course.calls[call].stop, "due_s": due_s}
    record = world.journal.story("transit.awaited", name, reason, cause, vehicle=vehicle, **fields)
    people.change_routine(world, row, Activity.STAND, record, reason="transit")
    world.get(Walking).stop(row)
    goal = waiting_place(world, course, call, name)
    return Passenger(name, vehicle, number, call, goal, record, world.frame)


def gather(world: World, run: Run, busy: Collection[str]) -> Iterator[Passenger]:
    """At a watched stop, those who board are the nearest strollers, so nobody has to appear."""
    if run.row == NO_BODY or run.gathered_for == run.call or run.is_done(world):
        return
    settings, course = world.get(TransitSettings), run.course(world)
    x, y, level = course.point_at(run.goal_m(world))
    due_s = run.trip(world).departs_s[run.call] - now_s(world)
    if due_s > settings.gather_s or not is_watched(world, x, y):
        return
    run.gathered_for, bodies = run.call, world.get(Bodies)
    rows = bodies.rows
    strolling = (rows["owner"] == AMBIENT) & (rows["activity"] == Activity.WANDER)
    nearest = sorted(
        (length(bodies.cells.x[row] - x, bodies.cells.y[row] - y), row)
        for row in np.flatnonzero(strolling & (rows["level"] == level)).tolist()
        if bodies.names[row] not in busy
    )
    for gap_m, row in nearest[: min(boarders(world, run), settings.most_agents)]:
        if gap_m <= settings.gather_within_m:
            yield send_to_stop(world, row, run.number, run.call, "watched_stop", run.record)


def let_one_off(world: World, run: Run) -> bool:
    """Whether there is ground for the vehicle's counts to step out on. One does, if it is clear."""
    found, rows = landings(world, run, run.open_side), world.get(Bodies).rows
    if not found or now_s(world) > run.to_s + world.get(TransitSettings).hold_doors_s:
        return False
    at = found[run.to_alight % len(found)]
    near = (np.abs(rows["x"] - at.x) < 0.6) & (np.abs(rows["y"] - at.y) < 0.6)
    if not (near & (rows["riding"] == 0)).any():
        who = world.get(CrowdSource).next_identity(world, "civilian", 0.0)
        step_out(world, run, who, at, "their_stop", run.record)
        run.load, run.to_alight = run.load - 1, run.to_alight - 1
    return True


def step_out(
    world: World, run: Run, who: Identity, at: Position, reason: str, cause: int | None
) -> int:
    """Someone who had no body gets one, outside a door. Returns its row."""
    row, spawned = people.create_person(world, who, Kind.PED, at, "alighted", cause)
    world.get(Bodies).cells.distance_m[row] = distance_m(world, at.x, at.y)
    occupants.cabin_of(world, run.row)
    world.get(Cabins).seat(world, row, run.row, driving=False)
    people.start_routine(world, row, Activity.RIDE, "spawned", spawned)
    record = tell(world, "transit.alighted", who.name, reason, spawned, run)
    occupants.alight(world, row, at, "transit", record)
    return row


def tell(
    world: World, event: str, name: str, reason: str | None, cause: int | None, run: Run
) -> int:
    fields = {"vehicle": run.name, "line": run.course(world).line, "stop": run.stop(world)}
    return world.journal.story(event, name, reason, cause, **fields)
