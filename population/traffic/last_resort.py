"""What becomes of a vehicle that has stood for minutes with nothing to explain it."""

import numpy as np

from population.census import Census
from population.traffic.boundary import Boundary
from population.traffic.cells import Cells
from population.traffic.keyhole import Sight
from population.traffic.queues import queue_behind
from population.traffic.settings import TrafficSettings
from vw_runtime import World
from vw_runtime.city.model import City
from vw_runtime.core.decisions import compared
from vw_runtime.motion.bodies import Status
from vw_runtime.motion.driving.fleet import LANE, Fleet
from vw_runtime.motion.driving.signals import Signals

_WATCHED_M2, _FULL_M2 = 1e9, 1e12  # Handicaps on a squared distance, each outweighing any.


def lift_one(world: World, rows: list[int], sight: Sight) -> None:
    """The one of these that has stood longest, since its going may free the rest."""
    fleet, lanes = world.get(Fleet).cells, world.get(City).roads.lanes
    explained = _roads_held_up(world)
    for row in sorted(rows, key=lambda row: -fleet.stood_s[row]):
        if fleet.held[row] or lanes["road"][fleet.lane[row]] in explained:
            continue
        if not sight.would_notice(fleet.x[row], fleet.y[row]):
            stood = compared(
                fleet.stood_s[row], world.get(TrafficSettings).stuck_s, "traffic.stuck_s"
            )
            cell = _cell_with_room(world, fleet.x[row], fleet.y[row])
            world.get(Boundary).put_back(world, row, cell, "stuck", None, **stood)
            world.get(Census).vehicles_lifted += 1
            return


def _roads_held_up(world: World) -> set[int]:
    """By a blockage, a closure, or a vehicle that has been told to stand, or waits at a portal."""
    cells, rows = world.get(Cells), world.get(Fleet).rows
    _, places, turns = cells.layout
    standing = rows[
        (rows["guide"] == LANE) & ((rows["held"] != 0) | (rows["status"] == Status.ARRIVED))
    ]
    roads = [*cells.blocked_at_m, *world.get(Signals).closed]
    roads += world.get(City).roads.lanes["road"][standing["lane"]].tolist()
    roads += turns["source"][np.isin(turns["road"], roads)].tolist()
    heads = np.flatnonzero(np.isin(places["road"], roads)).tolist()
    queued = places["road"][list(queue_behind(world, heads))]
    # The first to wait for a full road are in its queue, however few they are.
    return {*queued.tolist(), *turns["source"][np.isin(turns["road"], queued)].tolist()}


def _cell_with_room(world: World, x: float, y: float) -> int:
    """The nearest, and on an unwatched road if there is one."""
    cells = world.get(Cells)
    places = cells.layout.cells
    own, east, north = cells.layout.links[places["road"]], places["x"] - x, places["y"] - y
    unfit = (cells.counts >= own["holds"]) | (own["per_s"] == 0.0)
    handicap = _WATCHED_M2 * cells.loads["awake"][places["road"]] + _FULL_M2 * unfit
    return int(np.argmin(east * east + north * north + handicap))
