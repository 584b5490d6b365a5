"""Shares the crossings between walkers and vehicles."""

import attrs
import numpy as np

from vw_runtime.city.model import City
from vw_runtime.core.codec import derived
from vw_runtime.core.entity import System
from vw_runtime.core.jit import Floats, Ints, Table
from vw_runtime.core.records import StoryEvent
from vw_runtime.core.world import World
from vw_runtime.motion.bodies import Bodies
from vw_runtime.motion.driving.crossings_detour import keep_out_of_vehicles, list_due
from vw_runtime.motion.driving.crossings_kerb import mind_kerbs
from vw_runtime.motion.driving.crossings_map import CrossingMap, crossing_map, is_near_a_box
from vw_runtime.motion.driving.crossings_state import (
    KERB,
    LOOK_EVERY_S,
    USE,
    CrossingSettings,
    Wait,
)
from vw_runtime.motion.driving.crossings_traffic import Sharing, watch_traffic
from vw_runtime.motion.driving.fleet import Fleet
from vw_runtime.motion.driving.signals import Signals
from vw_runtime.motion.driving.signals_timing import SignalSettings
from vw_runtime.motion.steering import Steering
from vw_runtime.motion.walkers import SteeringSettings
from vw_runtime.motion.walking import Walking
from vw_runtime.navigation.ground import Ground

CROSSING_EVENTS = (
    StoryEvent(
        "kerb.waited",
        "Trace: someone waits to cross, or now waits for another reason.",
        ("crossing", "x", "y"),
        reasons=tuple(wait.name.lower() for wait in Wait),
        trace_only=True,
        says="{entity} waited at the kerb",
    ),
    StoryEvent(
        "kerb.left",
        "Trace: someone's wait to cross is over.",
        ("waited_s",),
        reasons=(),
        trace_only=True,
        says="{entity} went on after {waited_s} s at the kerb",
    ),
    StoryEvent(
        "walker.leapt",
        "Someone on a crossing leapt clear of a vehicle that could not stop.",
        ("vehicle", "x", "y"),
        reasons=("about_to_be_hit",),
        says="{entity} leapt clear of {vehicle}",
    ),
)
_MOST_WAYS = 64


@attrs.define(eq=False)
class Crossings(System):
    kerbs: Table = attrs.Factory(lambda: np.zeros(0, KERB))
    use: Table = attrs.Factory(lambda: np.zeros(0, USE))
    taken: Ints = attrs.Factory(lambda: np.zeros(0, np.int64))  # Spans that are used or wanted.
    taken_count: int = 0
    due: Ints = attrs.Factory(lambda: np.zeros(0, np.int64))  # Bodies that may meet a vehicle.
    placings: int = 0  # Spawns and teleports, when those were listed.

    _ground: CrossingMap | None = derived()
    _too_late: Ints = derived()
    _ways: Floats = derived(lambda: np.empty((_MOST_WAYS, 2)))

    def attach(self, world: World) -> None:
        city = world.get(City)
        if len(city.roads.crossings):
            self._ground = ground = city.derived(crossing_map)
            self._too_late = np.zeros(len(ground.boxes), np.int64)
            if not len(self.use):
                self.use = np.zeros(len(ground.spans), USE)
                self.taken = np.zeros(len(ground.spans), np.int64)

    def fingerprint(self) -> object:
        return self.taken_count  # The rest shows in the bodies and the vehicles.

    def pre_physics(self, world: World) -> None:
        every = world.clock.frames_in(LOOK_EVERY_S)
        if self._ground is None or world.frame % every:
            return
        bodies, vehicles, graph = world.get(Bodies), world.get(Fleet).rows, world.get(City).roads
        conditions = world.get(Signals).conditions(world)
        now, dt = world.frame // every + 1, every * world.dt
        settings = world.tuning.row(world.get(CrossingSettings))
        sharing = Sharing(self.use, conditions.crossing_in_use, self._too_late)
        if len(vehicles):
            lanes, crossings = graph.lanes, graph.crossings
            watch_traffic(
                vehicles, lanes, crossings, self._ground, sharing, settings, self._ways, now, dt
            )
        last_start_s = min(
            world.get(CrossingSettings).last_start_s, world.get(SignalSettings).green_s / 2
        )
        news = np.empty(len(bodies.rows), np.int64)
        self.taken_count, told = mind_kerbs(
            bodies.rows,
            self._kerbs_for(bodies),
            self._ground,
            sharing,
            (graph.crossings, conditions.lights, settings, last_start_s, now, world.frame),
            self.taken,
            self.taken_count,
            news,
            world.get(SteeringSettings).fastest,
            dt,
        )
        if world.journal.tracing:
            for row in news[:told].tolist():
                self._trace(world, row, now, dt)

    def physics(self, world: World) -> None:
        bodies, fleet = world.get(Bodies), world.get(Fleet)
        if not fleet.row_of:
            return
        kerbs, every = self._kerbs_for(bodies), world.clock.frames_in(LOOK_EVERY_S)
        placings = bodies.last_id + world.get(Walking).teleports
        if world.frame % every == 0 or placings != self.placings:
            due, by_frame = np.empty(len(bodies.rows), np.int64), world.frame + 1 + every
            count = list_due(bodies.rows, kerbs, self._ground is not None, by_frame, due)
            self.due, self.placings = due[:count].copy(), placings
        if not len(self.due):
            return
        leapt = np.empty((len(self.due), 2), np.int64)
        count = keep_out_of_vehicles(
            bodies.rows,
            self.due,
            kerbs,
            world.get(Steering).walkers,
            fleet.rows,
            world.get(Ground).mesh,
            world.tuning.row(world.get(CrossingSettings)),
            leapt,
            world.frame + 1,
            world.dt,
        )
        for row, vehicle in leapt[:count].tolist() if count else ():
            told = {"vehicle": fleet.names[vehicle], **_place(bodies, row)}
            world.journal.story("walker.leapt", bodies.names[row], "about_to_be_hit", None, **told)

    def covers(self, world: World, x: float, y: float, level: int) -> bool:
        """Whether someone put here would be on a crossing, without having waited for it."""
        within_m = world.get(CrossingSettings).stand_back_m
        return self._ground is not None and is_near_a_box(self._ground, x, y, level, within_m)

    def waiting(self, world: World) -> dict[str, Wait]:
        """Why each person at a kerb is waiting."""
        bodies = world.get(Bodies)
        kerbs = self.kerbs[: len(bodies.rows)]
        rows = np.flatnonzero(
            (kerbs["waits"] > 0) & (kerbs["id"] == bodies.rows["id"][: len(kerbs)])
        )
        return {bodies.names[row]: Wait(kerbs["waits"][row]) for row in rows.tolist()}

    def _kerbs_for(self, bodies: Bodies) -> Table:
        if missing := len(bodies.table) - len(self.kerbs):
            self.kerbs = np.concatenate([self.kerbs, np.zeros(missing, KERB)])
        return self.kerbs

    def _trace(self, world: World, row: int, now: int, dt: float) -> None:
        bodies, me = world.get(Bodies), self.kerbs[row]
        if me["waits"]:
            reason, told = Wait(me["waits"]).name.lower(), _place(bodies, row)
            world.journal.trace(
                "kerb.waited", bodies.names[row], reason, None, crossing=int(me["waits_at"]), **told
            )
        else:
            waited_s = round((now - int(me["waits_since"])) * dt, 2)
            world.journal.trace("kerb.left", bodies.names[row], waited_s=waited_s)


def _place(bodies: Bodies, row: int) -> dict[str, float]:
    return {"x": round(bodies.cells.x[row], 2), "y": round(bodies.cells.y[row], 2)}
