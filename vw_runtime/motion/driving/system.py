"""The owner of vehicles' movement on lanes. Others state an intent, and read its status."""

from collections.abc import Sequence
from typing import Any

import attrs
import numpy as np

from vw_runtime.city.model import City
from vw_runtime.city.roads.model import LaneGraph
from vw_runtime.core.codec import derived
from vw_runtime.core.decisions import compared
from vw_runtime.core.entity import System
from vw_runtime.core.jit import Floats, Ints, Table
from vw_runtime.core.maths import clamp, direction
from vw_runtime.core.world import World
from vw_runtime.motion.driving import scene as words
from vw_runtime.motion.driving.deciding import decide
from vw_runtime.motion.driving.fleet import LANE, PARKED, Fleet
from vw_runtime.motion.driving.following import REACH_S
from vw_runtime.motion.driving.itineraries import Itineraries
from vw_runtime.motion.driving.layout import nearest_lane
from vw_runtime.motion.driving.moving import move
from vw_runtime.motion.driving.placing import find_safe_speed
from vw_runtime.motion.driving.routing import Router, landmark_times
from vw_runtime.motion.driving.scene import FIXED, MARK, PATH_STEPS, STEP, UNLIMITED, Scene
from vw_runtime.motion.driving.settings import DrivingSettings
from vw_runtime.motion.driving.signals import Signals
from vw_runtime.motion.driving.surveying import Surveyor, find_blockages

_BLOCKED_S = 3600.0  # What a driver who has waited long reckons that an obstacle will cost.


@attrs.define(eq=False)
class Driving(System):
    paths: Table = attrs.Factory(lambda: np.zeros((0, PATH_STEPS), STEP))  # By row.
    itineraries: Itineraries = attrs.Factory(Itineraries)
    requests: dict[int, None] = attrs.Factory(dict)  # Rows that wait for a search, oldest first.
    # By road: how many more may be let in. Whoever simulates a road in another way writes it.
    room: Ints = attrs.Factory(lambda: np.zeros(0, np.int64))
    finished: list[int] = attrs.Factory(list)  # Rows whose intent ended in the last physics phase.
    in_use: bool = False  # Whether any vehicle may be on a lane.

    _fleet: Fleet = derived()
    _graph: LaneGraph = derived()
    _surveyor: Surveyor = derived()
    _router: Router | None = derived()  # Made on first need.
    _news: Ints = derived()
    _guesses: Ints = derived()  # See `move`.
    # Columns, taken once: to pick a structured table's column costs more than to read from it.
    _lane_at: Ints = derived()  # By row and step, as is the next.
    _leg_at: Ints = derived()
    _road_of: Ints = derived()  # By lane, as is the next.
    _source_of: Ints = derived()

    def attach(self, world: World) -> None:
        self._fleet, self._graph = world.get(Fleet), world.get(City).roads
        self._surveyor, self._news = Surveyor(world), np.zeros((0, 2), np.int64)
        self._road_of, self._source_of = self._graph.lanes["road"], self._graph.lanes["source"]
        self._view_paths()
        if len(self.room) != len(self._graph.roads):
            self.room = np.full(len(self._graph.roads), UNLIMITED)

    def fingerprint(self) -> object:
        return self.itineraries.used, len(self.requests)  # The rest shows in the fleet.

    def physics(self, world: World) -> None:
        if self.finished:
            self.finished = []
        if not self.in_use:
            return
        settings, work = world.get(DrivingSettings), 0
        while self.requests and work < settings.search_work:
            row = next(iter(self.requests))
            del self.requests[row]
            work += self._search(world, row)
        frames = max(int(settings.decide_every_s * world.clock.hz + 1e-9), 1)
        if world.frame % frames == 0:
            self._decide(world, world.frame // frames, frames * world.dt)
        tables = self._fleet.rows, self.paths, self._guesses, self._graph.lanes, self._graph.points
        self.in_use = move(*tables, world.dt, settings.change_s) > 0

    def scene(self, world: World) -> Scene:
        """As the kernels see it, with fresh marks. It holds until a vehicle moves or is placed."""
        return self._surveyor.survey(world, self.paths, self.itineraries.legs, self.room)

    def safe_speed(self, world: World, lane: int, at_m: float, length_m: float) -> float:
        """The highest for a new vehicle with its front there; negative if the place is not free."""
        return find_safe_speed(self.scene(world)[:], int(lane), float(at_m), float(length_m))

    def fits(self, world: World, lane: int, at_m: float, speed: float, length_m: float) -> bool:
        return self.safe_speed(world, lane, at_m, length_m) >= speed

    def place(self, world: World, row: int, lane: int, at_m: float, speed: float) -> None:
        """Put a vehicle's front on a road's lane. It roams until it is told otherwise."""
        if row >= len(self.paths):
            more = np.zeros((len(self._fleet.table) - len(self.paths), PATH_STEPS), STEP)
            self.paths = np.concatenate([self.paths, more])
            self._view_paths()
        self.lift(row)
        cells, lanes = self._fleet.cells, self._graph.lanes
        cells.guide[row], cells.lane[row], cells.at_m[row] = LANE, lane, at_m
        cells.speed[row], cells.may_go_m[row] = speed, speed * REACH_S  # Until its first decision.
        self.paths[row, 0], self.in_use = (lane, -1, 0), True
        self._begin(row, words.ROAM)
        one = slice(row, row + 1)
        own = self._fleet.rows[one], self.paths[one], self._guesses[one]
        move(*own, lanes, self._graph.points, 0.0, 1.0)

    def lift(self, row: int) -> None:
        """Take a vehicle off the lanes, if it is on them. It keeps its pose and its speed."""
        cells = self._fleet.cells
        if cells.guide[row] == LANE:
            cells.guide[row], cells.status[row] = PARKED, words.IDLE
        cells.lane[row] = cells.wants_lane[row] = -1
        cells.here[row] = cells.cleared[row] = cells.planned[row] = cells.wished[row] = 0
        cells.route_first[row] = cells.route_end[row] = cells.wants_route[row] = 0
        cells.shift[row] = cells.braking_for[row] = cells.convoy[row] = cells.is_waiting[row] = 0
        cells.aside[row] = cells.pass_to_m[row] = cells.acceleration[row] = 0.0
        cells.stood_s[row] = cells.waited_s[row] = 0.0
        self.requests.pop(row, None)
        if row in self.finished:
            self.finished = [other for other in self.finished if other != row]

    def roam(self, world: World, row: int) -> None:
        self._begin(row, words.ROAM)

    def drive_to(
        self, world: World, row: int, road: int, at_m: float | None = None, cause: int | None = None
    ) -> None:
        """Stop with the front at `at_m`. Without it, arrive at the road's end and roam on; at a
        portal, stand there."""
        self._begin(row, words.ROUTE)
        cells, end_m = self._fleet.cells, float(self._graph.roads["length_m"][road])
        cells.goal_road[row], cells.cause[row] = road, cause or 0
        least_m = min(cells.length_m[row] + 0.5, end_m - 1.0)  # So that its tail is in no junction.
        cells.goal_m[row] = -1.0 if at_m is None else max(clamp(at_m, least_m, end_m - 1.0), 0.0)
        cells.wants_route[row], self.requests[row] = words.ASKED, None

    def follow(
        self,
        world: World,
        row: int,
        roads: Sequence[int],
        at_m: float | None = None,
        cause: int | None = None,
    ) -> None:
        """As `drive_to`, by the given roads. If it is on none of them, it finds its own way."""
        self.drive_to(world, row, int(roads[-1]), at_m, cause)
        ahead, given = self._committed_roads(row), [int(road) for road in roads]
        for first in range(len(given)):
            if given[first : first + len(ahead)] == ahead[: len(given) - first]:
                self._set_route(world, row, given[first:], self._road_step(row))
                return

    def hold(self, row: int, held: bool) -> None:
        cells = self._fleet.cells
        if cells.held[row] != held:
            cells.held[row], cells.stood_s[row] = int(held), 0.0

    def roads_ahead(self, row: int) -> list[int]:
        """What is left of its route, from the road that it is on or is turning into."""
        cells, leg = self._fleet.cells, self._leg_at.item(row, self._road_step(row))
        if leg < 0 or cells.intent[row] != words.ROUTE:
            return self._committed_roads(row)
        legs = self.itineraries.legs[cells.route_first[row] + leg : cells.route_end[row]]
        return list(legs["road"].tolist())

    def route(self, world: World, start: int, goal: int, bus: bool = False) -> list[int] | None:
        """The roads of the quickest open way, with both ends."""
        if start == goal:
            return [start]
        lane = int(self._graph.roads["first_lane"][start])
        closed = world.get(Signals).conditions(world).road_closed
        roads, _ = self._routing(world).search(lane, words.FAR_M, int(goal), bool(bus), closed)
        return None if roads is None else list(roads.tolist())

    def lane_near(
        self,
        world: World,
        x: float,
        y: float,
        level: int | None = None,
        facing: float | None = None,
    ) -> tuple[int, float, float] | None:
        """The nearest lane of a main road, the place along it, and the distance to that."""
        way = None if facing is None else direction(facing)
        return nearest_lane(world.get(City), x, y, level, way)

    def obstacles(self, world: World) -> Table:
        """The `lane`, `rear_m` and `front_m` of each stretch under something that stays put."""
        if not len(self._graph.lanes):
            return np.zeros(0, MARK)
        marks = self.scene(world).marks
        marks = marks[1 : marks[0]["row"] + 1]
        return marks[np.flatnonzero(marks["kind"] == FIXED)]

    def blockages(self, world: World) -> dict[int, float]:
        """By road: where the first obstacles are that lie across all its lanes."""
        return find_blockages(self._graph, self.obstacles(world))

    def _begin(self, row: int, intent: int, status: int = words.MOVING) -> None:
        cells = self._fleet.cells
        if cells.intent[row] == words.STAND:
            cells.stood_s[row] = 0.0
        cells.intent[row], cells.status[row] = intent, status
        cells.route_first[row] = cells.route_end[row] = cells.wants_route[row] = 0
        cells.planned[row], cells.wished[row], cells.goal_road[row] = cells.cleared[row], 0, -1
        self._leg_at[row] = -1

    def _routing(self, world: World) -> Router:
        if self._router is None:
            city = world.get(City)
            self._router = Router(city, city.derived(landmark_times))
        return self._router

    def _view_paths(self) -> None:
        self._lane_at, self._leg_at = self.paths["lane"], self.paths["leg"]
        self._guesses = np.zeros((len(self.paths), 2), np.int64)

    def _road_step(self, row: int) -> int:
        cells = self._fleet.cells
        return int(cells.here[row] + (self._source_of.item(cells.lane[row]) >= 0))

    def _committed_roads(self, row: int) -> list[int]:
        steps = range(self._road_step(row), self._fleet.cells.cleared[row] + 1, 2)
        return [self._road_of.item(self._lane_at.item(row, step)) for step in steps]

    def _set_route(self, world: World, row: int, roads: list[int], first_step: int) -> None:
        """`roads` begins with the one at `first_step`, and keeps to what has been claimed."""
        cells = self._fleet.cells
        legs = self._routing(world).legs(np.array(roads), cells.goal_m[row] >= 0.0)
        self.itineraries.give(self._fleet, row, legs)
        cells.planned[row], cells.wished[row], cells.wants_route[row] = cells.cleared[row], 0, 0
        steps = self._leg_at[row]
        steps[:] = -1
        for step in range(first_step, min(cells.cleared[row], first_step + 2 * len(roads) - 2) + 1):
            steps[step] = (step - first_step + 1) // 2
        self.requests.pop(row, None)

    def _search(self, world: World, row: int) -> int:
        """Returns the work done."""
        cells = self._fleet.cells
        reason, goal = cells.wants_route[row], cells.goal_road[row]
        if not reason or cells.guide[row] != LANE:
            return 0
        roads, first_step, work = self._committed_roads(row), self._road_step(row), 0
        at_m = cells.at_m[row] if first_step == cells.here[row] else 0.0
        is_passed = 0.0 <= cells.goal_m[row] < at_m - 1.0
        if goal in roads[is_passed:]:
            roads = roads[: roads.index(goal, is_passed) + 1]
        else:
            lane = self._lane_at.item(row, cells.cleared[row])
            left_m = float(self._graph.lanes["length_m"][lane]) - (at_m if len(roads) == 1 else 0.0)
            closed = world.get(Signals).conditions(world).road_closed
            delays_s = self._delays(world, row) if reason == words.LONG_WAIT else None
            is_bus = bool(cells.is_bus[row])
            rest, work = self._routing(world).search(lane, left_m, goal, is_bus, closed, delays_s)
            if rest is None:
                self._tell(world, row, "route.failed", "no_route", road=goal)
                self._begin(row, words.ROAM, words.FAILED)
                self.finished.append(row)
                return work
            roads += rest[1:].tolist()
        if reason != words.ASKED and roads != self.roads_ahead(row):
            why: dict[str, Any] = {"road": goal}
            if reason == words.LONG_WAIT:
                limit_s = world.get(DrivingSettings).reroute_after_s
                why |= compared(cells.stood_s[row], limit_s, "driving.reroute_after_s")
            self._tell(world, row, "route.changed", words.ROUTE_REASONS[reason], **why)
        self._set_route(world, row, roads, first_step)
        return work

    def _delays(self, world: World, row: int) -> Floats:
        """By lane, as one who has waited long sees it: obstacles, the waits of those who stand
        now, and above all the way that it has been waiting for."""
        rows, cells = self._fleet.rows, self._fleet.cells
        delays_s, driven = np.zeros(len(self._graph.lanes)), rows[rows["guide"] == LANE]
        np.maximum.at(delays_s, driven["lane"], driven["stood_s"])
        delays_s[self.obstacles(world)["lane"]] = _BLOCKED_S
        if cells.planned[row] > cells.cleared[row]:
            delays_s[self._lane_at[row, cells.cleared[row] + 1]] += 2.0 * cells.stood_s[row]
        return delays_s

    def _decide(self, world: World, turn: int, elapsed_s: float) -> None:
        rows, cells = self._fleet.rows, self._fleet.cells
        if len(self._news) < len(rows):
            self._news = np.zeros((len(self._fleet.table), 2), np.int64)
        before = rows["braking_for"].copy() if world.journal.tracing else None
        while True:
            sources = self._surveyor.sources(world, self.paths, self.itineraries.legs, self.room)
            if (count := decide(*sources, turn, elapsed_s, self._news)) >= 0:
                break
            self._surveyor.make_room()
        for row, news in self._news[:count].tolist() if count else ():
            if news & words.HAS_ARRIVED:
                self.finished.append(row)
            if news & words.NEEDS_ROUTE:
                self.requests[row] = None
            if news & words.IS_DELAYED:
                limit_s = world.get(DrivingSettings).long_wait_s
                why = compared(cells.stood_s[row], limit_s, "driving.long_wait_s")
                reason = words.BRAKING_FOR[cells.braking_for[row]]
                self._tell(world, row, "vehicle.delayed", reason, **why)
        if before is not None:
            for row in np.flatnonzero(before != rows["braking_for"]).tolist():
                name, reason = self._fleet.names[row], words.BRAKING_FOR[cells.braking_for[row]]
                speed, place = round(cells.speed[row], 2), self._fleet.placed(row)
                world.journal.trace("vehicle.braking", name, reason, speed=speed, **place)

    def _tell(self, world: World, row: int, event: str, reason: str, **fields: Any) -> None:
        name, cause = self._fleet.names[row], self._fleet.cells.cause[row] or None
        world.journal.story(event, name, reason, cause, **self._fleet.placed(row), **fields)
