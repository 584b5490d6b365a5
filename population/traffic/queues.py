"""Queues, followed back through cells and driven lanes alike."""

from collections.abc import Iterable

import numpy as np

from population.traffic.cells import Cells
from population.traffic.layout import cell_at
from population.traffic.settings import TrafficSettings
from vw_runtime import World
from vw_runtime.city.model import City
from vw_runtime.city.roads.model import NONE
from vw_runtime.core.jit import Ints
from vw_runtime.motion.driving.fleet import LANE, Fleet


def occupancy(world: World) -> Ints:
    """By cell: its own vehicles, and those that are driven on its stretch of road."""
    cells, rows = world.get(Cells), world.get(Fleet).rows
    rows, counts = rows[rows["guide"] == LANE], cells.counts.copy()
    for lane, at_m in zip(world.get(City).roads.lanes[rows["lane"]], rows["at_m"], strict=True):
        counts[cell_at(cells.layout.links[lane["road"]], at_m * (lane["junction"] == NONE))] += 1
    return counts


def queue_behind(world: World, heads: Iterable[int]) -> dict[int, int]:
    """The vehicles in these cells and in each crowded one that leads to them, by cell."""
    (links, cells, turns), counts = world.get(Cells).layout, occupancy(world)
    settings = world.get(TrafficSettings)
    # A road too short for a car to stand on is no break in a queue.
    room = links["cell_m"] // settings.jam_spacing_m * links["lanes"]
    crowded = counts >= np.floor(room * settings.queued_share)[cells["road"]]
    waiting = list(heads)
    queue = {cell: int(counts[cell]) for cell in waiting}
    while waiting:
        cell = waiting.pop()
        behind = [cell - 1]
        if cell == links["first_cell"][cells["road"][cell]]:
            sources = links[turns["source"][turns["road"] == cells["road"][cell]]]
            behind = (sources["first_cell"] + sources["cell_count"] - 1).tolist()
        for other in behind:
            if crowded[other] and other not in queue:
                queue[other] = int(counts[other])
                waiting.append(other)
    return queue
