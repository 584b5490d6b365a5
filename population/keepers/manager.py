"""Gives keepers bodies while they are in the street near a player. Indoors they cost nothing."""

import attrs

from population.keepers import spots
from population.keepers.duties import Duty, KeeperSettings, duty_at, keeper_of, quiet_for_s
from population.manager import Gate, Population
from population.names import is_taken
from population.spawning import note_distance
from vw_runtime import System, World, derived
from vw_runtime.city.model import City
from vw_runtime.core.maths import length
from vw_runtime.entities import people
from vw_runtime.entities.harm import Harm
from vw_runtime.entities.identity import identity_of
from vw_runtime.entities.people import Activity
from vw_runtime.entities.venues import Venues
from vw_runtime.motion.bodies import AMBIENT, PATH, STILL, Bodies, Kind, Status
from vw_runtime.motion.walking import Walking
from vw_runtime.navigation.answers import Position

_AT_DOOR_M = 1.0
_HELD_CYCLES = 3


@attrs.define(eq=False)
class Keeper:
    """One who is in the street."""

    place: int
    cause: int | None  # The latest record about them.
    has_opened: bool  # And has yet to close.
    held_until: int = 0
    locked_frame: int = 0  # When they will have locked up, once they have begun.


@attrs.define(eq=False)
class Keepers(System):
    awake: dict[int, Keeper] = attrs.Factory(dict)  # By venue, as are the others.
    absent: dict[int, int] = attrs.Factory(dict)  # The frame before which they get no new body.
    next_frame: int = 0

    _quiet_until_s: dict[int, float] = derived(dict)

    def fingerprint(self) -> object:
        return len(self.awake)  # The rest shows in the story and the bodies.

    def control(self, world: World) -> None:
        population = world.get(Population)
        if world.frame < self.next_frame or not population.points:
            return
        settings, venues = world.get(KeeperSettings), world.get(Venues)
        self.next_frame = world.frame + world.clock.frames_in(settings.cycle_s)
        near = {
            place: None
            for point in population.points
            for place in venues.near(*point.centre, settings.within_m)
        }
        for keeper in [*self.awake.values()]:
            self._attend(world, keeper, keeper.place in near)
        # A sketch's venues were asked for by name, so they are kept even without a crowd.
        is_cast = population.gate is Gate.DISABLED and world.get(City).sketched
        if population.gate is not Gate.OPEN and not is_cast:
            return
        doors_in_use: set[int] = set()
        for place in near:
            is_upset = place in venues.dark or place in venues.evacuations
            is_due = is_upset or world.time >= self._quiet_until_s.get(place, 0.0)
            has_room = len(self.awake) < settings.most_awake * len(population.points)
            if is_due and has_room and place not in self.awake:
                self._quiet_until_s[place] = world.time + quiet_for_s(world, place) - world.dt
                self._wake(world, place, doors_in_use)

    def _wake(self, world: World, place: int, doors_in_use: set[int]) -> None:
        name, door = keeper_of(place), world.get(Venues).site(place).door
        if world.frame < self.absent.get(place, 0) or is_taken(world, name):
            return
        duty, cause = duty_at(world, place)
        if duty is Duty.OPEN_UP:
            if (at := spots.way_in(world, place)) is not None:
                self._give_body(world, Keeper(place, cause, has_opened=False), at, "opening")
        elif duty not in (Duty.OFF, Duty.INSIDE) and door not in doors_in_use:
            doors_in_use.add(door)
            keeper = Keeper(place, cause, has_opened=True)
            _tell(world, keeper, "keeper.stepped_out", duty.value)
            _use_door(world, keeper, "out")
            self._give_body(world, keeper, spots.by_door(world, place), "door")

    def _give_body(self, world: World, keeper: Keeper, at: Position, reason: str) -> None:
        who = identity_of(world, keeper_of(keeper.place), "keeper")
        row, keeper.cause = people.create_person(world, who, Kind.PED, at, reason, keeper.cause)
        note_distance(world, row, world.get(Population).keyholes)
        people.start_routine(world, row, Activity.KEEP_SHOP, "spawned", keeper.cause)
        self.awake[keeper.place] = keeper
        self.absent.pop(keeper.place, None)
        self._attend(world, keeper, is_near=True)

    def _attend(self, world: World, keeper: Keeper, is_near: bool) -> None:
        bodies, place = world.get(Bodies), keeper.place
        cells, row = bodies.cells, bodies.row_of.get(keeper_of(place))
        if row is None:
            del self.awake[place]
            if world.frame < keeper.held_until:  # No cull by distance, so they do not come back.
                self._stay_away(world, place)
            return
        if cells.activity[row] == Activity.DEAD:
            world.get(Venues).lose_keeper(
                world, place, world.get(Harm).down[keeper_of(place)].record
            )
        duty, cause = duty_at(world, place)
        if is_near and (duty is not Duty.OFF or keeper.has_opened):
            keeper.held_until = world.frame + (self.next_frame - world.frame) * _HELD_CYCLES
            cells.kept_until[row] = max(cells.kept_until[row], keeper.held_until)
        if cells.owner[row] != AMBIENT or cells.condition[row]:
            return
        if cells.activity[row] == Activity.KEEP_SHOP:
            self._work(world, keeper, row, duty, cause)
        elif cells.activity[row] == Activity.WANDER:
            self._go_home(world, keeper, row, duty)

    def _work(self, world: World, keeper: Keeper, row: int, duty: Duty, cause: int | None) -> None:
        venues, place = world.get(Venues), keeper.place
        is_open = venues.spell(world, place)[0]
        is_unsafe = venues.why_shut(world, place) in ("evacuated", "demolished")
        if is_unsafe or (duty in (Duty.OFF, Duty.CLOSE) and not keeper.has_opened):
            self._release(world, keeper, row)
        elif keeper.has_opened and not is_open:
            self._lock_up(world, keeper, row)
        elif place in venues.dark or not is_open:
            if _walk(world, row, spots.standing_place(world, place)) is Status.ARRIVED:
                street = spots.by_door(world, place, 100.0)
                world.get(Walking).face(row, street.x, street.y)
        elif self._reach_door(world, keeper, row):
            if not keeper.has_opened:
                _tell(world, keeper, "keeper.opened")
            else:
                keeper.cause = cause or keeper.cause
            del self.awake[place]
            people.remove_person(world, row, "door", _use_door(world, keeper, "in"))

    def _lock_up(self, world: World, keeper: Keeper, row: int) -> None:
        if not self._reach_door(world, keeper, row):
            return
        door = spots.by_door(world, keeper.place, -1.0)
        world.get(Walking).face(row, door.x, door.y)
        frames = world.clock.frames_in(world.get(KeeperSettings).lock_up_s)
        keeper.locked_frame = keeper.locked_frame or world.frame + frames
        if world.frame >= keeper.locked_frame:
            _tell(world, keeper, "keeper.closed")
            self._release(world, keeper, row)

    def _reach_door(self, world: World, keeper: Keeper, row: int) -> bool:
        door, at = spots.by_door(world, keeper.place), world.get(Bodies).position(row)
        if length(door.x - at.x, door.y - at.y) <= _AT_DOOR_M:
            world.get(Walking).stop(row)
            return True
        status = _walk(world, row, door)
        if status is Status.FAILED:
            _tell(world, keeper, "keeper.gave_up", "no_way")
            self._release(world, keeper, row)
            self._stay_away(world, keeper.place)
        elif status is Status.ARRIVED:  # Behind someone else, so they try again.
            world.get(Walking).stop(row)
        return False

    def _release(self, world: World, keeper: Keeper, row: int) -> None:
        keeper.has_opened, keeper.locked_frame = False, 0
        leave_by = world.clock.frames_in(world.get(KeeperSettings).leave_by_s)
        self.absent[keeper.place] = world.frame + leave_by + 1
        people.change_routine(world, row, Activity.WANDER, keeper.cause, reason="off_duty")

    def _go_home(self, world: World, keeper: Keeper, row: int, duty: Duty) -> None:
        site, at = world.get(Venues).site(keeper.place), world.get(Bodies).position(row)
        is_wanted = duty in (Duty.OPEN_UP, Duty.INSIDE, Duty.OUTSIDE) or keeper.has_opened
        is_clear = (
            length(at.x - site.x, at.y - site.y) >= world.get(KeeperSettings).comes_from_m / 2
        )
        if is_wanted and world.frame >= self.absent.get(keeper.place, 0):
            people.change_routine(world, row, Activity.KEEP_SHOP, keeper.cause, reason="on_duty")
        elif is_clear and spots.is_unseen(world, at):
            del self.awake[keeper.place]
            people.remove_person(world, row, "went_home", keeper.cause)

    def _stay_away(self, world: World, place: int) -> None:
        """Until the venue next opens or closes."""
        until = world.frame + world.clock.frames_in(world.get(Venues).spell(world, place)[2])
        self.absent[place] = max(self.absent.get(place, 0), until)


def _walk(world: World, row: int, goal: Position) -> Status:
    """Send someone to a goal, unless that is their intent already. Says how it is going."""
    cells, walking = world.get(Bodies).cells, world.get(Walking)
    is_sent = (cells.goal_x[row], cells.goal_y[row]) == (goal.x, goal.y)
    if not is_sent or cells.mode[row] not in (STILL, PATH) or cells.status[row] == Status.IDLE:
        walking.go_to(world, row, goal)
    return walking.status(row)


def _tell(world: World, keeper: Keeper, event: str, reason: str | None = None) -> None:
    venue, name = world.get(Venues).name(keeper.place), keeper_of(keeper.place)
    keeper.cause = world.journal.story(event, name, reason, keeper.cause, venue=venue)


def _use_door(world: World, keeper: Keeper, way: str) -> int:
    venues, at = world.get(Venues), spots.by_door(world, keeper.place)
    keeper.cause = world.journal.story(
        "door.used",
        keeper_of(keeper.place),
        way,
        keeper.cause,
        place=venues.name(keeper.place),
        door=venues.site(keeper.place).door,
        x=round(at.x, 2),
        y=round(at.y, 2),
    )
    return keeper.cause
