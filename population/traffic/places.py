"""Places on the lanes, for vehicles that are about to be made."""

from population.traffic.settings import TrafficSettings
from vw_runtime import RefusalError, World
from vw_runtime.city.model import City
from vw_runtime.city.roads.model import LaneGraph
from vw_runtime.motion.driving.moving import point_on
from vw_runtime.motion.driving.system import Driving
from vw_runtime.navigation.answers import Position


def road_near(world: World, at: Position) -> tuple[int, float]:
    """The nearest road and the place along it, for a command, which is refused if it is far."""
    graph, within_m = world.get(City).roads, world.get(TrafficSettings).road_within_m
    found = world.get(Driving).lane_near(world, at.x, at.y) if len(graph.roads) else None
    if found is None or found[2] > within_m:
        raise RefusalError("no_road", f"no road is within {within_m:g} m of [{at.x:g}, {at.y:g}]")
    return int(graph.lanes["road"][found[0]]), found[1]


def place_on(graph: LaneGraph, lane: int, at_m: float) -> Position:
    x, y, level = point_on(graph.lanes, graph.points, lane, at_m)
    return Position(float(x), float(y), int(level))
