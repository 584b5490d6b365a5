"""Gathers the scene that the kernels work on, and keeps it while its tables last."""

import numpy as np

from vw_runtime.city.model import City
from vw_runtime.city.roads.model import LaneGraph
from vw_runtime.core.clock import FOR_EVER
from vw_runtime.core.jit import Ints, Table
from vw_runtime.core.world import World
from vw_runtime.motion.bodies import Bodies
from vw_runtime.motion.driving import scene as words
from vw_runtime.motion.driving.fleet import Fleet
from vw_runtime.motion.driving.layout import bend_radii, lane_grid, stretches
from vw_runtime.motion.driving.marks import DISC, survey
from vw_runtime.motion.driving.meetings import find_meetings
from vw_runtime.motion.driving.scene import MARK, Parts, Scene
from vw_runtime.motion.driving.settings import DrivingSettings
from vw_runtime.motion.driving.signals import Signals
from vw_runtime.navigation.ground import Ground

_SPARE_MARKS = 256
_WEAVE_M = 8.0  # Obstacles in two lanes need this between them for a car to get through.


class Surveyor:
    def __init__(self, world: World) -> None:
        self._fleet, self._graph = world.get(Fleet), world.get(City).roads
        self._scene: Scene | None = None
        self._marks = np.zeros(_SPARE_MARKS, MARK)
        self._first_mark = np.zeros(len(self._graph.lanes), np.int64)
        self._discs = -1, np.zeros(0, DISC)  # With the ground's version.

    def survey(self, world: World, paths: Table, legs: Table, room: Ints) -> Scene:
        """The scene, with fresh marks and lights."""
        while not survey(*(sources := self.sources(world, paths, legs, room))):
            self.make_room()
        return Scene(*sources[0])

    def make_room(self) -> None:
        """After a survey that had too little."""
        self._scene, self._marks = None, np.zeros(2 * len(self._marks), MARK)
        self._first_mark[:] = 0

    def sources(
        self, world: World, paths: Table, legs: Table, room: Ints
    ) -> tuple[Parts, Parts, Table, Table]:
        """What a survey takes. The scene's lights are fresh, but not yet its marks."""
        world.get(Signals).conditions(world)
        scene, ground, rows = self._scene, world.get(Ground), self._fleet.rows
        if (
            scene is None
            or scene.vehicles is not rows
            or scene.paths is not paths
            or scene.legs is not legs
            or scene.room is not room
        ):
            scene = self._new_scene(world, paths, legs, room)
        if self._discs[0] != ground.version:
            discs = [
                (d.x, d.y, d.level, d.radius_m)
                for d in ground.overlay.obstacles
                if d.until_frame < FOR_EVER  # Those keep walkers out of a parked vehicle.
            ]
            self._discs = ground.version, np.array(discs, DISC)
        grid = world.get(City).derived(lane_grid)
        return scene[:], grid[:], self._discs[1], world.get(Bodies).rows

    def _new_scene(self, world: World, paths: Table, legs: Table, room: Ints) -> Scene:
        city = world.get(City)
        self._scene = Scene(
            self._fleet.rows,
            paths,
            legs,
            self._marks,
            self._first_mark,
            *self._graph,
            *city.derived(find_meetings),
            city.derived(stretches),
            city.derived(bend_radii),
            *world.get(Signals).conditions(world),
            room,
            world.tuning.row(world.get(DrivingSettings)),
            world.draws.stream("turning"),
        )
        return self._scene


def find_blockages(graph: LaneGraph, marks: Table) -> dict[int, float]:
    """By road: where the first of these obstacles are that lie across all its lanes."""
    lanes, found = graph.lanes, dict[int, float]()
    marks = marks[lanes["source"][marks["lane"]] < 0]
    for lane, rear_m, front_m in marks[["lane", "rear_m", "front_m"]].tolist():
        road = int(lanes["road"][lane])
        is_abreast = (marks["rear_m"] < front_m + _WEAVE_M) & (marks["front_m"] > rear_m - _WEAVE_M)
        covered = np.unique(marks["lane"][is_abreast & (lanes["road"][marks["lane"]] == road)])
        if len(covered) == graph.roads["lane_count"][road]:
            found[road] = min(found.get(road, words.FAR_M), max(rear_m, 0.0))
    return found
