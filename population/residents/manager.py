"""The owner of residents' state: who is awake on which walk, and who has left their day."""

import attrs

from population.residents.deviations import Deviation, Lapse
from population.residents.directory import Directory, days_under_way, name_of, number_of
from population.residents.lookout import AT_DOOR_S, Lookout
from population.residents.trips import Trip
from vw_runtime import StoryEvent, System, World, derived
from vw_runtime.city.model import City
from vw_runtime.core.maths import length
from vw_runtime.entities.harm import Health, casualties
from vw_runtime.entities.people import Activity, change_routine, remove_person
from vw_runtime.entities.venues import Venues
from vw_runtime.motion.bodies import SCRIPT, Bodies, Status
from vw_runtime.motion.errands import ClosedErrand, Destination, Errands
from vw_runtime.motion.walking import Walking
from vw_runtime.navigation.ground import Ground

STAYED_IN = StoryEvent(
    "resident.stayed_in",
    "A resident near a player gave up a walk, for what lay outside their door.",
    ("x", "y"),
    reasons=("deep_water", "too_hot"),
    says="{entity} stayed indoors",
    instead_of=("door.used",),
)
_AT_DOOR_M = 1.5
_FOR_GOOD = (None, "command", "left", "killed")  # Any other reason but "door" is a cull.
_FORGET_EVERY_S = 30.0


@attrs.define(eq=False)
class Residents(System):
    awake: dict[int, Trip] = attrs.Factory(dict)  # By resident, as are the deviations.
    deviations: dict[int, Deviation] = attrs.Factory(dict)
    looked_s: float = 0.0  # When dormant walkers were last looked for.

    _directory: Directory | None = derived()
    _lookout: Lookout | None = derived()

    def fingerprint(self) -> object:
        return len(self.awake), len(self.deviations)  # Each change is in the story already.

    def directory(self, world: World) -> Directory:
        if self._directory is None:
            self._directory = Directory(world)
        return self._directory

    def lookout(self, world: World) -> Lookout:
        if self._lookout is None:
            self._lookout = Lookout(self.directory(world))
        return self._lookout

    def now_s(self, world: World) -> float:
        return self.directory(world).start_s + world.time

    def post_physics(self, world: World) -> None:
        for row in world.get(Walking).finished:
            cells = world.get(Bodies).cells
            if cells.activity[row] == Activity.ERRAND and cells.status[row] == Status.ARRIVED:
                self._arrive(world, row)
        self.collect(world)
        if self.deviations and world.frame % world.clock.hz == 0:
            self._count_dead_evacuees(world)
        if self.deviations and world.frame % world.clock.frames_in(_FORGET_EVERY_S) == 0:
            now_s, in_street = self.now_s(world), world.get(Bodies).row_of
            self.deviations = {
                resident: each
                for resident, each in self.deviations.items()
                if each.holds_at(now_s)
                or (each.lapse is Lapse.EVACUATED and name_of(resident) in in_street)
            }

    def turn_out(self, world: World, resident: int, address: int, seconds: float) -> None:
        """Suspend someone's day. The caller gives them a body."""
        now_s = self.now_s(world)
        trip = Trip(resident, address, address, now_s, now_s + seconds, 0.0)
        self.deviations[resident] = Deviation(Lapse.EVACUATED, trip)

    def keep_in(self, world: World, trip: Trip, reason: str, cause: int | None) -> None:
        x, y, *_ = self.directory(world).addresses[trip.start].item()
        name = name_of(trip.resident)
        world.journal.story(STAYED_IN.name, name, reason, cause, x=round(x, 2), y=round(y, 2))
        stay = attrs.evolve(trip, end=trip.start)
        self.deviations[trip.resident] = Deviation(Lapse.INDOORS, stay)

    def _count_dead_evacuees(self, world: World) -> None:
        """They have no errand whose closing would tell of it."""
        for _, casualty in casualties(world, Health.DEAD):
            resident = number_of(casualty.name)
            if (was := self.deviations.get(resident)) and was.lapse is Lapse.EVACUATED:
                self.deviations[resident] = Deviation(Lapse.REMOVED, was.trip)

    def collect(self, world: World) -> None:
        """Return to their day those who have lost their bodies."""
        closed = world.get(Errands).closed
        for errand in closed:
            resident = number_of(errand.name)
            deviation = self._deviation(world, self.awake.pop(resident), errand)
            if deviation is not None:
                self.deviations[resident] = deviation
        closed.clear()

    def send(self, world: World, row: int, trip: Trip) -> None:
        self.awake[trip.resident] = trip
        x, y, _, node, *_ = self.directory(world).addresses[trip.end].item()
        due_s = trip.by_s - self.directory(world).start_s
        world.get(Errands).give(world, row, Destination(node, x, y, due_s))

    def use_door(self, world: World, name: str, address: int, way: str, cause: int | None) -> int:
        x, y, door, *_ = self.directory(world).addresses[address].item()
        kind, place = self.directory(world).describe(address)
        fields = {"place": place or kind, "door": door, "x": round(x, 2), "y": round(y, 2)}
        return world.journal.story("door.used", name, way, cause, **fields)

    def can_use_door(self, world: World, address: int) -> bool:
        overlay, door = world.get(Ground).overlay, self.directory(world).addresses["door"][address]
        building = world.get(City).doors["building"][door]
        return door not in overlay.locked and building not in overlay.demolished

    def _arrive(self, world: World, row: int) -> None:
        bodies, errands = world.get(Bodies), world.get(Errands)
        cells, name, goal = bodies.cells, bodies.names[row], errands.destinations[row]
        trip, now_s = self.awake[number_of(name)], self.now_s(world)
        if now_s > trip.by_s:
            latest = self.directory(world).latest_trip(trip.resident, now_s)
            if latest is not None and latest.end != trip.end:  # Too late: their day has moved on.
                self.send(world, row, latest)
                errands.find_way(world, row)
                return
        if length(cells.x[row] - goal.x, cells.y[row] - goal.y) > _AT_DOOR_M:
            errands.take_up(world, row)
        elif cells.owner[row] == SCRIPT:
            change_routine(world, row, Activity.STAND, None, reason="arrived")
        else:
            self._go_in(world, row, trip)

    def come_out(self, world: World, name: str, address: int) -> int:
        used, place = self.use_door(world, name, address, "out", None), self._place(world, address)
        if world.get(Venues).is_venue(place):
            world.get(Venues).leave(world, place, name, used)
        return used

    def _place(self, world: World, address: int) -> int:
        return int(self.directory(world).addresses["place"][address])

    def _go_in(self, world: World, row: int, trip: Trip) -> None:
        venues, name = world.get(Venues), world.get(Bodies).names[row]
        place, answer = self._place(world, trip.end), None
        if venues.is_venue(place):
            is_let_in = not venues.admit(world, place, name, None, self._stay_s(world, trip))
            answer = world.journal.last_id
        else:
            is_let_in = self.can_use_door(world, trip.end)
        if is_let_in:
            remove_person(world, row, "door", self.use_door(world, name, trip.end, "in", answer))
        else:
            change_routine(world, row, Activity.WANDER, answer, reason="door_shut")

    def _stay_s(self, world: World, trip: Trip) -> float | None:
        """Until just after their next walk is due, so that they are counted out if seen to go."""
        directory, now_s = self.directory(world), self.now_s(world)
        trips = (
            t
            for day in days_under_way(now_s, now_s)
            for t in directory.trips_of(trip.resident, day)
        )
        leave_s = next((each.leave_s for each in trips if each.leave_s > trip.leave_s), None)
        return None if leave_s is None else max(leave_s - now_s, 0.0) + AT_DOOR_S

    def _deviation(self, world: World, trip: Trip, errand: ClosedErrand) -> Deviation | None:
        if errand.scripted or errand.reason in _FOR_GOOD:
            return Deviation(Lapse.REMOVED, trip)
        if errand.reason == "door":
            return Deviation(Lapse.INDOORS, trip)
        if not errand.strayed:
            return None
        way = self.directory(world).way_of(trip)
        due_there_s = trip.leave_s + way.nearest_m(errand.x, errand.y) / way.pace(trip)
        late_s = self.now_s(world) - due_there_s
        return Deviation(Lapse.LATE, trip, late_s) if late_s > 0.0 else None
