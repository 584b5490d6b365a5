"""Where the cell model meets the lanes: vehicles materialise, dissolve, and end their trips."""

from typing import Any

import attrs
import numpy as np

from population.names import unused_name
from population.traffic.cells import Cells
from population.traffic.keyhole import Sight
from population.traffic.layout import cell_at
from population.traffic.settings import TrafficSettings
from population.traffic.slots import SLOT, find_slots
from population.traffic.survey import end_of_trip
from vw_runtime import NameStem, System, World
from vw_runtime.city.model import City
from vw_runtime.city.roads.model import NONE
from vw_runtime.core.draws import mix
from vw_runtime.core.jit import Ints
from vw_runtime.entities.vehicle_models import VehicleModel
from vw_runtime.entities.vehicles import create_vehicle, remove_vehicle
from vw_runtime.motion.bodies import Bodies, Owner
from vw_runtime.motion.driving.fleet import Fleet
from vw_runtime.motion.driving.signals import Signals
from vw_runtime.motion.driving.system import Driving
from vw_runtime.navigation.answers import Position
from vw_runtime.navigation.ground import Ground

CAR = NameStem("car")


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

    def materialise(self, world: World, waiting: Ints, sight: Sight, most: int) -> None:
        """As many of these cells' vehicles as have a safe place that nobody sees."""
        cells, driving, fleet = world.get(Cells), world.get(Driving), world.get(Fleet)
        models, (links, places, _) = world.tuning.all(VehicleModel), cells.layout
        slots, blocked_at_m = np.empty(most, SLOT), np.zeros(len(waiting))
        if cells.blocked_at_m:
            roads = places["road"][waiting].tolist()
            blocked_at_m[:] = [cells.blocked_at_m.get(road, 0.0) for road in roads]
        count = find_slots(
            driving.scene(world)[:],
            world.get(Bodies).rows,
            (links, places, cells.loads, cells.counts),
            waiting,
            blocked_at_m,
            sight.views,
            world.get(Ground).sight,
            world.tuning.row(world.get(TrafficSettings)),
            (float(models["car"].length_m), float(models["van"].length_m)),
            mix(world.draws.stream("slot"), world.frame),
            slots,
        )
        for cell, lane, at_m, speed, is_van, x, y, level in slots[:count].tolist():
            name, self.last_number = unused_name(world, CAR.name, self.last_number)
            model, at = "van" if is_van else "car", Position(x, y, level)
            cause = sight.cause_at(x, y)
            row = create_vehicle(world, name, model, Owner.AMBIENT, at, "materialised", cause)
            driving.place(world, row, lane, at_m, speed)
            self.cover(fleet)
            self.own_ids[row] = fleet.cells.id[row]
            cells.take_from(cell)
            self.send_on(world, row)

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
