"""The one door through which the simulation asks about ground and paths."""

import attrs
import numpy as np

from vw_runtime.city.model import City, Surface
from vw_runtime.city.sight import building_at, sight_grid
from vw_runtime.core.jit import Floats
from vw_runtime.core.tuning import Settings, setting
from vw_runtime.core.world import World
from vw_runtime.navigation.answers import NoPathError, Position
from vw_runtime.navigation.graph_search import search_graph
from vw_runtime.navigation.spots import nearest_spot, spot_grid


@attrs.frozen
class NavigationSettings(Settings):
    registered_as = "navigation"

    road_cost: float = setting(4.0, "Cost of a metre in the road, off any crossing.", low=1)
    crossing_cost: float = setting(1.2, "Cost of a metre on a crossing.", low=1)
    steps_cost: float = setting(1.5, "Cost of a metre of steps.", low=1)
    join_within_m: float = setting(200.0, "How far someone looks for a pavement to join.", low=1)


def spot_near(world: World, at: Position, aim_x: float, aim_y: float) -> int:
    """The spot nearest to the aim that can be walked to from `at`, or -1."""
    city, farthest_m = world.get(City), world.get(NavigationSettings).join_within_m
    grid, sight = city.derived(spot_grid), city.derived(sight_grid)
    return nearest_spot(grid, sight, at.x, at.y, at.level, aim_x, aim_y, farthest_m)


def find_waypoints(world: World, start: Position, goal: Position) -> Floats:
    """Rows of x, y and level from `start` to `goal`, both included."""
    city, settings = world.get(City), world.get(NavigationSettings)
    nodes, links = city.graph.nodes, city.graph.links
    first, last = _joining_spot(world, start, "start"), _joining_spot(world, goal, "goal")
    first_link, last_link = links[first["link"]], links[last["link"]]
    if nodes["component"][first_link["start"]] != nodes["component"][last_link["start"]]:
        raise NoPathError("unreachable", "no walkable ground joins the start to the goal")
    costs = np.ones(len(Surface))
    costs[[Surface.ROAD, Surface.CROSSING, Surface.STEPS]] = (
        settings.road_cost,
        settings.crossing_cost,
        settings.steps_cost,
    )
    walk = search_graph(nodes, links, costs, int(first_link["start"]), int(last_link["start"]))
    passed = [first_link["start"], *links["end"][walk]]
    if len(walk) and walk[0] == first["link"]:
        passed.pop(0)
    if first["link"] == last["link"] or (len(walk) and walk[-1] == last_link["back"]):
        passed.pop()
    points = [first, *nodes[passed], last]
    middle = [(point["x"], point["y"], point["level"]) for point in points]
    return np.array([attrs.astuple(start), *middle, attrs.astuple(goal)], np.float64)


def _joining_spot(world: World, at: Position, role: str) -> np.void:
    city = world.get(City)
    inside = at.level == 0 and building_at(city.derived(sight_grid), at.x, at.y) >= 0
    spot = -1 if inside else spot_near(world, at, at.x, at.y)
    if spot < 0:
        raise NoPathError(f"{role}_not_walkable", f"nobody can stand at ({at.x:g}, {at.y:g})")
    found: np.void = city.derived(spot_grid).spots[spot]
    return found
