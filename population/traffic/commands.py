"""Commands that direct ambient traffic, measure it, and call emergency vehicles."""

import math

import attrs
import numpy as np
from attrs import validators

from population.traffic.cells import Cells
from population.traffic.emergency import Service, request_vehicle
from population.traffic.manager import Traffic
from population.traffic.places import place_on, road_near
from population.traffic.queues import queue_behind
from vw_runtime import Command, RefusalError, StoryEvent, Where, World
from vw_runtime.city.model import City
from vw_runtime.city.roads.model import NONE
from vw_runtime.core.maths import length
from vw_runtime.core.records import Link
from vw_runtime.entities.commands import up_to
from vw_runtime.entities.places import locate
from vw_runtime.navigation.ground import Ground
from vw_runtime.navigation.overlay import Obstacle

_BARRIER_M = 1.5
_CHANGES = {1: "longer", 0: "same", -1: "shorter"}

QUEUE_MEASURED = StoryEvent(
    "queue.measured",
    "The queue behind a blockage was counted, and compared with its last count.",
    ("vehicles", "awake", "before", "length_m", "x", "y"),
    reasons=("first", "longer", "same", "shorter"),
    says="{vehicles} vehicles were queued",
    follows=(Link("command.received", {"command": ("measure_queue",)}, anyone=True),),
)


@attrs.frozen
class SetTraffic(Command):
    """Scale the demand for ambient traffic. At 0 nothing more sets out, and the roads drain."""

    demand: float = attrs.field(validator=[validators.ge(0.0), validators.le(20.0)])

    def apply(self, world: World, cause: int | None) -> None:
        world.get(Traffic).demand_scale = float(self.demand)


@attrs.frozen
class CountTraffic(Command):
    """Write the ledger of ambient vehicles to the journal: see `traffic.counted`."""

    def apply(self, world: World, cause: int | None) -> None:
        world.get(Traffic).count(world, cause)


@attrs.frozen
class BlockRoad(Command):
    """Set an obstacle in every lane of the nearest street, both ways, on whatever level it is."""

    at: Where
    seconds: float = attrs.field(default=3600.0, validator=up_to(1e9))

    def apply(self, world: World, cause: int | None) -> None:
        graph, at = world.get(City).roads, locate(world, self.at)
        road, at_m = road_near(world, at)
        until_frame = world.frame + max(1, world.clock.frames_in(self.seconds))
        stretches = [(road, at_m)]
        if (back := int(graph.roads["back"][road])) != NONE:
            left = 1.0 - at_m / graph.roads["length_m"][road]
            stretches.append((back, float(left * graph.roads["length_m"][back])))
        for road, at_m in stretches:
            first, count = graph.roads[["first_lane", "lane_count"]][road].tolist()
            for lane in range(first, first + count):
                place = place_on(graph, lane, at_m)
                obstacle = Obstacle(place.x, place.y, place.level, _BARRIER_M, until_frame, cause)
                world.get(Ground).place_obstacle(world, obstacle)


@attrs.frozen
class MeasureQueue(Command):
    """Count the vehicles behind the blockages near a place: see `queue.measured`."""

    at: Where
    radius_m: float = attrs.field(default=60.0, validator=up_to(1e4))

    def apply(self, world: World, cause: int | None) -> None:
        cells, at, traffic = world.get(Cells), locate(world, self.at), world.get(Traffic)
        heads = [
            cell
            for cell in (cells.loads["blocked"][list(cells.blocked_at_m)] - 1).tolist()
            if length(cells.layout.cells["x"][cell] - at.x, cells.layout.cells["y"][cell] - at.y)
            <= self.radius_m
        ]
        if not heads:
            where = f"within {self.radius_m:g} m of [{at.x:g}, {at.y:g}]"
            raise RefusalError("no_blockage", f"no road with ambient traffic is blocked {where}")
        queue, place = queue_behind(world, heads), f"{at.x:.0f},{at.y:.0f}"
        vehicles, before = int(math.fsum(queue.values())), traffic.queues.get(place)
        traffic.queues[place] = vehicles
        roads = cells.layout.cells["road"][[cell for cell, count in queue.items() if count]]
        change = "first" if before is None else _CHANGES[np.sign(vehicles - before)]
        world.journal.story(
            "queue.measured",
            None,
            change,
            cause,
            vehicles=vehicles,
            awake=vehicles - int(cells.counts[list(queue)].sum(dtype=np.int64)),
            before=before,
            length_m=round(math.fsum(cells.layout.links["cell_m"][roads].tolist())),
            x=round(at.x, 2),
            y=round(at.y, 2),
        )


@attrs.frozen
class RequestVehicle(Command):
    """Call an emergency vehicle to a place. It sets out unseen: see `dispatch.answered`."""

    to: Where
    service: Service = "police"
    within_s: float = attrs.field(default=30.0, validator=up_to(1e6))

    def apply(self, world: World, cause: int | None) -> None:
        request_vehicle(world, self.service, locate(world, self.to), cause, self.within_s)


TRAFFIC_COMMANDS = (SetTraffic, CountTraffic, BlockRoad, MeasureQueue, RequestVehicle)
