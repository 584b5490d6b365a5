"""A stalled train's passengers are led along the track to a platform, in single file.

No navmesh covers rails, so each walker is moved along a line that is laid when they step out.
"""

import attrs

from population.crowd_source import CrowdSource
from population.transit.doors import mesh_of, to_cabin, to_world
from population.transit.passengers import Passengers
from population.transit.run import NO_BODY, Run, now_s
from population.transit.settings import TransitSettings
from population.transit.stops import step_out, tell, waiting_place
from population.transit.system import Transit, is_watched, people_aboard
from population.transit.vehicles import is_lost
from vw_runtime import System, World, compared
from vw_runtime.core.maths import length
from vw_runtime.entities import occupants, people
from vw_runtime.entities.identity import identity_of
from vw_runtime.entities.people import Activity
from vw_runtime.entities.places import is_known
from vw_runtime.motion.bodies import SCRIPT, STILL, Bodies
from vw_runtime.motion.driving.fleet import Fleet
from vw_runtime.motion.walking import Walking
from vw_runtime.navigation.answers import Position

_CLEAR_OF_TRAIN_M = 3.0
_STRAYED_M = 1.0


@attrs.define(eq=False)
class Column:
    """Those who are leaving one train."""

    call: int  # Whose platform they make for.
    record: int
    to_step_out: int  # Counts that are yet to be people.
    next_s: float = 0.0
    has_leader: bool = False


@attrs.define(eq=False)
class TrackWalker:
    vehicle: str
    stop: str
    cause: int
    at: Position
    path: list[Position]


@attrs.define(eq=False)
class TrackWalks(System):
    columns: dict[str, Column] = attrs.Factory(dict)  # By trip.
    walkers: dict[str, TrackWalker] = attrs.Factory(dict)  # By name.

    def fingerprint(self) -> object:
        return len(self.walkers)  # The rest shows in the story and the bodies.

    def control(self, world: World) -> None:
        transit = world.get(Transit)
        if not transit.is_cycle:
            return
        stalled = {name: run for name, run in transit.runs.items() if run.is_stalled}
        self.columns = {name: each for name, each in self.columns.items() if name in stalled}
        for run in stalled.values():
            if run.name not in self.columns:
                self._consider(world, run)
            is_there = run.row != NO_BODY and not is_lost(world, run)
            if (
                is_there
                and (column := self.columns.get(run.name))
                and now_s(world) >= column.next_s
            ):
                self._let_one_out(world, run, column)
            run.on_track = any(each.vehicle == run.name for each in self.walkers.values())

    def physics(self, world: World) -> None:
        if not self.walkers:
            return
        bodies, pace = world.get(Bodies), world.get(TransitSettings).track_walk_mps
        cells = bodies.cells
        for name, walker in [*self.walkers.items()]:
            row = bodies.row_of.get(name)
            if row is None:
                del self.walkers[name]
            elif length(cells.x[row] - walker.at.x, cells.y[row] - walker.at.y) > _STRAYED_M:
                self._let_go(world, row, "strayed")
            elif cells.activity[row] in (Activity.UNCONSCIOUS, Activity.DEAD):
                self._let_go(world, row, "down")
            elif cells.mode[row] == STILL:
                is_free = cells.activity[row] == Activity.STAND
                _step(world, row, walker, pace * is_free)
                if not walker.path:
                    world.get(Walking).teleport(world, row, walker.at)
                    self._let_go(world, row, "arrived")

    def _consider(self, world: World, run: Run) -> None:
        settings, course, now = world.get(TransitSettings), run.course(world), now_s(world)
        if run.row != NO_BODY and world.get(Fleet).cells.speed[run.row]:
            run.moved_s = now
        if run.is_calling or not run.load or now - run.moved_s < settings.lead_off_s:
            return
        call = min(run.call, len(course.calls) - 1)
        record = world.journal.story(
            "transit.led_off",
            run.name,
            "no_power",
            run.record,
            line=course.line,
            stop=course.calls[call].stop,
            load=run.load,
            distance_m=round(abs(course.calls[call].along_m - run.from_m)),
            **compared(now - run.moved_s, settings.lead_off_s, "transit.lead_off_s"),
        )
        riders = people_aboard(world, run)
        is_seen = run.row != NO_BODY and (
            riders or is_watched(world, *course.point_at(run.from_m)[:2])
        )
        shown = min(run.load - riders, settings.most_led) if is_seen else 0
        self.columns[run.name] = Column(call, record, shown, has_leader=not is_seen)
        run.load = riders + shown

    def _let_one_out(self, world: World, run: Run, column: Column) -> None:
        """The conductor, then those who are people already, then the counts."""
        bodies, by_name = world.get(Bodies), world.get(Passengers).by_name
        riders = [each for each in by_name.values() if each.is_aboard and each.vehicle == run.name]
        conductor = f"{run.name}-conductor"
        if not column.has_leader and not is_known(world, conductor):
            who = identity_of(world, conductor, "civilian")
        elif riders:
            name, run.load = by_name.pop(riders[0].name).name, run.load - 1
            row, at = bodies.row_of[name], to_world(world, run, riders[0].at)
            path = _way_off(world, run, column.call, name, at)
            record = tell(world, "transit.alighted", name, "led_off", column.record, run)
            occupants.alight(world, row, at, "transit", record)
            self._set_off(world, run, column, row, path)
            return
        elif column.to_step_out:
            who = world.get(CrowdSource).next_identity(world, "civilian", 0.0)
            run.load, column.to_step_out = run.load - 1, column.to_step_out - 1
        else:
            return
        _, door, *path = _way_off(world, run, column.call, who.name, None)
        row = step_out(world, run, who, door, "led_off", column.record)
        people.change_routine(world, row, Activity.STAND, column.record, reason="transit")
        self._set_off(world, run, column, row, path)

    def _set_off(
        self, world: World, run: Run, column: Column, row: int, path: list[Position]
    ) -> None:
        bodies, stop = world.get(Bodies), run.course(world).calls[column.call].stop
        world.get(Walking).stop(row)
        bodies.cells.link[row] = -1
        walker = TrackWalker(run.name, stop, column.record, bodies.position(row), path)
        self.walkers[bodies.names[row]] = walker
        column.has_leader = True
        column.next_s = now_s(world) + world.get(TransitSettings).lead_each_s

    def _let_go(self, world: World, row: int, reason: str) -> None:
        bodies = world.get(Bodies)
        walker = self.walkers.pop(name := bodies.names[row])
        record = world.journal.story(
            "transit.left_track",
            name,
            reason,
            walker.cause,
            vehicle=walker.vehicle,
            stop=walker.stop,
        )
        if bodies.cells.mode[row] == STILL:
            bodies.cells.speed[row] = 0.0
        if bodies.cells.owner[row] != SCRIPT and bodies.cells.routine[row] == Activity.STAND:
            people.change_routine(world, row, Activity.WANDER, record, reason="released")


def _way_off(world: World, run: Run, call: int, name: str, seat: Position | None) -> list[Position]:
    """From the aisle, out by the door nearest to a seat or else to the platform, and on to that."""
    course, mesh = run.course(world), mesh_of(world, run)
    goal, goal_m = waiting_place(world, course, call, name), course.calls[call].along_m
    onward = 1.0 if goal_m >= run.from_m else -1.0
    clear_m = run.model(world).length_m / 2 + _CLEAR_OF_TRAIN_M
    is_beside = abs(goal_m - run.from_m) <= clear_m + _CLEAR_OF_TRAIN_M
    side = course.calls[call].side
    if is_beside:
        side = 1 if to_cabin(world, run, goal)[1] > 0.0 else -1
    from_m = to_cabin(world, run, seat)[0] if seat else goal_m - run.from_m
    steps = map(mesh.step_of, mesh.doors_on(side))
    ahead_m, aside_m = min(steps, key=lambda step: abs(step[0] - from_m))
    path = [to_world(world, run, point) for point in ((ahead_m, 0.0), (ahead_m, aside_m))]
    if is_beside:
        return [*path, goal]
    start_m = run.from_m + onward * clear_m
    low_m, high_m = sorted((start_m, goal_m))
    bends_m = [mark_m for mark_m in course.marks_m if low_m < mark_m < high_m][:: int(onward)]
    track = (Position(*course.point_at(at_m)) for at_m in (start_m, *bends_m, goal_m))
    past_the_end = to_world(world, run, (onward * (clear_m - _CLEAR_OF_TRAIN_M / 2), aside_m))
    return [*path, past_the_end, *track, goal]


def _step(world: World, row: int, walker: TrackWalker, speed: float) -> None:
    cells, left_m, at = world.get(Bodies).cells, speed * world.dt, walker.at
    while walker.path and left_m > 0.0:
        to = walker.path[0]
        gap_m = length(to.x - at.x, to.y - at.y)
        if gap_m <= left_m:
            at = walker.path.pop(0)
        else:
            east, north = (to.x - at.x) / gap_m, (to.y - at.y) / gap_m
            cells.facing_x[row], cells.facing_y[row] = east, north
            at = Position(at.x + east * left_m, at.y + north * left_m, at.level)
        left_m -= gap_m
    walker.at, cells.speed[row], cells.steered[row] = at, speed, 0
    cells.x[row], cells.y[row], cells.level[row] = at.x, at.y, at.level
