"""The owner of people's movement. Others state a move intent, and read its status."""

import attrs
import numpy as np

from vw_runtime.city.model import City
from vw_runtime.city.sight import building_at
from vw_runtime.core.codec import derived
from vw_runtime.core.entity import System
from vw_runtime.core.jit import Floats, Ints, Table
from vw_runtime.core.maths import length
from vw_runtime.core.records import StoryEvent
from vw_runtime.core.tuning import Settings, setting
from vw_runtime.core.world import World
from vw_runtime.motion.bodies import HELD_BY_TASK, Bodies, Mode, Status
from vw_runtime.motion.graph_walk import Graph, set_off, walk
from vw_runtime.motion.legs import Legs
from vw_runtime.motion.route_steps import UNPLANNED
from vw_runtime.motion.routes import Routes
from vw_runtime.motion.threads import Threads, side_by_side
from vw_runtime.motion.ways_out import building_around, open_way_out, route_from
from vw_runtime.navigation.answers import NoPathError, Position
from vw_runtime.navigation.ground import Ground
from vw_runtime.navigation.mesh_queries import snap
from vw_runtime.navigation.navigator import opens_in_time, spot_near
from vw_runtime.navigation.spots import spot_grid

PATH_FAILED = StoryEvent(
    "path.failed", "Trace: a search found no way.", ("x", "y"), trace_only=True
)
NO_ALLURE = np.zeros(0)
_ON_MESH_M = 0.01


@attrs.frozen
class WalkingSettings(Settings):
    registered_as = "walking"

    reach_pace_s: float = setting(0.5, "Time to get up to speed, or to stop.", low=0.01)
    turn_appeal: float = setting(0.15, "A wanderer's taste for sharp turns.", low=0.001)
    crossing_appeal: float = setting(0.6, "A wanderer's taste for crossing a road.", low=0.001)
    dead_end_appeal: float = setting(0.003, "The appeal of a dead end.", low=1e-6)
    run_ahead_m: float = setting(4.0, "How far ahead a runner joins the pavement.")
    arrive_within_m: float = setting(0.15, "How near a goal counts as there.", low=0.01)
    leave_within_m: float = setting(0.6, "The same for someone who then leaves.", low=0.01)
    search_work: int = setting(3000, "Path search nodes that a frame may expand.", low=1)
    least_search_work: int = setting(60, "What even the shortest search counts as.", low=1)


@attrs.define(eq=False)
class Walking(System):
    routes: Routes = attrs.Factory(Routes)
    legs: Legs = attrs.Factory(Legs)
    requests: dict[int, None] = attrs.Factory(dict)  # Rows that wait for a search, oldest first.
    held_up: dict[int, None] = attrs.Factory(dict)  # Rows that wait for an obstacle to go.
    ground_version: int = 0
    teleports: int = 0
    failures: dict[int, str] = attrs.Factory(dict)  # By row: why the intent failed.
    allure: Floats = NO_ALLURE  # Of each node, to wanderers. Replaced, and never written.

    finished: list[int] = derived(list)  # Rows whose intent ended in this frame.
    threads: Threads = derived(Threads)  # Steering's too.
    _bodies: Bodies = derived()
    _stream: int = derived(int)
    _arrived: Ints = derived(lambda: np.zeros(0, np.int64))  # Scratch.

    def attach(self, world: World) -> None:
        self._bodies = world.get(Bodies)
        self._stream = world.draws.stream("junction")

    def fingerprint(self) -> object:
        return self.routes.used, len(self.requests)  # The routes' points show in the bodies.

    def pre_physics(self, world: World) -> None:
        self.finished = []
        if self.ground_version != world.get(Ground).version:
            self.ground_version = world.get(Ground).version
            self.requests |= dict.fromkeys(np.flatnonzero(self._bodies.rows["route_end"]).tolist())
            self.requests |= self.held_up
            self.held_up = {}
        settings, work = world.get(WalkingSettings), 0
        while self.requests and work < settings.search_work:
            row = next(iter(self.requests))
            del self.requests[row]
            work += max(self._search(world, row), settings.least_search_work)

    def physics(self, world: World) -> None:
        rows = self._bodies.rows
        if len(self._arrived) < len(rows):
            self._arrived = np.empty(len(self._bodies.table), np.int64)
        if self.threads.may_use_two and len(rows) >= self.threads.bodies_from:
            middle, first, second = len(rows) // 2, list[int](), list[int]()
            side_by_side(
                lambda: first.extend(self._walk(world, rows[:middle], 0)),
                lambda: second.extend(self._walk(world, rows[middle:], middle)),
            )
            arrived = first + second
        else:
            arrived = self._walk(world, rows, 0)
        for row in arrived:
            self.arrive(row)

    def graph(self, world: World) -> Graph:
        settings = world.tuning.row(world.get(WalkingSettings))
        nodes, links = world.get(City).graph.nodes, world.get(Ground).links
        return nodes, links, settings, self._stream, self.legs.links, self.allure

    def status(self, row: int) -> Status:
        return Status(self._bodies.cells.status[row])

    def set_pace(self, row: int, speed: float) -> None:
        self._bodies.cells.pace[row] = speed

    def hold(self, row: int, held: bool) -> None:
        cells = self._bodies.cells
        cells.held[row] = cells.held[row] & ~HELD_BY_TASK | HELD_BY_TASK * held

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

    def start_errand(self, world: World, row: int, goal_x: float, goal_y: float) -> None:
        """The body roams until `legs` has its way."""
        self._begin(row, Mode.ERRAND)
        cells = self._bodies.cells
        cells.goal_x[row], cells.goal_y[row], cells.leg[row] = goal_x, goal_y, UNPLANNED
        cells.arrive_within_m[row] = world.get(WalkingSettings).leave_within_m
        self._take_to_graph(world, row)

    def run_from(self, world: World, row: int, x: float, y: float) -> None:
        self._begin(row, Mode.AWAY)
        self._bodies.cells.threat_x[row], self._bodies.cells.threat_y[row] = x, y
        self._take_to_graph(world, row)

    def go_to(self, world: World, row: int, goal: Position, *, leaving: bool = False) -> None:
        """The body stands until its turn to have a path searched."""
        self.stop(row, Status.MOVING)
        cells, settings = self._bodies.cells, world.get(WalkingSettings)
        cells.goal_x[row], cells.goal_y[row], cells.goal_level[row] = goal.x, goal.y, goal.level
        cells.arrive_within_m[row] = (
            settings.leave_within_m if leaving else settings.arrive_within_m
        )
        cells.link[row] = -1
        self.replan(row)

    def replan(self, row: int) -> None:
        self.requests[row] = None

    def arrive(self, row: int) -> None:
        self.stop(row, Status.ARRIVED)
        self.finished.append(row)

    def balk(self, world: World, row: int, x: float, y: float) -> None:
        """Have a body give up its way toward a place. One that follows a flow field keeps it."""
        cells = self._bodies.cells
        if cells.mode[row] == Mode.PATH:
            self._fail(row, "unreachable")
        elif cells.link[row] >= 0 and cells.joining[row]:
            self._take_to_graph(world, row, (x, y))
        elif cells.link[row] >= 0:
            self._turn_back(world, row)

    def flow(self, world: World, row: int) -> None:
        """Hand the choice of target to a flow field."""
        open_way_out(world, self._bodies.position(row))
        self._begin(row, Mode.FLOW)
        cells = self._bodies.cells
        cells.target_x[row], cells.target_y[row], cells.link[row] = cells.x[row], cells.y[row], -1

    def head_for(self, row: int, x: float, y: float) -> None:
        """Make straight for a point, with no route. Only steering minds the walls on the way, so a
        body that is not steered yet waits."""
        cells = self._bodies.cells
        if cells.mode[row] != Mode.FLOW:
            self._begin(row, Mode.FLOW)
        if not cells.steered[row]:
            x, y = cells.x[row], cells.y[row]
        cells.target_x[row], cells.target_y[row], cells.link[row] = x, y, -1

    def coast(self, row: int, speed: float) -> None:
        """Say how fast a body is going that something outside moves."""
        self._bodies.cells.speed[row] = speed

    def place_on_link(self, row: int, link: int, side: float) -> None:
        """Say which link a new body stands on, and which side of the pavement it keeps to."""
        self._bodies.cells.link[row], self._bodies.cells.side[row] = link, side

    def join_by(self, row: int, x: float, y: float) -> None:
        """Have a body that is setting off make for this point of its link first."""
        cells = self._bodies.cells
        cells.target_x[row], cells.target_y[row], cells.joining[row] = x, y, 1
        self.face(row, x, y)

    def teleport(self, world: World, row: int, to: Position) -> None:
        """Put a body somewhere else. It carries on with its intent from there."""
        cells = self._bodies.cells
        cells.x[row], cells.y[row], cells.level[row], cells.link[row] = to.x, to.y, to.level, -1
        cells.steered[row] = 0
        self.teleports += 1
        self.routes.drop(self._bodies, row)
        if cells.mode[row] == Mode.PATH or row in self.held_up:
            self.stop(row, Status.MOVING)
            self.replan(row)
        elif cells.mode[row] == Mode.FLOW:
            self.flow(world, row)
        elif cells.mode[row] != Mode.STILL:
            self._take_to_graph(world, row)

    def _walk(self, world: World, rows: Table, first: int) -> list[int]:
        """Moves a stretch of the table, which begins at row `first`. Gives those who arrived."""
        arrived = self._arrived[first:] if first else self._arrived
        count = walk(rows, self.routes.points, self.graph(world), world.dt, arrived)
        return [first + row for row in arrived[:count].tolist()] if count else []

    def _begin(self, row: int, mode: Mode, status: Status = Status.MOVING) -> None:
        self.routes.drop(self._bodies, row)
        self.requests.pop(row, None)
        self.held_up.pop(row, None)
        self.failures.pop(row, None)
        self._bodies.cells.mode[row], self._bodies.cells.status[row] = mode, status

    def _fail(self, row: int, reason: str) -> None:
        self.stop(row, Status.FAILED)
        self.failures[row] = reason
        self.finished.append(row)

    def _search(self, world: World, row: int) -> int:
        """Find the way to a goal, or round what hides the next junction. Returns the work done."""
        cells = self._bodies.cells
        on_graph = cells.link[row] >= 0
        if on_graph:
            level = int(world.get(Ground).links["level"][cells.link[row]])
            goal = Position(*self._graph_target(row), level)
        else:
            goal = Position(cells.goal_x[row], cells.goal_y[row], cells.goal_level[row])
            for end in (self._bodies.position(row), goal):
                if end.level == 0 and building_at(world.get(Ground).sight, end.x, end.y) >= 0:
                    world.get(Ground).open_interior(world, end.x, end.y)
        try:
            route = route_from(world, self._bodies.position(row), goal)
        except NoPathError as error:
            name = self._bodies.names[row]
            world.journal.trace("path.failed", name, error.reason, x=goal.x, y=goal.y)
            self._do_without_route(world, row, goal, error.reason)
            return 0
        self.routes.give(self._bodies, row, _standable(world, route.points))
        if not on_graph:
            cells.mode[row] = Mode.PATH
        return route.work

    def _do_without_route(self, world: World, row: int, goal: Position, reason: str) -> None:
        cells, at = self._bodies.cells, self._bodies.position(row)
        if cells.link[row] < 0 and opens_in_time(world, at, goal):
            self.stop(row, Status.MOVING)
            self.held_up[row] = None
        elif cells.link[row] < 0 or (cells.joining[row] and building_around(world, at) >= 0):
            self._fail(row, reason)
        else:
            self._turn_back(world, row)

    def _graph_target(self, row: int) -> tuple[float, float]:
        cells = self._bodies.cells
        if not cells.route_end[row]:
            return cells.target_x[row], cells.target_y[row]
        x, y, _ = self.routes.points[cells.route_end[row] - 1].tolist()
        return x, y

    def _turn_back(self, world: World, row: int) -> None:
        cells, links = self._bodies.cells, world.get(Ground).links
        cells.link[row], cells.joining[row] = links["back"][cells.link[row]], 0
        set_off(self._bodies.rows, row, world.get(City).graph.nodes, links)

    def _take_to_graph(
        self, world: World, row: int, shunned: tuple[float, float] | None = None
    ) -> None:
        city, cells = world.get(City), self._bodies.cells
        if shunned is None and cells.mode[row] == Mode.AWAY:
            shunned = cells.threat_x[row], cells.threat_y[row]
        doorstep = None
        if cells.link[row] < 0 or cells.joining[row]:
            doorstep = open_way_out(world, self._bodies.position(row))
            at = doorstep or self._bodies.position(row)
            index = spot_near(world, at, *_where_to_join(world, at, shunned))
            if index < 0:
                self._fail(row, "no_pavement_near")
                return
            spot = city.derived(spot_grid).spots[index]
            cells.target_x[row], cells.target_y[row] = spot["x"], spot["y"]
            cells.link[row], cells.joining[row] = spot["link"], 1
        set_off(self._bodies.rows, row, city.graph.nodes, world.get(Ground).links)
        if doorstep is not None:  # It cannot wait its turn: it would set off through the wall.
            self._search(world, row)


def _where_to_join(
    world: World, at: Position, shunned: tuple[float, float] | None
) -> tuple[float, float]:
    if shunned is None:
        return at.x, at.y
    away_x, away_y = at.x - shunned[0], at.y - shunned[1]
    scale = world.get(WalkingSettings).run_ahead_m / max(length(away_x, away_y), 1e-9)
    return at.x + away_x * scale, at.y + away_y * scale


def _standable(world: World, points: Floats) -> Floats:
    """A walk to a goal that is just off the mesh ends at the nearest place to stand."""
    x, y, level = points[-1].tolist()
    on_mesh = snap(world.get(Ground).mesh, x, y, int(level), _ON_MESH_M)[0] >= 0
    return points if on_mesh else points[:-1]
