"""Errands: walks along the pavement graph to a destination, which outlast any interruption.

The population gives them. A row or its brain takes one up, and takes it up again after a fright.
"""

import math

import attrs

from vw_runtime.city.model import City
from vw_runtime.core.entity import System
from vw_runtime.core.maths import length
from vw_runtime.core.world import World
from vw_runtime.motion.bodies import ERRAND, SCRIPT, Bodies
from vw_runtime.motion.graph_walk import set_off
from vw_runtime.motion.route_steps import UNPLANNED
from vw_runtime.motion.walking import Walking, WalkingSettings
from vw_runtime.navigation.answers import NoPathError
from vw_runtime.navigation.ground import Ground
from vw_runtime.navigation.navigator import graph_route

_RETRY_S = 10.0
_DETOUR = 1.35  # The way by the streets is seldom longer than this many straight lines.


@attrs.frozen
class Destination:
    node: int
    x: float  # A few steps from the node.
    y: float
    due_s: float | None = None  # When they must be there, on the world's clock.


@attrs.frozen
class ClosedErrand:
    """How someone with an errand left the world."""

    name: str
    reason: str | None  # Of their removal; None if the host removed their entity.
    x: float
    y: float
    strayed: bool
    scripted: bool


@attrs.define(eq=False)
class Errands(System):
    destinations: dict[int, Destination] = attrs.Factory(dict)  # By row.
    strayed: dict[int, None] = attrs.Factory(dict)  # Rows that have had to find their way again.
    waiting: dict[int, int] = attrs.Factory(dict)  # By row: the first frame for its search.
    closed: list[ClosedErrand] = attrs.Factory(list)  # For the giver to collect.

    def fingerprint(self) -> object:
        return len(self.destinations), len(self.waiting)  # The rest shows in the bodies.

    def pre_physics(self, world: World) -> None:
        if not self.waiting:
            return
        settings, work = world.get(WalkingSettings), 0
        for row in [row for row, frame in self.waiting.items() if frame <= world.frame]:
            if work >= settings.search_work:
                break
            del self.waiting[row]
            work += max(self._search(world, row), settings.least_search_work)

    def give(self, world: World, row: int, destination: Destination) -> None:
        """Sets the row walking. The giver then supplies its `Legs`, or calls `find_way`."""
        self.destinations[row] = destination
        world.get(Walking).start_errand(world, row, destination.x, destination.y)

    def take_up(self, world: World, row: int) -> None:
        """Carry on with the row's errand from wherever it now is."""
        if world.get(Bodies).cells.mode[row] != ERRAND and row in self.destinations:
            self.give(world, row, self.destinations[row])
            self.find_way(world, row)

    def spare_s(self, world: World, row: int) -> float:
        """How long someone could stand still and yet be in time."""
        goal, cells = self.destinations.get(row), world.get(Bodies).cells
        if goal is None or goal.due_s is None:
            return math.inf
        way_m = length(goal.x - cells.x[row], goal.y - cells.y[row]) * _DETOUR
        return float(goal.due_s - world.clock.time - way_m / cells.walk_speed[row])

    def find_way(self, world: World, row: int) -> None:
        self.strayed[row], self.waiting[row] = None, world.frame

    def close(self, world: World, row: int, reason: str | None) -> None:
        """The row is about to be released."""
        if self.destinations.pop(row, None) is None:
            return
        bodies = world.get(Bodies)
        cells, name = bodies.cells, bodies.names[row]
        strayed = row in self.strayed or cells.alarmed_until[row] > 0
        scripted = cells.owner[row] == SCRIPT
        self.closed.append(
            ClosedErrand(name, reason, cells.x[row], cells.y[row], strayed, scripted)
        )
        self.strayed.pop(row, None)
        self.waiting.pop(row, None)

    def _search(self, world: World, row: int) -> int:
        """Returns the work done. Someone with no way there roams, and tries again later."""
        bodies, links = world.get(Bodies), world.get(Ground).links
        cells, goal = bodies.cells, self.destinations[row].node
        if cells.mode[row] != ERRAND or cells.leg[row] != UNPLANNED:
            return 0
        try:
            way, work = graph_route(world, int(links["end"][cells.link[row]]), goal)
        except NoPathError:
            self.waiting[row] = world.frame + world.clock.frames_in(_RETRY_S)
            return world.get(WalkingSettings).search_work
        if len(way) and way[0] == links["back"][cells.link[row]]:
            cells.link[row], way = int(way[0]), way[1:]
            set_off(bodies.rows, row, world.get(City).graph.nodes, links)
        world.get(Walking).legs.give(bodies, row, way, goal)
        return work
