"""Where the cell model meets the lanes: vehicles materialise, dissolve, and end their trips."""

import math
from collections.abc import Iterator
from typing import Any

import attrs
import numpy as np

from population.traffic.cells import Cells
from population.traffic.keyhole import Sight
from population.traffic.layout import cell_at
from population.traffic.places import place_on, safe_speed, unused_name
from population.traffic.settings import TrafficSettings
from population.traffic.survey import end_of_trip
from population.traffic.transmission import speed_at
from vw_runtime import NameStem, System, World
from vw_runtime.city.model import City
from vw_runtime.city.roads.model import NONE
from vw_runtime.core.draws import unit
from vw_runtime.core.jit import Ints
from vw_runtime.entities.vehicle_models import VehicleModel
from vw_runtime.entities.vehicles import create_vehicle, remove_vehicle
from vw_runtime.motion.bodies import Owner
from vw_runtime.motion.driving.fleet import Fleet
from vw_runtime.motion.driving.signals import Signals
from vw_runtime.motion.driving.system import Driving

CAR = NameStem("car")
_CLEAR_OF_THE_END_M = 0.5


@attrs.define(eq=False)
class Boundary(System):
    own_ids: Ints = attrs.Factory(lambda: np.zeros(0, np.int64))  # By row of the fleet; or 0.
    last_number: int = 0

    def fingerprint(self) -> object:
        return self.last_number

    def count_awake(self) -> int:
        """Row by row, and not from the ledger, so that the two can be compared."""
        return int(np.count_nonzero(self.own_ids))

    def cover(self, fleet: Fleet) -> None:
        if (short := len(fleet.table) - len(self.own_ids)) > 0:
            self.own_ids = np.concatenate([self.own_ids, np.zeros(short, np.int64)])

    def materialise(self, world: World, cell: int, sight: Sight, most: int) -> int:
        """As many of a cell's vehicles as have a safe place that nobody sees. Says how many."""
        cells, graph, made = world.get(Cells), world.get(City).roads, 0
        settings, count = world.get(TrafficSettings), int(cells.counts[cell])
        road = int(cells.layout.cells["road"][cell])
        speed = speed_at(cells.layout.links[road], count, world.tuning.row(settings))
        speed *= cells.loads["blocked"][road] != cell + 1
        for lane, at_m in _slots(world, cell, count):
            name, number = unused_name(world, CAR.name, self.last_number)
            is_van = world.draws.unit("ambient model", name, world.frame) < settings.van_share
            model = world.tuning.all(VehicleModel)["van" if is_van else "car"]
            safe = min(speed, safe_speed(world, lane, at_m, model.length_m))
            # Being able to stop is not enough: with no headway, its first act would be to brake.
            ahead_m = min(safe * settings.headway_s, graph.lanes["length_m"][lane] - at_m)
            if safe < 0.0 or (
                ahead_m > 0.0
                and safe_speed(world, lane, at_m + ahead_m, model.length_m + ahead_m) < 0.0
            ):
                continue
            at = place_on(graph, lane, at_m - model.length_m / 2.0)
            if sight.would_notice(at.x, at.y):
                continue
            cause = sight.cause_at(at.x, at.y)
            row = create_vehicle(world, name, model.name, Owner.AMBIENT, at, "materialised", cause)
            world.get(Driving).place(world, row, lane, at_m, safe)
            self.cover(world.get(Fleet))
            self.own_ids[row], self.last_number = world.get(Fleet).cells.id[row], number
            cells.take_from(cell)
            self.send_on(world, row)
            if (made := made + 1) == most:
                break
        return made

    def send_on(self, world: World, row: int) -> None:
        """To a place to park, or to a portal."""
        cells, fleet = world.get(Cells), world.get(Fleet).cells
        links, turns = cells.layout.links, cells.layout.turns
        road = world.get(Driving).roads_ahead(row)[-1]
        closed = world.get(Signals).conditions(world).road_closed
        tuning, stream = world.tuning.row(world.get(TrafficSettings)), world.draws.stream("trip")
        goal = end_of_trip(links, turns, closed, road, tuning, stream, fleet.key[row] ^ world.frame)
        world.get(Driving).drive_to(world, row, goal)

    def dissolve(self, world: World, row: int, cause: int | None) -> None:
        """Into the cell that it is in; from a turn, into the first of the road beyond."""
        cells, fleet = world.get(Cells), world.get(Fleet).cells
        lane = world.get(City).roads.lanes[fleet.lane[row]]
        at_m = fleet.at_m[row] if lane["junction"] == NONE else 0.0
        self.put_back(
            world, row, cell_at(cells.layout.links[lane["road"]], at_m), "dissolved", cause
        )

    def put_back(
        self, world: World, row: int, cell: int, reason: str, cause: int | None, **decided: Any
    ) -> None:
        self.own_ids[row] = 0
        world.get(Cells).put_in(world, cell)
        remove_vehicle(world, row, reason, cause, **decided)

    def let_go(self, world: World, row: int) -> None:
        self.own_ids[row] = 0
        world.get(Cells).note_left()


def _slots(world: World, cell: int, count: int) -> Iterator[tuple[int, float]]:
    """A lane and a place for each of a cell's vehicles, spread evenly and from the front."""
    cells, settings = world.get(Cells), world.get(TrafficSettings)
    road = int(cells.layout.cells["road"][cell])
    link = cells.layout.links[road]
    lanes, cell_m = int(link["lanes"]), float(link["cell_m"])
    start_m = (cell - int(link["first_cell"])) * cell_m
    end_m = start_m + cell_m
    if cells.loads["blocked"][road] == cell + 1:
        end_m = cells.blocked_at_m[road] - settings.jam_spacing_m / 2.0
    spacing_m = max((end_m - start_m) / math.ceil(count / lanes), settings.jam_spacing_m)
    draw = unit(world.draws.stream("slot"), cell, world.frame)
    front_m = end_m - _CLEAR_OF_THE_END_M - draw * (spacing_m - settings.jam_spacing_m)
    first_lane = cell + world.get(Boundary).last_number + world.frame // world.clock.hz
    for index in range(count):
        at_m = front_m - index // lanes * spacing_m
        if at_m > start_m:
            yield int(link["first_lane"]) + (first_lane + index) % lanes, at_m
