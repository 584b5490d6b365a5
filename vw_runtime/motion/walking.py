"""The owner of people's movement. Others state a move intent, and read its status."""

import attrs
import numpy as np

from vw_runtime.city.model import City
from vw_runtime.core.codec import derived
from vw_runtime.core.entity import System
from vw_runtime.core.jit import Floats
from vw_runtime.core.maths import length
from vw_runtime.core.tuning import Settings, setting
from vw_runtime.core.world import World
from vw_runtime.motion.bodies import Bodies, Mode, Status
from vw_runtime.motion.graph_walk import set_off, walk
from vw_runtime.navigation.answers import NoPathError, Position
from vw_runtime.navigation.navigator import find_waypoints, spot_near
from vw_runtime.navigation.spots import spot_grid


@attrs.frozen
class WalkingSettings(Settings):
    registered_as = "walking"

    reach_pace_s: float = setting(0.5, "Time to get up to speed, or to stop.", low=0.01)
    turn_appeal: float = setting(0.15, "A wanderer's taste for sharp turns.", low=0.001)
    crossing_appeal: float = setting(0.6, "A wanderer's taste for crossing a road.", low=0.001)
    dead_end_appeal: float = setting(0.003, "The appeal of a dead end.", low=1e-6)
    run_ahead_m: float = setting(4.0, "How far ahead a runner joins the pavement.")


@attrs.define(eq=False)
class Walking(System):
    waypoints: dict[int, Floats] = attrs.Factory(dict)  # By row: the target, then the rest.
    failures: dict[int, str] = attrs.Factory(dict)  # By row: why the intent failed.

    finished: list[int] = derived(list)  # Rows that arrived in this frame.
    _bodies: Bodies = derived()
    _stream: int = derived(int)

    def attach(self, world: World) -> None:
        self._bodies = world.get(Bodies)
        self._stream = world.draws.stream("junction")

    def physics(self, world: World) -> None:
        graph, rows = world.get(City).graph, self._bodies.rows
        settings = world.tuning.row(world.get(WalkingSettings))
        reached = np.empty(len(rows), np.int64)
        count = walk(rows, graph.nodes, graph.links, settings, self._stream, world.dt, reached)
        self.finished = []
        for row in reached[:count].tolist():
            self._follow(row, self.waypoints[row][1:])

    def status(self, row: int) -> Status:
        return Status(self._bodies.cells.status[row])

    def set_pace(self, row: int, speed: float) -> None:
        self._bodies.cells.pace[row] = speed

    def hold(self, row: int, held: bool) -> None:
        self._bodies.cells.held[row] = int(held)

    def face(self, row: int, x: float, y: float) -> None:
        """Turn toward a point. Walking turns a body back to the way it is going."""
        cells = self._bodies.cells
        to_x, to_y = x - cells.x[row], y - cells.y[row]
        if gap_m := length(to_x, to_y):
            cells.facing_x[row], cells.facing_y[row] = to_x / gap_m, to_y / gap_m

    def stop(self, row: int, status: Status = Status.IDLE) -> None:
        self._begin(row, Mode.STILL, status)
        self._bodies.cells.speed[row] = 0.0

    def roam(self, world: World, row: int) -> None:
        self._begin(row, Mode.ROAM)
        self._take_to_graph(world, row)

    def run_from(self, world: World, row: int, x: float, y: float) -> None:
        self._begin(row, Mode.AWAY)
        self._bodies.cells.threat_x[row], self._bodies.cells.threat_y[row] = x, y
        self._take_to_graph(world, row)

    def go_to(self, world: World, row: int, goal: Position) -> None:
        try:
            waypoints = find_waypoints(world, self._bodies.position(row), goal)
        except NoPathError as error:
            self._fail(row, error.reason)
            return
        self._begin(row, Mode.PATH)
        self._bodies.cells.link[row] = -1
        self._follow(row, waypoints[1:])

    def flow(self, row: int) -> None:
        """Hand the choice of target to a flow field."""
        self._begin(row, Mode.FLOW)
        cells = self._bodies.cells
        cells.target_x[row], cells.target_y[row], cells.link[row] = cells.x[row], cells.y[row], -1

    def place_on_link(self, row: int, link: int, side: float) -> None:
        """Say which link a new body stands on, and which side of the pavement it keeps to."""
        self._bodies.cells.link[row], self._bodies.cells.side[row] = link, side

    def teleport(self, world: World, row: int, to: Position) -> None:
        """Put a body somewhere else. It carries on with its intent from there."""
        cells = self._bodies.cells
        cells.x[row], cells.y[row], cells.level[row], cells.link[row] = to.x, to.y, to.level, -1
        if cells.mode[row] == Mode.PATH:
            x, y, level = self.waypoints[row][-1].tolist()
            self.go_to(world, row, Position(x, y, int(level)))
        elif cells.mode[row] == Mode.FLOW:
            self.flow(row)
        elif cells.mode[row] != Mode.STILL:
            self._take_to_graph(world, row)

    def _begin(self, row: int, mode: Mode, status: Status = Status.MOVING) -> None:
        self.waypoints.pop(row, None)
        self.failures.pop(row, None)
        self._bodies.cells.mode[row], self._bodies.cells.status[row] = mode, status

    def _fail(self, row: int, reason: str) -> None:
        self.stop(row, Status.FAILED)
        self.failures[row] = reason

    def _follow(self, row: int, waypoints: Floats) -> None:
        if not len(waypoints):
            self.stop(row, Status.ARRIVED)
            self.finished.append(row)
            return
        self.waypoints[row] = waypoints
        cells = self._bodies.cells
        cells.target_x[row], cells.target_y[row], level = waypoints[0].tolist()
        cells.level[row] = int(level)

    def _take_to_graph(self, world: World, row: int) -> None:
        city, cells = world.get(City), self._bodies.cells
        if cells.link[row] < 0 or cells.joining[row]:
            at = self._bodies.position(row)
            index = spot_near(world, at, *self._where_to_join(world, row, at))
            if index < 0:
                self._fail(row, "no_pavement_near")
                return
            spot = city.derived(spot_grid).spots[index]
            cells.target_x[row], cells.target_y[row] = spot["x"], spot["y"]
            cells.link[row], cells.joining[row] = spot["link"], 1
        set_off(self._bodies.rows, row, city.graph.nodes, city.graph.links)

    def _where_to_join(self, world: World, row: int, at: Position) -> tuple[float, float]:
        cells = self._bodies.cells
        if cells.mode[row] != Mode.AWAY:
            return at.x, at.y
        away_x, away_y = at.x - cells.threat_x[row], at.y - cells.threat_y[row]
        scale = world.get(WalkingSettings).run_ahead_m / max(length(away_x, away_y), 1e-9)
        return at.x + away_x * scale, at.y + away_y * scale
