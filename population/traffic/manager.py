"""The one owner of ambient vehicles' lifetime.

Its cycle follows every few of the population's: class the roads, decide about driven vehicles,
materialise, and step a slice of the cell model. Each vehicle is either in a cell or awake.
"""

import math

import attrs
import numpy as np

from population.census import Census
from population.control_point import ControlPoint
from population.keyhole import TOO_FAR
from population.manager import Gate, Population
from population.traffic.boundary import Boundary
from population.traffic.cells import Cells
from population.traffic.demand import demand_now
from population.traffic.keyhole import Sight
from population.traffic.last_resort import lift_one
from population.traffic.link_classes import LinkClasses
from population.traffic.settings import TrafficSettings
from population.traffic.survey import survey_fleet, waiting_cells
from vw_runtime import StoryEvent, System, World, derived
from vw_runtime.city.model import City
from vw_runtime.core.jit import Ints
from vw_runtime.entities.vehicles import remove_vehicle
from vw_runtime.motion.bodies import AMBIENT, Status
from vw_runtime.motion.driving.fleet import LANE, Fleet
from vw_runtime.motion.driving.system import Driving

TRAFFIC_COUNTED = StoryEvent(
    "traffic.counted",
    "The ledger of ambient vehicles. It balances if entered - left = in_cells + awake.",
    ("entered", "left", "in_cells", "awake", "lifted"),
    reasons=("balanced", "unbalanced"),
    says="{entered} vehicles had entered and {left} left; {in_cells} were in cells, {awake} awake",
)


@attrs.define(eq=False)
class Traffic(System):
    demand_scale: float = 1.0  # A script's.
    demand: float = 0.0  # Of the hour and the profile.
    classes: LinkClasses = attrs.Factory(LinkClasses)
    queues: dict[str, int] = attrs.Factory(dict)  # By place: the last that was measured there.
    next_cycle: int = 0
    next_upkeep: int = 0
    next_count: int = 0

    _is_wanted: bool = derived(bool)
    _found: Ints = derived(lambda: np.zeros(0, np.int64))  # For the kernels' answers.

    def attach(self, world: World) -> None:
        has_roads = len(world.get(City).roads.roads) > 0
        self._is_wanted = has_roads and world.get(TrafficSettings).ambient

    def fingerprint(self) -> object:
        return self.next_cycle

    def control(self, world: World) -> None:
        population = world.get(Population)
        if not (population.points and self._is_wanted):
            return
        cells, settings = world.get(Cells), world.get(TrafficSettings)
        if population.gate is not Gate.OPEN:
            cells.skip_to_now(world)
            return
        is_sudden = population.abrupt or len(population.points) != len(self.classes.ranges_m)
        if world.frame < self.next_cycle and not is_sudden:
            return
        self.next_cycle = world.frame + world.clock.frames_in(settings.cycle_s)
        is_due = world.frame >= self.next_upkeep
        if is_due or is_sudden:
            self._upkeep(world, population.points)
        if self.classes.are_stale(population.points, settings):
            self.classes.classify(world, population.points)
            cells.wake(world, np.flatnonzero(self.classes.zones != TOO_FAR))
        sight = Sight(world, population.points)
        if stuck := self._decide(world, sight, settings.stuck_s if is_due else math.inf):
            lift_one(world, stuck, sight)
        self._materialise(world, sight)
        cells.advance(world, self.demand * self.demand_scale)
        world.get(Census).vehicles_in_cells = cells.entered - cells.left - cells.materialised
        if world.frame >= self.next_count:
            self.next_count = world.frame + world.clock.frames_in(settings.count_every_s)
            self.count(world, None)

    def count(self, world: World, cause: int | None) -> None:
        """Write the ledger to the journal."""
        cells = world.get(Cells)
        in_cells, awake = cells.vehicles, world.get(Boundary).count_awake()
        world.journal.story(
            "traffic.counted",
            None,
            "balanced" if cells.entered - cells.left == in_cells + awake else "unbalanced",
            cause,
            entered=cells.entered,
            left=cells.left,
            in_cells=in_cells,
            awake=awake,
            lifted=world.get(Census).vehicles_lifted,
        )

    def _upkeep(self, world: World, points: list[ControlPoint]) -> None:
        cells, settings = world.get(Cells), world.get(TrafficSettings)
        self.next_upkeep = world.frame + world.clock.frames_in(settings.step_s)
        self.demand = demand_now(world)
        if not len(cells.loads):
            cells.fill(world, self.demand * self.demand_scale)
            self.classes.zones = np.full(len(cells.loads), TOO_FAR, np.int64)
        cells.block(world.get(Driving).blockages(world))
        self.classes.fit_ranges(world, points, round(settings.wanted_in_range * self.demand))

    def _decide(self, world: World, sight: Sight, stuck_s: float) -> list[int]:
        """About each driven vehicle that is not simply on its way. Gives those that are stuck."""
        cells, boundary, fleet = world.get(Cells), world.get(Boundary), world.get(Fleet)
        lanes, own, stuck = world.get(City).roads.lanes, fleet.cells, []
        boundary.cover(fleet)
        if len(self._found) <= max(len(fleet.table), len(cells.counts)):
            self._found = np.zeros(max(len(fleet.table), len(cells.counts)) + 1, np.int64)
        count = survey_fleet(
            fleet.rows,
            boundary.own_ids,
            lanes,
            cells.loads,
            cells.awake_roads,
            stuck_s,
            cells.driven,
            self._found,
        )
        for row in self._found[:count].tolist():
            is_ours = own.id[row] == boundary.own_ids[row] and own.owner[row] == AMBIENT
            if not is_ours or own.guide[row] != LANE:
                boundary.let_go(world, row)
                continue
            road, x, y = lanes["road"][own.lane[row]], own.x[row], own.y[row]
            if not cells.loads["awake"][road]:
                if not sight.would_notice(x, y):
                    boundary.dissolve(world, row, sight.cause_at(x, y))
            elif own.status[row] == Status.MOVING:
                stuck.append(row)
            else:
                self._end_trip(world, row, sight, cells.layout.links["to_portal"][road] != 0)
        return stuck

    def _end_trip(self, world: World, row: int, sight: Sight, at_portal: bool) -> None:
        """In sight it drives on to somewhere else, or at a portal waits to be out of sight."""
        own, boundary = world.get(Fleet).cells, world.get(Boundary)
        arrived = own.status[row] == Status.ARRIVED
        is_noticed = sight.would_see if at_portal else sight.would_notice
        if arrived and not is_noticed(own.x[row], own.y[row]):
            boundary.let_go(world, row)
            remove_vehicle(world, row, "portal" if at_portal else "parked", None)
        elif not (arrived and at_portal):
            boundary.send_on(world, row)

    def _materialise(self, world: World, sight: Sight) -> None:
        cells, settings = world.get(Cells), world.get(TrafficSettings)
        most = settings.most_driven * len(sight.points) - cells.materialised
        # Nobody can see a faded frame, so the last of them fills every road that is still short.
        faded = any(point.faded for point in sight.points)
        if not faded or world.get(Population).filling:
            most = min(most, settings.spawns_per_cycle * len(sight.points))
        links, places = cells.layout.links, cells.layout.cells
        count = waiting_cells(links, cells.loads, cells.counts, cells.awake_roads, self._found)
        waiting = self._found[:count]
        if count > most:
            gaps_m = [sight.nearest(*at)[0] for at in places[["x", "y"]][waiting].tolist()]
            waiting = waiting[np.argsort(gaps_m, kind="stable")]
        if count and most > 0:
            world.get(Boundary).materialise(world, waiting, sight, most)
