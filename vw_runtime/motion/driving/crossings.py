"""Shares the crossings between walkers and vehicles."""

import attrs
import numpy as np

from vw_runtime.city.model import City
from vw_runtime.core.codec import derived
from vw_runtime.core.entity import System
from vw_runtime.core.jit import Floats, Ints, Table
from vw_runtime.core.world import World
from vw_runtime.motion.bodies import Bodies
from vw_runtime.motion.driving.crossings_detour import keep_out_of_vehicles, list_meetings
from vw_runtime.motion.driving.crossings_glance import glance_at_all
from vw_runtime.motion.driving.crossings_kerb import mind_kerbs
from vw_runtime.motion.driving.crossings_map import APRON_M, crossing_map, mark_near_boxes
from vw_runtime.motion.driving.crossings_state import (
    GLANCE,
    KERB,
    LOOK_EVERY_S,
    USE,
    CrossingSettings,
    Wait,
)
from vw_runtime.motion.driving.crossings_traffic import Sharing
from vw_runtime.motion.driving.fleet import Fleet
from vw_runtime.motion.driving.signals import Signals
from vw_runtime.motion.driving.signals_timing import SignalSettings
from vw_runtime.motion.driving.system import Driving
from vw_runtime.motion.steering import Steering
from vw_runtime.motion.walkers import SteeringSettings
from vw_runtime.motion.walking import Walking
from vw_runtime.navigation.ground import Ground

_MOST_WAYS = 64


@attrs.define(eq=False)
class Crossings(System):
    glances: Table = attrs.Factory(lambda: np.zeros(0, GLANCE))
    kerbs: Table = attrs.Factory(lambda: np.zeros(0, KERB))
    use: Table = attrs.Factory(lambda: np.zeros(0, USE))
    taken: Ints = attrs.Factory(lambda: np.zeros(0, np.int64))  # Spans that are used or wanted.
    taken_count: int = 0
    meetings: Ints = attrs.Factory(lambda: np.zeros((0, 2), np.int64))  # Of a body and a vehicle.
    placings: int = 0  # Spawns and teleports, when those were listed.

    _sharing: Sharing | None = derived()  # None in a city with no crossings.
    _settings: Table = derived()  # Of one row.
    _every: int = derived(int)  # Frames between looks.
    _last_start_s: float = derived(float)
    _stirred: Ints = derived(lambda: np.zeros(0, np.int64))  # Scratch, as are the rest.
    _wary: Ints = derived(lambda: np.zeros(0, np.int64))
    _reaches: Floats = derived(lambda: np.zeros((0, 3)))
    _pairs: Ints = derived(lambda: np.zeros((0, 2), np.int64))
    _leapt: Ints = derived(lambda: np.zeros((0, 2), np.int64))

    def attach(self, world: World) -> None:
        city, settings = world.get(City), world.get(CrossingSettings)
        self._settings = np.array([world.tuning.row(settings)])
        self._every = world.clock.frames_in(LOOK_EVERY_S)
        self._last_start_s = min(settings.last_start_s, world.get(SignalSettings).green_s / 2)
        if len(city.roads.crossings):
            ground = city.derived(crossing_map)
            if not len(self.use):
                self.use = np.zeros(len(ground.spans), USE)
                self.taken = np.zeros(len(ground.spans), np.int64)
            self._sharing = Sharing(
                ground,
                city.roads.lanes,
                city.roads.crossings,
                self._settings,
                self._every * world.dt,
                self.use,
                self.taken,
                world.get(Signals).crossing_in_use,
                too_late=np.zeros(len(ground.boxes), np.int64),
                ways=np.empty((_MOST_WAYS, 2)),
            )

    def fingerprint(self) -> object:
        return self.taken_count  # The rest shows in the bodies and the vehicles.

    def pre_physics(self, world: World) -> None:
        bodies, frame, sharing = world.get(Bodies), world.frame, self._sharing
        looks, placings = frame % self._every == 0, bodies.last_id + world.get(Walking).teleports
        if not looks and placings == self.placings:
            return
        self.placings, vehicles = placings, world.get(Fleet).rows
        if sharing is None and not len(vehicles):
            return
        self._make_room(len(bodies.table))
        if len(self._reaches) < len(vehicles):
            self._reaches = np.empty((2 * len(vehicles), 3))
        now, by_frame = frame // self._every + 1, frame + 1 + self._every
        stirred, wary = glance_at_all(
            bodies.rows, self.glances, self._stirred, self._wary, sharing is not None, now, by_frame
        )
        if looks and sharing is not None:
            self._mind_kerbs(world, sharing, self._stirred[:stirred], now)
        if len(vehicles):
            self._list_meetings(world, self._wary[:wary])

    def physics(self, world: World) -> None:
        if not len(self.meetings):
            return
        bodies, fleet = world.get(Bodies), world.get(Fleet)
        if len(self._leapt) < len(self.meetings):
            self._leapt = np.empty((2 * len(self.meetings), 2), np.int64)
        count = keep_out_of_vehicles(
            bodies.rows,
            self.meetings,
            self.glances,
            self.kerbs,
            world.get(Steering).walkers,
            fleet.rows,
            *_ways(world),
            world.get(Ground).mesh[:],
            self._settings,
            self._leapt,
            world.frame + 1,
            world.dt,
        )
        for row, vehicle in self._leapt[:count].tolist() if count else ():
            told = {"vehicle": fleet.names[vehicle], **bodies.placed(row)}
            world.journal.story("walker.leapt", bodies.names[row], "about_to_be_hit", None, **told)

    def covers(self, world: World, x: float, y: float, level: int) -> bool:
        """Whether someone put here would be on a crossing, without having waited for it."""
        return bool(self._covered(world, np.array([(x, y, level)], np.float64), 0.0)[0])

    def clear_of(self, world: World, places: Table) -> Table:
        """Those rows, of any table with `x`, `y` and `level`, clear of crossings and aprons."""
        points = np.empty((len(places), 3))
        points[:, 0], points[:, 1], points[:, 2] = places["x"], places["y"], places["level"]
        clear: Table = places[self._covered(world, points, APRON_M) == 0]
        return clear

    def waiting(self, world: World) -> dict[str, Wait]:
        """Why each person at a kerb is waiting."""
        bodies = world.get(Bodies)
        kerbs = self.kerbs[: len(bodies.rows)]
        rows = np.flatnonzero(
            (kerbs["waits"] > 0) & (kerbs["id"] == bodies.rows["id"][: len(kerbs)])
        )
        return {bodies.names[row]: Wait(kerbs["waits"][row]) for row in rows.tolist()}

    def _covered(self, world: World, places: Floats, apron_m: float) -> Ints:
        covered = np.zeros(len(places), np.int64)
        within_m = world.get(CrossingSettings).stand_back_m
        if self._sharing is not None:
            mark_near_boxes(self._sharing.ground, places, within_m, apron_m, covered)
        return covered

    def _make_room(self, bodies: int) -> None:
        if missing := bodies - len(self.kerbs):
            self.glances = np.concatenate([self.glances, np.zeros(missing, GLANCE)])
            self.kerbs = np.concatenate([self.kerbs, np.zeros(missing, KERB)])
        if len(self._wary) != bodies:
            self._stirred, self._wary = np.empty((2, bodies), np.int64)

    def _mind_kerbs(self, world: World, sharing: Sharing, stirred: Ints, now: int) -> None:
        self.taken_count, told = mind_kerbs(
            world.get(Bodies).rows,
            self.glances,
            self.kerbs,
            world.get(Fleet).rows,
            self._reaches,
            world.get(Signals).conditions(world).lights,
            sharing.ground[:],
            sharing[1:],
            self.taken_count,
            stirred,
            world.get(SteeringSettings).fastest,
            self._last_start_s,
            now,
            world.frame,
        )
        if world.journal.tracing:
            for row in stirred[:told].tolist():
                self._trace(world, row, now, sharing.dt)

    def _list_meetings(self, world: World, wary: Ints) -> None:
        vehicles = world.get(Fleet).rows
        walkers = world.get(Bodies).rows, wary, self.glances
        tables = *walkers, vehicles, *_ways(world), self._settings, self._reaches
        when = world.frame + 1, self._every, world.dt
        while (count := list_meetings(*tables, self._pairs, *when)) > len(self._pairs):
            self._pairs = np.empty((2 * count, 2), np.int64)
        if count or len(self.meetings):
            self.meetings = self._pairs[:count].copy()

    def _trace(self, world: World, row: int, now: int, dt: float) -> None:
        bodies, me = world.get(Bodies), self.kerbs[row]
        if me["waits"]:
            reason, told = Wait(me["waits"]).name.lower(), bodies.placed(row)
            world.journal.trace(
                "kerb.waited", bodies.names[row], reason, None, crossing=int(me["waits_at"]), **told
            )
        else:
            waited_s = round((now - int(me["waits_since"])) * dt, 2)
            world.journal.trace("kerb.left", bodies.names[row], waited_s=waited_s)


def _ways(world: World) -> tuple[Table, Table, Table]:
    roads = world.get(City).roads
    return world.get(Driving).paths, roads.lanes, roads.points
