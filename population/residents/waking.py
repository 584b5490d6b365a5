"""Gives bodies to the residents whose day has brought them into a keyhole."""

from collections.abc import Iterator
from itertools import islice

import attrs
import numpy as np

from population.budget import Budget
from population.census import Census
from population.keyhole import Keyhole
from population.names import is_taken
from population.ranges import Ranges
from population.residents.deviations import Lapse
from population.residents.directory import ARCHETYPE, name_of
from population.residents.lookout import AT_DOOR_S
from population.residents.manager import Residents
from population.residents.settings import ResidentSettings
from population.residents.trips import Trip, Way
from population.settings import PopulationSettings
from population.spawn_places import PLACE, SpawnVerdict, judge_places
from population.spawning import note_distance
from population.survey import CORE, OUTER
from vw_runtime import World
from vw_runtime.core.draws import mix
from vw_runtime.core.jit import Table
from vw_runtime.core.maths import length
from vw_runtime.entities.fires import FireSettings
from vw_runtime.entities.fires_heat import HEAT
from vw_runtime.entities.identity import identity_of
from vw_runtime.entities.people import Activity, create_person, start_routine
from vw_runtime.entities.underfoot import UnderfootSettings
from vw_runtime.fields.kinds import WATER_DEPTH
from vw_runtime.fields.system import Fields
from vw_runtime.motion.bodies import Bodies, Kind
from vw_runtime.motion.driving.crossings import Crossings
from vw_runtime.motion.errands import Errands
from vw_runtime.motion.walking import Walking
from vw_runtime.navigation.answers import Position
from vw_runtime.navigation.ground import Ground

_SPACE_M = 1.0  # However empty the street: a resident has only one place to be.
_LEAST_WORK = 100  # What even the shortest search counts as.


@attrs.frozen
class _Walker:
    trip: Trip
    way: Way
    x: float
    y: float
    stretch: int
    at_door: bool


def wake_residents(
    world: World,
    keyholes: Table,
    ranges: list[Ranges],
    budgets: list[Budget],
    heads: list[list[int]],
    room: int,
    causes: list[int | None],
) -> int:
    """Wakes at most `room`, adds them to `heads[control point][ring]`, and returns how many."""
    residents = world.get(Residents)
    if not residents.directory(world).has_walks:
        return 0
    residents.collect(world)
    wanted = sum(budget.total for budget in budgets)  # portable: integers
    room = min(room, wanted - len(residents.awake))  # A place that is to be empty stays so.
    waking = _Waking(world, residents, keyholes, heads, causes, residents.now_s(world), room)
    for index, each in enumerate(ranges):
        waking.around(index, each, budgets[index].core)
    residents.looked_s = waking.now_s
    return room - waking.room


@attrs.define
class _Waking:
    """One cycle's."""

    world: World
    residents: Residents
    keyholes: Table
    heads: list[list[int]]
    causes: list[int | None]  # By control point.
    now_s: float
    room: int

    def around(self, index: int, ranges: Ranges, core_people: int) -> None:
        if self.room <= 0:
            return
        settings = self.world.get(ResidentSettings)
        core_m = self.world.get(PopulationSettings).core_radius_m
        if not ranges.frustum_test:
            # Nobody can see, so all the core is searched, whatever it costs.
            short = min(core_people - self.heads[index][CORE], self.room)
            walkers = list(islice(self._find(index, core_m, 0.0, np.inf), max(short, 0)))
            self._wake(index, walkers, "instant_fill")
            return
        work = settings.search_work * ranges.spawn_rate_scale
        since_s = 0.0 if ranges.spawn_rate_scale > 1.0 else self.residents.looked_s
        far_m = ranges.spawn_far_m + ranges.extra_frustum_m
        if len(self.residents.awake) >= settings.most_awake * len(self.keyholes):
            far_m = min(far_m, core_m)
        if walkers := list(self._find(index, far_m, since_s, work)):
            self._wake(index, walkers, "resident")

    def _find(self, index: int, radius_m: float, since_s: float, work: float) -> Iterator[_Walker]:
        """A way costs its work even if it is remembered, so that a restored world does the same."""
        world, now_s, directory = self.world, self.now_s, self.residents.directory(self.world)
        centre_x, centre_y = self.keyholes[index].item()[:2]
        for trip, late_s in self._due(centre_x, centre_y, radius_m, since_s, work == np.inf):
            if work <= 0:
                break
            way, walked_s = directory.way_of(trip), now_s - late_s - trip.leave_s
            work -= max(way.work, _LEAST_WORK)
            at_door = walked_s < AT_DOOR_S and not late_s
            at_door = at_door and self.residents.can_use_door(world, trip.start)
            walked_m = 0.0 if at_door else walked_s * way.pace(trip)
            if 0.0 <= walked_m < way.length_m:
                x, y, stretch = way.point_at(walked_m)
                if stretch <= len(way.links) and length(x - centre_x, y - centre_y) <= radius_m:
                    yield _Walker(trip, way, x, y, stretch, at_door)

    def _due(
        self, x: float, y: float, radius_m: float, since_s: float, thorough: bool
    ) -> list[tuple[Trip, float]]:
        """Dormant walkers, each with their lateness: first those at a door, then in any order."""
        world, now_s, residents = self.world, self.now_s, self.residents
        sweep_s, deviations = world.get(ResidentSettings).sweep_s, residents.deviations
        lookout = residents.lookout(world)
        rows = lookout.due(x, y, radius_m, now_s, since_s, sweep_s, thorough=thorough).tolist()
        due = [
            (Trip(*row), 0.0)
            for row in rows
            if row[0] not in residents.awake
            and not (row[0] in deviations and deviations[row[0]].holds_at(now_s))
        ]
        if now_s // sweep_s != since_s // sweep_s:
            late = [d for d in deviations.values() if d.lapse is Lapse.LATE and d.holds_at(now_s)]
            due += [(each.trip, each.late_s) for each in late]
        if len(due) > 1:
            luck = mix(world.frame, 0)
            due.sort(key=lambda d: (now_s - d[0].leave_s >= AT_DOOR_S, d[0].resident * luck % 8191))
        return due

    def _wake(self, index: int, walkers: list[_Walker], reason: str) -> None:
        world = self.world
        walkers = [each for each in walkers if not is_taken(world, name_of(each.trip.resident))]
        walkers = [each for each in walkers if not self._is_deterred(each)]
        for walker in walkers:
            if walker.at_door and self.room > 0 and self._is_in_range(index, walker):
                name, door = name_of(walker.trip.resident), walker.trip.start
                used = self.residents.come_out(world, name, door)
                self._give_body(walker, "door", used)
        covers = world.get(Crossings).covers
        walkers = [
            w for w in walkers if not (w.at_door or covers(world, w.x, w.y, self._level_of(w)))
        ]
        if not walkers:
            return
        sight, rows = world.get(Ground).sight, world.get(Bodies).rows
        places = np.array([(w.x, w.y, self._level_of(w), 0, 0.0) for w in walkers], PLACE)
        verdicts = judge_places(places, self.keyholes, index, sight, rows, _SPACE_M, self.room)
        for walker, verdict in zip(walkers, verdicts.tolist(), strict=False):
            if verdict == SpawnVerdict.ALLOWED:
                self._give_body(walker, reason, self.causes[index])

    def _is_deterred(self, walker: _Walker) -> bool:
        """Nobody wakes in deep water or heat. Someone who meets either at their door stays in."""
        world, fields, x, y = self.world, self.world.get(Fields), walker.x, walker.y
        if fields.at(world, WATER_DEPTH.name, x, y) > world.get(UnderfootSettings).deep_m:
            field, reason = WATER_DEPTH.name, "deep_water"
        elif fields.at(world, HEAT, x, y) >= world.get(FireSettings).shunned_heat:
            field, reason = HEAT, "too_hot"
        else:
            return False
        if walker.at_door:
            self.residents.keep_in(world, walker.trip, reason, fields.cause_at(world, field, x, y))
        return walker.at_door or self._level_of(walker) == 0

    def _is_in_range(self, index: int, walker: _Walker) -> bool:
        keyhole = self.keyholes[index]
        distance_m = length(walker.x - keyhole["x"], walker.y - keyhole["y"])
        return bool(distance_m <= keyhole["out_of_view_outer_m"])

    def _level_of(self, walker: _Walker) -> int:
        levels = self.world.get(Ground).links["level"]
        return int(levels[walker.way.link_of(walker.stretch)]) if walker.stretch else 0

    def _give_body(self, walker: _Walker, reason: str, cause: int | None) -> None:
        world, residents, trip = self.world, self.residents, walker.trip
        name = name_of(trip.resident)
        who = attrs.evolve(identity_of(world, name, ARCHETYPE), walk_speed=walker.way.pace(trip))
        at = Position(walker.x, walker.y, self._level_of(walker))
        row, spawned = create_person(world, who, Kind.PED, at, reason, cause)
        self._count(row, walker)
        self._set_walking(row, walker)
        start_routine(world, row, Activity.ERRAND, "spawned", spawned)
        was = residents.deviations.pop(trip.resident, None)
        if was is not None and was.holds_at(self.now_s):
            world.get(Errands).strayed[row] = None

    def _set_walking(self, row: int, walker: _Walker) -> None:
        world, way, walking = self.world, walker.way, self.world.get(Walking)
        bodies, bias = world.get(Bodies), world.get(PopulationSettings).keep_to_side
        spread = world.draws.between(-1.0, 1.0, "side", bodies.names[row])
        walking.place_on_link(row, way.link_of(walker.stretch), bias + (1.0 - abs(bias)) * spread)
        self.residents.send(world, row, walker.trip)
        goal = world.get(Errands).destinations[row].node
        walking.legs.give(bodies, row, way.links[max(walker.stretch, 1) :], goal)
        if walker.stretch == 0:
            walking.join_by(row, float(way.xs[1]), float(way.ys[1]))

    def _count(self, row: int, walker: _Walker) -> None:
        note_distance(self.world, row, self.keyholes)
        settings = self.world.get(PopulationSettings)
        for heads, keyhole in zip(
            self.heads, map(Keyhole._make, self.keyholes.tolist()), strict=True
        ):
            distance_m = length(walker.x - keyhole.x, walker.y - keyhole.y)
            if distance_m <= settings.cull_in_view_m * keyhole.cull_range_scale:
                heads[CORE if distance_m <= settings.core_radius_m else OUTER] += 1
        self.world.get(Census).spawned += 1
        self.room -= 1
