"""Commands that put someone on a bus or train. Whoever gets one becomes script-owned."""

import attrs

from population.transit.passenger import Passenger
from population.transit.passengers import Passengers
from population.transit.run import NO_BODY, Run, now_s
from population.transit.settings import TransitSettings
from population.transit.stops import send_to_stop
from population.transit.system import Transit
from vw_runtime import Command, RefusalError, Who, World
from vw_runtime.city.transit.timetable import Call, Timetable
from vw_runtime.core.errors import unknown_name
from vw_runtime.core.maths import length
from vw_runtime.entities.cameras import target_row
from vw_runtime.entities.harm import check_up
from vw_runtime.entities.people import take_over
from vw_runtime.motion.bodies import Bodies
from vw_runtime.motion.driving.fleet import Fleet
from vw_runtime.navigation.answers import NoPathError

_WALK_DETOUR = 1.3  # How much longer a walk is than the straight line.


def _on_foot(world: World, target: str | None) -> int:
    row, bodies = target_row(world, target), world.get(Bodies)
    check_up(world, row)
    if bodies.cells.riding[row]:
        raise RefusalError("already_aboard", f"{bodies.names[row]} must get off or out first")
    return row


def _stop_among(name: str, calls: list[Call]) -> str:
    """As the timetable spells it."""
    for call in calls:
        if call.stop.casefold() == name.casefold():
            return call.stop
    raise RefusalError("unknown_stop", unknown_name("stop", name, [call.stop for call in calls]))


def _stop_ahead(world: World, run: Run, name: str | None) -> str | None:
    return name and _stop_among(name, run.course(world).calls[run.call :])


def _send(world: World, row: int, number: int, call: int, cause: int | None) -> Passenger:
    name = take_over(world, row).name
    passenger = send_to_stop(world, row, number, call, "command", cause)
    world.get(Passengers).by_name[name] = passenger
    return passenger


@attrs.frozen
class Board(Command):
    """Walk onto a bus or train whose doors are open: the nearest, unless one is named."""

    vehicle: str | None = None
    to: str | None = None  # The stop at which to get off.
    sit: bool = True
    target: Who | None = None

    def apply(self, world: World, cause: int | None) -> None:
        row = _on_foot(world, self.target)
        run = self._run(world, row)
        if not run.open_side or run.is_cancelled:
            raise RefusalError("doors_shut", f"{run.name} has its doors shut; `ride` waits for it")
        if run.call == len(run.course(world).calls) - 1:
            raise RefusalError("no_service", f"this is the last stop of {run.name} on the map")
        to = _stop_ahead(world, run, self.to)
        passenger = _send(world, row, run.number, run.call, cause)
        passenger.to, passenger.sits = to, self.sit
        run.to_s = max(run.to_s, now_s(world) + 2 * world.get(TransitSettings).cycle_s)
        passenger.goal = world.get(Bodies).position(row)

    def _run(self, world: World, row: int) -> Run:
        at, cells = world.get(Bodies).position(row), world.get(Fleet).cells
        within_m = world.get(TransitSettings).board_within_m
        gaps_m = {
            run: length(cells.x[run.row] - at.x, cells.y[run.row] - at.y)
            for run in world.get(Transit).runs.values()
            if run.row != NO_BODY and self.vehicle in (None, run.name)
        }
        near = [run for run, gap_m in gaps_m.items() if gap_m <= within_m]
        if not near:
            wanted = self.vehicle or "bus or train"
            raise RefusalError("no_vehicle", f"no {wanted} is within {within_m:g} m; `ride` waits")
        return min(near, key=lambda run: (not run.open_side, gaps_m[run]))


@attrs.frozen
class Alight(Command):
    """Walk off a bus or train: now, if its doors are open, or else at the stop named."""

    stop: str | None = None
    target: Who | None = None

    def apply(self, world: World, cause: int | None) -> None:
        row = target_row(world, self.target)
        check_up(world, row)
        name = world.get(Bodies).names[row]
        passenger = world.get(Passengers).by_name.get(name)
        run = passenger and world.get(Transit).runs.get(passenger.vehicle)
        if not passenger or not passenger.is_aboard or not run:
            raise RefusalError("not_aboard", f"{name} is not on a bus or train")
        if self.stop:
            passenger.to = _stop_ahead(world, run, self.stop)
            return
        try:
            passenger.make_for_ground(world, run, "command")
        except NoPathError as error:
            raise RefusalError(error.reason, f"{run.name}: {error.detail}") from None
        passenger.cause, run.is_in_use = cause, True


@attrs.frozen
class RideTransit(Command):
    """Walk to a stop, wait for the next bus or train, and ride to another stop or to the end."""

    registered_as = "ride"

    to: str | None = None
    start: str | None = None  # By default, the nearest stop that will do.
    line: str | None = None
    sit: bool = True
    target: Who | None = None

    def apply(self, world: World, cause: int | None) -> None:
        row, timetable = _on_foot(world, self.target), world.get(Timetable)
        calls = [call for course in timetable.courses for call in course.calls]
        start, to = (name and _stop_among(name, calls) for name in (self.start, self.to))
        lines = [course.line for course in timetable.courses]
        if self.line is not None and self.line not in lines:
            raise RefusalError("no_service", unknown_name("line", self.line, lines))
        passenger = _send(world, row, *self._next_trip(world, row, start, to), cause)
        passenger.to, passenger.sits = to, self.sit

    def _next_trip(
        self, world: World, row: int, start: str | None, to: str | None
    ) -> tuple[int, int]:
        """Of the trips that can be caught, the first from the nearest stop; and its call there."""
        timetable, settings = world.get(Timetable), world.get(TransitSettings)
        transit, cells, now = world.get(Transit), world.get(Bodies).cells, now_s(world)
        found = []
        for number, trip in enumerate(timetable.trips):
            course, run = timetable.courses[trip.course], transit.runs.get(timetable.names[number])
            if trip.arrives_s[0] > now + settings.longest_wait_s:
                break
            is_over = run is None and (number < transit.started or trip.departs_s[-1] < now)
            if is_over or course.bodiless or self.line not in (None, course.line):
                continue
            for index in range(run.call if run else 0, len(course.calls) - 1):
                call = course.calls[index]
                onward = [later.stop for later in course.calls[index + 1 :] if later.sets_down]
                if call.picks_up and start in (None, call.stop) and (not to or to in onward):
                    x, y, _ = course.point_at(call.along_m)
                    walk_m = length(x - cells.x[row], y - cells.y[row])
                    there_s = now + walk_m * _WALK_DETOUR / cells.walk_speed[row]
                    leaves_s = max(trip.departs_s[index], now if run else 0.0)
                    if there_s <= leaves_s + settings.hold_doors_s:
                        found.append((walk_m, leaves_s, number, index))
        if not found or min(found)[0] > settings.farthest_stop_m:
            raise RefusalError(
                "no_service",
                f"no such bus or train can be caught within {settings.farthest_stop_m:g} m "
                f"in the next {settings.longest_wait_s / 60:g} minutes",
            )
        return min(found)[2:]


TRANSIT_COMMANDS = (Board, Alight, RideTransit)
