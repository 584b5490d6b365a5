"""Near walkers, and anyone with a goal, walk on the navmesh and avoid each other."""

import functools
from collections.abc import Callable
from typing import Any

import attrs
import numpy as np

from vw_runtime.core.codec import derived
from vw_runtime.core.entity import System
from vw_runtime.core.jit import Floats, Ints, Table
from vw_runtime.core.world import World
from vw_runtime.motion.bodies import Bodies
from vw_runtime.motion.steer import ENLIST, EVERY_STAGE, REPORT, SHARED_STAGES, Scratch, steer
from vw_runtime.motion.threads import side_by_side
from vw_runtime.motion.walkers import (
    ARRIVED,
    GOING_IN,
    GOING_OUT,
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
_SPARE = 16
ALONE = EVERY_STAGE, 0, 1  # The last arguments of `steer`, for one thread.
NO_LEADS = np.zeros((0, 3))


@attrs.define(eq=False)
class Steering(System):
    walkers: Table = attrs.Factory(lambda: np.zeros(0, WALKER))  # Row for row with the bodies.
    ground_version: int = 0

    doors_passed: list[tuple[int, int, str]] = derived(list)  # In this frame: row, door, way.
    leads: Floats = derived(lambda: NO_LEADS)  # For this frame, from `Ownership`. See `steer`.
    _scratch: Scratch = derived()
    _second_scratch: Scratch = derived()

    def attach(self, world: World) -> None:
        self._scratch = scratch_for(len(self.walkers))
        self._second_scratch = _with_own_lists(*self._scratch[:4])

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
        settings = world.tuning.row(world.get(SteeringSettings))
        tables = bodies.rows, self.walkers, ground.mesh[:], walking.routes.points
        scene, now = (*tables, walking.graph(world), settings), (self.leads, world.frame, world.dt)
        walked_last_frame, threads = self._scratch.counts[0], walking.threads
        if threads.may_use_two and walked_last_frame >= threads.steered_from:
            count = self._steer_in_halves(scene, now)
        else:
            count = steer(*scene, self._scratch[:], *now, *ALONE)
        self.doors_passed, self.leads = [], NO_LEADS
        for row, news in self._scratch.news[:count].tolist() if count else ():
            if news & LOST:
                walking.replan(row)
            if news & (GOING_IN | GOING_OUT):
                door = ground.mesh.cells["door"][self.walkers["cell"][row]]
                self.doors_passed.append((row, int(door), "in" if news & GOING_IN else "out"))
            if news & ARRIVED:
                walking.arrive(row)

    def _steer_in_halves(self, scene: tuple[Any, ...], now: tuple[Any, ...]) -> int:
        staged: Callable[..., int] = steer  # mypy cannot count the spread arguments.
        ours = functools.partial(staged, *scene, self._scratch[:], *now)
        theirs = functools.partial(staged, *scene, self._second_scratch[:], *now)
        ours(ENLIST, 0, 1)
        for stage in SHARED_STAGES:
            halves = functools.partial(ours, stage, 0, 2), functools.partial(theirs, stage, 1, 2)
            side_by_side(*halves)
        return ours(REPORT, 0, 1)


def scratch_for(capacity: int) -> Scratch:
    heads, listed = np.empty(max(capacity, 1), np.int64), np.empty(capacity, np.int64)
    return _with_own_lists(heads, listed, np.zeros(2, np.int64), np.empty((capacity, 2), np.int64))


def _with_own_lists(heads: Ints, listed: Ints, counts: Ints, news: Ints) -> Scratch:
    """Each has spare room behind it, or two threads' lists might share a line of the cache."""
    most_kept, most_planes = max(MOST_NEIGHBOURS, MOST_WALLS), MOST_NEIGHBOURS + MOST_WALLS
    return Scratch(
        *(heads, listed, counts, news),
        kept=np.empty(most_kept + _SPARE, np.int64)[:most_kept],
        queue=np.empty(_MOST_CELLS_SEARCHED + _SPARE, np.int64)[:_MOST_CELLS_SEARCHED],
        scores=np.empty(most_kept + _SPARE)[:most_kept],
        planes=np.empty((most_planes + _SPARE, 3))[:most_planes],
    )
