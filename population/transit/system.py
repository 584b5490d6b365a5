"""Runs the timetable: starts trips, makes their calls, and gives the near ones vehicles."""

import attrs

from population.manager import Gate, Population
from population.traffic.keyhole import Sight
from population.transit import vehicles
from population.transit.doors import mesh_of, side_to_open, to_world
from population.transit.power import follow_power
from population.transit.run import NO_BODY, Run, now_s, start_s
from population.transit.settings import TransitSettings
from population.transit.watching import distance_m, would_show
from vw_runtime import System, World, compared, derived
from vw_runtime.city.transit.feed import Mode
from vw_runtime.city.transit.timetable import Timetable
from vw_runtime.entities.cabins import Cabins
from vw_runtime.entities.cameras import Cameras
from vw_runtime.motion.bodies import Status
from vw_runtime.motion.driving.fleet import Fleet
from vw_runtime.motion.driving.system import Driving

_FASTEST_CLOSING_MPS = 80.0  # Of a player and a trip.


@attrs.define(eq=False)
class Transit(System):
    runs: dict[str, Run] = attrs.Factory(dict)
    started: int = 0  # How many of the timetable's trips have set out.
    told: list[int] = attrs.Factory(list)  # The courses that were said to have no vehicles.

    is_cycle: bool = derived(bool)  # In this frame.
    _trains: list[Run] = derived(list)  # Those on the move, with a vehicle.
    _every: int = derived(int)  # Frames in a cycle; 0 if there is no timetable.

    def attach(self, world: World) -> None:
        if world.get(Timetable).trips:
            self._every = world.clock.frames_in(world.get(TransitSettings).cycle_s)
            self._list_trains(world)

    def fingerprint(self) -> object:
        return self.started, len(self.runs)  # The rest shows in the story and the fleet.

    def control(self, world: World) -> None:
        if not self._every:
            return
        frame, is_cut = world.frame, False
        for rig in world.get(Cameras).rigs:
            is_cut |= rig.cut_frame == frame
        self.is_cycle = is_cut or frame % self._every == 0
        if self.is_cycle:
            now = now_s(world)
            self._start_trips(world, now)
            for run in [*self.runs.values()]:
                follow_power(world, run, now)
                if run.row != NO_BODY:
                    self._drive(world, run, now)
                elif is_cut or run.is_wanted or run.look_s <= now:
                    self._imagine(world, run, now)
            self._list_trains(world)

    def physics(self, world: World) -> None:
        for run in self._trains:
            if not vehicles.is_lost(world, run):
                vehicles.move_train(world, run)

    def _list_trains(self, world: World) -> None:
        moving = (run for run in self.runs.values() if run.row != NO_BODY and not run.is_calling)
        self._trains = [run for run in moving if run.course(world).mode is Mode.TRAIN]

    def _start_trips(self, world: World, now: float) -> None:
        timetable, lead_s = world.get(Timetable), world.get(TransitSettings).lead_s
        trips = timetable.trips
        while self.started < len(trips) and trips[self.started].arrives_s[0] - lead_s <= now:
            if trips[self.started].departs_s[-1] >= start_s(world):
                self._start(world, Run(timetable.names[self.started], self.started))
            self.started += 1

    def _start(self, world: World, run: Run) -> None:
        """A trip that set out before the run began is taken to have kept its time."""
        trip, course, began_s = run.trip(world), run.course(world), start_s(world)
        self.runs[run.name], settings = run, world.get(TransitSettings)
        run.call = next(n for n, departs_s in enumerate(trip.departs_s) if departs_s >= began_s)
        if trip.arrives_s[run.call] < began_s:
            run.is_calling, run.from_m = True, run.goal_m(world)
            run.from_s, run.to_s = float(began_s), float(trip.departs_s[run.call])
        elif run.call:
            run.set_out(world, course.calls[run.call - 1].along_m, trip.departs_s[run.call - 1])
        else:
            run.lead_in(world)
        if run.call or course.comes_from_afar:
            usual = min(settings.boarding_share / max(settings.alighting_share, 1e-6), 0.5)
            run.load = _about(world, run, "load", usual * run.places(world))
        if course.bodiless and trip.course not in self.told:
            self.told.append(trip.course)
            world.journal.story("transit.unembodied", run.name, course.bodiless, line=course.line)

    def _imagine(self, world: World, run: Run, now: float) -> None:
        settings, course = world.get(TransitSettings), run.course(world)
        spare_m = distance_m(world, *course.point_at(run.along_m(world))[:2])
        spare_m -= settings.body_within_m
        if not course.bodiless and now >= run.from_s and (spare_m <= 0.0 or run.is_wanted):
            if self._seek_body(world, run, now):
                return
        elif spare_m > 0.0:
            run.held_back_s = 0.0
        while run.to_s <= now and not (run.is_stalled or run.is_done(world)):
            (_depart if run.is_calling else _arrive)(world, run, run.to_s)
        run.look_s = run.to_s
        if not course.bodiless:
            run.look_s = min(run.to_s, now + spare_m / _FASTEST_CLOSING_MPS)
        if run.is_done(world):
            del self.runs[run.name]

    def _seek_body(self, world: World, run: Run, now: float) -> bool:
        """Whether the trip now has a vehicle, or is being held back to wait for one."""
        problem = vehicles.embody(world, run, self.runs.values())
        if not problem:
            run.open_side = side_to_open(world, run) if run.is_calling else 0
            return True
        most_s, cycle_s = world.get(TransitSettings).hold_back_s, self._every * world.dt
        was_s, run.held_back_s = run.held_back_s, run.held_back_s + cycle_s
        if run.held_back_s <= most_s:
            run.from_s, run.to_s = min(run.from_s + cycle_s, now), run.to_s + cycle_s
        elif was_s <= most_s:
            decided = compared(run.held_back_s, most_s, "transit.hold_back_s")
            _tell(world, run, "transit.unembodied", problem, **decided)
        return run.held_back_s <= most_s

    def _drive(self, world: World, run: Run, now: float) -> None:
        cells, row = world.get(Fleet).cells, run.row
        if vehicles.is_lost(world, run):
            if not run.is_done(world):
                _tell(world, run, "transit.cancelled", "vehicle_lost")
            del self.runs[run.name]
            return
        if run.is_calling:
            if run.is_cancelled and not run.open_side:
                run.open_side = side_to_open(world, run) if cells.speed[row] == 0.0 else 0
                run.to_s = now + world.get(TransitSettings).dwell_s
            elif now >= run.to_s and not (run.is_in_use or run.is_stalled):
                _depart(world, run, now)
        elif not run.is_done(world):
            status = vehicles.progress(world, run)
            vehicles.ask_for_green(world, run)
            if status is Status.ARRIVED and cells.speed[row] == 0.0:
                _arrive(world, run, now)
            elif status is Status.FAILED:
                _tell(world, run, "transit.cancelled", "no_route")
                run.call, run.is_cancelled = len(run.course(world).calls), True
                run.is_calling = True  # It pulls up, and lets everyone off.
                world.get(Driving).hold(row, True)
        if _may_dissolve(world, run):
            vehicles.dissolve(world, run)
            if run.is_done(world):
                del self.runs[run.name]


def _may_dissolve(world: World, run: Run) -> bool:
    cells, settings = world.get(Fleet).cells, world.get(TransitSettings)
    x, y = cells.x[run.row], cells.y[run.row]
    is_far = distance_m(world, x, y) > settings.body_within_m + settings.body_kept_m
    is_spent = run.is_done(world) and not run.is_calling
    if run.is_wanted or run.on_track or not (is_far or is_spent) or people_aboard(world, run):
        return False
    half_m = cells.length_m[run.row] / 2
    tail, head = (to_world(world, run, (ahead_m, 0.0)) for ahead_m in (-half_m, half_m))
    return not would_show(Sight.now(world), (tail.x, tail.y), (head.x, head.y))


def people_aboard(world: World, run: Run) -> int:
    """Those of its load who are not just a count."""
    cabin = world.get(Cabins).by_row.get(run.row)
    return len([name for name in cabin.riders if name not in cabin.own]) if cabin else 0


def is_watched(world: World, x: float, y: float) -> bool:
    """Whether passengers at that place are people."""
    is_near = distance_m(world, x, y) <= world.get(TransitSettings).watched_within_m
    return is_near and world.get(Population).gate is Gate.OPEN


def boarders(world: World, run: Run) -> int:
    """How many want to get on at its next call."""
    if not run.course(world).calls[run.call].picks_up:
        return 0
    mean = world.get(TransitSettings).boarding_share * run.places(world)
    return _about(world, run, "boarding", mean)


def _about(world: World, run: Run, purpose: str, mean: float) -> int:
    return int(2.0 * mean * world.draws.unit(f"transit {purpose}", run.name, run.call) + 0.5)


def _arrive(world: World, run: Run, at_s: float) -> None:
    settings, course, trip = world.get(TransitSettings), run.course(world), run.trip(world)
    call, has_body = course.calls[run.call], run.row != NO_BODY
    x, y, _ = course.point_at(call.along_m)
    late_s = round(at_s - trip.arrives_s[run.call], 1)
    _tell(
        world, run, "transit.arrived", None, stop=call.stop, late_s=late_s, x=round(x), y=round(y)
    )
    counted = max(run.load - people_aboard(world, run), 0)
    off = _about(world, run, "alighting", settings.alighting_share * counted) * call.sets_down
    off = counted if run.call == len(course.calls) - 1 and not course.goes_on else off
    on = min(boarders(world, run), run.places(world) - run.load + off)
    run.is_calling, run.from_m, run.from_s = True, call.along_m, at_s
    run.to_s = max(at_s, float(trip.departs_s[run.call]))
    if has_body:
        run.open_side = side_to_open(world, run)
        each_s = settings.dwell_each_s / len(mesh_of(world, run).doors_on(run.open_side))
        run.to_s = max(run.to_s, at_s + settings.dwell_s + each_s * (on + off))
        if is_watched(world, x, y):
            on, run.to_alight = 0, min(off, settings.most_agents)
    run.load += on - off + run.to_alight


def _depart(world: World, run: Run, at_s: float) -> None:
    run.load, run.to_alight, run.open_side = run.load - run.to_alight, 0, 0
    if not run.is_cancelled:
        late_s = round(at_s - run.trip(world).departs_s[run.call], 1)
        fields = {"stop": run.stop(world), "late_s": late_s, "load": run.load}
        _tell(world, run, "transit.departed", None, **fields)
        run.call += 1
    run.set_out(world, run.from_m, at_s)
    if run.row != NO_BODY:
        vehicles.send_on(world, run)


def _tell(world: World, run: Run, event: str, reason: str | None, **fields: object) -> None:
    reason = reason or ("timetable" if run.row == NO_BODY else "driven")
    line = run.course(world).line
    run.record = world.journal.story(event, run.name, reason, run.record, line=line, **fields)
