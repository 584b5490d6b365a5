"""A trip that is under way. Without a vehicle, its place is a function of the time."""

import attrs

from population.transit.settings import TransitSettings
from vw_runtime import World
from vw_runtime.city.model import City
from vw_runtime.city.roads.model import SIGNALS
from vw_runtime.city.transit.feed import Mode, seconds_of_day
from vw_runtime.city.transit.timetable import Course, Timetable, Trip
from vw_runtime.core.clock import Calendar
from vw_runtime.core.maths import clamp
from vw_runtime.entities.vehicle_models import VehicleModel

NO_BODY = -1


def start_s(world: World) -> int:
    """The time at frame 0, as a timetable counts it."""
    return seconds_of_day(world.get(Calendar).start)


def now_s(world: World) -> float:
    return start_s(world) + world.time


@attrs.define(eq=False)
class Run:
    name: str
    number: int  # Among the timetable's trips.
    call: int = 0  # That it is at, or is making for. Past the last, it is leaving.
    is_calling: bool = False
    load: int = 0
    record: int | None = None  # Its latest.
    # The leg that it is on. While it is calling, it may leave at `to_s`.
    from_m: float = 0.0
    from_s: float = 0.0
    to_s: float = 0.0
    look_s: float = 0.0  # Before this, nothing can happen to it.
    held_back_s: float = 0.0
    is_cancelled: bool = False
    is_stalled: bool = False  # A train without power. It stays at `from_m`, once it has braked.
    moved_s: float = 0.0  # When a stalled train last moved.
    on_track: bool = False  # Its passengers are, so it must not move.
    # With a vehicle, `from_m` is where it was last known to be.
    row: int = NO_BODY
    vehicle_id: int = 0
    open_side: int = 0  # Of the doors that are open: 1 is the left, -1 the right, and 0 neither.
    # What its passengers need of it.
    is_wanted: bool = False  # By someone script-owned, so it has a vehicle at any distance.
    is_in_use: bool = False  # Someone is getting on or off.
    to_alight: int = 0  # Counts that are yet to step out as people.
    gathered_for: int = -1  # The call for which passers-by last came to wait.

    def trip(self, world: World) -> Trip:
        return world.get(Timetable).trips[self.number]

    def course(self, world: World) -> Course:
        return world.get(Timetable).courses[self.trip(world).course]

    def model(self, world: World) -> VehicleModel:
        is_train = self.course(world).mode is Mode.TRAIN
        return world.tuning.all(VehicleModel)["train" if is_train else "bus"]

    def places(self, world: World) -> int:
        return self.model(world).seats - 1

    def is_done(self, world: World) -> bool:
        return self.call >= len(self.course(world).calls)

    def stop(self, world: World) -> str:
        return "" if self.is_done(world) else self.course(world).calls[self.call].stop

    def goal_m(self, world: World) -> float:
        course = self.course(world)
        return course.marks_m[-1] if self.is_done(world) else course.calls[self.call].along_m

    def along_m(self, world: World) -> float:
        if self.row != NO_BODY or self.is_calling or self.is_stalled:
            return self.from_m
        share = clamp((now_s(world) - self.from_s) / max(self.to_s - self.from_s, 1e-6), 0.0, 1.0)
        return self.from_m + (self.goal_m(world) - self.from_m) * share

    def set_out(self, world: World, from_m: float, from_s: float) -> None:
        """It is on time at its next call, unless that would take more than its best speed."""
        self.is_calling, self.from_m, self.from_s, self.look_s = False, from_m, from_s, 0.0
        if not self.is_done(world):
            soonest_s = from_s + (self.goal_m(world) - from_m) / self.best_mps(world)
            self.to_s = max(float(self.trip(world).arrives_s[self.call]), soonest_s)

    def lead_in(self, world: World) -> None:
        """Set out for the first call, early enough to allow for the junctions on the way."""
        course, settings, goal_m = (
            self.course(world),
            world.get(TransitSettings),
            self.goal_m(world),
        )
        from_m = max(goal_m - settings.lead_m, 0.0)
        lead_s = (goal_m - from_m) / self.best_mps(world)
        if course.mode is Mode.BUS:
            graph = world.get(City).roads
            ends = graph.roads["end"][course.ways[course.way_at(from_m) : course.way_at(goal_m)]]
            lights = graph.junctions["control"][ends].tolist().count(SIGNALS)
            lead_s += lights * settings.lead_signal_s + len(ends) * settings.lead_junction_s
        self.set_out(world, from_m, self.trip(world).arrives_s[0] - min(lead_s, settings.lead_s))

    def best_mps(self, world: World) -> float:
        course, trip, settings = self.course(world), self.trip(world), world.get(TransitSettings)
        speed = settings.train_mps if course.mode is Mode.TRAIN else settings.bus_mps
        if self.call and (leg_s := trip.arrives_s[self.call] - trip.departs_s[self.call - 1]):
            leg_m = course.calls[self.call].along_m - course.calls[self.call - 1].along_m
            return max(speed, leg_m / leg_s)
        return speed
