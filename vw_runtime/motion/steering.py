"""Near walkers, and anyone with a goal, walk on the navmesh and avoid each other."""

import attrs
import numpy as np

from vw_runtime.core.codec import derived
from vw_runtime.core.entity import System
from vw_runtime.core.jit import Floats, Table
from vw_runtime.core.world import World
from vw_runtime.motion.bodies import Bodies
from vw_runtime.motion.steer import Scratch, steer
from vw_runtime.motion.walkers import (
    ARRIVED,
    GOING_IN,
    LOST,
    MOST_NEIGHBOURS,
    MOST_WALLS,
    NO_CELL,
    WALKER,
    SteeringSettings,
)
from vw_runtime.motion.walking import Walking
from vw_runtime.navigation.ground import Ground

_MOST_CELLS_SEARCHED = 24
_MOST_NEWS_EACH = 3
NO_LEADS = np.zeros((0, 3))


@attrs.define(eq=False)
class Steering(System):
    walkers: Table = attrs.Factory(lambda: np.zeros(0, WALKER))  # Row for row with the bodies.
    ground_version: int = 0

    doors_passed: list[tuple[int, int, str]] = derived(list)  # In this frame: row, door, way.
    leads: Floats = derived(lambda: NO_LEADS)  # For this frame, from `Ownership`. See `steer`.
    _scratch: Scratch = derived()

    def attach(self, world: World) -> None:
        self._scratch = scratch_for(len(self.walkers))

    def fingerprint(self) -> object:
        return self.ground_version  # All the rest shows in the bodies within a frame.

    def physics(self, world: World) -> None:
        bodies, walking, ground = world.get(Bodies), world.get(Walking), world.get(Ground)
        if len(self.walkers) < len(bodies.table):
            more = np.zeros(len(bodies.table) - len(self.walkers), WALKER)
            self.walkers = np.concatenate([self.walkers, more])
            self.attach(world)
        if self.ground_version != ground.version:
            # Cell numbers have changed, so everyone finds their footing again, where they stand.
            self.ground_version = ground.version
            self.walkers["cell"] = NO_CELL
        count = steer(
            bodies.rows,
            self.walkers,
            ground.mesh,
            walking.routes.points,
            walking.graph(world),
            world.tuning.row(world.get(SteeringSettings)),
            self._scratch,
            self.leads,
            world.frame,
            world.dt,
        )
        self.doors_passed, self.leads = [], NO_LEADS
        for row, what in self._scratch.news[:count].tolist() if count else ():
            if what == ARRIVED:
                walking.arrive(row)
            elif what == LOST:
                walking.replan(row)
            else:
                door = ground.mesh.cells["door"][self.walkers["cell"][row]]
                self.doors_passed.append((row, int(door), "in" if what == GOING_IN else "out"))


def scratch_for(capacity: int) -> Scratch:
    most_kept = max(MOST_NEIGHBOURS, MOST_WALLS)
    return Scratch(
        heads=np.empty(max(capacity, 1), np.int64),
        active=np.empty(capacity, np.int64),
        news=np.empty((_MOST_NEWS_EACH * capacity, 2), np.int64),
        kept=np.empty(most_kept, np.int64),
        queue=np.empty(_MOST_CELLS_SEARCHED, np.int64),
        scores=np.empty(most_kept),
        planes=np.empty((MOST_NEIGHBOURS + MOST_WALLS, 3)),
    )
