"""The passengers who are people: those whom a script sends, and those at a watched stop."""

import contextlib

import attrs

from population.transit import stops
from population.transit.doors import mesh_of, to_cabin, to_world
from population.transit.passenger import Passenger, Stage, nearest_landing
from population.transit.run import Run, now_s
from population.transit.settings import TransitSettings
from population.transit.system import Transit
from population.transit.vehicles import is_lost
from vw_runtime import Command, System, World
from vw_runtime.core.maths import length
from vw_runtime.entities import occupants, people
from vw_runtime.entities.cabins import Cabins
from vw_runtime.entities.cameras import Cameras
from vw_runtime.entities.people import Activity
from vw_runtime.motion.bodies import SCRIPT, Bodies, Status
from vw_runtime.motion.walking import Walking
from vw_runtime.navigation.answers import NoPathError, Position
from vw_runtime.navigation.cabin_mesh import gap_m

_THERE_M = 1.2
_ON_ANOTHER_ERRAND = (Activity.WALK_TO, Activity.WANDER, Activity.SIT)


@attrs.define(eq=False)
class Passengers(System):
    by_name: dict[str, Passenger] = attrs.Factory(dict)

    def fingerprint(self) -> object:
        return len(self.by_name)  # The rest shows in the bodies.

    def control(self, world: World) -> None:
        transit = world.get(Transit)
        if not transit.is_cycle or not (transit.runs or self.by_name):
            return
        for run in transit.runs.values():
            run.is_wanted = False
            run.is_in_use = bool(run.to_alight) and stops.let_one_off(world, run)
            for passenger in stops.gather(world, run, self.by_name):
                self.by_name[passenger.name] = passenger
        for passenger in [*self.by_name.values()]:
            self._attend(world, passenger, transit.runs.get(passenger.vehicle))

    def pre_physics(self, world: World) -> None:
        """A rider's walk is on the vehicle's mesh, so the ground's search must not see it."""
        if self.by_name and (requests := world.get(Walking).requests):
            for passenger, run, row in self._aboard(world):
                if row in requests:
                    _walk_from_cabin(world, passenger, run, row)

    def post_physics(self, world: World) -> None:
        if not self.by_name or not (aboard := self._aboard(world)):
            return
        for passenger, run, row in aboard:
            passenger.step(world, run)
            if passenger.path:
                continue
            if passenger.stage is Stage.ALIGHTING:
                self._step_out(world, passenger, run, row)
            elif world.get(Walking).status(row) is Status.MOVING:
                world.get(Walking).arrive(row)
        world.get(Cameras).post_physics(world)

    def _aboard(self, world: World) -> list[tuple[Passenger, Run, int]]:
        runs, row_of, aboard = world.get(Transit).runs, world.get(Bodies).row_of, []
        for passenger in self.by_name.values():
            run, row = runs.get(passenger.vehicle), row_of.get(passenger.name, -1)
            if passenger.is_aboard and run and world.get(Cabins).vehicle_of.get(row) == run.row:
                aboard.append((passenger, run, row))
        return aboard

    def _attend(self, world: World, passenger: Passenger, run: Run | None) -> None:
        bodies = world.get(Bodies)
        row = bodies.row_of.get(passenger.name, -1)
        if passenger.is_aboard and run and world.get(Cabins).vehicle_of.get(row) == run.row:
            _ride(world, passenger, run)
        elif passenger.is_aboard or row < 0:
            del self.by_name[passenger.name]
            if run and passenger.is_aboard:
                run.load -= 1
        elif passenger.since_frame == world.frame:
            pass  # Their brain has yet to drop what it was doing.
        elif reason := _why_missed(world, passenger, run, row):
            self._miss(world, passenger, row, reason)
        elif bodies.cells.activity[row] == Activity.STAND:
            self._wait(world, passenger, run, row)
        if run and passenger.name in self.by_name and bodies.cells.owner[row] == SCRIPT:
            run.is_wanted = True

    def _wait(self, world: World, passenger: Passenger, run: Run | None, row: int) -> None:
        walking, at = world.get(Walking), world.get(Bodies).position(row)
        if run and run.call == passenger.call and run.open_side and not is_lost(world, run):
            settings = world.get(TransitSettings)
            if (
                passenger.stage is Stage.WAITING
                and _gap_m(at, passenger.goal) < settings.board_within_m
            ):
                try:
                    passenger.goal = nearest_landing(world, run, to_cabin(world, run, at))
                except NoPathError:
                    self._miss(world, passenger, row, "no_way")
                    return
                passenger.stage = Stage.BOARDING
                walking.stop(row)
            if passenger.stage is Stage.BOARDING:
                run.is_in_use |= now_s(world) < run.to_s + settings.hold_doors_s
                if _gap_m(at, passenger.goal) <= _THERE_M:
                    self._step_in(world, passenger, run, row)
                    return
        if walking.status(row) is Status.FAILED:
            self._miss(world, passenger, row, "no_way")
        elif walking.status(row) is Status.IDLE:
            walking.go_to(world, row, passenger.goal, leaving=True)

    def _miss(self, world: World, passenger: Passenger, row: int, reason: str) -> None:
        del self.by_name[passenger.name]
        record = world.journal.story(
            "transit.missed", passenger.name, reason, passenger.cause, vehicle=passenger.vehicle
        )
        cells = world.get(Bodies).cells
        if cells.activity[row] == Activity.STAND:
            world.get(Walking).stop(row)
        if cells.owner[row] != SCRIPT and cells.routine[row] == Activity.STAND:
            people.change_routine(world, row, Activity.WANDER, record, reason="released")

    def _step_in(self, world: World, passenger: Passenger, run: Run, row: int) -> None:
        if run.load >= run.places(world):
            self._miss(world, passenger, row, "full")
            return
        bodies = world.get(Bodies)
        passenger.at, run.load = to_cabin(world, run, bodies.position(row)), run.load + 1
        record = stops.tell(world, "transit.boarded", passenger.name, None, passenger.cause, run)
        occupants.board(world, row, run.row, "transit", record)
        if bodies.cells.owner[row] != SCRIPT:
            del self.by_name[passenger.name]
            people.remove_person(world, row, "boarded", record)
            return
        mesh, others = mesh_of(world, run), self.by_name.values()
        taken = [each.place for each in others if each.is_aboard and each.vehicle == run.name]
        seats = [seat.middle for seat in mesh.seats]
        standing = [(ahead_m, 0.0) for ahead_m, _ in seats]
        free = [place for place in seats * passenger.sits if place not in taken]
        free = free or [place for place in standing if place not in taken] or [(0.0, 0.0)]
        passenger.walk_inside(world, run, min(free, key=lambda place: gap_m(place, passenger.at)))
        passenger.stage, passenger.cause, run.is_in_use = Stage.RIDING, record, True

    def _step_out(self, world: World, passenger: Passenger, run: Run, row: int) -> None:
        del self.by_name[passenger.name]
        run.load -= 1
        name, at = passenger.name, to_world(world, run, passenger.at)
        record = stops.tell(
            world, "transit.alighted", name, passenger.why_off, passenger.cause, run
        )
        cells = world.get(Bodies).cells
        goal = (cells.goal_x[row], cells.goal_y[row])
        walks_on = cells.activity[row] == Activity.WALK_TO and passenger.why_off == "command"
        occupants.alight(world, row, at, "transit", record)
        if walks_on:  # Getting off ends every task, so the one that led here is given again.
            world.registry.find(Command.category, "walk_to")(goal, name).apply(world, record)


def _gap_m(a: Position, b: Position) -> float:
    return length(b.x - a.x, b.y - a.y)


def _why_missed(world: World, passenger: Passenger, run: Run | None, row: int) -> str:
    cells = world.get(Bodies).cells
    if cells.activity[row] in (Activity.UNCONSCIOUS, Activity.DEAD):
        return "down"
    if cells.routine[row] != Activity.STAND or cells.activity[row] in _ON_ANOTHER_ERRAND:
        return "replaced"
    if run is None:
        return "" if passenger.number >= world.get(Transit).started else "too_late"
    return "cancelled" if run.is_cancelled else "too_late" if run.call > passenger.call else ""


def _ride(world: World, passenger: Passenger, run: Run) -> None:
    if not run.open_side:
        return
    if passenger.stage is Stage.RIDING and (reason := _why_off(world, passenger, run)):
        with contextlib.suppress(NoPathError):  # They stay aboard.
            passenger.make_for_ground(world, run, reason)
    run.is_in_use |= bool(passenger.path)


def _why_off(world: World, passenger: Passenger, run: Run) -> str:
    """Someone who is down is carried off only at the end, so that the vehicle can go."""
    if run.is_cancelled:
        return "cancelled"
    is_theirs = run.call > passenger.call and run.stop(world) == passenger.to
    if is_theirs and not passenger.is_down(world):
        return "their_stop"
    return "last_stop" if run.call == len(run.course(world).calls) - 1 else ""


def _walk_from_cabin(world: World, passenger: Passenger, run: Run, row: int) -> None:
    """To a goal inside the vehicle, or else out of it."""
    walking, cells = world.get(Walking), world.get(Bodies).cells
    del walking.requests[row]
    goal = to_cabin(world, run, Position(cells.goal_x[row], cells.goal_y[row]))
    try:
        if mesh_of(world, run).outline.nearest(goal) == goal:
            passenger.walk_inside(world, run, goal)
            passenger.stage = Stage.RIDING
        else:
            passenger.make_for_ground(world, run, "command")
            run.is_in_use = True
    except NoPathError as error:
        walking.stop(row, Status.FAILED)
        walking.failures[row] = error.reason
        people.take_over(world, row).wake_frame = 0
